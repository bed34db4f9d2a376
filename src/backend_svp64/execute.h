/* Executing one instruction: the element loop, memory and branches. */
#ifndef OL_BACKEND_SVP64_EXECUTE_H
#define OL_BACKEND_SVP64_EXECUTE_H

#include "backend_svp64/semantics.h"

/* An operand, laid out so that element i is found without a branch: its value is the register at
 * offset + i * stride, if is_register, plus number + i * increment. */
typedef struct {
    int32_t number;
    uint16_t offset; /* in bytes, from the start of the state */
    uint8_t stride, increment;
    bool is_register;
} OlSvPlace;

typedef struct OlSvStep OlSvStep;

typedef struct {
    OlSvElement element;
    const OlSvSpace *space;
    uint64_t elements;
} OlSvMachine;

/* An instruction made ready to run. */
struct OlSvStep {
    /* Leaves pc at the next instruction, unless it gives a trap. */
    OlStopKind (*execute)(OlSvMachine *machine, const OlSvStep *step);
    OlSvMeaning *meaning;
    OlSvPlace places[4];
    uint8_t action;  /* what an element does with its value */
    uint8_t longest; /* the greatest VL at which every vector stays inside its file */
    bool records, stops_at_first;
    OlSvInsn insn;
};

/* The instruction may be NULL, for a step that traps as illegal. So does `sc`. */
void ol_sv_prepare(OlSvStep *step, const OlSvInsn *insn);

#endif

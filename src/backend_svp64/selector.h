/* What instruction selection is built on: words, operands, steps, and the contents of CA. */
#ifndef OL_BACKEND_SVP64_SELECTOR_H
#define OL_BACKEND_SVP64_SELECTOR_H

#include "backend_svp64/machine.h"

typedef struct {
    const OlWord *words;
    uint32_t readers; /* of a carry: those that are still to be selected */
} OlSelected;

typedef struct {
    OlSvOp op;
    OlWord a, b;
    bool or_equal; /* EQ has LT merged into it */
} OlComparison;

typedef struct {
    OlArena *arena;
    const OlLaneProgram *program;
    const OlLaneFunction *function;
    OlMachine *machine;
    uint32_t block;
    OlSelected *values;
    const OlWord **constants; /* an open hash table */
    uint32_t constant_mask;
    OlWord carry;              /* what CA holds, or OL_NONE */
    const OlSelected *unsaved; /* the carry that is in CA alone, or NULL */
    OlComparison compared;     /* what CR0 holds; a is OL_NONE if nothing of use */
} OlSelector;

/* Operands */

static inline OlMachineOperand ol_number(int32_t value)
{
    return (OlMachineOperand){.writes = OL_NONE, .value = value};
}

static inline OlMachineOperand ol_reading(const OlWord *words, uint32_t count)
{
    return (OlMachineOperand){.reads = words, .writes = OL_NONE, .count = count};
}

static inline OlMachineOperand ol_tied(OlMachineOperand read, OlMachineOperand written)
{
    read.writes = written.writes;
    return read;
}

const OlWord *ol_list_words(OlSelector *s, OlWord first, uint32_t count);
/* Equal constants are one word. */
const OlWord *ol_constant_word(OlSelector *s, uint64_t bits, bool floating);
OlMachineOperand ol_constant_operand(OlSelector *s, uint64_t bits);
/* These two write new words: for the steps of one instruction, and for a lane value. */
OlMachineOperand ol_temporary(OlSelector *s, uint32_t count, bool floating);
OlMachineOperand ol_output(OlSelector *s, OlLane value);
/* Reads what another operand wrote. */
OlMachineOperand ol_read_back(OlSelector *s, OlMachineOperand written);
OlMachineOperand ol_input(const OlSelector *s, OlLane value);
/* For an operand that may be a scalar beside vectors: copies of one word need only one. */
OlMachineOperand ol_broadcast(const OlSelector *s, OlLane value);
bool ol_is_known(const OlSelector *s, OlMachineOperand operand, uint64_t *bits);
/* The words of all an instruction's operands. */
OlMachineOperand ol_all_inputs(OlSelector *s, const OlLaneInstruction *in);
/* Gives the values consecutive words, and an operand that writes them all. */
OlMachineOperand ol_all_outputs(OlSelector *s, const OlLane *values, uint32_t count);

/* Steps. A pointer to one is good until the next is added. */

OlMachineStep *ol_add_step(OlSelector *s, OlMachineStepKind kind, const OlMachineOperand *operands,
                           size_t count);
OlMachineStep *ol_add_op(OlSelector *s, OlSvOp op, const OlMachineOperand *operands, size_t count);

#define OL_EMIT(s, op, ...)                             \
    ol_add_op(s, op, (OlMachineOperand[]){__VA_ARGS__}, \
              sizeof((OlMachineOperand[]){__VA_ARGS__}) / sizeof(OlMachineOperand))

/* Carries */

/* Puts the carry that only CA holds in a register, which clears CA. */
void ol_save_carry(OlSelector *s);
/* Gives CA up, having saved what is still needed of it. */
void ol_release_carry(OlSelector *s);
/* Gets a carry into CA, for a step that will overwrite it there. */
void ol_load_carry(OlSelector *s, const OlWord *carry);

#endif

/* The exact VM: runs verified bytecode on GMP integers. It is the host for .olb programs, and it
 * observes how wide values get before a region is compiled. */
#ifndef OL_HOST_VM_H
#define OL_HOST_VM_H

#include "host/bytecode.h"

/* The integers and bools that one register has held, with a few from each tuple or list. */
typedef struct {
    bool seen, negative;
    uint32_t bits; /* the greatest bit length of n, or of ~n for a negative n */
} OlObserved;

/* When a call's writes to lists are taken back. The log of them grows with the fuel spent, and does
 * not have what an intercepted call does. */
typedef enum { OL_UNDO_NEVER, OL_UNDO_IF_STOPPED, OL_UNDO_ALWAYS } OlUndo;

typedef struct OlVm {
    const OlModule *module;
    const OlValue *globals;
    int64_t fuel;          /* one unit an instruction, more for long integers; counts down */
    uint32_t depth_limit;  /* of calls below the outermost; frames are on the heap */
    uint64_t bit_limit;    /* a longer result is TOO_WIDE; 0 for OL_MAX_INTEGER_BITS */
    FILE *output;          /* NULL makes `print` stop with STATEMENT */
    OlObserved **observed; /* by function and register, or NULL */
    uint64_t checkpoints;  /* how many the outermost call has passed */
    OlUndo undo;
    /* If set, is offered each call but the outermost; true means that it gave the result. */
    bool (*intercept)(struct OlVm *vm, uint32_t function, const OlValue *arguments,
                      uint32_t depth_left, OlValue *result);
    void *context;
} OlVm;

typedef struct {
    OlReason reason;       /* NONE if the call returned */
    OlValue result;        /* the caller's to release */
    uint32_t function, at; /* the instruction that stopped it */
} OlVmOutcome;

OlVmOutcome ol_vm_call(OlVm *vm, uint32_t function, const OlValue *arguments);

#endif

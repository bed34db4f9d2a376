/* Machine IR: one function between selection and emission, and the stages that work on it.
 *
 * Its values are single 64-bit words in SSA form. A vector is only a list of words that some
 * operand needs in consecutive registers, so slices, concatenations and splats are not
 * instructions. docs/svp64-compiler.md walks through the stages. */
#ifndef OL_BACKEND_SVP64_MACHINE_H
#define OL_BACKEND_SVP64_MACHINE_H

#include "backend_svp64/compile.h"
#include "backend_svp64/isa.h"
#include "backend_svp64/register_set.h"

/* An index into a function's words. */
typedef uint32_t OlWord;

/* A location is a GPR's number, an FPR's after those, or a stack slot's after both. */
enum { OL_FIRST_FPR = 128, OL_FIRST_SLOT = 160 };

typedef struct {
    uint64_t bits;  /* of a constant, which is made again wherever it is needed */
    uint32_t block; /* that defines it */
    uint32_t slot;  /* the location that it is saved in, or 0 until it needs one */
    OlWord first;   /* it is one of a range of count words that are defined together */
    uint8_t count;
    bool constant, floating;
} OlWordInfo;

/* An operand that both reads and writes is tied: the result replaces the input. One with no words
 * is a number or a fixed register. */
typedef struct {
    const OlWord *reads; /* or NULL */
    OlWord writes;       /* the first of count consecutive words, or OL_NONE */
    uint32_t count;
    int32_t value; /* the number, or the first register */
} OlMachineOperand;

typedef enum {
    OL_MACHINE_PLAIN, /* op, with the operands in assembly order */
    /* maddedu with a fifth, tied operand for the row to add to or take from. The first operand is a
     * temporary, which is written early and so shares no register. */
    OL_MACHINE_MUL_ADD,
    OL_MACHINE_MUL_SUB,
    /* The loop of the stream kind in immediate. Its operands come with their registers. */
    OL_MACHINE_STREAM,
    OL_MACHINE_GUARD, /* declines with immediate if its test holds */
    /* Spends immediate, and polls if the fuel is then below zero. Each operand is one word to store
     * first, for a probe. Its value is the location where it happens to be. */
    OL_MACHINE_FUEL,
    OL_MACHINE_SERVICE, /* of the request at immediate from the stack pointer */
    /* The first operand of the next three reads any number of words. A call's second writes. */
    OL_MACHINE_CALL, /* of function immediate */
    OL_MACHINE_JUMP,
    OL_MACHINE_RETURN,
    OL_MACHINE_BRANCH, /* to the block's first successor if its test holds */
    OL_MACHINE_DECLINE,
} OlMachineStepKind;

/* The bits of CR0; mcrxrx puts OV in the first. */
enum { OL_BIT_LT, OL_BIT_GT, OL_BIT_EQ, OL_BIT_OV = 0 };

typedef struct {
    uint8_t bit;
    bool set;
} OlBitTest;

/* One instruction, or one idiom that nothing may interrupt. */
typedef struct {
    OlMachineOperand *operands;
    uint8_t operand_count;
    uint8_t kind;       /* OlMachineStepKind */
    uint8_t op;         /* OlSvOp */
    uint8_t length;     /* of its vectors, or 1 */
    uint8_t set_length; /* if not 0, a setvl comes just before it */
    bool reverse, reduce, oe;
    OlBitTest test;
    uint32_t immediate;
    OlWord carry_in, carry_out; /* what CA must hold, and will; OL_NONE if nothing of use */
    uint32_t transfers_end;     /* the block's transfers up to here come before it */
} OlMachineStep;

static_assert(OL_SV_OP_COUNT <= UINT8_MAX, "OlMachineStep holds an op in a byte");

typedef enum {
    OL_TRANSFER_COPY,     /* between registers, or between them and slots */
    OL_TRANSFER_SPLAT,    /* of one register */
    OL_TRANSFER_CONSTANT, /* from is an index into the function's constant_runs */
} OlTransferKind;

/* One instruction that the allocator added, which fills count locations from to on. */
typedef struct {
    uint32_t to, from;
    uint8_t kind; /* OlTransferKind */
    uint8_t count;
    uint8_t set_length;
    bool reverse;
} OlTransfer;

/* Where a word is at the edge of a block. */
typedef struct {
    OlWord word;
    uint8_t reg; /* in the word's own file, or 0 */
    bool saved;  /* its slot holds it */
} OlPlace;

typedef struct {
    OL_VEC(OlMachineStep) steps;
    OlWord parameters; /* the first of parameter_count consecutive words */
    uint32_t parameter_count;
    bool cold;
    /* From ol_machine_analyse. Steps are numbered from 1 through the blocks in order. */
    uint32_t start, end; /* the numbers of its first step and its last */
    OlIndexVec live_in;  /* sorted, and without parameters or constants */
    struct {
        uint32_t end;    /* the number of the last step */
        uint32_t demand; /* roughly, the most words that are live at once */
        bool calls;      /* outside cold blocks */
    } loop;              /* for the head of one */
    /* From ol_machine_allocate. */
    OlPlace *entry; /* of live_in, then of the parameters */
    OL_VEC(OlTransfer) transfers;
    uint8_t length; /* VL on entry, or 0 if it is not known; from ol_machine_set_lengths */
} OlMachineBlock;

typedef struct {
    OlArena *arena;
    const char *name;
    OL_VEC(OlWordInfo) words;
    OlMachineBlock *blocks; /* numbered as the graph's nodes */
    OlGraph *graph;
    OlIndexVec order; /* forward edges go forwards, and each loop's blocks are together */
    /* The numbers of the steps that read word w, in order, are uses[first_use[w]] onwards. */
    uint32_t *first_use, *uses;
    OlIndexVec constant_runs;
    bool calls;
    uint32_t frame_area; /* bytes that the lane function asked for */
    /* Slots are numbered in three areas: stack arguments of calls, the function's own, spills. */
    uint32_t outgoing_slots, incoming_slots, spill_slots;
} OlMachine;

/* The stages, in order. */
OlMachine *ol_machine_select(OlArena *arena, const OlLaneProgram *program,
                             const OlLaneFunction *function);
void ol_machine_analyse(OlMachine *machine);
void ol_machine_allocate(OlMachine *machine, unsigned register_limit);
void ol_machine_set_lengths(OlMachine *machine);
/* Unwinds with OL_ERROR_INTERNAL unless every step finds the words, the CA and the VL it needs. */
void ol_machine_check(const OlMachine *machine);
OlImage *ol_machine_emit(OlArena *arena, const OlLaneProgram *program, OlMachine *const *machines);

/* An empty function with the blocks of this one, and their order. */
OlMachine *ol_machine_new(OlArena *arena, const OlLaneFunction *function);

static inline bool ol_fits_immediate(int64_t number)
{
    return number == (int16_t)number;
}

/* A gap between the areas keeps a run of slots from spanning two. */
static inline uint32_t ol_first_incoming_slot(const OlMachine *machine)
{
    return OL_FIRST_SLOT + machine->outgoing_slots + 1;
}

static inline uint32_t ol_first_spill_slot(const OlMachine *machine)
{
    return ol_first_incoming_slot(machine) + machine->incoming_slots + 1;
}

static inline uint32_t ol_register_location(const OlMachine *machine, OlWord word, int reg)
{
    return machine->words.items[word].floating ? OL_FIRST_FPR + reg : reg;
}

static inline bool ol_word_is_used(const OlMachine *machine, OlWord word)
{
    return machine->first_use[word] < machine->first_use[word + 1];
}

static inline bool ol_is_loop_head(const OlMachine *machine, uint32_t block)
{
    return machine->graph->nodes[block].loop == block;
}

static inline uint32_t ol_successor(const OlMachine *machine, uint32_t block, uint32_t which)
{
    return machine->graph->nodes[block].successors.items[which];
}

static inline OlMachineStep *ol_last_step(const OlMachineBlock *block)
{
    return &block->steps.items[block->steps.count - 1];
}

/* Whether the step's operands are those of a row of the instruction table. */
static inline bool ol_step_has_op(const OlMachineStep *step)
{
    return step->kind <= OL_MACHINE_MUL_SUB;
}

/* The registers at which an operand of such a step may start. */
OlRegisterSet ol_operand_choices(const OlMachineStep *step, int operand);

/* What an allocated step or transfer needs of VL: nothing (0), a length, or any but zero. */
enum { OL_ANY_LENGTH = 1 };
unsigned ol_step_length(const OlMachineStep *step);
unsigned ol_transfer_length(const OlTransfer *transfer);

/* Hands out the locations of arguments or results, word by word. Start with only slot set. */
typedef struct {
    uint32_t slot, words, floats;
} OlConvention;

uint32_t ol_convention_next(OlConvention *convention, bool floating);

#endif

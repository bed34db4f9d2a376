/* What the parts of the register allocator share: the contents of the register files at the step
 * in hand. allocate.c says how the whole works. */
#ifndef OL_BACKEND_SVP64_ALLOCATOR_H
#define OL_BACKEND_SVP64_ALLOCATOR_H

#include "backend_svp64/affinity.h"
#include "backend_svp64/moves.h"

/* A live word has at most one register of its own. Further copies of it, and constants, stay in
 * their registers only until something else wants those. */
typedef struct {
    OlRegisterSet copies; /* every register that holds it */
    uint32_t uses_passed;
    uint32_t live_out_of; /* the last step of the latest block that it outlives */
    uint8_t reg;          /* its own, or 0 */
    bool saved;           /* its slot holds it */
} OlWordState;

typedef struct {
    OlRegisterSet usable;
    OlRegisterSet keeps;    /* the part that may hold a word from one step to the next */
    OlRegisterSet held;     /* those that hold a word */
    OlRegisterSet owned;    /* those that are a word's own */
    OlRegisterSet promised; /* to groups, and best left to them */
    OlWord holders[OL_SV_REGISTERS];
    uint32_t promised_until[OL_SV_REGISTERS];
    uint32_t next_expiry; /* no promise ends before this step */
} OlFile;

typedef struct {
    OlMachine *machine;
    OlAffinity affinity;
    OlMoves moves;
    OlWordState *states;
    OlFile files[2]; /* GPRs, then FPRs */
    OlMachineBlock *block;
    uint32_t position;
} OlAllocator;

static inline OlFile *ol_file_of(OlAllocator *a, OlWord word)
{
    return &a->files[a->machine->words.items[word].floating];
}

/* registers.c */

/* The first step after this one that reads the word, in the blocks' order, or OL_NONE. */
uint32_t ol_next_use(OlAllocator *a, OlWord word);
bool ol_outlives_step(OlAllocator *a, OlWord word);
/* A location that holds the word now; meaningless for a constant. */
uint32_t ol_word_location(OlAllocator *a, OlWord word);

/* These change the books alone; the caller adds the moves. */
void ol_hold_copy(OlAllocator *a, OlWord word, int reg);
void ol_hold_own(OlAllocator *a, OlWord word, int reg);
void ol_vacate(OlAllocator *a, OlFile *file, OlRegisterSet registers);
void ol_vacate_all(OlAllocator *a);
/* Adds the move that saves a word from a register, unless it is saved already. */
void ol_save(OlAllocator *a, OlWord word, int reg);

/* What is wanted of a range of registers. */
typedef struct {
    OlFile *file;
    int count;
    OlRegisterSet starts; /* where it may begin */
    OlRegisterSet free;   /* what it may take */
    OlWish wish;
    OlWish other;   /* a second group to leave room for */
    int if_as_good; /* a start to take unless another suits the groups better, or 0 */
} OlRequest;

/* Gives the first register of the best free range, or 0 if there is none. */
int ol_choose_range(OlAllocator *a, const OlRequest *request);
/* Places the wish's group so that the wish is for this register. */
void ol_anchor_group(OlAllocator *a, OlFile *file, OlWish wish, int reg);
void ol_expire_promises(OlAllocator *a);

/* operands.c: gives registers to the operands of an op or a stream, with the moves it takes. */
void ol_allocate_operands(OlAllocator *a, OlMachineStep *step);

#endif

/* Parallel moves: a set of copies that happen as if at once, turned into transfers. */
#ifndef OL_BACKEND_SVP64_MOVES_H
#define OL_BACKEND_SVP64_MOVES_H

#include "backend_svp64/machine.h"

/* Fills count locations. Those that are added one after another merge where they can. */
typedef struct {
    uint32_t to, from, count;
    OlTransferKind kind;
    bool floating;
} OlMove;

typedef struct {
    uint32_t readers; /* pending moves that read it */
    uint32_t blocked; /* one more than the index of the move that waits to fill it, or 0 */
} OlMoveLocation;

typedef struct {
    OlMachine *machine;
    OL_VEC(OlMove) pending;
    OlMoveLocation *locations;
    OlIndexVec worth_trying;
    uint32_t spare; /* a slot for breaking cycles, or 0 until one is needed */
} OlMoves;

OlMoves ol_moves_new(OlMachine *machine);
/* No location may be filled twice. from is ignored if the word is a constant. */
void ol_moves_add(OlMoves *moves, uint32_t to, uint32_t from, OlWord word);
/* Appends the pending moves to the block's transfers. length is the VL that will be needed next. */
void ol_moves_flush(OlMoves *moves, OlMachineBlock *block, unsigned length);

/* The word's slot. A range gets consecutive ones, so that it is saved and loaded whole. */
uint32_t ol_word_slot(OlMachine *machine, OlWord word);

#endif

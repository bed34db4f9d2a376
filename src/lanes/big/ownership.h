/* Which values own references to blocks, and where each reference is released. */
#ifndef OL_LANES_BIG_OWNERSHIP_H
#define OL_LANES_BIG_OWNERSHIP_H

#include "lanes/lowering.h"

typedef struct OlOwnership OlOwnership;

OlOwnership *ol_ownership(const OlLowering *l, const OlGraph *graph);
/* Lowering goes through a block with these two, which release what dies on the way. */
void ol_ownership_enter(const OlLowering *l, uint32_t block);
void ol_ownership_finish_step(const OlLowering *l, const OlStep *step);
/* Releases what dies in the step in hand early: before it calls, jumps or returns. */
void ol_release_dying(const OlLowering *l);

/* False for a constant, and for an element that its list keeps alive. */
bool ol_value_is_owner(const OlLowering *l, uint32_t value);
/* A reference to a counted value's block for the caller to pass on: its own, if it dies here. */
OlLane ol_take_reference(const OlLowering *l, uint32_t value);
/* Releases a big integer's block once the step in hand is lowered. */
void ol_release_afterwards(const OlLowering *l, OlLane block);
/* Says which block the step made, as that may be a spare. */
void ol_ownership_made(const OlLowering *l, OlLane block);
/* The block of any integer that dies in the step, as ol_big_spare gives it. */
OlLane ol_any_spare(const OlLowering *l);
/* For a step that is lowered in two arms: releases the blocks left for afterwards, and gives what
 * to say that it made. */
OlLane ol_ownership_end_arm(const OlLowering *l);

#endif

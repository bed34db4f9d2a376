/* Lists in lane code. */
#ifndef OL_LANES_BIG_LISTS_H
#define OL_LANES_BIG_LISTS_H

#include "lanes/lowering.h"

/* LIST, LENGTH, RESIZE, GET or SET. */
void ol_lower_list_step(const OlLowering *l, const OlStep *step);
/* Releases a block of any counted slot, and a dead list's contents. It may be 0. */
void ol_release_slot(const OlLowering *l, OlLaneBuilder *b, OlSlot slot, OlLane block);

#endif

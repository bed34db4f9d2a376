/* Which values are live after each block, and how many registers they demand. Constants are left
 * out, since they can be made again wherever they are needed. */
#ifndef OL_LANES_LIVENESS_H
#define OL_LANES_LIVENESS_H

#include "lanes/ir.h"

#include <stdio.h>

typedef struct {
    OlIndexVec out;  /* sorted; without what only the block's terminator uses */
    uint32_t demand; /* the most words that are live between two of its instructions */
} OlLaneLive;

typedef struct {
    OlLaneLive *blocks;
    uint32_t *homes;   /* for each value, the block that defines it */
    uint32_t *weights; /* and the words that it takes: none for a constant, a float or a carry */
} OlLaneLiveness;

OlLaneLiveness ol_lane_liveness(OlArena *arena, const OlLaneFunction *function,
                                const OlGraph *graph);
/* Prints each block's demand and live values as comments. */
void ol_lane_print_liveness(FILE *out, const OlLaneFunction *function, OlLaneLiveness liveness);

#endif

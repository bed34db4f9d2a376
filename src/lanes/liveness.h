/* Which values are live at the edges of each block, and how many registers they demand. */
#ifndef OL_LANES_LIVENESS_H
#define OL_LANES_LIVENESS_H

#include "lanes/ir.h"

typedef struct {
    /* Sorted values. in leaves out the block's parameters, out what only its terminator uses. */
    OlIndexVec in, out;
    uint32_t demand; /* the most words and indices, constants aside, that are live at once */
} OlLaneLive;

/* One entry for each block. */
OlLaneLive *ol_lane_liveness(OlArena *arena, const OlLaneFunction *function, const OlGraph *graph);

#endif

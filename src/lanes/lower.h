/* From a region to lane IR, through each cell's one lane routine. */
#ifndef OL_LANES_LOWER_H
#define OL_LANES_LOWER_H

#include "lanes/big/methods.h"
#include "region/region.h"

OlLaneProgram *ol_lanes_lower(OlArena *arena, const OlRegion *region, unsigned word_bits);
/* The same with other thresholds, to test or to measure them. */
OlLaneProgram *ol_lanes_lower_with(OlArena *arena, const OlRegion *region, unsigned word_bits,
                                   const OlBigThresholds *thresholds);

#endif

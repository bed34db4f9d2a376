/* From a region to lane IR, through each cell's one lane routine. */
#ifndef OL_LANES_LOWER_H
#define OL_LANES_LOWER_H

#include "lanes/ir.h"
#include "region/region.h"

OlLaneProgram *ol_lanes_lower(OlArena *arena, const OlRegion *region, unsigned word_bits);

#endif

/* The builder's rules for simplifying one instruction. */
#ifndef OL_LANES_SIMPLIFY_H
#define OL_LANES_SIMPLIFY_H

#include "lanes/builder.h"

/* Either stores values that stand for the instruction's results and gives true, or gives false,
 * perhaps after rewriting the instruction and its operands into a better form. */
bool ol_lane_simplify(OlLaneBuilder *b, OlLaneInstruction *instruction, const OlLaneType *types,
                      OlLane *results);

#endif

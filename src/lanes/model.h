/* The lane model: an interpreter of lane IR at 8, 16, 32 or 64-bit words. */
#ifndef OL_LANES_MODEL_H
#define OL_LANES_MODEL_H

#include "lanes/ir.h"
#include "support/device.h"

typedef struct {
    uint64_t operations;
    uint64_t words; /* of each operation, the length of its longest operand or result */
} OlLaneCount;

/* A run adds to these. Origins from origin_count on count in by_op alone. */
typedef struct {
    OlLaneCount by_op[OL_LANE_OP_COUNT];
    OlLaneCount *by_origin;
    uint32_t origin_count;
} OlLaneCounts;

/* Runs a valid program. Frames lie in the device's stack and start as junk; a result that the IR
 * leaves open is junk too. counts may be NULL. */
OlStop ol_lane_model_run(const OlLaneProgram *program, OlRun *run, OlLaneCounts *counts);

#endif

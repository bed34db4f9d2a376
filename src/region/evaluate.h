/* The checked evaluator: the reference meaning of a region, too simple to be wrong. */
#ifndef OL_REGION_EVALUATE_H
#define OL_REGION_EVALUATE_H

#include "region/region.h"
#include "support/device.h"

/* The step that stopped a run, and its operands, in words. */
typedef struct {
    char text[512];
} OlEvidence;

/* Runs the entry function on the ports in the run's memory, asserting every range on the way: a
 * value outside its range stops it with OL_STOP_ILLEGAL. Evidence may be NULL. */
OlStop ol_region_evaluate(const OlRegion *region, OlRun *run, OlEvidence *evidence);

#endif

/* The checked evaluator: the reference meaning of a region, too simple to be wrong. */
#ifndef OL_REGION_EVALUATE_H
#define OL_REGION_EVALUATE_H

#include "host/value.h"
#include "region/region.h"
#include "support/device.h"

/* The step that stopped a run, and its operands, in words. */
typedef struct {
    char text[512];
} OlEvidence;

/* Runs the entry function on the ports in the run's memory, asserting every range on the way: a
 * value outside its range stops it with OL_STOP_ILLEGAL. Evidence may be NULL. */
OlStop ol_region_evaluate(const OlRegion *region, OlRun *run, OlEvidence *evidence);

/* The same, but at each probe, before it spends fuel, the watcher is shown the values of the
 * function in hand. If it gives false, the run stops with OL_STOP_OUT_OF_FUEL. */
typedef bool OlWatcher(void *context, uint32_t probe, const OlValue *values);
OlStop ol_region_watch(const OlRegion *region, OlRun *run, OlEvidence *evidence, OlWatcher *watcher,
                       void *context);

#endif

/* What a run of a version left behind, in the host's values, so that runs can be compared. */
#ifndef OL_OFFLOAD_OUTCOME_H
#define OL_OFFLOAD_OUTCOME_H

#include "offload/transfer.h"

/* A part that the stop leaves open is None. */
typedef struct {
    OlStop stop;
    OlValue result;
    OlValue state; /* a tuple of the published parameters; foreign where one is never written */
    OlValue lists; /* a tuple of the contents of the given lists that the region may write */
} OlRunOutcome;

static inline bool ol_stop_is_decline(OlStop stop, OlReason reason)
{
    return stop.kind == OL_STOP_DECLINED && ol_decline_reason(stop.code) == reason;
}

/* Memory and stack are used differently by each device, so running out says nothing of another. */
static inline bool ol_stop_is_for_room(OlStop stop)
{
    return stop.kind == OL_STOP_STACK || ol_stop_is_decline(stop, OL_REASON_MEMORY);
}

/* A trap, a broken interval or a place that no run should reach: a bug, whatever others do. */
static inline bool ol_stop_is_fault(OlStop stop)
{
    OlReason reason = ol_decline_reason(stop.code);
    return stop.kind == OL_STOP_DECLINED ? reason == OL_REASON_NONE || reason >= OL_REASON_MISMATCH
                                         : stop.kind > OL_STOP_STACK;
}

/* Reads the state too if parameter_count is not 0. False if memory ran out, or if what the run left
 * makes no sense. Either way the outcome is the caller's to release. */
bool ol_outcome_read(OlRunOutcome *outcome, OlTransfer *transfer, const OlLowered *lowered,
                     uint32_t parameter_count, OlStop stop);
void ol_outcome_release(OlRunOutcome *outcome);
bool ol_outcome_same(const OlRunOutcome *a, const OlRunOutcome *b);
/* For example "zero-division at line 4 (site 7), state (3, 0)". */
void ol_outcome_print(FILE *out, const OlRunOutcome *outcome, const OlRegion *region);

#endif

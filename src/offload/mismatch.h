/* The message for a run in which the device and the reference disagreed. */
#ifndef OL_OFFLOAD_MISMATCH_H
#define OL_OFFLOAD_MISMATCH_H

#include "offload/outcome.h"
#include "offload/running.h"
#include "offload/trace.h"

/* Each part may be NULL. */
typedef struct {
    const OlRunOutcome *device, *reference;
    const OlTrace *trace;       /* if the device strayed from it */
    const OlEvidence *evidence; /* of a reference that found an interval broken */
} OlMismatch;

/* Counts it, and keeps its message for the host. Gives the attempt's end. */
OlAttempt ol_mismatch(OlRunning *running, OlMismatch mismatch);

#endif

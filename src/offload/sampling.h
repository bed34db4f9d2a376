/* Which runs are checked, and for how long. docs/checking.md gives the figures. */
#ifndef OL_OFFLOAD_SAMPLING_H
#define OL_OFFLOAD_SAMPLING_H

#include "offload/runtime.h"

/* A version's. It starts as zeros. */
typedef struct {
    int64_t countdown; /* runs to go before the next is considered */
    uint32_t considered, polls;
} OlSampling;

/* How many nanoseconds the reference may have for this run: 0 for no check, or OL_WHOLE_RUN. */
#define OL_WHOLE_RUN INT64_MAX
int64_t ol_sampling_consider(const OlRuntime *runtime, OlSampling *sampling);

static inline int64_t ol_sampling_slice(const OlRuntime *runtime, OlSampling *sampling)
{
    return --sampling->countdown >= 0 ? 0 : ol_sampling_consider(runtime, sampling);
}

/* The same for each poll of a run that has checkpoints. */
int64_t ol_sampling_midway(const OlRuntime *runtime, OlSampling *sampling);

#endif

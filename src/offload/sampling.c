/* Checking has an allowance, a share of the time since the runtime was made. A check takes half of
 * what is left. Only a version's first run is checked when nothing is: compiling it took far longer
 * than that check will. */
#include "offload/sampling.h"

#include "offload/record.h"
#include "support/clock.h"

enum {
    SHARE = 80, /* one part in so many */
    /* In nanoseconds. */
    OPENING_ALLOWANCE = 200000,
    LEAST_SLICE = 20000,
    FIRST_SLICE = 250000,
    MOST_SLICE = 2000000,
    /* The gap between runs is 0 for the first few, and then doubles after as many again. */
    RUNS_PER_GAP = 8,
    MOST_DOUBLINGS = 14,
    POLLS_PER_CHECK = 16, /* within a long run */
};

static int64_t affordable_slice(const OlRuntime *runtime)
{
    int64_t allowance = OPENING_ALLOWANCE + (ol_nanoseconds() - runtime->started) / SHARE;
    return OL_MIN((allowance - runtime->check_time) / 2, MOST_SLICE);
}

/* Uneven, so that it does not fall into step with a pattern in the calls. */
static int64_t gap_after(uint32_t considered)
{
    uint32_t gap = 1U << OL_MIN(considered / RUNS_PER_GAP, MOST_DOUBLINGS);
    return gap - 1 + (considered * UINT32_C(0x9E3779B9) >> 16) % gap;
}

int64_t ol_sampling_consider(const OlRuntime *runtime, OlSampling *sampling)
{
    if (runtime->options.check != OL_CHECK_SAMPLE) {
        bool all = runtime->options.check == OL_CHECK_ALL;
        sampling->countdown = all ? 0 : INT64_MAX;
        return all ? OL_WHOLE_RUN : 0;
    }
    int64_t slice = affordable_slice(runtime);
    if (sampling->considered == 0)
        slice = OL_MAX(slice, FIRST_SLICE);
    sampling->countdown = gap_after(sampling->considered);
    sampling->considered += sampling->considered < UINT32_MAX;
    return slice >= LEAST_SLICE ? slice : 0;
}

int64_t ol_sampling_midway(const OlRuntime *runtime, OlSampling *sampling)
{
    if (runtime->options.check != OL_CHECK_SAMPLE || ++sampling->polls % POLLS_PER_CHECK)
        return 0;
    int64_t slice = affordable_slice(runtime);
    return slice >= FIRST_SLICE ? slice : 0;
}

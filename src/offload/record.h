/* The runtime's own state, and the score of each region. */
#ifndef OL_OFFLOAD_RECORD_H
#define OL_OFFLOAD_RECORD_H

#include "lanes/model.h"
#include "offload/runtime.h"
#include "region/cells.h"

struct OlRecord {
    OlRecord *next;
    OlRuntime *runtime;
    char *name, *file;
    uint32_t line;
    bool is_loop;
    OlReason refusal;
    uint32_t refusal_line;
    char *detail; /* what the compiler said when it failed, or NULL */
    char *untold; /* the message for a mismatch, until the host takes it; or NULL */
    uint32_t versions;
    uint64_t device_calls, checks, hand_backs[OL_REASON_COUNT];
    int64_t device_time, longest_image_time; /* times are in nanoseconds */
};

/* A run needs a memory to itself, and another may start while it is in a poll. */
typedef struct OlSpareMemory {
    struct OlSpareMemory *next;
    OlMemory memory;
} OlSpareMemory;

struct OlRuntime {
    OlOptions options;
    OlRecord *records, **last_record;
    OlSpareMemory *spare;
    int64_t started, service_time, compile_time, check_time;
    uint64_t mismatches; /* runs that disagreed with the reference, trapped or broke an interval */
    bool has_untold;
    OlError fault;
    OlLaneCounts *counts; /* NULL unless the lane model's operations are counted, in the next two */
    OlLaneCounts lane_counts;
    OlLaneCount by_cell[OL_CELL_COUNT + 1]; /* the last is for all other steps */
};

/* NULL when none can be mapped. */
OlSpareMemory *ol_runtime_take_memory(OlRuntime *runtime);
void ol_runtime_discard_memory(OlSpareMemory *memory);

static inline void ol_runtime_return_memory(OlRuntime *runtime, OlSpareMemory *memory)
{
    memory->next = runtime->spare;
    runtime->spare = memory;
}

#endif

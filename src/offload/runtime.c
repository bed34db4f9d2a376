#include "offload/record.h"

#include "support/clock.h"

#include <stdlib.h>
#include <string.h>

const char *const ol_device_names[OL_DEVICE_COUNT] = {"native", "sim", "lanes", "checked", "host"};
const char *const ol_check_names[OL_CHECK_COUNT] = {"sample", "all", "off"};

OlRuntime *ol_runtime_new(OlOptions options)
{
    OlRuntime *runtime = malloc(sizeof *runtime);
    if (!runtime)
        return NULL;
    if (options.device >= OL_DEVICE_CHECKED)
        options.check = OL_CHECK_OFF; /* there is nothing to compare */
    options.lane_bits = options.lane_bits ?: 64;
    *runtime = (OlRuntime){
        .options = options,
        .last_record = &runtime->records,
        .started = ol_nanoseconds(),
        .lane_counts = {.by_origin = runtime->by_cell, .origin_count = OL_COUNT(runtime->by_cell)}};
    if (options.timed && options.device == OL_DEVICE_LANES)
        runtime->counts = &runtime->lane_counts;
    return runtime;
}

static void free_record(OlRecord *record)
{
    free(record->name);
    free(record->file);
    free(record->detail);
    free(record->untold);
    free(record);
}

void ol_runtime_free(OlRuntime *runtime)
{
    if (!runtime)
        return;
    while (runtime->records) {
        OlRecord *record = runtime->records;
        runtime->records = record->next;
        free_record(record);
    }
    while (runtime->spare)
        ol_runtime_discard_memory(ol_runtime_take_memory(runtime));
    free(runtime);
}

const char *ol_runtime_fault(const OlRuntime *runtime)
{
    return runtime->fault.status ? runtime->fault.message : NULL;
}

OlSpareMemory *ol_runtime_take_memory(OlRuntime *runtime)
{
    OlSpareMemory *spare = runtime->spare;
    if (spare) {
        runtime->spare = spare->next;
        return spare;
    }
    OlError error;
    spare = malloc(sizeof *spare);
    if (spare && ol_memory_map(&spare->memory, &error))
        return spare;
    free(spare);
    return NULL;
}

void ol_runtime_discard_memory(OlSpareMemory *memory)
{
    ol_memory_unmap(&memory->memory);
    free(memory);
}

OlRecord *ol_record_new(OlRuntime *runtime, const char *name, const char *file, uint32_t line,
                        bool is_loop)
{
    OlRecord *record = malloc(sizeof *record);
    if (!record)
        return NULL;
    *record = (OlRecord){.runtime = runtime,
                         .name = strdup(name),
                         .file = strdup(file),
                         .line = line,
                         .is_loop = is_loop};
    if (!record->name || !record->file) {
        free_record(record);
        return NULL;
    }
    *runtime->last_record = record;
    runtime->last_record = &record->next;
    return record;
}

void ol_record_refuse(OlRecord *record, OlReason reason, uint32_t line)
{
    record->refusal = reason;
    record->refusal_line = line;
}

void ol_record_hand_back(OlRecord *record, OlReason reason)
{
    record->hand_backs[reason]++;
}

/* The probes that the reference passed, with their values, for a device to be held to. */
#ifndef OL_OFFLOAD_TRACE_H
#define OL_OFFLOAD_TRACE_H

#include "host/value.h"
#include "region/probes.h"
#include "support/device.h"

/* Set the first member and zero the rest. */
typedef struct {
    const OlProbe *probes;
    OlValue *entries; /* for each pass, the probe's number and then its values */
    size_t count, capacity, next;
    uint64_t weight; /* what the entries keep alive, in limbs */
    bool full;
    uint64_t passed, kept, followed; /* passes: by the reference, in the entries, by the device */
    /* Where the device first differed: its probe and, if that was the right one, which value. */
    uint64_t wrong_probe;
    uint32_t wrong_index;
    OlValue wrong_value;
} OlTrace;

/* The values are those of the evaluator's frame. Once the trace is full, passes are only counted.
 */
void ol_trace_add(OlTrace *trace, uint32_t probe, const OlValue *values);
/* For each of the device's polls, in which it must have had one unit of fuel. False if the device
 * is not where the reference was, with the same values. */
bool ol_trace_follow(OlTrace *trace, OlMemory *memory);
/* After that has failed, or the device has stopped too soon: what each side had there. */
void ol_trace_print_expected(FILE *out, const OlTrace *trace, const OlRegion *region);
void ol_trace_print_found(FILE *out, const OlTrace *trace, const OlRegion *region);
void ol_trace_free(OlTrace *trace);

static inline uint64_t *ol_probe_limbs(const OlMemory *memory)
{
    return (uint64_t *)(memory->bytes + OL_PROBE_BASE);
}

#endif

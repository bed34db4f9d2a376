#include "offload/trace.h"

#include "region/heap.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256, MOST_WEIGHT = 1 << 20 };

static bool make_room(OlTrace *trace)
{
    if (trace->count + 1 + OL_PROBE_LIMBS <= trace->capacity)
        return true;
    size_t capacity = OL_MAX(2 * trace->capacity, FIRST_CAPACITY);
    OlValue *entries = reallocarray(trace->entries, capacity, sizeof *entries);
    if (!entries)
        return false;
    trace->entries = entries;
    trace->capacity = capacity;
    return true;
}

static void keep(OlTrace *trace, OlValue value)
{
    trace->entries[trace->count++] = ol_value_retain(value);
    trace->weight += 2 + (value.type == OL_VALUE_BIG ? abs(value.big->size) : 0);
}

void ol_trace_add(OlTrace *trace, uint32_t probe, const OlValue *values)
{
    trace->passed++;
    trace->full = trace->full || trace->weight > MOST_WEIGHT || !make_room(trace);
    if (trace->full)
        return;
    trace->kept++;
    keep(trace, ol_value_word(probe));
    OL_EACH(probed, trace->probes[probe].values)
        keep(trace, values[probed->value]);
}

static bool holds(OlTrace *trace, const OlMemory *memory, OlSlot slot, const uint64_t *limbs,
                  OlValue expected)
{
    if (slot.type == OL_TYPE_FLOAT) {
        trace->wrong_value = (OlValue){.type = OL_VALUE_FLOAT, .word = (int64_t)*limbs};
        return ol_value_same(trace->wrong_value, expected);
    }
    mp_limb_t magnitude[OL_MAX_LIMBS];
    mpz_t view;
    OlIntegerView expected_view;
    mpz_srcptr found = ol_range_is_big(slot.range)
                           ? ol_heap_view_big(memory, *limbs, view)
                           : ol_form_view(ol_slot_form(slot), limbs, magnitude, view);
    if (found && mpz_cmp(found, ol_value_view(expected, &expected_view)) == 0)
        return true;
    if (!found || !ol_value_integer(&trace->wrong_value, found))
        trace->wrong_value = (OlValue){.type = OL_VALUE_UNBOUND};
    return false;
}

static bool meets_entry(OlTrace *trace, const OlMemory *memory, uint64_t number)
{
    const OlValue *entry = &trace->entries[trace->next];
    if (number != (uint64_t)entry->word)
        return false;
    const OlProbe *probe = &trace->probes[number];
    const uint64_t *limbs = ol_probe_limbs(memory) + 1;
    for (uint32_t i = 0; i < probe->values.count; i++) {
        OlSlot slot = probe->values.items[i].slot;
        if (!holds(trace, memory, slot, limbs, entry[1 + i])) {
            trace->wrong_index = i;
            return false;
        }
        limbs += ol_slot_form(slot).limbs;
    }
    trace->next += 1 + probe->values.count;
    return true;
}

/* Long operations poll too, and leave no number. */
bool ol_trace_follow(OlTrace *trace, OlMemory *memory)
{
    uint64_t number = *ol_probe_limbs(memory);
    if (number == 0)
        return true;
    *ol_probe_limbs(memory) = 0;
    trace->wrong_index = OL_NONE;
    if (trace->followed < trace->kept ? !meets_entry(trace, memory, number)
                                      : trace->followed == trace->passed) {
        trace->wrong_probe = number;
        return false;
    }
    trace->followed++;
    return true;
}

static void print_place(FILE *out, const OlTrace *trace, const OlRegion *region)
{
    uint32_t site = trace->probes[trace->entries[trace->next].word].site;
    fprintf(out, "pass %" PRIu64 " is at line %u", trace->followed + 1,
            region->sites.items[site].line);
}

static void print_difference(FILE *out, const OlTrace *trace, const OlRegion *region, OlValue value)
{
    const OlProbe *probe = &trace->probes[trace->wrong_probe];
    print_place(out, trace, region);
    fprintf(out, ", with v%u = ", probe->values.items[trace->wrong_index].value);
    ol_value_print(out, value);
}

void ol_trace_print_expected(FILE *out, const OlTrace *trace, const OlRegion *region)
{
    if (trace->wrong_probe && trace->wrong_index != OL_NONE)
        print_difference(out, trace, region, trace->entries[trace->next + 1 + trace->wrong_index]);
    else if (trace->followed < trace->kept)
        print_place(out, trace, region);
    else
        fprintf(out, "it makes %" PRIu64 " passes", trace->passed);
}

void ol_trace_print_found(FILE *out, const OlTrace *trace, const OlRegion *region)
{
    if (!trace->wrong_probe)
        fprintf(out, "it makes %" PRIu64 " passes", trace->followed);
    else if (trace->wrong_index != OL_NONE)
        print_difference(out, trace, region, trace->wrong_value);
    else
        fprintf(out, "pass %" PRIu64 " is not one that the reference makes", trace->followed + 1);
}

void ol_trace_free(OlTrace *trace)
{
    for (size_t i = 0; i < trace->count; i++)
        ol_value_release(trace->entries[i]);
    ol_value_release(trace->wrong_value);
    free(trace->entries);
}

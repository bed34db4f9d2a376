/* What ran where, and why: as JSON, and as a table. */
#include "offload/record.h"

#include "support/clock.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

static double seconds(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static uint64_t hand_back_count(const OlRecord *record)
{
    uint64_t count = 0;
    for (OlReason reason = 0; reason < OL_REASON_COUNT; reason++)
        count += record->hand_backs[reason];
    return count;
}

static bool has_news(const OlRecord *record)
{
    return record->device_calls || record->refusal || hand_back_count(record);
}

static int64_t device_time(const OlRuntime *runtime)
{
    int64_t time = 0;
    for (const OlRecord *record = runtime->records; record; record = record->next)
        time += record->device_time;
    return time;
}

/* A path need not be UTF-8, but JSON must be. */
static json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    return string ? string : json_string("?");
}

static json_t *region_json(const OlRecord *record)
{
    json_t *hand_backs = json_object();
    for (OlReason reason = 0; reason < OL_REASON_COUNT; reason++) {
        if (record->hand_backs[reason])
            json_object_set_new(hand_backs, ol_reason_name(reason),
                                json_integer((json_int_t)record->hand_backs[reason]));
    }
    return json_pack("{so so sI ss sI sI sI sf sf so ss? so ss?}", "name", json_text(record->name),
                     "file", json_text(record->file), "line", (json_int_t)record->line, "kind",
                     record->is_loop ? "loop" : "function", "versions",
                     (json_int_t)record->versions, "device_calls", (json_int_t)record->device_calls,
                     "checks", (json_int_t)record->checks, "device_seconds",
                     seconds(record->device_time), "image_seconds",
                     seconds(record->longest_image_time), "handbacks", hand_backs, "reason",
                     record->refusal ? ol_reason_name(record->refusal) : NULL, "reason_line",
                     record->refusal ? json_integer(record->refusal_line) : json_null(), "detail",
                     record->detail);
}

static const char *origin_name(uint32_t origin)
{
    return origin < OL_CELL_COUNT ? ol_cells[origin].name : "other";
}

static json_t *lanes_json(const OlRuntime *runtime)
{
    if (!runtime->counts)
        return json_null();
    json_t *cells = json_object();
    for (uint32_t origin = 0; origin < OL_COUNT(runtime->by_cell); origin++) {
        OlLaneCount count = runtime->by_cell[origin];
        if (count.operations)
            json_object_set_new(cells, origin_name(origin),
                                json_pack("{sI sI}", "operations", (json_int_t)count.operations,
                                          "words", (json_int_t)count.words));
    }
    return json_pack("{si so}", "bits", (int)runtime->options.lane_bits, "cells", cells);
}

bool ol_runtime_write_stats(const OlRuntime *runtime, FILE *out)
{
    json_t *regions = json_array();
    bool complete = regions != NULL;
    for (const OlRecord *record = runtime->records; record; record = record->next) {
        if (has_news(record))
            complete &= json_array_append_new(regions, region_json(record)) == 0;
    }
    json_t *stats = json_pack(
        "{ss sf sf sf sf ss sf sI so so}", "device", ol_device_names[runtime->options.device],
        "total_seconds", seconds(ol_nanoseconds() - runtime->started), "device_seconds",
        seconds(device_time(runtime)), "service_seconds", seconds(runtime->service_time),
        "compile_seconds", seconds(runtime->compile_time), "check",
        ol_check_names[runtime->options.check], "check_seconds", seconds(runtime->check_time),
        "mismatches", (json_int_t)runtime->mismatches, "lanes", lanes_json(runtime), "regions",
        regions);
    complete &= stats && json_dumpf(stats, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(stats);
    return complete && fputc('\n', out) != EOF;
}

static void write_notes(FILE *out, const OlRecord *record)
{
    const char *separator = "  handed back: ";
    for (OlReason reason = 0; reason < OL_REASON_COUNT; reason++) {
        if (!record->hand_backs[reason] || (reason == record->refusal && !record->device_calls))
            continue;
        fprintf(out, "%s%s x%" PRIu64, separator, ol_reason_name(reason),
                record->hand_backs[reason]);
        separator = ", ";
    }
    if (record->refusal)
        fprintf(out, "  line %u: %s (%s)", record->refusal_line,
                record->detail ? record->detail : ol_reason_meaning(record->refusal),
                ol_reason_name(record->refusal));
}

static int format_title(char *title, size_t size, const OlRecord *record)
{
    const char *slash = strrchr(record->file, '/');
    return snprintf(title, size, "%s%s (%s:%u)", record->is_loop ? "loop in " : "", record->name,
                    slash ? slash + 1 : record->file, record->line);
}

static void write_lane_counts(const OlRuntime *runtime, FILE *out)
{
    fprintf(out, "\n%-12s %14s %8u-bit words\n", "cell", "operations", runtime->options.lane_bits);
    for (uint32_t origin = 0; origin < OL_COUNT(runtime->by_cell); origin++) {
        OlLaneCount count = runtime->by_cell[origin];
        if (count.operations)
            fprintf(out, "%-12s %14" PRIu64 " %18" PRIu64 "\n", origin_name(origin),
                    count.operations, count.words);
    }
}

void ol_runtime_write_report(const OlRuntime *runtime, FILE *out)
{
    const char *device = ol_device_names[runtime->options.device];
    fprintf(out,
            "offlane: %.3f s in all; %.3f s on the %s device (%.3f s in services), "
            "%.3f s compiling, %.3f s checking\n",
            seconds(ol_nanoseconds() - runtime->started), seconds(device_time(runtime)), device,
            seconds(runtime->service_time), seconds(runtime->compile_time),
            seconds(runtime->check_time));
    int width = 0;
    for (const OlRecord *record = runtime->records; record; record = record->next) {
        if (has_news(record))
            width = OL_MAX(width, format_title(NULL, 0, record));
    }
    if (width == 0) {
        fputs("nothing was offloaded: no function or loop of the right kind became hot\n", out);
        return;
    }
    fprintf(out, "%-*s  %-7s %10s %8s\n", width, "region", "ran on", "calls", "seconds");
    for (const OlRecord *record = runtime->records; record; record = record->next) {
        char title[256];
        if (!has_news(record))
            continue;
        format_title(title, sizeof title, record);
        fprintf(out, "%-*s  %-7s %10" PRIu64 " %8.3f", width, title,
                record->device_calls ? device : "host", record->device_calls,
                seconds(record->device_time));
        write_notes(out, record);
        fputc('\n', out);
    }
    if (runtime->counts)
        write_lane_counts(runtime, out);
}

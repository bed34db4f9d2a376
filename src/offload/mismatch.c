#include "offload/mismatch.h"

#include "support/shell.h"

#include <stdlib.h>

enum { MOST_SHOWN = 2000 }; /* characters of one line */

typedef struct {
    const OlRunning *running;
    OlMismatch mismatch;
} Subject;

static void print_inputs(FILE *out, const Subject *subject)
{
    const OlTask *task = subject->running->task;
    const char *separator = "";
    for (uint32_t i = 0; i < task->argument_count; i++) {
        OlValue value = subject->running->arguments[i];
        if (value.type == OL_VALUE_FOREIGN)
            continue;
        const char *name = i < task->parameter_count
                               ? task->function->register_names.items[i]
                               : task->module->globals.items[i - task->parameter_count];
        fprintf(out, "%s%s%s", separator, name ?: "", name ? "=" : "");
        ol_value_print(out, value);
        separator = ", ";
    }
}

static void print_device(FILE *out, const Subject *subject)
{
    const OlRegion *region = subject->running->version->lowered.region;
    OlMismatch mismatch = subject->mismatch;
    if (mismatch.trace)
        ol_trace_print_found(out, mismatch.trace, region);
    if (mismatch.trace && mismatch.device)
        fputs("; its end: ", out);
    if (mismatch.device)
        ol_outcome_print(out, mismatch.device, region);
    else if (!mismatch.trace)
        fputs("not run", out);
}

static void print_reference(FILE *out, const Subject *subject)
{
    const OlRegion *region = subject->running->version->lowered.region;
    OlMismatch mismatch = subject->mismatch;
    if (mismatch.trace)
        ol_trace_print_expected(out, mismatch.trace, region);
    if (mismatch.trace && mismatch.reference)
        fputs("; its end: ", out);
    if (mismatch.evidence)
        fputs(mismatch.evidence->text, out);
    else if (mismatch.reference)
        ol_outcome_print(out, mismatch.reference, region);
    else if (!mismatch.trace)
        fputs("not run this far", out);
}

static void write_line(FILE *out, const char *label, void (*print)(FILE *, const Subject *),
                       const Subject *subject)
{
    char text[MOST_SHOWN + 2] = "";
    FILE *line = fmemopen(text, sizeof text, "w");
    if (!line)
        return;
    print(line, subject);
    fclose(line);
    fprintf(out, "  %-10s %.*s%s\n", label, MOST_SHOWN, text, text[MOST_SHOWN] ? "..." : "");
}

static char *describe(const Subject *subject)
{
    const OlRecord *record = subject->running->task->record;
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    fprintf(out, "offlane: mismatch in %s%s (%s:%u), a bug in Offlane; the host runs it instead\n",
            record->is_loop ? "a loop of " : "", record->name, record->file, record->line);
    write_line(out, "inputs:", print_inputs, subject);
    write_line(out, "device:", print_device, subject);
    write_line(out, "reference:", print_reference, subject);
    fclose(out);
    return text;
}

OlAttempt ol_mismatch(OlRunning *running, OlMismatch mismatch)
{
    OlRecord *record = running->task->record;
    running->spoilt = true;
    record->runtime->mismatches++;
    record->runtime->has_untold = true;
    if (!record->untold)
        record->untold = describe(&(Subject){running, mismatch});
    return (OlAttempt){.accepted = true, .reason = OL_REASON_MISMATCH};
}

static void write_command(FILE *out, const OlOptions *options, const char *const *program)
{
    fputs("  reproduce: offlane run --check all", out);
    if (options->device != OL_DEVICE_NATIVE)
        fprintf(out, " --device %s", ol_device_names[options->device]);
    if (options->device == OL_DEVICE_LANES)
        fprintf(out, " --lane-bits %u", options->lane_bits);
    if (options->eager)
        fputs(" --eager", out);
    for (; *program; program++)
        ol_write_shell_word(out, *program);
    fputc('\n', out);
}

bool ol_runtime_has_mismatches(const OlRuntime *runtime)
{
    return runtime->has_untold;
}

void ol_runtime_write_mismatches(OlRuntime *runtime, FILE *out, const char *const *program)
{
    for (OlRecord *record = runtime->records; record; record = record->next) {
        if (!record->untold)
            continue;
        fputs(record->untold, out);
        write_command(out, &runtime->options, program);
        free(record->untold);
        record->untold = NULL;
    }
    runtime->has_untold = false;
}

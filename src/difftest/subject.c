#include "difftest/subject.h"

#include "difftest/values.h"
#include "host/text.h"
#include "host/vm.h"

#include <string.h>

/* Longer integers would take the narrow lane models too long. */
enum { MOST_BITS = 1 << 16 };

typedef struct {
    OlDiffSubject subject;
    OlDiffHost *host;
} Opened;

static void close_subject(void *object)
{
    Opened *opened = object;
    if (opened->host)
        opened->host->close(opened->host, &opened->subject);
    else
        ol_module_free(opened->subject.module);
}

const OlDiffSubject *ol_subject_open(OlArena *arena, OlDiffHost *host, const char *source,
                                     const char *name)
{
    Opened *opened = OL_COPY(arena, &((Opened){.host = host}), 1);
    OlDiffSubject *subject = &opened->subject;
    OlError error;
    if (host ? !host->open(host, source, name, subject, &error)
             : !(subject->module = ol_module_parse(source, strlen(source), &error)))
        ol_arena_raise(arena, &error);
    ol_arena_defer(arena, close_subject, opened);
    if (!host && name && (subject->function = ol_module_find(subject->module, name)) == OL_NONE)
        ol_arena_fail(arena, OL_ERROR_INPUT, "there is no function %s", name);
    return subject;
}

static uint32_t argument_count(const OlDiffSubject *subject)
{
    return ol_subject_function(subject)->parameter_count + subject->module->globals.count;
}

uint32_t ol_subject_input_count(const OlDiffSubject *subject)
{
    return argument_count(subject) - (subject->globals ? subject->module->globals.count : 0);
}

OlValue *ol_subject_arguments(OlArena *arena, const OlDiffSubject *subject, OlValue input)
{
    uint32_t count = argument_count(subject), given = input.tuple->count;
    OlValue *values = OL_NEW(arena, OlValue, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = i < given ? input.tuple->items[i] : subject->globals[i - given];
    return ol_kept_copies(arena, values, count);
}

OlCallEnding ol_ending(OlArena *arena, const OlDiffSubject *subject, OlReason reason, uint32_t line,
                       OlValue result, const OlValue *arguments)
{
    OlValueVec shown = {0};
    if (!reason)
        OL_PUSH(arena, shown, result);
    for (uint32_t i = 0; arguments && i < argument_count(subject); i++) {
        if (ol_value_holds_list(arguments[i]))
            OL_PUSH(arena, shown, arguments[i]);
    }
    OlText *text = ol_text_open(arena);
    if (reason)
        fputs(ol_reason_name(reason), text->file);
    if (line)
        fprintf(text->file, " at line %u", line);
    if (shown.count > !reason)
        fputs(reason ? "; lists: " : "result and lists: ", text->file);
    ol_describe(arena, text->file, shown.items, shown.count);
    return (OlCallEnding){reason, line, ol_text_close(arena, text), 0};
}

/* The arguments are those at the start, whose lists the call may have changed. */
static OlCallEnding finish_on_vm(OlArena *arena, const OlDiffSubject *subject,
                                 const OlValue *arguments, const OlValue *parameters, int64_t fuel)
{
    OlVm vm = {.module = subject->module,
               .globals = arguments + ol_subject_function(subject)->parameter_count,
               .fuel = fuel,
               .depth_limit = OL_DIFF_DEPTH,
               .bit_limit = MOST_BITS};
    OlVmOutcome outcome = ol_vm_call(&vm, subject->function, parameters);
    ol_kept(arena, outcome.result);
    const OlFunction *stopped = subject->module->functions.items[outcome.function];
    uint32_t line = outcome.reason ? stopped->code.items[outcome.at].line : 0;
    OlCallEnding ending =
        ol_ending(arena, subject, outcome.reason, line, outcome.result, arguments);
    ending.spent = fuel - vm.fuel;
    return ending;
}

OlCallEnding ol_call_on_vm(OlArena *arena, const OlDiffSubject *subject, OlValue input,
                           int64_t fuel)
{
    const OlValue *arguments = ol_subject_arguments(arena, subject, input);
    return finish_on_vm(arena, subject, arguments, arguments, fuel);
}

OlCallEnding ol_call_on_host(OlArena *arena, const OlDiffSubject *subject, OlValue input,
                             int64_t fuel, OlDiffHost *host)
{
    OlValue after;
    OlReason reason =
        host->call(host, subject, ol_subject_arguments(arena, subject, input), fuel, &after);
    if (reason)
        return ol_ending(arena, subject, reason, 0, ol_value_none(), NULL);
    const OlValue *values = ol_kept(arena, after).tuple->items;
    return ol_ending(arena, subject, reason, 0, values[0], values + 1);
}

static void free_runtime(void *runtime)
{
    ol_runtime_free(runtime);
}

static void free_unit(void *unit)
{
    ol_unit_free(unit);
}

OlUnit *ol_subject_unit(OlArena *arena, const OlDiffSubject *subject, OlOptions options)
{
    OlRuntime *runtime = ol_runtime_new(options);
    ol_arena_defer(arena, free_runtime, runtime);
    OlRecord *record = runtime ? ol_record_new(runtime, "", "", 0, false) : NULL;
    OlUnit *unit = record ? ol_unit_new(record, subject->module, subject->function) : NULL;
    if (!unit)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    ol_arena_defer(arena, free_unit, unit);
    return unit;
}

static bool has_checkpoints(const OlFunction *function)
{
    OL_EACH(instruction, function->code) {
        if (instruction->op == OL_OP_CHECKPOINT)
            return true;
    }
    return false;
}

OlCallEnding ol_call_on_unit(OlArena *arena, const OlDiffSubject *subject, OlValue input,
                             int64_t fuel, OlUnit *unit, OlReason *handed_back)
{
    const OlFunction *function = ol_subject_function(subject);
    const OlValue *arguments = ol_subject_arguments(arena, subject, input);
    OlValue *state = OL_NEW(arena, OlValue, function->parameter_count);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        state[i].type = OL_VALUE_FOREIGN;
    OlCall call = {.arguments = arguments,
                   .depth_left = OL_DIFF_DEPTH,
                   .state = has_checkpoints(function) ? state : NULL};
    OlReason reason = ol_unit_call(unit, &call);
    ol_kept(arena, call.result);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        state[i] = state[i].type == OL_VALUE_FOREIGN ? arguments[i] : ol_kept(arena, state[i]);
    *handed_back = reason;
    return reason ? finish_on_vm(arena, subject, arguments, state, fuel)
                  : ol_ending(arena, subject, reason, 0, call.result, arguments);
}

/* The VM answers first. The other host and the reference are held to that, and every later stage to
 * the reference. */
#include "difftest/examine.h"

#include "difftest/locate.h"
#include "offload/outcome.h"

#include <string.h>

enum {
    MOST_VERSIONS = 6,
    CUT_SHORT_EVERY = 4, /* inputs; these also run with too little fuel, or are paused */
    /* A region's fuel goes by the widths that it allows for, and the VM's by those that it meets.
     */
    REFERENCE_FUEL = 1 << 30,
    BIG_FUEL_PER_STEP = 256,
    SPARE_FUEL = 1000,
};

typedef struct {
    OlArena *arena;
    const OlRound *round;
    const OlDiffSubject *subject;
    OlDiffTally *tally;
    OlMemory *memory;
    OlProfile profile;
    OL_VEC(OlStages *) versions;
    OlUnit *unit;
    OlFinding finding;

    /* Of the input in hand. */
    OlArena *scratch;
    OlValue input;
    OlCallEnding exact;
} Examiner;

typedef struct {
    int64_t fuel;
    uint64_t checkpoints;
    int64_t refills;
} Allowance;

/* What one stage made of the input. */
typedef struct {
    bool accepted, readable;
    OlRunOutcome outcome;
    OlEvidence evidence;
    int64_t spent;
    OlCallEnding ending; /* of the reference, in the VM's terms */
} Answer;

static void disagree(Examiner *e, OlDiffStage stage, const char *found, OlDiffStage oracle,
                     const char *expected)
{
    e->finding.stage = stage;
    e->finding.oracle = oracle;
    e->finding.found = ol_arena_string(e->arena, found, strlen(found));
    e->finding.expected = ol_arena_string(e->arena, expected, strlen(expected));
}

/* Only our own bugs are findings. */
static void note_compiler_error(Examiner *e, OlDiffStage stage, const OlError *error)
{
    if (error->status == OL_ERROR_MEMORY)
        ol_arena_raise(e->scratch, error);
    if (error->status == OL_ERROR_SYSTEM)
        e->tally->lacks_native = true;
    else if (error->status != OL_ERROR_LIMIT)
        disagree(e, stage, error->message, OL_DIFF_VM, e->exact.text);
}

/* Versions */

static void free_version(void *version)
{
    ol_version_free(version);
}

static bool add_version(Examiner *e, const OlStages *overflowed, uint32_t site)
{
    const OlValue *arguments = ol_subject_arguments(e->scratch, e->subject, e->input);
    ol_profile_observe(&e->profile, arguments, OL_DIFF_DEPTH);
    if (overflowed)
        ol_profile_widen(&e->profile, overflowed->base->lowered.region, site);
    if (e->versions.count == MOST_VERSIONS - 1)
        ol_profile_generalise(&e->profile);
    OlVersionRequest request = {.profile = &e->profile,
                                .arguments = arguments,
                                .device = OL_DEVICE_CHECKED,
                                .probed = e->round->checked,
                                .tamper = e->round->options->tamper};
    OL_EACH(earlier, e->versions) {
        if (ol_signature_has_kinds(&(*earlier)->base->signature, arguments))
            request.earlier = &(*earlier)->base->signature;
    }
    OlError error;
    OlVersion *version = ol_version_compile(&request, &error);
    if (!version) {
        note_compiler_error(e, OL_DIFF_REFERENCE, &error);
        return false;
    }
    ol_arena_defer(e->arena, free_version, version);
    if (version->lowered.refusal.reason)
        return false;
    OlStages stages = {e->arena, version, request.tamper, {0}};
    OL_PUSH(e->arena, e->versions, OL_COPY(e->arena, &stages, 1));
    e->tally->versions++;
    return true;
}

/* Runs */

static void release_answer(void *answer)
{
    ol_outcome_release(&((Answer *)answer)->outcome);
}

static OlCallEnding conclude(Examiner *e, OlStageRun *run, const OlRunOutcome *outcome,
                             const OlValue *arguments)
{
    OlStop stop = outcome->stop;
    if (stop.kind == OL_STOP_RETURNED) {
        ol_transfer_commit(&run->transfer);
        OlCallEnding ending =
            ol_ending(e->scratch, e->subject, OL_REASON_NONE, 0, outcome->result, arguments);
        ol_transfer_commit(&run->transfer); /* swaps the outcome's lists back */
        return ending;
    }
    if (stop.kind != OL_STOP_DECLINED)
        return (OlCallEnding){.reason = OL_REASON_OUT_OF_FUEL};
    const OlRegion *region = run->stages->base->lowered.region;
    return ol_ending(e->scratch, e->subject, ol_decline_reason(stop.code),
                     region->sites.items[ol_decline_site(stop.code)].line, outcome->result, NULL);
}

static const Answer *ask(Examiner *e, const OlStages *stages, OlDiffStage stage, Allowance allowed)
{
    Answer *answer = OL_NEW(e->scratch, Answer, 1);
    OlStageRun *run = OL_NEW(e->scratch, OlStageRun, 1);
    OlLaneCount by_cell[OL_CELL_COUNT] = {0};
    const OlValue *arguments = ol_subject_arguments(e->scratch, e->subject, e->input);
    *run = ol_stage_run_new(stages, e->memory, allowed.fuel);
    run->checkpoints = allowed.checkpoints;
    run->refills = allowed.refills;
    run->counts = &(OlLaneCounts){.by_origin = by_cell, .origin_count = OL_CELL_COUNT};
    ol_arena_defer(e->scratch, release_answer, answer);
    answer->accepted = ol_stage_load(run, arguments);
    if (answer->accepted) {
        OlStop stop = ol_stage_run(run, stage);
        answer->readable = ol_outcome_read(&answer->outcome, &run->transfer, &stages->base->lowered,
                                           ol_subject_function(e->subject)->parameter_count, stop);
        answer->evidence = run->evidence;
        answer->spent = allowed.fuel - run->run.fuel;
        if (stage == OL_DIFF_REFERENCE && answer->readable && !ol_stop_is_fault(stop))
            answer->ending = conclude(e, run, &answer->outcome, arguments);
    }
    ol_transfer_end(&run->transfer);
    for (OlCell cell = 0; cell < OL_CELL_COUNT; cell++)
        e->tally->cells[cell] += by_cell[cell].operations;
    return answer;
}

static const char *describe(const Examiner *e, const OlStages *stages, const Answer *answer)
{
    if (ol_stop_is_fault(answer->outcome.stop) && *answer->evidence.text)
        return answer->evidence.text;
    if (!answer->readable)
        return "values that cannot be read";
    OlText *text = ol_text_open(e->scratch);
    ol_outcome_print(text->file, &answer->outcome, stages->base->lowered.region);
    return ol_text_close(e->scratch, text);
}

/* Comparisons */

/* A region may decline for any other reason where the VM goes on. */
static bool is_an_error(OlReason reason)
{
    return reason == OL_REASON_ZERO_DIVISION || reason == OL_REASON_NEGATIVE_SHIFT ||
           reason == OL_REASON_INDEX || reason == OL_REASON_UNBOUND || reason == OL_REASON_RAISE ||
           reason == OL_REASON_DOMAIN || reason == OL_REASON_FLOAT_RANGE ||
           reason == OL_REASON_TYPE;
}

static void compare_host(Examiner *e)
{
    const OlDiffOptions *options = e->round->options;
    OlReason reason = e->exact.reason;
    /* Python has a meaning for much that the VM leaves to it, such as a complex power. */
    bool is_named = reason == OL_REASON_ZERO_DIVISION || reason == OL_REASON_UNBOUND;
    if (reason && (!is_an_error(reason) || reason == OL_REASON_DOMAIN || reason == OL_REASON_TYPE))
        return;
    OlCallEnding host =
        ol_call_on_host(e->scratch, e->subject, e->input, options->fuel, options->python);
    if (host.reason == OL_REASON_INTERRUPT)
        ol_arena_fail(e->scratch, OL_ERROR_SYSTEM, "interrupted");
    bool agree = !reason    ? strcmp(host.text, e->exact.text) == 0
                 : is_named ? host.reason == reason
                            : is_an_error(host.reason);
    if (!agree && host.reason != OL_REASON_MEMORY)
        disagree(e, OL_DIFF_VM, e->exact.text, OL_DIFF_HOST, host.text);
}

static bool matches_vm(const Examiner *e, const Answer *reference)
{
    const OlCallEnding *ending = &reference->ending;
    if (!reference->readable || ol_stop_is_fault(reference->outcome.stop))
        return false;
    if (!ending->reason)
        return strcmp(ending->text, e->exact.text) == 0 || e->exact.reason == OL_REASON_IDENTITY;
    return !is_an_error(ending->reason) || (e->exact.reason && !is_an_error(e->exact.reason)) ||
           (ending->reason == e->exact.reason && ending->line == e->exact.line);
}

static bool matches_reference(const Answer *answer, const Answer *reference)
{
    if (!answer->readable)
        return false;
    return ol_outcome_same(&answer->outcome, &reference->outcome) ||
           (ol_stop_is_for_room(reference->outcome.stop) &&
            ol_stop_is_for_room(answer->outcome.stop));
}

static void compare_devices(Examiner *e, OlStages *stages, const Answer *reference,
                            Allowance allowed)
{
    OlStop stop = reference->outcome.stop;
    if (stop.kind != OL_STOP_RETURNED)
        e->tally->declines[reference->ending.reason]++;
    for (OlDiffStage stage = OL_DIFF_OPTIMISED; stage <= OL_DIFF_NATIVE && !e->finding.stage;
         stage++) {
        OlError error;
        if (stage == OL_DIFF_NATIVE && e->tally->lacks_native)
            return;
        if (!ol_stages_prepare(stages, stage, &error))
            return note_compiler_error(e, stage, &error);
        Allowance own = allowed;
        if (stop.kind != OL_STOP_OUT_OF_FUEL && stage > OL_DIFF_LANES_64 && stage < OL_DIFF_SIM)
            own.fuel <<=
                2 * (stage - OL_DIFF_LANES_64); /* big products pay for each pair of words */
        const Answer *answer = ask(e, stages, stage, own);
        if (matches_reference(answer, reference))
            continue;
        disagree(e, stage, describe(e, stages, answer), OL_DIFF_REFERENCE,
                 describe(e, stages, reference));
        if (e->round->locates)
            e->finding.cell =
                ol_locate(stages, stage, e->memory,
                          ol_subject_arguments(e->scratch, e->subject, e->input), own.fuel);
    }
}

static void compare_version(Examiner *e, OlStages *stages, const Answer *reference)
{
    if (!matches_vm(e, reference))
        return disagree(e, OL_DIFF_REFERENCE,
                        reference->ending.text ?: describe(e, stages, reference), OL_DIFF_VM,
                        e->exact.text);
    if (reference->outcome.stop.kind == OL_STOP_OUT_OF_FUEL)
        return;
    Allowance allowed = {2 * reference->spent + SPARE_FUEL, .refills = e->exact.spent};
    if (stages->base->plan.uses_heap)
        allowed.fuel += BIG_FUEL_PER_STEP * e->exact.spent;
    compare_devices(e, stages, reference, allowed);
    if (e->finding.stage || e->finding.input % CUT_SHORT_EVERY != CUT_SHORT_EVERY - 1)
        return;
    if (stages->base->lowered.budget_port != OL_NONE)
        allowed.checkpoints = 2;
    else if (reference->spent > 1)
        allowed = (Allowance){.fuel = reference->spent / 2};
    else
        return;
    compare_devices(e, stages, ask(e, stages, OL_DIFF_REFERENCE, allowed), allowed);
}

/* Gives whether some version took the input. */
static bool compare_versions(Examiner *e)
{
    const OlStages *overflowed = NULL;
    uint32_t site = 0;
    for (uint32_t index = 0; index < MOST_VERSIONS && !e->finding.stage; index++) {
        if (index == e->versions.count && !add_version(e, overflowed, site))
            break;
        OlStages *stages = e->versions.items[index];
        const Answer *reference =
            ask(e, stages, OL_DIFF_REFERENCE, (Allowance){.fuel = REFERENCE_FUEL});
        if (!reference->accepted)
            continue;
        compare_version(e, stages, reference);
        if (reference->ending.reason != OL_REASON_OVERFLOW)
            return true;
        overflowed = stages;
        site = ol_decline_site(reference->outcome.stop.code);
    }
    return overflowed != NULL;
}

static void compare_runtime(Examiner *e)
{
    OlReason reason;
    OlCallEnding ending = ol_call_on_unit(e->scratch, e->subject, e->input, e->round->options->fuel,
                                          e->unit, &reason);
    if (reason == OL_REASON_MISMATCH)
        ending.text = "a mismatch in its own check";
    if (strcmp(ending.text, e->exact.text) != 0 && e->exact.reason != OL_REASON_IDENTITY)
        disagree(e, OL_DIFF_RUNTIME, ending.text, OL_DIFF_VM, e->exact.text);
}

static void examine_input(OlArena *scratch, void *context)
{
    Examiner *e = context;
    e->exact = ol_call_on_vm(scratch, e->subject, e->input, e->round->options->fuel);
    if (e->exact.reason == OL_REASON_OUT_OF_FUEL || e->exact.reason == OL_REASON_TOO_WIDE) {
        e->tally->unfinished++;
        return;
    }
    if (e->round->is_python)
        compare_host(e);
    bool taken = compare_versions(e);
    if (!e->finding.stage)
        compare_runtime(e);
    *(taken ? &e->tally->compared : &e->tally->host_only) += 1;
}

/* Setting up */

static void unmap(void *memory)
{
    ol_memory_unmap(memory);
}

static void free_arena(void *arena)
{
    ol_arena_free(arena);
}

OlFinding ol_examine(OlArena *arena, const OlRound *round, OlDiffTally *tally)
{
    OlDiffHost *host = round->is_python ? round->options->python : NULL;
    Examiner e = {.arena = arena,
                  .round = round,
                  .subject = ol_subject_open(arena, host, round->source, round->name),
                  .tally = tally,
                  .memory = OL_NEW(arena, OlMemory, 1),
                  .scratch = OL_NEW(arena, OlArena, 1)};
    OlError error;
    ol_arena_defer(arena, unmap, e.memory);
    ol_arena_defer(arena, free_arena, e.scratch);
    if (!ol_memory_map(e.memory, &error))
        ol_arena_raise(arena, &error);
    ol_profile_start(arena, &e.profile, e.subject->module, e.subject->function);
    e.unit = ol_subject_unit(arena, e.subject,
                             (OlOptions){.device = OL_DEVICE_SIM,
                                         .eager = true,
                                         .check = round->checked ? OL_CHECK_ALL : OL_CHECK_OFF});
    for (; e.finding.input < round->inputs.count; e.finding.input++) {
        e.input = round->inputs.items[e.finding.input];
        if (!ol_arena_run(e.scratch, examine_input, &e, &error))
            ol_arena_raise(arena, &error);
        ol_arena_free(e.scratch);
        if (e.finding.stage)
            break;
    }
    return e.finding;
}

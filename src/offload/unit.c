/* A unit's versions, and the policy around them: when to compile another, and when to give up.
 *
 * A call tries the versions from the oldest, which is the narrowest. After an overflow it goes on
 * from its last checkpoint in the next one that accepts it, compiled now if need be. Hand-backs use
 * up credit that good runs earn; without credit the unit rests, twice as long each time. */
#include "offload/attempt.h"
#include "region/flow.h"
#include "support/clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_VERSIONS = 12,
    FULL_CREDIT = 32,
    FIRST_REST = 16,
    MAX_STRIKES = 16,
    /* Deciding not to compile takes a trial run, which costs far more than a hand-back does. */
    TRIAL_STRIKES = 3,
    /* Host-only code met this late in a loop is rare enough to hand back for. */
    RARE_CHECKPOINTS = 8,
    /* Copying fewer items or limbs than this costs little next to the call itself. */
    FREE_COPYING = 200,
};

struct OlUnit {
    OlTask task;
    OlArena arena;
    OlProfile profile;
    OlVersion *versions[MAX_VERSIONS];
    uint32_t version_count;
    int credit, strikes;
    bool dropped;
};

/* One call on its way through the versions. */
typedef struct {
    OlCall *call;
    const OlValue *arguments;
    OlValue *resumed; /* the arguments as of a checkpoint, which it owns; or NULL */
    const OlVersion *overflowed;
    uint32_t site, line;
    int strikes;
    uint64_t work, moved;
} Journey;

static void prepare(OlArena *arena, void *context)
{
    OlUnit *unit = context;
    ol_profile_start(arena, &unit->profile, unit->profile.module, unit->profile.function);
    const OlFunction *function = unit->task.function;
    unit->task.reads = ol_bits_new(arena, function->register_names.count);
    const OlFlow *flow = ol_flow_new(arena, function, false);
    OL_EACH(reg, flow->blocks.items[0].live)
        ol_bits_add(unit->task.reads, *reg);
}

static void drop(OlUnit *unit, OlReason reason, uint32_t line)
{
    unit->dropped = true;
    ol_record_refuse(unit->task.record, reason, line ? line : unit->task.record->line);
}

static OlReason drop_for_error(OlUnit *unit, const OlError *error)
{
    OlRecord *record = unit->task.record;
    if (error->status == OL_ERROR_MEMORY)
        return OL_REASON_MEMORY;
    if (error->status == OL_ERROR_SYSTEM)
        record->runtime->fault = *error;
    free(record->detail);
    record->detail = strdup(error->message);
    drop(unit, error->status == OL_ERROR_LIMIT ? OL_REASON_TOO_LARGE : OL_REASON_COMPILER, 0);
    return record->refusal;
}

OlUnit *ol_unit_new(OlRecord *record, const OlModule *module, uint32_t function)
{
    OlUnit *unit = malloc(sizeof *unit);
    if (!unit)
        return NULL;
    const OlFunction *code = module->functions.items[function];
    *unit = (OlUnit){.task = {record, module, code, code->parameter_count,
                              code->parameter_count + module->globals.count},
                     .profile = {.module = module, .function = function},
                     .credit = record->runtime->options.eager ? FULL_CREDIT : 0,
                     .dropped = record->runtime->options.device == OL_DEVICE_HOST};
    OlError error;
    if (ol_arena_run(&unit->arena, prepare, unit, &error) ||
        drop_for_error(unit, &error) != OL_REASON_MEMORY)
        return unit;
    ol_unit_free(unit);
    return NULL;
}

void ol_unit_free(OlUnit *unit)
{
    if (!unit)
        return;
    for (uint32_t i = 0; i < unit->version_count; i++)
        ol_version_free(unit->versions[i]);
    ol_arena_free(&unit->arena);
    free(unit);
}

bool ol_unit_reads(const OlUnit *unit, uint32_t parameter)
{
    return unit->task.reads && ol_bits_has(unit->task.reads, parameter);
}

/* Why a trial run speaks against compiling for this call, if it does. */
static OlReason objection(const OlUnit *unit, OlTrial trial)
{
    bool cut_short = trial.reason == OL_REASON_OUT_OF_FUEL || trial.reason == OL_REASON_TOO_WIDE;
    if (cut_short || trial.checkpoints >= RARE_CHECKPOINTS ||
        unit->task.record->runtime->options.eager)
        return OL_REASON_NONE;
    return trial.reason;
}

static OlReason compile(OlUnit *unit, Journey *journey)
{
    const OlOptions *options = &unit->task.record->runtime->options;
    OlVersionRequest request = {.profile = &unit->profile,
                                .arguments = journey->arguments,
                                .device = options->device,
                                .lane_bits = options->lane_bits,
                                .tamper = options->tamper,
                                .probed = options->check != OL_CHECK_OFF};
    for (uint32_t i = 0; i < unit->version_count; i++) {
        if (ol_signature_has_kinds(&unit->versions[i]->signature, journey->arguments))
            request.earlier = &unit->versions[i]->signature;
    }
    OlError error;
    OlVersion *version = ol_version_compile(&request, &error);
    if (!version)
        return drop_for_error(unit, &error);
    OlRefusal refusal = version->lowered.refusal;
    if (refusal.reason) {
        ol_version_free(version);
        journey->line = refusal.line;
        return refusal.reason;
    }
    unit->versions[unit->version_count++] = version;
    unit->task.record->versions++;
    unit->task.record->longest_image_time =
        OL_MAX(unit->task.record->longest_image_time, version->image_time);
    ol_record_refuse(unit->task.record, OL_REASON_NONE, 0);
    return OL_REASON_NONE;
}

static OlReason add_version(OlUnit *unit, Journey *journey)
{
    OlRuntime *runtime = unit->task.record->runtime;
    if (runtime->fault.status)
        return drop_for_error(unit, &runtime->fault);
    if (unit->version_count == MAX_VERSIONS)
        return OL_REASON_VERSIONS;
    int64_t since = ol_nanoseconds();
    OlTrial trial =
        ol_profile_observe(&unit->profile, journey->arguments, journey->call->depth_left);
    OlReason reason = objection(unit, trial);
    journey->line = trial.line;
    if (!reason && journey->overflowed)
        ol_profile_widen(&unit->profile, journey->overflowed->lowered.region, journey->site);
    if (!reason && unit->version_count == MAX_VERSIONS - 1)
        ol_profile_generalise(&unit->profile);
    if (!reason)
        reason = compile(unit, journey);
    if (reason)
        journey->strikes = TRIAL_STRIKES;
    if (reason && unit->version_count == 0 && !unit->dropped)
        ol_record_refuse(unit->task.record, reason,
                         journey->line ? journey->line : unit->task.record->line);
    runtime->compile_time += ol_nanoseconds() - since;
    return reason;
}

static bool resume_from_state(const OlUnit *unit, Journey *journey)
{
    if (!journey->call->state)
        return true;
    ol_resumed_arguments_free(&unit->task, journey->resumed);
    journey->arguments = journey->resumed = ol_resumed_arguments(&unit->task, journey->call);
    return journey->resumed != NULL;
}

/* A narrow version is worth trying first only while it rarely overflows. */
static bool is_superseded(const OlUnit *unit, uint32_t index, const OlValue *arguments)
{
    const OlVersion *version = unit->versions[index];
    if (8 * version->overflows <= version->returns)
        return false;
    while (++index < unit->version_count) {
        if (ol_signature_has_kinds(&unit->versions[index]->signature, arguments))
            return true;
    }
    return false;
}

static OlAttempt attempt_version(const OlUnit *unit, OlVersion *version, const Journey *journey)
{
    int64_t slice = ol_sampling_slice(unit->task.record->runtime, &version->sampling);
    if (slice)
        return ol_attempt_checked(&unit->task, version, journey->arguments, journey->call, slice);
    return ol_attempt(&unit->task, version, journey->arguments, journey->call);
}

static OlReason run_versions(OlUnit *unit, Journey *journey)
{
    for (uint32_t index = 0;;) {
        OlReason reason = index < unit->version_count ? OL_REASON_NONE : add_version(unit, journey);
        if (reason)
            return reason;
        OlVersion *version = unit->versions[index];
        OlAttempt attempt = {0};
        if (!is_superseded(unit, index, journey->arguments))
            attempt = attempt_version(unit, version, journey);
        index += !attempt.accepted || attempt.reason == OL_REASON_OVERFLOW;
        if (!attempt.accepted)
            continue;
        journey->work += attempt.work;
        journey->moved += attempt.moved;
        version->returns += !attempt.reason;
        if (attempt.reason == OL_REASON_MISMATCH)
            drop(unit, attempt.reason, 0);
        if (attempt.reason == OL_REASON_OVERFLOW) {
            version->overflows++;
            ol_record_hand_back(unit->task.record, OL_REASON_OVERFLOW);
            journey->overflowed = version;
            journey->site = attempt.site;
        } else if (attempt.reason != OL_REASON_PAUSE) {
            return attempt.reason;
        }
        if (!resume_from_state(unit, journey))
            return OL_REASON_MEMORY;
    }
}

static bool made_progress(const OlUnit *unit, const OlCall *call)
{
    for (uint32_t i = 0; call->state && i < unit->task.parameter_count; i++) {
        if (call->state[i].type != OL_VALUE_FOREIGN &&
            !ol_value_same(call->state[i], call->arguments[i]))
            return true;
    }
    return false;
}

static void earn_credit(OlUnit *unit)
{
    unit->credit = OL_MIN(unit->credit + 2, FULL_CREDIT);
    if (unit->credit == FULL_CREDIT)
        unit->strikes = 0;
}

static uint32_t rest_after_loss(OlUnit *unit, const Journey *journey, OlReason reason)
{
    int strikes = OL_MAX(journey->strikes, 1);
    if (unit->credit > 0) {
        unit->credit -= OL_MIN(unit->credit, strikes);
        return 0;
    }
    unit->strikes += strikes;
    if (unit->strikes <= MAX_STRIKES)
        return FIRST_REST << unit->strikes >> 1;
    unit->strikes = MAX_STRIKES;
    if (!unit->task.record->runtime->options.eager)
        drop(unit, journey->strikes ? reason : OL_REASON_DOES_NOT_PAY, journey->line);
    return FIRST_REST << MAX_STRIKES;
}

static uint32_t rest_after(OlUnit *unit, Journey *journey, OlReason reason)
{
    /* The host is about to make the same calls, and each would come back the same way. */
    if (reason == OL_REASON_RECURSION)
        return OL_MIN(journey->call->depth_left, OL_REST_FOREVER - 1);
    if (journey->moved > FREE_COPYING + journey->work / 2 &&
        !unit->task.record->runtime->options.eager) {
        journey->strikes = TRIAL_STRIKES;
        return rest_after_loss(unit, journey, OL_REASON_DOES_NOT_PAY);
    }
    if (reason && (journey->strikes || !made_progress(unit, journey->call)))
        return rest_after_loss(unit, journey, reason);
    earn_credit(unit);
    return 0;
}

OlReason ol_unit_call(OlUnit *unit, OlCall *call)
{
    call->result = ol_value_none();
    call->rest = OL_REST_FOREVER;
    if (unit->dropped)
        return unit->task.record->refusal ? unit->task.record->refusal : OL_REASON_DOES_NOT_PAY;
    Journey journey = {.call = call, .arguments = call->arguments};
    OlReason reason = run_versions(unit, &journey);
    if (journey.resumed)
        ol_resumed_arguments_free(&unit->task, journey.resumed);
    if (reason)
        ol_record_hand_back(unit->task.record, reason);
    uint32_t rest = rest_after(unit, &journey, reason);
    if (!unit->dropped)
        call->rest = rest;
    return reason;
}

/* A checked attempt. The reference runs first, in a memory of its own, and notes each probe that it
 * passes. The device then gets one unit of fuel at a time, so that it polls at every probe, and
 * must show the same values there. Nothing of the device's reaches the host meanwhile.
 *
 * If the reference reached an end, the device must reach the same one, and the host is given the
 * reference's. If its slice of time ran out, the device goes on from there as any run does. With no
 * limit on the time, the reference is the run that the host's polls see. */
#include "offload/mismatch.h"
#include "support/clock.h"

#include <errno.h>
#include <stdlib.h>

enum {
    POLL_INTERVAL = 3000000, /* in nanoseconds */
    FOLLOWS_PER_CLOCK = 16,
};

typedef struct {
    OlRunning device; /* first, as a poll finds the check from it */
    OlRunning reference;
    OlTrace trace;
    bool whole;    /* the reference has no limit on its time */
    bool aside;    /* the run is only for comparing, and ends when that does */
    bool finished; /* it reached an end that the device must reach too */
    bool strayed, released;
    uint64_t follows;
    int64_t slice, since, deadline;
} Check;

/* The evaluator's fuel takes no account of long integers, so its polls go by the clock. */
static bool watch(void *context, uint32_t probe, const OlValue *values)
{
    Check *check = context;
    ol_trace_add(&check->trace, probe, values);
    int64_t now = ol_nanoseconds();
    if (!check->whole)
        return now < check->deadline && !check->trace.full;
    if (now >= check->deadline) {
        check->deadline = now + POLL_INTERVAL;
        check->reference.work -= check->reference.run.fuel;
        check->reference.run.fuel = 0;
    }
    return true;
}

static void run_reference(Check *check, OlEvidence *evidence)
{
    OlRunning *reference = &check->reference;
    check->deadline = ol_nanoseconds() + (check->whole ? POLL_INTERVAL : check->slice);
    if (!check->whole)
        reference->run.fuel = INT64_MAX;
    reference->work = reference->run.fuel;
    reference->stop = ol_region_watch(reference->version->lowered.region, &reference->run, evidence,
                                      watch, check);
    check->finished =
        reference->stop.kind <= OL_STOP_DECLINED && !ol_stop_is_for_room(reference->stop);
}

static void end_comparison(Check *check)
{
    if (!check->released)
        check->device.runtime->check_time += ol_nanoseconds() - check->since;
    check->released = true;
}

static int64_t release_device(Check *check)
{
    end_comparison(check);
    check->device.withheld = false;
    return check->whole || check->aside ? 0 : ol_running_refuel(&check->device, OL_FULL_TANK);
}

static int64_t follow(void *context)
{
    Check *check = context;
    OlRunning *device = &check->device;
    if (check->released)
        return ol_running_poll(device);
    check->strayed = !ol_trace_follow(&check->trace, device->run.memory);
    if (check->strayed)
        return 0;
    if (!check->finished && check->trace.followed == check->trace.kept)
        return release_device(check);
    if (!check->reference.abandoned && ++check->follows % FOLLOWS_PER_CLOCK == 0 &&
        ol_nanoseconds() >= check->deadline) {
        int64_t fuel = ol_running_poll(device);
        check->deadline = ol_nanoseconds() + POLL_INTERVAL;
        if (fuel == 0)
            return 0;
        device->run.fuel = fuel;
    }
    return ol_running_refuel(device, 1);
}

static void run_device(Check *check)
{
    OlRunning *device = &check->device;
    *ol_probe_limbs(device->run.memory) = 0;
    device->withheld = true;
    device->run.poll = follow;
    device->run.fuel = 1;
    check->deadline = ol_nanoseconds() + POLL_INTERVAL;
    if (!check->finished && check->trace.kept == 0)
        device->run.fuel = release_device(check);
    device->task->record->device_calls += !check->aside;
    ol_running_run(device);
}

static bool read_outcome(OlRunning *running, OlRunOutcome *outcome)
{
    return ol_outcome_read(outcome, &running->transfer, &running->version->lowered,
                           running->call->state ? running->task->parameter_count : 0,
                           running->stop);
}

/* For a device that stopped, or was stopped, while it was being compared. */
static bool find_mismatch(Check *check, OlAttempt *attempt)
{
    OlRunOutcome device, reference;
    errno = 0;
    bool expected = read_outcome(&check->reference, &reference);
    bool found = read_outcome(&check->device, &device);
    bool short_of_memory = !expected || (!found && errno == ENOMEM);
    bool astray = check->strayed || check->trace.followed < check->trace.passed;
    bool differs = astray || !check->finished ||
                   (!short_of_memory && (!found || !ol_outcome_same(&device, &reference)));
    if (differs)
        *attempt = ol_mismatch(&check->device,
                               (OlMismatch){.device = check->strayed ? NULL : &device,
                                            .reference = check->finished ? &reference : NULL,
                                            .trace = astray ? &check->trace : NULL});
    ol_outcome_release(&device);
    ol_outcome_release(&reference);
    return differs;
}

static OlAttempt judge(Check *check)
{
    OlRunning *device = &check->device, *reference = &check->reference;
    if (check->released && check->aside && !ol_stop_is_fault(device->stop))
        return (OlAttempt){.accepted = true};
    if (check->released)
        return ol_running_conclude(check->whole ? reference : device);
    if (device->abandoned)
        return (OlAttempt){.accepted = true, .reason = device->abandoned};
    OlAttempt attempt;
    bool has_room = !ol_stop_is_for_room(device->stop);
    if (has_room && find_mismatch(check, &attempt))
        return attempt;
    attempt = ol_running_conclude(check->finished || check->whole ? reference : device);
    if (has_room)
        attempt.work = device->work - device->run.fuel;
    return attempt;
}

static OlAttempt compare(Check *check)
{
    OlRunning *reference = &check->reference;
    OlAttempt attempt;
    if (!ol_running_load(reference, INT64_MAX, &attempt))
        return attempt;
    reference->task->record->checks++;
    OlEvidence evidence;
    run_reference(check, &evidence);
    if (ol_stop_is_fault(reference->stop))
        return ol_mismatch(reference, (OlMismatch){.evidence = &evidence});
    int64_t loading = ol_nanoseconds();
    if (!ol_running_load(&check->device, reference->pausing ? reference->passed : INT64_MAX,
                         &attempt))
        return reference->abandoned ? ol_running_conclude(reference) : attempt;
    if (!check->aside)
        check->since += ol_nanoseconds() - loading; /* an unchecked run loads its arguments too */
    run_device(check);
    return judge(check);
}

/* False if there is no address space for both runs. */
static bool run_check(Check *check, const OlTask *task, OlVersion *version,
                      const OlValue *arguments, OlCall *call, OlAttempt *attempt)
{
    check->trace.probes = version->probes;
    if (!ol_running_open(&check->device, task, version, arguments, call))
        return false;
    bool opened = ol_running_open(&check->reference, task, version, arguments, call);
    if (opened) {
        check->reference.on_reference = true;
        *attempt = compare(check);
        ol_trace_free(&check->trace);
        ol_running_close(&check->reference);
    }
    end_comparison(check);
    ol_running_close(&check->device);
    return opened;
}

OlAttempt ol_attempt_checked(const OlTask *task, OlVersion *version, const OlValue *arguments,
                             OlCall *call, int64_t slice)
{
    Check check = {.slice = slice, .whole = slice == OL_WHOLE_RUN, .since = ol_nanoseconds()};
    OlAttempt attempt = {.accepted = true, .reason = OL_REASON_MEMORY};
    if (run_check(&check, task, version, arguments, call, &attempt) || check.whole)
        return attempt;
    /* Where address space is short, going unchecked is better than staying on the host. */
    return ol_attempt(task, version, arguments, call);
}

bool ol_check_midway(OlRunning *running, int64_t slice)
{
    const OlTask *task = running->task;
    Check check = {.slice = slice, .aside = true, .since = ol_nanoseconds()};
    OlValue state;
    OlAttempt attempt = {0};
    if (!ol_value_tuple(&state, task->parameter_count))
        return true;
    OlCall call = {.arguments = running->arguments,
                   .depth_left = running->call->depth_left,
                   .state = state.tuple->items,
                   .result = ol_value_none()};
    for (uint32_t i = 0; i < task->parameter_count; i++)
        call.state[i].type = OL_VALUE_FOREIGN;
    OlValue *arguments =
        ol_running_publish(running, call.state) ? ol_resumed_arguments(task, &call) : NULL;
    if (arguments)
        run_check(&check, task, running->version, arguments, &call, &attempt);
    ol_resumed_arguments_free(task, arguments);
    ol_value_release(call.result);
    ol_value_release(state);
    running->spoilt = attempt.reason == OL_REASON_MISMATCH;
    return !running->spoilt;
}

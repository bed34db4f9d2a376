/* Scalars are published at every checkpoint, so a run that stops anywhere leaves a state to resume
 * from. Lists are not, and there is no undo log to slow their writes: they are read back only from
 * a run that stopped exactly at a checkpoint. If it stopped elsewhere, it is replayed as far as its
 * last one. Pausing now and then keeps that replay short. */
#include "offload/attempt.h"

#include "lanes/service.h"
#include "support/clock.h"

#include <stdlib.h>

enum {
    /* Fuel between polls: a few milliseconds' worth. */
    NATIVE_FUEL = 10000000,
    INTERPRETED_FUEL = 100000,
    /* CPython counts some of its own C calls, such as a comparison's, against the recursion limit.
     */
    HOST_DEPTH_MARGIN = 3,
    /* With lists: how many polls a waiting host sits through, first for the run to pay and then for
     * it to reach a checkpoint; and how long a run goes without a pause, copying aside. */
    PATIENT_POLLS = 4,
    POLLS_PER_PAUSE = 64,
    ITEMS_PER_POLL = 10000,
};

typedef struct {
    OlRecord *record;
    const OlVersion *version;
    uint32_t parameter_count;
    OlCall *call;
    OlTransfer transfer;
    uint64_t *budget; /* the port, if the run can be paused */
    uint64_t passed;  /* checkpoints, as of when the budget was taken away */
    uint64_t polls, waiting_polls;
    bool pausing, replaying;
    int64_t since;
    OlReason abandoned;
} Running;

static int64_t fuel_for(const OlVersion *version)
{
    return version->device == OL_DEVICE_NATIVE ? NATIVE_FUEL : INTERPRETED_FUEL;
}

static uint64_t *port_of(const Running *running, uint32_t port)
{
    return ol_memory_ports(running->transfer.memory) +
           running->version->lowered.region->ports.items[port].offset;
}

static void start_clock(Running *running)
{
    if (running->record->runtime->options.timed)
        running->since = ol_nanoseconds();
}

static void stop_clock(Running *running)
{
    if (running->record->runtime->options.timed)
        running->record->device_time += ol_nanoseconds() - running->since;
}

/* Brings the state and the host's lists up to date: all of them, or none if memory runs out. */
static bool publish(Running *running)
{
    enum { USUAL_PARAMETERS = 64 };
    const OlPortGroup *groups = running->version->lowered.state;
    OlValue *state = running->call->state, usual[USUAL_PARAMETERS];
    uint32_t count = groups && state ? running->parameter_count : 0, read = 0;
    OlValue *values = count <= USUAL_PARAMETERS ? usual : malloc(count * sizeof *values);
    bool complete = values && ol_transfer_read_lists(&running->transfer);
    for (; complete && read < count; read++) {
        values[read] = (OlValue){.type = OL_VALUE_FOREIGN};
        complete =
            !groups[read].kind || ol_transfer_out(&running->transfer, groups[read], &values[read]);
    }
    if (complete)
        ol_transfer_commit(&running->transfer);
    for (uint32_t i = 0; i < read; i++) {
        bool replaces = complete && values[i].type != OL_VALUE_FOREIGN;
        ol_value_release(replaces ? state[i] : values[i]);
        if (replaces)
            state[i] = values[i];
    }
    if (values != usual)
        free(values);
    return complete;
}

static bool holds_lists(const Running *running)
{
    return running->transfer.given_count || running->version->lowered.budget_port != OL_NONE;
}

/* No host code may run while the device has copies of its lists, so the run has to end first. */
static void poll_with_lists(Running *running, bool host_waits)
{
    running->waiting_polls += host_waits || running->waiting_polls;
    if (running->waiting_polls >= 2 * PATIENT_POLLS)
        running->abandoned = OL_REASON_INTERRUPT;
    bool due = running->waiting_polls >= PATIENT_POLLS ||
               running->polls >= POLLS_PER_PAUSE + running->transfer.moved / ITEMS_PER_POLL;
    if (due && running->budget && !running->pausing) {
        running->passed = INT64_MAX - *running->budget;
        *running->budget = 0;
        running->pausing = true;
    }
}

static int64_t poll_host(void *context)
{
    Running *running = context;
    OlCall *call = running->call;
    bool host_waits = !running->replaying && call->poll && !(call->idle && call->idle(call));
    running->polls++;
    if (holds_lists(running) && !running->replaying) {
        poll_with_lists(running, host_waits);
    } else if (host_waits) {
        stop_clock(running);
        if (!publish(running))
            running->abandoned = OL_REASON_MEMORY;
        else if (!call->poll(call))
            running->abandoned = OL_REASON_INTERRUPT;
        start_clock(running);
    }
    return running->abandoned ? 0 : fuel_for(running->version);
}

static void serve(void *context, uint8_t *request, size_t room)
{
    Running *running = context;
    OlRuntime *runtime = running->record->runtime;
    int64_t since = runtime->options.timed ? ol_nanoseconds() : 0;
    ol_service_answer(running->transfer.memory, request, room);
    if (runtime->options.timed)
        runtime->service_time += ol_nanoseconds() - since;
}

static OlReason reason_for(const Running *running, OlStop stop)
{
    switch (stop.kind) {
    case OL_STOP_RETURNED:
        return OL_REASON_NONE;
    case OL_STOP_DECLINED:
        return ol_decline_reason(stop.code);
    case OL_STOP_OUT_OF_FUEL:
        return running->abandoned;
    case OL_STOP_STACK:
        return OL_REASON_RECURSION;
    default:
        return OL_REASON_COMPILER;
    }
}

static OlAttempt run_device(Running *running, const OlValue *arguments, uint64_t budget)
{
    const OlVersion *version = running->version;
    const OlLowered *lowered = &version->lowered;
    if (!ol_transfer_in(&running->transfer, &version->signature, arguments))
        return (OlAttempt){.accepted = running->transfer.out_of_memory, .reason = OL_REASON_MEMORY};
    uint32_t reserved = lowered->nesting + HOST_DEPTH_MARGIN;
    if (running->call->depth_left < reserved)
        return (OlAttempt){.accepted = true, .reason = OL_REASON_RECURSION};
    if (lowered->depth_port != OL_NONE)
        *port_of(running, lowered->depth_port) = running->call->depth_left - reserved;
    if (lowered->budget_port != OL_NONE) {
        *port_of(running, lowered->budget_port) = budget;
        running->budget = running->call->state ? port_of(running, lowered->budget_port) : NULL;
    }
    OlRun run = {running->transfer.memory, fuel_for(version), poll_host, serve, running};
    running->record->device_calls += !running->replaying;
    OlStop stop = ol_version_run(version, &run, running->record->runtime->counts);
    return (OlAttempt){.accepted = true,
                       .ran = true,
                       .reason = reason_for(running, stop),
                       .site = ol_decline_site(stop.code),
                       .work = (running->polls + 1) * fuel_for(version) - run.fuel};
}

/* Gives whether the device now stands at the last checkpoint of the run that has just stopped. */
static bool replay(Running *running, const OlValue *arguments)
{
    uint64_t passed = running->pausing ? running->passed : INT64_MAX - *running->budget;
    if (passed <= 1)
        return false;
    ol_transfer_end(&running->transfer);
    running->replaying = true;
    running->abandoned = OL_REASON_NONE;
    return run_device(running, arguments, passed - 1).reason == OL_REASON_PAUSE;
}

/* Whether what is in the device's memory is a state that the host can go on from. */
static bool can_publish(Running *running, const OlValue *arguments, OlReason reason)
{
    if (reason == OL_REASON_NONE || reason == OL_REASON_PAUSE || reason == OL_REASON_COMPILER)
        return reason != OL_REASON_COMPILER;
    if (holds_lists(running))
        return running->budget && replay(running, arguments);
    return !running->abandoned;
}

static OlAttempt transact(Running *running, const OlValue *arguments)
{
    OlAttempt attempt = run_device(running, arguments, INT64_MAX);
    if (!attempt.ran)
        return attempt;
    if (attempt.reason == OL_REASON_COMPILER)
        running->record->runtime->mismatches++;
    /* The state after a `leave` is no place to resume from, so it comes after the result. */
    bool has_result =
        attempt.reason || ol_transfer_out(&running->transfer, running->version->lowered.result,
                                          &running->call->result);
    if (!has_result || (can_publish(running, arguments, attempt.reason) && !publish(running)))
        attempt.reason = OL_REASON_MEMORY;
    if (attempt.reason == OL_REASON_PAUSE && running->waiting_polls)
        attempt.reason = OL_REASON_INTERRUPT;
    attempt.moved = running->transfer.moved;
    return attempt;
}

OlAttempt ol_attempt(OlRecord *record, const OlVersion *version, uint32_t parameter_count,
                     const OlValue *arguments, OlCall *call)
{
    OlSpareMemory *spare = ol_runtime_take_memory(record->runtime);
    if (!spare)
        return (OlAttempt){.accepted = true, .reason = OL_REASON_MEMORY};
    Running running = {.record = record,
                       .version = version,
                       .parameter_count = parameter_count,
                       .call = call,
                       .transfer = {.plan = &version->plan, .memory = &spare->memory}};
    start_clock(&running);
    OlAttempt attempt = transact(&running, arguments);
    ol_transfer_end(&running.transfer);
    stop_clock(&running);
    ol_runtime_return_memory(record->runtime, spare);
    return attempt;
}

/* Scalars are published at every checkpoint, so a run that stops anywhere leaves a state to resume
 * from. Lists are not, and there is no undo log to slow their writes: they are read back only from
 * a run that stopped exactly at a checkpoint. If it stopped elsewhere, it is replayed as far as its
 * last one. Pausing now and then keeps that replay short. */
#include "offload/attempt.h"

#include "lanes/service.h"
#include "offload/mismatch.h"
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

static int64_t tank_of(const OlRunning *running)
{
    bool native = running->version->device == OL_DEVICE_NATIVE && !running->on_reference;
    return native ? NATIVE_FUEL : INTERPRETED_FUEL;
}

int64_t ol_running_refuel(OlRunning *running, int64_t fuel)
{
    fuel = fuel ?: tank_of(running);
    running->work += fuel - running->run.fuel;
    return fuel;
}

static uint64_t *port_of(const OlRunning *running, uint32_t port)
{
    return ol_memory_ports(running->transfer.memory) +
           running->version->lowered.region->ports.items[port].offset;
}

static void start_clock(OlRunning *running)
{
    if (running->runtime->options.timed && !running->on_reference)
        running->since = ol_nanoseconds();
}

static void stop_clock(OlRunning *running)
{
    if (running->since)
        running->task->record->device_time += ol_nanoseconds() - running->since;
    running->since = 0;
}

bool ol_running_publish(OlRunning *running, OlValue *state)
{
    enum { USUAL_PARAMETERS = 64 };
    const OlPortGroup *groups = running->version->lowered.state;
    OlValue usual[USUAL_PARAMETERS];
    uint32_t count = groups && state ? running->task->parameter_count : 0, read = 0;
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

static bool holds_lists(const OlRunning *running)
{
    return running->transfer.given_count || running->version->lowered.budget_port != OL_NONE;
}

/* No host code may run while the device has copies of its lists, so the run has to end first. */
static void poll_with_lists(OlRunning *running, bool host_waits)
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

static void serve_host(OlRunning *running)
{
    OlCall *call = running->call;
    stop_clock(running);
    if (!running->withheld && !ol_running_publish(running, call->state))
        running->abandoned = OL_REASON_MEMORY;
    else if (!call->poll(call))
        running->abandoned = OL_REASON_INTERRUPT;
    start_clock(running);
}

static void check_in_passing(OlRunning *running)
{
    int64_t slice = ol_sampling_midway(running->runtime, &running->version->sampling);
    if (!slice)
        return;
    stop_clock(running);
    if (!ol_check_midway(running, slice))
        running->abandoned = OL_REASON_MISMATCH;
    start_clock(running);
}

int64_t ol_running_poll(void *context)
{
    OlRunning *running = context;
    OlCall *call = running->call;
    bool host_waits = !running->replaying && call->poll && !(call->idle && call->idle(call));
    running->polls++;
    if (holds_lists(running)) {
        if (!running->replaying && !running->withheld)
            poll_with_lists(running, host_waits);
    } else {
        if (call->state && !running->withheld && !running->on_reference)
            check_in_passing(running);
        if (host_waits && !running->abandoned)
            serve_host(running);
    }
    return running->abandoned ? 0 : ol_running_refuel(running, OL_FULL_TANK);
}

static void serve(void *context, uint8_t *request, size_t room)
{
    OlRunning *running = context;
    OlRuntime *runtime = running->runtime;
    int64_t since = runtime->options.timed ? ol_nanoseconds() : 0;
    ol_service_answer(running->transfer.memory, request, room);
    if (runtime->options.timed)
        runtime->service_time += ol_nanoseconds() - since;
}

bool ol_running_open(OlRunning *running, const OlTask *task, OlVersion *version,
                     const OlValue *arguments, OlCall *call)
{
    OlSpareMemory *spare = ol_runtime_take_memory(task->record->runtime);
    if (!spare)
        return false;
    *running = (OlRunning){.run = {.memory = &spare->memory, .service = serve, .context = running},
                           .runtime = task->record->runtime,
                           .spare = spare,
                           .task = task,
                           .version = version,
                           .arguments = arguments,
                           .call = call,
                           .transfer = {.plan = &version->plan, .memory = &spare->memory}};
    return true;
}

void ol_running_close(OlRunning *running)
{
    ol_transfer_end(&running->transfer);
    stop_clock(running);
    if (running->spoilt)
        ol_runtime_discard_memory(running->spare);
    else
        ol_runtime_return_memory(running->runtime, running->spare);
}

bool ol_running_load(OlRunning *running, uint64_t budget, OlAttempt *attempt)
{
    const OlLowered *lowered = &running->version->lowered;
    if (!running->replaying)
        start_clock(running);
    if (!ol_transfer_in(&running->transfer, &running->version->signature, running->arguments)) {
        *attempt =
            (OlAttempt){.accepted = running->transfer.out_of_memory, .reason = OL_REASON_MEMORY};
        return false;
    }
    uint32_t reserved = lowered->nesting + HOST_DEPTH_MARGIN;
    if (running->call->depth_left < reserved) {
        *attempt = (OlAttempt){.accepted = true, .reason = OL_REASON_RECURSION};
        return false;
    }
    if (lowered->depth_port != OL_NONE)
        *port_of(running, lowered->depth_port) = running->call->depth_left - reserved;
    if (lowered->budget_port != OL_NONE) {
        *port_of(running, lowered->budget_port) = budget;
        running->budget = running->call->state ? port_of(running, lowered->budget_port) : NULL;
    }
    running->run.fuel = tank_of(running);
    running->run.poll = ol_running_poll;
    return true;
}

void ol_running_run(OlRunning *running)
{
    const OlVersion *version = running->version;
    running->work = running->run.fuel;
    running->stop = running->on_reference
                        ? ol_region_evaluate(version->lowered.region, &running->run, NULL)
                        : ol_version_run(version, &running->run, running->runtime->counts);
}

static OlReason reason_for(const OlRunning *running)
{
    switch (running->stop.kind) {
    case OL_STOP_DECLINED:
        return ol_decline_reason(running->stop.code);
    case OL_STOP_OUT_OF_FUEL:
        return running->abandoned;
    case OL_STOP_STACK:
        return OL_REASON_RECURSION;
    default:
        return OL_REASON_NONE;
    }
}

/* Gives whether the device now stands at the last checkpoint of the run that has just stopped. */
static bool replay(OlRunning *running)
{
    uint64_t passed = running->pausing ? running->passed : INT64_MAX - *running->budget;
    if (passed <= 1)
        return false;
    ol_transfer_end(&running->transfer);
    running->replaying = true;
    running->abandoned = OL_REASON_NONE;
    if (!ol_running_load(running, passed - 1, &(OlAttempt){0}))
        return false;
    ol_running_run(running);
    return ol_stop_is_decline(running->stop, OL_REASON_PAUSE);
}

/* Whether what is in the device's memory is a state that the host can go on from. */
static bool can_publish(OlRunning *running, OlReason reason)
{
    if (reason == OL_REASON_NONE || reason == OL_REASON_PAUSE)
        return true;
    if (holds_lists(running))
        return running->budget && replay(running);
    return !running->abandoned;
}

OlAttempt ol_running_conclude(OlRunning *running)
{
    if (ol_stop_is_fault(running->stop))
        return ol_mismatch(running, (OlMismatch){.device = &(OlRunOutcome){.stop = running->stop}});
    OlCall *call = running->call;
    OlAttempt attempt = {.accepted = true,
                         .reason = reason_for(running),
                         .site = ol_decline_site(running->stop.code),
                         .work = running->work - running->run.fuel};
    /* The state after a `leave` is no place to resume from, so it comes after the result. */
    bool has_result =
        attempt.reason ||
        ol_transfer_out(&running->transfer, running->version->lowered.result, &call->result);
    if (!has_result ||
        (can_publish(running, attempt.reason) && !ol_running_publish(running, call->state)))
        attempt.reason = OL_REASON_MEMORY;
    if (attempt.reason == OL_REASON_PAUSE && running->waiting_polls)
        attempt.reason = OL_REASON_INTERRUPT;
    attempt.moved = running->transfer.moved;
    return attempt;
}

OlAttempt ol_attempt(const OlTask *task, OlVersion *version, const OlValue *arguments, OlCall *call)
{
    OlRunning running;
    OlAttempt attempt = {.accepted = true, .reason = OL_REASON_MEMORY};
    if (!ol_running_open(&running, task, version, arguments, call))
        return attempt;
    if (ol_running_load(&running, INT64_MAX, &attempt)) {
        task->record->device_calls++;
        ol_running_run(&running);
        attempt = ol_running_conclude(&running);
    }
    ol_running_close(&running);
    return attempt;
}

OlValue *ol_resumed_arguments(const OlTask *task, const OlCall *call)
{
    OlValue *arguments = calloc(task->argument_count + 1, sizeof *arguments);
    for (uint32_t i = 0; arguments && i < task->argument_count; i++) {
        bool changed = i < task->parameter_count && ol_bits_has(task->reads, i) &&
                       call->state[i].type != OL_VALUE_FOREIGN;
        arguments[i] = ol_value_retain(changed ? call->state[i] : call->arguments[i]);
    }
    return arguments;
}

void ol_resumed_arguments_free(const OlTask *task, OlValue *arguments)
{
    for (uint32_t i = 0; arguments && i < task->argument_count; i++)
        ol_value_release(arguments[i]);
    free(arguments);
}

#include "offload/attempt.h"

#include "lanes/service.h"
#include "support/clock.h"

#include <stdlib.h>

/* Fuel between polls: a few milliseconds' worth. */
enum { NATIVE_FUEL = 10000000, INTERPRETED_FUEL = 100000 };

/* CPython counts some of its own C calls, such as a comparison's, against the recursion limit. */
enum { HOST_DEPTH_MARGIN = 3 };

typedef struct {
    OlRecord *record;
    const OlVersion *version;
    uint32_t parameter_count;
    OlCall *call;
    OlMemory *memory;
    uint64_t *ports;
    int64_t since;
    OlReason abandoned;
} Running;

static int64_t fuel_for(const OlVersion *version)
{
    return version->device == OL_DEVICE_NATIVE ? NATIVE_FUEL : INTERPRETED_FUEL;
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

/* All of the state changes or none of it does. */
static bool read_state(const Running *running)
{
    enum { USUAL_PARAMETERS = 64 };
    const OlVersion *version = running->version;
    uint32_t count = running->parameter_count;
    if (!version->lowered.state || !running->call->state)
        return true;
    OlValue usual[USUAL_PARAMETERS];
    OlValue *values = count <= USUAL_PARAMETERS ? usual : malloc(count * sizeof *values);
    bool complete = values != NULL;
    uint32_t read = 0;
    for (; complete && read < count; read++) {
        OlPortGroup group = version->lowered.state[read];
        values[read] = (OlValue){.type = OL_VALUE_FOREIGN};
        complete =
            !group.kind || ol_ports_read(group, version->plan, running->ports, &values[read]);
    }
    for (uint32_t i = 0; i < read; i++) {
        bool replaces = complete && values[i].type != OL_VALUE_FOREIGN;
        ol_value_release(replaces ? running->call->state[i] : values[i]);
        if (replaces)
            running->call->state[i] = values[i];
    }
    if (values != usual)
        free(values);
    return complete;
}

static int64_t poll_host(void *context)
{
    Running *running = context;
    OlCall *call = running->call;
    stop_clock(running);
    if (call->poll && !read_state(running))
        running->abandoned = OL_REASON_MEMORY;
    else if (call->poll && !call->poll(call))
        running->abandoned = OL_REASON_INTERRUPT;
    start_clock(running);
    return running->abandoned ? 0 : fuel_for(running->version);
}

static void serve(void *context, uint8_t *request, size_t room)
{
    OlRuntime *runtime = ((Running *)context)->record->runtime;
    int64_t since = runtime->options.timed ? ol_nanoseconds() : 0;
    ol_service_answer(((Running *)context)->memory, request, room);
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

static OlAttempt run_version(Running *running, OlMemory *memory)
{
    const OlVersion *version = running->version;
    const OlLowered *lowered = &version->lowered;
    OlCall *call = running->call;
    uint32_t reserved = lowered->nesting + HOST_DEPTH_MARGIN;
    if (call->depth_left < reserved)
        return (OlAttempt){true, OL_REASON_RECURSION, 0};
    if (lowered->depth_port != OL_NONE)
        running->ports[version->plan[lowered->depth_port].offset] = call->depth_left - reserved;

    OlRun run = {memory, fuel_for(version), poll_host, serve, running};
    running->record->device_calls++;
    start_clock(running);
    OlStop stop = ol_version_run(version, &run);
    stop_clock(running);

    OlAttempt attempt = {true, reason_for(running, stop), ol_decline_site(stop.code)};
    if (attempt.reason == OL_REASON_COMPILER)
        running->record->runtime->mismatches++;
    if (attempt.reason == OL_REASON_COMPILER || running->abandoned)
        return attempt;
    /* The state after a `leave` is no place to resume from, so it is read last. */
    if ((!attempt.reason &&
         !ol_ports_read(lowered->result, version->plan, running->ports, &call->result)) ||
        !read_state(running))
        attempt.reason = OL_REASON_MEMORY;
    return attempt;
}

OlAttempt ol_attempt(OlRecord *record, const OlVersion *version, uint32_t parameter_count,
                     const OlValue *arguments, OlCall *call)
{
    OlSpareMemory *spare = ol_runtime_take_memory(record->runtime);
    if (!spare)
        return (OlAttempt){true, OL_REASON_MEMORY, 0};
    Running running = {.record = record,
                       .version = version,
                       .parameter_count = parameter_count,
                       .call = call,
                       .memory = &spare->memory,
                       .ports = ol_memory_ports(&spare->memory)};
    OlAttempt attempt = {0};
    if (ol_ports_write(&version->signature, version->plan, arguments, running.ports))
        attempt = run_version(&running, &spare->memory);
    ol_runtime_return_memory(record->runtime, spare);
    return attempt;
}

/* From a region to each device. */
#include "support/devices.h"

#include "backend_svp64/compile.h"
#include "lanes/lower.h"
#include "lanes/passes.h"
#include "lanes/service.h"
#include "lanes/text.h"

typedef struct {
    const OlRegion *region;
    const OlBigThresholds *thresholds;
    Device device;
} Job;

static void free_native(void *code)
{
    ol_native_free(code);
}

static void compile(OlArena *arena, void *context)
{
    Job *job = context;
    Device *device = &job->device;
    device->program = ol_lanes_lower_with(arena, job->region, 8u << OL_MIN(device->kind, MODEL_64),
                                          job->thresholds);
    ol_lanes_verify(arena, device->program);
    ol_lanes_optimise(arena, device->program, NULL);
    if (device->kind <= MODEL_64)
        return;
    OlImage *image = ol_svp64_compile(arena, device->program, (OlSvp64Options){.check = true});
    if (device->kind == SIMULATOR) {
        device->simulated = ol_sim_load(arena, image);
        return;
    }
    OlError error;
    device->native = ol_native_compile(image, &error);
    if (!device->native)
        ol_arena_raise(arena, &error);
    ol_arena_defer(arena, free_native, device->native);
}

static void make_device(OlArena *arena, void *context)
{
    Job **job = context;
    *job = OL_COPY(arena, *job, 1);
    compile(arena, *job);
}

Device *device_for(OlArena *arena, const OlRegion *region, DeviceKind kind, OlError *error)
{
    return device_with(arena, region, kind, &ol_big_thresholds, error);
}

Device *device_with(OlArena *arena, const OlRegion *region, DeviceKind kind,
                    const OlBigThresholds *thresholds, OlError *error)
{
    Job *job = &(Job){region, thresholds, {.kind = kind}};
    return ol_arena_run(arena, make_device, &job, error) ? &job->device : NULL;
}

static void serve(void *context, uint8_t *request, size_t room)
{
    Device *device = context;
    device->services++;
    ol_service_answer(device->memory, request, room);
}

static int64_t refuse_fuel(void *)
{
    return 0;
}

OlStop device_run(Device *device, OlMemory *memory)
{
    device->memory = memory;
    OlRun run = {memory, INT32_MAX, refuse_fuel, serve, device};
    if (device->kind == NATIVE)
        return ol_native_run(device->native, &run);
    if (device->kind == SIMULATOR)
        return ol_sim_run(device->simulated, &run, &device->watch);
    return ol_lane_model_run(device->program, &run, &device->counts);
}

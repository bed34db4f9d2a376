#include "offload/version.h"

#include "backend_svp64/compile.h"
#include "lanes/lower.h"
#include "region/evaluate.h"
#include "region/heap.h"
#include "region/optimise.h"
#include "region/ranges.h"
#include "region/text.h"
#include "support/clock.h"

#include <stdlib.h>

typedef struct {
    const OlVersionRequest *request;
    OlVersion *version;
} Job;

static void check_region(OlArena *arena, const OlRegion *region)
{
#ifdef OL_DEBUG
    ol_region_verify(arena, region);
#else
    (void)arena;
    (void)region;
#endif
}

static void make_reference(OlArena *arena, void *context)
{
    const OlVersionRequest *request = ((Job *)context)->request;
    OlVersion *version = ((Job *)context)->version;
    const OlProfile *profile = request->profile;
    const OlFunction *function = profile->module->functions.items[profile->function];

    OlHints hints = ol_profile_hints(profile);
    version->signature.wide_limbs = hints.wide_limbs;
    version->signature.count = function->parameter_count + profile->module->globals.count;
    ol_signature_of(arena, &version->signature, request->arguments, function->parameter_count,
                    profile->observed[profile->function], request->earlier);
    version->lowered = ol_region_lower(arena, profile->module, profile->function,
                                       &version->signature, profile->observed, request->kinds_out);
    if (!version->lowered.region)
        return;
    ol_region_find_ranges(arena, version->lowered.region, &hints);
    check_region(arena, version->lowered.region);
    if (request->probed)
        version->probes = ol_probes_number(arena, version->lowered.region);
    version->plan = ol_plan(arena, version->lowered.region);
}

void ol_version_lower(OlArena *arena, OlVersion *version, const OlVersionRequest *request)
{
    const OlTamper *tamper = request->tamper ?: &(OlTamper){0};
    bool narrow = request->device == OL_DEVICE_LANES && request->lane_bits;
    version->lanes = ol_lanes_lower(arena, version->optimised, narrow ? request->lane_bits : 64);
    ol_lanes_optimise(arena, version->lanes, &request->lane_options);
    if (tamper->lanes)
        tamper->lanes(tamper->context, arena, version->lanes);
    if (request->device == OL_DEVICE_LANES)
        return;
    OlImage *image = ol_svp64_compile(arena, version->lanes, (OlSvp64Options){0});
    if (tamper->image)
        tamper->image(tamper->context, arena, image);
    version->image = image;
    if (request->device == OL_DEVICE_SIM)
        version->simulated = ol_sim_load(arena, version->image);
}

static void make_device_code(OlArena *arena, void *context)
{
    const OlVersionRequest *request = ((Job *)context)->request;
    OlVersion *version = ((Job *)context)->version;
    OlRegion *optimised = ol_region_optimise(arena, version->lowered.region);
    if (version->probes)
        ol_probes_place(arena, version->probes, version->lowered.region, optimised);
    check_region(arena, optimised);
    if (request->tamper && request->tamper->region)
        request->tamper->region(request->tamper->context, arena, optimised);
    version->optimised = optimised;
    version->plan.uses_heap |= ol_region_uses_heap(optimised); /* Montgomery forms are big */
    if (request->device != OL_DEVICE_CHECKED)
        ol_version_lower(arena, version, request);
}

static bool make_native_code(OlVersion *version, OlError *error)
{
    version->native = ol_native_compile(version->image, error);
    version->optimised = NULL;
    version->lanes = NULL;
    version->image = NULL;
    ol_arena_free(&version->back_end);
    return version->native != NULL;
}

OlVersion *ol_version_compile(const OlVersionRequest *request, OlError *error)
{
    OlVersion *version = calloc(1, sizeof *version);
    if (!version) {
        ol_fail(error, OL_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    version->device = request->device;
    version->back_end.is_brief = request->device == OL_DEVICE_NATIVE;
    Job job = {request, version};
    bool done = ol_arena_run(&version->arena, make_reference, &job, error);
    if (done && version->lowered.region) {
        int64_t since = ol_nanoseconds();
        done = ol_arena_run(&version->back_end, make_device_code, &job, error);
        version->image_time = ol_nanoseconds() - since;
        done = done && (request->device != OL_DEVICE_NATIVE || make_native_code(version, error));
    }
    if (done)
        return version;
    ol_version_free(version);
    return NULL;
}

void ol_version_free(OlVersion *version)
{
    if (version->native)
        ol_native_free(version->native);
    ol_arena_free(&version->back_end);
    ol_arena_free(&version->arena);
    free(version);
}

OlStop ol_version_run(const OlVersion *version, OlRun *run, OlLaneCounts *counts)
{
    switch (version->device) {
    case OL_DEVICE_NATIVE:
        return ol_native_run(version->native, run);
    case OL_DEVICE_SIM:
        return ol_sim_run(version->simulated, run, NULL);
    case OL_DEVICE_LANES:
        return ol_lane_model_run(version->lanes, run, counts);
    default:
        return ol_region_evaluate(version->lowered.region, run, NULL);
    }
}

#include "difftest/stages.h"

#include "lanes/service.h"

#include <string.h>

/* Faulty code may loop and spend no fuel, so the simulator also counts instructions. */
enum { LEAST_INSTRUCTIONS = 100000, INSTRUCTIONS_PER_FUEL = 50 };

const char *const ol_diff_stage_names[OL_DIFF_STAGE_COUNT] = {
#define X(id, name, bits) name,
    OL_DIFF_STAGES(X)
#undef X
};

static const unsigned lane_bits[OL_DIFF_STAGE_COUNT] = {
#define X(id, name, bits) bits,
    OL_DIFF_STAGES(X)
#undef X
};

typedef struct {
    OlStages *stages;
    OlDiffStage stage;
} Job;

static void free_native(void *code)
{
    ol_native_free(code);
}

static void compile(OlArena *arena, void *context)
{
    OlStages *stages = ((Job *)context)->stages;
    OlDiffStage stage = ((Job *)context)->stage;
    OlVersion *version = OL_COPY(arena, stages->base, 1);
    if (stage == OL_DIFF_NATIVE) {
        OlError error;
        version->device = OL_DEVICE_NATIVE;
        version->native = ol_native_compile(stages->versions[OL_DIFF_SIM]->image, &error);
        if (!version->native)
            ol_arena_raise(arena, &error);
        ol_arena_defer(arena, free_native, version->native);
    } else if (stage > OL_DIFF_OPTIMISED) {
        version->device = lane_bits[stage] ? OL_DEVICE_LANES : OL_DEVICE_SIM;
        ol_version_lower(arena, version,
                         &(OlVersionRequest){.device = version->device,
                                             .lane_bits = lane_bits[stage],
                                             .tamper = stages->tamper});
    }
    stages->versions[stage] = version;
}

bool ol_stages_prepare(OlStages *stages, OlDiffStage stage, OlError *error)
{
    if (stage == OL_DIFF_NATIVE && !ol_stages_prepare(stages, OL_DIFF_SIM, error))
        return false;
    return stages->versions[stage] ||
           ol_arena_run(stages->arena, compile, &(Job){stages, stage}, error);
}

static void serve(void *context, uint8_t *request, size_t room)
{
    OlStageRun *run = context;
    run->services++;
    /* No region has this cell, as only a big division's routine asks for it. */
    if (run->counts && room && *request == OL_CELL_DIVIDE)
        run->counts->by_origin[OL_CELL_DIVIDE].operations++;
    ol_service_answer(run->run.memory, request, room);
}

static int64_t refill(void *context)
{
    OlStageRun *run = context;
    return run->services-- >= 0 && run->refills-- > 0 ? run->tank : 0;
}

OlStageRun ol_stage_run_new(const OlStages *stages, OlMemory *memory, int64_t fuel)
{
    return (OlStageRun){.run = {.memory = memory, .fuel = fuel, .poll = refill, .service = serve},
                        .transfer = {.plan = &stages->base->plan, .memory = memory},
                        .stages = stages,
                        .tank = fuel};
}

bool ol_stage_load(OlStageRun *run, const OlValue *arguments)
{
    const OlVersion *base = run->stages->base;
    const OlLowered *lowered = &base->lowered;
    const OlPort *ports = lowered->region->ports.items;
    uint64_t *limbs = ol_memory_ports(run->run.memory);
    /* What an earlier stage left must not pass for this one's answer. */
    OL_EACH(port, lowered->region->ports)
        memset(limbs + port->offset, 0xA5, ol_slot_form(port->slot).limbs * sizeof *limbs);
    if (!ol_transfer_in(&run->transfer, &base->signature, arguments))
        return false;
    if (lowered->depth_port != OL_NONE)
        limbs[ports[lowered->depth_port].offset] =
            OL_DIFF_DEPTH - OL_MIN(lowered->nesting, OL_DIFF_DEPTH);
    if (lowered->budget_port != OL_NONE)
        limbs[ports[lowered->budget_port].offset] = run->checkpoints ?: INT64_MAX;
    return true;
}

static uint64_t count_down(void *left, OlSvState *, const OlSvSpace *, uint64_t budget)
{
    return --*(int64_t *)left < 0 ? budget : 0;
}

OlStop ol_stage_run(OlStageRun *run, OlDiffStage stage)
{
    const OlVersion *base = run->stages->base, *version = run->stages->versions[stage];
    run->run.context = run;
    if (stage <= OL_DIFF_OPTIMISED)
        return ol_region_watch(stage == OL_DIFF_REFERENCE ? base->lowered.region : base->optimised,
                               &run->run, &run->evidence, run->watcher, run->context);
    if (stage != OL_DIFF_SIM)
        return ol_version_run(version, &run->run, run->counts);
    int64_t left = LEAST_INSTRUCTIONS + INSTRUCTIONS_PER_FUEL * run->tank;
    return ol_sim_run(version->simulated, &run->run,
                      &(OlSimWatch){.shortcut = count_down, .context = &left});
}

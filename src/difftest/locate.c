/* A probe goes after each cell, and the device is held to the evaluator's trace. */
#include "difftest/locate.h"

#include "difftest/values.h"
#include "offload/trace.h"

typedef struct {
    OL_VEC(OlProbe) probes;
    OL_VEC(OlCell) cells; /* by probe */
    OlTrace trace;
    bool strayed;
} Search;

static uint64_t cells_of(const OlRegion *region)
{
    static_assert(OL_CELL_COUNT <= 64, "a set of cells is one word");
    uint64_t cells = 0;
    OL_EACH(function, region->functions)
        OL_EACH(block, (*function)->blocks)
            OL_EACH(step, block->steps)
                cells |= (uint64_t)(step->kind == OL_STEP_CELL) << step->cell;
    return cells;
}

static void probe_block(OlArena *arena, Search *search, const OlRegionFunction *function,
                        OlBlock *block)
{
    typeof(block->steps) steps = {0};
    OL_EACH(step, block->steps) {
        if (step->kind != OL_STEP_FUEL)
            OL_PUSH(arena, steps, *step);
        if (step->kind != OL_STEP_CELL)
            continue;
        OlSlot slot = function->values.items[step->result];
        if (slot.type == OL_TYPE_DIVISOR || ol_slot_form(slot).limbs > OL_PROBE_LIMBS)
            continue;
        OlProbe probe = {.site = step->site};
        OL_PUSH(arena, probe.values, (OlProbed){step->result, slot});
        OL_PUSH(arena, search->cells, step->cell);
        OlOperand operand = {step->result, slot.range};
        OL_PUSH(arena, steps,
                (OlStep){.kind = OL_STEP_FUEL,
                         .result = OL_NONE,
                         .index = 2, /* more than a poll gives */
                         .probe = OL_PUSH(arena, search->probes, probe),
                         .operand_count = 1,
                         .operands = OL_COPY(arena, &operand, 1)});
    }
    block->steps = steps;
}

static OlRegion *probed_copy(OlArena *arena, Search *search, const OlVersion *version)
{
    /* Each device has a Montgomery radix of its own. */
    bool is_scaled = cells_of(version->optimised) >> OL_CELL_REDUCE & 1;
    OlRegion *region =
        ol_region_copy(arena, is_scaled ? version->lowered.region : version->optimised);
    OL_PUSH(arena, search->probes, (OlProbe){0});
    OL_PUSH(arena, search->cells, OL_CELL_COUNT);
    OL_EACH(function, region->functions)
        OL_EACH(block, (*function)->blocks)
            probe_block(arena, search, *function, block);
    search->trace.probes = search->probes.items;
    return region;
}

static bool watch(void *context, uint32_t probe, const OlValue *values)
{
    OlTrace *trace = &((Search *)context)->trace;
    ol_trace_add(trace, probe, values);
    return !trace->full;
}

static int64_t follow(void *context)
{
    OlStageRun *run = context;
    Search *search = run->context;
    OlTrace *trace = &search->trace;
    search->strayed = !ol_trace_follow(trace, run->run.memory);
    return !search->strayed && trace->followed < trace->kept;
}

static OlStop run_stage(OlStageRun run, OlDiffStage stage, Search *search, const OlValue *arguments)
{
    run.context = search;
    run.watcher = watch;
    *ol_probe_limbs(run.run.memory) = 0;
    if (stage > OL_DIFF_OPTIMISED) {
        run.run.fuel = 1;
        run.run.poll = follow;
    } else {
        run.run.fuel = INT64_MAX;
    }
    OlStop stop = ol_stage_load(&run, arguments) ? ol_stage_run(&run, stage) : (OlStop){0};
    ol_transfer_end(&run.transfer);
    return stop;
}

/* The last of a site's cells, or 0. */
static uint32_t probe_at(const Search *search, uint32_t site)
{
    uint32_t probe = search->probes.count - 1;
    while (probe && search->probes.items[probe].site != site)
        probe--;
    return probe;
}

static const char *list_cells(OlArena *arena, const OlRegion *region)
{
    OlText *text = ol_text_open(arena);
    uint64_t cells = cells_of(region);
    fputs(cells ? "among" : "none: the region has no cells", text->file);
    for (OlCell cell = 0; cell < OL_CELL_COUNT; cell++) {
        if (cells >> cell & 1)
            fprintf(text->file, " %s", ol_cells[cell].name);
    }
    return ol_text_close(arena, text);
}

const char *ol_locate(const OlStages *stages, OlDiffStage stage, OlMemory *memory,
                      const OlValue *arguments, int64_t fuel)
{
    OlArena *arena = stages->arena;
    Search search = {0};
    OlVersion version = *stages->base;
    version.optimised = probed_copy(arena, &search, stages->base);
    OlStages probed = {arena, &version, stages->tamper, {0}};
    OlError error;
    uint64_t probe = 0;
    if (stage > OL_DIFF_OPTIMISED && ol_stages_prepare(&probed, stage, &error)) {
        OlStageRun run = ol_stage_run_new(&probed, memory, fuel);
        OlStop stop = run_stage(run, OL_DIFF_OPTIMISED, &search, arguments);
        run_stage(run, stage, &search, arguments);
        if (search.trace.followed < search.trace.kept)
            probe = search.trace.entries[search.trace.next].word;
        else if (stop.kind == OL_STOP_DECLINED)
            probe = probe_at(&search, ol_decline_site(stop.code));
        ol_trace_free(&search.trace);
    }
    if (!probe)
        return list_cells(arena, stages->base->optimised);
    OlSite site = version.optimised->sites.items[search.probes.items[probe].site];
    return ol_text_format(arena, "%s, at line %u", ol_cells[search.cells.items[probe]].name,
                          site.line);
}

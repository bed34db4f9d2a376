#include "region/region.h"

#define COPY_VEC(arena, vec) \
    ((vec).items = OL_COPY(arena, (vec).items, (vec).count), (vec).capacity = (vec).count)

uint32_t ol_step_result_count(const OlRegion *region, const OlStep *step)
{
    if (step->kind == OL_STEP_CALL)
        return region->functions.items[step->index]->results.count;
    return step->result != OL_NONE;
}

OlGraph *ol_region_graph(OlArena *arena, const OlRegionFunction *function)
{
    OlGraph *graph = ol_graph_new(arena, function->blocks.count);
    for (uint32_t block = 0; block < function->blocks.count; block++) {
        const OlStep *end = ol_block_end(&function->blocks.items[block]);
        for (uint32_t i = 0; i < ol_step_target_count(end); i++)
            ol_graph_add_edge(arena, graph, block, end->targets[i]);
    }
    ol_graph_analyse(arena, graph);
    return graph;
}

void ol_region_prune(OlArena *arena, OlRegionFunction *function)
{
    const OlGraph *graph = ol_region_graph(arena, function);
    const OlBlock *blocks = OL_COPY(arena, function->blocks.items, function->blocks.count);
    function->blocks.count = 0;
    OL_EACH(block, graph->order) {
        OlStep *end = ol_block_end(&blocks[*block]);
        for (uint32_t i = 0; i < ol_step_target_count(end); i++)
            end->targets[i] = graph->nodes[end->targets[i]].rank;
        function->blocks.items[function->blocks.count++] = blocks[*block];
    }
}

OlStep **ol_region_definitions(OlArena *arena, const OlRegionFunction *function)
{
    OlStep **definitions = OL_NEW(arena, OlStep *, function->values.count);
    OL_EACH(block, function->blocks) {
        OL_EACH(step, block->steps) {
            if (step->result != OL_NONE)
                definitions[step->result] = step;
        }
    }
    return definitions;
}

static OlRegionFunction *copy_function(OlArena *arena, const OlRegionFunction *original)
{
    OlRegionFunction *function = OL_COPY(arena, original, 1);
    COPY_VEC(arena, function->values);
    COPY_VEC(arena, function->results);
    COPY_VEC(arena, function->blocks);
    OL_EACH(block, function->blocks) {
        COPY_VEC(arena, block->parameters);
        COPY_VEC(arena, block->steps);
        OL_EACH(step, block->steps)
            step->operands = OL_COPY(arena, step->operands, step->operand_count);
    }
    return function;
}

OlRegion *ol_region_copy(OlArena *arena, const OlRegion *original)
{
    OlRegion *region = OL_COPY(arena, original, 1);
    COPY_VEC(arena, region->ports);
    COPY_VEC(arena, region->sites);
    COPY_VEC(arena, region->lists);
    COPY_VEC(arena, region->functions);
    OL_EACH(function, region->functions)
        *function = copy_function(arena, *function);
    return region;
}

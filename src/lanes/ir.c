/* The table of lane operations, and the shape of a function's control flow. */
#include "lanes/ir.h"

#include "support/device.h"

const OlLaneOpInfo ol_lane_ops[OL_LANE_OP_COUNT] = {
#define X(id, name, effect) {name, OL_LANE_##effect},
    OL_LANE_OPS(X)
#undef X
};

OlGraph *ol_lane_graph(OlArena *arena, const OlLaneFunction *function)
{
    OlGraph *graph = ol_graph_new(arena, function->blocks.count);
    for (uint32_t from = 0; from < function->blocks.count; from++) {
        const OlLaneBlock *block = &function->blocks.items[from];
        if (!block->code.count)
            continue;
        const OlLaneInstruction *last = ol_lane_terminator(block);
        for (uint32_t i = 0; i < ol_lane_target_count(last); i++)
            ol_graph_add_edge(arena, graph, from, last->targets[i]);
    }
    ol_graph_analyse(arena, graph);
    return graph;
}

void ol_lane_order_blocks(OlArena *arena, OlLaneFunction *function)
{
    const OlGraph *graph = ol_lane_graph(arena, function);
    const OlLaneBlock *blocks = OL_COPY(arena, function->blocks.items, function->blocks.count);
    function->blocks.count = 0;
    OL_EACH(at, graph->order) {
        const OlLaneBlock *block = &blocks[*at];
        function->blocks.items[function->blocks.count++] = *block;
        if (!block->code.count)
            continue;
        OlLaneInstruction *last = ol_lane_terminator(block);
        for (uint32_t i = 0; i < ol_lane_target_count(last); i++)
            last->targets[i] = graph->nodes[last->targets[i]].rank;
    }
}

uint64_t ol_lane_area_bytes(const OlLaneProgram *program, const OlLaneFunction *function,
                            OlLaneArea area)
{
    if (area == OL_AREA_PORTS)
        return OL_STACK_LIMIT - OL_PORTS_BASE;
    return area == OL_AREA_FRAME ? function->frame_bytes : UINT64_C(8) * program->constants.count;
}

bool ol_lane_commutes(OlLaneOp op)
{
    return op == OL_LANE_ADD || op == OL_LANE_MUL || op == OL_LANE_MUL_HIGH ||
           op == OL_LANE_MUL_HIGH_SIGNED || op == OL_LANE_AND || op == OL_LANE_OR ||
           op == OL_LANE_XOR || op == OL_LANE_ADD_CHECKED || op == OL_LANE_MUL_CHECKED ||
           op == OL_LANE_ADD_ROW;
}

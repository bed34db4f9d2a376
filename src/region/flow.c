#include "region/flow.h"

#include <string.h>

static uint32_t target_count(const OlInstruction *instruction)
{
    OlImmediateKind kind = ol_ops[instruction->op].immediates;
    return kind == OL_IMM_TARGETS ? 2 : kind == OL_IMM_TARGET;
}

static bool is_publication(const OlInstruction *instruction)
{
    return instruction->op == OL_OP_CHECKPOINT || instruction->op == OL_OP_LEAVE;
}

bool ol_function_publishes(const OlFunction *function)
{
    OL_EACH(instruction, function->code) {
        if (is_publication(instruction))
            return true;
    }
    return false;
}

static void find_blocks(OlArena *arena, OlFlow *flow, const OlFunction *function)
{
    const OlInstruction *code = function->code.items;
    uint64_t *targeted = ol_bits_new(arena, function->code.count);
    OL_EACH(instruction, function->code) {
        for (uint32_t i = 0; i < target_count(instruction); i++)
            ol_bits_add(targeted, instruction->immediates[i]);
    }
    flow->block_at = OL_NEW(arena, uint32_t, function->code.count);
    for (uint32_t at = 0, block = 0; at < function->code.count; at++) {
        if (at == 0 || ol_bits_has(targeted, at) || ol_ops[code[at - 1].op].ends_block)
            block = OL_PUSH(arena, flow->blocks, (OlFlowBlock){.start = at});
        flow->blocks.items[block].end = at + 1;
        flow->block_at[at] = block;
    }
    flow->graph = ol_graph_new(arena, flow->blocks.count);
    for (uint32_t block = 0; block < flow->blocks.count; block++) {
        const OlInstruction *last = &code[flow->blocks.items[block].end - 1];
        for (uint32_t i = 0; i < target_count(last); i++)
            ol_graph_add_edge(arena, flow->graph, block, flow->block_at[last->immediates[i]]);
        if (!ol_ops[last->op].ends_block && block + 1 < flow->blocks.count)
            ol_graph_add_edge(arena, flow->graph, block, block + 1);
    }
    ol_graph_analyse(arena, flow->graph);
}

static void find_assignments(OlArena *arena, OlFlow *flow, const OlFunction *function)
{
    const OlNode *nodes = flow->graph->nodes;
    flow->assigned = ol_bits_new(arena, function->register_names.count);
    OL_EACH(block, flow->graph->order) {
        if (nodes[*block].loop == *block)
            flow->blocks.items[*block].assigned =
                ol_bits_new(arena, function->register_names.count);
    }
    for (uint32_t at = 0; at < function->code.count; at++) {
        uint32_t result = function->code.items[at].result;
        if (!ol_ops[function->code.items[at].op].writes)
            continue;
        ol_bits_add(flow->assigned, result);
        for (uint32_t head = nodes[flow->block_at[at]].loop; head != OL_NONE;
             head = nodes[head].outer)
            ol_bits_add(flow->blocks.items[head].assigned, result);
    }
}

/* Turns the registers live after a block into those live before it. */
static void step_back(const OlFunction *function, const OlFlowBlock *block, bool publishes,
                      uint64_t *live)
{
    for (uint32_t at = block->end; at-- > block->start;) {
        const OlInstruction *instruction = &function->code.items[at];
        if (ol_ops[instruction->op].writes)
            ol_bits_remove(live, instruction->result);
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            ol_bits_add(live, instruction->operands[i]);
        if (!publishes || !is_publication(instruction))
            continue;
        for (uint32_t i = 0; i < function->parameter_count; i++)
            ol_bits_add(live, i);
    }
}

static void find_live(OlArena *arena, OlFlow *flow, const OlFunction *function, bool publishes)
{
    const OlGraph *graph = flow->graph;
    size_t registers = function->register_names.count, words = ol_bits_words(registers);
    uint64_t *live_in = OL_NEW(arena, uint64_t, words * graph->count);
    uint64_t *live = ol_bits_new(arena, registers);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = graph->order.count; rank--;) {
            uint32_t block = graph->order.items[rank];
            memset(live, 0, words * sizeof *live);
            OL_EACH(next, graph->nodes[block].successors)
                ol_bits_merge(live, live_in + *next * words, registers);
            step_back(function, &flow->blocks.items[block], publishes, live);
            changed |= ol_bits_merge(live_in + block * words, live, registers);
        }
    }
    OL_EACH(block, graph->order) {
        for (size_t word = 0; word < words; word++) {
            for (uint64_t bits = live_in[*block * words + word]; bits; bits &= bits - 1)
                OL_PUSH(arena, flow->blocks.items[*block].live, 64 * word + __builtin_ctzll(bits));
        }
    }
}

OlFlow *ol_flow_new(OlArena *arena, const OlFunction *function, bool publishes)
{
    if (OL_MAX(function->code.count, function->register_names.count) > OL_MAX_REGION_CODE)
        ol_arena_fail(arena, OL_ERROR_LIMIT, "%s has more than %d instructions or registers",
                      function->name, OL_MAX_REGION_CODE);
    OlFlow *flow = OL_NEW(arena, OlFlow, 1);
    find_blocks(arena, flow, function);
    if (!flow->graph->irreducible)
        find_assignments(arena, flow, function);
    find_live(arena, flow, function, publishes);
    return flow;
}

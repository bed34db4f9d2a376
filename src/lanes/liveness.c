/* Liveness, found one value at a time by walking up from its uses to its definition, so that the
 * time is in proportion to the size of the answer. */
#include "lanes/liveness.h"

typedef struct {
    uint32_t block, next; /* use 0 ends every list */
} Use;

typedef struct {
    OlArena *arena;
    const OlLaneFunction *function;
    const OlGraph *graph;
    OlLaneLiveness result;
    uint64_t *constants;
    uint32_t *first_use; /* of each value outside its home */
    OL_VEC(Use) uses;
} Analysis;

static void define(Analysis *analysis, OlLane value, uint32_t block, bool constant)
{
    OlLaneType type = analysis->function->values.items[value];
    analysis->result.homes[value] = block;
    if (constant)
        ol_bits_add(analysis->constants, value);
    else if (type.kind == OL_LANE_WORDS || type.kind == OL_LANE_INDEX)
        analysis->result.weights[value] = type.length;
}

static void scan_block(Analysis *analysis, uint32_t number)
{
    const OlLaneBlock *block = &analysis->function->blocks.items[number];
    OL_EACH(parameter, block->parameters)
        define(analysis, *parameter, number, false);
    OL_EACH(instruction, block->code) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            OlLane value = instruction->operands[i];
            if (analysis->result.homes[value] == number || ol_bits_has(analysis->constants, value))
                continue;
            Use use = {number, analysis->first_use[value]};
            analysis->first_use[value] = OL_PUSH(analysis->arena, analysis->uses, use);
        }
        for (uint32_t i = 0; i < instruction->result_count; i++)
            define(analysis, instruction->result + i, number, instruction->op == OL_LANE_CONST);
    }
}

static void spread(Analysis *analysis, OlLane value, OlIndexVec *live_into)
{
    for (uint32_t at = analysis->first_use[value]; at; at = analysis->uses.items[at].next)
        OL_PUSH(analysis->arena, *live_into, analysis->uses.items[at].block);
    while (live_into->count) {
        uint32_t block = live_into->items[--live_into->count];
        OL_EACH(from, analysis->graph->nodes[block].predecessors) {
            OlIndexVec *out = &analysis->result.blocks[*from].out;
            if (out->count && out->items[out->count - 1] == value)
                continue;
            OL_PUSH(analysis->arena, *out, value);
            if (*from != analysis->result.homes[value])
                OL_PUSH(analysis->arena, *live_into, *from);
        }
    }
}

/* A value is live in the block at hand while its stamp is the block's number plus one. */
static void measure_demand(const Analysis *analysis, uint32_t number, uint32_t *stamps)
{
    const OlLaneBlock *block = &analysis->function->blocks.items[number];
    const uint32_t *weights = analysis->result.weights;
    OlLaneLive *live = &analysis->result.blocks[number];
    uint32_t demand = 0, stamp = number + 1;
    OL_EACH(value, live->out) {
        stamps[*value] = stamp;
        demand += weights[*value];
    }
    for (uint32_t position = block->code.count; position--;) {
        const OlLaneInstruction *instruction = &block->code.items[position];
        for (uint32_t i = 0; i < instruction->result_count; i++) {
            OlLane value = instruction->result + i;
            demand -= stamps[value] == stamp ? weights[value] : 0;
        }
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            OlLane value = instruction->operands[i];
            demand += stamps[value] == stamp ? 0 : weights[value];
            stamps[value] = stamp;
        }
        live->demand = OL_MAX(live->demand, demand);
    }
}

OlLaneLiveness ol_lane_liveness(OlArena *arena, const OlLaneFunction *function,
                                const OlGraph *graph)
{
    uint32_t count = function->values.count;
    Analysis analysis = {.arena = arena,
                         .function = function,
                         .graph = graph,
                         .result = {OL_NEW(arena, OlLaneLive, function->blocks.count),
                                    OL_NEW(arena, uint32_t, count), OL_NEW(arena, uint32_t, count)},
                         .constants = ol_bits_new(arena, count),
                         .first_use = OL_NEW(arena, uint32_t, count)};
    OL_PUSH(arena, analysis.uses, (Use){0, 0});
    OL_EACH(block, graph->order)
        scan_block(&analysis, *block);
    OlIndexVec live_into = {0};
    for (OlLane value = 0; value < count; value++)
        spread(&analysis, value, &live_into);
    uint32_t *stamps = OL_NEW(arena, uint32_t, count);
    OL_EACH(block, graph->order)
        measure_demand(&analysis, *block, stamps);
    return analysis.result;
}

void ol_lane_print_liveness(FILE *out, const OlLaneFunction *function, OlLaneLiveness liveness)
{
    for (uint32_t block = 0; block < function->blocks.count; block++) {
        fprintf(out, "# b%u: demand %u, live out:", block, liveness.blocks[block].demand);
        OL_EACH(value, liveness.blocks[block].out)
            fprintf(out, " %%%u", *value);
        fputc('\n', out);
    }
}

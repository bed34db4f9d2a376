/* Drops the steps and block parameters that nothing with an effect depends on. */
#include "region/intervals.h"
#include "region/optimise.h"

typedef struct {
    uint32_t block, position;
} Parameter;

typedef struct {
    OlArena *arena;
    uint64_t *live;
    OlIndexVec pending;
} Liveness;

static bool has_effect(const OlStep *step)
{
    return step->result == OL_NONE || step->kind == OL_STEP_CALL || ol_step_may_decline(step);
}

static void need(Liveness *liveness, uint32_t value)
{
    if (!ol_bits_has(liveness->live, value)) {
        ol_bits_add(liveness->live, value);
        OL_PUSH(liveness->arena, liveness->pending, value);
    }
}

static void need_operands(Liveness *liveness, const OlStep *step)
{
    for (uint32_t i = 0; i < step->operand_count; i++)
        need(liveness, step->operands[i].value);
}

static const uint64_t *find_live(OlArena *arena, const OlRegionFunction *function)
{
    const OlGraph *graph = ol_region_graph(arena, function);
    OlStep **definitions = ol_region_definitions(arena, function);
    Parameter *parameters = OL_NEW(arena, Parameter, function->values.count);
    Liveness liveness = {.arena = arena, .live = ol_bits_new(arena, function->values.count)};
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const OlBlock *block = &function->blocks.items[index];
        for (uint32_t i = 0; i < block->parameters.count; i++)
            parameters[block->parameters.items[i]] = (Parameter){index, i};
        OL_EACH(step, block->steps) {
            if (step->kind != OL_STEP_JUMP && has_effect(step))
                need_operands(&liveness, step);
        }
    }
    while (liveness.pending.count) {
        uint32_t value = liveness.pending.items[--liveness.pending.count];
        if (definitions[value])
            need_operands(&liveness, definitions[value]);
        /* Anything but a block's parameter counts as one of block 0, which nothing jumps to. */
        Parameter parameter = parameters[value];
        OL_EACH(from, graph->nodes[parameter.block].predecessors)
            need(&liveness,
                 ol_block_end(&function->blocks.items[*from])->operands[parameter.position].value);
    }
    return liveness.live;
}

static void drop_arguments(const OlRegionFunction *function, OlStep *jump, const uint64_t *live)
{
    const OlIndexVec *parameters = &function->blocks.items[jump->targets[0]].parameters;
    jump->operand_count = 0;
    for (uint32_t i = 0; i < parameters->count; i++) {
        if (ol_bits_has(live, parameters->items[i]))
            jump->operands[jump->operand_count++] = jump->operands[i];
    }
}

void ol_pass_drop_dead(OlArena *arena, OlRegionFunction *function)
{
    const uint64_t *live = find_live(arena, function);
    OL_EACH(block, function->blocks) {
        uint32_t kept = 0;
        OL_EACH(step, block->steps) {
            if (step->kind == OL_STEP_JUMP)
                drop_arguments(function, step, live);
            if (has_effect(step) || ol_bits_has(live, step->result))
                block->steps.items[kept++] = *step;
        }
        block->steps.count = kept;
    }
    for (uint32_t index = 1; index < function->blocks.count; index++) {
        OlIndexVec *parameters = &function->blocks.items[index].parameters;
        uint32_t kept = 0;
        OL_EACH(parameter, *parameters) {
            if (ol_bits_has(live, *parameter))
                parameters->items[kept++] = *parameter;
        }
        parameters->count = kept;
    }
}

#include "region/fuel.h"

/* A big integer pays for its length as it runs, so here it counts as short. */
static uint64_t limbs_of(OlOperand operand)
{
    return ol_slot_form((OlSlot){.range = operand.range}).limbs;
}

static uint64_t cost_of(const OlStep *step)
{
    if (step->kind != OL_STEP_CELL)
        return 1;
    uint64_t first = limbs_of(step->operands[0]),
             last = limbs_of(step->operands[step->operand_count - 1]);
    switch (step->cell) {
    case OL_CELL_MUL:
        return 2 * first * last;
    case OL_CELL_FLOORDIV:
    case OL_CELL_MOD:
    case OL_CELL_TRUNCDIV:
    case OL_CELL_TRUNCMOD:
        return 8 + 2 * first * last;
    case OL_CELL_GCD:
    case OL_CELL_ISQRT:
        return 400 * OL_MAX(first, last);
    case OL_CELL_POWMOD:
        return limbs_of(step->operands[1]) * 512 * last * last;
    case OL_CELL_FPOW:
    case OL_CELL_FMOD:
    case OL_CELL_FFLOORDIV:
        return 100;
    default:
        return OL_MAX(first, last);
    }
}

/* Each FUEL pays for the blocks of its own loop, or of the function outside all loops. */
void ol_region_price_fuel(OlArena *arena, OlRegionFunction *function)
{
    const OlGraph *graph = ol_region_graph(arena, function);
    uint64_t *costs = OL_NEW(arena, uint64_t, graph->count);
    for (int pricing = 0; pricing < 2; pricing++) {
        OL_EACH(block, graph->order) {
            uint32_t loop = graph->nodes[*block].loop;
            uint64_t *cost = &costs[loop == OL_NONE ? 0 : loop];
            OL_EACH(step, function->blocks.items[*block].steps) {
                if (!pricing)
                    *cost += cost_of(step);
                else if (step->kind == OL_STEP_FUEL)
                    step->index = OL_MIN(*cost, OL_MAX_FUEL_COST);
            }
        }
    }
}

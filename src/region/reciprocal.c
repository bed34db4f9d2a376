/* Prepares a divisor once where several wide divisions, or a loop of them, share it. */
#include "region/optimise.h"

#include <string.h>

/* Preparing costs about as much as a division or two. */
enum { WORTHWHILE_USES = 3 };

typedef struct {
    uint32_t home;  /* the block that defines it */
    uint32_t place; /* the nearest block that dominates its uses */
    uint32_t uses, deepest;
    const OlRange *range;
    uint32_t reciprocal;
    bool placed;
} Divisor;

static bool wants_reciprocal(const OlStep *step)
{
    return step->kind == OL_STEP_CELL &&
           (step->cell == OL_CELL_MOD || step->cell == OL_CELL_FLOORDIV) &&
           !ol_range_is_constant(step->operands[1].range) &&
           ol_range_form(step->operands[0].range).limbs > 1;
}

static Divisor *find_divisors(OlArena *arena, const OlRegion *region,
                              const OlRegionFunction *function, const OlGraph *graph)
{
    Divisor *divisors = OL_NEW(arena, Divisor, function->values.count);
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const OlBlock *block = &function->blocks.items[index];
        OL_EACH(parameter, block->parameters)
            divisors[*parameter].home = index;
        OL_EACH(step, block->steps) {
            for (uint32_t i = 0; i < ol_step_result_count(region, step); i++)
                divisors[step->result + i].home = index;
            if (!wants_reciprocal(step))
                continue;
            Divisor *divisor = &divisors[step->operands[1].value];
            divisor->place =
                divisor->uses++ ? ol_graph_common_dominator(graph, divisor->place, index) : index;
            divisor->deepest = OL_MAX(divisor->deepest, graph->nodes[index].depth);
            divisor->range = ol_range_hull(arena, divisor->range, step->operands[1].range);
        }
    }
    return divisors;
}

/* Moves the place out of each loop that does not change the divisor; gives whether that pays. */
static bool choose_place(const OlGraph *graph, Divisor *divisor)
{
    for (;;) {
        uint32_t head = graph->nodes[divisor->place].loop;
        if (head == OL_NONE || ol_graph_loop_holds(graph, head, divisor->home))
            break;
        divisor->place = graph->nodes[head].dominator;
    }
    return divisor->uses >= WORTHWHILE_USES ||
           divisor->deepest > graph->nodes[divisor->place].depth;
}

/* Before the first use in the block, or else before its end. */
static void insert_reciprocal(OlArena *arena, OlRegionFunction *function, uint32_t value,
                              Divisor *divisor)
{
    OlBlock *block = &function->blocks.items[divisor->place];
    uint32_t at = 0, last = block->steps.count - 1;
    while (at < last && !(wants_reciprocal(&block->steps.items[at]) &&
                          block->steps.items[at].operands[1].value == value))
        at++;
    OlOperand operand = {value, divisor->range};
    OlStep step = {.kind = OL_STEP_CELL,
                   .cell = OL_CELL_RECIPROCAL,
                   .result = OL_PUSH(arena, function->values, (OlSlot){.type = OL_TYPE_DIVISOR}),
                   .operand_count = 1,
                   .operands = OL_COPY(arena, &operand, 1)};
    OL_PUSH(arena, block->steps, step);
    memmove(&block->steps.items[at + 1], &block->steps.items[at], (last + 1 - at) * sizeof step);
    block->steps.items[at] = step;
    divisor->reciprocal = step.result;
    divisor->placed = true;
}

void ol_pass_hoist_reciprocals(OlArena *arena, const OlRegion *region, OlRegionFunction *function)
{
    const OlGraph *graph = ol_region_graph(arena, function);
    Divisor *divisors = find_divisors(arena, region, function, graph);
    for (uint32_t value = 0, count = function->values.count; value < count; value++) {
        if (divisors[value].uses && choose_place(graph, &divisors[value]))
            insert_reciprocal(arena, function, value, &divisors[value]);
    }
    OL_EACH(block, function->blocks) {
        OL_EACH(step, block->steps) {
            if (!wants_reciprocal(step) || !divisors[step->operands[1].value].placed)
                continue;
            OlOperand operands[] = {step->operands[0],
                                    step->operands[1],
                                    {divisors[step->operands[1].value].reciprocal, NULL}};
            step->operands = OL_COPY(arena, operands, 3);
            step->operand_count = 3;
        }
    }
}

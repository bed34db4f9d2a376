/* The operands and results of cells on big integers, and their service. */
#include "lanes/big/ownership.h"

#include <string.h>

/* A service spends fuel as the square of its operands' limbs, until a subquadratic method takes
 * over at about this length. */
enum { QUADRATIC_LIMBS = 256 };

bool ol_cell_is_big(const OlRegionFunction *function, const OlStep *step)
{
    bool big = ol_range_is_big(function->values.items[step->result].range);
    for (uint32_t i = 0; i < step->operand_count; i++)
        big |= ol_range_is_big(step->operands[i].range);
    return big;
}

OlInteger ol_big_operand(const OlLowering *l, const OlOperand *operand)
{
    const OlValueLowering *value = &l->values[operand->value];
    const OlRange *range = operand->range;
    OlLane held = value->number.words;
    if (ol_range_is_big(range))
        return (OlInteger){{OL_NONE, range}, held, operand->value};
    OlNumber number = value->counted ? ol_block_to_number(l->b, held, range)
                                     : ol_number_as(l->b, value->number, range);
    return (OlInteger){number, OL_NONE, operand->value};
}

OlNumber ol_big_as(const OlLowering *l, OlInteger x, const OlRange *range)
{
    return ol_big_is_number(x) ? ol_number_as(l->b, x.number, range)
                               : ol_block_to_number(l->b, x.block, range);
}

OlLane ol_big_to_index(const OlLowering *l, const OlOperand *operand)
{
    OlInteger x = ol_big_operand(l, operand);
    if (ol_big_is_number(x))
        return ol_number_to_index(l->b, x.number);
    return ol_block_low_limb(l->b, x.block, ol_block_size(l->b, x.block), 0);
}

OlLane ol_big_to_count(const OlLowering *l, OlInteger x, int64_t most)
{
    OlLaneBuilder *b = l->b;
    OlNumber count = ol_big_is_number(x) ? ol_number_at_least(b, x.number, 0)
                                         : ol_block_to_stand_in(b, x.block, false);
    return ol_lane_select(b, ol_number_less(b, ol_number_small(b, most), count),
                          ol_lane_index(b, most), ol_number_to_index(b, count));
}

/* Results */

static uint32_t overflow_code(const OlStep *step)
{
    return ol_decline_code(step->site, OL_REASON_OVERFLOW);
}

void ol_big_give_block(const OlLowering *l, const OlStep *step, OlLane block)
{
    const OlRange *range = ol_lowering_slot(l, step->result).range;
    ol_ownership_made(l, block);
    if (step->limit.limbs)
        ol_block_require_form(l->b, block, step->limit, overflow_code(step));
    if (ol_range_is_big(range))
        return ol_lowering_define(l, step->result, block);
    l->values[step->result].number = ol_block_to_number(l->b, block, range);
    ol_release_afterwards(l, block);
}

void ol_big_give_number(const OlLowering *l, const OlStep *step, OlNumber exact)
{
    const OlRange *range = ol_lowering_slot(l, step->result).range;
    bool big = ol_range_is_big(range);
    OlNumber x =
        ol_number_limited(l->b, exact, step->limit, overflow_code(step), big ? exact.range : range);
    if (big) {
        x.words = ol_block_from_number(l->b, x, ol_any_spare(l));
        ol_ownership_made(l, x.words);
    }
    ol_lowering_define(l, step->result, x.words);
}

/* Services */

OlLane ol_big_serve(OlLaneBuilder *b, OlCell cell, uint32_t site, const OlLane *blocks)
{
    const OlRange *any = ol_range_saturate(b->arena, ol_range_of_form(b->arena, OL_WIDEST_FORM), 1);
    OlCellUse use = {.cell = cell, .site = site, .range = any};
    for (size_t i = 0; i < strlen(ol_cells[cell].operands); i++)
        use.in[i] = (OlNumber){blocks[i], any};
    return ol_routine_service(b, &use).words;
}

static void spend_on_service(OlLaneBuilder *b, OlCell cell, OlLane limbs)
{
    OlLane factor = ol_index_least(b, limbs, ol_lane_index(b, QUADRATIC_LIMBS));
    if (cell == OL_CELL_POWMOD)
        limbs = ol_lane_binary(b, OL_LANE_MUL, limbs, factor);
    if (ol_cells[cell].result == OL_TYPE_INT)
        limbs = ol_lane_binary(b, OL_LANE_MUL, limbs, factor);
    ol_spend_fuel_on(b, limbs);
}

void ol_big_service(const OlLowering *l, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    OlCellUse use = {.cell = step->cell,
                     .site = step->site,
                     .limit = step->limit,
                     .range = ol_lowering_slot(l, step->result).range};
    bool boxes = step->limit.limbs && ol_range_is_big(use.range);
    if (boxes)
        use.range = ol_range_of_form(b->arena, step->limit);
    OlLane limbs = ol_lane_index(b, 0);
    for (size_t i = 0; i < strlen(ol_cells[step->cell].operands); i++) {
        const OlOperand *operand = &step->operands[i];
        use.in[i] = (OlNumber){l->values[operand->value].number.words, operand->range};
        if (ol_range_is_big(operand->range))
            limbs = ol_lane_binary(b, OL_LANE_ADD, limbs, ol_block_length(b, use.in[i].words));
        else if (operand->range)
            use.in[i] = ol_big_operand(l, operand).number;
    }
    spend_on_service(b, step->cell, limbs);
    OlNumber result = ol_routine_service(b, &use);
    if (boxes)
        ol_big_give_number(l, step, result);
    else
        ol_lowering_define(l, step->result, result.words);
}

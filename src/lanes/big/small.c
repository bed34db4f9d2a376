/* Big integers that happen to be small. Where each operand of a cell is below 2^SMALL_BITS, which
 * one test shows, the cell's bounded routine runs in line, and a result stays in its block. */
#include "lanes/big/small.h"

#include "lanes/big/ownership.h"
#include "lanes/big/plan.h"
#include "lanes/big/slots.h"
#include "region/intervals.h"

#include <string.h>

/* So that a sum fits a signed limb. */
enum { SMALL_BITS = 62 };

typedef struct {
    OlOperand operands[2];
    OlStep step; /* with those operands, whose ranges are cut down to small */
} Small;

static bool is_one_limb(const OlRange *range)
{
    return !ol_range_is_big(range) && ol_range_form(range).limbs == 1;
}

/* Whether the big routine is in line already, or gives a second result. */
static bool is_better_whole(const OlLowering *l, const OlStep *step)
{
    const OlRange *x = step->operands[0].range, *y = step->operands[step->operand_count - 1].range;
    if (ol_cell_compares_integers(step->cell))
        return !ol_range_is_big(x) || !ol_range_is_big(y);
    if (step->cell == OL_CELL_AND)
        return ol_range_is_mask(x) || ol_range_is_mask(y);
    return step->cell == OL_CELL_NARROW || step->cell == OL_CELL_BIT_LENGTH ||
           l->values[step->result].worked_out || ol_big_partner(l, step);
}

static bool cut_down(const OlLowering *l, const OlStep *step, Small *small)
{
    OlArena *arena = l->b->arena;
    const OlRange *limits = ol_bounds_of_bits(arena, SMALL_BITS + 1, true);
    small->step = *step;
    small->step.operands = small->operands;
    small->step.operand_count = strlen(ol_cells[step->cell].operands);
    if (small->step.operand_count > OL_COUNT(small->operands) || !ol_step_reads_big(step))
        return false;
    for (uint32_t i = 0; i < small->step.operand_count; i++) {
        OlOperand *operand = &small->operands[i];
        *operand = step->operands[i];
        if (!operand->range)
            continue;
        bool may_be_small = ol_range_is_big(operand->range) ? !ol_operand_constant(l, operand)
                                                            : is_one_limb(operand->range);
        operand->range = ol_range_meet(arena, operand->range, limits);
        if (!may_be_small || !operand->range || l->values[operand->value].absorbed)
            return false;
    }
    return true;
}

/* Gives an operand's value if it is small, and adds to a witness, which is then 0 or 1. */
static OlLane examine(const OlLowering *l, const OlOperand *operand, const OlRange *small,
                      OlLane *witness)
{
    OlLaneBuilder *b = l->b;
    OlInteger x = ol_big_operand(l, operand);
    OlLane value, bits;
    if (ol_big_is_number(x)) {
        value = ol_number_to_index(b, x.number);
        if (ol_range_equal(small, operand->range))
            return value;
        bits = ol_number_to_index(b, ol_number_without_sign(b, x.number));
    } else {
        OlLane size = ol_block_size(b, x.block), limb = ol_block_read(b, x.block, OL_BLOCK_LIMBS);
        bool is_signed = ol_range_is_signed(operand->range);
        value = ol_lane_binary(b, OL_LANE_MUL, limb, size);
        bits = limb;
        *witness = ol_lane_binary(b, OL_LANE_OR, *witness,
                                  is_signed ? ol_lane_binary(b, OL_LANE_MUL, size, size) : size);
    }
    *witness = ol_lane_binary(b, OL_LANE_OR, *witness,
                              ol_lane_binary_with(b, OL_LANE_SHR, bits, SMALL_BITS - 1));
    return value;
}

void ol_big_or_small(const OlLowering *l, const OlStep *step, OlBigRoutine *big, OlRoutine *bounded)
{
    OlLaneBuilder *b = l->b;
    OlCellUse use = {.cell = step->cell, .site = step->site, .bits_used = OL_NONE};
    Small small;
    bool gives_integer = ol_cells[step->cell].result == OL_TYPE_INT;
    if (!bounded || is_better_whole(l, step) || !cut_down(l, step, &small))
        return big(l, step);
    use.range = gives_integer ? ol_cell_range(b->arena, &small.step) : NULL;
    if (gives_integer && (!use.range || ol_range_bits(use.range) > 64 * OL_LEAST_CAPACITY))
        return big(l, step);

    OlLane witness = ol_lane_index(b, 0), values[OL_COUNT(small.operands)];
    for (uint32_t i = 0; i < small.step.operand_count; i++)
        values[i] = small.operands[i].range
                        ? examine(l, &step->operands[i], small.operands[i].range, &witness)
                        : l->values[step->operands[i].value].number.words;
    OlNumber *result = &l->values[step->result].number;
    OlLane made = OL_NONE;
    OlLaneIf large = ol_lane_if_rarely(b, ol_lane_compare_with(b, OL_TEST_UGT, witness, 1),
                                       OL_CARRIED(&result->words, &made));
    big(l, step);
    made = ol_ownership_end_arm(l);
    ol_lane_else(b, &large);
    for (uint32_t i = 0; i < small.step.operand_count; i++) {
        const OlRange *range = small.operands[i].range;
        use.in[i] = range ? ol_number_from_index(b, values[i], range) : (OlNumber){values[i], NULL};
    }
    if (gives_integer)
        ol_big_give_number(l, step, bounded(b, &use));
    else
        *result = bounded(b, &use);
    made = ol_ownership_end_arm(l);
    ol_lane_end_if(b, &large);
    ol_ownership_made(l, made);
}

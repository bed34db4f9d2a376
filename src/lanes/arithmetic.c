/* The routines of sums, products and comparisons. */
#include "lanes/product.h"
#include "lanes/routines.h"

/* Whether the check of a limit is the overflow of one signed word. */
static bool is_checked_word(const OlLaneBuilder *b, const OlCellUse *use, const OlRange *exact)
{
    return ol_word_bits(b) == 64 && use->limit.limbs == 1 && use->limit.is_signed &&
           !ol_range_fits(exact, use->limit) && ol_number_is_signed_word(b, use->in[0]) &&
           ol_number_is_signed_word(b, use->in[1]);
}

static OlNumber checked_word(OlLaneBuilder *b, const OlCellUse *use, OlLaneOp op)
{
    uint32_t code = ol_use_code(use, OL_REASON_OVERFLOW);
    OlLane word = ol_lane_checked(b, op, use->in[0].words, use->in[1].words, code);
    return ol_number_from(b, word, use->range);
}

OlNumber ol_routine_narrow(OlLaneBuilder *b, const OlCellUse *use)
{
    return ol_use_result(b, use, use->in[0]);
}

OlNumber ol_routine_abs(OlLaneBuilder *b, const OlCellUse *use)
{
    return ol_use_result(b, use, ol_number_magnitude(b, use->in[0]));
}

OlNumber ol_routine_add(OlLaneBuilder *b, const OlCellUse *use)
{
    OlNumber x = use->in[0], y = use->in[1];
    bool subtracts = use->cell == OL_CELL_SUB;
    const OlRange *range = use->range;
    if (use->limit.limbs)
        range = (subtracts ? ol_bounds_difference : ol_bounds_sum)(b->arena, x.range, y.range);
    if (is_checked_word(b, use, range))
        return checked_word(b, use, subtracts ? OL_LANE_SUB_CHECKED : OL_LANE_ADD_CHECKED);
    bool second = use->factors[1] || subtracts;
    const OlNumber *factors = use->factors[second];
    if (factors && ol_range_length(b, range) > 1)
        return ol_use_result(
            b, use,
            ol_number_accumulate(b, subtracts, use->in[!second], factors[0], factors[1], range));
    return ol_use_result(b, use, (subtracts ? ol_number_subtract : ol_number_add)(b, x, y, range));
}

OlNumber ol_routine_multiply(OlLaneBuilder *b, const OlCellUse *use)
{
    OlNumber x = use->in[0], y = use->in[1];
    const OlRange *range = use->range;
    if (use->limit.limbs)
        range = ol_bounds_product(b->arena, x.range, y.range);
    if (is_checked_word(b, use, range))
        return checked_word(b, use, OL_LANE_MUL_CHECKED);
    if (ol_range_form(range).limbs > OL_LANE_MAX_LENGTH)
        return ol_routine_service(b, use);
    return ol_use_result(b, use, ol_number_multiply(b, x, y, range));
}

/* The builder sees through a test of this result, so a branch on it compares only once. */
OlNumber ol_routine_compare(OlLaneBuilder *b, const OlCellUse *use)
{
    OlNumber x = use->in[0], y = use->in[1];
    OlLaneTest test = use->cell == OL_CELL_LT   ? ol_number_less(b, x, y)
                      : use->cell == OL_CELL_LE ? ol_number_less(b, y, x)
                                                : ol_number_equal(b, x, y);
    if (use->cell == OL_CELL_LE || use->cell == OL_CELL_NE)
        test = ol_lane_negated(test);
    return ol_number_from(b, ol_lane_test(b, test), use->range);
}

/* The routines of floats, and of the cells between floats and integers. */
#include "lanes/routines.h"

#include <float.h>
#include <math.h>
#include <string.h>

static OlNumber real(OlLane lane)
{
    return (OlNumber){lane, NULL};
}

OlNumber ol_routine_float(OlLaneBuilder *b, const OlCellUse *use)
{
    static const OlLaneOp ops[OL_CELL_COUNT] = {
        [OL_CELL_FADD] = OL_LANE_FADD,   [OL_CELL_FSUB] = OL_LANE_FSUB,
        [OL_CELL_FMUL] = OL_LANE_FMUL,   [OL_CELL_FDIV] = OL_LANE_FDIV,
        [OL_CELL_FNEG] = OL_LANE_FNEG,   [OL_CELL_FABS] = OL_LANE_FABS,
        [OL_CELL_FSQRT] = OL_LANE_FSQRT, [OL_CELL_FFLOOR] = OL_LANE_FFLOOR,
    };
    OlLane x = use->in[0].words, y = use->in[1].words;
    if (use->cell == OL_CELL_FDIV)
        ol_lane_require(b, ol_lane_compare(OL_TEST_FNE, y, ol_lane_float(b, 0)),
                        ol_use_code(use, OL_REASON_ZERO_DIVISION));
    if (use->cell == OL_CELL_FSQRT)
        ol_lane_require(b, ol_lane_compare(OL_TEST_FNOT_LT, x, ol_lane_float(b, 0)),
                        ol_use_code(use, OL_REASON_DOMAIN));
    if (!ol_cells[use->cell].operands[1])
        return real(ol_lane_unary(b, ops[use->cell], x));
    return real(ol_lane_binary(b, ops[use->cell], x, y));
}

static OlNumber floor_exact_quotient(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane x = use->in[0].words, y = use->in[1].words;
    OlLane whole = ol_lane_unary(b, OL_LANE_FFLOOR, ol_lane_binary(b, OL_LANE_FDIV, x, y));
    if (use->cell == OL_CELL_FFLOORDIV)
        return real(whole);
    return real(ol_lane_binary(b, OL_LANE_FSUB, x, ol_lane_binary(b, OL_LANE_FMUL, whole, y)));
}

/* Division by a positive power of two, as in x % 1.0, is exact unless it leaves the floats' range.
 */
OlNumber ol_routine_float_divide(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane x = use->in[0].words, y = use->in[1].words;
    const uint64_t *known = ol_lane_known(b, y);
    double divisor = 0;
    if (known)
        memcpy(&divisor, known, sizeof divisor);
    if (frexp(divisor, &(int){0}) != 0.5 || divisor > 0x1p64) /* whole * y must not overflow */
        return ol_routine_service(b, use);
    OlLane back = ol_lane_binary(b, OL_LANE_FMUL, ol_lane_binary(b, OL_LANE_FDIV, x, y), y);
    OlLane lost = ol_lane_binary(b, OL_LANE_FSUB, back, x);
    OlLaneTest exact = ol_lane_compare(OL_TEST_FEQ, lost, ol_lane_float(b, 0));
    return ol_routine_or_service(b, use, exact, floor_exact_quotient);
}

OlNumber ol_routine_float_compare(OlLaneBuilder *b, const OlCellUse *use)
{
    static const OlLaneCondition conditions[OL_CELL_COUNT] = {
        [OL_CELL_FLT] = OL_TEST_FLT,
        [OL_CELL_FLE] = OL_TEST_FLE,
        [OL_CELL_FEQ] = OL_TEST_FEQ,
        [OL_CELL_FNE] = OL_TEST_FNE,
    };
    OlLaneTest test = ol_lane_compare(conditions[use->cell], use->in[0].words, use->in[1].words);
    return ol_number_from(b, ol_lane_test(b, test), use->range);
}

/* Of a number that fits a signed index. */
static OlLane index_to_float(OlLaneBuilder *b, OlNumber x)
{
    return ol_lane_unary(b, OL_LANE_TO_FLOAT, ol_number_to_index(b, x));
}

/* Whether x is sure to be a float with no rounding. */
static OlLaneTest converts_exactly(OlLaneBuilder *b, OlNumber x)
{
    return ol_number_fits(b, x, DBL_MANT_DIG + 1, true);
}

/* Whether x is two halves that convert exactly, so that only their sum is rounded. */
static OlLaneTest converts_in_halves(OlLaneBuilder *b, OlNumber x)
{
    return ol_number_fits(b, x, 2 * DBL_MANT_DIG + 1, true);
}

static OlLane halves_to_float(OlLaneBuilder *b, OlNumber x)
{
    if (ol_range_fits(x.range, (OlForm){1, true}))
        return index_to_float(b, x);
    OlLane high = index_to_float(b, ol_number_shift_right(b, x, DBL_MANT_DIG));
    OlLane low = index_to_float(b, ol_number_low_bits(b, x, DBL_MANT_DIG));
    high = ol_lane_binary(b, OL_LANE_FMUL, high, ol_lane_float(b, ldexp(1, DBL_MANT_DIG)));
    return ol_lane_binary(b, OL_LANE_FADD, high, low);
}

static OlNumber convert(OlLaneBuilder *b, const OlCellUse *use)
{
    return real(halves_to_float(b, use->in[0]));
}

OlNumber ol_routine_to_float(OlLaneBuilder *b, const OlCellUse *use)
{
    return ol_routine_or_service(b, use, converts_in_halves(b, use->in[0]), convert);
}

static OlNumber truncate_to_index(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane index = ol_lane_unary(b, OL_LANE_FROM_FLOAT, use->in[0].words);
    const OlRange *range = ol_bounds_of_bits(b->arena, 64, true);
    return ol_use_result(b, use, ol_number_from_index(b, index, range));
}

OlNumber ol_routine_truncate(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane size = ol_lane_unary(b, OL_LANE_FABS, use->in[0].words);
    OlLaneTest small = ol_lane_compare(OL_TEST_FLT, size, ol_lane_float(b, 0x1p63));
    return ol_routine_or_service(b, use, small, truncate_to_index);
}

static OlNumber divide_exact_floats(OlLaneBuilder *b, const OlCellUse *use)
{
    ol_lane_require(b, ol_lane_negated(ol_number_is_zero(b, use->in[1])),
                    ol_use_code(use, OL_REASON_ZERO_DIVISION));
    OlLane x = index_to_float(b, use->in[0]), y = index_to_float(b, use->in[1]);
    return real(ol_lane_binary(b, OL_LANE_FDIV, x, y));
}

static OlNumber scale_down(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane scale = ol_lane_float(b, ldexp(1, -(int)ol_number_exponent(use->in[1])));
    return real(ol_lane_binary(b, OL_LANE_FMUL, halves_to_float(b, use->in[0]), scale));
}

OlNumber ol_routine_true_divide(OlLaneBuilder *b, const OlCellUse *use)
{
    OlNumber x = use->in[0], y = use->in[1];
    /* Scaling is exact as long as the result is not subnormal. */
    if (ol_number_exponent(y) <= -DBL_MIN_EXP)
        return ol_routine_or_service(b, use, converts_in_halves(b, x), scale_down);
    OlLaneTest exact = converts_exactly(b, x);
    exact = ol_test_both(b, exact, converts_exactly(b, y));
    return ol_routine_or_service(b, use, exact, divide_exact_floats);
}

static OlNumber order_floats(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane x = index_to_float(b, use->in[0]), y = use->in[1].words;
    OlLane order = ol_lane_select(b, ol_lane_compare(OL_TEST_FEQ, x, y), ol_lane_float(b, 0), y);
    order = ol_lane_select(b, ol_lane_compare(OL_TEST_FLT, x, y), ol_lane_float(b, -1), order);
    return real(ol_lane_select(b, ol_lane_compare(OL_TEST_FLT, y, x), ol_lane_float(b, 1), order));
}

OlNumber ol_routine_order(OlLaneBuilder *b, const OlCellUse *use)
{
    return ol_routine_or_service(b, use, converts_exactly(b, use->in[0]), order_floats);
}

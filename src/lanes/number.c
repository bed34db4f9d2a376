/* Integers on lanes: their words, sums, constant shifts and comparisons. */
#include "lanes/number.h"

#include "lanes/simplify.h"

/* Making numbers */

OlNumber ol_number_constant(OlLaneBuilder *b, mpz_srcptr integer)
{
    const OlRange *range = ol_range_new(b->arena, integer, integer);
    OlForm form = ol_range_form(range);
    uint64_t *limbs = OL_NEW(b->arena, uint64_t, form.limbs);
    ol_form_store(form, integer, limbs);
    return (OlNumber){ol_lane_limbs(b, limbs, form.limbs, ol_range_length(b, range)), range};
}

OlNumber ol_number_small(OlLaneBuilder *b, int64_t integer)
{
    return ol_number_constant(b, ol_range_of_words(b->arena, integer, integer)->low);
}

OlLane ol_zero_words(OlLaneBuilder *b, uint32_t length)
{
    return ol_lane_filled(b, OL_WORDS_TYPE(length), 0);
}

OlNumber ol_number_from(OlLaneBuilder *b, OlLane words, const OlRange *range)
{
    if (ol_range_is_constant(range))
        return ol_number_constant(b, range->low);
    uint32_t length = ol_range_length(b, range), given = ol_lane_length(b, words);
    if (length < given)
        words = ol_lane_slice(b, words, 0, length);
    else if (length > given)
        words = ol_lane_concat(b, OL_LANES(words, ol_zero_words(b, length - given)));
    return (OlNumber){words, range};
}

OlNumber ol_number_as(OlLaneBuilder *b, OlNumber x, const OlRange *range)
{
    return ol_number_from(b, ol_number_words(b, x, 0, ol_range_length(b, range)), range);
}

OlNumber ol_number_at_least(OlLaneBuilder *b, OlNumber x, int64_t least)
{
    const OlRange *range = ol_bounds_at_least(b->arena, x.range, least);
    return range ? ol_number_as(b, x, range) : ol_number_small(b, least);
}

OlNumber ol_number_limited(OlLaneBuilder *b, OlNumber x, OlForm limit, uint32_t code,
                           const OlRange *range)
{
    if (limit.limbs && !ol_range_fits(x.range, limit))
        ol_lane_require(b, ol_number_fits(b, x, 64 * limit.limbs, limit.is_signed), code);
    return ol_number_as(b, x, range);
}

OlLane ol_number_to_index(OlLaneBuilder *b, OlNumber x)
{
    return ol_lane_unary(b, OL_LANE_TO_INDEX, ol_number_words(b, x, 0, ol_words_for(b, 64)));
}

OlNumber ol_number_from_index(OlLaneBuilder *b, OlLane index, const OlRange *range)
{
    return ol_number_from(b, ol_lane_from_index(b, index, ol_range_length(b, range)), range);
}

/* Taking them apart */

OlLane ol_number_top(OlLaneBuilder *b, OlNumber x)
{
    return ol_lane_slice(b, x.words, ol_number_length(b, x) - 1, 1);
}

OlLane ol_number_sign(OlLaneBuilder *b, OlNumber x)
{
    if (!ol_number_is_signed(x) || mpz_sgn(x.range->high) < 0)
        return ol_lane_word(b, ol_number_is_signed(x) ? UINT64_MAX : 0);
    if (ol_range_bits(x.range) % ol_word_bits(b) == 1)
        return ol_number_top(b, x);
    return ol_lane_binary_with(b, OL_LANE_SHR_SIGNED, ol_number_top(b, x), ol_word_bits(b) - 1);
}

OlLane ol_number_words(OlLaneBuilder *b, OlNumber x, uint32_t from, uint32_t length)
{
    uint32_t own = ol_number_length(b, x);
    uint32_t taken = from < own ? OL_MIN(length, own - from) : 0;
    OlLane part = taken == own ? x.words : ol_lane_slice(b, x.words, from, taken);
    if (taken == length)
        return part;
    OlLane above = ol_lane_splat(b, ol_number_sign(b, x), length - taken);
    return ol_lane_concat(b, OL_LANES(part, above));
}

uint32_t ol_number_exponent(OlNumber x)
{
    bool is_power = ol_range_is_constant(x.range) && mpz_popcount(x.range->low) == 1;
    return is_power ? mpz_scan1(x.range->low, 0) : OL_NONE;
}

/* Arithmetic */

OlLaneRow ol_words_add(OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right)
{
    OlLane carry = ol_lane_carry(b, op == OL_LANE_SUB_ROW);
    uint32_t length = ol_lane_length(b, left);
    if (length <= ol_words_for(b, 64 * ((OL_LANE_MAX_DEMAND - 2) / 3)))
        return ol_lane_row(b, op, left, right, carry);
    uint32_t half = length / 2;
    OlLaneRow low = ol_lane_row(b, op, ol_lane_slice(b, left, 0, half),
                                ol_lane_slice(b, right, 0, half), carry);
    OlLaneRow high = ol_lane_row(b, op, ol_lane_slice(b, left, half, length - half),
                                 ol_lane_slice(b, right, half, length - half), low.out);
    return (OlLaneRow){ol_lane_concat(b, OL_LANES(low.words, high.words)), high.out};
}

static OlNumber add_or_subtract(OlLaneBuilder *b, bool subtracts, OlNumber x, OlNumber y,
                                const OlRange *range)
{
    uint32_t length = ol_range_length(b, range);
    /* The top word of a sum of unsigned numbers is only a carry, which saves lengthening them. */
    bool top_is_carry = !ol_number_is_signed(x) && !ol_number_is_signed(y) &&
                        length == OL_MAX(ol_number_length(b, x), ol_number_length(b, y)) + 1;
    OlLane left = ol_number_words(b, x, 0, length - top_is_carry);
    OlLane right = ol_number_words(b, y, 0, length - top_is_carry);
    if (length == 1)
        return (OlNumber){ol_lane_binary(b, subtracts ? OL_LANE_SUB : OL_LANE_ADD, left, right),
                          range};
    OlLaneRow row = ol_words_add(b, subtracts ? OL_LANE_SUB_ROW : OL_LANE_ADD_ROW, left, right);
    if (!top_is_carry)
        return (OlNumber){row.words, range};
    OlLane carry = ol_lane_unary(b, OL_LANE_CARRY_WORD, row.out);
    OlLane top = ol_lane_binary_with(b, OL_LANE_SUB, carry, subtracts);
    return (OlNumber){ol_lane_concat(b, OL_LANES(row.words, top)), range};
}

OlNumber ol_number_add(OlLaneBuilder *b, OlNumber x, OlNumber y, const OlRange *range)
{
    return add_or_subtract(b, false, x, y,
                           range ? range : ol_bounds_sum(b->arena, x.range, y.range));
}

OlNumber ol_number_subtract(OlLaneBuilder *b, OlNumber x, OlNumber y, const OlRange *range)
{
    return add_or_subtract(b, true, x, y,
                           range ? range : ol_bounds_difference(b->arena, x.range, y.range));
}

OlNumber ol_number_invert_if(OlLaneBuilder *b, OlNumber x, OlLane mask, const OlRange *range)
{
    OlLane words = ol_number_words(b, x, 0, ol_range_length(b, range));
    return (OlNumber){ol_lane_binary(b, OL_LANE_XOR, words, mask), range};
}

OlNumber ol_number_negate_if(OlLaneBuilder *b, OlNumber x, OlLane mask, const OlRange *range)
{
    OlLane inverted = ol_number_invert_if(b, x, mask, range).words;
    if (ol_lane_length(b, inverted) == 1)
        return (OlNumber){ol_lane_binary(b, OL_LANE_SUB, inverted, mask), range};
    OlLaneRow row = ol_lane_row(b, OL_LANE_SUB_ROW, inverted, mask, ol_lane_carry(b, true));
    return (OlNumber){row.words, range};
}

OlNumber ol_number_masked(OlLaneBuilder *b, OlNumber x, OlLane mask)
{
    const OlRange *range = ol_range_hull(b->arena, x.range, ol_range_of_words(b->arena, 0, 0));
    return (OlNumber){ol_lane_binary(b, OL_LANE_AND, x.words, mask), range};
}

OlNumber ol_number_magnitude(OlLaneBuilder *b, OlNumber x)
{
    if (!ol_number_is_signed(x))
        return x;
    return ol_number_negate_if(b, x, ol_number_sign(b, x), ol_bounds_magnitude(b->arena, x.range));
}

OlNumber ol_number_without_sign(OlLaneBuilder *b, OlNumber x)
{
    if (!ol_number_is_signed(x))
        return x;
    const OlRange *range = ol_bounds_of_bits(b->arena, ol_range_bits(x.range) - 1, false);
    return ol_number_invert_if(b, x, ol_number_sign(b, x), range);
}

OlNumber ol_number_shift_left(OlLaneBuilder *b, OlNumber x, uint32_t bits, const OlRange *range)
{
    range = range ? range : ol_bounds_shifted_left(b->arena, x.range, bits, bits);
    uint32_t length = ol_range_length(b, range), skipped = bits / ol_word_bits(b);
    if (skipped >= length)
        return (OlNumber){ol_zero_words(b, length), range};
    OlLane words = ol_number_words(b, x, 0, length - skipped);
    OlLane count = ol_lane_word(b, bits % ol_word_bits(b));
    if (length - skipped == 1)
        words = ol_lane_binary(b, OL_LANE_SHL, words, count);
    else
        words = ol_lane_row(b, OL_LANE_SHL_ROW, words, count, ol_lane_word(b, 0)).words;
    return (OlNumber){ol_lane_concat(b, OL_LANES(ol_zero_words(b, skipped), words)), range};
}

OlNumber ol_number_shift_right(OlLaneBuilder *b, OlNumber x, uint32_t bits)
{
    const OlRange *range = ol_bounds_shifted_right(b->arena, x.range, bits, bits);
    uint32_t length = ol_range_length(b, range), skipped = bits / ol_word_bits(b);
    if (bits % ol_word_bits(b) == 0 || skipped >= ol_number_length(b, x))
        return ol_number_from(b, ol_number_words(b, x, skipped, length), range);
    OlLane count = ol_lane_word(b, bits % ol_word_bits(b));
    if (skipped + 1 == ol_number_length(b, x)) {
        OlLaneOp op = ol_number_is_signed(x) ? OL_LANE_SHR_SIGNED : OL_LANE_SHR;
        return ol_number_from(b, ol_lane_binary(b, op, ol_number_top(b, x), count), range);
    }
    bool has_more = skipped + length < ol_number_length(b, x);
    OlLane words = ol_number_words(b, x, skipped, length + has_more);
    OlLaneRow row = ol_lane_row(b, OL_LANE_SHR_ROW, words, count, ol_number_sign(b, x));
    return ol_number_from(b, row.words, range);
}

OlNumber ol_number_low_bits(OlLaneBuilder *b, OlNumber x, uint32_t bits)
{
    if (!ol_number_is_signed(x) && ol_range_bits(x.range) <= bits)
        return x;
    uint32_t whole = bits / ol_word_bits(b), rest = bits % ol_word_bits(b);
    OlLane top = OL_NONE;
    if (rest || !whole)
        top = ol_lane_binary_with(b, OL_LANE_AND, ol_number_words(b, x, whole, 1),
                                  (int64_t)((UINT64_C(1) << rest) - 1));
    return (OlNumber){ol_lane_concat(b, OL_LANES(ol_number_words(b, x, 0, whole), top)),
                      ol_bounds_of_bits(b->arena, bits, false)};
}

OlNumber ol_number_select(OlLaneBuilder *b, OlLaneTest test, OlNumber yes, OlNumber no,
                          const OlRange *range)
{
    uint32_t length = ol_range_length(b, range);
    OlLane first = ol_number_words(b, yes, 0, length), second = ol_number_words(b, no, 0, length);
    return (OlNumber){ol_lane_select(b, test, first, second), range};
}

/* Tests */

OlLaneTest ol_test_constant(OlLaneBuilder *b, bool holds)
{
    return ol_lane_compare_with(b, OL_TEST_NE, ol_lane_word(b, holds), 0);
}

OlLaneTest ol_test_both(OlLaneBuilder *b, OlLaneTest first, OlLaneTest second)
{
    if (ol_lane_always(b, first, true))
        return second;
    if (ol_lane_always(b, second, true))
        return first;
    OlLane one = ol_lane_test(b, first), other = ol_lane_test(b, second);
    return ol_lane_compare_with(b, OL_TEST_NE, ol_lane_binary(b, OL_LANE_AND, one, other), 0);
}

static OlLaneTest all_zero(OlLaneBuilder *b, OlLane words)
{
    return ol_lane_compare_with(b, OL_TEST_EQ, ol_lane_unary(b, OL_LANE_REDUCE_OR, words), 0);
}

OlLaneTest ol_number_is_negative(OlLaneBuilder *b, OlNumber x)
{
    if (!ol_number_is_signed(x) || mpz_sgn(x.range->high) < 0)
        return ol_test_constant(b, ol_number_is_signed(x));
    return ol_lane_compare_with(b, OL_TEST_LT, ol_number_top(b, x), 0);
}

OlLaneTest ol_number_is_zero(OlLaneBuilder *b, OlNumber x)
{
    return ol_range_holds_word(x.range, 0) ? all_zero(b, x.words) : ol_test_constant(b, false);
}

static bool is_constant_zero(OlNumber x)
{
    return mpz_sgn(x.range->low) == 0 && mpz_sgn(x.range->high) == 0;
}

OlLaneTest ol_number_less(OlLaneBuilder *b, OlNumber x, OlNumber y)
{
    bool always = mpz_cmp(x.range->high, y.range->low) < 0;
    if (always || mpz_cmp(x.range->low, y.range->high) >= 0)
        return ol_test_constant(b, always);
    const OlRange *both = ol_range_hull(b->arena, x.range, y.range);
    if (ol_range_length(b, both) == 1)
        return ol_lane_compare(ol_range_is_signed(both) ? OL_TEST_LT : OL_TEST_ULT, x.words,
                               y.words);
    if (is_constant_zero(y))
        return ol_number_is_negative(b, x);
    if (is_constant_zero(x) && !ol_number_is_signed(y))
        return ol_lane_negated(ol_number_is_zero(b, y));
    return ol_number_is_negative(b, ol_number_subtract(b, x, y, NULL));
}

static OlLaneTest same_words(OlLaneBuilder *b, OlLane left, OlLane right)
{
    if (ol_lane_length(b, left) == 1)
        return ol_lane_compare(OL_TEST_EQ, left, right);
    return all_zero(b, ol_lane_binary(b, OL_LANE_XOR, left, right));
}

OlLaneTest ol_number_equal(OlLaneBuilder *b, OlNumber x, OlNumber y)
{
    if (!ol_range_meet(b->arena, x.range, y.range))
        return ol_test_constant(b, false);
    uint32_t length = ol_range_length(b, ol_range_hull(b->arena, x.range, y.range));
    OlLane left = ol_number_words(b, x, 0, length);
    return same_words(b, left, ol_number_words(b, y, 0, length));
}

OlLaneTest ol_number_fits(OlLaneBuilder *b, OlNumber x, uint32_t bits, bool is_signed)
{
    if (!is_signed && ol_range_bits(x.range) <= bits + ol_number_is_signed(x))
        return ol_lane_negated(ol_number_is_negative(b, x));
    if (is_signed && ol_range_bits(x.range) + !ol_number_is_signed(x) <= bits)
        return ol_test_constant(b, true);
    if (!is_signed || !ol_number_is_signed(x))
        return ol_number_is_zero(b, ol_number_shift_right(b, x, bits - is_signed));
    /* Everything above the bits must repeat their sign. */
    OlNumber above = ol_number_shift_right(b, x, bits);
    OlLane last = ol_number_words(b, x, (bits - 1) / ol_word_bits(b), 1);
    last = ol_lane_binary_with(b, OL_LANE_SHL, last, -bits % ol_word_bits(b));
    return same_words(b, above.words,
                      ol_lane_binary_with(b, OL_LANE_SHR_SIGNED, last, ol_word_bits(b) - 1));
}

/* Division by a divisor that is constant or prepared, through multiplication.
 *
 * Barrett's method multiplies the dividend's top words by a reciprocal. With one guard word on
 * each, the product is the quotient and one word of its fraction, and falls short by only a few
 * units of that word. So unless the fraction is nearly 1 the quotient is exact, and the remainder
 * needs only a truncated product and no comparison. */
#include "lanes/divide.h"
#include "lanes/product.h"

/* Past these lengths the rows are too many to unroll, and long division does fewer products. */
enum { LONGEST_DIVISOR = 9, LONGEST_RECIPROCAL = 12 };

static uint32_t reciprocal_length(uint32_t dividend_length, uint32_t divisor_length)
{
    return dividend_length - divisor_length + 2;
}

/* The fewest words that a usable divisor fills. A top word with only a few bits in its range comes
 * from the carry of a sum, and is most often zero. */
static uint32_t least_length(const OlLaneBuilder *b, const OlRange *positive)
{
    uint32_t bits = ol_range_bits(positive), spare = OL_MIN(ol_word_bits(b) / 8, bits - 1);
    return ol_words_for(b, OL_MAX(bits - spare, mpz_sizeinbase(positive->low, 2)));
}

const OlRange *ol_usable_divisors(OlLaneBuilder *b, const OlRange *range)
{
    const OlRange *positive = ol_bounds_at_least(b->arena, range, 1);
    if (!positive)
        return NULL;
    mpz_ptr least = ol_arena_integer(b->arena);
    mpz_setbit(least, (least_length(b, positive) - 1) * ol_word_bits(b));
    return ol_range_meet(b->arena, positive, ol_range_new(b->arena, least, positive->high));
}

static uint32_t filled_words(const OlLaneBuilder *b, const OlRange *usable)
{
    return ol_words_for(b, mpz_sizeinbase(usable->low, 2));
}

/* A hoisted RECIPROCAL may meet any words at all, and must still come to an end. */
static OlNumber force_usable(OlLaneBuilder *b, OlNumber m, const OlRange *usable)
{
    uint32_t length = ol_range_length(b, usable), filled = filled_words(b, usable);
    OlLane high = ol_number_words(b, m, filled - 1, length - filled + 1);
    OlLaneTest empty =
        ol_lane_compare_with(b, OL_TEST_EQ, ol_lane_unary(b, OL_LANE_REDUCE_OR, high), 0);
    OlLane word = ol_lane_select(b, empty, ol_lane_word(b, 1), ol_lane_slice(b, high, 0, 1));
    OlLane below = ol_number_words(b, m, 0, filled - 1);
    OlLane above = ol_lane_slice(b, high, 1, length - filled);
    return (OlNumber){ol_lane_concat(b, OL_LANES(below, word, above)), usable};
}

const OlDivisor *ol_prepare_divisor(OlLaneBuilder *b, OlNumber m, uint32_t dividend_length)
{
    const OlRange *usable = ol_usable_divisors(b, m.range);
    if (!usable)
        return NULL;
    uint32_t n = ol_range_length(b, usable);
    uint32_t length = reciprocal_length(dividend_length, filled_words(b, usable));
    if (dividend_length < OL_MAX(n, 2) || n > LONGEST_DIVISOR || length > LONGEST_RECIPROCAL)
        return NULL;
    OlNumber value = force_usable(b, m, usable), reciprocal;
    const OlRange *scale = ol_range_of_length(b, dividend_length + 1);
    if (ol_range_is_constant(usable))
        reciprocal = ol_number_constant(b, ol_bounds_quotient(b->arena, scale, usable)->high);
    else
        reciprocal = ol_divide_long(b, ol_number_constant(b, scale->high), value, false).quotient;
    OlLaneTest too_low = ol_number_less(b, m, ol_number_constant(b, usable->low));
    OlDivisor *divisor = OL_NEW(b->arena, OlDivisor, 1);
    *divisor = (OlDivisor){value, ol_number_words(b, reciprocal, 0, length), dividend_length,
                           ol_lane_test(b, ol_lane_negated(too_low))};
    return divisor;
}

OlDivided ol_divide_barrett(OlLaneBuilder *b, OlNumber x, const OlDivisor *divisor,
                            bool wants_quotient)
{
    OlLane m = divisor->value.words;
    uint32_t n = ol_lane_length(b, m), length = OL_MAX(ol_number_length(b, x), n);
    uint32_t filled = filled_words(b, divisor->value.range);
    uint32_t dropped = filled > 2 ? filled - 2 : 0, used = reciprocal_length(length, filled);
    OlLane reciprocal =
        ol_lane_slice(b, divisor->reciprocal, divisor->dividend_length - length, used);
    /* The column of the fraction, which is followed by the quotient's digits. */
    uint32_t point = length - dropped, digits = wants_quotient ? used - 1 : OL_MIN(used - 1, n);
    OlLane estimate = ol_product_columns(b, ol_number_words(b, x, dropped, length - dropped),
                                         reciprocal, point - 1, point + 1 + digits);
    OlLane fraction = ol_lane_slice(b, estimate, 1, 1);
    OlLane quotient = ol_lane_slice(b, estimate, 2, digits);
    OlLane remainder = ol_product_subtract(b, ol_number_words(b, x, 0, n), m, quotient);

    /* In doubt, the remainder is close to m, so the sign of their difference decides. */
    int64_t shortfall = used + 4;
    OlLaneIf doubt =
        ol_lane_if_rarely(b, ol_lane_compare_with(b, OL_TEST_UGE, fraction, -shortfall),
                          OL_CARRIED(&quotient, &remainder));
    OlLane less = ol_words_add(b, OL_LANE_SUB_ROW, remainder, m).words;
    OlLaneTest reached = ol_lane_compare_with(b, OL_TEST_GE, ol_lane_slice(b, less, n - 1, 1), 0);
    remainder = ol_lane_select(b, reached, less, remainder);
    if (wants_quotient) {
        OlLane one =
            ol_lane_concat(b, OL_LANES(ol_lane_test(b, reached), ol_zero_words(b, digits - 1)));
        quotient = ol_words_add(b, OL_LANE_ADD_ROW, quotient, one).words;
    }
    ol_lane_end_if(b, &doubt);
    return ol_divided_from(b, x, divisor->value, quotient, remainder);
}

/* With s = W + floor(log2 m), either x * ceil(2^s / m) or (x + 1) * floor(2^s / m) has the quotient
 * above bit s (Robison, "N-bit unsigned division via N-bit multiply-add"). */
OlDivided ol_divide_word_by_constant(OlLaneBuilder *b, OlNumber x, OlNumber m)
{
    uint64_t divisor = mpz_get_ui(m.range->low), shift = ol_range_bits(m.range) - 1;
    __uint128_t scale = (__uint128_t)1 << (ol_word_bits(b) + shift);
    uint64_t below = scale / divisor, excess = divisor - scale % divisor;
    OlLane high;
    if ((__uint128_t)excess * mpz_get_ui(x.range->high) < scale) {
        high = ol_lane_binary(b, OL_LANE_MUL_HIGH, x.words, ol_lane_word(b, below + 1));
    } else {
        OlLane factor = ol_lane_word(b, below);
        high = ol_lane_row(b, OL_LANE_MUL_ROW, x.words, factor, factor).out;
    }
    OlLane quotient = ol_lane_binary_with(b, OL_LANE_SHR, high, (int64_t)shift);
    return ol_divided_from(b, x, m, quotient, ol_product_subtract(b, x.words, m.words, quotient));
}

/* Short cuts to a remainder */

OlNumber ol_reduce_nearby(OlLaneBuilder *b, OlNumber x, OlNumber m, const OlRange *range)
{
    OlNumber raised = x;
    if (ol_number_is_signed(x))
        raised = ol_number_add(b, x, ol_number_masked(b, m, ol_number_sign(b, x)), range);
    /* By a variable m, a signed x is taken for a difference of residues, which is below m. */
    if (mpz_cmp(x.range->high, m.range->low) < 0 ||
        (ol_number_is_signed(x) && !ol_range_is_constant(m.range)))
        return raised;
    OlNumber lowered = ol_number_subtract(b, x, m, NULL);
    return ol_number_select(b, ol_number_is_negative(b, lowered), raised, lowered, range);
}

/* A modulus 2^bits - offset, so that 2^bits can be replaced by offset. */
typedef struct {
    uint32_t bits;
    OlNumber offset;
} Special;

static OlNumber fold_at(OlLaneBuilder *b, OlNumber x, Special m, uint32_t split)
{
    OlNumber factor = ol_number_shift_left(b, m.offset, split - m.bits, NULL);
    OlNumber low = ol_number_low_bits(b, x, split);
    return ol_number_accumulate(b, false, low, ol_number_shift_right(b, x, split), factor, NULL);
}

/* A fold that leaves a value in [-m, 2m), with the correction built in. Where the high part is not
 * negative it adds one offset more, and keeps it if that carries out: that subtracts m. Where the
 * high part is negative, a borrow calls for adding m, which is also the removal of one offset. */
static OlNumber fold_last(OlLaneBuilder *b, OlNumber x, Special m)
{
    OlNumber high = ol_number_shift_right(b, x, m.bits);
    OlNumber sign = ol_number_shift_right(b, high, ol_range_bits(high.range));
    high = ol_number_add(b, high, ol_number_add(b, sign, ol_number_small(b, 1), NULL), NULL);
    OlNumber low = ol_number_low_bits(b, x, m.bits);
    OlNumber sum = ol_number_add(b, low, ol_number_multiply(b, high, m.offset, NULL), NULL);
    OlLaneTest removes = ol_number_equal(b, ol_number_shift_right(b, sum, m.bits), sign);
    OlNumber zero = ol_number_small(b, 0);
    OlNumber removed = ol_number_select(b, removes, m.offset, zero,
                                        ol_range_hull(b->arena, m.offset.range, zero.range));
    const OlRange *whole_words = ol_range_of_length(b, ol_words_for(b, m.bits));
    return ol_number_low_bits(b, ol_number_subtract(b, sum, removed, whole_words), m.bits);
}

static OlNumber fold(OlLaneBuilder *b, OlNumber x, Special m)
{
    /* A split between words needs no shift, if the offset does not grow longer for it. */
    uint32_t aligned = ol_words_for(b, m.bits) * ol_word_bits(b);
    uint32_t offset_bits = ol_range_bits(m.offset.range), gap = aligned - m.bits;
    bool aligns = ol_words_for(b, offset_bits + gap) == ol_words_for(b, offset_bits);
    /* The last fold needs (high + 1) * offset to be no more than m. */
    while (ol_range_bits(x.range) + offset_bits + 1 > 2 * m.bits) {
        bool far = aligns && ol_range_bits(x.range) > aligned + ol_word_bits(b);
        x = fold_at(b, x, m, far ? aligned : m.bits);
    }
    /* Two long rows cost more than one and a short one. */
    if (ol_range_bits(x.range) > aligned + ol_word_bits(b))
        x = fold_at(b, x, m, aligns ? aligned : m.bits);
    return fold_last(b, x, m);
}

static bool is_nearby(OlLaneBuilder *b, OlNumber x, OlNumber m)
{
    const OlRange *quotients = ol_bounds_quotient(b->arena, x.range, m.range);
    return ol_range_within(quotients, ol_range_of_words(b->arena, -1, 1));
}

static bool is_special(OlLaneBuilder *b, OlNumber m, Special *special)
{
    mpz_ptr offset = ol_arena_integer(b->arena);
    special->bits = ol_range_bits(m.range);
    mpz_setbit(offset, special->bits);
    mpz_sub(offset, offset, m.range->low);
    special->offset = ol_number_constant(b, offset);
    return 2 * mpz_sizeinbase(offset, 2) <= special->bits;
}

bool ol_reduce_quickly(OlLaneBuilder *b, OlNumber x, OlNumber m, OlNumber *remainder)
{
    const OlRange *residues = ol_bounds_remainder(b->arena, x.range, m.range);
    Special special;
    if (!is_nearby(b, x, m) && ol_number_length(b, x) > 1 && is_special(b, m, &special) &&
        ol_range_bits(x.range) <= 4 * special.bits) {
        if (ol_number_length(b, m) > 1) {
            *remainder = ol_number_as(b, fold(b, x, special), residues);
            return true;
        }
        /* For a word, Barrett's method beats a second fold. */
        x = fold_at(b, x, special, special.bits);
    }
    if (!is_nearby(b, x, m))
        return false;
    *remainder = ol_reduce_nearby(b, x, m, residues);
    return true;
}

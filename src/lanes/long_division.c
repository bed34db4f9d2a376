/* Division by a divisor known only at run time.
 *
 * Long division is Knuth's Algorithm D (The Art of Computer Programming, 4.3.1) as one loop over
 * the quotient's digits. The divisor is shifted up, by whole words too, until its top bit is set,
 * so the remainder always fills the same n words and stays in registers. The dividend waits in the
 * frame above n zeros, which stand for that shift by words. Leading zero digits are skipped, so the
 * time taken follows the operands' true lengths rather than their forms. */
#include "lanes/divide.h"

OlDivided ol_divided_from(OlLaneBuilder *b, OlNumber x, OlNumber m, OlLane quotient,
                          OlLane remainder)
{
    return (OlDivided){
        ol_number_from(b, quotient, ol_bounds_quotient(b->arena, x.range, m.range)),
        ol_number_from(b, remainder, ol_bounds_remainder(b->arena, x.range, m.range))};
}

static OlLane word_at(OlLaneBuilder *b, OlLanePlace place, OlLane index)
{
    return ol_lane_load(b, ol_lane_indexed(b, place, index), OL_WORDS_TYPE(1));
}

static OlLane from_top(OlLaneBuilder *b, OlLane words, uint32_t depth)
{
    return ol_lane_slice(b, words, ol_lane_length(b, words) - 1 - depth, 1);
}

/* Puts words in the frame above some zeros, with room for one more. */
static OlLanePlace store_above_zeros(OlLaneBuilder *b, OlLane words, uint32_t zeros)
{
    OlLanePlace place = ol_lane_scratch(b, zeros + ol_lane_length(b, words) + 1);
    ol_lane_store(b, place, ol_zero_words(b, zeros));
    ol_lane_store(b, ol_lane_offset(b, place, zeros), words);
    return place;
}

typedef struct {
    OlLane words; /* with the top bit set */
    OlLane top;   /* the index of the highest word in use before the shift */
    OlLane shift; /* the bits by which it moved, beyond whole words */
} Normalised;

static Normalised normalise(OlLaneBuilder *b, OlNumber m)
{
    uint32_t length = ol_number_length(b, m);
    Normalised divisor = {.words = m.words, .top = ol_lane_index(b, length - 1)};
    if (ol_words_for(b, mpz_sizeinbase(m.range->low, 2)) < length) {
        OlLaneTest is_short = ol_lane_compare_with(b, OL_TEST_EQ, ol_number_top(b, m), 0);
        OlLaneIf shorter = ol_lane_if(b, is_short, OL_CARRIED(&divisor.words, &divisor.top));
        OlLanePlace place = store_above_zeros(b, m.words, length - 1);
        OlLaneLoop search = ol_lane_loop(b, OL_CARRIED(&divisor.top));
        divisor.top = ol_lane_binary_with(b, OL_LANE_SUB, divisor.top, 1);
        OlLane word = word_at(b, ol_lane_offset(b, place, length - 1), divisor.top);
        ol_lane_while(b, &search, ol_lane_compare_with(b, OL_TEST_EQ, word, 0));
        ol_lane_end_loop(b, &search);
        place = ol_lane_indexed(b, place, divisor.top);
        divisor.words = ol_lane_load(b, place, OL_WORDS_TYPE(length));
        ol_lane_end_if(b, &shorter);
    }
    divisor.shift = ol_lane_unary(b, OL_LANE_LEADING_ZEROS, from_top(b, divisor.words, 0));
    divisor.words =
        ol_lane_row(b, OL_LANE_SHL_ROW, divisor.words, divisor.shift, ol_lane_word(b, 0)).words;
    return divisor;
}

/* The next digit of (top : low) / divisor: never too low, and rarely too high. */
static OlLane estimate_digit(OlLaneBuilder *b, OlLane top, OlLane low, OlLane divisor)
{
    OlLane leading = from_top(b, divisor, 0), digit = OL_NONE;
    OlLaneTest overflows = ol_lane_compare(OL_TEST_EQ, top, leading);
    OlLaneIf highest = ol_lane_if_rarely(b, overflows, OL_CARRIED(&digit));
    digit = ol_lane_word(b, UINT64_MAX);
    ol_lane_else(b, &highest);
    OlLaneRow first = ol_lane_row(b, OL_LANE_DIV_ROW, from_top(b, low, 0), leading, top);
    OlLane owed = ol_lane_binary(b, OL_LANE_MUL_HIGH, first.words, from_top(b, divisor, 1));
    digit = ol_lane_select(b, ol_lane_compare(OL_TEST_UGT, owed, first.out),
                           ol_lane_binary_with(b, OL_LANE_SUB, first.words, 1), first.words);
    ol_lane_end_if(b, &highest);
    return digit;
}

/* Brings a word down into the remainder, and gives the quotient's digit. */
static OlLane divide_step(OlLaneBuilder *b, OlLane *remainder, OlLane next, OlLane divisor)
{
    uint32_t length = ol_lane_length(b, divisor);
    OlLane top = from_top(b, *remainder, 0);
    OlLane low = ol_lane_concat(b, OL_LANES(next, ol_lane_slice(b, *remainder, 0, length - 1)));
    OlLane digit = estimate_digit(b, top, low, divisor);
    OlLaneRow row =
        ol_lane_row_onto(b, OL_LANE_MUL_SUB_ROW, divisor, digit, ol_lane_word(b, 0), low);
    *remainder = row.words;

    OlLaneTest overdrawn = ol_lane_compare(OL_TEST_NE, top, row.out);
    OlLaneIf repair = ol_lane_if_rarely(b, overdrawn, OL_CARRIED(remainder, &digit));
    OlLaneLoop again = ol_lane_loop(b, OL_CARRIED(remainder, &digit, &top));
    OlLaneRow sum = ol_words_add(b, OL_LANE_ADD_ROW, *remainder, divisor);
    *remainder = sum.words;
    digit = ol_lane_binary_with(b, OL_LANE_SUB, digit, 1);
    top = ol_lane_binary(b, OL_LANE_ADD, top, ol_lane_unary(b, OL_LANE_CARRY_WORD, sum.out));
    ol_lane_while(b, &again, ol_lane_compare(OL_TEST_NE, top, row.out));
    ol_lane_end_loop(b, &again);
    ol_lane_end_if(b, &repair);
    return digit;
}

/* The index of the dividend's word that tops the first remainder: the lowest, down to the divisor's
 * top, at which that remainder is sure to be below the divisor. */
static OlLane first_top(OlLaneBuilder *b, OlLanePlace dividend, uint32_t length, OlLane spill,
                        Normalised divisor)
{
    OlLane top = ol_lane_index(b, length), leading = from_top(b, divisor.words, 0);
    OlLaneLoop search = ol_lane_loop(b, OL_CARRIED(&top, &spill));
    ol_lane_while(b, &search, ol_lane_compare_with(b, OL_TEST_EQ, spill, 0));
    ol_lane_while(b, &search, ol_lane_compare(OL_TEST_GT, top, divisor.top));
    OlLane below = ol_lane_binary_with(b, OL_LANE_SUB, top, 1);
    spill = word_at(b, dividend, below);
    ol_lane_while(b, &search, ol_lane_compare(OL_TEST_ULT, spill, leading));
    top = below;
    ol_lane_end_loop(b, &search);
    return top;
}

static OlLane denormalise(OlLaneBuilder *b, OlLane remainder, Normalised divisor)
{
    uint32_t length = ol_lane_length(b, remainder);
    remainder = ol_lane_row(b, OL_LANE_SHR_ROW, remainder, divisor.shift, ol_lane_word(b, 0)).words;
    OlLaneTest was_short = ol_lane_compare_with(b, OL_TEST_NE, divisor.top, length - 1);
    OlLaneIf shorter = ol_lane_if(b, was_short, OL_CARRIED(&remainder));
    OlLanePlace place = ol_lane_scratch(b, 2 * length - 1);
    ol_lane_store(b, place, remainder);
    ol_lane_store(b, ol_lane_offset(b, place, length), ol_zero_words(b, length - 1));
    OlLane start = ol_lane_binary(b, OL_LANE_SUB, ol_lane_index(b, length - 1), divisor.top);
    remainder = ol_lane_load(b, ol_lane_indexed(b, place, start), OL_WORDS_TYPE(length));
    ol_lane_end_if(b, &shorter);
    return remainder;
}

static OlDivided divide_by_words(OlLaneBuilder *b, OlNumber x, OlNumber m, bool wants_remainder)
{
    uint32_t n = ol_number_length(b, m), length = OL_MAX(ol_number_length(b, x), n - 1);
    Normalised divisor = normalise(b, m);
    OlLaneRow shifted = ol_lane_row(b, OL_LANE_SHL_ROW, ol_number_words(b, x, 0, length),
                                    divisor.shift, ol_lane_word(b, 0));
    OlLanePlace padded = store_above_zeros(b, shifted.words, n);
    ol_lane_store(b, ol_lane_offset(b, padded, n + length), shifted.out);
    OlLane top = first_top(b, ol_lane_offset(b, padded, n), length, shifted.out, divisor);
    OlLane remainder =
        ol_lane_load(b, ol_lane_indexed(b, ol_lane_offset(b, padded, 1), top), OL_WORDS_TYPE(n));

    /* Each digit replaces the word that was brought down for it, so the quotient starts just
     * above the divisor's top. */
    OlLaneLoop digits =
        ol_lane_count_down(b, top, divisor.top, ol_lane_index(b, 1), OL_CARRIED(&remainder));
    OlLanePlace place = ol_lane_indexed(b, padded, digits.counter);
    OlLane next = ol_lane_load(b, place, OL_WORDS_TYPE(1));
    ol_lane_store(b, place, divide_step(b, &remainder, next, divisor.words));
    ol_lane_end_loop(b, &digits);

    OlLanePlace above = ol_lane_offset(b, padded, 1);
    ol_lane_store(b, ol_lane_indexed(b, above, top), ol_zero_words(b, n));
    OlLane quotient =
        ol_lane_load(b, ol_lane_indexed(b, above, divisor.top), OL_WORDS_TYPE(length));
    if (wants_remainder)
        remainder = denormalise(b, remainder, divisor);
    return ol_divided_from(b, x, m, quotient, remainder);
}

OlDivided ol_divide_long(OlLaneBuilder *b, OlNumber x, OlNumber m, bool wants_remainder)
{
    if (ol_number_length(b, m) > 1)
        return divide_by_words(b, x, m, wants_remainder);
    if (ol_number_length(b, x) == 1) {
        OlLane quotient = ol_lane_binary(b, OL_LANE_DIV, x.words, m.words);
        return ol_divided_from(b, x, m, quotient, ol_lane_binary(b, OL_LANE_REM, x.words, m.words));
    }
    /* A product of two residues has a top word below the divisor, which saves one division. */
    OlLane top = ol_number_top(b, x), leading = ol_lane_word(b, 0);
    OlLaneTest too_high = ol_lane_compare(OL_TEST_UGE, top, m.words);
    OlLaneIf longer = ol_lane_if(b, too_high, OL_CARRIED(&top, &leading));
    leading = ol_lane_binary(b, OL_LANE_DIV, top, m.words);
    top = ol_lane_binary(b, OL_LANE_REM, top, m.words);
    ol_lane_end_if(b, &longer);
    OlLane rest = ol_lane_slice(b, x.words, 0, ol_number_length(b, x) - 1);
    OlLaneRow row = ol_lane_row(b, OL_LANE_DIV_ROW, rest, m.words, top);
    return ol_divided_from(b, x, m, ol_lane_concat(b, OL_LANES(row.words, leading)), row.out);
}

/* The two words of x and of m from the highest that either uses, and a mask that is zero if nothing
 * lies below them. A chain of branches finds them: lengths change seldom, so it predicts well. */
enum { X_HIGH, X_LOW, M_HIGH, M_LOW, INEXACT, LEADING_COUNT };

static void find_leading_words(OlLaneBuilder *b, OlNumber x, OlNumber m, OlLane *found)
{
    uint32_t join = ol_lane_block(b, false);
    for (uint32_t i = 0; i < LEADING_COUNT; i++)
        found[i] = ol_lane_parameter(b, join, OL_WORDS_TYPE(1));
    for (uint32_t i = OL_MAX(ol_number_length(b, x), ol_number_length(b, m)) - 1; i > 0; i--) {
        OlLane x_high = ol_number_words(b, x, i, 1), m_high = ol_number_words(b, m, i, 1);
        OlLane either = ol_lane_binary(b, OL_LANE_OR, x_high, m_high);
        OlLaneIf used = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, either, 0), NULL, 0);
        OlLane x_low = ol_number_words(b, x, i - 1, 1), m_low = ol_number_words(b, m, i - 1, 1);
        ol_lane_jump(b, join, OL_LANES(x_high, x_low, m_high, m_low, ol_lane_word(b, UINT64_MAX)));
        ol_lane_end_if(b, &used);
    }
    OlLane zero = ol_lane_word(b, 0), x_last = ol_number_words(b, x, 0, 1);
    ol_lane_jump(b, join, OL_LANES(x_last, zero, ol_number_words(b, m, 0, 1), zero, zero));
    ol_lane_enter(b, join);
}

static OlLane leading_bits(OlLaneBuilder *b, OlLane high, OlLane low, OlLane shift)
{
    OlLane both = ol_lane_concat(b, OL_LANES(low, high));
    return from_top(b, ol_lane_row(b, OL_LANE_SHL_ROW, both, shift, ol_lane_word(b, 0)).words, 0);
}

/* With u and v the leading bits, x / m lies between u / (v + 1) and (u + 1) / v. Both ends round
 * down to u / v when u % v is at least that quotient. */
OlLaneTest ol_guess_quotient(OlLaneBuilder *b, OlNumber x, OlNumber m, OlLane *quotient)
{
    OlLane found[LEADING_COUNT];
    find_leading_words(b, x, m, found);
    OlLane either = ol_lane_binary(b, OL_LANE_OR, found[X_HIGH], found[M_HIGH]);
    OlLane shift = ol_lane_unary(b, OL_LANE_LEADING_ZEROS, either);
    OlLane u = leading_bits(b, found[X_HIGH], found[X_LOW], shift);
    OlLane v = leading_bits(b, found[M_HIGH], found[M_LOW], shift);
    *quotient = ol_lane_binary(b, OL_LANE_DIV, u, v);
    OlLane margin = ol_lane_binary(b, OL_LANE_AND, *quotient, found[INEXACT]);
    OlLaneTest sure = ol_lane_compare(OL_TEST_UGE, ol_lane_binary(b, OL_LANE_REM, u, v), margin);
    OlLane x_sign = ol_number_sign(b, x);
    OlLane signs = ol_lane_binary(b, OL_LANE_OR, x_sign, ol_number_sign(b, m));
    return ol_test_both(b, sure, ol_lane_compare(OL_TEST_UGT, v, signs));
}

/* Long division of blocks: Knuth's Algorithm D (The Art of Computer Programming, 4.3.1), with each
 * digit found from a reciprocal of the divisor's top two words, after Möller and Granlund,
 * "Improved division by invariant integers" (2011).
 *
 * The dividend is shifted into a work row. Each digit replaces the top word that it has cleared, so
 * the row ends as the remainder with the quotient above it. */
#include "lanes/big/quotients.h"

static OlLane top_two(OlLaneBuilder *b, OlRow row)
{
    return ol_lane_load(b, ol_row_place(b, row.at, ol_plus(b, row.count, -2)), OL_WORDS_TYPE(2));
}

static OlLane low(OlLaneBuilder *b, OlLane pair)
{
    return ol_lane_slice(b, pair, 0, 1);
}

static OlLane high(OlLaneBuilder *b, OlLane pair)
{
    return ol_lane_slice(b, pair, 1, 1);
}

static OlLane double_product(OlLaneBuilder *b, OlLane x, OlLane y)
{
    OlLaneRow row = ol_lane_row(b, OL_LANE_MUL_ROW, x, y, ol_lane_word(b, 0));
    return ol_lane_concat(b, OL_LANES(row.words, row.out));
}

/* With B = 2^W, the greatest v for which (B + v) * d < B^3. The top word's own is a few too high.
 */
static OlLane reciprocal_of(OlLaneBuilder *b, OlLane d)
{
    OlLane inverted = ol_lane_binary_with(b, OL_LANE_XOR, high(b, d), -1);
    OlLane v =
        ol_lane_row(b, OL_LANE_DIV_ROW, ol_lane_word(b, UINT64_MAX), high(b, d), inverted).words;
    OlLaneLoop search = ol_lane_loop(b, OL_CARRIED(&v));
    OlLane upper = ol_lane_slice(b, double_product(b, d, v), 1, 2);
    OlLane carry = ol_words_add(b, OL_LANE_ADD_ROW, upper, d).out;
    ol_lane_while(b, &search, ol_is_set(b, ol_lane_unary(b, OL_LANE_CARRY_WORD, carry)));
    v = ol_plus(b, v, -1);
    ol_lane_end_loop(b, &search);
    return v;
}

static void build_prepare(OlLaneBuilder *b, const OlLane *in)
{
    OlRow m = ol_block_row(b, in[0]);
    OlLane limbs = ol_plus(b, ol_words_in_limbs(b, m.count), (OL_DIVISOR_ROW - OL_BLOCK_LIMBS) / 8);
    OlLane prepared = ol_block_new(b, limbs);
    if (ol_word_bits(b) < 64)
        m = ol_row_trimmed(b, m);
    ol_block_write(b, prepared, OL_DIVISOR_WORDS, m.count);
    OlLane shift = ol_lane_word(b, 0);
    OlLaneIf several =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_GT, m.count, 1), OL_CARRIED(&shift));
    OlRow shifted = {ol_plus(b, prepared, OL_DIVISOR_ROW), m.count};
    shift = ol_lane_unary(b, OL_LANE_LEADING_ZEROS, high(b, top_two(b, m)));
    ol_row_by_word(b, OL_STREAM_SHL, shifted.at, m, shift);
    OlLane reciprocal = reciprocal_of(b, top_two(b, shifted));
    ol_lane_store(b, ol_lane_heap(prepared, OL_DIVISOR_RECIPROCAL), reciprocal);
    ol_lane_end_if(b, &several);
    ol_lane_store(b, ol_lane_heap(prepared, OL_DIVISOR_SHIFT), shift);
    ol_lane_return(b, OL_LANES(prepared));
}

static const OlLibraryFunction prepare = {"prepare_divisor", "i", "i", build_prepare};

OlLane ol_block_prepare(OlLaneBuilder *b, OlLane m)
{
    return ol_library_call(b, &prepare, OL_LANES(m));
}

/* The three words u over d, where the top word of u is below that of d; rarely one too high. */
static OlLane three_by_two(OlLaneBuilder *b, OlLane u, OlLane d, OlLane reciprocal)
{
    OlLane upper = ol_lane_slice(b, u, 1, 2), zero = ol_lane_word(b, 0);
    OlLane estimate = double_product(b, high(b, upper), reciprocal);
    estimate = ol_words_add(b, OL_LANE_ADD_ROW, estimate, upper).words;
    OlLane digit = high(b, estimate);
    OlLane rest = ol_words_add(b, OL_LANE_SUB_ROW, ol_lane_slice(b, u, 0, 2), d).words;
    OlLane taken = ol_lane_row(b, OL_LANE_MUL_ROW, d, digit, zero).words;
    rest = ol_words_add(b, OL_LANE_SUB_ROW, rest, taken).words;
    OlLane fits = ol_lane_test(b, ol_lane_compare(OL_TEST_ULT, high(b, rest), low(b, estimate)));
    OlLane restored = ol_lane_binary(b, OL_LANE_AND, d, ol_plus(b, fits, -1));
    rest = ol_words_add(b, OL_LANE_ADD_ROW, rest, restored).words;
    digit = ol_sum(b, digit, fits);
    OlLaneTest may_be_low = ol_lane_compare(OL_TEST_UGE, high(b, rest), high(b, d));
    OlLaneIf doubt = ol_lane_if_rarely(b, may_be_low, OL_CARRIED(&digit));
    digit = ol_sum(b, digit, ol_lane_test(b, ol_lane_compare_with(b, OL_TEST_NE, digit, -1)));
    ol_lane_end_if(b, &doubt);
    return digit;
}

/* Takes a multiple of the divisor from the words at an address and the one above them. */
static void divide_step(OlLaneBuilder *b, OlLane at, OlRow divisor, OlLane d, OlLane reciprocal)
{
    OlLanePlace place = ol_row_place(b, at, ol_plus(b, divisor.count, -2));
    OlLane u = ol_lane_load(b, place, OL_WORDS_TYPE(3)), top = ol_lane_slice(b, u, 2, 1);
    OlLane digit = ol_lane_word(b, UINT64_MAX);
    OlLaneIf usual =
        ol_lane_if(b, ol_lane_compare(OL_TEST_NE, top, high(b, d)), OL_CARRIED(&digit));
    digit = three_by_two(b, u, d, reciprocal);
    ol_lane_end_if(b, &usual);
    OlLaneStream row = {at, divisor.at, at, divisor.count, .word = digit, ol_lane_word(b, 0)};
    top = ol_difference(b, top, ol_lane_stream(b, OL_STREAM_MUL_SUB, row));
    OlLaneLoop too_high = ol_lane_loop(b, OL_CARRIED(&top, &digit));
    ol_lane_while(b, &too_high, ol_is_set(b, top));
    top = ol_sum(b, top, ol_rows_even(b, OL_STREAM_ADD, at, divisor, at));
    digit = ol_plus(b, digit, -1);
    ol_lane_end_loop(b, &too_high);
    ol_lane_store(b, ol_lane_offset(b, place, 2), digit);
}

/* Leaves the shifted remainder in the work row, and the quotient above it. */
static void divide_rows(OlLaneBuilder *b, OlRow work, OlRow x, OlLane prepared)
{
    OlRow divisor = {ol_plus(b, prepared, OL_DIVISOR_ROW),
                     ol_block_read(b, prepared, OL_DIVISOR_WORDS)};
    OlLane shift = ol_block_read_word(b, prepared, OL_DIVISOR_SHIFT);
    OlLane spill = ol_row_by_word(b, OL_STREAM_SHL, work.at, x, shift);
    ol_lane_store(b, ol_row_place(b, work.at, x.count), spill);
    OlLane d = top_two(b, divisor);
    OlLane reciprocal = ol_block_read_word(b, prepared, OL_DIVISOR_RECIPROCAL);
    OlLaneLoop digits = ol_lane_count_down(b, ol_difference(b, x.count, divisor.count),
                                           ol_lane_index(b, -1), ol_lane_index(b, 1), NULL, 0);
    divide_step(b, ol_lane_advance(b, work.at, digits.counter), divisor, d, reciprocal);
    ol_lane_end_loop(b, &digits);
}

enum { IN_X, IN_M, IN_PREPARED, IN_MODE };

static OlLaneTest mode_has(OlLaneBuilder *b, const OlLane *in, unsigned bit)
{
    return ol_is_set(b, ol_lane_binary_with(b, OL_LANE_AND, in[IN_MODE], bit));
}

/* Floor division goes one further from zero where the signs differ and something remains. */
static OlBlockParts take_parts(OlLaneBuilder *b, const OlLane *in, OlRow work, OlRow m,
                               OlLane shift)
{
    OlLane x_size = ol_block_size(b, in[IN_X]), m_size = ol_block_size(b, in[IN_M]);
    OlLane signs = ol_lane_binary(b, OL_LANE_XOR, x_size, m_size);
    OlLaneTest truncates = mode_has(b, in, OL_TRUNCATES);
    OlLane sign = ol_lane_select(b, truncates, x_size, m_size);
    OlBlockParts parts = {ol_lane_index(b, 0), ol_block_for_words(b, m.count)};
    OlRow remainder = {ol_block_limbs(b, parts.remainder), m.count};
    OlRow quotient = ol_row_above(b, work, m.count);
    ol_row_by_word(b, OL_STREAM_SHR, remainder.at, (OlRow){work.at, m.count}, shift);
    OlLaneIf floors =
        ol_lane_if(b, ol_is_negative(b, ol_lane_binary(b, OL_LANE_XOR, x_size, sign)), NULL, 0);
    OlLaneIf inexact = ol_lane_if(b, ol_is_set(b, ol_row_trimmed(b, remainder).count), NULL, 0);
    ol_rows_even(b, OL_STREAM_SUB, remainder.at, m, remainder.at);
    ol_row_carry(b, OL_STREAM_ADD_WORD, quotient, ol_lane_word(b, 1));
    ol_lane_end_if(b, &inexact);
    ol_lane_end_if(b, &floors);
    ol_block_finish(b, parts.remainder, m.count, sign);

    OlLaneIf wanted =
        ol_lane_if(b, mode_has(b, in, OL_WANTS_QUOTIENT), OL_CARRIED(&parts.quotient));
    parts.quotient = ol_block_for_words(b, quotient.count);
    ol_row_copy(b, ol_block_limbs(b, parts.quotient), quotient);
    ol_block_finish(b, parts.quotient, quotient.count, signs);
    ol_lane_end_if(b, &wanted);
    return parts;
}

/* The host writes the same row, unshifted. */
static void divide_by_service(OlLaneBuilder *b, const OlLane *in, OlRow work)
{
    OlLane both = ol_big_serve(b, OL_CELL_DIVIDE, 0, in);
    ol_row_clear(b, work);
    ol_row_copy(b, work.at, ol_block_row(b, both));
    ol_block_release(b, both);
}

/* Gives the shift, and trims the divisor's row. */
static OlLane divide_on_device(OlLaneBuilder *b, const OlLane *in, OlRow work, OlRow x, OlRow *m)
{
    OlLane prepared = in[IN_PREPARED], own = ol_lane_index(b, 0);
    OlLaneIf choice = ol_lane_if(b, ol_is_zero(b, prepared), OL_CARRIED(&prepared, &own));
    prepared = own = ol_block_prepare(b, in[IN_M]);
    ol_lane_end_if(b, &choice);
    m->count = ol_block_read(b, prepared, OL_DIVISOR_WORDS);
    ol_row_clear(b, ol_row_above(b, work, x.count));
    choice = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_GT, m->count, 1), NULL, 0);
    divide_rows(b, work, x, prepared);
    ol_lane_else(b, &choice);
    OlLane above = ol_lane_advance(b, work.at, ol_lane_index(b, 1));
    OlLane word = ol_block_read_word(b, in[IN_M], OL_BLOCK_LIMBS);
    ol_lane_store(b, ol_lane_heap(work.at, 0), ol_row_by_word(b, OL_STREAM_DIV, above, x, word));
    ol_lane_end_if(b, &choice);
    OlLane shift = ol_block_read_word(b, prepared, OL_DIVISOR_SHIFT);
    ol_block_release(b, own);
    return shift;
}

/* The remainder is always made; the caller releases one that it does not want. */
static void build_divide(OlLaneBuilder *b, const OlLane *in)
{
    OlRow x = ol_block_row(b, in[IN_X]), m = ol_block_row(b, in[IN_M]);
    /* A limb for the quotient's top, and a word in case it is rounded up. */
    OlLane longer = ol_greatest(b, x.count, m.count),
           length = ol_plus(b, longer, ol_words_for(b, 64) + 1);
    OlLane block = ol_block_for_words(b, length), shift = ol_lane_word(b, 0);
    OlRow work = {ol_block_limbs(b, block), length};
    OlLane limit =
        ol_lane_index(b, ol_words_for(b, 64 * ol_big_methods(b)->thresholds.division_service));
    OlLane shorter = ol_index_least(b, m.count, ol_difference(b, longer, m.count));
    ol_spend_fuel_on(b, ol_lane_binary(b, OL_LANE_MUL, length,
                                       ol_plus(b, ol_index_least(b, shorter, limit), 1)));
    OlLaneIf huge = ol_lane_if_rarely(b, ol_lane_compare(OL_TEST_GE, shorter, limit),
                                      OL_CARRIED(&shift, &m.count));
    divide_by_service(b, in, work);
    ol_lane_else(b, &huge);
    shift = divide_on_device(b, in, work, x, &m);
    ol_lane_end_if(b, &huge);
    OlBlockParts parts = take_parts(b, in, work, m, shift);
    ol_block_release(b, block);
    ol_lane_return(b, OL_LANES(parts.quotient, parts.remainder));
}

static const OlLibraryFunction divide = {"divide", "iiii", "ii", build_divide};

OlBlockParts ol_block_divide(OlLaneBuilder *b, OlLane x, OlLane m, OlLane prepared, unsigned mode)
{
    OlLane results[2];
    ol_library_call_for_all(b, &divide, OL_LANES(x, m, prepared, ol_lane_index(b, mode)), results);
    if (!(mode & OL_WANTS_REMAINDER))
        ol_block_release(b, results[1]);
    return (OlBlockParts){results[0], results[1]};
}

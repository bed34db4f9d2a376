/* Schoolbook multiplication in rows.
 *
 * Rows are unsigned. A signed operand is read as its low words less a power of two if it is
 * negative, which costs one masked subtraction afterwards, and no row for a word that is only a
 * sign. */
#include "lanes/product.h"

/* More rows than this run in a loop: unrolled, they take longer to compile than they save. */
enum { MOST_UNROLLED_ROWS = 12, SHORTEST_SQUARE = 4 };

/* onto + a * by, with the top word if it is wanted. onto may be short, or OL_NONE. */
static OlLane add_row(OlLaneBuilder *b, OlLane onto, OlLane a, OlLane by, bool wants_top)
{
    uint32_t length = ol_lane_length(b, a), given = onto == OL_NONE ? 0 : ol_lane_length(b, onto);
    OlLane zero = ol_lane_word(b, 0);
    if (length == 1 && !wants_top)
        return ol_lane_binary(b, OL_LANE_ADD, ol_lane_binary(b, OL_LANE_MUL, a, by),
                              given ? onto : zero);
    OlLaneRow row;
    if (given <= 1) {
        row = ol_lane_row(b, OL_LANE_MUL_ROW, a, by, given ? onto : zero);
    } else {
        onto = ol_lane_concat(b, OL_LANES(onto, ol_zero_words(b, length - given)));
        row = ol_lane_row_onto(b, OL_LANE_MUL_ADD_ROW, a, by, zero, onto);
    }
    return ol_lane_concat(b, OL_LANES(row.words, wants_top ? row.out : OL_NONE));
}

static OlLane unrolled_rows(OlLaneBuilder *b, OlLane a, OlLane by, uint32_t from, uint32_t to,
                            OlLane sum)
{
    OlLane settled = OL_NONE;
    for (uint32_t i = 0; i < ol_lane_length(b, by) && i < to; i++) {
        uint32_t first = from > i ? from - i : 0, end = OL_MIN(ol_lane_length(b, a), to - i);
        if (i > from) {
            settled = ol_lane_concat(b, OL_LANES(settled, ol_lane_slice(b, sum, 0, 1)));
            sum = ol_lane_slice(b, sum, 1, ol_lane_length(b, sum) - 1);
        }
        OlLane part = ol_lane_slice(b, a, first, end - first);
        sum = add_row(b, sum, part, ol_lane_slice(b, by, i, 1), i + end < to);
    }
    return ol_lane_concat(b, OL_LANES(settled, sum));
}

/* Each word of by is replaced in the frame by the word of the product that its row settles. */
static OlLane looped_rows(OlLaneBuilder *b, OlLane a, OlLane by, uint32_t from, uint32_t to)
{
    uint32_t length = ol_lane_length(b, a), rows = ol_lane_length(b, by);
    OlLanePlace low = ol_lane_scratch(b, rows);
    ol_lane_store(b, low, by);
    OlLane high = ol_zero_words(b, length);
    OlLaneLoop loop = ol_lane_count_up(b, ol_lane_index(b, 0), ol_lane_index(b, rows),
                                       ol_lane_index(b, 1), OL_CARRIED(&high));
    OlLanePlace place = ol_lane_indexed(b, low, loop.counter);
    OlLane sum = add_row(b, high, a, ol_lane_load(b, place, OL_WORDS_TYPE(1)), true);
    ol_lane_store(b, place, ol_lane_slice(b, sum, 0, 1));
    high = ol_lane_slice(b, sum, 1, length);
    ol_lane_end_loop(b, &loop);
    OlLane product = ol_lane_load(b, low, OL_WORDS_TYPE(rows));
    product = ol_lane_concat(b, OL_LANES(product, ol_lane_slice(b, high, 0, to - rows)));
    return ol_lane_slice(b, product, from, to - from);
}

/* Twice the products of different words, plus the words' own squares. */
static OlLane square(OlLaneBuilder *b, OlLane a)
{
    uint32_t length = ol_lane_length(b, a);
    OlLane zero = ol_lane_word(b, 0), settled = zero, sum = OL_NONE, squares = OL_NONE;
    for (uint32_t i = 0; i + 1 < length; i++) {
        OlLane above = ol_lane_slice(b, a, i + 1, length - 1 - i);
        sum = add_row(b, sum, above, ol_lane_slice(b, a, i, 1), true);
        settled = ol_lane_concat(b, OL_LANES(settled, ol_lane_slice(b, sum, 0, 2)));
        sum = ol_lane_slice(b, sum, 2, length - 2 - i);
    }
    OlLane across = ol_lane_concat(b, OL_LANES(settled, zero));
    across = ol_words_add(b, OL_LANE_ADD_ROW, across, across).words;
    for (uint32_t i = 0; i < length; i++) {
        OlLane word = ol_lane_slice(b, a, i, 1);
        squares = ol_lane_concat(b, OL_LANES(squares, add_row(b, OL_NONE, word, word, true)));
    }
    return ol_words_add(b, OL_LANE_ADD_ROW, across, squares).words;
}

static OlLane columns(OlLaneBuilder *b, OlLane left, OlLane right, uint32_t from, uint32_t to,
                      OlLane onto)
{
    left = ol_lane_slice(b, left, 0, OL_MIN(ol_lane_length(b, left), to));
    right = ol_lane_slice(b, right, 0, OL_MIN(ol_lane_length(b, right), to));
    bool swaps = ol_lane_length(b, left) < ol_lane_length(b, right);
    OlLane a = swaps ? right : left, by = swaps ? left : right;
    uint32_t end = OL_MIN(to, ol_lane_length(b, a) + ol_lane_length(b, by));
    uint32_t rows = ol_lane_length(b, by);
    OlLane product;
    if (rows > MOST_UNROLLED_ROWS)
        product = looped_rows(b, a, by, from, end);
    else if (onto == OL_NONE && a == by && rows >= SHORTEST_SQUARE && end + 1 >= 2 * rows)
        product = ol_lane_slice(b, square(b, a), from, end - from);
    else
        product = unrolled_rows(b, a, by, from, end, onto);
    return ol_lane_concat(b, OL_LANES(product, ol_zero_words(b, to - end)));
}

OlLane ol_product_columns(OlLaneBuilder *b, OlLane left, OlLane right, uint32_t from, uint32_t to)
{
    return columns(b, left, right, from, to, OL_NONE);
}

OlLane ol_product_subtract(OlLaneBuilder *b, OlLane minuend, OlLane a, OlLane by)
{
    uint32_t length = ol_lane_length(b, minuend);
    for (uint32_t i = 0; i < length && i < ol_lane_length(b, by); i++) {
        OlLane part = ol_lane_slice(b, a, 0, length - i), digit = ol_lane_slice(b, by, i, 1);
        OlLane high = ol_lane_slice(b, minuend, i, length - i), zero = ol_lane_word(b, 0);
        if (length - i == 1)
            high =
                ol_lane_binary(b, OL_LANE_SUB, high, ol_lane_binary(b, OL_LANE_MUL, part, digit));
        else
            high = ol_lane_row_onto(b, OL_LANE_MUL_SUB_ROW, part, digit, zero, high).words;
        minuend = ol_lane_concat(b, OL_LANES(ol_lane_slice(b, minuend, 0, i), high));
    }
    return minuend;
}

/* The words of x that take part in the rows of a product of this length. */
static OlLane row_words(OlLaneBuilder *b, OlNumber x, uint32_t length)
{
    uint32_t own = ol_words_for(b, OL_MAX(ol_range_bits(x.range) - ol_number_is_signed(x), 1));
    return ol_number_words(b, x, 0, OL_MIN(own, length));
}

/* Where x is negative its rows counted it 2^(W * skipped) too high, so that many of other go. */
static OlLane correct_sign(OlLaneBuilder *b, OlLane product, OlNumber x, uint32_t skipped,
                           OlNumber other)
{
    uint32_t length = ol_lane_length(b, product) - skipped;
    if (!ol_number_is_signed(x) || length == 0)
        return product;
    OlLane high = ol_lane_slice(b, product, skipped, length);
    OlLane excess = ol_number_words(b, ol_number_masked(b, other, ol_number_sign(b, x)), 0, length);
    high = length == 1 ? ol_lane_binary(b, OL_LANE_SUB, high, excess)
                       : ol_words_add(b, OL_LANE_SUB_ROW, high, excess).words;
    return ol_lane_concat(b, OL_LANES(ol_lane_slice(b, product, 0, skipped), high));
}

static OlNumber multiply_onto(OlLaneBuilder *b, OlNumber x, OlNumber y, OlLane onto,
                              const OlRange *range)
{
    uint32_t length = ol_range_length(b, range);
    OlLane left = row_words(b, x, length), right = row_words(b, y, length);
    OlLane product = columns(b, left, right, 0, length, onto);
    OlNumber counted = {left, ol_range_of_length(b, ol_lane_length(b, left))};
    product = correct_sign(b, product, x, ol_lane_length(b, left), y);
    return (OlNumber){correct_sign(b, product, y, ol_lane_length(b, right), counted), range};
}

/* For a signed word y, whose sign the row itself takes care of. */
static OlNumber multiply_by_signed_word(OlLaneBuilder *b, OlNumber x, OlNumber y,
                                        const OlRange *range)
{
    uint32_t length = ol_range_length(b, range);
    OlLane a = row_words(b, x, length);
    OlLaneRow row = ol_lane_row(b, OL_LANE_MUL_SIGNED_ROW, a, y.words, ol_lane_word(b, 0));
    OlNumber top = {row.out, ol_bounds_of_bits(b->arena, ol_word_bits(b), true)};
    OlLane above = ol_number_words(b, top, 0, length - ol_lane_length(b, a));
    OlLane product = ol_lane_concat(b, OL_LANES(row.words, above));
    return (OlNumber){correct_sign(b, product, x, ol_lane_length(b, a), y), range};
}

static bool suits_signed_row(OlLaneBuilder *b, OlNumber x, OlNumber y)
{
    return ol_number_length(b, x) > 1 && ol_number_length(b, y) == 1 && ol_number_is_signed(y);
}

OlNumber ol_number_multiply(OlLaneBuilder *b, OlNumber x, OlNumber y, const OlRange *range)
{
    bool squares = x.words == y.words && ol_number_is_signed(x) == ol_number_is_signed(y);
    if (!range)
        range = squares ? ol_bounds_square(b->arena, x.range)
                        : ol_bounds_product(b->arena, x.range, y.range);
    if (ol_number_exponent(x) != OL_NONE)
        return ol_number_shift_left(b, y, ol_number_exponent(x), range);
    if (ol_number_exponent(y) != OL_NONE)
        return ol_number_shift_left(b, x, ol_number_exponent(y), range);
    uint32_t length = ol_range_length(b, range);
    if (length == 2 && (ol_number_is_signed(x) || ol_number_is_signed(y)) &&
        ol_number_is_signed_word(b, x) && ol_number_is_signed_word(b, y)) {
        OlLane low = ol_lane_binary(b, OL_LANE_MUL, x.words, y.words);
        OlLane high = ol_lane_binary(b, OL_LANE_MUL_HIGH_SIGNED, x.words, y.words);
        return (OlNumber){ol_lane_concat(b, OL_LANES(low, high)), range};
    }
    if (length > 1 && suits_signed_row(b, x, y))
        return multiply_by_signed_word(b, x, y, range);
    if (length > 1 && suits_signed_row(b, y, x))
        return multiply_by_signed_word(b, y, x, range);
    if (squares && length > ol_number_length(b, x))
        x = y = ol_number_magnitude(b, x);
    return multiply_onto(b, x, y, OL_NONE, range);
}

/* For a word y, and a result at most one word longer than the row of x. */
static OlLane accumulate_row(OlLaneBuilder *b, bool subtracts, OlNumber total, OlNumber x,
                             OlNumber y, uint32_t length)
{
    OlLane a = row_words(b, x, length);
    uint32_t own = ol_lane_length(b, a);
    OlLaneRow row =
        ol_lane_row_onto(b, subtracts ? OL_LANE_MUL_SUB_ROW : OL_LANE_MUL_ADD_ROW, a, y.words,
                         ol_lane_word(b, 0), ol_number_words(b, total, 0, own));
    if (own == length)
        return row.words;
    OlLane excess = ol_number_masked(b, y, ol_number_sign(b, x)).words;
    OlLane top = ol_lane_binary(b, OL_LANE_SUB, row.out, excess);
    top = ol_lane_binary(b, subtracts ? OL_LANE_SUB : OL_LANE_ADD,
                         ol_number_words(b, total, own, 1), top);
    return ol_lane_concat(b, OL_LANES(row.words, top));
}

OlNumber ol_number_accumulate(OlLaneBuilder *b, bool subtracts, OlNumber total, OlNumber x,
                              OlNumber y, const OlRange *range)
{
    if (ol_number_length(b, x) < ol_number_length(b, y))
        return ol_number_accumulate(b, subtracts, total, y, x, range);
    if (!range)
        range = (subtracts ? ol_bounds_difference : ol_bounds_sum)(
            b->arena, total.range, ol_bounds_product(b->arena, x.range, y.range));
    uint32_t length = ol_range_length(b, range), row = ol_lane_length(b, row_words(b, x, length));
    if (ol_number_exponent(x) == OL_NONE && ol_number_exponent(y) == OL_NONE) {
        if (!subtracts && !ol_number_is_signed(total) && ol_number_length(b, total) <= row &&
            (row < SHORTEST_SQUARE || x.words != y.words) &&
            ol_number_length(b, y) <= MOST_UNROLLED_ROWS)
            return multiply_onto(b, x, y, total.words, range);
        if (ol_number_length(b, y) == 1 && !ol_number_is_signed(y) && row > 1 && length <= row + 1)
            return (OlNumber){accumulate_row(b, subtracts, total, x, y, length), range};
    }
    OlNumber product = ol_number_multiply(b, x, y, NULL);
    return (subtracts ? ol_number_subtract : ol_number_add)(b, total, product, range);
}

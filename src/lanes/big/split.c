/* Products of rows: schoolbook, and the methods that split the factors and recurse.
 *
 * With x the longer factor, y is at most half as long, and then x is taken in pieces of y's length;
 * or Karatsuba's method cuts both in two; or Toom's cuts x in three and y in three or two, and
 * interpolates from the values at -1, 1, 2, 0 and infinity, of which the last case needs no 2.
 * A square is two factors at one address, and every method passes that on. */
#include "lanes/big/products.h"

static const OlLibraryFunction any_product;

static OlLaneTest is_square(OlRow x, OlRow y)
{
    return ol_lane_compare(OL_TEST_EQ, x.at, y.at);
}

static void schoolbook(OlLaneBuilder *b, OlLane to, OlRow x, OlRow y)
{
    OlLaneStream stream = {to, x.at, y.at, x.count, .b_count = y.count};
    OlLaneIf squares = ol_lane_if(b, is_square(x, y), NULL, 0);
    ol_lane_stream(b, OL_STREAM_SQUARE, stream);
    ol_lane_else(b, &squares);
    ol_lane_stream(b, OL_STREAM_PRODUCT, stream);
    ol_lane_end_if(b, &squares);
}

static void recurse(OlLaneBuilder *b, OlLane to, OlRow x, OlRow y)
{
    ol_library_call(b, &any_product, OL_LANES(to, x.at, x.count, y.at, y.count));
}

void ol_rows_multiply(OlLaneBuilder *b, OlLane to, OlRow x, OlRow y)
{
    (ol_big_methods(b)->splits ? recurse : schoolbook)(b, to, x, y);
}

/* |x - y|, for a y that is no longer; gives the word 1 if y is the greater. */
static OlLane distance(OlLaneBuilder *b, OlLane to, OlRow x, OlRow y)
{
    OlLane borrow = ol_rows_uneven(b, OL_STREAM_SUB, to, x, y);
    OlLaneIf negative = ol_lane_if(b, ol_is_set(b, borrow), NULL, 0);
    ol_row_carry(b, OL_STREAM_NEGATE, (OlRow){to, x.count}, ol_lane_word(b, 0));
    ol_lane_end_if(b, &negative);
    return borrow;
}

static void by_pieces(OlLaneBuilder *b, OlLane to, OlRow x, OlRow y)
{
    OlLane block = ol_block_for_words(b, ol_times(b, y.count, 2)), part = ol_block_limbs(b, block);
    ol_row_clear(b, (OlRow){to, y.count});
    OlLaneLoop pieces = ol_lane_count_up(b, ol_lane_index(b, 0), x.count, y.count, NULL, 0);
    OlRow piece = ol_row_above(b, x, pieces.counter);
    piece.count = ol_index_least(b, piece.count, y.count);
    recurse(b, part, piece, y);
    OlRow overlap = {ol_lane_advance(b, to, pieces.counter), y.count};
    ol_rows_uneven(b, OL_STREAM_ADD, overlap.at, (OlRow){part, ol_sum(b, piece.count, y.count)},
                   overlap);
    ol_lane_end_loop(b, &pieces);
    ol_block_release(b, block);
}

/* The middle term is low + high - (x0 - x1)(y0 - y1). The two distances wait in the product. */
static void by_karatsuba(OlLaneBuilder *b, OlLane to, OlRow x, OlRow y, OlLane half)
{
    OlRow x0 = {x.at, half}, x1 = ol_row_above(b, x, half);
    OlRow y0 = {y.at, half}, y1 = ol_row_above(b, y, half);
    OlRow product = {to, ol_sum(b, x.count, y.count)}, low = {to, ol_times(b, half, 2)};
    OlRow high = ol_row_above(b, product, low.count), shifted = ol_row_above(b, product, half);
    OlLane x_sign = distance(b, to, x0, x1), second = to, adds = ol_lane_word(b, 0);
    OlLaneIf differ = ol_lane_if(b, ol_lane_negated(is_square(x, y)), OL_CARRIED(&second, &adds));
    second = shifted.at;
    adds = ol_lane_binary(b, OL_LANE_XOR, x_sign, distance(b, second, y0, y1));
    ol_lane_end_if(b, &differ);

    OlLane block = ol_block_for_words(b, low.count), carry = OL_NONE;
    OlRow middle = {ol_block_limbs(b, block), low.count};
    recurse(b, middle.at, (OlRow){to, half}, (OlRow){second, half});
    recurse(b, low.at, x0, y0);
    recurse(b, high.at, x1, y1);
    OlLaneIf negative = ol_lane_if(b, ol_is_set(b, adds), OL_CARRIED(&carry));
    carry = ol_rows_even(b, OL_STREAM_ADD, middle.at, low, middle.at);
    ol_lane_else(b, &negative);
    carry = ol_times(b, ol_rows_even(b, OL_STREAM_SUB, middle.at, low, middle.at), -1);
    ol_lane_end_if(b, &negative);
    carry = ol_sum(b, carry, ol_rows_uneven(b, OL_STREAM_ADD, middle.at, middle, high));
    carry = ol_sum(b, carry, ol_rows_even(b, OL_STREAM_ADD, shifted.at, middle, shifted.at));
    ol_row_carry(b, OL_STREAM_ADD_WORD, ol_row_above(b, shifted, low.count), carry);
    ol_block_release(b, block);
}

/* Toom's method */

/* One of a run of equally long rows, of which this is the first. */
static OlRow nth_row(OlLaneBuilder *b, OlRow first, OlLane index)
{
    OlLane words = ol_lane_binary(b, OL_LANE_MUL, first.count, index);
    return (OlRow){ol_lane_advance(b, first.at, words), first.count};
}

static OlRow next_row(OlLaneBuilder *b, OlRow row)
{
    return (OlRow){ol_lane_advance(b, row.at, row.count), row.count};
}

static void take_away(OlLaneBuilder *b, OlRow x, OlRow y)
{
    if (x.count == y.count)
        ol_rows_even(b, OL_STREAM_SUB, x.at, x, y.at);
    else
        ol_rows_uneven(b, OL_STREAM_SUB, x.at, x, y);
}

static void halve(OlLaneBuilder *b, OlRow x)
{
    ol_row_by_word(b, OL_STREAM_SHR, x.at, x, ol_lane_word(b, 1));
}

/* With B = 2^W, the quotient q satisfies q = q * B - x * (B - 1) / 3, which gives each of its words
 * from the one below with no division. */
static void divide_exactly_by_three(OlLaneBuilder *b, OlRow x)
{
    OlLane third = ol_lane_word(b, UINT64_MAX / 3), running = ol_lane_word(b, 0);
    OlLaneLoop words = ol_lane_count_up(b, ol_lane_index(b, 0), x.count, ol_lane_index(b, 1),
                                        OL_CARRIED(&running));
    OlLanePlace place = ol_row_place(b, x.at, words.counter);
    OlLaneRow row =
        ol_lane_row_onto(b, OL_LANE_MUL_SUB_ROW, ol_lane_load(b, place, OL_WORDS_TYPE(1)), third,
                         ol_lane_word(b, 0), running);
    ol_lane_store(b, place, row.words);
    running = ol_difference(b, row.words, row.out);
    ol_lane_end_loop(b, &words);
}

/* Takes to, a factor and the length of a part. Writes three rows that are a word longer than a
 * part: the magnitude of the value at -1, whose sign it gives, and the values at 1 and 2. */
static void build_evaluate(OlLaneBuilder *b, const OlLane *in)
{
    OlRow low = {in[1], in[3]}, middle = ol_row_above(b, (OlRow){in[1], in[2]}, low.count);
    OlLane length = ol_index_least(b, middle.count, low.count);
    OlRow high = ol_row_above(b, middle, length);
    middle.count = length;
    OlRow at_minus_one = {in[0], ol_plus(b, low.count, 1)}, at_one = next_row(b, at_minus_one);
    OlRow at_two = next_row(b, at_one), even = at_two;
    OlLane carry = ol_rows_uneven(b, OL_STREAM_ADD, even.at, low, high);
    ol_lane_store(b, ol_row_place(b, even.at, low.count), carry);
    ol_rows_uneven(b, OL_STREAM_ADD, at_one.at, even, middle);
    OlLane negative = distance(b, at_minus_one.at, even, middle);
    ol_rows_uneven(b, OL_STREAM_ADD, at_two.at, at_one, high);
    ol_rows_even(b, OL_STREAM_ADD, at_two.at, at_two, at_two.at);
    take_away(b, at_two, low);
    ol_lane_return(b, OL_LANES(negative));
}

static const OlLibraryFunction evaluate = {"toom_evaluate", "iiii", "w", build_evaluate};

/* Turns the values at -1, 1 and, if there is one, 2 into the coefficients c1, c2 and c3. */
static void interpolate(OlLaneBuilder *b, OlRow first, OlRow low, OlRow high, OlLaneTest has_two)
{
    OlRow second = next_row(b, first), third = next_row(b, second);
    OlLaneIf five_points = ol_lane_if(b, has_two, NULL, 0);
    take_away(b, third, first);
    divide_exactly_by_three(b, third); /* c1 + c2 + 3 c3 + 5 c4 */
    ol_lane_end_if(b, &five_points);
    ol_rows_even(b, OL_STREAM_SUB, first.at, second, first.at);
    halve(b, first); /* c1 + c3 */
    take_away(b, second, low);
    OlRow c3 = high;
    five_points = ol_lane_if(b, has_two, OL_CARRIED(&c3.at, &c3.count));
    take_away(b, second, high); /* c1 + c2 + c3 */
    take_away(b, third, second);
    OlLaneStream five = {
        third.at, high.at, third.at, high.count, .word = ol_lane_word(b, 5), ol_lane_word(b, 0)};
    OlLane borrow = ol_lane_stream(b, OL_STREAM_MUL_SUB, five);
    ol_row_carry(b, OL_STREAM_SUB_WORD, ol_row_above(b, third, high.count), borrow);
    halve(b, third);
    c3 = third;
    ol_lane_end_if(b, &five_points);
    take_away(b, second, first);
    take_away(b, first, c3);
}

/* Writes the products of the values at so many points, the first in two's complement. */
static void multiply_values(OlLaneBuilder *b, OlRow values, OlRow x, OlRow y, OlLane part,
                            OlLane points)
{
    OlRow of_x = {nth_row(b, values, ol_lane_index(b, 3)).at, ol_plus(b, part, 1)}, of_y = of_x;
    OlLane x_sign = ol_library_call(b, &evaluate, OL_LANES(of_x.at, x.at, x.count, part));
    OlLane y_sign = x_sign;
    OlLaneIf differ =
        ol_lane_if(b, ol_lane_negated(is_square(x, y)), OL_CARRIED(&of_y.at, &y_sign));
    of_y = nth_row(b, of_x, ol_lane_index(b, 3));
    y_sign = ol_library_call(b, &evaluate, OL_LANES(of_y.at, y.at, y.count, part));
    ol_lane_end_if(b, &differ);
    OlLaneLoop each =
        ol_lane_count_up(b, ol_lane_index(b, 0), points, ol_lane_index(b, 1), NULL, 0);
    OlRow left = nth_row(b, of_x, each.counter), right = nth_row(b, of_y, each.counter);
    recurse(b, nth_row(b, values, each.counter).at, left, right);
    ol_lane_end_loop(b, &each);
    OlLaneIf negative = ol_lane_if(b, ol_lane_compare(OL_TEST_NE, x_sign, y_sign), NULL, 0);
    ol_row_carry(b, OL_STREAM_NEGATE, values, ol_lane_word(b, 0));
    ol_lane_end_if(b, &negative);
}

static void build_toom(OlLaneBuilder *b, const OlLane *in)
{
    OlRow x = {in[1], in[2]}, y = {in[3], in[4]}, product = {in[0], ol_sum(b, x.count, y.count)};
    OlLane part = ol_lane_binary_with(b, OL_LANE_DIV, ol_plus(b, x.count, 2), 3);
    OlRow low = {product.at, ol_times(b, part, 2)};
    OlLaneTest has_two = ol_lane_compare(OL_TEST_GT, y.count, low.count);
    OlLane points = ol_lane_select(b, has_two, ol_lane_index(b, 3), ol_lane_index(b, 2));
    OlLane length = ol_plus(b, low.count, 2), block = ol_block_for_words(b, ol_times(b, length, 6));
    OlRow values = {ol_block_limbs(b, block), length};
    multiply_values(b, values, x, y, part, points);

    OlLane y_below = ol_lane_select(b, has_two, low.count, part);
    OlRow between = {next_row(b, low).at, y_below};
    OlRow high = ol_row_above(b, product, ol_sum(b, low.count, y_below));
    recurse(b, low.at, (OlRow){x.at, part}, (OlRow){y.at, part});
    OlRow x_top = ol_row_above(b, x, low.count), y_top = ol_row_above(b, y, y_below);
    recurse(b, high.at, x_top, y_top);
    interpolate(b, values, low, high, has_two);

    ol_row_clear(b, between);
    OlLaneLoop each = ol_lane_count_up(b, ol_lane_index(b, 0), points, ol_lane_index(b, 1),
                                       OL_CARRIED(&product.at, &product.count));
    product = ol_row_above(b, product, part);
    OlRow term = nth_row(b, values, each.counter);
    term.count = ol_index_least(b, term.count, product.count);
    ol_rows_uneven(b, OL_STREAM_ADD, product.at, product, term);
    ol_lane_end_loop(b, &each);
    ol_block_release(b, block);
    ol_lane_return(b, NULL, 0);
}

static const OlLibraryFunction toom = {"toom_product", "iiiii", "", build_toom};

/* Choosing */

void ol_rows_order(OlLaneBuilder *b, OlRow *x, OlRow *y)
{
    OlLaneTest swaps = ol_lane_compare(OL_TEST_LT, x->count, y->count);
    OlRow first = *x, second = *y;
    x->at = ol_lane_select(b, swaps, second.at, first.at);
    x->count = ol_lane_select(b, swaps, second.count, first.count);
    y->at = ol_lane_select(b, swaps, first.at, second.at);
    y->count = ol_lane_select(b, swaps, first.count, second.count);
}

OlLaneTest ol_rows_reach(OlLaneBuilder *b, OlRow x, OlRow y, OlProductLimbs threshold)
{
    OlLane of_square = ol_lane_index(b, threshold.square);
    OlLane limbs =
        ol_lane_select(b, is_square(x, y), of_square, ol_lane_index(b, threshold.product));
    return ol_lane_compare(OL_TEST_GE, y.count, ol_limbs_in_words(b, limbs));
}

static void return_from(OlLaneBuilder *b, OlLaneIf *choice)
{
    ol_lane_return(b, NULL, 0);
    ol_lane_end_if(b, choice);
}

static void build_any_product(OlLaneBuilder *b, const OlLane *in)
{
    const OlBigMethods *methods = ol_big_methods(b);
    OlLane to = in[0];
    OlRow x = {in[1], in[2]}, y = {in[3], in[4]};
    ol_rows_order(b, &x, &y);
    OlLaneTest splits = ol_rows_reach(b, x, y, methods->thresholds.karatsuba);
    OlLaneIf choice = ol_lane_if(b, ol_lane_negated(splits), NULL, 0);
    schoolbook(b, to, x, y);
    return_from(b, &choice);
    OlLane half = ol_lane_binary_with(b, OL_LANE_SHR, ol_plus(b, x.count, 1), 1);
    choice = ol_lane_if(b, ol_lane_compare(OL_TEST_LE, y.count, half), NULL, 0);
    by_pieces(b, to, x, y);
    return_from(b, &choice);
    if (methods->interpolates) {
        choice = ol_lane_if(b, ol_rows_reach(b, x, y, methods->thresholds.toom), NULL, 0);
        ol_library_call(b, &toom, OL_LANES(to, x.at, x.count, y.at, y.count));
        return_from(b, &choice);
    }
    by_karatsuba(b, to, x, y, half);
    ol_lane_return(b, NULL, 0);
}

static const OlLibraryFunction any_product = {"split_product", "iiiii", "", build_any_product};

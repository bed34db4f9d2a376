/* Remainders by an invariant modulus, without long division where its value allows.
 *
 * A modulus 2^k - c or 2^k + c, for a word c, folds: the part of a number above bit k is multiplied
 * by c, and added to the rest or taken from it. Any other that is odd, positive and not too long
 * has the radix 2^64 to the power of its limbs, for Montgomery's reduction. For all the rest the
 * radix is 1, so that the same code runs with plain remainders. */
#include "lanes/big/quotients.h"

/* With fewer, a fold would not shorten a number by a word. */
enum { LEAST_FOLDING_WORDS = 3 };

/* Examining */

static void return_unless(OlLaneBuilder *b, OlLaneTest test)
{
    OlLaneIf fails = ol_lane_if(b, ol_lane_negated(test), NULL, 0);
    ol_lane_return(b, NULL, 0);
    ol_lane_end_if(b, &fails);
}

/* Each of Newton's steps doubles the bits that are right, and an odd word is right to three. */
static OlLane negated_inverse(OlLaneBuilder *b, OlLane odd)
{
    OlLane inverse = odd, two = ol_lane_word(b, 2);
    for (unsigned bits = 3; bits < ol_word_bits(b); bits *= 2) {
        OlLane error = ol_difference(b, two, ol_lane_binary(b, OL_LANE_MUL, odd, inverse));
        inverse = ol_lane_binary(b, OL_LANE_MUL, inverse, error);
    }
    return ol_difference(b, ol_lane_word(b, 0), inverse);
}

/* The words between the lowest and the top are all ones in 2^k - c, and all zeros in 2^k + c. */
static void find_fold(OlLaneBuilder *b, OlLane modulus, OlRow m, OlLane lowest)
{
    OlLane last = ol_plus(b, m.count, -1), one = ol_lane_index(b, 1);
    return_unless(b, ol_lane_compare_with(b, OL_TEST_GE, m.count, LEAST_FOLDING_WORDS));
    OlLane fill =
        ol_lane_binary_with(b, OL_LANE_SHR_SIGNED, ol_row_word(b, m.at, one), ol_word_bits(b) - 1);
    OlLaneLoop middle = ol_lane_count_up(b, one, last, one, NULL, 0);
    return_unless(b, ol_lane_compare(OL_TEST_EQ, ol_row_word(b, m.at, middle.counter), fill));
    ol_lane_end_loop(b, &middle);
    OlLane power = ol_difference(b, ol_row_word(b, m.at, last), fill);
    return_unless(b, ol_is_zero(b, ol_lane_binary(b, OL_LANE_AND, power, ol_plus(b, power, -1))));
    return_unless(
        b, ol_is_zero(b, ol_lane_select(b, ol_is_zero(b, lowest), fill, ol_lane_word(b, 0))));

    OlLane bits =
        ol_lane_unary(b, OL_LANE_TO_INDEX, ol_lane_unary(b, OL_LANE_TRAILING_ZEROS, power));
    ol_block_write(b, modulus, OL_MODULUS_K, ol_sum(b, ol_times(b, last, ol_word_bits(b)), bits));
    OlLane c = ol_difference(b, ol_lane_binary(b, OL_LANE_XOR, lowest, fill), fill);
    ol_lane_store(b, ol_lane_heap(modulus, OL_MODULUS_C), c);
    ol_block_write(b, modulus, OL_MODULUS_FOLDS,
                   ol_lane_select(b, ol_is_set(b, fill), one, ol_lane_index(b, -1)));
    ol_lane_store(b, ol_lane_heap(modulus, OL_MODULUS_INVERSE), ol_lane_word(b, 0));
}

static void build_examine(OlLaneBuilder *b, const OlLane *in)
{
    OlLane modulus = in[1], size = ol_block_size(b, in[0]), zero = ol_lane_word(b, 0);
    ol_block_write(b, modulus, OL_MODULUS_FOLDS, ol_lane_index(b, 0));
    ol_lane_store(b, ol_lane_heap(modulus, OL_MODULUS_INVERSE), zero);
    return_unless(b, ol_lane_compare_with(b, OL_TEST_GT, size, 0));
    OlLane lowest = ol_block_read_word(b, in[0], OL_BLOCK_LIMBS);
    OlLaneTest is_short =
        ol_lane_compare_with(b, OL_TEST_LT, size, ol_big_methods(b)->thresholds.no_montgomery);
    OlLane suits = ol_lane_binary(b, OL_LANE_AND, lowest, ol_lane_test(b, is_short));
    OlLane inverse = ol_lane_select(b, ol_is_set(b, suits), negated_inverse(b, lowest), zero);
    ol_lane_store(b, ol_lane_heap(modulus, OL_MODULUS_INVERSE), inverse);
    OlRow m = {ol_block_limbs(b, in[0]), ol_block_read(b, modulus, OL_DIVISOR_WORDS)};
    find_fold(b, modulus, m, lowest);
    ol_lane_return(b, NULL, 0);
}

static const OlLibraryFunction examine = {"examine_modulus", "ii", "", build_examine};

void ol_block_examine(OlLaneBuilder *b, OlLane m, OlLane prepared)
{
    ol_library_call(b, &examine, OL_LANES(m, prepared));
}

/* Folding */

enum { IN_X, IN_M, IN_MODULUS, IN_SPARE, IN_SCALES = IN_SPARE };

static OlLane long_remainder(OlLaneBuilder *b, OlLane x, const OlLane *in)
{
    return ol_block_divide(b, x, in[IN_M], in[IN_MODULUS], OL_WANTS_REMAINDER).remainder;
}

static void return_from(OlLaneBuilder *b, OlLaneIf *choice, OlLane block)
{
    ol_lane_return(b, OL_LANES(block));
    ol_lane_end_if(b, choice);
}

/* A block that holds x's magnitude, then zeros up to so many words. It is the spare, which is 0 or
 * x itself, if that will do. */
static OlLane work_on(OlLaneBuilder *b, const OlLane *in, OlRow x, OlLane words)
{
    OlLane capacity = ol_plus(b, ol_words_in_limbs(b, words), ol_word_bits(b) < 64);
    OlLane block = ol_block_reuse(b, in[IN_SPARE], capacity);
    OlLaneIf fresh = ol_lane_if(b, ol_lane_compare(OL_TEST_NE, block, in[IN_X]), NULL, 0);
    ol_row_copy(b, ol_block_limbs(b, block), x);
    ol_lane_end_if(b, &fresh);
    ol_row_clear(b, ol_row_above(b, (OlRow){ol_block_limbs(b, block), words}, x.count));
    return block;
}

/* Adds c times the high row to the work row, or takes it away; the sign follows the result. */
static void fold_once(OlLaneBuilder *b, OlLane modulus, OlRow work, OlRow high, OlLane *sign)
{
    OlLane c = ol_block_read_word(b, modulus, OL_MODULUS_C), zero = ol_lane_word(b, 0);
    OlLaneStream row = {work.at, high.at, work.at, high.count, .word = c, zero};
    OlRow rest = ol_row_above(b, work, high.count);
    OlLaneTest subtracts = ol_is_negative(b, ol_block_read(b, modulus, OL_MODULUS_FOLDS));
    OlLaneIf choice = ol_lane_if(b, subtracts, OL_CARRIED(sign));
    OlLane borrow =
        ol_row_carry(b, OL_STREAM_SUB_WORD, rest, ol_lane_stream(b, OL_STREAM_MUL_SUB, row));
    OlLaneIf negative = ol_lane_if(b, ol_is_set(b, borrow), OL_CARRIED(sign));
    ol_row_carry(b, OL_STREAM_NEGATE, work, zero);
    *sign = ol_lane_binary_with(b, OL_LANE_XOR, *sign, -1);
    ol_lane_end_if(b, &negative);
    ol_lane_else(b, &choice);
    ol_row_carry(b, OL_STREAM_ADD_WORD, rest, ol_lane_stream(b, OL_STREAM_MUL_ADD, row));
    ol_lane_end_if(b, &choice);
}

/* Folds the work row until it is below 2^k. Bit k lies in the last of the low words, and the row
 * has at least one word more than those. */
static void fold_row(OlLaneBuilder *b, OlLane modulus, OlRow work, OlLane low, OlLane *sign)
{
    OlLane k = ol_lane_from_index(b, ol_block_read(b, modulus, OL_MODULUS_K), 1);
    OlLane bits = ol_lane_binary_with(b, OL_LANE_AND, k, ol_word_bits(b) - 1);
    OlLane mask = ol_plus(b, ol_lane_binary(b, OL_LANE_SHL, ol_lane_word(b, 1), bits), -1);
    OlLane block = ol_block_for_words(b, work.count), last = ol_plus(b, low, -1);
    OlLaneLoop folds = ol_lane_loop(b, OL_CARRIED(&work.count, sign));
    OlRow above = ol_row_above(b, work, last), high = {ol_block_limbs(b, block), above.count};
    ol_row_by_word(b, OL_STREAM_SHR, high.at, above, bits);
    high = ol_row_trimmed(b, high);
    ol_lane_while(b, &folds, ol_is_set(b, high.count));
    OlLanePlace place = ol_lane_heap(above.at, 0);
    OlLane kept = ol_lane_load(b, place, OL_WORDS_TYPE(1));
    ol_lane_store(b, place, ol_lane_binary(b, OL_LANE_AND, kept, mask));
    work.count = ol_plus(b, ol_greatest(b, low, high.count), 1);
    ol_row_clear(b, ol_row_above(b, work, low));
    fold_once(b, modulus, work, high, sign);
    ol_lane_end_loop(b, &folds);
    ol_block_release(b, block);
}

/* A folded number is the remainder, unless it is negative or lies between 2^k - c and 2^k; and then
 * its second word is all ones. Long division is quick with what is left. */
static void build_remainder(OlLaneBuilder *b, const OlLane *in)
{
    OlRow x = ol_block_row(b, in[IN_X]);
    OlLane modulus = in[IN_MODULUS], sign = ol_block_size(b, in[IN_X]);
    OlLane words = ol_block_read(b, modulus, OL_DIVISOR_WORDS);
    OlLane longest = ol_lane_select(b, ol_is_set(b, ol_block_read(b, modulus, OL_MODULUS_FOLDS)),
                                    ol_times(b, words, 4), ol_lane_index(b, -1));
    OlLaneIf choice = ol_lane_if(b, ol_lane_compare(OL_TEST_GT, x.count, longest), NULL, 0);
    return_from(b, &choice, long_remainder(b, in[IN_X], in));

    OlLane k = ol_block_read(b, modulus, OL_MODULUS_K);
    OlLane low =
        ol_plus(b, ol_lane_binary_with(b, OL_LANE_SHR, k, __builtin_ctz(ol_word_bits(b))), 1);
    OlRow work = {.count = ol_greatest(b, x.count, ol_plus(b, low, 1))};
    OlLane block = work_on(b, in, x, work.count);
    work.at = ol_block_limbs(b, block);
    ol_spend_fuel_on(b, work.count);
    fold_row(b, modulus, work, low, &sign);
    OlLane second = ol_row_word(b, work.at, ol_lane_index(b, 1));
    ol_block_finish(b, block, low, sign);
    second = ol_lane_select(b, ol_is_negative(b, sign), ol_lane_word(b, UINT64_MAX), second);
    choice = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, second, -1), NULL, 0);
    return_from(b, &choice, block);
    OlLane remainder = long_remainder(b, block, in);
    ol_block_release(b, ol_lane_select(b, ol_lane_compare(OL_TEST_EQ, block, in[IN_SPARE]),
                                       ol_lane_index(b, 0), block));
    ol_lane_return(b, OL_LANES(remainder));
}

static const OlLibraryFunction any_remainder = {"remainder", "iiii", "i", build_remainder};

OlLane ol_block_remainder(OlLaneBuilder *b, OlLane x, OlLane m, OlLane modulus, OlLane spare)
{
    return ol_library_call(b, &any_remainder, OL_LANES(x, m, modulus, spare));
}

/* Montgomery's reduction */

static const OlLibraryFunction reduce;

static OlLane limb_at(OlLaneBuilder *b, OlLane block, OlLane count)
{
    return ol_block_read(b, ol_limbs_after(b, block, count), OL_BLOCK_LIMBS - 8);
}

/* The rows take an x from 0 to about m times the radix. Any other is replaced by its remainder. */
static void reduce_outlier(OlLaneBuilder *b, const OlLane *in, OlLane limbs)
{
    OlLane size = ol_block_size(b, in[IN_X]), most = ol_times(b, limbs, 2);
    OlLaneIf full = ol_lane_if(b, ol_lane_compare(OL_TEST_EQ, size, most), OL_CARRIED(&size));
    OlLane x_top = limb_at(b, in[IN_X], most);
    OlLaneTest too_high = ol_lane_compare(OL_TEST_UGT, x_top, limb_at(b, in[IN_M], limbs));
    size = ol_lane_select(b, too_high, ol_lane_index(b, -1), size);
    ol_lane_end_if(b, &full);
    OlLaneIf outlier = ol_lane_if_rarely(b, ol_lane_compare(OL_TEST_UGT, size, most), NULL, 0);
    OlLane x = long_remainder(b, in[IN_X], in);
    OlLane result =
        ol_library_call(b, &reduce, OL_LANES(x, in[IN_M], in[IN_MODULUS], ol_lane_index(b, 0)));
    ol_block_release(b, x);
    return_from(b, &outlier, result);
}

static void build_reduce(OlLaneBuilder *b, const OlLane *in)
{
    OlLane inverse = ol_block_read_word(b, in[IN_MODULUS], OL_MODULUS_INVERSE);
    OlLaneIf plain = ol_lane_if(b, ol_is_zero(b, inverse), NULL, 0);
    return_from(b, &plain, ol_block_remainder(b, in[IN_X], in[IN_M], in[IN_MODULUS], in[IN_SPARE]));
    OlLane limbs = ol_block_size(b, in[IN_M]);
    reduce_outlier(b, in, limbs);

    OlRow m = {ol_block_limbs(b, in[IN_M]), ol_limbs_in_words(b, limbs)};
    OlLane block = work_on(b, in, ol_block_row(b, in[IN_X]), ol_times(b, m.count, 2));
    OlRow result = {ol_block_limbs(b, block), m.count};
    OlLane carry = ol_row_by_word(b, OL_STREAM_REDUCE, result.at, m, inverse);
    ol_row_copy(b, result.at, (OlRow){ol_lane_advance(b, result.at, m.count), m.count});

    /* It is below 3m. The top limbs nearly always tell whether to subtract. */
    OlLaneLoop excess = ol_lane_loop(b, OL_CARRIED(&carry));
    OlLane top =
        ol_lane_select(b, ol_is_set(b, carry), ol_lane_index(b, -1), limb_at(b, block, limbs));
    ol_lane_while(b, &excess, ol_lane_compare(OL_TEST_UGE, top, limb_at(b, in[IN_M], limbs)));
    carry = ol_difference(b, carry, ol_rows_even(b, OL_STREAM_SUB, result.at, result, m.at));
    ol_lane_while(b, &excess, ol_lane_negated(ol_is_negative(b, carry)));
    ol_lane_end_loop(b, &excess);
    OlLaneIf too_far = ol_lane_if_rarely(b, ol_is_set(b, carry), NULL, 0);
    ol_rows_even(b, OL_STREAM_ADD, result.at, result, m.at);
    ol_lane_end_if(b, &too_far);
    ol_block_normalise(b, block, limbs, limbs);
    ol_spend_fuel_on(b, ol_lane_binary(b, OL_LANE_MUL, limbs, limbs));
    ol_lane_return(b, OL_LANES(block));
}

static const OlLibraryFunction reduce = {"montgomery_reduce", "iiii", "i", build_reduce};

static OlLane times_radix(OlLaneBuilder *b, OlLane x, const OlLane *in)
{
    OlRow row = ol_block_row(b, x), zeros = ol_block_row(b, in[IN_M]);
    OlLane words = ol_sum(b, row.count, zeros.count), shifted = ol_block_for_words(b, words);
    zeros.at = ol_block_limbs(b, shifted);
    ol_row_clear(b, zeros);
    ol_row_copy(b, ol_lane_advance(b, zeros.at, zeros.count), row);
    ol_block_finish(b, shifted, words, words);
    OlLane remainder = long_remainder(b, shifted, in);
    ol_block_release(b, shifted);
    return remainder;
}

/* Replaces the remainder of x by that times the radix, or over it, and keeps the quotient. */
static void build_convert(OlLaneBuilder *b, const OlLane *in)
{
    OlLane inverse = ol_block_read_word(b, in[IN_MODULUS], OL_MODULUS_INVERSE);
    OlLaneIf choice = ol_lane_if(b, ol_is_zero(b, inverse), NULL, 0);
    ol_block_retain(b, in[IN_X]);
    return_from(b, &choice, in[IN_X]);
    OlLane zero = ol_lane_index(b, 0), before = long_remainder(b, in[IN_X], in), after = OL_NONE;
    choice = ol_lane_if(b, ol_is_set(b, in[IN_SCALES]), OL_CARRIED(&after));
    after = times_radix(b, before, in);
    ol_lane_else(b, &choice);
    after = ol_library_call(b, &reduce, OL_LANES(before, in[IN_M], in[IN_MODULUS], zero));
    ol_lane_end_if(b, &choice);
    OlLane multiple = ol_block_add(b, in[IN_X], before, ol_lane_index(b, 1), zero);
    OlLane result = ol_block_add(b, multiple, after, zero, zero);
    ol_block_release(b, before);
    ol_block_release(b, after);
    ol_block_release(b, multiple);
    ol_lane_return(b, OL_LANES(result));
}

static const OlLibraryFunction convert = {"montgomery_convert", "iiii", "i", build_convert};

void ol_big_montgomery(const OlLowering *l, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    OlInteger x = ol_big_operand(l, &step->operands[0]);
    OlLane m = ol_big_block(l, ol_big_operand(l, &step->operands[1]), 1);
    OlLane modulus = l->values[step->operands[2].value].number.words, result;
    if (step->cell == OL_CELL_REDUCE) {
        ol_big_require_divisor(l, step, m);
        result = ol_library_call(b, &reduce,
                                 OL_LANES(ol_big_block(l, x, 0), m, modulus, ol_big_spare(l, x)));
    } else {
        /* It may be given back as it is, which a view cannot be. */
        OlLane own = ol_lane_index(b, 0), scales = ol_lane_index(b, step->cell == OL_CELL_SCALE);
        if (ol_big_is_number(x))
            x.block = own = ol_block_from_number(b, x.number, own);
        result = ol_library_call(b, &convert, OL_LANES(x.block, m, modulus, scales));
        ol_block_release(b, own);
    }
    ol_big_give_block(l, step, result);
}

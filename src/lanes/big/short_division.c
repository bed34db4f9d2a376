/* Divisions of blocks in which the divisor or the quotient is short. */
#include "lanes/big/quotients.h"

enum {
    SHORTEST_FOLD = 4, /* words */
    MOST_LEVELS = 48,  /* doublings of that, more than any heap holds */
    LEADING_BITS = 61, /* so that a sum of two fits an index */
    MOST_FACTOR_BITS = 31,
};

/* By a word */

static OlLane square_modulo(OlLaneBuilder *b, OlLane x, OlLane m)
{
    OlLaneRow square = ol_lane_row(b, OL_LANE_MUL_ROW, x, x, ol_lane_word(b, 0));
    return ol_lane_row(b, OL_LANE_DIV_ROW, square.words, m, square.out).out;
}

/* Shortens a row in place and keeps its remainder, by products, which are several times quicker
 * than divisions: its top words are multiplied by 2^(W * h) % m and added h words further down, for
 * each power of two h from about half its length down. Gives the new length. */
static OlLane shorten(OlLaneBuilder *b, OlRow row, OlLane m)
{
    OlLanePlace powers = ol_lane_scratch(b, MOST_LEVELS);
    OlLane power = ol_lane_binary(b, OL_LANE_REM, ol_times(b, m, -1), m), one = ol_lane_index(b, 1);
    OlLane level = ol_lane_index(b, 0);
    OlLaneLoop up = ol_lane_loop(b, OL_CARRIED(&power, &level));
    ol_lane_store(b, ol_lane_indexed(b, powers, level), power);
    OlLane next = ol_lane_binary(b, OL_LANE_SHL, ol_lane_index(b, 2), level);
    ol_lane_while(b, &up, ol_lane_compare(OL_TEST_LT, next, row.count));
    power = square_modulo(b, power, m);
    level = ol_plus(b, level, 1);
    ol_lane_end_loop(b, &up);

    OlLane least = ol_lane_index(b, __builtin_ctz(SHORTEST_FOLD) - 1);
    OlLaneLoop down = ol_lane_count_down(b, level, least, one, OL_CARRIED(&row.count));
    OlLane h = ol_lane_binary(b, OL_LANE_SHL, one, down.counter);
    OlLane moved = ol_index_least(b, h, ol_difference(b, row.count, h));
    OlRow top = ol_row_above(b, row, ol_difference(b, row.count, moved));
    OlRow below = {ol_lane_advance(b, top.at, ol_times(b, h, -1)), h};
    power = ol_lane_load(b, ol_lane_indexed(b, powers, down.counter), OL_WORDS_TYPE(1));
    OlLaneStream fold = {below.at, top.at, below.at, moved, .word = power, ol_lane_word(b, 0)};
    OlLane carry = ol_lane_stream(b, OL_STREAM_MUL_ADD, fold);
    carry = ol_row_carry(b, OL_STREAM_ADD_WORD, ol_row_above(b, below, moved), carry);
    ol_lane_store(b, ol_lane_heap(top.at, 0), carry);
    row.count = ol_plus(b, ol_difference(b, row.count, moved), 1);
    ol_lane_end_loop(b, &down);
    return row.count;
}

/* Takes a block and a word, and gives the remainder of the magnitude. */
static void build_word_remainder(OlLaneBuilder *b, const OlLane *in)
{
    OlRow x = ol_block_row(b, in[0]);
    OlLane block = ol_block_for_words(b, x.count), work = ol_block_limbs(b, block);
    ol_spend_fuel_on(b, x.count);
    uint32_t least = ol_words_for(b, 64 * ol_big_methods(b)->thresholds.word_folding);
    OlLaneIf lengthy = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_GE, x.count, least),
                                  OL_CARRIED(&x.at, &x.count));
    ol_row_copy(b, work, x);
    x.at = work;
    x.count = shorten(b, x, in[1]);
    ol_lane_end_if(b, &lengthy);
    OlLane remainder = ol_row_by_word(b, OL_STREAM_DIV, work, x, in[1]);
    ol_block_release(b, block);
    ol_lane_return(b, OL_LANES(remainder));
}

static const OlLibraryFunction word_remainder = {"remainder_by_word", "iw", "w",
                                                 build_word_remainder};

/* Takes a block, a word, the quotient's sign, an index that is negative if an inexact quotient goes
 * away from zero, and a spare. Gives the quotient, and the remainder of the magnitude. */
static void build_word_quotient(OlLaneBuilder *b, const OlLane *in)
{
    OlRow x = ol_block_row(b, in[0]);
    OlLane length = ol_words_in_limbs(b, x.count), block = ol_block_reuse(b, in[4], length);
    OlRow quotient = {ol_block_limbs(b, block), x.count};
    ol_spend_fuel_on(b, ol_times(b, x.count, 4));
    OlLane remainder = ol_row_by_word(b, OL_STREAM_DIV, quotient.at, x, in[1]);
    OlLaneIf floors = ol_lane_if(b, ol_is_negative(b, in[3]), NULL, 0);
    ol_row_carry(b, OL_STREAM_ADD_WORD, quotient, ol_lane_test(b, ol_is_set(b, remainder)));
    ol_lane_end_if(b, &floors);
    ol_block_normalise(b, block, length, in[2]);
    ol_lane_return(b, OL_LANES(block, remainder));
}

static const OlLibraryFunction word_quotient = {"divide_by_word", "iwiii", "iw",
                                                build_word_quotient};

OlBlockParts ol_block_divide_by_word(OlLaneBuilder *b, OlLane x, OlFactor m, OlLane spare,
                                     unsigned mode)
{
    OlLane signs = ol_lane_binary(b, OL_LANE_XOR, ol_block_size(b, x), m.sign);
    OlLane zero = ol_lane_index(b, 0), away = mode & OL_TRUNCATES ? zero : signs;
    OlLane results[] = {zero, OL_NONE};
    if (mode & OL_WANTS_QUOTIENT)
        ol_library_call_for_all(b, &word_quotient, OL_LANES(x, m.word, signs, away, spare),
                                results);
    else
        results[1] = ol_library_call(b, &word_remainder, OL_LANES(x, m.word));
    OlLane other = ol_lane_select(b, ol_is_set(b, results[1]), ol_difference(b, m.word, results[1]),
                                  results[1]);
    return (OlBlockParts){results[0],
                          ol_lane_select(b, ol_is_negative(b, away), other, results[1])};
}

/* From the leading bits */

static OlLane limb_or_zero(OlLaneBuilder *b, OlLane block, OlLane index)
{
    OlLane limb = ol_lane_index(b, 0);
    OlLaneTest exists = ol_lane_compare(OL_TEST_LT, index, ol_block_length(b, block));
    OlLaneIf within = ol_lane_if(b, exists, OL_CARRIED(&limb));
    limb = ol_block_read(b, ol_limbs_after(b, block, index), OL_BLOCK_LIMBS);
    ol_lane_end_if(b, &within);
    return limb;
}

/* Takes a block, a count and a sign. Gives the block shifted right towards zero, which must fit an
 * index, and negated if the sign is negative. */
static void build_leading_bits(OlLaneBuilder *b, const OlLane *in)
{
    OlLane index = ol_lane_binary_with(b, OL_LANE_SHR, in[1], 6);
    OlLane bits = ol_lane_binary_with(b, OL_LANE_AND, in[1], 63);
    OlLane low = ol_lane_binary(b, OL_LANE_SHR, limb_or_zero(b, in[0], index), bits);
    OlLane high = ol_times(b, limb_or_zero(b, in[0], ol_plus(b, index, 1)), 2);
    high = ol_lane_binary(b, OL_LANE_SHL, high, ol_lane_binary_with(b, OL_LANE_XOR, bits, 63));
    OlLane sign = ol_lane_binary(b, OL_LANE_XOR, ol_block_size(b, in[0]), in[2]);
    ol_lane_return(b, OL_LANES(ol_size_signed(b, ol_sum(b, low, high), sign)));
}

static const OlLibraryFunction leading_bits = {"leading_bits", "iii", "i", build_leading_bits};

static void give_up_if(OlLaneBuilder *b, OlLaneTest test)
{
    OlLaneIf doubt = ol_lane_if_rarely(b, test, NULL, 0);
    ol_lane_return(b, OL_LANES(ol_lane_index(b, -1)));
    ol_lane_end_if(b, &doubt);
}

/* With u and v the leading bits of the sum and the divisor, the sum is within e = k + 1 of u, so
 * the quotient lies between (u - e) / (v + 1) and (u + e) / v. Both ends round down to q = u / v
 * when u % v is from q + e to v - e. */
static void build_guess(OlLaneBuilder *b, const OlLane *in)
{
    OlLane x = in[0], y = in[2], k = ol_lane_unary(b, OL_LANE_TO_INDEX, in[3]), m = in[5];
    OlLane zero = ol_lane_index(b, 0), error = ol_plus(b, k, 1);
    OlLane k_bits =
        ol_difference(b, ol_lane_index(b, 64), ol_lane_unary(b, OL_LANE_LEADING_ZEROS, k));
    give_up_if(b, ol_lane_compare_with(b, OL_TEST_GT, k_bits, MOST_FACTOR_BITS));
    OlLane bits = ol_sum(b, ol_block_bit_length(b, y), k_bits);
    bits = ol_greatest(b, bits, ol_block_bit_length(b, x));
    bits = ol_greatest(b, bits, ol_block_bit_length(b, m));
    OlLane shift = ol_greatest(b, ol_plus(b, bits, -LEADING_BITS), zero);
    OlLane u = ol_lane_binary(b, OL_LANE_MUL,
                              ol_library_call(b, &leading_bits, OL_LANES(y, shift, in[4])), k);
    u = ol_sum(b, u, ol_library_call(b, &leading_bits, OL_LANES(x, shift, in[1])));
    OlLane v = ol_library_call(b, &leading_bits, OL_LANES(m, shift, zero));
    give_up_if(b, ol_is_negative(b, ol_lane_binary(b, OL_LANE_OR, u, ol_plus(b, v, -1))));
    OlLane quotient = ol_lane_binary(b, OL_LANE_DIV, u, v);
    OlLane rest = ol_difference(b, u, ol_lane_binary(b, OL_LANE_MUL, quotient, v));
    OlLane below = ol_difference(b, rest, ol_sum(b, quotient, error));
    OlLane above = ol_difference(b, v, ol_sum(b, rest, error));
    give_up_if(b, ol_is_negative(b, ol_lane_binary(b, OL_LANE_OR, below, above)));
    ol_lane_return(b, OL_LANES(quotient));
}

static const OlLibraryFunction guess = {"guess_quotient", "iiiwii", "i", build_guess};

OlLane ol_block_guess_quotient(OlLaneBuilder *b, OlRowSum sum, OlLane m)
{
    return ol_library_call(b, &guess,
                           OL_LANES(sum.x, sum.x_sign, sum.y, sum.k.word, sum.k.sign, m));
}

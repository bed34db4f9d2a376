/* Integers on lanes: vectors of words whose ranges are known.
 *
 * A number has the fewest words that hold its range, in two's complement if that has negative
 * members. Where a function takes the result's range, it works modulo that many words: the caller
 * either knows that the result lies there, or wants it wrapped. NULL asks for the exact range. */
#ifndef OL_LANES_NUMBER_H
#define OL_LANES_NUMBER_H

#include "lanes/builder.h"
#include "region/bounds.h"

typedef struct {
    OlLane words;
    const OlRange *range;
} OlNumber;

static inline uint32_t ol_word_bits(const OlLaneBuilder *b)
{
    return b->program->word_bits;
}

static inline uint32_t ol_words_for(const OlLaneBuilder *b, uint32_t bits)
{
    return (bits + ol_word_bits(b) - 1) / ol_word_bits(b);
}

static inline uint32_t ol_range_length(const OlLaneBuilder *b, const OlRange *range)
{
    return ol_words_for(b, ol_range_bits(range));
}

/* All unsigned numbers of this many words. */
static inline const OlRange *ol_range_of_length(const OlLaneBuilder *b, uint32_t length)
{
    return ol_bounds_of_bits(b->arena, length * ol_word_bits(b), false);
}

static inline uint32_t ol_number_length(const OlLaneBuilder *b, OlNumber x)
{
    return ol_lane_length(b, x.words);
}

static inline bool ol_number_is_signed(OlNumber x)
{
    return ol_range_is_signed(x.range);
}

/* Whether all members fit one signed word. */
static inline bool ol_number_is_signed_word(const OlLaneBuilder *b, OlNumber x)
{
    return ol_range_bits(x.range) + !ol_number_is_signed(x) <= ol_word_bits(b);
}

/* Making numbers */

OlNumber ol_number_constant(OlLaneBuilder *b, mpz_srcptr integer);
OlNumber ol_number_small(OlLaneBuilder *b, int64_t integer);
/* Takes as many of the words as the range needs, or adds zeros. */
OlNumber ol_number_from(OlLaneBuilder *b, OlLane words, const OlRange *range);
OlNumber ol_number_as(OlLaneBuilder *b, OlNumber x, const OlRange *range);
/* The same for code that only runs if x is at least least. */
OlNumber ol_number_at_least(OlLaneBuilder *b, OlNumber x, int64_t least);
/* Declines with code unless x fits the limit, if that has limbs; then gives it the range. */
OlNumber ol_number_limited(OlLaneBuilder *b, OlNumber x, OlForm limit, uint32_t code,
                           const OlRange *range);
/* The low 64 bits as an index, and a signed index as a number. */
OlLane ol_number_to_index(OlLaneBuilder *b, OlNumber x);
OlNumber ol_number_from_index(OlLaneBuilder *b, OlLane index, const OlRange *range);

/* Taking them apart */

/* Any run of words, where the sign goes on for ever. */
OlLane ol_number_words(OlLaneBuilder *b, OlNumber x, uint32_t from, uint32_t length);
OlLane ol_number_top(OlLaneBuilder *b, OlNumber x);
/* A word of ones if x is negative, else of zeros. */
OlLane ol_number_sign(OlLaneBuilder *b, OlNumber x);
/* k if x is the constant 2^k, else OL_NONE. */
uint32_t ol_number_exponent(OlNumber x);
OlLane ol_zero_words(OlLaneBuilder *b, uint32_t length);

/* Arithmetic */

/* ADD_ROW or SUB_ROW with nothing carried or borrowed in, at any length. */
OlLaneRow ol_words_add(OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right);
OlNumber ol_number_add(OlLaneBuilder *b, OlNumber x, OlNumber y, const OlRange *range);
OlNumber ol_number_subtract(OlLaneBuilder *b, OlNumber x, OlNumber y, const OlRange *range);
/* -x or ~x where the mask, a word, is all ones; x where it is zero. */
OlNumber ol_number_negate_if(OlLaneBuilder *b, OlNumber x, OlLane mask, const OlRange *range);
OlNumber ol_number_invert_if(OlLaneBuilder *b, OlNumber x, OlLane mask, const OlRange *range);
/* x where the mask is all ones, else zero. */
OlNumber ol_number_masked(OlLaneBuilder *b, OlNumber x, OlLane mask);
OlNumber ol_number_magnitude(OlLaneBuilder *b, OlNumber x);
/* x, or ~x if x is negative. */
OlNumber ol_number_without_sign(OlLaneBuilder *b, OlNumber x);
OlNumber ol_number_shift_left(OlLaneBuilder *b, OlNumber x, uint32_t bits, const OlRange *range);
OlNumber ol_number_shift_right(OlLaneBuilder *b, OlNumber x, uint32_t bits);
/* x modulo 2^bits. */
OlNumber ol_number_low_bits(OlLaneBuilder *b, OlNumber x, uint32_t bits);
OlNumber ol_number_select(OlLaneBuilder *b, OlLaneTest test, OlNumber yes, OlNumber no,
                          const OlRange *range);

/* Tests */

OlLaneTest ol_test_constant(OlLaneBuilder *b, bool holds);
OlLaneTest ol_test_both(OlLaneBuilder *b, OlLaneTest first, OlLaneTest second);
OlLaneTest ol_number_is_negative(OlLaneBuilder *b, OlNumber x);
OlLaneTest ol_number_is_zero(OlLaneBuilder *b, OlNumber x);
OlLaneTest ol_number_less(OlLaneBuilder *b, OlNumber x, OlNumber y);
OlLaneTest ol_number_equal(OlLaneBuilder *b, OlNumber x, OlNumber y);
/* Whether x fits this many bits, of which one is a sign if is_signed. */
OlLaneTest ol_number_fits(OlLaneBuilder *b, OlNumber x, uint32_t bits, bool is_signed);

#endif

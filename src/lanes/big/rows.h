/* Rows of words in the heap, and the index arithmetic that walks over them. */
#ifndef OL_LANES_BIG_ROWS_H
#define OL_LANES_BIG_ROWS_H

#include "lanes/big/blocks.h"

/* An address and a number of words. The top words may be zero. */
typedef struct {
    OlLane at, count;
} OlRow;

static inline OlLane ol_sum(OlLaneBuilder *b, OlLane x, OlLane y)
{
    return ol_lane_binary(b, OL_LANE_ADD, x, y);
}

static inline OlLane ol_difference(OlLaneBuilder *b, OlLane x, OlLane y)
{
    return ol_lane_binary(b, OL_LANE_SUB, x, y);
}

static inline OlLane ol_plus(OlLaneBuilder *b, OlLane x, int64_t number)
{
    return ol_lane_binary_with(b, OL_LANE_ADD, x, number);
}

static inline OlLane ol_times(OlLaneBuilder *b, OlLane x, int64_t number)
{
    return ol_lane_binary_with(b, OL_LANE_MUL, x, number);
}

static inline OlLane ol_greatest(OlLaneBuilder *b, OlLane x, OlLane y)
{
    return ol_lane_select(b, ol_lane_compare(OL_TEST_LT, x, y), y, x);
}

static inline OlLaneTest ol_is_zero(OlLaneBuilder *b, OlLane x)
{
    return ol_lane_compare_with(b, OL_TEST_EQ, x, 0);
}

static inline OlLaneTest ol_is_set(OlLaneBuilder *b, OlLane x)
{
    return ol_lane_compare_with(b, OL_TEST_NE, x, 0);
}

static inline OlLaneTest ol_is_negative(OlLaneBuilder *b, OlLane x)
{
    return ol_lane_compare_with(b, OL_TEST_LT, x, 0);
}

/* The fewest limbs that hold so many words. */
OlLane ol_words_in_limbs(OlLaneBuilder *b, OlLane words);
/* The limbs in use of a block, as a row. */
OlRow ol_block_row(OlLaneBuilder *b, OlLane block);
/* A new block with room for so many words, and for ol_block_finish. */
OlLane ol_block_for_words(OlLaneBuilder *b, OlLane words);
/* Sets the size of such a block from its words in use, and an index that gives the sign. */
void ol_block_finish(OlLaneBuilder *b, OlLane block, OlLane words, OlLane sign);

/* What lies above so many words of a row. */
OlRow ol_row_above(OlLaneBuilder *b, OlRow row, OlLane words);
/* The row without its top words that are zero. */
OlRow ol_row_trimmed(OlLaneBuilder *b, OlRow row);
/* The place of a word of the row at an address. */
OlLanePlace ol_row_place(OlLaneBuilder *b, OlLane at, OlLane index);
OlLane ol_row_word(OlLaneBuilder *b, OlLane at, OlLane index);

void ol_row_clear(OlLaneBuilder *b, OlRow row);
void ol_row_copy(OlLaneBuilder *b, OlLane to, OlRow row);
/* A stream of one row and one word, with no carry in. */
OlLane ol_row_by_word(OlLaneBuilder *b, OlStreamKind kind, OlLane to, OlRow row, OlLane word);
/* ADD_WORD, SUB_WORD or NEGATE, in place. */
OlLane ol_row_carry(OlLaneBuilder *b, OlStreamKind kind, OlRow row, OlLane carry);
/* ADD or SUB of a row and as many words at another address; gives the carry or the borrow. */
OlLane ol_rows_even(OlLaneBuilder *b, OlStreamKind kind, OlLane to, OlRow x, OlLane y);
/* The same where y may be shorter than x. */
OlLane ol_rows_uneven(OlLaneBuilder *b, OlStreamKind kind, OlLane to, OlRow x, OlRow y);

#endif

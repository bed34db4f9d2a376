/* Division of big integers. docs/arithmetic.md says which method is used when. */
#ifndef OL_LANES_BIG_QUOTIENTS_H
#define OL_LANES_BIG_QUOTIENTS_H

#include "lanes/big/products.h"

/* A prepared divisor is a block of these limbs, at these byte offsets. Each holds an index or
 * starts with a word. */
enum {
    OL_DIVISOR_WORDS = OL_BLOCK_LIMBS,            /* up to the highest that is not zero */
    OL_DIVISOR_SHIFT = OL_DIVISOR_WORDS + 8,      /* a word: sets the top bit, if there are two */
    OL_DIVISOR_RECIPROCAL = OL_DIVISOR_SHIFT + 8, /* a word: of the top two after that shift */
    /* Only a modulus has the next four. */
    OL_MODULUS_FOLDS = OL_DIVISOR_RECIPROCAL + 8, /* 1 for 2^k - c, -1 for 2^k + c, or 0 */
    OL_MODULUS_K = OL_MODULUS_FOLDS + 8,
    OL_MODULUS_C = OL_MODULUS_K + 8,         /* a word */
    OL_MODULUS_INVERSE = OL_MODULUS_C + 8,   /* a word: -1 / m, or 0 if the radix is 1 */
    OL_DIVISOR_ROW = OL_MODULUS_INVERSE + 8, /* the shifted magnitude */
};

/* Bits of an index that says what a division is for. */
enum { OL_WANTS_QUOTIENT = 1, OL_WANTS_REMAINDER = 2, OL_TRUNCATES = 4 };

/* New blocks, or 0 for a part that is not wanted. */
typedef struct {
    OlLane quotient, remainder;
} OlBlockParts;

static inline OlLane ol_block_read_word(OlLaneBuilder *b, OlLane block, uint32_t offset)
{
    return ol_lane_load(b, ol_lane_heap(block, offset), OL_WORDS_TYPE(1));
}

/* knuth.c */

/* Takes any integer, and time in proportion to its length. */
OlLane ol_block_prepare(OlLaneBuilder *b, OlLane m);
/* m is not zero. The prepared divisor may be 0. */
OlBlockParts ol_block_divide(OlLaneBuilder *b, OlLane x, OlLane m, OlLane prepared, unsigned mode);

/* modular.c */

/* Fills in what only a modulus has. */
void ol_block_examine(OlLaneBuilder *b, OlLane m, OlLane prepared);
/* x % m for such a modulus, which is not zero, in the spare if that will do. */
OlLane ol_block_remainder(OlLaneBuilder *b, OlLane x, OlLane m, OlLane modulus, OlLane spare);
/* For SCALE, UNSCALE and REDUCE. */
OlBigRoutine ol_big_montgomery;

/* short_division.c */

/* The quotient's block, or 0 if it is not wanted, and the remainder's magnitude as a word. */
OlBlockParts ol_block_divide_by_word(OlLaneBuilder *b, OlLane x, OlFactor m, OlLane spare,
                                     unsigned mode);
/* The quotient of a sum and a block, as an index, if their leading bits decide it; else -1. */
OlLane ol_block_guess_quotient(OlLaneBuilder *b, OlRowSum sum, OlLane m);

/* divide.c */

void ol_big_require_divisor(const OlLowering *l, const OlStep *step, OlLane m);
/* For the four dividing cells. */
OlBigRoutine ol_big_divide;
OlBigRoutine ol_big_reciprocal;

#endif

/* Products of big integers. docs/arithmetic.md says which method is used when. */
#ifndef OL_LANES_BIG_PRODUCTS_H
#define OL_LANES_BIG_PRODUCTS_H

#include "lanes/big/methods.h"
#include "lanes/big/plan.h"
#include "lanes/big/rows.h"

/* split.c */

/* Exchanges the rows if y is the longer. */
void ol_rows_order(OlLaneBuilder *b, OlRow *x, OlRow *y);
/* Whether the product of two ordered rows is at or above a threshold. */
OlLaneTest ol_rows_reach(OlLaneBuilder *b, OlRow x, OlRow y, OlProductLimbs threshold);
/* Writes as many words as both have. Neither is empty, and they are equally long if they start at
 * one address. */
void ol_rows_multiply(OlLaneBuilder *b, OlLane to, OlRow x, OlRow y);

/* multiply.c */

/* An integer whose magnitude is one word. */
typedef struct {
    OlLane word;
    OlLane sign; /* an index, negative if the integer is */
} OlFactor;

OlFactor ol_factor_of(OlLaneBuilder *b, OlNumber x);

/* x + y * k, for the blocks x and y. */
typedef struct {
    OlLane x, y;
    OlFactor k;
    OlLane x_sign; /* an index, negative if x is subtracted */
} OlRowSum;

/* Gives a block, which is the spare if that will do. */
OlLane ol_block_row_sum(OlLaneBuilder *b, OlRowSum sum, OlLane spare);
/* Reads the operands of a sum that has absorbed a product by a word, and offers one as the spare
 * unless that is NULL. */
OlRowSum ol_big_row_sum(const OlLowering *l, const OlStep *sum, OlLane *spare);

OlBigRoutine ol_big_multiply;
/* For ADD and SUB, fused with a product or not. */
OlBigRoutine ol_big_sum;

#endif

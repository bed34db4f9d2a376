/* Multiplication of numbers on lanes, a row for each word of the shorter one. */
#ifndef OL_LANES_PRODUCT_H
#define OL_LANES_PRODUCT_H

#include "lanes/number.h"

/* Words from..to of the product of two unsigned vectors, where from is below the longer length. It
 * may leave out the columns below from, and so fall short by up to the shorter length in the word
 * after from. */
OlLane ol_product_columns(OlLaneBuilder *b, OlLane left, OlLane right, uint32_t from, uint32_t to);
/* minuend - a * by, modulo the length of the minuend, which is that of a. */
OlLane ol_product_subtract(OlLaneBuilder *b, OlLane minuend, OlLane a, OlLane by);
OlNumber ol_number_multiply(OlLaneBuilder *b, OlNumber x, OlNumber y, const OlRange *range);
/* total + x * y, or total - x * y. */
OlNumber ol_number_accumulate(OlLaneBuilder *b, bool subtracts, OlNumber total, OlNumber x,
                              OlNumber y, const OlRange *range);

#endif

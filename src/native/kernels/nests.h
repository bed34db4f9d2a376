/* Whole products, squares and Montgomery reductions: the streams PRODUCT, SQUARE and REDUCE.
 * No count is 0. */
#ifndef OL_NATIVE_KERNELS_NESTS_H
#define OL_NATIVE_KERNELS_NESTS_H

#include "native/kernels/rows.h"

#if defined(__x86_64__)

void ol_nest_product(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count,
                     const OlLimb *b, uint64_t b_count);
void ol_nest_square(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count);
OlLimb ol_nest_reduce(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count,
                      OlLimb inverse);

#endif
#endif

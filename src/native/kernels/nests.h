/* Whole products, squares and Montgomery reductions: the streams PRODUCT, SQUARE and REDUCE.
 * No count is 0. */
#ifndef OL_NATIVE_KERNELS_NESTS_H
#define OL_NATIVE_KERNELS_NESTS_H

#include "native/kernels/vectors.h"

#if defined(__x86_64__)

/* What is known of the modulus of the latest reductions. It may start as zeros. */
typedef struct OlReductions {
    OlLimb candidate, sightings; /* a mix of some of its words, and how often running it was met */
    OlLimb inverse, words[OL_LONGEST_IN_DIGITS];
    OlModulus prepared;
} OlReductions;

void ol_nest_product(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count,
                     const OlLimb *b, uint64_t b_count);
void ol_nest_square(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count);
OlLimb ol_nest_reduce(OlHostLevel level, OlReductions *known, OlLimb *to, const OlLimb *a,
                      uint64_t count, OlLimb inverse);

#endif
#endif

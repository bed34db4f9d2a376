/* The sizes at which big products and divisions change method, and which methods a program has. */
#ifndef OL_LANES_BIG_METHODS_H
#define OL_LANES_BIG_METHODS_H

#include "lanes/builder.h"
#include "region/region.h"

/* Limbs of the shorter factor. */
typedef struct {
    uint32_t product, square;
} OlProductLimbs;

/* Each is the least number of limbs at which its method is used. */
typedef struct {
    OlProductLimbs karatsuba; /* at least 2 */
    OlProductLimbs toom;      /* at least 5 */
    OlProductLimbs product_service;
    uint32_t division_service; /* of both the divisor and the quotient */
    uint32_t word_folding;     /* of a dividend whose remainder by a word is all that is wanted */
    uint32_t no_montgomery;    /* of the modulus */
} OlBigThresholds;

/* As measured on the native device with bench/sweep.py. */
extern const OlBigThresholds ol_big_thresholds;

typedef struct OlBigMethods {
    OlBigThresholds thresholds;
    bool splits, interpolates; /* whether Karatsuba's and Toom's methods are compiled */
} OlBigMethods;

/* Leaves out the methods that no product of the region has come near. A service then takes over
 * soon after the first of them would have. */
OlBigMethods ol_big_choose_methods(const OlRegion *region, const OlBigThresholds *thresholds);

static inline const OlBigMethods *ol_big_methods(const OlLaneBuilder *b)
{
    return b->methods;
}

#endif

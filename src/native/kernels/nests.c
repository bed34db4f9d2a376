/* Products, squares and Montgomery reductions: in digits, by GMP or a row at a time, whichever is
 * fastest. GMP gets no long factors, for which it would allocate, and abort if that failed. */
#include "native/kernels/nests.h"

#include <string.h>

#if defined(__x86_64__)

typedef unsigned __int128 Double;

/* Measured on Zen 5, in words or products of words. */
enum {
    LEAST_DIGIT_PRODUCT = 110,
    SHORTEST_DIGIT_FACTOR = 5,
    SHORTEST_DIGIT_SQUARE = 12,
    LONG_ROW = 20,
    SHORTEST_DIGIT_REDUCTION = 12,
    SIGHTINGS_TO_PREPARE = 3,
};

/* A long factor goes in pieces, each of whose products covers the top of the one before. */
static void product_in_pieces(OlLimb *to, const OlLimb *a, uint64_t count, const OlLimb *b,
                              uint64_t b_count)
{
    OlLimb covered[OL_LONGEST_IN_DIGITS];
    for (uint64_t done = 0, piece; done < count; done += piece, to += piece) {
        piece = count - done < OL_LONGEST_IN_DIGITS ? count - done : OL_LONGEST_IN_DIGITS;
        if (done)
            memcpy(covered, to, b_count * sizeof *to);
        ol_digits_product(to, a + done, piece, b, b_count);
        if (done)
            mpn_add(to, to, piece + b_count, covered, b_count);
    }
}

void ol_nest_product(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count,
                     const OlLimb *b, uint64_t b_count)
{
    if (count < b_count)
        return ol_nest_product(level, to, b, b_count, a, count);
    if (b_count <= OL_LONGEST_IN_DIGITS) {
        if (level >= OL_HOST_VECTORS && count * b_count >= LEAST_DIGIT_PRODUCT &&
            b_count >= SHORTEST_DIGIT_FACTOR)
            return product_in_pieces(to, a, count, b, b_count);
        if (level < OL_HOST_ADX || count < LONG_ROW || b_count >= LONG_ROW)
            return (void)mpn_mul(to, a, count, b, b_count);
    }
    to[count] = ol_row_mul(level, to, a, count, b[0], 0);
    for (uint64_t i = 1; i < b_count; i++)
        to[count + i] = ol_row_mul_add(level, to + i, a, to + i, count, b[i], 0);
}

void ol_nest_square(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count)
{
    if (count > OL_LONGEST_IN_DIGITS)
        ol_nest_product(level, to, a, count, a, count);
    else if (level >= OL_HOST_VECTORS && count >= SHORTEST_DIGIT_SQUARE)
        ol_digits_square(to, a, count);
    else
        mpn_sqr(to, a, count);
}

/* The whole inverse is the multiple that would reduce the number 1. */
static void prepare(OlReductions *known, const OlLimb *a, uint64_t count, OlLimb inverse)
{
    OlLimb whole[OL_LONGEST_IN_DIGITS] = {1};
    for (uint64_t i = 0; i < count; i++) {
        OlLimb factor = whole[i] * inverse;
        mpn_addmul_1(whole + i, a, count - i, factor);
        whole[i] = factor;
    }
    ol_digits_prepare(&known->prepared, a, whole, count);
    memcpy(known->words, a, count * sizeof *a);
    known->inverse = inverse;
}

/* Preparing costs about one reduction by rows, so it waits until a modulus seems to stay. */
static bool is_prepared(OlReductions *known, const OlLimb *a, uint64_t count, OlLimb inverse)
{
    if (known->prepared.count == count && known->inverse == inverse &&
        memcmp(known->words, a, count * sizeof *a) == 0) {
        known->sightings = 0;
        return true;
    }
    OlLimb mix = inverse + a[count / 2] + a[count - 1] + count;
    known->sightings = known->candidate == mix ? known->sightings + 1 : 1;
    known->candidate = mix;
    if (known->sightings < SIGHTINGS_TO_PREPARE)
        return false;
    prepare(known, a, count, inverse);
    return true;
}

OlLimb ol_nest_reduce(OlHostLevel level, OlReductions *known, OlLimb *to, const OlLimb *a,
                      uint64_t count, OlLimb inverse)
{
    if (level >= OL_HOST_VECTORS && count >= SHORTEST_DIGIT_REDUCTION &&
        count <= OL_LONGEST_IN_DIGITS && is_prepared(known, a, count, inverse))
        return ol_digits_reduce(to, &known->prepared);
    OlLimb pending = 0;
    for (OlLimb *row = to; row < to + count; row++) {
        OlLimb top = ol_row_mul_add(level, row, a, row, count, *row * inverse, 0);
        Double sum = (Double)row[count] + top + pending;
        row[count] = sum;
        pending = sum >> GMP_NUMB_BITS;
    }
    return pending;
}

#endif

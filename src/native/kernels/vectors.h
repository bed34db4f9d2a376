/* Kernels for OL_HOST_VECTORS, which work on eight words at once. */
#ifndef OL_NATIVE_KERNELS_VECTORS_H
#define OL_NATIVE_KERNELS_VECTORS_H

#include "native/kernels/rows.h"

#if defined(__x86_64__)

#define OL_VECTOR_CODE \
    [[gnu::target("avx512f,avx512dq,avx512bw,avx512vbmi,avx512vbmi2,avx512ifma,adx,bmi2")]]

enum { OL_VECTOR_WORDS = 8 };

/* vector_rows.c: as in rows.h, for a count of at least OL_VECTOR_WORDS. */

OlLimb ol_vector_add(OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count, OlLimb carry);
OlLimb ol_vector_sub(OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count, OlLimb carry);
OlLimb ol_vector_mul(OlLimb *to, const OlLimb *a, uint64_t count, OlLimb word, OlLimb carry);
OlLimb ol_vector_mul_add(OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count, OlLimb word,
                         OlLimb carry);
OlLimb ol_vector_mul_sub(OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count, OlLimb word,
                         OlLimb carry);
/* By 1 to 63 bits. */
OlLimb ol_vector_shift_left(OlLimb *to, const OlLimb *a, uint64_t count, unsigned bits);
OlLimb ol_vector_shift_right(OlLimb *to, const OlLimb *a, uint64_t count, unsigned bits);

/* digits.c: as in nests.h, for counts up to OL_LONGEST_IN_DIGITS. */

enum { OL_DIGIT_VECTORS = 40, OL_LONGEST_IN_DIGITS = OL_DIGIT_VECTORS * 52 / 8 };

/* A number's 52-bit digits, eight to a vector. Each vector is there moved up by 0 to 7 digits. */
typedef struct {
    uint64_t vectors;
    alignas(64) uint64_t moved[OL_DIGIT_VECTORS + 1][OL_VECTOR_WORDS][OL_VECTOR_WORDS];
} OlFactor;

typedef struct {
    uint64_t count;
    OlFactor modulus, inverse;
} OlModulus;

void ol_digits_product(OlLimb *to, const OlLimb *a, uint64_t count, const OlLimb *b,
                       uint64_t b_count);
void ol_digits_square(OlLimb *to, const OlLimb *a, uint64_t count);
/* The inverse is -1 / a in all its count words. */
void ol_digits_prepare(OlModulus *modulus, const OlLimb *a, const OlLimb *inverse, uint64_t count);
OlLimb ol_digits_reduce(OlLimb *to, const OlModulus *modulus);

/* Settles eight carries in one scalar addition. The masks say which lanes make a carry and which
 * would pass one on; the result, which lanes receive one. */
static inline unsigned ol_settle_carries(unsigned makes, unsigned passes, unsigned *carry)
{
    unsigned sum = 2 * makes + passes + *carry;
    *carry = sum >> OL_VECTOR_WORDS;
    return sum ^ passes;
}

#endif
#endif

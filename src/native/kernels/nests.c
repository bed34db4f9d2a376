/* Products, squares and Montgomery reductions, a row at a time. */
#include "native/kernels/nests.h"

#if defined(__x86_64__)

typedef unsigned __int128 Double;

void ol_nest_product(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count,
                     const OlLimb *b, uint64_t b_count)
{
    to[count] = ol_row_mul(level, to, a, count, b[0], 0);
    for (uint64_t i = 1; i < b_count; i++)
        to[count + i] = ol_row_mul_add(level, to + i, a, to + i, count, b[i], 0);
}

void ol_nest_square(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count)
{
    to[0] = 0;
    to[count] = ol_row_mul(level, to + 1, a + 1, count - 1, a[0], 0);
    for (uint64_t i = 1; i < count; i++) {
        OlLimb *row = to + 2 * i + 1;
        to[count + i] = ol_row_mul_add(level, row, a + i + 1, row, count - i - 1, a[i], 0);
    }
    OlLimb carry = 0;
    for (uint64_t i = 0; i < count; i++, to += 2) {
        Double square = (Double)a[i] * a[i];
        Double low = 2 * (Double)to[0] + (OlLimb)square + carry;
        Double high = 2 * (Double)to[1] + (square >> GMP_NUMB_BITS) + (low >> GMP_NUMB_BITS);
        to[0] = low;
        to[1] = high;
        carry = high >> GMP_NUMB_BITS;
    }
}

OlLimb ol_nest_reduce(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count,
                      OlLimb inverse)
{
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

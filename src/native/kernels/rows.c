/* The rows that are not in line: shifts, and multiplication by a word on a CPU without ADX. */
#include "native/kernels/rows.h"

#if defined(__x86_64__)

static OlLimb word_by_word(int sign, OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                           OlLimb word, OlLimb carry)
{
    OlLimb flip = sign < 0 ? GMP_NUMB_MAX : 0; /* b - x is ~(~b + x) */
    for (uint64_t i = 0; i < count; i++) {
        unsigned __int128 sum = (unsigned __int128)a[i] * word + (b[i] ^ flip) + carry;
        to[i] = (OlLimb)sum ^ flip;
        carry = sum >> GMP_NUMB_BITS;
    }
    return carry;
}

OlLimb ol_row_portably(int sign, OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                       OlLimb word, OlLimb carry)
{
    if (count == 0 || (b && b != to))
        return word_by_word(sign, to, a, b, count, word, carry);
    if (sign < 0) {
        OlLimb top = mpn_submul_1(to, a, count, word);
        return top + mpn_sub_1(to, to, count, carry);
    }
    OlLimb top = b ? mpn_addmul_1(to, a, count, word) : mpn_mul_1(to, a, count, word);
    return top + mpn_add_1(to, to, count, carry);
}

enum { QUAD = 4 };
typedef OlLimb Quad [[gnu::vector_size(QUAD * sizeof(OlLimb)), gnu::aligned(8), gnu::may_alias]];

[[gnu::target("avx2,bmi2")]] OlLimb ol_row_shift_left(OlLimb *to, const OlLimb *a, uint64_t count,
                                                      unsigned bits)
{
    OlLimb back = GMP_NUMB_BITS - bits, out = a[count - 1] >> back;
    Quad up = (Quad){} + bits, down = (Quad){} + back;
    uint64_t i = count;
    for (; i > QUAD; i -= QUAD)
        *(Quad *)&to[i - QUAD] = *(Quad *)&a[i - QUAD] << up | *(Quad *)&a[i - QUAD - 1] >> down;
    while (--i)
        to[i] = a[i] << bits | a[i - 1] >> back;
    to[0] = a[0] << bits;
    return out;
}

[[gnu::target("avx2,bmi2")]] OlLimb ol_row_shift_right(OlLimb *to, const OlLimb *a, uint64_t count,
                                                       unsigned bits)
{
    OlLimb back = GMP_NUMB_BITS - bits, out = a[0] << back;
    Quad down = (Quad){} + bits, up = (Quad){} + back;
    uint64_t i = 0;
    for (; i + QUAD < count; i += QUAD)
        *(Quad *)&to[i] = *(Quad *)&a[i] >> down | *(Quad *)&a[i + 1] << up;
    for (; i + 1 < count; i++)
        to[i] = a[i] >> bits | a[i + 1] << back;
    to[i] = a[i] >> bits;
    return out;
}

#endif

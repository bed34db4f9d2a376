/* Multiplication by a word on a CPU without ADX. */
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

#endif

/* Long rows in AVX-512. The scalar kernels do the words up to the first aligned vector of the
 * result, and those after the last. */
#include "native/kernels/vectors.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define INLINE OL_VECTOR_CODE OL_ALWAYS_INLINE

typedef __m512i Vector;

typedef enum { ADD, SUB, MUL, MUL_ADD, MUL_SUB } Work;

enum { SHORTEST_ALIGNED = 128, SMALL_BITS = 52 - 12 };

INLINE Vector invert(Vector x)
{
    return _mm512_ternarylogic_epi64(x, x, x, 0x55);
}

/* The top lane of carries is the carry in, and then the carry out. A carry seldom runs through a
 * whole word, so usually each lane's own carry is all that the next needs. */
INLINE Vector add_carrying(Vector x, Vector y, Vector *carries)
{
    Vector sum = _mm512_add_epi64(x, y), ones = _mm512_set1_epi64(-1), below = *carries;
    __mmask8 passes = _mm512_cmpeq_epu64_mask(sum, ones);
    /* The top bit of (x & y) | ((x | y) & ~sum). */
    *carries = _mm512_srli_epi64(_mm512_ternarylogic_epi64(x, y, sum, 0xD4), 63);
    if (__builtin_expect(_kortestz_mask8_u8(passes, passes), true))
        return _mm512_add_epi64(sum, _mm512_alignr_epi64(*carries, below, 7));
    unsigned carry = below[7];
    unsigned receives = ol_settle_carries(_mm512_cmplt_epu64_mask(sum, x), passes, &carry);
    *carries = _mm512_set1_epi64(carry);
    return _mm512_mask_sub_epi64(sum, receives, sum, ones);
}

/* Gives the low words of the products. Each factor is taken as 52 bits and 12 above them. */
INLINE Vector multiply(Vector x, Vector y, bool y_is_small, Vector *high)
{
    Vector x_top = _mm512_srli_epi64(x, 52), y_top = _mm512_srli_epi64(y, 52);
    Vector middle = _mm512_madd52hi_epu64(_mm512_setzero_si512(), x, y);
    Vector top = _mm512_setzero_si512();
    middle = _mm512_madd52lo_epu64(middle, x_top, y);
    if (!y_is_small) {
        middle = _mm512_madd52lo_epu64(middle, x, y_top);
        top = _mm512_madd52lo_epu64(top, x_top, y_top);
        top = _mm512_madd52hi_epu64(_mm512_madd52hi_epu64(top, x_top, y), x, y_top);
    }
    *high = _mm512_add_epi64(_mm512_srli_epi64(middle, 12), _mm512_slli_epi64(top, 40));
    return _mm512_madd52lo_epu64(_mm512_slli_epi64(middle, 52), x, y);
}

/* In both of these, x - y is ~(~x + y), and borrows what the sum carries. */
INLINE OlLimb add_vectors(Work work, OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                          OlLimb carry)
{
    Vector carries = _mm512_set1_epi64(carry);
    for (uint64_t i = 0; i < count; i += OL_VECTOR_WORDS) {
        Vector x = _mm512_loadu_si512(a + i);
        Vector sum = add_carrying(work == SUB ? invert(x) : x, _mm512_loadu_si512(b + i), &carries);
        _mm512_storeu_si512(to + i, work == SUB ? invert(sum) : sum);
    }
    return carries[7];
}

INLINE OlLimb multiply_vectors(Work work, OlLimb *to, const OlLimb *a, const OlLimb *b,
                               uint64_t count, OlLimb word, bool is_small, OlLimb carry)
{
    Vector factor = _mm512_set1_epi64(word), high = _mm512_set1_epi64(carry);
    Vector carries = _mm512_setzero_si512();
    for (uint64_t i = 0; i < count; i += OL_VECTOR_WORDS) {
        Vector below = high, low = multiply(_mm512_loadu_si512(a + i), factor, is_small, &high);
        if (work != MUL) {
            Vector onto = _mm512_loadu_si512(b + i);
            onto = work == MUL_SUB ? invert(onto) : onto;
            low = _mm512_add_epi64(low, onto);
            high = _mm512_mask_sub_epi64(high, _mm512_cmplt_epu64_mask(low, onto), high,
                                         _mm512_set1_epi64(-1));
        }
        Vector sum = add_carrying(low, _mm512_alignr_epi64(high, below, 7), &carries);
        _mm512_storeu_si512(to + i, work == MUL_SUB ? invert(sum) : sum);
    }
    return (OlLimb)high[7] + carries[7];
}

INLINE OlLimb run_scalars(Work work, OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                          OlLimb word, OlLimb carry)
{
    count %= OL_VECTOR_WORDS; /* as it is already; this drops the code for long rows */
    if (work == ADD || work == SUB)
        return work == ADD ? ol_row_add(to, a, b, count, carry)
                           : ol_row_sub(to, a, b, count, carry);
    if (work == MUL)
        return ol_row_mul(OL_HOST_ADX, to, a, count, word, carry);
    return work == MUL_ADD ? ol_row_mul_add(OL_HOST_ADX, to, a, b, count, word, carry)
                           : ol_row_mul_sub(OL_HOST_ADX, to, a, b, count, word, carry);
}

INLINE OlLimb run(Work work, OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                  OlLimb word, OlLimb carry)
{
    if (count >= SHORTEST_ALIGNED) {
        uint64_t head = -(uintptr_t)to / sizeof *to % OL_VECTOR_WORDS;
        carry = run_scalars(work, to, a, b, head, word, carry);
        to += head, a += head, b += head, count -= head;
    }
    uint64_t tail = count % OL_VECTOR_WORDS, body = count - tail;
    if (work == ADD || work == SUB)
        carry = add_vectors(work, to, a, b, body, carry);
    else if (word >> SMALL_BITS)
        carry = multiply_vectors(work, to, a, b, body, word, false, carry);
    else
        carry = multiply_vectors(work, to, a, b, body, word, true, carry);
    return run_scalars(work, to + body, a + body, b + body, tail, word, carry);
}

OL_VECTOR_CODE OlLimb ol_vector_add(OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                                    OlLimb carry)
{
    return run(ADD, to, a, b, count, 0, carry);
}

OL_VECTOR_CODE OlLimb ol_vector_sub(OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                                    OlLimb carry)
{
    return run(SUB, to, a, b, count, 0, carry);
}

OL_VECTOR_CODE OlLimb ol_vector_mul(OlLimb *to, const OlLimb *a, uint64_t count, OlLimb word,
                                    OlLimb carry)
{
    return run(MUL, to, a, a, count, word, carry);
}

OL_VECTOR_CODE OlLimb ol_vector_mul_add(OlLimb *to, const OlLimb *a, const OlLimb *b,
                                        uint64_t count, OlLimb word, OlLimb carry)
{
    return run(MUL_ADD, to, a, b, count, word, carry);
}

OL_VECTOR_CODE OlLimb ol_vector_mul_sub(OlLimb *to, const OlLimb *a, const OlLimb *b,
                                        uint64_t count, OlLimb word, OlLimb carry)
{
    return run(MUL_SUB, to, a, b, count, word, carry);
}

OL_VECTOR_CODE OlLimb ol_vector_shift_left(OlLimb *to, const OlLimb *a, uint64_t count,
                                           unsigned bits)
{
    OlLimb out = a[count - 1] >> (GMP_NUMB_BITS - bits);
    Vector by = _mm512_set1_epi64(bits), first = _mm512_loadu_si512(a);
    while (count > OL_VECTOR_WORDS) {
        count -= OL_VECTOR_WORDS;
        Vector words = _mm512_loadu_si512(a + count), below = _mm512_loadu_si512(a + count - 1);
        _mm512_storeu_si512(to + count, _mm512_shldv_epi64(words, below, by));
    }
    Vector below = _mm512_alignr_epi64(first, _mm512_setzero_si512(), 7);
    _mm512_storeu_si512(to, _mm512_shldv_epi64(first, below, by));
    return out;
}

OL_VECTOR_CODE OlLimb ol_vector_shift_right(OlLimb *to, const OlLimb *a, uint64_t count,
                                            unsigned bits)
{
    OlLimb out = a[0] << (GMP_NUMB_BITS - bits);
    uint64_t end = count - OL_VECTOR_WORDS;
    Vector by = _mm512_set1_epi64(bits), last = _mm512_loadu_si512(a + end);
    for (uint64_t i = 0; i < end; i += OL_VECTOR_WORDS) {
        Vector words = _mm512_loadu_si512(a + i), above = _mm512_loadu_si512(a + i + 1);
        _mm512_storeu_si512(to + i, _mm512_shrdv_epi64(words, above, by));
    }
    Vector above = _mm512_alignr_epi64(_mm512_setzero_si512(), last, 1);
    _mm512_storeu_si512(to + end, _mm512_shrdv_epi64(last, above, by));
    return out;
}

#endif

/* Products in 52-bit digits, on AVX-512's integer multiply-add.
 *
 * The operands are cut into digits, eight to a vector and so 52 bytes to a vector. The result is
 * made a vector of columns at a time: each digit of one factor multiplies the other factor, moved
 * up by that digit's place. Lanes have 12 bits to spare, so the low and the high halves of the
 * products are summed with no carries; those are settled once, as the columns are packed. */
#include "native/kernels/vectors.h"

#include <string.h>

#if defined(__x86_64__)

#include <immintrin.h>

#define INLINE OL_VECTOR_CODE OL_ALWAYS_INLINE

typedef __m512i Vector;

enum { DIGIT_BITS = 52, VECTOR_BYTES = 52, LANES = OL_VECTOR_WORDS, SUMS = 4 };
#define DIGIT_MASK _mm512_set1_epi64((INT64_C(1) << DIGIT_BITS) - 1)
#define ZEROS _mm512_setzero_si512()

/* Digits */

static uint64_t vectors_for(uint64_t words)
{
    return (words * sizeof(OlLimb) + VECTOR_BYTES - 1) / VECTOR_BYTES;
}

/* Which of 64 bytes, from the start of vector k, lie within so many words. */
INLINE __mmask64 bytes_within(uint64_t words, uint64_t k)
{
    uint64_t left = words * sizeof(OlLimb) - k * VECTOR_BYTES;
    return _bzhi_u64(UINT64_MAX, left < sizeof(Vector) ? left : sizeof(Vector));
}

/* The bits above each digit are left as they fall, since the multiplier ignores them. */
INLINE Vector unpack(const OlLimb *row, uint64_t words, uint64_t k)
{
    Vector bytes =
        _mm512_maskz_loadu_epi8(bytes_within(words, k), (const char *)row + k * VECTOR_BYTES);
#define FROM_BYTE(at) (0x0706050403020100 + (at) * INT64_C(0x0101010101010101))
    Vector places = {FROM_BYTE(0),  FROM_BYTE(6),  FROM_BYTE(13), FROM_BYTE(19),
                     FROM_BYTE(26), FROM_BYTE(32), FROM_BYTE(39), FROM_BYTE(45)};
    return _mm512_srlv_epi64(_mm512_permutexvar_epi8(places, bytes),
                             (Vector){0, 4, 0, 4, 0, 4, 0, 4});
}

/* Each pair of digits is joined into 13 bytes, and then the gaps are closed. */
INLINE Vector pack(Vector digits)
{
    Vector odd = _mm512_slli_epi64(_mm512_bsrli_epi128(digits, 8), DIGIT_BITS);
    Vector pairs = _mm512_srlv_epi64(digits, (Vector){0, 12, 0, 12, 0, 12, 0, 12});
    return _mm512_maskz_compress_epi8(0x1FFF1FFF1FFF1FFF, _mm512_or_si512(pairs, odd));
}

INLINE void spread(OlFactor *factor, const OlLimb *row, uint64_t words)
{
    factor->vectors = vectors_for(words);
    Vector below = ZEROS;
    for (uint64_t k = 0; k <= factor->vectors; k++) {
        Vector digits = k < factor->vectors ? unpack(row, words, k) : ZEROS;
        Vector *moved = (Vector *)factor->moved[k];
        moved[0] = digits;
#define MOVE(by) moved[by] = _mm512_alignr_epi64(digits, below, LANES - (by))
        MOVE(1), MOVE(2), MOVE(3), MOVE(4), MOVE(5), MOVE(6), MOVE(7);
        below = digits;
    }
}

/* Columns */

/* Several of each, since a multiply-add is slow to finish. */
typedef struct {
    Vector low[SUMS], high[SUMS];
} Sums;

/* What one vector of columns passes to the next. */
typedef struct {
    Vector high, excess;
    unsigned carry;
} Pending;

/* Adds vector k of a times eight digits. Digit i skips the lowest first + 2 * i lanes. */
INLINE void add_block(Sums *sums, const OlFactor *a, uint64_t k, const uint64_t *digits, int first)
{
#pragma GCC unroll 8
    for (int i = 0; i < LANES; i++) {
        int skipped = first + 2 * i;
        if (skipped >= LANES)
            break;
        __mmask8 lanes = skipped > 0 ? 0xFF << skipped : 0xFF;
        Vector x = _mm512_load_si512(a->moved[k][i]), y = _mm512_set1_epi64(digits[i]);
        __asm__("" : "+v"(x), "+v"(y)); /* or each is loaded twice */
        sums->low[i % SUMS] = _mm512_mask_madd52lo_epu64(sums->low[i % SUMS], lanes, x, y);
        sums->high[i % SUMS] = _mm512_mask_madd52hi_epu64(sums->high[i % SUMS], lanes, x, y);
    }
}

enum { NO_SKIP = -2 * LANES };

INLINE Vector total(const Vector *parts)
{
    return _mm512_add_epi64(_mm512_add_epi64(parts[0], parts[1]),
                            _mm512_add_epi64(parts[2], parts[3]));
}

/* A high half belongs to the next column. */
INLINE Vector join_halves(const Sums *sums, Pending *pending)
{
    Vector below = pending->high;
    pending->high = total(sums->high);
    return _mm512_add_epi64(total(sums->low), _mm512_alignr_epi64(pending->high, below, LANES - 1));
}

INLINE uint64_t first_block(const OlFactor *a, uint64_t k)
{
    return k > a->vectors ? k - a->vectors : 0;
}

INLINE Vector product_columns(const OlFactor *a, const uint64_t *b, uint64_t b_vectors, uint64_t k,
                              Pending *pending)
{
    Sums sums = {0};
    for (uint64_t j = first_block(a, k), end = k < b_vectors ? k + 1 : b_vectors; j < end; j++)
        add_block(&sums, a, k - j, b + LANES * j, NO_SKIP);
    return join_halves(&sums, pending);
}

/* Twice the products of each digit with those above it, and the squares of four digits. */
INLINE Vector square_columns(const OlFactor *a, uint64_t k, Pending *pending)
{
    Sums sums = {0};
    for (uint64_t j = first_block(a, k); j < k / 2; j++)
        add_block(&sums, a, k - j, a->moved[j][0], NO_SKIP);
    const uint64_t *digits = a->moved[k / 2][0];
    if (k % 2)
        add_block(&sums, a, k / 2 + 1, digits, 1 - LANES);
    else
        add_block(&sums, a, k / 2, digits, 1);
    Vector columns = _mm512_slli_epi64(join_halves(&sums, pending), 1);
    Vector four = _mm512_castsi256_si512(_mm256_load_si256((const __m256i *)digits + k % 2));
    Vector twice = _mm512_permutexvar_epi64((Vector){0, 0, 1, 1, 2, 2, 3, 3}, four);
    columns = _mm512_mask_madd52lo_epu64(columns, 0x55, twice, twice);
    return _mm512_mask_madd52hi_epu64(columns, 0xAA, twice, twice);
}

/* Turns columns into digits. */
INLINE Vector settle(Vector columns, Pending *pending)
{
    Vector below = pending->excess;
    pending->excess = _mm512_srli_epi64(columns, DIGIT_BITS);
    Vector sum = _mm512_add_epi64(_mm512_and_si512(columns, DIGIT_MASK),
                                  _mm512_alignr_epi64(pending->excess, below, LANES - 1));
    unsigned receives =
        ol_settle_carries(_mm512_cmpgt_epu64_mask(sum, DIGIT_MASK),
                          _mm512_cmpeq_epu64_mask(sum, DIGIT_MASK), &pending->carry);
    return _mm512_and_si512(_mm512_mask_sub_epi64(sum, receives, sum, DIGIT_MASK), DIGIT_MASK);
}

/* Also spoils the 12 bytes after the vector. */
INLINE void store(OlLimb *row, uint64_t words, uint64_t k, Vector bytes)
{
    _mm512_mask_storeu_epi8((char *)row + k * VECTOR_BYTES, bytes_within(words, k), bytes);
}

OL_VECTOR_CODE void ol_digits_product(OlLimb *to, const OlLimb *a, uint64_t count, const OlLimb *b,
                                      uint64_t b_count)
{
    OlFactor factor;
    alignas(Vector) uint64_t digits[OL_DIGIT_VECTORS * LANES];
    uint64_t b_vectors = vectors_for(b_count), words = count + b_count;
    spread(&factor, a, count);
    for (uint64_t k = 0; k < b_vectors; k++)
        _mm512_store_si512(digits + LANES * k, unpack(b, b_count, k));
    Pending pending = {0};
    for (uint64_t k = 0; k < vectors_for(words); k++) {
        Vector columns = product_columns(&factor, digits, b_vectors, k, &pending);
        store(to, words, k, pack(settle(columns, &pending)));
    }
}

OL_VECTOR_CODE void ol_digits_square(OlLimb *to, const OlLimb *a, uint64_t count)
{
    OlFactor factor;
    spread(&factor, a, count);
    Pending pending = {0};
    for (uint64_t k = 0; k < vectors_for(2 * count); k++)
        store(to, 2 * count, k, pack(settle(square_columns(&factor, k, &pending), &pending)));
}

/* Reduction */

OL_VECTOR_CODE void ol_digits_prepare(OlModulus *modulus, const OlLimb *a, const OlLimb *inverse,
                                      uint64_t count)
{
    modulus->count = count;
    spread(&modulus->modulus, a, count);
    spread(&modulus->inverse, inverse, count);
}

/* The multiple of the modulus that is wanted: the low words of t times the inverse. */
INLINE void find_multiple(uint64_t *multiple, const uint64_t *t, const OlModulus *modulus)
{
    Pending pending = {0};
    Vector digits;
    uint64_t vectors = modulus->inverse.vectors, k = 0;
    do {
        digits = settle(product_columns(&modulus->inverse, t, vectors, k, &pending), &pending);
        _mm512_store_si512(multiple + LANES * k, digits);
    } while (++k < vectors);
    uint64_t last = vectors - 1, bits = 8 * (modulus->count * sizeof(OlLimb) - last * VECTOR_BYTES);
    Vector starts = (Vector){0, 1, 2, 3, 4, 5, 6, 7} * (int)DIGIT_BITS;
    Vector kept = _mm512_max_epi64(_mm512_sub_epi64(_mm512_set1_epi64(bits), starts), ZEROS);
    _mm512_store_si512(multiple + LANES * last,
                       _mm512_andnot_si512(_mm512_sllv_epi64(DIGIT_MASK, kept), digits));
}

/* The sum's low half is known to be zeros, so most of its columns are left out. All that they
 * would pass up is less than a bias, which stands in for it and stays within the low half. */
OL_VECTOR_CODE OlLimb ol_digits_reduce(OlLimb *to, const OlModulus *modulus)
{
    alignas(Vector) uint64_t t[(2 * OL_DIGIT_VECTORS + 1) * LANES];
    alignas(Vector) uint64_t multiple[OL_DIGIT_VECTORS * LANES];
    uint64_t count = modulus->count, words = 2 * count;
    uint64_t last = words * sizeof *to / VECTOR_BYTES; /* which has the carry */
    for (uint64_t k = 0; k <= last; k++)
        _mm512_store_si512(t + LANES * k, _mm512_and_si512(unpack(to, words, k), DIGIT_MASK));
    find_multiple(multiple, t, modulus);
    Pending pending = {0};
    Vector bias = {0, 1 << 10}, bytes = ZEROS;
    for (uint64_t k = (count - 1) * sizeof *to / VECTOR_BYTES; k <= last; k++, bias = ZEROS) {
        Vector columns =
            product_columns(&modulus->modulus, multiple, modulus->modulus.vectors, k, &pending);
        columns =
            _mm512_add_epi64(columns, _mm512_add_epi64(_mm512_load_si512(t + LANES * k), bias));
        bytes = pack(settle(columns, &pending));
        store(to, words, k, bytes);
    }
    memset(to, 0, count * sizeof *to);
    return _mm512_test_epi8_mask(bytes, bytes) >> (words * sizeof *to % VECTOR_BYTES) & 1;
}

#endif

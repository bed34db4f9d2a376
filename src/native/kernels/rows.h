/* Rows of additions and of multiplications by a word, for x86-64. Any count will do, to may be a
 * source, and each gives the carry out.
 *
 * A row is cut into unrolled blocks of assembly, and its carry passes between them as a word.
 * Within a block mulx leaves the flags alone, adcx adds on the carry flag and adox on the overflow
 * flag. GMP's kernels take no carry and no separate destination, and serve where ADX is missing. */
#ifndef OL_NATIVE_KERNELS_ROWS_H
#define OL_NATIVE_KERNELS_ROWS_H

#include "native/level.h"

#include <gmp.h>
#include <stdint.h>

#if defined(__x86_64__)

typedef mp_limb_t OlLimb;

#define OL_ALWAYS_INLINE [[gnu::always_inline]] static inline

/* Runs block(n) along the row, longest first, with to, a and b at each block's start. */
#define OL_BLOCK(block, n) \
    block(n);              \
    to += (n), a += (n), b += (n)
#define OL_IN_BLOCKS(block)                          \
    for (uint64_t left = count / 16; left; left--) { \
        OL_BLOCK(block, 16);                         \
    }                                                \
    if (count & 8) {                                 \
        OL_BLOCK(block, 8);                          \
    }                                                \
    if (count & 4) {                                 \
        OL_BLOCK(block, 4);                          \
    }                                                \
    if (count & 2) {                                 \
        OL_BLOCK(block, 2);                          \
    }                                                \
    if (count & 1) {                                 \
        block(1);                                    \
    }

/* Repeats each for n words, with .Lat as the word's offset. */
#define OL_ASSEMBLY(n, first, each, last)                                         \
    __asm__ volatile(first "\n.set .Lat, 0\n.rept " #n "\n" each                  \
                           "\n.set .Lat, .Lat + 8\n.endr\n" last                  \
                     : [carry] "+&r"(carry), [low] "=&r"(low), [high] "=&r"(high) \
                     : [to] "r"(to), [a] "r"(a), [b] "r"(b), "d"(word)            \
                     : "cc", "memory")

#define OL_CHAIN(n, op)                                                                      \
    OL_ASSEMBLY(n, "neg %[carry]",                                                           \
                "mov .Lat(%[a]), %[low];" op " .Lat(%[b]), %[low]; mov %[low], .Lat(%[to])", \
                "setc %b[carry]; movzbl %b[carry], %k[carry]")
#define OL_ADD_BLOCK(n) OL_CHAIN(n, "adc")
#define OL_SUB_BLOCK(n) OL_CHAIN(n, "sbb")

#define OL_MULTIPLY \
    "mulx .Lat(%[a]), %[low], %[high]; adcx %[carry], %[low]; mov %[high], %[carry];"
#define OL_STORE "mov %[low], .Lat(%[to])"
#define OL_CLEAR_FLAGS "xor %k[low], %k[low]"
#define OL_TAKE_FLAGS "mov $0, %k[low]; adox %[low], %[carry]; adc $0, %[carry]"
#define OL_MUL_BLOCK(n) OL_ASSEMBLY(n, OL_CLEAR_FLAGS, OL_MULTIPLY OL_STORE, "adc $0, %[carry]")
#define OL_MUL_ADD_BLOCK(n) \
    OL_ASSEMBLY(n, OL_CLEAR_FLAGS, OL_MULTIPLY "adox .Lat(%[b]), %[low];" OL_STORE, OL_TAKE_FLAGS)
/* b - x is b + ~x + 1, and the flag that starts as that 1 ends clear if there was a borrow. */
#define OL_MUL_SUB_BLOCK(n)                                                                       \
    OL_ASSEMBLY(n, OL_CLEAR_FLAGS "; stc",                                                        \
                "mulx .Lat(%[a]), %[low], %[high]; adox %[carry], %[low]; mov %[high], %[carry];" \
                "not %[low]; adcx .Lat(%[b]), %[low];" OL_STORE,                                  \
                "mov $0, %k[low]; adox %[low], %[carry]; sbb $-1, %[carry]")

OL_ALWAYS_INLINE OlLimb ol_row_add(OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                                   OlLimb carry)
{
    OlLimb low, high, word = 0;
    OL_IN_BLOCKS(OL_ADD_BLOCK)
    return carry;
}

OL_ALWAYS_INLINE OlLimb ol_row_sub(OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                                   OlLimb carry)
{
    OlLimb low, high, word = 0;
    OL_IN_BLOCKS(OL_SUB_BLOCK)
    return carry;
}

/* b + a * word + carry or, with a sign of -1, b - (a * word + carry). b may be NULL, for zeros. */
OlLimb ol_row_portably(int sign, OlLimb *to, const OlLimb *a, const OlLimb *b, uint64_t count,
                       OlLimb word, OlLimb carry);

OL_ALWAYS_INLINE OlLimb ol_row_mul(OlHostLevel level, OlLimb *to, const OlLimb *a, uint64_t count,
                                   OlLimb word, OlLimb carry)
{
    if (level < OL_HOST_ADX)
        return ol_row_portably(1, to, a, NULL, count, word, carry);
    const OlLimb *b = a;
    OlLimb low, high;
    OL_IN_BLOCKS(OL_MUL_BLOCK)
    return carry;
}

OL_ALWAYS_INLINE OlLimb ol_row_mul_add(OlHostLevel level, OlLimb *to, const OlLimb *a,
                                       const OlLimb *b, uint64_t count, OlLimb word, OlLimb carry)
{
    if (level < OL_HOST_ADX)
        return ol_row_portably(1, to, a, b, count, word, carry);
    OlLimb low, high;
    OL_IN_BLOCKS(OL_MUL_ADD_BLOCK)
    return carry;
}

OL_ALWAYS_INLINE OlLimb ol_row_mul_sub(OlHostLevel level, OlLimb *to, const OlLimb *a,
                                       const OlLimb *b, uint64_t count, OlLimb word, OlLimb carry)
{
    if (level < OL_HOST_ADX)
        return ol_row_portably(-1, to, a, b, count, word, carry);
    OlLimb low, high;
    OL_IN_BLOCKS(OL_MUL_SUB_BLOCK)
    return carry;
}

/* By 1 to 63 bits, with AVX2, in the direction and with the result that GMP's have. */
OlLimb ol_row_shift_left(OlLimb *to, const OlLimb *a, uint64_t count, unsigned bits);
OlLimb ol_row_shift_right(OlLimb *to, const OlLimb *a, uint64_t count, unsigned bits);

#endif
#endif

/* Each stream's kernel: one check of its rows, and then the host's fastest way to its result. */
#include "native/kernels/kernels.h"

#include "lanes/stream.h"
#include "native/kernels/nests.h"
#include "native/kernels/rows.h"

#include <stdckdint.h>
#include <string.h>

#if defined(__x86_64__)

/* In words, as measured on Zen 5. */
enum {
    SHORT_DIVISION = 4, /* for which a reciprocal does not pay */
    SHORTEST_VECTOR_PRODUCT = 16,
    SHORTEST_VECTOR_SUM = 32,
    SHORTEST_GMP_SUM = 32,
};

typedef struct {
    OlLimb *to;
    const OlLimb *a, *b;
    uint64_t count, b_count, word, carry;
    OlHostLevel level;
    OlReductions *reductions;
} Rows;

[[noreturn, gnu::cold, gnu::noinline]] static void trap(OlNativeContext *context)
{
    context->stop(context, OL_STOP_ADDRESS, context->fuel);
    __builtin_unreachable();
}

/* Rotating an address gives a number of words, which is huge if the address was not aligned. */
OL_ALWAYS_INLINE OlLimb *find_row(OlNativeContext *context, uint64_t address, uint64_t count,
                                  bool writes)
{
    uint64_t start = address >> 3 | address << 61, end = context->size / sizeof(OlLimb);
    if (count > end || start > end - count ||
        address < (writes ? OL_PORTS_BASE : OL_CONSTANTS_BASE))
        trap(context);
    return (OlLimb *)(context->bytes + address);
}

OL_ALWAYS_INLINE bool covers(Rows nest, const OlLimb *row, uint64_t count)
{
    return row < nest.to + nest.count + nest.b_count && nest.to < row + count;
}

OL_ALWAYS_INLINE uint64_t copy(Rows r)
{
    memmove(r.to, r.a, r.count * sizeof *r.to);
    return 0;
}

OL_ALWAYS_INLINE uint64_t fill(Rows r)
{
    if (r.word == 0)
        memset(r.to, 0, r.count * sizeof *r.to);
    for (uint64_t i = 0; r.word && i < r.count; i++)
        r.to[i] = r.word;
    return 0;
}

OL_ALWAYS_INLINE bool suits_vectors(Rows r, uint64_t shortest)
{
    return r.count >= shortest && r.level >= OL_HOST_VECTORS;
}

OL_ALWAYS_INLINE uint64_t add(Rows r, bool adds)
{
    if (suits_vectors(r, SHORTEST_VECTOR_SUM))
        return (adds ? ol_vector_add : ol_vector_sub)(r.to, r.a, r.b, r.count, r.carry);
    if (r.count >= SHORTEST_GMP_SUM && !r.carry)
        return (adds ? mpn_add_n : mpn_sub_n)(r.to, r.a, r.b, r.count);
    return adds ? ol_row_add(r.to, r.a, r.b, r.count, r.carry)
                : ol_row_sub(r.to, r.a, r.b, r.count, r.carry);
}

OL_ALWAYS_INLINE uint64_t multiply_onto(Rows r, bool adds)
{
    if (suits_vectors(r, SHORTEST_VECTOR_SUM))
        return (adds ? ol_vector_mul_add : ol_vector_mul_sub)(r.to, r.a, r.b, r.count, r.word,
                                                              r.carry);
    return adds ? ol_row_mul_add(r.level, r.to, r.a, r.b, r.count, r.word, r.carry)
                : ol_row_mul_sub(r.level, r.to, r.a, r.b, r.count, r.word, r.carry);
}

OL_ALWAYS_INLINE uint64_t negate(Rows r)
{
    if (!r.carry)
        return mpn_neg(r.to, r.a, r.count);
    mpn_com(r.to, r.a, r.count);
    return 1;
}

OL_ALWAYS_INLINE uint64_t add_word(Rows r, bool adds)
{
    uint64_t done = 0;
    for (; r.carry && done < r.count; done++)
        r.carry = adds ? ckd_add(&r.to[done], r.a[done], r.carry)
                       : ckd_sub(&r.to[done], r.a[done], r.carry);
    if (r.to != r.a)
        memmove(r.to + done, r.a + done, (r.count - done) * sizeof *r.to);
    return r.carry;
}

OL_ALWAYS_INLINE uint64_t divide(Rows r)
{
    if (r.carry >= r.word)
        return 0;
    if (r.carry == 0 && r.count > SHORT_DIVISION)
        return mpn_divrem_1(r.to, 0, r.a, r.count, r.word);
    for (uint64_t i = r.count; i--;)
        __asm__("div %3" : "=a"(r.to[i]), "+d"(r.carry) : "0"(r.a[i]), "r"(r.word) : "cc");
    return r.carry;
}

OL_ALWAYS_INLINE uint64_t shift(Rows r, bool left)
{
    unsigned bits = r.word % GMP_NUMB_BITS;
    if (bits == 0)
        return copy(r);
    if (suits_vectors(r, OL_VECTOR_WORDS))
        return (left ? ol_vector_shift_left : ol_vector_shift_right)(r.to, r.a, r.count, bits);
    if (r.level >= OL_HOST_ADX)
        return (left ? ol_row_shift_left : ol_row_shift_right)(r.to, r.a, r.count, bits);
    return left ? mpn_lshift(r.to, r.a, r.count, bits) : mpn_rshift(r.to, r.a, r.count, bits);
}

OL_ALWAYS_INLINE uint64_t run(OlStreamKind kind, Rows r)
{
    switch (kind) {
    case OL_STREAM_COPY_UP:
    case OL_STREAM_COPY_DOWN:
        return copy(r);
    case OL_STREAM_FILL:
        return fill(r);
    case OL_STREAM_NOT:
        return mpn_com(r.to, r.a, r.count), 0;
    case OL_STREAM_AND:
        return mpn_and_n(r.to, r.a, r.b, r.count), 0;
    case OL_STREAM_AND_NOT:
        return mpn_andn_n(r.to, r.a, r.b, r.count), 0;
    case OL_STREAM_OR:
        return mpn_ior_n(r.to, r.a, r.b, r.count), 0;
    case OL_STREAM_XOR:
        return mpn_xor_n(r.to, r.a, r.b, r.count), 0;
    case OL_STREAM_ADD:
    case OL_STREAM_SUB:
        return add(r, kind == OL_STREAM_ADD);
    case OL_STREAM_NEGATE:
        return negate(r);
    case OL_STREAM_ADD_WORD:
    case OL_STREAM_SUB_WORD:
        return add_word(r, kind == OL_STREAM_ADD_WORD);
    case OL_STREAM_MUL:
        if (suits_vectors(r, SHORTEST_VECTOR_PRODUCT))
            return ol_vector_mul(r.to, r.a, r.count, r.word, r.carry);
        return ol_row_mul(r.level, r.to, r.a, r.count, r.word, r.carry);
    case OL_STREAM_MUL_ADD:
    case OL_STREAM_MUL_SUB:
        return multiply_onto(r, kind == OL_STREAM_MUL_ADD);
    case OL_STREAM_DIV:
        return divide(r);
    case OL_STREAM_SHL:
    case OL_STREAM_SHR:
        return shift(r, kind == OL_STREAM_SHL);
    case OL_STREAM_PRODUCT:
        return ol_nest_product(r.level, r.to, r.a, r.count, r.b, r.b_count), 0;
    case OL_STREAM_SQUARE:
        return ol_nest_square(r.level, r.to, r.a, r.count), 0;
    default:
        return ol_nest_reduce(r.level, r.reductions, r.to, r.a, r.count, r.word);
    }
}

OL_ALWAYS_INLINE uint64_t check_and_run(OlStreamKind kind, OlNativeContext *context,
                                        const uint64_t *fields)
{
    Rows r = {.count = fields[OL_STREAM_COUNT],
              .b_count = fields[kind == OL_STREAM_PRODUCT ? OL_STREAM_B_COUNT : OL_STREAM_COUNT],
              .word = fields[OL_STREAM_WORD],
              .carry = fields[OL_STREAM_CARRY],
              .level = context->level,
              .reductions = context->reductions};
    if (r.count == 0 || r.b_count == 0)
        return r.carry;
    r.a = r.b = (OlLimb *)context->bytes;
    if (ol_stream_uses(kind, OL_STREAM_A))
        r.a = find_row(context, fields[OL_STREAM_A], r.count, false);
    if (ol_stream_uses(kind, OL_STREAM_B))
        r.b = find_row(context, fields[OL_STREAM_B], r.b_count, false);
    r.to = find_row(context, fields[OL_STREAM_TO],
                    ol_stream_is_nest(kind) ? r.count + r.b_count : r.count, true);
    /* GMP's products may stray if their factors change under them. */
    if (ol_stream_is_nest(kind) &&
        (covers(r, r.a, r.count) || (kind == OL_STREAM_PRODUCT && covers(r, r.b, r.b_count))))
        trap(context);
    return run(kind, r);
}

/* A kernel is passed only the fields that it uses, so most have them all in registers. */
OL_ALWAYS_INLINE uint64_t unpack_and_run(OlStreamKind kind, OlNativeContext *context,
                                         const uint64_t *arguments)
{
    uint64_t fields[OL_STREAM_FIELD_COUNT];
#pragma GCC unroll 8
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++)
        fields[field] = ol_stream_uses(kind, field) ? *arguments++ : 0;
    return check_and_run(kind, context, fields);
}

#define X(id, ...)                                                                            \
    static uint64_t kernel_##id(OlNativeContext *context, uint64_t p, uint64_t q, uint64_t r, \
                                uint64_t s, uint64_t t, uint64_t u)                           \
    {                                                                                         \
        return unpack_and_run(OL_STREAM_##id, context, (uint64_t[]){p, q, r, s, t, u});       \
    }
OL_STREAMS(X)
#undef X

OlKernel *const ol_native_kernels[] = {
#define X(id, ...) kernel_##id,
    OL_STREAMS(X)
#undef X
};

#endif

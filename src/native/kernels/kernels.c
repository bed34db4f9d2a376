/* Each stream's kernel: one check of its rows, and then the host's fastest way to its result. */
#include "native/kernels/kernels.h"

#include "lanes/stream.h"
#include "native/kernels/nests.h"
#include "native/kernels/rows.h"

#include <string.h>

#if defined(__x86_64__)

enum { SHORT_DIVISION = 4 }; /* words, for which a reciprocal does not pay */

typedef struct {
    OlLimb *to;
    const OlLimb *a, *b;
    uint64_t count, b_count, word, carry;
    OlHostLevel level;
} Rows;

static _Noreturn void trap(OlNativeContext *context)
{
    context->stop(context, OL_STOP_ADDRESS, context->fuel);
    __builtin_unreachable();
}

static inline OlLimb *find_row(OlNativeContext *context, uint64_t address, uint64_t count,
                               bool writes)
{
    if (address < (writes ? OL_PORTS_BASE : OL_CONSTANTS_BASE) || address > context->size ||
        count > (context->size - address) / sizeof(OlLimb) || address % sizeof(OlLimb))
        trap(context);
    return (OlLimb *)(context->bytes + address);
}

static inline uint64_t copy(Rows r)
{
    memmove(r.to, r.a, r.count * sizeof *r.to);
    return 0;
}

static inline uint64_t fill(Rows r)
{
    if (r.word == 0)
        memset(r.to, 0, r.count * sizeof *r.to);
    for (uint64_t i = 0; r.word && i < r.count; i++)
        r.to[i] = r.word;
    return 0;
}

static inline uint64_t negate(Rows r)
{
    if (!r.carry)
        return mpn_neg(r.to, r.a, r.count);
    mpn_com(r.to, r.a, r.count);
    return 1;
}

static inline uint64_t add_word(Rows r, bool adds)
{
    uint64_t done = 0;
    for (; r.carry && done < r.count; done++)
        r.carry = adds ? __builtin_add_overflow(r.a[done], r.carry, &r.to[done])
                       : __builtin_sub_overflow(r.a[done], r.carry, &r.to[done]);
    if (r.to != r.a)
        memmove(r.to + done, r.a + done, (r.count - done) * sizeof *r.to);
    return r.carry;
}

static inline uint64_t divide(Rows r)
{
    if (r.carry >= r.word)
        return 0;
    if (r.carry == 0 && r.count > SHORT_DIVISION)
        return mpn_divrem_1(r.to, 0, r.a, r.count, r.word);
    for (uint64_t i = r.count; i--;)
        __asm__("div %3" : "=a"(r.to[i]), "+d"(r.carry) : "0"(r.a[i]), "r"(r.word) : "cc");
    return r.carry;
}

static inline uint64_t shift(Rows r, bool left)
{
    unsigned bits = r.word % GMP_NUMB_BITS;
    if (bits == 0)
        return copy(r);
    return left ? mpn_lshift(r.to, r.a, r.count, bits) : mpn_rshift(r.to, r.a, r.count, bits);
}

static inline __attribute__((always_inline)) uint64_t run(OlStreamKind kind, Rows r)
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
        return ol_row_add(r.to, r.a, r.b, r.count, r.carry);
    case OL_STREAM_SUB:
        return ol_row_sub(r.to, r.a, r.b, r.count, r.carry);
    case OL_STREAM_NEGATE:
        return negate(r);
    case OL_STREAM_ADD_WORD:
    case OL_STREAM_SUB_WORD:
        return add_word(r, kind == OL_STREAM_ADD_WORD);
    case OL_STREAM_MUL:
        return ol_row_mul(r.level, r.to, r.a, r.count, r.word, r.carry);
    case OL_STREAM_MUL_ADD:
        return ol_row_mul_add(r.level, r.to, r.a, r.b, r.count, r.word, r.carry);
    case OL_STREAM_MUL_SUB:
        return ol_row_mul_sub(r.level, r.to, r.a, r.b, r.count, r.word, r.carry);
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
        return ol_nest_reduce(r.level, r.to, r.a, r.count, r.word);
    }
}

static inline __attribute__((always_inline)) uint64_t
check_and_run(OlStreamKind kind, OlNativeContext *context, const uint64_t *fields)
{
    Rows r = {.count = fields[OL_STREAM_COUNT],
              .b_count = fields[kind == OL_STREAM_PRODUCT ? OL_STREAM_B_COUNT : OL_STREAM_COUNT],
              .word = fields[OL_STREAM_WORD],
              .carry = fields[OL_STREAM_CARRY],
              .level = context->level};
    if (r.count == 0 || r.b_count == 0)
        return r.carry;
    if (ol_stream_uses(kind, OL_STREAM_A))
        r.a = find_row(context, fields[OL_STREAM_A], r.count, false);
    if (ol_stream_uses(kind, OL_STREAM_B))
        r.b = find_row(context, fields[OL_STREAM_B], r.b_count, false);
    r.to = find_row(context, fields[OL_STREAM_TO],
                    ol_stream_is_nest(kind) ? r.count + r.b_count : r.count, true);
    return run(kind, r);
}

/* A kernel is passed only the fields that it uses, so most have them all in registers. */
static inline __attribute__((always_inline)) uint64_t
unpack_and_run(OlStreamKind kind, OlNativeContext *context, const uint64_t *arguments)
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

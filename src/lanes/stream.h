/* Streams: operations on rows of words in memory, whose lengths are known only at run time.
 *
 * to, a and b are the word-aligned device addresses of rows of count words, least significant
 * first. A count may be 0; then nothing is touched and a carry passes through. A stream spends no
 * fuel. */
#ifndef OL_LANES_STREAM_H
#define OL_LANES_STREAM_H

#include "support/device.h"

/* An instruction's operands are the fields that its kind uses, in this order. */
typedef enum {
    OL_STREAM_TO,
    OL_STREAM_A,
    OL_STREAM_B,
    OL_STREAM_COUNT,
    OL_STREAM_B_COUNT,
    OL_STREAM_WORD, /* these two are scalars, and the others indices */
    OL_STREAM_CARRY,
    OL_STREAM_FIELD_COUNT
} OlStreamField;

/* Where to may lie, besides clear of a source. Any other overlap leaves any words in to, and is a
 * trap in the model. */
typedef enum {
    OL_OVERLAP_NONE,
    OL_OVERLAP_SAME,
    OL_OVERLAP_BELOW, /* at the source or below it */
    OL_OVERLAP_ABOVE, /* at the source or above it */
} OlStreamOverlap;

/* Rows: identifier, name, fields, whether it gives a word, overlap. The fields are, in their
 * order, t a b n m w c. */
#define OL_STREAMS(X)                                                                              \
    X(COPY_UP, "copy_up", t | a | n, false, BELOW)                                                 \
    X(COPY_DOWN, "copy_down", t | a | n, false, ABOVE)                                             \
    X(FILL, "fill", t | n | w, false, NONE)                                                        \
    X(NOT, "not", t | a | n, false, SAME)                                                          \
    X(AND, "and", t | a | b | n, false, SAME)                                                      \
    X(AND_NOT, "and_not", t | a | b | n, false, SAME) /* a & ~b */                                 \
    X(OR, "or", t | a | b | n, false, SAME)                                                        \
    X(XOR, "xor", t | a | b | n, false, SAME)                                                      \
    /* These three take and give a carry or a borrow of 0 or 1. */                                 \
    X(ADD, "add", t | a | b | n | c, true, SAME)   /* a + b + carry */                             \
    X(SUB, "sub", t | a | b | n | c, true, SAME)   /* a - b - carry */                             \
    X(NEGATE, "negate", t | a | n | c, true, SAME) /* 0 - a - carry */                             \
    /* The rest take any word. In place, natively, these two stop where the carry does. */         \
    X(ADD_WORD, "add_word", t | a | n | c, true, SAME) /* a + carry */                             \
    X(SUB_WORD, "sub_word", t | a | n | c, true, SAME) /* a - carry */                             \
    X(MUL, "mul", t | a | n | w | c, true, SAME)       /* a * word + carry; gives the top word */  \
    X(MUL_ADD, "mul_add", t | a | b | n | w | c, true, SAME) /* b + a * word + carry, likewise */  \
    X(MUL_SUB, "mul_sub", t | a | b | n | w | c, true,                                             \
      SAME) /* b - (a * word + carry); the word borrowed */                                        \
    X(DIV, "div", t | a | n | w | c, true,                                                         \
      SAME) /* (carry : a) / word, remainder; any unless carry < word */                           \
    X(SHL, "shl", t | a | n | w, true, ABOVE) /* by word mod W; gives the bits out, low */         \
    X(SHR, "shr", t | a | n | w, true, BELOW) /* by word mod W; gives the bits out, high */        \
    /* Nests of MUL_ADD. They touch nothing if a count is 0. */                                    \
    X(PRODUCT, "product", t | a | b | n | m, false, NONE) /* count + b_count words: a * b */       \
    X(SQUARE, "square", t | a | n, false, NONE)           /* 2 * count words: a * a */             \
    /* Montgomery's reduction: adds to the 2 * count words of to the multiple of a that clears the \
     * low count of them, and gives the carry. Any unless word * a[0] is -1 mod 2^W. */            \
    X(REDUCE, "reduce", t | a | n | w, true, NONE)

typedef enum {
#define X(id, name, fields, gives, overlap) OL_STREAM_##id,
    OL_STREAMS(X)
#undef X
        OL_STREAM_KIND_COUNT
} OlStreamKind;

typedef struct {
    const char *name;
    bool gives;
    OlStreamOverlap overlap;
} OlStreamInfo;

extern const OlStreamInfo ol_streams[OL_STREAM_KIND_COUNT];

static inline bool ol_stream_uses(OlStreamKind kind, OlStreamField field)
{
    enum { t = 1, a = 2, b = 4, n = 8, m = 16, w = 32, c = 64 };
    static const uint8_t uses[] = {
#define X(id, name, fields, ...) fields,
        OL_STREAMS(X)
#undef X
    };
    return uses[kind] >> field & 1;
}

static inline bool ol_stream_is_nest(OlStreamKind kind)
{
    return kind >= OL_STREAM_PRODUCT;
}

/* The meaning of a stream, at any word width; unused fields are 0. The result replaces the carry.
 * Gives false, having done nothing, if a row strays or overlaps as it may not. */
bool ol_stream_run(OlStreamKind kind, unsigned word_bits, const OlMemory *memory, uint64_t *fields);
/* How many words its rows go through. */
uint64_t ol_stream_work(OlStreamKind kind, const uint64_t *fields);

#endif

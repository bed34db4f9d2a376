/* Streams: operations on rows of words in memory, whose lengths are known only at run time.
 *
 * to, a and b are the device addresses of rows of count words, least significant first. A count
 * may be 0; then nothing is touched and a carry passes through. A stream spends no fuel. */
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

/* Rows: identifier, name, fields by the letters of "tabnmwc", whether it gives a word, overlap. */
#define OL_STREAMS(X)                                                                             \
    X(COPY_UP, "copy_up", "tan", false, BELOW)                                                    \
    X(COPY_DOWN, "copy_down", "tan", false, ABOVE)                                                \
    X(FILL, "fill", "tnw", false, NONE)                                                           \
    X(NOT, "not", "tan", false, SAME)                                                             \
    X(AND, "and", "tabn", false, SAME)                                                            \
    X(AND_NOT, "and_not", "tabn", false, SAME) /* a & ~b */                                       \
    X(OR, "or", "tabn", false, SAME)                                                              \
    X(XOR, "xor", "tabn", false, SAME)                                                            \
    /* These three take and give a carry or a borrow of 0 or 1. */                                \
    X(ADD, "add", "tabnc", true, SAME)      /* a + b + carry */                                   \
    X(SUB, "sub", "tabnc", true, SAME)      /* a - b - carry */                                   \
    X(NEGATE, "negate", "tanc", true, SAME) /* 0 - a - carry */                                   \
    /* The rest take any word. In place, these two cost only as far as the carry runs. */         \
    X(ADD_WORD, "add_word", "tanc", true, SAME) /* a + carry */                                   \
    X(SUB_WORD, "sub_word", "tanc", true, SAME) /* a - carry */                                   \
    X(MUL, "mul", "tanwc", true, SAME)          /* a * word + carry; gives the top word */        \
    X(MUL_ADD, "mul_add", "tabnwc", true, SAME) /* b + a * word + carry, likewise */              \
    X(MUL_SUB, "mul_sub", "tabnwc", true, SAME) /* b - (a * word + carry); the word borrowed */   \
    X(DIV, "div", "tanwc", true,                                                                  \
      SAME) /* (carry : a) / word, remainder; any unless carry < word */                          \
    X(SHL, "shl", "tanw", true, ABOVE) /* by word mod W; gives the bits out, low */               \
    X(SHR, "shr", "tanw", true, BELOW) /* by word mod W; gives the bits out, high */              \
    /* Nests of MUL_ADD. They touch nothing if a count is 0. */                                   \
    X(PRODUCT, "product", "tabnm", false, NONE) /* count + b_count words: a * b */                \
    X(SQUARE, "square", "tan", false, NONE)     /* 2 * count words: a * a */                      \
    /* Montgomery's rows, on 2 * count words of to. For each i below count, a * (to[i] * word mod \
     * 2^W) is added to the count words from to[i], and then the top word replaces to[i]. */      \
    X(REDUCE, "reduce", "tanw", false, NONE)

typedef enum {
#define X(id, name, fields, gives, overlap) OL_STREAM_##id,
    OL_STREAMS(X)
#undef X
        OL_STREAM_KIND_COUNT
} OlStreamKind;

typedef struct {
    const char *name, *fields;
    bool gives;
    OlStreamOverlap overlap;
} OlStreamInfo;

extern const OlStreamInfo ol_streams[OL_STREAM_KIND_COUNT];

bool ol_stream_uses(OlStreamKind kind, OlStreamField field);

/* The meaning of a stream, at any word width; unused fields are 0. The result replaces the carry.
 * Gives false, having done nothing, if a row strays or overlaps as it may not. */
bool ol_stream_run(OlStreamKind kind, unsigned word_bits, const OlMemory *memory, uint64_t *fields);
/* How many words its rows go through. */
uint64_t ol_stream_work(OlStreamKind kind, const uint64_t *fields);

#endif

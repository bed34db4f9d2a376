/* Exact values, as hosts pass them in and out and as the VM computes with them.
 * All but lists (list.h) are immutable. Big integers, tuples and lists are counted references. */
#ifndef OL_HOST_VALUE_H
#define OL_HOST_VALUE_H

#include <stdint.h>
#include <stdio.h>

#include <gmp.h>

enum { OL_MAX_TUPLE_DEPTH = 16, OL_MAX_TUPLE_ITEMS = 1 << 24, OL_MAX_INTEGER_BITS = 1 << 30 };

typedef enum {
    OL_VALUE_UNBOUND, /* a variable with no value */
    OL_VALUE_FOREIGN, /* a parameter whose value the host keeps to itself */
    OL_VALUE_NONE,
    OL_VALUE_BOOL, /* word is 0 or 1 */
    OL_VALUE_WORD, /* an integer that fits int64_t */
    OL_VALUE_FLOAT,
    OL_VALUE_BIG, /* any other integer */
    OL_VALUE_TUPLE,
    OL_VALUE_LIST,
} OlValueType;

typedef struct {
    OlValueType type;
    union {
        int64_t word;
        double real;
        struct OlBig *big;
        struct OlTuple *tuple;
        struct OlList *list;
        uint32_t *references; /* the first member of each of the three */
    };
} OlValue;

typedef struct OlBig {
    uint32_t references;
    int32_t size; /* limbs in the magnitude, negated for a negative number, as in GMP */
    mp_limb_t limbs[];
} OlBig;

typedef struct OlTuple {
    uint32_t references;
    uint32_t count;
    /* The host's name (below 2^63) for its own object, or 0 for a tuple that a run made. It travels
     * with the tuple, so that `is` holds and the host gets the same object back. */
    uint64_t identity;
    uint32_t depth;  /* 0 until ol_value_depth has found it */
    bool holds_list; /* found with the depth */
    uint16_t level;  /* the lists in it are at this level or deeper: see list.c */
    OlValue items[];
} OlTuple;

static inline OlValue ol_value_word(int64_t word)
{
    return (OlValue){.type = OL_VALUE_WORD, .word = word};
}

static inline OlValue ol_value_bool(bool truth)
{
    return (OlValue){.type = OL_VALUE_BOOL, .word = truth};
}

static inline OlValue ol_value_float(double real)
{
    return (OlValue){.type = OL_VALUE_FLOAT, .real = real};
}

static inline OlValue ol_value_none(void)
{
    return (OlValue){.type = OL_VALUE_NONE};
}

/* These return false when memory runs out. A new tuple's items are unbound, and a new big integer's
 * limbs are the caller's to fill in, with no zero on top. */
bool ol_value_integer(OlValue *value, mpz_srcptr integer);
bool ol_value_big(OlValue *value, int32_t size);
bool ol_value_tuple(OlValue *value, uint32_t count);

/* How deeply tuples nest in a value whose items are all in place: 0 for a number or a list. */
uint32_t ol_value_depth(OlValue value);
/* Whether such a value is a list, or has one anywhere inside. */
bool ol_value_holds_list(OlValue value);

static inline OlValue ol_value_retain(OlValue value)
{
    if (value.type >= OL_VALUE_BIG)
        ++*value.references;
    return value;
}

void ol_value_release_object(OlValue value);

static inline void ol_value_release(OlValue value)
{
    if (value.type >= OL_VALUE_BIG)
        ol_value_release_object(value);
}

static inline bool ol_value_is_integer(OlValue value)
{
    return value.type == OL_VALUE_BOOL || value.type == OL_VALUE_WORD || value.type == OL_VALUE_BIG;
}

/* A bool or an integer as a read-only mpz, valid while the view and the value live. */
typedef struct {
    mpz_t integer;
    mp_limb_t limb;
} OlIntegerView;
mpz_srcptr ol_value_view(OlValue value, OlIntegerView *view);

/* The same types and the same bits throughout, with all NaNs alike and lists by their contents. */
bool ol_value_same(OlValue a, OlValue b);
/* As Python's repr. */
void ol_value_print(FILE *out, OlValue value);

#endif

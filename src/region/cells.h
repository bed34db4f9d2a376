/* Cells: the operations of a region. Each gives Python's exact answer or declines. */
#ifndef OL_REGION_CELLS_H
#define OL_REGION_CELLS_H

#include "host/reasons.h"
#include "region/range.h"

enum { OL_MAX_CELL_OPERANDS = 3 };

/* Rows: identifier, name, result, operands (i integer, f float, d divisor), may decline.
 * A bool is an integer in 0..1. Any integer result can also be checked against a limit, and then
 * declines with OVERFLOW, after the cell's own reasons. One that makes a big integer may decline
 * with MEMORY. */
#define OL_CELLS(X)                                                                                \
    X(NARROW, "narrow", 'i', "i", false) /* a itself: the place for a limit on a carried value */  \
    X(ADD, "add", 'i', "ii", false)                                                                \
    X(SUB, "sub", 'i', "ii", false)                                                                \
    X(MUL, "mul", 'i', "ii", false)                                                                \
    X(FLOORDIV, "floordiv", 'i', "ii", true) /* ZERO_DIVISION, as the next three */                \
    X(MOD, "mod", 'i', "ii", true)                                                                 \
    X(TRUNCDIV, "truncdiv", 'i', "ii", true)                                                       \
    X(TRUNCMOD, "truncmod", 'i', "ii", true)                                                       \
    /* Prepares to divide by a, which may be anything, as its range is that at its uses. FLOORDIV  \
     * and MOD take the result as an optional third operand, which changes only their speed. */    \
    X(RECIPROCAL, "reciprocal", 'd', "i", false)                                                   \
    /* Montgomery form, for a modulus b and its reciprocal c. The radix R is a power of two that   \
     * is prime to b, and each device chooses its own. The first two replace a's remainder by that \
     * of a * R or a / R, and keep its quotient; so they undo each other, whatever a and b are. */ \
    X(SCALE, "scale", 'i', "iid", false)                                                           \
    X(UNSCALE, "unscale", 'i', "iid", false)                                                       \
    X(REDUCE, "reduce", 'i', "iid", true) /* the remainder of a / R; ZERO_DIVISION */              \
    /* A service's answer to both parts: the remainder of the magnitudes in as many limbs as b     \
     * has, and their quotient above it. */                                                        \
    X(DIVIDE, "divide", 'i', "ii", true) /* ZERO_DIVISION */                                       \
    X(SHL, "shl", 'i', "ii", true)       /* NEGATIVE_SHIFT, as the next */                         \
    X(SHR, "shr", 'i', "ii", true)                                                                 \
    X(AND, "and", 'i', "ii", false)                                                                \
    X(OR, "or", 'i', "ii", false)                                                                  \
    X(XOR, "xor", 'i', "ii", false)                                                                \
    X(ABS, "abs", 'i', "i", false)                                                                 \
    X(LT, "lt", 'i', "ii", false)                                                                  \
    X(LE, "le", 'i', "ii", false)                                                                  \
    X(EQ, "eq", 'i', "ii", false)                                                                  \
    X(NE, "ne", 'i', "ii", false)                                                                  \
    X(BIT_LENGTH, "bit_length", 'i', "i", false)                                                   \
    X(BIT_COUNT, "bit_count", 'i', "i", false)                                                     \
    X(GCD, "gcd", 'i', "ii", false)                                                                \
    X(ISQRT, "isqrt", 'i', "i", true)       /* DOMAIN if negative */                               \
    X(POWMOD, "powmod", 'i', "iii", true)   /* DOMAIN for a zero modulus or no inverse */          \
    X(TRUEDIV, "truediv", 'f', "ii", true)  /* rounded once; ZERO_DIVISION, FLOAT_RANGE */         \
    X(TO_FLOAT, "to_float", 'f', "i", true) /* to nearest even; FLOAT_RANGE */                     \
    X(TRUNCATE, "truncate", 'i', "f", true) /* FLOAT_RANGE for NaN and the infinities */           \
    X(ORDER, "order", 'f', "if",                                                                   \
      false) /* -1.0, 0.0 or 1.0 as a is below, at or above b; or NaN */                           \
    X(FADD, "fadd", 'f', "ff", false)                                                              \
    X(FSUB, "fsub", 'f', "ff", false)                                                              \
    X(FMUL, "fmul", 'f', "ff", false)                                                              \
    X(FDIV, "fdiv", 'f', "ff", true) /* ZERO_DIVISION, as the next two */                          \
    X(FFLOORDIV, "ffloordiv", 'f', "ff", true)                                                     \
    X(FMOD, "fmod", 'f', "ff", true)                                                               \
    X(FPOW, "fpow", 'f', "ff", true) /* ZERO_DIVISION, DOMAIN if complex, FLOAT_RANGE */           \
    X(FNEG, "fneg", 'f', "f", false)                                                               \
    X(FABS, "fabs", 'f', "f", false)                                                               \
    X(FSQRT, "fsqrt", 'f', "f", true) /* DOMAIN if below zero */                                   \
    X(FFLOOR, "ffloor", 'f', "f", false)                                                           \
    X(FLT, "flt", 'i', "ff", false)                                                                \
    X(FLE, "fle", 'i', "ff", false)                                                                \
    X(FEQ, "feq", 'i', "ff", false)                                                                \
    X(FNE, "fne", 'i', "ff", false)

typedef enum {
#define X(id, name, result, operands, declines) OL_CELL_##id,
    OL_CELLS(X)
#undef X
        OL_CELL_COUNT
} OlCell;

typedef enum {
    OL_TYPE_INT = 'i',
    OL_TYPE_FLOAT = 'f',
    OL_TYPE_DIVISOR = 'd',
    OL_TYPE_LIST = 'l'
} OlType;

typedef struct {
    const char *name;
    const char *operands; /* an OlType each */
    OlType result;
    bool may_decline;
} OlCellInfo;

extern const OlCellInfo ol_cells[OL_CELL_COUNT];

/* Whether only the compiler brings it in, as a step towards some division. */
static inline bool ol_cell_is_auxiliary(OlCell cell)
{
    return cell >= OL_CELL_RECIPROCAL && cell <= OL_CELL_DIVIDE;
}

static inline bool ol_cell_gives_quotient(OlCell cell)
{
    return cell == OL_CELL_FLOORDIV || cell == OL_CELL_TRUNCDIV;
}

/* An operand or result of the reference: the field that its type names. */
typedef struct {
    mpz_t integer;
    double real;
} OlScalar;

/* The reference meaning of each cell, before any limit: NONE and the result, or why it declines.
 * A shift to more than OL_MAX_LIMBS limbs is an OVERFLOW, and is not computed. */
OlReason ol_cell_apply(OlCell cell, const OlScalar *const *operands, OlScalar *result);
/* The same for operands of any length: MEMORY, with nothing computed, if the result may be longer
 * than the longest integer or GMP may not get its working space. A big result has no OVERFLOW. */
OlReason ol_cell_apply_big(OlCell cell, const OlScalar *const *operands, bool big_result,
                           OlScalar *result);

#endif

/* The lane routines: one for each cell, for any word width. docs/arithmetic.md says which
 * algorithm each uses when. */
#ifndef OL_LANES_ROUTINES_H
#define OL_LANES_ROUTINES_H

#include "lanes/number.h"
#include "region/region.h"

/* One use of a cell. A float is a number with no range. */
typedef struct {
    OlCell cell;
    uint32_t site;
    OlNumber in[OL_MAX_CELL_OPERANDS];
    const OlRange *range; /* of the result */
    OlForm limit;
    uint32_t bits_used; /* no use of the result looks above this many bits, or OL_NONE */
    /* For a sum or difference: the factors of an operand that is a product made for it alone. */
    const OlNumber *factors[2];
} OlCellUse;

static inline uint32_t ol_use_code(const OlCellUse *use, OlReason reason)
{
    return ol_decline_code(use->site, reason);
}

/* Turns a cell's exact answer into its result. */
static inline OlNumber ol_use_result(OlLaneBuilder *b, const OlCellUse *use, OlNumber exact)
{
    return ol_number_limited(b, exact, use->limit, ol_use_code(use, OL_REASON_OVERFLOW),
                             use->range);
}

/* A routine gives a result that has passed its limit and has the use's range. */
typedef OlNumber OlRoutine(OlLaneBuilder *b, const OlCellUse *use);

/* Asks the host, as a routine for any cell. The words of a big operand or result are the address of
 * a block, and a big result has no limit. */
OlRoutine ol_routine_service;

/* arithmetic.c */
OlRoutine ol_routine_narrow, ol_routine_add, ol_routine_multiply, ol_routine_abs,
    ol_routine_compare;
/* bits.c */
OlRoutine ol_routine_bitwise, ol_routine_shift_left, ol_routine_shift_right, ol_routine_bit_length,
    ol_routine_bit_count;
/* theory.c */
OlRoutine ol_routine_gcd, ol_routine_isqrt, ol_routine_powmod;
/* floats.c */
OlRoutine ol_routine_float, ol_routine_float_divide, ol_routine_float_compare, ol_routine_to_float,
    ol_routine_truncate, ol_routine_true_divide, ol_routine_order;

/* Runs a routine where a test holds, and asks the host where it does not. */
OlNumber ol_routine_or_service(OlLaneBuilder *b, const OlCellUse *use, OlLaneTest test,
                               OlRoutine *routine);

#endif

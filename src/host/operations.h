/* What the VM's operations make of values. Operands are borrowed, and neither unbound nor foreign.
 * The result is set, and is the caller's to release, only if the reason is NONE. */
#ifndef OL_HOST_OPERATIONS_H
#define OL_HOST_OPERATIONS_H

#include "host/bytecode.h"

enum { OL_MAX_OPERATION_OPERANDS = 4 };

typedef struct {
    mpz_t scratch;
    uint64_t bit_limit;
    int64_t *fuel;
} OlCalculator;

/* Pays for work before it is done; false if the fuel does not reach. */
static inline bool ol_calculator_spend(OlCalculator *calculator, uint64_t units)
{
    if (units > (uint64_t)*calculator->fuel)
        return false;
    *calculator->fuel -= (int64_t)units;
    return true;
}

static inline bool ol_value_truth(OlValue value)
{
    if (value.type == OL_VALUE_BOOL || value.type == OL_VALUE_WORD)
        return value.word != 0;
    if (value.type == OL_VALUE_FLOAT)
        return value.real != 0;
    return value.type == OL_VALUE_TUPLE ? value.tuple->count != 0 : value.type == OL_VALUE_BIG;
}

/* Any operation that makes a result from a fixed number of operands alone. */
OlReason ol_operate(OlCalculator *calculator, OlOp op, const OlValue *operands, OlValue *result);
/* The part of ol_operate that is arithmetic. */
OlReason ol_operate_on_numbers(OlCalculator *calculator, OlOp op, const OlValue *operands,
                               OlValue *result);
/* The part that is ADD, MUL, LEN, ITEM or SLICE with a tuple among the operands. */
OlReason ol_operate_on_tuples(OlCalculator *calculator, OlOp op, const OlValue *operands,
                              OlValue *result);

#endif

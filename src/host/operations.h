/* What the VM's operations make of values. Operands are borrowed, and neither unbound nor foreign.
 * The result is set, and is the caller's to release, only if the reason is NONE. */
#ifndef OL_HOST_OPERATIONS_H
#define OL_HOST_OPERATIONS_H

#include "host/bytecode.h"
#include "host/list.h"

enum { OL_MAX_OPERATION_OPERANDS = 4 };

typedef struct {
    mpz_t scratch;
    uint64_t bit_limit;
    int64_t *fuel;
    OlListLog *log; /* or NULL */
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
    return ol_value_is_sequence(value) ? ol_sequence_count(value) != 0 : value.type == OL_VALUE_BIG;
}

/* Any operation on a fixed number of operands alone. One that writes no register gives None. */
OlReason ol_operate(OlCalculator *calculator, OlOp op, const OlValue *operands, OlValue *result);
/* The part of ol_operate that is arithmetic. */
OlReason ol_operate_on_numbers(OlCalculator *calculator, OlOp op, const OlValue *operands,
                               OlValue *result);
/* The part that is ADD, MUL, LEN, ITEM or SLICE with a tuple among the operands. */
OlReason ol_operate_on_tuples(OlCalculator *calculator, OlOp op, const OlValue *operands,
                              OlValue *result);
/* The part that is for lists alone, or has one among its operands. */
OlReason ol_operate_on_lists(OlCalculator *calculator, OlOp op, const OlValue *operands,
                             OlValue *result);
/* The position in a tuple or a list that an index means. */
OlReason ol_sequence_locate(OlValue sequence, OlValue index, size_t *position);

#endif

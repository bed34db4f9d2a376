/* The VM's operations on lists. */
#include "host/operations.h"

#include <stdckdint.h>

/* How many items are copied in about the time of one instruction on words. */
enum { PACKED_ITEMS_PER_UNIT = 16, WHOLE_ITEMS_PER_UNIT = 4 };

static OlReason repeat(OlCalculator *calculator, const OlList *list, OlValue times, OlValue *result)
{
    if (!ol_value_is_integer(times))
        return OL_REASON_TYPE;
    if (times.type == OL_VALUE_BIG) /* an error in Python, even if it is negative */
        return OL_REASON_TOO_LARGE;
    size_t copies = OL_MAX(times.word, 0), count;
    if (ckd_mul(&count, list->count, copies))
        return OL_REASON_MEMORY;
    bool packed = list->packing != OL_VALUE_TUPLE;
    if (!ol_calculator_spend(calculator,
                             count / (packed ? PACKED_ITEMS_PER_UNIT : WHOLE_ITEMS_PER_UNIT)))
        return OL_REASON_OUT_OF_FUEL;
    return ol_list_repeat(result, list, copies) ? OL_REASON_NONE : OL_REASON_MEMORY;
}

static OlReason store(OlCalculator *calculator, OlList *list, size_t index, OlValue item)
{
    if (!ol_list_may_hold(list, item))
        return OL_REASON_TOO_LARGE;
    bool unpacks = list->packing != OL_VALUE_TUPLE && list->packing != item.type;
    if (unpacks && !ol_calculator_spend(calculator, list->count / WHOLE_ITEMS_PER_UNIT))
        return OL_REASON_OUT_OF_FUEL;
    return ol_list_write(calculator->log, list, index, item) ? OL_REASON_NONE : OL_REASON_MEMORY;
}

static OlReason pop(OlCalculator *calculator, OlList *list, OlValue *result)
{
    if (list->count == 0)
        return OL_REASON_INDEX;
    *result = ol_value_retain(ol_list_get(list, list->count - 1));
    if (ol_list_write(calculator->log, list, list->count - 1, (OlValue){.type = OL_VALUE_UNBOUND}))
        return OL_REASON_NONE;
    ol_value_release(*result);
    return OL_REASON_MEMORY;
}

static OlReason item(OlValue list, OlValue index, OlValue *result)
{
    size_t at = 0;
    OlReason reason = ol_sequence_locate(list, index, &at);
    if (!reason)
        *result = ol_value_retain(ol_list_get(list.list, at));
    return reason;
}

OlReason ol_operate_on_lists(OlCalculator *calculator, OlOp op, const OlValue *operands,
                             OlValue *result)
{
    OlList *list = operands[0].type == OL_VALUE_LIST ? operands[0].list : NULL;
    size_t at = 0;
    *result = ol_value_none();
    switch (op) {
    case OL_OP_LEN:
        *result = ol_value_word((int64_t)ol_sequence_count(operands[0]));
        return OL_REASON_NONE;
    case OL_OP_ITEM:
        return list ? item(operands[0], operands[1], result) : OL_REASON_TYPE;
    case OL_OP_REPEAT:
        return list ? repeat(calculator, list, operands[1], result) : OL_REASON_TYPE;
    case OL_OP_SET_ITEM:
        if (!list)
            return OL_REASON_TYPE;
        return ol_sequence_locate(operands[0], operands[1], &at)
                   ?: store(calculator, list, at, operands[2]);
    case OL_OP_APPEND:
        return list ? store(calculator, list, list->count, operands[1]) : OL_REASON_TYPE;
    case OL_OP_POP:
        return list ? pop(calculator, list, result) : OL_REASON_TYPE;
    default:
        return OL_REASON_EXPRESSION;
    }
}

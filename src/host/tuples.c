/* Joining, repeating, indexing and slicing tuples. Where CPython gives back an operand itself
 * rather than a copy, so does this, because `is` can tell. */
#include "host/operations.h"

static OlReason give(OlValue value, OlValue *result)
{
    *result = ol_value_retain(value);
    return OL_REASON_NONE;
}

static OlReason new_tuple(OlCalculator *calculator, uint64_t count, OlValue *result)
{
    if (count > OL_MAX_TUPLE_ITEMS)
        return OL_REASON_TOO_LARGE;
    if (!ol_calculator_spend(calculator, count / 4))
        return OL_REASON_OUT_OF_FUEL;
    return ol_value_tuple(result, count) ? OL_REASON_NONE : OL_REASON_MEMORY;
}

static OlReason join(OlCalculator *calculator, OlValue a, OlValue b, OlValue *result)
{
    if (a.type != b.type)
        return OL_REASON_TYPE;
    uint32_t first = a.tuple->count;
    if (first == 0 || b.tuple->count == 0)
        return give(first == 0 ? b : a, result);
    OlReason reason = new_tuple(calculator, (uint64_t)first + b.tuple->count, result);
    for (uint32_t i = 0; !reason && i < result->tuple->count; i++)
        result->tuple->items[i] =
            ol_value_retain(i < first ? a.tuple->items[i] : b.tuple->items[i - first]);
    return reason;
}

static OlReason repeat(OlCalculator *calculator, OlValue tuple, OlValue times, OlValue *result)
{
    if (!ol_value_is_integer(times))
        return OL_REASON_TYPE;
    if (times.type == OL_VALUE_BIG) /* an error in Python, even if it is negative */
        return OL_REASON_TOO_LARGE;
    uint32_t count = tuple.tuple->count;
    if (count == 0 || times.word == 1)
        return give(tuple, result);
    uint64_t copies = times.word < 0 ? 0 : OL_MIN(times.word, UINT32_MAX);
    OlReason reason = new_tuple(calculator, copies * count, result);
    for (uint32_t i = 0; !reason && i < result->tuple->count; i++)
        result->tuple->items[i] = ol_value_retain(tuple.tuple->items[i % count]);
    return reason;
}

/* An integer, cut down to a size that is as far outside any sequence but cannot overflow. */
static int64_t to_index(OlValue integer)
{
    const int64_t far = INT64_C(1) << 40;
    if (integer.type == OL_VALUE_BIG)
        return integer.big->size < 0 ? -far : far;
    return OL_MAX(-far, OL_MIN(integer.word, far));
}

OlReason ol_sequence_locate(OlValue sequence, OlValue index, size_t *position)
{
    if (!ol_value_is_integer(index))
        return OL_REASON_TYPE;
    int64_t at = to_index(index);
    *position = at < 0 ? at + ol_sequence_count(sequence) : (size_t)at;
    return *position < ol_sequence_count(sequence) ? OL_REASON_NONE : OL_REASON_INDEX;
}

static OlReason item(OlValue tuple, OlValue index, OlValue *result)
{
    size_t at = 0;
    return ol_sequence_locate(tuple, index, &at) ?: give(tuple.tuple->items[at], result);
}

static bool is_bound(OlValue value)
{
    return value.type == OL_VALUE_NONE || ol_value_is_integer(value);
}

/* Going up, a bound lies in 0..count; going down, in -1..count-1. */
static int64_t slice_bound(OlValue bound, int64_t count, bool down, bool high_if_absent)
{
    int64_t low = -(int64_t)down, high = count + low;
    if (bound.type == OL_VALUE_NONE)
        return high_if_absent ? high : low;
    int64_t at = to_index(bound);
    if (at < 0)
        at += count;
    return OL_MAX(low, OL_MIN(at, high));
}

static OlReason slice(OlCalculator *calculator, const OlValue *operands, OlValue *result)
{
    if (!is_bound(operands[3]))
        return OL_REASON_TYPE;
    const OlTuple *tuple = operands[0].tuple;
    int64_t step = operands[3].type == OL_VALUE_NONE ? 1 : to_index(operands[3]);
    if (step == 0)
        return OL_REASON_DOMAIN;
    if (!is_bound(operands[1]) || !is_bound(operands[2]))
        return OL_REASON_TYPE;
    bool down = step < 0;
    int64_t start = slice_bound(operands[1], tuple->count, down, down);
    int64_t stop = slice_bound(operands[2], tuple->count, down, !down);
    int64_t count = OL_MAX(0, (stop - start + step + (down ? 1 : -1)) / step);
    if (step == 1 && count == tuple->count)
        return give(operands[0], result);
    OlReason reason = new_tuple(calculator, count, result);
    for (int64_t i = 0; !reason && i < count; i++)
        result->tuple->items[i] = ol_value_retain(tuple->items[start + i * step]);
    return reason;
}

OlReason ol_operate_on_tuples(OlCalculator *calculator, OlOp op, const OlValue *operands,
                              OlValue *result)
{
    if (operands[0].type != OL_VALUE_TUPLE)
        return op == OL_OP_MUL ? repeat(calculator, operands[1], operands[0], result)
                               : OL_REASON_TYPE;
    switch (op) {
    case OL_OP_ADD:
        return join(calculator, operands[0], operands[1], result);
    case OL_OP_MUL:
        return repeat(calculator, operands[0], operands[1], result);
    case OL_OP_LEN:
        return give(ol_value_word(operands[0].tuple->count), result);
    case OL_OP_ITEM:
        return item(operands[0], operands[1], result);
    case OL_OP_SLICE:
        return slice(calculator, operands, result);
    default:
        return OL_REASON_TYPE;
    }
}

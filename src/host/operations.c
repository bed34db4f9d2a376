/* The operations that take values of any type: truth, comparison, identity and membership. */
#include "host/operations.h"

#include "host/arith.h"

#include <math.h>

typedef enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8, /* a NaN */
    UNRELATED = 16 /* unequal, and an error to put in order */
} Order;

static bool is_number(OlValue value)
{
    return ol_value_is_integer(value) || value.type == OL_VALUE_FLOAT;
}

static bool is_nan(OlValue value)
{
    return value.type == OL_VALUE_FLOAT && isnan(value.real);
}

static Order order_reals(double a, double b)
{
    return a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED;
}

static Order order_numbers(OlValue a, OlValue b)
{
    OlIntegerView left, right;
    if (a.type == OL_VALUE_FLOAT && b.type == OL_VALUE_FLOAT)
        return order_reals(a.real, b.real);
    if (a.type == OL_VALUE_FLOAT)
        return order_reals(0, ol_integer_order(ol_value_view(b, &right), a.real));
    if (b.type == OL_VALUE_FLOAT)
        return order_reals(ol_integer_order(ol_value_view(a, &left), b.real), 0);
    return order_reals(mpz_cmp(ol_value_view(a, &left), ol_value_view(b, &right)), 0);
}

static OlReason order_values(OlCalculator *calculator, OlValue a, OlValue b, Order *order);

/* Python takes an item to equal itself without asking it, which shows only with a NaN. */
static OlReason order_items(OlCalculator *calculator, OlValue a, OlValue b, Order *order)
{
    if (!ol_calculator_spend(calculator, 1))
        return OL_REASON_OUT_OF_FUEL;
    if (a.type < OL_VALUE_NONE || b.type < OL_VALUE_NONE)
        return OL_REASON_VALUE;
    return is_nan(a) || is_nan(b) ? OL_REASON_IDENTITY : order_values(calculator, a, b, order);
}

static OlReason order_values(OlCalculator *calculator, OlValue a, OlValue b, Order *order)
{
    if (a.type == OL_VALUE_LIST && b.type == OL_VALUE_LIST)
        return OL_REASON_EXPRESSION;
    if (a.type != OL_VALUE_TUPLE || b.type != OL_VALUE_TUPLE) {
        if (is_number(a) && is_number(b))
            *order = order_numbers(a, b);
        else
            *order = a.type == b.type ? EQUAL : UNRELATED;
        return OL_REASON_NONE;
    }
    for (uint32_t i = 0; i < a.tuple->count && i < b.tuple->count; i++) {
        OlReason reason = order_items(calculator, a.tuple->items[i], b.tuple->items[i], order);
        if (reason || *order != EQUAL)
            return reason;
    }
    *order = order_reals(a.tuple->count, b.tuple->count);
    return OL_REASON_NONE;
}

static OlReason compare(OlCalculator *calculator, OlOp op, OlValue a, OlValue b, OlValue *result)
{
    /* The orders that make a comparison true, or that make min or max take its second operand. */
    static const unsigned accepted[OL_OP_COUNT] = {
        [OL_OP_LT] = LESS,     [OL_OP_LE] = LESS | EQUAL,
        [OL_OP_GT] = GREATER,  [OL_OP_GE] = GREATER | EQUAL,
        [OL_OP_EQ] = EQUAL,    [OL_OP_NE] = ~(unsigned)EQUAL,
        [OL_OP_MIN] = GREATER, [OL_OP_MAX] = LESS,
    };
    Order order;
    OlReason reason = order_values(calculator, a, b, &order);
    if (reason)
        return reason;
    if (op != OL_OP_EQ && op != OL_OP_NE && (order == UNRELATED || a.type == OL_VALUE_NONE))
        return OL_REASON_TYPE;
    bool holds = order & accepted[op];
    if (op == OL_OP_MIN || op == OL_OP_MAX)
        *result = ol_value_retain(holds ? b : a);
    else
        *result = ol_value_bool(holds);
    return OL_REASON_NONE;
}

static OlReason contains(OlCalculator *calculator, OlValue item, OlValue tuple, OlValue *result)
{
    if (tuple.type != OL_VALUE_TUPLE)
        return tuple.type == OL_VALUE_LIST ? OL_REASON_EXPRESSION : OL_REASON_TYPE;
    Order order = UNRELATED;
    for (uint32_t i = 0; i < tuple.tuple->count && order != EQUAL; i++) {
        OlReason reason = order_items(calculator, item, tuple.tuple->items[i], &order);
        if (reason)
            return reason;
    }
    *result = ol_value_bool(order == EQUAL);
    return OL_REASON_NONE;
}

static OlReason identical(OlValue a, OlValue b, OlValue *result)
{
    bool same = false;
    if (a.type != b.type || a.type == OL_VALUE_NONE || a.type == OL_VALUE_BOOL) {
        same = ol_value_same(a, b);
    } else if (a.type == OL_VALUE_LIST) {
        same = a.list == b.list;
    } else if (a.type != OL_VALUE_TUPLE) {
        if (order_numbers(a, b) == EQUAL || (is_nan(a) && is_nan(b)))
            return OL_REASON_IDENTITY;
    } else if (a.tuple->count == 0 && b.tuple->count == 0) {
        same = true; /* CPython has one empty tuple, whoever made it */
    } else if (a.tuple->identity || b.tuple->identity) {
        same = a.tuple->identity == b.tuple->identity;
    } else {
        return OL_REASON_IDENTITY;
    }
    *result = ol_value_bool(same);
    return OL_REASON_NONE;
}

OlReason ol_operate(OlCalculator *calculator, OlOp op, const OlValue *operands, OlValue *result)
{
    switch (op) {
    case OL_OP_BOOL:
    case OL_OP_NOT:
        *result = ol_value_bool(ol_value_truth(operands[0]) == (op == OL_OP_BOOL));
        return OL_REASON_NONE;
    case OL_OP_LT:
    case OL_OP_LE:
    case OL_OP_GT:
    case OL_OP_GE:
    case OL_OP_EQ:
    case OL_OP_NE:
    case OL_OP_MIN:
    case OL_OP_MAX:
        return compare(calculator, op, operands[0], operands[1], result);
    case OL_OP_IS:
        return identical(operands[0], operands[1], result);
    case OL_OP_IN:
        return contains(calculator, operands[0], operands[1], result);
    case OL_OP_REPEAT:
    case OL_OP_SET_ITEM:
    case OL_OP_APPEND:
    case OL_OP_POP:
        return ol_operate_on_lists(calculator, op, operands, result);
    default:
        for (int i = 0; i < ol_ops[op].operands; i++)
            if (operands[i].type == OL_VALUE_LIST)
                return ol_operate_on_lists(calculator, op, operands, result);
        for (int i = 0; i < ol_ops[op].operands; i++)
            if (operands[i].type == OL_VALUE_TUPLE)
                return ol_operate_on_tuples(calculator, op, operands, result);
        return ol_operate_on_numbers(calculator, op, operands, result);
    }
}

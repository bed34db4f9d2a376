/* Operations on numbers and None. Tuples, lists and powers have files of their own. */
#include "region/operators.h"

#define NO_CELL OL_CELL_COUNT

/* The cell for integers and the cell for floats. */
static const struct {
    OlOp op;
    OlCell integer, real;
} arithmetic[] = {
    {OL_OP_ADD, OL_CELL_ADD, OL_CELL_FADD},
    {OL_OP_SUB, OL_CELL_SUB, OL_CELL_FSUB},
    {OL_OP_MUL, OL_CELL_MUL, OL_CELL_FMUL},
    {OL_OP_TRUEDIV, OL_CELL_TRUEDIV, OL_CELL_FDIV},
    {OL_OP_FLOORDIV, OL_CELL_FLOORDIV, OL_CELL_FFLOORDIV},
    {OL_OP_MOD, OL_CELL_MOD, OL_CELL_FMOD},
    {OL_OP_TRUNCDIV, OL_CELL_TRUNCDIV, NO_CELL},
    {OL_OP_TRUNCMOD, OL_CELL_TRUNCMOD, NO_CELL},
    {OL_OP_POW, NO_CELL, OL_CELL_FPOW},
    {OL_OP_SHL, OL_CELL_SHL, NO_CELL},
    {OL_OP_SHR, OL_CELL_SHR, NO_CELL},
    {OL_OP_AND, OL_CELL_AND, NO_CELL},
    {OL_OP_OR, OL_CELL_OR, NO_CELL},
    {OL_OP_XOR, OL_CELL_XOR, NO_CELL},
    {OL_OP_GCD, OL_CELL_GCD, NO_CELL},
    {OL_OP_ABS, OL_CELL_ABS, OL_CELL_FABS},
    {OL_OP_NEG, NO_CELL, OL_CELL_FNEG},
    {OL_OP_SQRT, NO_CELL, OL_CELL_FSQRT},
    {OL_OP_ISQRT, OL_CELL_ISQRT, NO_CELL},
    {OL_OP_BIT_LENGTH, OL_CELL_BIT_LENGTH, NO_CELL},
    {OL_OP_BIT_COUNT, OL_CELL_BIT_COUNT, NO_CELL},
    {OL_OP_LT, OL_CELL_LT, OL_CELL_FLT},
    {OL_OP_LE, OL_CELL_LE, OL_CELL_FLE},
    {OL_OP_EQ, OL_CELL_EQ, OL_CELL_FEQ},
    {OL_OP_NE, OL_CELL_NE, OL_CELL_FNE},
};

static OlCell cell_for(OlOp op, bool integers)
{
    for (size_t i = 0; i < OL_COUNT(arithmetic); i++) {
        if (arithmetic[i].op == op)
            return integers ? arithmetic[i].integer : arithmetic[i].real;
    }
    return NO_CELL;
}

static bool is_number(OlDatum datum)
{
    return ol_datum_is_integer(datum) || ol_datum_is(datum, OL_TAG_FLOAT);
}

static uint32_t as_float(OlEmitter *emitter, OlDatum number)
{
    return ol_datum_is_integer(number) ? ol_emit_unary(emitter, OL_CELL_TO_FLOAT, number.leaves[0])
                                       : number.leaves[0];
}

/* A cell whose result is the instruction's own. */
static OlDatum result_of(OlEmitter *emitter, OlCell cell, uint32_t a, uint32_t b)
{
    uint32_t result = ol_emit_guided(emitter, cell, (uint32_t[OL_MAX_CELL_OPERANDS]){a, b},
                                     emitter->site.subject);
    return ol_datum_scalar(
        emitter, ol_cells[cell].result == OL_TYPE_FLOAT ? OL_TAG_FLOAT : OL_TAG_INT, result);
}

/* An operation of the table; a unary one has its operand twice. */
static OlDatum calculate(OlEmitter *emitter, OlOp op, OlDatum a, OlDatum b)
{
    if (!is_number(a) || !is_number(b))
        return ol_datum_decline(emitter, OL_REASON_TYPE);
    OlCell cell = cell_for(op, true);
    if (cell != NO_CELL && ol_datum_is_integer(a) && ol_datum_is_integer(b)) {
        OlDatum result = result_of(emitter, cell, a.leaves[0], b.leaves[0]);
        bool bitwise = op == OL_OP_AND || op == OL_OP_OR || op == OL_OP_XOR;
        if (bitwise && ol_datum_is(a, OL_TAG_BOOL) && ol_datum_is(b, OL_TAG_BOOL))
            result.kind = a.kind;
        return result;
    }
    cell = cell_for(op, false);
    if (cell == NO_CELL)
        return ol_datum_decline(emitter, OL_REASON_TYPE);
    uint32_t x = as_float(emitter, a);
    return result_of(emitter, cell, x, a.leaves == b.leaves ? x : as_float(emitter, b));
}

static bool converts_exactly(const OlEmitter *emitter, OlDatum number)
{
    if (!ol_datum_is(number, OL_TAG_INT))
        return true;
    mpz_srcptr known = ol_emit_known(emitter, number.leaves[0]);
    return known && mpz_sizeinbase(known, 2) <= 53;
}

/* Python compares an int with a float exactly, without rounding the int. */
static uint32_t compare_numbers(OlEmitter *emitter, OlOp op, OlDatum a, OlDatum b)
{
    bool integers = ol_datum_is_integer(a) && ol_datum_is_integer(b);
    uint32_t x = a.leaves[0], y = b.leaves[0];
    if (integers)
        return ol_emit_binary(emitter, cell_for(op, true), x, y);
    if (!converts_exactly(emitter, a)) {
        x = ol_emit_binary(emitter, OL_CELL_ORDER, x, y);
        y = ol_emit_real(emitter, 0);
    } else if (!converts_exactly(emitter, b)) {
        y = ol_emit_binary(emitter, OL_CELL_ORDER, y, x);
        x = ol_emit_real(emitter, 0);
    } else {
        x = as_float(emitter, a);
        y = as_float(emitter, b);
    }
    return ol_emit_binary(emitter, cell_for(op, false), x, y);
}

static OlDatum compare(OlEmitter *emitter, OlOp op, const OlDatum *operands)
{
    OlDatum a = operands[0], b = operands[1];
    if (is_number(a) && is_number(b))
        return ol_datum_scalar(emitter, OL_TAG_BOOL, compare_numbers(emitter, op, a, b));
    if (ol_datum_is(a, OL_TAG_TUPLE) && ol_datum_is(b, OL_TAG_TUPLE))
        return ol_lower_tuple_operator(emitter, op, operands);
    if (ol_datum_is(a, OL_TAG_LIST) && ol_datum_is(b, OL_TAG_LIST))
        return ol_datum_decline(emitter, OL_REASON_EXPRESSION);
    if (op != OL_OP_EQ && op != OL_OP_NE)
        return ol_datum_decline(emitter, OL_REASON_TYPE);
    return ol_datum_bool(emitter, (a.kind->tags == b.kind->tags) == (op == OL_OP_EQ));
}

/* Equal numbers may or may not be one object, and so may two tuples that the run made. */
static OlDatum same_object(OlEmitter *emitter, OlDatum a, OlDatum b)
{
    if (a.kind->tags != b.kind->tags || ol_datum_is(a, OL_TAG_NONE))
        return ol_datum_bool(emitter, a.kind->tags == b.kind->tags);
    if (ol_datum_is(a, OL_TAG_LIST))
        return ol_datum_decline(emitter, OL_REASON_EXPRESSION);
    uint32_t x = a.leaves[0], y = b.leaves[0];
    if (ol_datum_is(a, OL_TAG_FLOAT)) {
        uint32_t below = ol_emit_binary(emitter, OL_CELL_FLT, x, y);
        uint32_t above = ol_emit_binary(emitter, OL_CELL_FLT, y, x);
        ol_emit_require(emitter, ol_emit_binary(emitter, OL_CELL_OR, below, above),
                        OL_REASON_IDENTITY);
        return ol_datum_bool(emitter, false);
    }
    if (ol_datum_is(a, OL_TAG_INT)) {
        ol_emit_require(emitter, ol_emit_binary(emitter, OL_CELL_NE, x, y), OL_REASON_IDENTITY);
        return ol_datum_bool(emitter, false);
    }
    if (ol_datum_is(a, OL_TAG_TUPLE)) {
        uint32_t either = ol_emit_binary(emitter, OL_CELL_OR, x, y);
        ol_emit_require(emitter, ol_emit_with_word(emitter, OL_CELL_NE, either, 0),
                        OL_REASON_IDENTITY);
    }
    return ol_datum_scalar(emitter, OL_TAG_BOOL, ol_emit_binary(emitter, OL_CELL_EQ, x, y));
}

/* BOOL is a != 0, and NOT is a == 0. */
static OlDatum truth(OlEmitter *emitter, OlOp op, OlDatum a)
{
    if (ol_datum_is(a, OL_TAG_LIST))
        a = ol_lower_list_operator(emitter, OL_OP_LEN, &a);
    if (!is_number(a))
        return ol_datum_bool(emitter, (a.kind->item_count != 0) == (op == OL_OP_BOOL));
    if (op == OL_OP_BOOL && ol_datum_is(a, OL_TAG_BOOL))
        return a;
    return compare(emitter, op == OL_OP_BOOL ? OL_OP_NE : OL_OP_EQ,
                   (OlDatum[]){a, ol_datum_bool(emitter, false)});
}

/* min and max give their first operand unless the second is strictly better. */
static OlDatum extreme(OlEmitter *emitter, OlOp op, OlDatum a, OlDatum b)
{
    OlDatum better =
        compare(emitter, OL_OP_LT, op == OL_OP_MIN ? (OlDatum[]){b, a} : (OlDatum[]){a, b});
    return better.kind ? ol_datum_select(emitter, better.leaves[0], b, a) : better;
}

static OlDatum to_integer(OlEmitter *emitter, OlOp op, OlDatum a)
{
    if (ol_datum_is_integer(a))
        return ol_datum_scalar(emitter, OL_TAG_INT, a.leaves[0]);
    if (op == OL_OP_INDEX || !ol_datum_is(a, OL_TAG_FLOAT))
        return ol_datum_decline(emitter, OL_REASON_TYPE);
    uint32_t x = a.leaves[0];
    if (op == OL_OP_CEIL)
        x = ol_emit_unary(emitter, OL_CELL_FNEG, x);
    if (op != OL_OP_INT)
        x = ol_emit_unary(emitter, OL_CELL_FFLOOR, x);
    if (op == OL_OP_CEIL)
        x = ol_emit_unary(emitter, OL_CELL_FNEG, x);
    return result_of(emitter, OL_CELL_TRUNCATE, x, x);
}

static OlDatum unary(OlEmitter *emitter, unsigned op, const OlDatum *operands)
{
    OlDatum a = operands[0];
    switch (op) {
    case OL_OP_BOOL:
    case OL_OP_NOT:
        return truth(emitter, op, a);
    case OL_OP_POS:
        return ol_datum_is(a, OL_TAG_FLOAT) ? a : to_integer(emitter, op, a);
    case OL_OP_INT:
    case OL_OP_INDEX:
    case OL_OP_FLOOR:
    case OL_OP_CEIL:
        return to_integer(emitter, op, a);
    case OL_OP_FLOAT:
        if (is_number(a))
            return ol_datum_scalar(emitter, OL_TAG_FLOAT, as_float(emitter, a));
        break;
    case OL_OP_NEG:
        if (ol_datum_is_integer(a))
            return result_of(emitter, OL_CELL_SUB, ol_emit_word(emitter, 0), a.leaves[0]);
        break;
    case OL_OP_INVERT: /* not of a bool, about which newer Pythons warn */
        if (ol_datum_is(a, OL_TAG_INT))
            return result_of(emitter, OL_CELL_SUB, ol_emit_word(emitter, -1), a.leaves[0]);
        break;
    case OL_OP_LEN:
        if (ol_datum_is(a, OL_TAG_TUPLE))
            return ol_datum_scalar(emitter, OL_TAG_INT, ol_emit_word(emitter, a.kind->item_count));
        return ol_lower_list_operator(emitter, op, operands);
    case OL_OP_POP:
        return ol_lower_list_operator(emitter, op, operands);
    default:
        break;
    }
    return calculate(emitter, op, a, a);
}

static OlDatum power(OlEmitter *emitter, OlDatum a, OlDatum b)
{
    if (!ol_datum_is_integer(a) || !ol_datum_is_integer(b))
        return calculate(emitter, OL_OP_POW, a, b);
    mpz_srcptr exponent = ol_emit_known(emitter, b.leaves[0]);
    if (exponent && mpz_sgn(exponent) < 0)
        return calculate(emitter, OL_OP_POW, a, b);
    return ol_datum_scalar(emitter, OL_TAG_INT, ol_lower_power(emitter, a.leaves[0], b.leaves[0]));
}

static OlDatum binary(OlEmitter *emitter, unsigned op, const OlDatum *operands)
{
    OlDatum a = operands[0], b = operands[1];
    switch (op) {
    case OL_OP_LT:
    case OL_OP_LE:
    case OL_OP_EQ:
    case OL_OP_NE:
        return compare(emitter, op, operands);
    case OL_OP_GT:
    case OL_OP_GE:
        return compare(emitter, op == OL_OP_GT ? OL_OP_LT : OL_OP_LE, (OlDatum[]){b, a});
    case OL_OP_IS:
        return same_object(emitter, a, b);
    case OL_OP_MIN:
    case OL_OP_MAX:
        return extreme(emitter, op, a, b);
    case OL_OP_POW:
        return power(emitter, a, b);
    default:
        if (ol_datum_is(a, OL_TAG_LIST) && op != OL_OP_IN)
            return ol_lower_list_operator(emitter, op, operands);
        if (ol_datum_is(b, OL_TAG_LIST))
            return ol_datum_decline(emitter, OL_REASON_EXPRESSION);
        if (ol_datum_is(a, OL_TAG_TUPLE) || ol_datum_is(b, OL_TAG_TUPLE))
            return ol_lower_tuple_operator(emitter, op, operands);
        return calculate(emitter, op, a, b);
    }
}

OlDatum ol_lower_operator(OlEmitter *emitter, OlOp op, const OlDatum *operands, uint32_t count)
{
    if (op == OL_OP_MOVE)
        return operands[0];
    if (op == OL_OP_TUPLE)
        return ol_datum_tuple(emitter, operands, count);
    OlRule rule = op == OL_OP_SLICE ? ol_lower_tuple_operator : count == 1 ? unary : binary;
    return ol_datum_dispatch(emitter, rule, op, operands, count, count);
}

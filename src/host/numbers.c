/* Arithmetic on bools, integers and floats: which type an operation works in, and what it costs.
 * The size of a result is judged before GMP is asked for it, as GMP aborts if memory runs out. */
#include "host/operations.h"

#include "host/arith.h"

#include <math.h>

/* Limb operations in about the time of one instruction on words. */
enum { LIMBS_PER_UNIT = 8 };

static OlReason pay(OlCalculator *calculator, double limb_operations)
{
    /* Fast methods make the largest estimates far too high, so they are capped. */
    uint64_t units = (uint64_t)OL_MIN(limb_operations / LIMBS_PER_UNIT, 0x1p40);
    return ol_calculator_spend(calculator, units) ? OL_REASON_NONE : OL_REASON_OUT_OF_FUEL;
}

static double limbs(mpz_srcptr a)
{
    return (double)mpz_size(a);
}

/* Makes a value of the scratch integer, unless computing it gave a reason. */
static OlReason give_integer(OlCalculator *calculator, OlReason reason, OlValue *result)
{
    if (reason)
        return reason;
    if (ol_integer_bit_length(calculator->scratch) > calculator->bit_limit)
        return OL_REASON_TOO_WIDE;
    if (pay(calculator, limbs(calculator->scratch)))
        return OL_REASON_OUT_OF_FUEL;
    return ol_value_integer(result, calculator->scratch) ? OL_REASON_NONE : OL_REASON_MEMORY;
}

static OlReason to_float(OlValue value, double *real)
{
    OlIntegerView view;
    if (value.type == OL_VALUE_BIG)
        return ol_integer_to_float(ol_value_view(value, &view), real);
    *real = value.type == OL_VALUE_FLOAT ? value.real : (double)value.word;
    return OL_REASON_NONE;
}

static OlReason compute_float(OlOp op, double a, double b, double *result)
{
    switch (op) {
    case OL_OP_ADD:
        *result = a + b;
        return OL_REASON_NONE;
    case OL_OP_SUB:
        *result = a - b;
        return OL_REASON_NONE;
    case OL_OP_MUL:
        *result = a * b;
        return OL_REASON_NONE;
    case OL_OP_TRUEDIV:
        return ol_float_divide(a, b, result);
    case OL_OP_FLOORDIV:
        return ol_float_floor_divide(a, b, result);
    case OL_OP_MOD:
        return ol_float_modulo(a, b, result);
    case OL_OP_POW:
        return ol_float_power(a, b, result);
    case OL_OP_NEG:
        *result = -a;
        return OL_REASON_NONE;
    case OL_OP_ABS:
        *result = fabs(a);
        return OL_REASON_NONE;
    case OL_OP_POS:
    case OL_OP_FLOAT:
        *result = a;
        return OL_REASON_NONE;
    case OL_OP_SQRT:
        return ol_float_square_root(a, result);
    default:
        return OL_REASON_TYPE;
    }
}

static OlReason operate_on_floats(OlCalculator *calculator, OlOp op, const OlValue *operands,
                                  OlValue *result)
{
    double a, b = 0;
    OlReason reason = to_float(operands[0], &a);
    if (!reason && ol_ops[op].operands > 1)
        reason = to_float(operands[1], &b);
    if (reason) /* an operation that takes no floats does not convert its operands */
        return compute_float(op, 1, 1, &a) ?: reason;
    if (op == OL_OP_INT || op == OL_OP_FLOOR || op == OL_OP_CEIL) {
        a = op == OL_OP_FLOOR ? floor(a) : op == OL_OP_CEIL ? ceil(a) : a;
        return give_integer(calculator, ol_float_truncate(a, calculator->scratch), result);
    }
    *result = ol_value_float(0);
    return compute_float(op, a, b, &result->real);
}

static OlReason compute_unary(OlCalculator *calculator, OlOp op, mpz_srcptr a)
{
    mpz_ptr result = calculator->scratch;
    switch (op) {
    case OL_OP_NEG:
        mpz_neg(result, a);
        return OL_REASON_NONE;
    case OL_OP_INVERT:
        mpz_com(result, a);
        return OL_REASON_NONE;
    case OL_OP_ABS:
        mpz_abs(result, a);
        return OL_REASON_NONE;
    case OL_OP_POS:
    case OL_OP_INT:
    case OL_OP_INDEX:
    case OL_OP_FLOOR:
    case OL_OP_CEIL:
        mpz_set(result, a);
        return OL_REASON_NONE;
    case OL_OP_BIT_LENGTH:
        mpz_set_ui(result, ol_integer_bit_length(a));
        return OL_REASON_NONE;
    case OL_OP_BIT_COUNT:
        mpz_set_ui(result, ol_integer_bit_count(a));
        return pay(calculator, limbs(a));
    case OL_OP_ISQRT:
        return pay(calculator, limbs(a) * limbs(a)) ?: ol_integer_square_root(a, result);
    default:
        return OL_REASON_TYPE;
    }
}

/* The exponent is not negative. */
static OlReason power(OlCalculator *calculator, mpz_srcptr base, mpz_srcptr exponent)
{
    uint64_t bits = ol_integer_bit_length(base);
    if (bits <= 1) { /* 0, 1 and -1 ask only whether the exponent is zero, odd or even */
        mpz_pow_ui(calculator->scratch, base, mpz_sgn(exponent) ? 2 - mpz_odd_p(exponent) : 0);
        return OL_REASON_NONE;
    }
    if (mpz_cmp_ui(exponent, calculator->bit_limit / (bits - 1)) > 0)
        return OL_REASON_TOO_WIDE;
    double half_size = (double)(bits * mpz_get_ui(exponent)) / 128;
    OlReason reason = pay(calculator, half_size * half_size);
    if (!reason)
        mpz_pow_ui(calculator->scratch, base, mpz_get_ui(exponent));
    return reason;
}

static OlReason compute_binary(OlCalculator *calculator, OlOp op, mpz_srcptr a, mpz_srcptr b)
{
    static const struct {
        void (*apply)(mpz_ptr, mpz_srcptr, mpz_srcptr);
        bool quadratic, divides;
    } in_gmp[OL_OP_COUNT] = {
        [OL_OP_ADD] = {mpz_add, false, false},       [OL_OP_SUB] = {mpz_sub, false, false},
        [OL_OP_AND] = {mpz_and, false, false},       [OL_OP_OR] = {mpz_ior, false, false},
        [OL_OP_XOR] = {mpz_xor, false, false},       [OL_OP_MUL] = {mpz_mul, true, false},
        [OL_OP_GCD] = {mpz_gcd, true, false},        [OL_OP_FLOORDIV] = {mpz_fdiv_q, true, true},
        [OL_OP_MOD] = {mpz_fdiv_r, true, true},      [OL_OP_TRUNCDIV] = {mpz_tdiv_q, true, true},
        [OL_OP_TRUNCMOD] = {mpz_tdiv_r, true, true},
    };
    mpz_ptr result = calculator->scratch;
    if (op == OL_OP_POW)
        return power(calculator, a, b);
    if (op == OL_OP_SHR)
        return ol_integer_shift_right(a, b, result);
    if (op == OL_OP_SHL) {
        OlReason reason = ol_integer_shift_left(a, b, calculator->bit_limit, result);
        return reason == OL_REASON_OVERFLOW ? OL_REASON_TOO_WIDE : reason;
    }
    if (!in_gmp[op].apply)
        return OL_REASON_TYPE;
    if (op == OL_OP_MUL && mpz_sgn(a) && mpz_sgn(b) &&
        ol_integer_bit_length(a) + ol_integer_bit_length(b) - 1 > calculator->bit_limit)
        return OL_REASON_TOO_WIDE;
    if (in_gmp[op].quadratic && pay(calculator, limbs(a) * limbs(b)))
        return OL_REASON_OUT_OF_FUEL;
    if (in_gmp[op].divides)
        return ol_integer_divide(in_gmp[op].apply, a, b, result);
    in_gmp[op].apply(result, a, b);
    return OL_REASON_NONE;
}

static OlReason power_modulo(OlCalculator *calculator, mpz_srcptr base, mpz_srcptr exponent,
                             mpz_srcptr modulus)
{
    double step = LIMBS_PER_UNIT + limbs(modulus) * limbs(modulus);
    return pay(calculator, (double)ol_integer_bit_length(exponent) * step)
               ?: ol_integer_power_modulo(base, exponent, modulus, calculator->scratch);
}

static OlReason operate_on_integers(OlCalculator *calculator, OlOp op, const OlValue *operands,
                                    OlValue *result)
{
    OlIntegerView views[3];
    mpz_srcptr a = ol_value_view(operands[0], &views[0]);
    if (ol_ops[op].operands == 1)
        return give_integer(calculator, compute_unary(calculator, op, a), result);
    mpz_srcptr b = ol_value_view(operands[1], &views[1]);
    if (op == OL_OP_POWMOD) {
        mpz_srcptr modulus = ol_value_view(operands[2], &views[2]);
        return give_integer(calculator, power_modulo(calculator, a, b, modulus), result);
    }
    if (op == OL_OP_POW && mpz_sgn(b) < 0)
        return operate_on_floats(calculator, op, operands, result);
    if (op == OL_OP_TRUEDIV) {
        *result = ol_value_float(0);
        return pay(calculator, limbs(a) + limbs(b)) ?: ol_integer_true_divide(a, b, &result->real);
    }
    OlReason reason = give_integer(calculator, compute_binary(calculator, op, a, b), result);
    if (!reason && (op == OL_OP_AND || op == OL_OP_OR || op == OL_OP_XOR) &&
        operands[0].type == OL_VALUE_BOOL && operands[1].type == OL_VALUE_BOOL)
        result->type = OL_VALUE_BOOL;
    return reason;
}

OlReason ol_operate_on_numbers(OlCalculator *calculator, OlOp op, const OlValue *operands,
                               OlValue *result)
{
    if (op == OL_OP_POWMOD && operands[2].type == OL_VALUE_NONE)
        op = OL_OP_POW;
    bool in_floats = op == OL_OP_FLOAT || op == OL_OP_SQRT;
    for (int i = 0; i < ol_ops[op].operands; i++) {
        if (operands[i].type == OL_VALUE_NONE)
            return OL_REASON_TYPE;
        in_floats |= operands[i].type == OL_VALUE_FLOAT;
    }
    return in_floats ? operate_on_floats(calculator, op, operands, result)
                     : operate_on_integers(calculator, op, operands, result);
}

/* The table of cells, and what each one means. */
#include "region/cells.h"

#include "host/arith.h"
#include "host/value.h"

#include <math.h>
#include <stdlib.h>

const OlCellInfo ol_cells[OL_CELL_COUNT] = {
#define X(id, name, result, operands, declines) {name, operands, result, declines},
    OL_CELLS(X)
#undef X
};

static OlReason give_real(OlScalar *result, double real)
{
    result->real = real;
    return OL_REASON_NONE;
}

static OlReason give_count(OlScalar *result, uint64_t count)
{
    mpz_set_ui(result->integer, count);
    return OL_REASON_NONE;
}

static OlReason give_unary(OlScalar *result, void (*apply)(mpz_ptr, mpz_srcptr), mpz_srcptr a)
{
    apply(result->integer, a);
    return OL_REASON_NONE;
}

static OlReason give_binary(OlScalar *result, void (*apply)(mpz_ptr, mpz_srcptr, mpz_srcptr),
                            mpz_srcptr a, mpz_srcptr b)
{
    apply(result->integer, a, b);
    return OL_REASON_NONE;
}

static OlReason divide_magnitudes(mpz_srcptr a, mpz_srcptr b, mpz_ptr result)
{
    mp_size_t length = (mp_size_t)mpz_size(a), below = (mp_size_t)mpz_size(b);
    if (below == 0)
        return OL_REASON_ZERO_DIVISION;
    if (length < below) {
        mpz_abs(result, a);
        return OL_REASON_NONE;
    }
    mp_ptr limbs = mpz_limbs_write(result, length + 1);
    mpn_tdiv_qr(limbs + below, limbs, 0, mpz_limbs_read(a), length, mpz_limbs_read(b), below);
    mpz_limbs_finish(result, length + 1);
    return OL_REASON_NONE;
}

/* The reference's radix fills the limbs of an odd, positive modulus, and is 1 for any other. */
static OlReason apply_radix(OlCell cell, mpz_srcptr a, mpz_srcptr m, mpz_ptr result)
{
    if (mpz_sgn(m) <= 0 || mpz_even_p(m)) {
        mpz_set(result, a);
        return cell == OL_CELL_REDUCE ? ol_integer_divide(mpz_fdiv_r, a, m, result)
                                      : OL_REASON_NONE;
    }
    mpz_t other;
    mpz_init(other);
    mpz_setbit(other, GMP_NUMB_BITS * mpz_size(m));
    if (cell != OL_CELL_SCALE)
        mpz_invert(other, other, m);
    mpz_mul(other, other, a);
    mpz_fdiv_r(result, other, m);
    if (cell != OL_CELL_REDUCE) {
        mpz_fdiv_q(other, a, m);
        mpz_addmul(result, other, m);
    }
    mpz_clear(other);
    return OL_REASON_NONE;
}

static OlReason apply_to_integer(OlCell cell, mpz_srcptr a, OlScalar *result)
{
    switch (cell) {
    case OL_CELL_NARROW:
    case OL_CELL_RECIPROCAL: /* the reference keeps a divisor as the integer it came from */
        return give_unary(result, mpz_set, a);
    case OL_CELL_ABS:
        return give_unary(result, mpz_abs, a);
    case OL_CELL_BIT_LENGTH:
        return give_count(result, ol_integer_bit_length(a));
    case OL_CELL_BIT_COUNT:
        return give_count(result, ol_integer_bit_count(a));
    case OL_CELL_ISQRT:
        return ol_integer_square_root(a, result->integer);
    case OL_CELL_TO_FLOAT:
        return ol_integer_to_float(a, &result->real);
    default:
        return OL_REASON_COMPILER;
    }
}

static OlReason apply_to_integers(OlCell cell, mpz_srcptr a, mpz_srcptr b, OlScalar *result)
{
    switch (cell) {
    case OL_CELL_ADD:
        return give_binary(result, mpz_add, a, b);
    case OL_CELL_SUB:
        return give_binary(result, mpz_sub, a, b);
    case OL_CELL_MUL:
        return give_binary(result, mpz_mul, a, b);
    case OL_CELL_FLOORDIV:
        return ol_integer_divide(mpz_fdiv_q, a, b, result->integer);
    case OL_CELL_MOD:
        return ol_integer_divide(mpz_fdiv_r, a, b, result->integer);
    case OL_CELL_TRUNCDIV:
        return ol_integer_divide(mpz_tdiv_q, a, b, result->integer);
    case OL_CELL_TRUNCMOD:
        return ol_integer_divide(mpz_tdiv_r, a, b, result->integer);
    case OL_CELL_SCALE:
    case OL_CELL_UNSCALE:
    case OL_CELL_REDUCE:
        return apply_radix(cell, a, b, result->integer);
    case OL_CELL_DIVIDE:
        return divide_magnitudes(a, b, result->integer);
    case OL_CELL_SHL:
        return ol_integer_shift_left(a, b, 64 * OL_MAX_LIMBS, result->integer);
    case OL_CELL_SHR:
        return ol_integer_shift_right(a, b, result->integer);
    case OL_CELL_AND:
        return give_binary(result, mpz_and, a, b);
    case OL_CELL_OR:
        return give_binary(result, mpz_ior, a, b);
    case OL_CELL_XOR:
        return give_binary(result, mpz_xor, a, b);
    case OL_CELL_LT:
        return give_count(result, mpz_cmp(a, b) < 0);
    case OL_CELL_LE:
        return give_count(result, mpz_cmp(a, b) <= 0);
    case OL_CELL_EQ:
        return give_count(result, mpz_cmp(a, b) == 0);
    case OL_CELL_NE:
        return give_count(result, mpz_cmp(a, b) != 0);
    case OL_CELL_GCD:
        return give_binary(result, mpz_gcd, a, b);
    case OL_CELL_TRUEDIV:
        return ol_integer_true_divide(a, b, &result->real);
    default:
        return OL_REASON_COMPILER;
    }
}

static OlReason apply_to_floats(OlCell cell, double a, double b, OlScalar *result)
{
    switch (cell) {
    case OL_CELL_TRUNCATE:
        return ol_float_truncate(a, result->integer);
    case OL_CELL_FADD:
        return give_real(result, a + b);
    case OL_CELL_FSUB:
        return give_real(result, a - b);
    case OL_CELL_FMUL:
        return give_real(result, a * b);
    case OL_CELL_FDIV:
        return ol_float_divide(a, b, &result->real);
    case OL_CELL_FFLOORDIV:
        return ol_float_floor_divide(a, b, &result->real);
    case OL_CELL_FMOD:
        return ol_float_modulo(a, b, &result->real);
    case OL_CELL_FPOW:
        return ol_float_power(a, b, &result->real);
    case OL_CELL_FNEG:
        return give_real(result, -a);
    case OL_CELL_FABS:
        return give_real(result, fabs(a));
    case OL_CELL_FSQRT:
        return ol_float_square_root(a, &result->real);
    case OL_CELL_FFLOOR:
        return give_real(result, floor(a));
    case OL_CELL_FLT:
        return give_count(result, a < b);
    case OL_CELL_FLE:
        return give_count(result, a <= b);
    case OL_CELL_FEQ:
        return give_count(result, a == b);
    case OL_CELL_FNE:
        return give_count(result, a != b);
    default:
        return OL_REASON_COMPILER;
    }
}

OlReason ol_cell_apply(OlCell cell, const OlScalar *const *operands, OlScalar *result)
{
    const char *types = ol_cells[cell].operands;
    const OlScalar *a = operands[0];
    if (types[0] == OL_TYPE_FLOAT)
        return apply_to_floats(cell, a->real, types[1] ? operands[1]->real : 0, result);
    if (!types[1])
        return apply_to_integer(cell, a->integer, result);
    const OlScalar *b = operands[1];
    if (cell == OL_CELL_ORDER)
        return give_real(result, ol_integer_order(a->integer, b->real));
    if (cell == OL_CELL_POWMOD)
        return ol_integer_power_modulo(a->integer, b->integer, operands[2]->integer,
                                       result->integer);
    return apply_to_integers(cell, a->integer, b->integer, result);
}

/* GMP aborts if an allocation fails, so ask for more than it will need and give that back. Products
 * and quotients need a few times their length, and a modular power a table of 512 residues. */
static bool has_working_space(OlCell cell, const OlScalar *const *operands, uint64_t limbs)
{
    enum { NEGLIGIBLE_LIMBS = 1024, WORKING_COPIES = 10, POWER_TABLE = 520 };
    uint64_t needed = cell == OL_CELL_SHL ? 2 * limbs : WORKING_COPIES * limbs;
    if (cell == OL_CELL_POWMOD)
        needed += POWER_TABLE * mpz_size(operands[2]->integer);
    if (needed <= NEGLIGIBLE_LIMBS)
        return true;
    void *volatile space = malloc(needed * sizeof(mp_limb_t));
    bool granted = space != NULL;
    free(space);
    return granted;
}

OlReason ol_cell_apply_big(OlCell cell, const OlScalar *const *operands, bool big_result,
                           OlScalar *result)
{
    uint64_t limbs = 0;
    for (unsigned i = 0; ol_cells[cell].operands[i] == OL_TYPE_INT; i++)
        limbs += mpz_size(operands[i]->integer);
    bool grows = cell == OL_CELL_SHL && big_result && mpz_sgn(operands[0]->integer) &&
                 mpz_sgn(operands[1]->integer) > 0;
    if (grows && mpz_cmp_ui(operands[1]->integer, OL_MAX_INTEGER_BITS) > 0)
        return OL_REASON_MEMORY;
    if (grows)
        limbs += mpz_get_ui(operands[1]->integer) / 64;
    if (((grows || cell == OL_CELL_MUL) && limbs > OL_MAX_INTEGER_BITS / 64) ||
        !has_working_space(cell, operands, limbs))
        return OL_REASON_MEMORY;
    if (cell == OL_CELL_SHL && big_result)
        return ol_integer_shift_left(operands[0]->integer, operands[1]->integer, UINT64_MAX,
                                     result->integer);
    return ol_cell_apply(cell, operands, result);
}

/* Python's arithmetic on GMP integers and doubles. */
#include "host/arith.h"

#include "support/vec.h"

#include <float.h>
#include <math.h>

/* The least positive double is 2^LEAST_EXPONENT. */
enum { LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG };

static mpz_srcptr magnitude(mpz_ptr view, mpz_srcptr a)
{
    return mpz_roinit_n(view, mpz_limbs_read(a), mpz_size(a));
}

uint64_t ol_integer_bit_length(mpz_srcptr a)
{
    return mpz_sgn(a) ? mpz_sizeinbase(a, 2) : 0;
}

uint64_t ol_integer_bit_count(mpz_srcptr a)
{
    mpz_t view;
    return mpz_popcount(magnitude(view, a));
}

uint64_t ol_integer_value_bits(mpz_srcptr a)
{
    uint64_t bits = ol_integer_bit_length(a);
    return bits - (mpz_sgn(a) < 0 && mpz_scan1(a, 0) == bits - 1);
}

OlReason ol_integer_divide(void (*divide)(mpz_ptr, mpz_srcptr, mpz_srcptr), mpz_srcptr a,
                           mpz_srcptr b, mpz_ptr result)
{
    if (mpz_sgn(b) == 0)
        return OL_REASON_ZERO_DIVISION;
    divide(result, a, b);
    return OL_REASON_NONE;
}

OlReason ol_integer_shift_left(mpz_srcptr a, mpz_srcptr count, uint64_t bit_limit, mpz_ptr result)
{
    if (mpz_sgn(count) < 0)
        return OL_REASON_NEGATIVE_SHIFT;
    uint64_t bits = ol_integer_bit_length(a);
    if (bits == 0)
        mpz_set_ui(result, 0);
    else if (bits > bit_limit || mpz_cmp_ui(count, bit_limit - bits) > 0)
        return OL_REASON_OVERFLOW;
    else
        mpz_mul_2exp(result, a, mpz_get_ui(count));
    return OL_REASON_NONE;
}

OlReason ol_integer_shift_right(mpz_srcptr a, mpz_srcptr count, mpz_ptr result)
{
    if (mpz_sgn(count) < 0)
        return OL_REASON_NEGATIVE_SHIFT;
    uint64_t bits = ol_integer_bit_length(a);
    mpz_fdiv_q_2exp(result, a, mpz_cmp_ui(count, bits) < 0 ? mpz_get_ui(count) : bits);
    return OL_REASON_NONE;
}

OlReason ol_integer_square_root(mpz_srcptr a, mpz_ptr result)
{
    if (mpz_sgn(a) < 0)
        return OL_REASON_DOMAIN;
    mpz_sqrt(result, a);
    return OL_REASON_NONE;
}

/* A negative exponent raises the inverse, and the result takes the sign of the modulus. */
OlReason ol_integer_power_modulo(mpz_srcptr base, mpz_srcptr exponent, mpz_srcptr modulus,
                                 mpz_ptr result)
{
    mpz_t views[2];
    mpz_srcptr ring = magnitude(views[0], modulus);
    if (mpz_sgn(ring) == 0)
        return OL_REASON_DOMAIN;
    if (mpz_cmp_ui(ring, 1) == 0) {
        mpz_set_ui(result, 0);
        return OL_REASON_NONE;
    }
    if (mpz_sgn(exponent) >= 0)
        mpz_powm(result, base, exponent, ring);
    else if (!mpz_invert(result, base, ring))
        return OL_REASON_DOMAIN;
    else if (mpz_cmp_si(exponent, -1) != 0)
        mpz_powm(result, result, magnitude(views[1], exponent), ring);
    if (mpz_sgn(modulus) < 0 && mpz_sgn(result) != 0)
        mpz_add(result, result, modulus);
    return OL_REASON_NONE;
}

/* Rounds leading * 2^exponent, where leading has 63 or 64 bits and its last is set if anything
 * follows it. Rounding here, at the precision that the result will have even if it is subnormal,
 * leaves ldexp nothing to round a second time. */
static OlReason round_to_float(bool negative, uint64_t leading, int64_t exponent, double *result)
{
    int64_t dropped =
        OL_MAX(64 - __builtin_clzll(leading) - DBL_MANT_DIG, LEAST_EXPONENT - exponent);
    double real = 0;
    if (dropped <= 64) {
        __uint128_t kept = (__uint128_t)leading >> dropped, half = (__uint128_t)1 << (dropped - 1);
        __uint128_t rest = leading - (kept << dropped);
        kept += rest > half || (rest == half && (kept & 1));
        real = ldexp((double)(uint64_t)kept, (int)OL_MIN(exponent + dropped, DBL_MAX_EXP));
    }
    if (isinf(real))
        return OL_REASON_FLOAT_RANGE;
    *result = negative ? -real : real;
    return OL_REASON_NONE;
}

OlReason ol_integer_to_float(mpz_srcptr a, double *result)
{
    size_t size = mpz_size(a);
    if (size <= 1) {
        *result = mpz_sgn(a) * (double)mpz_getlimbn(a, 0);
        return OL_REASON_NONE;
    }
    uint64_t exponent = ol_integer_bit_length(a) - 64;
    __uint128_t top = (__uint128_t)mpz_getlimbn(a, size - 1) << 64 | mpz_getlimbn(a, size - 2);
    uint64_t leading = top >> (exponent - 64 * (size - 2));
    return round_to_float(mpz_sgn(a) < 0, leading | (mpz_scan1(a, 0) < exponent), exponent, result);
}

/* |a| * 2^shift / |b|, which must fit a word, with its last bit set if the division is inexact. */
static uint64_t leading_quotient(mpz_srcptr a, mpz_srcptr b, int64_t shift)
{
    if (mpz_size(a) == 1 && mpz_size(b) == 1) {
        __uint128_t dividend = (__uint128_t)mpz_getlimbn(a, 0) << shift;
        uint64_t divisor = mpz_getlimbn(b, 0), quotient = dividend / divisor;
        return quotient | ((__uint128_t)quotient * divisor != dividend);
    }
    mpz_t quotient, scaled;
    mpz_inits(quotient, scaled, NULL);
    mpz_mul_2exp(scaled, shift >= 0 ? a : b, shift >= 0 ? shift : -shift);
    mpz_tdiv_qr(quotient, scaled, shift >= 0 ? scaled : a, shift >= 0 ? b : scaled);
    uint64_t leading = mpz_getlimbn(quotient, 0) | (mpz_sgn(scaled) != 0);
    mpz_clears(quotient, scaled, NULL);
    return leading;
}

OlReason ol_integer_true_divide(mpz_srcptr a, mpz_srcptr b, double *result)
{
    if (mpz_sgn(b) == 0)
        return OL_REASON_ZERO_DIVISION;
    if (mpz_sgn(a) == 0) {
        *result = copysign(0, mpz_sgn(b));
        return OL_REASON_NONE;
    }
    int64_t shift = 63 + (int64_t)ol_integer_bit_length(b) - (int64_t)ol_integer_bit_length(a);
    return round_to_float(mpz_sgn(a) != mpz_sgn(b), leading_quotient(a, b, shift), -shift, result);
}

double ol_integer_order(mpz_srcptr a, double b)
{
    if (isnan(b))
        return b;
    int order = mpz_cmp_d(a, b);
    return (order > 0) - (order < 0);
}

OlReason ol_float_truncate(double a, mpz_ptr result)
{
    if (!isfinite(a))
        return OL_REASON_FLOAT_RANGE;
    mpz_set_d(result, a);
    return OL_REASON_NONE;
}

OlReason ol_float_divide(double a, double b, double *result)
{
    if (b == 0)
        return OL_REASON_ZERO_DIVISION;
    *result = a / b;
    return OL_REASON_NONE;
}

/* fmod is exact, but has the dividend's sign where Python wants the divisor's, even on a zero. */
OlReason ol_float_modulo(double a, double b, double *result)
{
    if (b == 0)
        return OL_REASON_ZERO_DIVISION;
    double remainder = fmod(a, b);
    if (remainder == 0)
        *result = copysign(0, b);
    else
        *result = (remainder < 0) == (b < 0) ? remainder : remainder + b;
    return OL_REASON_NONE;
}

/* Not floor(a / b), which makes 1 // 0.1 ten. Without its remainder, a is a multiple of b, so the
 * quotient misses a whole number only by rounding, and goes to the nearest; a tie goes down. */
OlReason ol_float_floor_divide(double a, double b, double *result)
{
    if (b == 0)
        return OL_REASON_ZERO_DIVISION;
    double remainder = fmod(a, b), quotient = (a - remainder) / b;
    if (remainder != 0 && (remainder < 0) != (b < 0))
        quotient -= 1;
    double whole = floor(quotient);
    if (quotient == 0)
        *result = copysign(0, a / b);
    else
        *result = quotient - whole > 0.5 ? whole + 1 : whole;
    return OL_REASON_NONE;
}

/* Python agrees with C on infinities and NaNs, and raises only for finite operands. */
OlReason ol_float_power(double a, double b, double *result)
{
    double power = a == 1 || b == 0 ? 1 : pow(a, b); /* pow would spoil a signalling NaN's 1 */
    if (isfinite(a) && isfinite(b) && !isfinite(power)) {
        if (a == 0)
            return OL_REASON_ZERO_DIVISION;
        return isnan(power) ? OL_REASON_DOMAIN : OL_REASON_FLOAT_RANGE;
    }
    *result = power;
    return OL_REASON_NONE;
}

OlReason ol_float_square_root(double a, double *result)
{
    if (a < 0)
        return OL_REASON_DOMAIN;
    *result = sqrt(a);
    return OL_REASON_NONE;
}

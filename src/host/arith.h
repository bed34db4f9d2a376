/* Python's arithmetic, where C, GMP and libm do not give it directly. The VM and the cells share
 * it. Where a function gives a reason, its result means something only if that is NONE. */
#ifndef OL_HOST_ARITH_H
#define OL_HOST_ARITH_H

#include "host/reasons.h"

#include <stdint.h>

#include <gmp.h>

/* These two look at the magnitude. */
uint64_t ol_integer_bit_length(mpz_srcptr a);
uint64_t ol_integer_bit_count(mpz_srcptr a);
/* The bit length of a, or of ~a if a is negative. */
uint64_t ol_integer_value_bits(mpz_srcptr a);

/* Applies one of GMP's divisions, unless b is zero. */
OlReason ol_integer_divide(void (*divide)(mpz_ptr, mpz_srcptr, mpz_srcptr), mpz_srcptr a,
                           mpz_srcptr b, mpz_ptr result);
/* OVERFLOW, with nothing computed, if the result would be longer than bit_limit. */
OlReason ol_integer_shift_left(mpz_srcptr a, mpz_srcptr count, uint64_t bit_limit, mpz_ptr result);
OlReason ol_integer_shift_right(mpz_srcptr a, mpz_srcptr count, mpz_ptr result);
OlReason ol_integer_square_root(mpz_srcptr a, mpz_ptr result);
/* pow with three arguments. The result must not be the exponent or the modulus. */
OlReason ol_integer_power_modulo(mpz_srcptr base, mpz_srcptr exponent, mpz_srcptr modulus,
                                 mpz_ptr result);

/* These two round once, to nearest even. */
OlReason ol_integer_to_float(mpz_srcptr a, double *result);
OlReason ol_integer_true_divide(mpz_srcptr a, mpz_srcptr b, double *result);
/* -1.0, 0.0 or 1.0 as a is below, at or above b, exactly; NaN if b is. */
double ol_integer_order(mpz_srcptr a, double b);

OlReason ol_float_truncate(double a, mpz_ptr result);
OlReason ol_float_divide(double a, double b, double *result);
OlReason ol_float_floor_divide(double a, double b, double *result);
OlReason ol_float_modulo(double a, double b, double *result);
OlReason ol_float_power(double a, double b, double *result);
OlReason ol_float_square_root(double a, double *result);

#endif

/* Division of numbers on lanes. divide.c deals with signs and chooses among the methods. */
#ifndef OL_LANES_DIVIDE_H
#define OL_LANES_DIVIDE_H

#include "lanes/routines.h"

typedef struct {
    OlNumber quotient, remainder;
} OlDivided;

/* A usable divisor and its reciprocal. */
typedef struct {
    OlNumber value;
    OlLane reciprocal;        /* (2^(W * (dividend_length + 1)) - 1) / value */
    uint32_t dividend_length; /* the longest that it serves */
    OlLane usable; /* a word: 0 if the divisor was not usable, and the rest means nothing */
} OlDivisor;

/* A part that nobody wants is NULL, and comes back as anything. */
typedef struct {
    const OlCellUse *quotient, *remainder;
    const OlDivisor *prepared; /* or NULL */
} OlDivision;

/* The routine of the four dividing cells. The two uses have the same operands, and a site that
 * serves for a division by zero. */
OlDivided ol_routine_divide(OlLaneBuilder *b, const OlDivision *division);

/* reduce.c: division by a divisor that is constant or prepared. Dividends are not negative. */

/* The members that a reciprocal serves: those that are positive and not much shorter than the
 * longest. It may be empty. */
const OlRange *ol_usable_divisors(OlLaneBuilder *b, const OlRange *range);
/* The routine of RECIPROCAL. It gives NULL where nothing would be gained. */
const OlDivisor *ol_prepare_divisor(OlLaneBuilder *b, OlNumber m, uint32_t dividend_length);
OlDivided ol_divide_barrett(OlLaneBuilder *b, OlNumber x, const OlDivisor *divisor,
                            bool wants_quotient);
OlDivided ol_divide_word_by_constant(OlLaneBuilder *b, OlNumber x, OlNumber m);
/* Moves x by at most one m towards [0, m), modulo the words of range. That is x % m if m is a
 * constant and x lies in [-m, 2m). */
OlNumber ol_reduce_nearby(OlLaneBuilder *b, OlNumber x, OlNumber m, const OlRange *range);
/* x % m for any x and a positive constant m, if one of the short cuts applies. */
bool ol_reduce_quickly(OlLaneBuilder *b, OlNumber x, OlNumber m, OlNumber *remainder);

/* long_division.c */

/* Gives words the ranges of the parts of x / m, where x is not negative and m is positive. */
OlDivided ol_divided_from(OlLaneBuilder *b, OlNumber x, OlNumber m, OlLane quotient,
                          OlLane remainder);
OlDivided ol_divide_long(OlLaneBuilder *b, OlNumber x, OlNumber m, bool wants_remainder);
/* Guesses a one-word quotient from the top words, and tells whether it is sure to be right. That
 * never holds for a negative operand or a zero divisor. */
OlLaneTest ol_guess_quotient(OlLaneBuilder *b, OlNumber x, OlNumber m, OlLane *quotient);

#endif

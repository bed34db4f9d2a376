/* Interval arithmetic: a range that holds every exact result. No operand may be empty. */
#ifndef OL_REGION_BOUNDS_H
#define OL_REGION_BOUNDS_H

#include "region/range.h"

const OlRange *ol_bounds_sum(OlArena *arena, const OlRange *a, const OlRange *b);
const OlRange *ol_bounds_difference(OlArena *arena, const OlRange *a, const OlRange *b);
const OlRange *ol_bounds_product(OlArena *arena, const OlRange *a, const OlRange *b);
const OlRange *ol_bounds_square(OlArena *arena, const OlRange *a);
const OlRange *ol_bounds_negation(OlArena *arena, const OlRange *a);
const OlRange *ol_bounds_magnitude(OlArena *arena, const OlRange *a);
/* By any count from least to most. */
const OlRange *ol_bounds_shifted_left(OlArena *arena, const OlRange *a, uint32_t least,
                                      uint32_t most);
const OlRange *ol_bounds_shifted_right(OlArena *arena, const OlRange *a, uint32_t least,
                                       uint32_t most);
const OlRange *ol_bounds_and(OlArena *arena, const OlRange *a, const OlRange *b);
/* Of any bitwise operation. */
const OlRange *ol_bounds_or(OlArena *arena, const OlRange *a, const OlRange *b);
/* Of floor division by the members of b other than zero; empty if there are none. */
const OlRange *ol_bounds_quotient(OlArena *arena, const OlRange *a, const OlRange *b);
const OlRange *ol_bounds_remainder(OlArena *arena, const OlRange *a, const OlRange *b);

/* The members from least up, or up to most; either may be empty. */
const OlRange *ol_bounds_at_least(OlArena *arena, const OlRange *a, int64_t least);
const OlRange *ol_bounds_at_most(OlArena *arena, const OlRange *a, int64_t most);
/* Every number of this many bits, of which one is a sign if is_signed. */
const OlRange *ol_bounds_of_bits(OlArena *arena, uint32_t bits, bool is_signed);

#endif

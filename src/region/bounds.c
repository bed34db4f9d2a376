/* Interval arithmetic on GMP integers. */
#include "region/bounds.h"

#include "support/vec.h"

typedef void Operation(mpz_ptr, mpz_srcptr, mpz_srcptr);
typedef void Shift(mpz_ptr, mpz_srcptr, mp_bitcnt_t);

static mpz_srcptr apply(OlArena *arena, Operation *operation, mpz_srcptr a, mpz_srcptr b)
{
    mpz_ptr result = ol_arena_integer(arena);
    operation(result, a, b);
    return result;
}

static mpz_srcptr small(OlArena *arena, int64_t number)
{
    return ol_range_of_words(arena, number, number)->low;
}

/* For an operation that is monotone in each operand, so that its extremes lie at the corners. */
static const OlRange *corners(OlArena *arena, Operation *operation, const OlRange *a,
                              const OlRange *b)
{
    mpz_srcptr low = NULL, high = NULL;
    for (unsigned i = 0; i < 4; i++) {
        mpz_srcptr corner =
            apply(arena, operation, i & 1 ? a->high : a->low, i & 2 ? b->high : b->low);
        low = low && mpz_cmp(low, corner) < 0 ? low : corner;
        high = high && mpz_cmp(high, corner) > 0 ? high : corner;
    }
    return ol_range_new(arena, low, high);
}

const OlRange *ol_bounds_sum(OlArena *arena, const OlRange *a, const OlRange *b)
{
    return ol_range_new(arena, apply(arena, mpz_add, a->low, b->low),
                        apply(arena, mpz_add, a->high, b->high));
}

const OlRange *ol_bounds_difference(OlArena *arena, const OlRange *a, const OlRange *b)
{
    return ol_range_new(arena, apply(arena, mpz_sub, a->low, b->high),
                        apply(arena, mpz_sub, a->high, b->low));
}

const OlRange *ol_bounds_product(OlArena *arena, const OlRange *a, const OlRange *b)
{
    return corners(arena, mpz_mul, a, b);
}

const OlRange *ol_bounds_square(OlArena *arena, const OlRange *a)
{
    const OlRange *magnitude = ol_bounds_magnitude(arena, a);
    return ol_bounds_product(arena, magnitude, magnitude);
}

const OlRange *ol_bounds_negation(OlArena *arena, const OlRange *a)
{
    return ol_bounds_difference(arena, ol_range_of_words(arena, 0, 0), a);
}

const OlRange *ol_bounds_magnitude(OlArena *arena, const OlRange *a)
{
    if (!ol_range_is_signed(a))
        return a;
    return ol_range_hull(arena, ol_bounds_at_least(arena, a, 0),
                         ol_bounds_at_least(arena, ol_bounds_negation(arena, a), 0));
}

static const OlRange *shifted(OlArena *arena, Shift *shift, const OlRange *a, uint32_t for_low,
                              uint32_t for_high)
{
    mpz_ptr low = ol_arena_integer(arena), high = ol_arena_integer(arena);
    shift(low, a->low, for_low);
    shift(high, a->high, for_high);
    return ol_range_new(arena, low, high);
}

const OlRange *ol_bounds_shifted_left(OlArena *arena, const OlRange *a, uint32_t least,
                                      uint32_t most)
{
    return shifted(arena, mpz_mul_2exp, a, mpz_sgn(a->low) < 0 ? most : least,
                   mpz_sgn(a->high) < 0 ? least : most);
}

const OlRange *ol_bounds_shifted_right(OlArena *arena, const OlRange *a, uint32_t least,
                                       uint32_t most)
{
    return shifted(arena, mpz_fdiv_q_2exp, a, mpz_sgn(a->low) < 0 ? least : most,
                   mpz_sgn(a->high) < 0 ? most : least);
}

const OlRange *ol_bounds_and(OlArena *arena, const OlRange *a, const OlRange *b)
{
    if (ol_range_is_signed(a) && ol_range_is_signed(b))
        return ol_bounds_or(arena, a, b);
    bool by_b = ol_range_is_signed(a) || (!ol_range_is_signed(b) && mpz_cmp(b->high, a->high) < 0);
    return ol_range_new(arena, small(arena, 0), by_b ? b->high : a->high);
}

const OlRange *ol_bounds_or(OlArena *arena, const OlRange *a, const OlRange *b)
{
    const OlRange *both = ol_range_hull(arena, a, b);
    return ol_bounds_of_bits(arena, ol_range_bits(both), ol_range_is_signed(both));
}

const OlRange *ol_bounds_quotient(OlArena *arena, const OlRange *a, const OlRange *b)
{
    const OlRange *above = ol_bounds_at_least(arena, b, 1);
    const OlRange *below = ol_bounds_at_most(arena, b, -1);
    return ol_range_hull(arena, above ? corners(arena, mpz_fdiv_q, a, above) : NULL,
                         below ? corners(arena, mpz_fdiv_q, a, below) : NULL);
}

/* By a positive b. */
static const OlRange *residues(OlArena *arena, const OlRange *a, const OlRange *b)
{
    mpz_srcptr high = apply(arena, mpz_sub, b->high, small(arena, 1));
    if (!ol_range_is_signed(a) && mpz_cmp(a->high, high) < 0)
        high = a->high;
    return ol_range_new(arena, small(arena, 0), high);
}

const OlRange *ol_bounds_remainder(OlArena *arena, const OlRange *a, const OlRange *b)
{
    const OlRange *above = ol_bounds_at_least(arena, b, 1);
    const OlRange *below = ol_bounds_at_most(arena, b, -1);
    if (below) {
        below = residues(arena, ol_bounds_negation(arena, a), ol_bounds_negation(arena, below));
        below = ol_bounds_negation(arena, below);
    }
    return ol_range_hull(arena, above ? residues(arena, a, above) : NULL, below);
}

const OlRange *ol_bounds_at_least(OlArena *arena, const OlRange *a, int64_t least)
{
    return mpz_cmp_si(a->low, least) >= 0 ? a : ol_range_new(arena, small(arena, least), a->high);
}

const OlRange *ol_bounds_at_most(OlArena *arena, const OlRange *a, int64_t most)
{
    return mpz_cmp_si(a->high, most) <= 0 ? a : ol_range_new(arena, a->low, small(arena, most));
}

const OlRange *ol_bounds_of_bits(OlArena *arena, uint32_t bits, bool is_signed)
{
    mpz_ptr low = ol_arena_integer(arena), high = ol_arena_integer(arena);
    mpz_setbit(high, bits - is_signed);
    if (is_signed)
        mpz_neg(low, high);
    mpz_sub_ui(high, high, 1);
    return ol_range_new(arena, low, high);
}

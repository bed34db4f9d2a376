/* The routines of gcd, isqrt and modular powers. What GMP does better goes to the host. */
#include "lanes/divide.h"
#include "lanes/product.h"
#include "lanes/simplify.h"

#include <float.h>

/* Powers by a longer modulus are no faster here than in GMP. Up to the second length, a product
 * costs less than a mispredicted branch round it. */
enum { MOST_POWER_LIMBS = 4, MOST_BRANCHLESS_LIMBS = 2 };

static OlNumber index_result(OlLaneBuilder *b, const OlCellUse *use, OlLane index)
{
    const OlRange *range = ol_bounds_of_bits(b->arena, 64, false);
    return ol_use_result(b, use, ol_number_from_index(b, index, range));
}

static OlLane without_twos(OlLaneBuilder *b, OlLane x)
{
    return ol_lane_binary(b, OL_LANE_SHR, x, ol_lane_unary(b, OL_LANE_TRAILING_ZEROS, x));
}

/* Stein's algorithm, on two indices other than zero. */
static OlLane binary_gcd(OlLaneBuilder *b, OlLane x, OlLane y)
{
    OlLane twos = ol_lane_unary(b, OL_LANE_TRAILING_ZEROS, ol_lane_binary(b, OL_LANE_OR, x, y));
    x = without_twos(b, x);
    y = without_twos(b, y);
    OlLaneLoop loop = ol_lane_loop(b, OL_CARRIED(&x, &y));
    ol_lane_while(b, &loop, ol_lane_compare(OL_TEST_NE, x, y));
    OlLaneTest less = ol_lane_compare(OL_TEST_ULT, x, y);
    OlLane down = ol_lane_binary(b, OL_LANE_SUB, x, y), up = ol_lane_binary(b, OL_LANE_SUB, y, x);
    OlLane zeros = ol_lane_unary(b, OL_LANE_TRAILING_ZEROS, down);
    y = ol_lane_select(b, less, x, y);
    x = ol_lane_binary(b, OL_LANE_SHR, ol_lane_select(b, less, up, down), zeros);
    ol_lane_end_loop(b, &loop);
    return ol_lane_binary(b, OL_LANE_SHL, x, twos);
}

/* One step of Euclid's algorithm comes first, for operands of very different sizes. */
static OlNumber gcd_of_indices(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane x = ol_number_to_index(b, use->in[0]), y = ol_number_to_index(b, use->in[1]);
    OlLaneTest less = ol_lane_compare(OL_TEST_ULT, x, y);
    OlLane least = ol_lane_select(b, less, x, y), gcd = ol_lane_select(b, less, y, x);
    OlLaneIf divides =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, least, 0), OL_CARRIED(&gcd));
    OlLane rest = ol_lane_binary(b, OL_LANE_REM, gcd, least);
    gcd = least;
    OlLaneIf inexact =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, rest, 0), OL_CARRIED(&gcd));
    gcd = binary_gcd(b, least, rest);
    ol_lane_end_if(b, &inexact);
    ol_lane_end_if(b, &divides);
    return index_result(b, use, gcd);
}

OlNumber ol_routine_gcd(OlLaneBuilder *b, const OlCellUse *use)
{
    OlCellUse magnitudes = *use;
    OlLaneTest small = ol_test_constant(b, true);
    for (unsigned i = 0; i < 2; i++) {
        magnitudes.in[i] = ol_number_magnitude(b, use->in[i]);
        small = ol_test_both(b, small, ol_number_fits(b, magnitudes.in[i], 64, false));
    }
    return ol_routine_or_service(b, &magnitudes, small, gcd_of_indices);
}

/* The root of the nearest float is never too low, and at most one too high. */
static OlNumber root_of_index(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane x = ol_number_to_index(b, use->in[0]);
    OlLane real = ol_lane_unary(b, OL_LANE_FSQRT, ol_lane_unary(b, OL_LANE_TO_FLOAT, x));
    OlLane root = ol_lane_unary(b, OL_LANE_FROM_FLOAT, real);
    if (ol_range_bits(use->in[0].range) >= DBL_MANT_DIG) {
        OlLaneTest high =
            ol_lane_compare(OL_TEST_UGT, ol_lane_binary(b, OL_LANE_MUL, root, root), x);
        root = ol_lane_select(b, high, ol_lane_binary_with(b, OL_LANE_SUB, root, 1), root);
    }
    return index_result(b, use, root);
}

OlNumber ol_routine_isqrt(OlLaneBuilder *b, const OlCellUse *use)
{
    ol_lane_require(b, ol_lane_negated(ol_number_is_negative(b, use->in[0])),
                    ol_use_code(use, OL_REASON_DOMAIN));
    OlCellUse natural = *use;
    natural.in[0] = ol_number_at_least(b, use->in[0], 0);
    return ol_routine_or_service(b, &natural, ol_number_fits(b, natural.in[0], 63, false),
                                 root_of_index);
}

typedef struct {
    OlCellUse reduction; /* a MOD by the modulus */
    const OlDivisor *prepared;
} Ring;

static OlNumber reduce(OlLaneBuilder *b, const Ring *ring, OlNumber x)
{
    OlCellUse use = ring->reduction;
    use.in[0] = x;
    OlDivision division = {.remainder = &use, .prepared = ring->prepared};
    return ol_routine_divide(b, &division).remainder;
}

static OlNumber ring_multiply(OlLaneBuilder *b, const Ring *ring, OlNumber x, OlNumber y)
{
    return reduce(b, ring, ol_number_multiply(b, x, y, NULL));
}

static Ring make_ring(OlLaneBuilder *b, const OlCellUse *use, OlNumber m)
{
    const OlRange *residues = ol_bounds_remainder(b->arena, ol_number_small(b, -1).range, m.range);
    Ring ring = {{.cell = OL_CELL_MOD, .site = use->site, .in[1] = m, .range = residues}, NULL};
    if (!ol_range_is_constant(m.range)) {
        uint32_t length = ol_range_length(b, ol_bounds_square(b->arena, residues));
        ring.prepared = ol_prepare_divisor(b, m, OL_MAX(length, ol_number_length(b, use->in[0])));
    }
    return ring;
}

/* The moduli that are left to the device. */
static const OlRange *plain_moduli(OlLaneBuilder *b, const OlRange *range)
{
    const OlRange *above_one = ol_bounds_at_least(b->arena, range, 2);
    bool is_short = above_one && ol_range_form(above_one).limbs <= MOST_POWER_LIMBS;
    return is_short ? ol_usable_divisors(b, above_one) : NULL;
}

/* From the exponent's lowest bit up, so that the two products of a step can overlap. */
static OlNumber square_and_multiply(OlLaneBuilder *b, const OlCellUse *use)
{
    OlNumber exponent = ol_number_at_least(b, use->in[1], 0);
    OlNumber m = ol_number_as(b, use->in[2], plain_moduli(b, use->in[2].range));
    Ring ring = make_ring(b, use, m);
    const OlRange *residues = ring.reduction.range;
    OlNumber base = reduce(b, &ring, use->in[0]);
    OlNumber power = ol_number_as(b, ol_number_small(b, 1), residues);
    exponent.range = ol_range_hull(b->arena, exponent.range, ol_range_of_words(b->arena, 0, 1));

    OlLaneLoop loop = ol_lane_loop(b, OL_CARRIED(&power.words, &base.words, &exponent.words));
    OlLaneTest odd = ol_lane_negated(ol_number_is_zero(b, ol_number_low_bits(b, exponent, 1)));
    if (ol_range_form(residues).limbs <= MOST_BRANCHLESS_LIMBS) {
        power = ol_number_select(b, odd, ring_multiply(b, &ring, power, base), power, residues);
    } else {
        OlLaneIf multiplies = ol_lane_if(b, odd, OL_CARRIED(&power.words));
        power = ring_multiply(b, &ring, power, base);
        ol_lane_end_if(b, &multiplies);
    }
    exponent = ol_number_as(b, ol_number_shift_right(b, exponent, 1), exponent.range);
    ol_lane_while(b, &loop, ol_lane_negated(ol_number_is_zero(b, exponent)));
    base.words = ring_multiply(b, &ring, base, base).words;
    ol_lane_end_loop(b, &loop);
    return ol_use_result(b, use, power);
}

OlNumber ol_routine_powmod(OlLaneBuilder *b, const OlCellUse *use)
{
    const OlRange *moduli = plain_moduli(b, use->in[2].range);
    if (!moduli)
        return ol_routine_service(b, use);
    OlLaneTest plain =
        ol_lane_negated(ol_number_less(b, use->in[2], ol_number_constant(b, moduli->low)));
    plain = ol_test_both(b, plain, ol_lane_negated(ol_number_is_negative(b, use->in[1])));
    return ol_routine_or_service(b, use, plain, square_and_multiply);
}

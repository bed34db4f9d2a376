/* The routine of the dividing cells: it peels off zeros and signs, and chooses a method.
 *
 * For a positive m and a negative x, floor division is that of ~x, which is not negative, with both
 * parts inverted and m added to the remainder. A negative m negates both operands. */
#include "lanes/divide.h"

#include "lanes/product.h"

static const OlCellUse *any_use(const OlDivision *division)
{
    return division->quotient ? division->quotient : division->remainder;
}

/* Limits exact parts, and gives them their uses' ranges. */
static OlDivided results(OlLaneBuilder *b, const OlDivision *division, OlDivided exact)
{
    OlNumber nothing = ol_number_small(b, 0);
    OlDivided parts = {nothing, nothing};
    if (division->quotient)
        parts.quotient = ol_use_result(b, division->quotient, exact.quotient);
    if (division->remainder)
        parts.remainder = ol_use_result(b, division->remainder, exact.remainder);
    return parts;
}

static OlDivided divide_unsigned(OlLaneBuilder *b, const OlDivision *division, OlNumber x,
                                 OlNumber m)
{
    const OlDivisor *prepared = division->prepared;
    if (mpz_cmp(x.range->high, m.range->low) < 0)
        return (OlDivided){ol_number_small(b, 0), x};
    if (ol_range_is_constant(m.range)) {
        if (ol_number_length(b, x) == 1 && ol_number_exponent(m) == OL_NONE)
            return ol_divide_word_by_constant(b, x, m);
        prepared = ol_prepare_divisor(b, m, ol_number_length(b, x));
    }
    if (prepared)
        return ol_divide_barrett(b, x, prepared, division->quotient != NULL);
    return ol_divide_long(b, x, m, division->remainder != NULL);
}

static OlDivided divide_by_positive(OlLaneBuilder *b, const OlDivision *division, OlNumber x,
                                    OlNumber m)
{
    uint32_t exponent = ol_number_exponent(m);
    if (exponent != OL_NONE) {
        OlNumber quotient = ol_number_shift_right(b, x, exponent);
        return (OlDivided){quotient, ol_number_low_bits(b, x, exponent)};
    }
    OlDivided parts = {.quotient = ol_number_small(b, 0)};
    if (!division->quotient && ol_range_is_constant(m.range) &&
        ol_reduce_quickly(b, x, m, &parts.remainder))
        return parts;
    parts = divide_unsigned(b, division, ol_number_without_sign(b, x), m);
    if (!ol_number_is_signed(x))
        return parts;
    OlLane sign = ol_number_sign(b, x);
    const OlRange *residues = ol_bounds_remainder(b->arena, x.range, m.range);
    OlNumber inverted = ol_number_invert_if(b, parts.remainder, sign, residues);
    parts.remainder = ol_number_add(b, inverted, ol_number_masked(b, m, sign), residues);
    const OlRange *quotients = ol_bounds_quotient(b->arena, x.range, m.range);
    parts.quotient = ol_number_invert_if(b, parts.quotient, sign, quotients);
    return parts;
}

static OlNumber negate_if(OlLaneBuilder *b, OlNumber x, OlLane mask)
{
    const uint64_t *known = ol_lane_known(b, mask);
    if (known && !*known)
        return x;
    const OlRange *negated = ol_bounds_negation(b->arena, x.range);
    return ol_number_negate_if(b, x, mask,
                               known ? negated : ol_range_hull(b->arena, x.range, negated));
}

static OlDivided divide_by_any(OlLaneBuilder *b, const OlDivision *division, OlNumber x, OlNumber m)
{
    const OlCellUse *use = any_use(division);
    ol_lane_require(b, ol_lane_negated(ol_number_is_zero(b, m)),
                    ol_use_code(use, OL_REASON_ZERO_DIVISION));
    OlLane m_sign = ol_number_sign(b, m);
    m = ol_number_at_least(b, ol_number_magnitude(b, m), 1);
    OlDivided parts;
    if (use->cell == OL_CELL_TRUNCDIV || use->cell == OL_CELL_TRUNCMOD) {
        OlLane x_sign = ol_number_sign(b, x);
        parts = divide_by_positive(b, division, ol_number_magnitude(b, x), m);
        parts.quotient =
            negate_if(b, parts.quotient, ol_lane_binary(b, OL_LANE_XOR, x_sign, m_sign));
        parts.remainder = negate_if(b, parts.remainder, x_sign);
    } else {
        parts = divide_by_positive(b, division, negate_if(b, x, m_sign), m);
        parts.remainder = negate_if(b, parts.remainder, m_sign);
    }
    return results(b, division, parts);
}

static OlLaneIf begin_rare_case(OlLaneBuilder *b, OlLaneTest usual, OlDivided *parts)
{
    parts->quotient.words = parts->remainder.words = OL_NONE;
    return ol_lane_if_rarely(b, ol_lane_negated(usual),
                             OL_CARRIED(&parts->quotient.words, &parts->remainder.words));
}

/* A word's sign is dealt with apart, since that would take as long as the division. */
static OlDivided divide_by_signed_word(OlLaneBuilder *b, const OlDivision *division, OlNumber x,
                                       OlNumber m)
{
    OlDivided parts;
    OlLaneIf rare = begin_rare_case(b, ol_number_less(b, ol_number_small(b, 0), m), &parts);
    parts =
        divide_by_any(b, division, x, ol_number_as(b, m, ol_bounds_at_most(b->arena, m.range, 0)));
    ol_lane_else(b, &rare);
    parts = divide_by_any(b, division, x, ol_number_at_least(b, m, 1));
    ol_lane_end_if(b, &rare);
    return parts;
}

static OlDivided divide_prepared(OlLaneBuilder *b, const OlDivision *division, OlNumber x)
{
    const OlCellUse *use = any_use(division);
    OlLaneTest usable = ol_lane_compare_with(b, OL_TEST_NE, division->prepared->usable, 0);
    OlNumber m = division->prepared->value;
    if (ol_range_within(use->in[1].range, m.range))
        return divide_by_any(b, division, x, m);
    if (!ol_number_is_signed(use->in[1]) && ol_range_holds_word(m.range, 1)) {
        ol_lane_require(b, usable, ol_use_code(use, OL_REASON_ZERO_DIVISION));
        return divide_by_any(b, division, x, m);
    }
    OlDivided parts;
    OlLaneIf rare = begin_rare_case(b, usable, &parts);
    parts.quotient = parts.remainder = ol_number_small(b, 0);
    if (division->quotient)
        parts.quotient = ol_routine_service(b, division->quotient);
    if (division->remainder)
        parts.remainder = ol_routine_service(b, division->remainder);
    ol_lane_else(b, &rare);
    parts = divide_by_any(b, division, x, m);
    ol_lane_end_if(b, &rare);
    return parts;
}

static OlDivided divide_in_general(OlLaneBuilder *b, const OlDivision *division, OlNumber x,
                                   OlNumber m)
{
    if (division->prepared && !ol_range_is_constant(m.range) &&
        ol_number_length(b, x) <= division->prepared->dividend_length)
        return divide_prepared(b, division, x);
    OlDivision plain = {division->quotient, division->remainder, NULL};
    if (ol_number_length(b, m) == 1 && ol_number_is_signed(m) && mpz_sgn(m.range->high) > 0)
        return divide_by_signed_word(b, &plain, x, m);
    return divide_by_any(b, &plain, x, m);
}

/* As in Euclid's algorithm, where the operands are about as long as each other. */
static bool expects_short_quotient(OlLaneBuilder *b, const OlDivision *division, OlNumber x,
                                   OlNumber m)
{
    if (ol_number_length(b, m) == 1 || ol_range_is_constant(m.range) || division->prepared)
        return false;
    if (division->quotient && division->quotient->limit.limbs)
        return division->quotient->limit.limbs == 1 && ol_range_form(m.range).limbs > 1;
    return ol_range_bits(x.range) <= ol_range_bits(m.range) + 2;
}

static OlDivided divide_by_guess(OlLaneBuilder *b, const OlDivision *division, OlNumber x,
                                 OlNumber m)
{
    OlLane digit;
    OlDivided parts;
    OlLaneIf rare = begin_rare_case(b, ol_guess_quotient(b, x, m, &digit), &parts);
    parts = divide_in_general(b, division, x, m);
    ol_lane_else(b, &rare);
    m = ol_number_at_least(b, m, 1);
    OlLane low = ol_number_words(b, x, 0, ol_number_length(b, m));
    parts.quotient = (OlNumber){digit, ol_range_of_length(b, 1)};
    parts.remainder = (OlNumber){ol_product_subtract(b, low, m.words, digit),
                                 ol_range_hull(b->arena, m.range, ol_number_small(b, 0).range)};
    parts = results(b, division, parts);
    ol_lane_end_if(b, &rare);
    return parts;
}

/* As for the sum or the difference of two residues, which has one bit more than they have. */
static bool expects_nearby(OlLaneBuilder *b, const OlDivision *division, OlNumber x, OlNumber m)
{
    return !division->quotient && division->remainder->cell == OL_CELL_MOD &&
           ol_number_length(b, x) > 1 && !ol_range_is_constant(m.range) &&
           !ol_number_is_signed(m) && ol_range_bits(x.range) == ol_range_bits(m.range) + 1;
}

static OlDivided divide_nearby(OlLaneBuilder *b, const OlDivision *division, OlNumber x, OlNumber m)
{
    /* Read without its sign, what is still negative is above m. */
    OlNumber moved = ol_reduce_nearby(b, x, m, ol_range_of_length(b, ol_number_length(b, x)));
    OlDivided parts;
    OlLaneIf rare = begin_rare_case(b, ol_number_less(b, moved, m), &parts);
    parts = divide_in_general(b, division, x, m);
    ol_lane_else(b, &rare);
    parts = results(b, division, (OlDivided){moved, moved});
    ol_lane_end_if(b, &rare);
    return parts;
}

OlDivided ol_routine_divide(OlLaneBuilder *b, const OlDivision *division)
{
    OlNumber x = any_use(division)->in[0], m = any_use(division)->in[1];
    if (expects_nearby(b, division, x, m))
        return divide_nearby(b, division, x, m);
    if (expects_short_quotient(b, division, x, m))
        return divide_by_guess(b, division, x, m);
    return divide_in_general(b, division, x, m);
}

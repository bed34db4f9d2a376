#include "region/intervals.h"

#include "host/value.h"

#include "region/bounds.h"

enum { SHIFT_BEYOND_FORMS = 64 * OL_MAX_LIMBS + 1, FLOAT_BITS = 1025, LENGTH_BITS = 48 };

static const OlRange *plus(OlArena *arena, const OlRange *a, int64_t word)
{
    return word ? ol_bounds_sum(arena, a, ol_range_of_words(arena, word, word)) : a;
}

static const OlRange *without(OlArena *arena, const OlRange *a, const OlRange *b)
{
    if (!ol_range_is_constant(b))
        return a;
    if (mpz_cmp(a->low, b->low) == 0)
        return ol_range_new(arena, plus(arena, b, 1)->low, a->high);
    if (mpz_cmp(a->high, b->low) == 0)
        return ol_range_new(arena, a->low, plus(arena, b, -1)->low);
    return a;
}

/* To where a + gap <= b. */
static void keep_below(OlArena *arena, const OlRange **a, const OlRange **b, int64_t gap)
{
    const OlRange *lower = *a, *upper = *b;
    if (mpz_cmp(lower->high, upper->high) >= 0)
        *a = ol_range_new(arena, lower->low, plus(arena, upper, -gap)->high);
    if (mpz_cmp(upper->low, lower->low) <= 0)
        *b = ol_range_new(arena, plus(arena, lower, gap)->low, upper->high);
}

void ol_comparison_narrow(OlArena *arena, OlCell cell, bool outcome, const OlRange **a,
                          const OlRange **b)
{
    if (cell == OL_CELL_LT || cell == OL_CELL_LE) {
        keep_below(arena, outcome ? a : b, outcome ? b : a, outcome == (cell == OL_CELL_LT));
    } else if (outcome == (cell == OL_CELL_EQ)) {
        *a = *b = ol_range_meet(arena, *a, *b);
    } else {
        const OlRange *first = *a;
        *a = without(arena, first, *b);
        *b = without(arena, *b, first);
    }
}

static const OlRange *comparison(OlArena *arena, OlCell cell, const OlRange *a, const OlRange *b)
{
    bool possible[2];
    for (int outcome = 0; outcome < 2; outcome++) {
        const OlRange *first = a, *second = b;
        ol_comparison_narrow(arena, cell, outcome, &first, &second);
        possible[outcome] = first && second;
    }
    return ol_range_of_words(arena, !possible[0], possible[1]);
}

static uint32_t capped_count(mpz_srcptr count)
{
    return mpz_cmp_ui(count, SHIFT_BEYOND_FORMS) < 0 ? mpz_get_ui(count) : SHIFT_BEYOND_FORMS;
}

static const OlRange *shift(OlArena *arena, OlCell cell, const OlRange *a, const OlRange *b)
{
    const OlRange *counts = ol_bounds_at_least(arena, b, 0);
    if (!counts)
        return NULL;
    return (cell == OL_CELL_SHL ? ol_bounds_shifted_left : ol_bounds_shifted_right)(
        arena, a, capped_count(counts->low), capped_count(counts->high));
}

static const OlRange *up_to(OlArena *arena, const OlRange *a)
{
    return ol_range_hull(arena, a, ol_range_of_words(arena, 0, 0));
}

/* Truncating division is floor division of the magnitudes, with a sign put back. */
static const OlRange *truncating(OlArena *arena, OlCell cell, const OlRange *a, const OlRange *b)
{
    const OlRange *magnitude =
        (cell == OL_CELL_TRUNCDIV ? ol_bounds_quotient : ol_bounds_remainder)(
            arena, ol_bounds_magnitude(arena, a), ol_bounds_magnitude(arena, b));
    bool may_be_negative =
        ol_range_is_signed(a) || (cell == OL_CELL_TRUNCDIV && ol_range_is_signed(b));
    if (!magnitude || !may_be_negative)
        return magnitude;
    return ol_range_hull(arena, magnitude, ol_bounds_negation(arena, magnitude));
}

static const OlRange *square_roots(OlArena *arena, const OlRange *a)
{
    a = ol_bounds_at_least(arena, a, 0);
    if (!a)
        return NULL;
    mpz_ptr low = ol_arena_integer(arena), high = ol_arena_integer(arena);
    mpz_sqrt(low, a->low);
    mpz_sqrt(high, a->high);
    return ol_range_new(arena, low, high);
}

static const OlRange *common_divisors(OlArena *arena, const OlRange *a, const OlRange *b)
{
    const OlRange *first = up_to(arena, ol_bounds_magnitude(arena, a));
    const OlRange *second = up_to(arena, ol_bounds_magnitude(arena, b));
    if (ol_range_holds_word(a, 0) && ol_range_holds_word(b, 0))
        return ol_range_hull(arena, first, second);
    return ol_bounds_at_least(arena, ol_range_holds_word(a, 0) ? second : first, 1);
}

/* Cells that would make a finite number of an infinite one, or NULL for any other. */
static const OlRange *shrunk_from_big(OlArena *arena, OlCell cell, const OlRange *a,
                                      const OlRange *b)
{
    switch (cell) {
    case OL_CELL_FLOORDIV:
    case OL_CELL_TRUNCDIV:
        return ol_range_big(arena, ol_range_is_signed(a) || ol_range_is_signed(b));
    case OL_CELL_SHR:
        return up_to(arena, a);
    case OL_CELL_ISQRT:
        return ol_range_big(arena, false);
    case OL_CELL_BIT_LENGTH:
    case OL_CELL_BIT_COUNT:
        return ol_bounds_of_bits(arena, LENGTH_BITS, false);
    default:
        return NULL;
    }
}

const OlRange *ol_cell_range(OlArena *arena, const OlStep *step)
{
    const OlOperand *first = &step->operands[0], *last = &step->operands[step->operand_count - 1];
    const OlRange *a = first->range, *b = last->range;
    const OlRange *shrunk = ol_range_is_big(a) ? shrunk_from_big(arena, step->cell, a, b) : NULL;
    if (shrunk)
        return shrunk;
    switch (step->cell) {
    case OL_CELL_NARROW:
        return a;
    case OL_CELL_ADD:
        return ol_bounds_sum(arena, a, b);
    case OL_CELL_SUB:
        return ol_bounds_difference(arena, a, b);
    case OL_CELL_MUL:
        return first->value == last->value ? ol_bounds_square(arena, a)
                                           : ol_bounds_product(arena, a, b);
    case OL_CELL_FLOORDIV:
        return ol_bounds_quotient(arena, a, b);
    case OL_CELL_MOD:
        return ol_bounds_remainder(arena, a, b);
    case OL_CELL_TRUNCDIV:
    case OL_CELL_TRUNCMOD:
        return truncating(arena, step->cell, a, b);
    case OL_CELL_SHL:
    case OL_CELL_SHR:
        return shift(arena, step->cell, a, b);
    case OL_CELL_AND:
        return ol_bounds_and(arena, a, b);
    case OL_CELL_OR:
    case OL_CELL_XOR:
        return ol_bounds_or(arena, a, b);
    case OL_CELL_ABS:
        return ol_bounds_magnitude(arena, a);
    case OL_CELL_LT:
    case OL_CELL_LE:
    case OL_CELL_EQ:
    case OL_CELL_NE:
        return comparison(arena, step->cell, a, b);
    case OL_CELL_BIT_LENGTH:
    case OL_CELL_BIT_COUNT:
        return ol_range_of_words(arena, !ol_range_holds_word(a, 0), ol_range_bits(a));
    case OL_CELL_GCD:
        return common_divisors(arena, a, b);
    case OL_CELL_ISQRT:
        return square_roots(arena, a);
    case OL_CELL_POWMOD: /* the remainder of a number of either sign */
        return ol_bounds_remainder(arena, ol_range_of_words(arena, -1, 1), b);
    case OL_CELL_TRUNCATE:
        return ol_bounds_of_bits(arena, FLOAT_BITS, true);
    default: /* comparisons of floats */
        return ol_range_of_words(arena, 0, 1);
    }
}

bool ol_step_reads_big(const OlStep *step)
{
    for (uint32_t i = 0; i < step->operand_count; i++) {
        if (ol_range_is_big(step->operands[i].range))
            return true;
    }
    return false;
}

OlReason ol_cell_hazard(const OlStep *step)
{
    switch (step->cell) {
    case OL_CELL_FLOORDIV:
    case OL_CELL_MOD:
    case OL_CELL_TRUNCDIV:
    case OL_CELL_TRUNCMOD:
    case OL_CELL_REDUCE:
        return ol_range_holds_word(step->operands[1].range, 0) ? OL_REASON_ZERO_DIVISION
                                                               : OL_REASON_NONE;
    case OL_CELL_SHL:
    case OL_CELL_SHR:
        return ol_range_is_signed(step->operands[1].range) ? OL_REASON_NEGATIVE_SHIFT
                                                           : OL_REASON_NONE;
    case OL_CELL_ISQRT:
        return ol_range_is_signed(step->operands[0].range) ? OL_REASON_DOMAIN : OL_REASON_NONE;
    default:
        return ol_cells[step->cell].may_decline ? OL_REASON_DOMAIN : OL_REASON_NONE;
    }
}

bool ol_step_may_decline(const OlStep *step)
{
    if (step->kind != OL_STEP_CELL)
        return false;
    /* The host runs out of memory for `1 << 10**12`, whatever becomes of it. */
    const OlRange *count = step->cell == OL_CELL_SHL ? step->operands[1].range : NULL;
    return step->limit.limbs || ol_cell_hazard(step) ||
           (count && mpz_cmp_ui(count->high, OL_MAX_INTEGER_BITS) > 0);
}

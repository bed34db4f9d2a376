#include "region/range.h"

#include "host/arith.h"
#include "support/vec.h"

static void freeze(OlArena *arena, mpz_ptr frozen, mpz_srcptr integer)
{
    mp_size_t size = mpz_size(integer);
    /* GMP may read one limb of a zero. */
    mp_limb_t *limbs = OL_NEW(arena, mp_limb_t, OL_MAX(size, 1));
    if (size)
        mpn_copyi(limbs, mpz_limbs_read(integer), size);
    mpz_roinit_n(frozen, limbs, mpz_sgn(integer) * size);
}

const OlRange *ol_range_new(OlArena *arena, mpz_srcptr low, mpz_srcptr high)
{
    if (mpz_cmp(low, high) > 0)
        return NULL;
    OlRange *range = OL_NEW(arena, OlRange, 1);
    freeze(arena, range->low, low);
    freeze(arena, range->high, high);
    return range;
}

const OlRange *ol_range_of_words(OlArena *arena, int64_t low, int64_t high)
{
    mp_limb_t limbs[2] = {low < 0 ? -(uint64_t)low : (uint64_t)low,
                          high < 0 ? -(uint64_t)high : (uint64_t)high};
    mpz_t ends[2];
    return ol_range_new(arena, mpz_roinit_n(ends[0], &limbs[0], low < 0 ? -1 : 1),
                        mpz_roinit_n(ends[1], &limbs[1], high < 0 ? -1 : 1));
}

const OlRange *ol_range_of_form(OlArena *arena, OlForm form)
{
    mp_limb_t *low = OL_NEW(arena, mp_limb_t, 2 * form.limbs), *high = low + form.limbs;
    for (unsigned i = 0; i < form.limbs; i++)
        high[i] = UINT64_MAX;
    if (form.is_signed) {
        high[form.limbs - 1] = INT64_MAX;
        low[form.limbs - 1] = UINT64_C(1) << 63;
    }
    OlRange *range = OL_NEW(arena, OlRange, 1);
    mpz_roinit_n(range->low, low, -(mp_size_t)form.limbs);
    mpz_roinit_n(range->high, high, form.limbs);
    return range;
}

static mpz_srcptr least(mpz_srcptr a, mpz_srcptr b)
{
    return mpz_cmp(a, b) <= 0 ? a : b;
}

static mpz_srcptr greatest(mpz_srcptr a, mpz_srcptr b)
{
    return mpz_cmp(a, b) >= 0 ? a : b;
}

const OlRange *ol_range_hull(OlArena *arena, const OlRange *a, const OlRange *b)
{
    if (ol_range_within(b, a))
        return a;
    if (ol_range_within(a, b))
        return b;
    return ol_range_new(arena, least(a->low, b->low), greatest(a->high, b->high));
}

const OlRange *ol_range_meet(OlArena *arena, const OlRange *a, const OlRange *b)
{
    if (ol_range_within(a, b))
        return a;
    if (ol_range_within(b, a))
        return b;
    return ol_range_new(arena, greatest(a->low, b->low), least(a->high, b->high));
}

/* Far enough out that adding any finite end leaves it outside the widest form, and not round, so
 * that no exact bound is taken for it. */
static const mp_limb_t infinity[OL_MAX_LIMBS + 1] = {[OL_MAX_LIMBS] = 0x9E3779B97F4A7C15};

static bool is_infinite(mpz_srcptr end)
{
    return mpz_size(end) == OL_COUNT(infinity) &&
           mpn_cmp(mpz_limbs_read(end), infinity, OL_COUNT(infinity)) == 0;
}

bool ol_range_holds(const OlRange *range, mpz_srcptr integer)
{
    return range && (mpz_cmp(range->low, integer) <= 0 || is_infinite(range->low)) &&
           (mpz_cmp(integer, range->high) <= 0 || is_infinite(range->high));
}

bool ol_range_is_big(const OlRange *range)
{
    return range && (is_infinite(range->low) || is_infinite(range->high));
}

const OlRange *ol_range_saturate(OlArena *arena, const OlRange *range, unsigned limbs)
{
    OlForm form = {limbs, true};
    if (!range || ol_range_fits(range, form))
        return range;
    OlRange *saturated = OL_COPY(arena, range, 1);
    const OlRange *words = ol_range_of_form(arena, OL_SIGNED_WORD);
    mp_size_t size = OL_COUNT(infinity);
    if (!ol_form_holds(form, range->low))
        *saturated->low =
            mpz_sgn(range->low) > 0 ? *words->high : *mpz_roinit_n(saturated->low, infinity, -size);
    if (!ol_form_holds(form, range->high))
        *saturated->high =
            mpz_sgn(range->high) < 0 ? *words->low : *mpz_roinit_n(saturated->high, infinity, size);
    return saturated;
}

const OlRange *ol_range_big(OlArena *arena, bool is_signed)
{
    return ol_range_saturate(arena, ol_range_of_form(arena, (OlForm){2, is_signed}), 1);
}

bool ol_range_holds_word(const OlRange *range, int64_t word)
{
    return range && mpz_cmp_si(range->low, word) <= 0 && mpz_cmp_si(range->high, word) >= 0;
}

bool ol_range_within(const OlRange *inner, const OlRange *outer)
{
    return !inner || inner == outer ||
           (ol_range_holds(outer, inner->low) && ol_range_holds(outer, inner->high));
}

bool ol_range_equal(const OlRange *a, const OlRange *b)
{
    return a == b || (a && b && mpz_cmp(a->low, b->low) == 0 && mpz_cmp(a->high, b->high) == 0);
}

bool ol_range_fits(const OlRange *range, OlForm form)
{
    return ol_form_holds(form, range->low) && ol_form_holds(form, range->high);
}

uint32_t ol_range_bits(const OlRange *range)
{
    size_t low = ol_integer_value_bits(range->low), high = ol_integer_value_bits(range->high);
    size_t bits = OL_MAX(low, high) + ol_range_is_signed(range);
    return OL_MAX(bits, 1);
}

OlForm ol_range_form(const OlRange *range)
{
    return (OlForm){(ol_range_bits(range) + 63) / 64, ol_range_is_signed(range)};
}

bool ol_form_holds(OlForm form, mpz_srcptr integer)
{
    return (form.is_signed || mpz_sgn(integer) >= 0) &&
           ol_integer_value_bits(integer) + form.is_signed <= 64u * form.limbs;
}

void ol_form_store(OlForm form, mpz_srcptr integer, uint64_t *limbs)
{
    for (unsigned i = 0; i < form.limbs; i++)
        limbs[i] = mpz_getlimbn(integer, i);
    if (mpz_sgn(integer) < 0)
        mpn_neg(limbs, limbs, form.limbs);
}

/* Gives the size, negated for a negative number. */
static mp_size_t load_magnitude(OlForm form, const uint64_t *limbs, mp_limb_t *magnitude)
{
    bool negative = form.is_signed && (int64_t)limbs[form.limbs - 1] < 0;
    if (negative)
        mpn_neg(magnitude, limbs, form.limbs);
    else
        mpn_copyi(magnitude, limbs, form.limbs);
    return negative ? -(mp_size_t)form.limbs : form.limbs;
}

void ol_form_load(OlForm form, const uint64_t *limbs, mpz_ptr integer)
{
    mpz_limbs_finish(integer, load_magnitude(form, limbs, mpz_limbs_write(integer, form.limbs)));
}

mpz_srcptr ol_form_view(OlForm form, const uint64_t *limbs, mp_limb_t *magnitude, mpz_ptr view)
{
    return mpz_roinit_n(view, magnitude, load_magnitude(form, limbs, magnitude));
}

static void clear_integer(void *integer)
{
    mpz_clear(integer);
}

mpz_ptr ol_arena_integer(OlArena *arena)
{
    mpz_ptr integer = OL_NEW(arena, __mpz_struct, 1);
    mpz_init(integer);
    ol_arena_defer(arena, clear_integer, integer);
    return integer;
}

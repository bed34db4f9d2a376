#include "region/speculate.h"

#include "region/intervals.h"

/* Signed values tend to wander rather than to keep under a modulus, so they get some slack. */
enum { SIGNED_SLACK_BITS = 2, SAFE_REDUCED_BITS = 60 };

static const OlForm no_limit = {0};

static OlObserved observed_at(const OlHints *hints, OlSite site)
{
    return site.subject == OL_NONE ? (OlObserved){0} : hints->observed[site.function][site.subject];
}

OlForm ol_observed_form(OlObserved observed)
{
    if (observed.bits < 64)
        return OL_SIGNED_WORD;
    uint32_t bits = observed.bits + (observed.negative ? 1 + SIGNED_SLACK_BITS : 0);
    return (OlForm){OL_MIN((bits + 63) / 64, OL_MAX_LIMBS), observed.negative};
}

static OlForm with_floor(const OlHints *hints, OlForm form, const OlRange *exact)
{
    if (form.limbs < hints->floor)
        form = (OlForm){hints->floor, ol_range_is_signed(exact)};
    return form;
}

static uint32_t word_operands(const OlStep *step)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < step->operand_count; i++)
        count += !step->operands[i].range || ol_range_fits(step->operands[i].range, OL_SIGNED_WORD);
    return count;
}

/* A check is worth its cost, and the risk of another version, only where it saves much work. */
static bool narrowing_pays(const OlStep *step, OlObserved observed, OlForm form, uint32_t limbs,
                           bool reduced)
{
    switch (step->cell) {
    case OL_CELL_ADD:
    case OL_CELL_SUB: /* a carry or a sign that would need a new limb, and is out of sight */
        return !reduced && form.limbs < limbs &&
               ((step->cell == OL_CELL_SUB && !observed.negative) ||
                observed.bits + form.is_signed < 64u * form.limbs || word_operands(step));
    case OL_CELL_MUL:
        return !reduced && form.limbs + 1u < limbs;
    case OL_CELL_SHL:
    case OL_CELL_TRUNCATE:
        return form.limbs + 1u < limbs;
    default:
        return false;
    }
}

static bool stays_word(OlSite site, const OlStep *step, OlObserved observed, bool reduced)
{
    if (site.subject == OL_NONE)
        return false;
    if (step->cell == OL_CELL_FLOORDIV &&
        word_operands(step) == 0) /* it takes only the top limbs */
        return observed.seen && observed.bits <= 63;
    if (word_operands(step) < step->operand_count)
        return false;
    return observed.seen ? observed.bits <= (reduced ? SAFE_REDUCED_BITS : 63)
                         : !reduced || step->cell == OL_CELL_TRUNCATE;
}

static OlForm choose_limit(const OlHints *hints, OlSite site, const OlStep *step,
                           const OlRange *exact, bool reduced)
{
    if (step->cell == OL_CELL_NARROW || ol_range_fits(exact, OL_SIGNED_WORD))
        return no_limit;
    OlObserved observed = observed_at(hints, site);
    if (stays_word(site, step, observed, reduced))
        return OL_SIGNED_WORD;
    if (ol_step_reads_big(step) || site.subject == OL_NONE)
        return no_limit;

    bool would_be_big = !ol_range_fits(exact, OL_WIDEST_FORM);
    OlForm form = ol_observed_form(observed);
    if (!observed.seen && would_be_big && step->cell == OL_CELL_SHL)
        form =
            (OlForm){ol_range_form(step->operands[0].range).limbs + 1, ol_range_is_signed(exact)};
    else if (!observed.seen)
        return no_limit;
    form = with_floor(hints, form, exact);
    bool pays =
        would_be_big || narrowing_pays(step, observed, form, ol_range_form(exact).limbs, reduced);
    return pays && ol_form_is_wide(form, hints->wide_limbs) ? form : no_limit;
}

const OlRange *ol_speculate_cell(OlArena *arena, const OlHints *hints, OlSite site, OlStep *step,
                                 const OlRange *exact, bool reduced)
{
    OlObserved observed = observed_at(hints, site);
    step->observed_limbs = observed.seen ? observed.bits / 64 + 1 : 0;
    step->limit = choose_limit(hints, site, step, exact, reduced);
    if (step->limit.limbs)
        return ol_range_meet(arena, exact, ol_range_of_form(arena, step->limit));
    return ol_range_saturate(arena, exact,
                             ol_step_reads_big(step) ? hints->wide_limbs : OL_MAX_LIMBS);
}

/* Each end that has moved jumps to the end of the form, or to zero on its way down. */
static const OlRange *widen(OlArena *arena, const OlRange *previous, const OlRange *next,
                            OlForm form)
{
    const OlRange *whole = ol_range_of_form(arena, form);
    mpz_srcptr low = previous->low, high = previous->high;
    if (mpz_cmp(next->low, low) < 0)
        low = ol_range_is_signed(next) ? whole->low : ol_range_of_words(arena, 0, 0)->low;
    if (mpz_cmp(next->high, high) > 0)
        high = whole->high;
    return ol_range_new(arena, low, high);
}

const OlRange *ol_speculate_carried(OlArena *arena, const OlHints *hints, OlSite site,
                                    const OlRange *previous, const OlRange *exact, OlForm *limit)
{
    OlObserved observed = observed_at(hints, site);
    OlForm expected = ol_observed_form(observed);
    if (!observed.seen && previous && !ol_range_fits(previous, OL_SIGNED_WORD))
        expected = (OlForm){ol_range_form(previous).limbs, ol_range_is_signed(exact)};
    else if (!observed.seen && !previous && !ol_range_fits(exact, OL_SIGNED_WORD))
        expected = ol_range_form(exact);
    if (!observed.seen && ol_range_is_big(exact))
        expected = ol_range_form(exact);

    OlForm form = ol_range_fits(exact, OL_SIGNED_WORD) ? OL_SIGNED_WORD : ol_range_form(exact);
    if (!ol_range_fits(exact, expected))
        form = with_floor(hints, expected, exact);
    *limit =
        ol_range_fits(exact, form) || !ol_form_is_wide(form, hints->wide_limbs) ? no_limit : form;
    if (!ol_form_is_wide(form, hints->wide_limbs))
        return ol_range_big(arena, ol_range_is_signed(exact));
    const OlRange *allowed = limit->limbs ? ol_range_of_form(arena, form) : NULL;
    const OlRange *range = allowed ? ol_range_meet(arena, exact, allowed) : exact;
    if (range && previous)
        range = widen(arena, previous, range, form);
    return range && allowed ? ol_range_meet(arena, range, allowed) : range;
}

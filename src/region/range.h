/* Intervals of integers, and the forms that hold them. */
#ifndef OL_REGION_RANGE_H
#define OL_REGION_RANGE_H

#include "support/arena.h"

#include <stdio.h>

#include <gmp.h>

/* Room for the product of two signed 1024-bit values. */
enum { OL_MAX_LIMBS = 34 };
/* A variable or a constant that needs more than this is big; a region may choose less. */
enum { OL_MAX_WIDE_LIMBS = 18 };

/* A fixed number of 64-bit limbs, least significant first, in two's complement if signed. */
typedef struct {
    uint16_t limbs;
    bool is_signed;
} OlForm;

#define OL_SIGNED_WORD ((OlForm){1, true})
#define OL_WIDEST_FORM ((OlForm){OL_MAX_LIMBS, true})

/* Both ends belong to it. Ranges are immutable and live in an arena; NULL is the empty range. */
typedef struct {
    mpz_t low, high;
} OlRange;

const OlRange *ol_range_new(OlArena *arena, mpz_srcptr low, mpz_srcptr high);
const OlRange *ol_range_of_words(OlArena *arena, int64_t low, int64_t high);
const OlRange *ol_range_of_form(OlArena *arena, OlForm form);
/* These give back one of their arguments where it is the answer. */
const OlRange *ol_range_hull(OlArena *arena, const OlRange *a, const OlRange *b);
const OlRange *ol_range_meet(OlArena *arena, const OlRange *a, const OlRange *b);

bool ol_range_holds(const OlRange *range, mpz_srcptr integer);
bool ol_range_holds_word(const OlRange *range, int64_t word);
bool ol_range_within(const OlRange *inner, const OlRange *outer);
bool ol_range_equal(const OlRange *a, const OlRange *b);
bool ol_range_fits(const OlRange *range, OlForm form);

static inline bool ol_range_is_constant(const OlRange *range)
{
    return mpz_cmp(range->low, range->high) == 0;
}

static inline bool ol_range_is_signed(const OlRange *range)
{
    return mpz_sgn(range->low) < 0;
}

/* A range with an infinite end is big: its value has any length and lives in the heap. It has no
 * bits or form, and is no constant. In a region every other range fits the widest form. */
bool ol_range_is_big(const OlRange *range);
const OlRange *ol_range_big(OlArena *arena, bool is_signed);
/* The same members and more: each end that needs more than so many limbs goes to infinity. */
const OlRange *ol_range_saturate(OlArena *arena, const OlRange *range, unsigned limbs);

/* The fewest bits that hold every member, with a sign bit if any is negative; at least 1. */
uint32_t ol_range_bits(const OlRange *range);
/* The smallest form that holds it, which is how a value of this range is stored. */
OlForm ol_range_form(const OlRange *range);

/* Whether a variable may have this form, or must be big. */
static inline bool ol_form_is_wide(OlForm form, uint16_t wide_limbs)
{
    return form.limbs + !form.is_signed <= wide_limbs;
}

bool ol_form_holds(OlForm form, mpz_srcptr integer);
/* Between an integer and its limbs. Storing keeps the low limbs of what does not fit. */
void ol_form_store(OlForm form, mpz_srcptr integer, uint64_t *limbs);
void ol_form_load(OlForm form, const uint64_t *limbs, mpz_ptr integer);
/* Loads without allocating: a read-only view, whose limbs go in magnitude. */
mpz_srcptr ol_form_view(OlForm form, const uint64_t *limbs, mp_limb_t *magnitude, mpz_ptr view);

/* An integer variable that lives as long as the arena, for use inside a stage. */
mpz_ptr ol_arena_integer(OlArena *arena);

#endif

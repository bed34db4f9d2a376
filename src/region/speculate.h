/* Chooses the limits that cells are checked against, from the widths that were observed. */
#ifndef OL_REGION_SPECULATE_H
#define OL_REGION_SPECULATE_H

#include "host/vm.h"
#include "region/region.h"

typedef struct {
    OlObserved *const *observed; /* by function and register */
    /* No limit but a word's is narrower. It rises at an overflow, so that the values which the
     * wider one flows into do not each cost a version of their own. */
    uint16_t floor;
    uint16_t wide_limbs; /* the most that a variable has before it is big */
} OlHints;

/* The form to expect of values like those observed. */
OlForm ol_observed_form(OlObserved observed);

/* Sets the limit, if any, of a cell whose results may be anywhere in exact, and gives their range.
 * A reduced result goes on only to remainders, masks and shifts, so being wide does not last. */
const OlRange *ol_speculate_cell(OlArena *arena, const OlHints *hints, OlSite site, OlStep *step,
                                 const OlRange *exact, bool reduced);

/* For a carried value that keeps growing: sets the limit, and gives a range that holds the previous
 * one and that can grow only a few more times. */
const OlRange *ol_speculate_carried(OlArena *arena, const OlHints *hints, OlSite site,
                                    const OlRange *previous, const OlRange *exact, OlForm *limit);

#endif

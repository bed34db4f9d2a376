/* What ranges say about a cell: the range of its result, and what a comparison implies. */
#ifndef OL_REGION_INTERVALS_H
#define OL_REGION_INTERVALS_H

#include "region/region.h"

/* Holds every result that an integer cell gives for its operands' ranges, before any limit; empty
 * if it always declines. An end beyond the widest form is only known to be beyond it. */
const OlRange *ol_cell_range(OlArena *arena, const OlStep *step);
/* Why the cell may decline for its operands' ranges, its limit aside; NONE if it cannot. */
OlReason ol_cell_hazard(const OlStep *step);

bool ol_step_reads_big(const OlStep *step);

/* Whether the cell must run even if nothing needs its result. */
bool ol_step_may_decline(const OlStep *step);

static inline bool ol_cell_compares_integers(OlCell cell)
{
    return cell >= OL_CELL_LT && cell <= OL_CELL_NE;
}

/* Narrows both ranges to the members for which a comparison has this outcome. */
void ol_comparison_narrow(OlArena *arena, OlCell cell, bool outcome, const OlRange **a,
                          const OlRange **b);

#endif

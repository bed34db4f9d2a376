/* The region optimiser. It keeps every result and every decline of the region that it is given,
 * and passes the same FUEL steps. A value keeps its number and meaning, or gets a new range. */
#ifndef OL_REGION_OPTIMISE_H
#define OL_REGION_OPTIMISE_H

#include "region/region.h"

OlRegion *ol_region_optimise(OlArena *arena, const OlRegion *region);

/* Its passes, in order. Each needs blocks numbered in reverse postorder, and leaves them so. */
void ol_pass_simplify(OlArena *arena, OlRegionFunction *function);
void ol_pass_drop_dead(OlArena *arena, OlRegionFunction *function);
void ol_pass_wrap(OlArena *arena, OlRegionFunction *function);
void ol_pass_hoist_reciprocals(OlArena *arena, const OlRegion *region, OlRegionFunction *function);
void ol_pass_montgomery(OlArena *arena, const OlRegion *region, OlRegionFunction *function);

#endif

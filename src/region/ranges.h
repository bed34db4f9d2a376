/* The range pass: gives every integer of a freshly lowered region its range, and so its form. */
#ifndef OL_REGION_RANGES_H
#define OL_REGION_RANGES_H

#include "region/speculate.h"

/* Also sets cells' limits, fuel costs and the ports' offsets. The result is the reference. */
void ol_region_find_ranges(OlArena *arena, OlRegion *region, const OlHints *hints);

#endif

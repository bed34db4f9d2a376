/* Prices a function's FUEL steps, so that polls come at about even intervals of time. */
#ifndef OL_REGION_FUEL_H
#define OL_REGION_FUEL_H

#include "region/region.h"

/* A unit is about one simple machine operation. */
enum { OL_MAX_FUEL_COST = 0x7FFF };

void ol_region_price_fuel(OlArena *arena, OlRegionFunction *function);

#endif

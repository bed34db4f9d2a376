#include "region/optimise.h"

OlRegion *ol_region_optimise(OlArena *arena, const OlRegion *original)
{
    OlRegion *region = ol_region_copy(arena, original);
    OL_EACH(function, region->functions) {
        ol_pass_simplify(arena, *function);
        ol_pass_drop_dead(arena, *function);
        ol_pass_wrap(arena, *function);
        ol_pass_hoist_reciprocals(arena, region, *function);
        ol_pass_montgomery(arena, region, *function);
    }
    return region;
}

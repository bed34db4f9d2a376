/* How wide a unit's integers get: observed by the exact VM, and corrected at each overflow. */
#ifndef OL_OFFLOAD_PROFILE_H
#define OL_OFFLOAD_PROFILE_H

#include "region/speculate.h"

typedef struct {
    const OlModule *module;
    uint32_t function;
    OlObserved **observed;
    uint16_t floor, wide_overflows;
} OlProfile;

/* How a trial run ended: with NONE or OUT_OF_FUEL if it met nothing that the host must do. */
typedef struct {
    OlReason reason;
    uint32_t line;
    uint64_t checkpoints;
} OlTrial;

void ol_profile_start(OlArena *arena, OlProfile *profile, const OlModule *module,
                      uint32_t function);
/* Runs the start of a call, with no effects. */
OlTrial ol_profile_observe(OlProfile *profile, const OlValue *arguments, uint32_t depth_left);
/* Makes sure that the next version allows more at the site. */
void ol_profile_widen(OlProfile *profile, const OlRegion *region, uint32_t site);
/* Makes sure that the next version cannot overflow. */
void ol_profile_generalise(OlProfile *profile);

OlHints ol_profile_hints(const OlProfile *profile);

#endif

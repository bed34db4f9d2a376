#include "offload/profile.h"

#include <string.h>

/* About a millisecond: enough for one round of most outer loops. */
enum { TRIAL_FUEL = 60000 };

static OlObserved **new_table(OlArena *arena, const OlProfile *profile)
{
    const OlModule *module = profile->module;
    OlObserved **table = OL_NEW(arena, OlObserved *, module->functions.count);
    OlObserved *rows = OL_NEW(arena, OlObserved, profile->register_count);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        table[i] = rows;
        rows += module->functions.items[i]->register_names.count;
    }
    return table;
}

void ol_profile_start(OlArena *arena, OlProfile *profile, const OlModule *module, uint32_t function)
{
    *profile = (OlProfile){.module = module, .function = function};
    OL_EACH(each, module->functions)
        profile->register_count += (*each)->register_names.count;
    profile->observed = new_table(arena, profile);
    profile->trial = new_table(arena, profile);
}

OlTrial ol_profile_observe(OlProfile *profile, const OlValue *arguments, uint32_t depth_left)
{
    const OlModule *module = profile->module;
    size_t bytes = profile->register_count * sizeof(OlObserved);
    memcpy(profile->trial[0], profile->observed[0], bytes);
    OlVm vm = {.module = module,
               .globals = arguments + module->functions.items[profile->function]->parameter_count,
               .fuel = TRIAL_FUEL,
               .depth_limit = depth_left < UINT32_MAX ? depth_left + 1 : depth_left,
               .bit_limit = 64 * OL_MAX_LIMBS - 1,
               .undo = OL_UNDO_ALWAYS,
               .observed = profile->trial};
    OlVmOutcome outcome = ol_vm_call(&vm, profile->function, arguments);
    ol_value_release(outcome.result);
    if (outcome.reason != OL_REASON_TOO_WIDE)
        memcpy(profile->observed[0], profile->trial[0], bytes);
    OlTrial trial = {.reason = outcome.reason, .checkpoints = vm.checkpoints};
    if (outcome.reason)
        trial.line = module->functions.items[outcome.function]->code.items[outcome.at].line;
    return trial;
}

/* The widest limit among the site's cells. A cell that was certain to overflow has left none. */
static OlForm limit_at(const OlRegion *region, uint32_t site)
{
    OlForm limit = {0};
    OL_EACH(function, region->functions) {
        OL_EACH(block, (*function)->blocks) {
            OL_EACH(step, block->steps) {
                if (step->site == site && step->limit.limbs > limit.limbs)
                    limit = step->limit;
            }
        }
    }
    return limit;
}

bool ol_profile_widen(OlProfile *profile, const OlRegion *region, uint32_t site)
{
    OlSite where = region->sites.items[site];
    OlObserved unguided = {0};
    OlObserved *observed =
        where.subject == OL_NONE ? &unguided : &profile->observed[where.function][where.subject];
    OlForm limit = limit_at(region, site), expected = ol_observed_form(*observed);
    if (limit.limbs == 0)
        limit = (OlForm){OL_MAX(expected.limbs, profile->floor), expected.is_signed};
    /* A trial from the checkpoint has often seen what went wrong. */
    bool explained = observed->seen &&
                     (expected.limbs > limit.limbs || (observed->negative && !limit.is_signed) ||
                      (limit.is_signed && observed->bits >= 64u * limit.limbs));
    if (!explained) {
        if (limit.limbs == OL_MAX_LIMBS)
            return false;
        /* The device does not say whether it was the size or the sign, so allow for both. */
        uint32_t limbs = OL_MIN(2 * limit.limbs, OL_MAX_LIMBS);
        *observed = (OlObserved){.seen = true, .negative = true, .bits = 64 * limbs - 8};
    }
    profile->floor = OL_MAX(profile->floor, ol_observed_form(*observed).limbs);
    return true;
}

#include "offload/profile.h"

/* About a millisecond: enough for one round of most outer loops. */
enum { TRIAL_FUEL = 60000, TRIAL_BITS = 1 << 24 };
/* In limbs. Longer products and quotients are quicker in memory than in registers. */
enum { LONGEST_WIDE_FACTOR = 9 };

void ol_profile_start(OlArena *arena, OlProfile *profile, const OlModule *module, uint32_t function)
{
    *profile =
        (OlProfile){module, function, OL_NEW(arena, OlObserved *, module->functions.count), 0, 0};
    for (uint32_t i = 0; i < module->functions.count; i++)
        profile->observed[i] =
            OL_NEW(arena, OlObserved, module->functions.items[i]->register_names.count);
}

OlTrial ol_profile_observe(OlProfile *profile, const OlValue *arguments, uint32_t depth_left)
{
    const OlModule *module = profile->module;

    OlVm vm = {.module = module,
               .globals = arguments + module->functions.items[profile->function]->parameter_count,
               .fuel = TRIAL_FUEL,
               .depth_limit = depth_left < UINT32_MAX ? depth_left + 1 : depth_left,
               .bit_limit = TRIAL_BITS,
               .undo = OL_UNDO_ALWAYS,
               .observed = profile->observed};

    OlVmOutcome outcome = ol_vm_call(&vm, profile->function, arguments);
    ol_value_release(outcome.result);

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

void ol_profile_widen(OlProfile *profile, const OlRegion *region, uint32_t site)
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
    /* Each version is a compilation, and what has outgrown two wide forms will go on growing. */
    uint32_t limbs = limit.limbs + 1;
    if (limit.limbs > 1)
        limbs = profile->wide_overflows++ ? OL_MAX_LIMBS : OL_MIN(limit.limbs + 3, OL_MAX_LIMBS);
    /* The device does not say whether it was the size or the sign, so allow for both. */
    if (!explained)
        *observed = (OlObserved){.seen = true, .negative = true, .bits = 64 * limbs - 8};
    uint32_t needed = ol_observed_form(*observed).limbs;
    if (profile->wide_overflows > 1 || !explained)
        needed = OL_MAX(needed, limbs);
    profile->floor = OL_MAX(profile->floor, needed);
}

void ol_profile_generalise(OlProfile *profile)
{
    for (uint32_t i = 0; i < profile->module->functions.count; i++) {
        for (uint32_t reg = 0; reg < profile->module->functions.items[i]->register_names.count;
             reg++)
            profile->observed[i][reg] =
                (OlObserved){.seen = true, .negative = true, .bits = 64 * OL_MAX_LIMBS};
    }
    profile->floor = OL_MAX_LIMBS;
}

/* Whether both factors, or both a divisor and its quotient, have been seen to be long. */
static bool is_long_product(const OlInstruction *instruction, const OlObserved *observed)
{
    bool divides = instruction->op >= OL_OP_FLOORDIV && instruction->op <= OL_OP_TRUNCMOD;
    if (instruction->op != OL_OP_MUL && !divides)
        return false;
    int64_t a = observed[instruction->operands[0]].bits,
            b = observed[instruction->operands[1]].bits;
    return b > 64 * LONGEST_WIDE_FACTOR && (divides ? 2 * (a - b) : a) > 64 * LONGEST_WIDE_FACTOR;
}

OlHints ol_profile_hints(const OlProfile *profile)
{
    OlHints hints = {profile->observed, profile->floor, OL_MAX_WIDE_LIMBS};
    for (uint32_t i = 0; i < profile->module->functions.count; i++) {
        OL_EACH(instruction, profile->module->functions.items[i]->code) {
            if (is_long_product(instruction, profile->observed[i]))
                hints.wide_limbs = LONGEST_WIDE_FACTOR + 1;
        }
    }
    return hints;
}

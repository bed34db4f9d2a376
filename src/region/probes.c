#include "region/probes.h"

/* It has room for its values now, as the optimiser's arena does not last. */
static OlProbe new_probe(OlArena *arena, const OlBlock *block, const OlStep *step)
{
    uint32_t room = OL_MIN(block->parameters.count, OL_PROBE_LIMBS);
    return (OlProbe){step->site, {.items = OL_NEW(arena, OlProbed, room), .capacity = room}};
}

OlProbe *ol_probes_number(OlArena *arena, OlRegion *reference)
{
    OL_VEC(OlProbe) probes = {0};
    OL_PUSH(arena, probes, (OlProbe){0});
    OL_EACH(function, reference->functions) {
        OL_EACH(block, (*function)->blocks) {
            OL_EACH(step, block->steps) {
                if (step->kind == OL_STEP_FUEL)
                    step->probe = OL_PUSH(arena, probes, new_probe(arena, block, step));
            }
        }
    }
    return probes.items;
}

/* A pass that changes what a value holds gives it a range of its own. */
static bool can_probe(const OlRegionFunction *original, OlProbed probed)
{
    return (probed.slot.type == OL_TYPE_INT || probed.slot.type == OL_TYPE_FLOAT) &&
           probed.value < original->values.count &&
           probed.slot.range == original->values.items[probed.value].range;
}

/* Values of one limb come first, so that a few wide ones do not crowd them out. */
static void choose_values(OlProbe *probe, const OlRegionFunction *original,
                          const OlRegionFunction *function, const OlBlock *block)
{
    uint32_t room = OL_PROBE_LIMBS;
    for (int wide = 0; wide < 2; wide++) {
        OL_EACH(parameter, block->parameters) {
            OlProbed probed = {*parameter, function->values.items[*parameter]};
            uint32_t limbs = ol_slot_form(probed.slot).limbs;
            if ((limbs > 1) == wide && limbs <= room &&
                probe->values.count < probe->values.capacity && can_probe(original, probed)) {
                probe->values.items[probe->values.count++] = probed;
                room -= limbs;
            }
        }
    }
}

static void give_operands(OlArena *arena, OlStep *step, const OlProbe *probe)
{
    step->operands = OL_NEW(arena, OlOperand, probe->values.count);
    OL_EACH(probed, probe->values)
        step->operands[step->operand_count++] = (OlOperand){probed->value, probed->slot.range};
}

void ol_probes_place(OlArena *arena, OlProbe *probes, const OlRegion *reference,
                     OlRegion *optimised)
{
    for (uint32_t index = 0; index < optimised->functions.count; index++) {
        const OlRegionFunction *function = optimised->functions.items[index];
        OL_EACH(block, function->blocks) {
            OL_EACH(step, block->steps) {
                if (!step->probe)
                    continue;
                OlProbe *probe = &probes[step->probe];
                choose_values(probe, reference->functions.items[index], function, block);
                give_operands(arena, step, probe);
            }
        }
    }
}

/* Computes only the low limbs of what a mask will cut down anyway, as in `(x * K + C) & MASK`. */
#include "region/intervals.h"
#include "region/optimise.h"

static const uint32_t all_limbs = OL_NONE;

static bool low_limbs_suffice(const OlStep *step, uint32_t operand)
{
    switch (step->cell) {
    case OL_CELL_ADD:
    case OL_CELL_SUB:
    case OL_CELL_MUL:
    case OL_CELL_AND:
    case OL_CELL_OR:
    case OL_CELL_XOR:
        return true;
    case OL_CELL_SHL:
        return operand == 0;
    default:
        return false;
    }
}

/* How many low limbs of an operand decide the step's result. */
static uint32_t limbs_used(const OlStep *step, uint32_t operand)
{
    if (step->kind != OL_STEP_CELL || step->operand_count != 2)
        return all_limbs;
    if (step->wraps)
        return low_limbs_suffice(step, operand) ? 0 : all_limbs;
    const OlRange *other = step->operands[1 - operand].range;
    if (ol_range_is_big(other))
        return all_limbs;
    if (step->cell == OL_CELL_AND && !ol_range_is_signed(other))
        return ol_range_form(other).limbs;
    if (step->cell == OL_CELL_MOD && operand == 0 && ol_range_is_constant(other) &&
        mpz_popcount(other->low) == 1)
        return (OL_MAX(mpz_scan1(other->low, 0), 1) + 63) / 64;
    return all_limbs;
}

static void wrap_step(OlArena *arena, OlRegionFunction *function, OlStep *step, uint32_t *used)
{
    uint32_t limbs = 0;
    if (step->kind == OL_STEP_CELL && low_limbs_suffice(step, 0) && !step->limit.limbs &&
        !ol_step_reads_big(step)) {
        OlSlot *result = &function->values.items[step->result];
        step->wraps = used[step->result] && used[step->result] < ol_slot_form(*result).limbs;
        if (step->wraps) {
            limbs = used[step->result];
            result->range = ol_range_of_form(arena, (OlForm){limbs, false});
        }
    }
    for (uint32_t i = 0; i < step->operand_count; i++) {
        uint32_t *of_operand = &used[step->operands[i].value];
        uint32_t needed = OL_MAX(limbs_used(step, i), limbs);
        *of_operand = OL_MAX(*of_operand, needed);
    }
}

void ol_pass_wrap(OlArena *arena, OlRegionFunction *function)
{
    uint32_t *used = OL_NEW(arena, uint32_t, function->values.count);
    for (uint32_t index = function->blocks.count; index--;) {
        OlBlock *block = &function->blocks.items[index];
        for (uint32_t at = block->steps.count; at--;)
            wrap_step(arena, function, &block->steps.items[at], used);
    }
    OlStep **definitions = ol_region_definitions(arena, function);
    OL_EACH(block, function->blocks) {
        OL_EACH(step, block->steps) {
            for (OlOperand *operand = step->operands;
                 operand < step->operands + step->operand_count; operand++) {
                if (definitions[operand->value] && definitions[operand->value]->wraps)
                    operand->range = function->values.items[operand->value].range;
            }
        }
    }
}

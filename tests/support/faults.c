#include "support/faults.h"

#include "backend_svp64/isa.h"
#include "difftest/dice.h"

const char *const fault_names[FAULT_KINDS] = {"changed instruction", "swapped register",
                                              "dropped carry", "dropped overflow check",
                                              "wrong interval"};

/* An index below the count, or OL_NONE. Versions of different sizes get different places. */
static uint32_t pick(OlArena *arena, Fault *fault, uint32_t count)
{
    OlDice dice = ol_dice(arena, fault->seed, count);
    fault->strikes += count > 0;
    return count ? ol_dice_below(&dice, count) : OL_NONE;
}

static bool change(OlSvInsn *insn, FaultKind kind)
{
    static const OlSvOp others[][2] = {
        {OL_SV_ADD, OL_SV_SUBF},        {OL_SV_SUBF, OL_SV_ADD},   {OL_SV_ADDC, OL_SV_SUBFC},
        {OL_SV_SUBFC, OL_SV_ADDC},      {OL_SV_ADDE, OL_SV_SUBFE}, {OL_SV_SUBFE, OL_SV_ADDE},
        {OL_SV_MULLD, OL_SV_ADD},       {OL_SV_AND, OL_SV_OR},     {OL_SV_XOR, OL_SV_AND},
        {OL_SV_DSLD, OL_SV_DSRD},       {OL_SV_DSRD, OL_SV_DSLD},  {OL_SV_DIVDU, OL_SV_MULLD},
        {OL_SV_MADDEDU, OL_SV_MADDEDUS}};
    const OlSvInfo *info = ol_sv_info(insn);
    OlSvOp op = insn->op;
    for (size_t i = 0; i < OL_COUNT(others); i++) {
        if (op != others[i][0])
            continue;
        if (kind == DROPPED_CARRY)
            insn->op = op == OL_SV_ADDE ? OL_SV_ADD : op == OL_SV_SUBFE ? OL_SV_SUBF : op;
        if (kind == CHANGED_INSTRUCTION)
            insn->op = others[i][1];
        if (kind == SWAPPED_REGISTER)
            insn->operands[info->operand_count - 1] ^= 2;
        return insn->op != op || kind == SWAPPED_REGISTER;
    }
    return false;
}

typedef struct {
    uint32_t at, length, words[2];
} Patch;

static void strike_image(void *context, OlArena *arena, OlImage *image)
{
    Fault *fault = context;
    OL_VEC(Patch) patches = {0};
    OlSvInsn insn;
    for (uint32_t at = 0; at < image->code.count; at += ol_sv_length(&insn)) {
        if (!ol_sv_decode(image->code.items + at, image->code.count - at, &insn))
            break;
        Patch patch = {at, ol_sv_length(&insn), {0}};
        if (change(&insn, fault->kind) && ol_sv_encode(&insn, patch.words, NULL))
            OL_PUSH(arena, patches, patch);
    }
    uint32_t chosen = pick(arena, fault, patches.count);
    for (uint32_t i = 0; chosen < patches.count && i < patches.items[chosen].length; i++)
        image->code.items[patches.items[chosen].at + i] = patches.items[chosen].words[i];
}

static bool checks_overflow(const OlLaneInstruction *instruction)
{
    return ol_lane_ops[instruction->op].effect == OL_LANE_HALTS &&
           ol_decline_reason(instruction->immediate) == OL_REASON_OVERFLOW;
}

static void strike_lanes(void *context, OlArena *arena, OlLaneProgram *program)
{
    OL_VEC(OlLaneInstruction *) checks = {0};
    OL_EACH(function, program->functions)
        OL_EACH(block, (*function)->blocks)
            OL_EACH(instruction, block->code)
                if (checks_overflow(instruction))
                    OL_PUSH(arena, checks, instruction);
    uint32_t chosen = pick(arena, context, checks.count);
    if (chosen >= checks.count)
        return;
    OlLaneInstruction *check = checks.items[chosen];
    if (check->op == OL_LANE_REQUIRE) {
        *check = (OlLaneInstruction){.op = OL_LANE_FUEL, .result = OL_NONE};
    } else {
        check->op = OL_LANE_ADD + (check->op - OL_LANE_ADD_CHECKED);
        check->immediate = 0;
    }
}

/* A cell's result is taken to have half the bits that it has. */
static void strike_region(void *context, OlArena *arena, OlRegion *region)
{
    OL_VEC(OlSlot *) slots = {0};
    OL_EACH(function, region->functions) {
        OL_EACH(block, (*function)->blocks) {
            OL_EACH(step, block->steps) {
                OlSlot *slot =
                    step->kind == OL_STEP_CELL ? &(*function)->values.items[step->result] : NULL;
                if (slot && slot->range && !ol_range_is_big(slot->range) &&
                    mpz_sizeinbase(slot->range->high, 2) > 8 && mpz_cmp_ui(slot->range->low, 9) < 0)
                    OL_PUSH(arena, slots, slot);
            }
        }
    }
    uint32_t chosen = pick(arena, context, slots.count);
    if (chosen >= slots.count)
        return;
    const OlRange *range = slots.items[chosen]->range;
    mpz_ptr high = ol_arena_integer(arena);
    mpz_sqrt(high, range->high);
    slots.items[chosen]->range = ol_range_new(arena, range->low, high);
}

OlTamper tamper_with(Fault *fault)
{
    return (OlTamper){.region = fault->kind == WRONG_INTERVAL ? strike_region : NULL,
                      .lanes = fault->kind == DROPPED_OVERFLOW_CHECK ? strike_lanes : NULL,
                      .image = fault->kind <= DROPPED_CARRY ? strike_image : NULL,
                      .context = fault};
}

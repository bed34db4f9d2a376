/* Which instructions have a static shape, and the element loop that unrolls them. */
#include "native/llvm/lifter.h"

static bool is_access(const OlSvInsn *insn)
{
    return ol_sv_info(insn)->flags & (OL_SV_LOADS | OL_SV_STORES);
}

int ol_element_count(const OlPlaced *placed)
{
    const OlSvInsn *insn = &placed->insn;
    if (!insn->prefixed)
        return 1;
    return ol_sv_stops_at_first(insn) ? OL_MIN(placed->vl, 1) : placed->vl;
}

/* One byte, or one run of doublewords from a base register that stays as it is until the last. */
static bool is_plain_access(const OlPlaced *placed)
{
    const OlSvInsn *insn = &placed->insn;
    const OlSvInfo *info = ol_sv_info(insn);
    if (insn->op == OL_SV_LBZ || insn->op == OL_SV_STB)
        return true;
    if (info->bytes != sizeof(uint64_t) || insn->op == OL_SV_LDU || insn->op == OL_SV_STDU)
        return false;
    if (insn->prefixed && (insn->vectors > 1 || info->operands[1].kind != OL_SV_KIND_OFFSET))
        return false;
    int base = insn->operands[2] - insn->operands[0];
    return insn->op != OL_SV_LD || base < 0 || base >= ol_element_count(placed) - 1;
}

static bool stays_in_its_files(const OlPlaced *placed)
{
    OlSvAccess list[OL_SV_MAX_ACCESSES];
    int count = ol_sv_accesses(&placed->insn, placed->vl, placed->maxvl, list);
    for (int index = 0; index < count; index++)
        if (list[index].first + list[index].count > OL_SV_REGISTERS)
            return false;
    return true;
}

/* The corners where Libre-SOC's simulator departs from the plain element loop. */
static bool meets_quirk(const OlSvInsn *insn)
{
    const OlSvInfo *info = ol_sv_info(insn);
    for (int operand = 0; operand < info->operand_count; operand++)
        if (info->operands[operand].role & OL_SV_ROLE_NOT_R0 && ol_sv_is_vector(insn, operand) &&
            insn->operands[operand] == 0)
            return true;
    return (info->twin && insn->vectors && !ol_sv_is_vector(insn, 0)) ||
           (insn->mode.reverse && (insn->rc || info->flags & OL_SV_COMPARES));
}

static bool has_plain_prefix(const OlPlaced *placed)
{
    const OlSvMode *mode = &placed->insn.mode;
    return placed->vl >= 0 && placed->vl <= OL_SV_MAX_VL && !mode->mask && !mode->source_mask &&
           !mode->dest_width && !mode->source_width && !mode->fail_first && !mode->els &&
           stays_in_its_files(placed) && !meets_quirk(&placed->insn);
}

bool ol_has_static_shape(const OlPlaced *placed)
{
    const OlSvInsn *insn = &placed->insn;
    const int32_t *operands = insn->operands;
    if (insn->prefixed && !has_plain_prefix(placed))
        return false;
    switch (insn->op) {
    case OL_SV_B:
    case OL_SV_BC:
        return !insn->prefixed;
    case OL_SV_SETVL:
        return !insn->rc && operands[0] == 0 && operands[1] == 0 && operands[2] <= OL_SV_MAX_VL &&
               !operands[3] && operands[4] && operands[5];
    case OL_SV_DIVD:
    case OL_SV_DIVDU:
    case OL_SV_DSLD:
    case OL_SV_DSRD:
        return !insn->rc && !insn->oe;
    default:
        return is_access(insn) ? is_plain_access(placed) : ol_element_lifts[insn->op] != NULL;
    }
}

static void lift_element(OlLifter *lifter)
{
    const OlSvInsn *insn = &lifter->placed->insn;
    lifter->second = NULL;
    OlIr result = ol_element_lifts[insn->op](lifter);
    if (!result)
        return;
    ol_variable_set(lifter, ol_operand_variable(lifter, 0), result);
    if (lifter->second) {
        int beyond = ol_sv_is_vector(insn, 3) ? lifter->placed->maxvl : 0;
        ol_variable_set(lifter, ol_operand_variable(lifter, 3) + beyond, lifter->second);
    }
    if (ol_sv_records(insn)) {
        int field = ol_sv_record_field(insn) + (ol_sv_is_vector(insn, 0) ? lifter->element : 0);
        ol_set_field(lifter, OL_VAR_CR + 4 * field, true, result, ol_ir_word(lifter, 0));
    }
}

uint32_t ol_lift(OlLifter *lifter, const OlPlaced *code, uint32_t left)
{
    lifter->placed = code;
    lifter->element = 0;
    if (is_access(&code->insn)) {
        ol_lift_access(lifter);
        return 1;
    }
    uint32_t lifted = code->insn.op == OL_SV_MADDEDU ? ol_lift_row(lifter, code, left) : 0;
    if (lifted)
        return lifted;
    int count = ol_element_count(code);
    for (int step = 0; step < count; step++) {
        lifter->element = code->insn.mode.reverse ? code->vl - 1 - step : step;
        lift_element(lifter);
    }
    return 1;
}

OlIr ol_lift_condition(OlLifter *lifter, const OlPlaced *placed)
{
    lifter->placed = placed;
    int options = placed->insn.operands[0];
    OlIr taken = ol_ir_bit(lifter, true);
    if (!(options & OL_BO_IGNORES_CR)) {
        taken = ol_operand(lifter, 1);
        taken = options & OL_BO_WANTS_SET ? taken : ol_ir_not(lifter, taken);
    }
    if (options & OL_BO_KEEPS_CTR)
        return taken;
    OlIr counter = ol_ir_immediate(lifter, LLVMSub, ol_variable_get(lifter, OL_VAR_CTR), 1);
    ol_variable_set(lifter, OL_VAR_CTR, counter);
    LLVMIntPredicate test = options & OL_BO_WANTS_ZERO ? LLVMIntEQ : LLVMIntNE;
    return ol_ir_binary(lifter, LLVMAnd, taken,
                        ol_ir_compare(lifter, test, counter, ol_ir_word(lifter, 0)));
}

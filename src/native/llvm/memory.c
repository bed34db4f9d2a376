/* Loads, stores and frames. Every access stays inside the device's memory: by its constant address,
 * by lying in a frame that was checked when it was made, or by one check for the whole vector. */
#include "native/llvm/lifter.h"

/* Whether the value is r1 as it was on entry, plus a constant. */
static bool is_in_stack(const OlLifter *lifter, OlIr value, uint64_t *distance)
{
    uint64_t step;
    for (*distance = 0; value != lifter->entry_stack; value = LLVMGetOperand(value, 0)) {
        if (!ol_ir_is(value, LLVMAdd) || !ol_ir_is_constant(LLVMGetOperand(value, 1), &step))
            return false;
        *distance += step;
    }
    return true;
}

static OlIr is_below(OlLifter *lifter, OlIr a, OlIr b)
{
    return ol_ir_compare(lifter, LLVMIntULT, a, b);
}

/* r1 starts at OL_HEAP_BASE and never passes its caller's, so only the limit below is checked. */
OlIr ol_move_stack(OlLifter *lifter, OlIr value)
{
    uint64_t distance;
    if (!is_in_stack(lifter, value, &distance) || -distance > UINT32_MAX)
        ol_flow_refuse(lifter->arena, lifter->placed->word, "it makes no frame of constant size");
    if (distance)
        ol_ir_trap_if(
            lifter,
            is_below(lifter, lifter->entry_stack, ol_ir_word(lifter, OL_STACK_LIMIT - distance)),
            OL_STOP_STACK);
    return ol_ir_immediate(lifter, LLVMAdd, lifter->entry_stack, distance);
}

static bool lies_within(uint64_t address, uint64_t bytes, uint64_t start, uint64_t end)
{
    return address - start <= end - start && bytes <= end - address;
}

static bool is_safe(OlLifter *lifter, OlIr address, uint64_t bytes, uint64_t lowest)
{
    uint64_t at, frame;
    if (lifter->state)
        return false;
    if (ol_ir_is_constant(address, &at))
        return lies_within(at, bytes, lowest, OL_HEAP_BASE + OL_LEAST_HEAP);
    return is_in_stack(lifter, address, &at) &&
           is_in_stack(lifter, ol_variable_get(lifter, OL_REG_STACK), &frame) &&
           lies_within(at, bytes, frame, 0);
}

/* Traps unless the bytes from the address can be read, or written. */
static void check(OlLifter *lifter, OlIr address, uint64_t bytes, bool writes)
{
    const OlSvSpace *space = lifter->space;
    uint64_t lowest = writes ? OL_PORTS_BASE : OL_CONSTANTS_BASE;
    if (space)
        lowest = writes ? space->writable : space->readable;
    if (is_safe(lifter, address, bytes, lowest))
        return;
    OlIr starts; /* how many addresses will do */
    if (space) {
        uint64_t room = space->size > lowest ? space->size - lowest : 0;
        starts = ol_ir_word(lifter, room >= bytes ? room - bytes + 1 : 0);
    } else {
        OlIr size = OL_CONTEXT_LOAD(lifter, word, size);
        starts = ol_ir_immediate(lifter, LLVMSub, size, lowest + bytes - 1);
    }
    OlIr inside = is_below(lifter, ol_ir_immediate(lifter, LLVMSub, address, lowest), starts);
    ol_ir_trap_if(lifter, ol_ir_not(lifter, inside), OL_STOP_ADDRESS);
}

/* The image's constants cannot be written, so a load from a known one is its value. */
static OlIr load(OlLifter *lifter, LLVMTypeRef type, OlIr address, OlIr start, uint64_t offset)
{
    uint64_t at;
    if (!lifter->state && ol_ir_is_constant(address, &at)) {
        at += offset - OL_CONSTANTS_BASE;
        if (at % 8 == 0 && at / 8 < lifter->image->constants.count)
            return LLVMConstBitCast(ol_ir_word(lifter, lifter->image->constants.items[at / 8]),
                                    type);
    }
    return ol_ir_load(lifter, type, start, ol_ir_word(lifter, offset));
}

static void access_byte(OlLifter *lifter, OlIr place, bool writes)
{
    OlIr zero = ol_ir_word(lifter, 0);
    if (writes)
        ol_ir_store(lifter, ol_ir_resize(lifter, ol_operand(lifter, 0), lifter->byte), place, zero);
    else
        ol_variable_set(
            lifter, ol_operand_variable(lifter, 0),
            ol_ir_resize(lifter, ol_ir_load(lifter, lifter->byte, place, zero), lifter->word));
}

void ol_lift_access(OlLifter *lifter)
{
    const OlSvInfo *info = ol_sv_info(&lifter->placed->insn);
    bool writes = info->flags & OL_SV_STORES;
    int count = ol_element_count(lifter->placed);
    if (count == 0)
        return;
    OlIr address = ol_ir_binary(lifter, LLVMAdd, ol_operand(lifter, 2), ol_operand(lifter, 1));
    int base = info->operands[1].kind == OL_SV_KIND_OFFSET ? 2 : 1;
    if (lifter->space && writes && lifter->placed->insn.operands[base] == OL_REG_STACK)
        ol_ir_trap_if(lifter,
                      is_below(lifter, ol_operand(lifter, base),
                               ol_ir_word(lifter, lifter->space->stack_limit)),
                      OL_STOP_STACK);
    check(lifter, address, (uint64_t)count * info->bytes, writes);
    OlIr start = LLVMBuildGEP2(lifter->builder, lifter->byte, lifter->bytes, &address, 1, "");
    if (info->bytes == 1) {
        access_byte(lifter, start, writes);
        return;
    }
    for (lifter->element = 0; lifter->element < count; lifter->element++) {
        uint32_t variable = ol_operand_variable(lifter, 0);
        uint64_t offset = lifter->element * sizeof(uint64_t);
        if (writes)
            ol_ir_store(lifter, ol_variable_get(lifter, variable), start,
                        ol_ir_word(lifter, offset));
        else
            ol_variable_set(
                lifter, variable,
                load(lifter, ol_variable_type(lifter, variable), address, start, offset));
    }
}

/* One block of code that follows no convention, as a function on the simulator's state. It runs
 * from the state's pc to the first branch, or to the first instruction with no static shape. */
#include "native/llvm/lifter.h"

enum { LONGEST_BLOCK = 64 };

typedef struct {
    OlLifter lifter; /* first, so that a trap can find the rest */
    OlPlaced code[LONGEST_BLOCK];
    uint32_t count;
} Block;

static void leave(OlLifter *lifter, OlIr pc, uint64_t instructions_run)
{
    ol_ir_store(lifter, pc, lifter->state, OL_IR_FIELD(lifter, OlSvState, pc));
    LLVMBuildRet(lifter->builder, ol_ir_word(lifter, instructions_run));
}

static OlIr address_of(const OlLifter *lifter, uint64_t word)
{
    return ol_ir_word(lifter, word * sizeof(uint32_t));
}

/* Stops before the instruction. The simulator then finds its bytes elsewhere, or traps. */
static void trap(OlLifter *lifter, OlStopKind)
{
    leave(lifter, address_of(lifter, lifter->placed->word),
          lifter->placed - ((Block *)lifter)->code);
}

static bool jumps_astray(const OlImage *image, const OlPlaced *placed)
{
    return ol_sv_info(&placed->insn)->flags & OL_SV_BRANCHES &&
           (uint64_t)ol_flow_target(placed) > image->code.count;
}

static void decode(Block *block, const OlSvState *state)
{
    const OlImage *image = block->lifter.image;
    OlPlaced placed = {
        .word = state->pc / sizeof(uint32_t), .vl = state->vl, .maxvl = state->maxvl};
    while (block->count < LONGEST_BLOCK && placed.word < image->code.count &&
           ol_sv_decode(image->code.items + placed.word, image->code.count - placed.word,
                        &placed.insn) &&
           ol_has_static_shape(&placed) && !jumps_astray(image, &placed)) {
        block->code[block->count++] = placed;
        if (ol_sv_info(&placed.insn)->flags & OL_SV_BRANCHES)
            break;
        if (placed.insn.op == OL_SV_SETVL)
            placed.vl = placed.maxvl = placed.insn.operands[2];
        placed.word += ol_sv_length(&placed.insn);
    }
}

/* Lifts one instruction, and gives the address of the next. */
static OlIr lift(OlLifter *lifter, const OlPlaced *placed)
{
    OlIr next = address_of(lifter, placed->word + ol_sv_length(&placed->insn));
    if (placed->insn.op == OL_SV_B)
        return address_of(lifter, ol_flow_target(placed));
    if (placed->insn.op == OL_SV_BC)
        return ol_ir_select(lifter, ol_lift_condition(lifter, placed),
                            address_of(lifter, ol_flow_target(placed)), next);
    if (placed->insn.op == OL_SV_SETVL) {
        OlIr length = LLVMConstInt(lifter->byte, placed->insn.operands[2], false);
        ol_ir_store(lifter, length, lifter->state, OL_IR_FIELD(lifter, OlSvState, vl));
        ol_ir_store(lifter, length, lifter->state, OL_IR_FIELD(lifter, OlSvState, maxvl));
    } else {
        ol_lift(lifter, placed, 1);
    }
    return next;
}

uint32_t ol_lift_block(const OlLifter *original, const OlSvState *state, const OlSvSpace *space)
{
    Block block = {.lifter = *original};
    decode(&block, state);
    if (block.count == 0)
        return 0;
    OlLifter *lifter = &block.lifter;
    lifter->function =
        ol_ir_function(lifter, "entry", LLVMFunctionType(lifter->word, &lifter->pointer, 1, false));
    lifter->state = LLVMGetParam(lifter->function, 0);
    lifter->space = space;
    lifter->bytes = LLVMConstIntToPtr(ol_ir_word(lifter, (uintptr_t)space->bytes), lifter->pointer);
    lifter->trap = trap;
    LLVMPositionBuilderAtEnd(lifter->builder, ol_ir_block(lifter));
    OlIr pc = NULL;
    for (uint32_t index = 0; index < block.count; index++)
        pc = lift(lifter, &block.code[index]);
    leave(lifter, pc, block.count);
    return block.count;
}

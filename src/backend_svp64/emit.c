/* Lays out allocated functions and encodes them, with their frames, stubs and constants. */
#include "backend_svp64/machine.h"
#include "backend_svp64/strips.h"

#include <string.h>

enum {
    WORD_BYTES = sizeof(uint64_t),
    FRAME_ALIGNMENT = 16,
    BUCKETS = 509, /* of each cache; a prime */
    MAX_CONSTANTS = (OL_PORTS_BASE - OL_CONSTANTS_BASE) / WORD_BYTES,
    MAX_CODE_WORDS = 1 << 23, /* all that `b` can span */
};

/* A branch whose offset is filled in later. */
typedef struct {
    uint32_t at;
    uint32_t target; /* a label or, for `bl`, a function */
    OlSvOp op;
    OlBitTest test;
} Fixup;

typedef struct {
    uint32_t label;
    uint32_t code;             /* of a decline */
    uint32_t resume;           /* the label that a poll goes back to, or OL_NONE for a decline */
    const OlMachineStep *fuel; /* of a poll */
} Stub;

typedef OL_VEC(Fixup) FixupVec;

typedef struct {
    OlArena *arena;
    OlImage *image;
    FixupVec calls;
    uint32_t pool[BUCKETS]; /* by hash, where a run of constants was last put */
    /* The rest is for the function in hand. */
    const OlMachine *machine;
    uint32_t spill_offset, frame_bytes;
    bool far;          /* `bc` may not reach */
    OlIndexVec labels; /* places in the code; the first ones are the blocks' */
    FixupVec branches;
    OL_VEC(Stub) stubs;
    uint32_t declines[BUCKETS]; /* by code, the stub that was last made */
} Emitter;

/* Instructions */

static uint32_t encode(Emitter *e, const OlSvInsn *insn, uint32_t words[2])
{
    OlError error;
    if (!ol_sv_encode(insn, words, &error))
        ol_arena_fail(e->arena, OL_ERROR_INTERNAL, "cannot encode %s in %s: %s",
                      ol_sv_info(insn)->name, e->machine->name, error.message);
    return ol_sv_length(insn);
}

/* Gives the instruction a prefix if it needs one. */
static void put(Emitter *e, OlSvInsn *insn)
{
    const OlSvInfo *info = ol_sv_info(insn);
    insn->prefixed = insn->vectors != 0;
    for (int k = 0; k < info->operand_count; k++)
        insn->prefixed |= insn->operands[k] >= 32 && info->operands[k].kind == OL_SV_KIND_GPR;
    uint32_t words[2], count = encode(e, insn, words);
    for (uint32_t i = 0; i < count; i++)
        OL_PUSH(e->arena, e->image->code, words[i]);
}

#define PUT(e, name, ...) put(e, &(OlSvInsn){.op = OL_SV_##name, .operands = {__VA_ARGS__}})

static void put_length(Emitter *e, unsigned length)
{
    if (length)
        PUT(e, SETVL, 0, 0, length, 0, 1, 1);
}

static void put_number(Emitter *e, int reg, int32_t number)
{
    if (ol_fits_immediate(number)) {
        PUT(e, ADDI, reg, 0, number);
        return;
    }
    PUT(e, ADDIS, reg, 0, number >> 16);
    PUT(e, ORI, reg, reg, number & UINT16_MAX);
}

/* Sets a register in one go, by way of the scratch register if need be. */
static void put_sum(Emitter *e, int to, int base, int32_t offset)
{
    if (ol_fits_immediate(offset)) {
        PUT(e, ADDI, to, base, offset);
        return;
    }
    put_number(e, OL_REG_SCRATCH, offset);
    PUT(e, ADD, to, base, OL_REG_SCRATCH);
}

/* Loads or stores count registers, from the one at a location on. */
static void put_access(Emitter *e, bool stores, uint32_t location, int count, int base,
                       int32_t offset)
{
    if (!ol_fits_immediate(offset)) {
        PUT(e, ADDIS, OL_REG_SERVICE, base, (offset + 0x8000) >> 16);
        PUT(e, ADDI, OL_REG_SERVICE, OL_REG_SERVICE, (int16_t)offset);
        base = OL_REG_SERVICE;
        offset = 0;
    }
    static const OlSvOp ops[2][2] = {{OL_SV_LD, OL_SV_STD}, {OL_SV_LFD, OL_SV_STFD}};
    put(e, &(OlSvInsn){.op = ops[location >= OL_FIRST_FPR][stores],
                       .operands = {location % OL_FIRST_FPR, offset, base},
                       .vectors = count > 1});
}

/* Branches */

static uint32_t new_label(Emitter *e)
{
    return OL_PUSH(e->arena, e->labels, e->image->code.count);
}

static OlSvInsn branch_insn(OlSvOp op, OlBitTest test, int32_t words)
{
    int32_t bytes = words * (int32_t)sizeof(uint32_t);
    if (op != OL_SV_BC)
        return (OlSvInsn){.op = op, .operands = {bytes}};
    return (OlSvInsn){.op = op, .operands = {test.set ? OL_BO_TRUE : OL_BO_FALSE, test.bit, bytes}};
}

static void put_fixup(Emitter *e, FixupVec *list, Fixup fixup)
{
    fixup.at = OL_PUSH(e->arena, e->image->code, 0);
    OL_PUSH(e->arena, *list, fixup);
}

static void put_jump(Emitter *e, uint32_t label)
{
    put_fixup(e, &e->branches, (Fixup){.target = label, .op = OL_SV_B});
}

static OlBitTest opposite(OlBitTest test)
{
    return (OlBitTest){test.bit, !test.set};
}

static void put_branch(Emitter *e, OlBitTest test, uint32_t label)
{
    if (!e->far) {
        put_fixup(e, &e->branches, (Fixup){.target = label, .op = OL_SV_BC, .test = test});
        return;
    }
    OlSvInsn skip = branch_insn(OL_SV_BC, opposite(test), 2);
    put(e, &skip);
    put_jump(e, label);
}

/* Tells whether the branch reaches. */
static bool fix(Emitter *e, const Fixup *fixup, uint32_t target)
{
    OlSvInsn insn = branch_insn(fixup->op, fixup->test, (int32_t)(target - fixup->at));
    if (fixup->op == OL_SV_BC && !ol_fits_immediate(insn.operands[2]))
        return false;
    uint32_t words[2];
    encode(e, &insn, words);
    e->image->code.items[fixup->at] = words[0];
    return true;
}

static void put_system_call(Emitter *e, OlSystemCall call)
{
    put_number(e, OL_REG_SCRATCH, call);
    PUT(e, SC, 0);
}

static void put_decline(Emitter *e, uint32_t code)
{
    put_number(e, OL_REG_SERVICE, (int32_t)code);
    put_system_call(e, OL_SC_DECLINE);
    PUT(e, B, 0); /* never reached; it shows that nothing is live */
}

/* Guards with one code share a stub. */
static void put_guard(Emitter *e, const OlMachineStep *step)
{
    uint32_t *index = &e->declines[step->immediate % BUCKETS];
    Stub known = *index < e->stubs.count ? e->stubs.items[*index] : (Stub){0};
    if (known.resume != OL_NONE || known.code != step->immediate)
        *index = OL_PUSH(e->arena, e->stubs, (Stub){new_label(e), step->immediate, OL_NONE, NULL});
    put_branch(e, step->test, e->stubs.items[*index].label);
}

static void put_fuel(Emitter *e, const OlMachineStep *step)
{
    int32_t units = (int32_t)step->immediate;
    if (units)
        PUT(e, ADDI, OL_REG_FUEL, OL_REG_FUEL, -units);
    PUT(e, CMPI, 0, 1, OL_REG_FUEL, 0);
    uint32_t label = new_label(e);
    put_branch(e, (OlBitTest){OL_BIT_LT, true}, label);
    OL_PUSH(e->arena, e->stubs, (Stub){.label = label, .resume = new_label(e), .fuel = step});
}

/* Transfers */

/* Gives the byte offset of a run of numbers among the constants. */
static uint32_t pool_constants(Emitter *e, const uint64_t *numbers, uint32_t count)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash = (hash ^ numbers[i] ^ numbers[i] >> 32) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    uint32_t *at = &e->pool[(hash >> 32) % BUCKETS];
    OlImage *image = e->image;
    if (*at + count > image->constants.count ||
        memcmp(image->constants.items + *at, numbers, count * sizeof *numbers) != 0) {
        *at = image->constants.count;
        for (uint32_t i = 0; i < count; i++)
            OL_PUSH(e->arena, image->constants, numbers[i]);
    }
    return *at * WORD_BYTES;
}

static void put_constants(Emitter *e, const OlTransfer *transfer)
{
    const OlWord *words = e->machine->constant_runs.items + transfer->from;
    uint64_t numbers[OL_SV_MAX_VL] = {0};
    bool immediate = transfer->to < OL_FIRST_FPR;
    for (uint32_t i = 0; i < transfer->count; i++) {
        numbers[i] = e->machine->words.items[words[i]].bits;
        immediate &= numbers[i] == numbers[0] && ol_fits_immediate(numbers[i]);
    }
    if (immediate)
        put(e, &(OlSvInsn){.op = OL_SV_ADDI,
                           .operands = {transfer->to, 0, (int16_t)numbers[0]},
                           .vectors = transfer->count > 1});
    else
        put_access(e, false, transfer->to, transfer->count, OL_REG_CONSTANTS,
                   pool_constants(e, numbers, transfer->count));
}

static uint32_t slot_offset(const Emitter *e, uint32_t slot)
{
    uint32_t incoming = ol_first_incoming_slot(e->machine),
             spills = ol_first_spill_slot(e->machine);
    if (slot >= spills)
        return e->spill_offset + (slot - spills) * WORD_BYTES;
    if (slot >= incoming)
        return e->frame_bytes + (slot - incoming) * WORD_BYTES;
    return (slot - OL_FIRST_SLOT) * WORD_BYTES;
}

static void put_transfer(Emitter *e, const OlTransfer *transfer)
{
    uint32_t to = transfer->to, from = transfer->from;
    put_length(e, transfer->set_length);
    if (transfer->kind == OL_TRANSFER_CONSTANT) {
        put_constants(e, transfer);
    } else if (to >= OL_FIRST_SLOT) {
        put_access(e, true, from, transfer->count, OL_REG_STACK, slot_offset(e, to));
    } else if (from >= OL_FIRST_SLOT) {
        put_access(e, false, to, transfer->count, OL_REG_STACK, slot_offset(e, from));
    } else if (to >= OL_FIRST_FPR) {
        PUT(e, FMR, to - OL_FIRST_FPR, from - OL_FIRST_FPR);
    } else {
        OlSvInsn insn = {.op = OL_SV_OR, .operands = {to, from, from}};
        if (transfer->count > 1)
            insn.vectors = transfer->kind == OL_TRANSFER_SPLAT ? 1 : 1 | 2 | 4;
        insn.mode.reduce = insn.mode.reverse = transfer->reverse;
        put(e, &insn);
    }
}

/* Stubs */

static void put_probed(Emitter *e, const OlMachineOperand *operand, int32_t offset)
{
    const OlWordInfo *word = &e->machine->words.items[*operand->reads];
    uint32_t location = operand->value;
    if (word->constant && ol_fits_immediate((int64_t)word->bits))
        put_number(e, OL_REG_SCRATCH, (int16_t)word->bits);
    else if (word->constant)
        put_access(e, false, OL_REG_SCRATCH, 1, OL_REG_CONSTANTS,
                   pool_constants(e, &word->bits, 1));
    else if (location >= OL_FIRST_SLOT)
        put_access(e, false, OL_REG_SCRATCH, 1, OL_REG_STACK, slot_offset(e, location));
    bool loaded = word->constant || location >= OL_FIRST_SLOT;
    /* A load from far away may have used the register that holds the base. */
    if (loaded || offset == 0)
        PUT(e, ADDIS, OL_REG_SERVICE, OL_REG_PORTS, (OL_PROBE_BASE - OL_PORTS_BASE) >> 16);
    put_access(e, true, loaded ? OL_REG_SCRATCH : location, 1, OL_REG_SERVICE, offset);
}

static void put_stubs(Emitter *e)
{
    OL_EACH(stub, e->stubs) {
        e->labels.items[stub->label] = e->image->code.count;
        if (stub->resume == OL_NONE) {
            put_decline(e, stub->code);
        } else {
            for (int k = 0; k < stub->fuel->operand_count; k++)
                put_probed(e, &stub->fuel->operands[k], k * WORD_BYTES);
            put_system_call(e, OL_SC_POLL);
            put_jump(e, stub->resume);
        }
    }
}

/* Steps */

static void put_op(Emitter *e, const OlMachineStep *step)
{
    OlSvInsn insn = {.op = step->op, .oe = step->oe};
    insn.mode.reverse = step->reverse;
    insn.mode.reduce = step->reverse || step->reduce;
    int own = ol_sv_table[step->op].operand_count;
    for (int k = 0; k < own; k++) {
        insn.operands[k] = step->operands[k].value;
        insn.vectors |= (step->operands[k].count > 1) << k;
    }
    if (step->reduce)
        insn.operands[1] = insn.operands[0];
    put(e, &insn);
    if (step->kind == OL_MACHINE_PLAIN)
        return;
    bool adds = step->kind == OL_MACHINE_MUL_ADD;
    int product = insn.operands[0], top = insn.operands[3], row = step->operands[own].value;
    put(e, &(OlSvInsn){.op = adds ? OL_SV_ADDE : OL_SV_SUBFE,
                       .operands = {row, product, row},
                       .vectors = step->length > 1 ? 1 | 2 | 4 : 0});
    if (adds) {
        PUT(e, ADDZE, top, top);
    } else {
        PUT(e, SUBFZE, top, top);
        PUT(e, NEG, top, top);
    }
}

static void put_stream(Emitter *e, OlStreamKind kind)
{
    OlStripCode code;
    ol_strip_code(kind, &code);
    for (uint32_t i = 0; i < code.count; i++)
        OL_PUSH(e->arena, e->image->code, code.words[i]);
}

static void put_prologue(Emitter *e)
{
    if (e->frame_bytes)
        put_sum(e, OL_REG_STACK, OL_REG_STACK, -(int32_t)e->frame_bytes);
    if (e->machine->calls) {
        PUT(e, MFLR, OL_REG_SCRATCH);
        put_access(e, true, OL_REG_SCRATCH, 1, OL_REG_STACK, e->frame_bytes - WORD_BYTES);
    }
}

static void put_return(Emitter *e)
{
    if (e->machine->calls) {
        put_access(e, false, OL_REG_SCRATCH, 1, OL_REG_STACK, e->frame_bytes - WORD_BYTES);
        PUT(e, MTLR, OL_REG_SCRATCH);
    }
    if (e->frame_bytes)
        put_sum(e, OL_REG_STACK, OL_REG_STACK, e->frame_bytes);
    PUT(e, BCLR, OL_BO_ALWAYS, 0);
}

/* Whether a block is only a jump, so that others can go straight to its target. Every cycle has a
 * loop's head in it, so a chain of such blocks ends. */
static bool is_empty(const OlMachine *machine, uint32_t at)
{
    const OlMachineBlock *block = &machine->blocks[at];
    const OlMachineStep *step = block->steps.items;
    return at != 0 && step->kind == OL_MACHINE_JUMP && !step->set_length &&
           !block->transfers.count && !ol_is_loop_head(machine, at);
}

static void put_exit(Emitter *e, uint32_t at, const uint32_t *destinations, uint32_t following)
{
    const OlMachineStep *step = ol_last_step(&e->machine->blocks[at]);
    uint32_t target = destinations[ol_successor(e->machine, at, 0)];
    if (step->kind == OL_MACHINE_BRANCH) {
        uint32_t otherwise = destinations[ol_successor(e->machine, at, 1)];
        if (target == following) {
            put_branch(e, opposite(step->test), otherwise);
        } else {
            put_branch(e, step->test, target);
            target = otherwise;
        }
    }
    if (target != following)
        put_jump(e, target);
}

static void put_block(Emitter *e, uint32_t at, const uint32_t *destinations, uint32_t following)
{
    const OlMachineBlock *block = &e->machine->blocks[at];
    e->labels.items[at] = e->image->code.count;
    uint32_t next = 0;
    OL_EACH(step, block->steps) {
        while (next < step->transfers_end)
            put_transfer(e, &block->transfers.items[next++]);
        put_length(e, step->set_length);
        switch ((OlMachineStepKind)step->kind) {
        case OL_MACHINE_PLAIN:
        case OL_MACHINE_MUL_ADD:
        case OL_MACHINE_MUL_SUB:
            put_op(e, step);
            break;
        case OL_MACHINE_STREAM:
            put_stream(e, step->immediate);
            break;
        case OL_MACHINE_GUARD:
            put_guard(e, step);
            break;
        case OL_MACHINE_FUEL:
            put_fuel(e, step);
            break;
        case OL_MACHINE_SERVICE:
            put_sum(e, OL_REG_SERVICE, OL_REG_STACK, step->immediate);
            put_system_call(e, OL_SC_SERVICE);
            break;
        case OL_MACHINE_CALL:
            put_fixup(e, &e->calls, (Fixup){.target = step->immediate, .op = OL_SV_BL});
            break;
        case OL_MACHINE_JUMP:
        case OL_MACHINE_BRANCH:
            put_exit(e, at, destinations, following);
            break;
        case OL_MACHINE_RETURN:
            put_return(e);
            break;
        case OL_MACHINE_DECLINE:
            put_decline(e, step->immediate);
            break;
        }
    }
}

/* Functions */

/* Where a jump to each block ends up. */
static uint32_t *find_destinations(const OlMachine *machine)
{
    uint32_t *destinations = OL_NEW(machine->arena, uint32_t, machine->graph->count);
    OL_EACH(at, machine->order)
        destinations[*at] = *at;
    for (uint32_t rank = machine->order.count; rank--;) {
        uint32_t at = machine->order.items[rank];
        if (is_empty(machine, at))
            destinations[at] = destinations[ol_successor(machine, at, 0)];
    }
    return destinations;
}

static OlIndexVec lay_out(const OlMachine *machine)
{
    OlIndexVec layout = {0};
    for (int cold = 0; cold < 2; cold++) {
        OL_EACH(at, machine->order) {
            const OlMachineBlock *block = &machine->blocks[*at];
            bool rare =
                block->cold || (*at != 0 && ol_last_step(block)->kind == OL_MACHINE_DECLINE);
            if (rare == cold && !is_empty(machine, *at))
                OL_PUSH(machine->arena, layout, *at);
        }
    }
    return layout;
}

/* Tells whether every branch reached. */
static bool put_function(Emitter *e)
{
    const uint32_t *destinations = find_destinations(e->machine);
    OlIndexVec layout = lay_out(e->machine);
    e->labels.count = e->branches.count = e->stubs.count = 0;
    for (uint32_t block = 0; block < e->machine->graph->count; block++)
        new_label(e);
    put_prologue(e);
    for (uint32_t i = 0; i < layout.count; i++)
        put_block(e, layout.items[i], destinations,
                  i + 1 < layout.count ? layout.items[i + 1] : OL_NONE);
    put_stubs(e);
    if (e->image->code.count >= MAX_CODE_WORDS || e->image->constants.count > MAX_CONSTANTS)
        ol_arena_fail(e->arena, OL_ERROR_LIMIT, "%s has too much code or too many constants",
                      e->machine->name);
    OL_EACH(branch, e->branches)
        if (!fix(e, branch, e->labels.items[branch->target]))
            return false;
    return true;
}

static void plan_frame(Emitter *e)
{
    const OlMachine *machine = e->machine;
    uint64_t spills = (uint64_t)machine->outgoing_slots * WORD_BYTES + machine->frame_area;
    uint64_t bytes = spills + ((uint64_t)machine->spill_slots + machine->calls) * WORD_BYTES;
    if (bytes > OL_HEAP_BASE - OL_STACK_LIMIT)
        ol_arena_fail(e->arena, OL_ERROR_LIMIT, "the frame of %s is larger than the stack",
                      machine->name);
    e->spill_offset = spills;
    e->frame_bytes = (bytes + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT * FRAME_ALIGNMENT;
}

OlImage *ol_machine_emit(OlArena *arena, const OlLaneProgram *program, OlMachine *const *machines)
{
    OlImage *image = ol_image_new(arena);
    Emitter e = {.arena = arena, .image = image};
    OL_EACH(number, program->constants)
        OL_PUSH(arena, image->constants, *number);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        uint32_t start = image->code.count, calls = e.calls.count;
        e.machine = machines[i];
        plan_frame(&e);
        for (e.far = false; !put_function(&e); e.far = true) {
            image->code.count = start;
            e.calls.count = calls;
        }
        const char *name = ol_arena_string(arena, e.machine->name, strlen(e.machine->name));
        OL_PUSH(arena, image->symbols, (OlSymbol){name, start, image->code.count});
    }
    OL_EACH(call, e.calls)
        fix(&e, call, image->symbols.items[call->target].start);
    return image;
}

/* An image's functions as LLVM functions, whose parameters and results are the live registers.
 *
 * Blocks are lifted in reverse postorder, so all that reaches one is known but for its back edges.
 * A live variable gets a phi where those values differ, or at the head of a loop that writes it.
 * Calls and returns are the host's own. Every stop leaves by one call that does not return. */
#include "native/llvm/lifter.h"

#include "backend_svp64/strips.h"

#include <string.h>

enum { LONGEST_STUB = 4, LONGEST_RUN = 150, FIXED_PARAMETERS = 2 /* the context and r1 */ };

typedef struct {
    LLVMBasicBlockRef from;
    OlIr *values; /* of the variables that are live in the target */
} Edge;

typedef struct {
    LLVMBasicBlockRef start; /* NULL until something jumps to it */
    OlIndexVec live;
    OL_VEC(Edge) edges;
    OlIr *phis; /* NULL for a variable that needs none */
} Block;

typedef struct {
    OlIr function; /* NULL if it is never called */
    LLVMTypeRef type;
    OlIndexVec parameters, results;
} Callee;

typedef struct {
    OlLifter lifter; /* first, so that a trap can find the rest */
    const OlFlow *flow;
    const Callee *callees;
    const Callee *self; /* NULL in the entry, which the host calls */
    Block *blocks;
    int elements;         /* since the last cut */
    OlIr stop, stop_fuel; /* the phis of the block that ends the run */
} Function;

static void add_incoming(OlIr phi, OlIr value, LLVMBasicBlockRef from)
{
    LLVMAddIncoming(phi, &value, &from, 1);
}

static void build_stop_block(Function *function)
{
    OlLifter *lifter = &function->lifter;
    LLVMPositionBuilderAtEnd(lifter->builder, ol_ir_block(lifter));
    function->stop = LLVMBuildPhi(lifter->builder, lifter->word, "stop");
    function->stop_fuel = LLVMBuildPhi(lifter->builder, lifter->word, "fuel");
    OlIr arguments[] = {lifter->context, function->stop, function->stop_fuel};
    LLVMTypeRef type = ol_ir_signature(lifter->nothing, arguments, OL_COUNT(arguments));
    OlIr callee = LLVMBuildBitCast(lifter->builder, OL_CONTEXT_LOAD(lifter, pointer, stop),
                                   LLVMPointerType(type, 0), "");
    LLVMBuildCall2(lifter->builder, type, callee, arguments, OL_COUNT(arguments), "");
    LLVMBuildUnreachable(lifter->builder);
}

static void stop(Function *function, OlStopKind kind, OlIr code)
{
    OlLifter *lifter = &function->lifter;
    LLVMBasicBlockRef here = LLVMGetInsertBlock(lifter->builder);
    if (!function->stop) {
        build_stop_block(function);
        LLVMPositionBuilderAtEnd(lifter->builder, here);
    }
    code = ol_ir_immediate(lifter, LLVMShl, code, 8 * offsetof(OlStop, code));
    add_incoming(function->stop, ol_ir_immediate(lifter, LLVMOr, code, kind), here);
    add_incoming(function->stop_fuel, ol_variable_get(lifter, OL_REG_FUEL), here);
    LLVMBuildBr(lifter->builder, LLVMGetInstructionParent(function->stop));
}

static void trap(OlLifter *lifter, OlStopKind kind)
{
    stop((Function *)lifter, kind, ol_ir_word(lifter, 0));
}

/* Returns whether the code goes on. The call is assembly that clobbers no register, so a poll in a
 * loop costs the loop nothing. */
static bool lift_system_call(Function *function)
{
    OlLifter *lifter = &function->lifter;
    OlIr number = ol_variable_get(lifter, OL_REG_SCRATCH);
    OlIr argument = ol_variable_get(lifter, OL_REG_SERVICE);
    if (ol_ir_equals(number, OL_SC_DECLINE)) {
        stop(function, OL_STOP_DECLINED, argument);
        return false;
    }
    OL_CONTEXT_STORE(lifter, number, number);
    if (!ol_ir_equals(number, OL_SC_POLL))
        OL_CONTEXT_STORE(lifter, argument, argument);
    OL_CONTEXT_STORE(lifter, fuel, ol_variable_get(lifter, OL_REG_FUEL));
    ol_ir_assembly(lifter, "push $0; call *${1:c}($0); pop $0", "r,i,~{memory},~{flags}",
                   lifter->nothing,
                   OL_IR_LIST(lifter->context, OL_IR_FIELD(lifter, OlNativeContext, system_call)));
    ol_variable_set(lifter, OL_REG_FUEL, OL_CONTEXT_LOAD(lifter, word, fuel));
    return true;
}

/* A kernel that traps does not come back. */
static void lift_stream(OlLifter *lifter, OlStreamKind kind)
{
    OlIr arguments[OL_KERNEL_ARGUMENTS] = {lifter->context};
    unsigned count = 1;
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++)
        if (ol_stream_uses(kind, field))
            arguments[count++] = ol_variable_get(lifter, ol_strip_register(field));
    while (count < OL_KERNEL_ARGUMENTS)
        arguments[count++] = LLVMGetUndef(lifter->word);
    OL_CONTEXT_STORE(lifter, fuel, ol_variable_get(lifter, OL_REG_FUEL));
    LLVMTypeRef type = ol_ir_signature(lifter->word, arguments, count);
    OlIr kernel =
        ol_ir_load(lifter, LLVMPointerType(type, 0), OL_CONTEXT_LOAD(lifter, pointer, kernels),
                   ol_ir_word(lifter, kind * sizeof(OlKernel *)));
    OlIr result = LLVMBuildCall2(lifter->builder, type, kernel, arguments, count, "");
    if (ol_streams[kind].gives)
        ol_variable_set(lifter, ol_strip_register(OL_STREAM_CARRY), result);
}

/* Forgets every variable but those that are always the same. */
static void forget(OlLifter *lifter)
{
    memset(lifter->values, 0, sizeof lifter->values);
    memset(lifter->stored, 0, sizeof lifter->stored);
    lifter->values[OL_REG_CONSTANTS] = ol_ir_word(lifter, OL_CONSTANTS_BASE);
    lifter->values[OL_REG_PORTS] = ol_ir_word(lifter, OL_PORTS_BASE);
}

static OlIr *gather(OlLifter *lifter, const OlIndexVec *variables, uint32_t room_before)
{
    OlIr *values = OL_NEW(lifter->arena, OlIr, room_before + variables->count);
    for (uint32_t index = 0; index < variables->count; index++)
        values[room_before + index] = ol_variable_get(lifter, variables->items[index]);
    return values;
}

static void lift_call(OlLifter *lifter, const Callee *callee)
{
    OlIr *arguments = gather(lifter, &callee->parameters, FIXED_PARAMETERS);
    arguments[0] = lifter->context;
    arguments[1] = ol_variable_get(lifter, OL_REG_STACK);
    OlIr call = LLVMBuildCall2(lifter->builder, callee->type, callee->function, arguments,
                               FIXED_PARAMETERS + callee->parameters.count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee->function));
    forget(lifter);
    lifter->values[OL_REG_STACK] = arguments[1];
    for (uint32_t index = 0; index < callee->results.count; index++)
        lifter->values[callee->results.items[index]] = ol_ir_part(lifter, call, index);
}

static void lift_return(Function *function)
{
    OlLifter *lifter = &function->lifter;
    const Callee *self = function->self;
    if (lifter->placed->insn.operands[0] != OL_BO_ALWAYS)
        ol_flow_refuse(lifter->arena, lifter->placed->word, "it returns on a condition");
    if (ol_variable_get(lifter, OL_REG_STACK) != lifter->entry_stack)
        ol_flow_refuse(lifter->arena, lifter->placed->word, "it returns without restoring r1");
    if (self) {
        LLVMBuildAggregateRet(lifter->builder, gather(lifter, &self->results, 0),
                              self->results.count);
    } else {
        OL_CONTEXT_STORE(lifter, fuel, ol_variable_get(lifter, OL_REG_FUEL));
        LLVMBuildRetVoid(lifter->builder);
    }
}

/* Notes an edge from the current LLVM block, and gives its target. */
static LLVMBasicBlockRef go_to(Function *function, uint32_t index)
{
    OlLifter *lifter = &function->lifter;
    Block *target = &function->blocks[index];
    if (!target->start) {
        target->start = ol_ir_block(lifter);
        target->live = ol_flow_list(lifter->arena, &function->flow->blocks.items[index].live);
    }
    Edge edge = {LLVMGetInsertBlock(lifter->builder), gather(lifter, &target->live, 0)};
    OL_PUSH(lifter->arena, target->edges, edge);
    return target->start;
}

static bool asks_for_poll(const OlSvInsn *insn)
{
    return insn->op == OL_SV_ADDI && insn->operands[0] == OL_REG_SCRATCH &&
           insn->operands[2] == OL_SC_POLL;
}

/* Stubs that decline or poll are seldom run. One that polls may store a probe's values first. */
static bool is_stub(const OlFlow *flow, uint32_t index)
{
    const OlFlowBlock *block = &flow->blocks.items[index];
    for (uint32_t at = block->first; at < block->end; at++)
        if (flow->code.items[at].insn.op == OL_SV_SC)
            return at < block->first + LONGEST_STUB ||
                   asks_for_poll(&flow->code.items[at - 1].insn);
    return false;
}

static void lift_branch(Function *function, const OlFlowBlock *block)
{
    OlLifter *lifter = &function->lifter;
    OlIr taken = ol_lift_condition(lifter, lifter->placed);
    OlIr branch = LLVMBuildCondBr(lifter->builder, taken, go_to(function, block->taken),
                                  go_to(function, block->next));
    if (is_stub(function->flow, block->taken))
        ol_ir_mark_rare(lifter, branch);
}

/* Returns how many instructions it lifted, or 0 if it ended the block. */
static uint32_t lift_instruction(Function *function, const OlFlowBlock *block, uint32_t index)
{
    OlLifter *lifter = &function->lifter;
    const OlPlaced *placed = lifter->placed = &function->flow->code.items[index];
    if (placed->stream_words) {
        lift_stream(lifter, placed->stream);
        return 1;
    }
    switch (placed->insn.op) {
    case OL_SV_SC:
        return lift_system_call(function);
    case OL_SV_BL:
        lift_call(lifter, &function->callees[placed->callee]);
        return 1;
    case OL_SV_BCLR:
        lift_return(function);
        return 0;
    case OL_SV_MFLR: /* return addresses are on the host's stack */
        ol_variable_set(lifter, placed->insn.operands[0], ol_ir_word(lifter, 0));
        return 1;
    case OL_SV_MTLR:
        return 1;
    default:
        break;
    }
    if (!ol_has_static_shape(placed))
        ol_flow_refuse(lifter->arena, placed->word,
                       "compiled code has no such instruction or mode");
    switch (placed->insn.op) {
    case OL_SV_B:
        LLVMBuildBr(lifter->builder, go_to(function, block->taken));
        return 0;
    case OL_SV_BC:
        lift_branch(function, block);
        return 0;
    case OL_SV_SETVL:
        return 1;
    default:
        return ol_lift(lifter, placed, block->end - index);
    }
}

/* LLVM's time is quadratic in the length of a block, and it would undo a plain jump. So long ones
 * are cut by a trap that is never taken, though not in the middle of a carry chain. */
static void cut_if_long(Function *function, const OlPlaced *next)
{
    OlLifter *lifter = &function->lifter;
    function->elements += ol_element_count(next);
    if (function->elements < LONGEST_RUN || ol_sv_info(&next->insn)->flags & OL_SV_CA_IN)
        return;
    function->elements = 0;
    OlIr size = OL_CONTEXT_LOAD(lifter, word, size);
    LLVMSetVolatile(size, true);
    ol_ir_trap_if(lifter, ol_ir_compare(lifter, LLVMIntEQ, size, ol_ir_word(lifter, 0)),
                  OL_STOP_ADDRESS);
}

static void lift_block(Function *function, const OlFlowBlock *block)
{
    function->elements = 0;
    for (uint32_t index = block->first, lifted; index < block->end; index += lifted) {
        cut_if_long(function, &function->flow->code.items[index]);
        lifted = lift_instruction(function, block, index);
        if (!lifted)
            return;
    }
    if (block->illegal)
        trap(&function->lifter, OL_STOP_ILLEGAL);
    else
        LLVMBuildBr(function->lifter.builder, go_to(function, block->next));
}

static void enter_block(Function *function, uint32_t index)
{
    OlLifter *lifter = &function->lifter;
    Block *block = &function->blocks[index];
    const OlVariables *loop_writes = &function->flow->blocks.items[index].loop_writes;
    LLVMMoveBasicBlockAfter(block->start, LLVMGetLastBasicBlock(lifter->function));
    LLVMPositionBuilderAtEnd(lifter->builder, block->start);
    forget(lifter);
    block->phis = OL_NEW(lifter->arena, OlIr, block->live.count);
    for (uint32_t slot = 0; slot < block->live.count; slot++) {
        uint32_t variable = block->live.items[slot];
        OlIr value = block->edges.items[0].values[slot];
        bool varies = ol_bits_has(loop_writes->bits, variable);
        OL_EACH(edge, block->edges)
            varies |= edge->values[slot] != value;
        if (varies)
            value = block->phis[slot] = LLVMBuildPhi(lifter->builder, LLVMTypeOf(value), "");
        lifter->values[variable] = value;
    }
}

static void complete_phis(const Block *block)
{
    for (uint32_t slot = 0; slot < block->live.count; slot++)
        if (block->phis[slot])
            OL_EACH(edge, block->edges)
                add_incoming(block->phis[slot], edge->values[slot], edge->from);
}

static void check_host_stack(OlLifter *lifter)
{
    const char *name = LLVM_VERSION_MAJOR >= 15 ? "llvm.addressofreturnaddress.p0"
                                                : "llvm.addressofreturnaddress.p0i8";
    OlIr depth = ol_ir_intrinsic(lifter, name, lifter->pointer, NULL, 0);
    OlIr limit = OL_CONTEXT_LOAD(lifter, pointer, stack_limit);
    ol_ir_trap_if(lifter, ol_ir_compare(lifter, LLVMIntULT, depth, limit), OL_STOP_STACK);
}

static void lift_prologue(Function *function)
{
    OlLifter *lifter = &function->lifter;
    const Callee *self = function->self;
    LLVMPositionBuilderAtEnd(lifter->builder, ol_ir_block(lifter));
    for (size_t index = 0; index < OL_COUNT(lifter->factors); index++)
        lifter->factors[index] = LLVMBuildAlloca(lifter->builder, lifter->word, "factor");
    lifter->context = LLVMGetParam(lifter->function, 0);
    lifter->entry_stack = LLVMGetParam(lifter->function, 1);
    lifter->bytes = OL_CONTEXT_LOAD(lifter, pointer, bytes);
    forget(lifter);
    lifter->values[OL_REG_STACK] = lifter->entry_stack;
    if (!self) {
        lifter->values[OL_REG_FUEL] = OL_CONTEXT_LOAD(lifter, word, fuel);
        return;
    }
    for (uint32_t index = 0; index < self->parameters.count; index++)
        lifter->values[self->parameters.items[index]] =
            LLVMGetParam(lifter->function, FIXED_PARAMETERS + index);
    if (function->flow->calls)
        check_host_stack(lifter);
}

static void lift_function(const OlLifter *lifter, const OlFlow *flow, const Callee *callees,
                          const Callee *self, OlIr llvm_function)
{
    Function function = {.lifter = *lifter, .flow = flow, .callees = callees, .self = self};
    function.lifter.function = llvm_function;
    function.lifter.trap = trap;
    function.blocks = OL_NEW(lifter->arena, Block, flow->blocks.count);
    lift_prologue(&function);
    LLVMBuildBr(lifter->builder, go_to(&function, 0));
    OL_EACH(index, flow->graph->order) {
        if (function.blocks[*index].start) {
            enter_block(&function, *index);
            lift_block(&function, &flow->blocks.items[*index]);
        }
    }
    for (uint32_t index = 0; index < flow->blocks.count; index++)
        complete_phis(&function.blocks[index]);
}

static LLVMTypeRef *types_of(const OlLifter *lifter, const OlIndexVec *variables, uint32_t before)
{
    LLVMTypeRef *types = OL_NEW(lifter->arena, LLVMTypeRef, before + variables->count);
    for (uint32_t index = 0; index < variables->count; index++)
        types[before + index] = ol_variable_type(lifter, variables->items[index]);
    return types;
}

static Callee declare(const OlLifter *lifter, const OlFlow *flow)
{
    OlVariables passed = ol_flow_passed(flow->blocks.items[0].live);
    Callee callee = {.parameters = ol_flow_list(lifter->arena, &passed),
                     .results = ol_flow_list(lifter->arena, &flow->results)};
    LLVMTypeRef result = LLVMStructTypeInContext(lifter->llvm, types_of(lifter, &callee.results, 0),
                                                 callee.results.count, false);
    LLVMTypeRef *parameters = types_of(lifter, &callee.parameters, FIXED_PARAMETERS);
    parameters[0] = lifter->pointer;
    parameters[1] = lifter->word;
    callee.type =
        LLVMFunctionType(result, parameters, FIXED_PARAMETERS + callee.parameters.count, false);
    /* The prefix keeps a name from meaning anything to LLVM or its assembler. */
    char name[80];
    snprintf(name, sizeof name, "svp64.%s", flow->symbol->name);
    callee.function = ol_ir_function(lifter, name, callee.type);
    LLVMSetLinkage(callee.function, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(callee.function, LLVMFastCallConv);
    return callee;
}

void ol_lift_image(const OlLifter *lifter)
{
    uint32_t count = lifter->image->symbols.count;
    const OlFlow *flows = ol_flow_analyse(lifter->arena, lifter->image);
    LLVMTypeRef parameters[FIXED_PARAMETERS] = {lifter->pointer, lifter->word};
    OlIr entry = ol_ir_function(
        lifter, "entry", LLVMFunctionType(lifter->nothing, parameters, FIXED_PARAMETERS, false));
    Callee *callees = OL_NEW(lifter->arena, Callee, count);
    for (uint32_t index = 0; index < count; index++)
        if (flows[index].called)
            callees[index] = declare(lifter, &flows[index]);
    lift_function(lifter, flows, callees, NULL, entry);
    for (uint32_t index = 0; index < count; index++)
        if (flows[index].called)
            lift_function(lifter, &flows[index], callees, &callees[index], callees[index].function);
}

/* Walks the blocks of one bytecode function in reverse postorder, with a datum in each register.
 * Forward edges wait as open blocks until their target's turn. A loop's head is lowered before its
 * back edges are known, so it takes the kinds that earlier rounds found it to need. */
#include "region/lowering.h"
#include "region/operators.h"

typedef struct {
    OlJoin join;
    uint32_t head;          /* for the head of a loop: its block in the region */
    const OlDatum *carried; /* and its live registers there */
} Target;

typedef struct {
    OlWriter *writer;
    OlEmitter *emitter;
    OlInstance *instance;
    const OlFunction *function;
    const OlFlow *flow;
    OlDatum *registers;
    Target *targets;
    OlJoin *returns;
} Body;

static void take_back_edge(Body *body, uint32_t block)
{
    const OlFlowBlock *head = &body->flow->blocks.items[block];
    const Target *target = &body->targets[block];
    const OlKind **kinds = body->instance->kinds[block];
    OlEmitter *emitter = body->emitter;
    OlIndexVec arguments = {0};
    for (uint32_t i = 0; i < head->live.count; i++) {
        uint32_t reg = head->live.items[i];
        if (!ol_bits_has(head->assigned, reg))
            continue;
        OlDatum carried = target->carried[i];
        kinds[i] = ol_kind_join(emitter->arena, kinds[i], body->registers[reg].kind);
        if (!ol_kind_equal(kinds[i], carried.kind))
            body->writer->grown = true; /* this round's code will be thrown away */
        else
            ol_datum_carry(emitter, ol_datum_as(emitter, body->registers[reg], carried.kind),
                           carried.leaves, reg, &arguments);
    }
    ol_emit_jump(emitter, target->head, arguments.items, arguments.count);
    if (body->instance->publishes && body->flow->graph->nodes[block].depth == 1)
        body->writer->repeats = true;
}

static void go_to(Body *body, uint32_t at)
{
    uint32_t block = body->flow->block_at[at];
    if (!ol_emit_reachable(body->emitter))
        return;
    if (body->targets[block].carried) {
        take_back_edge(body, block);
        return;
    }
    const OlIndexVec *live = &body->flow->blocks.items[block].live;
    OlDatum *datums = OL_NEW(body->emitter->arena, OlDatum, live->count);
    for (uint32_t i = 0; i < live->count; i++)
        datums[i] = body->registers[live->items[i]];
    ol_join_add(body->emitter, &body->targets[block].join, datums, live->count);
}

static void enter_loop(Body *body, uint32_t block, OlDatum *datums)
{
    const OlFlowBlock *head = &body->flow->blocks.items[block];
    const OlKind **kinds = body->instance->kinds[block];
    OlEmitter *emitter = body->emitter;
    Target *target = &body->targets[block];
    target->head = ol_emit_block(emitter);
    target->carried = datums;
    OlIndexVec arguments = {0};
    for (uint32_t i = 0; i < head->live.count; i++) {
        if (!ol_bits_has(head->assigned, head->live.items[i]))
            continue;
        OlDatum first = ol_datum_as(emitter, datums[i], kinds[i]);
        for (uint32_t leaf = 0; leaf < kinds[i]->leaf_count; leaf++)
            OL_PUSH(emitter->arena, arguments, first.leaves[leaf]);
        datums[i] = ol_datum_parameters(emitter, target->head, kinds[i]);
    }
    ol_emit_jump(emitter, target->head, arguments.items, arguments.count);
    emitter->block = target->head;
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_FUEL, .result = OL_NONE}, NULL, 0);
}

static bool enter_block(Body *body, uint32_t block)
{
    const OlFlowBlock *source = &body->flow->blocks.items[block];
    OlArena *arena = body->emitter->arena;
    OlDatum *datums = ol_join_finish(body->emitter, &body->targets[block].join, source->live.count);
    if (!datums)
        return false;
    if (!body->instance->kinds[block])
        body->instance->kinds[block] = OL_NEW(arena, const OlKind *, source->live.count);
    const OlKind **kinds = body->instance->kinds[block];
    for (uint32_t i = 0; i < source->live.count; i++)
        kinds[i] = ol_kind_join(arena, kinds[i], datums[i].kind);
    if (source->assigned)
        enter_loop(body, block, datums);
    for (uint32_t i = 0; i < source->live.count; i++)
        body->registers[source->live.items[i]] = datums[i];
    return true;
}

/* Reading a register also settles that it is bound, for the code that follows. */
static OlDatum *read_operands(Body *body, const OlInstruction *instruction)
{
    OlDatum *operands = OL_NEW(body->emitter->arena, OlDatum, instruction->operand_count);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        OlDatum *reg = &body->registers[instruction->operands[i]];
        operands[i] = ol_datum_readable(body->emitter, *reg);
        if (!operands[i].kind)
            return NULL;
        *reg = operands[i];
    }
    return operands;
}

static OlDatum constant(Body *body, uint32_t index)
{
    OlDatum *datum = &body->writer->constants[index];
    if (!datum->kind)
        *datum = ol_datum_constant(body->emitter, body->writer->module->constants.items[index]);
    return *datum;
}

static OlDatum compute(Body *body, uint32_t at, const OlDatum *operands)
{
    const OlInstruction *instruction = &body->function->code.items[at];
    uint32_t immediate = instruction->immediates[0];
    switch (instruction->op) {
    case OL_OP_CONST:
        return constant(body, immediate);
    case OL_OP_GLOBAL:
        return ol_lower_global(body->writer, immediate);
    case OL_OP_UNBIND:
        return ol_datum_scalar(body->emitter, OL_TAG_UNBOUND, OL_NONE);
    case OL_OP_CALL:
        return ol_lower_call(body->writer, immediate, &body->instance->inlined[at], operands);
    case OL_OP_POWMOD:
        return ol_datum_dispatch(body->emitter, ol_lower_modular_power, instruction->operands[2],
                                 operands, 3, 3);
    case OL_OP_LIST:
        return ol_lower_list(body->emitter,
                             ol_lower_list_kind(body->writer, body->instance->function, at),
                             operands, instruction->operands, instruction->operand_count);
    default:
        return ol_lower_operator(body->emitter, instruction->op, operands,
                                 instruction->operand_count);
    }
}

static void branch(Body *body, const OlInstruction *instruction, const OlDatum *operands)
{
    OlDatum truth = ol_lower_operator(body->emitter, OL_OP_BOOL, operands, 1);
    if (!truth.kind)
        return;
    uint32_t otherwise = ol_emit_if(body->emitter, truth.leaves[0]);
    go_to(body, instruction->immediates[0]);
    body->emitter->block = otherwise;
    go_to(body, instruction->immediates[1]);
}

static void perform(Body *body, const OlInstruction *instruction, const OlDatum *operands)
{
    OlOp op = instruction->op;
    if ((op == OL_OP_CHECKPOINT || op == OL_OP_LEAVE) && body->instance->publishes)
        ol_lower_publish(body->writer, body->registers);
    switch (op) {
    case OL_OP_EXPECT:
        body->registers[instruction->operands[0]] = ol_datum_dispatch(
            body->emitter, ol_lower_expect, instruction->immediates[0], operands, 1, 1);
        break;
    case OL_OP_SET_ITEM:
    case OL_OP_APPEND:
        body->emitter->site.subject = instruction->operands[instruction->operand_count - 1];
        ol_datum_dispatch(body->emitter, ol_lower_list_operator, op, operands,
                          instruction->operand_count - 1, instruction->operand_count);
        break;
    case OL_OP_CHECKPOINT:
        if (body->instance->publishes)
            ol_lower_pause(body->writer);
        break;
    case OL_OP_JUMP:
        go_to(body, instruction->immediates[0]);
        break;
    case OL_OP_BRANCH:
        branch(body, instruction, operands);
        break;
    case OL_OP_RETURN:
    case OL_OP_LEAVE:
        ol_join_add(body->emitter, body->returns, operands, 1);
        break;
    case OL_OP_PRINT:
        ol_emit_decline(body->emitter, OL_REASON_STATEMENT);
        break;
    case OL_OP_FAIL:
        ol_emit_decline(body->emitter, (OlReason)instruction->immediates[0]);
        break;
    default:
        break;
    }
}

static void lower_block(Body *body, const OlFlowBlock *block)
{
    for (uint32_t at = block->start; at < block->end && ol_emit_reachable(body->emitter); at++) {
        const OlInstruction *instruction = &body->function->code.items[at];
        bool writes = ol_ops[instruction->op].writes;
        body->emitter->site = (OlSite){body->instance->function, instruction->line,
                                       writes ? instruction->result : OL_NONE};
        const OlDatum *operands = read_operands(body, instruction);
        if (operands && writes)
            body->registers[instruction->result] = compute(body, at, operands);
        else if (operands)
            perform(body, instruction, operands);
    }
    if (ol_emit_reachable(body->emitter))
        go_to(body, block->end);
}

void ol_lower_body(OlWriter *writer, OlInstance *instance, const OlDatum *arguments,
                   OlJoin *returns)
{
    OlEmitter *emitter = &writer->emitter;
    const OlFunction *function = writer->module->functions.items[instance->function];
    const OlFlow *flow = instance->flow;
    emitter->site = (OlSite){instance->function, function->line, OL_NONE};
    if (flow->graph->irreducible) {
        ol_emit_decline(emitter, OL_REASON_IRREDUCIBLE);
        return;
    }
    Body body = {writer,
                 emitter,
                 instance,
                 function,
                 flow,
                 OL_NEW(emitter->arena, OlDatum, function->register_names.count),
                 OL_NEW(emitter->arena, Target, flow->blocks.count),
                 returns};
    OlDatum unbound = ol_datum_scalar(emitter, OL_TAG_UNBOUND, OL_NONE);
    for (uint32_t reg = 0; reg < function->register_names.count; reg++)
        body.registers[reg] = reg < function->parameter_count ? arguments[reg] : unbound;
    go_to(&body, 0);
    OL_EACH(block, flow->graph->order) {
        if (enter_block(&body, *block))
            lower_block(&body, &flow->blocks.items[*block]);
    }
}

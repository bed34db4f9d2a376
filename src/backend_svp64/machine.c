/* Machine IR: the order of blocks, what operands may be, and the calling convention. */
#include "backend_svp64/machine.h"

enum {
    PLAIN_REGISTERS = 32, /* that an instruction with no prefix can name */
    EXTRA2_SCALARS = 64,
    FIRST_WORD_ARGUMENT = 16,
    WORD_ARGUMENTS = 64,
    FIRST_FLOAT_ARGUMENT = 1,
    FLOAT_ARGUMENTS = 16,
};

/* Reverse postorder, but with each loop's blocks pulled up to its head. Going backwards, each
 * block goes to the front of its loop's list, and a head takes its finished list along. */
static void order_blocks(OlMachine *machine)
{
    const OlGraph *graph = machine->graph;
    uint32_t outside = graph->count;
    struct {
        uint32_t next, first, last; /* the last two are of its list; 0, the entry, ends one */
    } *links = ol_arena_alloc(machine->arena, outside + 1, sizeof *links);
    for (uint32_t rank = graph->order.count; --rank;) {
        uint32_t block = graph->order.items[rank], last = block;
        uint32_t loop = graph->nodes[block].loop;
        if (loop == block) {
            loop = graph->nodes[block].outer;
            links[block].next = links[block].first;
            last = links[block].first ? links[block].last : block;
        }
        uint32_t list = loop == OL_NONE ? outside : loop;
        links[last].next = links[list].first;
        if (!links[list].first)
            links[list].last = last;
        links[list].first = block;
    }
    OL_PUSH(machine->arena, machine->order, 0);
    for (uint32_t block = links[outside].first; block; block = links[block].next)
        OL_PUSH(machine->arena, machine->order, block);
}

OlMachine *ol_machine_new(OlArena *arena, const OlLaneFunction *function)
{
    OlMachine *machine = OL_NEW(arena, OlMachine, 1);
    machine->arena = arena;
    machine->name = function->name;
    machine->frame_area = function->frame_bytes;
    machine->graph = ol_lane_graph(arena, function);
    machine->blocks = OL_NEW(arena, OlMachineBlock, function->blocks.count);
    for (uint32_t block = 1; block < function->blocks.count; block++)
        machine->blocks[block].cold = function->blocks.items[block].cold;
    order_blocks(machine);
    return machine;
}

OlRegisterSet ol_operand_choices(const OlMachineStep *step, int operand)
{
    const OlSvInfo *info = &ol_sv_table[step->op];
    if (operand >= info->operand_count) {
        /* The row that an idiom adds to is the first operand of its second instruction. */
        info = &ol_sv_table[step->kind == OL_MACHINE_MUL_ADD ? OL_SV_ADDE : OL_SV_SUBFE];
    }
    /* A prefix would make the instruction ignore OE. */
    if (!(info->flags & OL_SV_CAN_PREFIX) || step->oe)
        return ol_set_range(0, PLAIN_REGISTERS);
    if (info->extra == 3)
        return OL_ALL_REGISTERS;
    const OlRegisterSet even = OL_ALL_REGISTERS / 3;
    return step->operands[operand].count > 1 ? even : ol_set_range(0, EXTRA2_SCALARS);
}

static bool needs_prefix(uint32_t location)
{
    return location >= PLAIN_REGISTERS && location < OL_FIRST_FPR;
}

unsigned ol_step_length(const OlMachineStep *step)
{
    if (!ol_step_has_op(step) && step->kind != OL_MACHINE_FUEL)
        return 0;
    if (step->length > 1)
        return step->length;
    for (int k = 0; k < step->operand_count; k++)
        if (step->operands[k].count && needs_prefix(step->operands[k].value))
            return OL_ANY_LENGTH;
    return 0;
}

unsigned ol_transfer_length(const OlTransfer *transfer)
{
    if (transfer->count > 1)
        return transfer->count;
    bool from_high = transfer->kind != OL_TRANSFER_CONSTANT && needs_prefix(transfer->from);
    return from_high || needs_prefix(transfer->to) ? OL_ANY_LENGTH : 0;
}

uint32_t ol_convention_next(OlConvention *convention, bool floating)
{
    if (floating && convention->floats < FLOAT_ARGUMENTS)
        return OL_FIRST_FPR + FIRST_FLOAT_ARGUMENT + convention->floats++;
    if (!floating && convention->words < WORD_ARGUMENTS)
        return FIRST_WORD_ARGUMENT + convention->words++;
    return convention->slot++;
}

/* Decides where setvl is needed, once the registers are known.
 *
 * A block starts with a known VL if all the ways into it agree. The head of a loop instead names
 * the first length that the loop needs, and each jump to it sees to that, so a loop with one length
 * sets it once, outside. A scalar instruction with a prefix runs at any length but zero; if it has
 * to set one, it sets the length that is needed next. */
#include "backend_svp64/machine.h"

typedef struct {
    unsigned length; /* 0 if it is not known */
    uint8_t *open;   /* a setvl that only scalar instructions rely on so far, or NULL */
} State;

static void need(State *state, unsigned length, uint8_t *setting)
{
    if (length == 0 || length == state->length || (length == OL_ANY_LENGTH && state->length))
        return;
    if (state->open)
        setting = state->open;
    state->length = *setting = length;
    state->open = length == OL_ANY_LENGTH ? setting : NULL;
}

/* The first vector length among the block's steps or, failing that, the most that it needs. */
static unsigned first_length(const OlMachineBlock *block)
{
    unsigned length = 0;
    for (uint32_t i = 0, t = 0; i < block->steps.count && length <= OL_ANY_LENGTH; i++) {
        const OlMachineStep *step = &block->steps.items[i];
        for (; t < step->transfers_end && length <= OL_ANY_LENGTH; t++)
            length = OL_MAX(length, ol_transfer_length(&block->transfers.items[t]));
        if (length <= OL_ANY_LENGTH)
            length = OL_MAX(length, ol_step_length(step));
    }
    return length;
}

static unsigned loop_length(const OlMachine *machine, uint32_t rank)
{
    const OlMachineBlock *head = &machine->blocks[machine->order.items[rank]];
    unsigned length = 0;
    for (; rank < machine->order.count && length <= OL_ANY_LENGTH && !head->loop.calls; rank++) {
        const OlMachineBlock *block = &machine->blocks[machine->order.items[rank]];
        if (block->start > head->loop.end)
            break;
        unsigned first = block->cold ? 0 : first_length(block);
        length = OL_MAX(length, first);
    }
    return length;
}

/* Gives VL at the block's end. */
static unsigned set_block_lengths(OlMachine *machine, uint32_t at)
{
    OlMachineBlock *block = &machine->blocks[at];
    State state = {block->length, NULL};
    uint32_t next = 0;
    OL_EACH(step, block->steps) {
        for (; next < step->transfers_end; next++) {
            OlTransfer *transfer = &block->transfers.items[next];
            need(&state, ol_transfer_length(transfer), &transfer->set_length);
        }
        need(&state, ol_step_length(step), &step->set_length);
        if (step->kind == OL_MACHINE_CALL || step->kind == OL_MACHINE_STREAM)
            state = (State){0};
        if (step->kind != OL_MACHINE_JUMP)
            continue;
        /* A loop is promised an exact length, even of 1. */
        unsigned promised = machine->blocks[ol_successor(machine, at, 0)].length;
        if (promised && promised != state.length)
            state.length = *(state.open ? state.open : &step->set_length) = promised;
    }
    return state.length;
}

void ol_machine_set_lengths(OlMachine *machine)
{
    uint8_t *at_end = OL_NEW(machine->arena, uint8_t, machine->graph->count);
    for (uint32_t rank = 0; rank < machine->order.count; rank++)
        if (ol_is_loop_head(machine, machine->order.items[rank]))
            machine->blocks[machine->order.items[rank]].length = loop_length(machine, rank);
    OL_EACH(at, machine->order) {
        const OlIndexVec *ways_in = &machine->graph->nodes[*at].predecessors;
        if (ways_in->count && !ol_is_loop_head(machine, *at)) {
            uint8_t *length = &machine->blocks[*at].length;
            *length = at_end[ways_in->items[0]];
            OL_EACH(from, *ways_in)
                if (at_end[*from] != *length)
                    *length = 0;
        }
        at_end[*at] = set_block_lengths(machine, *at);
    }
}

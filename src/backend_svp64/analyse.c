/* Numbers the steps, and finds each word's uses, what is live into each block, and which loops are
 * short of registers. The time is linear in the size of the answers. */
#include "backend_svp64/machine.h"

/* Counts each word's uses in next or, given the list, enters them where next points. */
static void visit_uses(OlMachine *machine, uint32_t *next, uint32_t *list)
{
    OL_EACH(at, machine->order) {
        uint32_t position = machine->blocks[*at].start;
        OL_EACH(step, machine->blocks[*at].steps) {
            for (const OlMachineOperand *o = step->operands;
                 o < step->operands + step->operand_count; o++) {
                for (uint32_t i = 0; o->reads && i < o->count; i++) {
                    if (machine->words.items[o->reads[i]].constant)
                        continue;
                    uint32_t use = next[o->reads[i]]++;
                    if (list)
                        list[use] = position;
                }
            }
            position++;
        }
    }
}

static void list_uses(OlMachine *machine)
{
    /* The counts go in two places on, so that summing and then filling leaves each word's start. */
    uint32_t count = machine->words.count, *first = OL_NEW(machine->arena, uint32_t, count + 2);
    visit_uses(machine, first + 2, NULL);
    for (uint32_t i = 2; i < count + 2; i++)
        first[i] += first[i - 1];
    machine->uses = OL_NEW(machine->arena, uint32_t, first[count + 1]);
    visit_uses(machine, first + 1, machine->uses);
    machine->first_use = first;
}

/* Walks back from the blocks in pending to the word's definition. */
static void spread_liveness(OlMachine *machine, OlWord word, OlIndexVec *pending)
{
    while (pending->count) {
        uint32_t at = pending->items[--pending->count];
        OlIndexVec *live = &machine->blocks[at].live_in;
        if (at == machine->words.items[word].block ||
            (live->count && live->items[live->count - 1] == word))
            continue;
        OL_PUSH(machine->arena, *live, word);
        OL_EACH(from, machine->graph->nodes[at].predecessors)
            OL_PUSH(machine->arena, *pending, *from);
    }
}

/* Also counts, at each step, the words that die there without having left their block. */
static void find_liveness(OlMachine *machine, const uint32_t *block_at, uint32_t *deaths)
{
    OlIndexVec pending = {0};
    for (OlWord word = 0; word < machine->words.count; word++) {
        uint32_t first = machine->first_use[word], end = machine->first_use[word + 1];
        if (first == end)
            continue;
        if (block_at[machine->uses[end - 1]] == machine->words.items[word].block) {
            deaths[machine->uses[end - 1]]++;
            continue;
        }
        for (uint32_t use = first; use < end; use++)
            OL_PUSH(machine->arena, pending, block_at[machine->uses[use]]);
        spread_liveness(machine, word, &pending);
    }
}

static void add_to_loops(OlMachine *machine, uint32_t at, const uint32_t *deaths)
{
    const OlMachineBlock *block = &machine->blocks[at];
    uint32_t live = block->live_in.count + block->parameter_count, demand = live;
    uint32_t position = block->start;
    bool calls = false;
    OL_EACH(step, block->steps) {
        for (const OlMachineOperand *o = step->operands; o < step->operands + step->operand_count;
             o++)
            for (uint32_t i = 0; o->writes != OL_NONE && i < o->count; i++)
                live += ol_word_is_used(machine, o->writes + i);
        demand = OL_MAX(demand, live);
        live -= deaths[position++];
        calls |= step->kind == OL_MACHINE_CALL;
    }
    const OlNode *nodes = machine->graph->nodes;
    for (uint32_t loop = nodes[at].loop; loop != OL_NONE; loop = nodes[loop].outer) {
        OlMachineBlock *head = &machine->blocks[loop];
        head->loop.end = block->end;
        if (block->cold && !head->cold)
            continue;
        head->loop.demand = OL_MAX(head->loop.demand, demand);
        head->loop.calls |= calls;
    }
}

void ol_machine_analyse(OlMachine *machine)
{
    uint32_t steps = 0;
    OL_EACH(at, machine->order) {
        OlMachineBlock *block = &machine->blocks[*at];
        block->start = steps + 1;
        block->end = steps += block->steps.count;
    }
    uint32_t *block_at = OL_NEW(machine->arena, uint32_t, steps + 1);
    uint32_t *deaths = OL_NEW(machine->arena, uint32_t, steps + 1);
    OL_EACH(at, machine->order)
        for (uint32_t i = machine->blocks[*at].start; i <= machine->blocks[*at].end; i++)
            block_at[i] = *at;
    list_uses(machine);
    find_liveness(machine, block_at, deaths);
    OL_EACH(at, machine->order)
        if (machine->graph->nodes[*at].loop != OL_NONE)
            add_to_loops(machine, *at, deaths);
}

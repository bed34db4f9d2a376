/* Moves invariant instructions to the block before their loop, inner loops first.
 *
 * Each result that is moved stays live throughout the loop, so a loop takes only as many words as
 * its demand leaves room for. Cold blocks keep their code. A chain of carries moves whole or not at
 * all, so that no carry has to be saved. */
#include "lanes/liveness.h"
#include "lanes/transforms.h"

typedef struct {
    OlArena *arena;
    OlLaneFunction *function;
    const OlGraph *graph;
    OlLaneLiveness liveness;
    uint32_t *carry_uses;
    uint32_t head;
    uint32_t demand, limit;
} Hoister;

/* A definition dominates its uses, so one outside the loop comes before the head. */
static bool is_invariant(const Hoister *hoister, OlLane value)
{
    const OlNode *nodes = hoister->graph->nodes;
    return nodes[hoister->liveness.homes[value]].rank < nodes[hoister->head].rank;
}

static void move_out(Hoister *hoister, const OlLaneInstruction *instruction)
{
    uint32_t number = hoister->graph->nodes[hoister->head].dominator;
    OlLaneBlock *before = &hoister->function->blocks.items[number];
    OL_PUSH(hoister->arena, before->code, *ol_lane_terminator(before));
    before->code.items[before->code.count - 2] = *instruction;
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        hoister->liveness.homes[instruction->result + i] = number;
        hoister->demand += hoister->liveness.weights[instruction->result + i];
    }
}

static bool can_move(const Hoister *hoister, const OlLaneInstruction *instruction, OlLane carry)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i] != carry && !is_invariant(hoister, instruction->operands[i]))
            return false;
    }
    return ol_lane_is_movable(instruction);
}

/* How many instructions from this one on can move together: itself, and the users of its carry. */
static uint32_t movable_run(const Hoister *hoister, const OlLaneInstruction *first)
{
    uint32_t words = 0;
    OlLane carry = OL_NONE;
    for (const OlLaneInstruction *at = first; can_move(hoister, at, carry); at++) {
        for (uint32_t i = 0; i < at->result_count; i++)
            words += hoister->liveness.weights[at->result + i];
        if (words && hoister->demand + words > hoister->limit)
            return 0;
        if (carry != OL_NONE &&
            (!at->operand_count || at->operands[at->operand_count - 1] != carry))
            continue;
        carry = ol_lane_is_carry_row(at->op) ? at->result + 1 : OL_NONE;
        if (carry == OL_NONE || hoister->carry_uses[carry] == 0)
            return at - first + 1;
        if (hoister->carry_uses[carry] > 1)
            return 0;
    }
    return 0;
}

static void hoist_from_block(Hoister *hoister, OlLaneBlock *block)
{
    uint32_t kept = 0, moving = 0;
    OL_EACH(instruction, block->code) {
        moving = moving ? moving : movable_run(hoister, instruction);
        if (moving) {
            move_out(hoister, instruction);
            moving--;
        } else {
            block->code.items[kept++] = *instruction;
        }
    }
    block->code.count = kept;
}

static void count_carry_uses(Hoister *hoister)
{
    hoister->carry_uses = OL_NEW(hoister->arena, uint32_t, hoister->function->values.count);
    OL_EACH(block, hoister->function->blocks) {
        OL_EACH(instruction, block->code) {
            if (ol_lane_takes_carry(instruction->op))
                hoister->carry_uses[instruction->operands[instruction->operand_count - 1]]++;
        }
    }
}

void ol_lane_hoist(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function)
{
    const OlGraph *graph = ol_lane_graph(arena, function);
    OlIndexVec *members = OL_NEW(arena, OlIndexVec, graph->count), heads = {0};
    OL_EACH(block, graph->order) {
        uint32_t head = graph->nodes[*block].loop;
        if (head == *block)
            OL_PUSH(arena, heads, head);
        if (head != OL_NONE && !function->blocks.items[*block].cold)
            OL_PUSH(arena, members[head], *block);
    }
    if (!heads.count)
        return;
    Hoister hoister = {.arena = arena,
                       .function = function,
                       .graph = graph,
                       .liveness = ol_lane_liveness(arena, function, graph),
                       .limit = ol_lane_comfortable_demand(program)};
    count_carry_uses(&hoister);
    uint32_t *inner_demand = OL_NEW(arena, uint32_t, graph->count);
    while (heads.count) {
        hoister.head = heads.items[--heads.count];
        hoister.demand = inner_demand[hoister.head];
        OL_EACH(block, members[hoister.head])
            hoister.demand = OL_MAX(hoister.demand, hoister.liveness.blocks[*block].demand);
        OL_EACH(block, members[hoister.head])
            hoist_from_block(&hoister, &function->blocks.items[*block]);
        uint32_t outer = graph->nodes[hoister.head].outer;
        if (outer != OL_NONE)
            inner_demand[outer] = OL_MAX(inner_demand[outer], hoister.demand);
    }
}

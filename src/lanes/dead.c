/* Which words of which values matter, and the removal of code that gives none of them.
 *
 * Need flows backwards from effects, through instructions and along jumps, so a value that only
 * feeds itself round a loop is dead. Need is a count of low words: most operations can give their
 * low words from the low words of their operands, which lets folding trim them. */
#include "lanes/transforms.h"

static uint32_t length_of(const OlLaneNeeds *needs, OlLane value)
{
    return needs->function->values.items[value].length;
}

static bool runs_upwards(OlLaneOp op)
{
    return ol_lane_is_row(op) && op != OL_LANE_DIV_ROW && op != OL_LANE_SHR_ROW;
}

/* Whether the instruction can be made with a shorter first result. */
static bool can_trim(const OlLaneNeeds *needs, const OlLaneInstruction *instruction)
{
    OlLaneOp op = instruction->op;
    if (!needs->trims)
        return false;
    if (runs_upwards(op))
        return !needs->words[instruction->result + 1];
    return op <= OL_LANE_POPCOUNT || op == OL_LANE_SELECT || op == OL_LANE_LOAD;
}

bool ol_lane_is_needed(const OlLaneNeeds *needs, const OlLaneInstruction *instruction)
{
    bool needed = ol_lane_ops[instruction->op].effect > OL_LANE_READS;
    for (uint32_t i = 0; i < instruction->result_count; i++)
        needed |= needs->words[instruction->result + i] != 0;
    return needed;
}

void ol_lane_words_read(const OlLaneNeeds *needs, const OlLaneInstruction *instruction,
                        uint32_t *words)
{
    OlLaneOp op = instruction->op;
    uint32_t left = UINT32_MAX;
    if (op != OL_LANE_TO_INDEX && can_trim(needs, instruction))
        left =
            needs->words[instruction->result] + (op == OL_LANE_SLICE ? instruction->immediate : 0);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (op == OL_LANE_JUMP)
            left = needs->words[needs->function->blocks.items[instruction->targets[0]]
                                    .parameters.items[i]];
        words[i] = OL_MIN(left, length_of(needs, instruction->operands[i]));
        if (op == OL_LANE_CONCAT)
            left -= words[i];
    }
}

/* Gives whether any need grew. */
static bool visit_block(OlArena *arena, OlLaneNeeds *needs, const OlLaneBlock *block,
                        OlIndexVec *read)
{
    bool grew = false;
    for (uint32_t position = block->code.count; position--;) {
        const OlLaneInstruction *instruction = &block->code.items[position];
        if (!ol_lane_is_needed(needs, instruction))
            continue;
        if (instruction->result_count && !can_trim(needs, instruction))
            needs->words[instruction->result] = length_of(needs, instruction->result);
        while (read->count < instruction->operand_count)
            OL_PUSH(arena, *read, 0);
        ol_lane_words_read(needs, instruction, read->items);
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            uint32_t *words = &needs->words[instruction->operands[i]];
            grew |= read->items[i] > *words;
            *words = OL_MAX(*words, read->items[i]);
        }
    }
    return grew;
}

OlLaneNeeds ol_lane_needs(OlArena *arena, const OlLaneFunction *function, const OlGraph *graph,
                          bool trims)
{
    OlLaneNeeds needs = {function, OL_NEW(arena, uint32_t, function->values.count), trims};
    OlIndexVec read = {0};
    /* Going backwards, only what crosses a back edge can call for another round. */
    for (bool again = true; again;) {
        for (uint32_t rank = graph->order.count; rank--;)
            visit_block(arena, &needs, &function->blocks.items[graph->order.items[rank]], &read);
        again = false;
        for (uint32_t number = 0; number < function->blocks.count; number++) {
            const OlLaneBlock *block = &function->blocks.items[number];
            const OlLaneInstruction *last = ol_lane_terminator(block);
            if (last->op == OL_LANE_JUMP && ol_graph_is_back_edge(graph, number, last->targets[0]))
                again |= visit_block(arena, &needs, block, &read);
        }
    }
    return needs;
}

static void drop_arguments(const OlLaneNeeds *needs, OlLaneInstruction *jump)
{
    const OlIndexVec *parameters = &needs->function->blocks.items[jump->targets[0]].parameters;
    jump->operand_count = 0;
    for (uint32_t i = 0; i < parameters->count; i++) {
        if (needs->words[parameters->items[i]])
            jump->operands[jump->operand_count++] = jump->operands[i];
    }
}

void ol_lane_remove_dead(OlArena *arena, OlLaneProgram *, OlLaneFunction *function)
{
    OlLaneNeeds needs = ol_lane_needs(arena, function, ol_lane_graph(arena, function), false);
    OL_EACH(block, function->blocks) {
        uint32_t kept = 0;
        OL_EACH(instruction, block->code) {
            if (instruction->op == OL_LANE_JUMP)
                drop_arguments(&needs, instruction);
            if (ol_lane_is_needed(&needs, instruction))
                block->code.items[kept++] = *instruction;
        }
        block->code.count = kept;
    }
    for (uint32_t number = 1; number < function->blocks.count; number++) {
        OlIndexVec *parameters = &function->blocks.items[number].parameters;
        uint32_t kept = 0;
        OL_EACH(parameter, *parameters) {
            if (needs.words[*parameter])
                parameters->items[kept++] = *parameter;
        }
        parameters->count = kept;
    }
}

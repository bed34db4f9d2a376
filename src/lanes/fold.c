/* Folding: rebuilds a function through the builder, whose rules then apply with all in view.
 *
 * Blocks are visited in reverse postorder, and forward edges wait as open paths, so a block that
 * loses all its ways in is never built, one with a single way in continues its predecessor, and a
 * parameter that always gets one value disappears. A loop's parameters must be settled before its
 * back edges are seen, so the trivial ones are found beforehand. Each loop gets a single entry.
 * Only the words that matter are rebuilt, which trims rows whose high words nothing reads. */
#include "lanes/builder.h"
#include "lanes/transforms.h"

typedef struct {
    OlArena *arena;
    OlLaneBuilder *b;
    const OlLaneFunction *old;
    const OlGraph *graph;
    OlLaneNeeds needs;
    OlLane *same_as;  /* for a trivial parameter, the one value that it gets; else OL_NONE */
    OlLane *rebuilt;  /* the new value for each old one, which may be shorter */
    OlLaneJoin *ways; /* the paths into each old block */
    uint32_t *heads;  /* the new block for each old loop head */
    OlIndexVec operands;
} Folder;

static OlLane resolve(const Folder *folder, OlLane value)
{
    while (folder->same_as[value] != OL_NONE)
        value = folder->same_as[value];
    return value;
}

/* The one value other than itself that a parameter gets, or OL_NONE. */
static OlLane only_argument(const Folder *folder, uint32_t block, uint32_t i)
{
    OlLane parameter = folder->old->blocks.items[block].parameters.items[i], only = OL_NONE;
    OL_EACH(from, folder->graph->nodes[block].predecessors) {
        const OlLaneInstruction *jump = ol_lane_terminator(&folder->old->blocks.items[*from]);
        OlLane argument = resolve(folder, jump->operands[i]);
        if (argument == parameter)
            continue;
        if (only != OL_NONE && only != argument)
            return OL_NONE;
        only = argument;
    }
    return only;
}

static void find_trivial_parameters(Folder *folder)
{
    for (bool found = true; found;) {
        found = false;
        OL_EACH(block, folder->graph->order) {
            const OlIndexVec *parameters = &folder->old->blocks.items[*block].parameters;
            for (uint32_t i = 0; i < parameters->count; i++) {
                OlLane *same = &folder->same_as[parameters->items[i]];
                if (*same == OL_NONE) {
                    *same = only_argument(folder, *block, i);
                    found |= *same != OL_NONE;
                }
            }
        }
    }
}

/* The new operands, cut to the words that are read; OL_NONE where none is. */
static OlLane *rebuild_operands(Folder *folder, const OlLaneInstruction *instruction)
{
    while (folder->operands.count < instruction->operand_count)
        OL_PUSH(folder->arena, folder->operands, 0);
    uint32_t *operands = folder->operands.items;
    ol_lane_words_read(&folder->needs, instruction, operands);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        OlLane value = folder->rebuilt[instruction->operands[i]];
        uint32_t words = operands[i];
        bool whole = words && (instruction->op == OL_LANE_SLICE ||
                               words == ol_lane_length(folder->b, value));
        operands[i] = whole ? value : ol_lane_slice(folder->b, value, 0, words);
    }
    return operands;
}

static void jump_to_head(Folder *folder, uint32_t target, OlLane *arguments)
{
    const OlIndexVec *parameters = &folder->old->blocks.items[target].parameters;
    uint32_t count = 0;
    for (uint32_t i = 0; i < parameters->count; i++) {
        if (arguments[i] != OL_NONE && folder->same_as[parameters->items[i]] == OL_NONE)
            arguments[count++] = arguments[i];
    }
    ol_lane_jump(folder->b, folder->heads[target], arguments, count);
}

static uint32_t new_block(Folder *folder, uint32_t old)
{
    uint32_t block = ol_lane_block(folder->b, false);
    folder->b->function->blocks.items[block].cold = folder->ways[old].cold;
    return block;
}

static void rebuild_branch(Folder *folder, const OlLaneInstruction *branch)
{
    OlLaneBuilder *b = folder->b;
    OlLaneTest test = {branch->condition, branch->operands[0], branch->operands[1]};
    bool holds = ol_lane_always(b, test, true);
    if (holds || ol_lane_always(b, test, false)) {
        ol_lane_add_path(b, &folder->ways[branch->targets[!holds]], NULL);
        return;
    }
    uint32_t arms[] = {new_block(folder, branch->targets[0]),
                       new_block(folder, branch->targets[1])};
    ol_lane_branch(b, test, arms[0], arms[1]);
    for (uint32_t i = 0; i < 2; i++) {
        ol_lane_enter(b, arms[i]);
        ol_lane_add_path(b, &folder->ways[branch->targets[i]], NULL);
    }
}

static void rebuild_operation(Folder *folder, OlLaneInstruction instruction)
{
    OlLane *results = &folder->rebuilt[instruction.result];
    const OlLaneType *types = folder->old->values.items + instruction.result;
    OlLaneType trimmed[2];
    if (instruction.result_count && instruction.op != OL_LANE_CALL) {
        trimmed[0] = (OlLaneType){types->kind, folder->needs.words[instruction.result]};
        trimmed[1] = types[instruction.result_count - 1];
        types = trimmed;
    }
    while (instruction.operand_count &&
           instruction.operands[instruction.operand_count - 1] == OL_NONE)
        instruction.operand_count--;
    ol_lane_add(folder->b, instruction, types, results);
}

static void rebuild_instruction(Folder *folder, uint32_t block, OlLaneInstruction instruction)
{
    folder->b->origin = instruction.origin;
    instruction.operands = rebuild_operands(folder, &instruction);
    if (instruction.op == OL_LANE_BRANCH)
        rebuild_branch(folder, &instruction);
    else if (instruction.op != OL_LANE_JUMP)
        rebuild_operation(folder, instruction);
    else if (ol_graph_is_back_edge(folder->graph, block, instruction.targets[0]))
        jump_to_head(folder, instruction.targets[0], instruction.operands);
    else
        ol_lane_add_path(folder->b, &folder->ways[instruction.targets[0]], instruction.operands);
}

static void begin_loop(Folder *folder, uint32_t number, OlLane *values)
{
    const OlIndexVec *parameters = &folder->old->blocks.items[number].parameters;
    uint32_t head = folder->heads[number] = new_block(folder, number);
    for (uint32_t i = 0; i < parameters->count; i++) {
        OlLane parameter = parameters->items[i];
        if (values[i] != OL_NONE && folder->same_as[parameter] == OL_NONE)
            folder->rebuilt[parameter] =
                ol_lane_parameter(folder->b, head, ol_lane_type(folder->b, values[i]));
    }
    jump_to_head(folder, number, values);
    ol_lane_enter(folder->b, head);
}

static void rebuild_block(Folder *folder, uint32_t number)
{
    OlLaneBuilder *b = folder->b;
    const OlLaneBlock *block = &folder->old->blocks.items[number];
    OlLane *values = OL_NEW(folder->arena, OlLane, block->parameters.count);
    if (number && !ol_lane_merge_paths(b, &folder->ways[number], values))
        return;
    for (uint32_t i = 0; i < block->parameters.count; i++) {
        OlLane parameter = block->parameters.items[i];
        folder->rebuilt[parameter] =
            number ? values[i] : ol_lane_parameter(b, 0, folder->old->values.items[parameter]);
    }
    OlLaneBlock *current = &b->function->blocks.items[b->block];
    current->cold |= block->cold && !current->code.count;
    if (folder->graph->nodes[number].loop == number)
        begin_loop(folder, number, values);
    OL_EACH(instruction, block->code) {
        if (ol_lane_is_needed(&folder->needs, instruction))
            rebuild_instruction(folder, number, *instruction);
    }
}

void ol_lane_fold(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function)
{
    const OlLaneFunction old = *function;
    Folder folder = {.arena = arena,
                     .old = &old,
                     .graph = ol_lane_graph(arena, &old),
                     .same_as = OL_NEW(arena, OlLane, old.values.count),
                     .rebuilt = OL_NEW(arena, OlLane, old.values.count + 1),
                     .ways = OL_NEW(arena, OlLaneJoin, old.blocks.count),
                     .heads = OL_NEW(arena, uint32_t, old.blocks.count)};
    folder.needs = ol_lane_needs(arena, &old, folder.graph, true);
    for (OlLane value = 0; value < old.values.count; value++)
        folder.same_as[value] = folder.rebuilt[value] = OL_NONE;
    for (uint32_t block = 0; block < old.blocks.count; block++)
        folder.ways[block] = (OlLaneJoin){.count = old.blocks.items[block].parameters.count,
                                          .cold = old.blocks.items[block].cold};
    find_trivial_parameters(&folder);
    folder.b = ol_lane_begin_again(arena, program, function);
    OL_EACH(block, folder.graph->order)
        rebuild_block(&folder, *block);
    ol_lane_finish(folder.b);
}

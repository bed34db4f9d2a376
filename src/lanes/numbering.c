/* Value numbering: drops an instruction when an equal one dominates it.
 *
 * The table keeps the latest of each set of equal instructions, in reverse postorder. A repeated
 * check goes too, whatever its code, since the first would have declined. A row whose carry is used
 * stays, because a carry is dearer to keep than to make again. */
#include "lanes/transforms.h"

#include <string.h>

typedef struct {
    const OlLaneInstruction *instruction;
    uint32_t block, hash;
} Entry;

typedef struct {
    OlLaneFunction *function;
    const OlGraph *graph;
    OlLane *leaders;
    uint64_t *used;
    Entry *table;
    uint32_t mask;
} Numbering;

static OlLaneType result_type(const Numbering *numbering, const OlLaneInstruction *instruction)
{
    return instruction->result_count ? numbering->function->values.items[instruction->result]
                                     : OL_WORDS_TYPE(0);
}

static uint32_t significant_immediate(const OlLaneInstruction *instruction)
{
    return ol_lane_ops[instruction->op].effect == OL_LANE_HALTS ? 0 : instruction->immediate;
}

static uint64_t mix(uint64_t hash, uint64_t item)
{
    hash = (hash ^ item) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static uint32_t hash_of(const Numbering *numbering, const OlLaneInstruction *instruction)
{
    uint32_t length = result_type(numbering, instruction).length;
    uint64_t hash =
        mix(instruction->op << 16 | length, (uint64_t)significant_immediate(instruction) << 32);
    /* A sum, so that the order of operands does not matter. */
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        hash += mix(1, instruction->operands[i]);
    for (uint32_t i = 0; instruction->data && i < length; i++)
        hash = mix(hash, instruction->data[i]);
    return hash;
}

static bool are_equal(const Numbering *numbering, const OlLaneInstruction *a,
                      const OlLaneInstruction *b)
{
    OlLaneType type = result_type(numbering, a);
    if (a->op != b->op || a->condition != b->condition || a->area != b->area ||
        a->operand_count != b->operand_count ||
        significant_immediate(a) != significant_immediate(b) ||
        !ol_lane_same_type(type, result_type(numbering, b)))
        return false;
    if (a->op == OL_LANE_CONST)
        return memcmp(a->data, b->data, type.length * sizeof *a->data) == 0;
    bool swapped = ol_lane_commutes(a->op) && a->operands[0] != b->operands[0];
    for (uint32_t i = 0; i < a->operand_count; i++) {
        if (a->operands[i] != b->operands[i < 2 ? i ^ swapped : i])
            return false;
    }
    return true;
}

/* Gives whether the instruction is still needed. */
static bool number_instruction(Numbering *numbering, uint32_t block,
                               const OlLaneInstruction *instruction)
{
    if (!ol_lane_is_movable(instruction) && ol_lane_ops[instruction->op].effect != OL_LANE_HALTS)
        return true;
    uint32_t hash = hash_of(numbering, instruction);
    Entry *entry = &numbering->table[hash & numbering->mask];
    for (uint32_t at = hash; entry->instruction;
         entry = &numbering->table[++at & numbering->mask]) {
        if (entry->hash == hash && are_equal(numbering, entry->instruction, instruction))
            break;
    }
    if (!entry->instruction || !ol_graph_dominates(numbering->graph, entry->block, block)) {
        *entry = (Entry){instruction, block, hash};
        return true;
    }
    if (ol_lane_is_carry_row(instruction->op) &&
        ol_bits_has(numbering->used, instruction->result + 1))
        return true;
    for (uint32_t i = 0; i < instruction->result_count; i++)
        numbering->leaders[instruction->result + i] = entry->instruction->result + i;
    return false;
}

static void number_block(Numbering *numbering, uint32_t number)
{
    OlLaneBlock *block = &numbering->function->blocks.items[number];
    uint32_t kept = 0;
    OL_EACH(instruction, block->code) {
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            instruction->operands[i] = numbering->leaders[instruction->operands[i]];
        block->code.items[kept] = *instruction;
        kept += number_instruction(numbering, number, &block->code.items[kept]);
    }
    block->code.count = kept;
}

void ol_lane_number_values(OlArena *arena, OlLaneProgram *, OlLaneFunction *function)
{
    Numbering numbering = {.function = function,
                           .graph = ol_lane_graph(arena, function),
                           .leaders = OL_NEW(arena, OlLane, function->values.count),
                           .used = ol_bits_new(arena, function->values.count)};
    uint32_t count = 0;
    OL_EACH(block, function->blocks) {
        count += block->code.count;
        OL_EACH(instruction, block->code) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                ol_bits_add(numbering.used, instruction->operands[i]);
        }
    }
    while (numbering.mask < count + count / 4)
        numbering.mask = 2 * numbering.mask + 1;
    numbering.table = OL_NEW(arena, Entry, numbering.mask + 1);
    for (OlLane value = 0; value < function->values.count; value++)
        numbering.leaders[value] = value;
    OL_EACH(block, numbering.graph->order)
        number_block(&numbering, *block);
}

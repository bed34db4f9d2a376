/* Words, operands and steps for instruction selection, and the allocation of CA.
 *
 * CA is allocated during selection because nothing that is added later touches it. A carry stays in
 * CA until another step needs that, and is saved to a register only if it still has readers then.
 */
#include "backend_svp64/selector.h"

#include <string.h>

static OlWord new_words(OlSelector *s, uint32_t count, bool floating)
{
    OlWord first = s->machine->words.count;
    OlWordInfo info = {.block = s->block, .first = first, .count = count, .floating = floating};
    for (uint32_t i = 0; i < count; i++)
        OL_PUSH(s->arena, s->machine->words, info);
    return first;
}

const OlWord *ol_list_words(OlSelector *s, OlWord first, uint32_t count)
{
    OlWord *words = OL_NEW(s->arena, OlWord, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = first + i;
    return words;
}

const OlWord *ol_constant_word(OlSelector *s, uint64_t bits, bool floating)
{
    uint32_t at = (bits ^ bits >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32 & s->constant_mask;
    for (; s->constants[at]; at = (at + 1) & s->constant_mask) {
        const OlWordInfo *info = &s->machine->words.items[*s->constants[at]];
        if (info->bits == bits && info->floating == floating)
            return s->constants[at];
    }
    OlWord word = new_words(s, 1, floating);
    s->machine->words.items[word].constant = true;
    s->machine->words.items[word].bits = bits;
    return s->constants[at] = ol_list_words(s, word, 1);
}

OlMachineOperand ol_constant_operand(OlSelector *s, uint64_t bits)
{
    return ol_reading(ol_constant_word(s, bits, false), 1);
}

OlMachineOperand ol_temporary(OlSelector *s, uint32_t count, bool floating)
{
    return (OlMachineOperand){.writes = new_words(s, count, floating), .count = count};
}

OlMachineOperand ol_output(OlSelector *s, OlLane value)
{
    OlLaneType type = s->function->values.items[value];
    OlMachineOperand operand = ol_temporary(s, type.length, type.kind == OL_LANE_FLOAT);
    s->values[value].words = ol_list_words(s, operand.writes, type.length);
    return operand;
}

OlMachineOperand ol_read_back(OlSelector *s, OlMachineOperand written)
{
    return ol_reading(ol_list_words(s, written.writes, written.count), written.count);
}

OlMachineOperand ol_input(const OlSelector *s, OlLane value)
{
    return ol_reading(s->values[value].words, s->function->values.items[value].length);
}

OlMachineOperand ol_broadcast(const OlSelector *s, OlLane value)
{
    OlMachineOperand operand = ol_input(s, value);
    for (uint32_t i = 1; i < operand.count; i++)
        if (operand.reads[i] != operand.reads[0])
            return operand;
    return ol_reading(operand.reads, 1);
}

bool ol_is_known(const OlSelector *s, OlMachineOperand operand, uint64_t *bits)
{
    const OlWordInfo *info = &s->machine->words.items[operand.reads[0]];
    *bits = info->bits;
    return operand.count == 1 && info->constant;
}

OlMachineOperand ol_all_inputs(OlSelector *s, const OlLaneInstruction *in)
{
    uint32_t count = 0;
    for (uint32_t k = 0; k < in->operand_count; k++)
        count += ol_input(s, in->operands[k]).count;
    OlWord *words = OL_NEW(s->arena, OlWord, count), *next = words;
    for (uint32_t k = 0; k < in->operand_count; k++) {
        OlMachineOperand part = ol_input(s, in->operands[k]);
        next = mempcpy(next, part.reads, part.count * sizeof *words);
    }
    return ol_reading(words, count);
}

OlMachineOperand ol_all_outputs(OlSelector *s, const OlLane *values, uint32_t count)
{
    OlMachineOperand all = {.writes = s->machine->words.count};
    for (uint32_t i = 0; i < count; i++)
        all.count += ol_output(s, values[i]).count;
    return all;
}

OlMachineStep *ol_add_step(OlSelector *s, OlMachineStepKind kind, const OlMachineOperand *operands,
                           size_t count)
{
    OlMachineBlock *block = &s->machine->blocks[s->block];
    OL_PUSH(s->arena, block->steps,
            (OlMachineStep){.operands = OL_COPY(s->arena, operands, count),
                            .operand_count = count,
                            .kind = kind,
                            .length = 1,
                            .carry_in = OL_NONE,
                            .carry_out = OL_NONE});
    return ol_last_step(block);
}

OlMachineStep *ol_add_op(OlSelector *s, OlSvOp op, const OlMachineOperand *operands, size_t count)
{
    uint32_t flags = ol_sv_table[op].flags;
    OlWord carry_in = op != OL_SV_MCRXRX && (flags & OL_SV_CA_IN) ? s->carry : OL_NONE;
    if (flags & OL_SV_CA_OUT)
        ol_release_carry(s);
    OlMachineStep *step = ol_add_step(s, OL_MACHINE_PLAIN, operands, count);
    step->op = op;
    step->carry_in = carry_in;
    for (size_t k = 0; k < count; k++)
        step->length = OL_MAX(step->length, operands[k].count);
    return step;
}

void ol_save_carry(OlSelector *s)
{
    s->unsaved = NULL;
    OlMachineOperand saved = {.writes = s->carry, .count = 1};
    OL_EMIT(s, OL_SV_ADDZE, saved, ol_constant_operand(s, 0));
}

void ol_release_carry(OlSelector *s)
{
    if (s->unsaved && s->unsaved->readers)
        ol_save_carry(s);
    s->unsaved = NULL;
    s->carry = OL_NONE;
}

void ol_load_carry(OlSelector *s, const OlWord *carry)
{
    if (s->unsaved && s->unsaved->readers)
        ol_save_carry(s);
    if (s->carry == *carry)
        return;
    OlMachineOperand scratch = ol_number(OL_REG_SCRATCH), any = ol_number(OL_REG_CONSTANTS);
    uint64_t set;
    OlMachineStep *step =
        !ol_is_known(s, ol_reading(carry, 1), &set)
            ? OL_EMIT(s, OL_SV_ADDIC, scratch, ol_reading(carry, 1), ol_number(-1))
        : set ? OL_EMIT(s, OL_SV_SUBFC, scratch, any, any)
              : OL_EMIT(s, OL_SV_ADDIC, scratch, any, ol_number(0));
    step->carry_out = s->carry = *carry;
}

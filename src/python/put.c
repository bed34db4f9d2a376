/* The builder as the translator uses it: silent where control cannot reach. */
#include "python/translator.h"

#include "python/values.h"

uint32_t ol_fresh_register(OlTranslator *translator)
{
    return translator->reachable ? ol_build_register(translator->builder, NULL) : OL_NONE;
}

uint32_t ol_put(OlTranslator *translator, OlInstruction instruction)
{
    if (!translator->reachable)
        return OL_NONE;
    if (!ol_ops[instruction.op].writes)
        instruction.result = OL_NONE;
    else if (instruction.result == OL_NONE)
        instruction.result = ol_fresh_register(translator);
    ol_build(translator->builder, instruction);
    translator->reachable = !ol_ops[instruction.op].ends_block;
    return instruction.result;
}

uint32_t ol_put_many(OlTranslator *translator, OlOp op, uint32_t result, const uint32_t *operands,
                     uint32_t count)
{
    return ol_put(
        translator,
        (OlInstruction){.op = op, .result = result, .operand_count = count, .operands = operands});
}

uint32_t ol_put_unary(OlTranslator *translator, OlOp op, uint32_t result, uint32_t a)
{
    return ol_put_many(translator, op, result, &a, 1);
}

uint32_t ol_put_binary(OlTranslator *translator, OlOp op, uint32_t result, uint32_t a, uint32_t b)
{
    return ol_put_many(translator, op, result, (uint32_t[]){a, b}, 2);
}

uint32_t ol_put_constant(OlTranslator *translator, uint32_t result, OlValue value)
{
    if (result == OL_NONE)
        result = ol_fresh_register(translator);
    if (translator->reachable)
        ol_build_constant(translator->builder, result, value);
    ol_value_release(value);
    return result;
}

uint32_t ol_put_word(OlTranslator *translator, int64_t word)
{
    return ol_put_constant(translator, OL_NONE, ol_value_word(word));
}

uint32_t ol_put_object(OlTranslator *translator, const OlNode *at, uint32_t result,
                       PyObject *object)
{
    OlValue value = ol_value_from_python(NULL, object);
    if (value.type == OL_VALUE_FOREIGN)
        return ol_put_fail(translator, at, OL_REASON_VALUE);
    result = ol_put_constant(translator, result, value);
    ol_keep(translator, object);
    return result;
}

uint32_t ol_put_fail(OlTranslator *translator, const OlNode *at, OlReason reason)
{
    return ol_put(translator,
                  (OlInstruction){.op = OL_OP_FAIL, .line = at->line, .immediates = {reason}});
}

static uint32_t use_label(OlTranslator *translator, OlLazyLabel *label)
{
    if (!label->number)
        label->number = ol_build_label(translator->builder) + 1;
    return label->number - 1;
}

void ol_put_jump(OlTranslator *translator, OlLazyLabel *label)
{
    if (translator->reachable)
        ol_put(translator,
               (OlInstruction){.op = OL_OP_JUMP, .immediates = {use_label(translator, label)}});
}

void ol_put_branch(OlTranslator *translator, uint32_t condition, OlLazyLabel *if_true,
                   OlLazyLabel *if_false)
{
    if (translator->reachable)
        ol_put(translator, (OlInstruction){.op = OL_OP_BRANCH,
                                           .operand_count = 1,
                                           .operands = &condition,
                                           .immediates = {use_label(translator, if_true),
                                                          use_label(translator, if_false)}});
}

void ol_put_label(OlTranslator *translator, OlLazyLabel *label)
{
    translator->reachable |= label->number != 0;
    if (translator->reachable)
        ol_build_place(translator->builder, use_label(translator, label));
}

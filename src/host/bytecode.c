/* The table of operations, and the verifier that every module passes before it is used. */
#include "host/bytecode.h"

#include <stdlib.h>
#include <string.h>

const OlOpInfo ol_ops[OL_OP_COUNT] = {
#define X(id, name, writes, operands, immediates, ends) \
    {name, writes, operands, OL_IMM_##immediates, ends},
    OL_OPS(X)
#undef X
};

void ol_module_free(OlModule *module)
{
    if (!module)
        return;
    OL_EACH(constant, module->constants)
        ol_value_release(*constant);
    ol_arena_free(&module->arena);
    free(module);
}

uint32_t ol_module_find(const OlModule *module, const char *name)
{
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (strcmp(module->functions.items[i]->name, name) == 0)
            return i;
    return OL_NONE;
}

static const char *immediate_fault(const OlModule *module, const OlFunction *function,
                                   const OlInstruction *instruction)
{
    uint32_t first = instruction->immediates[0], second = instruction->immediates[1];
    switch (ol_ops[instruction->op].immediates) {
    case OL_IMM_CONSTANT:
        return first < module->constants.count ? NULL : "no such constant";
    case OL_IMM_GLOBAL:
        return first < module->globals.count ? NULL : "no such global";
    case OL_IMM_FUNCTION:
        if (first >= module->functions.count)
            return "no such function";
        return instruction->operand_count == module->functions.items[first]->parameter_count
                   ? NULL
                   : "the arguments do not match the callee's parameters";
    case OL_IMM_REASON:
        return first != OL_REASON_NONE && first < OL_REASON_COUNT ? NULL : "no such reason";
    case OL_IMM_TARGET:
        return first < function->code.count ? NULL : "a target past the function's end";
    case OL_IMM_TARGETS:
        return OL_MAX(first, second) < function->code.count ? NULL
                                                            : "a target past the function's end";
    default:
        return NULL;
    }
}

static const char *instruction_fault(const OlModule *module, const OlFunction *function,
                                     const OlInstruction *instruction)
{
    if ((unsigned)instruction->op >= OL_OP_COUNT)
        return "no such operation";
    const OlOpInfo *info = &ol_ops[instruction->op];
    uint32_t registers = function->register_names.count;
    if (info->writes ? instruction->result >= registers : instruction->result != OL_NONE)
        return info->writes ? "no such result register" : "a result where there can be none";
    if (info->operands != OL_ANY_COUNT && instruction->operand_count != (uint32_t)info->operands)
        return "the wrong number of operands";
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i] >= registers)
            return "no such operand register";
    return immediate_fault(module, function, instruction);
}

static bool verify_function(const OlModule *module, const OlFunction *function, OlError *error)
{
    uint32_t count = function->code.count;
    if (function->register_names.count > OL_MAX_REGISTERS || count > OL_MAX_CODE)
        return ol_fail(error, OL_ERROR_LIMIT, "%s has more than %d registers or %d instructions",
                       function->name, OL_MAX_REGISTERS, OL_MAX_CODE);
    if (function->parameter_count > function->register_names.count)
        return ol_fail_at(error, function->line, 0, "%s has more parameters than registers",
                          function->name);
    for (uint32_t at = 0; at < count; at++) {
        const OlInstruction *instruction = &function->code.items[at];
        const char *fault = instruction_fault(module, function, instruction);
        if (fault)
            return ol_fail_at(error, instruction->line, 0, "%s, instruction %u: %s", function->name,
                              at, fault);
    }
    if (count == 0 || !ol_ops[function->code.items[count - 1].op].ends_block)
        return ol_fail_at(error, function->line, 0, "%s runs off its end", function->name);
    return true;
}

bool ol_module_verify(const OlModule *module, OlError *error)
{
    OL_EACH(constant, module->constants) {
        if (constant->type < OL_VALUE_NONE)
            return ol_fail(error, OL_ERROR_INPUT, "a constant has no value");
        if (ol_value_depth(*constant) > OL_MAX_TUPLE_DEPTH)
            return ol_fail(error, OL_ERROR_LIMIT, "a constant nests more than %d tuples",
                           OL_MAX_TUPLE_DEPTH);
        if (ol_value_holds_list(*constant))
            return ol_fail(error, OL_ERROR_INPUT, "a constant cannot hold a list");
    }
    OL_EACH(function, module->functions)
        if (!verify_function(module, *function, error))
            return false;
    return true;
}

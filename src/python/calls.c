/* Calls to bytecode: builtins become operations, and Python functions have their arguments bound
 * here, at the call. */
#include "python/translator.h"

#include <string.h>

typedef struct {
    OlTranslator *translator;
    const OlNode *node;
    OlOp op;
    const uint32_t *arguments;
    uint32_t count, result;
} Call;

static uint32_t operate(const Call *call)
{
    return ol_put_many(call->translator, call->op, call->result, call->arguments, call->count);
}

static uint32_t fold(const Call *call)
{
    uint32_t total = call->arguments[0];
    for (uint32_t i = 1; i < call->count; i++)
        total =
            ol_put_binary(call->translator, call->op, i + 1 == call->count ? call->result : OL_NONE,
                          total, call->arguments[i]);
    return total;
}

static uint32_t reduce(const Call *call)
{
    return ol_translate_reduction(call->translator, call->op, OL_CHILD(call->node, args),
                                  call->result);
}

static uint32_t divide(const Call *call)
{
    uint32_t parts[2];
    parts[0] = ol_put_many(call->translator, OL_OP_FLOORDIV, OL_NONE, call->arguments, 2);
    parts[1] = ol_put_many(call->translator, OL_OP_MOD, OL_NONE, call->arguments, 2);
    return ol_put_many(call->translator, OL_OP_TUPLE, call->result, parts, 2);
}

/* int(), float() and bool() are what they are of zero, and gcd(a) is gcd(a, 0). */
static uint32_t pad_with_zeros(const Call *call)
{
    uint32_t zero = ol_put_word(call->translator, 0);
    uint32_t operands[2] = {call->count ? call->arguments[0] : zero, zero};
    return ol_put_many(call->translator, call->op, call->result, operands,
                       ol_ops[call->op].operands);
}

static const struct Builtin {
    const char *module, *name;
    uint32_t fewest, most; /* arguments */
    uint32_t (*translate)(const Call *call);
    OlOp op;
} builtins[] = {
    {"builtins", "abs", 1, 1, operate, OL_OP_ABS},
    {"builtins", "all", 1, 1, reduce, OL_OP_AND},
    {"builtins", "any", 1, 1, reduce, OL_OP_OR},
    {"builtins", "bool", 0, 1, pad_with_zeros, OL_OP_BOOL},
    {"builtins", "divmod", 2, 2, divide, OL_OP_TUPLE},
    {"builtins", "float", 0, 1, pad_with_zeros, OL_OP_FLOAT},
    {"builtins", "int", 0, 1, pad_with_zeros, OL_OP_INT},
    {"builtins", "len", 1, 1, operate, OL_OP_LEN},
    {"builtins", "list", 1, 1, reduce, OL_OP_APPEND},
    {"builtins", "max", 1, 1, reduce, OL_OP_MAX},
    {"builtins", "max", 2, UINT32_MAX, fold, OL_OP_MAX},
    {"builtins", "min", 1, 1, reduce, OL_OP_MIN},
    {"builtins", "min", 2, UINT32_MAX, fold, OL_OP_MIN},
    {"builtins", "pow", 2, 2, operate, OL_OP_POW},
    {"builtins", "pow", 3, 3, operate, OL_OP_POWMOD},
    {"builtins", "sum", 1, 1, reduce, OL_OP_ADD},
    {"math", "ceil", 1, 1, operate, OL_OP_CEIL},
    {"math", "floor", 1, 1, operate, OL_OP_FLOOR},
    {"math", "gcd", 0, 1, pad_with_zeros, OL_OP_GCD},
    {"math", "gcd", 2, UINT32_MAX, fold, OL_OP_GCD},
    {"math", "isqrt", 1, 1, operate, OL_OP_ISQRT},
    {"math", "prod", 1, 1, reduce, OL_OP_MUL},
    {"math", "sqrt", 1, 1, operate, OL_OP_SQRT},
    {"math", "trunc", 1, 1, operate, OL_OP_INT},
};

/* By the names compiled into the object, which a program cannot change. */
static const struct Builtin *find_builtin(PyObject *callee, uint32_t count)
{
    const char *module = "builtins", *name;
    if (PyType_Check(callee) && !PyType_HasFeature((PyTypeObject *)callee, Py_TPFLAGS_HEAPTYPE)) {
        name = ((PyTypeObject *)callee)->tp_name;
    } else if (PyCFunction_Check(callee) && PyModule_GetDef(PyCFunction_GET_SELF(callee))) {
        module = PyModule_GetDef(PyCFunction_GET_SELF(callee))->m_name;
        name = ((PyCFunctionObject *)callee)->m_ml->ml_name;
    } else {
        return NULL;
    }
    for (const struct Builtin *row = builtins; row < builtins + OL_COUNT(builtins); row++)
        if (strcmp(row->module, module) == 0 && strcmp(row->name, name) == 0 &&
            row->fewest <= count && count <= row->most)
            return row;
    return NULL;
}

static uint32_t call_builtin(Call *call, PyObject *callee)
{
    const struct Builtin *builtin = find_builtin(callee, call->count);
    if (!builtin || OL_CHILD(call->node, keywords))
        return ol_put_fail(call->translator, call->node, OL_REASON_CALL);
    call->op = builtin->op;
    if (builtin->translate != reduce)
        call->arguments = ol_translate_list(call->translator, OL_CHILD(call->node, args));
    return builtin->translate(call);
}

static uint32_t call_method(const Call *call, const OlNode *method)
{
    OlTranslator *translator = call->translator;
    OlOp op = ol_method_op(call->node);
    if (op == OL_OP_COUNT)
        return ol_put_fail(translator, call->node, OL_REASON_CALL);
    uint32_t operands[2] = {ol_translate_expression(translator, OL_CHILD(method, value), OL_NONE)};
    if (call->count)
        operands[1] = ol_translate_expression(translator, OL_CHILD(call->node, args), OL_NONE);
    uint32_t result = ol_put_many(translator, op, call->result, operands, 1 + call->count);
    return ol_ops[op].writes ? result : ol_put_constant(translator, call->result, ol_value_none());
}

static void bind_keywords(const Call *call, PyCodeObject *code, uint32_t *operands)
{
    int count = code->co_argcount + code->co_kwonlyargcount;
    OL_EACH_NODE(keyword, OL_CHILD(call->node, keywords)) {
        int at = keyword->value ? code->co_posonlyargcount : count;
        while (at < count && PyUnicode_Compare(ol_code_parameter(code, at), keyword->value) != 0)
            at++;
        if (at == count || operands[at] != OL_NONE)
            ol_put_fail(call->translator, call->node, OL_REASON_CALL);
        else
            operands[at] =
                ol_translate_expression(call->translator, OL_CHILD(keyword, value), OL_NONE);
    }
}

static uint32_t default_argument(const Call *call, const OlAssumedCallee *callee, int at)
{
    PyCodeObject *code = (PyCodeObject *)callee->code;
    bool is_positional = at < code->co_argcount;
    OlPlace place = {is_positional ? OL_IN_DEFAULTS : OL_IN_KEYWORD_DEFAULTS,
                     is_positional ? code->co_argcount - 1 - at : 0, ol_code_parameter(code, at),
                     .owner = &callee->place};
    return ol_translate_place(call->translator, call->node, place, OL_NONE);
}

static uint32_t call_function(const Call *call, OlAssumedCallee *function)
{
    OlTranslator *translator = call->translator;
    PyCodeObject *code = (PyCodeObject *)function->code;
    uint32_t count = code->co_argcount + code->co_kwonlyargcount;
    if (call->count > (uint32_t)code->co_argcount)
        return ol_put_fail(translator, call->node,
                           code->co_flags & CO_VARARGS ? OL_REASON_SIGNATURE : OL_REASON_CALL);
    const uint32_t *positional = ol_translate_list(translator, OL_CHILD(call->node, args));
    uint32_t *operands = OL_NEW(translator->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = i < call->count ? positional[i] : OL_NONE;
    bind_keywords(call, code, operands);
    for (uint32_t i = 0; i < count && translator->reachable; i++)
        if (operands[i] == OL_NONE)
            operands[i] = default_argument(call, function, i);
    if (!translator->reachable)
        return OL_NONE;
    OlReason reason = OL_REASON_NONE;
    uint32_t callee = ol_declare_callee(translator, function, &reason);
    if (callee == OL_NONE)
        return ol_put_fail(translator, call->node, reason);
    return ol_put(translator, (OlInstruction){.op = OL_OP_CALL,
                                              .result = call->result,
                                              .operand_count = count,
                                              .operands = operands,
                                              .immediates = {callee}});
}

uint32_t ol_translate_call(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    Call call = {.translator = translator,
                 .node = node,
                 .count = ol_node_count(OL_CHILD(node, args)),
                 .result = result};
    OlPlace place;
    PyObject *callee = ol_resolve_static(translator, OL_CHILD(node, func), &place);
    if (!callee)
        return call_method(&call, OL_CHILD(node, func));
    return PyFunction_Check(callee) ? call_function(&call, ol_assume_callee(translator, place))
                                    : call_builtin(&call, callee);
}

/* Expressions to bytecode. A result register is written only by an expression's last step, so it
 * may be a variable that the expression reads. */
#include "python/translator.h"

#include "python/values.h"

static PyObject *literal_tuple(OlTranslator *translator, const OlNode *node)
{
    PyObject *items = ol_own(translator, PyList_New(0));
    OL_EACH_NODE(element, OL_CHILD(node, elts)) {
        PyObject *item = ol_literal(translator, element);
        if (!item)
            return NULL;
        ol_require(translator, PyList_Append(items, item) == 0);
    }
    return ol_own(translator, PyList_AsTuple(items));
}

PyObject *ol_literal(OlTranslator *translator, const OlNode *node)
{
    if (node->kind == OL_NODE_Constant)
        return node->value;
    if (node->kind == OL_NODE_Tuple)
        return literal_tuple(translator, node);
    if (node->kind != OL_NODE_UnaryOp || node->op != OL_OP_NEG)
        return NULL;
    PyObject *number = ol_literal(translator, OL_CHILD(node, operand));
    bool negatable = number && (PyLong_Check(number) || PyFloat_Check(number));
    return negatable ? ol_own(translator, PyNumber_Negative(number)) : NULL;
}

/* CPython gives the same object each time that it meets a constant display, and `is` can tell. */
static PyObject *find_code_constant(const OlTranslator *translator, PyObject *tuple)
{
    PyObject *constants = translator->scope.code->co_consts, *found = tuple;
    OlValue wanted = ol_value_from_python(NULL, tuple);
    for (Py_ssize_t i = 0; wanted.type == OL_VALUE_TUPLE && i < PyTuple_GET_SIZE(constants); i++) {
        PyObject *constant = PyTuple_GET_ITEM(constants, i);
        if (!PyTuple_Check(constant) || PyTuple_GET_SIZE(constant) != PyTuple_GET_SIZE(tuple))
            continue;
        OlValue value = ol_value_from_python(NULL, constant);
        if (ol_value_same(value, wanted))
            found = constant;
        ol_value_release(value);
    }
    ol_value_release(wanted);
    return found;
}

uint32_t *ol_translate_list(OlTranslator *translator, const OlNode *first)
{
    uint32_t *registers = OL_NEW(translator->arena, uint32_t, ol_node_count(first)), count = 0;
    OL_EACH_NODE(node, first)
        registers[count++] = ol_translate_expression(translator, node, OL_NONE);
    return registers;
}

static uint32_t display(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    const OlNode *first = OL_CHILD(node, elts);
    PyObject *literal = literal_tuple(translator, node);
    if (literal)
        return ol_put_object(translator, node, result, find_code_constant(translator, literal));
    return ol_put_many(translator, OL_OP_TUPLE, result, ol_translate_list(translator, first),
                       ol_node_count(first));
}

uint32_t ol_translate_sequence(OlTranslator *translator, const OlNode *node)
{
    return node->kind == OL_NODE_List ? display(translator, node, OL_NONE)
                                      : ol_translate_expression(translator, node, OL_NONE);
}

static uint32_t subscript(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    static const OlField bounds[] = {OL_FIELD_lower, OL_FIELD_upper, OL_FIELD_step};
    const OlNode *index = OL_CHILD(node, slice);
    uint32_t operands[4] = {ol_translate_expression(translator, OL_CHILD(node, value), OL_NONE)};
    if (index->kind != OL_NODE_Slice)
        return ol_put_binary(translator, OL_OP_ITEM, result, operands[0],
                             ol_translate_expression(translator, index, OL_NONE));
    for (size_t i = 0; i < OL_COUNT(bounds); i++) {
        const OlNode *bound = ol_node_child(index, bounds[i]);
        operands[1 + i] = bound ? ol_translate_expression(translator, bound, OL_NONE)
                                : ol_put_constant(translator, OL_NONE, ol_value_none());
    }
    return ol_put_many(translator, OL_OP_SLICE, result, operands, OL_COUNT(operands));
}

/* What holds a list cannot be hashed. Nor can the device compare it with itself, which serves as
 * the check.
 */
static uint32_t require_hashable(OlTranslator *translator, uint32_t value)
{
    ol_put_binary(translator, OL_OP_EQ, OL_NONE, value, value);
    return value;
}

static uint32_t comparand(OlTranslator *translator, const OlNode *comparison, uint32_t left,
                          const OlNode *node)
{
    bool only_searched = comparison->op == OL_OP_IN && !ol_node_next(comparison);
    if (only_searched && node->kind == OL_NODE_Set) {
        require_hashable(translator, left);
        return require_hashable(translator, display(translator, node, OL_NONE));
    }
    return only_searched ? ol_translate_sequence(translator, node)
                         : ol_translate_expression(translator, node, OL_NONE);
}

static void branch_on_comparisons(OlTranslator *translator, const OlNode *node,
                                  OlLazyLabel *if_true, OlLazyLabel *if_false)
{
    const OlNode *operand = OL_CHILD(node, comparators);
    uint32_t left = ol_translate_expression(translator, OL_CHILD(node, left), OL_NONE);
    OL_EACH_NODE(comparison, OL_CHILD(node, ops)) {
        uint32_t right = comparand(translator, comparison, left, operand);
        uint32_t truth = ol_put_binary(translator, comparison->op, OL_NONE, left, right);
        OlLazyLabel next = {0}, *holds = ol_node_next(comparison) ? &next : if_true;
        ol_put_branch(translator, truth, comparison->negated ? if_false : holds,
                      comparison->negated ? holds : if_false);
        ol_put_label(translator, &next);
        left = right;
        operand = ol_node_next(operand);
    }
}

static void branch_on_operands(OlTranslator *translator, const OlNode *node, OlLazyLabel *if_true,
                               OlLazyLabel *if_false)
{
    OL_EACH_NODE(operand, OL_CHILD(node, values)) {
        OlLazyLabel next = {0};
        if (!ol_node_next(operand))
            ol_translate_condition(translator, operand, if_true, if_false);
        else if (node->op == OL_OP_AND)
            ol_translate_condition(translator, operand, &next, if_false);
        else
            ol_translate_condition(translator, operand, if_true, &next);
        ol_put_label(translator, &next);
    }
}

void ol_translate_condition(OlTranslator *translator, const OlNode *node, OlLazyLabel *if_true,
                            OlLazyLabel *if_false)
{
    if (node->kind == OL_NODE_Compare)
        branch_on_comparisons(translator, node, if_true, if_false);
    else if (node->kind == OL_NODE_BoolOp)
        branch_on_operands(translator, node, if_true, if_false);
    else if (node->kind == OL_NODE_UnaryOp && node->op == OL_OP_NOT)
        ol_translate_condition(translator, OL_CHILD(node, operand), if_false, if_true);
    else if (node->kind == OL_NODE_Constant)
        ol_put_jump(translator, PyObject_IsTrue(node->value) ? if_true : if_false);
    else
        ol_put_branch(translator, ol_translate_expression(translator, node, OL_NONE), if_true,
                      if_false);
}

/* `a if test else b`; or, with neither, the truth of the test. */
static uint32_t choose(OlTranslator *translator, const OlNode *test, const OlNode *a,
                       const OlNode *b, uint32_t result)
{
    OlLazyLabel arms[2] = {0}, end = {0};
    if (result == OL_NONE)
        result = ol_fresh_register(translator);
    ol_translate_condition(translator, test, &arms[0], &arms[1]);
    for (int i = 0; i < 2; i++) {
        ol_put_label(translator, &arms[i]);
        if (a)
            ol_translate_expression(translator, i ? b : a, result);
        else
            ol_put_constant(translator, result, ol_value_bool(i == 0));
        ol_put_jump(translator, &end);
    }
    ol_put_label(translator, &end);
    return result;
}

static uint32_t compare(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    const OlNode *comparison = OL_CHILD(node, ops);
    if (ol_node_next(comparison))
        return choose(translator, node, NULL, NULL, result);
    uint32_t left = ol_translate_expression(translator, OL_CHILD(node, left), OL_NONE);
    uint32_t right = comparand(translator, comparison, left, OL_CHILD(node, comparators));
    if (!comparison->negated)
        return ol_put_binary(translator, comparison->op, result, left, right);
    return ol_put_unary(translator, OL_OP_NOT, result,
                        ol_put_binary(translator, comparison->op, OL_NONE, left, right));
}

/* `and` and `or` give the operand that settles them. */
static uint32_t short_circuit(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    OlLazyLabel end = {0};
    if (result == OL_NONE)
        result = ol_fresh_register(translator);
    OL_EACH_NODE(operand, OL_CHILD(node, values)) {
        OlLazyLabel settled = {0}, next = {0};
        uint32_t value = ol_translate_expression(translator, operand, OL_NONE);
        if (ol_node_next(operand))
            ol_put_branch(translator, value, node->op == OL_OP_OR ? &settled : &next,
                          node->op == OL_OP_OR ? &next : &settled);
        ol_put_label(translator, &settled);
        ol_put_unary(translator, OL_OP_MOVE, result, value);
        ol_put_jump(translator, &end);
        ol_put_label(translator, &next);
    }
    ol_put_label(translator, &end);
    return result;
}

static bool makes_list(const OlNode *node)
{
    if (node->kind == OL_NODE_BinOp && node->op == OL_OP_MUL)
        return makes_list(OL_CHILD(node, left)) || makes_list(OL_CHILD(node, right));
    return node->kind == OL_NODE_List || node->kind == OL_NODE_ListComp;
}

static uint32_t binary(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    if (node->op == OL_OP_COUNT)
        return ol_put_fail(translator, node, OL_REASON_EXPRESSION);
    uint32_t left = ol_translate_expression(translator, OL_CHILD(node, left), OL_NONE);
    uint32_t right = ol_translate_expression(translator, OL_CHILD(node, right), OL_NONE);
    if (!makes_list(node))
        return ol_put_binary(translator, node->op, result, left, right);
    bool list_first = makes_list(OL_CHILD(node, left));
    return ol_put_binary(translator, OL_OP_REPEAT, result, list_first ? left : right,
                         list_first ? right : left);
}

static uint32_t unary(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    PyObject *literal = ol_literal(translator, node);
    if (literal)
        return ol_put_object(translator, node, result, literal);
    return ol_put_unary(translator, node->op, result,
                        ol_translate_expression(translator, OL_CHILD(node, operand), OL_NONE));
}

static uint32_t walrus(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    const OlNode *target = OL_CHILD(node, target);
    if (target->kind != OL_NODE_Name)
        return ol_put_fail(translator, node, OL_REASON_TOO_LARGE);
    uint32_t variable = ol_translate_target(translator, target);
    ol_translate_expression(translator, OL_CHILD(node, value), variable);
    return ol_put_unary(translator, OL_OP_MOVE, result, variable);
}

uint32_t ol_translate_expression(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    if (!translator->reachable)
        return OL_NONE;
    switch (node->kind) {
    case OL_NODE_Constant:
        return ol_put_object(translator, node, result, node->value);
    case OL_NODE_Name:
    case OL_NODE_Attribute:
        return ol_translate_reference(translator, node, result);
    case OL_NODE_BinOp:
        return binary(translator, node, result);
    case OL_NODE_UnaryOp:
        return unary(translator, node, result);
    case OL_NODE_BoolOp:
        return short_circuit(translator, node, result);
    case OL_NODE_Compare:
        return compare(translator, node, result);
    case OL_NODE_IfExp:
        return choose(translator, OL_CHILD(node, test), OL_CHILD(node, body),
                      OL_CHILD(node, orelse), result);
    case OL_NODE_NamedExpr:
        return walrus(translator, node, result);
    case OL_NODE_Call:
        return ol_translate_call(translator, node, result);
    case OL_NODE_Subscript:
        return subscript(translator, node, result);
    case OL_NODE_ListComp:
        return ol_translate_comprehension(translator, node, result);
    case OL_NODE_Tuple:
        return display(translator, node, result);
    case OL_NODE_List:
        return ol_put_many(translator, OL_OP_LIST, result,
                           ol_translate_list(translator, OL_CHILD(node, elts)),
                           ol_node_count(OL_CHILD(node, elts)));
    default:
        return ol_put_fail(translator, node, OL_REASON_EXPRESSION);
    }
}

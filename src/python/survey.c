/* A wrong guess here costs only time: the translator has the last word on guarded code. */
#include "python/survey.h"

/* The ways in which control can get out of some statements on the device. */
enum { FALLS = 1, CONTINUES = 2, BREAKS = 4, RETURNS = 8 };

enum { MAX_TRIVIAL_OPERATIONS = 2 };

typedef struct {
    const OlNode *function, *module;
    OlObstacle first;
} Survey;

static const char *const host_builtins[] = {
    "print",     "input",     "open", "str",  "repr",   "format",     "dict",    "set",
    "sorted",    "enumerate", "zip",  "map",  "filter", "isinstance", "getattr", "bytes",
    "bytearray", "reversed",  "next", "iter", "super",  "type",
};

static bool stop(Survey *survey, const OlNode *node, OlReason reason)
{
    if (!survey->first.reason)
        survey->first = (OlObstacle){reason, node->line};
    return false;
}

static bool is_parameter(const Survey *survey, const OlNode *name)
{
    const OlNode *arguments = survey->function ? OL_CHILD(survey->function, args) : NULL;
    for (const OlNode *each = arguments ? arguments->children : NULL; each; each = each->sibling)
        if (each->kind == OL_NODE_arg && each->value == name->value)
            return true;
    return false;
}

static bool is_defined(const Survey *survey, const OlNode *name)
{
    OL_EACH_NODE(each, OL_CHILD(survey->module, body))
        if (each->kind == OL_NODE_FunctionDef && each->value == name->value)
            return true;
    return false;
}

static bool may_be_module(const Survey *survey, const OlNode *node)
{
    if (node->kind == OL_NODE_Attribute)
        return may_be_module(survey, OL_CHILD(node, value));
    return node->kind == OL_NODE_Name && !is_parameter(survey, node);
}

static bool may_call(const Survey *survey, const OlNode *call)
{
    const OlNode *callee = OL_CHILD(call, func);
    if (callee->kind == OL_NODE_Attribute)
        return ol_method_op(call) != OL_OP_COUNT || may_be_module(survey, callee);
    if ((call->field == OL_FIELD_iter || call->field == OL_FIELD_args) &&
        ol_node_is_named(callee, "enumerate"))
        return true;
    if (callee->kind != OL_NODE_Name)
        return false;
    for (size_t i = 0; i < OL_COUNT(host_builtins); i++)
        if (ol_node_is_named(callee, host_builtins[i]))
            return is_defined(survey, callee);
    return true;
}

static bool may_evaluate(Survey *survey, const OlNode *node);

static bool may_evaluate_children(Survey *survey, const OlNode *node)
{
    for (const OlNode *child = node->children; child; child = child->sibling)
        if (child->field != OL_FIELD_func && child->field != OL_FIELD_other &&
            !may_evaluate(survey, child))
            return false;
    return true;
}

static bool may_evaluate(Survey *survey, const OlNode *node)
{
    switch (node->kind) {
    case OL_NODE_Name:
    case OL_NODE_Operator:
        return true;
    case OL_NODE_Constant:
        return PyLong_Check(node->value) || PyFloat_Check(node->value) || node->value == Py_None ||
               stop(survey, node, OL_REASON_VALUE);
    case OL_NODE_BoolOp:
    case OL_NODE_IfExp:
        return may_evaluate(survey, node->children); /* only the first part is sure to run */
    case OL_NODE_Attribute:
        return (!node->stores && may_be_module(survey, node)) ||
               stop(survey, node, OL_REASON_EXPRESSION);
    case OL_NODE_Call:
        return may_call(survey, node) ? may_evaluate_children(survey, node)
                                      : stop(survey, node, OL_REASON_CALL);
    case OL_NODE_Subscript:
        return node->stores && OL_CHILD(node, slice)->kind == OL_NODE_Slice
                   ? stop(survey, node, OL_REASON_STATEMENT)
                   : may_evaluate_children(survey, node);
    case OL_NODE_Set:
        /* A display that is only searched is as good as a tuple. */
        return node->field == OL_FIELD_comparators ? may_evaluate_children(survey, node)
                                                   : stop(survey, node, OL_REASON_EXPRESSION);
    case OL_NODE_GeneratorExp:
        return node->field == OL_FIELD_args ? may_evaluate_children(survey, node)
                                            : stop(survey, node, OL_REASON_EXPRESSION);
    case OL_NODE_Other:
    case OL_NODE_Lambda:
        return stop(survey, node, OL_REASON_EXPRESSION);
    default:
        return may_evaluate_children(survey, node);
    }
}

static unsigned follow(Survey *survey, const OlNode *statement);

static unsigned follow_all(Survey *survey, const OlNode *first)
{
    unsigned exits = FALLS;
    for (const OlNode *each = first; each && exits & FALLS; each = ol_node_next(each))
        exits = (exits & ~FALLS) | follow(survey, each);
    return exits;
}

static unsigned follow_trip(Survey *survey, const OlNode *loop)
{
    const OlNode *head = loop->kind == OL_NODE_For ? OL_CHILD(loop, target) : OL_CHILD(loop, test);
    return may_evaluate(survey, head) ? follow_all(survey, OL_CHILD(loop, body)) : 0;
}

static unsigned follow_loop(Survey *survey, const OlNode *loop)
{
    if (loop->kind == OL_NODE_For && !may_evaluate(survey, OL_CHILD(loop, iter)))
        return 0;
    unsigned exits = follow_trip(survey, loop);
    /* A loop is written to be entered, so the path round it does not count. */
    if (!exits)
        return 0;
    return (exits & RETURNS) | (exits & BREAKS ? FALLS : 0) |
           follow_all(survey, OL_CHILD(loop, orelse));
}

static unsigned follow(Survey *survey, const OlNode *statement)
{
    switch (statement->kind) {
    case OL_NODE_If:
        if (!may_evaluate(survey, OL_CHILD(statement, test)))
            return 0;
        unsigned exits = follow_all(survey, OL_CHILD(statement, body));
        return exits | follow_all(survey, OL_CHILD(statement, orelse));
    case OL_NODE_For:
    case OL_NODE_While:
        return follow_loop(survey, statement);
    case OL_NODE_Break:
        return BREAKS;
    case OL_NODE_Continue:
        return CONTINUES;
    case OL_NODE_Return:
        return may_evaluate_children(survey, statement) ? RETURNS : 0;
    case OL_NODE_Assert:
        return may_evaluate(survey, OL_CHILD(statement, test)) ? FALLS : 0;
    case OL_NODE_Expr:
        if (OL_CHILD(statement, value)->kind == OL_NODE_Constant)
            return FALLS;
        [[fallthrough]];
    case OL_NODE_Assign:
    case OL_NODE_AugAssign:
    case OL_NODE_AnnAssign:
    case OL_NODE_Delete:
        return may_evaluate_children(survey, statement) ? FALLS : 0;
    case OL_NODE_Pass:
    case OL_NODE_Global:
    case OL_NODE_Nonlocal:
        return FALLS;
    case OL_NODE_Raise:
        return stop(survey, statement, OL_REASON_RAISE);
    default:
        return stop(survey, statement, OL_REASON_STATEMENT);
    }
}

bool ol_survey_computes(const OlNode *node)
{
    return ol_node_contains(node, OL_NODE_BinOp) || ol_node_contains(node, OL_NODE_AugAssign) ||
           ol_node_contains(node, OL_NODE_UnaryOp) || ol_node_contains(node, OL_NODE_Compare) ||
           ol_node_contains(node, OL_NODE_Call) ||
           (ol_node_is_loop(node) && ol_node_contains(node, OL_NODE_Subscript));
}

static uint32_t count_operations(const OlNode *node)
{
    uint32_t count = node->op != OL_OP_COUNT;
    if (node->kind == OL_NODE_Call || ol_node_is_loop(node) || ol_node_is_comprehension(node) ||
        node->op == OL_OP_POW)
        return MAX_TRIVIAL_OPERATIONS + 1;
    for (const OlNode *child = node->children; child; child = child->sibling)
        count += count_operations(child);
    return count;
}

bool ol_survey_is_trivial(const OlNode *function)
{
    return count_operations(function) <= MAX_TRIVIAL_OPERATIONS;
}

OlObstacle ol_survey_obstacle(const OlNode *node, const OlNode *function, const OlNode *module)
{
    Survey survey = {.function = function, .module = module};
    bool passes;
    if (ol_node_is_loop(node))
        passes = follow_trip(&survey, node) & (FALLS | CONTINUES) || !survey.first.reason;
    else if (node->kind == OL_NODE_Lambda)
        passes = may_evaluate(&survey, OL_CHILD(node, body));
    else
        passes = follow_all(&survey, OL_CHILD(node, body));
    return passes ? (OlObstacle){0} : survey.first;
}

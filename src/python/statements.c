/* Statements to bytecode. */
#include "python/translator.h"

static void translate_statements(OlTranslator *translator, const OlNode *first);

static bool is_display(const OlNode *node)
{
    return node->kind == OL_NODE_Tuple || node->kind == OL_NODE_List;
}

/* A register that no assignment will change. */
static uint32_t snapshot(OlTranslator *translator, const OlNode *node)
{
    return ol_translate_expression(translator, node, ol_fresh_register(translator));
}

/* The registers of an item that is assigned to. */
typedef struct {
    uint32_t list, index;
} Item;

static Item locate_item(OlTranslator *translator, const OlNode *subscript)
{
    uint32_t list = ol_translate_expression(translator, OL_CHILD(subscript, value), OL_NONE);
    return (Item){list, ol_translate_expression(translator, OL_CHILD(subscript, slice), OL_NONE)};
}

static void set_item(OlTranslator *translator, Item item, uint32_t value)
{
    ol_put_many(translator, OL_OP_SET_ITEM, OL_NONE, (uint32_t[]){item.list, item.index, value}, 3);
}

/* Every item is taken before any is stored, as a store may be to the same list. */
static void unpack(OlTranslator *translator, const OlNode *targets, uint32_t value)
{
    uint32_t count = ol_node_count(targets), *items = OL_NEW(translator->arena, uint32_t, count);
    OL_EACH_NODE(target, targets)
        if (target->kind == OL_NODE_Other) /* starred, so the length is not known */
            ol_put_fail(translator, target, OL_REASON_STATEMENT);
    ol_put(translator,
           (OlInstruction){
               .op = OL_OP_EXPECT, .operand_count = 1, .operands = &value, .immediates = {count}});
    for (uint32_t i = 0; i < count; i++)
        items[i] =
            ol_put_binary(translator, OL_OP_ITEM, OL_NONE, value, ol_put_word(translator, i));
    OL_EACH_NODE(target, targets)
        ol_translate_store(translator, target, *items++);
}

void ol_translate_store(OlTranslator *translator, const OlNode *target, uint32_t value)
{
    if (target->kind == OL_NODE_Name)
        ol_put_unary(translator, OL_OP_MOVE, ol_translate_target(translator, target), value);
    else if (target->kind == OL_NODE_Subscript)
        set_item(translator, locate_item(translator, target), value);
    else if (is_display(target))
        unpack(translator, OL_CHILD(target, elts), value);
    else
        ol_put_fail(translator, target, OL_REASON_STATEMENT);
}

/* After `a, a = x, y` the language has a be y, but CPython 3.11.2 may leave it as x. */
static void refuse_repeats(OlTranslator *translator, const OlNode *targets)
{
    PyObject *names = ol_own(translator, PySet_New(NULL));
    OL_EACH_NODE(target, targets) {
        if (target->kind != OL_NODE_Name)
            continue;
        if (PySet_Contains(names, target->value))
            ol_put_fail(translator, target, OL_REASON_STATEMENT);
        ol_require(translator, PySet_Add(names, target->value) == 0);
    }
}

static void assign_in_parallel(OlTranslator *translator, const OlNode *targets,
                               const OlNode *values)
{
    refuse_repeats(translator, targets);
    uint32_t *registers = OL_NEW(translator->arena, uint32_t, ol_node_count(values)), count = 0;
    OL_EACH_NODE(value, values)
        registers[count++] = snapshot(translator, value);
    OL_EACH_NODE(target, targets)
        ol_translate_store(translator, target, *registers++);
}

static void assign(OlTranslator *translator, const OlNode *targets, const OlNode *value)
{
    bool single = !ol_node_next(targets);
    if (single && targets->kind == OL_NODE_Name) {
        ol_translate_expression(translator, value, ol_translate_target(translator, targets));
    } else if (single && is_display(targets) && is_display(value) &&
               ol_node_count(OL_CHILD(targets, elts)) == ol_node_count(OL_CHILD(value, elts))) {
        assign_in_parallel(translator, OL_CHILD(targets, elts), OL_CHILD(value, elts));
    } else {
        uint32_t whole = snapshot(translator, value);
        OL_EACH_NODE(target, targets)
            ol_translate_store(translator, target, whole);
    }
}

static void assign_annotated(OlTranslator *translator, const OlNode *node)
{
    const OlNode *target = OL_CHILD(node, target);
    /* Outside a function the annotation is evaluated and stored. */
    if (target->kind != OL_NODE_Name || !(translator->scope.code->co_flags & CO_OPTIMIZED))
        ol_put_fail(translator, node, OL_REASON_STATEMENT);
    else if (OL_CHILD(node, value))
        assign(translator, target, OL_CHILD(node, value));
}

static void update_item(OlTranslator *translator, const OlNode *node)
{
    Item item = locate_item(translator, OL_CHILD(node, target));
    uint32_t left = ol_put_binary(translator, OL_OP_ITEM, OL_NONE, item.list, item.index);
    uint32_t right = ol_translate_expression(translator, OL_CHILD(node, value), OL_NONE);
    set_item(translator, item, ol_put_binary(translator, node->op, OL_NONE, left, right));
}

static void update_variable(OlTranslator *translator, const OlNode *node)
{
    const OlNode *target = OL_CHILD(node, target);
    uint32_t variable = ol_translate_target(translator, target);
    uint32_t left = ol_translate_expression(translator, target, OL_NONE);
    uint32_t right = ol_translate_expression(translator, OL_CHILD(node, value), OL_NONE);
    ol_put_binary(translator, node->op, variable, left, right);
}

static void assign_in_place(OlTranslator *translator, const OlNode *node)
{
    OlNodeKind kind = OL_CHILD(node, target)->kind;
    if (node->op == OL_OP_COUNT || (kind != OL_NODE_Name && kind != OL_NODE_Subscript))
        ol_put_fail(translator, node, OL_REASON_STATEMENT);
    else
        (kind == OL_NODE_Name ? update_variable : update_item)(translator, node);
}

static void unbind(OlTranslator *translator, const OlNode *targets)
{
    OL_EACH_NODE(target, targets) {
        if (is_display(target)) {
            unbind(translator, OL_CHILD(target, elts));
        } else if (target->kind == OL_NODE_Name) {
            snapshot(translator, target); /* it must be bound */
            ol_put_many(translator, OL_OP_UNBIND, ol_translate_target(translator, target), NULL, 0);
        } else {
            ol_put_fail(translator, target, OL_REASON_STATEMENT);
        }
    }
}

static void translate_if(OlTranslator *translator, const OlNode *node)
{
    OlLazyLabel then = {0}, otherwise = {0}, end = {0};
    ol_translate_condition(translator, OL_CHILD(node, test), &then, &otherwise);
    ol_put_label(translator, &then);
    translate_statements(translator, OL_CHILD(node, body));
    if (OL_CHILD(node, orelse))
        ol_put_jump(translator, &end);
    ol_put_label(translator, &otherwise);
    translate_statements(translator, OL_CHILD(node, orelse));
    ol_put_label(translator, &end);
}

static void translate_assert(OlTranslator *translator, const OlNode *node)
{
    OlLazyLabel holds = {0}, fails = {0};
    if (translator->sources->strips_asserts)
        return;
    ol_translate_condition(translator, OL_CHILD(node, test), &holds, &fails);
    ol_put_label(translator, &fails);
    ol_put_fail(translator, node, OL_REASON_RAISE);
    ol_put_label(translator, &holds);
}

static void translate_return(OlTranslator *translator, const OlNode *value)
{
    uint32_t result = value ? ol_translate_expression(translator, value, OL_NONE)
                            : ol_put_constant(translator, OL_NONE, ol_value_none());
    if (!ol_node_is_loop(translator->scope.node)) {
        ol_put_unary(translator, OL_OP_RETURN, OL_NONE, result);
        return;
    }
    uint32_t code = ol_put_word(translator, OL_EXIT_RETURN);
    ol_put_unary(translator, OL_OP_LEAVE, OL_NONE,
                 ol_put_binary(translator, OL_OP_TUPLE, OL_NONE, code, result));
}

/* Emits the trips, and goes on where they have run out. A break goes to the loop's exit. */
static void translate_trips(OlTranslator *translator, const OlNode *node, OlLoopLabels *loop)
{
    bool is_outer = node == translator->scope.node;
    OlCounter counter = {0};
    OlLazyLabel body = {0}, done = {0};
    if (node->kind == OL_NODE_For)
        counter =
            (is_outer ? ol_resume_counter : ol_start_counter)(translator, OL_CHILD(node, iter));
    ol_put_label(translator, &loop->head);
    if (is_outer)
        ol_put_many(translator, OL_OP_CHECKPOINT, OL_NONE, NULL, 0);
    if (node->kind == OL_NODE_For)
        ol_translate_store(translator, OL_CHILD(node, target),
                           ol_step_counter(translator, &counter, &done));
    else
        ol_translate_condition(translator, OL_CHILD(node, test), &body, &done);
    ol_put_label(translator, &body);
    OlLoopLabels *enclosing = translator->loop;
    translator->loop = loop;
    translate_statements(translator, OL_CHILD(node, body));
    translator->loop = enclosing;
    ol_build_line(translator->builder, node->line);
    ol_put_jump(translator, &loop->head);
    ol_put_label(translator, &done);
}

static void translate_loop(OlTranslator *translator, const OlNode *node)
{
    OlLoopLabels loop = {0};
    translate_trips(translator, node, &loop);
    translate_statements(translator, OL_CHILD(node, orelse));
    ol_put_label(translator, &loop.exit);
}

static void translate_statement(OlTranslator *translator, const OlNode *node)
{
    switch (node->kind) {
    case OL_NODE_Assign:
        return assign(translator, OL_CHILD(node, targets), OL_CHILD(node, value));
    case OL_NODE_AnnAssign:
        return assign_annotated(translator, node);
    case OL_NODE_AugAssign:
        return assign_in_place(translator, node);
    case OL_NODE_Delete:
        return unbind(translator, OL_CHILD(node, targets));
    case OL_NODE_Expr:
        if (OL_CHILD(node, value)->kind != OL_NODE_Constant)
            snapshot(translator, OL_CHILD(node, value));
        return;
    case OL_NODE_If:
        return translate_if(translator, node);
    case OL_NODE_While:
    case OL_NODE_For:
        return translate_loop(translator, node);
    case OL_NODE_Break:
        return ol_put_jump(translator, &translator->loop->exit);
    case OL_NODE_Continue:
        return ol_put_jump(translator, &translator->loop->head);
    case OL_NODE_Return:
        return translate_return(translator, OL_CHILD(node, value));
    case OL_NODE_Assert:
        return translate_assert(translator, node);
    case OL_NODE_Pass:
    case OL_NODE_Global:
    case OL_NODE_Nonlocal:
        return;
    default:
        ol_put_fail(translator, node,
                    node->kind == OL_NODE_Raise ? OL_REASON_RAISE : OL_REASON_STATEMENT);
    }
}

static void translate_statements(OlTranslator *translator, const OlNode *first)
{
    for (const OlNode *node = first; node && translator->reachable; node = ol_node_next(node)) {
        ol_build_line(translator->builder, node->line);
        translate_statement(translator, node);
    }
}

void ol_translate_function_body(OlTranslator *translator)
{
    const OlNode *function = translator->scope.node;
    bool is_lambda = function->kind == OL_NODE_Lambda;
    if (!is_lambda)
        translate_statements(translator, OL_CHILD(function, body));
    translate_return(translator, is_lambda ? OL_CHILD(function, body) : NULL);
}

void ol_translate_outer_loop(OlTranslator *translator)
{
    OlLoopLabels loop = {0};
    translate_trips(translator, translator->scope.node, &loop);
    ol_put_unary(translator, OL_OP_LEAVE, OL_NONE, ol_put_word(translator, OL_EXIT_END));
    ol_put_label(translator, &loop.exit);
    ol_put_unary(translator, OL_OP_LEAVE, OL_NONE, ol_put_word(translator, OL_EXIT_BREAK));
}

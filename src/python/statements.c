/* Statements to bytecode. */
#include "python/translator.h"

#include "python/values.h"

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

static void store(OlTranslator *translator, const OlNode *target, uint32_t value);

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
        store(translator, target, *items++);
}

static void store(OlTranslator *translator, const OlNode *target, uint32_t value)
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

static void assign_in_parallel(OlTranslator *translator, const OlNode *targets,
                               const OlNode *values)
{
    uint32_t *registers = OL_NEW(translator->arena, uint32_t, ol_node_count(values)), count = 0;
    OL_EACH_NODE(value, values)
        registers[count++] = snapshot(translator, value);
    OL_EACH_NODE(target, targets)
        store(translator, target, *registers++);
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
            store(translator, target, whole);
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

/* The registers of a `for` loop, which counts through a range or through a sequence's indices. */
typedef struct {
    uint32_t position, step;
    uint32_t limit; /* the range's stop, or the sequence */
    bool in_sequence;
    uint32_t ascending; /* OL_NONE if the comparison is known */
    OlOp comparison;
    uint32_t number; /* what `enumerate` gives next, or OL_NONE */
} Counter;

static Counter count_through_sequence(OlTranslator *translator, uint32_t sequence,
                                      uint32_t position)
{
    return (Counter){position, ol_put_word(translator, 1), sequence, true, OL_NONE, OL_OP_LT,
                     OL_NONE};
}

/* The sign of a call's step, if it is absent or a literal, as with most calls of range; else 0. */
static int literal_direction(OlTranslator *translator, const OlNode *call)
{
    const OlNode *first = OL_CHILD(call, args);
    if (ol_node_count(first) != 3)
        return 1;
    OlValue step =
        ol_value_from_python(NULL, ol_literal(translator, ol_node_next(ol_node_next(first))));
    int sign = step.type == OL_VALUE_WORD ? (step.word > 0) - (step.word < 0) : 0;
    ol_value_release(step);
    return sign;
}

static Counter count_through_range(OlTranslator *translator, const uint32_t *bounds, int direction)
{
    Counter counter = {bounds[0], bounds[2], bounds[1],
                       false,     OL_NONE,   direction < 0 ? OL_OP_GT : OL_OP_LT,
                       OL_NONE};
    if (!direction)
        counter.ascending =
            ol_put_binary(translator, OL_OP_GT, OL_NONE, counter.step, ol_put_word(translator, 0));
    return counter;
}

static Counter start_range(OlTranslator *translator, const OlNode *call, uint32_t count)
{
    const uint32_t *arguments = ol_translate_list(translator, OL_CHILD(call, args));
    uint32_t bounds[3];
    if (count == 1)
        bounds[0] = ol_put_word(translator, 0);
    for (uint32_t i = 0; i < count; i++)
        bounds[i + (count == 1)] = ol_put_unary(translator, OL_OP_INDEX, OL_NONE, arguments[i]);
    if (count < 3)
        bounds[2] = ol_put_word(translator, 1);
    int direction = literal_direction(translator, call);
    if (!direction) {
        OlLazyLabel moves = {0}, stands = {0};
        ol_put_branch(translator, bounds[2], &moves, &stands);
        ol_put_label(translator, &stands);
        ol_put_fail(translator, call, OL_REASON_DOMAIN);
        ol_put_label(translator, &moves);
    }
    return count_through_range(translator, bounds, direction);
}

/* How many arguments the node has, if it is a plain call of this type; else 0. */
static uint32_t arguments_to(OlTranslator *translator, const OlNode *node, PyTypeObject *type)
{
    OlPlace place;
    bool calls = node->kind == OL_NODE_Call && !OL_CHILD(node, keywords) &&
                 ol_resolve_static(translator, OL_CHILD(node, func), &place) == (PyObject *)type;
    return calls ? ol_node_count(OL_CHILD(node, args)) : 0;
}

static Counter start_plain_counter(OlTranslator *translator, const OlNode *iterable)
{
    uint32_t count = arguments_to(translator, iterable, &PyRange_Type);
    if (count >= 1 && count <= 3)
        return start_range(translator, iterable, count);
    uint32_t sequence =
        ol_put_unary(translator, OL_OP_MOVE, OL_NONE, ol_translate_sequence(translator, iterable));
    return count_through_sequence(translator, sequence, ol_put_word(translator, 0));
}

static Counter start_counter(OlTranslator *translator, const OlNode *iterable)
{
    uint32_t count = arguments_to(translator, iterable, &PyEnum_Type);
    if (count != 1 && count != 2)
        return start_plain_counter(translator, iterable);
    const OlNode *inner = OL_CHILD(iterable, args), *start = ol_node_next(inner);
    Counter counter = start_plain_counter(translator, inner);
    counter.number = start ? ol_put_unary(translator, OL_OP_INDEX, OL_NONE,
                                          ol_translate_expression(translator, start, OL_NONE))
                           : ol_put_word(translator, 0);
    return counter;
}

/* The host has begun this loop. A step that looks fixed is assumed to be, as is a sequence's None.
 */
static Counter resume_counter(OlTranslator *translator, const OlNode *iterable)
{
    uint32_t first = translator->translation->parameter_count - OL_CURSOR_COUNT;
    uint32_t cursor[OL_CURSOR_COUNT] = {first, first + 1, first + 2};
    OlPlace place = translator->translation->inputs.items[cursor[OL_CURSOR_STEP]].place;
    PyObject *step = translator->frame->cursor[OL_CURSOR_STEP];
    if (step == Py_None) {
        ol_assume(translator, place, step);
        return count_through_sequence(translator, cursor[OL_CURSOR_LIMIT],
                                      cursor[OL_CURSOR_POSITION]);
    }
    if (iterable->kind != OL_NODE_Call || !literal_direction(translator, iterable))
        return count_through_range(translator, cursor, 0);
    Py_ssize_t size;
    ol_long_digits(step, &size);
    ol_assume(translator, place, step);
    cursor[OL_CURSOR_STEP] = ol_put_object(translator, iterable, OL_NONE, step);
    return count_through_range(translator, cursor, size < 0 ? -1 : 1);
}

static void branch_on_counter(OlTranslator *translator, const Counter *counter, OlOp comparison,
                              OlLazyLabel *more, OlLazyLabel *done)
{
    uint32_t limit = counter->limit;
    if (counter->in_sequence) /* a list's length may have changed */
        limit = ol_put_unary(translator, OL_OP_LEN, OL_NONE, limit);
    ol_put_branch(translator,
                  ol_put_binary(translator, comparison, OL_NONE, counter->position, limit), more,
                  done);
}

static void step_counter(OlTranslator *translator, const Counter *counter, const OlNode *target,
                         OlLazyLabel *done)
{
    OlLazyLabel up = {0}, down = {0}, more = {0};
    if (counter->ascending != OL_NONE) {
        ol_put_branch(translator, counter->ascending, &up, &down);
        ol_put_label(translator, &down);
        branch_on_counter(translator, counter, OL_OP_GT, &more, done);
        ol_put_label(translator, &up);
    }
    branch_on_counter(translator, counter, counter->comparison, &more, done);
    ol_put_label(translator, &more);
    uint32_t item = counter->position;
    if (counter->in_sequence)
        item = ol_put_binary(translator, OL_OP_ITEM, OL_NONE, counter->limit, item);
    if (counter->number != OL_NONE) {
        item = ol_put_binary(translator, OL_OP_TUPLE, OL_NONE, counter->number, item);
        ol_put_binary(translator, OL_OP_ADD, counter->number, counter->number,
                      ol_put_word(translator, 1));
    }
    store(translator, target, item);
    ol_put_binary(translator, OL_OP_ADD, counter->position, counter->position, counter->step);
}

/* Emits the trips, and goes on where they have run out. A break goes to the loop's exit. */
static void translate_trips(OlTranslator *translator, const OlNode *node, OlLoopLabels *loop)
{
    bool is_outer = node == translator->scope.node;
    Counter counter = {0};
    OlLazyLabel body = {0}, done = {0};
    if (node->kind == OL_NODE_For)
        counter = (is_outer ? resume_counter : start_counter)(translator, OL_CHILD(node, iter));
    ol_put_label(translator, &loop->head);
    if (is_outer)
        ol_put_many(translator, OL_OP_CHECKPOINT, OL_NONE, NULL, 0);
    if (node->kind == OL_NODE_For)
        step_counter(translator, &counter, OL_CHILD(node, target), &done);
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

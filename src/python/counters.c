/* Iteration, as a counter that runs through a range or through a sequence's indices. */
#include "python/translator.h"

#include "python/values.h"

static OlCounter count_through_sequence(OlTranslator *translator, uint32_t sequence,
                                        uint32_t position)
{
    return (OlCounter){position, ol_put_word(translator, 1), sequence, true, OL_NONE, OL_OP_LT,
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

static OlCounter count_through_range(OlTranslator *translator, const uint32_t *bounds,
                                     int direction)
{
    OlCounter counter = {bounds[0], bounds[2], bounds[1],
                         false,     OL_NONE,   direction < 0 ? OL_OP_GT : OL_OP_LT,
                         OL_NONE};
    if (!direction)
        counter.ascending =
            ol_put_binary(translator, OL_OP_GT, OL_NONE, counter.step, ol_put_word(translator, 0));
    return counter;
}

static OlCounter start_range(OlTranslator *translator, const OlNode *call, uint32_t count)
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

static OlCounter start_plain_counter(OlTranslator *translator, const OlNode *iterable)
{
    uint32_t count = arguments_to(translator, iterable, &PyRange_Type);
    if (count >= 1 && count <= 3)
        return start_range(translator, iterable, count);
    uint32_t sequence =
        ol_put_unary(translator, OL_OP_MOVE, OL_NONE, ol_translate_sequence(translator, iterable));
    return count_through_sequence(translator, sequence, ol_put_word(translator, 0));
}

OlCounter ol_start_counter(OlTranslator *translator, const OlNode *iterable)
{
    uint32_t count = arguments_to(translator, iterable, &PyEnum_Type);
    if (count != 1 && count != 2)
        return start_plain_counter(translator, iterable);
    const OlNode *inner = OL_CHILD(iterable, args), *start = ol_node_next(inner);
    OlCounter counter = start_plain_counter(translator, inner);
    counter.number = start ? ol_put_unary(translator, OL_OP_INDEX, OL_NONE,
                                          ol_translate_expression(translator, start, OL_NONE))
                           : ol_put_word(translator, 0);
    return counter;
}

/* The host has begun this loop. A step that looks fixed is assumed to be, as is a sequence's None.
 */
OlCounter ol_resume_counter(OlTranslator *translator, const OlNode *iterable)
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

static void branch_on_counter(OlTranslator *translator, const OlCounter *counter, OlOp comparison,
                              OlLazyLabel *more, OlLazyLabel *done)
{
    uint32_t limit = counter->limit;
    if (counter->in_sequence) /* a list's length may have changed */
        limit = ol_put_unary(translator, OL_OP_LEN, OL_NONE, limit);
    ol_put_branch(translator,
                  ol_put_binary(translator, comparison, OL_NONE, counter->position, limit), more,
                  done);
}

uint32_t ol_step_counter(OlTranslator *translator, const OlCounter *counter, OlLazyLabel *done)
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
    uint32_t item =
        counter->in_sequence
            ? ol_put_binary(translator, OL_OP_ITEM, OL_NONE, counter->limit, counter->position)
            : ol_put_unary(translator, OL_OP_MOVE, OL_NONE, counter->position);
    if (counter->number != OL_NONE) {
        item = ol_put_binary(translator, OL_OP_TUPLE, OL_NONE, counter->number, item);
        ol_put_binary(translator, OL_OP_ADD, counter->number, counter->number,
                      ol_put_word(translator, 1));
    }
    ol_put_binary(translator, OL_OP_ADD, counter->position, counter->position, counter->step);
    return item;
}

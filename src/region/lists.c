/* Operations on lists. Every index is checked here, so GET and SET need no checks of their own. */
#include "region/operators.h"

static OlListKind *kind_of(OlDatum list)
{
    return ol_list_kind_root(list.kind->list);
}

static uint32_t length_of(OlEmitter *emitter, OlDatum list)
{
    uint32_t length = ol_emit_value(emitter, OL_INT_SLOT);
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_LENGTH, .result = length}, list.leaves, 1);
    return length;
}

static void resize(OlEmitter *emitter, OlDatum list, uint32_t length)
{
    kind_of(list)->written = true;
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_RESIZE, .result = OL_NONE},
                 (uint32_t[]){list.leaves[0], length}, 2);
}

static OlDatum get(OlEmitter *emitter, OlDatum list, uint32_t index)
{
    const OlKind *kind = kind_of(list)->element;
    if (!kind) /* nothing is ever put in such a list */
        return ol_datum_decline(emitter, OL_REASON_INDEX);
    uint32_t *leaves = OL_NEW(emitter->arena, uint32_t, kind->leaf_count);
    for (uint32_t i = 0; i < kind->leaf_count; i++) {
        leaves[i] = ol_emit_value(emitter, ol_leaf_slot(emitter->draft, kind, i));
        ol_emit_step(emitter, (OlStep){.kind = OL_STEP_GET, .result = leaves[i], .index = i},
                     (uint32_t[]){list.leaves[0], index}, 2);
    }
    return (OlDatum){kind, leaves};
}

/* The subject is the register whose observed width guides the item's. */
static void set(OlEmitter *emitter, OlDatum list, uint32_t index, OlDatum item, uint32_t subject)
{
    ol_list_kind_admit(emitter->arena, kind_of(list), item.kind);
    kind_of(list)->written = true;
    OlIndexVec leaves = {0};
    ol_datum_carry(emitter, ol_datum_as(emitter, item, kind_of(list)->element), NULL, subject,
                   &leaves);
    for (uint32_t i = 0; i < leaves.count; i++)
        ol_emit_step(emitter, (OlStep){.kind = OL_STEP_SET, .result = OL_NONE, .index = i},
                     (uint32_t[]){list.leaves[0], index, leaves.items[i]}, 3);
}

/* Turns a negative index round, and declines if it is out of bounds. */
static uint32_t checked_index(OlEmitter *emitter, OlDatum list, uint32_t index)
{
    uint32_t length = length_of(emitter, list), zero = ol_emit_word(emitter, 0);
    ol_emit_require(emitter, ol_emit_binary(emitter, OL_CELL_LT, index, length), OL_REASON_INDEX);
    OlJoin join = {0};
    uint32_t negative = ol_emit_if(emitter, ol_emit_binary(emitter, OL_CELL_LE, zero, index));
    OlDatum position = ol_datum_scalar(emitter, OL_TAG_INT, index);
    ol_join_add(emitter, &join, &position, 1);
    emitter->block = negative;
    if (ol_emit_reachable(emitter)) {
        index = ol_emit_binary(emitter, OL_CELL_ADD, index, length);
        ol_emit_require(emitter, ol_emit_binary(emitter, OL_CELL_LE, zero, index), OL_REASON_INDEX);
        position = ol_datum_scalar(emitter, OL_TAG_INT, index);
        ol_join_add(emitter, &join, &position, 1);
    }
    return ol_join_result(emitter, &join).leaves[0];
}

static OlDatum new_list(OlEmitter *emitter, const OlKind *kind)
{
    uint32_t list = ol_emit_value(emitter, ol_leaf_slot(emitter->draft, kind, 0));
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_LIST, .result = list}, NULL, 0);
    return (OlDatum){kind, OL_COPY(emitter->arena, &list, 1)};
}

OlDatum ol_lower_list(OlEmitter *emitter, const OlKind *kind, const OlDatum *items,
                      const uint32_t *subjects, uint32_t count)
{
    OlDatum list = new_list(emitter, kind);
    if (count)
        resize(emitter, list, ol_emit_word(emitter, count));
    for (uint32_t i = 0; i < count; i++)
        set(emitter, list, ol_emit_word(emitter, i), items[i], subjects[i]);
    return list;
}

/* The copy has the pattern's class, since they share items. */
static OlDatum repeat(OlEmitter *emitter, OlDatum pattern, uint32_t times)
{
    uint32_t zero = ol_emit_word(emitter, 0), period = length_of(emitter, pattern);
    /* CPython refuses a count that is no machine word, even for an empty list. */
    ol_emit_require(emitter,
                    ol_emit_with_word(emitter, OL_CELL_LT,
                                      ol_emit_unary(emitter, OL_CELL_ABS, times),
                                      INT64_C(1) << OL_LIST_LENGTH_BITS),
                    OL_REASON_MEMORY);
    times = ol_emit_select(emitter, ol_emit_binary(emitter, OL_CELL_LT, times, zero), zero, times);
    uint32_t total = ol_emit_binary(emitter, OL_CELL_MUL, period, times);
    ol_emit_require(
        emitter, ol_emit_with_word(emitter, OL_CELL_LT, total, INT64_C(1) << OL_LIST_LENGTH_BITS),
        OL_REASON_MEMORY);
    OlDatum list = new_list(emitter, pattern.kind);
    resize(emitter, list, total);
    if (!kind_of(list)->element)
        return list;

    uint32_t head = ol_emit_block(emitter);
    ol_emit_jump(emitter, head, (uint32_t[]){zero, zero}, 2);
    emitter->block = head;
    uint32_t to = ol_emit_parameter(emitter, head, OL_INT_SLOT);
    uint32_t from = ol_emit_parameter(emitter, head, OL_INT_SLOT);
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_FUEL, .result = OL_NONE}, NULL, 0);
    uint32_t done = ol_emit_if(emitter, ol_emit_binary(emitter, OL_CELL_LT, to, total));
    OlDatum item = get(emitter, pattern, from);
    for (uint32_t i = 0; i < item.kind->leaf_count; i++)
        ol_emit_step(emitter, (OlStep){.kind = OL_STEP_SET, .result = OL_NONE, .index = i},
                     (uint32_t[]){list.leaves[0], to, item.leaves[i]}, 3);
    from = ol_emit_with_word(emitter, OL_CELL_ADD, from, 1);
    from = ol_emit_select(emitter, ol_emit_binary(emitter, OL_CELL_LT, from, period), from, zero);
    uint32_t next[] = {ol_emit_with_word(emitter, OL_CELL_ADD, to, 1), from};
    for (int i = 0; i < 2; i++)
        next[i] = ol_emit_unary(emitter, OL_CELL_NARROW, next[i]);
    ol_emit_jump(emitter, head, next, 2);
    emitter->block = done;
    return list;
}

static OlDatum pop(OlEmitter *emitter, OlDatum list)
{
    uint32_t length = length_of(emitter, list);
    ol_emit_require(emitter, ol_emit_with_word(emitter, OL_CELL_NE, length, 0), OL_REASON_INDEX);
    uint32_t last = ol_emit_with_word(emitter, OL_CELL_SUB, length, 1);
    OlDatum item = get(emitter, list, last);
    if (item.kind)
        resize(emitter, list, last);
    return item;
}

OlDatum ol_lower_list_operator(OlEmitter *emitter, unsigned op, const OlDatum *operands)
{
    OlDatum list = operands[0];
    bool takes_integer = op == OL_OP_ITEM || op == OL_OP_REPEAT || op == OL_OP_SET_ITEM;
    if (!ol_datum_is(list, OL_TAG_LIST) || (takes_integer && !ol_datum_is_integer(operands[1])))
        return ol_datum_decline(emitter, OL_REASON_TYPE);
    uint32_t subject = emitter->site.subject, length;
    switch (op) {
    case OL_OP_LEN:
        return ol_datum_scalar(emitter, OL_TAG_INT, length_of(emitter, list));
    case OL_OP_ITEM:
        return get(emitter, list, checked_index(emitter, list, operands[1].leaves[0]));
    case OL_OP_REPEAT:
        return repeat(emitter, list, operands[1].leaves[0]);
    case OL_OP_POP:
        return pop(emitter, list);
    case OL_OP_SET_ITEM:
        set(emitter, list, checked_index(emitter, list, operands[1].leaves[0]), operands[2],
            subject);
        return list;
    case OL_OP_APPEND:
        length = length_of(emitter, list);
        resize(emitter, list, ol_emit_with_word(emitter, OL_CELL_ADD, length, 1));
        set(emitter, list, length, operands[1], subject);
        return list;
    default:
        return ol_datum_decline(emitter, OL_REASON_EXPRESSION);
    }
}

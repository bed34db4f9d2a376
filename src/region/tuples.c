/* Operations on tuples, whose lengths are always known. */
#include "region/operators.h"

#include <string.h>

/* A constant operand as a word, saturated well beyond any tuple's length. */
static bool known_word(const OlEmitter *emitter, OlDatum datum, int64_t *word)
{
    mpz_srcptr known = ol_datum_is_integer(datum) ? ol_emit_known(emitter, datum.leaves[0]) : NULL;
    if (known)
        *word = mpz_fits_sint_p(known) ? mpz_get_si(known) : mpz_sgn(known) * (int64_t)INT32_MAX;
    return known != NULL;
}

static OlDatum pick(OlEmitter *emitter, OlDatum *items, uint32_t count, uint32_t index)
{
    const OlKind *kind = items[0].kind;
    for (uint32_t i = 1; i < count; i++)
        kind = ol_kind_join(emitter->arena, kind, items[i].kind);
    for (uint32_t i = 0; i < count; i++)
        items[i] = ol_datum_as(emitter, items[i], kind);
    uint32_t *leaves = OL_NEW(emitter->arena, uint32_t, kind->leaf_count);
    uint32_t *operands = OL_NEW(emitter->arena, uint32_t, count + 1);
    operands[0] = index;
    for (uint32_t leaf = 0; leaf < kind->leaf_count; leaf++) {
        for (uint32_t i = 0; i < count; i++)
            operands[i + 1] = items[i].leaves[leaf];
        leaves[leaf] = ol_emit_value(emitter, ol_leaf_slot(emitter->draft, kind, leaf));
        ol_emit_step(emitter, (OlStep){.kind = OL_STEP_PICK, .result = leaves[leaf]}, operands,
                     count + 1);
    }
    return (OlDatum){kind, leaves};
}

static OlDatum item(OlEmitter *emitter, OlDatum tuple, OlDatum position)
{
    int64_t count = tuple.kind->item_count, known = 0;
    bool is_known = known_word(emitter, position, &known);
    if (known < -count || known >= count)
        return ol_datum_decline(emitter, OL_REASON_INDEX);
    OlDatum *items = ol_datum_items(emitter, tuple);
    if (is_known)
        return items[known < 0 ? known + count : known];

    uint32_t index = position.leaves[0], length = ol_emit_word(emitter, count);
    ol_emit_require(emitter, ol_emit_binary(emitter, OL_CELL_LT, index, length), OL_REASON_INDEX);
    ol_emit_require(emitter,
                    ol_emit_binary(emitter, OL_CELL_LE, ol_emit_word(emitter, -count), index),
                    OL_REASON_INDEX);
    /* Within those bounds this only turns a negative index round, and ranges often remove it. */
    return pick(emitter, items, count, ol_emit_binary(emitter, OL_CELL_MOD, index, length));
}

static OlDatum slice(OlEmitter *emitter, const OlDatum *operands)
{
    int64_t count = operands[0].kind->item_count, bounds[3] = {0, 0, 1};
    for (int i = 0; i < 3; i++) {
        if (!ol_datum_is(operands[i + 1], OL_TAG_NONE) &&
            !known_word(emitter, operands[i + 1], &bounds[i]))
            return ol_datum_decline(emitter, OL_REASON_KIND_CONFLICT);
    }
    int64_t step = bounds[2], first = step < 0 ? -1 : 0, last = first + count;
    if (step == 0)
        return ol_datum_decline(emitter, OL_REASON_DOMAIN);
    for (int i = 0; i < 2; i++) {
        if (ol_datum_is(operands[i + 1], OL_TAG_NONE))
            bounds[i] = (i == 0) == (step > 0) ? first : last;
        else
            bounds[i] = bounds[i] < 0 ? OL_MAX(bounds[i] + count, first) : OL_MIN(bounds[i], last);
    }
    const OlDatum *items = ol_datum_items(emitter, operands[0]);
    OL_VEC(OlDatum) taken = {0};
    for (int64_t at = bounds[0]; step > 0 ? at < bounds[1] : at > bounds[1]; at += step)
        OL_PUSH(emitter->arena, taken, items[at]);
    return step == 1 && taken.count == count ? operands[0]
                                             : ol_datum_tuple(emitter, taken.items, taken.count);
}

static OlDatum concatenate(OlEmitter *emitter, OlDatum a, OlDatum b)
{
    uint32_t first = a.kind->item_count, second = b.kind->item_count;
    if (first == 0 || second == 0)
        return first ? a : b;
    OlDatum *items = OL_NEW(emitter->arena, OlDatum, first + second);
    memcpy(items, ol_datum_items(emitter, a), first * sizeof *items);
    memcpy(items + first, ol_datum_items(emitter, b), second * sizeof *items);
    return ol_datum_tuple(emitter, items, first + second);
}

static OlDatum repeat(OlEmitter *emitter, OlDatum tuple, OlDatum count)
{
    int64_t times;
    if (!known_word(emitter, count, &times))
        return ol_datum_decline(emitter, OL_REASON_KIND_CONFLICT);
    if (times == 1)
        return tuple;
    uint32_t length = tuple.kind->item_count;
    int64_t total = OL_MAX(times, 0) * length;
    if (total > OL_MAX_LEAVES || times >= INT32_MAX || times <= -INT32_MAX)
        return ol_datum_decline(emitter, OL_REASON_TOO_LARGE);
    const OlDatum *pattern = ol_datum_items(emitter, tuple);
    OlDatum *items = OL_NEW(emitter->arena, OlDatum, total);
    for (int64_t i = 0; i < total; i++)
        items[i] = pattern[i % length];
    return ol_datum_tuple(emitter, items, total);
}

/* Inside a container an object equals itself, which matters only for a NaN. */
static OlDatum compare_items(OlEmitter *emitter, unsigned op, const OlDatum *operands)
{
    if (ol_datum_is(operands[0], OL_TAG_FLOAT) && ol_datum_is(operands[1], OL_TAG_FLOAT))
        ol_emit_require(emitter, ol_emit_unary(emitter, OL_CELL_FEQ, operands[0].leaves[0]),
                        OL_REASON_IDENTITY);
    return ol_lower_operator(emitter, op, operands, 2);
}

/* Goes on where the items compare as op says, and gives the open block for where they do not. */
static uint32_t if_items(OlEmitter *emitter, OlOp op, const OlDatum *pair)
{
    OlDatum holds = ol_datum_dispatch(emitter, compare_items, op, pair, 2, 2);
    return holds.kind ? ol_emit_if(emitter, holds.leaves[0]) : OL_NONE;
}

static void answer(OlEmitter *emitter, OlJoin *answers, bool truth)
{
    OlDatum result = ol_datum_bool(emitter, truth);
    ol_join_add(emitter, answers, &result, 1);
}

static OlDatum contains(OlEmitter *emitter, OlDatum wanted, OlDatum tuple)
{
    const OlDatum *items = ol_datum_items(emitter, tuple);
    OlJoin answers = {0};
    for (uint32_t i = 0; i < tuple.kind->item_count && ol_emit_reachable(emitter); i++) {
        uint32_t rest = if_items(emitter, OL_OP_EQ, (OlDatum[]){items[i], wanted});
        answer(emitter, &answers, true);
        emitter->block = rest;
    }
    answer(emitter, &answers, false);
    return ol_join_result(emitter, &answers);
}

/* The first items that differ decide; failing that, the lengths do. */
static OlDatum compare(OlEmitter *emitter, OlOp op, OlDatum a, OlDatum b)
{
    const OlDatum *left = ol_datum_items(emitter, a), *right = ol_datum_items(emitter, b);
    uint32_t first = a.kind->item_count, second = b.kind->item_count;
    OlJoin answers = {0};
    for (uint32_t i = 0; i < OL_MIN(first, second) && ol_emit_reachable(emitter); i++) {
        OlDatum pair[] = {left[i], right[i]};
        uint32_t rest = if_items(emitter, OL_OP_NE, pair);
        if (op == OL_OP_EQ || op == OL_OP_NE) {
            answer(emitter, &answers, op == OL_OP_NE);
        } else if (ol_emit_reachable(emitter)) {
            OlDatum order = ol_lower_operator(emitter, op, pair, 2);
            ol_join_add(emitter, &answers, &order, 1);
        }
        emitter->block = rest;
    }
    answer(emitter, &answers,
           first == second ? op == OL_OP_EQ || op == OL_OP_LE
                           : op == OL_OP_NE || (op != OL_OP_EQ && first < second));
    return ol_join_result(emitter, &answers);
}

OlDatum ol_lower_tuple_operator(OlEmitter *emitter, unsigned op, const OlDatum *operands)
{
    OlDatum a = operands[0], b = operands[1];
    bool first = ol_datum_is(a, OL_TAG_TUPLE), second = ol_datum_is(b, OL_TAG_TUPLE);
    if (op == OL_OP_ITEM && first && ol_datum_is_integer(b))
        return item(emitter, a, b);
    if (op == OL_OP_SLICE && first)
        return slice(emitter, operands);
    if (op == OL_OP_ADD && first && second)
        return concatenate(emitter, a, b);
    if (op == OL_OP_MUL && ol_datum_is_integer(first ? b : a))
        return first ? repeat(emitter, a, b) : repeat(emitter, b, a);
    if (op == OL_OP_IN && second)
        return contains(emitter, a, b);
    if (op == OL_OP_LT || op == OL_OP_LE || op == OL_OP_EQ || op == OL_OP_NE)
        return compare(emitter, op, a, b);
    return ol_datum_decline(emitter,
                            ol_datum_is(a, OL_TAG_LIST) ? OL_REASON_EXPRESSION : OL_REASON_TYPE);
}

OlDatum ol_lower_expect(OlEmitter *emitter, unsigned length, const OlDatum *operands)
{
    if (ol_datum_is(operands[0], OL_TAG_LIST)) {
        uint32_t actual = ol_lower_list_operator(emitter, OL_OP_LEN, operands).leaves[0];
        ol_emit_require(emitter, ol_emit_with_word(emitter, OL_CELL_EQ, actual, length),
                        OL_REASON_INDEX);
        return operands[0];
    }
    if (!ol_datum_is(operands[0], OL_TAG_TUPLE))
        return ol_datum_decline(emitter, OL_REASON_TYPE);
    return operands[0].kind->item_count == length ? operands[0]
                                                  : ol_datum_decline(emitter, OL_REASON_INDEX);
}

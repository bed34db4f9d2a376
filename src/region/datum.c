#include "region/datum.h"

#include <string.h>

OlDatum ol_datum_scalar(OlEmitter *emitter, OlTag tag, uint32_t leaf)
{
    return (OlDatum){ol_kind_scalar(tag), OL_COPY(emitter->arena, &leaf, 1)};
}

OlDatum ol_datum_bool(OlEmitter *emitter, bool truth)
{
    return ol_datum_scalar(emitter, OL_TAG_BOOL, ol_emit_word(emitter, truth));
}

OlDatum ol_datum_decline(OlEmitter *emitter, OlReason reason)
{
    ol_emit_decline(emitter, reason);
    return (OlDatum){0};
}

static OlDatum pack(OlEmitter *emitter, const OlDatum *items, uint32_t count, uint64_t identity)
{
    const OlKind **kinds = OL_NEW(emitter->arena, const OlKind *, count);
    for (uint32_t i = 0; i < count; i++)
        kinds[i] = items[i].kind;
    const OlKind *kind = ol_kind_tuple(emitter->arena, kinds, count);
    uint32_t *leaves = OL_NEW(emitter->arena, uint32_t, kind->leaf_count), *at = leaves;
    *at++ = ol_emit_word(emitter, (int64_t)identity);
    for (uint32_t i = 0; i < count; i++)
        at = mempcpy(at, items[i].leaves, kinds[i]->leaf_count * sizeof *at);
    return (OlDatum){kind, leaves};
}

OlDatum ol_datum_tuple(OlEmitter *emitter, const OlDatum *items, uint32_t count)
{
    return pack(emitter, items, count, 0);
}

OlDatum ol_datum_constant(OlEmitter *emitter, OlValue value)
{
    OlTag tag = ol_value_tag(value);
    if (tag == OL_TAG_FLOAT)
        return ol_datum_scalar(emitter, tag, ol_emit_real(emitter, value.real));
    if (tag == OL_TAG_BOOL || tag == OL_TAG_INT) {
        OlIntegerView view;
        return ol_datum_scalar(emitter, tag, ol_emit_integer(emitter, ol_value_view(value, &view)));
    }
    if (tag != OL_TAG_TUPLE)
        return ol_datum_scalar(emitter, tag, OL_NONE);
    OlDatum *items = OL_NEW(emitter->arena, OlDatum, value.tuple->count);
    for (uint32_t i = 0; i < value.tuple->count; i++)
        items[i] = ol_datum_constant(emitter, value.tuple->items[i]);
    return pack(emitter, items, value.tuple->count, value.tuple->identity);
}

OlDatum ol_datum_parameters(OlEmitter *emitter, uint32_t block, const OlKind *kind)
{
    uint32_t *leaves = OL_NEW(emitter->arena, uint32_t, kind->leaf_count);
    for (uint32_t i = 0; i < kind->leaf_count; i++)
        leaves[i] = ol_emit_parameter(emitter, block, ol_leaf_slot(emitter->draft, kind, i));
    return (OlDatum){kind, leaves};
}

OlDatum *ol_datum_items(OlEmitter *emitter, OlDatum tuple)
{
    OlDatum *items = OL_NEW(emitter->arena, OlDatum, tuple.kind->item_count);
    const uint32_t *leaves = tuple.leaves + ol_kind_offset(tuple.kind, OL_TAG_TUPLE) + 1;
    for (uint32_t i = 0; i < tuple.kind->item_count; i++) {
        items[i] = (OlDatum){tuple.kind->items[i], leaves};
        leaves += items[i].kind->leaf_count;
    }
    return items;
}

static uint32_t tag_within(OlEmitter *emitter, OlDatum datum, const OlKind *kind)
{
    uint32_t tag = ol_kind_is_union(datum.kind) ? datum.leaves[0]
                                                : ol_emit_word(emitter, ol_kind_tag(datum.kind));
    if (!ol_kind_has(datum.kind, OL_TAG_TUPLE) || !ol_kind_has(kind, OL_TAG_CONFLICT))
        return tag;
    return ol_emit_select(emitter, ol_emit_with_word(emitter, OL_CELL_EQ, tag, OL_TAG_TUPLE),
                          ol_emit_word(emitter, OL_TAG_CONFLICT), tag);
}

/* Leaves of the alternatives that the datum lacks are left as they are. */
static void place_leaves(OlEmitter *emitter, OlDatum datum, const OlKind *kind, uint32_t *leaves)
{
    if (ol_kind_is_union(kind))
        leaves[0] = tag_within(emitter, datum, kind);
    for (OlTag tag = OL_TAG_BOOL; tag <= OL_TAG_TUPLE; tag++) {
        if (ol_kind_has(kind, tag) && ol_kind_has(datum.kind, tag))
            leaves[ol_kind_offset(kind, tag)] = datum.leaves[ol_kind_offset(datum.kind, tag)];
    }
    if (!ol_kind_has(kind, OL_TAG_TUPLE) || !ol_kind_has(datum.kind, OL_TAG_TUPLE))
        return;
    const OlDatum *items = ol_datum_items(emitter, datum);
    leaves += ol_kind_offset(kind, OL_TAG_TUPLE) + 1;
    for (uint32_t i = 0; i < kind->item_count; i++) {
        place_leaves(emitter, items[i], kind->items[i], leaves);
        leaves += kind->items[i]->leaf_count;
    }
}

OlDatum ol_datum_as(OlEmitter *emitter, OlDatum datum, const OlKind *kind)
{
    if (ol_kind_equal(datum.kind, kind))
        return datum;
    uint32_t *leaves = OL_NEW(emitter->arena, uint32_t, kind->leaf_count);
    for (uint32_t i = 0; i < kind->leaf_count; i++)
        leaves[i] = ol_emit_blank(emitter, ol_leaf_slot(emitter->draft, kind, i));
    place_leaves(emitter, datum, kind, leaves);
    return (OlDatum){kind, leaves};
}

OlDatum ol_datum_readable(OlEmitter *emitter, OlDatum datum)
{
    static const OlReason reasons[OL_TAG_NONE] = {[OL_TAG_UNBOUND] = OL_REASON_UNBOUND,
                                                  [OL_TAG_FOREIGN] = OL_REASON_VALUE,
                                                  [OL_TAG_CONFLICT] = OL_REASON_KIND_CONFLICT};
    const OlKind *kind = ol_kind_keep(emitter->arena, datum.kind, ~0u << OL_TAG_NONE);
    if (!kind)
        return ol_datum_decline(emitter, reasons[ol_kind_tag(datum.kind)]);
    for (OlTag tag = 0; tag < OL_TAG_NONE; tag++) {
        if (ol_kind_has(datum.kind, tag))
            ol_emit_require(emitter, ol_emit_with_word(emitter, OL_CELL_NE, datum.leaves[0], tag),
                            reasons[tag]);
    }
    return ol_datum_as(emitter, datum, kind);
}

OlDatum ol_datum_select(OlEmitter *emitter, uint32_t condition, OlDatum a, OlDatum b)
{
    const OlKind *kind = ol_kind_join(emitter->arena, a.kind, b.kind);
    a = ol_datum_as(emitter, a, kind);
    b = ol_datum_as(emitter, b, kind);
    uint32_t *leaves = OL_NEW(emitter->arena, uint32_t, kind->leaf_count);
    for (uint32_t i = 0; i < kind->leaf_count; i++)
        leaves[i] = ol_emit_select(emitter, condition, a.leaves[i], b.leaves[i]);
    return (OlDatum){kind, leaves};
}

void ol_datum_carry(OlEmitter *emitter, OlDatum datum, const uint32_t *unchanged, uint32_t subject,
                    OlIndexVec *leaves)
{
    for (uint32_t i = 0; i < datum.kind->leaf_count; i++) {
        uint32_t leaf = datum.leaves[i];
        if (datum.kind->leaves[i] == OL_LEAF_INT && (!unchanged || unchanged[i] != leaf))
            leaf = ol_emit_guided(emitter, OL_CELL_NARROW, &leaf, subject);
        OL_PUSH(emitter->arena, *leaves, leaf);
    }
}

void ol_join_add(OlEmitter *emitter, OlJoin *join, const OlDatum *datums, uint32_t count)
{
    if (ol_emit_reachable(emitter))
        OL_PUSH(emitter->arena, *join,
                (OlEdge){emitter->block, OL_COPY(emitter->arena, datums, count)});
    emitter->block = OL_NONE;
}

/* Gives one datum at the target, with a parameter for each leaf on which the edges differ. */
static OlDatum join_datum(OlEmitter *emitter, const OlJoin *join, uint32_t which, uint32_t target,
                          OlIndexVec *arguments)
{
    const OlKind *kind = NULL;
    bool all_same = true;
    OL_EACH(edge, *join) {
        kind = ol_kind_join(emitter->arena, kind, edge->datums[which].kind);
        all_same &= memcmp(&edge->datums[which], &join->items->datums[which], sizeof(OlDatum)) == 0;
    }
    if (all_same)
        return join->items->datums[which];
    OlDatum *incoming = OL_NEW(emitter->arena, OlDatum, join->count);
    for (uint32_t edge = 0; edge < join->count; edge++) {
        emitter->block = join->items[edge].block;
        incoming[edge] = ol_datum_as(emitter, join->items[edge].datums[which], kind);
    }
    uint32_t *leaves = OL_COPY(emitter->arena, incoming[0].leaves, kind->leaf_count);
    for (uint32_t i = 0; i < kind->leaf_count; i++) {
        bool differs = false;
        for (uint32_t edge = 1; edge < join->count; edge++)
            differs |= incoming[edge].leaves[i] != leaves[i];
        if (!differs)
            continue;
        leaves[i] = ol_emit_parameter(emitter, target, ol_leaf_slot(emitter->draft, kind, i));
        for (uint32_t edge = 0; edge < join->count; edge++)
            OL_PUSH(emitter->arena, arguments[edge], incoming[edge].leaves[i]);
    }
    return (OlDatum){kind, leaves};
}

OlDatum *ol_join_finish(OlEmitter *emitter, const OlJoin *join, uint32_t count)
{
    if (join->count <= 1) {
        emitter->block = join->count ? join->items->block : OL_NONE;
        return join->count ? OL_COPY(emitter->arena, join->items->datums, count) : NULL;
    }
    uint32_t target = ol_emit_block(emitter);
    OlIndexVec *arguments = OL_NEW(emitter->arena, OlIndexVec, join->count);
    OlDatum *datums = OL_NEW(emitter->arena, OlDatum, count);
    for (uint32_t i = 0; i < count; i++)
        datums[i] = join_datum(emitter, join, i, target, arguments);
    for (uint32_t edge = 0; edge < join->count; edge++) {
        emitter->block = join->items[edge].block;
        ol_emit_jump(emitter, target, arguments[edge].items, arguments[edge].count);
    }
    emitter->block = target;
    return datums;
}

OlDatum ol_join_result(OlEmitter *emitter, const OlJoin *join)
{
    const OlDatum *result = ol_join_finish(emitter, join, 1);
    return result ? *result : (OlDatum){0};
}

static bool is_plain(const OlKind *kind)
{
    return !ol_kind_is_union(kind) && ol_kind_tag(kind) >= OL_TAG_NONE;
}

OlDatum ol_datum_dispatch(OlEmitter *emitter, OlRule rule, unsigned op, const OlDatum *operands,
                          uint32_t split, uint32_t count)
{
    uint32_t which = 0;
    while (which < split && is_plain(operands[which].kind))
        which++;
    if (which == split)
        return rule(emitter, op, operands);

    OlDatum *chosen = OL_COPY(emitter->arena, operands, count);
    OlDatum open = ol_datum_readable(emitter, operands[which]);
    OlJoin join = {0};
    for (unsigned left = open.kind ? open.kind->tags : 0; left && ol_emit_reachable(emitter);) {
        OlTag tag = __builtin_ctz(left);
        left &= left - 1;
        uint32_t rest =
            left ? ol_emit_if(emitter, ol_emit_with_word(emitter, OL_CELL_EQ, open.leaves[0], tag))
                 : OL_NONE;
        if (ol_emit_reachable(emitter)) {
            chosen[which] =
                ol_datum_as(emitter, open, ol_kind_keep(emitter->arena, open.kind, 1u << tag));
            OlDatum result = ol_datum_dispatch(emitter, rule, op, chosen, split, count);
            ol_join_add(emitter, &join, &result, 1);
        }
        emitter->block = rest;
    }
    return ol_join_result(emitter, &join);
}

#include "region/kind.h"

#include "support/vec.h"

#include <string.h>

#define SCALAR(tag, text) \
    [tag] = {.tags = 1u << (tag), .leaf_count = sizeof(text) - 1, .leaves = text}

static const OlKind scalars[OL_TAG_TUPLE] = {
    SCALAR(OL_TAG_UNBOUND, ""), SCALAR(OL_TAG_FOREIGN, ""), SCALAR(OL_TAG_CONFLICT, ""),
    SCALAR(OL_TAG_NONE, ""),    SCALAR(OL_TAG_BOOL, "b"),   SCALAR(OL_TAG_INT, "i"),
    SCALAR(OL_TAG_FLOAT, "f"),
};

static const char *const tag_names[OL_TAG_TUPLE] = {"unbound", "foreign", "conflict", "None",
                                                    "bool",    "int",     "float"};

OlTag ol_value_tag(OlValue value)
{
    static const OlTag tags[] = {
        [OL_VALUE_UNBOUND] = OL_TAG_UNBOUND, [OL_VALUE_FOREIGN] = OL_TAG_FOREIGN,
        [OL_VALUE_NONE] = OL_TAG_NONE,       [OL_VALUE_BOOL] = OL_TAG_BOOL,
        [OL_VALUE_WORD] = OL_TAG_INT,        [OL_VALUE_FLOAT] = OL_TAG_FLOAT,
        [OL_VALUE_BIG] = OL_TAG_INT,         [OL_VALUE_TUPLE] = OL_TAG_TUPLE,
    };
    return tags[value.type];
}

const OlKind *ol_kind_scalar(OlTag tag)
{
    return &scalars[tag];
}

uint32_t ol_kind_offset(const OlKind *kind, OlTag tag)
{
    uint32_t offset = ol_kind_is_union(kind);
    for (OlTag before = OL_TAG_BOOL; before < tag; before++)
        offset += ol_kind_has(kind, before);
    return offset;
}

static const OlKind *new_kind(OlArena *arena, unsigned tags, const OlKind *const *items,
                              uint32_t count)
{
    OlKind *kind = OL_NEW(arena, OlKind, 1);
    kind->tags = tags;
    size_t leaf_count = ol_kind_offset(kind, OL_TAG_TUPLE);
    if (ol_kind_has(kind, OL_TAG_TUPLE)) {
        kind->item_count = count;
        kind->items = items;
        kind->depth = 1;
        leaf_count++;
    }
    for (uint32_t i = 0; i < kind->item_count; i++) {
        leaf_count += items[i]->leaf_count;
        kind->depth = OL_MAX(kind->depth, items[i]->depth + 1);
    }
    if (OL_MAX(leaf_count, count) > OL_MAX_LEAVES || kind->depth > OL_MAX_TUPLE_DEPTH)
        ol_arena_fail(arena, OL_ERROR_LIMIT, "a tuple is too long or too deeply nested");

    char *at = OL_NEW(arena, char, leaf_count + 1);
    kind->leaves = at;
    kind->leaf_count = leaf_count;
    if (ol_kind_is_union(kind))
        *at++ = OL_LEAF_TAG;
    for (OlTag tag = 0; tag < OL_TAG_TUPLE; tag++) {
        if (ol_kind_has(kind, tag))
            at = stpcpy(at, scalars[tag].leaves);
    }
    if (ol_kind_has(kind, OL_TAG_TUPLE))
        *at++ = OL_LEAF_IDENTITY;
    for (uint32_t i = 0; i < kind->item_count; i++)
        at = stpcpy(at, items[i]->leaves);
    return kind;
}

const OlKind *ol_kind_tuple(OlArena *arena, const OlKind *const *items, uint32_t count)
{
    return new_kind(arena, 1u << OL_TAG_TUPLE, items, count);
}

const OlKind *ol_kind_of(OlArena *arena, OlValue value)
{
    if (value.type != OL_VALUE_TUPLE)
        return ol_kind_scalar(ol_value_tag(value));
    const OlKind **items = OL_NEW(arena, const OlKind *, value.tuple->count);
    for (uint32_t i = 0; i < value.tuple->count; i++)
        items[i] = ol_kind_of(arena, value.tuple->items[i]);
    return ol_kind_tuple(arena, items, value.tuple->count);
}

const OlKind *ol_kind_keep(OlArena *arena, const OlKind *kind, unsigned tags)
{
    tags &= kind->tags;
    if (tags == kind->tags)
        return kind;
    return tags ? new_kind(arena, tags, kind->items, kind->item_count) : NULL;
}

const OlKind *ol_kind_join(OlArena *arena, const OlKind *a, const OlKind *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    unsigned tags = a->tags | b->tags;
    bool two_tuples = ol_kind_has(a, OL_TAG_TUPLE) && ol_kind_has(b, OL_TAG_TUPLE);
    if ((two_tuples && a->item_count != b->item_count) || tags >> OL_TAG_CONFLICT & 1) {
        tags = (tags & ~(1u << OL_TAG_TUPLE)) | 1u << OL_TAG_CONFLICT;
        two_tuples = false;
    }
    const OlKind *tuple = ol_kind_has(a, OL_TAG_TUPLE) ? a : b;
    if (!two_tuples)
        return tags == a->tags ? a : new_kind(arena, tags, tuple->items, tuple->item_count);

    const OlKind **items = OL_NEW(arena, const OlKind *, a->item_count);
    bool grown = tags != a->tags;
    for (uint32_t i = 0; i < a->item_count; i++) {
        items[i] = ol_kind_join(arena, a->items[i], b->items[i]);
        grown |= items[i] != a->items[i];
    }
    return grown ? new_kind(arena, tags, items, a->item_count) : a;
}

bool ol_kind_equal(const OlKind *a, const OlKind *b)
{
    if (a == b)
        return true;
    if (a->tags != b->tags || a->item_count != b->item_count)
        return false;
    for (uint32_t i = 0; i < a->item_count; i++) {
        if (!ol_kind_equal(a->items[i], b->items[i]))
            return false;
    }
    return true;
}

bool ol_kind_has_conflict(const OlKind *kind)
{
    for (uint32_t i = 0; i < kind->item_count; i++) {
        if (ol_kind_has_conflict(kind->items[i]))
            return true;
    }
    return ol_kind_has(kind, OL_TAG_CONFLICT);
}

void ol_kind_print(FILE *out, const OlKind *kind)
{
    const char *separator = "";
    for (OlTag tag = 0; tag < OL_TAG_TUPLE; tag++) {
        if (ol_kind_has(kind, tag)) {
            fprintf(out, "%s%s", separator, tag_names[tag]);
            separator = "|";
        }
    }
    if (!ol_kind_has(kind, OL_TAG_TUPLE))
        return;
    fprintf(out, "%s(", separator);
    for (uint32_t i = 0; i < kind->item_count; i++) {
        fputs(i ? ", " : "", out);
        ol_kind_print(out, kind->items[i]);
    }
    fputc(')', out);
}

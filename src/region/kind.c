#include "region/kind.h"

#include "support/vec.h"

#include <string.h>

#define SCALAR(tag, text) \
    [tag] = {.tags = 1u << (tag), .leaf_count = sizeof(text) - 1, .leaves = text}

static const OlKind scalars[OL_TAG_TUPLE] = {
    SCALAR(OL_TAG_LIST, "l"),    SCALAR(OL_TAG_UNBOUND, ""), SCALAR(OL_TAG_FOREIGN, ""),
    SCALAR(OL_TAG_CONFLICT, ""), SCALAR(OL_TAG_NONE, ""),    SCALAR(OL_TAG_BOOL, "b"),
    SCALAR(OL_TAG_INT, "i"),     SCALAR(OL_TAG_FLOAT, "f"),
};

static const char *const tag_names[OL_TAG_TUPLE] = {"unbound", "foreign", "conflict", "None",
                                                    "bool",    "int",     "float",    "list"};

OlTag ol_value_tag(OlValue value)
{
    static const OlTag tags[] = {
        [OL_VALUE_UNBOUND] = OL_TAG_UNBOUND, [OL_VALUE_FOREIGN] = OL_TAG_FOREIGN,
        [OL_VALUE_NONE] = OL_TAG_NONE,       [OL_VALUE_BOOL] = OL_TAG_BOOL,
        [OL_VALUE_WORD] = OL_TAG_INT,        [OL_VALUE_FLOAT] = OL_TAG_FLOAT,
        [OL_VALUE_BIG] = OL_TAG_INT,         [OL_VALUE_TUPLE] = OL_TAG_TUPLE,
        [OL_VALUE_LIST] = OL_TAG_LIST,
    };
    return tags[value.type];
}

const OlKind *ol_kind_scalar(OlTag tag)
{
    return &scalars[tag];
}

const OlRange *ol_leaf_range(OlArena *arena, OlLeaf leaf)
{
    return ol_range_of_words(arena, 0,
                             leaf == OL_LEAF_BOOL  ? 1
                             : leaf == OL_LEAF_TAG ? OL_TAG_COUNT - 1
                                                   : INT64_MAX);
}

uint32_t ol_kind_offset(const OlKind *kind, OlTag tag)
{
    uint32_t offset = ol_kind_is_union(kind);
    for (OlTag before = OL_TAG_BOOL; before < tag; before++)
        offset += ol_kind_has(kind, before);
    return offset;
}

static const OlKind *new_kind(OlArena *arena, unsigned tags, OlListKind *list,
                              const OlKind *const *items, uint32_t count)
{
    OlKind *kind = OL_NEW(arena, OlKind, 1);
    kind->tags = tags;
    kind->list = ol_kind_has(kind, OL_TAG_LIST) ? list : NULL;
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
    return new_kind(arena, 1u << OL_TAG_TUPLE, NULL, items, count);
}

const OlKind *ol_kind_list(OlArena *arena, unsigned *changes)
{
    OlListKind *list = OL_NEW(arena, OlListKind, 1);
    list->changes = changes;
    return new_kind(arena, 1u << OL_TAG_LIST, list, NULL, 0);
}

OlListKind *ol_list_kind_root(OlListKind *list)
{
    while (list && list->merged_into)
        list = list->merged_into;
    return list;
}

void ol_list_kind_admit(OlArena *arena, OlListKind *list, const OlKind *element)
{
    /* A join may merge this very set with another, and then it has to be done again. */
    for (;;) {
        list = ol_list_kind_root(list);
        const OlKind *before = list->element, *joined = ol_kind_join(arena, before, element);
        if (!list->merged_into && list->element == before) {
            *list->changes += joined != before;
            list->element = joined;
            return;
        }
    }
}

static void merge_lists(OlArena *arena, OlListKind *a, OlListKind *b)
{
    a = ol_list_kind_root(a);
    b = ol_list_kind_root(b);
    if (!a || !b || a == b)
        return;
    b->merged_into = a;
    a->given = ol_range_hull(arena, a->given, b->given);
    a->written |= b->written;
    ++*a->changes;
    ol_list_kind_admit(arena, a, b->element);
}

OlListKind *ol_kind_list_at(const OlKind *kind, uint32_t leaf)
{
    uint32_t start = ol_kind_offset(kind, OL_TAG_TUPLE);
    if (leaf < start)
        return ol_list_kind_root(kind->list);
    leaf -= start + 1;
    const OlKind *const *item = kind->items;
    for (; leaf >= (*item)->leaf_count; item++)
        leaf -= (*item)->leaf_count;
    return ol_kind_list_at(*item, leaf);
}

const OlKind *ol_kind_keep(OlArena *arena, const OlKind *kind, unsigned tags)
{
    tags &= kind->tags;
    if (tags == kind->tags)
        return kind;
    return tags ? new_kind(arena, tags, kind->list, kind->items, kind->item_count) : NULL;
}

const OlKind *ol_kind_join(OlArena *arena, const OlKind *a, const OlKind *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    unsigned tags = a->tags | b->tags;
    merge_lists(arena, a->list, b->list);
    OlListKind *list = a->list ? a->list : b->list;
    bool two_tuples = ol_kind_has(a, OL_TAG_TUPLE) && ol_kind_has(b, OL_TAG_TUPLE);
    if ((two_tuples && a->item_count != b->item_count) || tags >> OL_TAG_CONFLICT & 1) {
        tags = (tags & ~(1u << OL_TAG_TUPLE)) | 1u << OL_TAG_CONFLICT;
        two_tuples = false;
    }
    const OlKind *tuple = ol_kind_has(a, OL_TAG_TUPLE) ? a : b;
    if (!two_tuples)
        return tags == a->tags ? a : new_kind(arena, tags, list, tuple->items, tuple->item_count);

    const OlKind **items = OL_NEW(arena, const OlKind *, a->item_count);
    bool grown = tags != a->tags;
    for (uint32_t i = 0; i < a->item_count; i++) {
        items[i] = ol_kind_join(arena, a->items[i], b->items[i]);
        grown |= items[i] != a->items[i];
    }
    return grown ? new_kind(arena, tags, list, items, a->item_count) : a;
}

bool ol_kind_equal(const OlKind *a, const OlKind *b)
{
    if (a == b)
        return true;
    if (a->tags != b->tags || a->item_count != b->item_count ||
        ol_list_kind_root(a->list) != ol_list_kind_root(b->list))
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
    const OlKind *element = kind->list ? ol_list_kind_root(kind->list)->element : NULL;
    return ol_kind_has(kind, OL_TAG_CONFLICT) || (element && ol_kind_has_conflict(element));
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

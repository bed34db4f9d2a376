#include "host/list.h"

#include <stdlib.h>

static OlValueType packing_for(OlValue item)
{
    return item.type >= OL_VALUE_BOOL && item.type <= OL_VALUE_FLOAT ? item.type : OL_VALUE_TUPLE;
}

static size_t item_bytes(OlValueType packing)
{
    return packing == OL_VALUE_BOOL ? 1 : packing == OL_VALUE_TUPLE ? sizeof(OlValue) : 8;
}

static void put(void *items, OlValueType packing, size_t index, OlValue item)
{
    if (packing == OL_VALUE_TUPLE)
        ((OlValue *)items)[index] = item;
    else if (packing == OL_VALUE_BOOL)
        ((uint8_t *)items)[index] = (uint8_t)item.word;
    else
        ((int64_t *)items)[index] = item.word;
}

static bool repack(OlList *list, OlValueType packing, size_t capacity)
{
    bool in_place = packing == list->packing;
    void *items = reallocarray(in_place ? list->items : NULL, capacity, item_bytes(packing));
    if (!items)
        return false;
    if (!in_place) {
        for (size_t i = 0; i < list->count; i++)
            put(items, packing, i, ol_list_get(list, i));
        free(list->items);
    }
    list->items = items;
    list->packing = packing;
    list->capacity = capacity;
    return true;
}

/* Makes the list able to hold the item, and count items in all. */
static inline bool admit(OlList *list, OlValue item, size_t count)
{
    OlValueType packing = packing_for(item);
    if (list->count && packing != list->packing)
        packing = OL_VALUE_TUPLE;
    if (packing == list->packing && count <= list->capacity)
        return true;
    if (repack(list, packing, count <= list->capacity ? list->capacity : count + count / 2 + 3))
        return true;
    ol_value_release(item);
    return false;
}

bool ol_value_list(OlValue *value, size_t capacity)
{
    OlList *list = malloc(sizeof *list);
    if (!list)
        return false;
    /* No item has this packing, so the first one allocates. */
    *list = (OlList){.references = 1, .packing = OL_VALUE_UNBOUND, .capacity = capacity};
    *value = (OlValue){.type = OL_VALUE_LIST, .list = list};
    return true;
}

bool ol_list_append(OlList *list, OlValue item)
{
    if (!admit(list, item, list->count + 1))
        return false;
    put(list->items, list->packing, list->count++, item);
    return true;
}

bool ol_list_set(OlList *list, size_t index, OlValue item)
{
    if (!admit(list, item, list->count))
        return false;
    OlValue old = ol_list_get(list, index);
    put(list->items, list->packing, index, item);
    ol_value_release(old);
    return true;
}

void ol_list_truncate(OlList *list, size_t count)
{
    while (list->packing == OL_VALUE_TUPLE && list->count > count)
        ol_value_release(ol_list_get(list, --list->count));
    list->count = count;
}

void ol_list_swap_items(OlList *a, OlList *b)
{
    OlList first = *a, second = *b;
    *a = (OlList){first.references, second.packing, second.count, second.capacity,
                  second.items,     first.identity, true};
    *b = (OlList){second.references, first.packing,   first.count, first.capacity,
                  first.items,       second.identity, true};
}

void ol_list_free(OlList *list)
{
    ol_list_truncate(list, 0);
    free(list->items);
    free(list);
}

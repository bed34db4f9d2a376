/* Lists: the one mutable value. Items of one simple type are packed. */
#ifndef OL_HOST_LIST_H
#define OL_HOST_LIST_H

#include "host/value.h"

#include <stddef.h>

typedef struct OlList {
    uint32_t references;
    /* BOOL (a byte each), WORD or FLOAT while every item is one; else TUPLE, for whole values. */
    OlValueType packing;
    size_t count, capacity;
    void *items;
    uint64_t identity; /* the host's name for the object that it mirrors, or 0 */
    bool changed;      /* set by a run that may have written to it */
} OlList;

/* These give false when memory runs out. A new list is empty, with room for about so many. */
bool ol_value_list(OlValue *value, size_t capacity);
/* These two take over the caller's reference to the item, even if they fail. */
bool ol_list_append(OlList *list, OlValue item);
bool ol_list_set(OlList *list, size_t index, OlValue item);
void ol_list_truncate(OlList *list, size_t count);
void ol_list_swap_items(OlList *a, OlList *b);
void ol_list_free(OlList *list);

/* The item is borrowed. */
static inline OlValue ol_list_get(const OlList *list, size_t index)
{
    if (list->packing == OL_VALUE_TUPLE)
        return ((const OlValue *)list->items)[index];
    int64_t word = list->packing == OL_VALUE_BOOL ? ((const uint8_t *)list->items)[index]
                                                  : ((const int64_t *)list->items)[index];
    return (OlValue){.type = list->packing, .word = word}; /* a float's bits too */
}

#endif

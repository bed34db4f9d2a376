/* Lists: the one mutable value. Items of one simple type are packed. */
#ifndef OL_HOST_LIST_H
#define OL_HOST_LIST_H

#include "host/value.h"

#include <stddef.h>

enum { OL_MAX_LIST_DEPTH = 16 };

typedef struct OlList {
    uint32_t references;
    /* BOOL (a byte each), WORD or FLOAT while every item is one; else TUPLE, for whole values. */
    OlValueType packing;
    size_t count, capacity;
    void *items;
    uint64_t identity; /* the host's name for the object that it mirrors, or 0 */
    bool changed;      /* set by a run that may have written to it */
    uint16_t level;    /* at least how many lists it lies within: see list.c */
} OlList;

/* These give false when memory runs out. A new list is empty, with room for about so many. */
bool ol_value_list(OlValue *value, size_t capacity);
/* A new list of another's items, so many times over. */
bool ol_list_repeat(OlValue *value, const OlList *pattern, size_t times);
/* A new list of packed items, copied from bytes. */
bool ol_list_from_packed(OlValue *value, OlValueType packing, const void *bytes, size_t count);
/* The least and the greatest of zero and the items, if they are packed as words. */
void ol_list_word_span(const OlList *list, int64_t *least, int64_t *most);
/* False if the item would make the list contain itself, or lists nest too deeply. */
bool ol_list_may_hold(const OlList *list, OlValue item);
/* These two take over the caller's reference to the item, even if they fail, as they also do for
 * an item that the list may not hold. */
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

/* A sequence is a tuple or a list. */
static inline bool ol_value_is_sequence(OlValue value)
{
    return value.type == OL_VALUE_TUPLE || value.type == OL_VALUE_LIST;
}

static inline size_t ol_sequence_count(OlValue sequence)
{
    return sequence.type == OL_VALUE_LIST ? sequence.list->count : sequence.tuple->count;
}

static inline OlValue ol_sequence_get(OlValue sequence, size_t index)
{
    return sequence.type == OL_VALUE_LIST ? ol_list_get(sequence.list, index)
                                          : sequence.tuple->items[index];
}

/* Writes to lists, kept so that they can be taken back. All zeros is an empty log. */
typedef struct {
    struct OlListWrite *writes;
    size_t count, capacity;
} OlListLog;

/* Sets an item, or appends it if the index is the count, or drops the last if the item is unbound.
 * The item is borrowed, and the log may be NULL. It marks the list as changed. */
bool ol_list_write(OlListLog *log, OlList *list, size_t index, OlValue item);
/* Empties the log, having first put its lists back as they were if asked to. */
void ol_list_log_close(OlListLog *log, bool undo);

#endif

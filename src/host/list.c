/* Lists' storage, the rule that keeps them from nesting without end, and the log of writes.
 *
 * Each list has a level, greater than that of any list that holds it, directly or through tuples.
 * A store pushes the item's lists down to keep that so, and levels never rise again, so each list
 * is walked only a few times in its life. If the push comes round to the list that is being
 * written, the store would close a cycle. Without cycles, counting references frees everything. */
#include "host/list.h"

#include "support/vec.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct OlListWrite {
    OlList *list;
    OlList before; /* owns its items only if the write repacked them */
    bool repacked;
    size_t index;
    OlValue old; /* unbound after an append */
} OlListWrite;

static bool push_down(OlValue value, uint32_t level, uint32_t limit);

static bool push_items_down(OlValue sequence, uint32_t level, uint32_t limit)
{
    if (sequence.type == OL_VALUE_LIST && sequence.list->packing != OL_VALUE_TUPLE)
        return true;
    for (size_t i = 0; i < ol_sequence_count(sequence); i++)
        if (!push_down(ol_sequence_get(sequence, i), level, limit))
            return false;
    return true;
}

static bool push_down(OlValue value, uint32_t level, uint32_t limit)
{
    if (!ol_value_is_sequence(value) || !ol_value_holds_list(value))
        return true;
    bool is_list = value.type == OL_VALUE_LIST;
    uint16_t *own = is_list ? &value.list->level : &value.tuple->level;
    if (*own >= level)
        return true;
    if (level >= limit || !push_items_down(value, level + is_list, limit))
        return false;
    *own = level;
    return true;
}

bool ol_list_may_hold(const OlList *list, OlValue item)
{
    uint32_t level = list->level;
    return push_down(item, level + 1, OL_MAX_LIST_DEPTH) && list->level == level;
}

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

/* With another packing the items move, and their old storage is the caller's to free. */
static bool repack(OlList *list, OlValueType packing, size_t count)
{
    bool in_place = packing == list->packing;
    size_t capacity = count <= list->capacity ? list->capacity : count + count / 2 + 3;
    void *items = reallocarray(in_place ? list->items : NULL, capacity, item_bytes(packing));
    if (!items)
        return false;
    for (size_t i = 0; !in_place && i < list->count; i++)
        put(items, packing, i, ol_list_get(list, i));
    list->items = items;
    list->packing = packing;
    list->capacity = capacity;
    return true;
}

static OlValueType packing_with(const OlList *list, OlValue item)
{
    OlValueType packing = packing_for(item);
    return list->count && packing != list->packing ? OL_VALUE_TUPLE : packing;
}

/* Makes the list able to hold the item, and count items in all. */
static inline bool admit(OlList *list, OlValue item, size_t count)
{
    OlValueType packing = packing_with(list, item);
    void *outgrown = packing == list->packing ? NULL : list->items;
    if ((!ol_value_is_sequence(item) || ol_list_may_hold(list, item)) &&
        ((packing == list->packing && count <= list->capacity) || repack(list, packing, count))) {
        if (outgrown)
            free(outgrown);
        return true;
    }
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

bool ol_list_from_packed(OlValue *value, OlValueType packing, const void *bytes, size_t count)
{
    if (!ol_value_list(value, 0) || (count && !repack(value->list, packing, count)))
        return false;
    if (count)
        memcpy(value->list->items, bytes, count * item_bytes(packing));
    value->list->count = count;
    return true;
}

void ol_list_word_span(const OlList *list, int64_t *least, int64_t *most)
{
    const int64_t *words = list->items;
    int64_t low = 0, high = 0;
    for (size_t i = 0; list->packing == OL_VALUE_WORD && i < list->count; i++) {
        low = OL_MIN(low, words[i]);
        high = OL_MAX(high, words[i]);
    }
    *least = low;
    *most = high;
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

static void take_items(OlList *list, const OlList *from)
{
    list->packing = from->packing;
    list->count = from->count;
    list->capacity = from->capacity;
    list->items = from->items;
}

static void replace_items(OlList *list, const OlList *from)
{
    take_items(list, from);
    list->changed = true;
    push_items_down((OlValue){.type = OL_VALUE_LIST, .list = list}, list->level + 1, UINT16_MAX);
}

void ol_list_swap_items(OlList *a, OlList *b)
{
    OlList first = *a;
    replace_items(a, b);
    replace_items(b, &first);
}

void ol_list_free(OlList *list)
{
    ol_list_truncate(list, 0);
    free(list->items);
    free(list);
}

bool ol_list_repeat(OlValue *value, const OlList *pattern, size_t times)
{
    size_t count;
    if (ckd_mul(&count, pattern->count, times) || !ol_value_list(value, count))
        return false;
    OlList *list = value->list;
    if (count == 0)
        return true;
    if (!repack(list, pattern->packing, count)) {
        ol_list_free(list);
        return false;
    }
    size_t done = pattern->count * item_bytes(list->packing), bytes = done * times;
    memcpy(list->items, pattern->items, done);
    for (; done < bytes; done *= 2)
        memcpy((char *)list->items + done, list->items, OL_MIN(done, bytes - done));
    list->count = count;
    for (size_t i = 0; list->packing == OL_VALUE_TUPLE && i < count; i++)
        ol_value_retain(ol_list_get(list, i));
    return true;
}

/* Any repacking is done here and the old storage kept, so that undoing never needs memory. */
static bool note_write(OlListLog *log, OlList *list, size_t index, OlValue item)
{
    if (log->count == log->capacity) {
        size_t capacity = 2 * log->capacity + 64;
        OlListWrite *writes = reallocarray(log->writes, capacity, sizeof *writes);
        if (!writes)
            return false;
        *log = (OlListLog){writes, log->count, capacity};
    }
    OlListWrite write = {.list = list, .before = *list, .index = index};
    write.repacked = item.type != OL_VALUE_UNBOUND && packing_with(list, item) != list->packing;
    if (write.repacked && !repack(list, packing_with(list, item), index + 1))
        return false;
    if (index < list->count)
        write.old = ol_value_retain(ol_list_get(list, index));
    list->references++;
    log->writes[log->count++] = write;
    return true;
}

bool ol_list_write(OlListLog *log, OlList *list, size_t index, OlValue item)
{
    if (log && !note_write(log, list, index, item))
        return false;
    list->changed = true;
    if (item.type == OL_VALUE_UNBOUND) {
        ol_list_truncate(list, index);
        return true;
    }
    ol_value_retain(item);
    return index < list->count ? ol_list_set(list, index, item) : ol_list_append(list, item);
}

static void take_back(OlListWrite *write)
{
    OlList *list = write->list;
    list->changed = write->before.changed;
    if (write->repacked) {
        OlList later = *list;
        take_items(list, &write->before);
        ol_list_truncate(&later, 0);
        write->before.items = later.items;
    } else if (write->old.type == OL_VALUE_UNBOUND) {
        ol_list_truncate(list, write->before.count);
    } else {
        if (write->index < list->count)
            ol_value_release(ol_list_get(list, write->index));
        put(list->items, list->packing, write->index, ol_value_retain(write->old));
        list->count = write->before.count;
        push_down(write->old, list->level + 1, UINT16_MAX);
    }
}

void ol_list_log_close(OlListLog *log, bool undo)
{
    while (log->count) {
        OlListWrite *write = &log->writes[--log->count];
        if (undo)
            take_back(write);
        if (write->repacked)
            free(write->before.items);
        ol_value_release(write->old);
        ol_value_release((OlValue){.type = OL_VALUE_LIST, .list = write->list});
    }
    free(log->writes);
    *log = (OlListLog){0};
}

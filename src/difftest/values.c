#include "difftest/values.h"

#include "host/list.h"
#include "host/text.h"
#include "support/map.h"

#include <stdlib.h>

enum { DESCRIBED_ITEMS = 1 << 20, DESCRIBED_DEPTH = 64 };

static void require_memory(OlArena *arena, bool obtained)
{
    if (!obtained)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
}

static void release(void *value)
{
    ol_value_release(*(OlValue *)value);
}

OlValue ol_kept(OlArena *arena, OlValue value)
{
    if (value.type >= OL_VALUE_BIG)
        ol_arena_defer(arena, release, OL_COPY(arena, &value, 1));
    return value;
}

OlValue ol_kept_integer(OlArena *arena, mpz_srcptr integer)
{
    OlValue value;
    require_memory(arena, ol_value_integer(&value, integer));
    return ol_kept(arena, value);
}

OlValue ol_kept_sequence(OlArena *arena, OlValueType type, const OlValue *items, size_t count)
{
    OlValue value;
    require_memory(arena, type == OL_VALUE_LIST ? ol_value_list(&value, count)
                                                : ol_value_tuple(&value, count));
    ol_kept(arena, value);
    for (size_t i = 0; i < count; i++) {
        if (type == OL_VALUE_LIST)
            require_memory(arena, ol_list_append(value.list, ol_value_retain(items[i])));
        else
            value.tuple->items[i] = ol_value_retain(items[i]);
    }
    return value;
}

OlValue ol_kept_literal(OlArena *arena, const char *text)
{
    OlValue value;
    OlError error;
    if (!ol_value_parse(text, &value, &error))
        ol_arena_fail(arena, error.status, "'%.80s' is not a literal: %s", text, error.message);
    return ol_kept(arena, value);
}

/* A visit to each list once, and to a bounded number of items. */
typedef struct {
    OlArena *arena;
    OlMap numbers; /* from each list met to its place among them, from 1 */
    OlValueVec copies;
    uint64_t lists;
    int64_t items_left;
} Walk;

static void end_walk(void *walk)
{
    ol_map_clear(&((Walk *)walk)->numbers);
}

static Walk *start_walk(OlArena *arena)
{
    Walk *walk = OL_NEW(arena, Walk, 1);
    *walk = (Walk){.arena = arena, .items_left = DESCRIBED_ITEMS};
    ol_arena_defer(arena, end_walk, walk);
    return walk;
}

/* Gives the list's number if it has been met before, else 0. */
static uint64_t meet(Walk *walk, const OlList *list)
{
    uint64_t number = ol_map_get(&walk->numbers, (uintptr_t)list);
    if (!number)
        require_memory(walk->arena, ol_map_put(&walk->numbers, (uintptr_t)list, ++walk->lists));
    return number;
}

static OlValue copy(Walk *walk, OlValue value)
{
    OlArena *arena = walk->arena;
    if (!ol_value_holds_list(value))
        return value;
    if (value.type == OL_VALUE_TUPLE) {
        OlValue *items = OL_NEW(arena, OlValue, value.tuple->count);
        for (uint32_t i = 0; i < value.tuple->count; i++)
            items[i] = copy(walk, value.tuple->items[i]);
        OlValue tuple = ol_kept_sequence(arena, OL_VALUE_TUPLE, items, value.tuple->count);
        tuple.tuple->identity = value.tuple->identity;
        return tuple;
    }
    uint64_t number = meet(walk, value.list);
    if (number)
        return walk->copies.items[number - 1];
    OlValue list = ol_kept_sequence(arena, OL_VALUE_LIST, NULL, 0);
    OL_PUSH(arena, walk->copies, list);
    for (size_t i = 0; i < value.list->count; i++) {
        OlValue item = copy(walk, ol_list_get(value.list, i));
        require_memory(arena, ol_list_append(list.list, ol_value_retain(item)));
    }
    return list;
}

OlValue *ol_kept_copies(OlArena *arena, const OlValue *values, uint32_t count)
{
    Walk *walk = start_walk(arena);
    OlValue *copies = OL_NEW(arena, OlValue, count);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = copy(walk, values[i]);
    return copies;
}

static void free_text(void *object)
{
    OlText *text = object;
    if (text->file)
        fclose(text->file);
    free(text->text);
}

OlText *ol_text_open(OlArena *arena)
{
    OlText *text = OL_NEW(arena, OlText, 1);
    ol_arena_defer(arena, free_text, text);
    text->file = open_memstream(&text->text, &text->length);
    require_memory(arena, text->file);
    return text;
}

const char *ol_text_close(OlArena *arena, OlText *text)
{
    bool whole = !ferror(text->file);
    whole &= fclose(text->file) == 0;
    text->file = NULL;
    require_memory(arena, whole);
    return text->text;
}

const char *ol_text_format(OlArena *arena, const char *format, ...)
{
    OlText *text = ol_text_open(arena);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(text->file, format, arguments);
    va_end(arguments);
    return ol_text_close(arena, text);
}

static void describe(Walk *walk, FILE *out, OlValue value, unsigned depth)
{
    bool is_list = value.type == OL_VALUE_LIST;
    walk->items_left -= 1 + (value.type == OL_VALUE_BIG ? abs(value.big->size) : 0);
    if (!is_list && value.type != OL_VALUE_TUPLE)
        return ol_value_print(out, value);
    uint64_t number = is_list ? meet(walk, value.list) : 0;
    if (number) {
        fprintf(out, "<list %llu again>", (unsigned long long)number);
        return;
    }
    size_t count = ol_sequence_count(value);
    fputc(is_list ? '[' : '(', out);
    for (size_t i = 0; i < count && walk->items_left > 0 && depth < DESCRIBED_DEPTH; i++) {
        fputs(i ? ", " : "", out);
        describe(walk, out, ol_sequence_get(value, i), depth + 1);
    }
    fputs(is_list ? "]" : count == 1 ? ",)" : ")", out);
}

void ol_describe(OlArena *arena, FILE *out, const OlValue *values, uint32_t count)
{
    Walk *walk = start_walk(arena);
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        describe(walk, out, values[i], 0);
    }
}

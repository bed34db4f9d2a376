/* Memory for one compilation, released in one call.
 *
 * Compiler stages run inside ol_arena_run. There an allocation never returns NULL: it, or
 * ol_arena_fail, unwinds to ol_arena_run, so stages carry no clean-up code. A stage therefore owns
 * nothing but arena memory and what it gave to ol_arena_defer. Never unwind through host frames. */
#ifndef OL_SUPPORT_ARENA_H
#define OL_SUPPORT_ARENA_H

#include "support/error.h"

#include <setjmp.h>
#include <stddef.h>

/* A zeroed OlArena is empty and ready. */
typedef struct {
    struct OlChunk *chunks;
    struct OlCleanup *cleanups;
    char *next, *end;
    jmp_buf *escape;
    OlError *error;
    bool is_brief; /* it is soon freed, so it may take far more than it needs */
} OlArena;

/* Calls stage; returns false, with the error filled in, if it was unwound. May nest. */
bool ol_arena_run(OlArena *arena, void (*stage)(OlArena *, void *), void *context, OlError *error);
[[noreturn]] void ol_arena_fail(OlArena *arena, OlStatus status, const char *format, ...)
    OL_PRINTF(3);
[[noreturn]] void ol_arena_raise(OlArena *arena, const OlError *error);

/* Runs the clean-ups, newest first, and leaves the arena empty and ready. */
void ol_arena_free(OlArena *arena);
void ol_arena_defer(OlArena *arena, void (*cleanup)(void *), void *object);

/* Zeroed memory for count objects. */
void *ol_arena_alloc(OlArena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *ol_arena_copy(OlArena *arena, const void *items, size_t count, size_t size);
char *ol_arena_string(OlArena *arena, const char *text, size_t length);

#define OL_NEW(arena, Type, count) ((Type *)ol_arena_alloc(arena, count, sizeof(Type)))
#define OL_COPY(arena, items, count) ol_arena_copy(arena, items, count, sizeof *(items))

#endif

#include "support/arena.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CHUNK_BYTES = 32 * 1024, ALIGNMENT = 16 };
/* A brief arena that has got this far will go much further, and a huge page faults only once. */
enum { CHUNKS_BEFORE_HUGE = 6, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct OlChunk {
    struct OlChunk *next;
    uint32_t older; /* how many follow */
    bool is_huge;
    alignas(ALIGNMENT) char bytes[];
} OlChunk;

typedef struct OlCleanup {
    struct OlCleanup *next;
    void (*run)(void *);
    void *object;
} OlCleanup;

bool ol_arena_run(OlArena *arena, void (*stage)(OlArena *, void *), void *context, OlError *error)
{
    jmp_buf escape;
    jmp_buf *outer_escape = arena->escape;
    OlError *outer_error = arena->error;
    volatile bool finished = false;
    arena->escape = &escape;
    arena->error = error;
    if (setjmp(escape) == 0) {
        stage(arena, context);
        finished = true;
    }
    arena->escape = outer_escape;
    arena->error = outer_error;
    return finished;
}

void ol_arena_raise(OlArena *arena, const OlError *error)
{
    *arena->error = *error;
    longjmp(*arena->escape, 1);
}

void ol_arena_fail(OlArena *arena, OlStatus status, const char *format, ...)
{
    OlError error;
    va_list arguments;
    va_start(arguments, format);
    ol_vfail(&error, status, format, arguments);
    va_end(arguments);
    ol_arena_raise(arena, &error);
}

void ol_arena_free(OlArena *arena)
{
    for (OlCleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->run(cleanup->object);
    while (arena->chunks) {
        OlChunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        if (chunk->is_huge)
            munmap(chunk, HUGE_PAGE_BYTES);
        else
            free(chunk);
    }
    arena->cleanups = NULL;
    arena->next = arena->end = NULL;
}

void ol_arena_defer(OlArena *arena, void (*cleanup)(void *), void *object)
{
    OlCleanup *entry = OL_NEW(arena, OlCleanup, 1);
    *entry = (OlCleanup){arena->cleanups, cleanup, object};
    arena->cleanups = entry;
}

static OlChunk *map_huge_chunk(void)
{
    char *start =
        mmap(NULL, 2 * HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (before)
        munmap(start, before);
    munmap(start + before + HUGE_PAGE_BYTES, HUGE_PAGE_BYTES - before);
    madvise(start + before, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    OlChunk *chunk = (OlChunk *)(start + before);
    chunk->is_huge = true;
    return chunk;
}

static char *add_chunk(OlArena *arena, OlChunk *chunk)
{
    if (!chunk)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    chunk->next = arena->chunks;
    chunk->older = chunk->next ? chunk->next->older + 1 : 0;
    arena->chunks = chunk;
    return chunk->bytes;
}

static void renew_room(OlArena *arena)
{
    bool is_huge = arena->is_brief && arena->chunks && arena->chunks->older >= CHUNKS_BEFORE_HUGE;
    size_t bytes = is_huge ? HUGE_PAGE_BYTES : CHUNK_BYTES;
    arena->next = add_chunk(arena, is_huge ? map_huge_chunk() : calloc(1, bytes));
    arena->end = arena->next + bytes - sizeof(OlChunk);
}

void *ol_arena_alloc(OlArena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > SIZE_MAX / 2)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
        if (bytes > CHUNK_BYTES / 4)
            return add_chunk(arena, calloc(1, sizeof(OlChunk) + bytes));
        renew_room(arena);
    }
    arena->next += bytes;
    return arena->next - bytes;
}

void *ol_arena_copy(OlArena *arena, const void *items, size_t count, size_t size)
{
    void *copy = ol_arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *ol_arena_string(OlArena *arena, const char *text, size_t length)
{
    return memcpy(OL_NEW(arena, char, length + 1), text, length);
}

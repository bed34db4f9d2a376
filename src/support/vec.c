#include "support/vec.h"

#include <string.h>

void *ol_vec_grow(OlArena *arena, const void *items, uint32_t *capacity, size_t size)
{
    uint32_t count = *capacity;
    if (count > UINT32_MAX / 4)
        ol_arena_fail(arena, OL_ERROR_LIMIT, "too many items");
    uint32_t grown = count ? 2 * count : 4;
    void *moved = ol_arena_alloc(arena, grown, size);
    *capacity = grown;
    return count ? memcpy(moved, items, count * size) : moved;
}

bool ol_bits_merge(uint64_t *bits, const uint64_t *other, size_t count)
{
    uint64_t added = 0;
    for (size_t i = 0; i < ol_bits_words(count); i++) {
        added |= other[i] & ~bits[i];
        bits[i] |= other[i];
    }
    return added != 0;
}

#include "support/map.h"

#include <stdlib.h>

/* The key's entry, or the free one where it belongs. */
static struct OlMapEntry *find(const OlMap *map, uint64_t key)
{
    size_t at = key * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    for (;; at++) {
        struct OlMapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

uint64_t ol_map_get(const OlMap *map, uint64_t key)
{
    return map->count ? find(map, key)->value : 0;
}

static bool grow(OlMap *map)
{
    OlMap larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key)
            *find(&larger, map->entries[i].key) = map->entries[i];
    }
    free(map->entries);
    *map = larger;
    return true;
}

bool ol_map_put(OlMap *map, uint64_t key, uint64_t value)
{
    if (2 * (map->count + 1) > map->capacity && !grow(map))
        return false;
    struct OlMapEntry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (struct OlMapEntry){key, value};
    return true;
}

void ol_map_clear(OlMap *map)
{
    free(map->entries);
    *map = (OlMap){0};
}

/* A hash table from non-zero words to words, on the C heap. A zeroed map is empty. */
#ifndef OL_SUPPORT_MAP_H
#define OL_SUPPORT_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct OlMapEntry {
        uint64_t key, value;
    } *entries;
    size_t count, capacity;
} OlMap;

/* 0 if the key is absent. */
uint64_t ol_map_get(const OlMap *map, uint64_t key);
/* False when memory runs out. */
bool ol_map_put(OlMap *map, uint64_t key, uint64_t value);
void ol_map_clear(OlMap *map);

#endif

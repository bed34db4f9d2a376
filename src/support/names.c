/* Open addressing on an FNV-1a hash, at most half full. */
#include "support/names.h"

#include <string.h>

typedef struct OlName {
    OlToken name;
    uint32_t index;
} OlName;

static OlName *probe(const OlNames *names, OlToken name)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.text[i]) * UINT64_C(0x100000001B3);
    for (;; hash++) {
        OlName *slot = &names->slots[hash & (names->capacity - 1)];
        if (!slot->name.text || (slot->name.length == name.length &&
                                 memcmp(slot->name.text, name.text, name.length) == 0))
            return slot;
    }
}

static void grow(OlArena *arena, OlNames *names)
{
    OlNames old = *names;
    names->capacity = old.capacity ? 2 * old.capacity : 16;
    names->slots = OL_NEW(arena, OlName, names->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name.text)
            *probe(names, old.slots[i].name) = old.slots[i];
}

uint32_t *ol_names_find(OlArena *arena, OlNames *names, OlToken name)
{
    if (2 * names->count >= names->capacity)
        grow(arena, names);
    OlName *slot = probe(names, name);
    if (!slot->name.text) {
        *slot = (OlName){name, OL_NONE};
        names->count++;
    }
    return &slot->index;
}

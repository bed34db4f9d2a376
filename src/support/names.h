/* A table from names to indexes, for the text forms. */
#ifndef OL_SUPPORT_NAMES_H
#define OL_SUPPORT_NAMES_H

#include "support/scanner.h"
#include "support/vec.h"

/* A zeroed table is empty. It keeps pointers to the names' text. */
typedef struct {
    struct OlName *slots;
    size_t count, capacity;
} OlNames;

/* The name's index, which is OL_NONE until the caller sets it. The next look-up may move it. */
uint32_t *ol_names_find(OlArena *arena, OlNames *names, OlToken name);

#endif

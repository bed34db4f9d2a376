/* Values and texts that belong to an arena. These unwind it when memory runs out. */
#ifndef OL_DIFFTEST_VALUES_H
#define OL_DIFFTEST_VALUES_H

#include "host/value.h"
#include "support/vec.h"

typedef OL_VEC(OlValue) OlValueVec;

/* Takes over the caller's reference. */
OlValue ol_kept(OlArena *arena, OlValue value);
OlValue ol_kept_integer(OlArena *arena, mpz_srcptr integer);
/* A tuple or a list. */
OlValue ol_kept_sequence(OlArena *arena, OlValueType type, const OlValue *items, size_t count);
OlValue ol_kept_literal(OlArena *arena, const char *text);
/* The values, with lists of their own that are shared among them as the originals are. */
OlValue *ol_kept_copies(OlArena *arena, const OlValue *values, uint32_t count);

typedef struct {
    FILE *file;
    char *text;
    size_t length;
} OlText;

OlText *ol_text_open(OlArena *arena);
const char *ol_text_close(OlArena *arena, OlText *text);

const char *ol_text_format(OlArena *arena, const char *format, ...) OL_PRINTF(2);

/* Writes the values with commas between, so that equal texts mean equal types, values and sharing
 * of lists. Of very many items only the first are written. */
void ol_describe(OlArena *arena, FILE *out, const OlValue *values, uint32_t count);

#endif

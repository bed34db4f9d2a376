/* Values, modules and regions from text, for tests. A fault in the text fails the test. */
#ifndef OL_TESTS_TEXTS_H
#define OL_TESTS_TEXTS_H

#include "host/text.h"
#include "region/evaluate.h"

#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* The linter does not know that a failed assertion never returns. */
static inline FILE *opened(FILE *file)
{
    assert_non_null(file);
    if (!file)
        abort();
    return file;
}

OlValue value_from(const char *text);
OlModule *module_from(const char *text);
/* Parsed and verified, unless that fails with the error. */
OlRegion *try_region_from(OlArena *arena, const char *text, OlError *error);
OlRegion *region_from(OlArena *arena, const char *text);

/* The value's repr, or `!` and the reason's name if there is one. The caller frees it. */
char *answer_text(OlReason reason, OlValue value);
/* Puts a tuple's items in the first ports, evaluates, and gives the last port as answer_text does.
 * A trap is `!compiler`, a full stack `!recursion`. */
char *evaluate_text(const OlRegion *region, OlRun *run, OlValue inputs, OlEvidence *evidence);

/* Frees the actual text. */
#define assert_text(actual, expected)           \
    do {                                        \
        char *actual_ = (actual);               \
        assert_string_equal(actual_, expected); \
        free(actual_);                          \
    } while (0)

#endif

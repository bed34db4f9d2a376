/* A function or loop as bytecode, with all that the bytecode assumes of the program. */
#ifndef OL_PYTHON_TRANSLATION_H
#define OL_PYTHON_TRANSLATION_H

#include "python/source.h"

enum { OL_MAX_INPUTS = 256 }; /* variables and varying globals together */

/* A `for` loop's state: a range's next item, stop and step, or an index, a sequence and None. */
enum { OL_CURSOR_POSITION, OL_CURSOR_LIMIT, OL_CURSOR_STEP, OL_CURSOR_COUNT };

/* What a loop gives when it leaves. A return gives a pair: OL_EXIT_RETURN and the value. */
enum { OL_EXIT_END, OL_EXIT_BREAK, OL_EXIT_RETURN };

/* Where a variable lives. */
typedef struct OlPlace {
    enum {
        OL_IN_SLOT,
        OL_IN_SLOT_CELL,
        OL_IN_CURSOR,
        OL_IN_DICT,
        /* These three are parts of whichever function is in the owner's place. */
        OL_IN_CLOSURE,
        OL_IN_DEFAULTS,
        OL_IN_KEYWORD_DEFAULTS,
    } kind;
    uint32_t index; /* in the slots, cursor or closure; in the defaults, back from the last */
    PyObject *name;
    PyObject *dict;
    PyObject *fallback; /* the builtins behind the dict, or NULL */
    const struct OlPlace *owner;
} OlPlace;

/* Borrowed; NULL if unbound. */
PyObject *ol_place_read(const OlPlace *place, const OlFrame *frame);
/* To a place that no function owns. NULL unbinds. The caller keeps its reference. False with an
 * exception. */
bool ol_place_write(const OlPlace *place, const OlFrame *frame, PyObject *object);

/* A value that each run is given. */
typedef struct {
    OlPlace place;
    bool written; /* by the loop, so that it comes back */
    bool unread;
} OlInput;

typedef struct {
    OlPlace place;
    PyObject *object;
} OlAssumption;

/* A def makes a new function each time that it runs, so any with the same code will do. */
typedef struct {
    OlPlace place;
    PyObject *code, *plain; /* it may have either */
    PyObject *globals, *builtins;
    const OlPlace *twin; /* of a function whose closure it must share, or NULL */
} OlAssumedCallee;

typedef struct {
    OlArena arena;
    PyObject *kept;   /* a list that owns every object here and in the module's constants */
    OlModule *module; /* the function or loop is the first in it */
    PyObject *globals, *builtins;
    OL_VEC(OlInput) inputs; /* the parameters, then the module's globals */
    uint32_t parameter_count;
    bool is_loop;
    uint32_t hidden_frames; /* the most that CPython has open for comprehensions in one function */
    OL_VEC(OlAssumption) assumptions;
    OL_VEC(OlAssumedCallee *) callees;
} OlPyTranslation;

/* These translate against the program as it is now, and give NULL and the obstacle if they cannot.
 * The first takes the function or loop at whose head the frame stands. */
OlPyTranslation *ol_translate_frame(OlSources *sources, const OlSource *source,
                                    const OlGuardSite *site, const OlFrame *frame,
                                    OlObstacle *obstacle);
OlPyTranslation *ol_translate_function(OlSources *sources, PyObject *function,
                                       OlObstacle *obstacle);
void ol_translation_discard(OlPyTranslation *translation);

/* Whether all that it assumes is true for this frame. */
bool ol_translation_holds(const OlPyTranslation *translation, const OlFrame *frame);
/* Notes the names that have changed, so that the next translation passes them in each run. */
void ol_translation_learn(const OlPyTranslation *translation, const OlFrame *frame,
                          OlSource *source);

/* A string as UTF-8, with what cannot be encoded escaped: new bytes, or NULL with an exception. */
PyObject *ol_printable(PyObject *string);

#endif

/* Values on their way between Python objects and the runtime. */
#ifndef OL_PYTHON_VALUES_H
#define OL_PYTHON_VALUES_H

#include "python/cpython.h"

#include "host/list.h"
#include "support/map.h"

typedef struct {
    PyObject *object;
    OlValue value;     /* foreign while it is being converted, and if it cannot be */
    Py_ssize_t length; /* the object's, before any write-back */
} OlListMirror;

/* The lists of one call, each held on both sides, so that aliasing holds. Zeroed, it is empty. */
typedef struct {
    OlListMirror *items;
    size_t count, capacity;
    OlMap by_object;     /* an address to an index, plus one */
    size_t shared_words; /* copied from items that something else holds too */
} OlListMirrors;

/* Unbound for NULL; foreign for all but an exact int, bool, float, None, modest tuple or list of
 * them, and when memory runs out. With no mirrors, lists are foreign too. A tuple's identity is its
 * address, so the object must outlive every value that may come back. */
OlValue ol_value_from_python(OlListMirrors *mirrors, PyObject *object);
/* A new reference, or NULL with an exception. The value is neither unbound nor foreign. A list
 * that a run made is given its object once. The collector must be off if there may be any. */
PyObject *ol_value_to_python(OlListMirrors *mirrors, OlValue value);
void ol_mirrors_release(OlListMirrors *mirrors);

/* write_back.c */

/* Brings each changed mirror's object up to date, keeping the items that are the same. If memory
 * runs out it gives false, with an exception, and has changed nothing. The collector must be off.
 */
bool ol_mirrors_write_back(OlListMirrors *mirrors);

#endif

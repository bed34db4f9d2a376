/* Values on their way between Python objects and the runtime. */
#ifndef OL_PYTHON_VALUES_H
#define OL_PYTHON_VALUES_H

#include "python/cpython.h"

#include "host/value.h"

/* Unbound for NULL; foreign for all but an exact int, bool, float, None or modest tuple of them,
 * and when memory runs out. A tuple's identity is its address, so the object must outlive every
 * value that may come back. */
OlValue ol_value_from_python(PyObject *object);
/* A new reference, or NULL with an exception. The value is neither unbound nor foreign. */
PyObject *ol_value_to_python(OlValue value);

#endif

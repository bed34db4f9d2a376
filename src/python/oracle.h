/* CPython as the differential tester's host. */
#ifndef OL_PYTHON_ORACLE_H
#define OL_PYTHON_ORACLE_H

#include "python/source.h"

#include "difftest/diff.h"

/* An exception that ends the whole test, such as a Ctrl-C, is kept in it for the caller's thread.
 */
typedef struct {
    OlDiffHost host;
    OlSources *sources;
    PyObject *functions; /* a dict, by name */
    PyObject *type, *value, *traceback;
} OlOracle;

/* Its host takes the global lock as it needs to, so the caller must let go of that. */
OlOracle ol_oracle(OlSources *sources, PyObject *functions);
/* Keeps the present exception, unless it has one. */
void ol_oracle_keep_exception(OlOracle *oracle);

#endif

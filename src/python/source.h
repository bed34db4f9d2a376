/* Source files, and the way from a code object to the syntax that it was compiled from. */
#ifndef OL_PYTHON_SOURCE_H
#define OL_PYTHON_SOURCE_H

#include "python/rewrite.h"

/* One text of one file. Like the code that points into it, it lives as long as the process. */
typedef struct {
    OlArena arena;
    PyObject *kept; /* a list that owns the objects here and in the nodes */
    PyObject *text;
    const OlNode *module;
    OlGuarding guarding;
    PyObject *plain;   /* the module's code, as Python compiles it */
    PyObject *marked;  /* the same with placeholders for guards; NULL if there are no sites */
    PyObject *guarded; /* the same with the guards, once that is wanted */
    OlGuardSiteVec sites;
    PyObject *definitions; /* a dict from name and first line to a node's address */
    PyObject *varying;     /* a set of the names that are not to be taken for constants */
} OlSource;

typedef struct {
    PyObject *compile; /* the builtin */
    PyObject *files;   /* a dict from file name to the address of its newest source */
    PyObject *plain;   /* a dict from the address of guarded code to it and its plain twin */
    bool strips_asserts;
} OlSources;

/* False with an exception. */
bool ol_sources_init(OlSources *sources);

/* A regular file's bytes; NULL, with no exception, if they cannot be had or are too many. */
PyObject *ol_source_read(PyObject *file);
/* Parses and compiles a text, and warns of nothing. plain, unless NULL, is known to be its code.
 * NULL, with no exception, if that fails. */
OlSource *ol_source_load(OlSources *sources, PyObject *file, PyObject *text, PyObject *plain,
                         OlGuarding guarding);
/* The same, with no guards, for a text whose tree and code are at hand. */
OlSource *ol_source_adopt(OlSources *sources, PyObject *text, PyObject *tree, PyCodeObject *plain);

/* For a source that nothing points into any more. */
void ol_source_unload(OlSources *sources, OlSource *source);

/* Code without its guards; borrowed. */
PyCodeObject *ol_sources_plain(const OlSources *sources, PyCodeObject *code);
/* False with an exception. */
bool ol_sources_add_twins(OlSources *sources, PyObject *guarded, PyObject *plain);
/* The code, in root or below, with this one's name and first line; borrowed, or NULL. */
PyCodeObject *ol_code_find_namesake(PyObject *root, PyCodeObject *code);

typedef struct {
    OlReason reason; /* NO_SOURCE or STALE_SOURCE, if there is no node */
    OlSource *source;
    const OlNode *node;
} OlDefinition;

/* The def or lambda that compiles to a function's code, in a source with at least this guarding. */
OlDefinition ol_sources_find(OlSources *sources, PyCodeObject *code, OlGuarding guarding);

/* Forgets an exception that only means "leave it to the host", but not a Ctrl-C. */
void ol_dismiss_error(void);

#endif

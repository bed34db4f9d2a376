/* CPython as a host: what one process's guards share. It is never freed, because guarded code can
 * run until the interpreter's last moment. */
#ifndef OL_PYTHON_HOST_H
#define OL_PYTHON_HOST_H

#include "python/source.h"

#include "offload/runtime.h"

typedef struct {
    OlOptions options;
    OlRuntime *runtime; /* made at first need, from the options */
    OlSources sources;
    PyObject *guards;    /* a list of all */
    PyObject *decorated; /* a dict from file name and plain code to the code that replaces it */
    bool translating, closed, told_of_fault;
    int64_t started_at, wasted_copying; /* nanoseconds */

    /* For `offlane run`. */
    OlGuarding guarding;
    pid_t process; /* the one that reports */
    bool reports;
    PyObject *stats_path;  /* bytes, or NULL */
    PyObject *folder;      /* the modules in it are the user's own; it ends with a slash */
    PyObject *main_module; /* the name after -m, or empty */
    PyObject *get_code;    /* the source loader's own */
} OlHost;

/* NULL with an exception. */
OlHost *ol_host_new(void);
OlHost *ol_host_of(PyObject *module);
/* These give NULL when memory runs out, and raise nothing. */
OlRuntime *ol_host_runtime(OlHost *host);
OlRecord *ol_host_record(OlHost *host, PyCodeObject *code, uint32_t line, bool is_loop);
/* Says on stderr, once, that the device cannot be used or has disagreed with the reference. */
void ol_host_tell_of_faults(OlHost *host);
/* At exit: lets go of the program's objects, so that they are finalized, and reports. */
void ol_host_close(OlHost *host);

/* graft.c */

/* A module's code with the guards of its source: a new reference, or NULL with an exception. */
PyObject *ol_guard_module(OlHost *host, OlSource *source);
/* Gives a function guards that are hot at once, or records why not. False with an exception. */
bool ol_guard_function(OlHost *host, PyObject *function);

/* program.c: functions of the extension module, which _core.pyi describes. */

PyObject *ol_python_configure(PyObject *module, PyObject *arguments);
PyObject *ol_python_run_script(PyObject *module, PyObject *path);
PyObject *ol_python_run_module(PyObject *module, PyObject *arguments);

#endif

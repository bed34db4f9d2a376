#include "python/host.h"

#include "python/guard.h"
#include "support/clock.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

OlHost *ol_host_new(void)
{
    OlHost *host = calloc(1, sizeof *host);
    if (!host) {
        PyErr_NoMemory();
        return NULL;
    }
    host->started_at = ol_nanoseconds();
    if (ol_sources_init(&host->sources) && (host->guards = PyList_New(0)) &&
        (host->decorated = PyDict_New()))
        return host;
    free(host);
    return NULL;
}

OlHost *ol_host_of(PyObject *module)
{
    return *(OlHost **)PyModule_GetState(module);
}

OlRuntime *ol_host_runtime(OlHost *host)
{
    if (!host->runtime)
        host->runtime = ol_runtime_new(host->options);
    return host->runtime;
}

OlRecord *ol_host_record(OlHost *host, PyCodeObject *code, uint32_t line, bool is_loop)
{
    PyObject *name = ol_printable(code->co_name);
    PyObject *file = name ? ol_printable(code->co_filename) : NULL;
    OlRecord *record = NULL;
    if (file && ol_host_runtime(host))
        record = ol_record_new(host->runtime, PyBytes_AS_STRING(name), PyBytes_AS_STRING(file),
                               line, is_loop);
    Py_XDECREF(name);
    Py_XDECREF(file);
    PyErr_Clear();
    return record;
}

static void write_stats(const OlHost *host)
{
    const char *path = PyBytes_AS_STRING(host->stats_path);
    FILE *file = fopen(path, "we");
    bool written = file && ol_runtime_write_stats(host->runtime, file);
    if (!file || fclose(file) != 0 || !written)
        fprintf(stderr, "offlane: cannot write %s: %s\n", path, strerror(errno));
}

void ol_host_close(OlHost *host)
{
    host->closed = true;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(host->guards); i++)
        ol_guard_retire((OlGuard *)PyList_GET_ITEM(host->guards, i));
    if (host->process != getpid())
        return;
    if (host->stats_path)
        write_stats(host);
    if (host->reports)
        ol_runtime_write_report(host->runtime, stderr);
}

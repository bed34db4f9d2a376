#include "python/host.h"

#include "python/guard.h"
#include "support/clock.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* For the decorator. Under `offlane run`, the command's option takes its place. */
static bool choose_check(OlCheck *check)
{
    const char *name = getenv("OFFLANE_CHECK");
    for (*check = 0; *check < OL_CHECK_COUNT; ++*check)
        if (!name || !*name || strcmp(name, ol_check_names[*check]) == 0)
            return true;
    PyErr_Format(PyExc_ImportError, "OFFLANE_CHECK is '%s': choose from sample, all, off", name);
    return false;
}

OlHost *ol_host_new(void)
{
    OlHost *host = calloc(1, sizeof *host);
    if (!host) {
        PyErr_NoMemory();
        return NULL;
    }
    host->started_at = ol_nanoseconds();
    if (choose_check(&host->options.check) && ol_sources_init(&host->sources) &&
        (host->guards = PyList_New(0)) && (host->decorated = PyDict_New()))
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

/* The words of the interpreter's command line that come after its own options. */
static const char *const *program_words(const char *const *words)
{
    for (words += *words != NULL; *words && **words == '-' && (*words)[1] != 'm'; words++)
        words += words[1] && (strcmp(*words, "-X") == 0 || strcmp(*words, "-W") == 0);
    return words;
}

static void tell_of_mismatches(OlHost *host)
{
    PyObject *given = PySys_GetObject("orig_argv");
    PyObject *texts = given && PyList_Check(given) ? PySequence_List(given) : NULL;
    Py_ssize_t count = texts ? PyList_GET_SIZE(texts) : 0;
    const char **words = calloc(count + 1, sizeof *words);
    for (Py_ssize_t i = 0; words && i < count; i++) {
        PyObject *word = PyUnicode_EncodeFSDefault(PyList_GET_ITEM(texts, i));
        if (!word)
            break;
        PyList_SetItem(texts, i, word);
        words[i] = PyBytes_AS_STRING(word);
    }
    if (words)
        ol_runtime_write_mismatches(host->runtime, stderr, program_words(words));
    free(words);
    Py_XDECREF(texts);
}

void ol_host_tell_of_faults(OlHost *host)
{
    const char *fault = host->told_of_fault ? NULL : ol_runtime_fault(host->runtime);
    if (fault) {
        fprintf(stderr, "offlane: running on the host alone: %s\n", fault);
        host->told_of_fault = true;
    }
    if (ol_runtime_has_mismatches(host->runtime)) {
        PyObject *type, *value, *traceback;
        PyErr_Fetch(&type, &value, &traceback);
        tell_of_mismatches(host);
        PyErr_Restore(type, value, traceback);
    }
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

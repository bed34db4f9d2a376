/* The extension module offlane._core, which python/offlane/_core.pyi describes. */
#include "python/guard.h"

#include "python/oracle.h"
#include "python/values.h"
#include "support/version.h"

static PyObject *offload(PyObject *module, PyObject *function)
{
    if (!PyFunction_Check(function))
        return PyErr_Format(
            PyExc_TypeError,
            "offload needs a Python function, not '%s': put it below any other decorator",
            Py_TYPE(function)->tp_name);
    return ol_guard_function(ol_host_of(module), function) ? Py_NewRef(function) : NULL;
}

typedef struct {
    FILE *file;
    char *bytes;
    size_t size;
} Buffer;

static bool open_buffer(Buffer *buffer)
{
    *buffer = (Buffer){0};
    buffer->file = open_memstream(&buffer->bytes, &buffer->size);
    return buffer->file;
}

/* Gives the bytes, if all was written. If not, and nothing has been raised, memory ran out. */
static PyObject *close_buffer(Buffer *buffer, bool written)
{
    written = buffer->file && fclose(buffer->file) == 0 && written;
    PyObject *bytes = written ? PyBytes_FromStringAndSize(buffer->bytes, buffer->size) : NULL;
    free(buffer->bytes);
    return bytes || PyErr_Occurred() ? bytes : PyErr_NoMemory();
}

static PyObject *stats(PyObject *module, PyObject *)
{
    const OlRuntime *runtime = ol_host_runtime(ol_host_of(module));
    Buffer buffer;
    bool written = open_buffer(&buffer) && runtime && ol_runtime_write_stats(runtime, buffer.file);
    return close_buffer(&buffer, written);
}

static bool dump_translation(FILE *out, const OlPyTranslation *translation, PyObject *objects,
                             OlDump request, OlError *error)
{
    OlValue arguments[OL_MAX_INPUTS] = {0};
    uint32_t count = translation->parameter_count;
    if (PyTuple_GET_SIZE(objects) != count)
        return ol_fail(error, OL_ERROR_INPUT, "it takes %u arguments", count);
    OlListMirrors mirrors = {0};
    for (uint32_t i = 0; i < translation->inputs.count; i++)
        arguments[i] = ol_value_from_python(
            &mirrors, i < count ? PyTuple_GET_ITEM(objects, i)
                                : ol_place_read(&translation->inputs.items[i].place, NULL));
    bool done = ol_dump(out, translation->module, 0, arguments, request, error);
    for (uint32_t i = 0; i < translation->inputs.count; i++)
        ol_value_release(arguments[i]);
    ol_mirrors_release(&mirrors);
    return done;
}

static PyObject *dump(PyObject *module, PyObject *arguments)
{
    PyObject *function, *objects;
    int stage, dot;
    OlDump request;
    if (!PyArg_ParseTuple(arguments, "O!O!ipzz", &PyFunction_Type, &function, &PyTuple_Type,
                          &objects, &stage, &dot, &request.after, &request.disabled))
        return NULL;
    if (stage < 0 || stage >= OL_STAGE_COUNT)
        return PyErr_Format(PyExc_ValueError, "no such stage");
    request.stage = stage;
    request.dot = dot;
    OlObstacle obstacle;
    OlPyTranslation *translation =
        ol_translate_function(&ol_host_of(module)->sources, function, &obstacle);
    if (!translation)
        return PyErr_Format(PyExc_ValueError, "it stays on the host: %s",
                            ol_reason_meaning(obstacle.reason));
    Buffer buffer;
    OlError error;
    if (open_buffer(&buffer) &&
        !dump_translation(buffer.file, translation, objects, request, &error))
        PyErr_Format(PyExc_ValueError, "%s", error.message);
    ol_translation_discard(translation);
    return close_buffer(&buffer, !PyErr_Occurred());
}

typedef struct {
    OlOracle oracle;
    bool is_shown;
} Progress;

static bool note_progress(void *context, uint64_t done, uint64_t total)
{
    Progress *progress = context;
    PyGILState_STATE state = PyGILState_Ensure();
    bool goes_on = PyErr_CheckSignals() == 0;
    if (!goes_on)
        ol_oracle_keep_exception(&progress->oracle);
    PyGILState_Release(state);
    return goes_on && (!progress->is_shown || ol_diff_show_progress(stderr, done, total));
}

/* The texts of a dict's keys or a tuple's items, and NULL: the caller's to free. */
static const char **texts_of(PyObject *strings)
{
    PyObject *list = PySequence_List(strings);
    const char **texts = list ? calloc(PyList_GET_SIZE(list) + 1, sizeof *texts) : NULL;
    for (Py_ssize_t i = 0; texts && i < PyList_GET_SIZE(list) && !PyErr_Occurred(); i++)
        texts[i] = PyUnicode_AsUTF8(PyList_GET_ITEM(list, i));
    if (list && !texts)
        PyErr_NoMemory();
    Py_XDECREF(list);
    return texts;
}

static PyObject *run_diff(const OlDiffOptions *options, OlOracle *oracle)
{
    Buffer buffer;
    OlDiffResult result = {0};
    OlError error;
    if (open_buffer(&buffer)) {
        PyThreadState *thread = PyEval_SaveThread();
        bool done = ol_diff(buffer.file, options, &result, &error);
        PyEval_RestoreThread(thread);
        if (oracle->type)
            PyErr_Restore(oracle->type, oracle->value, oracle->traceback);
        else if (!done)
            PyErr_Format(PyExc_ValueError, "%s", error.message);
    }
    PyObject *bytes = close_buffer(&buffer, !PyErr_Occurred());
    PyObject *report = bytes ? PyUnicode_FromEncodedObject(bytes, "utf-8", "replace") : NULL;
    Py_XDECREF(bytes);
    return report
               ? Py_BuildValue("zkkkN", result.failed ? ol_diff_stage_names[result.failed] : NULL,
                               result.tally.compared, result.tally.unfinished,
                               result.tally.host_only, report)
               : NULL;
}

static PyObject *diff(PyObject *module, PyObject *arguments)
{
    PyObject *named, *literals, *path;
    int is_shown;
    OlDiffOptions options = {.progress = note_progress};
    if (!PyArg_ParseTuple(arguments, "O!O!O&pkklIkI", &PyDict_Type, &named, &PyTuple_Type,
                          &literals, PyUnicode_FSConverter, &path, &is_shown, &options.seed,
                          &options.cases, &options.fuel, &options.threads, &options.first,
                          &options.language))
        return NULL;
    Progress progress = {ol_oracle(&ol_host_of(module)->sources, named), is_shown};
    const char **names = texts_of(named), **inputs = PyErr_Occurred() ? NULL : texts_of(literals);
    options.python = &progress.oracle.host;
    options.context = &progress;
    options.names = names && *names ? names : NULL;
    options.inputs = inputs;
    options.path = PyBytes_AS_STRING(path);
    PyObject *answer = PyErr_Occurred() ? NULL : run_diff(&options, &progress.oracle);
    free(names);
    free(inputs);
    Py_DECREF(path);
    return answer;
}

static PyObject *close_host(PyObject *module, PyObject *)
{
    ol_host_close(ol_host_of(module));
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"offload", offload, METH_O, NULL},
    {"stats", stats, METH_NOARGS, NULL},
    {"dump", dump, METH_VARARGS, NULL},
    {"diff", diff, METH_VARARGS, NULL},
    {"close", close_host, METH_NOARGS, NULL},
    {"configure", ol_python_configure, METH_VARARGS, NULL},
    {"run_script", ol_python_run_script, METH_O, NULL},
    {"run_module", ol_python_run_module, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "offlane._core",
                                 .m_size = sizeof(OlHost *), .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void) // NOLINT(misc-use-internal-linkage): CPython looks it up
{
    if (PyType_Ready(&ol_guard_type) < 0 || PyType_Ready(&ol_iterator_type) < 0)
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (!module)
        return NULL;
    OlHost **host = PyModule_GetState(module);
    if (PyModule_AddStringConstant(module, "version", OL_VERSION) < 0 || !(*host = ol_host_new()))
        Py_CLEAR(module);
    return module;
}

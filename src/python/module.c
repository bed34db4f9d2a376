/* The extension module offlane._core, which python/offlane/_core.pyi describes. */
#include "python/guard.h"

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

static PyObject *stats(PyObject *module, PyObject *unused)
{
    (void)unused;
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

static PyObject *close_host(PyObject *module, PyObject *unused)
{
    (void)unused;
    ol_host_close(ol_host_of(module));
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"offload", offload, METH_O, NULL},
    {"stats", stats, METH_NOARGS, NULL},
    {"dump", dump, METH_VARARGS, NULL},
    {"close", close_host, METH_NOARGS, NULL},
    {"configure", ol_python_configure, METH_VARARGS, NULL},
    {"run_script", ol_python_run_script, METH_O, NULL},
    {"run_module", ol_python_run_module, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "offlane._core",
                                 .m_size = sizeof(OlHost *), .m_methods = functions};

__attribute__((visibility("default"))) PyObject *PyInit__core(void)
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

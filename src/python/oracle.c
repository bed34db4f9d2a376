#include "python/oracle.h"

#include "python/translation.h"
#include "python/values.h"

typedef struct {
    OlSource *source; /* of a random program, else NULL */
    PyObject *function;
    OlPyTranslation *translation;
    OlListMirrors mirrors; /* of the lists among the globals */
    OlValue globals[OL_MAX_INPUTS];
} Handle;

void ol_oracle_keep_exception(OlOracle *oracle)
{
    if (!oracle->type)
        PyErr_Fetch(&oracle->type, &oracle->value, &oracle->traceback);
    PyErr_Clear();
}

static PyObject *global_at(const Handle *handle, uint32_t index)
{
    const OlPyTranslation *translation = handle->translation;
    return ol_place_read(&translation->inputs.items[translation->parameter_count + index].place,
                         NULL);
}

static PyObject *define(OlOracle *oracle, Handle *handle, const char *text, const char *name)
{
    PyObject *file = PyUnicode_FromFormat("<program %p>", handle);
    PyObject *bytes = file ? PyBytes_FromString(text) : NULL;
    PyObject *globals = bytes ? PyDict_New() : NULL, *result = NULL;
    if (globals && PyDict_SetItemString(globals, "__builtins__", PyEval_GetBuiltins()) == 0)
        handle->source = ol_source_load(oracle->sources, file, bytes, NULL, OL_GUARD_NOTHING);
    if (handle->source)
        result = PyEval_EvalCode(handle->source->plain, globals, globals);
    PyObject *function = result ? Py_XNewRef(PyDict_GetItemString(globals, name)) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(globals);
    Py_XDECREF(bytes);
    Py_XDECREF(file);
    return function;
}

static void free_handle(OlOracle *oracle, Handle *handle)
{
    for (uint32_t i = 0; i < OL_MAX_INPUTS; i++)
        ol_value_release(handle->globals[i]);
    ol_mirrors_release(&handle->mirrors);
    if (handle->translation)
        ol_translation_discard(handle->translation);
    Py_XDECREF(handle->function);
    if (handle->source)
        ol_source_unload(oracle->sources, handle->source);
    free(handle);
}

static bool translate(OlOracle *oracle, Handle *handle, const char *text, const char *name,
                      OlError *error)
{
    handle->function = text ? define(oracle, handle, text, name)
                            : Py_XNewRef(PyDict_GetItemString(oracle->functions, name));
    ol_dismiss_error();
    if (!handle->function || !PyFunction_Check(handle->function))
        return ol_fail(error, OL_ERROR_INPUT, "there is no function %s", name);
    OlObstacle obstacle;
    handle->translation = ol_translate_function(oracle->sources, handle->function, &obstacle);
    if (!handle->translation)
        return ol_fail(error, OL_ERROR_LIMIT, "%s stays on the host: %s", name,
                       ol_reason_meaning(obstacle.reason));
    for (uint32_t i = 0; i < handle->translation->module->globals.count; i++)
        handle->globals[i] = ol_value_from_python(&handle->mirrors, global_at(handle, i));
    return true;
}

static bool open_subject(OlDiffHost *host, const char *text, const char *name,
                         OlDiffSubject *subject, OlError *error)
{
    Handle *handle = calloc(1, sizeof *handle);
    if (!handle)
        return ol_fail(error, OL_ERROR_MEMORY, "out of memory");
    PyGILState_STATE state = PyGILState_Ensure();
    bool opened = translate((OlOracle *)host, handle, text, name, error);
    if (opened)
        *subject = (OlDiffSubject){handle->translation->module, 0, handle->globals, handle};
    else
        free_handle((OlOracle *)host, handle);
    PyGILState_Release(state);
    return opened;
}

static void close_subject(OlDiffHost *host, OlDiffSubject *subject)
{
    PyGILState_STATE state = PyGILState_Ensure();
    free_handle((OlOracle *)host, subject->handle);
    PyGILState_Release(state);
}

/* Under a tracer, guards leave everything to CPython. */
static int count_step(PyObject *capsule, PyFrameObject *, int, PyObject *)
{
    if (--*(int64_t *)PyCapsule_GetPointer(capsule, NULL) >= 0)
        return 0;
    PyErr_SetNone(PyExc_GeneratorExit);
    return -1;
}

/* Keyword-only parameters come last among the arguments. */
static PyObject *call_counted(PyObject *function, PyObject *arguments, int64_t *steps)
{
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    PyObject *capsule = PyCapsule_New(steps, NULL, NULL);
    PyObject *names = capsule ? PyTuple_New(code->co_kwonlyargcount) : NULL, *result = NULL;
    if (names) {
        for (int i = 0; i < code->co_kwonlyargcount; i++)
            PyTuple_SET_ITEM(names, i, Py_NewRef(ol_code_parameter(code, code->co_argcount + i)));
        PyThreadState *thread = PyThreadState_Get();
        Py_tracefunc tracer = thread->c_tracefunc;
        PyObject *object = Py_XNewRef(thread->c_traceobj), *type, *value, *traceback;
        PyEval_SetTrace(count_step, capsule);
        result = PyObject_Vectorcall(function, PySequence_Fast_ITEMS(arguments), code->co_argcount,
                                     code->co_kwonlyargcount ? names : NULL);
        PyErr_Fetch(&type, &value, &traceback);
        PyEval_SetTrace(tracer, object);
        PyErr_Restore(type, value, traceback);
        Py_XDECREF(object);
    }
    Py_XDECREF(names);
    Py_XDECREF(capsule);
    return result;
}

static OlReason reason_for_exception(OlOracle *oracle, int64_t steps_left)
{
    OlReason reason = steps_left < 0                                     ? OL_REASON_OUT_OF_FUEL
                      : !PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) ? OL_REASON_RAISE
                                                                         : OL_REASON_INTERRUPT;
    if (PyErr_ExceptionMatches(PyExc_ZeroDivisionError))
        reason = OL_REASON_ZERO_DIVISION;
    if (PyErr_ExceptionMatches(PyExc_NameError))
        reason = OL_REASON_UNBOUND;
    if (PyErr_ExceptionMatches(PyExc_MemoryError) || PyErr_ExceptionMatches(PyExc_RecursionError))
        reason = OL_REASON_MEMORY;
    if (reason == OL_REASON_INTERRUPT)
        ol_oracle_keep_exception(oracle);
    PyErr_Clear();
    return reason;
}

static OlReason read_back(const Handle *handle, PyObject *result, PyObject *arguments,
                          OlValue *after)
{
    uint32_t count = handle->translation->inputs.count, given = PyTuple_GET_SIZE(arguments);
    if (!ol_value_tuple(after, 1 + count))
        return OL_REASON_MEMORY;
    OlListMirrors mirrors = {0};
    after->tuple->items[0] = ol_value_from_python(&mirrors, result);
    for (uint32_t i = 0; i < count; i++)
        after->tuple->items[1 + i] = ol_value_from_python(
            &mirrors, i < given ? PyTuple_GET_ITEM(arguments, i) : global_at(handle, i - given));
    ol_mirrors_release(&mirrors);
    return OL_REASON_NONE;
}

static PyObject *make_arguments(OlListMirrors *mirrors, const OlValue *values, uint32_t count)
{
    bool collecting = PyGC_Disable();
    PyObject *arguments = PyTuple_New(count);
    for (uint32_t i = 0; arguments && i < count; i++) {
        PyObject *object = ol_value_to_python(mirrors, values[i]);
        if (object)
            PyTuple_SET_ITEM(arguments, i, object);
        else
            Py_CLEAR(arguments);
    }
    if (collecting)
        PyGC_Enable();
    return arguments;
}

/* Each call finds the program's own lists as they were at first, and so does the program. */
static void restore_globals(Handle *handle)
{
    for (size_t i = 0; i < handle->mirrors.count; i++) {
        OlListMirror *mirror = &handle->mirrors.items[i];
        mirror->length = PyList_GET_SIZE(mirror->object);
        if (mirror->value.type == OL_VALUE_LIST)
            mirror->value.list->changed = true;
    }
    bool collecting = PyGC_Disable();
    if (!ol_mirrors_write_back(&handle->mirrors))
        PyErr_Clear();
    if (collecting)
        PyGC_Enable();
}

static OlReason call_subject(OlDiffHost *host, const OlDiffSubject *subject, const OlValue *values,
                             int64_t steps, OlValue *after)
{
    Handle *handle = subject->handle;
    PyGILState_STATE state = PyGILState_Ensure();
    OlListMirrors mirrors = {0};
    PyObject *arguments = make_arguments(&mirrors, values, handle->translation->parameter_count);
    PyObject *result = arguments ? call_counted(handle->function, arguments, &steps) : NULL;
    OlReason reason = result ? read_back(handle, result, arguments, after)
                             : reason_for_exception((OlOracle *)host, steps);
    restore_globals(handle);
    Py_XDECREF(result);
    Py_XDECREF(arguments);
    ol_mirrors_release(&mirrors);
    PyGILState_Release(state);
    return reason;
}

OlOracle ol_oracle(OlSources *sources, PyObject *functions)
{
    return (OlOracle){{open_subject, call_subject, close_subject}, sources, .functions = functions};
}

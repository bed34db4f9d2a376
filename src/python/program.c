/* `offlane run`: runs the main script or module as python3 does, with guards in the user's code. */
#include "python/host.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* CPython's exit statuses for these cases. */
enum { STATUS_CANNOT_OPEN = 2, STATUS_CANNOT_FLUSH = 120 };

/* Takes over the plain code, and gives it back if anything goes wrong. is_fresh says that it has
 * just been compiled from the text; if not, it may be from an outdated cache, and then it wins. */
static PyObject *add_guards(OlHost *host, PyObject *plain, PyObject *text, bool is_fresh)
{
    PyObject *file = ((PyCodeObject *)plain)->co_filename, *guarded = NULL;
    OlSource *source =
        ol_source_load(&host->sources, file, text, is_fresh ? plain : NULL, host->guarding);
    if (source && PyObject_RichCompareBool(source->plain, plain, Py_EQ) == 1)
        guarded = ol_guard_module(host, source);
    ol_dismiss_error();
    if (!guarded)
        return plain;
    Py_DECREF(plain);
    return guarded;
}

static bool starts_with(PyObject *string, PyObject *prefix)
{
    return prefix && PyUnicode_Tailmatch(string, prefix, 0, PY_SSIZE_T_MAX, -1) == 1;
}

/* Whether a module is the main one, or was found in the program's folder. A library that merely
 * lies somewhere below that, as in a virtual environment, has a name that does not fit its path. */
static bool is_users_own(const OlHost *host, PyObject *name, PyObject *file)
{
    Py_ssize_t length = PyUnicode_GET_LENGTH(name),
               dot = PyUnicode_FindChar(name, '.', 0, length, 1);
    PyObject *top = PyUnicode_Substring(name, 0, dot < 0 ? length : dot);
    PyObject *package = top ? PyUnicode_FromFormat("%U%U/", host->folder, top) : NULL;
    PyObject *single = package ? PyUnicode_FromFormat("%U%U.py", host->folder, top) : NULL;
    PyObject *main = single ? PyUnicode_FromFormat("%U.__main__", host->main_module) : NULL;
    bool own = main && (starts_with(file, package) || starts_with(file, single) ||
                        PyUnicode_Compare(name, host->main_module) == 0 ||
                        PyUnicode_Compare(name, main) == 0);
    Py_XDECREF(main);
    Py_XDECREF(single);
    Py_XDECREF(package);
    Py_XDECREF(top);
    ol_dismiss_error();
    return own;
}

/* Stands in for SourceFileLoader.get_code, which has read or written any cache by the time that
 * the guards go in. */
static PyObject *get_code(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    OlHost *host = ol_host_of(module);
    PyObject *code = PyObject_Call(host->get_code, arguments, keywords);
    PyObject *name = PyTuple_GET_SIZE(arguments) == 2 ? PyTuple_GET_ITEM(arguments, 1) : Py_None;
    if (!code || !PyCode_Check(code) || !PyUnicode_Check(name) ||
        !is_users_own(host, name, ((PyCodeObject *)code)->co_filename))
        return code;
    PyObject *text = ol_source_read(((PyCodeObject *)code)->co_filename);
    if (text)
        code = add_guards(host, code, text, false);
    Py_XDECREF(text);
    return code;
}

static bool watch_imports(PyObject *module, PyObject *loader)
{
    static PyMethodDef definition = {"get_code", (PyCFunction)(void (*)(void))get_code,
                                     METH_VARARGS | METH_KEYWORDS, NULL};
    OlHost *host = ol_host_of(module);
    host->get_code = PyObject_GetAttrString(loader, "get_code");
    PyObject *function = host->get_code ? PyCFunction_New(&definition, module) : NULL;
    PyObject *method = function ? PyInstanceMethod_New(function) : NULL;
    bool done = method && PyObject_SetAttrString(loader, "get_code", method) == 0;
    Py_XDECREF(method);
    Py_XDECREF(function);
    return done;
}

PyObject *ol_python_configure(PyObject *module, PyObject *arguments)
{
    OlHost *host = ol_host_of(module);
    int device, check, eager, reports;
    unsigned lane_bits;
    PyObject *stats_path, *folder, *main_module, *loader;
    if (!PyArg_ParseTuple(arguments, "iIippSUUO", &device, &lane_bits, &check, &eager, &reports,
                          &stats_path, &folder, &main_module, &loader))
        return NULL;
    if (host->runtime || device < 0 || device >= OL_DEVICE_COUNT || check < 0 ||
        check >= OL_CHECK_COUNT)
        return PyErr_Format(PyExc_ValueError, "cannot choose those options now");
    host->stats_path = PyBytes_GET_SIZE(stats_path) ? Py_NewRef(stats_path) : NULL;
    host->reports = reports;
    host->options = (OlOptions){device, eager, .timed = reports || host->stats_path,
                                .lane_bits = lane_bits, .check = check};
    host->guarding = host->options.timed ? OL_GUARD_COMPUTING : OL_GUARD_LIKELY;
    host->folder = Py_NewRef(folder);
    host->main_module = Py_NewRef(main_module);
    if (!ol_host_runtime(host))
        return PyErr_NoMemory();
    host->process = getpid();
    return watch_imports(module, loader) ? Py_NewRef(Py_None) : NULL;
}

/* The launcher's frames are still on the C stack, so the process ends from here. */
[[noreturn]] static void finish(bool succeeded)
{
    bool interrupted = !succeeded && PySys_GetObject("last_type") == PyExc_KeyboardInterrupt;
    int status = Py_FinalizeEx() < 0 ? STATUS_CANNOT_FLUSH : !succeeded;
    if (interrupted) {
        signal(SIGINT, SIG_DFL);
        kill(getpid(), SIGINT);
        status = 128 + SIGINT;
    }
    exit(status);
}

static void flush_streams(void)
{
    static const char *const names[] = {"stderr", "stdout"};
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    for (size_t i = 0; i < OL_COUNT(names); i++) {
        PyObject *stream = PySys_GetObject(names[i]);
        if (stream)
            Py_XDECREF(PyObject_CallMethod(stream, "flush", NULL));
        PyErr_Clear();
    }
    PyErr_Restore(type, value, traceback);
}

/* Takes over the result. PyErr_Print exits by itself for a SystemExit. */
static bool conclude(PyObject *result)
{
    if (!result)
        PyErr_Print();
    Py_XDECREF(result);
    return result;
}

/* Only the reader of files, and not that of strings, refuses these. */
static bool is_malformed(PyObject *text)
{
    const char *bytes = PyBytes_AS_STRING(text);
    PyObject *decoded = PyUnicode_DecodeUTF8(bytes, PyBytes_GET_SIZE(text), NULL);
    Py_XDECREF(decoded);
    PyErr_Clear();
    return strlen(bytes) != (size_t)PyBytes_GET_SIZE(text) ||
           (!decoded && !strstr(bytes, "coding"));
}

/* NULL, with no exception, for what is better left wholly to CPython. */
static PyObject *compile_script(OlHost *host, PyObject *path)
{
    PyObject *text = ol_source_read(path), *code = NULL;
    if (text && !is_malformed(text))
        code = Py_CompileStringObject(PyBytes_AS_STRING(text), path, Py_file_input, NULL, -1);
    if (code)
        code = add_guards(host, code, text, true);
    Py_XDECREF(text);
    ol_dismiss_error();
    return code;
}

static bool run_unguarded(PyObject *path)
{
    PyObject *encoded = PyUnicode_EncodeFSDefault(path);
    if (!encoded)
        return conclude(NULL);
    FILE *file = fopen(PyBytes_AS_STRING(encoded), "rbe");
    if (!file) {
        PySys_FormatStderr("offlane: can't open file %R: [Errno %d] %s\n", path, errno,
                           strerror(errno));
        Py_Exit(STATUS_CANNOT_OPEN);
    }
    return PyRun_SimpleFileExFlags(file, PyBytes_AS_STRING(encoded), true, NULL) == 0;
}

static bool run_code(PyObject *code, PyObject *path)
{
    PyObject *main = PyImport_AddModule("__main__");
    PyObject *globals = main ? Py_NewRef(PyModule_GetDict(main)) : NULL, *result = NULL;
    if (globals && PyDict_SetItemString(globals, "__file__", path) == 0 &&
        PyDict_SetItemString(globals, "__cached__", Py_None) == 0)
        result = PyEval_EvalCode(code, globals, globals);
    /* A reference held across a SystemExit would keep the globals from being finalized. */
    Py_XDECREF(globals);
    flush_streams();
    bool succeeded = conclude(result);
    main = PyImport_AddModule("__main__");
    if (!main || PyObject_DelAttrString(main, "__file__") < 0 ||
        PyObject_DelAttrString(main, "__cached__") < 0)
        PyErr_Clear();
    return succeeded;
}

PyObject *ol_python_run_script(PyObject *module, PyObject *path)
{
    if (!PyUnicode_Check(path))
        return PyErr_Format(PyExc_TypeError, "the path must be a string");
    ol_thread_forget_frames(PyThreadState_Get());
    PyObject *code = compile_script(ol_host_of(module), path);
    finish(code ? run_code(code, path) : run_unguarded(path));
}

PyObject *ol_python_run_module(PyObject *, PyObject *arguments)
{
    ol_thread_forget_frames(PyThreadState_Get());
    PyObject *runpy = PyImport_ImportModule("runpy");
    PyObject *run = runpy ? PyObject_GetAttrString(runpy, "_run_module_as_main") : NULL;
    Py_XDECREF(runpy);
    finish(conclude(run ? PyObject_CallObject(run, arguments) : NULL));
}

/* Source is never trusted to be current: it counts for a function only if compiling it gives code
 * equal to the function's own. */
#include "python/source.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 4 << 20 };

void ol_dismiss_error(void)
{
    if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
        PyErr_SetInterrupt();
    PyErr_Clear();
}

bool ol_sources_init(OlSources *sources)
{
    PyObject *level = PyObject_GetAttrString(PySys_GetObject("flags"), "optimize");
    if (!level)
        return false;
    sources->strips_asserts = PyObject_IsTrue(level);
    Py_DECREF(level);
    sources->compile = PyMapping_GetItemString(PyEval_GetBuiltins(), "compile");
    return sources->compile && (sources->files = PyDict_New()) && (sources->plain = PyDict_New());
}

static PyObject *read_regular_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES)
        return NULL;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    size_t size = status.st_size;
    PyObject *text = PyBytes_FromStringAndSize(NULL, size);
    if (text && fread(PyBytes_AS_STRING(text), 1, size, file) != size)
        Py_CLEAR(text);
    fclose(file);
    return text;
}

PyObject *ol_source_read(PyObject *file)
{
    PyObject *path = PyUnicode_EncodeFSDefault(file);
    PyObject *text = path ? read_regular_file(PyBytes_AS_STRING(path)) : NULL;
    Py_XDECREF(path);
    ol_dismiss_error();
    return text;
}

/* The list that the warnings machinery consults, without importing `warnings`. */
static PyObject *warning_filters(void)
{
    PyObject *modules = PyImport_GetModuleDict();
    PyObject *module =
        PyDict_GetItemString(modules, "warnings") ?: PyDict_GetItemString(modules, "_warnings");
    return module ? PyObject_GetAttrString(module, "filters")
                  : PyErr_Format(PyExc_ImportError, "_warnings");
}

/* The program has had, or will have, the compiler's warnings once already. */
static PyObject *compile_quietly(const OlSources *sources, PyObject *input, PyObject *file,
                                 int flags)
{
    PyObject *filters = warning_filters();
    PyObject *ignore = Py_BuildValue("(sOOOi)", "ignore", Py_None, PyExc_Warning, Py_None, 0);
    PyObject *output = NULL;
    if (filters && ignore && PyList_Insert(filters, 0, ignore) == 0) {
        output = PyObject_CallFunction(sources->compile, "OOsii", input, file, "exec", flags, true);
        if (PyList_GET_SIZE(filters) && PyList_GET_ITEM(filters, 0) == ignore)
            PyList_SetSlice(filters, 0, 1, NULL);
    }
    Py_XDECREF(ignore);
    Py_XDECREF(filters);
    return output;
}

typedef struct {
    OlSources *sources;
    OlSource *source;
    PyObject *file, *tree;
} Loading;

static void require(OlSource *source, bool success)
{
    if (!success)
        ol_arena_fail(&source->arena, OL_ERROR_INPUT, "cannot load the source");
}

static PyObject *own(OlSource *source, PyObject *object)
{
    bool kept = object && PyList_Append(source->kept, object) == 0;
    Py_XDECREF(object);
    require(source, kept);
    return object;
}

/* Lambdas on one line cannot be told apart, so their entry is the null address. */
static void add_definition(OlSource *source, const OlNode *node)
{
    const OlNode *first = OL_CHILD(node, decorator_list) ?: node;
    PyObject *name = node->value ?: own(source, PyUnicode_FromString("<lambda>"));
    PyObject *key = own(source, Py_BuildValue("(OI)", name, first->line));
    bool taken = PyDict_GetItem(source->definitions, key);
    PyObject *address = own(source, PyLong_FromVoidPtr(taken ? NULL : (void *)node));
    require(source, PyDict_SetItem(source->definitions, key, address) == 0);
}

static void index_nodes(OlSource *source, const OlNode *node, bool at_top)
{
    if (ol_node_is_scope(node) && node->kind != OL_NODE_ClassDef)
        add_definition(source, node);
    if (at_top && ol_node_is_loop(node))
        require(source, ol_node_gather_stores(node, source->varying));
    at_top = at_top && !ol_node_is_scope(node) && !ol_node_is_loop(node);
    for (const OlNode *child = node->children; child; child = child->sibling)
        index_nodes(source, child, at_top);
}

static void load(OlArena *arena, void *context)
{
    Loading *loading = context;
    OlSources *sources = loading->sources;
    OlSource *source = loading->source;
    own(source, Py_NewRef(source->text));
    source->plain = own(source, Py_XNewRef(source->plain)
                                    ?: compile_quietly(sources, source->text, loading->file, 0));
    source->definitions = own(source, PyDict_New());
    source->varying = own(source, PySet_New(NULL));
    const OlNode *module = source->module = ol_syntax_copy(arena, loading->tree, source->kept);
    index_nodes(source, module, true);
    if (source->guarding != OL_GUARD_NOTHING)
        source->sites = ol_rewrite(arena, module, source->guarding);
    if (source->sites.count)
        source->marked = own(source, compile_quietly(sources, loading->tree, loading->file, 0));
    PyObject *address = own(source, PyLong_FromVoidPtr(source));
    require(source, PyDict_SetItem(sources->files, loading->file, address) == 0);
}

static OlSource *newest(const OlSources *sources, PyObject *file, OlGuarding guarding)
{
    PyObject *address = PyDict_GetItem(sources->files, file);
    OlSource *source = address ? PyLong_AsVoidPtr(address) : NULL;
    return source && source->guarding >= guarding ? source : NULL;
}

static void free_source(OlSource *source)
{
    ol_dismiss_error();
    ol_arena_free(&source->arena);
    Py_XDECREF(source->kept);
    free(source);
}

void ol_source_unload(OlSources *sources, OlSource *source)
{
    PyDict_DelItem(sources->files, ((PyCodeObject *)source->plain)->co_filename);
    free_source(source);
}

/* The tree and the plain code are made here if they are NULL. */
static OlSource *new_source(OlSources *sources, PyObject *file, PyObject *text, PyObject *tree,
                            PyObject *plain, OlGuarding guarding)
{
    OlSource *source = calloc(1, sizeof *source);
    if (!source)
        return NULL;
    /* A collection could run the program's finalizers while its warnings are off. */
    bool collecting = PyGC_Disable();
    *source = (OlSource){.kept = PyList_New(0), .text = text, .guarding = guarding, .plain = plain};
    Loading loading = {sources, source, file, NULL};
    if (source->kept)
        loading.tree = Py_XNewRef(tree) ?: compile_quietly(sources, text, file, PyCF_ONLY_AST);
    OlError error;
    if (!loading.tree || !ol_arena_run(&source->arena, load, &loading, &error)) {
        free_source(source);
        source = NULL;
    }
    Py_XDECREF(loading.tree);
    if (collecting)
        PyGC_Enable();
    return source;
}

OlSource *ol_source_load(OlSources *sources, PyObject *file, PyObject *text, PyObject *plain,
                         OlGuarding guarding)
{
    OlSource *source = newest(sources, file, guarding);
    if (source && PyObject_RichCompareBool(source->text, text, Py_EQ) == 1)
        return source;
    return new_source(sources, file, text, NULL, plain, guarding);
}

OlSource *ol_source_adopt(OlSources *sources, PyObject *text, PyObject *tree, PyCodeObject *plain)
{
    return new_source(sources, plain->co_filename, text, tree, (PyObject *)plain, OL_GUARD_NOTHING);
}

bool ol_sources_add_twins(OlSources *sources, PyObject *guarded, PyObject *plain)
{
    PyObject *address = PyLong_FromVoidPtr(guarded), *twins = PyTuple_Pack(2, guarded, plain);
    bool added = address && twins && PyDict_SetItem(sources->plain, address, twins) == 0;
    Py_XDECREF(address);
    Py_XDECREF(twins);
    return added;
}

PyCodeObject *ol_sources_plain(const OlSources *sources, PyCodeObject *code)
{
    PyObject *address = PyLong_FromVoidPtr(code);
    PyObject *twins = address ? PyDict_GetItem(sources->plain, address) : NULL;
    Py_XDECREF(address);
    PyErr_Clear();
    return twins ? (PyCodeObject *)PyTuple_GET_ITEM(twins, 1) : code;
}

PyCodeObject *ol_code_find_namesake(PyObject *root, PyCodeObject *code)
{
    PyObject *constants = ((PyCodeObject *)root)->co_consts;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); i++) {
        PyCodeObject *each = (PyCodeObject *)PyTuple_GET_ITEM(constants, i);
        if (!PyCode_Check(each) || each->co_firstlineno > code->co_firstlineno)
            continue;
        if (each->co_firstlineno == code->co_firstlineno &&
            PyUnicode_Compare(each->co_name, code->co_name) == 0)
            return each;
        each = ol_code_find_namesake((PyObject *)each, code);
        if (each)
            return each;
    }
    return NULL;
}

static OlDefinition find_in(OlSource *source, PyCodeObject *code)
{
    PyObject *key = Py_BuildValue("(Oi)", code->co_name, code->co_firstlineno);
    PyObject *address = key ? PyDict_GetItem(source->definitions, key) : NULL;
    Py_XDECREF(key);
    const OlNode *node = address ? PyLong_AsVoidPtr(address) : NULL;
    PyObject *namesake = node ? (PyObject *)ol_code_find_namesake(source->plain, code) : NULL;
    if (namesake && PyObject_RichCompareBool(namesake, (PyObject *)code, Py_EQ) == 1)
        return (OlDefinition){OL_REASON_NONE, source, node};
    ol_dismiss_error();
    return (OlDefinition){.reason =
                              address && !node ? OL_REASON_NO_SOURCE : OL_REASON_STALE_SOURCE};
}

OlDefinition ol_sources_find(OlSources *sources, PyCodeObject *code, OlGuarding guarding)
{
    code = ol_sources_plain(sources, code);
    OlSource *source = newest(sources, code->co_filename, guarding);
    if (source) {
        OlDefinition found = find_in(source, code);
        if (found.node)
            return found;
    }
    PyObject *text = ol_source_read(code->co_filename);
    if (!text)
        return (OlDefinition){.reason = OL_REASON_NO_SOURCE};
    source = ol_source_load(sources, code->co_filename, text, NULL, guarding);
    Py_DECREF(text);
    return source ? find_in(source, code) : (OlDefinition){.reason = OL_REASON_STALE_SOURCE};
}

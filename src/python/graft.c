/* Turns code compiled with placeholders into code with guards. Every other constant is taken from
 * the plain code, so that the two agree on `is`, and inner code without guards stays as it was. */
#include "python/guard.h"

#include <marshal.h>

/* The last version of marshal that depends on values alone, and not on sharing or interning. */
enum { PLAIN_MARSHAL_VERSION = 2 };

typedef struct {
    OlHost *host;
    OlSource *source;
} Grafter;

static PyObject *constant_key(PyObject *constant)
{
    return PyMarshal_WriteObjectToString(constant, PLAIN_MARSHAL_VERSION);
}

static PyObject *index_constants(PyCodeObject *code)
{
    PyObject *twins = PyDict_New();
    for (Py_ssize_t i = 0; twins && i < PyTuple_GET_SIZE(code->co_consts); i++) {
        PyObject *constant = PyTuple_GET_ITEM(code->co_consts, i), *key = constant_key(constant);
        if (!key || !PyDict_SetDefault(twins, key, constant))
            Py_CLEAR(twins);
        Py_XDECREF(key);
    }
    return twins;
}

static PyObject *graft(Grafter *grafter, PyCodeObject *marked, PyCodeObject *plain, bool requested);

static PyObject *graft_constant(Grafter *grafter, PyObject *constant, PyCodeObject *plain,
                                PyObject *twins, bool requested)
{
    PyObject *key = constant_key(constant);
    if (!key)
        return NULL;
    /* A twin serves once: NaNs have equal keys, but are different objects. */
    PyObject *twin = PyDict_GetItem(twins, key);
    if (twin)
        PyDict_DelItem(twins, key);
    Py_DECREF(key);
    if (twin)
        return Py_NewRef(twin);
    const OlGuardSite *site = ol_placeholder_site(&grafter->source->sites, constant);
    if (site)
        return Py_XNewRef(
            (PyObject *)ol_guard_new(grafter->host, grafter->source, site, requested));
    PyCodeObject *inner = (PyCodeObject *)constant;
    PyCodeObject *namesake =
        PyCode_Check(constant) ? ol_code_find_namesake((PyObject *)plain, inner) : NULL;
    return namesake ? graft(grafter, inner, namesake, false) : Py_NewRef(constant);
}

static PyObject *replace_constants(PyCodeObject *code, PyObject *constants)
{
    PyObject *keyword = Py_BuildValue("(s)", "co_consts");
    PyObject *method = keyword ? PyObject_GetAttrString((PyObject *)code, "replace") : NULL;
    PyObject *copy = method ? PyObject_Vectorcall(method, &constants, 0, keyword) : NULL;
    Py_XDECREF(method);
    Py_XDECREF(keyword);
    return copy;
}

static PyObject *graft(Grafter *grafter, PyCodeObject *marked, PyCodeObject *plain, bool requested)
{
    Py_ssize_t count = PyTuple_GET_SIZE(marked->co_consts);
    PyObject *twins = index_constants(plain), *constants = twins ? PyTuple_New(count) : NULL;
    for (Py_ssize_t i = 0; constants && i < count; i++) {
        PyObject *constant = graft_constant(grafter, PyTuple_GET_ITEM(marked->co_consts, i), plain,
                                            twins, requested);
        if (constant)
            PyTuple_SET_ITEM(constants, i, constant);
        else
            Py_CLEAR(constants);
    }
    PyObject *guarded = constants ? replace_constants(marked, constants) : NULL;
    Py_XDECREF(constants);
    Py_XDECREF(twins);
    if (guarded && !ol_sources_add_twins(&grafter->host->sources, guarded, (PyObject *)plain))
        Py_CLEAR(guarded);
    for (Py_ssize_t i = 0; guarded && i < count; i++) {
        OlGuard *guard = ol_code_guard((PyCodeObject *)guarded, i);
        if (guard)
            guard->code = (PyCodeObject *)guarded;
    }
    return guarded;
}

PyObject *ol_guard_module(OlHost *host, OlSource *source)
{
    if (!source->marked)
        return Py_NewRef(source->plain);
    if (!source->guarded)
        source->guarded = graft(&(Grafter){host, source}, (PyCodeObject *)source->marked,
                                (PyCodeObject *)source->plain, false);
    return Py_XNewRef(source->guarded);
}

/* The plain code itself, if it cannot have guards. */
static PyObject *guard_on_request(OlHost *host, PyCodeObject *plain)
{
    OlDefinition found = ol_sources_find(&host->sources, plain, OL_GUARD_EVERYTHING);
    PyObject *module = found.node ? found.source->marked : NULL;
    PyCodeObject *marked = module ? ol_code_find_namesake(module, plain) : NULL;
    if (marked)
        return graft(&(Grafter){host, found.source}, marked, plain, true);
    OlRecord *record = ol_host_record(host, plain, plain->co_firstlineno, false);
    if (record)
        ol_record_refuse(record, found.reason ?: OL_REASON_GENERATOR, plain->co_firstlineno);
    return Py_NewRef(plain);
}

bool ol_guard_function(OlHost *host, PyObject *function)
{
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    PyCodeObject *plain = ol_sources_plain(&host->sources, code);
    PyObject *key = PyTuple_Pack(2, plain->co_filename, plain);
    if (!key)
        return false;
    PyObject *guarded =
        Py_XNewRef(PyDict_GetItem(host->decorated, key)) ?: guard_on_request(host, plain);
    bool done = guarded && PyDict_SetItem(host->decorated, key, guarded) == 0 &&
                PyObject_SetAttrString(function, "__code__", guarded) == 0;
    Py_XDECREF(guarded);
    Py_DECREF(key);
    return done;
}

/* A translation in use: its places and its assumptions. */
#include "python/translation.h"

PyObject *ol_printable(PyObject *string)
{
    return PyUnicode_AsEncodedString(string, "utf-8", "backslashreplace");
}

static const PyFunctionObject *read_function(const OlPlace *place, const OlFrame *frame)
{
    PyObject *object = ol_place_read(place, frame);
    return object && PyFunction_Check(object) ? (PyFunctionObject *)object : NULL;
}

static PyObject *read_part(const OlPlace *place, const PyFunctionObject *function)
{
    if (place->kind == OL_IN_KEYWORD_DEFAULTS)
        return function->func_kwdefaults
                   ? PyDict_GetItemWithError(function->func_kwdefaults, place->name)
                   : NULL;
    PyObject *tuple =
        place->kind == OL_IN_CLOSURE ? function->func_closure : function->func_defaults;
    if (!tuple || place->index >= PyTuple_GET_SIZE(tuple))
        return NULL;
    if (place->kind == OL_IN_CLOSURE)
        return PyCell_GET(PyTuple_GET_ITEM(tuple, place->index));
    return PyTuple_GET_ITEM(tuple, PyTuple_GET_SIZE(tuple) - 1 - place->index);
}

PyObject *ol_place_read(const OlPlace *place, const OlFrame *frame)
{
    switch (place->kind) {
    case OL_IN_SLOT:
        return frame->slots[place->index];
    case OL_IN_SLOT_CELL:
        return PyCell_GET(frame->slots[place->index]);
    case OL_IN_CURSOR:
        return frame->cursor[place->index];
    case OL_IN_DICT: {
        PyObject *object = PyDict_GetItemWithError(place->dict, place->name);
        return object || !place->fallback ? object
                                          : PyDict_GetItemWithError(place->fallback, place->name);
    }
    default: {
        const PyFunctionObject *function = read_function(place->owner, frame);
        return function ? read_part(place, function) : NULL;
    }
    }
}

bool ol_place_write(const OlPlace *place, const OlFrame *frame, PyObject *object)
{
    switch (place->kind) {
    case OL_IN_SLOT:
        Py_XSETREF(frame->slots[place->index], Py_XNewRef(object));
        return true;
    case OL_IN_CURSOR:
        Py_XSETREF(frame->cursor[place->index], Py_XNewRef(object));
        return true;
    case OL_IN_SLOT_CELL:
        return PyCell_Set(frame->slots[place->index], object) == 0;
    default:
        return (object ? PyDict_SetItem(place->dict, place->name, object)
                       : PyDict_DelItem(place->dict, place->name)) == 0;
    }
}

void ol_translation_discard(OlPyTranslation *translation)
{
    if (translation->module)
        ol_module_free(translation->module);
    ol_arena_free(&translation->arena);
    Py_XDECREF(translation->kept);
    free(translation);
}

static bool is_unchanged(const OlAssumedCallee *callee, const OlFrame *frame)
{
    const PyFunctionObject *function = read_function(&callee->place, frame);
    const PyFunctionObject *twin = callee->twin ? read_function(callee->twin, frame) : function;
    return function && twin && function->func_closure == twin->func_closure &&
           (function->func_code == callee->code || function->func_code == callee->plain) &&
           function->func_globals == callee->globals && function->func_builtins == callee->builtins;
}

bool ol_translation_holds(const OlPyTranslation *translation, const OlFrame *frame)
{
    if (frame->globals != translation->globals || frame->builtins != translation->builtins)
        return false;
    if (!(frame->code->co_flags & CO_OPTIMIZED) && frame->locals != frame->globals)
        return false;
    OL_EACH(assumption, translation->assumptions)
        if (ol_place_read(&assumption->place, frame) != assumption->object)
            return false;
    OL_EACH(callee, translation->callees)
        if (!is_unchanged(*callee, frame))
            return false;
    return true;
}

void ol_translation_learn(const OlPyTranslation *translation, const OlFrame *frame,
                          OlSource *source)
{
    OL_EACH(assumption, translation->assumptions) {
        const OlPlace *place = &assumption->place;
        if (assumption->object && ol_place_read(place, frame) != assumption->object &&
            PySet_Add(source->varying, place->name) < 0)
            PyErr_Clear();
    }
}

/* A translation in use: its places and its assumptions. */
#include "python/translation.h"

PyObject *ol_printable(PyObject *string)
{
    return PyUnicode_AsEncodedString(string, "utf-8", "backslashreplace");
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
    case OL_IN_CELL:
        return PyCell_Set(place->holder, object) == 0;
    default:
        return (object ? PyDict_SetItem(place->holder, place->name, object)
                       : PyDict_DelItem(place->holder, place->name)) == 0;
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

static bool is_unchanged(const OlAssumedCallee *callee)
{
    const PyFunctionObject *function = callee->function;
    return (function->func_code == callee->code || function->func_code == callee->plain) &&
           function->func_defaults == callee->defaults &&
           function->func_kwdefaults == callee->keyword_defaults;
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
        if (!is_unchanged(callee))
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

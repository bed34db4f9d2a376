/* Writes a run's changes to the lists that it was given, in two steps. The first makes every object
 * that is needed, and can be taken back; the second cannot fail. No Python code runs meanwhile,
 * because nothing that a mirrored list can hold has a finalizer. */
#include "python/values.h"

#include "python/integers.h"
#include "support/vec.h"

#include <stdlib.h>

/* CPython keeps one object for each of these integers. */
enum { LEAST_KEPT = -5, GREATEST_KEPT = 256 };

typedef struct {
    PyObject **slot, *object;
} Replacement;

typedef struct {
    OlListMirrors *mirrors;
    Replacement *items;
    size_t count, capacity;
} Replacements;

static OlList *changed_list(const OlListMirror *mirror)
{
    bool changed = mirror->value.type == OL_VALUE_LIST && mirror->value.list->changed;
    return changed ? mirror->value.list : NULL;
}

/* Such items take no memory, so they can wait for the second step. Sieves hold little else. */
static inline bool is_ready_made(OlValue item)
{
    return item.type == OL_VALUE_BOOL ||
           (item.type == OL_VALUE_WORD && item.word >= LEAST_KEPT && item.word <= GREATEST_KEPT);
}

static inline bool is_plainly(PyObject *object, OlValue item)
{
    int64_t word = 0;
    if (item.type == OL_VALUE_WORD)
        return ol_long_is_short(object, &word) && word == item.word;
    if (item.type == OL_VALUE_BOOL)
        return object == (item.word ? Py_True : Py_False);
    return item.type == OL_VALUE_FLOAT && PyFloat_CheckExact(object) &&
           ol_value_float(PyFloat_AS_DOUBLE(object)).word == item.word;
}

static bool make_room(Replacements *replacements)
{
    if (replacements->count < replacements->capacity)
        return true;
    size_t capacity = 2 * replacements->capacity + 64;
    Replacement *items = reallocarray(replacements->items, capacity, sizeof *items);
    if (!items) {
        PyErr_NoMemory();
        return false;
    }
    replacements->items = items;
    replacements->capacity = capacity;
    return true;
}

static bool plan_replacement(Replacements *replacements, PyObject **slot, OlValue item)
{
    PyObject *object =
        make_room(replacements) ? ol_value_to_python(replacements->mirrors, item) : NULL;
    if (!object)
        return false;
    if (object == *slot || (PyLong_CheckExact(object) && PyLong_CheckExact(*slot) &&
                            ol_longs_are_equal(object, *slot)))
        Py_DECREF(object);
    else
        replacements->items[replacements->count++] = (Replacement){slot, object};
    return true;
}

/* Appends first, since that may move the slots. */
static bool prepare(Replacements *replacements, PyObject *object, const OlList *list)
{
    size_t length = PyList_GET_SIZE(object);
    for (size_t i = length; i < list->count; i++) {
        PyObject *item = ol_value_to_python(replacements->mirrors, ol_list_get(list, i));
        bool appended = item && PyList_Append(object, item) == 0;
        Py_XDECREF(item);
        if (!appended)
            return false;
    }
    PyObject **slots = PySequence_Fast_ITEMS(object);
    for (size_t i = 0; list->packing != OL_VALUE_BOOL && i < OL_MIN(length, list->count); i++) {
        OlValue item = ol_list_get(list, i);
        if (!is_ready_made(item) && !is_plainly(slots[i], item) &&
            !plan_replacement(replacements, &slots[i], item))
            return false;
    }
    return true;
}

/* Deleting a slice could need memory. */
static void shorten(PyObject *object, Py_ssize_t length)
{
    for (Py_ssize_t last = PyList_GET_SIZE(object) - 1; last >= length; last--) {
        Py_SET_SIZE(object, last);
        Py_DECREF(PySequence_Fast_ITEMS(object)[last]);
    }
}

static void complete(PyObject *object, OlList *list)
{
    shorten(object, (Py_ssize_t)list->count);
    PyObject **slots = PySequence_Fast_ITEMS(object);
    const OlList fixed = *list; /* which the compiler can tell that no store reaches */
    for (size_t i = 0; i < fixed.count; i++) {
        OlValue item = ol_list_get(&fixed, i);
        if (is_ready_made(item) && !is_plainly(slots[i], item))
            Py_SETREF(slots[i], item.type == OL_VALUE_BOOL
                                    ? Py_NewRef(item.word ? Py_True : Py_False)
                                    : PyLong_FromLongLong(item.word));
    }
    list->changed = false;
}

bool ol_mirrors_write_back(OlListMirrors *mirrors)
{
    Replacements replacements = {.mirrors = mirrors};
    bool prepared = true;
    for (size_t i = 0; prepared && i < mirrors->count; i++) {
        const OlList *list = changed_list(&mirrors->items[i]);
        prepared = !list || prepare(&replacements, mirrors->items[i].object, list);
    }
    for (size_t i = 0; i < replacements.count; i++) {
        if (prepared)
            Py_SETREF(*replacements.items[i].slot, replacements.items[i].object);
        else
            Py_DECREF(replacements.items[i].object);
    }
    free(replacements.items);
    for (size_t i = 0; i < mirrors->count; i++) {
        const OlListMirror *mirror = &mirrors->items[i];
        OlList *list = changed_list(mirror);
        if (list && prepared)
            complete(mirror->object, list);
        else if (list)
            shorten(mirror->object, mirror->length);
    }
    return prepared;
}

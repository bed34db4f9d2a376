#include "python/values.h"

#include "python/integers.h"

#include <stdlib.h>

enum {
    MAX_TUPLE_ITEMS = 4096,
    /* Each item is copied, so a list of one long number many times over could fill the memory. */
    MAX_SHARED_WORDS = 1 << 24,
};

static const OlValue foreign = {.type = OL_VALUE_FOREIGN};

static bool add_mirror(OlListMirrors *mirrors, PyObject *object, OlValue value)
{
    if (mirrors->count == mirrors->capacity) {
        size_t capacity = 2 * mirrors->capacity + 8;
        OlListMirror *items = reallocarray(mirrors->items, capacity, sizeof *items);
        if (!items)
            return false;
        mirrors->items = items;
        mirrors->capacity = capacity;
    }
    mirrors->items[mirrors->count++] =
        (OlListMirror){Py_NewRef(object), ol_value_retain(value), PyList_GET_SIZE(object)};
    return true;
}

void ol_mirrors_release(OlListMirrors *mirrors)
{
    for (size_t i = 0; i < mirrors->count; i++) {
        ol_value_release(mirrors->items[i].value);
        Py_DECREF(mirrors->items[i].object);
    }
    free(mirrors->items);
    ol_map_clear(&mirrors->by_object);
}

static OlValue from_object(OlListMirrors *mirrors, PyObject *object, int depth,
                           Py_ssize_t *items_left);

static OlValue from_tuple(OlListMirrors *mirrors, PyObject *object, int depth,
                          Py_ssize_t *items_left)
{
    Py_ssize_t count = PyTuple_GET_SIZE(object);
    OlValue value;
    *items_left -= count;
    if (*items_left < 0 || !ol_value_tuple(&value, count))
        return foreign;
    value.tuple->identity = (uintptr_t)object;
    for (Py_ssize_t i = 0; i < count; i++) {
        OlValue item = from_object(mirrors, PyTuple_GET_ITEM(object, i), depth + 1, items_left);
        if (item.type == OL_VALUE_FOREIGN) {
            ol_value_release(value);
            return foreign;
        }
        value.tuple->items[i] = item;
    }
    return value;
}

/* Goes on for as long as the objects suit the packing of a list that has room for them all. */
static void take_packed_items(OlList *list, PyObject *const *objects, size_t count)
{
    size_t i = list->count;
    void *items = list->items;
    if (list->packing == OL_VALUE_BOOL) {
        for (; i < count && PyBool_Check(objects[i]); i++)
            ((uint8_t *)items)[i] = objects[i] == Py_True;
    } else if (list->packing == OL_VALUE_FLOAT) {
        for (; i < count && PyFloat_CheckExact(objects[i]); i++)
            ((int64_t *)items)[i] = ol_value_float(PyFloat_AS_DOUBLE(objects[i])).word;
    } else if (list->packing == OL_VALUE_WORD) {
        while (i < count && ol_long_is_short(objects[i], (int64_t *)items + i))
            i++;
    }
    list->count = i;
}

static bool take_items(OlListMirrors *mirrors, OlList *list, PyObject *object, int depth)
{
    PyObject *const *objects = PySequence_Fast_ITEMS(object);
    size_t count = PyList_GET_SIZE(object);
    while (list->count < count) {
        PyObject *next = objects[list->count];
        Py_ssize_t items_left = MAX_TUPLE_ITEMS;
        OlValue item = from_object(mirrors, next, depth + 1, &items_left);
        if (Py_REFCNT(next) > 1)
            mirrors->shared_words +=
                item.type == OL_VALUE_BIG ? abs(item.big->size) : MAX_TUPLE_ITEMS - items_left;
        if (item.type == OL_VALUE_FOREIGN || !ol_list_append(list, item) ||
            mirrors->shared_words > MAX_SHARED_WORDS)
            return false;
        take_packed_items(list, objects, count);
    }
    return true;
}

static OlValue from_list(OlListMirrors *mirrors, PyObject *object, int depth)
{
    size_t number = ol_map_get(&mirrors->by_object, (uintptr_t)object);
    if (number)
        return ol_value_retain(mirrors->items[number - 1].value);
    OlValue value;
    number = mirrors->count + 1;
    if (!add_mirror(mirrors, object, foreign) ||
        !ol_map_put(&mirrors->by_object, (uintptr_t)object, number) ||
        !ol_value_list(&value, PyList_GET_SIZE(object)))
        return foreign;
    if (!take_items(mirrors, value.list, object, depth)) {
        ol_value_release(value);
        return foreign;
    }
    value.list->identity = (uintptr_t)object;
    mirrors->items[number - 1].value = ol_value_retain(value);
    return value;
}

static OlValue from_object(OlListMirrors *mirrors, PyObject *object, int depth,
                           Py_ssize_t *items_left)
{
    int64_t word;
    if (PyLong_CheckExact(object))
        return ol_long_is_short(object, &word) ? ol_value_word(word) : ol_value_from_long(object);
    if (PyFloat_CheckExact(object))
        return ol_value_float(PyFloat_AS_DOUBLE(object));
    if (PyBool_Check(object))
        return ol_value_bool(object == Py_True);
    if (PyTuple_CheckExact(object) && depth < OL_MAX_TUPLE_DEPTH)
        return from_tuple(mirrors, object, depth, items_left);
    if (PyList_CheckExact(object) && depth < OL_MAX_LIST_DEPTH && mirrors)
        return from_list(mirrors, object, depth);
    return object == Py_None ? ol_value_none() : foreign;
}

OlValue ol_value_from_python(OlListMirrors *mirrors, PyObject *object)
{
    Py_ssize_t items_left = MAX_TUPLE_ITEMS;
    return object ? from_object(mirrors, object, 0, &items_left)
                  : (OlValue){.type = OL_VALUE_UNBOUND};
}

static PyObject *new_sequence(OlListMirrors *mirrors, OlValue value)
{
    Py_ssize_t count = (Py_ssize_t)ol_sequence_count(value);
    PyObject *object = value.type == OL_VALUE_LIST ? PyList_New(count) : PyTuple_New(count);
    PyObject **items = object ? PySequence_Fast_ITEMS(object) : NULL;
    for (Py_ssize_t i = 0; object && i < count; i++) {
        items[i] = ol_value_to_python(mirrors, ol_sequence_get(value, i));
        if (!items[i])
            Py_CLEAR(object);
    }
    return object;
}

static PyObject *to_sequence(OlListMirrors *mirrors, OlValue value)
{
    uint64_t identity = value.type == OL_VALUE_LIST ? value.list->identity : value.tuple->identity;
    if (identity) // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the object's address
        return Py_NewRef((PyObject *)(uintptr_t)identity);
    PyObject *object = new_sequence(mirrors, value);
    if (!object || value.type == OL_VALUE_TUPLE)
        return object;
    if (!add_mirror(mirrors, object, value)) {
        Py_DECREF(object);
        return PyErr_NoMemory();
    }
    value.list->identity = (uintptr_t)object;
    value.list->changed = false;
    return object;
}

PyObject *ol_value_to_python(OlListMirrors *mirrors, OlValue value)
{
    switch (value.type) {
    case OL_VALUE_WORD:
        return PyLong_FromLongLong(value.word);
    case OL_VALUE_BOOL:
        return Py_NewRef(value.word ? Py_True : Py_False);
    case OL_VALUE_FLOAT:
        return PyFloat_FromDouble(value.real);
    case OL_VALUE_BIG:
        return ol_big_to_python(value.big);
    case OL_VALUE_TUPLE:
    case OL_VALUE_LIST:
        return to_sequence(mirrors, value);
    case OL_VALUE_NONE:
        Py_RETURN_NONE;
    default:
        return PyErr_Format(PyExc_SystemError, "offlane: the device gave no value");
    }
}

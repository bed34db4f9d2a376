/* The iterator that stands in for a range's, a tuple's or a list's, so that each trip of a `for`
 * loop visits the guard, and the device can take the loop over, or give it back, at any position.
 */
#include "python/guard.h"

typedef struct {
    PyObject head;
    OlGuard *guard;
    PyObject *sequence;
    PyObject *rest;   /* a range's own iterator; NULL for a tuple or a list */
    Py_ssize_t index; /* in one of those */
} Iterator;

PyObject *ol_guard_iterate(PyObject *guard, PyObject *iterable)
{
    if (!PyRange_Check(iterable) && !PyTuple_CheckExact(iterable) && !PyList_CheckExact(iterable))
        return Py_NewRef(iterable);
    Iterator *iterator = (Iterator *)PyType_GenericAlloc(&ol_iterator_type, 0);
    if (!iterator)
        return NULL;
    iterator->guard = (OlGuard *)guard;
    iterator->guard->iterators++;
    iterator->sequence = Py_NewRef(iterable);
    if (PyRange_Check(iterable) && !(iterator->rest = PyObject_GetIter(iterable)))
        Py_CLEAR(iterator);
    return (PyObject *)iterator;
}

static PyObject *step(Iterator *iterator)
{
    if (iterator->rest)
        return Py_TYPE(iterator->rest)->tp_iternext(iterator->rest);
    if (iterator->index >= Py_SIZE(iterator->sequence))
        return NULL;
    return Py_NewRef(PySequence_Fast_ITEMS(iterator->sequence)[iterator->index++]);
}

/* Gives the item at the cursor. */
static PyObject *seek(Iterator *iterator, PyObject *const *cursor)
{
    if (!iterator->rest) {
        iterator->index = PyLong_AsSsize_t(cursor[OL_CURSOR_POSITION]);
        return step(iterator);
    }
    PyObject *range = PyObject_Vectorcall((PyObject *)&PyRange_Type, cursor, OL_CURSOR_COUNT, NULL);
    PyObject *rest = range ? PyObject_GetIter(range) : NULL;
    Py_XDECREF(range);
    if (!rest)
        return NULL;
    Py_SETREF(iterator->rest, rest);
    return step(iterator);
}

/* Offers the loop from this item on, and gives the item that the host is to go on with, if any. */
static PyObject *wake_at(Iterator *iterator, PyObject *item)
{
    PyObject *start = iterator->rest ? Py_NewRef(item) : PyLong_FromSsize_t(iterator->index - 1);
    if (!start)
        return NULL;
    PyObject *cursor[OL_CURSOR_COUNT] = {Py_NewRef(start), iterator->sequence, Py_None};
    if (iterator->rest)
        ol_range_bounds(iterator->sequence, &cursor[OL_CURSOR_LIMIT], &cursor[OL_CURSOR_STEP]);
    PyObject *next = NULL;
    if (ol_guard_wake(iterator->guard, cursor) == OL_VISIT_HOST)
        next = cursor[OL_CURSOR_POSITION] == start ? Py_NewRef(item) : seek(iterator, cursor);
    Py_DECREF(cursor[OL_CURSOR_POSITION]);
    Py_DECREF(start);
    return next;
}

static PyObject *next_item(PyObject *self)
{
    Iterator *iterator = (Iterator *)self;
    PyObject *item = step(iterator);
    if (item && --iterator->guard->countdown <= 0)
        Py_SETREF(item, wake_at(iterator, item));
    return item;
}

static int traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(((Iterator *)self)->sequence);
    return 0;
}

static void destroy(PyObject *self)
{
    Iterator *iterator = (Iterator *)self;
    PyObject_GC_UnTrack(self);
    iterator->guard->iterators--;
    Py_XDECREF(iterator->rest);
    Py_DECREF(iterator->sequence);
    PyObject_GC_Del(self);
}

PyTypeObject ol_iterator_type = {
    .ob_base = {.ob_base = {.ob_refcnt = 1}},
    .tp_name = "offlane.iterator",
    .tp_basicsize = sizeof(Iterator),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_iter = PyObject_SelfIter,
    .tp_iternext = next_item,
    .tp_traverse = traverse,
    .tp_dealloc = destroy,
};

/* Integers of any size, between CPython's digits and GMP's limbs, in one pass. */
#ifndef OL_PYTHON_INTEGERS_H
#define OL_PYTHON_INTEGERS_H

#include "python/cpython.h"

#include "host/value.h"

/* Gives false for all but an exact int whose digits are sure to fit a word. */
static inline bool ol_long_is_short(PyObject *object, int64_t *word)
{
    if (!PyLong_CheckExact(object))
        return false;
    Py_ssize_t size;
    const digit *digits = ol_long_digits(object, &size);
    if (Py_ABS(size) > 63 / PyLong_SHIFT)
        return false;
    int64_t magnitude = 0;
    for (Py_ssize_t i = Py_ABS(size); i-- > 0;)
        magnitude = magnitude << PyLong_SHIFT | digits[i];
    *word = size < 0 ? -magnitude : magnitude;
    return true;
}

/* For an int that is not short. Foreign when memory runs out. */
OlValue ol_value_from_long(PyObject *integer);
/* A new reference, or NULL with an exception. */
PyObject *ol_big_to_python(const OlBig *big);
bool ol_longs_are_equal(PyObject *a, PyObject *b);

#endif

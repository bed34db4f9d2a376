#include "python/values.h"

#include <stdlib.h>

enum { MAX_TUPLE_ITEMS = 4096, STACK_LIMBS = 32, WORD_DIGITS = 63 / PyLong_SHIFT };

static const OlValue foreign = {.type = OL_VALUE_FOREIGN};

static mp_size_t pack_digits(mp_limb_t *limbs, const digit *digits, Py_ssize_t count)
{
    mp_size_t size = 0;
    mp_limb_t limb = 0;
    int filled = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        limb |= (mp_limb_t)digits[i] << filled;
        filled += PyLong_SHIFT;
        if (filled >= GMP_LIMB_BITS) {
            filled -= GMP_LIMB_BITS;
            limbs[size++] = limb;
            limb = (mp_limb_t)digits[i] >> (PyLong_SHIFT - filled);
        }
    }
    limbs[size++] = limb;
    return size;
}

static OlValue from_long_digits(const digit *digits, Py_ssize_t size)
{
    size_t room = (size_t)Py_ABS(size) * PyLong_SHIFT / GMP_LIMB_BITS + 1;
    mp_limb_t nearby[STACK_LIMBS];
    mp_limb_t *limbs = room <= STACK_LIMBS ? nearby
                       : room <= INT32_MAX ? malloc(room * sizeof *limbs)
                                           : NULL;
    if (!limbs)
        return foreign;
    mp_size_t count = pack_digits(limbs, digits, Py_ABS(size));
    mpz_t integer;
    OlValue value;
    if (!ol_value_integer(&value, mpz_roinit_n(integer, limbs, size < 0 ? -count : count)))
        value = foreign;
    if (limbs != nearby)
        free(limbs);
    return value;
}

static OlValue from_long(PyObject *object)
{
    Py_ssize_t size;
    const digit *digits = ol_long_digits(object, &size);
    if (Py_ABS(size) > WORD_DIGITS)
        return from_long_digits(digits, size);
    int64_t magnitude = 0;
    for (Py_ssize_t i = Py_ABS(size); i-- > 0;)
        magnitude = magnitude << PyLong_SHIFT | digits[i];
    return ol_value_word(size < 0 ? -magnitude : magnitude);
}

static OlValue from_object(PyObject *object, int depth, Py_ssize_t *items_left);

static OlValue from_tuple(PyObject *object, int depth, Py_ssize_t *items_left)
{
    Py_ssize_t count = PyTuple_GET_SIZE(object);
    OlValue value;
    *items_left -= count;
    if (depth >= OL_MAX_TUPLE_DEPTH || *items_left < 0 || !ol_value_tuple(&value, count))
        return foreign;
    value.tuple->identity = (uintptr_t)object;
    for (Py_ssize_t i = 0; i < count; i++) {
        OlValue item = from_object(PyTuple_GET_ITEM(object, i), depth + 1, items_left);
        if (item.type == OL_VALUE_FOREIGN) {
            ol_value_release(value);
            return foreign;
        }
        value.tuple->items[i] = item;
    }
    return value;
}

static OlValue from_object(PyObject *object, int depth, Py_ssize_t *items_left)
{
    if (PyLong_CheckExact(object))
        return from_long(object);
    if (PyFloat_CheckExact(object))
        return ol_value_float(PyFloat_AS_DOUBLE(object));
    if (PyBool_Check(object))
        return ol_value_bool(object == Py_True);
    if (PyTuple_CheckExact(object))
        return from_tuple(object, depth, items_left);
    return object == Py_None ? ol_value_none() : foreign;
}

OlValue ol_value_from_python(PyObject *object)
{
    Py_ssize_t items_left = MAX_TUPLE_ITEMS;
    return object ? from_object(object, 0, &items_left) : (OlValue){.type = OL_VALUE_UNBOUND};
}

static PyObject *to_long(const OlBig *big)
{
    size_t limb_count = abs(big->size);
    size_t bits = limb_count * GMP_LIMB_BITS - __builtin_clzll(big->limbs[limb_count - 1]);
    Py_ssize_t size = (bits + PyLong_SHIFT - 1) / PyLong_SHIFT;
    PyObject *object = ol_long_new(big->size < 0 ? -size : size);
    if (!object)
        return NULL;
    digit *digits = ol_long_digits(object, &size);
    for (size_t at = 0; at < bits; at += PyLong_SHIFT) {
        size_t limb = at / GMP_LIMB_BITS, shift = at % GMP_LIMB_BITS;
        mp_limb_t window = big->limbs[limb] >> shift;
        if (shift + PyLong_SHIFT > GMP_LIMB_BITS && limb + 1 < limb_count)
            window |= big->limbs[limb + 1] << (GMP_LIMB_BITS - shift);
        *digits++ = window & PyLong_MASK;
    }
    return object;
}

static PyObject *to_tuple(const OlTuple *tuple)
{
    if (tuple->identity) // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the object's address
        return Py_NewRef((PyObject *)(uintptr_t)tuple->identity);
    PyObject *object = PyTuple_New(tuple->count);
    for (uint32_t i = 0; object && i < tuple->count; i++) {
        PyObject *item = ol_value_to_python(tuple->items[i]);
        if (item)
            PyTuple_SET_ITEM(object, i, item);
        else
            Py_CLEAR(object);
    }
    return object;
}

PyObject *ol_value_to_python(OlValue value)
{
    switch (value.type) {
    case OL_VALUE_WORD:
        return PyLong_FromLongLong(value.word);
    case OL_VALUE_BOOL:
        return PyBool_FromLong(value.word);
    case OL_VALUE_FLOAT:
        return PyFloat_FromDouble(value.real);
    case OL_VALUE_BIG:
        return to_long(value.big);
    case OL_VALUE_TUPLE:
        return to_tuple(value.tuple);
    case OL_VALUE_NONE:
        Py_RETURN_NONE;
    default:
        return PyErr_Format(PyExc_SystemError, "offlane: the device gave no value");
    }
}

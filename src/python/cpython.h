/* All that depends on CPython's private layouts: frames, code, integers and ranges, 3.10 to 3.13.
 */
#ifndef OL_PYTHON_CPYTHON_H
#define OL_PYTHON_CPYTHON_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdint.h>

/* A view of a running frame. All of it is borrowed. */
typedef struct {
    void *identity;
    PyCodeObject *code;
    PyObject *function; /* NULL where CPython does not keep it */
    PyObject *globals, *builtins, *locals;
    PyObject **slots;
    PyObject **cursor; /* not CPython's: the state of the `for` loop in hand, or NULL */
} OlFrame;

/* These give false where there is no such frame. */
bool ol_frame_current(PyThreadState *thread, OlFrame *frame);
bool ol_frame_step_out(OlFrame *frame);
int ol_frame_line(const OlFrame *frame);

typedef struct {
    enum { OL_SLOT_NONE, OL_SLOT_PLAIN, OL_SLOT_CELL, OL_SLOT_FREE } kind;
    uint32_t index;         /* among the frame's slots */
    uint32_t closure_index; /* of a free variable */
} OlSlot;

OlSlot ol_code_slot(PyCodeObject *code, PyObject *name);
uint32_t ol_code_slot_count(PyCodeObject *code);
PyObject *ol_code_parameter(PyCodeObject *code, int index);

/* How many more calls may nest before a RecursionError. */
int ol_thread_depth_left(PyThreadState *thread);
/* Whether a tracer, profiler or monitor would see the code run. */
bool ol_thread_is_watched(PyThreadState *thread, PyCodeObject *code);
/* Whether another thread has waited its interval for the lock, and asks for it. */
bool ol_thread_is_awaited(PyThreadState *thread);
/* Whether CPython's own loop would go straight on: no signal, pending call or thread is waiting. */
bool ol_thread_is_idle(PyThreadState *thread);
/* Makes the next frame seem the thread's first. The present ones must never be returned to. */
void ol_thread_forget_frames(PyThreadState *thread);

/* An integer's digits, of PyLong_SHIFT bits each, least first. A negative one has a negated size.
 */
static inline digit *ol_long_digits(PyObject *integer, Py_ssize_t *size)
{
    PyLongObject *raw = (PyLongObject *)integer;
#if PY_MINOR_VERSION <= 11
    *size = Py_SIZE(raw);
    return raw->ob_digit;
#else
    /* The low bits are 0 for a positive number, 1 for zero and 2 for a negative one. */
    uintptr_t tag = raw->long_value.lv_tag;
    *size =
        (1 - (Py_ssize_t)(tag & _PyLong_SIGN_MASK)) * (Py_ssize_t)(tag >> _PyLong_NON_SIZE_BITS);
    return raw->long_value.ob_digit;
#endif
}

/* The caller fills in the digits. */
PyObject *ol_long_new(Py_ssize_t size);

void ol_range_bounds(PyObject *range, PyObject **stop, PyObject **step);

#endif

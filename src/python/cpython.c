#define Py_BUILD_CORE_MODULE
#include "python/cpython.h"

#if PY_VERSION_HEX < 0x030a0000 || PY_VERSION_HEX >= 0x030e0000 || defined(Py_GIL_DISABLED)
#error "Offlane needs CPython 3.10 to 3.13, with the GIL: choose one with make PYTHON=..."
#endif

#if PY_MINOR_VERSION == 10
#include <frameobject.h>
typedef PyFrameObject Frame;
#else
#include <internal/pycore_code.h>
#include <internal/pycore_frame.h>
typedef _PyInterpreterFrame Frame;
#endif

#if PY_MINOR_VERSION <= 12
#undef _PyGC_FINALIZED /* the private headers define it again */
#include <internal/pycore_interp.h>
#else
#include <internal/pycore_ceval.h>
#endif

static Frame **top_frame(PyThreadState *thread)
{
#if PY_MINOR_VERSION == 10
    return &thread->frame;
#elif PY_MINOR_VERSION <= 12
    return &thread->cframe->current_frame;
#else
    return &thread->current_frame;
#endif
}

static bool view_frame(Frame *raw, OlFrame *frame)
{
#if PY_MINOR_VERSION >= 12
    while (raw && raw->owner == FRAME_OWNED_BY_CSTACK)
        raw = raw->previous;
#endif
    if (!raw)
        return false;
    *frame = (OlFrame){.identity = raw,
                       .globals = raw->f_globals,
                       .builtins = raw->f_builtins,
                       .locals = raw->f_locals};
#if PY_MINOR_VERSION == 10
    frame->code = raw->f_code;
    frame->slots = raw->f_localsplus;
#elif PY_MINOR_VERSION == 11
    frame->code = raw->f_code;
    frame->function = (PyObject *)raw->f_func;
    frame->slots = raw->localsplus;
#else
#if PY_MINOR_VERSION == 12
    frame->code = raw->f_code;
#else
    frame->code = (PyCodeObject *)raw->f_executable;
#endif
    frame->function = raw->f_funcobj;
    frame->slots = raw->localsplus;
#endif
    return true;
}

bool ol_frame_current(PyThreadState *thread, OlFrame *frame)
{
    return view_frame(*top_frame(thread), frame);
}

bool ol_frame_step_out(OlFrame *frame)
{
    Frame *raw = frame->identity;
#if PY_MINOR_VERSION == 10
    return view_frame(raw->f_back, frame);
#else
    return view_frame(raw->previous, frame);
#endif
}

int ol_frame_line(const OlFrame *frame)
{
    Frame *raw = frame->identity;
#if PY_MINOR_VERSION == 10
    int instruction = raw->f_lasti;
#else
    int instruction = _PyInterpreterFrame_LASTI(raw);
#endif
    return PyCode_Addr2Line(frame->code, instruction * (int)sizeof(uint16_t));
}

static int find_name(PyObject *names, PyObject *name)
{
    for (int i = 0; i < PyTuple_GET_SIZE(names); i++)
        if (PyUnicode_Compare(PyTuple_GET_ITEM(names, i), name) == 0)
            return i;
    return -1;
}

#if PY_MINOR_VERSION == 10

OlSlot ol_code_slot(PyCodeObject *code, PyObject *name)
{
    int index = find_name(code->co_cellvars, name);
    if (index >= 0)
        return (OlSlot){OL_SLOT_CELL, code->co_nlocals + index, 0};
    index = find_name(code->co_freevars, name);
    if (index >= 0)
        return (OlSlot){OL_SLOT_FREE,
                        code->co_nlocals + PyTuple_GET_SIZE(code->co_cellvars) + index, index};
    index = find_name(code->co_varnames, name);
    return (OlSlot){index < 0 ? OL_SLOT_NONE : OL_SLOT_PLAIN, index, 0};
}

uint32_t ol_code_slot_count(PyCodeObject *code)
{
    return code->co_nlocals + PyTuple_GET_SIZE(code->co_cellvars) +
           PyTuple_GET_SIZE(code->co_freevars);
}

PyObject *ol_code_parameter(PyCodeObject *code, int index)
{
    return PyTuple_GET_ITEM(code->co_varnames, index);
}

#else

OlSlot ol_code_slot(PyCodeObject *code, PyObject *name)
{
    int index = find_name(code->co_localsplusnames, name);
    if (index < 0)
        return (OlSlot){OL_SLOT_NONE, 0, 0};
    _PyLocals_Kind kind = _PyLocals_GetKind(code->co_localspluskinds, index);
    if (kind & CO_FAST_FREE)
        return (OlSlot){OL_SLOT_FREE, index, index - (code->co_nlocalsplus - code->co_nfreevars)};
    return (OlSlot){kind & CO_FAST_CELL ? OL_SLOT_CELL : OL_SLOT_PLAIN, index, 0};
}

uint32_t ol_code_slot_count(PyCodeObject *code)
{
    return code->co_nlocalsplus;
}

PyObject *ol_code_parameter(PyCodeObject *code, int index)
{
    return PyTuple_GET_ITEM(code->co_localsplusnames, index);
}

#endif

int ol_thread_depth_left(PyThreadState *thread)
{
#if PY_MINOR_VERSION == 10
    return Py_GetRecursionLimit() - thread->recursion_depth;
#elif PY_MINOR_VERSION == 11
    return thread->recursion_remaining;
#else
    return thread->py_recursion_remaining;
#endif
}

bool ol_thread_is_watched(PyThreadState *thread, PyCodeObject *code)
{
#if PY_MINOR_VERSION >= 12
    const _PyCoMonitoringData *monitoring = code->_co_monitoring;
    for (size_t i = 0; monitoring && i < sizeof monitoring->active_monitors.tools; i++)
        if (monitoring->active_monitors.tools[i])
            return true;
#else
    (void)code;
#endif
    return thread->c_tracefunc || thread->c_profilefunc;
}

bool ol_thread_is_awaited(PyThreadState *thread)
{
#if PY_MINOR_VERSION <= 12
    return _Py_atomic_load_relaxed(&thread->interp->ceval.gil_drop_request);
#else
    return _Py_eval_breaker_bit_is_set(thread, _PY_GIL_DROP_REQUEST_BIT);
#endif
}

bool ol_thread_is_idle(PyThreadState *thread)
{
#if PY_MINOR_VERSION <= 12
    return !_Py_atomic_load_relaxed(&thread->interp->ceval.eval_breaker);
#else
    return !_Py_eval_breaker_bit_is_set(thread, _PY_EVAL_EVENTS_MASK & ~_PY_GC_SCHEDULED_BIT);
#endif
}

void ol_thread_forget_frames(PyThreadState *thread)
{
    *top_frame(thread) = NULL;
#if PY_MINOR_VERSION == 10
    thread->recursion_depth = 0;
#elif PY_MINOR_VERSION == 11
    thread->recursion_remaining = thread->recursion_limit;
#else
    thread->py_recursion_remaining = thread->py_recursion_limit;
#endif
}

PyObject *ol_long_new(Py_ssize_t size)
{
    PyLongObject *raw = _PyLong_New(Py_ABS(size));
    if (raw && size < 0) {
#if PY_MINOR_VERSION <= 11
        Py_SET_SIZE(raw, size);
#else
        raw->long_value.lv_tag |= 2;
#endif
    }
    return (PyObject *)raw;
}

void ol_range_bounds(PyObject *range, PyObject **stop, PyObject **step)
{
    const struct {
        PyObject head;
        PyObject *start, *stop, *step;
    } *raw = (const void *)range;
    *stop = raw->stop;
    *step = raw->step;
}

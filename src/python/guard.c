/* A guard's life, from hot to retired, and its face as a Python object. */
#include "python/guard.h"

enum {
    MAX_TRANSLATIONS = 12,
    PAUSE_VISITS = 64, /* to let pass while the device may not be used */
};

OlGuard *ol_guard_new(OlHost *host, OlSource *source, const OlGuardSite *site, bool requested)
{
    OlGuard *guard = (OlGuard *)PyType_GenericAlloc(&ol_guard_type, 0);
    if (!guard)
        return NULL;
    guard->host = host;
    guard->source = source;
    guard->site = site;
    guard->requested = requested;
    ol_guard_start_counting(guard);
    if (host->closed)
        ol_guard_retire(guard);
    bool listed = PyList_Append(host->guards, (PyObject *)guard) == 0;
    Py_DECREF(guard);
    return listed ? guard : NULL;
}

OlGuard *ol_code_guard(PyCodeObject *code, Py_ssize_t constant)
{
    PyObject *object = PyTuple_GET_ITEM(code->co_consts, constant);
    return Py_IS_TYPE(object, &ol_guard_type) ? (OlGuard *)object : NULL;
}

static void release(OlOffload *offload)
{
    if (!offload || --offload->holders)
        return;
    ol_unit_free(offload->unit);
    ol_translation_discard(offload->translation);
    free(offload);
}

static void drop_offload(OlGuard *guard)
{
    OlOffload *offload = guard->offload;
    guard->offload = NULL;
    release(offload);
}

void ol_guard_retire(OlGuard *guard)
{
    guard->state = OL_GUARD_RETIRED;
    guard->countdown = INT64_MAX;
    drop_offload(guard);
}

static bool has_guards_in_use(const OlHost *host, PyCodeObject *code)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(code->co_consts); i++) {
        const OlGuard *guard = ol_code_guard(code, i);
        PyCodeObject *inner = (PyCodeObject *)PyTuple_GET_ITEM(code->co_consts, i);
        if (guard ? guard->state != OL_GUARD_RETIRED
                  : PyCode_Check(inner) && ol_sources_plain(&host->sources, inner) != inner)
            return true;
    }
    return false;
}

/* Even a retired guard costs a little, so a function with no others gets its plain code back. */
static OlVisit give_up(OlGuard *guard, const OlFrame *frame, OlObstacle obstacle)
{
    OlHost *host = guard->host;
    if (guard->record && obstacle.reason)
        ol_record_refuse(guard->record, obstacle.reason, obstacle.line);
    ol_guard_retire(guard);
    PyObject *function = frame->function;
    if (function && guard->site->function &&
        PyFunction_GET_CODE(function) == (PyObject *)guard->code &&
        !has_guards_in_use(host, guard->code) &&
        PyObject_SetAttrString(function, "__code__",
                               (PyObject *)ol_sources_plain(&host->sources, guard->code)) < 0)
        ol_dismiss_error();
    return OL_VISIT_HOST;
}

static OlOffload *new_offload(OlRecord *record, OlPyTranslation *translation)
{
    OlOffload *offload = malloc(sizeof *offload);
    if (!offload) {
        ol_translation_discard(translation);
        return NULL;
    }
    *offload = (OlOffload){translation, ol_unit_new(record, translation->module, 0), 1};
    if (!offload->unit) {
        release(offload);
        return NULL;
    }
    for (uint32_t i = 0; i < translation->parameter_count; i++)
        translation->inputs.items[i].unread = !ol_unit_reads(offload->unit, i);
    return offload;
}

/* Sets the guard's offload, or gives the obstacle. */
static OlObstacle translate(OlGuard *guard, const OlFrame *frame)
{
    OlHost *host = guard->host;
    const OlGuardSite *site = guard->site;
    OlObstacle obstacle = {OL_REASON_MEMORY, site->node->line};
    if (!guard->record)
        guard->record =
            ol_host_record(host, guard->code, site->node->line, ol_node_is_loop(site->node));
    if (!guard->record)
        return obstacle;
    if (site->obstacle.reason && !guard->requested)
        return site->obstacle;
    if (ol_guard_is_too_light(guard, frame))
        return (OlObstacle){OL_REASON_DOES_NOT_PAY, site->node->line};
    if (++guard->translations > MAX_TRANSLATIONS)
        return (OlObstacle){OL_REASON_ASSUMPTION, site->node->line};
    host->translating = true;
    OlPyTranslation *translation =
        ol_translate_frame(&host->sources, guard->source, site, frame, &obstacle);
    host->translating = false;
    if (translation)
        guard->offload = new_offload(guard->record, translation);
    return obstacle;
}

/* Takes over the result. */
static OlVisit add_ending(OlGuard *guard, const OlFrame *frame, PyObject *result)
{
    OlEnding *ending = PyObject_Malloc(sizeof *ending);
    if (!ending) {
        Py_XDECREF(result);
        PyErr_NoMemory();
        return OL_VISIT_RAISED;
    }
    *ending = (OlEnding){guard->endings, frame->identity, result};
    guard->endings = ending;
    return OL_VISIT_DONE;
}

static OlVisit offer(OlGuard *guard, const OlOffload *offload, PyThreadState *thread,
                     const OlFrame *frame)
{
    int64_t copying = ol_copying_time(offload->translation, frame);
    if (copying && !ol_guard_may_copy(guard, frame, copying))
        return OL_VISIT_HOST;
    OlOutcome outcome = ol_offer(offload, thread, frame);
    if (outcome.rest)
        guard->host->wasted_copying += copying;
    OlVisit visit = outcome.visit == OL_VISIT_BROKE ? OL_VISIT_DONE : outcome.visit;
    if (outcome.result || (outcome.visit == OL_VISIT_BROKE && guard->site->asks_broke))
        visit = add_ending(guard, frame, outcome.result);
    if (visit != OL_VISIT_DONE)
        ol_host_tell_of_faults(guard->host);
    if (visit == OL_VISIT_RAISED || guard->offload != offload)
        return visit;
    if (outcome.rest == OL_REST_FOREVER)
        give_up(guard, frame, (OlObstacle){0});
    else
        guard->countdown = (int64_t)outcome.rest + 1;
    return visit;
}

static void discard_if_outdated(OlGuard *guard, const OlFrame *frame)
{
    if (!guard->offload || ol_translation_holds(guard->offload->translation, frame))
        return;
    ol_record_hand_back(guard->record, OL_REASON_ASSUMPTION);
    ol_translation_learn(guard->offload->translation, frame, guard->source);
    ol_guard_start_counting(guard);
    drop_offload(guard);
}

OlVisit ol_guard_wake(OlGuard *guard, PyObject **cursor)
{
    PyThreadState *thread = PyThreadState_Get();
    OlFrame frame;
    /* A copy of the code may have been altered, so only the original will do. */
    if (!ol_frame_current(thread, &frame) || frame.code != guard->code ||
        ol_thread_is_watched(thread, frame.code) || guard->host->translating) {
        guard->countdown = PAUSE_VISITS;
        return OL_VISIT_HOST;
    }
    frame.cursor = cursor;
    if (guard->state != OL_GUARD_HOT && !ol_guard_warm(guard, &frame))
        return OL_VISIT_HOST;
    discard_if_outdated(guard, &frame);
    if (guard->state != OL_GUARD_HOT)
        return OL_VISIT_HOST;
    if (!guard->offload) {
        OlObstacle obstacle = translate(guard, &frame);
        if (!guard->offload)
            return give_up(guard, &frame, obstacle);
    }
    OlOffload *offload = guard->offload;
    offload->holders++; /* a poll may let another thread discard it */
    OlVisit visit = offer(guard, offload, thread, &frame);
    release(offload);
    return visit;
}

/* The link to the running frame's ending, which is to NULL if it has none. */
static OlEnding **find_ending(OlGuard *guard)
{
    OlEnding **link = &guard->endings;
    OlFrame frame = {0};
    if (*link)
        ol_frame_current(PyThreadState_Get(), &frame);
    while (*link && (*link)->frame != frame.identity)
        link = &(*link)->next;
    return link;
}

/* Gives the result, if there was an ending and it had one. */
static PyObject *take_ending(OlEnding **link)
{
    OlEnding *ending = *link;
    if (!ending)
        return NULL;
    PyObject *result = ending->result;
    *link = ending->next;
    PyObject_Free(ending);
    return result;
}

static int answer_run(OlGuard *guard)
{
    /* An interrupt can keep a frame from asking, and a later frame can have its address. */
    if (guard->endings)
        Py_XDECREF(take_ending(find_ending(guard)));
    if (guard->site->node->kind == OL_NODE_For)
        return guard->state != OL_GUARD_RETIRED;
    return --guard->countdown > 0 ? OL_VISIT_HOST : ol_guard_wake(guard, NULL);
}

static int answer(PyObject *self, PyObject *question)
{
    OlGuard *guard = (OlGuard *)self;
    Py_ssize_t size = 0;
    const digit *digits = PyLong_CheckExact(question) ? ol_long_digits(question, &size) : NULL;
    if (!digits)
        return false;
    if (size == 0)
        return answer_run(guard);
    OlEnding **link = find_ending(guard);
    if (!*link || digits[0] == OL_ASK_RETURNED)
        return *link && (*link)->result;
    Py_XDECREF(take_ending(link));
    return true;
}

static PyObject *take_result(PyObject *self)
{
    return take_ending(find_ending((OlGuard *)self))
               ?: PyErr_Format(PyExc_ValueError, "the guard has no result");
}

static int expose_nothing(PyObject *self, Py_buffer *view, int flags)
{
    return PyBuffer_FillInfo(view, self, "", 0, true, flags);
}

static PyObject *reduce_to_nothing(PyObject *, PyObject *)
{
    return Py_BuildValue("(O())", &PyBytes_Type);
}

PyTypeObject ol_guard_type = {
    .ob_base = {.ob_base = {.ob_refcnt = 1}},
    .tp_name = "offlane.guard",
    .tp_basicsize = sizeof(OlGuard),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_as_sequence = &(PySequenceMethods){.sq_contains = answer},
    .tp_as_number = &(PyNumberMethods){.nb_positive = take_result},
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = ol_guard_iterate},
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = expose_nothing},
    .tp_methods = (PyMethodDef[]){{"__reduce__", reduce_to_nothing, METH_NOARGS, NULL}, {0}},
};

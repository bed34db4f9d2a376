/* One call to the runtime: variables in, polls while it runs, and variables and result out. */
#include "python/guard.h"

#include "python/values.h"
#include "support/clock.h"

/* CPython counts each level of a comparison of tuples as a call. */
enum { DEPTH_MARGIN = OL_MAX_TUPLE_DEPTH };

typedef struct {
    const OlCall *call;
    const OlPyTranslation *translation;
    PyThreadState *thread;
    const OlFrame *frame;
    PyObject **passed; /* each input's object at the start */
    PyObject **stored; /* what a written input's place should hold now */
    int64_t shared_at; /* when other threads last had their turn */
    bool abandoned, raised;
} Offer;

static bool publish_variable(Offer *offer, uint32_t index)
{
    OlValue value = offer->call->state[index];
    PyObject *object = NULL;
    if (value.type == OL_VALUE_FOREIGN)
        object = Py_XNewRef(offer->passed[index]);
    else if (value.type != OL_VALUE_UNBOUND && !(object = ol_value_to_python(value)))
        return false;
    bool done =
        object == offer->stored[index] ||
        ol_place_write(&offer->translation->inputs.items[index].place, offer->frame, object);
    Py_XSETREF(offer->stored[index], object);
    return done;
}

/* No finalizer can see half of this, because the objects passed in are still held. */
static bool publish(Offer *offer)
{
    const OlPyTranslation *translation = offer->translation;
    for (uint32_t i = 0; offer->call->state && i < translation->parameter_count; i++)
        if (translation->inputs.items[i].written && !publish_variable(offer, i))
            return false;
    return true;
}

static bool is_undisturbed(const Offer *offer)
{
    const OlPyTranslation *translation = offer->translation;
    for (uint32_t i = 0; i < translation->inputs.count; i++) {
        const OlInput *input = &translation->inputs.items[i];
        if (ol_place_read(&input->place, offer->frame) !=
            (input->written ? offer->stored : offer->passed)[i])
            return false;
    }
    return ol_translation_holds(translation, offer->frame) && !offer->thread->async_exc &&
           !ol_thread_is_watched(offer->thread, offer->frame->code) &&
           ol_thread_depth_left(offer->thread) - DEPTH_MARGIN >= (int64_t)offer->call->depth_left;
}

static double switch_interval(void)
{
    PyObject *getter = PySys_GetObject("getswitchinterval");
    PyObject *seconds = getter ? PyObject_CallNoArgs(getter) : NULL;
    double interval = seconds ? PyFloat_AsDouble(seconds) : 0;
    Py_XDECREF(seconds);
    ol_dismiss_error();
    return interval;
}

/* A waiting thread is sure to get the lock only after it has waited a whole interval, and each
 * release before then makes it start again. */
static void share_lock(Offer *offer)
{
    int64_t now = ol_nanoseconds();
    if (!offer->shared_at)
        offer->shared_at = now;
    if ((now - offer->shared_at) * 1e-9 < switch_interval() * 1.25)
        return;
    PyEval_RestoreThread(PyEval_SaveThread());
    offer->shared_at = ol_nanoseconds();
}

static bool poll(OlCall *call)
{
    Offer *offer = call->context;
    offer->raised = !publish(offer) || Py_MakePendingCalls() < 0;
    if (!offer->raised)
        share_lock(offer);
    offer->abandoned = offer->raised || !is_undisturbed(offer);
    return !offer->abandoned;
}

static OlOutcome conclude(Offer *offer, OlReason reason)
{
    const OlCall *call = offer->call;
    if (offer->raised || (call->state && !offer->abandoned && !publish(offer)))
        return (OlOutcome){.visit = OL_VISIT_RAISED};
    if (reason)
        return (OlOutcome){.visit = OL_VISIT_HOST, .rest = call->rest};
    if (call->state && call->result.type != OL_VALUE_TUPLE)
        return (OlOutcome){.visit =
                               call->result.word == OL_EXIT_BREAK ? OL_VISIT_BROKE : OL_VISIT_DONE};
    PyObject *result =
        ol_value_to_python(call->state ? call->result.tuple->items[1] : call->result);
    return (OlOutcome){.visit = result ? OL_VISIT_DONE : OL_VISIT_RAISED, .result = result};
}

OlOutcome ol_offer(const OlOffload *offload, PyThreadState *thread, const OlFrame *frame)
{
    static const OlValue foreign = {.type = OL_VALUE_FOREIGN};
    const OlPyTranslation *translation = offload->translation;
    int depth_left = ol_thread_depth_left(thread) - DEPTH_MARGIN;
    if (depth_left < 0)
        return (OlOutcome){.visit = OL_VISIT_HOST};
    uint32_t count = translation->inputs.count;
    OlValue arguments[OL_MAX_INPUTS], state[OL_MAX_INPUTS];
    PyObject *passed[OL_MAX_INPUTS], *stored[OL_MAX_INPUTS];
    for (uint32_t i = 0; i < count; i++) {
        const OlInput *input = &translation->inputs.items[i];
        passed[i] = Py_XNewRef(ol_place_read(&input->place, frame));
        stored[i] = input->written ? Py_XNewRef(passed[i]) : NULL;
        arguments[i] = input->unread ? foreign : ol_value_from_python(passed[i]);
        state[i] = foreign;
    }
    OlCall call = {.arguments = arguments,
                   .depth_left = depth_left,
                   .poll = poll,
                   .state = translation->is_loop ? state : NULL};
    Offer offer = {.call = &call,
                   .translation = translation,
                   .thread = thread,
                   .frame = frame,
                   .passed = passed,
                   .stored = stored};
    call.context = &offer;
    OlOutcome outcome = conclude(&offer, ol_unit_call(offload->unit, &call));
    ol_value_release(call.result);
    for (uint32_t i = 0; i < count; i++) {
        ol_value_release(arguments[i]);
        ol_value_release(state[i]);
        Py_XDECREF(stored[i]);
        Py_XDECREF(passed[i]);
    }
    return outcome;
}

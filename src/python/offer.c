/* One call to the runtime: variables in, polls while it runs, and variables and result out. */
#include "python/guard.h"

#include "python/values.h"

/* CPython counts each level of a comparison of tuples as a call. */
enum { DEPTH_MARGIN = OL_MAX_TUPLE_DEPTH };
/* Recursion through a builtin uses the C stack, for which newer Pythons have a limit of their own.
 */
enum { MOST_C_DEPTH = 500 };

typedef struct {
    const OlCall *call;
    const OlPyTranslation *translation;
    PyThreadState *thread;
    const OlFrame *frame;
    PyObject **passed; /* each input's object at the start */
    PyObject **stored; /* what a written input's place should hold now */
    OlListMirrors mirrors;
    bool abandoned, raised, out_of_memory;
} Offer;

static bool make_variable(Offer *offer, uint32_t index, PyObject **object)
{
    OlValue value = offer->call->state[index];
    *object = NULL;
    if (!offer->translation->inputs.items[index].written || value.type == OL_VALUE_UNBOUND)
        return true;
    bool is_as_passed = value.type == OL_VALUE_FOREIGN;
    *object = is_as_passed ? Py_XNewRef(offer->passed[index])
                           : ol_value_to_python(&offer->mirrors, value);
    return is_as_passed || *object;
}

/* Takes over the object. */
static void store_variable(Offer *offer, uint32_t index, PyObject *object)
{
    const OlPlace *place = &offer->translation->inputs.items[index].place;
    if (object != offer->stored[index] && !offer->raised)
        offer->raised = !ol_place_write(place, offer->frame, object);
    Py_XSETREF(offer->stored[index], object);
}

/* Writes back the variables and lists, and gives the result's object if there is a result. Every
 * object is made first: if memory runs out, nothing has changed, and the host can do the work and
 * fail in its own way. No finalizer can see half of this, because the collector is off and the
 * objects passed in are still held. */
static PyObject *publish(Offer *offer, const OlValue *result)
{
    PyObject *variables[OL_MAX_INPUTS];
    uint32_t count = offer->call->state ? offer->translation->parameter_count : 0, made = 0;
    bool collecting = PyGC_Disable();
    PyObject *object = result ? ol_value_to_python(&offer->mirrors, *result) : NULL;
    bool whole = object || !result;
    for (; whole && made < count; made++)
        whole = make_variable(offer, made, &variables[made]);
    whole = whole && (!offer->mirrors.count || ol_mirrors_write_back(&offer->mirrors));
    for (uint32_t i = 0; i < made; i++) {
        if (whole)
            store_variable(offer, i, variables[i]);
        else
            Py_XDECREF(variables[i]);
    }
    if (collecting)
        PyGC_Enable();
    offer->out_of_memory = !whole;
    if (!whole)
        PyErr_Clear();
    if (!whole || offer->raised)
        Py_CLEAR(object);
    return object;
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

static bool idle(OlCall *call)
{
    return ol_thread_is_idle(((const Offer *)call->context)->thread);
}

static bool poll(OlCall *call)
{
    Offer *offer = call->context;
    publish(offer, NULL);
    /* Other code could change a list and leave no sign, so the run must not go on after it. */
    offer->abandoned = offer->raised || offer->out_of_memory || offer->mirrors.count;
    if (offer->abandoned)
        return false;
    offer->raised = Py_MakePendingCalls() < 0;
    if (!offer->raised && ol_thread_is_awaited(offer->thread))
        PyEval_RestoreThread(PyEval_SaveThread());
    offer->abandoned = offer->raised || !is_undisturbed(offer);
    return !offer->abandoned;
}

static OlOutcome conclude(Offer *offer, OlReason reason)
{
    const OlCall *call = offer->call;
    OlOutcome outcome = {.visit = reason ? OL_VISIT_HOST : OL_VISIT_DONE, .rest = call->rest};
    const OlValue *result = reason ? NULL : &call->result;
    if (result && call->state) {
        if (result->type == OL_VALUE_WORD && result->word == OL_EXIT_BREAK)
            outcome.visit = OL_VISIT_BROKE;
        result = result->type == OL_VALUE_TUPLE ? &result->tuple->items[1] : NULL;
    }
    if (!offer->abandoned)
        outcome.result = publish(offer, result);
    if (offer->raised)
        return (OlOutcome){.visit = OL_VISIT_RAISED};
    return offer->out_of_memory ? (OlOutcome){.visit = OL_VISIT_HOST, .rest = OL_REST_FOREVER}
                                : outcome;
}

OlOutcome ol_offer(const OlOffload *offload, PyThreadState *thread, const OlFrame *frame)
{
    static const OlValue foreign = {.type = OL_VALUE_FOREIGN};
    const OlPyTranslation *translation = offload->translation;
    int depth_left = ol_thread_depth_left(thread) - DEPTH_MARGIN;
    if (depth_left < 0)
        return (OlOutcome){.visit = OL_VISIT_HOST};
    if (translation->hidden_frames)
        depth_left = OL_MIN(depth_left, MOST_C_DEPTH) / (int)(1 + translation->hidden_frames);
    uint32_t count = translation->inputs.count;
    OlValue arguments[OL_MAX_INPUTS], state[OL_MAX_INPUTS];
    PyObject *passed[OL_MAX_INPUTS], *stored[OL_MAX_INPUTS];
    OlCall call = {.arguments = arguments,
                   .depth_left = depth_left,
                   .poll = poll,
                   .idle = idle,
                   .state = translation->is_loop ? state : NULL};
    Offer offer = {.call = &call,
                   .translation = translation,
                   .thread = thread,
                   .frame = frame,
                   .passed = passed,
                   .stored = stored};
    call.context = &offer;
    for (uint32_t i = 0; i < count; i++) {
        const OlInput *input = &translation->inputs.items[i];
        passed[i] = Py_XNewRef(ol_place_read(&input->place, frame));
        stored[i] = input->written ? Py_XNewRef(passed[i]) : NULL;
        arguments[i] = input->unread ? foreign : ol_value_from_python(&offer.mirrors, passed[i]);
        state[i] = foreign;
    }
    OlOutcome outcome = conclude(&offer, ol_unit_call(offload->unit, &call));
    ol_value_release(call.result);
    for (uint32_t i = 0; i < count; i++) {
        ol_value_release(arguments[i]);
        ol_value_release(state[i]);
        Py_XDECREF(stored[i]);
        Py_XDECREF(passed[i]);
    }
    if (offer.mirrors.count)
        ol_mirrors_release(&offer.mirrors);
    return outcome;
}

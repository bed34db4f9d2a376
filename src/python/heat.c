/* When a guard is hot, and which of several nested ones is to be compiled.
 *
 * Inner code gets hot first, but compiling costs as much as milliseconds of running, and an outer
 * loop's region holds the inner ones. So a guard that has got hot looks up the stack for the
 * outermost loop or function that has not had its chance, summons that, and waits a little for it
 * to come round. If it does not, or is refused, the next one inwards has its turn. */
#include "python/guard.h"

#include "python/survey.h"
#include "support/clock.h"

enum {
    STRIDE = 32, /* visits between looks at the frame */
    WORD_WEIGHT = 3,
    MAX_WEIGHT = 16,
    MAX_VALUES_WEIGHED = 128,
    PATIENCE_NANOSECONDS = 5000000,
};

static bool is_always_hot(const OlGuard *guard)
{
    return guard->host->options.eager || guard->requested;
}

void ol_guard_start_counting(OlGuard *guard)
{
    bool at_once = is_always_hot(guard);
    guard->state = at_once ? OL_GUARD_HOT : OL_GUARD_COLD;
    guard->countdown = at_once ? 0 : STRIDE;
    guard->heat = 0;
}

/* Arithmetic takes CPython longer with each digit. */
static Py_ssize_t weigh(PyObject *object)
{
    Py_ssize_t size = 0;
    if (object && PyTuple_CheckExact(object) && PyTuple_GET_SIZE(object))
        object = PyTuple_GET_ITEM(object, 0);
    if (object && PyLong_CheckExact(object))
        ol_long_digits(object, &size);
    return Py_ABS(size);
}

static uint32_t weigh_visit(const OlFrame *frame)
{
    Py_ssize_t weight = 1;
    if (frame->code->co_flags & CO_OPTIMIZED) {
        uint32_t count = OL_MIN(ol_code_slot_count(frame->code), MAX_VALUES_WEIGHED);
        for (uint32_t i = 0; i < count; i++)
            weight = OL_MAX(weight, weigh(frame->slots[i]));
    } else {
        PyObject *value;
        Py_ssize_t at = 0;
        for (int i = 0; i < MAX_VALUES_WEIGHED && PyDict_Next(frame->globals, &at, NULL, &value);
             i++)
            weight = OL_MAX(weight, weigh(value));
    }
    return OL_MIN(weight, MAX_WEIGHT);
}

bool ol_guard_is_too_light(const OlGuard *guard, const OlFrame *frame)
{
    return !is_always_hot(guard) && ol_survey_is_trivial(guard->site->node) &&
           weigh_visit(frame) <= WORD_WEIGHT;
}

/* Whether a frame at this line is likely to visit the guard again soon. */
static bool may_come_round(const OlGuard *guard, uint32_t line)
{
    const OlNode *node = guard->site->node, *orelse = OL_CHILD(node, orelse);
    if (!ol_node_is_loop(node))
        return guard->heat || guard->countdown < STRIDE - 1; /* it has been called before */
    if (node->kind == OL_NODE_For && !guard->iterators)
        return false;
    return node->line <= line && line <= (orelse ? orelse->line - 1 : node->end_line);
}

static bool encloses(const OlGuard *outer, const OlGuard *inner)
{
    const OlNode *a = outer->site->node, *b = inner->site->node;
    return !ol_node_is_loop(a) || (ol_node_is_loop(b) && a->line < b->line);
}

static bool can_be_awaited(const OlGuard *guard, int64_t now)
{
    return guard->state <= OL_GUARD_WAITING && !guard->site->obstacle.reason &&
           (!guard->deadline || now < guard->deadline);
}

static OlGuard *outermost_in_frame(const OlGuard *hot, const OlFrame *frame, int64_t now)
{
    OlGuard *outermost = NULL;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(frame->code->co_consts); i++) {
        OlGuard *guard = ol_code_guard(frame->code, i);
        if (guard && guard != hot && can_be_awaited(guard, now) &&
            (frame->code != hot->code || encloses(guard, hot)) &&
            (!outermost || encloses(guard, outermost)) &&
            may_come_round(guard, ol_frame_line(frame)))
            outermost = guard;
    }
    return outermost;
}

static OlGuard *summon_outermost(const OlGuard *hot, OlFrame frame, int64_t now)
{
    OlGuard *outermost = NULL;
    do
        outermost = outermost_in_frame(hot, &frame, now) ?: outermost;
    while (ol_frame_step_out(&frame));
    if (outermost && !outermost->deadline) {
        outermost->deadline = now + PATIENCE_NANOSECONDS;
        outermost->countdown = 0;
    }
    return outermost;
}

bool ol_guard_warm(OlGuard *guard, const OlFrame *frame)
{
    guard->countdown = STRIDE;
    if (guard->state == OL_GUARD_RETIRED)
        return false;
    if (guard->state == OL_GUARD_COLD) {
        guard->heat += STRIDE * weigh_visit(frame);
        /* Each translation that has been thrown away asks for more proof. */
        if (guard->heat < (uint32_t)OL_HOT_VISITS << guard->translations &&
            !(guard->deadline && ol_nanoseconds() < guard->deadline))
            return false;
    } else if (guard->awaited->offload) {
        /* The outer code has taken over, so only what it hands back will bring visits here. */
        ol_guard_start_counting(guard);
        return false;
    }
    int64_t now = ol_nanoseconds();
    if (guard->state == OL_GUARD_COLD || !can_be_awaited(guard->awaited, now))
        guard->awaited = summon_outermost(guard, *frame, now);
    guard->state = guard->awaited ? OL_GUARD_WAITING : OL_GUARD_HOT;
    if (!guard->awaited)
        guard->countdown = 0;
    return !guard->awaited;
}

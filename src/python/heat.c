/* When a guard is hot, and which of several nested ones is to be compiled.
 *
 * Inner code gets hot first, but compiling costs as much as milliseconds of running, and an outer
 * loop's region holds the inner ones. So a guard that has got hot looks up the stack for the
 * outermost loop or function that has not had its chance, summons that, and waits a little for it
 * to come round. If it does not, or is refused, the next one inwards has its turn.
 *
 * Lists are copied whole, and only running a call shows whether that pays. So the copying that has
 * not paid, with the next, is kept to a share of the time that the program has run. */
#include "python/guard.h"

#include "python/survey.h"
#include "support/clock.h"

enum {
    STRIDE = 32, /* visits between looks at the frame */
    /* The first looks come sooner, since among huge numbers a few visits may be all there are. */
    EARLY_STRIDE = 2,
    EARLY_LOOKS = 16,
    WORD_WEIGHT = 3,
    WIDE_WEIGHT = 16, /* past it, so many digits add one */
    MAX_VALUES_WEIGHED = 128,
    PATIENCE_NANOSECONDS = 5000000,
};

/* Copying, in nanoseconds. */
enum {
    BOOL_TIME = 3,
    ITEM_TIME = 12,
    LIST_TIME = 300,
    TRIFLING_TIME = 50000,
    TIME_PER_RISKED_TIME = 3,
    STRIDES_BETWEEN_REQUESTS = 8,
    MAX_ESTIMATED_DEPTH = 3,
};

static bool is_always_hot(const OlGuard *guard)
{
    return guard->host->options.eager || guard->requested;
}

void ol_guard_start_counting(OlGuard *guard)
{
    bool at_once = is_always_hot(guard);
    guard->state = at_once ? OL_GUARD_HOT : OL_GUARD_COLD;
    guard->countdown = at_once ? 0 : EARLY_STRIDE;
    guard->heat = guard->looks = 0;
}

static bool is_sequence(PyObject *object)
{
    return PyTuple_CheckExact(object) || PyList_CheckExact(object);
}

/* Arithmetic takes CPython longer with each digit. */
static Py_ssize_t weigh(PyObject *object)
{
    Py_ssize_t size = 0;
    if (object && is_sequence(object) && Py_SIZE(object))
        object = PySequence_Fast_GET_ITEM(object, 0);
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
    return OL_MIN(weight, WIDE_WEIGHT + OL_MIN(weight / WIDE_WEIGHT, OL_HOT_VISITS));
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
        return guard->heat != 0; /* it has been called before */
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

static OlGuard *find_outermost(const OlGuard *hot, OlFrame frame, int64_t now)
{
    OlGuard *outermost = NULL;
    do
        outermost = outermost_in_frame(hot, &frame, now) ?: outermost;
    while (ol_frame_step_out(&frame));
    return outermost;
}

static OlGuard *summon_outermost(const OlGuard *hot, OlFrame frame, int64_t now)
{
    OlGuard *outermost = find_outermost(hot, frame, now);
    if (outermost && !outermost->deadline) {
        outermost->deadline = now + PATIENCE_NANOSECONDS;
        outermost->countdown = 0;
    }
    return outermost;
}

static uint32_t stride_of(const OlGuard *guard)
{
    return guard->looks < EARLY_LOOKS ? EARLY_STRIDE : STRIDE;
}

/* Each translation that has been thrown away asks for more proof. */
static uint32_t heat_needed(const OlGuard *guard)
{
    return (uint32_t)OL_HOT_VISITS << guard->translations;
}

bool ol_guard_warm(OlGuard *guard, const OlFrame *frame)
{
    uint32_t visits = stride_of(guard);
    guard->looks++;
    guard->countdown = stride_of(guard);
    if (guard->state == OL_GUARD_RETIRED)
        return false;
    if (guard->state == OL_GUARD_COLD) {
        guard->heat += visits * weigh_visit(frame);
        if (guard->heat < heat_needed(guard) &&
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

/* Takes every item to be like the last. */
static double estimate_copying(PyObject *object, int depth)
{
    if (!is_sequence(object))
        return PyBool_Check(object) ? BOOL_TIME : ITEM_TIME + (double)weigh(object);
    if (!Py_SIZE(object) || depth == MAX_ESTIMATED_DEPTH)
        return LIST_TIME;
    PyObject *last = PySequence_Fast_GET_ITEM(object, Py_SIZE(object) - 1);
    return LIST_TIME + (double)Py_SIZE(object) * estimate_copying(last, depth + 1);
}

int64_t ol_copying_time(const OlPyTranslation *translation, const OlFrame *frame)
{
    double time = 0;
    OL_EACH(input, translation->inputs) {
        PyObject *object = input->unread ? NULL : ol_place_read(&input->place, frame);
        if (object && is_sequence(object))
            time += estimate_copying(object, 0);
    }
    return time < TRIFLING_TIME ? 0 : (int64_t)OL_MIN(time, 0x1p50);
}

bool ol_guard_may_copy(OlGuard *guard, const OlFrame *frame, int64_t nanoseconds)
{
    if (is_always_hot(guard))
        return true;
    /* Outer code would copy less often, so it is wanted however late it comes round. */
    guard->copying += nanoseconds;
    OlGuard *outermost =
        guard->copying > PATIENCE_NANOSECONDS ? find_outermost(guard, *frame, 0) : NULL;
    if (outermost) {
        outermost->heat = heat_needed(outermost);
        outermost->countdown = 0;
    }
    const OlHost *host = guard->host;
    int64_t now = ol_nanoseconds();
    if (host->wasted_copying + nanoseconds <= (now - host->started_at) / TIME_PER_RISKED_TIME)
        return true;
    bool is_frequent = now - guard->refused_at < PATIENCE_NANOSECONDS;
    guard->countdown = is_frequent ? STRIDES_BETWEEN_REQUESTS * STRIDE : 0;
    guard->refused_at = now;
    return false;
}

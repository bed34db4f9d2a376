/* The guard: a constant in a function's code that counts visits to the head of the function or of
 * a loop, and once that is hot, offers the work to the device. rewrite.h shows how code uses it. */
#ifndef OL_PYTHON_GUARD_H
#define OL_PYTHON_GUARD_H

#include "python/host.h"
#include "python/translation.h"

/* A translation in the runtime's hands. Its guard holds it, and so does each call in progress. */
typedef struct {
    OlPyTranslation *translation;
    OlUnit *unit;
    uint32_t holders;
} OlOffload;

/* How the device ended a frame's function or loop, until the code comes to ask. */
typedef struct OlEnding {
    struct OlEnding *next;
    void *frame;
    PyObject *result; /* NULL for a break */
} OlEnding;

typedef struct OlGuard {
    PyObject head;
    int64_t countdown; /* visits until it next has anything to do */
    OlEnding *endings;
    enum { OL_GUARD_COLD, OL_GUARD_WAITING, OL_GUARD_HOT, OL_GUARD_RETIRED } state;
    OlOffload *offload; /* or NULL */
    OlRecord *record;   /* NULL until it is hot */
    uint32_t translations;

    OlHost *host;
    OlSource *source;
    const OlGuardSite *site;
    PyCodeObject *code; /* that holds it */
    bool requested;     /* by the decorator */

    uint32_t heat, looks;
    uint32_t iterators;      /* how many runs of its `for` loop are going through it */
    int64_t deadline;        /* until when inner guards wait for it; 0 if none has yet */
    int64_t refused_at;      /* when it last had to put off copying its lists */
    int64_t copying;         /* the time that all its visits would take to copy their lists */
    struct OlGuard *awaited; /* while it is waiting */
} OlGuard;

extern PyTypeObject ol_guard_type, ol_iterator_type;

typedef enum {
    OL_VISIT_RAISED = -1,
    OL_VISIT_HOST,
    OL_VISIT_DONE,
    OL_VISIT_BROKE, /* done, by a break; only in an outcome */
} OlVisit;

/* guard.c */

/* The host owns it. NULL with an exception. */
OlGuard *ol_guard_new(OlHost *host, OlSource *source, const OlGuardSite *site, bool requested);
/* The guard that is a code object's constant, or NULL if that is something else. */
OlGuard *ol_code_guard(PyCodeObject *code, Py_ssize_t constant);
/* A visit at which the countdown has run out. The cursor is for a `for` loop, else NULL. */
OlVisit ol_guard_wake(OlGuard *guard, PyObject **cursor);
void ol_guard_retire(OlGuard *guard);

/* heat.c */

/* Sets a guard to count from nothing, unless it is one that is always hot. */
void ol_guard_start_counting(OlGuard *guard);
/* Whether the guard is hot now. If not, its countdown has been set. */
bool ol_guard_warm(OlGuard *guard, const OlFrame *frame);

/* Whether CPython would be done before a call to the device could be made. */
bool ol_guard_is_too_light(const OlGuard *guard, const OlFrame *frame);

/* About how many nanoseconds the inputs' lists take to go to the device and back; 0 if few. */
int64_t ol_copying_time(const OlPyTranslation *translation, const OlFrame *frame);
/* Whether that much may be risked now. If not, the guard's countdown has been set. */
bool ol_guard_may_copy(OlGuard *guard, const OlFrame *frame, int64_t nanoseconds);

/* offer.c */

typedef struct {
    PyObject *result; /* what the device returned, as a new reference; or NULL */
    uint32_t rest;    /* visits to leave to the host */
    OlVisit visit;
} OlOutcome;

/* Runs a unit on the frame's variables, and brings those up to date. */
OlOutcome ol_offer(const OlOffload *offload, PyThreadState *thread, const OlFrame *frame);

/* iterator.c */

/* What a guard's `for` loop goes through instead: a new reference, or NULL with an exception. */
PyObject *ol_guard_iterate(PyObject *guard, PyObject *iterable);

#endif

/* One run of one version, as a transaction: the host sees only checkpoints and the result. */
#ifndef OL_OFFLOAD_ATTEMPT_H
#define OL_OFFLOAD_ATTEMPT_H

#include "offload/record.h"
#include "offload/version.h"

/* What all the calls of a unit share. */
typedef struct {
    OlRecord *record;
    const OlModule *module;
    const OlFunction *function;
    uint32_t parameter_count, argument_count;
    uint64_t *reads; /* the parameters whose incoming values matter */
} OlTask;

typedef struct {
    uint32_t accepted; /* the arguments fit the version */
    OlReason reason;   /* NONE if it returned, and the call has its result */
    uint32_t site;     /* of a decline */
    uint64_t work;     /* in fuel */
    uint64_t moved;    /* items and limbs copied */
} OlAttempt;

/* Brings the call's state up to date, unless a poll abandons the run. */
OlAttempt ol_attempt(const OlTask *task, OlVersion *version, const OlValue *arguments,
                     OlCall *call);
/* The same, compared with as much of the reference's run as a slice of time covers. */
OlAttempt ol_attempt_checked(const OlTask *task, OlVersion *version, const OlValue *arguments,
                             OlCall *call, int64_t slice);

/* The arguments that go on from the call's state, or NULL if memory runs out. */
OlValue *ol_resumed_arguments(const OlTask *task, const OlCall *call);
void ol_resumed_arguments_free(const OlTask *task, OlValue *arguments);

#endif

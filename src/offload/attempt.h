/* One run of one version, as a transaction: the host sees only checkpoints and the result. */
#ifndef OL_OFFLOAD_ATTEMPT_H
#define OL_OFFLOAD_ATTEMPT_H

#include "offload/record.h"
#include "offload/version.h"

typedef struct {
    bool accepted; /* the arguments fit the version */
    bool ran;
    OlReason reason; /* NONE if it returned, and the call has its result */
    uint32_t site;   /* of a decline */
    uint64_t work;   /* in fuel */
    uint64_t moved;  /* items and limbs copied */
} OlAttempt;

/* Brings the call's state up to date, unless a poll abandons the run. */
OlAttempt ol_attempt(OlRecord *record, const OlVersion *version, uint32_t parameter_count,
                     const OlValue *arguments, OlCall *call);

#endif

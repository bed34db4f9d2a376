/* The steps of an attempt, which a checked one takes on both the reference and the device. */
#ifndef OL_OFFLOAD_RUNNING_H
#define OL_OFFLOAD_RUNNING_H

#include "offload/attempt.h"
#include "region/evaluate.h"

typedef struct {
    OlRun run; /* its context is this */
    OlRuntime *runtime;
    OlSpareMemory *spare;
    const OlTask *task;
    OlVersion *version;
    const OlValue *arguments;
    OlCall *call;
    OlTransfer transfer;
    OlStop stop;
    OlReason abandoned;
    bool on_reference;
    bool withheld; /* the host is served at a poll, but sees nothing of the run */
    bool spoilt;   /* by a mismatch, so its memory is not used again */
    bool pausing, replaying;
    uint64_t *budget; /* the port, if the run can be paused */
    uint64_t passed;  /* checkpoints, as of when the budget was taken away */
    uint64_t polls, waiting_polls;
    uint64_t work; /* all the fuel given, less what was left each time */
    int64_t since;
} OlRunning;

/* False if no memory can be mapped. It is set up to run on the device. */
bool ol_running_open(OlRunning *running, const OlTask *task, OlVersion *version,
                     const OlValue *arguments, OlCall *call);
void ol_running_close(OlRunning *running);

/* Puts the arguments in place. If it gives false there is nothing to run, and the attempt says why.
 * The budget is how many checkpoints a run with lists may pass. */
bool ol_running_load(OlRunning *running, uint64_t budget, OlAttempt *attempt);
/* Loading gives the run the usual fuel and poll, which may be changed before this. */
void ol_running_run(OlRunning *running);
/* Once it has stopped: gives the host the result, or the last state that it can go on from. */
OlAttempt ol_running_conclude(OlRunning *running);

/* Brings a state and the host's lists up to date: all of them, or none if memory runs out. */
bool ol_running_publish(OlRunning *running, OlValue *state);

/* The usual poll, and the way for another to give fuel. */
int64_t ol_running_poll(void *context);
enum { OL_FULL_TANK };
int64_t ol_running_refuel(OlRunning *running, int64_t fuel);

/* In a poll of a run without lists: checks a stretch from its last checkpoint, on the side, and
 * leaves the run as it is. False after a mismatch. */
bool ol_check_midway(OlRunning *running, int64_t slice);

#endif

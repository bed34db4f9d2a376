/* One version's code for every stage from the reference to the native device. */
#ifndef OL_DIFFTEST_STAGES_H
#define OL_DIFFTEST_STAGES_H

#include "difftest/subject.h"
#include "offload/version.h"
#include "region/evaluate.h"

/* Set the first three members and zero the rest. */
typedef struct {
    OlArena *arena;
    const OlVersion *base; /* compiled as far as its optimised region */
    const OlTamper *tamper;
    OlVersion *versions[OL_DIFF_STAGE_COUNT];
} OlStages;

/* Compiles for a stage, if that is still to do. The native device comes after the simulator. */
bool ol_stages_prepare(OlStages *stages, OlDiffStage stage, OlError *error);

/* A run on a prepared stage. */
typedef struct {
    OlRun run; /* its context is this */
    OlTransfer transfer;
    const OlStages *stages;
    uint64_t checkpoints; /* to pass before a pause; 0 for no limit */
    /* A big service is charged for at its worst, so the fuel is renewed for up to so many. */
    int64_t refills, services, tank;
    OlLaneCounts *counts;
    OlEvidence evidence; /* from the evaluator */
    OlWatcher *watcher;  /* of the evaluator */
    void *context;       /* for that, and for a poll */
} OlStageRun;

OlStageRun ol_stage_run_new(const OlStages *stages, OlMemory *memory, int64_t fuel);
/* False if the version does not accept the arguments. Either way the transfer must be ended. */
bool ol_stage_load(OlStageRun *run, const OlValue *arguments);
OlStop ol_stage_run(OlStageRun *run, OlDiffStage stage);

#endif

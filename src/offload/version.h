/* One compilation of a unit: the way from bytecode through every stage to a device's code. */
#ifndef OL_OFFLOAD_VERSION_H
#define OL_OFFLOAD_VERSION_H

#include "backend_svp64/sim.h"
#include "lanes/model.h"
#include "lanes/passes.h"
#include "native/native.h"
#include "offload/profile.h"
#include "offload/runtime.h"
#include "offload/sampling.h"
#include "offload/signature.h"
#include "offload/tamper.h"
#include "offload/transfer.h"
#include "region/probes.h"

typedef struct {
    const OlProfile *profile;
    const OlValue *arguments;
    const OlSignature *earlier; /* one with the arguments' kinds, or NULL */
    OlDevice device;            /* compile as far as it needs */
    unsigned lane_bits;         /* for the lane model alone; 0 means 64 */
    bool probed;                /* so that its runs can be checked */
    const OlTamper *tamper;     /* or NULL */
    FILE *kinds_out;
    OlLaneOptions lane_options;
} OlVersionRequest;

typedef struct {
    OlArena arena, back_end; /* the second is let go once there is native code */
    OlDevice device;
    OlSignature signature;
    OlLowered lowered; /* its region is the reference */
    OlPlan plan;
    OlProbe *probes; /* by number, or NULL */
    const OlRegion *optimised;
    OlLaneProgram *lanes;
    const OlImage *image;
    const OlSimProgram *simulated;
    OlNativeCode *native;
    int64_t image_time; /* from the reference region to the device's input, in nanoseconds */
    uint64_t returns, overflows;
    OlSampling sampling;
} OlVersion;

/* NULL and an error if a stage failed. Code that must stay on the host gives a version with a
 * refusal, which cannot be run. */
OlVersion *ol_version_compile(const OlVersionRequest *request, OlError *error);
/* Its last stages short of native code, from the optimised region on. */
void ol_version_lower(OlArena *arena, OlVersion *version, const OlVersionRequest *request);
void ol_version_free(OlVersion *version);
/* The lane model adds to the counts, which may be NULL. */
OlStop ol_version_run(const OlVersion *version, OlRun *run, OlLaneCounts *counts);

#endif

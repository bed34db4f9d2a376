/* Runs a region on each device, for tests of what lies between regions and devices. */
#ifndef OL_TESTS_DEVICES_H
#define OL_TESTS_DEVICES_H

#include "backend_svp64/sim.h"
#include "lanes/big/methods.h"
#include "lanes/model.h"
#include "native/native.h"
#include "region/region.h"

/* The lane model comes first, at each word width. */
typedef enum { MODEL_8, MODEL_16, MODEL_32, MODEL_64, SIMULATOR, NATIVE, DEVICE_COUNT } DeviceKind;

typedef struct {
    DeviceKind kind;
    OlLaneProgram *program;
    OlSimProgram *simulated;
    OlNativeCode *native;
    OlMemory *memory; /* of the run in hand */
    /* Runs add to these. */
    OlLaneCounts counts;
    OlSimWatch watch;
    unsigned services;
} Device;

/* Lowers, verifies, optimises and compiles. The device lives in the arena; NULL has the error. */
Device *device_for(OlArena *arena, const OlRegion *region, DeviceKind kind, OlError *error);
Device *device_with(OlArena *arena, const OlRegion *region, DeviceKind kind,
                    const OlBigThresholds *thresholds, OlError *error);
OlStop device_run(Device *device, OlMemory *memory);

#endif

/* What the library shares with the translator, a plugin that holds LLVM, and with its output. */
#ifndef OL_NATIVE_PLUGIN_H
#define OL_NATIVE_PLUGIN_H

#include "backend_svp64/sim.h"
#include "native/level.h"

#define OL_PLUGIN_FILE "offlane-llvm.so"
#define OL_PLUGIN_ENTRY "ol_translate"

struct OlNativeContext;

/* Does a stream, given the fields that it uses; the other arguments may be anything. */
enum { OL_KERNEL_ARGUMENTS = 7 };
typedef uint64_t OlKernel(struct OlNativeContext *, uint64_t, uint64_t, uint64_t, uint64_t,
                          uint64_t, uint64_t);

/* Translated functions are passed this, and reach nothing outside the device's memory but by it. */
typedef struct OlNativeContext {
    void *host_pointer; /* the host's stack pointer while translated code runs */
    uint64_t fuel;      /* up to date only outside translated code */
    /* Ends the run from any depth. The first word is an OlStop. */
    void (*stop)(struct OlNativeContext *, uint64_t stop, uint64_t fuel);
    /* Does an `sc`. Takes the context on the stack, and keeps every register but the flags. */
    void (*system_call)(void);
    uint64_t number, argument; /* of the `sc` */
    uint8_t *bytes;
    uint64_t size;
    uint8_t *stack_limit; /* a function that makes calls must start above it */
    OlRun *run;
    OlKernel *const *kernels; /* by OlStreamKind; they find the fuel up to date */
    OlHostLevel level;
    struct OlReductions *reductions;
} OlNativeContext;

/* Bounds the time that LLVM may take, and the size of a host frame. */
enum { OL_NATIVE_MAX_ELEMENTS = 1 << 18, OL_NATIVE_STACK_SLACK = 1 << 23 };

/* A translated image. */
typedef void OlImageEntry(OlNativeContext *context, uint64_t r1);
/* A translated block. Returns how many instructions it ran, and leaves state->pc at the next. */
typedef uint64_t OlBlockEntry(OlSvState *state);

typedef struct {
    const OlImage *image;
    /* If not NULL, only the block at state->pc is wanted, for its VL and MAXVL and this space. */
    const OlSvState *state;
    const OlSvSpace *space;
    FILE *listing; /* if not NULL, gets the IR, and no code is made */
} OlTranslationRequest;

typedef struct {
    void *mapping; /* for munmap; NULL if the block's first instruction has no static shape */
    size_t size;
    void *entry;
    uint32_t instructions; /* of a block */
} OlTranslation;

typedef bool OlTranslate(const OlTranslationRequest *request, OlTranslation *translation,
                         OlError *error);
OlTranslate ol_translate; /* the plugin's entry */

/* Loads the plugin if need be, and calls it. */
bool ol_plugin_translate(const OlTranslationRequest *request, OlTranslation *translation,
                         OlError *error);
void ol_translation_free(OlTranslation *translation);

#endif

/* Lane IR to an SVP64 image. docs/svp64-abi.md describes the code that comes out. */
#ifndef OL_BACKEND_SVP64_COMPILE_H
#define OL_BACKEND_SVP64_COMPILE_H

#include "backend_svp64/image.h"
#include "lanes/ir.h"

/* Zeroed, these are the defaults. */
typedef struct {
    /* If not 0, only this many registers of each file keep a value from one instruction to the
     * next, which forces spills. */
    unsigned register_limit;
    bool check; /* runs the allocation checker, as OL_DEBUG builds always do */
} OlSvp64Options;

/* The program is valid and has 64-bit words. The image lives in the arena. */
OlImage *ol_svp64_compile(OlArena *arena, const OlLaneProgram *program, OlSvp64Options options);

#endif

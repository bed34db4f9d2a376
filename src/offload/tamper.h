/* The way for tests to put faults into compiled code, and so to show that the checkers find them.
 */
#ifndef OL_OFFLOAD_TAMPER_H
#define OL_OFFLOAD_TAMPER_H

#include "backend_svp64/image.h"
#include "lanes/ir.h"
#include "region/region.h"

/* Each is given a stage's finished work to change, and may be NULL. The reference is never given.
 */
typedef struct OlTamper {
    void (*region)(void *context, OlArena *arena, OlRegion *optimised);
    void (*lanes)(void *context, OlArena *arena, OlLaneProgram *program);
    void (*image)(void *context, OlArena *arena, OlImage *image);
    void *context;
} OlTamper;

#endif

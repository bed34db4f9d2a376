/* The native device: an SVP64 image translated to host code by LLVM. See docs/native.md. */
#ifndef OL_NATIVE_NATIVE_H
#define OL_NATIVE_NATIVE_H

#include "backend_svp64/sim.h"

#include <stdio.h>

typedef struct OlNativeCode OlNativeCode;

/* The image must keep to docs/svp64-abi.md; one that plainly does not is OL_ERROR_INPUT.
 * The first call loads LLVM; if that fails, the error is OL_ERROR_SYSTEM and says what to do.
 * The result keeps nothing of the image, and may run on several threads, each with its memory. */
OlNativeCode *ol_native_compile(const OlImage *image, OlError *error);
void ol_native_free(OlNativeCode *code);

/* Loads the constants, sets the fixed registers and calls the image's first symbol. */
OlStop ol_native_run(const OlNativeCode *code, OlRun *run);

/* Writes the LLVM IR that ol_native_compile would compile. */
bool ol_native_print(FILE *out, const OlImage *image, OlError *error);

/* Any code at all can run a block at a time, on the simulator's state. With this as its watch, a
 * run of the image on the simulator executes only the instructions that have no static shape, and
 * the rest run natively. It serves one space; if translation fails, the arena is unwound. */
OlSimWatch ol_native_watch(OlArena *arena, const OlImage *image);

#endif

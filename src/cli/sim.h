/* What the two forms of `offlane sim` share: a device for bare code, and registers by name. */
#ifndef OL_CLI_SIM_H
#define OL_CLI_SIM_H

#include "backend_svp64/sim.h"

typedef struct {
    bool native, trace;
    uint64_t fuel; /* in instructions */
} OlSimOptions;

/* An image made ready on the chosen device. It lasts as long as its arena. */
typedef struct {
    const OlSimProgram *program;
    uint64_t fuel; /* what is left */
    OlSimWatch watch;
} OlBareCode;

OlBareCode ol_bare_load(OlArena *arena, const OlImage *image, const OlSimOptions *options);
OlStop ol_bare_run(OlBareCode *code, OlSvState *state, const OlSvSpace *space);
const char *ol_stop_text(OlStopKind kind);

/* Sets a register of the file "r", "f" or "cr", whose number is given as text, or else the one
 * called ca, ov, so, ctr, vl or maxvl. Gives NULL, or what is wrong. */
const char *ol_set_register(OlSvState *state, const char *name, const char *number, uint64_t value);

/* `offlane sim --cases`; gives the exit status. */
int ol_run_cases(const char *path, const OlSimOptions *options);

#endif

/* The SVP64 simulator: the reference for what an instruction does. */
#ifndef OL_BACKEND_SVP64_SIM_H
#define OL_BACKEND_SVP64_SIM_H

#include "backend_svp64/image.h"
#include "backend_svp64/isa.h"

/* A zeroed state is a machine after reset. FPSCR is not kept: rounding is always to nearest. */
typedef struct {
    uint64_t gpr[OL_SV_REGISTERS];
    uint64_t fpr[OL_SV_REGISTERS]; /* raw doubles */
    uint8_t cr[OL_SV_REGISTERS];   /* OL_CR_LT and the rest */
    uint64_t lr, ctr;
    uint64_t pc; /* in bytes from the first word of code; after a trap, the guilty instruction */
    uint8_t ca, ov, so, ca32, ov32;
    uint8_t vl, maxvl;
} OlSvState;

/* Memory as instructions see it: addresses from readable (or writable) up to size index bytes. */
typedef struct {
    uint8_t *bytes;
    uint64_t readable, writable, size;
    /* If not NULL, finds any other byte; it gives NULL for one that does not exist. */
    uint8_t *(*find_byte)(void *context, uint64_t address);
    void *context;
    uint64_t stack_limit; /* 0 where r1 is like any other register */
} OlSvSpace;

/* What to report of a run. Counts are added to. */
typedef struct {
    FILE *trace; /* if not NULL, gets each instruction and the registers that it changed */
    uint64_t instructions;
    uint64_t elements; /* operations performed: one for a scalar instruction */
    /* If not NULL, may run up to budget instructions from state->pc in the simulator's place, and
     * gives their number. They are neither traced nor counted as elements. */
    uint64_t (*shortcut)(void *context, OlSvState *state, const OlSvSpace *space, uint64_t budget);
    void *context;
} OlSimWatch;

typedef struct OlSimProgram OlSimProgram;

/* Decodes once, for any number of runs. The image must outlive the program. */
OlSimProgram *ol_sim_load(OlArena *arena, const OlImage *image);

/* Calls the image's first symbol, as image.h lays down. The watch may be NULL. A store through r1,
 * or a call, with r1 below OL_STACK_LIMIT is OL_STOP_STACK. */
OlStop ol_sim_run(const OlSimProgram *program, OlRun *run, OlSimWatch *watch);

/* Runs bare code from state->pc, with no convention: falling off the end is OL_STOP_RETURNED, `sc`
 * is illegal, and needing more than budget instructions is OL_STOP_OUT_OF_FUEL. */
OlStop ol_sim_run_raw(const OlSimProgram *program, OlSvState *state, const OlSvSpace *space,
                      uint64_t budget, OlSimWatch *watch);

/* Does an `sc`, which may change the fuel. Gives OL_STOP_RETURNED if the run goes on. */
OlStop ol_sim_serve(OlRun *run, uint64_t number, uint64_t argument, uint64_t *fuel);

/* Executes one instruction and moves state->pc on. Gives OL_STOP_RETURNED, or the trap. */
OlStopKind ol_sim_step(const OlSvInsn *insn, OlSvState *state, const OlSvSpace *space);

/* The parts of ol_sim_run, for a call made of bare runs on any device. Entering loads the constants
 * and sets the fixed registers and pc. LR is the end of the code, so falling off it returns too. */
void ol_sim_enter(const OlImage *image, OlRun *run, OlSvState *state);
OlSvSpace ol_sim_space(const OlMemory *memory);
/* Answers the `sc` that a bare run stopped at, if it did, and tells whether to carry on. */
bool ol_sim_resume(const OlImage *image, OlRun *run, OlSvState *state, OlStop *stop);

/* Writes the separator and name=value for each register that differs. */
void ol_sv_print_changes(FILE *out, const char *separator, const OlSvState *before,
                         const OlSvState *after);

#endif

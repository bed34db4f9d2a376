/* A round of inputs for a user's function or a random program, and how a failing one shrinks. */
#ifndef OL_DIFFTEST_SPECIMEN_H
#define OL_DIFFTEST_SPECIMEN_H

#include "difftest/examine.h"
#include "difftest/program.h"

typedef struct {
    OlRound round;      /* with a program, it has no source, and inputs for every variable */
    OlProgram *program; /* or NULL */
} OlSpecimen;

OlRound ol_specimen_round(OlArena *arena, const OlSpecimen *specimen);
/* Makes the program and the inputs as small as it can while the same stage disagrees. */
void ol_specimen_shrink(OlArena *arena, OlSpecimen *specimen, OlFinding finding);

#endif

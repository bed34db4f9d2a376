/* The passes over lane IR. */
#ifndef OL_LANES_PASSES_H
#define OL_LANES_PASSES_H

#include "lanes/ir.h"

#include <stdio.h>

/* Each list holds names of passes, or `all`, between commas; NULL names none. */
typedef struct {
    const char *disabled;
    const char *dumped; /* the program is printed to dump after each of these */
    FILE *dump;
} OlLaneOptions;

/* Optimises in place. options may be NULL; an unknown name in it unwinds with OL_ERROR_INPUT. */
void ol_lanes_optimise(OlArena *arena, OlLaneProgram *program, const OlLaneOptions *options);

#endif

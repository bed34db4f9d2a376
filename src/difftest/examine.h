/* Takes one function, on a round of inputs, through every stage. */
#ifndef OL_DIFFTEST_EXAMINE_H
#define OL_DIFFTEST_EXAMINE_H

#include "difftest/diff.h"
#include "difftest/values.h"

/* Its versions are made as the runtime would make them, so each input depends on those before. */
typedef struct {
    const OlDiffOptions *options;
    const char *source; /* NULL for a function of the host's own program */
    const char *name;
    bool is_python;
    bool checked;      /* whether it is compiled for checking at run time */
    bool locates;      /* whether a finding is to name its cell */
    OlValueVec inputs; /* a tuple of arguments each */
} OlRound;

typedef struct {
    OlDiffStage stage, oracle; /* the first to disagree, or HOST if none did; and with which */
    uint32_t input;
    const char *found, *expected;
    const char *cell; /* or NULL */
} OlFinding;

/* Adds to the tally. It unwinds the arena if the function cannot be loaded. */
OlFinding ol_examine(OlArena *arena, const OlRound *round, OlDiffTally *tally);

#endif

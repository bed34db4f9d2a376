/* Where words would like to be, relative to one another, so that they need no moving later. */
#ifndef OL_BACKEND_SVP64_AFFINITY_H
#define OL_BACKEND_SVP64_AFFINITY_H

#include "backend_svp64/machine.h"

/* A stretch of registers that several words hope to share, side by side or one after another. */
typedef struct {
    OlRegisterSet starts; /* where the stretch had best begin, for the instructions that use it */
    int low, high;        /* the offsets that it covers; high is excluded */
    uint32_t until;       /* the last step that gains from it */
    int origin;           /* the register of offset 0, once the allocator has placed it */
    bool placed;
} OlGroup;

typedef struct {
    uint32_t group; /* 0 for no wish */
    int offset;
} OlWish;

typedef struct {
    OL_VEC(OlGroup) groups;
    OlWish *wishes; /* by word */
    /* By block, for a loop's head, then by parameter word: the wish given to its next value. */
    OlWish **next_turn;
} OlAffinity;

OlAffinity ol_find_affinity(const OlMachine *machine);

#endif

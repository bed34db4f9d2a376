/* The blocks of a bytecode function, and which registers matter at each. */
#ifndef OL_REGION_FLOW_H
#define OL_REGION_FLOW_H

#include "host/bytecode.h"
#include "support/graph.h"

/* Liveness takes blocks times registers, so regions have a lower limit than bytecode has. */
enum { OL_MAX_REGION_CODE = 1 << 15 };

typedef struct {
    uint32_t start, end; /* instructions */
    OlIndexVec live;     /* registers whose value on entry may be read */
    uint64_t *assigned;  /* for the head of a loop: registers that the loop writes; else NULL */
} OlFlowBlock;

typedef struct {
    OL_VEC(OlFlowBlock) blocks;
    uint32_t *block_at; /* by instruction */
    OlGraph *graph;
    uint64_t *assigned; /* registers that the function writes */
} OlFlow;

/* If it publishes, `checkpoint` and `leave` count as reading every parameter. */
OlFlow *ol_flow_new(OlArena *arena, const OlFunction *function, bool publishes);
bool ol_function_publishes(const OlFunction *function);

#endif

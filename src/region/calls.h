/* The call graph below a region's entry, and which calls to inline. */
#ifndef OL_REGION_CALLS_H
#define OL_REGION_CALLS_H

#include "host/vm.h"

typedef struct {
    bool recursive;   /* may call itself, directly or not */
    bool needs_depth; /* may reach a recursive function, so it is told how deep it may go */
    bool inlined;
} OlCallee;

typedef struct {
    OlCallee *functions;
    uint32_t reached; /* how many there are, which bounds the nesting of calls without recursion */
} OlCallGraph;

OlCallGraph ol_call_graph(OlArena *arena, const OlModule *module, uint32_t entry,
                          OlObserved *const *observed);

#endif

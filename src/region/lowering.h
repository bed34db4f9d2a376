/* What the two halves of lowering share: lower.c has the region's entry and calls, and body.c walks
 * one bytecode function. */
#ifndef OL_REGION_LOWERING_H
#define OL_REGION_LOWERING_H

#include "region/calls.h"
#include "region/datum.h"
#include "region/flow.h"
#include "region/lower.h"

/* One copy of a bytecode function in the region. It outlives a round, and carries the kinds that
 * its loops are known to need into the next. */
typedef struct OlInstance {
    uint32_t function;
    const OlFlow *flow;
    bool publishes;
    const OlKind ***kinds;       /* by block and live register; NULL if never reached */
    struct OlInstance **inlined; /* by call instruction */
} OlInstance;

typedef struct OlLowering OlLowering;

/* The region function that is being written. */
typedef struct {
    OlLowering *lowering;
    const OlModule *module;
    OlEmitter emitter;
    OlDatum *constants, *globals; /* made on first use */
    uint32_t depth;               /* the value that says how much deeper recursion may go */
    bool grown;                   /* a loop needs wider kinds than this round gave it */
    bool repeats;                 /* a loop with a checkpoint at its head can go round */
} OlWriter;

/* Lowers an instance from the present block on. Each return is added to the join. */
void ol_lower_body(OlWriter *writer, OlInstance *instance, const OlDatum *arguments,
                   OlJoin *returns);

/* The kind of the lists that an instruction makes. */
const OlKind *ol_lower_list_kind(OlWriter *writer, uint32_t function, uint32_t at);
OlDatum ol_lower_global(OlWriter *writer, uint32_t global);
OlDatum ol_lower_call(OlWriter *writer, uint32_t callee, OlInstance **inlined,
                      const OlDatum *arguments);
void ol_lower_publish(OlWriter *writer, const OlDatum *parameters);
/* Follows the publishing at a checkpoint. */
void ol_lower_pause(OlWriter *writer);

#endif

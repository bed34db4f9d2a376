/* From bytecode to a region: the kind pass, discovery and lowering. */
#ifndef OL_REGION_LOWER_H
#define OL_REGION_LOWER_H

#include "host/vm.h"
#include "region/emit.h"
#include "region/kind.h"

/* What a version assumes of its arguments: the parameters, then the module's globals. */
typedef struct {
    uint32_t count;
    unsigned wide_limbs; /* longer integers are big */
    const OlKind **kinds;
    OL_VEC(const OlRange *)
    ranges;                /* one for each leaf of each, in order; NULL for a float or a list */
    unsigned list_changes; /* what the kinds of its lists count in */
} OlSignature;

/* One value's leaves, in consecutive ports. There is no kind if the region never writes them. */
typedef struct {
    const OlKind *kind;
    uint32_t port;
} OlPortGroup;

/* The signature's leaves take the first ports. */
typedef struct {
    OlRefusal refusal; /* if it has a reason, there is no region */
    OlRegion *region;  /* without ranges as yet */
    OlPortGroup result;
    OlPortGroup *state;  /* for each parameter, in a function that publishes them; else NULL */
    uint32_t depth_port; /* in: how deep recursion may go; OL_NONE if there is none */
    /* Only if lists are published: how many more checkpoints to pass before a PAUSE. Else OL_NONE.
     */
    uint32_t budget_port;
    uint32_t nesting; /* a bound on the depth of calls, recursion aside */
} OlLowered;

/* If kinds_out is set, the kinds at the start of each block are printed to it. */
OlLowered ol_region_lower(OlArena *arena, const OlModule *module, uint32_t function,
                          OlSignature *signature, OlObserved *const *observed, FILE *kinds_out);

#endif

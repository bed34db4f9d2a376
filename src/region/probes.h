/* Probes show a run in mid-course at no cost to its loops. A probe is a FUEL step with a number.
 * When fuel runs out there, a device leaves that number at OL_PROBE_BASE before it polls, and after
 * it the step's operands, each in the limbs of its slot's form. A big integer is its address. */
#ifndef OL_REGION_PROBES_H
#define OL_REGION_PROBES_H

#include "region/region.h"

enum { OL_PROBE_LIMBS = 32 }; /* for the operands of one */

typedef struct {
    uint32_t value;
    OlSlot slot;
} OlProbed;

typedef struct {
    uint32_t site;
    OL_VEC(OlProbed) values; /* the same in the reference as in the optimised region */
} OlProbe;

/* Numbers the FUEL steps from 1, before the region is optimised. Gives a table by number. */
OlProbe *ol_probes_number(OlArena *arena, OlRegion *reference);
/* Gives each the parameters of its block as operands, as far as they fit and have kept their
 * meaning, and enters them in the table. */
void ol_probes_place(OlArena *arena, OlProbe *probes, const OlRegion *reference,
                     OlRegion *optimised);

#endif

/* Values on their way between the host and a region's ports. */
#ifndef OL_OFFLOAD_PORTS_H
#define OL_OFFLOAD_PORTS_H

#include "region/lower.h"

/* A port, with what a call needs to know of it worked out beforehand. */
typedef struct {
    uint32_t offset;
    OlForm form;
    int64_t least; /* of the words that it accepts */
} OlPortPlan;

/* Assumes arguments of these kinds, as wide as these or as observed in their registers. If an
 * earlier signature has the same kinds, the new one accepts all that it does. */
OlReason ol_signature_of(OlArena *arena, OlSignature *signature, const OlValue *arguments,
                         uint32_t parameter_count, const OlObserved *observed,
                         const OlSignature *earlier);
bool ol_signature_has_kinds(const OlSignature *signature, const OlValue *arguments);

const OlPortPlan *ol_ports_plan(OlArena *arena, const OlRegion *region);
/* False if the signature does not accept the arguments. */
bool ol_ports_write(const OlSignature *signature, const OlPortPlan *plan, const OlValue *arguments,
                    uint64_t *ports);
/* False when memory runs out. The value is the caller's either way. */
bool ol_ports_read(OlPortGroup group, const OlPortPlan *plan, const uint64_t *ports,
                   OlValue *value);

#endif

/* Values on their way between the host and a device's memory. A list is copied in whole, and the
 * run works on the copy: the host's own changes only when the transfer is committed. */
#ifndef OL_OFFLOAD_TRANSFER_H
#define OL_OFFLOAD_TRANSFER_H

#include "region/lower.h"
#include "support/device.h"
#include "support/map.h"

/* A port or a list's field, with what a call needs to know of it worked out beforehand. */
typedef struct {
    uint32_t offset; /* in bytes */
    OlSlot slot;
    OlForm form;
    bool is_byte, is_big;
    int64_t least, most; /* of the words that it accepts */
} OlPlace;

typedef struct {
    const OlRegion *region;
    const OlPlace *ports;
    const OlPlace **fields; /* by class */
    bool uses_heap;
} OlPlan;

OlPlan ol_plan(OlArena *arena, const OlRegion *region);

/* A list on both sides. */
typedef struct {
    OlValue host, fresh; /* fresh is what the host's is to become, once it has been read */
    uint64_t address;
    const OlListKind *kind;
} OlMirror;

/* Set the first two members and zero the rest. */
typedef struct {
    const OlPlan *plan;
    OlMemory *memory;
    OlMirror *mirrors;
    size_t mirror_count, mirror_capacity, given_count;
    OlMap by_host, by_address; /* to a mirror's index, plus one */
    uint64_t moved;            /* items and limbs, as a measure of the cost */
    bool out_of_memory;
} OlTransfer;

/* False if the signature does not accept the arguments, or memory ran out. */
bool ol_transfer_in(OlTransfer *transfer, const OlSignature *signature, const OlValue *arguments);
/* These two give false when memory runs out. The value is the caller's either way. */
bool ol_transfer_out(OlTransfer *transfer, OlPortGroup group, OlValue *value);
bool ol_transfer_read_lists(OlTransfer *transfer);
/* Gives the host's lists what ol_transfer_read_lists found. It cannot fail. */
void ol_transfer_commit(OlTransfer *transfer);
/* Leaves it ready for another run. */
void ol_transfer_end(OlTransfer *transfer);

#endif

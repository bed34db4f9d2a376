/* Services: cells that a device asks the host to work out, because GMP or libm does them better.
 *
 * A request lies in the device's memory and describes itself. It is a run of 64-bit limbs: a
 * header, a status, the operands in order, then room for the result. */
#ifndef OL_LANES_SERVICE_H
#define OL_LANES_SERVICE_H

#include "region/cells.h"
#include "support/device.h"

/* The form of a big integer, which takes one limb: the address of its block. */
#define OL_BIG_FORM ((OlForm){0, true})

/* A float's form is one unsigned limb. A big result is a new block. */
typedef struct {
    OlCell cell;
    OlForm operands[OL_MAX_CELL_OPERANDS];
    OlForm result;
} OlService;

/* Places in a request, in limbs. The status is an OlReason: NONE, the cell's own, MEMORY, OVERFLOW
 * if the result does not fit its form, or COMPILER if the request makes no sense. */
enum { OL_SERVICE_HEADER, OL_SERVICE_STATUS, OL_SERVICE_OPERANDS };

static inline uint32_t ol_service_limbs(OlForm form)
{
    return form.limbs ? form.limbs : 1;
}

uint64_t ol_service_header(const OlService *service);
/* Answers in place, and touches nothing past room bytes but blocks of the heap. */
void ol_service_answer(OlMemory *memory, uint8_t *request, size_t room);

#endif

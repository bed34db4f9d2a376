/* Services: cells that a device asks the host to work out, because GMP or libm does them better.
 *
 * A request lies in the device's memory and describes itself. It is a run of 64-bit limbs: a
 * header, a status, the operands in order, then room for the result. */
#ifndef OL_LANES_SERVICE_H
#define OL_LANES_SERVICE_H

#include "region/cells.h"

/* A float's form is one unsigned limb. */
typedef struct {
    OlCell cell;
    OlForm operands[OL_MAX_CELL_OPERANDS];
    OlForm result;
} OlService;

/* Places in a request, in limbs. The status is an OlReason: NONE, the cell's own, OVERFLOW if the
 * result does not fit its form, or COMPILER if the request makes no sense. */
enum { OL_SERVICE_HEADER, OL_SERVICE_STATUS, OL_SERVICE_OPERANDS };

uint64_t ol_service_header(const OlService *service);
/* Answers in place, and touches nothing past room bytes. */
void ol_service_answer(uint8_t *request, size_t room);

#endif

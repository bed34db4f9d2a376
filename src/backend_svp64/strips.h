/* The strip-mined loop of each stream. It is the same words wherever it stands, so that a device
 * can know it for what it is. docs/svp64-abi.md lists the loops. */
#ifndef OL_BACKEND_SVP64_STRIPS_H
#define OL_BACKEND_SVP64_STRIPS_H

#include "backend_svp64/register_set.h"
#include "lanes/stream.h"

enum { OL_LONGEST_STRIP_CODE = 80 };

typedef struct {
    uint32_t words[OL_LONGEST_STRIP_CODE];
    uint32_t count;
} OlStripCode;

void ol_strip_code(OlStreamKind kind, OlStripCode *code);

/* Where a loop finds a field. It leaves its result where the carry was. */
static inline int ol_strip_register(OlStreamField field)
{
    return 3 + (int)field;
}

/* The allocatable registers that a loop may write. It also spoils r0, r12, CR0, CA and VL. */
static inline OlRegisterSet ol_strip_clobbers(void)
{
    return ol_set_range(3, 9) | ol_set_range(28, 4) | ol_set_range(96, 32);
}

#endif

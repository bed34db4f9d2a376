/* What one element of each instruction computes. The simulator fetches and stores around it. */
#ifndef OL_BACKEND_SVP64_SEMANTICS_H
#define OL_BACKEND_SVP64_SEMANTICS_H

#include "backend_svp64/sim.h"

typedef struct {
    OlSvState *state;
    const OlSvInsn *insn;
    int bits;        /* the width that the operation runs at */
    uint64_t second; /* set by the instructions that have a second result */
} OlSvElement;

/* Takes operands 1, 2 and 3 (a register's contents, zero-extended, or else the number written) and
 * gives the value of operand 0, whose bits past the width mean nothing. */
typedef uint64_t OlSvMeaning(OlSvElement *element, uint64_t a, uint64_t b, uint64_t c);

/* NULL for loads, stores, branches and `sc`. */
extern OlSvMeaning *const ol_sv_meanings[OL_SV_OP_COUNT];

static inline uint64_t ol_sv_truncate(uint64_t value, int bits)
{
    return value & UINT64_MAX >> (64 - bits);
}

static inline int64_t ol_sv_extend(uint64_t value, int bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline bool ol_sv_cr_bit(const OlSvState *state, uint64_t bit)
{
    return state->cr[bit / 4] & OL_CR_LT >> bit % 4;
}

#endif

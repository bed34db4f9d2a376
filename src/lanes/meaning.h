/* What each lane operation computes: the one definition that folding and the model share. */
#ifndef OL_LANES_MEANING_H
#define OL_LANES_MEANING_H

#include "lanes/ir.h"

typedef struct {
    OlLaneType type;
    uint64_t *words; /* one entry a word, zero-extended; a float's bits */
} OlLaneDatum;

bool ol_lane_holds(OlLaneCondition condition, unsigned bits, uint64_t a, uint64_t b);

/* Carries out a PURE or HALTS instruction, and gives false if it declines. The results must not
 * overlap the operands. */
bool ol_lane_compute(const OlLaneInstruction *instruction, unsigned word_bits,
                     const OlLaneDatum *operands, const OlLaneDatum *results);

/* Stands in for "any" value: never zero, small or equal to what a real machine tends to give. */
static inline uint64_t ol_lane_junk(uint64_t seed)
{
    return (seed * UINT64_C(0x9E3779B97F4A7C15) >> 7) | UINT64_C(0x4848484848484848);
}

#endif

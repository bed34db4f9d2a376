/* Sets of the registers of one file. */
#ifndef OL_BACKEND_SVP64_REGISTER_SET_H
#define OL_BACKEND_SVP64_REGISTER_SET_H

#include "backend_svp64/image.h"

/* Aligned as two words, so that records that hold one need no padding. */
typedef unsigned __int128 OlRegisterSet __attribute__((aligned(8)));

#define OL_ALL_REGISTERS (~(OlRegisterSet)0)

/* Loops over a set, lowest first. The set is evaluated once. */
#define OL_EACH_REGISTER(reg, set)                                           \
    for (OlRegisterSet left_##reg = (set); left_##reg; left_##reg = 0)       \
        for (int reg; left_##reg && (reg = ol_set_lowest(left_##reg), true); \
             left_##reg &= left_##reg - 1)

/* count is below 128. */
static inline OlRegisterSet ol_set_range(int first, int count)
{
    return (((OlRegisterSet)1 << (count & 127)) - 1) << first;
}

static inline OlRegisterSet ol_set_of(int reg)
{
    return (OlRegisterSet)1 << reg;
}

static inline bool ol_set_has(OlRegisterSet set, int reg)
{
    return set >> reg & 1;
}

/* These two take a set that is not empty. */
static inline int ol_set_lowest(OlRegisterSet set)
{
    return (uint64_t)set ? __builtin_ctzll((uint64_t)set) : 64 + __builtin_ctzll(set >> 64);
}

static inline int ol_set_highest(OlRegisterSet set)
{
    return set >> 64 ? 127 - __builtin_clzll(set >> 64) : 63 - __builtin_clzll((uint64_t)set);
}

/* The registers at which count consecutive members start. */
static inline OlRegisterSet ol_set_runs(OlRegisterSet set, int count)
{
    for (int have = 1; have < count;) {
        int more = OL_MIN(have, count - have);
        set &= set >> more;
        have += more;
    }
    return set;
}

/* Keeps only the preferred members, if there are any, and tells whether there were. */
static inline bool ol_set_prefer(OlRegisterSet *set, OlRegisterSet preferred)
{
    if (!(*set & preferred))
        return false;
    *set &= preferred;
    return true;
}

/* The registers that hold values. Neither file's register 0 is among them. */
static inline OlRegisterSet ol_allocatable(bool floating)
{
    if (floating)
        return ol_set_range(1, 31);
    return ~(ol_set_of(OL_REG_SCRATCH) | ol_set_of(OL_REG_STACK) | ol_set_of(OL_REG_CONSTANTS) |
             ol_set_of(OL_REG_SERVICE) | ol_set_of(OL_REG_PORTS) | ol_set_of(OL_REG_FUEL));
}

#endif

/* The state of lowering one function, as the routines for big integers and lists see it.
 *
 * A counted value is the address of a block, to which it owns a reference. A routine only borrows
 * its operands: once the step is lowered, those that died in it are released. */
#ifndef OL_LANES_LOWERING_H
#define OL_LANES_LOWERING_H

#include "lanes/big/blocks.h"
#include "lanes/divide.h"

typedef struct {
    OlNumber number;          /* the words of a counted value are its address */
    bool worked_out;          /* ahead of its step, by a division that gave both parts */
    const OlDivisor *divisor; /* of a RECIPROCAL, if it pays */
    uint32_t bits_used;       /* the most that a use looks at; of a divisor, the longest dividend */
    uint32_t uses;
    /* Of an exact product with one use. Should that use do the rows itself, these go unused. */
    const OlNumber *factors;
    const OlBlock *block; /* where such a product is made */
    const OlStep *step;   /* that defines it, or NULL for a parameter */
    bool counted;         /* a big integer or a list; a plan may add divisors */
    /* A plan sets this on a cell that its users work out: its step is skipped, and its operands
     * live, as theirs do, until the last of those users. They may be absorbed in turn. */
    bool absorbed;
} OlValueLowering;

/* What the functions of a region share. */
typedef struct {
    OL_VEC(uint64_t) constants; /* whole blocks, which each run first copies to the heap */
    uint32_t *list_releases;    /* by class: the number of a lane function, or 0 */
} OlProgramLowering;

typedef struct {
    OlLaneBuilder *b;
    const OlRegion *region;
    const OlRegionFunction *function;
    OlValueLowering *values;
    struct OlOwnership *ownership;
    OlProgramLowering *program;
    void *plan; /* belongs to ol_big_plan */
} OlLowering;

static inline OlSlot ol_lowering_slot(const OlLowering *l, uint32_t value)
{
    return l->function->values.items[value];
}

static inline void ol_lowering_define(const OlLowering *l, uint32_t value, OlLane lane)
{
    l->values[value].number = (OlNumber){lane, ol_lowering_slot(l, value).range};
}

/* Whether an AND with its members looks at only some low bits. */
static inline bool ol_range_is_mask(const OlRange *range)
{
    return !ol_range_is_signed(range) && !ol_range_is_big(range);
}

/* Whether a cell has a big operand or result. */
bool ol_cell_is_big(const OlRegionFunction *function, const OlStep *step);

/* A later step of the block that wants the other part of this division, or NULL. */
const OlStep *ol_division_partner(const OlLowering *l, const OlBlock *block, const OlStep *step);

/* An integer operand. It is a number if its range at the use is bounded, and else a block. */
typedef struct {
    OlNumber number; /* always has the range */
    OlLane block;    /* or OL_NONE */
    uint32_t value;
} OlInteger;

static inline bool ol_big_is_number(OlInteger x)
{
    return x.block == OL_NONE;
}

/* Takes an operand of the step in hand, or of a step that it has absorbed. */
OlInteger ol_big_operand(const OlLowering *l, const OlOperand *operand);

/* Its block, or else a view of the number. */
static inline OlLane ol_big_block(const OlLowering *l, OlInteger x, unsigned view)
{
    return ol_big_is_number(x) ? ol_block_view(l->b, x.number, view) : x.block;
}

/* Whether x has a block of its own, which nothing uses after the step in hand. */
bool ol_big_dies(const OlLowering *l, OlInteger x);
/* For ol_block_reuse: the block if x dies, else the constant 0. It is then released only if the
 * step's result is another block. The other operands may be the same block only if they are the
 * same value, as otherwise it has more references. */
OlLane ol_big_spare(const OlLowering *l, OlInteger x);

/* Give the step's result, as an exact block with a reference to pass on or as an exact number.
 * They check the limit, and convert to the form that the result's range asks for. */
void ol_big_give_block(const OlLowering *l, const OlStep *step, OlLane block);
void ol_big_give_number(const OlLowering *l, const OlStep *step, OlNumber exact);

/* x, which is not negative, as an index; most if it is more than that. */
OlLane ol_big_to_count(const OlLowering *l, OlInteger x, int64_t most);
/* An operand that is known to fit an index. */
OlLane ol_big_to_index(const OlLowering *l, const OlOperand *operand);
/* x modulo the words of a bounded range. */
OlNumber ol_big_as(const OlLowering *l, OlInteger x, const OlRange *range);

/* Asks the host for a cell of blocks, which may be views, and gives a new block. It declines at the
 * site as the cell does. The fuel is the caller's to spend. */
OlLane ol_big_serve(OlLaneBuilder *b, OlCell cell, uint32_t site, const OlLane *blocks);

/* Lowers a cell that has a big operand or result. */
typedef void OlBigRoutine(const OlLowering *l, const OlStep *step);

/* Any cell, by a service. */
OlBigRoutine ol_big_service;
/* sums.c */
OlBigRoutine ol_big_add, ol_big_narrow, ol_big_abs, ol_big_compare;
/* x + y, or x - y if the index subtracts is 1, in the spare if that will do. */
OlLane ol_block_add(OlLaneBuilder *b, OlLane x, OlLane y, OlLane subtracts, OlLane spare);
/* bits.c */
OlBigRoutine ol_big_bitwise, ol_big_shift, ol_big_bit_length, ol_big_bit_count;

#endif

/* Blocks of the heap in lane code, and the library of lane functions that programs share.
 *
 * Addresses, sizes and capacities are indices; the last two count 64-bit limbs at every word width.
 * A full heap declines with MEMORY, and a decline needs no cleaning up. */
#ifndef OL_LANES_BIG_BLOCKS_H
#define OL_LANES_BIG_BLOCKS_H

#include "lanes/number.h"
#include "region/blocks.h"

enum { OL_LIBRARY_MOST_VALUES = 10 };

/* A lane function that is added to a program when it is first called. It may call itself. */
typedef struct {
    const char *name;                 /* its address tells it from a function of the region */
    const char *parameters, *results; /* a letter each: i index, w word, f float */
    void (*build)(OlLaneBuilder *b, const OlLane *parameters); /* must return on every path */
} OlLibraryFunction;

/* Adds a function that takes and gives values by those letters. */
OlLaneBuilder *ol_library_begin(const OlLaneBuilder *caller, const OlLibraryFunction *function);
/* Gives the first result, or OL_NONE. */
OlLane ol_library_call(OlLaneBuilder *b, const OlLibraryFunction *function, const OlLane *arguments,
                       uint32_t count);
void ol_library_call_for_all(OlLaneBuilder *b, const OlLibraryFunction *function,
                             const OlLane *arguments, uint32_t count, OlLane *results);

/* The limb at a byte offset from an address, as an index. */
OlLane ol_block_read(OlLaneBuilder *b, OlLane address, uint32_t offset);
void ol_block_write(OlLaneBuilder *b, OlLane address, uint32_t offset, OlLane limb);
/* The address some limbs further on. */
OlLane ol_limbs_after(OlLaneBuilder *b, OlLane address, OlLane limbs);
/* The number of words in so many limbs. */
OlLane ol_limbs_in_words(OlLaneBuilder *b, OlLane limbs);

static inline OlLane ol_block_limbs(OlLaneBuilder *b, OlLane block)
{
    return ol_lane_binary_with(b, OL_LANE_ADD, block, OL_BLOCK_LIMBS);
}

/* Negative for a negative integer. */
static inline OlLane ol_block_size(OlLaneBuilder *b, OlLane block)
{
    return ol_block_read(b, block, OL_BLOCK_SIZE);
}

/* The absolute value of a size. */
OlLane ol_size_length(OlLaneBuilder *b, OlLane size);
/* length, negated if sign is negative. */
OlLane ol_size_signed(OlLaneBuilder *b, OlLane length, OlLane sign);

static inline OlLane ol_block_length(OlLaneBuilder *b, OlLane block)
{
    return ol_size_length(b, ol_block_size(b, block));
}

/* Limb number limb of a block of this length, or 0 above it; limb is below OL_SPARE_LIMBS. */
OlLane ol_block_low_limb(OlLaneBuilder *b, OlLane block, OlLane length, uint32_t limb);
OlLane ol_block_bit_length(OlLaneBuilder *b, OlLane block);
/* The index -1 if x is negative, else 0. */
OlLane ol_number_sign_index(OlLaneBuilder *b, OlNumber x);
/* The smaller of two indices, as unsigned numbers. */
OlLane ol_index_least(OlLaneBuilder *b, OlLane x, OlLane y);
void ol_require_memory(OlLaneBuilder *b, OlLaneTest test);

/* A block with one reference and room for at least so many limbs, for a result or for scratch. */
OlLane ol_block_new(OlLaneBuilder *b, OlLane capacity);
/* The spare block, untouched, if nothing else refers to it and it has the room but not far more;
 * else a new one.
 * A spare may be 0. It keeps its one reference, which passes to the result if it is chosen. */
OlLane ol_block_reuse(OlLaneBuilder *b, OlLane spare, OlLane capacity);
/* Sets the size from a length whose top limbs may be zero, and an index that gives the sign. */
void ol_block_normalise(OlLaneBuilder *b, OlLane block, OlLane length, OlLane sign);
/* OL_HEAP_NOTHING in place of 0. */
OlLane ol_block_or_nothing(OlLaneBuilder *b, OlLane block);
void ol_block_retain(OlLaneBuilder *b, OlLane block);
/* For a block that holds no references. It may be 0. */
void ol_block_release(OlLaneBuilder *b, OlLane block);
/* Spends the fuel for about so many limb operations. */
void ol_spend_fuel_on(OlLaneBuilder *b, OlLane limbs);

/* Puts a number in one of the OL_VIEW_COUNT views, and gives that block. It lasts until the view is
 * used again, and is never retained, released or offered as a spare. */
OlLane ol_block_view(OlLaneBuilder *b, OlNumber x, unsigned view);
/* A number in a block of its own, which is the spare if that will do. Here a spare is a block or
 * the constant 0. */
OlLane ol_block_from_number(OlLaneBuilder *b, OlNumber x, OlLane spare);
/* The integer in a block, modulo as many words as the range needs. */
OlNumber ol_block_to_number(OlLaneBuilder *b, OlLane block, const OlRange *range);
/* The integer in a block if it has one limb; else one with its sign and more than 64 bits. */
OlNumber ol_block_to_stand_in(OlLaneBuilder *b, OlLane block, bool is_signed);
/* Declines with code unless the integer in a block fits the form. */
void ol_block_require_form(OlLaneBuilder *b, OlLane block, OlForm form, uint32_t code);

#endif

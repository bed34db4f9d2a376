/* The layout of the heap, which the host and the device's code share. docs/memory.md explains it.
 * Everything is in 64-bit limbs at every word width, and offsets are in bytes. */
#ifndef OL_REGION_BLOCKS_H
#define OL_REGION_BLOCKS_H

#include "region/range.h"
#include "support/device.h"

enum {
    OL_BLOCK_REFERENCES = 0, /* in a free block, the next of its class */
    OL_BLOCK_CAPACITY = 8,   /* in limbs: 2 to the power of its class */
    OL_BLOCK_SIZE = 16,      /* limbs in use, the last not zero; negated for a negative integer */
    OL_BLOCK_LIMBS = 24,     /* the magnitude */
    /* A list keeps its elements in the limbs of a second block, so that it can grow. */
    OL_LIST_LENGTH = OL_BLOCK_SIZE,
    OL_LIST_ELEMENTS = OL_BLOCK_LIMBS, /* the address of that block, or 0 */
    OL_LIST_ROOM = OL_BLOCK_LIMBS + 8, /* its capacity in bytes */
};

enum { OL_LEAST_CAPACITY = 2, OL_BLOCK_CLASSES = 64 };

/* A view is a block of fixed address, in which a bounded operand poses as a big one. */
enum { OL_VIEW_COUNT = 6, OL_VIEW_BYTES = OL_BLOCK_LIMBS + 8 * (OL_MAX_LIMBS + 1) };

/* Left free at the end, so that a few limbs can be read from any block whatever its capacity. */
enum { OL_SPARE_LIMBS = 4 };

/* The start of the heap. */
enum {
    OL_HEAP_TOP = OL_HEAP_BASE,           /* where the next new block goes */
    OL_HEAP_END = OL_HEAP_TOP + 8,        /* which no block passes */
    OL_HEAP_CONSTANTS = OL_HEAP_END + 8,  /* the address of the program's constant blocks */
    OL_HEAP_FREE = OL_HEAP_CONSTANTS + 8, /* by class: the first free block, or 0 */
    /* The block that address 0 stands for in a port or a field: zero, or a list never used. */
    OL_HEAP_NOTHING = OL_HEAP_FREE + 8 * OL_BLOCK_CLASSES,
    OL_HEAP_VIEWS = OL_HEAP_NOTHING + OL_BLOCK_LIMBS + 8 * OL_LEAST_CAPACITY,
    OL_HEAP_BLOCKS = OL_HEAP_VIEWS + OL_VIEW_COUNT * OL_VIEW_BYTES,
};

#endif

/* The device's heap, which holds big integers and lists, as the host sees it.
 * Its layout is the same at every word width. Each run starts with an empty heap, into which the
 * host puts the arguments. An address is a device address, and 0 is none; as an
 * integer it reads as zero. */
#ifndef OL_REGION_HEAP_H
#define OL_REGION_HEAP_H

#include "region/region.h"
#include "support/device.h"

static inline bool ol_slot_is_counted(OlSlot slot)
{
    return slot.type == OL_TYPE_LIST || ol_range_is_big(slot.range);
}

/* Whether the region has any big integer or list, and so needs the heap started. */
bool ol_region_uses_heap(const OlRegion *region);
void ol_heap_start(OlMemory *memory);
/* After a run: gives pages back to the system if it used many. */
void ol_heap_finish(OlMemory *memory);

/* A new block has one reference, which is the caller's. These give 0 if the heap is full. */
uint64_t ol_heap_new_big(OlMemory *memory, mpz_srcptr integer);
/* The elements' bytes are zero. */
uint64_t ol_heap_new_list(OlMemory *memory, const OlListClass *class, uint64_t length);
void ol_heap_retain(OlMemory *memory, uint64_t address);
/* These two trust the heap. The address is of a counted slot, and may be 0. */
void ol_heap_release(OlMemory *memory, const OlRegion *region, OlSlot slot, uint64_t address);
/* False if the heap is full. The new elements' bytes are zero. */
bool ol_heap_resize_list(OlMemory *memory, const OlRegion *region, const OlListClass *class,
                         uint64_t address, uint64_t length);

/* These two check the block against the heap's bounds, and give NULL if it makes no sense. */
mpz_srcptr ol_heap_view_big(const OlMemory *memory, uint64_t address, mpz_ptr view);
uint8_t *ol_heap_view_list(const OlMemory *memory, const OlListClass *class, uint64_t address,
                           uint64_t *length);

/* Elements are packed. A field whose range lies in 0..255 takes one byte, and comes after the
 * others; any other takes the limbs of its slot's form, as a port does. */
uint32_t ol_list_stride(const OlListClass *class);
uint32_t ol_list_field_offset(const OlListClass *class, uint32_t field);
uint32_t ol_list_field_bytes(OlSlot field);

#endif

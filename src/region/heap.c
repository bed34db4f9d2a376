/* The host's side of the heap: the same allocator as the device's, over the same free lists.
 * A device may have written anything there, so what is read back is checked before it is followed.
 */
#include "region/heap.h"

#include "region/blocks.h"

#include <stdckdint.h>
#include <string.h>
#include <sys/mman.h>

/* So much of the heap stays resident between runs. */
enum { KEPT_BYTES = 16 << 20 };

static uint64_t *limb_at(const OlMemory *memory, uint64_t address)
{
    return (uint64_t *)(memory->bytes + address);
}

static bool any_is_counted(const OlSlot *slots, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (ol_slot_is_counted(slots[i]))
            return true;
    return false;
}

bool ol_region_uses_heap(const OlRegion *region)
{
    OL_EACH(port, region->ports)
        if (ol_slot_is_counted(port->slot))
            return true;
    OL_EACH(function, region->functions)
        if (any_is_counted((*function)->values.items, (*function)->values.count) ||
            any_is_counted((*function)->results.items, (*function)->results.count))
            return true;
    return false;
}

void ol_heap_start(OlMemory *memory)
{
    memset(limb_at(memory, OL_HEAP_BASE), 0, OL_HEAP_VIEWS - OL_HEAP_BASE);
    *limb_at(memory, OL_HEAP_TOP) = OL_HEAP_BLOCKS;
    *limb_at(memory, OL_HEAP_END) = memory->size - 8 * OL_SPARE_LIMBS;
    *limb_at(memory, OL_HEAP_NOTHING + OL_BLOCK_REFERENCES) = 2; /* so it is never a spare */
}

void ol_heap_finish(OlMemory *memory)
{
    uint64_t top = OL_MIN(*limb_at(memory, OL_HEAP_TOP), memory->size);
    uint64_t kept = OL_HEAP_BASE + KEPT_BYTES;
    if (top > kept)
        madvise(memory->bytes + kept, top - kept, MADV_DONTNEED);
}

/* Blocks */

static bool is_block(const OlMemory *memory, uint64_t address, uint64_t limbs)
{
    uint64_t last = memory->size - OL_BLOCK_LIMBS;
    return address >= OL_HEAP_NOTHING && address % 8 == 0 && address <= last &&
           limbs <= (last - address) / 8;
}

static uint64_t *free_list(const OlMemory *memory, uint64_t capacity)
{
    return limb_at(memory, OL_HEAP_FREE) + __builtin_ctzll(capacity);
}

static uint64_t new_block(OlMemory *memory, uint64_t limbs)
{
    uint64_t capacity = OL_LEAST_CAPACITY;
    while (capacity < limbs)
        capacity *= 2;
    uint64_t *first = free_list(memory, capacity), *top = limb_at(memory, OL_HEAP_TOP);
    uint64_t block = *first ? *first : *top;
    if (!is_block(memory, block, capacity + OL_SPARE_LIMBS))
        return 0;
    if (*first)
        *first = *limb_at(memory, block + OL_BLOCK_REFERENCES);
    else
        *top = block + OL_BLOCK_LIMBS + 8 * capacity;
    *limb_at(memory, block + OL_BLOCK_REFERENCES) = 1;
    *limb_at(memory, block + OL_BLOCK_CAPACITY) = capacity;
    return block;
}

static void free_block(OlMemory *memory, uint64_t block)
{
    if (!block)
        return;
    uint64_t *first = free_list(memory, *limb_at(memory, block + OL_BLOCK_CAPACITY));
    *limb_at(memory, block + OL_BLOCK_REFERENCES) = *first;
    *first = block;
}

void ol_heap_retain(OlMemory *memory, uint64_t address)
{
    if (address)
        ++*limb_at(memory, address + OL_BLOCK_REFERENCES);
}

/* Big integers */

uint64_t ol_heap_new_big(OlMemory *memory, mpz_srcptr integer)
{
    int64_t length = (int64_t)mpz_size(integer);
    uint64_t block = new_block(memory, length);
    if (block) {
        *limb_at(memory, block + OL_BLOCK_SIZE) = mpz_sgn(integer) * length;
        memcpy(limb_at(memory, block + OL_BLOCK_LIMBS), mpz_limbs_read(integer), 8 * length);
    }
    return block;
}

mpz_srcptr ol_heap_view_big(const OlMemory *memory, uint64_t address, mpz_ptr view)
{
    address = address ? address : OL_HEAP_NOTHING;
    if (!is_block(memory, address, 1))
        return NULL;
    int64_t size = (int64_t)*limb_at(memory, address + OL_BLOCK_SIZE);
    if (size < -INT32_MAX || size > INT32_MAX ||
        !is_block(memory, address, size < 0 ? -size : size))
        return NULL;
    return mpz_roinit_n(view, limb_at(memory, address + OL_BLOCK_LIMBS), size);
}

/* Lists */

uint32_t ol_list_field_bytes(OlSlot field)
{
    bool is_byte = field.range && !ol_range_is_signed(field.range) &&
                   mpz_cmp_ui(field.range->high, UINT8_MAX) <= 0;
    return is_byte ? 1 : 8 * ol_slot_form(field).limbs;
}

uint32_t ol_list_field_offset(const OlListClass *class, uint32_t field)
{
    bool is_byte = ol_list_field_bytes(class->fields.items[field]) == 1;
    uint32_t offset = 0;
    for (uint32_t i = 0; i < class->fields.count; i++) {
        uint32_t bytes = ol_list_field_bytes(class->fields.items[i]);
        if ((bytes == 1) == is_byte ? i < field : is_byte)
            offset += bytes;
    }
    return offset;
}

uint32_t ol_list_stride(const OlListClass *class)
{
    uint32_t bytes = 0, alignment = 1;
    OL_EACH(field, class->fields) {
        bytes += ol_list_field_bytes(*field);
        if (ol_list_field_bytes(*field) > 1)
            alignment = 8;
    }
    return (bytes + alignment - 1) / alignment * alignment;
}

static uint8_t *elements_of(const OlMemory *memory, uint64_t list)
{
    return memory->bytes + *limb_at(memory, list + OL_LIST_ELEMENTS) + OL_BLOCK_LIMBS;
}

static bool lengthen(OlMemory *memory, uint64_t list, uint64_t stride, uint64_t length)
{
    uint64_t used = stride * *limb_at(memory, list + OL_LIST_LENGTH), needed;
    if (length >> OL_LIST_LENGTH_BITS || ckd_mul(&needed, stride, length) || needed > memory->size)
        return false;
    if (needed > *limb_at(memory, list + OL_LIST_ROOM)) {
        uint64_t block = new_block(memory, (needed + 7) / 8);
        if (!block)
            return false;
        memcpy(limb_at(memory, block + OL_BLOCK_LIMBS), elements_of(memory, list), used);
        free_block(memory, *limb_at(memory, list + OL_LIST_ELEMENTS));
        *limb_at(memory, list + OL_LIST_ELEMENTS) = block;
        *limb_at(memory, list + OL_LIST_ROOM) = 8 * *limb_at(memory, block + OL_BLOCK_CAPACITY);
    }
    memset(elements_of(memory, list) + used, 0, needed - used);
    *limb_at(memory, list + OL_LIST_LENGTH) = length;
    return true;
}

static void shorten(OlMemory *memory, const OlRegion *region, const OlListClass *class,
                    uint64_t list, uint64_t length)
{
    uint64_t stride = ol_list_stride(class), old = *limb_at(memory, list + OL_LIST_LENGTH);
    for (uint32_t field = 0; field < class->fields.count; field++) {
        if (!ol_slot_is_counted(class->fields.items[field]))
            continue;
        const uint8_t *first = elements_of(memory, list) + ol_list_field_offset(class, field);
        for (uint64_t i = length; i < old; i++)
            ol_heap_release(memory, region, class->fields.items[field],
                            *(const uint64_t *)(first + i * stride));
    }
    *limb_at(memory, list + OL_LIST_LENGTH) = length;
}

uint64_t ol_heap_new_list(OlMemory *memory, const OlListClass *class, uint64_t length)
{
    uint64_t list = new_block(memory, OL_LEAST_CAPACITY);
    if (!list)
        return 0;
    *limb_at(memory, list + OL_LIST_LENGTH) = 0;
    *limb_at(memory, list + OL_LIST_ELEMENTS) = 0;
    *limb_at(memory, list + OL_LIST_ROOM) = 0;
    return lengthen(memory, list, ol_list_stride(class), length) ? list : 0;
}

bool ol_heap_resize_list(OlMemory *memory, const OlRegion *region, const OlListClass *class,
                         uint64_t address, uint64_t length)
{
    if (length > *limb_at(memory, address + OL_LIST_LENGTH))
        return lengthen(memory, address, ol_list_stride(class), length);
    shorten(memory, region, class, address, length);
    return true;
}

uint8_t *ol_heap_view_list(const OlMemory *memory, const OlListClass *class, uint64_t address,
                           uint64_t *length)
{
    if (!is_block(memory, address, OL_LEAST_CAPACITY))
        return NULL;
    *length = *limb_at(memory, address + OL_LIST_LENGTH);
    uint64_t bytes;
    if (*length >> OL_LIST_LENGTH_BITS || ckd_mul(&bytes, *length, ol_list_stride(class)) ||
        bytes > memory->size)
        return NULL;
    if (bytes == 0)
        return memory->bytes + address;
    bool sound = is_block(memory, *limb_at(memory, address + OL_LIST_ELEMENTS), (bytes + 7) / 8);
    return sound ? elements_of(memory, address) : NULL;
}

void ol_heap_release(OlMemory *memory, const OlRegion *region, OlSlot slot, uint64_t address)
{
    if (!address || --*limb_at(memory, address + OL_BLOCK_REFERENCES))
        return;
    if (slot.type == OL_TYPE_LIST) {
        shorten(memory, region, &region->lists.items[slot.list], address, 0);
        free_block(memory, *limb_at(memory, address + OL_LIST_ELEMENTS));
    }
    free_block(memory, address);
}

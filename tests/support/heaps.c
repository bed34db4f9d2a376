#include "support/heaps.h"

#include "region/blocks.h"
#include "support/texts.h"

static uint64_t limb_at(const OlMemory *memory, uint64_t address)
{
    return *(const uint64_t *)(memory->bytes + address);
}

void put_port(OlMemory *memory, const OlPort *port, mpz_srcptr integer)
{
    uint64_t *limbs = ol_memory_ports(memory) + port->offset;
    if (ol_range_is_big(port->slot.range))
        *limbs = ol_heap_new_big(memory, integer);
    else
        ol_form_store(ol_slot_form(port->slot), integer, limbs);
}

void get_port(const OlMemory *memory, const OlPort *port, mpz_ptr integer)
{
    const uint64_t *limbs = ol_memory_ports(memory) + port->offset;
    if (!ol_range_is_big(port->slot.range))
        return ol_form_load(ol_slot_form(port->slot), limbs, integer);
    mpz_t view;
    assert_non_null(ol_heap_view_big(memory, *limbs, view));
    mpz_set(integer, view);
    /* A view drops zero limbs from the top, but a block must have none. */
    assert_int_equal(*limbs ? limb_at(memory, *limbs + OL_BLOCK_SIZE) : 0,
                     mpz_sgn(view) * (int64_t)mpz_size(view));
}

uint64_t heap_extent(const OlMemory *memory)
{
    return limb_at(memory, OL_HEAP_TOP) - OL_HEAP_BLOCKS;
}

static uint64_t block_bytes(const OlMemory *memory, uint64_t block)
{
    return OL_BLOCK_LIMBS + 8 * limb_at(memory, block + OL_BLOCK_CAPACITY);
}

/* The first constant must be back at its one reference. */
static uint64_t constants_bytes(const OlMemory *memory)
{
    uint64_t first = limb_at(memory, OL_HEAP_CONSTANTS);
    if (!first)
        return 0;
    assert_int_equal(limb_at(memory, first + OL_BLOCK_REFERENCES), 1);
    return block_bytes(memory, first - OL_BLOCK_LIMBS);
}

void assert_heap_balanced(OlMemory *memory, const OlRegion *region)
{
    OL_EACH(port, region->ports)
        if (ol_slot_is_counted(port->slot))
            ol_heap_release(memory, region, port->slot, ol_memory_ports(memory)[port->offset]);
    uint64_t bytes = constants_bytes(memory);
    for (uint64_t class = 0; class < OL_BLOCK_CLASSES; class++) {
        for (uint64_t block = limb_at(memory, OL_HEAP_FREE + 8 * class);
             block && bytes <= heap_extent(memory);
             block = limb_at(memory, block + OL_BLOCK_REFERENCES)) {
            assert_in_range(block, OL_HEAP_BLOCKS, limb_at(memory, OL_HEAP_TOP));
            bytes += block_bytes(memory, block);
        }
    }
    assert_int_equal(bytes, heap_extent(memory));
    assert_int_equal(limb_at(memory, OL_HEAP_NOTHING + OL_BLOCK_REFERENCES), 2);
}

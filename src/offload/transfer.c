#include "offload/transfer.h"

#include "host/list.h"
#include "region/heap.h"

#include <stdlib.h>
#include <string.h>

static int64_t nearest_word(mpz_srcptr end)
{
    return mpz_fits_slong_p(end) ? mpz_get_si(end) : mpz_sgn(end) < 0 ? INT64_MIN : INT64_MAX;
}

static OlPlace place_for(OlSlot slot, uint32_t offset, bool is_byte)
{
    return (OlPlace){offset,
                     slot,
                     ol_slot_form(slot),
                     is_byte,
                     ol_range_is_big(slot.range),
                     slot.range ? nearest_word(slot.range->low) : INT64_MIN,
                     slot.range ? nearest_word(slot.range->high) : INT64_MAX};
}

OlPlan ol_plan(OlArena *arena, const OlRegion *region)
{
    OlPlace *place = OL_NEW(arena, OlPlace, region->ports.count);
    OlPlan plan = {region, place, OL_NEW(arena, const OlPlace *, region->lists.count),
                   ol_region_uses_heap(region)};
    OL_EACH(port, region->ports)
        *place++ = place_for(port->slot, port->offset * sizeof(uint64_t), false);
    for (uint32_t index = 0; index < region->lists.count; index++) {
        const OlListClass *class = &region->lists.items[index];
        plan.fields[index] = place = OL_NEW(arena, OlPlace, class->fields.count);
        for (uint32_t i = 0; i < class->fields.count; i++)
            place[i] = place_for(class->fields.items[i], ol_list_field_offset(class, i),
                                 ol_list_field_bytes(class->fields.items[i]) == 1);
    }
    return plan;
}

static bool ran_out(OlTransfer *transfer)
{
    transfer->out_of_memory = true;
    return false;
}

static bool add_mirror(OlTransfer *transfer, OlValue list, uint64_t address, const OlListKind *kind)
{
    if (transfer->mirror_count == transfer->mirror_capacity) {
        size_t capacity = 2 * transfer->mirror_capacity + 4;
        OlMirror *mirrors = reallocarray(transfer->mirrors, capacity, sizeof *mirrors);
        if (!mirrors)
            return ran_out(transfer);
        transfer->mirrors = mirrors;
        transfer->mirror_capacity = capacity;
    }
    transfer->mirrors[transfer->mirror_count++] =
        (OlMirror){.host = ol_value_retain(list), .address = address, .kind = kind};
    return (ol_map_put(&transfer->by_host, (uintptr_t)list.list, transfer->mirror_count) &&
            ol_map_put(&transfer->by_address, address, transfer->mirror_count)) ||
           ran_out(transfer);
}

/* How a host's list packs such elements, if their bytes are the same on both sides; else TUPLE. */
static OlValueType packing_of(const OlKind *element, const OlPlace *field)
{
    if (!element || ol_kind_is_union(element))
        return OL_VALUE_TUPLE;
    OlTag tag = ol_kind_tag(element);
    if (tag == OL_TAG_INT && !field->is_byte && ol_range_fits(field->slot.range, OL_SIGNED_WORD))
        return OL_VALUE_WORD;
    return tag == OL_TAG_BOOL    ? OL_VALUE_BOOL
           : tag == OL_TAG_FLOAT ? OL_VALUE_FLOAT
                                 : OL_VALUE_TUPLE;
}

/* To the device */

static bool put_value(OlTransfer *transfer, OlValue value, const OlKind *kind, const OlPlace *place,
                      uint8_t *base);

static inline void put_word(const OlPlace *place, uint8_t *base, int64_t word)
{
    if (place->is_byte) {
        base[place->offset] = (uint8_t)word;
        return;
    }
    uint64_t *limbs = (uint64_t *)(base + place->offset);
    limbs[0] = (uint64_t)word;
    for (unsigned i = 1; i < place->form.limbs; i++)
        limbs[i] = word < 0 ? UINT64_MAX : 0;
}

static bool put_long_integer(OlTransfer *transfer, OlValue value, const OlPlace *place,
                             uint8_t *base)
{
    OlIntegerView view;
    mpz_srcptr integer = ol_value_view(value, &view);
    if (!ol_range_holds(place->slot.range, integer))
        return false;
    if (!place->is_big) {
        ol_form_store(place->form, integer, (uint64_t *)(base + place->offset));
        return true;
    }
    transfer->moved += mpz_size(integer);
    uint64_t address = ol_heap_new_big(transfer->memory, integer);
    put_word(place, base, (int64_t)address);
    return address || ran_out(transfer);
}

static uint64_t copy_list_in(OlTransfer *transfer, OlValue value, const OlListKind *kind)
{
    const OlListClass *class = &transfer->plan->region->lists.items[kind->class];
    const OlPlace *fields = transfer->plan->fields[kind->class];
    uint64_t length = value.list->count, stride = ol_list_stride(class);
    uint64_t address = ol_heap_new_list(transfer->memory, class, length);
    if (!address || !add_mirror(transfer, value, address, kind))
        return ran_out(transfer);
    transfer->moved += length;
    uint8_t *elements = ol_heap_view_list(transfer->memory, class, address, &length);
    if (length && value.list->packing != OL_VALUE_TUPLE &&
        value.list->packing == packing_of(kind->element, fields)) {
        int64_t least, most;
        ol_list_word_span(value.list, &least, &most);
        memcpy(elements, value.list->items, length * stride);
        return least >= fields->least && most <= fields->most ? address : 0;
    }
    for (size_t i = 0; i < length; i++) {
        if (!put_value(transfer, ol_list_get(value.list, i), kind->element, fields,
                       elements + i * stride))
            return 0;
    }
    return address;
}

/* The mirror keeps the first reference, so that its address stays its own throughout the run. */
static bool put_list(OlTransfer *transfer, OlValue value, const OlListKind *kind,
                     const OlPlace *place, uint8_t *base)
{
    uint64_t known = ol_map_get(&transfer->by_host, (uintptr_t)value.list);
    if (known && transfer->mirrors[known - 1].kind != kind)
        return false; /* two lists that this version takes to be apart are one */
    uint64_t address =
        known ? transfer->mirrors[known - 1].address : copy_list_in(transfer, value, kind);
    if (address)
        ol_heap_retain(transfer->memory, address);
    put_word(place, base, (int64_t)address);
    return address != 0;
}

static bool put_tuple(OlTransfer *transfer, const OlTuple *tuple, const OlKind *kind,
                      const OlPlace *place, uint8_t *base)
{
    if (tuple->count != kind->item_count)
        return false;
    put_word(place++, base, (int64_t)tuple->identity);
    for (uint32_t i = 0; i < tuple->count; i++) {
        if (!put_value(transfer, tuple->items[i], kind->items[i], place, base))
            return false;
        place += kind->items[i]->leaf_count;
    }
    return true;
}

static inline bool put_value(OlTransfer *transfer, OlValue value, const OlKind *kind,
                             const OlPlace *place, uint8_t *base)
{
    OlTag tag = ol_value_tag(value);
    if (!kind || !ol_kind_has(kind, tag))
        return false;
    if (ol_kind_is_union(kind)) {
        put_word(place, base, tag);
        place += ol_kind_offset(kind, tag);
    }
    if (tag < OL_TAG_BOOL)
        return true;
    if (tag == OL_TAG_TUPLE)
        return put_tuple(transfer, value.tuple, kind, place, base);
    if (tag == OL_TAG_LIST)
        return put_list(transfer, value, ol_list_kind_root(kind->list), place, base);
    if (value.type == OL_VALUE_BIG || place->is_big)
        return put_long_integer(transfer, value, place, base);
    put_word(place, base, value.word); /* a float's bits too */
    return value.word >= place->least && value.word <= place->most;
}

bool ol_transfer_in(OlTransfer *transfer, const OlSignature *signature, const OlValue *arguments)
{
    const OlPlan *plan = transfer->plan;
    uint8_t *ports = (uint8_t *)ol_memory_ports(transfer->memory);
    if (plan->uses_heap) {
        ol_heap_start(transfer->memory);
        for (uint32_t i = 0; i < plan->region->ports.count; i++)
            put_word(&plan->ports[i], ports, 0);
    }
    const OlPlace *place = plan->ports;
    for (uint32_t i = 0; i < signature->count; i++) {
        if (!put_value(transfer, arguments[i], signature->kinds[i], place, ports))
            return false;
        place += signature->kinds[i]->leaf_count;
    }
    transfer->given_count = transfer->mirror_count;
    return true;
}

/* From the device */

static bool get_value(OlTransfer *transfer, const OlKind *kind, const OlPlace *place,
                      const uint8_t *base, OlValue *value);

static inline uint64_t get_word(const OlPlace *place, const uint8_t *base)
{
    return place->is_byte ? base[place->offset] : *(const uint64_t *)(base + place->offset);
}

static bool get_long_integer(OlTransfer *transfer, const OlPlace *place, const uint8_t *base,
                             OlValue *value)
{
    mp_limb_t magnitude[OL_MAX_LIMBS];
    mpz_t view;
    mpz_srcptr integer =
        place->is_big
            ? ol_heap_view_big(transfer->memory, get_word(place, base), view)
            : ol_form_view(place->form, (const uint64_t *)(base + place->offset), magnitude, view);
    return integer && ol_value_integer(value, integer);
}

/* Gives a new list of the elements at an address. */
static bool copy_list_out(OlTransfer *transfer, uint64_t address, const OlListKind *kind,
                          OlValue *value)
{
    const OlListClass *class = &transfer->plan->region->lists.items[kind->class];
    const OlPlace *fields = transfer->plan->fields[kind->class];
    uint64_t length, stride = ol_list_stride(class);
    const uint8_t *elements = ol_heap_view_list(transfer->memory, class, address, &length);
    if (!elements || (length && !kind->element))
        return false;
    transfer->moved += length;
    OlValueType packing = packing_of(kind->element, fields);
    if (packing != OL_VALUE_TUPLE)
        return ol_list_from_packed(value, packing, elements, length);
    if (!ol_value_list(value, length))
        return false;
    for (size_t i = 0; i < length; i++) {
        OlValue item;
        bool whole = get_value(transfer, kind->element, fields, elements + i * stride, &item);
        if (!ol_list_append(value->list, item) || !whole)
            return false;
    }
    return true;
}

static bool get_list(OlTransfer *transfer, uint64_t address, const OlListKind *kind, OlValue *value)
{
    uint64_t known = address ? ol_map_get(&transfer->by_address, address) : 0;
    if (known)
        *value = ol_value_retain(transfer->mirrors[known - 1].host);
    return known || (copy_list_out(transfer, address, kind, value) &&
                     add_mirror(transfer, *value, address, kind));
}

static bool get_tuple(OlTransfer *transfer, const OlKind *kind, const OlPlace *place,
                      const uint8_t *base, OlValue *value)
{
    if (!ol_value_tuple(value, kind->item_count))
        return false;
    value->tuple->identity = get_word(place++, base);
    for (uint32_t i = 0; i < kind->item_count; i++) {
        if (!get_value(transfer, kind->items[i], place, base, &value->tuple->items[i]))
            return false;
        place += kind->items[i]->leaf_count;
    }
    return true;
}

static inline bool get_value(OlTransfer *transfer, const OlKind *kind, const OlPlace *place,
                             const uint8_t *base, OlValue *value)
{
    static const OlValueType simple_types[OL_TAG_COUNT] = {[OL_TAG_FOREIGN] = OL_VALUE_FOREIGN,
                                                           [OL_TAG_NONE] = OL_VALUE_NONE,
                                                           [OL_TAG_BOOL] = OL_VALUE_BOOL,
                                                           [OL_TAG_INT] = OL_VALUE_WORD,
                                                           [OL_TAG_FLOAT] = OL_VALUE_FLOAT};
    OlTag tag = ol_kind_tag(kind);
    if (ol_kind_is_union(kind)) {
        tag = get_word(place, base) % OL_TAG_COUNT;
        place += ol_kind_offset(kind, tag);
    }
    *value = (OlValue){.type = simple_types[tag]};
    if (tag < OL_TAG_BOOL || !ol_kind_has(kind, tag))
        return ol_kind_has(kind, tag);
    if (tag == OL_TAG_TUPLE)
        return get_tuple(transfer, kind, place, base, value);
    if (tag == OL_TAG_LIST)
        return get_list(transfer, get_word(place, base), ol_list_kind_root(kind->list), value);
    value->word = (int64_t)get_word(place, base); /* a float's bits too */
    bool is_word =
        place->form.limbs == 1 && !place->is_big && (place->form.is_signed || value->word >= 0);
    return tag != OL_TAG_INT || is_word || get_long_integer(transfer, place, base, value);
}

bool ol_transfer_out(OlTransfer *transfer, OlPortGroup group, OlValue *value)
{
    return get_value(transfer, group.kind, transfer->plan->ports + group.port,
                     (const uint8_t *)ol_memory_ports(transfer->memory), value);
}

bool ol_transfer_read_lists(OlTransfer *transfer)
{
    for (size_t i = 0; i < transfer->given_count; i++) {
        OlMirror mirror = transfer->mirrors[i]; /* reading may add mirrors, and so move them */
        ol_value_release(mirror.fresh);
        mirror.fresh = ol_value_none();
        bool whole = !mirror.kind->written ||
                     copy_list_out(transfer, mirror.address, mirror.kind, &mirror.fresh);
        transfer->mirrors[i] = mirror;
        if (!whole)
            return false;
    }
    return true;
}

void ol_transfer_commit(OlTransfer *transfer)
{
    for (size_t i = 0; i < transfer->given_count; i++) {
        if (transfer->mirrors[i].fresh.type == OL_VALUE_LIST)
            ol_list_swap_items(transfer->mirrors[i].host.list, transfer->mirrors[i].fresh.list);
    }
}

void ol_transfer_end(OlTransfer *transfer)
{
    if (!transfer->plan->uses_heap)
        return;
    for (size_t i = 0; i < transfer->mirror_count; i++) {
        ol_value_release(transfer->mirrors[i].host);
        ol_value_release(transfer->mirrors[i].fresh);
    }
    free(transfer->mirrors);
    ol_map_clear(&transfer->by_host);
    ol_map_clear(&transfer->by_address);
    ol_heap_finish(transfer->memory);
    *transfer = (OlTransfer){.plan = transfer->plan, .memory = transfer->memory};
}

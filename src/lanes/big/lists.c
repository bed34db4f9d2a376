/* Lists: a block of fixed address, which points to a second that holds the packed elements. */
#include "lanes/big/lists.h"

#include "lanes/big/slots.h"
#include "region/heap.h"

static const OlListClass *class_at(const OlLowering *l, uint32_t class)
{
    return &l->region->lists.items[class];
}

static bool holds_references(const OlListClass *class)
{
    OL_EACH(field, class->fields)
        if (ol_slot_is_counted(*field))
            return true;
    return false;
}

/* An element's address, less OL_BLOCK_LIMBS. */
static OlLane element_at(OlLaneBuilder *b, const OlListClass *class, OlLane list, OlLane index)
{
    OlLane bytes = ol_lane_binary_with(b, OL_LANE_MUL, index, ol_list_stride(class));
    return ol_lane_binary(b, OL_LANE_ADD, ol_block_read(b, list, OL_LIST_ELEMENTS), bytes);
}

static OlLanePlace field_place(const OlListClass *class, OlLane element, uint32_t field)
{
    return ol_lane_heap(element, OL_BLOCK_LIMBS + ol_list_field_offset(class, field));
}

/* Releasing */

static void release_elements(const OlLowering *l, OlLaneBuilder *b, const OlListClass *class,
                             OlLane list, OlLane from)
{
    OlLaneLoop loop = ol_lane_count_up(b, from, ol_block_read(b, list, OL_LIST_LENGTH),
                                       ol_lane_index(b, 1), NULL, 0);
    OlLane element = element_at(b, class, list, loop.counter);
    for (uint32_t i = 0; i < class->fields.count; i++)
        if (ol_slot_is_counted(class->fields.items[i]))
            ol_release_slot(l, b, class->fields.items[i],
                            ol_lane_load(b, field_place(class, element, i), OL_INDEX_TYPE));
    ol_lane_end_loop(b, &loop);
}

/* The class is NULL for any whose elements hold no references. */
static void release_list(const OlLowering *l, OlLaneBuilder *b, const OlListClass *class,
                         OlLane list)
{
    OlLaneIf some = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, list, 0), NULL, 0);
    OlLane references = ol_block_read(b, list, OL_BLOCK_REFERENCES);
    OlLaneIf shared = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, references, 1), NULL, 0);
    ol_block_write(b, list, OL_BLOCK_REFERENCES,
                   ol_lane_binary_with(b, OL_LANE_SUB, references, 1));
    ol_lane_else(b, &shared);
    if (class)
        release_elements(l, b, class, list, ol_lane_index(b, 0));
    ol_block_release(b, ol_block_read(b, list, OL_LIST_ELEMENTS));
    ol_block_release(b, list);
    ol_lane_end_if(b, &shared);
    ol_lane_end_if(b, &some);
    ol_lane_return(b, NULL, 0);
}

static void build_plain_release(OlLaneBuilder *b, const OlLane *in)
{
    release_list(NULL, b, NULL, in[0]);
}

void ol_release_slot(const OlLowering *l, OlLaneBuilder *b, OlSlot slot, OlLane block)
{
    static const OlLibraryFunction plain = {"release list", "i", "", build_plain_release};
    static const OlLibraryFunction deep = {"release list and contents", "i", "", NULL};
    if (slot.type != OL_TYPE_LIST)
        return ol_block_release(b, block);
    if (!holds_references(class_at(l, slot.list))) {
        ol_library_call(b, &plain, &block, 1);
        return;
    }
    uint32_t *function = &l->program->list_releases[slot.list];
    if (*function == 0) {
        OlLaneBuilder *callee = ol_library_begin(b, &deep);
        *function = callee->number;
        release_list(l, callee, class_at(l, slot.list),
                     callee->function->blocks.items[0].parameters.items[0]);
        ol_lane_finish(callee);
    }
    ol_lane_call(b, *function, &block, 1, NULL);
}

/* Making and resizing */

static OlLane new_list(OlLaneBuilder *b)
{
    OlLane list = ol_block_new(b, ol_lane_index(b, OL_LEAST_CAPACITY)), zero = ol_lane_index(b, 0);
    ol_block_write(b, list, OL_LIST_LENGTH, zero);
    ol_block_write(b, list, OL_LIST_ELEMENTS, zero);
    ol_block_write(b, list, OL_LIST_ROOM, zero);
    return list;
}

static OlLane limbs_for(OlLaneBuilder *b, OlLane bytes)
{
    return ol_lane_binary_with(b, OL_LANE_SHR, ol_lane_binary_with(b, OL_LANE_ADD, bytes, 7), 3);
}

/* Capacities are powers of two, so the room at least doubles. */
static void build_grow(OlLaneBuilder *b, const OlLane *in)
{
    OlLane list = in[0], bytes = in[1], stride = in[2];
    OlLane old = ol_block_read(b, list, OL_LIST_ELEMENTS),
           block = ol_block_new(b, limbs_for(b, bytes));
    OlLane used = limbs_for(
        b, ol_lane_binary(b, OL_LANE_MUL, ol_block_read(b, list, OL_LIST_LENGTH), stride));
    ol_lane_stream(b, OL_STREAM_COPY_UP,
                   (OlLaneStream){.to = ol_block_limbs(b, block),
                                  .a = ol_block_limbs(b, old),
                                  .count = ol_limbs_in_words(b, used)});
    ol_block_release(b, old);
    ol_block_write(b, list, OL_LIST_ELEMENTS, block);
    ol_block_write(
        b, list, OL_LIST_ROOM,
        ol_lane_binary_with(b, OL_LANE_SHL, ol_block_read(b, block, OL_BLOCK_CAPACITY), 3));
    ol_lane_return(b, NULL, 0);
}

/* A SET releases what it replaces, so new elements start as zeros. */
static void clear_or_release(const OlLowering *l, const OlListClass *class, OlLane list,
                             OlLane length)
{
    OlLaneBuilder *b = l->b;
    OlLane old = ol_block_read(b, list, OL_LIST_LENGTH);
    OlLaneIf longer = ol_lane_if(b, ol_lane_compare(OL_TEST_GE, length, old), NULL, 0);
    OlLane count = ol_lane_binary_with(b, OL_LANE_MUL, ol_lane_binary(b, OL_LANE_SUB, length, old),
                                       ol_words_for(b, 8 * ol_list_stride(class)));
    ol_lane_stream(b, OL_STREAM_FILL,
                   (OlLaneStream){.to = ol_block_limbs(b, element_at(b, class, list, old)),
                                  .count = count,
                                  .word = ol_lane_word(b, 0)});
    ol_lane_else(b, &longer);
    release_elements(l, b, class, list, length);
    ol_lane_end_if(b, &longer);
}

static void resize(const OlLowering *l, const OlListClass *class, OlLane list, OlInteger wanted)
{
    static const OlLibraryFunction grow = {"grow list", "iii", "", build_grow};
    const int64_t too_long = INT64_C(1) << OL_LIST_LENGTH_BITS;
    OlLaneBuilder *b = l->b;
    OlLane length = ol_big_to_count(l, wanted, too_long),
           stride = ol_lane_index(b, ol_list_stride(class));
    if (class->fields.count == 0) {
        ol_require_memory(b, ol_lane_compare_with(b, OL_TEST_NE, length, too_long));
    } else {
        OlLane bytes = ol_lane_binary(b, OL_LANE_MUL, length, stride);
        OlLaneTest cramped =
            ol_lane_compare(OL_TEST_UGT, bytes, ol_block_read(b, list, OL_LIST_ROOM));
        OlLaneIf full = ol_lane_if_rarely(b, cramped, NULL, 0);
        ol_library_call(b, &grow, OL_LANES(list, bytes, stride));
        ol_lane_end_if(b, &full);
    }
    if (holds_references(class))
        clear_or_release(l, class, list, length);
    ol_block_write(b, list, OL_LIST_LENGTH, length);
}

/* Elements */

static void access_field(const OlLowering *l, const OlStep *step, const OlListClass *class,
                         OlLane list)
{
    OlLaneBuilder *b = l->b;
    OlSlot field = class->fields.items[step->index];
    OlLane element = element_at(b, class, list, ol_big_to_index(l, &step->operands[1]));
    OlLanePlace place = field_place(class, element, step->index);
    bool is_byte = ol_list_field_bytes(field) == 1;
    if (step->kind == OL_STEP_SET && is_byte)
        ol_lane_store_byte(b, place, ol_big_to_index(l, &step->operands[2]));
    else if (step->kind == OL_STEP_SET)
        ol_store_slot(l, &step->operands[2], field, place);
    else if (is_byte)
        ol_receive(l, step->result, field, ol_lane_from_index(b, ol_lane_load_byte(b, place), 1));
    else
        ol_load_slot(l, step->result, field, place);
}

void ol_lower_list_step(const OlLowering *l, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    if (step->kind == OL_STEP_LIST)
        return ol_lowering_define(l, step->result, new_list(b));
    uint32_t value = step->operands[0].value;
    const OlListClass *class = class_at(l, ol_lowering_slot(l, value).list);
    OlLane list = l->values[value].number.words;
    if (step->kind == OL_STEP_LENGTH) {
        const OlRange *lengths = ol_bounds_of_bits(b->arena, OL_LIST_LENGTH_BITS, false);
        ol_big_give_number(
            l, step, ol_number_from_index(b, ol_block_read(b, list, OL_LIST_LENGTH), lengths));
    } else if (step->kind == OL_STEP_RESIZE) {
        resize(l, class, list, ol_big_operand(l, &step->operands[1]));
    } else {
        access_field(l, step, class, list);
    }
}

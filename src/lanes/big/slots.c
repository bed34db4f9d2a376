/* Conversions between values and slots, and the blocks of constants. */
#include "lanes/big/slots.h"

#include "lanes/big/lists.h"
#include "lanes/big/ownership.h"
#include "region/heap.h"

/* Constants */

mpz_srcptr ol_operand_constant(const OlLowering *l, const OlOperand *operand)
{
    const OlStep *step = l->values[operand->value].step;
    if (ol_range_is_big(operand->range))
        return step && step->kind == OL_STEP_CONST ? step->integer : NULL;
    return operand->range && ol_range_is_constant(operand->range) ? operand->range->low : NULL;
}

/* The block's one reference is never released, so it is never reused or freed. */
uint64_t ol_constant_offset(const OlLowering *l, mpz_srcptr integer)
{
    OlArena *arena = l->b->arena;
    OlProgramLowering *program = l->program;
    int64_t length = (int64_t)mpz_size(integer);
    uint64_t offset = sizeof(uint64_t) * OL_PUSH(arena, program->constants, 1);
    OL_PUSH(arena, program->constants, length);
    OL_PUSH(arena, program->constants, mpz_sgn(integer) * length);
    for (int64_t i = 0; i < length; i++)
        OL_PUSH(arena, program->constants, mpz_getlimbn(integer, i));
    return offset;
}

OlLane ol_constant_at(OlLaneBuilder *b, OlLane offset)
{
    return ol_lane_binary(b, OL_LANE_ADD, ol_block_read(b, OL_NONE, OL_HEAP_CONSTANTS), offset);
}

OlLane ol_constant_block(const OlLowering *l, mpz_srcptr integer)
{
    if (mpz_sgn(integer) == 0)
        return ol_lane_index(l->b, OL_HEAP_NOTHING);
    return ol_constant_at(l->b, ol_lane_index(l->b, (int64_t)ol_constant_offset(l, integer)));
}

void ol_place_constants(const OlLowering *l)
{
    OlLaneBuilder *b = l->b;
    uint32_t count = l->program->constants.count;
    if (count == 0)
        return;
    OlLane limbs = ol_lane_index(b, count), first = ol_block_limbs(b, ol_block_new(b, limbs));
    OlLane table = ol_lane_address(b, ol_lane_table(b, l->program->constants.items, count));
    ol_lane_stream(b, OL_STREAM_COPY_UP,
                   (OlLaneStream){.to = first, .a = table, .count = ol_limbs_in_words(b, limbs)});
    ol_block_write(b, OL_NONE, OL_HEAP_CONSTANTS, first);
}

/* Into slots */

OlLaneType ol_slot_type(const OlLaneBuilder *b, OlSlot slot)
{
    if (ol_slot_is_counted(slot))
        return OL_INDEX_TYPE;
    return slot.range ? OL_WORDS_TYPE(ol_range_length(b, slot.range)) : OL_FLOAT_TYPE;
}

static OlLane pass(const OlLowering *l, const OlOperand *operand, OlSlot slot, bool takes)
{
    const OlValueLowering *value = &l->values[operand->value];
    if (!ol_slot_is_counted(slot))
        return slot.range ? ol_big_as(l, ol_big_operand(l, operand), slot.range).words
                          : value->number.words;
    if (value->counted)
        return takes ? ol_take_reference(l, operand->value) : value->number.words;
    mpz_srcptr constant = ol_operand_constant(l, operand);
    OlLane block = constant ? ol_constant_block(l, constant)
                            : ol_block_from_number(l->b, ol_big_operand(l, operand).number,
                                                   ol_lane_index(l->b, 0));
    if (constant && takes)
        ol_block_retain(l->b, block);
    if (!constant && !takes)
        ol_release_afterwards(l, block);
    return block;
}

OlLane ol_borrow(const OlLowering *l, const OlOperand *operand, OlSlot slot)
{
    return pass(l, operand, slot, false);
}

OlLane ol_take(const OlLowering *l, const OlOperand *operand, OlSlot slot)
{
    return pass(l, operand, slot, true);
}

void ol_store_slot(const OlLowering *l, const OlOperand *operand, OlSlot slot, OlLanePlace place)
{
    OlLaneBuilder *b = l->b;
    if (ol_slot_is_counted(slot)) {
        OlLane block = ol_take(l, operand, slot), old = ol_lane_load(b, place, OL_INDEX_TYPE);
        ol_lane_store(b, place, block);
        ol_release_slot(l, b, slot, old);
    } else if (slot.range) {
        uint32_t length = ol_words_for(b, 64 * ol_slot_form(slot).limbs);
        ol_lane_store(b, place, ol_number_words(b, ol_big_operand(l, operand).number, 0, length));
    } else {
        ol_lane_store(b, place, ol_take(l, operand, slot));
    }
}

/* Out of slots */

void ol_receive(const OlLowering *l, uint32_t value, OlSlot slot, OlLane held)
{
    const OlRange *range = ol_lowering_slot(l, value).range;
    if (range && !ol_slot_is_counted(slot)) {
        OlNumber x = {held, slot.range};
        held = ol_range_is_big(range) ? ol_block_from_number(l->b, x, ol_lane_index(l->b, 0))
                                      : ol_number_as(l->b, x, range).words;
    }
    ol_lowering_define(l, value, held);
}

void ol_load_slot(const OlLowering *l, uint32_t value, OlSlot slot, OlLanePlace place)
{
    OlLaneBuilder *b = l->b;
    OlLane held = ol_lane_load(b, place, ol_slot_type(b, slot));
    if (ol_slot_is_counted(slot)) {
        held = ol_block_or_nothing(b, held);
        if (ol_value_is_owner(l, value))
            ol_block_retain(b, held);
    }
    ol_receive(l, value, slot, held);
}

/* Values on their way into and out of slots: parameters, results, ports and fields.
 * An integer changes between words and a block as the ranges on either side ask. */
#ifndef OL_LANES_BIG_SLOTS_H
#define OL_LANES_BIG_SLOTS_H

#include "lanes/lowering.h"

OlLaneType ol_slot_type(const OlLaneBuilder *b, OlSlot slot);
/* An operand as the slot holds it: for the step in hand alone, or with a reference to pass on. */
OlLane ol_borrow(const OlLowering *l, const OlOperand *operand, OlSlot slot);
OlLane ol_take(const OlLowering *l, const OlOperand *operand, OlSlot slot);
/* Defines a value from what a slot held, whose reference it takes over. */
void ol_receive(const OlLowering *l, uint32_t value, OlSlot slot, OlLane held);
/* The place holds the limbs of the slot's form. Storing releases what was there. */
void ol_load_slot(const OlLowering *l, uint32_t value, OlSlot slot, OlLanePlace place);
void ol_store_slot(const OlLowering *l, const OlOperand *operand, OlSlot slot, OlLanePlace place);

/* The integer that an operand always is, or NULL. */
mpz_srcptr ol_operand_constant(const OlLowering *l, const OlOperand *operand);
/* A constant's block is made once a run, at an offset among the others. */
uint64_t ol_constant_offset(const OlLowering *l, mpz_srcptr integer);
OlLane ol_constant_at(OlLaneBuilder *b, OlLane offset);
OlLane ol_constant_block(const OlLowering *l, mpz_srcptr integer);
/* The code that makes them all. */
void ol_place_constants(const OlLowering *l);

#endif

/* What is settled about a function's big cells before any is lowered. */
#ifndef OL_LANES_BIG_PLAN_H
#define OL_LANES_BIG_PLAN_H

#include "lanes/lowering.h"

/* Marks the cells that their users absorb, and the reciprocals that are blocks. */
void ol_big_plan(OlLowering *l);

/* Whether every member's magnitude is one word. */
bool ol_range_is_factor(const OlLaneBuilder *b, const OlRange *range);
/* Which operand of a product is such a factor while the other is big, or OL_NONE. */
uint32_t ol_big_word_operand(const OlLowering *l, const OlStep *product);
/* The step behind an operand, if it is absorbed; else NULL. */
const OlStep *ol_big_absorbed(const OlLowering *l, const OlOperand *operand);
/* A later step that wants the other part of a big division, or NULL. */
const OlStep *ol_big_partner(const OlLowering *l, const OlStep *division);
/* Whether a division wants only a quotient of one limb, by a divisor that is longer. */
bool ol_big_guesses(const OlLowering *l, const OlStep *division);
/* Whether a reciprocal serves for any remainder without its quotient. */
bool ol_big_is_modulus(const OlLowering *l, const OlStep *reciprocal);

#endif

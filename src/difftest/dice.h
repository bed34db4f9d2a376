/* Seeded choices, and values that lean towards the edges of words and forms. */
#ifndef OL_DIFFTEST_DICE_H
#define OL_DIFFTEST_DICE_H

#include "host/value.h"
#include "support/vec.h"

enum { OL_DICE_WIDTHS = 3 };

/* Values belong to the arena. Numbers keep near a few widths, so that they often meet as equals. */
typedef struct {
    OlArena *arena;
    uint64_t state;
    const uint16_t *widths; /* in rising order */
    unsigned negative;      /* chances in 100 */
    mpz_ptr scratch;
} OlDice;

OlDice ol_dice(OlArena *arena, uint64_t seed, uint64_t job);
uint32_t ol_dice_below(OlDice *dice, uint32_t bound);

static inline bool ol_dice_chance(OlDice *dice, unsigned percent)
{
    return ol_dice_below(dice, 100) < percent;
}

#define OL_DICE_PICK(dice, array) ((array)[ol_dice_below(dice, OL_COUNT(array))])

uint32_t ol_dice_width(OlDice *dice);
/* Of about so many bits, or fewer. */
OlValue ol_dice_integer(OlDice *dice, uint32_t bits);
OlValue ol_dice_modulus(OlDice *dice);
OlValue ol_dice_mask(OlDice *dice);
OlValue ol_dice_float(OlDice *dice);
/* A value of the example's shape, with other numbers and other lengths of lists. */
OlValue ol_dice_vary(OlDice *dice, OlValue example, uint32_t bits);
/* The same for a tuple of arguments. In a round of inputs, the early ones are often narrow. */
OlValue ol_dice_input(OlDice *dice, OlValue example, uint32_t index);

#endif

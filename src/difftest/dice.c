#include "difftest/dice.h"

#include "difftest/values.h"
#include "host/list.h"
#include "region/range.h"

#include <math.h>

/* Words, the borders between forms, wide values, and big ones. */
static const uint16_t width_sets[][OL_DICE_WIDTHS] = {
    {4, 8, 16},     {8, 16, 31},     {16, 31, 32},     {31, 62, 63},     {32, 63, 64},
    {8, 63, 64},    {63, 64, 65},    {64, 127, 128},   {20, 65, 130},    {64, 192, 256},
    {64, 255, 257}, {128, 320, 521}, {64, 1023, 1024}, {64, 1088, 1200}, {130, 1100, 2600}};

/* SplitMix64. */
static uint64_t next(OlDice *dice)
{
    uint64_t bits = dice->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

uint32_t ol_dice_below(OlDice *dice, uint32_t bound)
{
    return (next(dice) >> 32) * bound >> 32;
}

OlDice ol_dice(OlArena *arena, uint64_t seed, uint64_t job)
{
    static const unsigned negatives[] = {0, 0, 15, 40};
    OlDice dice = {.arena = arena, .state = seed, .scratch = ol_arena_integer(arena)};
    dice.state = next(&dice) + job;
    dice.state = next(&dice);
    dice.widths = OL_DICE_PICK(&dice, width_sets);
    dice.negative = OL_DICE_PICK(&dice, negatives);
    return dice;
}

uint32_t ol_dice_width(OlDice *dice)
{
    return dice->widths[ol_dice_below(dice, OL_DICE_WIDTHS)];
}

/* Runs of all ones and all zeros make carries travel, and quotient digits hard to guess. */
static void draw_bits(OlDice *dice, uint32_t bits, bool in_runs)
{
    mp_size_t count = bits / 64 + 1;
    mp_limb_t *limbs = mpz_limbs_write(dice->scratch, count);
    for (mp_size_t i = 0; i < count; i++) {
        uint64_t word = next(dice), run = UINT64_MAX << word % 64;
        const uint64_t runs[] = {0, UINT64_MAX, UINT64_MAX, run, ~run, run & -run, word};
        limbs[i] = in_runs ? OL_DICE_PICK(dice, runs) : word;
    }
    mpz_limbs_finish(dice->scratch, count);
    mpz_fdiv_r_2exp(dice->scratch, dice->scratch, bits);
}

/* Leaves 2^bits less what was there. */
static void take_from_power(OlDice *dice, uint32_t bits)
{
    mpz_neg(dice->scratch, dice->scratch);
    mpz_fdiv_r_2exp(dice->scratch, dice->scratch, bits);
}

static OlValue with_sign(OlDice *dice, unsigned negative)
{
    if (ol_dice_chance(dice, negative))
        (ol_dice_chance(dice, 70) ? mpz_neg : mpz_com)(dice->scratch, dice->scratch);
    return ol_kept_integer(dice->arena, dice->scratch);
}

OlValue ol_dice_integer(OlDice *dice, uint32_t bits)
{
    static const uint32_t borders[] = {31, 32, 53, 63, 64, 128};
    uint32_t edge = ol_dice_chance(dice, 55)   ? bits
                    : ol_dice_chance(dice, 50) ? 1 + ol_dice_below(dice, bits)
                                               : OL_DICE_PICK(dice, borders);
    edge = OL_MIN(edge, bits);
    uint32_t style = ol_dice_below(dice, 8);
    draw_bits(dice, style < 3 ? 2 : style == 3 ? OL_MIN(bits, 7) : edge, style >= 6);
    if (style == 1) {
        mpz_setbit(dice->scratch, 0);
        take_from_power(dice, edge);
    } else if (style == 2) {
        mpz_fdiv_q_2exp(dice->scratch, dice->scratch, 1);
        mpz_setbit(dice->scratch, edge - 1);
    }
    return with_sign(dice, dice->negative);
}

OlValue ol_dice_modulus(OlDice *dice)
{
    static const uint32_t offsets[] = {1, 5, 10, 33, 64, 70};
    uint32_t bits = ol_dice_width(dice), style = ol_dice_below(dice, 6);
    if (ol_dice_chance(dice, 25))
        bits = 2 + ol_dice_below(dice, bits - 1);
    uint32_t offset = OL_DICE_PICK(dice, offsets);
    draw_bits(dice, style < 2 ? OL_MIN(offset, bits - 1) : style == 2 ? 1 : bits, style == 3);
    if (style < 2) {
        mpz_setbit(dice->scratch, 0);
        take_from_power(dice, bits);
    }
    mpz_setbit(dice->scratch, bits - 1);
    return with_sign(dice, dice->negative / 3);
}

OlValue ol_dice_mask(OlDice *dice)
{
    uint32_t bits = ol_dice_width(dice);
    mpz_set_ui(dice->scratch, 1);
    take_from_power(dice, ol_dice_chance(dice, 75) ? bits : 1 + ol_dice_below(dice, bits));
    return with_sign(dice, 0);
}

OlValue ol_dice_float(OlDice *dice)
{
    static const double usual[] = {0.5, 1, 1.5, 2, 0.1, 3.75, 7, 1e15, 0x1p53, 0x1p63, 0x1p64};
    static const double rare[] = {0, 0, 5e-324, 1e308, 1e30, INFINITY, NAN};
    double real = (double)(next(dice) >> 11);
    real = ol_dice_chance(dice, 12)   ? OL_DICE_PICK(dice, rare)
           : ol_dice_chance(dice, 50) ? OL_DICE_PICK(dice, usual)
                                      : ldexp(real, (int)ol_dice_below(dice, 90) - 70);
    return ol_value_float(ol_dice_chance(dice, 30) ? -real : real);
}

static OlValue vary_list(OlDice *dice, const OlList *example, uint32_t bits)
{
    static const uint32_t lengths[] = {1, 2, 3, 3, 4, 4, 5, 8, 9, 17};
    uint32_t length = ol_dice_chance(dice, 3) ? 0 : OL_DICE_PICK(dice, lengths);
    OlValue items[17];
    for (uint32_t i = 0; i < length; i++)
        items[i] = ol_dice_vary(
            dice, example->count ? ol_list_get(example, i % example->count) : ol_value_word(0),
            bits);
    return ol_kept_sequence(dice->arena, OL_VALUE_LIST, items, length);
}

OlValue ol_dice_vary(OlDice *dice, OlValue example, uint32_t bits)
{
    switch (example.type) {
    case OL_VALUE_BOOL:
        return ol_value_bool(ol_dice_chance(dice, 50));
    case OL_VALUE_WORD:
    case OL_VALUE_BIG:
        return ol_dice_integer(dice, bits);
    case OL_VALUE_FLOAT:
        return ol_dice_float(dice);
    case OL_VALUE_LIST:
        return vary_list(dice, example.list, bits);
    case OL_VALUE_TUPLE: {
        OlValue *items = OL_NEW(dice->arena, OlValue, example.tuple->count);
        for (uint32_t i = 0; i < example.tuple->count; i++)
            items[i] = ol_dice_vary(dice, example.tuple->items[i], bits);
        return ol_kept_sequence(dice->arena, OL_VALUE_TUPLE, items, example.tuple->count);
    }
    default:
        return example;
    }
}

OlValue ol_dice_input(OlDice *dice, OlValue example, uint32_t index)
{
    uint32_t count = example.tuple->count;
    OlValue *items = OL_NEW(dice->arena, OlValue, count);
    bool narrow = ol_dice_chance(dice, index == 0 ? 40 : 12);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = narrow ? 5 : dice->widths[OL_DICE_WIDTHS - 1 - i % OL_DICE_WIDTHS];
        items[i] = ol_dice_vary(dice, example.tuple->items[i],
                                ol_dice_chance(dice, 15) ? ol_dice_width(dice) : bits);
        /* Equal or neighbouring operands are where comparisons and borrows go wrong. */
        OlValue other = items[ol_dice_below(dice, i + 1)];
        bool are_integers = ol_value_is_integer(other) && other.type != OL_VALUE_BOOL &&
                            ol_value_is_integer(items[i]) && items[i].type != OL_VALUE_BOOL;
        if (are_integers && ol_dice_chance(dice, 12)) {
            OlIntegerView view;
            mpz_add_ui(dice->scratch, ol_value_view(other, &view), ol_dice_below(dice, 3) / 2);
            items[i] = with_sign(dice, dice->negative);
        }
    }
    return ol_kept_sequence(dice->arena, OL_VALUE_TUPLE, items, count);
}

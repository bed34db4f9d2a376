/* The routine of the dividing cells with a big operand or result: it chooses a method. */
#include "lanes/big/quotients.h"

static bool truncates(OlCell cell)
{
    return cell == OL_CELL_TRUNCDIV || cell == OL_CELL_TRUNCMOD;
}

static unsigned mode_of(const OlLowering *l, const OlStep *step)
{
    unsigned parts = ol_cell_gives_quotient(step->cell) ? OL_WANTS_QUOTIENT : OL_WANTS_REMAINDER;
    if (ol_big_partner(l, step))
        parts = OL_WANTS_QUOTIENT | OL_WANTS_REMAINDER;
    return parts | (truncates(step->cell) ? OL_TRUNCATES : 0);
}

static void require_nonzero(const OlLowering *l, const OlStep *step, OlLane x)
{
    if (ol_range_holds_word(step->operands[1].range, 0))
        ol_lane_require(l->b, ol_is_set(l->b, x),
                        ol_decline_code(step->site, OL_REASON_ZERO_DIVISION));
}

void ol_big_require_divisor(const OlLowering *l, const OlStep *step, OlLane m)
{
    require_nonzero(l, step, ol_block_size(l->b, m));
}

/* A part is an exact number or, without a range, a block. */
static void give(const OlLowering *l, const OlStep *step, OlNumber part)
{
    if (part.range)
        ol_big_give_number(l, step, part);
    else
        ol_big_give_block(l, step, part.words);
}

/* The partner's part waits for its own step, where its limit is checked. */
static void give_parts(const OlLowering *l, const OlStep *step, OlNumber quotient,
                       OlNumber remainder)
{
    bool quotient_first = ol_cell_gives_quotient(step->cell);
    const OlStep *partner = ol_big_partner(l, step);
    if (partner) {
        l->values[partner->result].number = quotient_first ? remainder : quotient;
        l->values[partner->result].worked_out = true;
    }
    give(l, step, quotient_first ? quotient : remainder);
}

static void divide_by_word(const OlLowering *l, const OlStep *step, OlInteger x, OlNumber m)
{
    OlLaneBuilder *b = l->b;
    OlFactor divisor = ol_factor_of(b, m);
    require_nonzero(l, step, divisor.word);
    OlLane block = ol_big_block(l, x, 0), spare = ol_lane_index(b, 0);
    OlLane sign = truncates(step->cell) ? ol_block_size(b, block) : divisor.sign;
    if (ol_cell_gives_quotient(step->cell) && !ol_big_partner(l, step))
        spare = ol_big_spare(l, x);
    OlBlockParts parts = ol_block_divide_by_word(b, block, divisor, spare, mode_of(l, step));
    OlNumber magnitude = {parts.remainder, ol_bounds_of_bits(b->arena, ol_word_bits(b), false)};
    OlLane mask = ol_times(b, ol_lane_test(b, ol_is_negative(b, sign)), -1);
    OlNumber remainder = ol_number_negate_if(
        b, magnitude, mask, ol_bounds_of_bits(b->arena, ol_word_bits(b) + 1, true));
    give_parts(l, step, (OlNumber){parts.quotient, NULL}, remainder);
}

static OlLane prepared_of(const OlLowering *l, const OlStep *step)
{
    if (step->operand_count < 3 || !l->values[step->operands[2].value].counted)
        return ol_lane_index(l->b, 0);
    return l->values[step->operands[2].value].number.words;
}

/* The dividend may be an absorbed sum, which is then formed only if the guess fails. */
static void divide_by_guess(const OlLowering *l, const OlStep *step, OlLane m)
{
    OlLaneBuilder *b = l->b;
    OlLane zero = ol_lane_index(b, 0), formed = zero;
    const OlStep *absorbed = ol_big_absorbed(l, &step->operands[0]);
    OlRowSum sum = {.k = {ol_lane_word(b, 0), zero}, .x_sign = zero};
    if (absorbed)
        sum = ol_big_row_sum(l, absorbed, NULL);
    else
        sum.x = sum.y = ol_big_block(l, ol_big_operand(l, &step->operands[0]), 0);
    OlLane guess = ol_block_guess_quotient(b, sum, m);
    OlForm form =
        step->limit.limbs ? step->limit : ol_slot_form(l->function->values.items[step->result]);
    OlNumber quotient = {OL_NONE, ol_range_of_form(b->arena, form)};
    OlLaneIf doubt = ol_lane_if_rarely(b, ol_is_negative(b, guess), OL_CARRIED(&quotient.words));
    if (absorbed)
        sum.x = formed = ol_block_row_sum(b, sum, zero);
    OlLane block = ol_block_divide(b, sum.x, m, prepared_of(l, step), mode_of(l, step)).quotient;
    if (step->limit.limbs)
        ol_block_require_form(b, block, form, ol_decline_code(step->site, OL_REASON_OVERFLOW));
    quotient = ol_block_to_number(b, block, quotient.range);
    ol_block_release(b, block);
    if (absorbed)
        ol_block_release(b, formed);
    ol_lane_else(b, &doubt);
    quotient = ol_number_from_index(b, guess, quotient.range);
    ol_lane_end_if(b, &doubt);
    ol_big_give_number(l, step, quotient);
}

void ol_big_divide(const OlLowering *l, const OlStep *step)
{
    if (l->values[step->result].worked_out)
        return give(l, step, l->values[step->result].number);
    OlInteger divisor = ol_big_operand(l, &step->operands[1]);
    if (ol_range_is_factor(l->b, step->operands[1].range))
        return divide_by_word(l, step, ol_big_operand(l, &step->operands[0]), divisor.number);
    OlLane m = ol_big_block(l, divisor, 1), prepared = prepared_of(l, step);
    ol_big_require_divisor(l, step, m);
    if (ol_big_guesses(l, step))
        return divide_by_guess(l, step, m);
    OlInteger dividend = ol_big_operand(l, &step->operands[0]);
    OlLane x = ol_big_block(l, dividend, 0);
    if (mode_of(l, step) == OL_WANTS_REMAINDER && !ol_lane_known(l->b, prepared)) {
        OlLane spare =
            dividend.value == divisor.value ? ol_lane_index(l->b, 0) : ol_big_spare(l, dividend);
        return ol_big_give_block(l, step, ol_block_remainder(l->b, x, m, prepared, spare));
    }
    OlBlockParts parts = ol_block_divide(l->b, x, m, prepared, mode_of(l, step));
    give_parts(l, step, (OlNumber){parts.quotient, NULL}, (OlNumber){parts.remainder, NULL});
}

void ol_big_reciprocal(const OlLowering *l, const OlStep *step)
{
    if (!l->values[step->result].counted)
        return;
    OlLane m = ol_big_block(l, ol_big_operand(l, &step->operands[0]), 0);
    OlLane prepared = ol_block_prepare(l->b, m);
    if (ol_big_is_modulus(l, step))
        ol_block_examine(l->b, m, prepared);
    l->values[step->result].number.words = prepared;
}

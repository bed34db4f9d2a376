/* Finds the big cells that are worked out together: the two parts of one division, and the chains
 * x + y * k, (x + y * k) * j and (x + y * k) // m, for words j and k and a short quotient. Each
 * link of a chain has one use, in its own block, and cannot decline. */
#include "lanes/big/plan.h"

typedef struct {
    const OlBlock *block;
    const OlStep *partner;
    bool is_partner, is_modulus;
} Planned;

static Planned *planned(const OlLowering *l, uint32_t value)
{
    return (Planned *)l->plan + value;
}

bool ol_range_is_factor(const OlLaneBuilder *b, const OlRange *range)
{
    return !ol_range_is_big(range) && ol_range_length(b, ol_bounds_magnitude(b->arena, range)) == 1;
}

uint32_t ol_big_word_operand(const OlLowering *l, const OlStep *product)
{
    for (uint32_t i = 0; i < 2; i++) {
        if (ol_range_is_big(product->operands[1 - i].range) &&
            ol_range_is_factor(l->b, product->operands[i].range))
            return i;
    }
    return OL_NONE;
}

const OlStep *ol_big_absorbed(const OlLowering *l, const OlOperand *operand)
{
    return l->values[operand->value].absorbed ? l->values[operand->value].step : NULL;
}

const OlStep *ol_big_partner(const OlLowering *l, const OlStep *division)
{
    return planned(l, division->result)->partner;
}

bool ol_big_guesses(const OlLowering *l, const OlStep *division)
{
    const OlRange *range = ol_lowering_slot(l, division->result).range;
    bool is_short = division->limit.limbs
                        ? division->limit.limbs == 1
                        : !ol_range_is_big(range) && ol_range_form(range).limbs == 1;
    return is_short && ol_cell_gives_quotient(division->cell) && !ol_big_partner(l, division) &&
           !planned(l, division->result)->is_partner &&
           !ol_range_is_factor(l->b, division->operands[1].range);
}

bool ol_big_is_modulus(const OlLowering *l, const OlStep *reciprocal)
{
    return planned(l, reciprocal->result)->is_modulus;
}

/* The cell behind an operand, if its user could work it out; else NULL. */
static const OlStep *link_to(const OlLowering *l, const OlBlock *block, const OlOperand *operand)
{
    const OlValueLowering *value = &l->values[operand->value];
    bool suits = planned(l, operand->value)->block == block && value->uses == 1 && value->step &&
                 ol_range_is_big(operand->range) && !value->step->limit.limbs;
    return suits ? value->step : NULL;
}

static bool has_absorbed(const OlLowering *l, const OlStep *step)
{
    return ol_big_absorbed(l, &step->operands[0]) || ol_big_absorbed(l, &step->operands[1]);
}

/* A bounded term is left out: adding it in place costs only as far as the carry runs. */
static void absorb_product(const OlLowering *l, const OlBlock *block, const OlStep *sum)
{
    for (uint32_t i = 2; i-- > 0 && !has_absorbed(l, sum);) {
        const OlStep *product = link_to(l, block, &sum->operands[i]);
        if (product && product->cell == OL_CELL_MUL && ol_big_word_operand(l, product) != OL_NONE &&
            !has_absorbed(l, product) && ol_range_is_big(sum->operands[1 - i].range))
            l->values[product->result].absorbed = true;
    }
}

static void absorb_sum(const OlLowering *l, const OlBlock *block, const OlOperand *operand)
{
    const OlStep *sum = link_to(l, block, operand);
    if (sum && (sum->cell == OL_CELL_ADD || sum->cell == OL_CELL_SUB) && has_absorbed(l, sum))
        l->values[sum->result].absorbed = true;
}

static void plan_division(const OlLowering *l, const OlBlock *block, const OlStep *step)
{
    Planned *own = planned(l, step->result);
    const OlStep *partner = own->is_partner ? NULL : ol_division_partner(l, block, step);
    if (partner && !planned(l, partner->result)->is_partner) {
        own->partner = partner;
        planned(l, partner->result)->is_partner = true;
    }
    if (ol_big_guesses(l, step))
        absorb_sum(l, block, &step->operands[0]);
    if (step->operand_count < 3 || ol_range_is_factor(l->b, step->operands[1].range))
        return;
    l->values[step->operands[2].value].counted = true;
    planned(l, step->operands[2].value)->is_modulus |=
        step->cell == OL_CELL_MOD && !own->partner && !own->is_partner;
}

static void plan_cell(const OlLowering *l, const OlBlock *block, const OlStep *step)
{
    planned(l, step->result)->block = block;
    switch (step->cell) {
    case OL_CELL_ADD:
    case OL_CELL_SUB:
        return absorb_product(l, block, step);
    case OL_CELL_MUL:
        if (ol_big_word_operand(l, step) != OL_NONE)
            absorb_sum(l, block, &step->operands[1 - ol_big_word_operand(l, step)]);
        return;
    case OL_CELL_FLOORDIV:
    case OL_CELL_MOD:
    case OL_CELL_TRUNCDIV:
    case OL_CELL_TRUNCMOD:
        return plan_division(l, block, step);
    case OL_CELL_SCALE:
    case OL_CELL_UNSCALE:
    case OL_CELL_REDUCE:
        l->values[step->operands[2].value].counted = true;
        planned(l, step->operands[2].value)->is_modulus = true;
        return;
    default:
        return;
    }
}

void ol_big_plan(OlLowering *l)
{
    l->plan = OL_NEW(l->b->arena, Planned, l->function->values.count);
    OL_EACH(block, l->function->blocks) {
        OL_EACH(step, block->steps) {
            if (step->kind == OL_STEP_CELL && !step->wraps && ol_cell_is_big(l->function, step))
                plan_cell(l, block, step);
        }
    }
}

/* Keeps the chains of products that a loop reduces by one invariant modulus in Montgomery form.
 *
 * A scaled value is congruent to the true one times the modulus's radix R. The remainder of a
 * product is scaled if one factor is; REDUCE, which is quicker, takes one R off. So a product is
 * reduced whenever its factors can be given one R more than its result needs.
 *
 * Only a loop's parameters and its products are held scaled. That starts from the factors that
 * could not do without, and spreads to whatever they come from or flow to. Any other value gets a
 * scaled copy where one is wanted, and any other use of a held value unscales it first. Scaling is
 * one to one on all integers, so nothing is assumed of a value that enters. A loop is rewritten if
 * the reductions outweigh the conversions; if not, the loops within it are tried. */
#include "region/optimise.h"

enum {
    LEAST_LIMBS = 10, /* Barrett's method in registers serves anything shorter */
    LOOP_WEIGHT_BITS = 3,
    MOST_WEIGHT_BITS = 30,
    /* In units of what one reduction saves. */
    SCALE_COST = 2,
    UNSCALE_COST = 1,
    MOST_TRIES = 32, /* for one function, which keeps the pass linear */
};

typedef struct {
    uint32_t block, position; /* where it is defined; position counts a block's parameters */
    bool is_parameter;
    uint32_t uses;
    OlStep *remainder, *product; /* if it is a product's remainder within the loop */
    bool held, copied;
    bool scaled[2]; /* of a MUL's result: whether each factor comes scaled */
    bool reduces;
    uint32_t copy;
} Value;

typedef struct {
    OlArena *arena;
    OlRegionFunction *function;
    const OlGraph *graph;
    uint32_t head;
    OlOperand modulus, divisor;
    Value *values;
    uint32_t value_count;
    OlStep **definitions;
    OlIndexVec products, pending;
    OlIndexVec *followers; /* by value: the parameters and products that it flows to */
    int64_t profit;
} Chain;

typedef OL_VEC(OlStep) StepVec;

static bool is_long(const OlRange *range)
{
    return ol_range_is_big(range) || ol_range_form(range).limbs >= LEAST_LIMBS;
}

static bool in_loop(const Chain *chain, uint32_t block)
{
    return ol_graph_loop_holds(chain->graph, chain->head, block);
}

static int64_t weight(const Chain *chain, uint32_t block)
{
    const OlNode *nodes = chain->graph->nodes;
    uint32_t depth = in_loop(chain, block) ? nodes[block].depth - nodes[chain->head].depth + 1 : 0;
    return INT64_C(1) << OL_MIN(depth * LOOP_WEIGHT_BITS, MOST_WEIGHT_BITS);
}

static bool is_plain(const OlStep *step, OlCell cell)
{
    return step && step->kind == OL_STEP_CELL && step->cell == cell && !step->limit.limbs &&
           !step->wraps;
}

static bool is_prepared_remainder(const OlStep *step)
{
    return is_plain(step, OL_CELL_MOD) && step->operand_count == 3 &&
           is_long(step->operands[1].range);
}

/* Finding the chain */

static void survey_values(Chain *chain, const OlRegion *region)
{
    for (uint32_t index = 0; index < chain->function->blocks.count; index++) {
        const OlBlock *block = &chain->function->blocks.items[index];
        for (uint32_t i = 0; i < block->parameters.count; i++) {
            Value *value = &chain->values[block->parameters.items[i]];
            *value = (Value){index, i, .is_parameter = true, .uses = value->uses};
        }
        OL_EACH(step, block->steps) {
            for (uint32_t i = 0; i < ol_step_result_count(region, step); i++)
                chain->values[step->result + i].block = index;
            for (uint32_t i = 0; i < step->operand_count; i++)
                chain->values[step->operands[i].value].uses++;
        }
    }
}

static void note_product(Chain *chain, OlStep *step)
{
    if (!is_prepared_remainder(step) || step->operands[2].value != chain->divisor.value)
        return;
    OlStep *product = chain->definitions[step->operands[0].value];
    Value *value = &chain->values[step->result];
    if (!is_plain(product, OL_CELL_MUL) || chain->values[product->result].uses != 1 ||
        chain->values[product->result].block != value->block)
        return;
    value->remainder = step;
    value->product = product;
    OL_PUSH(chain->arena, chain->products, step->result);
    for (int i = 0; i < 2; i++)
        OL_PUSH(chain->arena, chain->followers[product->operands[i].value], step->result);
}

static void survey_loop(Chain *chain)
{
    const OlBlock *blocks = chain->function->blocks.items;
    for (uint32_t index = 0; index < chain->function->blocks.count; index++) {
        if (!in_loop(chain, index))
            continue;
        OL_EACH(step, blocks[index].steps)
            note_product(chain, step);
        const OlStep *end = ol_block_end(&blocks[index]);
        for (uint32_t i = 0; end->kind == OL_STEP_JUMP && i < end->operand_count; i++)
            OL_PUSH(chain->arena, chain->followers[end->operands[i].value],
                    blocks[end->targets[0]].parameters.items[i]);
    }
}

static bool can_be_held(const Chain *chain, OlOperand operand)
{
    const Value *value = &chain->values[operand.value];
    return is_long(operand.range) &&
           (value->product || (value->is_parameter && in_loop(chain, value->block)));
}

static OlOperand whole(const Chain *chain, uint32_t value)
{
    return (OlOperand){value, chain->function->values.items[value].range};
}

static void hold(Chain *chain, OlOperand operand)
{
    if (chain->values[operand.value].held || !can_be_held(chain, operand))
        return;
    chain->values[operand.value].held = true;
    OL_PUSH(chain->arena, chain->pending, operand.value);
}

static bool is_held(const Chain *chain, OlOperand operand)
{
    return chain->values[operand.value].held;
}

/* Whether a scaled copy would be made less often than the product. */
static bool is_cheap_to_copy(const Chain *chain, OlOperand factor, const Value *product)
{
    return is_long(factor.range) &&
           weight(chain, chain->values[factor.value].block) < weight(chain, product->block);
}

/* One held factor and a long one that is not held leave a plain result, at a profit. */
static bool inherits_scale(const Chain *chain, const Value *follower)
{
    for (int i = 0; follower->product && i < 2; i++) {
        OlOperand factor = follower->product->operands[i];
        if (!is_held(chain, factor) && is_long(factor.range))
            return false;
    }
    return true;
}

static void spread(Chain *chain)
{
    while (chain->pending.count) {
        uint32_t held = chain->pending.items[--chain->pending.count];
        const Value *value = &chain->values[held];
        for (int i = 0; value->product && i < 2; i++)
            hold(chain, value->product->operands[i]);
        const OlIndexVec *sources = &chain->graph->nodes[value->block].predecessors;
        for (uint32_t i = 0; value->is_parameter && i < sources->count; i++)
            hold(chain, ol_block_end(&chain->function->blocks.items[sources->items[i]])
                            ->operands[value->position]);
        OL_EACH(follower, chain->followers[held]) {
            if (inherits_scale(chain, &chain->values[*follower]))
                hold(chain, whole(chain, *follower));
        }
    }
}

/* Squares come first: a product with their results may then need nothing more. */
static void choose_held(Chain *chain)
{
    for (int squares = 1; squares >= 0; squares--) {
        OL_EACH(result, chain->products) {
            const Value *value = &chain->values[*result];
            OlOperand x = value->product->operands[0], y = value->product->operands[1];
            bool served = is_held(chain, x) || is_held(chain, y) ||
                          is_cheap_to_copy(chain, x, value) || is_cheap_to_copy(chain, y, value);
            if (squares ? x.value == y.value : !served && is_long(x.range) && is_long(y.range))
                hold(chain, can_be_held(chain, x) ? x : y);
            spread(chain);
        }
    }
}

/* Weighing it */

static void want_scaled(Chain *chain, OlOperand operand)
{
    Value *value = &chain->values[operand.value];
    if (value->held || value->copied)
        return;
    value->copied = true;
    chain->profit -= SCALE_COST * weight(chain, value->block);
}

static void choose_factors(Chain *chain, Value *value)
{
    const OlOperand *factors = value->product->operands;
    bool both_long = is_long(factors[0].range) && is_long(factors[1].range);
    int scaled = is_held(chain, factors[0]) + is_held(chain, factors[1]);
    for (int i = 0; i < 2; i++) {
        bool needed = i == 1 && scaled < value->held;
        bool pays =
            both_long && scaled <= value->held && is_cheap_to_copy(chain, factors[i], value);
        bool copies = !is_held(chain, factors[i]) && (needed || pays);
        chain->values[value->product->result].scaled[i] = copies || is_held(chain, factors[i]);
        scaled += copies;
        if (copies)
            want_scaled(chain, factors[i]);
    }
    value->reduces = scaled > value->held;
    if (value->reduces)
        chain->profit += (both_long ? 1 : -UNSCALE_COST) * weight(chain, value->block);
}

/* Whether a step is to get this operand scaled. */
static bool takes_scaled(const Chain *chain, const OlStep *step, uint32_t i)
{
    if (step->kind == OL_STEP_JUMP)
        return chain->values[chain->function->blocks.items[step->targets[0]].parameters.items[i]]
            .held;
    if (is_plain(step, OL_CELL_MUL))
        return chain->values[step->result].scaled[i];
    return false;
}

static void weigh(Chain *chain)
{
    OL_EACH(result, chain->products)
        choose_factors(chain, &chain->values[*result]);
    for (uint32_t index = 0; index < chain->function->blocks.count; index++) {
        OL_EACH(step, chain->function->blocks.items[index].steps) {
            for (uint32_t i = 0; i < step->operand_count; i++) {
                if (takes_scaled(chain, step, i))
                    want_scaled(chain, step->operands[i]);
                else if (is_held(chain, step->operands[i]))
                    chain->profit -= UNSCALE_COST * weight(chain, index);
            }
        }
    }
}

/* Rewriting it */

static uint32_t new_value(const Chain *chain, const OlRange *range)
{
    return OL_PUSH(chain->arena, chain->function->values, (OlSlot){OL_TYPE_INT, .range = range});
}

static void convert(const Chain *chain, StepVec *steps, OlCell cell, uint32_t from, uint32_t to)
{
    OlOperand operands[] = {whole(chain, from), chain->modulus, chain->divisor};
    OlStep step = {.kind = OL_STEP_CELL,
                   .cell = cell,
                   .result = to,
                   .operand_count = OL_COUNT(operands),
                   .operands = OL_COPY(chain->arena, operands, OL_COUNT(operands))};
    OL_PUSH(chain->arena, *steps, step);
}

static void copy_if_wanted(const Chain *chain, StepVec *steps, uint32_t value)
{
    if (chain->values[value].copied)
        convert(chain, steps, OL_CELL_SCALE, value, chain->values[value].copy);
}

static void widen_values(const Chain *chain)
{
    const OlRange *any = ol_range_big(chain->arena, true);
    for (uint32_t index = 0; index < chain->value_count; index++) {
        Value *value = &chain->values[index];
        if (value->copied)
            value->copy = new_value(chain, any);
        if (value->held || value->scaled[0] || value->scaled[1])
            chain->function->values.items[index].range = any;
    }
}

/* The block at whose end a value from before the loop is copied, or OL_NONE for after its step. */
static uint32_t late_place(const Chain *chain, uint32_t value)
{
    uint32_t before = chain->graph->nodes[chain->head].dominator;
    return ol_graph_dominates(chain->graph, chain->values[value].block, before) ? before : OL_NONE;
}

static void copy_at_once(const Chain *chain, StepVec *steps, uint32_t value)
{
    if (late_place(chain, value) == OL_NONE)
        copy_if_wanted(chain, steps, value);
}

static void rewrite_operand(const Chain *chain, StepVec *steps, OlStep *step, uint32_t i)
{
    OlOperand *operand = &step->operands[i];
    const Value *value = &chain->values[operand->value];
    if (takes_scaled(chain, step, i)) {
        *operand = whole(chain, value->held ? operand->value : value->copy);
    } else if (value->held) {
        uint32_t plain = new_value(chain, operand->range);
        convert(chain, steps, OL_CELL_UNSCALE, operand->value, plain);
        operand->value = plain;
    } else if (value->scaled[0] || value->scaled[1]) {
        *operand = whole(chain, operand->value);
    }
}

static void rewrite_block(const Chain *chain, const OlRegion *region, uint32_t index)
{
    OlBlock *block = &chain->function->blocks.items[index];
    bool before_loop = index == chain->graph->nodes[chain->head].dominator;
    StepVec steps = {0};
    OL_EACH(parameter, block->parameters)
        copy_at_once(chain, &steps, *parameter);
    OL_EACH(step, block->steps) {
        for (uint32_t value = 0;
             before_loop && step == ol_block_end(block) && value < chain->value_count; value++) {
            if (late_place(chain, value) == index)
                copy_if_wanted(chain, &steps, value);
        }
        for (uint32_t i = 0; i < step->operand_count; i++)
            rewrite_operand(chain, &steps, step, i);
        if (is_prepared_remainder(step) && chain->values[step->result].reduces)
            step->cell = OL_CELL_REDUCE;
        OL_PUSH(chain->arena, steps, *step);
        for (uint32_t i = 0; i < ol_step_result_count(region, step); i++)
            copy_at_once(chain, &steps, step->result + i);
    }
    block->steps.items = steps.items;
    block->steps.count = steps.count;
    block->steps.capacity = steps.capacity;
}

static void try_chain(Chain chain, const OlRegion *region)
{
    chain.value_count = chain.function->values.count;
    chain.values = OL_NEW(chain.arena, Value, chain.value_count);
    chain.followers = OL_NEW(chain.arena, OlIndexVec, chain.value_count);
    chain.definitions = ol_region_definitions(chain.arena, chain.function);
    survey_values(&chain, region);
    if (in_loop(&chain, chain.values[chain.divisor.value].block))
        return;
    survey_loop(&chain);
    choose_held(&chain);
    weigh(&chain);
    if (chain.profit <= 0)
        return;
    /* The conversions run even where no remainder does, so they assume nothing of the modulus. */
    OlOperand *prepared = &chain.definitions[chain.divisor.value]->operands[0];
    chain.modulus = *prepared = whole(&chain, prepared->value);
    widen_values(&chain);
    for (uint32_t index = 0; index < chain.function->blocks.count; index++)
        rewrite_block(&chain, region, index);
}

/* The divisors of the loop's long remainders, each once. */
static OlIndexVec divisors_in(const Chain *chain)
{
    OlIndexVec divisors = {0};
    uint64_t *seen = ol_bits_new(chain->arena, chain->function->values.count);
    for (uint32_t index = chain->head; index < chain->function->blocks.count; index++) {
        OL_EACH(step, chain->function->blocks.items[index].steps) {
            if (!is_prepared_remainder(step) || !in_loop(chain, index) ||
                ol_bits_has(seen, step->operands[2].value))
                continue;
            ol_bits_add(seen, step->operands[2].value);
            OL_PUSH(chain->arena, divisors, step->operands[2].value);
        }
    }
    return divisors;
}

void ol_pass_montgomery(OlArena *arena, const OlRegion *region, OlRegionFunction *function)
{
    Chain chain = {arena, function, ol_region_graph(arena, function), .head = 0};
    for (uint32_t tries = 0; chain.head < function->blocks.count; chain.head++) {
        if (chain.graph->nodes[chain.head].loop != chain.head || tries >= MOST_TRIES)
            continue;
        OlIndexVec divisors = divisors_in(&chain);
        for (uint32_t i = 0; i < divisors.count && tries < MOST_TRIES; i++, tries++) {
            chain.divisor.value = divisors.items[i];
            try_chain(chain, region);
        }
    }
}

/* Uses what the ranges have settled: drops dead branches, needless checks and copies, and cells
 * that an earlier one has already worked out. */
#include "region/intervals.h"
#include "region/optimise.h"

typedef struct Seen {
    OlStep step;
    uint32_t block;
    const struct Seen *next;
} Seen;

typedef struct {
    OlArena *arena;
    OlRegionFunction *function;
    const OlGraph *graph;
    uint32_t *replacement; /* by value; itself if there is none */
    const Seen **latest;   /* by value: the last cell seen with that first operand */
} Simplifier;

static bool is_dead(const OlBlock *block)
{
    return block->steps.items[0].kind == OL_STEP_DECLINE &&
           block->steps.items[0].reason == OL_REASON_COMPILER;
}

static void fold_branches(OlArena *arena, OlRegionFunction *function)
{
    OL_EACH(block, function->blocks) {
        OlStep *end = ol_block_end(block);
        for (int i = 0; end->kind == OL_STEP_BRANCH && i < 2; i++) {
            if (is_dead(&function->blocks.items[end->targets[i]]))
                *end = (OlStep){
                    .kind = OL_STEP_JUMP, .result = OL_NONE, .targets = {end->targets[1 - i]}};
        }
    }
    ol_region_prune(arena, function);
}

static uint32_t resolve(const Simplifier *simplifier, uint32_t value)
{
    while (simplifier->replacement[value] != value)
        value = simplifier->replacement[value];
    return value;
}

/* The ranges at a value's uses must stay within the range of the value that they name. */
static bool can_stand_for(const Simplifier *simplifier, uint32_t replacement, uint32_t value)
{
    const OlSlot *slots = simplifier->function->values.items;
    return ol_range_within(slots[value].range, slots[replacement].range) &&
           ol_range_is_big(slots[value].range) == ol_range_is_big(slots[replacement].range);
}

static bool is_word(const OlRange *range, int64_t word)
{
    return ol_range_is_constant(range) && ol_range_holds_word(range, word);
}

/* The operand that an unchecked cell merely copies, or NULL. */
static const OlOperand *copied_operand(const OlStep *step)
{
    const OlOperand *a = &step->operands[0], *b = &step->operands[step->operand_count - 1];
    switch (step->cell) {
    case OL_CELL_NARROW:
        return a;
    case OL_CELL_ABS:
        return ol_range_is_signed(a->range) ? NULL : a;
    case OL_CELL_MOD:
        return !ol_range_is_signed(a->range) && mpz_cmp(a->range->high, b->range->low) < 0 ? a
                                                                                           : NULL;
    case OL_CELL_ADD:
        return is_word(a->range, 0) ? b : is_word(b->range, 0) ? a : NULL;
    case OL_CELL_MUL:
        return is_word(a->range, 1) ? b : is_word(b->range, 1) ? a : NULL;
    default:
        return NULL;
    }
}

static bool same_cell(const OlStep *a, const OlStep *b)
{
    if (a->cell != b->cell || a->limit.limbs != b->limit.limbs ||
        a->limit.is_signed != b->limit.is_signed)
        return false;
    for (uint32_t i = 1; i < a->operand_count; i++) {
        const OlOperand *x = &a->operands[i], *y = &b->operands[i];
        if (x->value != y->value &&
            !(x->range && ol_range_is_constant(x->range) && ol_range_equal(x->range, y->range)))
            return false;
    }
    return true;
}

/* The result of the same cell on the way here, or OL_NONE after noting this one. Comparisons are
 * left alone, as each is free when fused with its one branch. */
static uint32_t earlier_result(Simplifier *simplifier, uint32_t block, const OlStep *step)
{
    enum { MAX_TRIES = 16 };
    if (!step->operand_count || ol_cell_compares_integers(step->cell) || step->cell >= OL_CELL_FLT)
        return OL_NONE;
    const Seen **latest = &simplifier->latest[step->operands[0].value], *seen = *latest;
    for (int tries = 0; seen && tries < MAX_TRIES; tries++, seen = seen->next) {
        if (same_cell(&seen->step, step) &&
            ol_graph_dominates(simplifier->graph, seen->block, block))
            return seen->step.result;
    }
    Seen this = {*step, block, *latest};
    *latest = OL_COPY(simplifier->arena, &this, 1);
    return OL_NONE;
}

static uint32_t equal_value(Simplifier *simplifier, uint32_t block, const OlStep *step)
{
    if (step->kind == OL_STEP_SELECT && ol_range_is_constant(step->operands[0].range))
        return step->operands[is_word(step->operands[0].range, 1) ? 1 : 2].value;
    if (step->kind != OL_STEP_CELL)
        return OL_NONE;
    const OlOperand *copied = step->limit.limbs ? NULL : copied_operand(step);
    return copied ? copied->value : earlier_result(simplifier, block, step);
}

/* Gives whether the step is still needed. */
static bool simplify_step(Simplifier *simplifier, uint32_t block, OlStep *step)
{
    for (uint32_t i = 0; i < step->operand_count; i++)
        step->operands[i].value = resolve(simplifier, step->operands[i].value);
    if (step->kind == OL_STEP_REQUIRE)
        return !is_word(step->operands[0].range, 1);
    if (step->result == OL_NONE || step->kind == OL_STEP_CALL)
        return true;
    const OlRange *range = simplifier->function->values.items[step->result].range;
    if (range && ol_range_is_constant(range) && !ol_step_may_decline(step)) {
        *step = (OlStep){.kind = OL_STEP_CONST, .result = step->result};
        return true;
    }
    uint32_t equal = equal_value(simplifier, block, step);
    if (equal == OL_NONE || !can_stand_for(simplifier, equal, step->result))
        return true;
    simplifier->replacement[step->result] = equal;
    return false;
}

/* A parameter that only ever receives one other value is that value. */
static void replace_parameters(Simplifier *simplifier, uint32_t index)
{
    const OlBlock *blocks = simplifier->function->blocks.items;
    for (uint32_t i = 0; index && i < blocks[index].parameters.count; i++) {
        uint32_t parameter = blocks[index].parameters.items[i], only = parameter, sources = 0;
        OL_EACH(from, simplifier->graph->nodes[index].predecessors) {
            uint32_t value = resolve(simplifier, ol_block_end(&blocks[*from])->operands[i].value);
            if (value != parameter && value != only) {
                only = value;
                sources++;
            }
        }
        if (sources == 1 && can_stand_for(simplifier, only, parameter))
            simplifier->replacement[parameter] = only;
    }
}

void ol_pass_simplify(OlArena *arena, OlRegionFunction *function)
{
    fold_branches(arena, function);
    Simplifier simplifier = {.arena = arena,
                             .function = function,
                             .graph = ol_region_graph(arena, function),
                             .replacement = OL_NEW(arena, uint32_t, function->values.count),
                             .latest = OL_NEW(arena, const Seen *, function->values.count)};
    for (uint32_t value = 0; value < function->values.count; value++)
        simplifier.replacement[value] = value;
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        OlBlock *block = &function->blocks.items[index];
        replace_parameters(&simplifier, index);
        uint32_t kept = 0;
        OL_EACH(step, block->steps) {
            if (simplify_step(&simplifier, index, step))
                block->steps.items[kept++] = *step;
        }
        block->steps.count = kept;
    }
}

/* Shrinking is greedy: it keeps each change that still fails, until a pass finds none. */
#include "difftest/specimen.h"

#include "host/list.h"

enum { MOST_TRIES = 4000 };

OlRound ol_specimen_round(OlArena *arena, const OlSpecimen *specimen)
{
    OlRound round = specimen->round;
    if (!specimen->program)
        return round;
    OlListing listing = ol_program_print(arena, specimen->program);
    round.source = listing.text;
    round.inputs = (OlValueVec){0};
    OL_EACH(input, specimen->round.inputs)
        OL_PUSH(arena, round.inputs,
                ol_program_arguments(arena, specimen->program, listing, *input));
    return round;
}

typedef struct {
    OlArena *arena;
    OlSpecimen *specimen;
    OlDiffStage wanted, found;
    unsigned tries, changes;
} Shrinker;

static void examine(OlArena *arena, void *context)
{
    Shrinker *shrinker = context;
    OlRound round = ol_specimen_round(arena, shrinker->specimen);
    shrinker->found = ol_examine(arena, &round, &(OlDiffTally){0}).stage;
}

/* A change that leaves no valid program does not fail. */
static bool still_fails(Shrinker *shrinker)
{
    OlArena arena = {0};
    OlError error;
    bool fails = shrinker->tries++ < MOST_TRIES &&
                 ol_arena_run(&arena, examine, shrinker, &error) &&
                 shrinker->found == shrinker->wanted;
    ol_arena_free(&arena);
    shrinker->changes += fails;
    return fails;
}

static void drop_inputs(Shrinker *shrinker)
{
    OlValueVec *inputs = &shrinker->specimen->round.inputs;
    for (uint32_t run = inputs->count - 1; run; run /= 2) {
        for (uint32_t at = 0; at + run <= inputs->count && run < inputs->count;) {
            OlValueVec all = *inputs;
            *inputs = (OlValueVec){0};
            for (uint32_t i = 0; i < all.count; i++) {
                if (i < at || i >= at + run)
                    OL_PUSH(shrinker->arena, *inputs, all.items[i]);
            }
            if (!still_fails(shrinker)) {
                *inputs = all;
                at += run;
            }
        }
    }
}

static void add_simpler_integers(OlArena *arena, OlValueVec *simpler, OlValue value)
{
    OlIntegerView view;
    mpz_srcptr integer = ol_value_view(value, &view);
    mpz_ptr other = ol_arena_integer(arena);
    size_t bits = mpz_sizeinbase(integer, 2);
    for (unsigned small = 0; small < 3 && mpz_cmpabs_ui(integer, small) > 0; small++)
        OL_PUSH(arena, *simpler, ol_value_word(small));
    if (mpz_sgn(integer) < 0) {
        mpz_neg(other, integer);
        OL_PUSH(arena, *simpler, ol_kept_integer(arena, other));
    }
    for (size_t dropped = bits / 2; dropped; dropped /= 4) {
        mpz_tdiv_q_2exp(other, integer, dropped);
        OL_PUSH(arena, *simpler, ol_kept_integer(arena, other));
        mpz_mul_2exp(other, other, dropped);
        if (mpz_cmp(other, integer) != 0)
            OL_PUSH(arena, *simpler, ol_kept_integer(arena, other));
    }
}

/* With one item replaced or, for an unbound value, left out. */
static OlValue with_item(OlArena *arena, OlValue sequence, size_t index, OlValue item)
{
    OlValueVec items = {0};
    for (size_t i = 0; i < ol_sequence_count(sequence); i++) {
        if (i != index || item.type != OL_VALUE_UNBOUND)
            OL_PUSH(arena, items, i == index ? item : ol_sequence_get(sequence, i));
    }
    return ol_kept_sequence(arena, sequence.type, items.items, items.count);
}

static OlValueVec simpler_values(OlArena *arena, OlValue value)
{
    OlValueVec simpler = {0};
    if (value.type == OL_VALUE_WORD || value.type == OL_VALUE_BIG)
        add_simpler_integers(arena, &simpler, value);
    if (value.type == OL_VALUE_FLOAT && value.real != 1)
        OL_PUSH(arena, simpler, ol_value_float(1));
    for (size_t i = 0; ol_value_is_sequence(value) && i < ol_sequence_count(value); i++) {
        if (value.type == OL_VALUE_LIST)
            OL_PUSH(arena, simpler, with_item(arena, value, i, (OlValue){OL_VALUE_UNBOUND, {0}}));
        OlValueVec items = simpler_values(arena, ol_sequence_get(value, i));
        OL_EACH(item, items)
            OL_PUSH(arena, simpler, with_item(arena, value, i, *item));
    }
    return simpler;
}

/* The value is one item of a tuple, which the specimen holds, or itself if there is no index. */
static void shrink_value(Shrinker *shrinker, OlValue *holder, uint32_t index)
{
    OlArena *arena = shrinker->arena;
    for (bool changed = true; changed;) {
        OlValue whole = *holder;
        OlValueVec simpler =
            simpler_values(arena, index == OL_NONE ? whole : whole.tuple->items[index]);
        changed = false;
        for (uint32_t i = 0; i < simpler.count && !changed; i++) {
            *holder = index == OL_NONE ? simpler.items[i]
                                       : with_item(arena, whole, index, simpler.items[i]);
            changed = still_fails(shrinker);
        }
        if (!changed)
            *holder = whole;
    }
}

static bool try_node(Shrinker *shrinker, OlTree *tree, OlTree other)
{
    OlTree before = *tree;
    *tree = other;
    tree->role = before.role;
    if (still_fails(shrinker))
        return true;
    *tree = before;
    return false;
}

static bool try_descendants(Shrinker *shrinker, OlTree *tree, const OlTree *within, int depth)
{
    for (int i = 0; depth && within->rule && within->rule->operands[i]; i++) {
        const OlTree *operand = within->operands[i];
        bool fits = (operand->role == OL_STATEMENT) == (tree->role == OL_STATEMENT);
        if ((fits && try_node(shrinker, tree, *operand)) ||
            try_descendants(shrinker, tree, operand, depth - 1))
            return true;
    }
    return false;
}

static void shrink_tree(Shrinker *shrinker, OlTree *tree)
{
    if (!tree->rule)
        return shrink_value(shrinker, &tree->literal, OL_NONE);
    OlTree least = {.rule = tree->role == OL_STATEMENT ? &ol_grammar[0] : NULL,
                    .literal = ol_value_word(1)};
    if (tree->role != OL_FIXED && tree->rule != least.rule &&
        (try_node(shrinker, tree, least) || try_descendants(shrinker, tree, tree, 2)))
        return shrink_tree(shrinker, tree);
    for (int i = 0; tree->rule->operands[i]; i++)
        shrink_tree(shrinker, tree->operands[i]);
}

void ol_specimen_shrink(OlArena *arena, OlSpecimen *specimen, OlFinding finding)
{
    Shrinker shrinker = {.arena = arena, .specimen = specimen, .wanted = finding.stage};
    specimen->round.inputs.count = finding.input + 1;
    do {
        shrinker.changes = 0;
        drop_inputs(&shrinker);
        for (int i = 0; specimen->program && i < OL_FUNCTION_COUNT; i++)
            shrink_tree(&shrinker, specimen->program->bodies[i]);
        if (specimen->program)
            shrink_value(&shrinker, &specimen->program->global, OL_NONE);
        OL_EACH(input, specimen->round.inputs) {
            for (uint32_t i = 0; i < input->tuple->count; i++)
                shrink_value(&shrinker, input, i);
        }
    } while (shrinker.changes);
}

/* Grows programs from the grammar. Each program has only some features, and weighs the rules in its
 * own way, so that rare constructs often come together and are not lost among common ones. */
#include "difftest/program.h"

#include "difftest/values.h"

typedef struct {
    OlDice *dice;
    unsigned *weights; /* by rule; 0 for one that the language lacks */
} Grower;

static const OlGrammarRule *choose_rule(Grower *grower, char sort, unsigned place, bool ends)
{
    const OlGrammarRule *chosen = NULL;
    unsigned total = 0;
    for (const OlGrammarRule *rule = ol_grammar; rule->sort; rule++) {
        unsigned weight = grower->weights[rule - ol_grammar];
        if (rule->sort != sort || !weight || rule->needs & ~(place | OL_ENDS) ||
            ends != !!(rule->needs & OL_ENDS))
            continue;
        total += weight;
        if (ol_dice_below(grower->dice, total) < weight)
            chosen = rule;
    }
    return chosen || ends ? chosen : choose_rule(grower, sort, place, true);
}

/* How much of a node's size an operand of this sort gets, against the others. */
static unsigned share_of(Grower *grower, char letter)
{
    const OlSort *sort = ol_sort(letter);
    unsigned share = 1 + ol_dice_below(grower->dice, 3);
    return !sort->size ? 0 : sort->role == OL_STATEMENT ? 4 * share : share;
}

static OlTree *grow(Grower *grower, char letter, unsigned place, unsigned size)
{
    OlDice *dice = grower->dice;
    const OlSort *sort = ol_sort(letter);
    OlTree *tree = OL_NEW(dice->arena, OlTree, 1);
    tree->role = sort->role;
    if (sort->draw) {
        tree->literal = sort->draw(dice);
        return tree;
    }
    bool ends = ol_dice_below(dice, 2 * size + 1) < 2 * sort->size - (size > 0);
    tree->rule = choose_rule(grower, letter, place, ends);
    const char *operands = tree->rule->operands;
    unsigned shares[OL_RULE_OPERANDS], total = 0;
    for (size_t i = 0; operands[i]; i++)
        total += shares[i] = share_of(grower, operands[i]);
    size -= size && !(tree->rule->needs & OL_ENDS);
    for (size_t i = 0; operands[i]; i++)
        tree->operands[i] =
            grow(grower, operands[i], operands[i] == 'O' ? place | OL_IN_LOOP : place,
                 total ? (size * shares[i] + total / 3) / total : 0);
    return tree;
}

static unsigned *weigh_rules(OlDice *dice, OlDiffLanguage language)
{
    static const unsigned factors[] = {0, 1, 1, 1, 2, 6};
    size_t count = 0;
    while (ol_grammar[count].sort)
        count++;
    unsigned *weights = OL_NEW(dice->arena, unsigned, count);
    for (size_t i = 0; i < count; i++) {
        const OlGrammarRule *rule = &ol_grammar[i];
        unsigned factor = OL_DICE_PICK(dice, factors);
        if (language == OL_DIFF_PYTHON ? rule->python : rule->bytecode)
            weights[i] = rule->weight * (rule->needs & OL_ENDS ? OL_MAX(factor, 1) : factor);
    }
    return weights;
}

OlProgram *ol_program_new(OlDice *dice, OlDiffLanguage language)
{
    static const unsigned sizes[] = {2, 4, 6, 10, 14, 20, 28};
    Grower grower = {dice, weigh_rules(dice, language)};
    unsigned features = 0;
    for (unsigned i = 0; i < OL_FEATURE_COUNT; i++)
        features |= ol_dice_chance(dice, 30) << i;
    bool resumed = ol_dice_chance(dice, 30);
    OlProgram *program = OL_NEW(dice->arena, OlProgram, 1);
    program->language = language;
    program->global = ol_dice_integer(dice, ol_dice_width(dice));
    for (unsigned i = 0; i < OL_VARIABLE_COUNT; i++) {
        unsigned chances = resumed || i < 2 ? 100 : ol_variables[i].name < 'n' && i > 2 ? 25 : 75;
        program->parameters |= (ol_variables[i].python && ol_dice_chance(dice, chances)) << i;
    }
    for (unsigned i = 0; i < OL_FUNCTION_COUNT; i++) {
        const OlGrammarFunction *function = &ol_grammar_functions[i];
        unsigned place = features | function->place | (resumed && !i ? OL_RESUMED : OL_UNRESUMED);
        program->bodies[i] =
            grow(&grower, function->body, place, OL_DICE_PICK(dice, sizes) / (i ? 3 : 1));
    }
    return program;
}

OlValue ol_program_input(OlDice *dice, uint32_t index)
{
    OlValue examples[OL_VARIABLE_COUNT];
    for (unsigned i = 0; i < OL_VARIABLE_COUNT; i++)
        examples[i] = ol_kept_literal(dice->arena, ol_variables[i].python ?: "None");
    OlValue input = ol_dice_input(
        dice, ol_kept_sequence(dice->arena, OL_VALUE_TUPLE, examples, OL_VARIABLE_COUNT), index);
    for (unsigned i = 0; i < OL_VARIABLE_COUNT; i++) {
        OlValue *item = &input.tuple->items[i];
        if (ol_variables[i].name == 'n') {
            ol_value_release(*item);
            *item = ol_value_word(ol_dice_below(dice, ol_dice_chance(dice, 95) ? 6 : 40));
        }
    }
    return input;
}

OlValue ol_program_arguments(OlArena *arena, const OlProgram *program, OlListing listing,
                             OlValue input)
{
    OlValue arguments[OL_VARIABLE_COUNT + 1];
    uint32_t count = 0;
    for (unsigned i = 0; i < OL_VARIABLE_COUNT; i++) {
        if (listing.parameters >> i & 1)
            arguments[count++] = input.tuple->items[i];
    }
    if (listing.takes_global)
        arguments[count++] = program->global;
    return ol_kept_sequence(arena, OL_VALUE_TUPLE, arguments, count);
}

/* The constructs of random programs, each in Python and in bytecode. grammar.c has the tables. */
#ifndef OL_DIFFTEST_GRAMMAR_H
#define OL_DIFFTEST_GRAMMAR_H

#include "difftest/dice.h"

enum { OL_RULE_OPERANDS = 5 };

/* What a rule needs of the program, or of its place in it. */
enum {
    OL_WITH_FLOATS = 1 << 0,
    OL_WITH_UNIONS = 1 << 1,
    OL_WITH_TUPLES = 1 << 2,
    OL_WITH_LISTS = 1 << 3,
    OL_WITH_CALLS = 1 << 4,
    OL_WITH_GROWTH = 1 << 5, /* of integers, with no reduction */
    OL_WITH_RISKS = 1 << 6,  /* of raising, or of never ending */
    OL_FEATURE_COUNT = 7,
    OL_IN_LOOP = 1 << 7,
    OL_IN_ENTRY = 1 << 8,
    OL_IN_RECURSIVE = 1 << 9,
    OL_RESUMED = 1 << 10, /* in a function with checkpoints, whose variables are all parameters */
    OL_UNRESUMED = 1 << 11,
    /* Not a need: its operands cannot lead back to its own sort once the size is spent. */
    OL_ENDS = 1 << 12,
};

typedef enum { OL_EXPRESSION, OL_STATEMENT, OL_FIXED } OlRole;

typedef struct {
    char letter;
    OlRole role;                   /* a node may take the place of any other that is not FIXED */
    unsigned size;                 /* past this, rules that do not end are the likelier */
    OlValue (*draw)(OlDice *dice); /* for a sort of literals; else NULL */
} OlSort;

typedef struct {
    char sort;
    unsigned weight, needs;
    const char *operands;          /* a sort each */
    const char *python, *bytecode; /* either may be NULL */
} OlGrammarRule;

typedef struct {
    char name;
    const char *python, *bytecode; /* its first value, unless it is a parameter; or NULL */
} OlVariable;

typedef struct {
    char name, body;        /* the sort of its body */
    const char *parameters; /* NULL if the program chooses them */
    unsigned place;
} OlGrammarFunction;

enum { OL_VARIABLE_COUNT = 17, OL_FUNCTION_COUNT = 3 };

/* The first rule is the empty statement. The table ends with a row of zeros. */
extern const OlGrammarRule ol_grammar[];
extern const OlVariable ol_variables[OL_VARIABLE_COUNT];
extern const OlGrammarFunction ol_grammar_functions[OL_FUNCTION_COUNT]; /* the entry is first */

const OlSort *ol_sort(char letter);

#endif

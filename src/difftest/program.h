/* A random program: one tree, which prints as Python or as bytecode. */
#ifndef OL_DIFFTEST_PROGRAM_H
#define OL_DIFFTEST_PROGRAM_H

#include "difftest/diff.h"
#include "difftest/grammar.h"

typedef struct OlTree {
    const OlGrammarRule *rule; /* NULL for a literal */
    OlRole role;
    OlValue literal;
    struct OlTree *operands[OL_RULE_OPERANDS];
} OlTree;

typedef struct {
    OlDiffLanguage language;
    OlTree *bodies[OL_FUNCTION_COUNT];
    uint32_t parameters; /* a bit for each variable that the entry takes, if it uses it */
    OlValue global;
} OlProgram;

OlProgram *ol_program_new(OlDice *dice, OlDiffLanguage language);
/* A tuple with a value for every variable, so that it suits whatever the program shrinks to. */
OlValue ol_program_input(OlDice *dice, uint32_t index);

/* Only what the entry reaches is printed. */
typedef struct {
    const char *text;
    uint32_t parameters; /* those that the entry does take */
    bool takes_global;
} OlListing;

extern const char ol_program_entry[];

OlListing ol_program_print(OlArena *arena, const OlProgram *program);
/* The tuple of arguments that the listing takes from an input. */
OlValue ol_program_arguments(OlArena *arena, const OlProgram *program, OlListing listing,
                             OlValue input);

#endif

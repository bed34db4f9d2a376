/* What the parts of the translator from syntax to bytecode share.
 *
 * Nothing here fails for want of support. Code that the device cannot run becomes a `fail` at that
 * point, what follows it is unreachable, and while it is, nothing is emitted and every register is
 * OL_NONE. Any error hands the work back to the host, so the order of errors does not matter; that
 * of reads and writes of lists does. */
#ifndef OL_PYTHON_TRANSLATOR_H
#define OL_PYTHON_TRANSLATOR_H

#include "python/translation.h"

#include "host/builder.h"

/* One function of the module: a Python function or, if it is the first, perhaps a loop. */
typedef struct {
    const OlNode *node;
    const OlNode *function; /* the node itself, or what holds the loop; NULL at module level */
    PyCodeObject *code;
    PyObject *globals, *builtins;
    PyObject *closure;    /* NULL if there is none, or if the cells are in the frame */
    const OlPlace *place; /* of the function, if it is a callee */
} OlScope;

/* Zero until it is first used. */
typedef struct {
    uint32_t number;
} OlLazyLabel;

typedef struct OlLoopLabels {
    OlLazyLabel head, exit;
} OlLoopLabels;

typedef struct {
    OlSources *sources;
    const OlFrame *frame; /* NULL when a function is translated outside any call */
    PyObject *varying;
    OlPyTranslation *translation;
    OlArena *arena; /* the translation's */
    OlBuilder *builder;
    OlObstacle obstacle;
    OL_VEC(OlScope) scopes; /* by function */

    /* The function in hand. */
    uint32_t number;
    OlScope scope;
    PyObject *registers;        /* a dict by name */
    PyObject *declared_globals; /* a set */
    bool has_walrus;
    bool reachable;
    OlLoopLabels *loop;
    PyObject
        *shadowed; /* a dict: the registers of the comprehensions' variables in scope; or NULL */
    uint32_t hidden_frames; /* those that CPython would have open here for comprehensions */
} OlTranslator;

/* translator.c */

/* Abandons the whole translation. */
[[noreturn]] void ol_refuse(OlTranslator *translator, OlReason reason);
void ol_require(OlTranslator *translator, bool success);
/* These give the object, which then lives as long as the translation. The first takes a new
 * reference, where NULL is a failure; the second a borrowed one, or NULL. */
PyObject *ol_own(OlTranslator *translator, PyObject *object);
PyObject *ol_keep(OlTranslator *translator, PyObject *object);
const char *ol_text(OlTranslator *translator, PyObject *string);
/* The number of the function that runs a callee, which is translated in its turn;
 * or OL_NONE and why there is none. */
uint32_t ol_declare_callee(OlTranslator *translator, OlAssumedCallee *callee, OlReason *reason);

/* put.c. Each result is a register, or OL_NONE for a fresh temporary; the one used is returned. */

uint32_t ol_fresh_register(OlTranslator *translator);
uint32_t ol_put(OlTranslator *translator, OlInstruction instruction);
uint32_t ol_put_unary(OlTranslator *translator, OlOp op, uint32_t result, uint32_t a);
uint32_t ol_put_binary(OlTranslator *translator, OlOp op, uint32_t result, uint32_t a, uint32_t b);
uint32_t ol_put_many(OlTranslator *translator, OlOp op, uint32_t result, const uint32_t *operands,
                     uint32_t count);
/* Takes over the value. */
uint32_t ol_put_constant(OlTranslator *translator, uint32_t result, OlValue value);
uint32_t ol_put_word(OlTranslator *translator, int64_t word);
uint32_t ol_put_object(OlTranslator *translator, const OlNode *at, uint32_t result,
                       PyObject *object);
uint32_t ol_put_fail(OlTranslator *translator, const OlNode *at, OlReason reason);
void ol_put_jump(OlTranslator *translator, OlLazyLabel *label);
void ol_put_branch(OlTranslator *translator, uint32_t condition, OlLazyLabel *if_true,
                   OlLazyLabel *if_false);
void ol_put_label(OlTranslator *translator, OlLazyLabel *label);

/* names.c */

/* Declare the first function's parameters, and gather what a scope declares global. */
void ol_declare_parameters(OlTranslator *translator);
void ol_declare_loop_variables(OlTranslator *translator);
void ol_gather_declared_globals(OlTranslator *translator, const OlNode *node);
/* Gives the variables of a comprehension registers of their own. */
void ol_shadow_targets(OlTranslator *translator, const OlNode *comprehension);
/* The register that a Name is assigned through; OL_NONE after a `fail` if it has none. */
uint32_t ol_translate_target(OlTranslator *translator, const OlNode *name);
/* The value of a Name, or of a module's Attribute. */
uint32_t ol_translate_reference(OlTranslator *translator, const OlNode *node, uint32_t result);
uint32_t ol_translate_place(OlTranslator *translator, const OlNode *at, OlPlace place,
                            uint32_t result);
/* The function, type or module that an expression names, and its place; else NULL. It is assumed
 * to stay there, unless it is a Python function. */
PyObject *ol_resolve_static(OlTranslator *translator, const OlNode *node, OlPlace *place);
void ol_assume(OlTranslator *translator, OlPlace place, PyObject *object);
/* The place holds a Python function. */
OlAssumedCallee *ol_assume_callee(OlTranslator *translator, OlPlace place);

/* expressions.c. With no result given, a variable's own register may come back. */

uint32_t ol_translate_expression(OlTranslator *translator, const OlNode *node, uint32_t result);
/* Each of a list of expressions, in an array of registers. */
uint32_t *ol_translate_list(OlTranslator *translator, const OlNode *first);
/* As a tuple, even if it is a list display. */
uint32_t ol_translate_sequence(OlTranslator *translator, const OlNode *node);
void ol_translate_condition(OlTranslator *translator, const OlNode *node, OlLazyLabel *if_true,
                            OlLazyLabel *if_false);
/* A constant, a negated number or a display of those, as an object; else NULL. */
PyObject *ol_literal(OlTranslator *translator, const OlNode *node);

/* calls.c */

uint32_t ol_translate_call(OlTranslator *translator, const OlNode *call, uint32_t result);

/* counters.c */

/* The registers of an iteration. */
typedef struct {
    uint32_t position, step;
    uint32_t limit; /* the range's stop, or the sequence */
    bool in_sequence;
    uint32_t ascending; /* OL_NONE if the comparison is known */
    OlOp comparison;
    uint32_t number; /* what `enumerate` gives next, or OL_NONE */
} OlCounter;

OlCounter ol_start_counter(OlTranslator *translator, const OlNode *iterable);
/* Takes up the outer loop's cursor. */
OlCounter ol_resume_counter(OlTranslator *translator, const OlNode *iterable);
/* Goes on with the next item, or to done. */
uint32_t ol_step_counter(OlTranslator *translator, const OlCounter *counter, OlLazyLabel *done);

/* reductions.c */

uint32_t ol_translate_comprehension(OlTranslator *translator, const OlNode *node, uint32_t result);
/* Folds an iterable, which may be a generator expression, into one value. The op is ADD, MUL, MIN
 * or MAX; OR or AND, for any and all; or APPEND, for a list of the items. */
uint32_t ol_translate_reduction(OlTranslator *translator, OlOp op, const OlNode *iterable,
                                uint32_t result);

/* statements.c */

void ol_translate_store(OlTranslator *translator, const OlNode *target, uint32_t value);

void ol_translate_function_body(OlTranslator *translator);
/* The parameters end with the cursor, if the loop has one. */
void ol_translate_outer_loop(OlTranslator *translator);

#endif

/* Comprehensions, and the builtins that fold an iterable into one value, as loops. */
#include "python/translator.h"

/* A comprehension is a call, and so is the builtin that runs a generator. */
enum { FRAMES_PER_COMPREHENSION = 2 };

typedef struct {
    OlTranslator *translator;
    OlOp op;
    uint32_t total;
    uint32_t started; /* for MIN and MAX: whether there is a total yet */
    OlLazyLabel end;
} Reduction;

static Reduction start(OlTranslator *translator, OlOp op)
{
    Reduction reduction = {translator, op, ol_fresh_register(translator), OL_NONE, {0}};
    if (op == OL_OP_APPEND) {
        ol_put_many(translator, OL_OP_LIST, reduction.total, NULL, 0);
    } else if (op == OL_OP_MIN || op == OL_OP_MAX) {
        ol_put_many(translator, OL_OP_UNBIND, reduction.total, NULL, 0);
        reduction.started = ol_put_constant(translator, OL_NONE, ol_value_bool(false));
    } else {
        bool is_truth = op == OL_OP_AND || op == OL_OP_OR;
        ol_put_constant(translator, reduction.total,
                        is_truth ? ol_value_bool(op == OL_OP_AND) : ol_value_word(op == OL_OP_MUL));
    }
    return reduction;
}

static void take_truth(Reduction *reduction, uint32_t item)
{
    OlTranslator *translator = reduction->translator;
    OlLazyLabel settles = {0}, goes_on = {0};
    bool any = reduction->op == OL_OP_OR;
    ol_put_branch(translator, item, any ? &settles : &goes_on, any ? &goes_on : &settles);
    ol_put_label(translator, &settles);
    ol_put_constant(translator, reduction->total, ol_value_bool(any));
    ol_put_jump(translator, &reduction->end);
    ol_put_label(translator, &goes_on);
}

static void take_extreme(const Reduction *reduction, uint32_t item)
{
    OlTranslator *translator = reduction->translator;
    OlLazyLabel first = {0}, later = {0}, taken = {0};
    ol_put_branch(translator, reduction->started, &later, &first);
    ol_put_label(translator, &first);
    ol_put_unary(translator, OL_OP_MOVE, reduction->total, item);
    ol_put_constant(translator, reduction->started, ol_value_bool(true));
    ol_put_jump(translator, &taken);
    ol_put_label(translator, &later);
    ol_put_binary(translator, reduction->op, reduction->total, reduction->total, item);
    ol_put_label(translator, &taken);
}

static void take(Reduction *reduction, uint32_t item)
{
    OlTranslator *translator = reduction->translator;
    OlOp op = reduction->op;
    if (op == OL_OP_AND || op == OL_OP_OR) {
        take_truth(reduction, item);
    } else if (op == OL_OP_MIN || op == OL_OP_MAX) {
        take_extreme(reduction, item);
    } else if (op == OL_OP_APPEND) {
        ol_put_binary(translator, op, OL_NONE, reduction->total, item);
    } else {
        /* From 3.12 a sum of floats is compensated, so it is left to the host. */
        if (op == OL_OP_ADD && PY_VERSION_HEX >= 0x030C0000)
            item = ol_put_unary(translator, OL_OP_INDEX, OL_NONE, item);
        ol_put_binary(translator, op, reduction->total, reduction->total, item);
    }
}

/* One `for` of a comprehension, with all that follows it inside. */
static void run_clause(Reduction *reduction, const OlNode *node, const OlNode *clause,
                       OlCounter counter)
{
    OlTranslator *translator = reduction->translator;
    OlLazyLabel head = {0}, done = {0};
    ol_put_label(translator, &head);
    ol_translate_store(translator, OL_CHILD(clause, target),
                       ol_step_counter(translator, &counter, &done));
    OL_EACH_NODE(condition, OL_CHILD(clause, ifs)) {
        OlLazyLabel holds = {0};
        ol_translate_condition(translator, condition, &holds, &head);
        ol_put_label(translator, &holds);
    }
    const OlNode *inner = ol_node_next(clause);
    if (inner)
        run_clause(reduction, node, inner, ol_start_counter(translator, OL_CHILD(inner, iter)));
    else
        take(reduction, ol_translate_expression(translator, OL_CHILD(node, elt), OL_NONE));
    ol_put_jump(translator, &head);
    ol_put_label(translator, &done);
}

/* The first iterable belongs to the code around it, and all the rest to the comprehension. */
static void run_comprehension(Reduction *reduction, const OlNode *node)
{
    OlTranslator *translator = reduction->translator;
    const OlNode *first = OL_CHILD(node, generators);
    uint32_t clauses = 0;
    OL_EACH_NODE(clause, first) {
        if (clause->kind != OL_NODE_comprehension || ++clauses > OL_MAX_TUPLE_DEPTH) {
            ol_put_fail(translator, node, OL_REASON_EXPRESSION);
            return;
        }
    }
    OlCounter counter = ol_start_counter(translator, OL_CHILD(first, iter));
    PyObject *shadowed = translator->shadowed;
    ol_shadow_targets(translator, node);
    translator->hidden_frames += FRAMES_PER_COMPREHENSION;
    translator->translation->hidden_frames =
        OL_MAX(translator->translation->hidden_frames, translator->hidden_frames);
    run_clause(reduction, node, first, counter);
    translator->hidden_frames -= FRAMES_PER_COMPREHENSION;
    translator->shadowed = shadowed;
}

static void run_iterable(Reduction *reduction, const OlNode *iterable)
{
    OlTranslator *translator = reduction->translator;
    OlLazyLabel head = {0}, done = {0};
    OlCounter counter = ol_start_counter(translator, iterable);
    ol_put_label(translator, &head);
    take(reduction, ol_step_counter(translator, &counter, &done));
    ol_put_jump(translator, &head);
    ol_put_label(translator, &done);
}

static uint32_t finish(Reduction *reduction, uint32_t result)
{
    ol_put_label(reduction->translator, &reduction->end);
    return ol_put_unary(reduction->translator, OL_OP_MOVE, result, reduction->total);
}

uint32_t ol_translate_comprehension(OlTranslator *translator, const OlNode *node, uint32_t result)
{
    Reduction reduction = start(translator, OL_OP_APPEND);
    run_comprehension(&reduction, node);
    return finish(&reduction, result);
}

uint32_t ol_translate_reduction(OlTranslator *translator, OlOp op, const OlNode *iterable,
                                uint32_t result)
{
    Reduction reduction = start(translator, op);
    (iterable->kind == OL_NODE_GeneratorExp ? run_comprehension : run_iterable)(&reduction,
                                                                                iterable);
    return finish(&reduction, result);
}

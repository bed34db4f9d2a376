/* Translates a function or loop, and then each function that it calls, into one module. */
#include "python/translator.h"

enum { MAX_FUNCTIONS = 256 };

void ol_refuse(OlTranslator *translator, OlReason reason)
{
    translator->obstacle.reason = reason;
    ol_arena_fail(translator->arena, OL_ERROR_LIMIT, "%s", ol_reason_meaning(reason));
}

void ol_require(OlTranslator *translator, bool success)
{
    if (!success)
        ol_refuse(translator, OL_REASON_MEMORY);
}

PyObject *ol_own(OlTranslator *translator, PyObject *object)
{
    bool kept = object && PyList_Append(translator->translation->kept, object) == 0;
    Py_XDECREF(object);
    ol_require(translator, kept);
    return object;
}

PyObject *ol_keep(OlTranslator *translator, PyObject *object)
{
    return object ? ol_own(translator, Py_NewRef(object)) : NULL;
}

const char *ol_text(OlTranslator *translator, PyObject *string)
{
    return PyBytes_AS_STRING(ol_own(translator, ol_printable(string)));
}

static OlReason check_namespaces(const OlScope *scope)
{
    bool plain = PyDict_CheckExact(scope->globals) && PyDict_CheckExact(scope->builtins);
    return plain ? OL_REASON_NONE : OL_REASON_VALUE;
}

static OlReason check_function(const OlScope *scope)
{
    if (scope->code->co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR))
        return OL_REASON_GENERATOR;
    if (scope->code->co_flags & (CO_VARARGS | CO_VARKEYWORDS))
        return OL_REASON_SIGNATURE;
    return check_namespaces(scope);
}

static uint32_t add_scope(OlTranslator *translator, OlScope scope)
{
    ol_keep(translator, (PyObject *)scope.code);
    ol_keep(translator, scope.globals);
    ol_keep(translator, scope.builtins);
    ol_build_function(translator->builder, ol_text(translator, scope.code->co_name),
                      ol_text(translator, scope.code->co_filename), scope.node->line);
    return OL_PUSH(translator->arena, translator->scopes, scope);
}

static uint32_t find_scope(const OlTranslator *translator, const OlScope *wanted)
{
    OL_EACH(scope, translator->scopes)
        if (scope->code == wanted->code && scope->globals == wanted->globals &&
            scope->builtins == wanted->builtins && scope->closure == wanted->closure &&
            !ol_node_is_loop(scope->node))
            return scope - translator->scopes.items;
    return OL_NONE;
}

uint32_t ol_declare_callee(OlTranslator *translator, OlAssumedCallee *callee, OlReason *reason)
{
    OlScope scope = {.code = (PyCodeObject *)callee->code,
                     .globals = callee->globals,
                     .builtins = callee->builtins,
                     .closure =
                         PyFunction_GET_CLOSURE(ol_place_read(&callee->place, translator->frame)),
                     .place = &callee->place};
    uint32_t number = find_scope(translator, &scope);
    if (number != OL_NONE) {
        /* That function's free variables are read through the place where it was first met. */
        if (scope.closure)
            callee->twin = translator->scopes.items[number].place;
        return number;
    }
    *reason =
        translator->scopes.count < MAX_FUNCTIONS ? check_function(&scope) : OL_REASON_TOO_LARGE;
    if (*reason)
        return OL_NONE;
    OlDefinition definition = ol_sources_find(translator->sources, scope.code, OL_GUARD_NOTHING);
    *reason = definition.reason;
    scope.node = scope.function = definition.node;
    return scope.node ? add_scope(translator, scope) : OL_NONE;
}

static void translate_scope(OlTranslator *translator, uint32_t number)
{
    const OlNode *node = translator->scopes.items[number].node;
    translator->number = number;
    translator->scope = translator->scopes.items[number];
    translator->registers = ol_own(translator, PyDict_New());
    translator->declared_globals = ol_own(translator, PySet_New(NULL));
    translator->has_walrus = ol_node_contains(node, OL_NODE_NamedExpr);
    translator->reachable = true;
    ol_build_in(translator->builder, number);
    if (translator->scope.function)
        ol_gather_declared_globals(translator, translator->scope.function);
    if (ol_node_is_loop(node)) {
        ol_declare_loop_variables(translator);
        ol_translate_outer_loop(translator);
    } else {
        ol_declare_parameters(translator);
        ol_translate_function_body(translator);
    }
}

static void translate_scopes(OlTranslator *translator)
{
    for (uint32_t number = 0; number < translator->scopes.count; number++)
        translate_scope(translator, number);
    if (translator->translation->inputs.count > OL_MAX_INPUTS)
        ol_refuse(translator, OL_REASON_TOO_LARGE);
}

static void frame_stage(OlArena *, void *context)
{
    OlTranslator *translator = context;
    const OlScope *scope = &translator->scope;
    OlReason reason =
        ol_node_is_loop(scope->node) ? check_namespaces(scope) : check_function(scope);
    if (!(scope->code->co_flags & CO_OPTIMIZED) && translator->frame->locals != scope->globals)
        reason = OL_REASON_VALUE;
    if (reason)
        ol_refuse(translator, reason);
    translator->translation->is_loop = ol_node_is_loop(scope->node);
    translator->translation->globals = scope->globals;
    translator->translation->builtins = scope->builtins;
    add_scope(translator, *scope);
    translate_scopes(translator);
}

typedef struct {
    OlTranslator translator;
    PyFunctionObject *function;
} FunctionRequest;

static void function_stage(OlArena *, void *context)
{
    FunctionRequest *request = context;
    OlTranslator *translator = &request->translator;
    OlReason reason = OL_REASON_NONE;
    translator->varying = ol_own(translator, PySet_New(NULL));
    PyObject *name = request->function->func_name;
    PyObject *dict = ol_own(translator, Py_BuildValue("{OO}", name, request->function));
    OlPlace place = {.kind = OL_IN_DICT, .name = name, .dict = dict};
    if (ol_declare_callee(translator, ol_assume_callee(translator, place), &reason) == OL_NONE)
        ol_refuse(translator, reason);
    translate_scopes(translator);
}

static OlPyTranslation *run(OlTranslator *translator, void (*stage)(OlArena *, void *),
                            OlObstacle *obstacle)
{
    OlPyTranslation *translation = calloc(1, sizeof *translation);
    translator->obstacle.reason = OL_REASON_MEMORY;
    *obstacle = translator->obstacle;
    if (!translation)
        return NULL;
    /* The program must not change under us, as it could in a finalizer. */
    bool collecting = PyGC_Disable();
    translation->kept = PyList_New(0);
    translator->translation = translation;
    translator->arena = &translation->arena;
    translator->builder = ol_builder_new();
    OlError error;
    if (translation->kept && translator->builder &&
        ol_arena_run(translator->arena, stage, translator, &error)) {
        translation->module = ol_builder_finish(translator->builder, &error);
        if (!translation->module && error.status != OL_ERROR_MEMORY)
            obstacle->reason =
                error.status == OL_ERROR_LIMIT ? OL_REASON_TOO_LARGE : OL_REASON_COMPILER;
    } else {
        ol_builder_discard(translator->builder);
        *obstacle = translator->obstacle;
    }
    if (collecting)
        PyGC_Enable();
    if (translation->module)
        return translation;
    ol_dismiss_error();
    ol_translation_discard(translation);
    return NULL;
}

OlPyTranslation *ol_translate_frame(OlSources *sources, const OlSource *source,
                                    const OlGuardSite *site, const OlFrame *frame,
                                    OlObstacle *obstacle)
{
    OlTranslator translator = {.sources = sources,
                               .frame = frame,
                               .varying = source->varying,
                               .obstacle.line = site->node->line,
                               .scope = {site->node, site->function, frame->code, frame->globals,
                                         frame->builtins, NULL, NULL}};
    return run(&translator, frame_stage, obstacle);
}

OlPyTranslation *ol_translate_function(OlSources *sources, PyObject *function, OlObstacle *obstacle)
{
    FunctionRequest request = {{.sources = sources}, (PyFunctionObject *)function};
    return run(&request.translator, function_stage, obstacle);
}

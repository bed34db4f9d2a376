#include "python/rewrite.h"

#include "python/survey.h"

#include <string.h>

static const char placeholder_prefix[] = "\xff offlane guard ";

typedef struct {
    OlArena *arena;
    const OlNode *module;
    OlGuarding guarding;
    PyObject *classes; /* the _ast module */
    PyObject *made;    /* a list that owns the new objects */
    PyObject *model;   /* the node whose position they take */
    OlGuardSiteVec sites;
    uint32_t site; /* the one in hand */
} Rewriter;

static void require(Rewriter *rewriter, bool success)
{
    if (!success)
        ol_arena_fail(rewriter->arena, OL_ERROR_SYSTEM, "cannot rewrite the syntax tree");
}

static PyObject *own(Rewriter *rewriter, PyObject *object)
{
    bool kept = object && PyList_Append(rewriter->made, object) == 0;
    Py_XDECREF(object);
    require(rewriter, kept);
    return object;
}

static PyObject *get(Rewriter *rewriter, PyObject *object, const char *name)
{
    return own(rewriter, PyObject_GetAttrString(object, name));
}

static void set(Rewriter *rewriter, PyObject *object, const char *name, PyObject *value)
{
    require(rewriter, PyObject_SetAttrString(object, name, value) == 0);
}

static PyObject *symbol(Rewriter *rewriter, const char *class)
{
    return own(rewriter, PyObject_CallNoArgs(get(rewriter, rewriter->classes, class)));
}

/* The format, as for Py_BuildValue, makes a tuple of the node's fields. */
static PyObject *make(Rewriter *rewriter, const char *class, const char *format, ...)
{
    static const char *const position[] = {"lineno", "col_offset", "end_lineno", "end_col_offset"};
    va_list arguments;
    va_start(arguments, format);
    PyObject *fields = Py_VaBuildValue(format, arguments);
    va_end(arguments);
    own(rewriter, fields);
    PyObject *node =
        own(rewriter, PyObject_CallObject(get(rewriter, rewriter->classes, class), fields));
    for (size_t i = 0; i < OL_COUNT(position); i++)
        set(rewriter, node, position[i], get(rewriter, rewriter->model, position[i]));
    return node;
}

static PyObject *guard(Rewriter *rewriter)
{
    return make(rewriter, "Constant", "(N)",
                PyBytes_FromFormat("%s%u", placeholder_prefix, rewriter->site));
}

const OlGuardSite *ol_placeholder_site(const OlGuardSiteVec *sites, PyObject *constant)
{
    size_t length = sizeof placeholder_prefix - 1;
    if (!PyBytes_Check(constant) ||
        strncmp(PyBytes_AS_STRING(constant), placeholder_prefix, length) != 0)
        return NULL;
    unsigned long index = strtoul(PyBytes_AS_STRING(constant) + length, NULL, 10);
    return index < sites->count ? &sites->items[index] : NULL;
}

static PyObject *ask(Rewriter *rewriter, OlQuestion question, const char *comparison)
{
    return make(rewriter, "Compare", "(O[O][O])", make(rewriter, "Constant", "(i)", question),
                symbol(rewriter, comparison), guard(rewriter));
}

static PyObject *result(Rewriter *rewriter)
{
    return make(rewriter, "UnaryOp", "(OO)", symbol(rewriter, "UAdd"), guard(rewriter));
}

static void insert_return(Rewriter *rewriter, PyObject *statements, int at, OlQuestion question)
{
    PyObject *test = make(rewriter, "If", "(O[O][])", ask(rewriter, question, "In"),
                          make(rewriter, "Return", "(O)", result(rewriter)));
    require(rewriter, PyList_Insert(statements, at, test) == 0);
}

static void guard_function(Rewriter *rewriter, const OlNode *function)
{
    const OlNode *first = OL_CHILD(function, body);
    const OlNode *text = first->kind == OL_NODE_Expr ? OL_CHILD(first, value) : NULL;
    bool documented = text && text->kind == OL_NODE_Constant && PyUnicode_Check(text->value);
    rewriter->model = (documented ? ol_node_next(first) ?: first : first)->original;
    if (function->kind == OL_NODE_Lambda)
        set(rewriter, function->original, "body",
            make(rewriter, "IfExp", "(OOO)", ask(rewriter, OL_ASK_RUN, "In"), result(rewriter),
                 first->original));
    else
        insert_return(rewriter, get(rewriter, function->original, "body"), documented, OL_ASK_RUN);
}

static void guard_loop_head(Rewriter *rewriter, const OlNode *loop)
{
    bool is_for = loop->kind == OL_NODE_For;
    PyObject *head = (is_for ? OL_CHILD(loop, iter) : OL_CHILD(loop, test))->original;
    rewriter->model = head;
    if (is_for) {
        PyObject *iterator =
            make(rewriter, "Subscript", "(OOO)", guard(rewriter), head, symbol(rewriter, "Load"));
        set(rewriter, loop->original, "iter",
            make(rewriter, "IfExp", "(OOO)", ask(rewriter, OL_ASK_RUN, "In"), iterator, head));
    } else {
        set(rewriter, loop->original, "test",
            make(rewriter, "BoolOp", "(O[OO])", symbol(rewriter, "And"),
                 ask(rewriter, OL_ASK_RUN, "NotIn"), head));
    }
}

/* When the device ends a loop, however it does, the host goes on to the else clause. */
static void guard_loop(Rewriter *rewriter, const OlNode *loop, OlGuardSite *site)
{
    guard_loop_head(rewriter, loop);
    PyObject *orelse = get(rewriter, loop->original, "orelse");
    site->asks_broke = OL_CHILD(loop, orelse) && ol_node_contains(loop, OL_NODE_Break);
    if (site->asks_broke) {
        PyObject *test =
            make(rewriter, "If", "(OO[])", ask(rewriter, OL_ASK_BROKE, "NotIn"), orelse);
        orelse = own(rewriter, Py_BuildValue("[O]", test));
        set(rewriter, loop->original, "orelse", orelse);
    }
    if (ol_node_contains(loop, OL_NODE_Return))
        insert_return(rewriter, orelse, 0, OL_ASK_RETURNED);
}

/* The iterable is compiled twice, so it must hold no code objects of its own. */
static bool may_be_range_or_sequence(const OlNode *iterable)
{
    OlNodeKind kind = iterable->kind;
    return (kind == OL_NODE_Call || kind == OL_NODE_Name || kind == OL_NODE_Attribute ||
            kind == OL_NODE_Tuple || kind == OL_NODE_Subscript) &&
           !ol_node_contains(iterable, OL_NODE_Lambda) &&
           !ol_node_contains(iterable, OL_NODE_comprehension);
}

static bool can_guard(const Rewriter *rewriter, const OlNode *node, const OlNode *scope)
{
    if (!ol_node_is_loop(node))
        return node->kind == OL_NODE_FunctionDef ||
               (node->kind == OL_NODE_Lambda && rewriter->guarding == OL_GUARD_EVERYTHING);
    if (scope && scope->kind == OL_NODE_ClassDef)
        return false;
    /* An asynchronous generator may not return a value. */
    if (scope && scope->kind == OL_NODE_AsyncFunctionDef && ol_node_contains(node, OL_NODE_Return))
        return false;
    return node->kind == OL_NODE_While || may_be_range_or_sequence(OL_CHILD(node, iter));
}

static void consider(Rewriter *rewriter, const OlNode *node, const OlNode *scope)
{
    if (rewriter->guarding != OL_GUARD_EVERYTHING && !ol_survey_computes(node))
        return;
    const OlNode *function = ol_node_is_loop(node) ? scope : node;
    OlObstacle obstacle = ol_survey_obstacle(node, function, rewriter->module);
    if (obstacle.reason && rewriter->guarding == OL_GUARD_LIKELY)
        return;
    OL_PUSH(rewriter->arena, rewriter->sites, (OlGuardSite){node, function, obstacle, false});
}

static void walk(Rewriter *rewriter, const OlNode *node, const OlNode *scope)
{
    if (can_guard(rewriter, node, scope))
        consider(rewriter, node, scope);
    for (const OlNode *child = node->children; child; child = child->sibling)
        walk(rewriter, child, ol_node_is_scope(node) ? node : scope);
}

OlGuardSiteVec ol_find_sites(OlArena *arena, const OlNode *module, OlGuarding guarding)
{
    Rewriter rewriter = {.arena = arena, .module = module, .guarding = guarding};
    walk(&rewriter, module, NULL);
    return rewriter.sites;
}

static void release(void *object)
{
    Py_XDECREF((PyObject *)object);
}

OlGuardSiteVec ol_rewrite(OlArena *arena, const OlNode *module, OlGuarding guarding)
{
    Rewriter rewriter = {.arena = arena, .sites = ol_find_sites(arena, module, guarding)};
    rewriter.made = PyList_New(0);
    ol_arena_defer(arena, release, rewriter.made);
    require(&rewriter, rewriter.made);
    rewriter.classes = own(&rewriter, PyImport_ImportModule("_ast"));
    for (; rewriter.site < rewriter.sites.count; rewriter.site++) {
        OlGuardSite *site = &rewriter.sites.items[rewriter.site];
        if (ol_node_is_loop(site->node))
            guard_loop(&rewriter, site->node, site);
        else
            guard_function(&rewriter, site->node);
    }
    require(&rewriter, PyList_SetSlice(rewriter.made, 0, PY_SSIZE_T_MAX, NULL) == 0);
    return rewriter.sites;
}

#include "python/syntax.h"

#include <string.h>

enum { MAX_DEPTH = 400 };

static const char *const kind_names[] = {
#define X(name) [OL_NODE_##name] = #name,
    OL_NODE_KINDS(X)
#undef X
};

static const char *const field_names[] = {
#define X(name) [OL_FIELD_##name] = #name,
    OL_FIELDS(X)
#undef X
};

static const struct {
    const char *name;
    OlOp op;
    bool negated;
} operators[] = {
    {"Add", OL_OP_ADD, false},       {"Sub", OL_OP_SUB, false},
    {"Mult", OL_OP_MUL, false},      {"Div", OL_OP_TRUEDIV, false},
    {"Mod", OL_OP_MOD, false},       {"FloorDiv", OL_OP_FLOORDIV, false},
    {"Pow", OL_OP_POW, false},       {"LShift", OL_OP_SHL, false},
    {"RShift", OL_OP_SHR, false},    {"BitAnd", OL_OP_AND, false},
    {"BitOr", OL_OP_OR, false},      {"BitXor", OL_OP_XOR, false},
    {"USub", OL_OP_NEG, false},      {"UAdd", OL_OP_POS, false},
    {"Invert", OL_OP_INVERT, false}, {"Not", OL_OP_NOT, false},
    {"And", OL_OP_AND, false},       {"Or", OL_OP_OR, false},
    {"Lt", OL_OP_LT, false},         {"LtE", OL_OP_LE, false},
    {"Gt", OL_OP_GT, false},         {"GtE", OL_OP_GE, false},
    {"Eq", OL_OP_EQ, false},         {"NotEq", OL_OP_NE, false},
    {"Is", OL_OP_IS, false},         {"IsNot", OL_OP_IS, true},
    {"In", OL_OP_IN, false},         {"NotIn", OL_OP_IN, true},
};

typedef struct {
    OlArena *arena;
    PyObject *kept;
} Copier;

/* 0, which means "other" in both tables, if it is not there. */
static int find_name(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 1; i < count; i++)
        if (names[i] && names[i][0] == name[0] && strcmp(names[i], name) == 0)
            return i;
    return 0;
}

static void set_operator(OlNode *node, PyObject *object)
{
    for (size_t i = 0; i < OL_COUNT(operators); i++) {
        if (strcmp(operators[i].name, Py_TYPE(object)->tp_name) == 0) {
            node->op = operators[i].op;
            node->negated = operators[i].negated;
            return;
        }
    }
}

static void set_value(Copier *copier, OlNode *node, PyObject *value)
{
    if (PyList_Append(copier->kept, value) < 0)
        ol_arena_fail(copier->arena, OL_ERROR_MEMORY, "out of memory");
    node->value = value;
}

static OlNode *copy_node(Copier *copier, PyObject *object, OlField field, int depth);

/* Gives the link for the next child. */
static OlNode **add_child(Copier *copier, OlNode **link, PyObject *object, OlField field, int depth)
{
    /* Only nodes, and the strings of a `global`, count. */
    if (!Py_TYPE(object)->tp_dictoffset && field != OL_FIELD_names)
        return link;
    *link = copy_node(copier, object, field, depth);
    return &(*link)->sibling;
}

static void copy_fields(Copier *copier, OlNode *node, PyObject *fields, int depth)
{
    OlNode **link = &node->children;
    PyObject *key, *item;
    for (Py_ssize_t at = 0; PyDict_Next(fields, &at, &key, &item);) {
        const char *name = PyUnicode_DATA(key); /* always ASCII */
        OlField field = find_name(field_names, OL_COUNT(field_names), name);
        if (node->kind == OL_NODE_Constant ? field == OL_FIELD_value : PyUnicode_Check(item))
            set_value(copier, node, item);
        else if (strcmp(name, "lineno") == 0)
            node->line = PyLong_AsLong(item);
        else if (strcmp(name, "end_lineno") == 0)
            node->end_line = PyLong_AsLong(item);
        else if (strcmp(name, "ctx") == 0)
            node->stores = strcmp(Py_TYPE(item)->tp_name, "Load") != 0;
        else if (strcmp(name, "is_async") == 0 && PyLong_AsLong(item))
            node->kind = OL_NODE_Other;
        else if (strcmp(name, "op") == 0)
            set_operator(node, item);
        else if (!PyList_Check(item))
            link = add_child(copier, link, item, field, depth + 1);
        else
            for (Py_ssize_t i = 0; i < PyList_GET_SIZE(item); i++)
                link = add_child(copier, link, PyList_GET_ITEM(item, i), field, depth + 1);
    }
}

static OlNode *copy_node(Copier *copier, PyObject *object, OlField field, int depth)
{
    OlNode *node = OL_NEW(copier->arena, OlNode, 1);
    *node = (OlNode){.field = field, .op = OL_OP_COUNT, .original = object};
    if (PyUnicode_Check(object)) {
        set_value(copier, node, object);
    } else if (field == OL_FIELD_ops) {
        node->kind = OL_NODE_Operator;
        set_operator(node, object);
    } else if (depth < MAX_DEPTH) {
        node->kind = find_name(kind_names, OL_COUNT(kind_names), Py_TYPE(object)->tp_name);
        /* A definition is kept only with enough of its body to show a docstring. */
        if (ol_node_is_scope(node) && depth + 2 >= MAX_DEPTH)
            node->kind = OL_NODE_Other;
        PyObject *fields = PyObject_GenericGetDict(object, NULL);
        if (!fields)
            ol_arena_fail(copier->arena, OL_ERROR_MEMORY, "out of memory");
        Py_DECREF(fields); /* the object holds it too */
        copy_fields(copier, node, fields, depth);
    }
    return node;
}

const OlNode *ol_syntax_copy(OlArena *arena, PyObject *tree, PyObject *kept)
{
    return copy_node(&(Copier){arena, kept}, tree, OL_FIELD_other, 0);
}

const OlNode *ol_node_child(const OlNode *node, OlField field)
{
    const OlNode *child = node->children;
    while (child && child->field != field)
        child = child->sibling;
    return child;
}

const OlNode *ol_node_next(const OlNode *node)
{
    return node->sibling && node->sibling->field == node->field ? node->sibling : NULL;
}

uint32_t ol_node_count(const OlNode *first)
{
    uint32_t count = 0;
    OL_EACH_NODE(node, first)
        count++;
    return count;
}

bool ol_node_is_scope(const OlNode *node)
{
    return node->kind == OL_NODE_FunctionDef || node->kind == OL_NODE_AsyncFunctionDef ||
           node->kind == OL_NODE_Lambda || node->kind == OL_NODE_ClassDef;
}

bool ol_node_is_loop(const OlNode *node)
{
    return node->kind == OL_NODE_For || node->kind == OL_NODE_While;
}

bool ol_node_is_comprehension(const OlNode *node)
{
    return node->kind == OL_NODE_ListComp || node->kind == OL_NODE_GeneratorExp;
}

bool ol_node_is_named(const OlNode *node, const char *name)
{
    return PyUnicode_CompareWithASCIIString(node->value, name) == 0;
}

bool ol_node_contains(const OlNode *node, OlNodeKind kind)
{
    for (const OlNode *child = node->children; child; child = child->sibling)
        if (child->kind == kind || (!ol_node_is_scope(child) && ol_node_contains(child, kind)))
            return true;
    return false;
}

bool ol_node_gather_stores(const OlNode *node, PyObject *names)
{
    if (node->kind == OL_NODE_Name && node->stores)
        return PySet_Add(names, node->value) == 0;
    for (const OlNode *child = node->children; child; child = child->sibling) {
        bool is_apart = ol_node_is_scope(child) ||
                        (node->kind == OL_NODE_comprehension && child->field == OL_FIELD_target);
        if (!is_apart && !ol_node_gather_stores(child, names))
            return false;
    }
    return true;
}

static const struct Method {
    const char *name;
    OlOp op; /* whose first operand is the object */
} methods[] = {
    {"append", OL_OP_APPEND},
    {"bit_count", OL_OP_BIT_COUNT},
    {"bit_length", OL_OP_BIT_LENGTH},
    {"pop", OL_OP_POP},
};

OlOp ol_method_op(const OlNode *call)
{
    const OlNode *callee = OL_CHILD(call, func);
    int operands = 1 + (int)ol_node_count(OL_CHILD(call, args));
    if (callee->kind != OL_NODE_Attribute || OL_CHILD(call, keywords))
        return OL_OP_COUNT;
    for (const struct Method *row = methods; row < methods + OL_COUNT(methods); row++)
        if (ol_node_is_named(callee, row->name) && ol_ops[row->op].operands == operands)
            return row->op;
    return OL_OP_COUNT;
}

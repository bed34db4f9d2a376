/* A compact copy of CPython's syntax tree, which C can walk without references or errors. */
#ifndef OL_PYTHON_SYNTAX_H
#define OL_PYTHON_SYNTAX_H

#include "python/cpython.h"

#include "host/bytecode.h"

// clang-format off
/* The classes of the `ast` module that we tell apart. Any other is OL_NODE_Other. */
#define OL_NODE_KINDS(X)                                                                          \
    X(Name) X(Constant) X(BinOp) X(UnaryOp) X(BoolOp) X(Compare) X(IfExp) X(NamedExpr) X(Call)    \
    X(keyword) X(Attribute) X(Subscript) X(Slice) X(Tuple) X(List) X(Set) X(Assign) X(AugAssign)  \
    X(AnnAssign) X(Expr) X(If) X(While) X(For) X(Break) X(Continue) X(Return) X(Raise) X(Assert)  \
    X(Delete) X(Pass) X(Global) X(Nonlocal) X(arg) X(FunctionDef) X(AsyncFunctionDef) X(ClassDef) \
    X(Lambda) X(comprehension) X(ListComp) X(GeneratorExp)

/* The fields that we tell apart, likewise. */
#define OL_FIELDS(X)                                                                              \
    X(value) X(left) X(right) X(operand) X(values) X(ops) X(comparators) X(test) X(body)          \
    X(orelse) X(target) X(targets) X(iter) X(func) X(args) X(keywords) X(elts) X(slice) X(lower)  \
    X(upper) X(step) X(names) X(decorator_list) X(elt) X(generators) X(ifs)
// clang-format on

typedef enum {
    OL_NODE_Other,
    OL_NODE_Operator,
#define X(name) OL_NODE_##name,
    OL_NODE_KINDS(X)
#undef X
} OlNodeKind;

typedef enum {
    OL_FIELD_other,
#define X(name) OL_FIELD_##name,
    OL_FIELDS(X)
#undef X
} OlField;

typedef struct OlNode {
    OlNodeKind kind;
    OlField field; /* where it hangs in its parent */
    uint32_t line, end_line;
    OlOp op;         /* its operator's; AND and OR stand for `and` and `or` too; else OL_OP_COUNT */
    bool negated;    /* `is not`, `not in` */
    bool stores;     /* it is assigned or deleted */
    PyObject *value; /* a Constant's; or the identifier, if it has one */
    PyObject *original; /* valid while CPython's tree lives */
    struct OlNode *children, *sibling;
} OlNode;

/* A stage in the arena. The values are appended to kept, a list that must outlive the nodes.
 * What nests too deeply becomes an Other with no children. */
const OlNode *ol_syntax_copy(OlArena *arena, PyObject *tree, PyObject *kept);

const OlNode *ol_node_child(const OlNode *node, OlField field);
/* The next in the same list, or NULL. */
const OlNode *ol_node_next(const OlNode *node);
uint32_t ol_node_count(const OlNode *first);

#define OL_CHILD(node, field) ol_node_child(node, OL_FIELD_##field)
#define OL_EACH_NODE(item, first) \
    for (const OlNode *item = (first); item; item = ol_node_next(item))

/* A function, lambda or class. */
bool ol_node_is_scope(const OlNode *node);
bool ol_node_is_loop(const OlNode *node);
/* A list comprehension or a generator expression. */
bool ol_node_is_comprehension(const OlNode *node);
bool ol_node_is_named(const OlNode *node, const char *name);
/* The operation for a Call of a method of int or list, or OL_OP_COUNT. */
OlOp ol_method_op(const OlNode *call);
/* Whether a node of this kind lies below, in the same scope. */
bool ol_node_contains(const OlNode *node, OlNodeKind kind);
/* Adds to a set the names assigned below, in the same scope. False with an exception. */
bool ol_node_gather_stores(const OlNode *node, PyObject *names);

/* Why some code stays on the host, and where. */
typedef struct {
    OlReason reason;
    uint32_t line;
} OlObstacle;

#endif

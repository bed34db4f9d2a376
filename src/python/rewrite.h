/* Writes guards into CPython's syntax tree. With G for the guard:
 *
 *     def f():                     while 0 not in G and test:     for x in G[xs] if 0 in G else xs:
 *         if 0 in G: return +G         ...                            ...
 *         ...                      else:                          else: (as for while)
 *                                      if 1 in G: return +G
 *                                      if 2 not in G: ...
 *
 * None of these is a call, needs a variable or is folded by the compiler, and with an empty bytes
 * object for G, which is what marshal and pickle make of a guard, the code does as it did. */
#ifndef OL_PYTHON_REWRITE_H
#define OL_PYTHON_REWRITE_H

#include "python/syntax.h"

typedef enum { OL_ASK_RUN, OL_ASK_RETURNED, OL_ASK_BROKE } OlQuestion;

typedef enum {
    OL_GUARD_NOTHING,
    OL_GUARD_LIKELY,     /* what the survey favours */
    OL_GUARD_COMPUTING,  /* also what it does not, so that a report can say why */
    OL_GUARD_EVERYTHING, /* for the decorator */
} OlGuarding;

/* A function or loop with a guard. */
typedef struct {
    const OlNode *node;
    const OlNode *function; /* the node itself, or what holds the loop; NULL at module level */
    OlObstacle obstacle;    /* the survey's */
    bool asks_broke;
} OlGuardSite;

typedef OL_VEC(OlGuardSite) OlGuardSiteVec;

/* A stage in the arena: where the guards would go. */
OlGuardSiteVec ol_find_sites(OlArena *arena, const OlNode *module, OlGuarding guarding);
/* A stage in the arena, which changes the nodes' originals. Each G is a placeholder. */
OlGuardSiteVec ol_rewrite(OlArena *arena, const OlNode *module, OlGuarding guarding);
/* The site that a constant stands for, or NULL. */
const OlGuardSite *ol_placeholder_site(const OlGuardSiteVec *sites, PyObject *constant);

#endif

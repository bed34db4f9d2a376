/* Order, dominators and loops of a control-flow graph, for every IR. Node 0 is the entry. */
#ifndef OL_SUPPORT_GRAPH_H
#define OL_SUPPORT_GRAPH_H

#include "support/vec.h"

typedef struct {
    OlIndexVec successors;
    /* The rest is filled in by ol_graph_analyse, and counts reachable nodes only. */
    OlIndexVec predecessors;
    uint32_t rank;        /* place in the order; OL_NONE if unreachable */
    uint32_t dominator;   /* immediate; OL_NONE for the entry */
    uint32_t first, size; /* its subtree of dominators, as a run of preorder numbers */
    uint32_t loop;  /* head of the innermost loop that holds it (a head's is itself), or OL_NONE */
    uint32_t outer; /* for a head: head of the enclosing loop, or OL_NONE */
    uint32_t depth; /* number of loops that hold it */
} OlNode;

typedef struct {
    OlNode *nodes;
    uint32_t count;
    OlIndexVec order; /* reverse postorder; a node's first successor tends to follow it */
    bool irreducible; /* some cycle has two entries, so the loop fields mean nothing */
} OlGraph;

OlGraph *ol_graph_new(OlArena *arena, uint32_t count);
void ol_graph_add_edge(OlArena *arena, OlGraph *graph, uint32_t from, uint32_t to);
void ol_graph_analyse(OlArena *arena, OlGraph *graph);
bool ol_graph_dominates(const OlGraph *graph, uint32_t dominator, uint32_t node);
/* Preorder of the dominator tree. It too puts the source of each forward edge before its target. */
OlIndexVec ol_graph_dominator_order(OlArena *arena, const OlGraph *graph);
/* The nearest node that dominates both. */
uint32_t ol_graph_common_dominator(const OlGraph *graph, uint32_t a, uint32_t b);
bool ol_graph_loop_holds(const OlGraph *graph, uint32_t head, uint32_t node);

static inline bool ol_graph_is_back_edge(const OlGraph *graph, uint32_t from, uint32_t to)
{
    return graph->nodes[to].rank <= graph->nodes[from].rank;
}

#endif

#include "support/graph.h"

OlGraph *ol_graph_new(OlArena *arena, uint32_t count)
{
    OlGraph *graph = OL_NEW(arena, OlGraph, 1);
    graph->nodes = OL_NEW(arena, OlNode, count);
    graph->count = count;
    for (OlNode *node = graph->nodes; node < graph->nodes + count; node++)
        node->rank = node->dominator = node->loop = node->outer = OL_NONE;
    return graph;
}

void ol_graph_add_edge(OlArena *arena, OlGraph *graph, uint32_t from, uint32_t to)
{
    OL_PUSH(arena, graph->nodes[from].successors, to);
}

static void find_order(OlArena *arena, OlGraph *graph)
{
    uint32_t *taken = OL_NEW(arena, uint32_t, graph->count);
    uint64_t *seen = ol_bits_new(arena, graph->count);
    OlIndexVec path = {0}, finished = {0};
    OL_PUSH(arena, path, 0);
    ol_bits_add(seen, 0);
    while (path.count) {
        uint32_t at = path.items[path.count - 1];
        const OlIndexVec *successors = &graph->nodes[at].successors;
        if (taken[at] == successors->count) {
            OL_PUSH(arena, finished, path.items[--path.count]);
            continue;
        }
        uint32_t next = successors->items[successors->count - ++taken[at]];
        if (!ol_bits_has(seen, next)) {
            ol_bits_add(seen, next);
            OL_PUSH(arena, path, next);
        }
    }
    while (finished.count) {
        uint32_t at = finished.items[--finished.count];
        graph->nodes[at].rank = OL_PUSH(arena, graph->order, at);
        OL_EACH(next, graph->nodes[at].successors)
            OL_PUSH(arena, graph->nodes[*next].predecessors, at);
    }
}

uint32_t ol_graph_common_dominator(const OlGraph *graph, uint32_t a, uint32_t b)
{
    const OlNode *nodes = graph->nodes;
    while (a != b) {
        if (nodes[a].rank > nodes[b].rank)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    }
    return a;
}

/* One pass over the forward edges is exact in a reducible graph. */
static void find_dominators(OlGraph *graph)
{
    OL_EACH(at, graph->order) {
        OlNode *node = &graph->nodes[*at];
        /* Last first, so that along a chain of tests each step up is short. */
        for (uint32_t i = node->predecessors.count; i--;) {
            uint32_t from = node->predecessors.items[i];
            if (ol_graph_is_back_edge(graph, from, *at))
                continue;
            node->dominator = node->dominator == OL_NONE
                                  ? from
                                  : ol_graph_common_dominator(graph, node->dominator, from);
        }
    }
}

/* A subtree's offset within its parent's is known from below, and its place from above. */
static void number_dominators(OlGraph *graph)
{
    OlNode *nodes = graph->nodes;
    for (uint32_t rank = graph->order.count; rank--;) {
        OlNode *node = &nodes[graph->order.items[rank]];
        node->size++;
        if (rank) {
            node->first = 1 + nodes[node->dominator].size;
            nodes[node->dominator].size += node->size;
        }
    }
    for (uint32_t rank = 1; rank < graph->order.count; rank++) {
        OlNode *node = &nodes[graph->order.items[rank]];
        node->first += nodes[node->dominator].first;
    }
}

/* Claims what reaches the head's back edges. Inner loops are done, and are taken whole. */
static void find_loop(OlArena *arena, OlGraph *graph, uint32_t head)
{
    OlNode *nodes = graph->nodes;
    OlIndexVec pending = {0};
    OL_EACH(from, nodes[head].predecessors) {
        if (!ol_graph_is_back_edge(graph, *from, head))
            continue;
        graph->irreducible |= !ol_graph_dominates(graph, head, *from);
        nodes[head].loop = head;
        OL_PUSH(arena, pending, *from);
    }
    while (pending.count && !graph->irreducible) {
        uint32_t at = pending.items[--pending.count];
        if (nodes[at].loop == OL_NONE) {
            nodes[at].loop = head;
        } else {
            for (at = nodes[at].loop; nodes[at].outer != OL_NONE;)
                at = nodes[at].outer;
            if (at == head)
                continue;
            nodes[at].outer = head;
        }
        OL_EACH(from, nodes[at].predecessors)
            OL_PUSH(arena, pending, *from);
    }
}

void ol_graph_analyse(OlArena *arena, OlGraph *graph)
{
    find_order(arena, graph);
    find_dominators(graph);
    number_dominators(graph);
    for (uint32_t rank = graph->order.count; rank--;)
        find_loop(arena, graph, graph->order.items[rank]);
    OL_EACH(at, graph->order) {
        OlNode *node = &graph->nodes[*at];
        for (uint32_t head = node->loop; head != OL_NONE; head = graph->nodes[head].outer)
            node->depth++;
    }
}

bool ol_graph_dominates(const OlGraph *graph, uint32_t dominator, uint32_t node)
{
    const OlNode *above = &graph->nodes[dominator], *below = &graph->nodes[node];
    return node == dominator || (below->size && below->first - above->first < above->size);
}

OlIndexVec ol_graph_dominator_order(OlArena *arena, const OlGraph *graph)
{
    OlIndexVec *children = OL_NEW(arena, OlIndexVec, graph->count), pending = {0}, order = {0};
    for (uint32_t rank = graph->order.count; --rank;) {
        uint32_t node = graph->order.items[rank];
        OL_PUSH(arena, children[graph->nodes[node].dominator], node);
    }
    OL_PUSH(arena, pending, 0);
    while (pending.count) {
        uint32_t node = pending.items[--pending.count];
        OL_PUSH(arena, order, node);
        OL_EACH(child, children[node])
            OL_PUSH(arena, pending, *child);
    }
    return order;
}

bool ol_graph_loop_holds(const OlGraph *graph, uint32_t head, uint32_t node)
{
    uint32_t loop = graph->nodes[node].loop;
    while (loop != OL_NONE && loop != head)
        loop = graph->nodes[loop].outer;
    return loop != OL_NONE;
}

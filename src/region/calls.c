#include "region/calls.h"

#include "support/graph.h"

/* Copying a function costs compile time for each copy, so only light ones are inlined twice. */
enum { INLINE_WEIGHT = 96 };

static uint32_t weight_of(const OlInstruction *instruction, const OlObserved *observed)
{
    if (!ol_ops[instruction->op].writes || instruction->op == OL_OP_CONST ||
        instruction->op == OL_OP_MOVE)
        return 0;
    uint32_t limbs = 1 + observed[instruction->result].bits / 65;
    switch (instruction->op) {
    case OL_OP_MUL:
    case OL_OP_MOD:
    case OL_OP_FLOORDIV:
        return 2 * limbs * limbs;
    case OL_OP_POW:
    case OL_OP_POWMOD:
        return 16 * limbs * limbs;
    default:
        return limbs;
    }
}

/* Node 0 stands for the host, and node f + 1 for function f. */
static OlGraph *graph_of_calls(OlArena *arena, const OlModule *module, uint32_t entry)
{
    OlGraph *graph = ol_graph_new(arena, module->functions.count + 1);
    ol_graph_add_edge(arena, graph, 0, entry + 1);
    for (uint32_t caller = 0; caller < module->functions.count; caller++) {
        OL_EACH(instruction, module->functions.items[caller]->code) {
            if (instruction->op == OL_OP_CALL)
                ol_graph_add_edge(arena, graph, caller + 1, instruction->immediates[0] + 1);
        }
    }
    ol_graph_analyse(arena, graph);
    return graph;
}

/* Kosaraju's second pass: in reverse postorder, what reaches a node anew is its component. */
static void find_recursion(OlArena *arena, const OlGraph *graph, OlCallee *functions)
{
    uint32_t *component = OL_NEW(arena, uint32_t, graph->count);
    OlIndexVec pending = {0};
    OL_EACH(root, graph->order) {
        if (*root == 0 || component[*root])
            continue;
        component[*root] = *root;
        OL_PUSH(arena, pending, *root);
        while (pending.count) {
            uint32_t node = pending.items[--pending.count];
            OL_EACH(caller, graph->nodes[node].predecessors) {
                if (*caller && !component[*caller]) {
                    component[*caller] = *root;
                    OL_PUSH(arena, pending, *caller);
                }
                if (component[*caller] == *root)
                    functions[node - 1].recursive = true;
            }
        }
    }
}

OlCallGraph ol_call_graph(OlArena *arena, const OlModule *module, uint32_t entry,
                          OlObserved *const *observed)
{
    const OlGraph *graph = graph_of_calls(arena, module, entry);
    OlCallee *functions = OL_NEW(arena, OlCallee, module->functions.count);
    uint64_t *weights = OL_NEW(arena, uint64_t, module->functions.count);
    find_recursion(arena, graph, functions);
    for (uint32_t rank = graph->order.count; --rank;) {
        uint32_t index = graph->order.items[rank] - 1;
        OlCallee *function = &functions[index];
        function->needs_depth = function->recursive;
        OL_EACH(instruction, module->functions.items[index]->code) {
            weights[index] += weight_of(instruction, observed[index]);
            if (instruction->op != OL_OP_CALL)
                continue;
            uint32_t callee = instruction->immediates[0];
            function->needs_depth |= functions[callee].needs_depth;
            weights[index] += functions[callee].inlined ? weights[callee] : 1;
        }
        bool called_once = graph->nodes[index + 1].predecessors.count == 1;
        function->inlined =
            !function->recursive && (called_once || weights[index] <= INLINE_WEIGHT);
    }
    return (OlCallGraph){functions, graph->order.count - 1};
}

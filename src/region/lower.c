/* The kind pass and lowering are one walk. A round lowers the whole region with the kinds known so
 * far for what flows backwards: loop-carried registers, results of recursive calls, and published
 * parameters. If any of those grows the round is thrown away, so the last round is both the
 * fixpoint and the region. Calls are inlined, or go to a copy of the callee for their kinds. */
#include "region/lowering.h"

#include <string.h>

enum { MAX_ROUNDS = 64, MAX_NESTING = 100 };

/* A bytecode function as a region function, for arguments of certain kinds. */
typedef struct {
    OlInstance *instance;
    const OlKind **arguments;
    const OlKind *result;
    unsigned round; /* the last in which it was lowered */
    uint32_t index; /* in that round's region */
    bool result_relied_on;
} Special;

struct OlLowering {
    OlArena *arena;
    const OlModule *module;
    const OlFunction *entry;
    OlSignature *signature;
    OlCallGraph calls;
    OlInstance *root;
    const OlFlow **flows;
    const OlKind ***list_kinds; /* by function and instruction */
    OL_VEC(Special *) specials;
    uint32_t *argument_ports;
    OlDraft draft;
    OlLowered lowered;
    unsigned nesting;
    bool grown;
};

static OlInstance *new_instance(OlLowering *lowering, uint32_t index, bool publishes)
{
    OlArena *arena = lowering->arena;
    const OlFunction *function = lowering->module->functions.items[index];
    const OlFlow *flow = publishes ? NULL : lowering->flows[index];
    if (!flow)
        flow = ol_flow_new(arena, function, publishes);
    if (!publishes)
        lowering->flows[index] = flow;
    OlInstance instance = {index, flow, publishes,
                           OL_NEW(arena, const OlKind **, flow->blocks.count),
                           OL_NEW(arena, OlInstance *, function->code.count)};
    return OL_COPY(arena, &instance, 1);
}

static void open_writer(OlWriter *writer, OlLowering *lowering, uint32_t function)
{
    const OlModule *module = lowering->module;
    *writer = (OlWriter){.lowering = lowering,
                         .module = module,
                         .constants = OL_NEW(lowering->arena, OlDatum, module->constants.count),
                         .globals = OL_NEW(lowering->arena, OlDatum, module->globals.count),
                         .depth = OL_NONE};
    ol_emit_open(&writer->emitter, &lowering->draft, module->functions.items[function]->name);
    writer->emitter.site = (OlSite){function, module->functions.items[function]->line, OL_NONE};
}

static void close_writer(OlWriter *writer)
{
    ol_emit_close(&writer->emitter);
    writer->lowering->grown |= writer->grown;
}

static uint32_t add_ports(OlLowering *lowering, const OlKind *kind, const OlRange *const *ranges)
{
    OlRegion *region = lowering->draft.region;
    uint32_t first = region->ports.count;
    for (uint32_t i = 0; kind && i < kind->leaf_count; i++) {
        OlSlot slot = ol_leaf_slot(&lowering->draft, kind, i);
        slot.range = ranges ? ranges[i] : NULL;
        OL_PUSH(lowering->arena, region->ports, (OlPort){.slot = slot});
    }
    return first;
}

static OlDatum read_argument(OlWriter *writer, uint32_t argument)
{
    OlLowering *lowering = writer->lowering;
    const OlKind *kind = lowering->signature->kinds[argument];
    uint32_t *leaves = OL_NEW(lowering->arena, uint32_t, kind->leaf_count);
    for (uint32_t i = 0; i < kind->leaf_count; i++)
        leaves[i] = ol_emit_input(&writer->emitter, lowering->argument_ports[argument] + i);
    return (OlDatum){kind, leaves};
}

static void write_ports(OlEmitter *emitter, OlPortGroup group, OlDatum datum)
{
    datum = ol_datum_as(emitter, datum, group.kind);
    for (uint32_t i = 0; i < group.kind->leaf_count; i++)
        ol_emit_step(emitter,
                     (OlStep){.kind = OL_STEP_OUTPUT, .result = OL_NONE, .index = group.port + i},
                     &datum.leaves[i], 1);
}

OlDatum ol_lower_global(OlWriter *writer, uint32_t global)
{
    if (!writer->globals[global].kind)
        writer->globals[global] =
            read_argument(writer, writer->lowering->entry->parameter_count + global);
    return ol_datum_readable(&writer->emitter, writer->globals[global]);
}

/* Nothing between these outputs can decline or poll, so the host never sees half of them. */
void ol_lower_publish(OlWriter *writer, const OlDatum *parameters)
{
    OlLowering *lowering = writer->lowering;
    const uint64_t *assigned = lowering->root->flow->assigned;
    for (uint32_t i = 0; assigned && i < lowering->entry->parameter_count; i++) {
        OlPortGroup *group = &lowering->lowered.state[i];
        if (!ol_bits_has(assigned, i))
            continue;
        const OlKind *kind = ol_kind_join(lowering->arena, group->kind, parameters[i].kind);
        lowering->grown |= kind != group->kind;
        group->kind = kind;
        if (!lowering->grown)
            write_ports(&writer->emitter, *group, parameters[i]);
    }
}

/* Writes to lists are not undone, so the host can see them only when the run stops at a checkpoint.
 * The runtime makes it stop there through this budget. */
void ol_lower_pause(OlWriter *writer)
{
    OlEmitter *emitter = &writer->emitter;
    uint32_t port = writer->lowering->lowered.budget_port;
    if (port == OL_NONE)
        return;
    uint32_t budget = ol_emit_value(emitter, OL_INT_SLOT);
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_INPUT, .result = budget, .index = port}, NULL,
                 0);
    ol_emit_require(emitter, ol_emit_with_word(emitter, OL_CELL_NE, budget, 0), OL_REASON_PAUSE);
    budget = ol_emit_with_word(emitter, OL_CELL_SUB, budget, 1);
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_OUTPUT, .result = OL_NONE, .index = port},
                 &budget, 1);
}

/* One kind for all copies of the function, or recursion could make new ones without end. */
const OlKind *ol_lower_list_kind(OlWriter *writer, uint32_t function, uint32_t at)
{
    OlLowering *lowering = writer->lowering;
    const OlKind ***kinds = &lowering->list_kinds[function];
    if (!*kinds)
        *kinds = OL_NEW(lowering->arena, const OlKind *,
                        lowering->module->functions.items[function]->code.count);
    if (!(*kinds)[at])
        (*kinds)[at] = ol_kind_list(lowering->arena, &lowering->signature->list_changes);
    return (*kinds)[at];
}

static Special *find_special(OlLowering *lowering, uint32_t function, const OlDatum *arguments)
{
    uint32_t count = lowering->module->functions.items[function]->parameter_count;
    OL_EACH(special, lowering->specials) {
        bool matches = (*special)->instance->function == function;
        for (uint32_t i = 0; matches && i < count; i++)
            matches = ol_kind_equal((*special)->arguments[i], arguments[i].kind);
        if (matches)
            return *special;
    }
    Special *special = OL_NEW(lowering->arena, Special, 1);
    special->instance = new_instance(lowering, function, false);
    special->arguments = OL_NEW(lowering->arena, const OlKind *, count);
    for (uint32_t i = 0; i < count; i++)
        special->arguments[i] = arguments[i].kind;
    OL_PUSH(lowering->arena, lowering->specials, special);
    return special;
}

static void write_return(OlWriter *writer, Special *special, OlDatum result)
{
    OlEmitter *emitter = &writer->emitter;
    const OlKind *kind = ol_kind_join(emitter->arena, special->result, result.kind);
    writer->grown |= kind != special->result && special->result_relied_on;
    special->result = kind;
    for (uint32_t i = 0; kind && i < kind->leaf_count; i++)
        OL_PUSH(emitter->arena, emitter->function->results, ol_leaf_slot(emitter->draft, kind, i));
    if (kind && result.kind)
        ol_emit_step(emitter, (OlStep){.kind = OL_STEP_RETURN, .result = OL_NONE},
                     ol_datum_as(emitter, result, kind).leaves, kind->leaf_count);
}

static void lower_special(OlLowering *lowering, Special *special)
{
    uint32_t function = special->instance->function;
    uint32_t count = lowering->module->functions.items[function]->parameter_count;
    special->round = lowering->draft.round;
    special->index = lowering->draft.region->functions.count;
    special->result_relied_on = false;
    OlWriter writer;
    open_writer(&writer, lowering, function);
    OlDatum *arguments = OL_NEW(lowering->arena, OlDatum, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = ol_datum_parameters(&writer.emitter, 0, special->arguments[i]);
    if (lowering->calls.functions[function].needs_depth)
        writer.depth = ol_emit_parameter(&writer.emitter, 0, OL_INT_SLOT);
    ol_emit_step(&writer.emitter, (OlStep){.kind = OL_STEP_FUEL, .result = OL_NONE}, NULL, 0);
    OlJoin returns = {0};
    ol_lower_body(&writer, special->instance, arguments, &returns);
    write_return(&writer, special, ol_join_result(&writer.emitter, &returns));
    close_writer(&writer);
}

static OlIndexVec pass_arguments(OlWriter *writer, uint32_t callee, const OlDatum *arguments)
{
    OlEmitter *emitter = &writer->emitter;
    const OlCallee *about = &writer->lowering->calls.functions[callee];
    OlIndexVec leaves = {0};
    OlSite site = emitter->site;
    emitter->site.function = callee; /* its parameters say how wide the arguments get */
    for (uint32_t i = 0; i < writer->module->functions.items[callee]->parameter_count; i++)
        ol_datum_carry(emitter, arguments[i], NULL, i, &leaves);
    emitter->site = site;
    uint32_t depth = writer->depth;
    if (about->recursive) {
        ol_emit_require(emitter, ol_emit_with_word(emitter, OL_CELL_NE, depth, 0),
                        OL_REASON_RECURSION);
        depth = ol_emit_with_word(emitter, OL_CELL_SUB, depth, 1);
    }
    if (about->needs_depth)
        OL_PUSH(emitter->arena, leaves, depth);
    return leaves;
}

static OlDatum call_special(OlWriter *writer, uint32_t callee, const OlDatum *arguments)
{
    OlLowering *lowering = writer->lowering;
    OlEmitter *emitter = &writer->emitter;
    Special *special = find_special(lowering, callee, arguments);
    if (special->round != lowering->draft.round)
        lower_special(lowering, special);
    special->result_relied_on = true;

    const OlKind *kind = special->result;
    OlIndexVec passed = pass_arguments(writer, callee, arguments);
    uint32_t count = kind ? kind->leaf_count : 0;
    uint32_t *results = OL_NEW(emitter->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        results[i] = ol_emit_value(emitter, ol_leaf_slot(emitter->draft, kind, i));
    OlStep call = {
        .kind = OL_STEP_CALL, .result = count ? results[0] : OL_NONE, .index = special->index};
    ol_emit_step(emitter, call, passed.items, passed.count);
    if (!kind) {
        ol_emit_step(emitter, ol_step_unreachable(0), NULL, 0);
        return (OlDatum){0};
    }
    OlIndexVec narrowed = {0};
    ol_datum_carry(emitter, (OlDatum){kind, results}, NULL, emitter->site.subject, &narrowed);
    return (OlDatum){kind, narrowed.count ? narrowed.items : results};
}

static OlDatum call_inline(OlWriter *writer, OlInstance *instance, const OlDatum *arguments)
{
    OlSite site = writer->emitter.site;
    OlJoin returns = {0};
    ol_lower_body(writer, instance, arguments, &returns);
    writer->emitter.site = site;
    return ol_join_result(&writer->emitter, &returns);
}

OlDatum ol_lower_call(OlWriter *writer, uint32_t callee, OlInstance **inlined,
                      const OlDatum *arguments)
{
    OlLowering *lowering = writer->lowering;
    if (++lowering->nesting > MAX_NESTING)
        ol_arena_fail(lowering->arena, OL_ERROR_LIMIT, "calls nest more than %d functions deep",
                      MAX_NESTING);
    if (lowering->calls.functions[callee].inlined && !*inlined)
        *inlined = new_instance(lowering, callee, false);
    OlDatum result = *inlined ? call_inline(writer, *inlined, arguments)
                              : call_special(writer, callee, arguments);
    lowering->nesting--;
    return result;
}

static void lay_out_ports(OlLowering *lowering)
{
    const OlSignature *signature = lowering->signature;
    OlLowered *lowered = &lowering->lowered;
    for (uint32_t i = 0; i < signature->count; i++)
        lowering->argument_ports[i] =
            add_ports(lowering, signature->kinds[i],
                      signature->ranges.items + lowering->draft.region->ports.count);
    if (lowering->calls.functions[lowering->root->function].needs_depth) {
        const OlRange *depths = ol_range_of_words(lowering->arena, 0, UINT32_MAX);
        lowered->depth_port = add_ports(lowering, ol_kind_scalar(OL_TAG_INT), &depths);
    }
    for (uint32_t i = 0; lowered->state && i < lowering->entry->parameter_count; i++)
        lowered->state[i].port = add_ports(lowering, lowered->state[i].kind, NULL);
    if (lowered->state && lowering->draft.region->lists.count) {
        const OlRange *budgets = ol_range_of_words(lowering->arena, 0, INT64_MAX);
        lowered->budget_port = add_ports(lowering, ol_kind_scalar(OL_TAG_INT), &budgets);
    }
}

/* Gives whether the region can do its job: go round its loop, or else return. */
static bool lower_entry(OlLowering *lowering)
{
    OlLowered *lowered = &lowering->lowered;
    OlInstance *root = lowering->root;
    OlWriter writer;
    open_writer(&writer, lowering, root->function);
    OlDatum *arguments = OL_NEW(lowering->arena, OlDatum, lowering->entry->parameter_count);
    for (uint32_t i = 0; i < lowering->entry->parameter_count; i++)
        arguments[i] = read_argument(&writer, i);
    if (lowered->depth_port != OL_NONE)
        writer.depth = ol_emit_input(&writer.emitter, lowered->depth_port);
    if (root->publishes)
        ol_lower_publish(&writer, arguments);

    bool shares_copy = lowering->calls.functions[root->function].recursive && !root->publishes;
    OlDatum result = shares_copy ? call_special(&writer, root->function, arguments)
                                 : call_inline(&writer, root, arguments);
    lowered->result = (OlPortGroup){result.kind, add_ports(lowering, result.kind, NULL)};
    if (result.kind) {
        write_ports(&writer.emitter, lowered->result, result);
        ol_emit_step(&writer.emitter, (OlStep){.kind = OL_STEP_RETURN, .result = OL_NONE}, NULL, 0);
    }
    close_writer(&writer);
    return root->publishes ? writer.repeats || !lowering->draft.obstacle.reason
                           : result.kind != NULL;
}

static bool outputs_conflict(const OlLowering *lowering)
{
    const OlLowered *lowered = &lowering->lowered;
    for (uint32_t i = 0; i < lowering->signature->count; i++) {
        if (ol_kind_has_conflict(lowering->signature->kinds[i]))
            return true;
    }
    for (uint32_t i = 0; lowered->state && i < lowering->entry->parameter_count; i++) {
        if (lowered->state[i].kind && ol_kind_has_conflict(lowered->state[i].kind))
            return true;
    }
    return lowered->result.kind && ol_kind_has_conflict(lowered->result.kind);
}

static void print_kinds(FILE *out, const OlModule *module, const OlInstance *instance)
{
    const OlFunction *function = module->functions.items[instance->function];
    if (instance->kinds[0])
        fprintf(out, "%s\n", function->name);
    for (uint32_t index = 0; index < instance->flow->blocks.count; index++) {
        const OlFlowBlock *block = &instance->flow->blocks.items[index];
        if (!instance->kinds[index])
            continue;
        fprintf(out, "  line %u%s:", function->code.items[block->start].line,
                block->assigned ? ", loop" : "");
        for (uint32_t i = 0; i < block->live.count; i++) {
            const char *name = function->register_names.items[block->live.items[i]];
            if (name)
                fprintf(out, " %s=", name);
            else
                fprintf(out, " %%%u=", block->live.items[i]);
            ol_kind_print(out, instance->kinds[index][i]);
        }
        fputc('\n', out);
    }
    for (uint32_t at = 0; at < function->code.count; at++) {
        if (instance->inlined[at])
            print_kinds(out, module, instance->inlined[at]);
    }
}

/* Gives whether the region is of use. */
static bool reach_fixpoint(OlLowering *lowering)
{
    bool useful;
    do {
        if (lowering->draft.round == MAX_ROUNDS)
            ol_arena_fail(lowering->arena, OL_ERROR_LIMIT, "kinds do not settle in %d rounds",
                          MAX_ROUNDS);
        unsigned list_changes = lowering->signature->list_changes;
        lowering->grown = false;
        ol_draft_start(&lowering->draft, lowering->arena);
        lay_out_ports(lowering);
        useful = lower_entry(lowering);
        lowering->grown |= lowering->signature->list_changes != list_changes;
    } while (lowering->grown);
    return useful;
}

OlLowered ol_region_lower(OlArena *arena, const OlModule *module, uint32_t function,
                          OlSignature *signature, OlObserved *const *observed, FILE *kinds_out)
{
    const OlFunction *entry = module->functions.items[function];
    OlLowering *lowering = OL_NEW(arena, OlLowering, 1);
    *lowering = (OlLowering){.arena = arena,
                             .module = module,
                             .entry = entry,
                             .signature = signature,
                             .calls = ol_call_graph(arena, module, function, observed),
                             .flows = OL_NEW(arena, const OlFlow *, module->functions.count),
                             .argument_ports = OL_NEW(arena, uint32_t, signature->count),
                             .list_kinds = OL_NEW(arena, const OlKind **, module->functions.count),
                             .draft.observed = observed,
                             .draft.wide_limbs = signature->wide_limbs,
                             .lowered.budget_port = OL_NONE,
                             .lowered.depth_port = OL_NONE};
    OlLowered *lowered = &lowering->lowered;
    lowering->root = new_instance(lowering, function, ol_function_publishes(entry));
    if (lowering->root->publishes)
        lowered->state = OL_NEW(arena, OlPortGroup, entry->parameter_count);
    lowered->nesting = lowering->calls.reached - 1;

    bool useful = reach_fixpoint(lowering);
    if (!useful && lowering->draft.obstacle.reason)
        lowered->refusal = lowering->draft.obstacle;
    else if (!useful || outputs_conflict(lowering))
        lowered->refusal = (OlRefusal){useful ? OL_REASON_KIND_CONFLICT : OL_REASON_NO_RETURN,
                                       function, entry->line};
    else
        lowered->region = lowering->draft.region;
    if (kinds_out) {
        print_kinds(kinds_out, module, lowering->root);
        OL_EACH(special, lowering->specials) {
            if ((*special)->round == lowering->draft.round)
                print_kinds(kinds_out, module, (*special)->instance);
        }
    }
    return *lowered;
}

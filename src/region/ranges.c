/* Rounds of interval analysis over the whole region, until no parameter or result grows.
 *
 * A round walks each dominator tree, so what a branch or a requirement implies about a value holds
 * exactly while the walk stays below it. Every cycle of values passes through a NARROW. One that
 * keeps growing, as a counter does and a residue does not, is marked; the analysis then starts
 * again with the marked ones widened at once and held to the widths that were observed. */
#include "region/ranges.h"

#include "region/fuel.h"
#include "region/intervals.h"
#include "support/device.h"

enum { PATIENCE = 4, MAX_ROUNDS = 2000 };

typedef struct {
    const OlRange *here; /* at the walk's present place */
    const OlRange *ever; /* of a NARROW: all that it has been */
    unsigned growths;
    bool marked, kept_whole;
    bool current; /* of a cell: its range was worked out for its operands' present ranges */
} Value;

typedef struct {
    bool jumped_to;
    uint32_t done; /* how many of its steps the last round got through */
    size_t facts;  /* how many are in force at its end */
    OlReason stop; /* why that is not all of them */
} Block;

typedef struct {
    OlRegionFunction *code;
    const OlGraph *graph;
    OlIndexVec order;
    OlStep **definitions;
    Value *values;
    Block *blocks;
    bool returns;
} Function;

typedef struct {
    uint32_t value;
    const OlRange *before;
} Fact;

typedef struct {
    OlArena *arena;
    OlRegion *region;
    const OlHints *hints;
    Function *functions;
    OL_VEC(Fact) facts;
    bool changed, newly_marked;
} Analysis;

static void define(Function *function, uint32_t value, const OlRange *range)
{
    function->code->values.items[value].range = function->values[value].here = range;
}

static void include(Analysis *analysis, OlSlot *slot, const OlRange *range)
{
    const OlRange *hull = ol_range_hull(analysis->arena, slot->range, range);
    analysis->changed |= hull != slot->range;
    slot->range = hull;
}

static void set_flag(Analysis *analysis, bool *flag)
{
    analysis->changed |= !*flag;
    *flag = true;
}

static void forget_facts(Analysis *analysis, Function *function, size_t keep)
{
    while (analysis->facts.count > keep) {
        Fact fact = analysis->facts.items[--analysis->facts.count];
        function->values[fact.value].here = fact.before;
    }
}

/* Takes it that a value lies in a range, and follows that back through a comparison that gave the
 * value. False if it cannot be so. */
static bool assume(Analysis *analysis, Function *function, uint32_t value, const OlRange *range)
{
    const OlRange *before = function->values[value].here;
    range = ol_range_meet(analysis->arena, before,
                          ol_range_saturate(analysis->arena, range, OL_MAX_LIMBS));
    if (!range || range == before)
        return range != NULL;
    OL_PUSH(analysis->arena, analysis->facts, (Fact){value, before});
    function->values[value].here = range;

    const OlStep *step = function->definitions[value];
    if (!step || step->kind != OL_STEP_CELL || !ol_cell_compares_integers(step->cell))
        return true;
    uint32_t a = step->operands[0].value, b = step->operands[1].value;
    const OlRange *first = function->values[a].here, *second = function->values[b].here;
    ol_comparison_narrow(analysis->arena, step->cell, mpz_sgn(range->low), &first, &second);
    return assume(analysis, function, a, first) && assume(analysis, function, b, second);
}

static bool assume_truth(Analysis *analysis, Function *function, const OlStep *step, bool truth)
{
    return assume(analysis, function, step->operands[0].value,
                  ol_range_of_words(analysis->arena, truth, truth));
}

static const OlRange *carried_range(Analysis *analysis, Value *value, OlStep *step,
                                    const OlRange *range)
{
    if (value->marked)
        range = ol_speculate_carried(analysis->arena, analysis->hints,
                                     analysis->region->sites.items[step->site], value->ever, range,
                                     &step->limit);
    const OlRange *ever = ol_range_hull(analysis->arena, value->ever, range);
    if (ever != value->ever && !value->marked &&
        (++value->growths > PATIENCE ||
         !ol_range_fits(range, (OlForm){analysis->hints->wide_limbs, true})))
        analysis->newly_marked = value->marked = true;
    value->ever = ever;
    return range;
}

static OlReason run_cell(Analysis *analysis, Function *function, OlStep *step)
{
    OlArena *arena = analysis->arena;
    Value *value = &function->values[step->result];
    const OlRange *range = function->code->values.items[step->result].range;
    if (!value->current) {
        range = ol_cell_range(arena, step);
        if (!range)
            return ol_cell_hazard(step);
        range = ol_speculate_cell(arena, analysis->hints, analysis->region->sites.items[step->site],
                                  step, range, !value->kept_whole);
        if (step->cell == OL_CELL_NARROW)
            range = carried_range(analysis, value, step, range);
        if (!range)
            return OL_REASON_OVERFLOW;
        value->current = true;
    }
    define(function, step->result, range);
    return OL_REASON_NONE;
}

static const OlRange *selected_range(Analysis *analysis, Function *function, const OlStep *step)
{
    const OlRange *range = NULL;
    size_t facts = analysis->facts.count;
    for (int truth = 0; truth < 2; truth++) {
        if (assume_truth(analysis, function, step, truth))
            range = ol_range_hull(analysis->arena, range,
                                  function->values[step->operands[2 - truth].value].here);
        forget_facts(analysis, function, facts);
    }
    return range;
}

static void pass_to(Analysis *analysis, Function *function, uint32_t block, const OlStep *step)
{
    const OlIndexVec *parameters = &function->code->blocks.items[block].parameters;
    set_flag(analysis, &function->blocks[block].jumped_to);
    for (uint32_t i = 0; i < parameters->count; i++)
        include(analysis, &function->code->values.items[parameters->items[i]],
                step->operands[i].range);
}

static OlReason run_call(Analysis *analysis, Function *function, const OlStep *step)
{
    Function *callee = &analysis->functions[step->index];
    pass_to(analysis, callee, 0, step);
    for (uint32_t i = 0; i < callee->code->results.count; i++)
        define(function, step->result + i, callee->code->results.items[i].range);
    return callee->returns ? OL_REASON_NONE : OL_REASON_COMPILER;
}

static OlSlot *field_of(const Analysis *analysis, const Function *function, const OlStep *step)
{
    uint32_t class = function->code->values.items[step->operands[0].value].list;
    return &analysis->region->lists.items[class].fields.items[step->index];
}

static void read_operands(Function *function, OlStep *step)
{
    for (OlOperand *operand = step->operands; operand < step->operands + step->operand_count;
         operand++) {
        const OlRange *range = function->values[operand->value].here;
        if (step->result != OL_NONE && !ol_range_equal(operand->range, range))
            function->values[step->result].current = false;
        operand->range = range;
    }
}

/* Gives why control cannot get past the step, if it cannot. */
static OlReason run_step(Analysis *analysis, Function *function, OlStep *step)
{
    OlSlot *slots = function->code->values.items;
    const OlRange *range = NULL;
    read_operands(function, step);
    if (step->kind == OL_STEP_CALL)
        return run_call(analysis, function, step);
    if (step->result != OL_NONE && slots[step->result].type != OL_TYPE_INT)
        return OL_REASON_NONE;
    switch (step->kind) {
    case OL_STEP_CELL:
        return run_cell(analysis, function, step);
    case OL_STEP_REQUIRE:
        return assume_truth(analysis, function, step, true) ? OL_REASON_NONE : step->reason;
    case OL_STEP_CONST:
        range = slots[step->result].range;
        break;
    case OL_STEP_INPUT:
        range = analysis->region->ports.items[step->index].slot.range;
        break;
    case OL_STEP_LENGTH:
        range = ol_range_of_words(analysis->arena, 0, (INT64_C(1) << OL_LIST_LENGTH_BITS) - 1);
        break;
    case OL_STEP_GET:
        range = field_of(analysis, function, step)->range;
        break;
    case OL_STEP_SET:
        include(analysis, field_of(analysis, function, step), step->operands[2].range);
        break;
    case OL_STEP_SELECT:
        range = selected_range(analysis, function, step);
        break;
    case OL_STEP_PICK:
        for (uint32_t i = 1; i < step->operand_count; i++)
            range = ol_range_hull(analysis->arena, range, step->operands[i].range);
        break;
    case OL_STEP_JUMP:
        pass_to(analysis, function, step->targets[0], step);
        break;
    case OL_STEP_RETURN:
        set_flag(analysis, &function->returns);
        for (uint32_t i = 0; i < step->operand_count; i++)
            include(analysis, &function->code->results.items[i], step->operands[i].range);
        break;
    default:
        break;
    }
    if (step->result == OL_NONE)
        return OL_REASON_NONE;
    define(function, step->result, range);
    return range ? OL_REASON_NONE : OL_REASON_COMPILER;
}

static bool enter_block(Analysis *analysis, Function *function, uint32_t index)
{
    uint32_t above = function->graph->nodes[index].dominator;
    if (above == OL_NONE)
        return function->blocks[index].jumped_to;
    if (function->blocks[above].stop)
        return false;
    forget_facts(analysis, function, function->blocks[above].facts);
    const OlStep *end = ol_block_end(&function->code->blocks.items[above]);
    if (end->kind == OL_STEP_BRANCH && (end->targets[0] == index || end->targets[1] == index))
        return assume_truth(analysis, function, end, end->targets[0] == index);
    return function->blocks[index].jumped_to;
}

static void run_function(Analysis *analysis, Function *function)
{
    OL_EACH(index, function->order) {
        const OlBlock *code = &function->code->blocks.items[*index];
        Block *block = &function->blocks[*index];
        block->done = 0;
        block->stop = enter_block(analysis, function, *index) ? OL_REASON_NONE : OL_REASON_COMPILER;
        OL_EACH(parameter, code->parameters)
            function->values[*parameter].here = function->code->values.items[*parameter].range;
        while (!block->stop && block->done < code->steps.count) {
            OlStep *step = &code->steps.items[block->done];
            block->stop = run_step(analysis, function, step);
            block->done += !block->stop || step->kind == OL_STEP_CALL;
        }
        block->facts = analysis->facts.count;
    }
    forget_facts(analysis, function, 0);
}

static bool reduces(const Function *function, const OlStep *step, uint32_t operand)
{
    switch (step->kind == OL_STEP_CELL ? step->cell : OL_CELL_COUNT) {
    case OL_CELL_AND:
        return true;
    case OL_CELL_MOD:
    case OL_CELL_SHR:
        return operand == 0;
    case OL_CELL_ADD:
    case OL_CELL_SUB:
    case OL_CELL_MUL:
    case OL_CELL_OR:
    case OL_CELL_XOR:
        return !function->values[step->result].kept_whole;
    default:
        return false;
    }
}

/* A value is reduced unless some use keeps it whole. */
static void find_whole(Function *function)
{
    for (uint32_t rank = function->order.count; rank--;) {
        const OlBlock *block = &function->code->blocks.items[function->order.items[rank]];
        for (uint32_t at = block->steps.count; at--;) {
            const OlStep *step = &block->steps.items[at];
            for (uint32_t i = 0; i < step->operand_count; i++)
                function->values[step->operands[i].value].kept_whole |= !reduces(function, step, i);
        }
    }
}

/* Forgets everything but the constants and the marks. */
static void start_over(Analysis *analysis, Function *function)
{
    for (uint32_t index = 0; index < function->code->values.count; index++) {
        Value *value = &function->values[index];
        *value = (Value){.marked = value->marked, .kept_whole = value->kept_whole};
        if (!function->definitions[index] || function->definitions[index]->kind != OL_STEP_CONST)
            function->code->values.items[index].range = NULL;
    }
    OL_EACH(result, function->code->results)
        result->range = NULL;
    for (uint32_t block = 0; block < function->code->blocks.count; block++)
        function->blocks[block] = (Block){0};
    function->blocks[0].jumped_to = function == analysis->functions;
    function->returns = false;
}

/* Gives each class of lists fields of its own, with the ranges that the host's lists bring. */
static void start_lists_over(OlArena *arena, OlRegion *region, const OlListClass *given)
{
    for (uint32_t i = 0; i < region->lists.count; i++)
        region->lists.items[i].fields.items =
            OL_COPY(arena, given[i].fields.items, given[i].fields.count);
}

static void fill_in(OlArena *arena, OlSlot *slot)
{
    if (slot->type == OL_TYPE_INT && !slot->range)
        slot->range = ol_range_of_words(arena, 0, 0);
}

/* Cuts each block off where the last round stopped. A dead block is left as a decline, so the
 * checked evaluator will tell if it was not dead after all. */
static void finish_function(Analysis *analysis, Function *function)
{
    OlRegionFunction *code = function->code;
    for (uint32_t index = 0; index < code->blocks.count; index++) {
        OlBlock *block = &code->blocks.items[index];
        const Block *state = &function->blocks[index];
        if (state->stop) {
            OlStep *end = &block->steps.items[state->done];
            *end = ol_step_unreachable(end->site);
            end->reason = state->stop;
            block->steps.count = state->done + 1;
        }
        OL_EACH(step, block->steps) {
            if (step->kind == OL_STEP_OUTPUT)
                include(analysis, &analysis->region->ports.items[step->index].slot,
                        step->operands[0].range);
        }
    }
    OL_EACH(slot, code->values)
        fill_in(analysis->arena, slot);
    OL_EACH(slot, code->results)
        fill_in(analysis->arena, slot);
    ol_region_prune(analysis->arena, code);
    ol_region_price_fuel(analysis->arena, code);
}

static void place_ports(OlArena *arena, OlRegion *region)
{
    uint32_t limbs = 0;
    OL_EACH(port, region->ports) {
        fill_in(arena, &port->slot);
        port->offset = limbs;
        limbs += ol_slot_form(port->slot).limbs;
        if (limbs * sizeof(uint64_t) > OL_PROBE_BASE - OL_PORTS_BASE)
            ol_arena_fail(arena, OL_ERROR_LIMIT, "arguments and results do not fit the ports");
    }
}

void ol_region_find_ranges(OlArena *arena, OlRegion *region, const OlHints *hints)
{
    uint32_t count = region->functions.count;
    Function *functions = OL_NEW(arena, Function, count);
    for (uint32_t i = 0; i < count; i++) {
        OlRegionFunction *code = region->functions.items[i];
        const OlGraph *graph = ol_region_graph(arena, code);
        functions[i] = (Function){.code = code,
                                  .graph = graph,
                                  .order = ol_graph_dominator_order(arena, graph),
                                  .definitions = ol_region_definitions(arena, code),
                                  .values = OL_NEW(arena, Value, code->values.count),
                                  .blocks = OL_NEW(arena, Block, code->blocks.count)};
        find_whole(&functions[i]);
    }
    const OlListClass *given = OL_COPY(arena, region->lists.items, region->lists.count);
    Analysis analysis = {arena, region, hints, functions, .newly_marked = true};
    for (unsigned round = 0; analysis.changed || analysis.newly_marked; round++) {
        if (round == MAX_ROUNDS)
            ol_arena_fail(arena, OL_ERROR_LIMIT, "ranges do not settle in %d rounds", MAX_ROUNDS);
        for (uint32_t i = 0; analysis.newly_marked && i < count; i++)
            start_over(&analysis, &functions[i]);
        if (analysis.newly_marked)
            start_lists_over(arena, region, given);
        analysis.changed = analysis.newly_marked = false;
        for (uint32_t i = 0; i < count; i++)
            run_function(&analysis, &functions[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        finish_function(&analysis, &functions[i]);
    OL_EACH(class, region->lists) {
        OL_EACH(field, class->fields)
            fill_in(arena, field);
    }
    place_ports(arena, region);
}

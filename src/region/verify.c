/* Checks what region.h promises: first each function's shape, so that its graph can be built, then
 * the graph, and then the types, ranges and dominance of every step. */
#include "region/text.h"

#include "support/device.h"

#include <string.h>

typedef struct {
    uint32_t block, position; /* position 0 is a parameter, and step n is at n + 1 */
} Place;

typedef struct {
    OlArena *arena;
    const OlRegion *region;
    const OlRegionFunction *function;
    uint32_t function_index;
    Place place;        /* what is being checked; its block is OL_NONE outside the code */
    Place *definitions; /* by value */
    const OlGraph *graph;
} Verifier;

/* Rows by kind of step; OL_NONE where the count varies. */
static const struct {
    uint32_t operands, results;
} shapes[OL_STEP_COUNT] = {
    [OL_STEP_CONST] = {0, 1},        [OL_STEP_CELL] = {OL_NONE, 1},
    [OL_STEP_SELECT] = {3, 1},       [OL_STEP_PICK] = {OL_NONE, 1},
    [OL_STEP_INPUT] = {0, 1},        [OL_STEP_OUTPUT] = {1, 0},
    [OL_STEP_LIST] = {0, 1},         [OL_STEP_LENGTH] = {1, 1},
    [OL_STEP_RESIZE] = {2, 0},       [OL_STEP_GET] = {2, 1},
    [OL_STEP_SET] = {3, 0},          [OL_STEP_CALL] = {OL_NONE, OL_NONE},
    [OL_STEP_REQUIRE] = {1, 0},      [OL_STEP_FUEL] = {0, 0},
    [OL_STEP_JUMP] = {OL_NONE, 0},   [OL_STEP_BRANCH] = {1, 0},
    [OL_STEP_RETURN] = {OL_NONE, 0}, [OL_STEP_DECLINE] = {0, 0},
};

static const bool ends_block[OL_STEP_COUNT] = {
#define X(id, name, ends) ends,
    OL_STEPS(X)
#undef X
};

[[noreturn]] static OL_PRINTF(2) void fail(const Verifier *verifier, const char *format, ...)
{
    OlError cause;
    va_list arguments;
    va_start(arguments, format);
    ol_vfail(&cause, OL_ERROR_INTERNAL, format, arguments);
    va_end(arguments);
    char place[80] = "";
    if (verifier->place.block != OL_NONE && verifier->place.position)
        snprintf(place, sizeof place, " f%u b%u step %u", verifier->function_index,
                 verifier->place.block, verifier->place.position - 1);
    else if (verifier->place.block != OL_NONE)
        snprintf(place, sizeof place, " f%u b%u", verifier->function_index, verifier->place.block);
    else if (verifier->function)
        snprintf(place, sizeof place, " f%u", verifier->function_index);
    ol_arena_fail(verifier->arena, OL_ERROR_INTERNAL, "region%s: %s", place, cause.message);
}

static void check_slot(const Verifier *verifier, OlSlot slot)
{
    if (slot.type != OL_TYPE_INT && slot.type != OL_TYPE_FLOAT && slot.type != OL_TYPE_DIVISOR &&
        slot.type != OL_TYPE_LIST)
        fail(verifier, "no such type");
    if (slot.type == OL_TYPE_LIST && slot.list >= verifier->region->lists.count)
        fail(verifier, "there is no list class %u", slot.list);
    if ((slot.type == OL_TYPE_INT) != (slot.range != NULL))
        fail(verifier, "an integer has a range, and nothing else does");
    if (slot.range && !ol_range_is_big(slot.range) && ol_range_bits(slot.range) > 64 * OL_MAX_LIMBS)
        fail(verifier, "a range of more than %d limbs", OL_MAX_LIMBS);
}

static void define(Verifier *verifier, uint32_t value)
{
    if (value >= verifier->function->values.count)
        fail(verifier, "there is no v%u", value);
    if (verifier->definitions[value].block != OL_NONE)
        fail(verifier, "v%u is defined twice", value);
    check_slot(verifier, verifier->function->values.items[value]);
    verifier->definitions[value] = verifier->place;
}

static void check_step_shape(Verifier *verifier, const OlStep *step, bool last)
{
    const OlRegion *region = verifier->region;
    if ((unsigned)step->kind >= OL_STEP_COUNT ||
        (step->kind == OL_STEP_CELL && (unsigned)step->cell >= OL_CELL_COUNT))
        fail(verifier, "no such step");
    if (ends_block[step->kind] != last)
        fail(verifier, last ? "the block has no end" : "an end in the middle of a block");
    if (step->kind == OL_STEP_CALL && (step->index == 0 || step->index >= region->functions.count))
        fail(verifier, "f%u cannot be called", step->index);
    uint32_t results = ol_step_result_count(region, step);
    if (step->kind == OL_STEP_CALL ? results && step->result == OL_NONE
                                   : results != shapes[step->kind].results)
        fail(verifier, "%s has the wrong number of results", ol_step_name(step));
    for (uint32_t i = 0; i < results; i++)
        define(verifier, step->result + i);
    for (uint32_t i = 0; i < ol_step_target_count(step); i++)
        if (step->targets[i] == 0 || step->targets[i] >= verifier->function->blocks.count)
            fail(verifier, "b%u cannot be a target", step->targets[i]);
}

static void check_block_shape(Verifier *verifier, uint32_t index)
{
    const OlBlock *block = &verifier->function->blocks.items[index];
    verifier->place = (Place){index, 0};
    OL_EACH(parameter, block->parameters)
        define(verifier, *parameter);
    if (block->steps.count == 0)
        fail(verifier, "the block has no end");
    OL_EACH(step, block->steps) {
        verifier->place.position++;
        check_step_shape(verifier, step, step == ol_block_end(block));
    }
}

static OlSlot slot_of(const Verifier *verifier, uint32_t value)
{
    return verifier->function->values.items[value];
}

static void check_use(const Verifier *verifier, OlOperand use)
{
    if (use.value >= verifier->function->values.count ||
        verifier->definitions[use.value].block == OL_NONE)
        fail(verifier, "v%u is never defined", use.value);
    Place definition = verifier->definitions[use.value], here = verifier->place;
    if (definition.block == here.block
            ? definition.position >= here.position
            : !ol_graph_dominates(verifier->graph, definition.block, here.block))
        fail(verifier, "v%u's definition does not dominate this use", use.value);
    OlSlot slot = slot_of(verifier, use.value);
    check_slot(verifier, (OlSlot){slot.type, use.range, slot.list});
    if (!ol_range_within(use.range, slot.range))
        fail(verifier, "v%u is used with a range beyond its own", use.value);
}

static void check_type(const Verifier *verifier, uint32_t value, OlType type)
{
    if (slot_of(verifier, value).type != type)
        fail(verifier, "v%u has the wrong type", value);
}

static void check_like(const Verifier *verifier, uint32_t value, OlSlot slot)
{
    check_type(verifier, value, slot.type);
    if (slot.type == OL_TYPE_LIST && slot_of(verifier, value).list != slot.list)
        fail(verifier, "v%u is a list of the wrong class", value);
}

/* An operand that goes to a parameter, a port or a result. */
static void check_passed(const Verifier *verifier, OlOperand operand, OlSlot destination)
{
    check_like(verifier, operand.value, destination);
    if (!ol_range_within(operand.range, destination.range))
        fail(verifier, "v%u's range does not fit where it goes", operand.value);
}

/* A value that comes from a port or a callee. */
static void check_received(const Verifier *verifier, uint32_t value, OlSlot source)
{
    check_like(verifier, value, source);
    if (!ol_range_within(source.range, slot_of(verifier, value).range))
        fail(verifier, "v%u's range does not hold all that it may receive", value);
}

static void check_count(const Verifier *verifier, const OlStep *step, uint32_t count)
{
    if (step->operand_count != count)
        fail(verifier, "%s needs %u operands, not %u", ol_step_name(step), count,
             step->operand_count);
}

static void check_arguments(const Verifier *verifier, const OlStep *step,
                            const OlRegionFunction *function, uint32_t block)
{
    const OlIndexVec *parameters = &function->blocks.items[block].parameters;
    check_count(verifier, step, parameters->count);
    for (uint32_t i = 0; i < parameters->count; i++)
        check_passed(verifier, step->operands[i], function->values.items[parameters->items[i]]);
}

static void check_condition(const Verifier *verifier, OlOperand condition)
{
    check_type(verifier, condition.value, OL_TYPE_INT);
    if (!ol_range_is_signed(condition.range) && ol_range_bits(condition.range) == 1)
        return;
    fail(verifier, "v%u is not 0 or 1", condition.value);
}

static void check_site(const Verifier *verifier, const OlStep *step)
{
    if (step->site >= verifier->region->sites.count)
        fail(verifier, "there is no site %u", step->site);
    if (step->kind != OL_STEP_CELL &&
        (step->reason == OL_REASON_NONE || (unsigned)step->reason >= OL_REASON_COUNT))
        fail(verifier, "no such reason");
}

static void check_wraps(const Verifier *verifier, const OlStep *step)
{
    static const bool may_wrap[OL_CELL_COUNT] = {
        [OL_CELL_ADD] = true, [OL_CELL_SUB] = true, [OL_CELL_MUL] = true, [OL_CELL_SHL] = true,
        [OL_CELL_AND] = true, [OL_CELL_OR] = true,  [OL_CELL_XOR] = true,
    };
    if (!may_wrap[step->cell] || step->limit.limbs)
        fail(verifier, "this %s cannot wrap", ol_step_name(step));
    const OlRange *range = slot_of(verifier, step->result).range;
    if (ol_range_is_big(range) || mpz_sgn(range->low) != 0 ||
        mpz_popcount(range->high) != 64ul * ol_range_form(range).limbs)
        fail(verifier, "v%u wraps, so its range must be all of an unsigned form", step->result);
}

static void check_montgomery(const Verifier *verifier, const OlStep *step)
{
    if (step->cell == OL_CELL_DIVIDE)
        fail(verifier, "only a service has a divide");
    if (!ol_range_is_big(step->cell == OL_CELL_SCALE ? slot_of(verifier, step->result).range
                                                     : step->operands[0].range))
        fail(verifier, "a scaled value must be big");
}

static void check_cell(const Verifier *verifier, const OlStep *step)
{
    const OlCellInfo *info = &ol_cells[step->cell];
    uint32_t count = strlen(info->operands);
    if ((step->cell == OL_CELL_FLOORDIV || step->cell == OL_CELL_MOD) && step->operand_count == 3)
        check_type(verifier, step->operands[2].value, OL_TYPE_DIVISOR);
    else
        check_count(verifier, step, count);
    for (uint32_t i = 0; i < count; i++)
        check_type(verifier, step->operands[i].value, info->operands[i]);
    check_type(verifier, step->result, info->result);
    if (step->limit.limbs > (info->result == OL_TYPE_INT ? OL_MAX_LIMBS : 0))
        fail(verifier, "this %s cannot have that limit", info->name);
    if (ol_cell_is_auxiliary(step->cell) && step->cell != OL_CELL_RECIPROCAL)
        check_montgomery(verifier, step);
    if (step->wraps)
        check_wraps(verifier, step);
    if (info->may_decline || step->limit.limbs)
        check_site(verifier, step);
}

static void check_choice(const Verifier *verifier, const OlStep *step)
{
    if (step->operand_count < 2)
        fail(verifier, "there is nothing to pick");
    if (step->kind == OL_STEP_SELECT)
        check_condition(verifier, step->operands[0]);
    check_type(verifier, step->operands[0].value, OL_TYPE_INT);
    for (uint32_t i = 1; i < step->operand_count; i++)
        check_like(verifier, step->operands[i].value, slot_of(verifier, step->result));
}

static OlSlot port_slot(const Verifier *verifier, const OlStep *step)
{
    if (step->index >= verifier->region->ports.count)
        fail(verifier, "there is no port %u", step->index);
    return verifier->region->ports.items[step->index].slot;
}

static void check_constant(const Verifier *verifier, const OlStep *step)
{
    OlSlot slot = slot_of(verifier, step->result);
    bool is_one = slot.range ? ol_range_is_constant(slot.range) : slot.type != OL_TYPE_DIVISOR;
    if (ol_range_is_big(slot.range))
        is_one = step->integer && ol_range_holds(slot.range, step->integer);
    if (!is_one)
        fail(verifier, "v%u is not one number", step->result);
}

static void check_list_step(const Verifier *verifier, const OlStep *step)
{
    uint32_t list = step->operands[0].value;
    check_type(verifier, list, OL_TYPE_LIST);
    check_type(verifier, step->kind == OL_STEP_LENGTH ? step->result : step->operands[1].value,
               OL_TYPE_INT);
    if (step->kind != OL_STEP_GET && step->kind != OL_STEP_SET)
        return;
    const OlListClass *class = &verifier->region->lists.items[slot_of(verifier, list).list];
    if (step->index >= class->fields.count)
        fail(verifier, "v%u's elements have no field %u", list, step->index);
    if (step->kind == OL_STEP_GET)
        check_received(verifier, step->result, class->fields.items[step->index]);
    else
        check_passed(verifier, step->operands[2], class->fields.items[step->index]);
}

static void check_call(const Verifier *verifier, const OlStep *step)
{
    const OlRegionFunction *callee = verifier->region->functions.items[step->index];
    check_arguments(verifier, step, callee, 0);
    for (uint32_t i = 0; i < callee->results.count; i++)
        check_received(verifier, step->result + i, callee->results.items[i]);
}

static void check_branch(const Verifier *verifier, const OlStep *step)
{
    check_condition(verifier, step->operands[0]);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t target = step->targets[i];
        if (verifier->graph->nodes[target].predecessors.count != 1 ||
            verifier->function->blocks.items[target].parameters.count)
            fail(verifier, "b%u has parameters or another way in", target);
    }
}

static void check_step(const Verifier *verifier, const OlStep *step)
{
    const OlRegionFunction *function = verifier->function;
    if (shapes[step->kind].operands != OL_NONE && !step->probe)
        check_count(verifier, step, shapes[step->kind].operands);
    for (uint32_t i = 0; i < step->operand_count; i++)
        check_use(verifier, step->operands[i]);
    if (step->kind != OL_STEP_CELL && (step->limit.limbs || step->wraps))
        fail(verifier, "only a cell wraps or has a limit");
    switch (step->kind) {
    case OL_STEP_CONST:
        check_constant(verifier, step);
        break;
    case OL_STEP_LIST:
        check_type(verifier, step->result, OL_TYPE_LIST);
        break;
    case OL_STEP_LENGTH:
    case OL_STEP_RESIZE:
    case OL_STEP_GET:
    case OL_STEP_SET:
        check_list_step(verifier, step);
        break;
    case OL_STEP_CELL:
        check_cell(verifier, step);
        break;
    case OL_STEP_SELECT:
    case OL_STEP_PICK:
        check_choice(verifier, step);
        break;
    case OL_STEP_INPUT:
        check_received(verifier, step->result, port_slot(verifier, step));
        break;
    case OL_STEP_OUTPUT:
        check_passed(verifier, step->operands[0], port_slot(verifier, step));
        break;
    case OL_STEP_CALL:
        check_call(verifier, step);
        break;
    case OL_STEP_REQUIRE:
        check_condition(verifier, step->operands[0]);
        check_site(verifier, step);
        break;
    case OL_STEP_JUMP:
        check_arguments(verifier, step, function, step->targets[0]);
        break;
    case OL_STEP_BRANCH:
        check_branch(verifier, step);
        break;
    case OL_STEP_RETURN:
        check_count(verifier, step, function->results.count);
        for (uint32_t i = 0; i < step->operand_count; i++)
            check_passed(verifier, step->operands[i], function->results.items[i]);
        break;
    case OL_STEP_DECLINE:
        check_site(verifier, step);
        break;
    default:
        break;
    }
}

static void check_function_shape(Verifier *verifier)
{
    const OlRegionFunction *function = verifier->function;
    if (function->blocks.count == 0)
        fail(verifier, "the function has no blocks");
    if (verifier->function_index == 0 &&
        (function->results.count || function->blocks.items[0].parameters.count))
        fail(verifier, "the entry has parameters or results");
    OL_EACH(result, function->results)
        check_slot(verifier, *result);
    verifier->definitions = OL_NEW(verifier->arena, Place, function->values.count);
    for (uint32_t value = 0; value < function->values.count; value++)
        verifier->definitions[value].block = OL_NONE;
    for (uint32_t block = 0; block < function->blocks.count; block++)
        check_block_shape(verifier, block);
}

static void check_function(Verifier *verifier)
{
    const OlRegionFunction *function = verifier->function;
    verifier->graph = ol_region_graph(verifier->arena, function);
    verifier->place.block = OL_NONE;
    if (verifier->graph->irreducible)
        fail(verifier, "a loop has more than one entry");
    for (uint32_t block = 0; block < function->blocks.count; block++)
        if (verifier->graph->nodes[block].rank == OL_NONE)
            fail(verifier, "b%u is unreachable", block);
    for (uint32_t block = 0; block < function->blocks.count; block++) {
        verifier->place = (Place){block, 0};
        OL_EACH(step, function->blocks.items[block].steps) {
            verifier->place.position++;
            check_step(verifier, step);
        }
    }
}

/* In a graph of the classes under one root, a class that holds itself makes a back edge. */
static void check_list_classes(const Verifier *verifier)
{
    const OlRegion *region = verifier->region;
    OlGraph *graph = ol_graph_new(verifier->arena, 1 + region->lists.count);
    for (uint32_t i = 0; i < region->lists.count; i++) {
        ol_graph_add_edge(verifier->arena, graph, 0, 1 + i);
        OL_EACH(field, region->lists.items[i].fields) {
            check_slot(verifier, *field);
            if (field->type == OL_TYPE_DIVISOR)
                fail(verifier, "list class %u holds a divisor", i);
            if (field->type == OL_TYPE_LIST)
                ol_graph_add_edge(verifier->arena, graph, 1 + i, 1 + field->list);
        }
    }
    ol_graph_analyse(verifier->arena, graph);
    for (uint32_t i = 0; i < region->lists.count; i++)
        OL_EACH(held, graph->nodes[1 + i].successors)
            if (ol_graph_is_back_edge(graph, 1 + i, *held))
                fail(verifier, "list class %u holds itself", i);
}

void ol_region_verify(OlArena *arena, const OlRegion *region)
{
    const Verifier outside = {arena, region, .place = {OL_NONE, 0}};
    uint32_t count = region->functions.count;
    if (count == 0)
        fail(&outside, "there is no entry function");
    check_list_classes(&outside);
    OL_EACH(port, region->ports) {
        check_slot(&outside, port->slot);
        uint64_t end = (uint64_t)port->offset + ol_slot_form(port->slot).limbs;
        if (port->slot.type == OL_TYPE_DIVISOR || 8 * end > OL_STACK_LIMIT - OL_PORTS_BASE)
            fail(&outside, "port %td is not a number within the ports", port - region->ports.items);
    }
    Verifier *verifiers = OL_NEW(arena, Verifier, count);
    for (uint32_t i = 0; i < count; i++) {
        verifiers[i] =
            (Verifier){arena, region, region->functions.items[i], i, .place.block = OL_NONE};
        check_function_shape(&verifiers[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        check_function(&verifiers[i]);
}

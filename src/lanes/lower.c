/* From a region to lane IR: blocks, ports and calls here, and each cell through its routine. */
#include "lanes/lower.h"

#include "lanes/big/lists.h"
#include "lanes/big/ownership.h"
#include "lanes/big/quotients.h"
#include "lanes/big/slots.h"
#include "lanes/big/small.h"
#include "region/heap.h"

enum {
    MOST_FUEL = (1 << 15) - 1, /* that one instruction spends */
    MOST_PICK_SELECTS = 4,
    PARTNER_DISTANCE = 16, /* steps within which a quotient finds its remainder */
};

/* Divisions are missing: they give two results at once, or take or give a divisor. */
static OlRoutine *const routines[OL_CELL_COUNT] = {
    [OL_CELL_NARROW] = ol_routine_narrow,
    [OL_CELL_ADD] = ol_routine_add,
    [OL_CELL_SUB] = ol_routine_add,
    [OL_CELL_MUL] = ol_routine_multiply,
    [OL_CELL_SHL] = ol_routine_shift_left,
    [OL_CELL_SHR] = ol_routine_shift_right,
    [OL_CELL_AND] = ol_routine_bitwise,
    [OL_CELL_OR] = ol_routine_bitwise,
    [OL_CELL_XOR] = ol_routine_bitwise,
    [OL_CELL_ABS] = ol_routine_abs,
    [OL_CELL_LT] = ol_routine_compare,
    [OL_CELL_LE] = ol_routine_compare,
    [OL_CELL_EQ] = ol_routine_compare,
    [OL_CELL_NE] = ol_routine_compare,
    [OL_CELL_BIT_LENGTH] = ol_routine_bit_length,
    [OL_CELL_BIT_COUNT] = ol_routine_bit_count,
    [OL_CELL_GCD] = ol_routine_gcd,
    [OL_CELL_ISQRT] = ol_routine_isqrt,
    [OL_CELL_POWMOD] = ol_routine_powmod,
    [OL_CELL_TRUEDIV] = ol_routine_true_divide,
    [OL_CELL_TO_FLOAT] = ol_routine_to_float,
    [OL_CELL_TRUNCATE] = ol_routine_truncate,
    [OL_CELL_ORDER] = ol_routine_order,
    [OL_CELL_FADD] = ol_routine_float,
    [OL_CELL_FSUB] = ol_routine_float,
    [OL_CELL_FMUL] = ol_routine_float,
    [OL_CELL_FDIV] = ol_routine_float,
    [OL_CELL_FFLOORDIV] = ol_routine_float_divide,
    [OL_CELL_FMOD] = ol_routine_float_divide,
    [OL_CELL_FPOW] = ol_routine_service,
    [OL_CELL_FNEG] = ol_routine_float,
    [OL_CELL_FABS] = ol_routine_float,
    [OL_CELL_FSQRT] = ol_routine_float,
    [OL_CELL_FFLOOR] = ol_routine_float,
    [OL_CELL_FLT] = ol_routine_float_compare,
    [OL_CELL_FLE] = ol_routine_float_compare,
    [OL_CELL_FEQ] = ol_routine_float_compare,
    [OL_CELL_FNE] = ol_routine_float_compare,
};

/* For cells with a big operand or result. The host works out those that are missing. */
static OlBigRoutine *const big_routines[OL_CELL_COUNT] = {
    [OL_CELL_NARROW] = ol_big_narrow,
    [OL_CELL_ADD] = ol_big_sum,
    [OL_CELL_SUB] = ol_big_sum,
    [OL_CELL_MUL] = ol_big_multiply,
    [OL_CELL_FLOORDIV] = ol_big_divide,
    [OL_CELL_MOD] = ol_big_divide,
    [OL_CELL_TRUNCDIV] = ol_big_divide,
    [OL_CELL_TRUNCMOD] = ol_big_divide,
    [OL_CELL_RECIPROCAL] = ol_big_reciprocal,
    [OL_CELL_SCALE] = ol_big_montgomery,
    [OL_CELL_UNSCALE] = ol_big_montgomery,
    [OL_CELL_REDUCE] = ol_big_montgomery,
    [OL_CELL_SHL] = ol_big_shift,
    [OL_CELL_SHR] = ol_big_shift,
    [OL_CELL_AND] = ol_big_bitwise,
    [OL_CELL_OR] = ol_big_bitwise,
    [OL_CELL_XOR] = ol_big_bitwise,
    [OL_CELL_ABS] = ol_big_abs,
    [OL_CELL_LT] = ol_big_compare,
    [OL_CELL_LE] = ol_big_compare,
    [OL_CELL_EQ] = ol_big_compare,
    [OL_CELL_NE] = ol_big_compare,
    [OL_CELL_BIT_LENGTH] = ol_big_bit_length,
    [OL_CELL_BIT_COUNT] = ol_big_bit_count,
};

/* A float, or an integer whose range at this use is bounded. */
static OlNumber operand(const OlLowering *l, const OlStep *step, uint32_t i)
{
    const OlOperand *use = &step->operands[i];
    return use->range ? ol_big_operand(l, use).number : l->values[use->value].number;
}

static OlLaneTest condition(const OlLowering *l, const OlStep *step)
{
    return ol_lane_negated(ol_number_is_zero(l->b, operand(l, step, 0)));
}

/* Cells */

static uint32_t bits_used_by(const OlLowering *l, const OlStep *step, uint32_t i)
{
    if (step->kind != OL_STEP_CELL)
        return OL_NONE;
    if (i == 2 && (step->cell == OL_CELL_FLOORDIV || step->cell == OL_CELL_MOD))
        return ol_cell_is_big(l->function, step) ? 0 : ol_range_bits(step->operands[0].range);
    if (step->cell == OL_CELL_AND && ol_range_is_mask(step->operands[1 - i].range))
        return ol_range_bits(step->operands[1 - i].range);
    return OL_NONE;
}

static void measure_uses(const OlLowering *l)
{
    OL_EACH(block, l->function->blocks) {
        OL_EACH(step, block->steps) {
            if (step->result != OL_NONE)
                l->values[step->result].step = step;
            for (uint32_t i = 0; i < step->operand_count; i++) {
                OlValueLowering *value = &l->values[step->operands[i].value];
                value->bits_used = OL_MAX(value->bits_used, bits_used_by(l, step, i));
                value->uses++;
            }
        }
    }
}

static OlCellUse use_of(const OlLowering *l, const OlStep *step)
{
    OlCellUse use = {.cell = step->cell,
                     .site = step->site,
                     .range = ol_lowering_slot(l, step->result).range,
                     .limit = step->limit,
                     .bits_used = OL_MAX(l->values[step->result].bits_used, 1)};
    for (uint32_t i = 0; ol_cells[step->cell].operands[i]; i++)
        use.in[i] = operand(l, step, i);
    return use;
}

static bool same_operand(const OlOperand *a, const OlOperand *b)
{
    if (ol_range_is_constant(a->range))
        return ol_range_within(b->range, a->range);
    return a->value == b->value;
}

const OlStep *ol_division_partner(const OlLowering *l, const OlBlock *block, const OlStep *step)
{
    OlCell other = ol_cell_gives_quotient(step->cell) ? step->cell + 1 : step->cell - 1;
    for (const OlStep *later = step + 1;
         later < ol_block_end(block) && later <= step + PARTNER_DISTANCE; later++) {
        if (later->kind == OL_STEP_CELL && later->cell == other &&
            ol_cell_is_big(l->function, later) == ol_cell_is_big(l->function, step) &&
            same_operand(&step->operands[0], &later->operands[0]) &&
            same_operand(&step->operands[1], &later->operands[1]))
            return later;
    }
    return NULL;
}

/* The partner's part is exact: its limit and its range hold only once its own step is reached. */
static OlCellUse early_use(const OlLowering *l, const OlCellUse *use, const OlStep *partner)
{
    OlArena *arena = l->b->arena;
    const OlRange *x = use->in[0].range, *m = use->in[1].range;
    OlCellUse early = *use;
    early.cell = partner->cell;
    early.limit = (OlForm){0};
    early.range = (ol_cell_gives_quotient(early.cell) ? ol_bounds_quotient
                                                      : ol_bounds_remainder)(arena, x, m);
    return early;
}

static void lower_division(const OlLowering *l, const OlBlock *block, const OlStep *step)
{
    OlCellUse use = use_of(l, step), other;
    OlValueLowering *value = &l->values[step->result];
    if (value->worked_out) {
        value->number = ol_use_result(l->b, &use, value->number);
        return;
    }
    bool floors = step->cell == OL_CELL_FLOORDIV || step->cell == OL_CELL_MOD;
    const OlStep *partner = floors ? ol_division_partner(l, block, step) : NULL;
    if (partner)
        other = early_use(l, &use, partner);
    if (partner && (!other.range || ol_range_form(other.range).limbs > OL_MAX_LIMBS))
        partner = NULL;
    bool quotient_first = ol_cell_gives_quotient(step->cell);
    const OlCellUse *second = partner ? &other : NULL;
    OlDivision division = {quotient_first ? &use : second, quotient_first ? second : &use, NULL};
    if (step->operand_count == 3)
        division.prepared = l->values[step->operands[2].value].divisor;
    OlDivided parts = ol_routine_divide(l->b, &division);
    value->number = quotient_first ? parts.quotient : parts.remainder;
    if (partner) {
        l->values[partner->result].number = quotient_first ? parts.remainder : parts.quotient;
        l->values[partner->result].worked_out = true;
    }
}

/* Only within a block, so that a product is never drawn into a loop. */
static void pass_factors(const OlLowering *l, const OlBlock *block, const OlStep *step,
                         OlCellUse *use)
{
    OlValueLowering *value = &l->values[step->result];
    if (step->cell == OL_CELL_MUL && value->uses == 1 && !step->limit.limbs && !step->wraps &&
        ol_range_form(ol_bounds_product(l->b->arena, use->in[0].range, use->in[1].range)).limbs <=
            OL_MAX_LIMBS) {
        value->factors = OL_COPY(l->b->arena, use->in, 2);
        value->block = block;
    }
    for (uint32_t i = 0; i < 2 && (step->cell == OL_CELL_ADD || step->cell == OL_CELL_SUB); i++) {
        const OlValueLowering *term = &l->values[step->operands[i].value];
        use->factors[i] = term->block == block ? term->factors : NULL;
    }
}

/* A cell that wraps needs only the low limbs of big operands, and only the order of a big count. */
static void lower_wrapping(const OlLowering *l, const OlStep *step)
{
    const OlRange *range = ol_lowering_slot(l, step->result).range;
    OlCellUse use = {.cell = step->cell, .site = step->site, .range = range, .bits_used = OL_NONE};
    for (uint32_t i = 0; i < 2; i++) {
        OlInteger x = ol_big_operand(l, &step->operands[i]);
        if (ol_big_is_number(x))
            use.in[i] = x.number;
        else if (step->cell == OL_CELL_SHL && i == 1)
            use.in[i] = ol_block_to_stand_in(l->b, x.block, ol_number_is_signed(x.number));
        else
            use.in[i] = ol_big_as(l, x, range);
    }
    l->values[step->result].number = routines[step->cell](l->b, &use);
}

static OlNumber divide_alone(OlLaneBuilder *b, const OlCellUse *use)
{
    if (ol_cell_gives_quotient(use->cell))
        return ol_routine_divide(b, &(OlDivision){.quotient = use}).quotient;
    return ol_routine_divide(b, &(OlDivision){.remainder = use}).remainder;
}

static void lower_big_cell(const OlLowering *l, const OlStep *step)
{
    bool divides = step->cell >= OL_CELL_FLOORDIV && step->cell <= OL_CELL_TRUNCMOD;
    if (step->wraps)
        lower_wrapping(l, step);
    else
        ol_big_or_small(l, step, big_routines[step->cell] ?: ol_big_service,
                        divides ? divide_alone : routines[step->cell]);
}

static void lower_cell(const OlLowering *l, const OlBlock *block, const OlStep *step)
{
    OlValueLowering *value = &l->values[step->result];
    if (value->absorbed)
        return;
    if (ol_cell_is_big(l->function, step) || value->counted) {
        lower_big_cell(l, step);
    } else if (step->cell == OL_CELL_RECIPROCAL) {
        value->divisor =
            ol_prepare_divisor(l->b, operand(l, step, 0), ol_words_for(l->b, value->bits_used));
    } else if (routines[step->cell]) {
        OlCellUse use = use_of(l, step);
        pass_factors(l, block, step, &use);
        value->number = routines[step->cell](l->b, &use);
    } else {
        lower_division(l, block, step);
    }
}

/* Choices */

static bool tabulate_one(const OlLowering *l, const OlOperand *item, OlSlot slot, uint64_t *limbs)
{
    if (slot.type == OL_TYPE_FLOAT) {
        const uint64_t *real = ol_lane_known(l->b, l->values[item->value].number.words);
        *limbs = real ? *real : 0;
        return real != NULL;
    }
    mpz_srcptr integer = ol_operand_constant(l, item);
    if (integer && ol_slot_is_counted(slot))
        *limbs = ol_constant_offset(l, integer);
    else if (integer)
        ol_form_store(ol_slot_form(slot), integer, limbs);
    return integer != NULL;
}

/* The choices in the constants, a whole number of limbs each, if they are all known. */
static bool tabulate(const OlLowering *l, const OlStep *step, OlLanePlace *table)
{
    OlSlot slot = ol_lowering_slot(l, step->result);
    uint32_t count = step->operand_count - 1, each = ol_slot_form(slot).limbs;
    uint64_t *limbs = OL_NEW(l->b->arena, uint64_t, count *each);
    for (uint32_t i = 0; i < count; i++)
        if (!tabulate_one(l, &step->operands[1 + i], slot, limbs + i * each))
            return false;
    *table = ol_lane_table(l->b, limbs, count * each);
    return true;
}

/* An operand of a SELECT or a PICK may lie outside the result's range unless it is chosen. */
static OlLane choice(const OlLowering *l, const OlStep *step, uint32_t i)
{
    return ol_borrow(l, &step->operands[i], ol_lowering_slot(l, step->result));
}

static OlLane pick(const OlLowering *l, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    OlSlot slot = ol_lowering_slot(l, step->result);
    uint32_t count = step->operand_count - 1,
             stride = ol_words_for(b, 64 * ol_slot_form(slot).limbs);
    OlLane index = ol_big_to_index(l, &step->operands[0]);
    OlLanePlace table;
    bool known = tabulate(l, step, &table);
    if (!known && count <= MOST_PICK_SELECTS) {
        OlLane picked = choice(l, step, 1);
        for (uint32_t i = 1; i < count; i++)
            picked = ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_EQ, index, i),
                                    choice(l, step, 1 + i), picked);
        return picked;
    }
    if (!known) {
        table = ol_lane_scratch(b, count * stride);
        for (uint32_t i = 0; i < count; i++)
            ol_lane_store(b, ol_lane_offset(b, table, i * stride), choice(l, step, 1 + i));
    }
    index = ol_lane_binary_with(b, OL_LANE_MUL, index, stride);
    OlLane picked = ol_lane_load(b, ol_lane_indexed(b, table, index), ol_slot_type(b, slot));
    return known && ol_slot_is_counted(slot) ? ol_constant_at(b, picked) : picked;
}

static OlLane select_one(const OlLowering *l, const OlStep *step)
{
    OlLane yes = choice(l, step, 1), no = choice(l, step, 2);
    return ol_lane_select(l->b, condition(l, step), yes, no);
}

static void lower_choice(const OlLowering *l, const OlStep *step)
{
    OlLane chosen = step->kind == OL_STEP_PICK ? pick(l, step) : select_one(l, step);
    if (ol_slot_is_counted(ol_lowering_slot(l, step->result)))
        ol_block_retain(l->b, chosen);
    ol_lowering_define(l, step->result, chosen);
}

/* Other steps */

static void lower_port(const OlLowering *l, const OlStep *step)
{
    const OlPort *port = &l->region->ports.items[step->index];
    OlLanePlace place = ol_lane_place(OL_AREA_PORTS, port->offset * sizeof(uint64_t));
    if (step->kind == OL_STEP_INPUT)
        ol_load_slot(l, step->result, port->slot, place);
    else
        ol_store_slot(l, &step->operands[0], port->slot, place);
}

static OlLane probed(const OlLowering *l, const OlOperand *operand)
{
    OlSlot slot = ol_lowering_slot(l, operand->value);
    OlNumber x = l->values[operand->value].number;
    if (!slot.range || ol_slot_is_counted(slot))
        return x.words;
    return ol_number_words(l->b, x, 0, ol_words_for(l->b, 64 * ol_slot_form(slot).limbs));
}

static void lower_fuel(const OlLowering *l, const OlStep *step)
{
    int64_t left = step->index;
    if (step->probe) {
        OlLane *shown = OL_NEW(l->b->arena, OlLane, 1 + step->operand_count);
        shown[0] = ol_lane_index(l->b, step->probe);
        for (uint32_t i = 0; i < step->operand_count; i++)
            shown[1 + i] = probed(l, &step->operands[i]);
        ol_lane_probe(l->b, OL_MIN(left, MOST_FUEL), shown, 1 + step->operand_count);
        left -= MOST_FUEL;
    }
    for (; left > 0; left -= MOST_FUEL)
        ol_lane_fuel(l->b, OL_MIN(left, MOST_FUEL));
}

/* A step's operands, as the parameters of a block of a function take them. */
static OlLane *arguments(const OlLowering *l, const OlStep *step, const OlRegionFunction *function,
                         uint32_t block)
{
    const OlIndexVec *parameters = &function->blocks.items[block].parameters;
    OlLane *lanes = OL_NEW(l->b->arena, OlLane, step->operand_count);
    for (uint32_t i = 0; i < step->operand_count; i++)
        lanes[i] = ol_take(l, &step->operands[i], function->values.items[parameters->items[i]]);
    ol_release_dying(l);
    return lanes;
}

static void lower_call(const OlLowering *l, const OlStep *step)
{
    const OlRegionFunction *callee = l->region->functions.items[step->index];
    OlLane *results = OL_NEW(l->b->arena, OlLane, callee->results.count);
    ol_lane_call(l->b, step->index, arguments(l, step, callee, 0), step->operand_count, results);
    for (uint32_t i = 0; i < callee->results.count; i++)
        ol_receive(l, step->result + i, callee->results.items[i], results[i]);
}

static void lower_return(const OlLowering *l, const OlStep *step)
{
    OlLane *lanes = OL_NEW(l->b->arena, OlLane, step->operand_count);
    for (uint32_t i = 0; i < step->operand_count; i++)
        lanes[i] = ol_take(l, &step->operands[i], l->function->results.items[i]);
    ol_release_dying(l);
    ol_lane_return(l->b, lanes, step->operand_count);
}

static OlLane constant(const OlLowering *l, const OlStep *step)
{
    OlSlot slot = ol_lowering_slot(l, step->result);
    if (slot.type == OL_TYPE_LIST)
        return ol_lane_index(l->b, OL_HEAP_NOTHING);
    if (ol_range_is_big(slot.range))
        return ol_constant_block(l, step->integer);
    return slot.range ? ol_number_constant(l->b, slot.range->low).words
                      : ol_lane_float(l->b, step->real);
}

/* Lane blocks have the numbers of the region's, and those that routines add come after them. */
static void lower_step(const OlLowering *l, const OlBlock *block, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    switch (step->kind) {
    case OL_STEP_CONST:
        return ol_lowering_define(l, step->result, constant(l, step));
    case OL_STEP_CELL:
        return lower_cell(l, block, step);
    case OL_STEP_SELECT:
    case OL_STEP_PICK:
        return lower_choice(l, step);
    case OL_STEP_INPUT:
    case OL_STEP_OUTPUT:
        return lower_port(l, step);
    case OL_STEP_LIST:
    case OL_STEP_LENGTH:
    case OL_STEP_RESIZE:
    case OL_STEP_GET:
    case OL_STEP_SET:
        return ol_lower_list_step(l, step);
    case OL_STEP_CALL:
        return lower_call(l, step);
    case OL_STEP_REQUIRE:
        return ol_lane_require(b, condition(l, step), ol_decline_code(step->site, step->reason));
    case OL_STEP_FUEL:
        return lower_fuel(l, step);
    case OL_STEP_JUMP:
        return ol_lane_jump(b, step->targets[0], arguments(l, step, l->function, step->targets[0]),
                            step->operand_count);
    case OL_STEP_BRANCH:
        return ol_lane_branch(b, condition(l, step), step->targets[0], step->targets[1]);
    case OL_STEP_RETURN:
        return lower_return(l, step);
    default:
        return ol_lane_decline(b, ol_decline_code(step->site, step->reason));
    }
}

/* Functions */

static void declare_function(OlLowering *l)
{
    const OlRegionFunction *function = l->function;
    l->values = OL_NEW(l->b->arena, OlValueLowering, function->values.count);
    for (uint32_t value = 0; value < function->values.count; value++)
        l->values[value].counted = ol_slot_is_counted(ol_lowering_slot(l, value));
    OL_EACH(result, function->results)
        ol_lane_declare_result(l->b, ol_slot_type(l->b, *result));
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const OlBlock *block = &function->blocks.items[i];
        if (i > 0)
            ol_lane_block(l->b, ol_block_end(block)->kind == OL_STEP_DECLINE);
        OL_EACH(value, block->parameters)
            ol_lowering_define(
                l, *value,
                ol_lane_parameter(l->b, i, ol_slot_type(l->b, ol_lowering_slot(l, *value))));
    }
}

/* The region's block 0 goes in the lane block first. */
static void lower_function(OlLowering *l, uint32_t first)
{
    const OlGraph *graph = ol_region_graph(l->b->arena, l->function);
    measure_uses(l);
    ol_big_plan(l);
    l->ownership = ol_ownership(l, graph);
    OL_EACH(index, graph->order) {
        const OlBlock *block = &l->function->blocks.items[*index];
        ol_lane_enter(l->b, *index ? *index : first);
        l->b->origin = OL_CELL_COUNT;
        ol_ownership_enter(l, *index);
        OL_EACH(step, block->steps) {
            l->b->origin = step->kind == OL_STEP_CELL ? step->cell : OL_CELL_COUNT;
            l->b->frame_top = 0;
            lower_step(l, block, step);
            ol_ownership_finish_step(l, step);
        }
    }
}

OlLaneProgram *ol_lanes_lower(OlArena *arena, const OlRegion *region, unsigned word_bits)
{
    return ol_lanes_lower_with(arena, region, word_bits, &ol_big_thresholds);
}

OlLaneProgram *ol_lanes_lower_with(OlArena *arena, const OlRegion *region, unsigned word_bits,
                                   const OlBigThresholds *thresholds)
{
    OlBigMethods methods = ol_big_choose_methods(region, thresholds);
    OlLaneProgram *program = ol_lane_program(arena, word_bits);
    OlProgramLowering shared = {.list_releases = OL_NEW(arena, uint32_t, region->lists.count)};
    OlLowering *lowerings = OL_NEW(arena, OlLowering, region->functions.count);
    for (uint32_t i = 0; i < region->functions.count; i++) {
        const OlRegionFunction *function = region->functions.items[i];
        lowerings[i] = (OlLowering){ol_lane_begin(arena, program, function->name), region, function,
                                    .program = &shared};
        lowerings[i].b->methods = &methods;
        declare_function(&lowerings[i]);
    }
    /* A run starts by putting the constants in the heap, but they are known last. */
    OlLaneBuilder *entry = lowerings[0].b;
    uint32_t start = ol_region_uses_heap(region) ? ol_lane_block(entry, false) : 0;
    for (uint32_t i = 0; i < region->functions.count; i++)
        lower_function(&lowerings[i], i == 0 ? start : 0);
    if (start) {
        ol_lane_enter(entry, 0);
        ol_place_constants(&lowerings[0]);
        ol_lane_jump(entry, start, NULL, 0);
    }
    for (uint32_t i = 0; i < region->functions.count; i++)
        ol_lane_finish(lowerings[i].b);
    return program;
}

/* From a region to lane IR: blocks, ports and calls here, and each cell through its routine. */
#include "lanes/lower.h"

#include "lanes/divide.h"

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

typedef struct {
    OlNumber number;
    bool worked_out;          /* ahead of its step, by a division that gave both parts */
    const OlDivisor *divisor; /* of a RECIPROCAL, if it pays */
    uint32_t bits_used;       /* the most that a use looks at; of a divisor, the longest dividend */
    uint32_t uses;
    /* Of an exact product with one use. Should that use do the rows itself, these go unused. */
    const OlNumber *factors;
    const OlBlock *block; /* where such a product is made */
} Value;

typedef struct {
    OlLaneBuilder *b;
    const OlRegion *region;
    const OlRegionFunction *function;
    Value *values;
} Lowering;

static OlLaneType type_of(const OlLaneBuilder *b, OlSlot slot)
{
    return slot.range ? OL_WORDS_TYPE(ol_range_length(b, slot.range)) : OL_FLOAT_TYPE;
}

static OlSlot slot_of(const Lowering *l, uint32_t value)
{
    return l->function->values.items[value];
}

static OlNumber as(const Lowering *l, OlNumber x, const OlRange *range)
{
    return range ? ol_number_as(l->b, x, range) : x;
}

static OlNumber operand(const Lowering *l, const OlStep *step, uint32_t i)
{
    return as(l, l->values[step->operands[i].value].number, step->operands[i].range);
}

static OlLaneTest condition(const Lowering *l, const OlStep *step)
{
    return ol_lane_negated(ol_number_is_zero(l->b, operand(l, step, 0)));
}

static void define(const Lowering *l, uint32_t value, OlLane lane)
{
    l->values[value].number = (OlNumber){lane, slot_of(l, value).range};
}

/* Cells */

static uint32_t bits_used_by(const OlStep *step, uint32_t i)
{
    if (step->kind != OL_STEP_CELL)
        return OL_NONE;
    if (i == 2 && (step->cell == OL_CELL_FLOORDIV || step->cell == OL_CELL_MOD))
        return ol_range_bits(step->operands[0].range);
    if (step->cell == OL_CELL_AND && !ol_range_is_signed(step->operands[1 - i].range))
        return ol_range_bits(step->operands[1 - i].range);
    return OL_NONE;
}

static void measure_uses(const Lowering *l)
{
    OL_EACH(block, l->function->blocks) {
        OL_EACH(step, block->steps) {
            for (uint32_t i = 0; i < step->operand_count; i++) {
                Value *value = &l->values[step->operands[i].value];
                value->bits_used = OL_MAX(value->bits_used, bits_used_by(step, i));
                value->uses++;
            }
        }
    }
}

static OlCellUse use_of(const Lowering *l, const OlStep *step)
{
    OlCellUse use = {.cell = step->cell,
                     .site = step->site,
                     .range = slot_of(l, step->result).range,
                     .limit = step->limit,
                     .bits_used = OL_MAX(l->values[step->result].bits_used, 1)};
    for (uint32_t i = 0; ol_cells[step->cell].operands[i]; i++)
        use.in[i] = operand(l, step, i);
    return use;
}

static bool gives_quotient(OlCell cell)
{
    return cell == OL_CELL_FLOORDIV || cell == OL_CELL_TRUNCDIV;
}

static bool same_operand(const OlOperand *a, const OlOperand *b)
{
    if (ol_range_is_constant(a->range))
        return ol_range_within(b->range, a->range);
    return a->value == b->value;
}

/* A later step of the block that wants the other part of this division, or NULL. */
static const OlStep *partner_of(const OlBlock *block, const OlStep *step)
{
    OlCell other = gives_quotient(step->cell) ? step->cell + 1 : step->cell - 1;
    for (const OlStep *later = step + 1;
         later < ol_block_end(block) && later <= step + PARTNER_DISTANCE; later++) {
        if (later->kind == OL_STEP_CELL && later->cell == other &&
            same_operand(&step->operands[0], &later->operands[0]) &&
            same_operand(&step->operands[1], &later->operands[1]))
            return later;
    }
    return NULL;
}

/* The partner's part is exact: its limit and its range hold only once its own step is reached. */
static OlCellUse early_use(const Lowering *l, const OlCellUse *use, const OlStep *partner)
{
    OlArena *arena = l->b->arena;
    const OlRange *x = use->in[0].range, *m = use->in[1].range;
    OlCellUse early = *use;
    early.cell = partner->cell;
    early.limit = (OlForm){0};
    early.range =
        (gives_quotient(early.cell) ? ol_bounds_quotient : ol_bounds_remainder)(arena, x, m);
    return early;
}

static void lower_division(const Lowering *l, const OlBlock *block, const OlStep *step)
{
    OlCellUse use = use_of(l, step), other;
    Value *value = &l->values[step->result];
    if (value->worked_out) {
        value->number = ol_use_result(l->b, &use, value->number);
        return;
    }
    bool floors = step->cell == OL_CELL_FLOORDIV || step->cell == OL_CELL_MOD;
    const OlStep *partner = floors ? partner_of(block, step) : NULL;
    if (partner)
        other = early_use(l, &use, partner);
    if (partner && (!other.range || ol_range_form(other.range).limbs > OL_MAX_LIMBS))
        partner = NULL;
    bool quotient_first = gives_quotient(step->cell);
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
static void pass_factors(const Lowering *l, const OlBlock *block, const OlStep *step,
                         OlCellUse *use)
{
    Value *value = &l->values[step->result];
    if (step->cell == OL_CELL_MUL && value->uses == 1 && !step->limit.limbs && !step->wraps &&
        ol_range_form(ol_bounds_product(l->b->arena, use->in[0].range, use->in[1].range)).limbs <=
            OL_MAX_LIMBS) {
        value->factors = OL_COPY(l->b->arena, use->in, 2);
        value->block = block;
    }
    for (uint32_t i = 0; i < 2 && (step->cell == OL_CELL_ADD || step->cell == OL_CELL_SUB); i++) {
        const Value *term = &l->values[step->operands[i].value];
        use->factors[i] = term->block == block ? term->factors : NULL;
    }
}

static void lower_cell(const Lowering *l, const OlBlock *block, const OlStep *step)
{
    Value *value = &l->values[step->result];
    if (step->cell == OL_CELL_RECIPROCAL) {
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

/* Other steps */

/* An operand of a SELECT or a PICK, which may lie outside the result's range unless it is chosen.
 */
static OlLane choice(const Lowering *l, const OlStep *step, uint32_t i)
{
    return as(l, operand(l, step, i), slot_of(l, step->result).range).words;
}

/* The choices in the constants, a whole number of limbs each, if they are all known. */
static bool tabulate(const Lowering *l, const OlStep *step, OlForm form, OlLanePlace *table)
{
    uint32_t count = step->operand_count - 1;
    uint64_t *limbs = OL_NEW(l->b->arena, uint64_t, count * form.limbs);
    for (uint32_t i = 0; i < count; i++) {
        const OlOperand *item = &step->operands[1 + i];
        const uint64_t *real =
            item->range ? NULL : ol_lane_known(l->b, l->values[item->value].number.words);
        if (real)
            limbs[i] = *real;
        else if (item->range && ol_range_is_constant(item->range))
            ol_form_store(form, item->range->low, limbs + i * form.limbs);
        else
            return false;
    }
    *table = ol_lane_table(l->b, limbs, count * form.limbs);
    return true;
}

static OlLane lower_pick(const Lowering *l, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    OlSlot slot = slot_of(l, step->result);
    uint32_t count = step->operand_count - 1,
             stride = ol_words_for(b, 64 * ol_slot_form(slot).limbs);
    OlLane index = ol_number_to_index(b, operand(l, step, 0));
    OlLanePlace table;
    if (!tabulate(l, step, ol_slot_form(slot), &table)) {
        if (count <= MOST_PICK_SELECTS) {
            OlLane picked = choice(l, step, 1);
            for (uint32_t i = 1; i < count; i++)
                picked = ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_EQ, index, i),
                                        choice(l, step, 1 + i), picked);
            return picked;
        }
        table = ol_lane_scratch(b, count * stride);
        for (uint32_t i = 0; i < count; i++)
            ol_lane_store(b, ol_lane_offset(b, table, i * stride), choice(l, step, 1 + i));
    }
    index = ol_lane_binary_with(b, OL_LANE_MUL, index, stride);
    return ol_lane_load(b, ol_lane_indexed(b, table, index), type_of(b, slot));
}

static OlLanePlace place_of(const OlPort *port)
{
    return ol_lane_place(OL_AREA_PORTS, port->offset * sizeof(uint64_t));
}

static void lower_input(const Lowering *l, const OlStep *step)
{
    const OlPort *port = &l->region->ports.items[step->index];
    OlNumber x = {ol_lane_load(l->b, place_of(port), type_of(l->b, port->slot)), port->slot.range};
    define(l, step->result, as(l, x, slot_of(l, step->result).range).words);
}

static void lower_output(const Lowering *l, const OlStep *step)
{
    const OlPort *port = &l->region->ports.items[step->index];
    OlNumber x = operand(l, step, 0);
    uint32_t length = ol_words_for(l->b, 64 * ol_slot_form(port->slot).limbs);
    ol_lane_store(l->b, place_of(port), x.range ? ol_number_words(l->b, x, 0, length) : x.words);
}

/* A step's operands, as the parameters of a block of a function take them. */
static OlLane *arguments(const Lowering *l, const OlStep *step, const OlRegionFunction *function,
                         uint32_t block)
{
    const OlIndexVec *parameters = &function->blocks.items[block].parameters;
    OlLane *lanes = OL_NEW(l->b->arena, OlLane, step->operand_count);
    for (uint32_t i = 0; i < step->operand_count; i++)
        lanes[i] =
            as(l, operand(l, step, i), function->values.items[parameters->items[i]].range).words;
    return lanes;
}

static void lower_call(const Lowering *l, const OlStep *step)
{
    const OlRegionFunction *callee = l->region->functions.items[step->index];
    OlLane *results = OL_NEW(l->b->arena, OlLane, callee->results.count);
    ol_lane_call(l->b, step->index, arguments(l, step, callee, 0), step->operand_count, results);
    for (uint32_t i = 0; i < callee->results.count; i++) {
        OlNumber result = {results[i], callee->results.items[i].range};
        define(l, step->result + i, as(l, result, slot_of(l, step->result + i).range).words);
    }
}

static void lower_return(const Lowering *l, const OlStep *step)
{
    OlLane *lanes = OL_NEW(l->b->arena, OlLane, step->operand_count);
    for (uint32_t i = 0; i < step->operand_count; i++)
        lanes[i] = as(l, operand(l, step, i), l->function->results.items[i].range).words;
    ol_lane_return(l->b, lanes, step->operand_count);
}

static void lower_constant(const Lowering *l, const OlStep *step)
{
    const OlRange *range = slot_of(l, step->result).range;
    define(l, step->result,
           range ? ol_number_constant(l->b, range->low).words : ol_lane_float(l->b, step->real));
}

static void lower_select(const Lowering *l, const OlStep *step)
{
    OlLane yes = choice(l, step, 1), no = choice(l, step, 2);
    define(l, step->result, ol_lane_select(l->b, condition(l, step), yes, no));
}

/* Lane blocks have the numbers of the region's, and those that routines add come after them. */
static void lower_step(const Lowering *l, const OlBlock *block, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    switch (step->kind) {
    case OL_STEP_CONST:
        return lower_constant(l, step);
    case OL_STEP_CELL:
        return lower_cell(l, block, step);
    case OL_STEP_SELECT:
        return lower_select(l, step);
    case OL_STEP_PICK:
        return define(l, step->result, lower_pick(l, step));
    case OL_STEP_INPUT:
        return lower_input(l, step);
    case OL_STEP_OUTPUT:
        return lower_output(l, step);
    case OL_STEP_CALL:
        return lower_call(l, step);
    case OL_STEP_REQUIRE:
        return ol_lane_require(b, condition(l, step), ol_decline_code(step->site, step->reason));
    case OL_STEP_FUEL:
        for (int64_t left = step->index; left > 0; left -= MOST_FUEL)
            ol_lane_fuel(b, OL_MIN(left, MOST_FUEL));
        return;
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

static Lowering declare_function(OlArena *arena, OlLaneProgram *program, const OlRegion *region,
                                 const OlRegionFunction *function)
{
    Lowering l = {ol_lane_begin(arena, program, function->name), region, function,
                  OL_NEW(arena, Value, function->values.count)};
    OL_EACH(result, function->results)
        ol_lane_declare_result(l.b, type_of(l.b, *result));
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const OlBlock *block = &function->blocks.items[i];
        if (i > 0)
            ol_lane_block(l.b, ol_block_end(block)->kind == OL_STEP_DECLINE);
        OL_EACH(value, block->parameters)
            define(&l, *value, ol_lane_parameter(l.b, i, type_of(l.b, slot_of(&l, *value))));
    }
    return l;
}

static void lower_function(const Lowering *l)
{
    measure_uses(l);
    const OlGraph *graph = ol_region_graph(l->b->arena, l->function);
    OL_EACH(index, graph->order) {
        const OlBlock *block = &l->function->blocks.items[*index];
        ol_lane_enter(l->b, *index);
        OL_EACH(step, block->steps) {
            l->b->origin = step->kind == OL_STEP_CELL ? step->cell : OL_CELL_COUNT;
            l->b->frame_top = 0;
            lower_step(l, block, step);
        }
    }
}

OlLaneProgram *ol_lanes_lower(OlArena *arena, const OlRegion *region, unsigned word_bits)
{
    OlLaneProgram *program = ol_lane_program(arena, word_bits);
    Lowering *lowerings = OL_NEW(arena, Lowering, region->functions.count);
    for (uint32_t i = 0; i < region->functions.count; i++)
        lowerings[i] = declare_function(arena, program, region, region->functions.items[i]);
    for (uint32_t i = 0; i < region->functions.count; i++)
        lower_function(&lowerings[i]);
    for (uint32_t i = 0; i < region->functions.count; i++)
        ol_lane_finish(lowerings[i].b);
    return program;
}

/* Adds values, instructions and blocks to a lane function. */
#include "lanes/builder.h"

#include "lanes/simplify.h"

#include <string.h>

/* The operand fields of an instruction. */
#define OPERANDS(...) \
    .operands = (OlLane[]){__VA_ARGS__}, .operand_count = OL_COUNT(((OlLane[]){__VA_ARGS__}))
#define TESTING(test, ...) .condition = (test).condition, OPERANDS((test).a, (test).b, __VA_ARGS__)

OlLaneProgram *ol_lane_program(OlArena *arena, unsigned word_bits)
{
    OlLaneProgram *program = OL_NEW(arena, OlLaneProgram, 1);
    program->word_bits = word_bits;
    return program;
}

OlLaneBuilder *ol_lane_begin_again(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function)
{
    *function = (OlLaneFunction){
        .name = function->name, .results = function->results, .frame_bytes = function->frame_bytes};
    OlLaneBuilder *b = OL_NEW(arena, OlLaneBuilder, 1);
    *b = (OlLaneBuilder){.arena = arena,
                         .program = program,
                         .function = function,
                         .number = OL_NONE,
                         .block = OL_PUSH(arena, function->blocks, (OlLaneBlock){.cold = false}),
                         .frame_top = function->frame_bytes};
    return b;
}

OlLaneBuilder *ol_lane_begin(OlArena *arena, OlLaneProgram *program, const char *name)
{
    OlLaneFunction *function = OL_NEW(arena, OlLaneFunction, 1);
    function->name = ol_arena_string(arena, name, strlen(name));
    OlLaneBuilder *b = ol_lane_begin_again(arena, program, function);
    b->number = OL_PUSH(arena, program->functions, function);
    return b;
}

void ol_lane_declare_result(OlLaneBuilder *b, OlLaneType type)
{
    OL_PUSH(b->arena, b->function->results, type);
}

void ol_lane_finish(OlLaneBuilder *b)
{
    ol_lane_order_blocks(b->arena, b->function);
}

static OlLane new_value(OlLaneBuilder *b, OlLaneType type, OlLaneSite site)
{
    OL_PUSH(b->arena, b->sites, site);
    return OL_PUSH(b->arena, b->function->values, type);
}

const OlLaneInstruction *ol_lane_definition(const OlLaneBuilder *b, OlLane value)
{
    OlLaneSite site = b->sites.items[value];
    if (site.block == OL_NONE)
        return NULL;
    return &b->function->blocks.items[site.block].code.items[site.position];
}

const uint64_t *ol_lane_known(const OlLaneBuilder *b, OlLane value)
{
    const OlLaneInstruction *definition = ol_lane_definition(b, value);
    return definition ? definition->data : NULL;
}

void ol_lane_add(OlLaneBuilder *b, OlLaneInstruction instruction, const OlLaneType *types,
                 OlLane *results)
{
    for (uint32_t i = 0; i < instruction.operand_count; i++) {
        if (instruction.operands[i] >= b->sites.count)
            ol_arena_fail(b->arena, OL_ERROR_INTERNAL, "lane IR: operand %u of %s is missing", i,
                          ol_lane_ops[instruction.op].name);
    }
    uint32_t result_count = instruction.result_count;
    instruction.operands = OL_COPY(b->arena, instruction.operands, instruction.operand_count);
    if (ol_lane_simplify(b, &instruction, types, results))
        return;
    if (b->block == OL_NONE)
        b->block = ol_lane_block(b, false);
    OlLaneBlock *block = &b->function->blocks.items[b->block];
    instruction.origin = b->origin;
    instruction.result = b->sites.count;
    for (uint32_t i = 0; i < result_count; i++)
        results[i] = new_value(b, types[i], (OlLaneSite){b->block, block->code.count});
    OL_PUSH(b->arena, block->code, instruction);
    if (ol_lane_ops[instruction.op].effect == OL_LANE_ENDS)
        b->block = OL_NONE;
}

static OlLane add_value(OlLaneBuilder *b, OlLaneType type, OlLaneInstruction instruction)
{
    OlLane result = OL_NONE;
    instruction.result_count = 1;
    ol_lane_add(b, instruction, &type, &result);
    return result;
}

static void add_effect(OlLaneBuilder *b, OlLaneInstruction instruction)
{
    ol_lane_add(b, instruction, NULL, NULL);
}

/* Constants */

/* Keeps the data. */
static OlLane add_constant(OlLaneBuilder *b, OlLaneType type, uint64_t *data)
{
    for (uint32_t i = 0; i < type.length; i++)
        data[i] &= ol_lane_mask(ol_lane_bits(type, b->program->word_bits));
    return add_value(b, type, (OlLaneInstruction){.op = OL_LANE_CONST, .data = data});
}

OlLane ol_lane_const(OlLaneBuilder *b, OlLaneType type, const uint64_t *data)
{
    return add_constant(b, type, OL_COPY(b->arena, data, type.length));
}

OlLane ol_lane_filled(OlLaneBuilder *b, OlLaneType type, uint64_t each)
{
    if (type.length == 0)
        return OL_NONE;
    uint64_t *data = OL_NEW(b->arena, uint64_t, type.length);
    for (uint32_t i = 0; i < type.length; i++)
        data[i] = each;
    return add_constant(b, type, data);
}

OlLane ol_lane_word(OlLaneBuilder *b, uint64_t number)
{
    return ol_lane_filled(b, OL_WORDS_TYPE(1), number);
}

OlLane ol_lane_index(OlLaneBuilder *b, int64_t number)
{
    return ol_lane_filled(b, OL_INDEX_TYPE, number);
}

OlLane ol_lane_float(OlLaneBuilder *b, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return ol_lane_filled(b, OL_FLOAT_TYPE, bits);
}

OlLane ol_lane_carry(OlLaneBuilder *b, bool set)
{
    return ol_lane_filled(b, OL_CARRY_TYPE, set);
}

OlLane ol_lane_limbs(OlLaneBuilder *b, const uint64_t *limbs, uint32_t count, uint32_t length)
{
    uint64_t *data = OL_NEW(b->arena, uint64_t, length);
    for (uint32_t i = 0, bit = 0; i < length && bit / 64 < count; i++, bit += b->program->word_bits)
        data[i] = limbs[bit / 64] >> bit % 64;
    return add_constant(b, OL_WORDS_TYPE(length), data);
}

static OlLane scalar_beside(OlLaneBuilder *b, OlLane other, int64_t number)
{
    return ol_lane_filled(b, (OlLaneType){ol_lane_type(b, other).kind, 1}, number);
}

/* Operations */

OlLane ol_lane_slice(OlLaneBuilder *b, OlLane vector, uint32_t from, uint32_t length)
{
    if (length == 0)
        return OL_NONE;
    /* Folding would hide this mistake from the verifier. */
    if (vector == OL_NONE || (uint64_t)from + length > ol_lane_length(b, vector))
        ol_arena_fail(b->arena, OL_ERROR_INTERNAL,
                      "lane IR: a slice of %u words from word %u leaves its vector", length, from);
    return add_value(b, OL_WORDS_TYPE(length),
                     (OlLaneInstruction){.op = OL_LANE_SLICE, .immediate = from, OPERANDS(vector)});
}

OlLane ol_lane_concat(OlLaneBuilder *b, const OlLane *parts, uint32_t count)
{
    OlLaneInstruction concat = {.op = OL_LANE_CONCAT, .operands = OL_NEW(b->arena, OlLane, count)};
    uint32_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i] == OL_NONE)
            continue;
        concat.operands[concat.operand_count++] = parts[i];
        length += ol_lane_length(b, parts[i]);
    }
    return length ? add_value(b, OL_WORDS_TYPE(length), concat) : OL_NONE;
}

OlLane ol_lane_splat(OlLaneBuilder *b, OlLane scalar, uint32_t length)
{
    OlLaneInstruction splat = {.op = OL_LANE_SPLAT, OPERANDS(scalar)};
    return length ? add_value(b, OL_WORDS_TYPE(length), splat) : OL_NONE;
}

OlLane ol_lane_from_index(OlLaneBuilder *b, OlLane index, uint32_t length)
{
    return add_value(b, OL_WORDS_TYPE(length),
                     (OlLaneInstruction){.op = OL_LANE_FROM_INDEX, OPERANDS(index)});
}

OlLane ol_lane_unary(OlLaneBuilder *b, OlLaneOp op, OlLane a)
{
    OlLaneType type = ol_lane_type(b, a);
    if (op == OL_LANE_TO_INDEX || op == OL_LANE_FROM_FLOAT)
        type = OL_INDEX_TYPE;
    else if (op == OL_LANE_TO_FLOAT)
        type = OL_FLOAT_TYPE;
    else if (op == OL_LANE_REDUCE_OR || op == OL_LANE_CARRY_WORD || op == OL_LANE_FROM_INDEX)
        type = OL_WORDS_TYPE(1);
    return add_value(b, type, (OlLaneInstruction){.op = op, OPERANDS(a)});
}

OlLane ol_lane_checked(OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right, uint32_t code)
{
    return add_value(b, ol_lane_type(b, left),
                     (OlLaneInstruction){.op = op, .immediate = code, OPERANDS(left, right)});
}

OlLane ol_lane_binary(OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right)
{
    return ol_lane_checked(b, op, left, right, 0);
}

OlLane ol_lane_binary_with(OlLaneBuilder *b, OlLaneOp op, OlLane left, int64_t right)
{
    return ol_lane_binary(b, op, left, scalar_beside(b, left, right));
}

OlLaneRow ol_lane_row_onto(OlLaneBuilder *b, OlLaneOp op, OlLane a, OlLane by, OlLane in,
                           OlLane onto)
{
    OlLaneType types[] = {ol_lane_type(b, a),
                          ol_lane_is_carry_row(op) ? OL_CARRY_TYPE : OL_WORDS_TYPE(1)};
    OlLaneInstruction row = {.op = op, .result_count = 2, OPERANDS(a, by, in, onto)};
    row.operand_count -= op != OL_LANE_MUL_ADD_ROW && op != OL_LANE_MUL_SUB_ROW;
    OlLane results[2] = {OL_NONE, OL_NONE};
    ol_lane_add(b, row, types, results);
    return (OlLaneRow){results[0], results[1]};
}

OlLaneRow ol_lane_row(OlLaneBuilder *b, OlLaneOp op, OlLane a, OlLane by, OlLane in)
{
    return ol_lane_row_onto(b, op, a, by, in, OL_NONE);
}

OlLaneTest ol_lane_compare_with(OlLaneBuilder *b, OlLaneCondition condition, OlLane left,
                                int64_t right)
{
    return ol_lane_compare(condition, left, scalar_beside(b, left, right));
}

OlLane ol_lane_test(OlLaneBuilder *b, OlLaneTest test)
{
    return add_value(b, OL_WORDS_TYPE(1), (OlLaneInstruction){.op = OL_LANE_TEST, TESTING(test, )});
}

OlLane ol_lane_select(OlLaneBuilder *b, OlLaneTest test, OlLane yes, OlLane no)
{
    return add_value(b, ol_lane_type(b, yes),
                     (OlLaneInstruction){.op = OL_LANE_SELECT, TESTING(test, yes, no)});
}

void ol_lane_require(OlLaneBuilder *b, OlLaneTest test, uint32_t code)
{
    add_effect(b, (OlLaneInstruction){.op = OL_LANE_REQUIRE, .immediate = code, TESTING(test, )});
}

/* Memory and other effects */

OlLanePlace ol_lane_scratch(OlLaneBuilder *b, uint32_t words)
{
    OlLanePlace place = ol_lane_place(OL_AREA_FRAME, b->frame_top);
    b->frame_top += 8 * ol_bits_words((size_t)words * b->program->word_bits);
    b->function->frame_bytes = OL_MAX(b->function->frame_bytes, b->frame_top);
    return place;
}

OlLanePlace ol_lane_table(OlLaneBuilder *b, const uint64_t *limbs, uint32_t count)
{
    OlLaneProgram *program = b->program;
    for (uint32_t at = 0; count && at + count <= program->constants.count; at++) {
        if (memcmp(program->constants.items + at, limbs, count * sizeof *limbs) == 0)
            return ol_lane_place(OL_AREA_CONSTANTS, 8 * at);
    }
    OlLanePlace place = ol_lane_place(OL_AREA_CONSTANTS, 8 * program->constants.count);
    for (uint32_t i = 0; i < count; i++)
        OL_PUSH(b->arena, program->constants, limbs[i]);
    return place;
}

OlLanePlace ol_lane_offset(const OlLaneBuilder *b, OlLanePlace place, uint32_t words)
{
    place.offset += words * (b->program->word_bits / 8);
    return place;
}

static OlLane words_to_bytes(OlLaneBuilder *b, OlLane words)
{
    return ol_lane_binary_with(b, OL_LANE_SHL, words, __builtin_ctz(b->program->word_bits / 8));
}

OlLanePlace ol_lane_indexed(OlLaneBuilder *b, OlLanePlace place, OlLane index)
{
    if (place.area == OL_AREA_HEAP)
        index = words_to_bytes(b, index);
    place.index =
        place.index == OL_NONE ? index : ol_lane_binary(b, OL_LANE_ADD, place.index, index);
    return place;
}

/* Fills in an access whose last operand is the place's index, which it may lack. */
static OlLaneInstruction accessing(OlLanePlace place, OlLaneInstruction access)
{
    access.area = place.area;
    access.immediate = place.offset;
    access.operand_count -= place.index == OL_NONE;
    return access;
}

OlLane ol_lane_load(OlLaneBuilder *b, OlLanePlace place, OlLaneType type)
{
    OlLaneInstruction load = {.op = OL_LANE_LOAD, OPERANDS(place.index)};
    return add_value(b, type, accessing(place, load));
}

void ol_lane_store(OlLaneBuilder *b, OlLanePlace place, OlLane value)
{
    OlLaneInstruction store = {.op = OL_LANE_STORE, OPERANDS(value, place.index)};
    add_effect(b, accessing(place, store));
}

OlLane ol_lane_load_byte(OlLaneBuilder *b, OlLanePlace place)
{
    OlLaneInstruction load = {.op = OL_LANE_LOAD_BYTE, OPERANDS(place.index)};
    return add_value(b, OL_INDEX_TYPE, accessing(place, load));
}

void ol_lane_store_byte(OlLaneBuilder *b, OlLanePlace place, OlLane index)
{
    OlLaneInstruction store = {.op = OL_LANE_STORE_BYTE, OPERANDS(index, place.index)};
    add_effect(b, accessing(place, store));
}

OlLane ol_lane_advance(OlLaneBuilder *b, OlLane address, OlLane words)
{
    return ol_lane_binary(b, OL_LANE_ADD, address, words_to_bytes(b, words));
}

OlLane ol_lane_address(OlLaneBuilder *b, OlLanePlace place)
{
    if (place.area == OL_AREA_HEAP) {
        return place.index == OL_NONE
                   ? ol_lane_index(b, place.offset)
                   : ol_lane_binary_with(b, OL_LANE_ADD, place.index, place.offset);
    }
    OlLaneInstruction address = {
        .op = OL_LANE_ADDRESS, .area = place.area, .immediate = place.offset};
    OlLane start = add_value(b, OL_INDEX_TYPE, address);
    return place.index == OL_NONE ? start : ol_lane_advance(b, start, place.index);
}

OlLane ol_lane_stream(OlLaneBuilder *b, OlStreamKind kind, OlLaneStream stream)
{
    OlLane fields[] = {stream.to,      stream.a,    stream.b,    stream.count,
                       stream.b_count, stream.word, stream.carry};
    OlLaneInstruction instruction = {.op = OL_LANE_STREAM, .immediate = kind, .operands = fields};
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++) {
        if (ol_stream_uses(kind, field))
            fields[instruction.operand_count++] = fields[field];
    }
    if (ol_streams[kind].gives)
        return add_value(b, OL_WORDS_TYPE(1), instruction);
    add_effect(b, instruction);
    return OL_NONE;
}

void ol_lane_service(OlLaneBuilder *b, OlLanePlace request)
{
    add_effect(b, (OlLaneInstruction){
                      .op = OL_LANE_SERVICE, .area = request.area, .immediate = request.offset});
}

void ol_lane_fuel(OlLaneBuilder *b, uint32_t units)
{
    add_effect(b, (OlLaneInstruction){.op = OL_LANE_FUEL, .immediate = units});
}

void ol_lane_probe(OlLaneBuilder *b, uint32_t units, OlLane *values, uint32_t count)
{
    add_effect(b, (OlLaneInstruction){.op = OL_LANE_PROBE,
                                      .immediate = units,
                                      .operands = OL_COPY(b->arena, values, count),
                                      .operand_count = count});
}

void ol_lane_fuel_by(OlLaneBuilder *b, OlLane units)
{
    add_effect(b, (OlLaneInstruction){.op = OL_LANE_FUEL, OPERANDS(units)});
}

static OlLaneInstruction passing(OlLaneOp op, const OlLane *values, uint32_t count)
{
    return (OlLaneInstruction){.op = op, .operands = (OlLane *)values, .operand_count = count};
}

void ol_lane_call(OlLaneBuilder *b, uint32_t callee, const OlLane *arguments, uint32_t count,
                  OlLane *results)
{
    const OlLaneFunction *function = b->program->functions.items[callee];
    OlLaneInstruction call = passing(OL_LANE_CALL, arguments, count);
    call.immediate = callee;
    call.result_count = function->results.count;
    ol_lane_add(b, call, function->results.items, results);
}

/* Control flow */

uint32_t ol_lane_block(OlLaneBuilder *b, bool cold)
{
    cold |= b->block != OL_NONE && b->function->blocks.items[b->block].cold;
    return OL_PUSH(b->arena, b->function->blocks, (OlLaneBlock){.cold = cold});
}

OlLane ol_lane_parameter(OlLaneBuilder *b, uint32_t block, OlLaneType type)
{
    OlLane value = new_value(b, type, (OlLaneSite){OL_NONE, 0});
    OL_PUSH(b->arena, b->function->blocks.items[block].parameters, value);
    return value;
}

void ol_lane_enter(OlLaneBuilder *b, uint32_t block)
{
    b->block = block;
}

void ol_lane_jump(OlLaneBuilder *b, uint32_t target, const OlLane *arguments, uint32_t count)
{
    OlLaneInstruction jump = passing(OL_LANE_JUMP, arguments, count);
    jump.targets[0] = target;
    add_effect(b, jump);
}

void ol_lane_branch(OlLaneBuilder *b, OlLaneTest test, uint32_t yes, uint32_t no)
{
    add_effect(b, (OlLaneInstruction){.op = OL_LANE_BRANCH, .targets = {yes, no}, TESTING(test, )});
}

void ol_lane_return(OlLaneBuilder *b, const OlLane *values, uint32_t count)
{
    add_effect(b, passing(OL_LANE_RETURN, values, count));
}

void ol_lane_decline(OlLaneBuilder *b, uint32_t code)
{
    add_effect(b, (OlLaneInstruction){.op = OL_LANE_DECLINE, .immediate = code});
}

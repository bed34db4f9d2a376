/* Checks lane IR: the shape of the graph, definitions and dominance, types, and limits. */
#include "lanes/text.h"

#include "lanes/stream.h"

#include <string.h>

/* An operation's results, then `=`, then its operands; those after `?` may be left out.
 *   v words          s one word        i an index        f a float        c a carry
 *   n v or i         k s or i          t s, i or f       x v, i or f
 *   A a's type      e A, or a scalar of its kind                          R the result's type */
static const char *const signatures[OL_LANE_OP_COUNT] = {
    [OL_LANE_CONST] = "R=",
    [OL_LANE_SLICE] = "v=v",
    [OL_LANE_SPLAT] = "v=s",
    [OL_LANE_TO_INDEX] = "i=v",
    [OL_LANE_FROM_INDEX] = "v=i",
    [OL_LANE_ADD... OL_LANE_SHR_SIGNED] = "A=ne",
    [OL_LANE_LEADING_ZEROS... OL_LANE_POPCOUNT] = "A=n",
    [OL_LANE_REDUCE_OR] = "s=v",
    [OL_LANE_ADD_CHECKED... OL_LANE_MUL_CHECKED] = "A=kA",
    [OL_LANE_ADD_ROW... OL_LANE_SUB_ROW] = "Ac=vec",
    [OL_LANE_CARRY_WORD] = "s=c",
    [OL_LANE_MUL_ROW] = "As=vss",
    [OL_LANE_MUL_ADD_ROW... OL_LANE_MUL_SUB_ROW] = "As=vssA",
    [OL_LANE_MUL_SIGNED_ROW... OL_LANE_SHR_ROW] = "As=vss",
    [OL_LANE_FADD... OL_LANE_FDIV] = "f=ff",
    [OL_LANE_FNEG... OL_LANE_FFLOOR] = "f=f",
    [OL_LANE_TO_FLOAT] = "f=i",
    [OL_LANE_FROM_FLOAT] = "i=f",
    [OL_LANE_TEST] = "s=tA",
    [OL_LANE_SELECT] = "x=tARR",
    [OL_LANE_REQUIRE] = "=tA",
    [OL_LANE_LOAD] = "x=?i",
    [OL_LANE_STORE] = "=x?i",
    [OL_LANE_LOAD_BYTE] = "i=?i",
    [OL_LANE_STORE_BYTE] = "=i?i",
    [OL_LANE_ADDRESS] = "i=",
    [OL_LANE_SERVICE] = "=",
    [OL_LANE_FUEL] = "=?i",
    [OL_LANE_BRANCH] = "=tA",
    [OL_LANE_DECLINE] = "=",
};

typedef struct {
    bool defined;
    uint32_t block;
    uint32_t from; /* the first position that may use it */
} Definition;

typedef struct {
    OlArena *arena;
    const OlLaneProgram *program;
    OlLaneCursor *cursor;
    const OlLaneFunction *function;
    const OlGraph *graph;
    Definition *definitions;
} Verifier;

#define REQUIRE(verifier, condition, ...) \
    ((condition) ? (void)0 : ol_arena_fail((verifier)->arena, OL_ERROR_INTERNAL, __VA_ARGS__))

static OlLaneType type_of(const Verifier *v, OlLane value)
{
    return v->function->values.items[value];
}

static uint32_t words_per_limb(const Verifier *v)
{
    return 64 / v->program->word_bits;
}

static void define(Verifier *v, OlLane value, uint32_t from)
{
    REQUIRE(v, value < v->function->values.count, "a result or parameter has no type");
    REQUIRE(v, !v->definitions[value].defined, "a value is defined twice");
    v->definitions[value] = (Definition){true, v->cursor->block, from};
    OlLaneType type = type_of(v, value);
    uint32_t longest = type.kind == OL_LANE_WORDS ? OL_LANE_MAX_LENGTH * words_per_limb(v) : 1;
    REQUIRE(v, type.length >= 1 && type.length <= longest, "a length of %u is not in 1..%u",
            type.length, longest);
}

static void check_shape(Verifier *v, const OlLaneBlock *block)
{
    REQUIRE(v, block->code.count, "the block is empty");
    OL_EACH(parameter, block->parameters) {
        define(v, *parameter, 0);
        REQUIRE(v, type_of(v, *parameter).kind != OL_LANE_CARRY, "a carry cannot be a parameter");
    }
    OL_EACH(instruction, block->code) {
        v->cursor->position = instruction - block->code.items;
        bool last = instruction == ol_lane_terminator(block);
        REQUIRE(v, (ol_lane_ops[instruction->op].effect == OL_LANE_ENDS) == last,
                last ? "the block has no end" : "code follows the end of the block");
        for (uint32_t i = 0; i < instruction->result_count; i++)
            define(v, instruction->result + i, v->cursor->position + 1);
        for (uint32_t i = 0; i < ol_lane_target_count(instruction); i++) {
            REQUIRE(v, instruction->targets[i] < v->function->blocks.count, "no such block");
            REQUIRE(v, instruction->targets[i] != 0, "the first block cannot be a target");
        }
    }
}

static void check_uses(const Verifier *v, const OlLaneInstruction *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        OlLane value = instruction->operands[i];
        REQUIRE(v, value < v->function->values.count && v->definitions[value].defined,
                "operand %u is never defined", i + 1);
        Definition definition = v->definitions[value];
        REQUIRE(v,
                definition.block == v->cursor->block
                    ? definition.from <= v->cursor->position
                    : ol_graph_dominates(v->graph, definition.block, v->cursor->block),
                "operand %u is not defined on every path to here", i + 1);
    }
}

static bool fits(const Verifier *v, const OlLaneInstruction *instruction, char letter,
                 OlLaneType type)
{
    bool words = type.kind == OL_LANE_WORDS, index = type.kind == OL_LANE_INDEX;
    if (letter == 'R')
        return ol_lane_same_type(type, type_of(v, instruction->result));
    if (letter == 'A' || letter == 'e') {
        OlLaneType a = type_of(v, instruction->operands[0]);
        return type.kind == a.kind &&
               (type.length == a.length || (letter == 'e' && type.length == 1));
    }
    if (words)
        return strchr(type.length == 1 ? "vnxskt" : "vnx", letter);
    return strchr(index ? "inktx" : type.kind == OL_LANE_FLOAT ? "ftx" : "c", letter);
}

static void check_signature(const Verifier *v, const OlLaneInstruction *instruction,
                            const char *results)
{
    const char *letter = strchr(results, '=') + 1;
    uint32_t result_count = letter - results - 1, least = strcspn(letter, "?");
    REQUIRE(v, instruction->result_count == result_count, "expected %u results", result_count);
    REQUIRE(v,
            instruction->operand_count >= least &&
                instruction->operand_count <= least + (letter[least] == '?'),
            "expected %u operands", least);
    uint32_t demand = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        OlLaneType type = type_of(v, instruction->operands[i]);
        REQUIRE(v, fits(v, instruction, letter[i + (i >= least)], type),
                "operand %u has the wrong type", i + 1);
        demand += type.length;
    }
    for (uint32_t i = 0; i < result_count; i++) {
        OlLaneType type = type_of(v, instruction->result + i);
        REQUIRE(v, fits(v, instruction, results[i], type), "result %u has the wrong type", i + 1);
        demand += type.length;
    }
    REQUIRE(v, demand <= OL_LANE_MAX_DEMAND * words_per_limb(v),
            "operands and results total %u words, over the limit of %u", demand,
            OL_LANE_MAX_DEMAND * words_per_limb(v));
}

static void check_stream(const Verifier *v, const OlLaneInstruction *stream)
{
    REQUIRE(v, stream->immediate < OL_STREAM_KIND_COUNT, "no such stream");
    char signature[OL_STREAM_FIELD_COUNT + sizeof "s="] = "s=", *letter = strchr(signature, 0);
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++) {
        if (ol_stream_uses(stream->immediate, field))
            *letter++ = field < OL_STREAM_WORD ? 'i' : 's';
    }
    check_signature(v, stream, signature + !ol_streams[stream->immediate].gives);
}

static void check_concat(const Verifier *v, const OlLaneInstruction *concat)
{
    uint32_t length = 0;
    for (uint32_t i = 0; i < concat->operand_count; i++) {
        OlLaneType type = type_of(v, concat->operands[i]);
        REQUIRE(v, type.kind == OL_LANE_WORDS, "operand %u has the wrong type", i + 1);
        length += type.length;
    }
    REQUIRE(v,
            concat->result_count == 1 &&
                ol_lane_same_type(type_of(v, concat->result), OL_WORDS_TYPE(length)),
            "expected one result of %u words", length);
}

/* The operands of a jump or a call against the parameters of a block of some function. */
static void check_arguments(const Verifier *v, const OlLaneInstruction *instruction,
                            const OlLaneFunction *function, uint32_t block)
{
    const OlIndexVec *parameters = &function->blocks.items[block].parameters;
    REQUIRE(v, instruction->operand_count == parameters->count, "expected %u operands",
            parameters->count);
    for (uint32_t i = 0; i < parameters->count; i++) {
        REQUIRE(v,
                ol_lane_same_type(type_of(v, instruction->operands[i]),
                                  function->values.items[parameters->items[i]]),
                "operand %u has the wrong type", i + 1);
    }
}

/* The results of a call, or the operands of a return, against what a function declares. */
static void check_results(const Verifier *v, const OlLaneInstruction *instruction,
                          const OlLaneFunction *function)
{
    bool returns = instruction->op == OL_LANE_RETURN;
    REQUIRE(v,
            (returns ? instruction->operand_count : instruction->result_count) ==
                function->results.count,
            "the function gives %u results", function->results.count);
    for (uint32_t i = 0; i < function->results.count; i++) {
        OlLaneType type = type_of(v, returns ? instruction->operands[i] : instruction->result + i);
        REQUIRE(v,
                ol_lane_same_type(type, function->results.items[i]) && type.kind != OL_LANE_CARRY,
                "result %u has the wrong type", i + 1);
    }
}

static void check_access(const Verifier *v, const OlLaneInstruction *access)
{
    bool loads = access->op == OL_LANE_LOAD, serves = access->op == OL_LANE_SERVICE;
    if (access->op == OL_LANE_LOAD_BYTE || access->op == OL_LANE_STORE_BYTE) {
        REQUIRE(v, access->area == OL_AREA_HEAP, "a single byte must be in the heap");
        return;
    }
    if (access->op == OL_LANE_ADDRESS) {
        REQUIRE(v,
                access->area != OL_AREA_HEAP &&
                    access->immediate <= ol_lane_area_bytes(v->program, v->function, access->area),
                "the address is not in the ports, the constants or the frame");
        return;
    }
    unsigned word_bits = v->program->word_bits;
    REQUIRE(v, loads || access->area != OL_AREA_CONSTANTS, "the constants are read-only");
    REQUIRE(v, !serves || access->area == OL_AREA_FRAME, "a request must be in the frame");
    REQUIRE(v, access->immediate % (word_bits / 8) == 0,
            "the offset is not a whole number of words");
    if (access->area == OL_AREA_HEAP || access->operand_count > ol_lane_stores(access->op))
        return;
    uint64_t bytes =
        serves ? 1
               : ol_lane_bytes(type_of(v, loads ? access->result : access->operands[0]), word_bits);
    REQUIRE(v,
            access->immediate + bytes <= ol_lane_area_bytes(v->program, v->function, access->area),
            "the access leaves its area");
}

static void check_probe(const Verifier *v, const OlLaneInstruction *probe)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < probe->operand_count; i++) {
        OlLaneType type = type_of(v, probe->operands[i]);
        REQUIRE(v, type.kind != OL_LANE_CARRY, "operand %u has the wrong type", i + 1);
        bytes += ol_lane_bytes(type, v->program->word_bits);
    }
    REQUIRE(v, probe->result_count == 0, "expected 0 results");
    REQUIRE(v, bytes <= OL_LANE_PROBE_BYTES, "a probe shows at most %d bytes", OL_LANE_PROBE_BYTES);
}

static void check_constant(const Verifier *v, const OlLaneInstruction *constant)
{
    OlLaneType type = type_of(v, constant->result);
    unsigned bits = ol_lane_bits(type, v->program->word_bits);
    for (uint32_t i = 0; i < type.length; i++)
        REQUIRE(v, constant->data[i] <= ol_lane_mask(bits), "a number needs over %u bits", bits);
}

/* What the signature cannot say. */
static void check_details(const Verifier *v, const OlLaneInstruction *instruction)
{
    const OlLane *in = instruction->operands;
    switch (instruction->op) {
    case OL_LANE_CONST:
        check_constant(v, instruction);
        break;
    case OL_LANE_SLICE:
        REQUIRE(v,
                (uint64_t)instruction->immediate + type_of(v, instruction->result).length <=
                    type_of(v, in[0]).length,
                "the slice leaves its vector");
        break;
    case OL_LANE_CONCAT:
        check_concat(v, instruction);
        break;
    case OL_LANE_TO_INDEX:
    case OL_LANE_FROM_INDEX:
        REQUIRE(v,
                OL_MAX(type_of(v, in[0]).length, type_of(v, instruction->result).length) <=
                    words_per_limb(v),
                "an index has only 64 bits");
        break;
    case OL_LANE_PROBE:
        check_probe(v, instruction);
        [[fallthrough]];
    case OL_LANE_FUEL:
        REQUIRE(v, instruction->immediate < 1 << 15, "too much fuel at once");
        break;
    case OL_LANE_STREAM:
        check_stream(v, instruction);
        break;
    case OL_LANE_CALL:
        REQUIRE(v, instruction->immediate < v->program->functions.count, "no such function");
        check_arguments(v, instruction, v->program->functions.items[instruction->immediate], 0);
        check_results(v, instruction, v->program->functions.items[instruction->immediate]);
        break;
    case OL_LANE_JUMP:
        check_arguments(v, instruction, v->function, instruction->targets[0]);
        break;
    case OL_LANE_BRANCH:
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t target = instruction->targets[i];
            REQUIRE(v,
                    v->graph->nodes[target].predecessors.count == 1 &&
                        v->function->blocks.items[target].parameters.count == 0,
                    "a branch's target has parameters or another way in");
        }
        break;
    case OL_LANE_RETURN:
        check_results(v, instruction, v->function);
        break;
    default:
        break;
    }
}

static void check_code(Verifier *v, const OlLaneBlock *block)
{
    REQUIRE(v, v->graph->nodes[v->cursor->block].rank != OL_NONE, "the block is unreachable");
    OL_EACH(instruction, block->code) {
        OlLaneOp op = instruction->op;
        v->cursor->position = instruction - block->code.items;
        check_uses(v, instruction);
        REQUIRE(v, ol_lane_ops[op].effect != OL_LANE_ENDS || !instruction->result_count,
                "expected 0 results");
        if (signatures[op])
            check_signature(v, instruction, signatures[op]);
        if (ol_lane_has_test(op)) {
            bool floats = type_of(v, instruction->operands[0]).kind == OL_LANE_FLOAT;
            REQUIRE(v, floats == (instruction->condition >= OL_TEST_FEQ),
                    "the condition does not suit its operands");
        }
        if (ol_lane_has_area(op))
            check_access(v, instruction);
        check_details(v, instruction);
    }
}

static void check_blocks(Verifier *v, void (*check)(Verifier *, const OlLaneBlock *))
{
    for (uint32_t block = 0; block < v->function->blocks.count; block++) {
        *v->cursor = (OlLaneCursor){v->cursor->function, block, OL_NONE};
        check(v, &v->function->blocks.items[block]);
    }
}

static void check_program(OlArena *arena, void *context)
{
    Verifier *v = context;
    REQUIRE(v, v->program->functions.count, "there is no function");
    for (uint32_t number = 0; number < v->program->functions.count; number++) {
        const OlLaneFunction *function = v->function = v->program->functions.items[number];
        OlLaneCursor head = *v->cursor = (OlLaneCursor){number, 0, OL_NONE};
        REQUIRE(v, function->frame_bytes % 8 == 0, "the frame is not a multiple of 8 bytes");
        REQUIRE(v, number || !(function->results.count || function->blocks.items->parameters.count),
                "the first function must take and give nothing");
        v->definitions = OL_NEW(arena, Definition, function->values.count);
        check_blocks(v, check_shape);
        v->graph = ol_lane_graph(arena, function);
        *v->cursor = head;
        REQUIRE(v, !v->graph->irreducible, "a loop has more than one entry");
        check_blocks(v, check_code);
    }
}

bool ol_lanes_check(OlArena *arena, const OlLaneProgram *program, OlLaneCursor *cursor,
                    OlError *error)
{
    *cursor = (OlLaneCursor){0, 0, OL_NONE};
    Verifier verifier = {.arena = arena, .program = program, .cursor = cursor};
    return ol_arena_run(arena, check_program, &verifier, error);
}

void ol_lanes_verify(OlArena *arena, const OlLaneProgram *program)
{
    OlLaneCursor cursor;
    OlError error;
    if (ol_lanes_check(arena, program, &cursor, &error))
        return;
    if (error.status != OL_ERROR_INTERNAL || !program->functions.count)
        ol_arena_raise(arena, &error);
    const OlLaneFunction *function = program->functions.items[cursor.function];
    char text[128] = "its label";
    FILE *out = cursor.position == OL_NONE ? NULL : fmemopen(text, sizeof text - 1, "w");
    if (out) {
        ol_lane_print_instruction(
            out, function, &function->blocks.items[cursor.block].code.items[cursor.position]);
        fclose(out);
    }
    ol_arena_fail(arena, OL_ERROR_INTERNAL, "lane IR: %s, in b%u of %s at %s", error.message,
                  cursor.block, function->name, text);
}

/* Reads lane IR from text.
 *
 * Values and blocks may have any names and be used above their definitions, so each function is
 * read twice: once to collect its names, and again to build it. */
#include "lanes/text.h"

#include "lanes/stream.h"
#include "support/names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *what;
    OlNames table;
} Names;

typedef struct {
    OlLaneCursor cursor;
    uint32_t line;
} Place;

typedef struct {
    OlArena *arena;
    OlScanner scanner;
    OlLaneProgram *program;
    OlLaneFunction *function;
    Names values, blocks;
    bool collecting;
    OL_VEC(Place) places;
} Parser;

static OlToken read_name(Parser *parser, const Names *names)
{
    if (names == &parser->values)
        ol_scan_expect(&parser->scanner, "%");
    OlToken token = ol_scan_word(&parser->scanner);
    if (!token.length)
        ol_scan_fail(&parser->scanner, "expected the name of a %s", names->what);
    return token;
}

static uint32_t read_use(Parser *parser, Names *names)
{
    OlToken token = read_name(parser, names);
    uint32_t number = *ol_names_find(parser->arena, &names->table, token);
    if (number == OL_NONE && !parser->collecting)
        ol_scan_fail_at(&parser->scanner, token, "no %s is named '%.*s'", names->what,
                        (int)token.length, token.text);
    return number;
}

static void read_new_name(Parser *parser, Names *names, uint32_t number)
{
    OlToken token = read_name(parser, names);
    uint32_t *known = ol_names_find(parser->arena, &names->table, token);
    if (*known != OL_NONE && *known != number)
        ol_scan_fail_at(&parser->scanner, token, "the %s '%.*s' is defined twice", names->what,
                        (int)token.length, token.text);
    *known = number;
}

static uint32_t read_choice(Parser *parser, const char *const *names, size_t count,
                            const char *what)
{
    for (size_t i = 0; i < count; i++) {
        if (ol_scan_accept(&parser->scanner, names[i]))
            return i;
    }
    ol_scan_fail(&parser->scanner, "expected %s", what);
}

static OlLaneType read_type(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    if (ol_scan_peek(scanner) == 'w') {
        scanner->at++;
        return OL_WORDS_TYPE(ol_scan_integer(scanner, 1, OL_LANE_MAX_WORDS));
    }
    return (OlLaneType){
        read_choice(parser, ol_lane_kind_names, OL_COUNT(ol_lane_kind_names), "a type"), 1};
}

static OlLane read_definition(Parser *parser)
{
    read_new_name(parser, &parser->values, parser->function->values.count);
    ol_scan_expect(&parser->scanner, ":");
    return OL_PUSH(parser->arena, parser->function->values, read_type(parser));
}

static uint64_t read_unsigned(Parser *parser)
{
    OlToken token = ol_scan_word(&parser->scanner);
    char *text = ol_arena_string(parser->arena, token.text, token.length), *after;
    errno = 0;
    uint64_t number = strtoull(text, &after, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!token.length || *after || errno)
        ol_scan_fail_at(&parser->scanner, token, "expected an unsigned number of up to 64 bits");
    return number;
}

static uint32_t read_immediate(Parser *parser)
{
    return ol_scan_integer(&parser->scanner, 0, UINT32_MAX);
}

static OlLaneOp read_op(Parser *parser)
{
    OlToken token = ol_scan_word(&parser->scanner);
    for (OlLaneOp op = 0; op < OL_LANE_OP_COUNT; op++) {
        if (ol_token_is(token, ol_lane_ops[op].name))
            return op;
    }
    ol_scan_fail_at(&parser->scanner, token, "no operation is named '%.*s'", (int)token.length,
                    token.text);
}

static OlStreamKind read_stream_kind(Parser *parser)
{
    const char *names[OL_STREAM_KIND_COUNT];
    for (OlStreamKind kind = 0; kind < OL_STREAM_KIND_COUNT; kind++)
        names[kind] = ol_streams[kind].name;
    return read_choice(parser, names, OL_COUNT(names), "a kind of stream");
}

static const uint64_t *read_data(Parser *parser, const OlLaneInstruction *constant)
{
    if (!constant->result_count)
        ol_scan_fail(&parser->scanner, "a constant needs a result");
    uint32_t length = parser->function->values.items[constant->result].length;
    uint64_t *data = OL_NEW(parser->arena, uint64_t, length);
    for (uint32_t i = 0; i < length; i++) {
        if (i)
            ol_scan_expect(&parser->scanner, ",");
        data[i] = read_unsigned(parser);
    }
    return data;
}

static void read_arguments(Parser *parser, OlLaneInstruction *instruction)
{
    OlScanner *scanner = &parser->scanner;
    OlIndexVec operands = {0};
    for (bool more = ol_scan_peek(scanner) == '%'; more;) {
        OL_PUSH(parser->arena, operands, read_use(parser, &parser->values));
        more = ol_scan_accept(scanner, ",") &&
               (ol_scan_peek(scanner) == '%' || !ol_lane_has_number(instruction->op));
    }
    instruction->operands = operands.items;
    instruction->operand_count = operands.count;
    if (instruction->op == OL_LANE_CALL)
        ol_scan_expect(scanner, "->");
    if (instruction->op == OL_LANE_CALL || ol_lane_has_number(instruction->op))
        instruction->immediate = read_immediate(parser);
    for (uint32_t i = 0; i < ol_lane_target_count(instruction); i++) {
        ol_scan_expect(scanner, i ? "," : "->");
        instruction->targets[i] = read_use(parser, &parser->blocks);
    }
}

static OlLaneInstruction read_instruction(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    OlLaneInstruction instruction = {.result = parser->function->values.count};
    if (ol_scan_peek(scanner) == '%') {
        do {
            read_definition(parser);
            instruction.result_count++;
        } while (ol_scan_accept(scanner, ","));
        ol_scan_expect(scanner, "=");
    }
    instruction.op = read_op(parser);
    if (instruction.op == OL_LANE_CONST)
        instruction.data = read_data(parser, &instruction);
    if (ol_lane_has_test(instruction.op))
        instruction.condition =
            read_choice(parser, ol_lane_condition_names, OL_TEST_COUNT, "a condition");
    if (instruction.op == OL_LANE_STREAM)
        instruction.immediate = read_stream_kind(parser);
    if (ol_lane_has_area(instruction.op)) {
        instruction.area =
            read_choice(parser, ol_lane_area_names, OL_COUNT(ol_lane_area_names), "an area");
        ol_scan_expect(scanner, "+");
        instruction.immediate = read_immediate(parser);
    }
    read_arguments(parser, &instruction);
    if (ol_scan_accept(scanner, "@"))
        instruction.origin = read_immediate(parser);
    return instruction;
}

static OlLaneBlock read_label(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    OlLaneBlock block = {0};
    read_new_name(parser, &parser->blocks, parser->function->blocks.count);
    if (ol_scan_accept(scanner, "(")) {
        do
            OL_PUSH(parser->arena, block.parameters, read_definition(parser));
        while (ol_scan_accept(scanner, ","));
        ol_scan_expect(scanner, ")");
    }
    ol_scan_expect(scanner, ":");
    block.cold = ol_scan_accept(scanner, "cold");
    return block;
}

static bool at_label(OlScanner ahead)
{
    return ol_scan_word(&ahead).length &&
           (ol_scan_accept(&ahead, ":") || ol_scan_accept(&ahead, "("));
}

static bool at_function(OlScanner ahead)
{
    return ol_scan_accept(&ahead, "function");
}

static void read_body(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    OlLaneFunction *function = parser->function;
    function->values.count = function->blocks.count = 0;
    ol_scan_next_line(scanner);
    do {
        uint32_t position = OL_NONE;
        if (!function->blocks.count || at_label(*scanner)) {
            OL_PUSH(parser->arena, function->blocks, read_label(parser));
        } else {
            OlLaneBlock *block = &function->blocks.items[function->blocks.count - 1];
            position = OL_PUSH(parser->arena, block->code, read_instruction(parser));
        }
        ol_scan_expect_line_end(scanner);
        OlLaneCursor cursor = {parser->program->functions.count, function->blocks.count - 1,
                               position};
        if (!parser->collecting)
            OL_PUSH(parser->arena, parser->places, (Place){cursor, scanner->line});
    } while (ol_scan_next_line(scanner) && !at_function(*scanner));
}

static void read_function(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    OlLaneFunction *function = parser->function = OL_NEW(parser->arena, OlLaneFunction, 1);
    ol_scan_expect(scanner, "function");
    ol_scan_integer(scanner, parser->program->functions.count, parser->program->functions.count);
    function->name = ol_scan_quoted(scanner);
    if (ol_scan_accept(scanner, "frame"))
        function->frame_bytes = read_immediate(parser);
    for (const char *before = "->"; ol_scan_accept(scanner, before); before = ",")
        OL_PUSH(parser->arena, function->results, read_type(parser));
    ol_scan_expect_line_end(scanner);

    OlScanner body = *scanner;
    parser->values = (Names){.what = "value"};
    parser->blocks = (Names){.what = "block"};
    parser->collecting = true;
    read_body(parser);
    *scanner = body;
    parser->collecting = false;
    read_body(parser);
    OL_PUSH(parser->arena, parser->program->functions, function);
}

static void verify(const Parser *parser)
{
    OlLaneCursor cursor;
    OlError error;
    if (ol_lanes_check(parser->arena, parser->program, &cursor, &error))
        return;
    OL_EACH(place, parser->places) {
        if (error.status == OL_ERROR_INTERNAL &&
            memcmp(&place->cursor, &cursor, sizeof cursor) == 0) {
            error.status = OL_ERROR_INPUT;
            error.line = place->line;
            error.column = 1;
        }
    }
    ol_arena_raise(parser->arena, &error);
}

OlLaneProgram *ol_lanes_parse(OlArena *arena, const char *text, size_t length)
{
    static const char *const widths[] = {"8", "16", "32", "64"};
    OlLaneProgram *program = OL_NEW(arena, OlLaneProgram, 1);
    Parser parser = {
        .arena = arena, .scanner = ol_scan_open(arena, text, length), .program = program};
    OlScanner *scanner = &parser.scanner;
    ol_scan_next_line(scanner);
    ol_scan_expect(scanner, "lanes");
    program->word_bits = 8 << read_choice(&parser, widths, OL_COUNT(widths), "8, 16, 32 or 64");
    ol_scan_expect_line_end(scanner);
    while (ol_scan_next_line(scanner) && ol_scan_accept(scanner, "constants")) {
        do
            OL_PUSH(arena, program->constants, read_unsigned(&parser));
        while (ol_scan_accept(scanner, ","));
        ol_scan_expect_line_end(scanner);
    }
    do
        read_function(&parser);
    while (ol_scan_next_line(scanner));
    verify(&parser);
    return program;
}

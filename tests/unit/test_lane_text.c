/* Lane IR as text: printing, parsing, and what the verifier refuses. */
#include "lanes/text.h"
#include "support/lane_texts.h"
#include "support/random_lanes.h"

#include <string.h>

LANE_TEST(random_programs_use_every_operation_and_parse_back)
{
    bool seen[OL_LANE_OP_COUNT] = {0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        OlLaneProgram *program = ol_random_lanes(arena, seed, 8 << seed % 4);
        OlLaneProgram *parsed = lanes_from(arena, lanes_text(arena, program));
        const char *text = lanes_text(arena, parsed);
        assert_string_equal(lanes_text(arena, lanes_from(arena, text)), text);
        OlLaneOutcome before = ol_random_lanes_expect(program, memory, seed);
        OlLaneOutcome after = ol_random_lanes_expect(parsed, memory, seed);
        assert_memory_equal(&before, &after, sizeof before);
        OL_EACH(block, program->functions.items[0]->blocks) {
            OL_EACH(instruction, block->code)
                seen[instruction->op] = true;
        }
        ol_arena_free(arena);
    }
    assert_null(memchr(seen, false, sizeof seen));
}

LANE_TEST(layout_is_free_and_names_stay_text)
{
    OlLaneProgram *program =
        lanes_from(arena, "\xEF\xBB\xBF# note\r\nlanes\t8\r\n\r\n"
                          "function 0 \"a\\22]b\"\r\nstart:\r\n\tdecline 3 @2");
    assert_string_equal(lanes_text(arena, program),
                        "lanes 8\n\nfunction 0 \"a\\22]b\"\nb0:\n    decline 3 @2\n");
    char dot[512] = "";
    FILE *out = fmemopen(dot, sizeof dot - 1, "w");
    ol_lanes_print_dot(out, program);
    fclose(out);
    assert_non_null(strstr(dot, "f0b0 [label=\"b0:\\l    decline 3 @2\\l\"];"));
    assert_null(strstr(dot, "a\"]b"));
}

static void parse(OlArena *arena, void *text)
{
    lanes_from(arena, text);
}

/* Each body follows these, so it starts at line 8. */
static const char prelude[] = "lanes 64\nfunction 0 \"main\" frame 8\nentry:\n"
                              "%s: w1 = load ports+0\n%v: w40 = load ports+0\n"
                              "%i: index = const 0\n%c: carry = const 1\n";

static const struct {
    const char *body;
    uint32_t line;
    const char *message;
} faults[] = {
    {"launch", 8, "no operation is named 'launch'"},
    {"return %x", 8, "no value is named 'x'"},
    {"jump -> x", 8, "no block is named 'x'"},
    {"%s: w1 = const 0\nreturn", 8, "the value 's' is defined twice"},
    {"%x: w2 = const 1\nreturn", 8, "expected ','"},
    {"%x: w1 = const 18446744073709551616", 8, "expected an unsigned number of up to 64 bits"},
    {"%x: carry = const 2\nreturn", 8, "a number needs over 1 bits"},
    {"fuel 1", 8, "the block has no end"},
    {"return\nreturn", 8, "code follows the end of the block"},
    {"return\nlost:\nreturn", 9, "the block is unreachable"},
    {"jump -> entry", 8, "the first block cannot be a target"},
    {"%x: w41 = splat %s\nreturn", 8, "a length of 41 is not in 1..40"},
    {"%x: w40 = add %v, %v\nreturn", 8,
     "operands and results total 120 words, over the limit of 106"},
    {"%x: w1 = add %s\nreturn", 8, "expected 2 operands"},
    {"%x: w1 = add %s, %i\nreturn", 8, "operand 2 has the wrong type"},
    {"%x: w2 = add %s, %s\nreturn", 8, "result 1 has the wrong type"},
    {"%x: w1 = add_row %s, %s, %c\nreturn", 8, "expected 2 results"},
    {"%x: w1 = add %x, %s\nreturn", 8, "operand 1 is not defined on every path to here"},
    {"%x: w2 = slice %v, 39\nreturn", 8, "the slice leaves its vector"},
    {"%x: w3 = concat %s, %s\nreturn", 8, "expected one result of 2 words"},
    {"%x: index = to_index %v\nreturn", 8, "an index has only 64 bits"},
    {"require flt %s, %s, 1\nreturn", 8, "the condition does not suit its operands"},
    {"store constants+0 %s\nreturn", 8, "the constants are read-only"},
    {"store frame+8 %s\nreturn", 8, "the access leaves its area"},
    {"store ports+4 %s\nreturn", 8, "the offset is not a whole number of words"},
    {"service ports+0\nreturn", 8, "a request must be in the frame"},
    {"fuel 32768\nreturn", 8, "too much fuel at once"},
    {"call -> 1\nreturn", 8, "no such function"},
    {"call %s -> 0\nreturn", 8, "expected 0 operands"},
    {"return %s", 8, "the function gives 0 results"},
    {"jump %c -> a\na(%x: carry):\nreturn", 9, "a carry cannot be a parameter"},
    {"jump %i -> a\na(%x: w1):\nreturn", 8, "operand 1 has the wrong type"},
    {"branch eq %s, %s -> a, b\na:\njump -> b\nb:\nreturn", 8,
     "a branch's target has parameters or another way in"},
    {"branch eq %s, %s -> a, b\na:\n%x: w1 = const 0\nreturn\nb:\nstore ports+0 %x\nreturn", 13,
     "operand 1 is not defined on every path to here"},
    {"branch eq %s, %s -> a, b\na:\njump -> c\nb:\njump -> d\nc:\njump -> d\nd:\njump -> c", 3,
     "a loop has more than one entry"},
};

LANE_TEST(faults_are_named_with_their_lines)
{
    for (size_t i = 0; i < OL_COUNT(faults); i++) {
        char text[512];
        snprintf(text, sizeof text, "%s%s", prelude, faults[i].body);
        OlError error;
        assert_false(ol_arena_run(arena, parse, text, &error));
        assert_string_equal(error.message, faults[i].message);
        assert_int_equal(error.line, faults[i].line);
        assert_int_equal(error.status, OL_ERROR_INPUT);
    }
}

LANE_TEST(damaged_text_is_refused_or_valid)
{
    const char *whole = lanes_text(arena, ol_random_lanes(arena, 3, 64));
    size_t length = strlen(whole), refused = 0;
    for (size_t trial = 0; trial < 500; trial++) {
        OlArena scratch = {0};
        OlError error;
        char *text = ol_arena_string(arena, whole, length);
        text[trial * 7919 % length] = "0 1%,\n9w:"[trial % 10];
        if (!ol_arena_run(&scratch, parse, text, &error)) {
            assert_int_equal(error.status, OL_ERROR_INPUT);
            refused++;
        }
        ol_arena_free(&scratch);
    }
    assert_in_range(refused, 250, 500);
}

static void verify(OlArena *arena, void *program)
{
    ol_lanes_verify(arena, program);
}

LANE_TEST(a_fault_in_built_code_shows_the_instruction)
{
    OlLaneProgram *program = lanes_from(arena, "lanes 8\nfunction 0 \"f\"\nb:\nfuel 1\nreturn");
    program->functions.items[0]->blocks.items[0].code.items[0].immediate = 40000;
    OlError error;
    assert_false(ol_arena_run(arena, verify, program, &error));
    assert_string_equal(error.message, "lane IR: too much fuel at once, in b0 of f at fuel 40000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_use_every_operation_and_parse_back),
        cmocka_unit_test(layout_is_free_and_names_stay_text),
        cmocka_unit_test(faults_are_named_with_their_lines),
        cmocka_unit_test(damaged_text_is_refused_or_valid),
        cmocka_unit_test(a_fault_in_built_code_shows_the_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

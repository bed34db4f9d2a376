/* The builder's simplifications keep the meaning, for every mix of constant operands at the edges.
 * The random programs cannot show this, since the builder makes them. */
#include "lanes/builder.h"
#include "lanes/meaning.h"
#include "support/lane_texts.h"

static const uint64_t edges[] = {0, 1, 2, 7, 127, 128, 255};

typedef struct {
    OlLaneInstruction instruction;
    OlLaneType types[6]; /* of four operands, then two results */
    uint64_t words[6][2];
} Case;

static bool is_open(const Case *c)
{
    OlLaneOp op = c->instruction.op;
    uint64_t a = c->words[0][0], b = c->words[1][0];
    if (op >= OL_LANE_DIV && op <= OL_LANE_REM_SIGNED)
        return b == 0 || (a == 128 && b == 255);
    if (op >= OL_LANE_SHL && op <= OL_LANE_SHR_SIGNED)
        return b >= 8;
    return op == OL_LANE_DIV_ROW && c->words[2][0] >= b;
}

/* Runs the builder's one block, where values holds its parameters. False if it declines. */
static bool evaluate(const OlLaneBuilder *b, uint64_t (*values)[2])
{
    OL_EACH(instruction, b->function->blocks.items[0].code) {
        OlLaneDatum in[4], out[2];
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            in[i] = (OlLaneDatum){ol_lane_type(b, instruction->operands[i]),
                                  values[instruction->operands[i]]};
        for (uint32_t i = 0; i < instruction->result_count; i++)
            out[i] = (OlLaneDatum){ol_lane_type(b, instruction->result + i),
                                   values[instruction->result + i]};
        if (!ol_lane_compute(instruction, 8, in, out))
            return false;
    }
    return true;
}

/* An operand is a constant where known has its bit. Equal a and b are one value. */
static void check(OlArena *arena, const Case *c, unsigned known, bool finishes)
{
    OlLaneBuilder *b = ol_lane_begin(arena, ol_lane_program(arena, 8), "case");
    OlLaneInstruction instruction = c->instruction;
    OlLane operands[4], results[2];
    uint64_t values[16][2] = {0};
    for (uint32_t i = 0; i < instruction.operand_count; i++) {
        operands[i] = known >> i & 1 ? ol_lane_const(b, c->types[i], c->words[i])
                                     : ol_lane_parameter(b, 0, c->types[i]);
        values[operands[i]][0] = values[operands[i]][1] = c->words[i][0];
        if (i == 1 && !(known & 3) && c->types[0].length == c->types[1].length &&
            c->words[0][0] == c->words[1][0])
            operands[1] = operands[0];
    }
    instruction.operands = operands;
    ol_lane_add(b, instruction, c->types + 4, results);
    assert_int_equal(evaluate(b, values), finishes);
    for (uint32_t i = 0; finishes && i < instruction.result_count; i++) {
        assert_true(ol_lane_same_type(ol_lane_type(b, results[i]), c->types[4 + i]));
        assert_memory_equal(values[results[i]], c->words[4 + i], 8 * c->types[4 + i].length);
    }
}

static void check_edges(OlArena *arena, Case c)
{
    uint32_t count = c.instruction.operand_count, choices = 1;
    for (uint32_t i = 0; i < count; i++)
        choices *= OL_COUNT(edges);
    for (uint32_t choice = 0; choice < choices; choice++) {
        OlLaneDatum data[6];
        for (uint32_t i = 0, rest = choice; i < 6; i++, rest /= OL_COUNT(edges)) {
            uint64_t word =
                edges[rest % OL_COUNT(edges)] & ol_lane_mask(ol_lane_bits(c.types[i], 8));
            c.words[i][0] = c.words[i][1] = word;
            data[i] = (OlLaneDatum){c.types[i], c.words[i]};
        }
        bool finishes = ol_lane_compute(&c.instruction, 8, data, data + 4);
        for (unsigned known = 0; !is_open(&c) && known < 1U << count; known++)
            check(arena, &c, known, finishes);
        ol_arena_free(arena);
    }
}

static Case new_case(OlLaneOp op, uint32_t operands, uint32_t results, uint32_t length)
{
    OlLaneType vector = OL_WORDS_TYPE(length), word = OL_WORDS_TYPE(1);
    OlLaneType passed = ol_lane_is_carry_row(op) ? OL_CARRY_TYPE : word;
    return (Case){.instruction = {.op = op, .operand_count = operands, .result_count = results},
                  .types = {vector, word, passed, vector, vector, passed}};
}

LANE_TEST(arithmetic_keeps_its_meaning)
{
    for (uint32_t length = 1; length <= 2; length++) {
        for (OlLaneOp op = OL_LANE_ADD; op <= OL_LANE_SHR_SIGNED; op++)
            check_edges(arena, new_case(op, 2, 1, length));
        for (OlLaneOp op = OL_LANE_ADD_ROW; op <= OL_LANE_SHR_ROW; op++) {
            bool onto = op == OL_LANE_MUL_ADD_ROW || op == OL_LANE_MUL_SUB_ROW;
            if (ol_lane_is_row(op))
                check_edges(arena, new_case(op, 3 + onto, 2, length));
        }
    }
    for (OlLaneOp op = OL_LANE_ADD_CHECKED; op <= OL_LANE_MUL_CHECKED; op++)
        check_edges(arena, new_case(op, 2, 1, 1));
}

LANE_TEST(tests_keep_their_meaning)
{
    Case cases[] = {new_case(OL_LANE_TEST, 2, 1, 1), new_case(OL_LANE_REQUIRE, 2, 0, 1),
                    new_case(OL_LANE_SELECT, 4, 1, 1)};
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        for (OlLaneCondition condition = 0; condition < OL_TEST_FEQ; condition++) {
            cases[i].instruction.condition = condition;
            check_edges(arena, cases[i]);
        }
    }
}

LANE_TEST(a_test_of_a_test_keeps_its_meaning)
{
    for (OlLaneCondition condition = 0; condition < OL_TEST_FEQ; condition++) {
        for (size_t i = 0; i < 2 * OL_COUNT(edges); i++) {
            OlLaneBuilder *b = ol_lane_begin(arena, ol_lane_program(arena, 8), "case");
            uint64_t values[16][2] = {{i % 2}};
            OlLane x = ol_lane_parameter(b, 0, OL_WORDS_TYPE(1));
            OlLane truth = ol_lane_test(b, ol_lane_compare_with(b, OL_TEST_NE, x, 0));
            OlLane result =
                ol_lane_test(b, ol_lane_compare_with(b, condition, truth, edges[i / 2]));
            assert_true(evaluate(b, values));
            assert_int_equal(values[result][0], ol_lane_holds(condition, 8, i % 2, edges[i / 2]));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_keeps_its_meaning),
        cmocka_unit_test(tests_keep_their_meaning),
        cmocka_unit_test(a_test_of_a_test_keeps_its_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

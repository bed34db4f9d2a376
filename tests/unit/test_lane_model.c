/* The lane model: rows against GMP, single operations at their edges, and how runs stop. */
#include "lanes/builder.h"
#include "lanes/meaning.h"
#include "lanes/model.h"
#include "support/lane_texts.h"

#include <gmp.h>

typedef struct {
    unsigned bits, length;
    mpz_t in[4], words, out;
} Row;

/* The row's results from its operands, as whole numbers. */
static void work_out(Row *row, OlLaneOp op)
{
    mpz_ptr a = row->in[0], b = row->in[1], c = row->in[2], d = row->in[3], x = row->words;
    unsigned size = row->bits * row->length, shift = mpz_get_ui(b) % row->bits;
    if (op == OL_LANE_DIV_ROW || op == OL_LANE_SHR_ROW) {
        mpz_tdiv_q_2exp(x, c, op == OL_LANE_SHR_ROW ? row->bits - shift : 0);
        mpz_mul_2exp(x, x, size);
        mpz_add(x, x, a);
        if (op == OL_LANE_DIV_ROW)
            return mpz_tdiv_qr(x, row->out, x, b);
        mpz_tdiv_r_2exp(row->out, x, shift);
        mpz_mul_2exp(row->out, row->out, row->bits - shift);
        return mpz_tdiv_q_2exp(x, x, shift);
    }
    if (op == OL_LANE_SHL_ROW) {
        mpz_mul_2exp(x, a, shift);
        mpz_tdiv_r_2exp(c, c, shift);
    } else if (ol_lane_is_carry_row(op)) {
        if (op == OL_LANE_SUB_ROW)
            mpz_com(b, b);
        mpz_fdiv_r_2exp(b, b, size);
        mpz_add(x, a, b);
    } else {
        for (int i = 1; i <= 2 && op == OL_LANE_MUL_SIGNED_ROW; i++) {
            if (mpz_tstbit(row->in[i], row->bits - 1))
                mpz_cdiv_r_2exp(row->in[i], row->in[i], row->bits);
        }
        mpz_mul(x, a, b);
    }
    mpz_add(x, x, c);
    if (op == OL_LANE_MUL_ADD_ROW || op == OL_LANE_MUL_SUB_ROW)
        (op == OL_LANE_MUL_ADD_ROW ? mpz_add : mpz_sub)(x, d, x);
    mpz_fdiv_q_2exp(row->out, x, size);
    if (op == OL_LANE_MUL_SIGNED_ROW)
        mpz_fdiv_r_2exp(row->out, row->out, row->bits);
    mpz_abs(row->out, row->out);
    mpz_fdiv_r_2exp(x, x, size);
}

static void check_row(Row *row, OlLaneOp op, gmp_randstate_t random)
{
    OlLaneType vector = OL_WORDS_TYPE(row->length), word = OL_WORDS_TYPE(1);
    bool carries = ol_lane_is_carry_row(op);
    uint64_t words[6][8] = {0};
    OlLaneDatum data[] = {{vector, words[0]},
                          {carries ? vector : word, words[1]},
                          {carries ? OL_CARRY_TYPE : word, words[2]},
                          {vector, words[3]},
                          {vector, words[4]},
                          {word, words[5]}};
    for (int i = 0; i < 4; i++) {
        unsigned size = data[i].type.length * ol_lane_bits(data[i].type, row->bits);
        mpz_rrandomb(row->in[i], random, size + 2);
        mpz_tdiv_r_2exp(row->in[i], row->in[i], size);
        if (op == OL_LANE_DIV_ROW && i == 1)
            mpz_setbit(row->in[1], 0);
        if (op == OL_LANE_DIV_ROW && i == 2)
            mpz_mod(row->in[2], row->in[2], row->in[1]);
        mpz_export(words[i], NULL, -1, 8, 0, 64 - row->bits, row->in[i]);
    }
    OlLaneInstruction instruction = {.op = op, .operand_count = 4};
    assert_true(ol_lane_compute(&instruction, row->bits, data, data + 4));
    work_out(row, op);
    uint64_t expected[8] = {0};
    mpz_export(expected, NULL, -1, 8, 0, 64 - row->bits, row->words);
    assert_memory_equal(words[4], expected, sizeof expected);
    assert_int_equal(words[5][0], mpz_get_ui(row->out));
}

static void rows_agree_with_gmp(void **)
{
    Row row;
    gmp_randstate_t random;
    gmp_randinit_default(random);
    mpz_inits(row.in[0], row.in[1], row.in[2], row.in[3], row.words, row.out, NULL);
    for (unsigned trial = 0; trial < 4000; trial++) {
        row.bits = 8 << trial % 4;
        row.length = 1 + trial % 7;
        for (OlLaneOp op = 0; op < OL_LANE_OP_COUNT; op++) {
            if (ol_lane_is_row(op))
                check_row(&row, op, random);
        }
    }
    mpz_clears(row.in[0], row.in[1], row.in[2], row.in[3], row.words, row.out, NULL);
    gmp_randclear(random);
}

static void bytes_at_their_edges(void **)
{
    enum { DECLINES = 256 };
    static const struct {
        OlLaneOp op;
        uint64_t a, b, result;
    } cases[] = {
        {OL_LANE_ADD, 255, 2, 1},
        {OL_LANE_SUB, 1, 2, 255},
        {OL_LANE_MUL, 255, 255, 1},
        {OL_LANE_MUL_HIGH, 255, 255, 254},
        {OL_LANE_MUL_HIGH_SIGNED, 255, 1, 255},
        {OL_LANE_DIV, 249, 2, 124},
        {OL_LANE_DIV_SIGNED, 249, 2, 253},
        {OL_LANE_REM_SIGNED, 249, 2, 255},
        {OL_LANE_AND_NOT, 12, 10, 4},
        {OL_LANE_SHL, 3, 7, 128},
        {OL_LANE_SHR, 128, 7, 1},
        {OL_LANE_SHR_SIGNED, 128, 7, 255},
        {OL_LANE_LEADING_ZEROS, 0, 0, 8},
        {OL_LANE_LEADING_ZEROS, 16, 0, 3},
        {OL_LANE_TRAILING_ZEROS, 0, 0, 8},
        {OL_LANE_POPCOUNT, 0xB1, 0, 4},
        {OL_LANE_ADD_CHECKED, 127, 1, DECLINES},
        {OL_LANE_SUB_CHECKED, 255, 127, 128},
        {OL_LANE_SUB_CHECKED, 0, 128, DECLINES},
        {OL_LANE_MUL_CHECKED, 192, 2, 128},
        {OL_LANE_MUL_CHECKED, 128, 255, DECLINES},
    };
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        uint64_t a = cases[i].a, b = cases[i].b, result;
        OlLaneDatum data[] = {
            {OL_WORDS_TYPE(1), &a}, {OL_WORDS_TYPE(1), &b}, {OL_WORDS_TYPE(1), &result}};
        OlLaneInstruction instruction = {.op = cases[i].op, .operand_count = 2};
        bool finished = ol_lane_compute(&instruction, 8, data, data + 2);
        assert_int_equal(finished ? result : DECLINES, cases[i].result);
    }
}

/* Sums 1..n by recursion, spending a unit of fuel a call, and stores that at index n - 3. */
static const char recursive[] = "lanes 8\n"
                                "function 0 \"main\"\n"
                                "entry:\n"
                                "    %n: index = load ports+0\n"
                                "    %sum: index = call %n -> 1\n"
                                "    %three: index = const 3\n"
                                "    %at: index = sub %n, %three\n"
                                "    store ports+0 %sum, %at\n"
                                "    return\n"
                                "function 1 \"sum\" -> index\n"
                                "entry(%n: index):\n"
                                "    fuel 1 @1\n"
                                "    %one: index = const 1\n"
                                "    branch eq %n, %one -> last, more\n"
                                "last:\n"
                                "    return %one\n"
                                "more:\n"
                                "    %less: index = sub %n, %one\n"
                                "    %rest: index = call %less -> 1\n"
                                "    %sum: index = add %rest, %n @1\n"
                                "    return %sum\n";

static OlStopKind sum_to(OlArena *arena, OlMemory *memory, uint64_t n, int64_t fuel,
                         OlLaneCounts *counts)
{
    *ol_memory_ports(memory) = n;
    OlRun run = {.memory = memory, .fuel = fuel};
    return ol_lane_model_run(lanes_from(arena, recursive), &run, counts).kind;
}

LANE_TEST(deep_calls_run_and_are_counted)
{
    OlLaneCount origins[2] = {0};
    OlLaneCounts counts = {.by_origin = origins, .origin_count = 2};
    assert_int_equal(sum_to(arena, memory, 100003, 100003, &counts), OL_STOP_RETURNED);
    assert_int_equal(ol_memory_ports(memory)[100000 / 8], UINT64_C(100003) * 100004 / 2);
    assert_int_equal(counts.by_op[OL_LANE_CALL].operations, 100003);
    assert_int_equal(origins[1].operations, 100003 + 100002);
}

LANE_TEST(runs_stop_cleanly)
{
    assert_int_equal(sum_to(arena, memory, 10, 9, NULL), OL_STOP_OUT_OF_FUEL);
    assert_int_equal(sum_to(arena, memory, 2, 9, NULL), OL_STOP_ADDRESS);
    assert_int_equal(sum_to(arena, memory, 0, INT64_MAX, NULL), OL_STOP_STACK);
}

LANE_TEST(structured_loops_carry_their_variables)
{
    OlLaneBuilder *b = ol_lane_begin(arena, ol_lane_program(arena, 16), "main");
    OlLanePlace ports = ol_lane_place(OL_AREA_PORTS, 0);
    OlLane n = ol_lane_load(b, ports, OL_INDEX_TYPE), zero = ol_lane_index(b, 0), sum = zero;
    OlLaneLoop outer = ol_lane_count_down(b, n, zero, ol_lane_index(b, 3), OL_CARRIED(&sum));
    OlLaneLoop inner =
        ol_lane_count_up(b, zero, outer.counter, ol_lane_index(b, 2), OL_CARRIED(&sum));
    ol_lane_while(b, &inner, ol_lane_compare_with(b, OL_TEST_NE, inner.counter, 8));
    OlLaneIf choice =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_EQ, inner.counter, 2), OL_CARRIED(&sum));
    sum = ol_lane_binary_with(b, OL_LANE_ADD, sum, 100);
    ol_lane_else(b, &choice);
    sum = ol_lane_binary(b, OL_LANE_ADD, sum, inner.counter);
    ol_lane_end_if(b, &choice);
    ol_lane_end_loop(b, &inner);
    ol_lane_end_loop(b, &outer);
    ol_lane_store(b, ports, sum);
    ol_lane_return(b, NULL, 0);
    ol_lane_finish(b);
    const uint64_t sums[][2] = {{0, 0}, {3, 100}, {6, 204}, {10, 320}};
    for (size_t i = 0; i < OL_COUNT(sums); i++) {
        *ol_memory_ports(memory) = sums[i][0];
        OlRun run = {.memory = memory};
        assert_int_equal(ol_lane_model_run(b->program, &run, NULL).kind, OL_STOP_RETURNED);
        assert_int_equal(*ol_memory_ports(memory), sums[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_agree_with_gmp),
        cmocka_unit_test(bytes_at_their_edges),
        cmocka_unit_test(deep_calls_run_and_are_counted),
        cmocka_unit_test(runs_stop_cleanly),
        cmocka_unit_test(structured_loops_carry_their_variables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

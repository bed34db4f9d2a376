/* Compiled lane programs do on the simulator what they do on the lane model, in few instructions.
 * OFFLANE_SEEDS sets how many random programs are tried at each size of register file. */
#include "backend_svp64/compile.h"
#include "backend_svp64/sim.h"
#include "lanes/text.h"
#include "support/random_lanes.h"
#include "support/texts.h"

#include <string.h>

typedef struct {
    const char *text; /* or NULL, for the seed's random program */
    uint64_t seed;
    unsigned register_limit;
    /* What came of it. */
    OlStop stop;
    uint64_t executed;
    uint32_t code_words;
    unsigned counts[OL_SV_OP_COUNT]; /* of instructions in the image */
    unsigned moves, stack_accesses;
} Trial;

static OlMemory memory;

static void count_instructions(Trial *trial, const OlImage *image)
{
    OlSvInsn insn;
    trial->code_words = image->code.count;
    for (uint32_t at = 0; at < image->code.count; at += ol_sv_length(&insn)) {
        assert_true(ol_sv_decode(image->code.items + at, image->code.count - at, &insn));
        trial->counts[insn.op]++;
        trial->moves += insn.op == OL_SV_OR && insn.operands[1] == insn.operands[2];
        trial->stack_accesses += ol_sv_info(&insn)->bytes && insn.operands[2] == OL_REG_STACK;
    }
}

static void run_trial(OlArena *arena, void *context)
{
    Trial *trial = context;
    const OlLaneProgram *program = trial->text
                                       ? ol_lanes_parse(arena, trial->text, strlen(trial->text))
                                       : ol_random_lanes(arena, trial->seed, 64);
    OlLaneOutcome expected = ol_random_lanes_expect(program, &memory, trial->seed);
    OlImage *image =
        ol_svp64_compile(arena, program, (OlSvp64Options){trial->register_limit, true});
    OlRun run = ol_random_lanes_start(&memory, trial->seed);
    OlSimWatch watch = {0};
    trial->stop = ol_sim_run(ol_sim_load(arena, image), &run, &watch);
    trial->executed = watch.instructions;
    OlLaneOutcome actual = ol_random_lanes_outcome(&run, trial->stop);
    if (memcmp(&expected, &actual, sizeof actual) != 0)
        ol_arena_fail(arena, OL_ERROR_INTERNAL, "the simulator and the model differ");
    count_instructions(trial, image);
}

static Trial agree(const char *text, uint64_t seed, unsigned register_limit)
{
    Trial trial = {.text = text, .seed = seed, .register_limit = register_limit};
    OlArena arena = {0};
    OlError error;
    bool ran = ol_arena_run(&arena, run_trial, &trial, &error);
    ol_arena_free(&arena);
    if (!ran)
        fail_msg("seed %llu, %u registers, line %u: %s", (unsigned long long)seed, register_limit,
                 error.line, error.message);
    return trial;
}

/* Tries a text on several inputs and sizes of file, and reports on the whole file. */
static Trial compiled(const char *text)
{
    for (uint64_t seed = 1; seed <= 6; seed++)
        agree(text, seed, seed % 3 * 5);
    return agree(text, 0, 0);
}

#define MAIN "lanes 64\nfunction 0 \"main\"\nb0:\n"

/* Builds a long text. */
typedef struct {
    FILE *out;
    char *text;
    size_t size;
} Draft;

static FILE *begin(Draft *draft)
{
    draft->out = open_memstream(&draft->text, &draft->size);
    assert_non_null(draft->out);
    return draft->out;
}

static Trial finish(Draft *draft)
{
    fclose(draft->out);
    Trial trial = compiled(draft->text);
    free(draft->text);
    return trial;
}

/* In the format, # is the number of the repetition and $ eight times that. */
static void repeat(FILE *out, const char *format, int count, const char *between)
{
    for (int i = 0; i < count; i++) {
        fputs(i ? between : "", out);
        for (const char *c = format; *c; c++) {
            if (*c == '#' || *c == '$')
                fprintf(out, "%d", *c == '#' ? i : 8 * i);
            else
                fputc(*c, out);
        }
    }
}

static void a_256_bit_product_takes_16_instructions(void **)
{
    Trial trial = compiled(MAIN "%a: w4 = load ports+0\n"
                                "%b: w4 = load ports+32\n"
                                "%zero: w1 = const 0\n"
                                "%b0: w1 = slice %b, 0\n"
                                "%b1: w1 = slice %b, 1\n"
                                "%b2: w1 = slice %b, 2\n"
                                "%b3: w1 = slice %b, 3\n"
                                "%r0: w4, %t0: w1 = mul_row %a, %b0, %zero\n"
                                "%h0: w3 = slice %r0, 1\n"
                                "%d1: w4 = concat %h0, %t0\n"
                                "%r1: w4, %t1: w1 = mul_add_row %a, %b1, %zero, %d1\n"
                                "%h1: w3 = slice %r1, 1\n"
                                "%d2: w4 = concat %h1, %t1\n"
                                "%r2: w4, %t2: w1 = mul_add_row %a, %b2, %zero, %d2\n"
                                "%h2: w3 = slice %r2, 1\n"
                                "%d3: w4 = concat %h2, %t2\n"
                                "%r3: w4, %t3: w1 = mul_add_row %a, %b3, %zero, %d3\n"
                                "%l0: w1 = slice %r0, 0\n"
                                "%l1: w1 = slice %r1, 0\n"
                                "%l2: w1 = slice %r2, 0\n"
                                "%product: w8 = concat %l0, %l1, %l2, %r3, %t3\n"
                                "store ports+64 %product\n"
                                "return\n");
    enum { AROUND = 5 }; /* two loads, the store with its setvl, and the return */
    assert_int_equal(trial.executed - AROUND, 16);
    assert_int_equal(trial.moves, 0);
}

static void a_loop_keeps_its_values_in_place_and_sets_the_length_once(void **)
{
    Trial trial = compiled(MAIN "%x: w4 = load ports+0\n"
                                "%y: w4 = load ports+32\n"
                                "%ten: index = const 10\n"
                                "jump %y, %ten -> head\n"
                                "head(%sum: w4, %left: index):\n"
                                "%none: index = const 0\n"
                                "branch ne %left, %none -> body, done\n"
                                "body:\n"
                                "%clear: carry = const 0\n"
                                "%next: w4, %out: carry = add_row %sum, %x, %clear\n"
                                "%one: index = const 1\n"
                                "%fewer: index = sub %left, %one\n"
                                "jump %next, %fewer -> head\n"
                                "done:\n"
                                "store ports+64 %sum\n"
                                "return\n");
    assert_int_equal(trial.moves, 0);
    assert_int_equal(trial.counts[OL_SV_SETVL], 1);
    assert_int_equal(trial.stack_accesses, 0);
}

#define TWO_ROWS(between)                                             \
    MAIN "%a: w3 = load ports+0\n"                                    \
         "%b: w3 = load ports+24\n"                                   \
         "%clear: carry = const 0\n"                                  \
         "%low: w3, %carry: carry = add_row %a, %b, %clear\n" between \
         "%high: w3, %out: carry = add_row %b, %b, %carry\n"          \
         "store ports+64 %low\n"                                      \
         "store ports+96 %high\n"                                     \
         "return\n"

static void a_carry_is_saved_only_when_ca_is_needed(void **)
{
    assert_int_equal(compiled(TWO_ROWS("")).counts[OL_SV_ADDZE], 0);
    Trial trial = compiled(TWO_ROWS("%two: w1 = const 2\n"
                                    "%quarter: w3 = shr_signed %a, %two\n"
                                    "store ports+128 %quarter\n"));
    assert_int_equal(trial.counts[OL_SV_ADDZE], 1);
}

static void guards_with_one_code_share_a_stub(void **)
{
    Trial trial = compiled(MAIN "%a: w1 = load ports+0\n"
                                "%b: w1 = add_checked %a, %a, 7\n"
                                "%c: w1 = mul_checked %a, %b, 8\n"
                                "%d: w1 = sub_checked %a, %c, 7\n"
                                "store ports+8 %d\n"
                                "return\n");
    assert_int_equal(trial.counts[OL_SV_SC], 2);
}

static void a_range_is_spilled_whole_across_a_call(void **)
{
    Trial trial = compiled(MAIN "%a: w12 = load ports+0\n"
                                "%b: w12 = call %a -> 1\n"
                                "%c: w12 = xor %a, %b\n"
                                "store ports+128 %c\n"
                                "return\n"
                                "function 1 \"square\" -> w12\n"
                                "b0(%x: w12):\n"
                                "%y: w12 = mul %x, %x\n"
                                "return %y\n");
    enum { RETURN_ADDRESS = 2 };
    assert_int_equal(trial.stack_accesses - RETURN_ADDRESS, 2);
}

/* Each turn passes every value on to the next parameter, so the moves form one long cycle. */
static void rotate(int count, const char *type)
{
    Draft draft;
    FILE *out = begin(&draft);
    fputs(MAIN "%five: index = const 5\n", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "%%x%d: %s = load ports+%d\n", i, type, 8 * i);
    fputs("jump %five, ", out);
    repeat(out, "%x#", count, ", ");
    fputs(" -> head\nhead(%left: index", out);
    for (int i = 0; i < count; i++)
        fprintf(out, ", %%p%d: %s", i, type);
    fputs("):\n%one: index = const 1\nbranch gt %left, %one -> body, done\n"
          "body:\n%fewer: index = sub %left, %one\njump %fewer",
          out);
    for (int i = 0; i < count; i++)
        fprintf(out, ", %%p%d", (i + 1) % count);
    fputs(" -> head\ndone:\n", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "store ports+%d %%p%d\n", 2048 + 40 * i, i);
    fputs("return\n", out);
    finish(&draft);
}

static void cycles_of_moves_pass_through_registers_and_slots(void **)
{
    rotate(2, "w1");
    rotate(3, "w5");
    rotate(40, "w5");
    rotate(150, "index");
    rotate(50, "float");
}

static void overlapping_copies_go_in_the_right_direction(void **)
{
    Trial trial = compiled(MAIN "%a: w10 = load ports+0\n"
                                "%up: w12 = call %a -> 1\n"
                                "%down: w8 = call %up -> 2\n"
                                "store ports+128 %down\n"
                                "return\n"
                                "function 1 \"up\" -> w12\n"
                                "b0(%x: w10):\n"
                                "%low: w2 = const 7, 9\n"
                                "%y: w12 = concat %low, %x\n"
                                "return %y\n"
                                "function 2 \"down\" -> w8\n"
                                "b0(%x: w12):\n"
                                "%y: w8 = slice %x, 3\n"
                                "return %y\n");
    assert_int_equal(trial.moves, 2);
}

static void excess_arguments_and_results_go_on_the_stack(void **)
{
    enum { PAIRS = 20 };
    Draft draft;
    FILE *out = begin(&draft);
    fputs(MAIN, out);
    repeat(out, "%w#: w5 = load ports+$\n%f#: float = load ports+$\n", PAIRS, "");
    repeat(out, "%g#: float, %v#: w5", PAIRS, ", ");
    fputs(" = call ", out);
    repeat(out, "%w#, %f#", PAIRS, ", ");
    fputs(" -> 1\n", out);
    for (int i = 0; i < PAIRS; i++)
        fprintf(out, "store ports+%d %%v%d\nstore ports+%d %%g%d\n", 2048 + 48 * i, i,
                2088 + 48 * i, i);
    fputs("return\nfunction 1 \"reverse\" -> ", out);
    repeat(out, "float, w5", PAIRS, ", ");
    fputs("\nb0(", out);
    repeat(out, "%w#: w5, %f#: float", PAIRS, ", ");
    fputs("):\nreturn", out);
    for (int i = PAIRS; i--;)
        fprintf(out, " %%f%d, %%w%d%s", i, i, i ? "," : "\n");
    assert_true(finish(&draft).stack_accesses > 0);
}

static void the_widest_operations_fit_a_fragmented_file(void **)
{
    Draft draft;
    FILE *out = begin(&draft);
    fputs(MAIN, out);
    repeat(out, "%s#: w1 = load ports+$\n", 20, "");
    fputs("%a: w34 = load ports+0\n"
          "%d: w34 = load ports+512\n"
          "%r: w34, %t: w1 = mul_add_row %a, %s1, %s2, %d\n"
          "%q: w34, %u: w1 = mul_sub_row %r, %t, %s3, %a\n"
          "%c: w34 = select lt %t, %u, %d, %r\n"
          "store ports+2048 %c\nstore ports+2560 %q\nstore ports+3072 %a\nstore ports+3584 %d\n"
          "store ports+4096 %r\n",
          out);
    repeat(out, "store ports+$ %s#\n", 20, "");
    fputs("return\n", out);
    finish(&draft);
}

static void large_frames_and_far_constants_are_reached(void **)
{
    Draft draft;
    FILE *out = begin(&draft);
    fputs("lanes 64\n", out);
    repeat(out, "constants #, $\n", 3000, "");
    fputs("function 0 \"main\" frame 100000\nb0:\n"
          "%a: w6 = load ports+0\n"
          "%k: w3 = const 0x123456789, 5, 0xffffffffff\n"
          "%row: index = const 4999\n"
          "%table: w3 = load constants+8 %row\n"
          "%sum: w3 = add %k, %table\n"
          "store frame+99000 %sum\n"
          "call -> 1\n"
          "%back: w3 = load frame+99000\n"
          "store ports+64 %a\nstore ports+128 %back\nreturn\n"
          "function 1 \"busy\" frame 70000\nb0:\n"
          "%a: w40 = load ports+256\n"
          "store frame+69000 %a\nservice frame+69000\n"
          "%b: w40 = load frame+69000\n"
          "store ports+1024 %b\nreturn\n",
          out);
    assert_true(finish(&draft).counts[OL_SV_ADDIS] > 0);
}

static void branches_span_long_functions(void **)
{
    Draft draft;
    FILE *out = begin(&draft);
    fputs(MAIN "%three: index = const 3\njump %three -> head\nhead(%left: index):\n"
               "%none: index = const 0\nfuel 30000\nrequire ne %left, %none, 4000000000\n"
               "branch ne %left, %three -> body, skip\nbody:\n",
          out);
    repeat(out, "%x#: w2 = load ports+8\nstore ports+0 %x#\n", 2100, "");
    fputs("jump -> skipped\nskip:\njump -> skipped\nskipped:\n"
          "%one: index = const 1\n%fewer: index = sub %left, %one\njump %fewer -> head\n",
          out);
    Trial trial = finish(&draft);
    assert_true(trial.code_words * sizeof(uint32_t) > INT16_MAX);
    assert_int_equal(trial.stop.kind, OL_STOP_DECLINED);
    assert_int_equal(trial.stop.code, 4000000000);
}

static void compile_text(OlArena *arena, void *text)
{
    ol_svp64_compile(arena, ol_lanes_parse(arena, text, strlen(text)), (OlSvp64Options){0});
}

static void assert_refused(const char *text, OlStatus status, const char *cause)
{
    OlArena arena = {0};
    OlError error;
    assert_false(ol_arena_run(&arena, compile_text, (void *)text, &error));
    ol_arena_free(&arena);
    assert_non_null(strstr(error.message, cause));
    assert_int_equal(error.status, status);
}

static void what_no_image_can_hold_is_refused(void **)
{
    assert_refused("lanes 32\nfunction 0 \"main\"\nb0:\nreturn\n", OL_ERROR_INPUT, "64-bit words");
    assert_refused("lanes 64\nfunction 0 \"main\" frame 66000000\nb0:\nreturn\n", OL_ERROR_LIMIT,
                   "larger than the stack");
}

static void random_programs_agree_with_the_model(void **)
{
    const char *wanted = getenv("OFFLANE_SEEDS");
    uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : 500, whole = 0, cut = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        whole += agree(NULL, seed, 0).stack_accesses;
        cut += agree(NULL, seed, 1 + seed % 48).stack_accesses;
    }
    assert_true(cut > whole);
}

static int map_memory(void **)
{
    OlError error;
    return !ol_memory_map(&memory, &error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_256_bit_product_takes_16_instructions),
        cmocka_unit_test(a_loop_keeps_its_values_in_place_and_sets_the_length_once),
        cmocka_unit_test(a_carry_is_saved_only_when_ca_is_needed),
        cmocka_unit_test(guards_with_one_code_share_a_stub),
        cmocka_unit_test(a_range_is_spilled_whole_across_a_call),
        cmocka_unit_test(cycles_of_moves_pass_through_registers_and_slots),
        cmocka_unit_test(overlapping_copies_go_in_the_right_direction),
        cmocka_unit_test(excess_arguments_and_results_go_on_the_stack),
        cmocka_unit_test(the_widest_operations_fit_a_fragmented_file),
        cmocka_unit_test(large_frames_and_far_constants_are_reached),
        cmocka_unit_test(branches_span_long_functions),
        cmocka_unit_test(what_no_image_can_hold_is_refused),
        cmocka_unit_test(random_programs_agree_with_the_model),
    };
    return cmocka_run_group_tests(tests, map_memory, NULL);
}

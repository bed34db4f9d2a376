/* Regions as text: printing, parsing, verifying and evaluating them. */
#include "region/text.h"
#include "support/texts.h"

#include <string.h>

typedef struct {
    OlArena arena;
    OlMemory memory;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = calloc(1, sizeof *fixture);
    return fixture && ol_memory_map(&fixture->memory, &(OlError){0}) ? 0 : -1;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    ol_memory_unmap(&fixture->memory);
    ol_arena_free(&fixture->arena);
    free(fixture);
    return 0;
}

static char *printed(void (*print)(FILE *, const OlRegion *), const OlRegion *region)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    print(out, region);
    fclose(out);
    return text;
}

static char *evaluate(Fixture *fixture, const char *text, const char *inputs, OlRun *run,
                      OlEvidence *evidence)
{
    OlValue values = value_from(inputs);
    run->memory = &fixture->memory;
    char *answer = evaluate_text(region_from(&fixture->arena, text), run, values, evidence);
    ol_value_release(values);
    return answer;
}

/* The loop's jump passes one parameter to another, as a parallel move must. */
static const char fibonacci[] = "port 0: [0, 1000] at 0\n"
                                "port 1: u128 at 1\n"
                                "site 0: function 0 line 1\n"
                                "site 1: function 1 line 5 subject 2\n"
                                "\n"
                                "function f0 \"entry\"\n"
                                "b0:\n"
                                "    v0: [0, 1000] = input 0\n"
                                "    v1: u128, v2: float = call f1 v0\n"
                                "    output 1 v1\n"
                                "    return\n"
                                "\n"
                                "function f1 \"fib \\22&\\5c\" -> u128, float\n"
                                "b0(v0: [0, 1000]):\n"
                                "    v1: [0, 0] = const\n"
                                "    v2: [1, 1] = const\n"
                                "    jump b1 v0, v2, v1\n"
                                "b1(v3: [0, 1000], v4: u128, v5: u128):\n"
                                "    v6: u1 = lt v1, v3\n"
                                "    branch b2 b3 v6\n"
                                "b2:\n"
                                "    fuel 2\n"
                                "    v7: [0, 999] = sub v3:[1, 1000], v2\n"
                                "    v8: u128 = add v4, v5 limit u128 site 1\n"
                                "    jump b1 v7, v8, v4\n"
                                "b3:\n"
                                "    v20: float = const -0.5\n"
                                "    return v5, v20\n";

static const char lists[] = "list 0: [-inf, 5], list 1\n"
                            "list 1:\n"
                            "port 0: list 0 at 0\n"
                            "port 1: big at 1\n"
                            "site 0: function 0 line 1\n"
                            "\n"
                            "function f0 \"entry\"\n"
                            "b0:\n"
                            "    v0: list 0 = input 0\n"
                            "    v1: [0, inf] = const 0x123456789abcdef012\n"
                            "    v2: list 1 = list\n"
                            "    v3: u40 = length v2\n"
                            "    resize v2, v1:u8\n"
                            "    set 1 v0, v3, v2\n"
                            "    v4: [-inf, 5] = get 0 v0, v3\n"
                            "    output 1 v4\n"
                            "    return\n";

static void text_prints_as_it_was_parsed(void **state)
{
    Fixture *fixture = *state;
    assert_text(printed(ol_region_print, region_from(&fixture->arena, fibonacci)), fibonacci);
    assert_text(printed(ol_region_print, region_from(&fixture->arena, lists)), lists);
}

static void dot_has_the_edges_and_escapes_names(void **state)
{
    Fixture *fixture = *state;
    char *dot = printed(ol_region_print_dot, region_from(&fixture->arena, fibonacci));
    assert_non_null(strstr(dot, "label=\"f1 fib \\\"&amp;\\\\\";"));
    assert_non_null(strstr(dot, "f1_b1 -> f1_b3 [style=dashed];"));
    assert_non_null(strstr(dot, "f1_b2 -> f1_b1;"));
    free(dot);
}

static void a_loop_runs_until_it_overflows(void **state)
{
    OlRun run = {.fuel = 1000};
    OlEvidence evidence;
    assert_text(evaluate(*state, fibonacci, "(100,)", &run, &evidence), "354224848179261915075");
    assert_int_equal(run.fuel, 800);
    assert_string_equal(evidence.text, "");
    assert_text(evaluate(*state, fibonacci, "(186,)", &run, &evidence), "!overflow");
    assert_string_equal(evidence.text, "overflow in fib \"&\\, line 5: v8 = add "
                                       "332825110087067562321196029789634457848 (v4), "
                                       "205697230343233228174223751303346572685 (v5)");
}

static int64_t poll_while_allowed(void *allowed)
{
    return (*(int *)allowed)-- > 0 ? 8 : 0;
}

static void spent_fuel_brings_a_poll(void **state)
{
    int allowed = 2;
    OlRun run = {.poll = poll_while_allowed, .context = &allowed};
    assert_text(evaluate(*state, fibonacci, "(10,)", &run, NULL), "55");
    assert_int_equal(allowed, 0);
    assert_text(evaluate(*state, fibonacci, "(10,)", &run, NULL), "!out-of-fuel");
    assert_text(evaluate(*state, fibonacci, "(1,)", &(OlRun){0}, NULL), "!out-of-fuel");
}

static void endless_recursion_fills_the_stack(void **state)
{
    assert_text(evaluate(*state,
                         "port 0: u1\nfunction f0\nb0:\ncall f1\nreturn\n"
                         "function f1\nb0:\nv99: u1 = input 0\ncall f1\nreturn",
                         "(0,)", &(OlRun){0}, NULL),
                "!recursion");
}

static void steps_keep_their_promises(void **state)
{
    static const char *const cases[][3] = {
        {"v9: i64 = add v0, v1 limit i64", "(9223372036854775807, 1)", "!overflow"},
        {"v9: u64 = add v0, v1 limit u64", "(9223372036854775807, 1)", "9223372036854775808"},
        {"v9: u64 = sub v0, v1 limit u64", "(1, 2)", "!overflow"},
        {"v9: u64 = narrow v0 limit u64", "(-1, 0)", "!overflow"},
        {"v9: i64 = floordiv v0, v1 limit i64", "(-9223372036854775808, -1)", "!overflow"},
        {"v9: i64 = shl v0, v1 limit i64", "(1, 1000000000000)", "!overflow"},
        {"v9: u64 = sub v0, v1 wraps", "(1, 2)", "18446744073709551615"},
        {"v9: u64 = shl v0, v1 wraps", "(-1, 63)", "9223372036854775808"},
        {"v9: u64 = shl v0, v1 wraps", "(1, 1000000000000)", "0"},
        {"v9: u64 = shl v0, v1 wraps", "(1, -1)", "!negative-shift"},
        {"v2: divisor = reciprocal v1\nv9: i64 = mod v0, v1, v2", "(-7, 4)", "1"},
        {"v9: i64 = select v0:u1, v1, v0", "(1, 5)", "5"},
        {"v9: i64 = pick v0, v1, v0", "(1, 5)", "1"},
        {"require domain v0:u1\nv9: [-3, -3] = const", "(1, 0)", "-3"},
        {"require domain v0:u1\nv9: [-3, -3] = const", "(0, 0)", "!domain"},
        /* Broken promises. */
        {"v9: u8 = add v0, v1", "(255, 1)", "!compiler"},
        {"v9: i64 = add v0:u8, v1", "(256, 1)", "!compiler"},
        {"v9: i64 = shl v0, v1", "(1, 1000000000000)", "!compiler"},
        {"v9: i64 = pick v0, v1, v0", "(2, 5)", "!compiler"},
        {"v2: divisor = reciprocal v0\nv9: i64 = mod v0, v1, v2", "(-7, 4)", "!compiler"},
    };
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 "port 0: i64\nport 1: i64\nport 2: i128\nfunction f0\nb0:\n"
                 "v0: i64 = input 0\nv1: i64 = input 1\n%s\noutput 2 v9\nreturn",
                 cases[i][0]);
        assert_text(evaluate(*state, text, cases[i][1], &(OlRun){0}, NULL), cases[i][2]);
    }
}

static void faults_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"v2: u8 = plus v0, v0", "expected the name of a step or a cell"},
        {"v2: [2, 1] = const", "the range is empty"},
        {"v2: u8 = abs v0 limit u8", "a limit is a whole number of limbs"},
        {"fuel 1", "f0 b0 step 2: the block has no end"},
        {"return\nreturn", "an end in the middle of a block"},
        {"v0: u8 = input 0\nreturn", "v0 is defined twice"},
        {"output 0 v7\nreturn", "v7 is never defined"},
        {"v2: u8 = abs v2\nreturn", "v2's definition does not dominate"},
        {"branch b1 b2 v1\nb1:\nv2: u8 = abs v0\nreturn\nb2:\noutput 0 v2\nreturn",
         "f0 b2 step 0: v2's definition does not dominate"},
        {"v2: u8 = abs v0:u9\nreturn", "v0 is used with a range beyond its own"},
        {"v2: u9 = abs v0\noutput 0 v2\nreturn", "v2's range does not fit where it goes"},
        {"jump b1 v0\nb1(v2: u7):\nreturn", "v0's range does not fit where it goes"},
        {"v2: u7 = input 0\nreturn", "v2's range does not hold all that it may receive"},
        {"v2: float = fneg v0\nreturn", "v0 has the wrong type"},
        {"v2: u8 = mod v0, v0, v0\nreturn", "v0 has the wrong type"},
        {"v2: u8 = add v0\nreturn", "add needs 2 operands, not 1"},
        {"add v0, v0\nreturn", "add has the wrong number of results"},
        {"v2: u8 = const\nreturn", "v2 is not one number"},
        {"v2: u63 = add v0, v0 wraps\nreturn", "must be all of an unsigned form"},
        {"v2: u64 = shr v0, v0 wraps\nreturn", "this shr cannot wrap"},
        {"v2: float = to_float v0 limit u64\nreturn", "cannot have that limit"},
        {"require raise v0\nreturn", "v0 is not 0 or 1"},
        {"decline raise site 1", "there is no site 1"},
        {"output 1 v0\nreturn", "there is no port 1"},
        {"call f0\nreturn", "f0 cannot be called"},
        {"call f1 v0\nreturn\nfunction f1\nb0:\nreturn", "call needs 0 operands, not 1"},
        {"v2: list 0 = list\nreturn", "there is no list class 0"},
        {"return\nlist 0: list 1\nlist 1: u8, list 0", "holds itself"},
        {"v2: list 0 = list\nv3: u8 = get 1 v2, v0\nreturn\nlist 0: u8", "have no field 1"},
        {"v2: list 0 = list\nset 0 v2, v0, v0\nreturn\nlist 0: u7", "does not fit where it goes"},
        {"v2: list 0 = list\njump b1 v2\nb1(v3: list 1):\nreturn\nlist 0:\nlist 1:",
         "v2 is a list of the wrong class"},
        {"v2: u8 = length v0\nreturn", "v0 has the wrong type"},
        {"v2: [0, inf] = const -1\nreturn", "v2 is not one number"},
        {"jump b0", "b0 cannot be a target"},
        {"return\nb1:\nreturn", "b1 is unreachable"},
        {"branch b1 b2 v1\nb1:\njump b2\nb2:\nreturn", "b2 has parameters or another way in"},
        {"branch b1 b2 v1\nb1:\njump b3\nb2:\njump b4\nb3:\njump b4\nb4:\njump b3",
         "a loop has more than one entry"},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 "port 0: u8\nfunction f0\nb0:\nv0: u8 = input 0\nv1: [1, 1] = const\n%s",
                 cases[i][0]);
        OlError error;
        assert_null(try_region_from(&fixture->arena, text, &error));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("'%s' lacks '%s'", error.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_prints_as_it_was_parsed),
        cmocka_unit_test(dot_has_the_edges_and_escapes_names),
        cmocka_unit_test(a_loop_runs_until_it_overflows),
        cmocka_unit_test(spent_fuel_brings_a_poll),
        cmocka_unit_test(endless_recursion_fills_the_stack),
        cmocka_unit_test(steps_keep_their_promises),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

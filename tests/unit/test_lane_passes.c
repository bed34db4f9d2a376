/* The passes over lane IR: on the small cases in tests/lanes, and against the model. */
#include "lanes/passes.h"
#include "lanes/text.h"
#include "support/lane_texts.h"
#include "support/random_lanes.h"
#include "support/texts.h"

#include <glob.h>
#include <string.h>

static const char *const names[] = {"fold", "number", "dead", "hoist", "schedule"};

static void run_only(OlArena *arena, OlLaneProgram *program, const char *pass)
{
    char others[64], *end = others;
    for (size_t i = 0; i < OL_COUNT(names); i++) {
        if (strcmp(names[i], pass) != 0)
            end = stpcpy(stpcpy(end, names[i]), ",");
    }
    ol_lanes_optimise(arena, program, &(OlLaneOptions){.disabled = others});
    ol_lanes_verify(arena, program);
}

/* A case names its pass, and has the expected program after `# gives`. */
static void check_case(OlArena *arena, const char *path)
{
    char text[4096] = "", pass[16];
    FILE *file = opened(fopen(path, "r"));
    assert_in_range(fread(text, 1, sizeof text - 1, file), 1, sizeof text - 2);
    fclose(file);
    const char *gives = strstr(text, "# gives");
    assert_non_null(gives);
    assert_int_equal(sscanf(text, "# pass: %15s", pass), 1);
    OlLaneProgram *program = ol_lanes_parse(arena, text, gives - text);
    run_only(arena, program, pass);
    if (strcmp(pass, "fold") == 0)
        run_only(arena, program, "dead");
    /* Parsing numbers the values afresh. */
    assert_string_equal(lanes_text(arena, lanes_from(arena, lanes_text(arena, program))),
                        lanes_text(arena, lanes_from(arena, gives)));
}

LANE_TEST(each_case_gives_its_text)
{
    glob_t found;
    assert_int_equal(glob("tests/lanes/*.lanes", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_case(arena, found.gl_pathv[i]);
    globfree(&found);
}

static void expect_outcome(const OlLaneProgram *program, OlMemory *memory, uint64_t seed,
                           const OlLaneOutcome *expected)
{
    OlLaneOutcome actual = ol_random_lanes_expect(program, memory, seed);
    if (memcmp(&actual, expected, sizeof actual) != 0)
        fail_msg("seed %u changed its outcome", (unsigned)seed);
}

LANE_TEST(random_programs_keep_their_meaning)
{
    for (uint64_t seed = 0; seed < 1500; seed++) {
        OlLaneProgram *program = ol_random_lanes(arena, seed, 8 << seed % 4);
        OlLaneOutcome expected = ol_random_lanes_expect(program, memory, seed);
        run_only(arena, program, names[seed % OL_COUNT(names)]);
        expect_outcome(program, memory, seed, &expected);
        ol_lanes_optimise(arena, program, NULL);
        ol_lanes_verify(arena, program);
        expect_outcome(program, memory, seed, &expected);
        ol_arena_free(arena);
    }
}

static const char counting[] = "lanes 64\n"
                               "function 0 \"main\"\n"
                               "entry:\n"
                               "    %limit: w1 = load ports+0\n"
                               "    %kept: w4 = load ports+8\n"
                               "    %one: w1 = const 1\n"
                               "    jump %one -> head\n"
                               "head(%n: w1):\n"
                               "    %next: w1 = add %n, %one\n"
                               "    branch lt %next, %limit -> again, done\n"
                               "again:\n"
                               "    jump %next -> head\n"
                               "done:\n"
                               "    store ports+0 %kept\n"
                               "    return\n";

LANE_TEST(a_dump_shows_liveness_and_parses_back)
{
    char text[2048] = "";
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    OlLaneOptions options = {.disabled = "fold", .dumped = "dead", .dump = out};
    OlLaneProgram *program = lanes_from(arena, counting);
    ol_lanes_optimise(arena, program, &options);
    fclose(out);
    assert_ptr_equal(strstr(text, "# after dead\n"), text);
    assert_non_null(strstr(text, "# b0: demand 5, live out: %0 %1\n"
                                 "# b1: demand 6, live out: %0 %1 %4\n"
                                 "# b2: demand 6, live out: %0 %1\n"
                                 "# b3: demand 4, live out:\n"));
    assert_string_equal(lanes_text(arena, lanes_from(arena, text)), lanes_text(arena, program));
}

static void optimise_with_a_wrong_name(OlArena *arena, void *program)
{
    ol_lanes_optimise(arena, program, &(OlLaneOptions){.disabled = "fold,hoisting"});
}

LANE_TEST(an_unknown_pass_is_refused)
{
    OlError error;
    assert_false(
        ol_arena_run(arena, optimise_with_a_wrong_name, lanes_from(arena, counting), &error));
    assert_string_equal(error.message, "no lane pass is named 'hoisting'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_gives_its_text),
        cmocka_unit_test(random_programs_keep_their_meaning),
        cmocka_unit_test(a_dump_shows_liveness_and_parses_back),
        cmocka_unit_test(an_unknown_pass_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

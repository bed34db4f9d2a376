/* The runtime on each device: versions, hand-backs, checkpoints, polls and refusals. */
#include "offload/record.h"

#include "host/list.h"
#include "support/texts.h"

#include <string.h>

typedef struct {
    OlRuntime *runtime;
    OlRecord *record;
    OlModule *module;
    OlUnit *unit;
    uint32_t depth_left, rest;
    int polls_allowed, polls;
    OlValue arguments; /* of the last call */
    OlValue state;     /* a tuple, after each call */
} Fixture;

static Fixture start(void **state, const char *text, bool eager)
{
    Fixture fixture = {.depth_left = 1000, .polls_allowed = INT32_MAX};
    fixture.runtime = ol_runtime_new((OlOptions){.device = *(OlDevice *)*state, .eager = eager});
    fixture.record = ol_record_new(fixture.runtime, "f", "test", 1, false);
    fixture.module = module_from(text);
    fixture.unit = ol_unit_new(fixture.record, fixture.module, 0);
    return fixture;
}

static void finish(Fixture *fixture)
{
    assert_int_equal(fixture->runtime->mismatches, 0);
    ol_value_release(fixture->arguments);
    ol_value_release(fixture->state);
    ol_unit_free(fixture->unit);
    ol_module_free(fixture->module);
    ol_runtime_free(fixture->runtime);
}

static bool count_poll(OlCall *call)
{
    Fixture *fixture = call->context;
    return ++fixture->polls < fixture->polls_allowed;
}

/* The arguments are the items of a tuple. */
static char *call(Fixture *fixture, const char *text)
{
    OlValue arguments = value_from(text);
    ol_value_release(fixture->state);
    assert_true(ol_value_tuple(&fixture->state, arguments.tuple->count));
    for (uint32_t i = 0; i < arguments.tuple->count; i++)
        fixture->state.tuple->items[i].type = OL_VALUE_FOREIGN;
    OlCall call = {.arguments = arguments.tuple->items,
                   .depth_left = fixture->depth_left,
                   .poll = count_poll,
                   .context = fixture,
                   .state = fixture->state.tuple->items};
    OlReason reason = ol_unit_call(fixture->unit, &call);
    char *answer = answer_text(reason, call.result);
    fixture->rest = call.rest;
    ol_value_release(call.result);
    ol_value_release(fixture->arguments);
    fixture->arguments = arguments;
    return answer;
}

static char *state_of(const Fixture *fixture, uint32_t parameter)
{
    return answer_text(OL_REASON_NONE, fixture->state.tuple->items[parameter]);
}

static const char walk[] = "olb 1\nfunction f(x, step, n, divisor)\n"
                           "head:\ncheckpoint\nbranch n, body, done\n"
                           "body:\nx = add x, step\nn = sub n, 1\n"
                           "gap = sub n, divisor\nquotient = floordiv 1, gap\njump head\n"
                           "done:\nleave x\n";

static void a_late_overflow_resumes_in_a_wider_version(void **state)
{
    Fixture fixture = start(state, walk, false);
    /* The 32768th step is the first that leaves a word, long after the trial run has ended. */
    assert_text(call(&fixture, "(0, 0x1000000000000, 40000, -1)"), "11258999068426240000");
    assert_int_equal(fixture.record->hand_backs[OL_REASON_OVERFLOW], 1);
    assert_int_equal(fixture.record->versions, 2);
    assert_int_equal(fixture.record->device_calls, 2);
    assert_text(state_of(&fixture, 2), "0");
    finish(&fixture);
}

static void a_decline_leaves_the_state_of_the_last_checkpoint(void **state)
{
    Fixture fixture = start(state, walk, false);
    assert_text(call(&fixture, "(0, 3, 100, 40)"), "!zero-division");
    assert_text(state_of(&fixture, 0), "177");
    assert_text(state_of(&fixture, 2), "41");
    assert_int_equal(fixture.record->device_calls, 1);
    assert_int_equal(fixture.rest, 0);
    finish(&fixture);
}

static void a_poll_sees_whole_iterations_and_can_stop_the_run(void **state)
{
    Fixture fixture = start(state, walk, false);
    fixture.polls_allowed = 2;
    assert_text(call(&fixture, "(0, 1, 1000000000000, -1)"), "!interrupt");
    assert_int_equal(fixture.polls, 2);
    const OlValue *seen = fixture.state.tuple->items;
    assert_true(seen[0].word > 0);
    assert_int_equal(seen[0].word + seen[2].word, 1000000000000);
    finish(&fixture);
}

static void each_kind_and_width_of_argument_gets_a_version(void **state)
{
    Fixture fixture = start(state, "olb 1\nfunction f(a, b)\nc = mul a, b\nreturn c\n", false);
    for (int round = 0; round < 2; round++) {
        assert_text(call(&fixture, "(6, 7)"), "42");
        assert_text(call(&fixture, "(-6, 7)"), "-42");
        assert_text(call(&fixture, "(1.5, True)"), "1.5");
        assert_text(call(&fixture, "(0x10000000000000000, -2)"), "-36893488147419103232");
        assert_int_equal(fixture.record->versions, 4);
    }
    finish(&fixture);
}

static void a_variable_may_change_its_kind_in_a_loop(void **state)
{
    Fixture fixture =
        start(state,
              "olb 1\nfunction f(n)\ntotal = 0\n"
              "head:\nbranch n, body, done\n"
              "body:\ntotal = add total, 0.5\nlast = move n\nn = sub n, 1\njump head\n"
              "done:\nboth = tuple total, last\nreturn both\n",
              true);
    assert_text(call(&fixture, "(5,)"), "(2.5, 1)");
    assert_text(call(&fixture, "(0,)"), "!unbound");
    assert_int_equal(fixture.record->device_calls, 2);
    finish(&fixture);
}

static void recursion_stops_short_of_the_hosts_limit(void **state)
{
    Fixture fixture =
        start(state,
              "olb 1\nfunction f(n)\nbranch n, deeper, base\nbase:\nreturn 0\n"
              "deeper:\nm = sub n, 1\nrest = call f(m)\nsum = add n, rest\nreturn sum\n",
              false);
    assert_text(call(&fixture, "(900,)"), "405450");
    assert_text(call(&fixture, "(1001,)"), "!recursion");
    fixture.depth_left = INT32_MAX;
    assert_text(call(&fixture, "(20000,)"), "200010000");
    assert_int_equal(fixture.record->device_calls, 3);
    finish(&fixture);
}

static void what_cannot_be_offloaded_has_a_reason_and_a_line(void **state)
{
    static const struct {
        const char *body;
        OlReason reason;
        uint32_t line;
    } cases[] = {
        {"m = add n, 1\nprint m\nreturn m\n", OL_REASON_STATEMENT, 4},

        {"branch n, a, b\na:\nreturn (1,)\nb:\nreturn (1, 2)\n", OL_REASON_KIND_CONFLICT, 2},
        {"branch n, a, b\na:\nbranch n, c, b\nb:\njump a\nc:\nreturn n\n", OL_REASON_IRREDUCIBLE,
         2},
        {"again:\njump again\n", OL_REASON_NO_RETURN, 2},
    };
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, "olb 1\nfunction f(n)\n%s", cases[i].body);
        Fixture fixture = start(state, text, false);
        for (int calls = 0; fixture.rest != OL_REST_FOREVER; calls++) {
            assert_in_range(calls, 0, 10);
            free(call(&fixture, "(1,)"));
        }
        assert_int_equal(fixture.record->refusal, cases[i].reason);
        assert_int_equal(fixture.record->refusal_line, cases[i].line);
        assert_int_equal(fixture.record->device_calls, 0);
        finish(&fixture);
    }
}

static void a_region_that_keeps_declining_is_dropped(void **state)
{
    Fixture fixture = start(state, "olb 1\nfunction f(n)\nq = floordiv 100, n\nreturn q\n", false);
    for (int calls = 0; calls < 200; calls++) {
        assert_text(call(&fixture, "(7,)"), "14");
        assert_text(call(&fixture, "(0,)"), "!zero-division");
        assert_int_equal(fixture.rest, 0);
    }
    for (int calls = 0; fixture.rest != OL_REST_FOREVER; calls++) {
        assert_in_range(calls, 0, 100);
        assert_text(call(&fixture, "(0,)"), "!zero-division");
    }
    assert_int_equal(fixture.record->refusal, OL_REASON_DOES_NOT_PAY);
    finish(&fixture);
}

static void a_value_that_keeps_growing_becomes_big(void **state)
{
    /* Each factor of 3 comes after a wait, so that no trial run sees far ahead. */
    Fixture fixture = start(state,
                            "olb 1\nfunction f(x, n, m)\n"
                            "head:\ncheckpoint\nbranch n, body, done\n"
                            "body:\nn = sub n, 1\nwait = and n, 63\nbranch wait, head, grow\n"
                            "grow:\nx = mul x, -3\njump head\n"
                            "done:\nrest = mod x, m\nleave rest\n",
                            false);
    assert_text(call(&fixture, "(1, 128064, 1000003)"), "300278");
    assert_int_equal(fixture.state.tuple->items[0].big->size, -50);
    assert_in_range(fixture.record->versions, 2, 5);
    finish(&fixture);
}

static const char share[] =
    "olb 1\nfunction f(totals, parts, i)\n"
    "head:\ncheckpoint\ncount = len parts\nmore = lt i, count\n"
    "branch more, body, done\n"
    "body:\nold = item totals, i\nnew = add old, 1\nset_item totals, i, new\n"
    "part = item parts, i\nshare = floordiv 60, part\nappend totals, share\n"
    "i = add i, 1\njump head\n"
    "done:\nleave totals\n";

static char *argument_of(const Fixture *fixture, uint32_t parameter)
{
    return answer_text(OL_REASON_NONE, fixture->arguments.tuple->items[parameter]);
}

static void lists_show_the_writes_up_to_the_last_checkpoint(void **state)
{
    Fixture fixture = start(state, share, true);
    assert_text(call(&fixture, "([5, 5], [2, 3, 4], 0)"), "[6, 6, 31, 20, 15]");
    assert_text(argument_of(&fixture, 0), "[6, 6, 31, 20, 15]");
    assert_text(call(&fixture, "([5, 5, 5], [2, 3, 0], 0)"), "!zero-division");
    assert_text(argument_of(&fixture, 0), "[6, 6, 5, 30, 20]");
    assert_text(state_of(&fixture, 2), "2");
    assert_int_equal(fixture.record->device_calls, 2);
    finish(&fixture);
}

static void an_item_that_overflows_is_written_once(void **state)
{
    Fixture fixture = start(state, share, true);
    assert_text(call(&fixture, "([1], [1], 0)"), "[2, 60]");
    assert_text(call(&fixture, "([1, 0x7fffffffffffffff], [1, 2], 0)"),
                "[2, 9223372036854775808, 60, 30]");
    assert_int_equal(fixture.record->hand_backs[OL_REASON_OVERFLOW], 1);
    finish(&fixture);
}

static void a_run_that_holds_lists_ends_for_a_waiting_host(void **state)
{
    Fixture fixture = start(state,
                            "olb 1\nfunction f(counts, i)\nhead:\ncheckpoint\n"
                            "i = add i, 1\nset_item counts, 0, i\njump head\n",
                            false);
    assert_text(call(&fixture, "([0], 0)"), "!interrupt");
    assert_int_equal(fixture.polls, 0);
    OlValue count = ol_list_get(fixture.arguments.tuple->items[0].list, 0);
    assert_true(count.word > 0);
    assert_int_equal(count.word, fixture.state.tuple->items[1].word);
    finish(&fixture);
}

static OlDevice device;

static int choose_device(void **state)
{
    *state = &device;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_overflow_resumes_in_a_wider_version),
        cmocka_unit_test(a_decline_leaves_the_state_of_the_last_checkpoint),
        cmocka_unit_test(a_poll_sees_whole_iterations_and_can_stop_the_run),
        cmocka_unit_test(each_kind_and_width_of_argument_gets_a_version),
        cmocka_unit_test(a_variable_may_change_its_kind_in_a_loop),
        cmocka_unit_test(recursion_stops_short_of_the_hosts_limit),
        cmocka_unit_test(what_cannot_be_offloaded_has_a_reason_and_a_line),
        cmocka_unit_test(a_region_that_keeps_declining_is_dropped),
        cmocka_unit_test(a_value_that_keeps_growing_becomes_big),
        cmocka_unit_test(lists_show_the_writes_up_to_the_last_checkpoint),
        cmocka_unit_test(an_item_that_overflows_is_written_once),
        cmocka_unit_test(a_run_that_holds_lists_ends_for_a_waiting_host),
    };
    int failures = 0;
    for (device = 0; device < OL_DEVICE_HOST; device++)
        failures +=
            cmocka_run_group_tests_name(ol_device_names[device], tests, choose_device, NULL);
    return failures;
}

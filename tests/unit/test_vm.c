/* The VM's control flow, limits and observations. test_arithmetic.c has the operations' values. */
#include "host/list.h"
#include "host/vm.h"
#include "support/texts.h"

#include <string.h>

static const OlVm roomy = {.fuel = 1000000, .depth_limit = 100};

static char *call_text(OlVm *vm, const OlValue *arguments)
{
    OlVmOutcome outcome = ol_vm_call(vm, 0, arguments);
    char *text = answer_text(outcome.reason, outcome.result);
    ol_value_release(outcome.result);
    return text;
}

/* Runs `main(a, b)` with this code, whose lines end in `;`. */
static char *run_with(OlVm *vm, const char *code, OlValue a, OlValue b)
{
    char text[512];
    snprintf(text, sizeof text, "olb 1;global g;function main(a, b);%s", code);
    for (char *end = strchr(text, ';'); end; end = strchr(end, ';'))
        *end = '\n';
    OlModule *module = module_from(text);
    vm->module = module;
    char *answer = call_text(vm, (OlValue[]){a, b});
    ol_module_free(module);
    return answer;
}

static char *run(OlVm vm, const char *code)
{
    return run_with(&vm, code, (OlValue){.type = OL_VALUE_UNBOUND},
                    (OlValue){.type = OL_VALUE_FOREIGN});
}

static void small_programs(void **)
{
    static const char *const cases[][2] = {
        {"return a", "!unbound"},
        {"t = tuple 1, b; return t", "!value"},
        {"a = 1; a = unbind; branch a, x, x; x:; return 0", "!unbound"},
        {"b = 5; leave b", "5"},
        {"fail raise", "!raise"},
        {"print 1; return 0", "!statement"},
        {"expect (1, 2), 2; return 0", "0"},
        {"expect (1, 2), 3; return 0", "!index"},
        {"expect 7, 1; return 0", "!type"},
        {"branch (), x, y; x:; return 1; y:; return 2", "2"},
        {"branch nan, x, y; x:; return 1; y:; return 2", "1"},
        {"x:; jump x", "!out-of-fuel"},
        {"r = call main(1, 2); return r", "!recursion"},
        {"t = (); x:; t = tuple t, t; jump x", "!too-large"},
        {"r = shl 1, 1000000000000; return r", "!too-wide"},
        {"r = shl 1, 0x10000000000000000; return r", "!too-wide"},
        {"r = pow 7, 1000000000; return r", "!too-wide"},
        {"r = pow 7, 100000000; return r", "!out-of-fuel"},
        {"r = mul (0,), 1000000000000; return r", "!too-large"},
        {"r = in nan, (1, nan); return r", "!identity"},
        {"r = eq (nan,), (nan,); return r", "!identity"},
        {"r = lt (1, nan), (2, nan); return r", "True"},
        {"r = is None, None; return r", "True"},
        {"r = is True, 1; return r", "False"},
        {"r = is 1, 2; return r", "False"},
        {"r = is (), (); return r", "True"},
        {"r = is 1000, 1000; return r", "!identity"},
        {"r = is nan, nan; return r", "!identity"},
        {"r = is (1,), (1,); return r", "!identity"},
    };
    for (size_t i = 0; i < OL_COUNT(cases); i++)
        assert_text(run(roomy, cases[i][0]), cases[i][1]);
}

static void lists(void **)
{
    static const char *const cases[][2] = {
        {"a = list; append a, 1; append a, 2.5; append a, (True,); return a", "[1, 2.5, (True,)]"},
        {"a = list 1, 2, 3; b = move a; set_item b, -3, None; return a", "[None, 2, 3]"},
        {"a = list 1, 2; x = pop a; n = len a; y = item a, False; t = tuple x, n, y; return t",
         "(2, 1, 1)"},
        {"a = list True, False; a = repeat a, 3; return a",
         "[True, False, True, False, True, False]"},
        {"a = list; b = list a; b = repeat b, 2; append a, 7; return b", "[[7], [7]]"},
        {"a = list 1; a = repeat a, -1; return a", "[]"},
        {"a = list 1; b = repeat a, True; r = is a, b; return r", "False"},
        {"a = list; t = tuple a; b = item t, 0; r = is a, b; return r", "True"},
        {"a = list; b = list 0; a = not a; b = bool b; t = tuple a, b; return t", "(True, True)"},
        {"a = list 1, 2; expect a, 2; expect a, 3; return 0", "!index"},
        {"a = list; x = pop a; return x", "!index"},
        {"a = list 1; set_item a, 1, 0; return a", "!index"},
        {"a = list 1; x = item a, -2; return x", "!index"},
        {"a = list 1; x = item a, 0.0; return x", "!type"},
        {"a = list 1; a = repeat a, 2.0; return a", "!type"},
        {"set_item (1,), 0, 0; return 0", "!type"},
        {"append 1, 0; return 0", "!type"},
        {"a = list 1; a = add a, a; return a", "!expression"},
        {"a = list 1; a = mul 2, a; return a", "!expression"},
        {"a = list 1; a = in 1, a; return a", "!expression"},
        {"a = list 1; t = tuple a; a = eq t, t; return a", "!expression"},
        {"a = list 1; a = repeat a, 1000000000000; return a", "!out-of-fuel"},
        {"a = list 1, 2, 3; a = repeat a, 0x7fffffffffffffff; return a", "!memory"},
        {"a = list; append a, a; return a", "!too-large"},
        {"a = list 0; t = tuple a; b = list t; set_item a, 0, b; return a", "!too-large"},
        {"a = list; x:; a = list a, a; jump x", "!too-large"},
        {"a = list; r = move a; x:; b = list; append a, b; a = move b; jump x", "!too-large"},
    };
    for (size_t i = 0; i < OL_COUNT(cases); i++)
        assert_text(run(roomy, cases[i][0]), cases[i][1]);
}

static void writes_to_lists_can_be_undone(void **)
{
    static const char writes[] = "x = item b, 0; append x, 3; set_item b, 0, 1; x = pop b;"
                                 "set_item a, 0, 9; x = pop a; x = pop a; append a, True;"
                                 "append a, b; set_item a, 0, 0x10000000000000000";
    static const char before[] = "([1, 2], [[], 0.5])",
                      after[] = "([18446744073709551616, [1]], [1])";
    static const struct {
        OlUndo undo;
        const char *ending, *left;
    } cases[] = {{OL_UNDO_NEVER, "fail raise", after},
                 {OL_UNDO_IF_STOPPED, "return 0", after},
                 {OL_UNDO_IF_STOPPED, "fail raise", before},
                 {OL_UNDO_ALWAYS, "return 0", before}};
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        char code[256];
        snprintf(code, sizeof code, "%s; %s", writes, cases[i].ending);
        OlValue both = value_from(before), *lists = both.tuple->items;
        free(run_with(&(OlVm){.fuel = 99, .undo = cases[i].undo}, code, lists[0], lists[1]));
        assert_text(answer_text(OL_REASON_NONE, both), cases[i].left);
        bool undone = cases[i].left == before;
        assert_int_equal(lists[0].list->changed, !undone);
        assert_int_equal(lists[0].list->packing, undone ? OL_VALUE_WORD : OL_VALUE_TUPLE);
        assert_int_equal(lists[1].list->references, undone ? 1 : 2);
        ol_value_release(both);
    }
}

static void a_hosts_tuple_keeps_its_identity(void **)
{
    static const char *const cases[][2] = {
        {"t = add a, ()", "True"},
        {"t = add (), a", "True"},
        {"t = mul 1, a", "True"},
        {"t = slice a, None, 9, None", "True"},
        {"t = tuple a; t = item t, -1", "True"},
        {"t = tuple 1, 2", "False"},
        {"t = move b", "False"},
    };
    OlValue a = value_from("(1, 2)"), b = value_from("(1, 2)");
    a.tuple->identity = 7;
    b.tuple->identity = 8;
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        char code[128];
        snprintf(code, sizeof code, "%s; r = is t, a; return r", cases[i][0]);
        assert_text(run_with(&(OlVm){.fuel = 99}, code, a, b), cases[i][1]);
    }
    assert_int_equal(a.tuple->references, 1);
    ol_value_release(a);
    ol_value_release(b);
}

static void limits_are_exact(void **)
{
    assert_text(run((OlVm){.fuel = 2}, "return 1"), "1");
    assert_text(run((OlVm){.fuel = 1}, "return 1"), "!out-of-fuel");
    const OlVm narrow = {.fuel = 99, .bit_limit = 100};
    assert_text(run(narrow, "r = pow 2, 99; r = bit_length r; return r"), "100");
    assert_text(run(narrow, "r = pow 2, 100; return r"), "!too-wide");
    assert_text(run(narrow, "r = shl 1, 99; r = add r, r; return r"), "!too-wide");
}

static void comparing_shared_tuples_spends_fuel(void **)
{
    assert_text(run(roomy, "t = 0; n = 15; x:; t = tuple t; t = mul t, 100; n = sub n, 1;"
                           "branch n, x, y; y:; r = eq t, t; return r"),
                "!out-of-fuel");
}

static const char countdown[] = "olb 1\n"
                                "function sum(n)\n"
                                "    checkpoint\n"
                                "    branch n, more, done\n"
                                "more:\n"
                                "    less = sub n, 1\n"
                                "    rest = call sum(less)\n"
                                "    n = add n, rest\n"
                                "done:\n"
                                "    return n\n";

static void calls_nest_up_to_the_limit(void **)
{
    OlModule *module = module_from(countdown);
    OlVm vm = {module, .fuel = INT64_MAX, .depth_limit = 200000};
    assert_text(call_text(&vm, (OlValue[]){ol_value_word(200000)}), "20000100000");
    assert_int_equal(vm.checkpoints, 1);
    OlVmOutcome outcome = ol_vm_call(&vm, 0, (OlValue[]){ol_value_word(200001)});
    assert_int_equal(outcome.reason, OL_REASON_RECURSION);
    assert_int_equal(module->functions.items[outcome.function]->code.items[outcome.at].line, 7);
    ol_module_free(module);
}

static bool answer_for_three(OlVm *vm, uint32_t function, const OlValue *arguments,
                             uint32_t depth_left, OlValue *result)
{
    assert_int_equal(function, 0);
    *(uint32_t *)vm->context = depth_left;
    *result = ol_value_word(1000);
    return arguments[0].word == 3;
}

static void calls_can_be_intercepted(void **)
{
    OlModule *module = module_from(countdown);
    uint32_t depth_left = 0;
    OlVm vm = {module, .fuel = 999, .depth_limit = 10, .intercept = answer_for_three,
               .context = &depth_left};
    assert_text(call_text(&vm, (OlValue[]){ol_value_word(5)}), "1009");
    assert_int_equal(depth_left, 8);
    assert_text(call_text(&vm, (OlValue[]){ol_value_word(3)}), "6");
    ol_module_free(module);
}

static void widths_are_observed(void **)
{
    OlObserved registers[5] = {0};
    OlValue global = value_from("(1.5, (-0x10000000000000000, 3))");
    OlVm vm = {.globals = &global, .fuel = 99, .observed = (OlObserved *[]){registers}};
    assert_text(run_with(&vm, "c = global g; d = mul a, a; e = lt a, d; return e",
                         ol_value_word(-256), ol_value_float(2)),
                "True");
    const OlObserved expected[] = {
        {true, true, 8}, {false, false, 0}, {true, true, 64}, {true, false, 17}, {true, false, 1}};
    for (size_t i = 0; i < OL_COUNT(expected); i++) {
        assert_int_equal(registers[i].seen, expected[i].seen);
        assert_int_equal(registers[i].negative, expected[i].negative);
        assert_int_equal(registers[i].bits, expected[i].bits);
    }
    ol_value_release(global);
}

static void print_writes_as_python_does(void **)
{
    char output[64] = "";
    OlVm vm = {.fuel = 99, .output = fmemopen(output, sizeof output, "w")};
    assert_text(run(vm, "print 1, (2.0,), None; print; return 0"), "0");
    fclose(vm.output);
    assert_string_equal(output, "1 (2.0,) None\n\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_programs),
        cmocka_unit_test(lists),
        cmocka_unit_test(writes_to_lists_can_be_undone),
        cmocka_unit_test(a_hosts_tuple_keeps_its_identity),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(comparing_shared_tuples_spends_fuel),
        cmocka_unit_test(calls_nest_up_to_the_limit),
        cmocka_unit_test(calls_can_be_intercepted),
        cmocka_unit_test(widths_are_observed),
        cmocka_unit_test(print_writes_as_python_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

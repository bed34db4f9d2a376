/* Faults put into compiled code: `diff` must find them, and `--check all` must make them harmless.
 */
#include "difftest/dice.h"
#include "difftest/subject.h"
#include "difftest/values.h"
#include "support/faults.h"
#include "support/texts.h"

#include <string.h>
#include <sys/resource.h>

enum { SEEDS = 11, CASES = 400, CHECKED_CALLS = 12, FUEL = 20000, MOST_MEMORY = 2000000000 };

static const char source[] = "olb 1\n"
                             "function polynomial(a, b, c)\n"
                             "    p = mul a, b\n    s = add p, c\n    d = sub s, a\n"
                             "    e = add b, c\n    r = tuple d, e\n    return r\n"
                             "function powers(x, y, m)\n"
                             "    n = 5\n"
                             "next:\n"
                             "    p = mul x, y\n    q = mod p, m\n    x = add q, y\n"
                             "    y = sub y, x\n    n = sub n, 1\n    branch n, next, done\n"
                             "done:\n"
                             "    r = tuple x, y\n    return r\n"
                             "function mix(a, b)\n"
                             "    s = shl a, 13\n    x = xor s, b\n    t = shr x, 7\n"
                             "    u = sub t, a\n    v = add u, b\n    w = mul v, 3\n    return w\n"
                             "function running_sums(v, k)\n"
                             "    i = 1\n    n = len v\n"
                             "next:\n"
                             "    more = lt i, n\n    branch more, step, done\n"
                             "step:\n"
                             "    a = item v, i\n    k = add k, a\n    d = sub k, i\n"
                             "    set_item v, i, d\n    i = add i, 1\n    jump next\n"
                             "done:\n"
                             "    return k\n";

static const struct {
    const char *name, *example;
} functions[] = {{"polynomial", "(1, 2, 3)"},
                 {"powers", "(1, 2, 3)"},
                 {"mix", "(1, 2)"},
                 {"running_sums", "([1, 2], 3)"}};

/* The report is the caller's to free. */
static OlDiffStage diff(unsigned function, Fault *fault, bool shrinks, char **report)
{
    OlTamper tamper = tamper_with(fault);
    OlDiffOptions options = {.seed = fault->seed,
                             .cases = CASES,
                             .fuel = FUEL,
                             .threads = 1,
                             .source = source,
                             .names = (const char *[]){functions[function].name, NULL},
                             .inputs = (const char *[]){functions[function].example, NULL},
                             .leaves_unshrunk = !shrinks,
                             .tamper = &tamper};
    size_t length;
    FILE *out = open_memstream(report, &length);
    OlDiffResult result;
    OlError error;
    if (!ol_diff(out, &options, &result, &error))
        fail_msg("%s", error.message);
    fclose(out);
    return result.failed;
}

static void diff_finds_nearly_every_fault(void **)
{
    unsigned injected = 0, found = 0;
    for (FaultKind kind = 0; kind < FAULT_KINDS; kind++) {
        for (unsigned number = 0; number < SEEDS * OL_COUNT(functions); number++) {
            Fault fault = {kind, number, 0};
            char *report;
            bool is_found = diff(number % OL_COUNT(functions), &fault, false, &report);
            free(report);
            if (fault.strikes && !is_found)
                print_message("missed: %s %u\n", fault_names[kind], number);
            injected += fault.strikes > 0;
            found += is_found;
        }
    }
    print_message("found %u of %u faults\n", found, injected);
    assert_true(injected >= 200);
    assert_true(100 * found >= 95 * injected);
}

typedef struct {
    Fault fault;
    unsigned mismatches;
} Checked;

static void call_with_fault(OlArena *arena, void *context)
{
    Checked *checked = context;
    unsigned index = checked->fault.seed % OL_COUNT(functions);
    OlTamper tamper = tamper_with(&checked->fault);
    const OlDiffSubject *subject = ol_subject_open(arena, NULL, source, functions[index].name);
    OlUnit *unit = ol_subject_unit(
        arena, subject, (OlOptions){.eager = true, .check = OL_CHECK_ALL, .tamper = &tamper});
    OlDice dice = ol_dice(arena, checked->fault.seed, checked->fault.kind);
    OlReason reason = OL_REASON_NONE;
    for (uint32_t i = 0; i < CHECKED_CALLS; i++) {
        OlValue input = ol_dice_input(&dice, ol_kept_literal(arena, functions[index].example), i);
        assert_string_equal(ol_call_on_unit(arena, subject, input, FUEL, unit, &reason).text,
                            ol_call_on_vm(arena, subject, input, FUEL).text);
    }
    checked->mismatches += reason == OL_REASON_MISMATCH;
}

static void no_fault_changes_a_checked_answer(void **)
{
    Checked checked = {0};
    for (FaultKind kind = 0; kind < FAULT_KINDS; kind++) {
        for (unsigned number = 0; number < SEEDS * OL_COUNT(functions); number++) {
            OlArena arena = {0};
            OlError error;
            checked.fault = (Fault){kind, number, 0};
            assert_true(ol_arena_run(&arena, call_with_fault, &checked, &error));
            ol_arena_free(&arena);
        }
    }
    print_message("%u faults showed, and were retired\n", checked.mismatches);
    assert_true(checked.mismatches >= 50);
}

static void call_until_retired(OlArena *arena, void *message)
{
    OlTamper tamper = tamper_with(&(Fault){CHANGED_INSTRUCTION, 1, 0});
    const OlDiffSubject *subject = ol_subject_open(arena, NULL, source, "running_sums");
    OlRuntime *runtime = ol_runtime_new((OlOptions){.eager = true, .tamper = &tamper});
    OlUnit *unit = ol_unit_new(ol_record_new(runtime, "sums", "sums.olb", 4, false),
                               subject->module, subject->function);
    OlValue input = ol_kept_literal(arena, "([5, 6, 7], 0x123456789abcdef012345)");
    for (int i = 0; i < 2; i++) {
        OlReason reason;
        assert_string_equal(ol_call_on_unit(arena, subject, input, FUEL, unit, &reason).text,
                            ol_call_on_vm(arena, subject, input, FUEL).text);
        assert_int_equal(reason, OL_REASON_MISMATCH);
    }
    OlText *text = ol_text_open(arena);
    ol_runtime_write_mismatches(runtime, text->file, (const char *[]){"my sums.olb", NULL});
    ol_unit_free(unit);
    ol_runtime_free(runtime);
    *(const char **)message = ol_text_close(arena, text);
}

static void sampling_finds_a_fault_in_the_first_run_and_says_so_once(void **)
{
    OlArena arena = {0};
    OlError error;
    const char *message;
    assert_true(ol_arena_run(&arena, call_until_retired, &message, &error));
    assert_ptr_equal(strstr(message, "offlane: mismatch in sums (sums.olb:4)"), message);
    assert_null(strstr(message + 1, "offlane: "));
    assert_non_null(strstr(message, "inputs:    v=[5, 6, 7], k="));
    assert_non_null(strstr(message, "\n  device: "));
    assert_non_null(strstr(message, "\n  reference: "));
    assert_non_null(strstr(message, "reproduce: offlane run --check all --eager 'my sums.olb'"));
    ol_arena_free(&arena);
}

static void a_report_names_the_stage_the_cell_and_a_small_input(void **)
{
    char *report;
    assert_int_equal(diff(0, &(Fault){DROPPED_OVERFLOW_CHECK, 1, 0}, true, &report),
                     OL_DIFF_LANES_64);
    assert_non_null(strstr(report, "mismatch in polynomial: lanes-64 disagrees with reference"));
    assert_non_null(strstr(report, "reference: overflow at line"));
    assert_non_null(strstr(report, ", at line "));
    assert_non_null(strstr(report, "reproduce: offlane diff --fuel 20000 --input '("));
    assert_true(strlen(report) < 700);
    free(report);
}

static void a_random_program_shrinks_to_a_few_lines(void **)
{
    OlTamper tamper = tamper_with(&(Fault){DROPPED_CARRY, 1, 0});
    char *report;
    size_t length;
    FILE *out = open_memstream(&report, &length);
    OlDiffResult result;
    OlError error;
    assert_true(ol_diff(out, &(OlDiffOptions){.threads = 1, .tamper = &tamper}, &result, &error));
    fclose(out);
    assert_int_equal(result.failed, OL_DIFF_SIM);
    unsigned lines = 0;
    for (const char *at = strstr(report, "function f("); at && *at; at++)
        lines += *at == '\n';
    assert_in_range(lines, 3, 16);
    free(report);
}

int main(void)
{
    /* Faulty code may write all over its heap, and this keeps that small. */
    setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_MEMORY, MOST_MEMORY});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diff_finds_nearly_every_fault),
        cmocka_unit_test(no_fault_changes_a_checked_answer),
        cmocka_unit_test(sampling_finds_a_fault_in_the_first_run_and_says_so_once),
        cmocka_unit_test(a_report_names_the_stage_the_cell_and_a_small_input),
        cmocka_unit_test(a_random_program_shrinks_to_a_few_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

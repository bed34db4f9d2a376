/* The bytecode's builder, verifier and text form. */
#include "host/builder.h"
#include "support/texts.h"

#include <string.h>

static char *printed(OlModule *module)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    assert_true(ol_module_print(out, module));
    fclose(out);
    ol_module_free(module);
    return text;
}

static const char every_form[] = "olb 1\n"
                                 "global LIMIT\n"
                                 "global %1 \"a \\22b\\22\"\n"
                                 "\n"
                                 "function main(n, größe) from \"dir/m.py\" 3\n"
                                 "  line 4\n"
                                 "    %2 = const (1, (-2.5e-07, None), 18446744073709551616)\n"
                                 "L1:\n"
                                 "    function = global %1\n"
                                 "    expect %2, 3\n"
                                 "  line 9\n"
                                 "    n = call %1(n)\n"
                                 "    line = tuple\n"
                                 "    print n, line\n"
                                 "    branch n, L1, L7\n"
                                 "L7:\n"
                                 "    fail zero-division\n"
                                 "\n"
                                 "function %1 \"main\"(add)\n"
                                 "L0:\n"
                                 "    add = powmod add, add, add\n"
                                 "    jump L0\n";

static void text_prints_as_it_was_parsed(void **)
{
    assert_text(printed(module_from(every_form)), every_form);
}

static void short_forms_and_loose_layout_are_read(void **)
{
    assert_text(printed(module_from("\xEF\xBB\xBF# note\r\nolb\t1\r\n\r\nfunction f ( )\r\n"
                                    "\tx=0xff # note\r\n\tx = sub -1,x\r\n\treturn x")),
                "olb 1\n\nfunction f()\n    x = const 255\n    %1 = const -1\n"
                "    x = sub %1, x\n    return x\n");
}

static void awkward_names_parse_back(void **)
{
    static const char *const names[] = {"inf", "x", "x", ".0", "a b", ""};
    OlBuilder *builder = ol_builder_new();
    ol_build_in(builder, ol_build_function(builder, "<loop>", "", 1));
    for (size_t i = 0; i < OL_COUNT(names); i++)
        ol_build_parameter(builder, names[i]);
    ol_build_unary(builder, OL_OP_RETURN, OL_NONE, ol_build_register(builder, "unset"));
    OlError error;
    char *text = printed(ol_builder_finish(builder, &error));
    assert_string_equal(text, "olb 1\n\nfunction %0 \"<loop>\"(%0, x, %2, %3, %4, %5)\n"
                              "    unset = unbind\n    return unset\n");
    assert_text(printed(module_from(text)), text);
    free(text);
}

static void assert_error(const OlError *error, const char *expected)
{
    char actual[300];
    snprintf(actual, sizeof actual, "%u:%u: %s", error->line, error->column, error->message);
    assert_string_equal(actual, expected);
}

#define MAIN "olb 1\nfunction main(a)\n"

static void faults_have_a_place_and_a_cause(void **)
{
    static const char *const cases[][2] = {
        {"", "1:1: not bytecode text, which starts with 'olb 1'"},
        {"olb 2", "1:5: this is version 2, and only version 1 can be read"},
        {"olb 1\nreturn 1", "2:1: expected 'function' or 'global'"},
        {"olb 1\nfunction f(a, a)", "2:15: 'a' is declared twice"},
        {"olb 1\nfunction f(a", "2:13: expected ','"},
        {MAIN "return a\nfunction main()", "4:10: 'main' is declared twice"},
        {MAIN "a = 1", "2:10: 'main' runs off its end"},
        {MAIN "return a\nend:", "2:10: 'main' runs off its end"},
        {MAIN "é = plus a, a", "3:5: there is no operation 'plus'"},
        {MAIN "a = add a", "3:10: 'add' takes 2 operands"},
        {MAIN "a = neg a, a", "3:10: expected the end of the line"},
        {MAIN "add a, a", "3:1: 'add' needs a register for its result"},
        {MAIN "a = return a", "3:5: 'return' has no result"},
        {MAIN "return b", "3:8: the register 'b' is never assigned"},
        {MAIN "jump out", "3:6: the label 'out' is never placed"},
        {MAIN "x:\nx:", "4:1: the label 'x' is placed twice"},
        {MAIN "a = call f(a)", "3:10: there is no function 'f'"},
        {MAIN "a = call main()", "3:15: 'main' takes 1 argument, not 0"},
        {MAIN "a = global g", "3:12: there is no global 'g'"},
        {MAIN "fail none", "3:6: expected a reason, such as 'raise'"},
        {MAIN "return 12x", "3:8: expected a number, True, False, None, a tuple or a list"},
        {MAIN "return (1, [2])", "3:8: a constant cannot hold a list: make one with 'list'"},
        {MAIN "return (1, 2", "3:13: expected ')'"},
        {MAIN "return (((((((((((((((((1", "3:24: tuples nest more than 16 deep"},
    };
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        OlError error;
        assert_null(ol_module_parse(cases[i][0], strlen(cases[i][0]), &error));
        assert_error(&error, cases[i][1]);
    }
}

static void damaged_text_is_refused_with_a_line_or_read(void **)
{
    size_t refused = 0;
    for (size_t at = 0; at < sizeof every_form - 1; at++) {
        for (size_t i = 0; i < 6; i++) {
            char text[sizeof every_form];
            memcpy(text, every_form, sizeof text);
            text[at] = "\0\n(%\"9"[i];
            OlError error;
            OlModule *module = ol_module_parse(text, i ? sizeof text - 1 : at + 1, &error);
            assert_true(module || (error.line && error.column));
            refused += !module;
            ol_module_free(module);
        }
    }
    assert_true(refused > sizeof every_form);
}

static void literals_are_read(void **)
{
    static const char *const cases[][2] = {
        {"+5", "5"},
        {" ( 5 ) ", "5"},
        {"(1,2,)", "(1, 2)"},
        {"-0X1e", "-30"},
        {".5", "0.5"},
        {"1.", "1.0"},
        {"1E+3", "1000.0"},
        {"-0.0", "-0.0"},
        {"1e999", "inf"},
        {"((),)", "((),)"},
        {"[ [],(1,), 2, ]", "[[], (1,), 2]"},
    };
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        OlValue value = value_from(cases[i][0]);
        assert_text(answer_text(OL_REASON_NONE, value), cases[i][1]);
        ol_value_release(value);
    }
    static const char *const refused[] = {"", "x", "1 2", "1,5", "1e", "0x", "--1", "(,)", "0x1p3"};
    for (size_t i = 0; i < OL_COUNT(refused); i++)
        assert_false(ol_value_parse(refused[i], &(OlValue){0}, &(OlError){0}));
}

static OlBuilder *builder_in_a_function(void)
{
    OlBuilder *builder = ol_builder_new();
    ol_build_in(builder, ol_build_function(builder, "f", "f.py", 7));
    ol_build_register(builder, "x");
    return builder;
}

static void assert_refused(OlBuilder *builder, const char *expected)
{
    OlError error;
    ol_build_fail(builder, OL_REASON_RAISE);
    assert_null(ol_builder_finish(builder, &error));
    assert_error(&error, expected);
}

static void the_verifier_checks_each_field(void **)
{
    static const uint32_t operands[] = {0, 1};
    static const struct {
        OlInstruction instruction;
        const char *fault;
    } cases[] = {
        {{OL_OP_UNBIND, .result = 1}, "no such result register"},
        {{OL_OP_NEG, .operand_count = 0}, "the wrong number of operands"},
        {{OL_OP_ADD, .operand_count = 2, .operands = operands}, "no such operand register"},
        {{OL_OP_CONST, .immediates = {0}}, "no such constant"},
        {{OL_OP_GLOBAL, .immediates = {0}}, "no such global"},
        {{OL_OP_CALL, .immediates = {1}}, "no such function"},
        {{OL_OP_CALL, .operand_count = 1, .operands = operands},
         "the arguments do not match the callee's parameters"},
        {{OL_OP_FAIL, .immediates = {OL_REASON_COUNT}}, "no such reason"},
    };
    for (size_t i = 0; i < OL_COUNT(cases); i++) {
        char expected[128];
        snprintf(expected, sizeof expected, "7:0: f, instruction 0: %s", cases[i].fault);
        OlBuilder *builder = builder_in_a_function();
        ol_build(builder, cases[i].instruction);
        assert_refused(builder, expected);
    }
}

static void the_builder_keeps_the_first_misuse(void **)
{
    assert_refused(ol_builder_new(), "0:0: no function is chosen");

    OlBuilder *builder = builder_in_a_function();
    ol_build_parameter(builder, "late");
    ol_build_place(builder, 5);
    assert_refused(builder, "0:0: a parameter comes after another register");

    builder = builder_in_a_function();
    ol_build_jump(builder, ol_build_label(builder));
    assert_refused(builder, "0:0: a jump to a label that is not placed in its function");

    builder = builder_in_a_function();
    ol_build_function(builder, "empty", "f.py", 9);
    assert_refused(builder, "9:0: empty runs off its end");

    builder = builder_in_a_function();
    for (int i = 0; i < OL_MAX_REGISTERS; i++)
        ol_build_register(builder, NULL);
    assert_refused(builder, "0:0: f has more than 65536 registers or 1048576 instructions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_prints_as_it_was_parsed),
        cmocka_unit_test(short_forms_and_loose_layout_are_read),
        cmocka_unit_test(awkward_names_parse_back),
        cmocka_unit_test(faults_have_a_place_and_a_cause),
        cmocka_unit_test(damaged_text_is_refused_with_a_line_or_read),
        cmocka_unit_test(literals_are_read),
        cmocka_unit_test(the_verifier_checks_each_field),
        cmocka_unit_test(the_builder_keeps_the_first_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

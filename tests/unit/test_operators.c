/* Every bytecode operator on every kind of operand, lowered and evaluated, against the exact VM. */
#include "offload/record.h"

#include "host/vm.h"
#include "support/texts.h"

#include <string.h>

#define ZEROS "000000000000000000000000000000000000000000000000000000000000"

static const char *const samples[] = {
    "None",
    "True",
    "False",
    "0",
    "1",
    "-1",
    "3",
    "-70",
    "0x7fffffffffffffff",
    "-0x8000000000000000",
    "0xffffffffffffffff",
    "-0x1234567890abcdef1234567890abcdef12345",
    "0.0",
    "-2.5",
    "3.0",
    "1e300",
    "nan",
    "-0x1" ZEROS ZEROS ZEROS ZEROS ZEROS "7",
    "()",
    "(1, 2.0, 3)",
    "(1, 2)",
    "(1, (None, True))",
};

enum { MOST_BITS = 100000 };

/* How the operands reach the operator. */
typedef enum { AS_PARAMETERS, AS_CONSTANTS, AS_UNIONS, WAY_COUNT } Way;

/* What a region may leave to the host although the VM has an answer. */
static bool may_hand_back(OlOp op, Way way, OlReason reason, const OlValue *operands)
{
    switch (reason) {
    case OL_REASON_NEGATIVE_POWER:
        return op == OL_OP_POW && way != AS_CONSTANTS;
    case OL_REASON_KIND_CONFLICT: /* the result's length is not known */
        return op == OL_OP_MIN || op == OL_OP_MAX ||
               ((op == OL_OP_MUL || op == OL_OP_SLICE) && way != AS_CONSTANTS);
    case OL_REASON_TYPE:
        return (op == OL_OP_INVERT && operands[0].type == OL_VALUE_BOOL) ||
               (op == OL_OP_POWMOD && operands[2].type == OL_VALUE_NONE);
    case OL_REASON_IDENTITY:
        return op == OL_OP_IS && operands[0].type == operands[1].type;
    case OL_REASON_TOO_LARGE:
        return op == OL_OP_MUL && way == AS_CONSTANTS;
    default:
        return false;
    }
}

static OlModule *module_for(OlOp op, Way way, const char *const *operands)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("olb 1\nfunction f(x0, x1, x2, x3, never)\n", out);
    if (way == AS_UNIONS)
        fputs("branch never, other, go\nother:\nx0 = 0.5\nx1 = 7\nx2 = None\njump go\ngo:\n", out);
    for (int i = 0; way == AS_CONSTANTS && i < ol_ops[op].operands; i++)
        fprintf(out, "x%d = %s\n", i, operands[i]);
    fprintf(out, "r = %s x0", ol_ops[op].name);
    for (int i = 1; i < ol_ops[op].operands; i++)
        fprintf(out, ", x%d", i);
    fputs("\nreturn r\n", out);
    fclose(out);
    OlModule *module = module_from(text);
    free(text);
    return module;
}

/* Gives whether the device answered. */
static bool check_case(OlRecord *record, OlOp op, Way way, const char *const *operands)
{
    OlValue arguments[5] = {[4] = ol_value_bool(false)};
    for (int i = 0; i < 4; i++)
        arguments[i] = value_from(operands[i]);
    OlModule *module = module_for(op, way, operands);
    OlVm vm = {.module = module, .fuel = INT64_MAX, .bit_limit = MOST_BITS};
    OlVmOutcome expected = ol_vm_call(&vm, 0, arguments);
    OlUnit *unit = ol_unit_new(record, module, 0);
    OlCall call = {.arguments = arguments, .depth_left = 100};
    OlReason reason =
        expected.reason == OL_REASON_TOO_WIDE ? expected.reason : ol_unit_call(unit, &call);

    /* The VM gives up at any NaN in a tuple, which is more than it must. */
    bool vm_gave_up = expected.reason == OL_REASON_IDENTITY && op != OL_OP_IS;
    bool agrees =
        reason ? expected.reason || may_hand_back(op, way, reason, arguments)
               : vm_gave_up || (!expected.reason && ol_value_same(call.result, expected.result));
    if (record->detail)
        fail_msg("%s", record->detail);
    if (!agrees || reason == OL_REASON_COMPILER)
        fail_msg("%s %s, %s, %s, %s (way %d) gave %s, not %s", ol_ops[op].name, operands[0],
                 operands[1], operands[2], operands[3], way, answer_text(reason, call.result),
                 answer_text(expected.reason, expected.result));
    ol_value_release(call.result);
    ol_value_release(expected.result);
    for (int i = 0; i < 4; i++)
        ol_value_release(arguments[i]);
    ol_unit_free(unit);
    ol_module_free(module);
    return reason == OL_REASON_NONE;
}

static void check_operator(OlRecord *record, OlOp op)
{
    enum { MOST_CASES = 1500 };
    static const char *const bounds[] = {"None", "0", "1", "-1", "2", "-2", "9", "-9"};
    size_t cases = 1, answered = 0;
    for (int i = 0; i < ol_ops[op].operands; i++)
        cases *= op == OL_OP_SLICE && i ? OL_COUNT(bounds) : OL_COUNT(samples);
    /* A stride that shares no factor with either list's length still varies every operand. */
    for (size_t index = 0; index<cases; index += cases> MOST_CASES ? 5 : 1) {
        const char *operands[4];
        for (size_t i = 0, rest = index; i < 4; i++) {
            bool is_bound = op == OL_OP_SLICE && i;
            size_t count = is_bound ? OL_COUNT(bounds) : OL_COUNT(samples);
            operands[i] = (is_bound ? bounds : samples)[rest % count];
            rest /= count;
        }
        for (Way way = 0; way < WAY_COUNT; way++)
            answered += check_case(record, op, way, operands);
    }
    assert_true(answered > 0);
}

static void operators_agree_with_the_vm(void **)
{
    OlRuntime *runtime = ol_runtime_new((OlOptions){.device = OL_DEVICE_CHECKED, .eager = true});
    OlRecord *record = ol_record_new(runtime, "f", "test", 1, false);
    for (OlOp op = 0; op < OL_OP_COUNT; op++) {
        if (ol_ops[op].writes && ol_ops[op].operands > 0 && op < OL_OP_LIST)
            check_operator(record, op);
    }
    assert_int_equal(runtime->mismatches, 0);
    ol_runtime_free(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(operators_agree_with_the_vm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

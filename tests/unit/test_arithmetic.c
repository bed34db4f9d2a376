/* The VM's operations and the evaluator's cells give CPython's answers, to the last digit. */
#include "host/builder.h"
#include "host/vm.h"
#include "support/texts.h"

#include <string.h>

typedef char *Answerer(const char *name, OlValue operands, void *context);

static void check_against_cpython(const char *command, Answerer *answer, void *context)
{
    // NOLINTNEXTLINE(bugprone-command-processor): the command is our own
    FILE *answers = opened(popen(command, "r"));
    char *line = NULL;
    size_t capacity = 0, cases = 0, wrong = 0;
    for (; getline(&line, &capacity, answers) > 0; cases++) {
        char *rest = line;
        const char *name = strsep(&rest, "\t"), *operands = strsep(&rest, "\t");
        const char *expected = strsep(&rest, "\n");
        OlValue values = value_from(operands);
        char *actual = answer(name, values, context);
        bool right = *actual == '!' ? *expected == '!' && strstr(expected, actual + 1)
                                    : strcmp(actual, expected) == 0;
        if (!right && wrong++ < 20)
            print_error("%s%s gave %s, not %s\n", name, operands, actual, expected);
        free(actual);
        ol_value_release(values);
    }
    free(line);
    assert_int_equal(pclose(answers), 0);
    assert_true(cases > 10000);
    assert_int_equal(wrong, 0);
}

static char *answer_with_vm(const char *name, OlValue operands, void *module)
{
    OlVm vm = {.module = module, .fuel = INT64_MAX};
    OlVmOutcome outcome = ol_vm_call(&vm, ol_module_find(module, name), operands.tuple->items);
    char *text = answer_text(outcome.reason, outcome.result);
    ol_value_release(outcome.result);
    return text;
}

static void operations_agree(void **)
{
    static const uint32_t registers[] = {0, 1, 2, 3};
    OlBuilder *builder = ol_builder_new();
    for (OlOp op = 0; op < OL_OP_COUNT; op++) {
        if (!ol_ops[op].writes || ol_ops[op].operands < 1)
            continue;
        ol_build_in(builder, ol_build_function(builder, ol_ops[op].name, "", 1));
        for (int i = 0; i < ol_ops[op].operands; i++)
            ol_build_parameter(builder, NULL);
        ol_build(builder,
                 (OlInstruction){op, .operand_count = ol_ops[op].operands, .operands = registers});
        ol_build_unary(builder, OL_OP_RETURN, OL_NONE, 0);
    }
    OlError error;
    OlModule *module = ol_builder_finish(builder, &error);
    assert_non_null(module);
    check_against_cpython("${PYTHON:-python3} tests/support/cpython_answers.py ops", answer_with_vm,
                          module);
    ol_module_free(module);
}

typedef struct {
    OlArena arena;
    OlMemory memory;
    const OlRegion *regions[OL_CELL_COUNT];
} Cells;

static const char *widest(int type)
{
    return type == OL_TYPE_INT ? "i2176" : "float";
}

static const OlRegion *region_of_cell(OlArena *arena, const OlCellInfo *cell)
{
    char text[512];
    FILE *out = fmemopen(text, sizeof text, "w");
    int count = (int)strlen(cell->operands);
    for (int i = 0; i <= count; i++)
        fprintf(out, "port %d: %s\n", i, widest(i < count ? cell->operands[i] : (int)cell->result));
    fputs("function f0\nb0:\n", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "v%d: %s = input %d\n", i, widest(cell->operands[i]), i);
    fprintf(out, "v9: %s = %s %.*s\noutput %d v9\nreturn", widest(cell->result), cell->name,
            4 * count - 2, "v0, v1, v2", count);
    fclose(out);
    return region_from(arena, text);
}

static char *answer_with_evaluator(const char *name, OlValue operands, void *context)
{
    Cells *cells = context;
    OlCell cell = 0;
    while (strcmp(ol_cells[cell].name, name) != 0)
        assert_true(++cell < OL_CELL_COUNT);
    if (!cells->regions[cell])
        cells->regions[cell] = region_of_cell(&cells->arena, &ol_cells[cell]);
    return evaluate_text(cells->regions[cell], &(OlRun){.memory = &cells->memory}, operands, NULL);
}

static void cells_agree(void **)
{
    Cells cells = {0};
    OlError error;
    assert_true(ol_memory_map(&cells.memory, &error));
    check_against_cpython("${PYTHON:-python3} tests/support/cpython_answers.py cells",
                          answer_with_evaluator, &cells);
    for (OlCell cell = 0; cell < OL_CELL_COUNT; cell++)
        assert_true(cells.regions[cell] || ol_cell_is_auxiliary(cell));
    ol_memory_unmap(&cells.memory);
    ol_arena_free(&cells.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_agree),
        cmocka_unit_test(cells_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every integer cell's lane routine at 8-bit words, on every operand of one word, signed and not.
 * A modular power's exponent takes only a few values unless OL_ROUTINE_CASES is set. */
#include "region/intervals.h"
#include "support/devices.h"
#include "support/texts.h"

#include <string.h>

enum { RESULT_PORT = OL_MAX_CELL_OPERANDS, RESULT_LIMBS = 5, EXPONENT_STRIDE = 85 };

typedef struct {
    OlCell cell;
    unsigned arity, signs; /* a bit for each signed operand */
    bool is_prepared;      /* it has a reciprocal of its divisor */
    OlMemory memory;
} Case;

static int least_of(const Case *c, unsigned operand)
{
    return c->signs >> operand & 1 ? INT8_MIN : 0;
}

static const OlRegion *region_of(OlArena *arena, const Case *c)
{
    OlOperand operands[OL_MAX_CELL_OPERANDS];
    const char *types[OL_MAX_CELL_OPERANDS];
    for (unsigned i = 0; i < OL_MAX_CELL_OPERANDS; i++) {
        operands[i] =
            (OlOperand){i, ol_range_of_words(arena, least_of(c, i), least_of(c, i) + UINT8_MAX)};
        types[i] = least_of(c, i) ? "i8" : "u8";
    }
    char result[256] = "float", text[1024];
    if (ol_cells[c->cell].result == OL_TYPE_INT) {
        const OlRange *range = ol_cell_range(
            arena, &(OlStep){OL_STEP_CELL, c->cell, .operand_count = c->arity, operands});
        gmp_snprintf(result, sizeof result, "[%Zd, %Zd]", range->low, range->high);
    }
    snprintf(text, sizeof text,
             "port 0: %s\nport 1: %s\nport 2: %s\nport 3: %s\nfunction f0 \"case\"\nb0:\n"
             "v0: %s = input 0\nv1: %s = input 1\nv2: %s = input 2\nv3: divisor = reciprocal v1\n"
             "v4: %s = %s %.*s%s\noutput 3 v4\nreturn\n",
             types[0], types[1], types[2], result, types[0], types[1], types[2], result,
             ol_cells[c->cell].name, 4 * c->arity - 2, "v0, v1, v2", c->is_prepared ? ", v3" : "");
    return region_from(arena, text);
}

static void compare(Case *c, const OlRegion *region, Device *device)
{
    uint64_t *ports = ol_memory_ports(&c->memory), expected[RESULT_LIMBS];
    OlStop stop = ol_region_evaluate(region, &(OlRun){.memory = &c->memory}, NULL);
    memcpy(expected, ports + RESULT_PORT, sizeof expected);
    for (unsigned i = 0; i < ol_slot_form(region->ports.items[RESULT_PORT].slot).limbs; i++)
        ports[RESULT_PORT + i] = ~expected[i];
    OlStop found = device_run(device, &c->memory);
    if (found.kind != stop.kind ||
        (stop.kind == OL_STOP_RETURNED ? memcmp(expected, ports + RESULT_PORT, sizeof expected) != 0
                                       : stop.kind != OL_STOP_DECLINED || found.code != stop.code))
        fail_msg("signs %u, operands %ld, %ld, %ld", c->signs, ports[0], ports[1], ports[2]);
}

static void each_operand(Case *c, const OlRegion *region, Device *device, unsigned operand)
{
    if (operand == c->arity)
        return compare(c, region, device);
    bool skips = c->cell == OL_CELL_POWMOD && operand == 1 && !getenv("OL_ROUTINE_CASES");
    for (int value = 0; value <= UINT8_MAX; value += skips ? EXPONENT_STRIDE : 1) {
        ol_memory_ports(&c->memory)[operand] = least_of(c, operand) + value;
        each_operand(c, region, device, operand + 1);
    }
}

static void check_case(OlArena *arena, void *context)
{
    OlError error;
    const OlRegion *region = region_of(arena, context);
    Device *device = device_for(arena, region, MODEL_8, &error);
    if (!device)
        ol_arena_raise(arena, &error);
    each_operand(context, region, device, 0);
}

static void test_cell(void **state)
{
    const OlCellInfo *info = *state;
    Case c = {.cell = info - ol_cells, .arity = strlen(info->operands)};
    unsigned ways = c.cell == OL_CELL_FLOORDIV || c.cell == OL_CELL_MOD ? 2 : 1;
    OlError error;
    assert_true(ol_memory_map(&c.memory, &error));
    for (unsigned number = 0; number < ways << c.arity; number++) {
        OlArena arena = {0};
        c.signs = number % (1 << c.arity);
        c.is_prepared = number >> c.arity;
        if (!ol_arena_run(&arena, check_case, &c, &error))
            fail_msg("%s", error.message);
        ol_arena_free(&arena);
    }
    ol_memory_unmap(&c.memory);
}

int main(void)
{
    struct CMUnitTest tests[OL_CELL_COUNT] = {0}, *test = tests;
    for (OlCell cell = 0; cell < OL_CELL_COUNT; cell++) {
        if (!ol_cell_is_auxiliary(cell) && !strchr(ol_cells[cell].operands, OL_TYPE_FLOAT))
            *test++ = (struct CMUnitTest){ol_cells[cell].name, test_cell,
                                          .initial_state = (void *)&ol_cells[cell]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}

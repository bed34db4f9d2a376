/* The interval rules, against the cells' reference meaning on every small range. */
#include "region/intervals.h"

#include "support/texts.h"

#include <string.h>

enum { REACH = 5 };

typedef struct {
    int low, high;
} Span;

static bool next_span(Span *span)
{
    if (++span->high > REACH)
        span->high = ++span->low;
    return span->low <= REACH;
}

static void check_spans(OlArena *arena, OlCell cell, Span a, Span b, OlScalar *scalars)
{
    uint32_t count = strlen(ol_cells[cell].operands);
    const OlRange *first = ol_range_of_words(arena, a.low, a.high);
    const OlRange *last = count == 1 ? first : ol_range_of_words(arena, b.low, b.high);
    OlOperand operands[] = {{0, first}, {1, last}, {1, last}};
    OlStep step = {
        .kind = OL_STEP_CELL, .cell = cell, .operand_count = count, .operands = operands};
    const OlRange *range = ol_cell_range(arena, &step);
    for (int x = a.low; x <= a.high; x++) {
        for (int y = b.low; y <= b.high; y++) {
            mpz_set_si(scalars[0].integer, x);
            mpz_set_si(scalars[1].integer, y);
            const OlScalar *given[] = {&scalars[0], &scalars[1], &scalars[1]};
            if (ol_cell_apply(cell, given, &scalars[2]))
                assert_int_not_equal(ol_cell_hazard(&step), OL_REASON_NONE);
            else if (!ol_range_holds(range, scalars[2].integer))
                fail_msg("%s %d %d is outside its range", ol_cells[cell].name, x, y);
            if (!ol_cell_compares_integers(cell))
                continue;
            const OlRange *left = first, *right = last;
            ol_comparison_narrow(arena, cell, mpz_sgn(scalars[2].integer), &left, &right);
            assert_true(ol_range_holds_word(left, x) && ol_range_holds_word(right, y));
        }
    }
}

static void check_cell(OlArena *arena, void *context)
{
    OlScalar scalars[3];
    for (int i = 0; i < 3; i++)
        mpz_init(scalars[i].integer);
    Span a = {-REACH, -REACH};
    do {
        Span b = {-REACH, -REACH};
        do
            check_spans(arena, *(OlCell *)context, a, b, scalars);
        while (next_span(&b));
    } while (next_span(&a));
    for (int i = 0; i < 3; i++)
        mpz_clear(scalars[i].integer);
}

static void every_result_is_within_its_range(void **)
{
    for (OlCell cell = 0; cell < OL_CELL_COUNT; cell++) {
        if (ol_cells[cell].result != OL_TYPE_INT ||
            strchr(ol_cells[cell].operands, OL_TYPE_FLOAT) || ol_cell_is_auxiliary(cell))
            continue;
        OlArena arena = {0};
        OlError error;
        assert_true(ol_arena_run(&arena, check_cell, &cell, &error));
        ol_arena_free(&arena);
    }
}

static void check_forms(OlArena *arena, void *)
{
    assert_int_equal(ol_range_bits(ol_range_of_words(arena, 0, 0)), 1);
    assert_int_equal(ol_range_bits(ol_range_of_words(arena, -128, 127)), 8);
    assert_int_equal(ol_range_bits(ol_range_of_words(arena, -128, 128)), 9);
    for (OlForm form = {1, false}; form.limbs <= (uint16_t)OL_MAX_LIMBS; form.limbs++) {
        form.is_signed = form.limbs % 3;
        const OlRange *range = ol_range_of_form(arena, form);
        assert_int_equal(ol_range_bits(range), 64 * form.limbs);
        mpz_ptr number = ol_arena_integer(arena);
        uint64_t limbs[OL_MAX_LIMBS];
        ol_form_store(form, range->low, limbs);
        ol_form_load(form, limbs, number);
        assert_int_equal(mpz_cmp(number, range->low), 0);
        mpz_sub_ui(number, range->low, 1);
        assert_false(ol_form_holds(form, number));
        mpz_add_ui(number, range->high, 1);
        assert_false(ol_form_holds(form, number));
    }
}

static void forms_hold_exactly_their_ranges(void **)
{
    OlArena arena = {0};
    OlError error;
    assert_true(ol_arena_run(&arena, check_forms, NULL, &error));
    ol_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_is_within_its_range),
        cmocka_unit_test(forms_hold_exactly_their_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every integer cell on big and mixed operands against the checked evaluator, on every device.
 *
 * A case is a region round one cell. Each operand is big, bounded, a constant, or big but bounded
 * at its use; it may die in the cell, so that its block is reused, or be read again afterwards. The
 * result is big or bounded, and may have a limit or wrap. OL_ROUTINE_CASES sets how many cases a
 * cell gets. */
#include "region/bounds.h"
#include "support/devices.h"
#include "support/heaps.h"
#include "support/texts.h"

#include <math.h>
#include <string.h>

enum { INPUTS = 16, CASES = 60, CASES_PER_NATIVE = 15 };
enum { RESULT_PORT = OL_MAX_CELL_OPERANDS, PORT_COUNT };

typedef enum { BIG, BIG_NATURAL, BIG_CONSTANT, NARROWED, BOUNDED, CONSTANT, SHAPE_COUNT } Shape;

typedef struct {
    Shape shape;
    const OlRange *range; /* from NARROWED on */
    bool dies;
} Operand;

typedef struct {
    OlArena arena;
    OlMemory memory;
    gmp_randstate_t random;
    OlCell cell;
    unsigned arity, number;
    Operand operands[OL_MAX_CELL_OPERANDS];
    OlScalar inputs[INPUTS][OL_MAX_CELL_OPERANDS];
    bool same_operands;
} Case;

static unsigned below(Case *c, unsigned bound)
{
    return gmp_urandomm_ui(c->random, bound);
}

static bool one_in(Case *c, unsigned chances)
{
    return below(c, chances) == 0;
}

static bool is_integer(const Case *c, unsigned i)
{
    return ol_cells[c->cell].operands[i] == OL_TYPE_INT;
}

/* Operands */

static unsigned random_bits(Case *c, unsigned most)
{
    static const unsigned scales[] = {3, 64, 66, 130, 330, 1100, 6000};
    unsigned bits = below(c, scales[below(c, OL_COUNT(scales))] + 1);
    return OL_MIN(one_in(c, 2) ? (bits + 32) / 64 * 64 : bits, most);
}

/* Long runs of ones and zeros, or a power of two or its neighbour. */
static void random_integer(Case *c, mpz_ptr integer, unsigned bits, bool is_signed)
{
    mpz_rrandomb(integer, c->random, bits);
    if (bits && one_in(c, 4)) {
        mpz_ui_pow_ui(integer, 2, bits - 1);
        mpz_sub_ui(integer, integer, one_in(c, 2));
    }
    if (is_signed && one_in(c, 2))
        mpz_neg(integer, integer);
}

static unsigned most_bits(Case *c, unsigned i)
{
    if (i == 1 && (c->cell == OL_CELL_SHL || c->cell == OL_CELL_SHR))
        return one_in(c, 8) ? 130 : 12;
    return c->cell == OL_CELL_POWMOD ? 200 : UINT32_MAX;
}

/* Often a neighbour of the first operand or of its negation, so that most limbs cancel. */
static void choose_integer(Case *c, OlScalar *in, unsigned i)
{
    const Operand *operand = &c->operands[i];
    mpz_ptr integer = in[i].integer;
    unsigned most = most_bits(c, i);
    random_integer(c, integer, random_bits(c, most), most > 130 || one_in(c, 4));
    if (i == 1 && most == UINT32_MAX && one_in(c, 3)) {
        mpz_set_si(integer, (long)below(c, 3) - 1);
        mpz_mul_2exp(integer, integer, random_bits(c, 200));
        (one_in(c, 2) ? mpz_add : mpz_sub)(integer, integer, in[0].integer);
    }
    /* Counts in between would make results that only the heap's size refuses. */
    if (i == 1 && c->cell == OL_CELL_SHL && mpz_sizeinbase(integer, 2) > 12)
        mpz_setbit(integer, 40);
    if (operand->shape == BIG_NATURAL)
        mpz_abs(integer, integer);
    if (operand->range && !ol_range_holds(operand->range, integer)) {
        mpz_fdiv_r_2exp(integer, integer, ol_range_bits(operand->range));
        if (!ol_range_holds(operand->range, integer))
            mpz_set(integer, operand->range->low);
    }
}

static void choose_operand(Case *c, unsigned i)
{
    Operand *operand = &c->operands[i];
    *operand = (Operand){below(c, one_in(c, 2) ? BIG_CONSTANT : SHAPE_COUNT), NULL, !one_in(c, 3)};
    unsigned bits = random_bits(c, OL_MIN(most_bits(c, i), 1000));
    if (i == 1 && c->cell == OL_CELL_SHL && bits > 12)
        bits = 64;
    if (operand->shape == NARROWED || operand->shape == BOUNDED)
        operand->range = ol_bounds_of_bits(&c->arena, OL_MAX(bits, 1), one_in(c, 2));
    for (unsigned n = 0; n < INPUTS; n++) {
        OlScalar *in = c->inputs[n];
        in[i].real = ldexp((double)below(c, 1u << 30) - (1 << 29), (int)below(c, 990) - 40);
        if (c->cell == OL_CELL_ORDER && one_in(c, 2) && mpz_sizeinbase(in[0].integer, 2) < 1000)
            in[i].real = mpz_get_d(in[0].integer);
        if (n && (operand->shape == CONSTANT || operand->shape == BIG_CONSTANT))
            mpz_set(in[i].integer, c->inputs[0][i].integer);
        else
            choose_integer(c, in, i);
    }
    if (operand->shape == CONSTANT && mpz_size(c->inputs[0][i].integer) > OL_MAX_WIDE_LIMBS)
        operand->shape = BIG_CONSTANT;
    if (operand->shape == CONSTANT)
        operand->range = ol_range_new(&c->arena, c->inputs[0][i].integer, c->inputs[0][i].integer);
}

/* The region */

static const char *range_text(Case *c, const OlRange *range)
{
    enum { ROOM = 1500 };
    char *text = OL_NEW(&c->arena, char, ROOM);
    gmp_snprintf(text, ROOM, "[%Zd, %Zd]", range->low, range->high);
    return text;
}

static const char *operand_type(Case *c, unsigned i)
{
    if (i >= c->arity || !is_integer(c, i))
        return "float";
    Shape shape = c->operands[i].shape;
    return shape >= BOUNDED       ? range_text(c, c->operands[i].range)
           : shape == BIG_NATURAL ? "[0, inf]"
                                  : "big";
}

/* The hull of the answers, or NULL if it is no wide range. */
static const OlRange *answers_range(Case *c)
{
    const OlRange *hull = ol_range_of_words(&c->arena, 0, 0);
    OlScalar answer;
    mpz_init(answer.integer);
    for (unsigned n = 0; hull && n < INPUTS; n++) {
        const OlScalar *in = c->inputs[n], *operands[] = {&in[0], &in[!c->same_operands], &in[2]};
        OlReason reason = ol_cell_apply(c->cell, operands, &answer);
        if (reason == OL_REASON_NONE)
            hull = ol_range_hull(&c->arena, hull,
                                 ol_range_new(&c->arena, answer.integer, answer.integer));
        if (reason == OL_REASON_OVERFLOW || ol_range_form(hull).limbs > OL_MAX_WIDE_LIMBS)
            hull = NULL;
    }
    mpz_clear(answer.integer);
    return hull;
}

/* Gives the result's type, and what follows the operands. */
static const char *choose_result(Case *c, char *suffix, size_t room)
{
    bool may_wrap = (c->cell >= OL_CELL_ADD && c->cell <= OL_CELL_MUL) || c->cell == OL_CELL_SHL ||
                    (c->cell >= OL_CELL_AND && c->cell <= OL_CELL_XOR);
    OlForm form = {1 + below(c, one_in(c, 3) ? 7 : 2), one_in(c, 2)};
    *suffix = '\0';
    if (ol_cells[c->cell].result == OL_TYPE_FLOAT)
        return "float";
    if (may_wrap && one_in(c, 8)) {
        snprintf(suffix, room, " wraps");
        return range_text(c, ol_range_of_form(&c->arena, (OlForm){form.limbs, false}));
    }
    if (one_in(c, 4)) {
        snprintf(suffix, room, " limit %c%u", form.is_signed ? 'i' : 'u', 64 * form.limbs);
        return one_in(c, 4) ? "big" : range_text(c, ol_range_of_form(&c->arena, form));
    }
    const OlRange *hull = one_in(c, 2) ? answers_range(c) : NULL;
    return hull ? range_text(c, hull) : "big";
}

/* An operand dies if its port lets go of it first. */
static void write_operand(Case *c, FILE *out, unsigned i)
{
    const Operand *operand = &c->operands[i];
    if (is_integer(c, i) && operand->shape == BIG_CONSTANT)
        gmp_fprintf(out, "v%u: big = const %#Zx\n", i, c->inputs[0][i].integer);
    else
        fprintf(out, "v%u: %s = input %u\n", i, operand_type(c, i), i);
    if (is_integer(c, i) && operand->shape < BOUNDED)
        fprintf(out, "output %u v3\n", i);
}

static void write_cell(Case *c, FILE *out, const char *result, const char *suffix)
{
    fprintf(out, "v4: %s = %s", result, ol_cells[c->cell].name);
    for (unsigned i = 0; i < c->arity; i++) {
        unsigned value = c->same_operands ? 0 : i;
        fprintf(out, "%s v%u", i ? "," : "", value);
        if (is_integer(c, i) && c->operands[value].shape == NARROWED)
            fprintf(out, ":%s", range_text(c, c->operands[value].range));
    }
    fprintf(out, "%s\n", suffix);
}

static char *region_text(Case *c)
{
    char suffix[32], *text;
    size_t length;
    const char *result = choose_result(c, suffix, sizeof suffix);
    bool masks = c->cell == OL_CELL_SHR && one_in(c, 3);
    FILE *out = open_memstream(&text, &length);
    for (unsigned i = 0; i < RESULT_PORT; i++)
        fprintf(out, "port %u: %s\n", i, operand_type(c, i));
    fprintf(out, "port 3: %s\nfunction f0\nb0:\nv3: [0, 0] = const\n", masks ? "big" : result);
    for (unsigned i = 0; i < c->arity; i++)
        write_operand(c, out, i);
    write_cell(c, out, result, suffix);
    if (masks) {
        const OlRange *mask = ol_bounds_of_bits(&c->arena, 1 + random_bits(c, 400), false);
        gmp_fprintf(out, "v5: [%Zd, %Zd] = const\nv6: %s = and v4, v5\n", mask->high, mask->high,
                    range_text(c, mask));
    }
    fprintf(out, "output 3 v%u\n", masks ? 6 : 4);
    for (unsigned i = 0; i < c->arity; i++)
        if (!c->operands[i].dies)
            fprintf(out, "output %u v%u\n", i, i);
    fputs("return\n", out);
    fclose(out);
    ol_arena_defer(&c->arena, free, text);
    return text;
}

/* Running it */

static void put_inputs(Case *c, const OlRegion *region, const OlScalar *in)
{
    ol_heap_start(&c->memory);
    for (unsigned i = 0; i < PORT_COUNT; i++) {
        const OlPort *port = &region->ports.items[i];
        uint64_t *place = ol_memory_ports(&c->memory) + port->offset;
        *place = 0;
        if (i < c->arity && port->slot.range)
            put_port(&c->memory, port, in[i].integer);
        else if (i < c->arity)
            memcpy(place, &in[i].real, sizeof *place);
    }
}

/* The reason for a decline, or else every port. The caller frees it. */
static char *outcome(Case *c, const OlRegion *region, OlStop stop)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    mpz_ptr integer = ol_arena_integer(&c->arena);
    if (stop.kind != OL_STOP_RETURNED)
        fprintf(out, "stop %u: %s\n", stop.kind, ol_reason_name(ol_decline_reason(stop.code)));
    for (unsigned i = 0; stop.kind == OL_STOP_RETURNED && i < PORT_COUNT; i++) {
        const OlPort *port = &region->ports.items[i];
        mpz_set_ui(integer, ol_memory_ports(&c->memory)[port->offset]);
        if (port->slot.range)
            get_port(&c->memory, port, integer);
        gmp_fprintf(out, "port %u: %#Zx\n", i, integer);
    }
    fclose(out);
    if (stop.kind == OL_STOP_RETURNED)
        assert_heap_balanced(&c->memory, region);
    return text;
}

static void check_device(Case *c, const char *text, const OlRegion *region, DeviceKind kind,
                         char **expected)
{
    OlError error;
    Device *device = device_for(&c->arena, region, kind, &error);
    if (!device) {
        fputs(text, stderr);
        fail_msg("device %u: %s", kind, error.message);
    }
    for (unsigned n = 0; n < INPUTS; n++) {
        put_inputs(c, region, c->inputs[n]);
        char *seen = outcome(c, region, device_run(device, &c->memory));
        if (strcmp(seen, expected[n]) != 0) {
            gmp_fprintf(stderr, "%soperands %#Zx, %#Zx\nexpected:\n%sseen:\n%s", text,
                        c->inputs[n][0].integer, c->inputs[n][1].integer, expected[n], seen);
            fail_msg("case %u, device %u", c->number, kind);
        }
        free(seen);
    }
}

static void check_case(OlArena *arena, void *context)
{
    Case *c = context;
    c->same_operands =
        strcmp(ol_cells[c->cell].operands, "ii") == 0 && c->cell != OL_CELL_SHL && one_in(c, 10);
    for (unsigned i = 0; i < c->arity; i++)
        choose_operand(c, i);
    const char *text = region_text(c);
    const OlRegion *region = region_from(arena, text);
    char *expected[INPUTS];
    for (unsigned n = 0; n < INPUTS; n++) {
        put_inputs(c, region, c->inputs[n]);
        OlStop stop = ol_region_evaluate(region, &(OlRun){.memory = &c->memory}, NULL);
        assert_in_range(stop.kind, OL_STOP_RETURNED, OL_STOP_DECLINED);
        expected[n] = outcome(c, region, stop);
        ol_arena_defer(arena, free, expected[n]);
    }
    for (DeviceKind kind = 0; kind < (c->number % CASES_PER_NATIVE ? NATIVE : DEVICE_COUNT); kind++)
        check_device(c, text, region, kind, expected);
}

static void clear_integer(void *integer)
{
    mpz_clear(integer);
}

static void test_cell(void **state)
{
    const OlCellInfo *info = *state;
    Case c = {.cell = info - ol_cells, .arity = strlen(info->operands)};
    const char *asked = getenv("OL_ROUTINE_CASES");
    unsigned cases = asked ? strtoul(asked, NULL, 10) : CASES;
    OlError error;
    assert_true(ol_memory_map(&c.memory, &error));
    gmp_randinit_default(c.random);
    gmp_randseed_ui(c.random, c.cell);
    for (; c.number < cases; c.number++) {
        for (unsigned i = 0; i < INPUTS * OL_MAX_CELL_OPERANDS; i++) {
            mpz_ptr integer = c.inputs[i % INPUTS][i / INPUTS].integer;
            mpz_init(integer);
            ol_arena_defer(&c.arena, clear_integer, integer);
        }
        assert_true(ol_arena_run(&c.arena, check_case, &c, &error));
        ol_arena_free(&c.arena);
    }
    gmp_randclear(c.random);
    ol_memory_unmap(&c.memory);
}

/* An argument names the cells to test, with wildcards. */
int main(int argc, char **argv)
{
    struct CMUnitTest tests[OL_CELL_COUNT] = {0}, *test = tests;
    for (OlCell cell = 0; cell <= OL_CELL_ORDER; cell++)
        if (!ol_cell_is_auxiliary(cell))
            *test++ = (struct CMUnitTest){ol_cells[cell].name, test_cell,
                                          .initial_state = (void *)&ol_cells[cell]};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

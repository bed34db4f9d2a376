/* Every cell's lane routine against the checked evaluator, on every device.
 *
 * A case is a small region round one cell, with random ranges, constants and limits, and some
 * inputs that lean towards edges. The result's range is often just the hull of those inputs'
 * answers, which is tighter than any analysis could make it. OL_ROUTINE_CASES sets how many cases a
 * cell gets. */
#include "lanes/routines.h"
#include "region/text.h"
#include "support/devices.h"
#include "support/texts.h"

#include <math.h>
#include <string.h>

enum { INPUTS = 24, CASES = 60, CASES_PER_NATIVE = 20, RESULT_PORT = OL_MAX_CELL_OPERANDS };

typedef struct {
    OlArena arena;
    OlMemory memory;
    gmp_randstate_t random;
    OlCell cell;
    unsigned arity, number;
    const OlRange *ranges[OL_MAX_CELL_OPERANDS]; /* NULL for a float */
    OlScalar inputs[INPUTS][OL_MAX_CELL_OPERANDS], answer;
    OlForm limit;
    bool wraps, same_operands;
    double constant_real; /* the second operand, unless it is 0 */
} Case;

static unsigned below(Case *c, unsigned bound)
{
    return gmp_urandomm_ui(c->random, bound);
}

static bool one_in(Case *c, unsigned chances)
{
    return below(c, chances) == 0;
}

static bool divides(OlCell cell)
{
    return cell >= OL_CELL_FLOORDIV && cell <= OL_CELL_TRUNCMOD;
}

static bool shifts(OlCell cell)
{
    return cell == OL_CELL_SHL || cell == OL_CELL_SHR;
}

/* Ranges and inputs */

static unsigned random_width(Case *c, unsigned most)
{
    static const unsigned scales[] = {16, 32, 64, 64, 128, 128, 320, 576, 64 * OL_MAX_LIMBS};
    unsigned bits = 1 + below(c, scales[below(c, OL_COUNT(scales))]), unit = 8u << below(c, 4);
    if (one_in(c, 16))
        return one_in(c, 2) ? 1 : most;
    if (!one_in(c, 3))
        bits = (bits + unit - 1) / unit * unit + below(c, 4) / 3 - below(c, 4) / 3;
    return OL_MIN(bits, most);
}

/* Of at most this many bits: long runs of ones and zeros, or just below a power of two. */
static void random_magnitude(Case *c, mpz_ptr integer, unsigned bits)
{
    unsigned kind = below(c, 5);
    (kind < 2 ? mpz_rrandomb : mpz_urandomb)(integer, c->random,
                                             kind < 3 ? bits : below(c, bits / 2 + 1));
    if (kind >= 3) {
        mpz_neg(integer, integer);
        mpz_fdiv_r_2exp(integer, integer, bits);
    }
}

static const OlRange *random_range(Case *c, unsigned bits, unsigned constant_chances)
{
    mpz_ptr low = ol_arena_integer(&c->arena), high = ol_arena_integer(&c->arena);
    if (one_in(c, constant_chances)) {
        random_magnitude(c, low, bits - 1);
        if (one_in(c, 3)) {
            mpz_ui_pow_ui(low, 2, one_in(c, 4) ? 0 : bits - 1);
            mpz_sub_ui(low, low, one_in(c, 2));
        }
        if (one_in(c, 6) || mpz_sizeinbase(low, 2) == 64 * OL_MAX_LIMBS)
            mpz_neg(low, low);
        return ol_range_new(&c->arena, low, low);
    }
    if (one_in(c, 2))
        return ol_bounds_of_bits(&c->arena, bits, one_in(c, 2));
    random_magnitude(c, high, bits - 1);
    random_magnitude(c, low, one_in(c, 2) ? bits - 1 : below(c, bits));
    if (one_in(c, 2))
        mpz_neg(low, low);
    if (one_in(c, 8))
        mpz_neg(high, high);
    if (mpz_cmp(low, high) > 0)
        mpz_swap(low, high);
    return ol_range_new(&c->arena, low, high);
}

static const OlRange *operand_range(Case *c, unsigned i)
{
    unsigned most = c->cell == OL_CELL_POWMOD ? 330 : 64 * OL_MAX_LIMBS;
    unsigned bits = random_width(c, most);
    if (shifts(c->cell) && i == 1 && !one_in(c, 5))
        bits = 2 + below(c, 10);
    if (divides(c->cell) && i == 1 && !one_in(c, 3)) {
        unsigned dividend = ol_range_bits(c->ranges[0]);
        bits = one_in(c, 2) ? dividend - below(c, 2) : (dividend + 1) / 2 + below(c, 2);
    }
    if (c->cell == OL_CELL_POWMOD && i == 1)
        bits = 1 + below(c, 70);
    return random_range(c, OL_MAX(bits, 1), i > 0 && i + 1 == c->arity ? 3 : 8);
}

static void random_member(Case *c, mpz_ptr integer, const OlRange *range)
{
    unsigned bits = ol_range_bits(range);
    if (one_in(c, 6)) {
        mpz_set(integer, one_in(c, 2) ? range->low : range->high);
        return;
    }
    random_magnitude(c, integer, one_in(c, 2) ? bits - below(c, 2) : below(c, bits + 1));
    if (one_in(c, 12))
        mpz_set_ui(integer, below(c, 3));
    if (ol_range_is_signed(range) && one_in(c, 3))
        mpz_neg(integer, integer);
    if (!ol_range_holds(range, integer)) {
        mpz_ptr span = ol_arena_integer(&c->arena);
        mpz_sub(span, range->high, range->low);
        mpz_add_ui(span, span, 1);
        mpz_mod(integer, integer, span);
        mpz_add(integer, integer, range->low);
    }
}

static double random_float(Case *c)
{
    static const double edges[] = {0,      0.5,    1,     2,        0x1p53, 0x1p63,
                                   0x1p64, 5e-324, 1e308, INFINITY, NAN};
    double real = one_in(c, 3)
                      ? edges[below(c, OL_COUNT(edges))]
                      : ldexp(below(c, 1u << 30), (int)below(c, one_in(c, 4) ? 900 : 70) - 40);
    return one_in(c, 2) ? -real : real;
}

/* Moves the first operand next to a multiple of the second, or a square, or the second itself. */
static void approach_edge(Case *c, OlScalar *in)
{
    mpz_ptr near = ol_arena_integer(&c->arena);
    if (c->cell == OL_CELL_ORDER) {
        in[1].real = mpz_sizeinbase(in[0].integer, 2) < 1000 ? mpz_get_d(in[0].integer) : 0;
        return;
    }
    if (c->cell == OL_CELL_ISQRT && mpz_sgn(in[0].integer) > 0) {
        mpz_sqrt(near, in[0].integer);
        mpz_mul(near, near, near);
    } else if ((divides(c->cell) || c->cell == OL_CELL_GCD) && mpz_sgn(in[1].integer)) {
        mpz_tdiv_q(near, in[0].integer, in[1].integer);
        mpz_mul(near, near, in[1].integer);
    } else if (c->arity > 1) {
        mpz_set(near, in[1].integer);
    }
    mpz_add_ui(near, near, below(c, 3));
    mpz_sub_ui(near, near, 1);
    if (ol_range_holds(c->ranges[0], near))
        mpz_set(in[0].integer, near);
}

static void choose_inputs(Case *c)
{
    const char *types = ol_cells[c->cell].operands;
    c->same_operands = strcmp(types, "ii") == 0 && one_in(c, c->cell == OL_CELL_MUL ? 4 : 30);
    c->constant_real = 0;
    if (strcmp(types, "ff") == 0 && one_in(c, 2))
        c->constant_real = ldexp(one_in(c, 4) ? -1 : 1, (int)below(c, 90) - 20);
    for (unsigned i = 0; i < c->arity; i++)
        c->ranges[i] = types[i] == OL_TYPE_INT ? operand_range(c, i) : NULL;
    for (unsigned n = 0; n < INPUTS; n++) {
        OlScalar *in = c->inputs[n];
        for (unsigned i = 0; i < c->arity; i++) {
            if (c->ranges[i])
                random_member(c, in[i].integer, c->ranges[i]);
            else
                in[i].real = i == 1 && c->constant_real != 0 ? c->constant_real : random_float(c);
        }
        if (c->ranges[0] && one_in(c, 4))
            approach_edge(c, in);
    }
}

/* The region */

/* The hull of the answers that pass the limit, and more by chance; NULL if they have no form. */
static const OlRange *answer_range(Case *c, OlCell cell, OlForm limit)
{
    const OlRange *hull = NULL;
    for (unsigned n = 0; n < INPUTS; n++) {
        const OlScalar *in = c->inputs[n], *operands[] = {&in[0], &in[!c->same_operands], &in[2]};
        OlReason reason = ol_cell_apply(cell, operands, &c->answer);
        mpz_srcptr answer = c->answer.integer;
        if (reason == OL_REASON_OVERFLOW && !limit.limbs)
            return NULL;
        if (reason == OL_REASON_NONE && (!limit.limbs || ol_form_holds(limit, answer)))
            hull = ol_range_hull(&c->arena, hull, ol_range_new(&c->arena, answer, answer));
    }
    hull = hull ? hull : ol_range_of_words(&c->arena, 0, 1);
    if (ol_range_form(hull).limbs > OL_MAX_LIMBS)
        return NULL;
    return one_in(c, 3) ? ol_range_of_form(&c->arena, limit.limbs ? limit : ol_range_form(hull))
                        : hull;
}

static OlForm random_limit(Case *c)
{
    unsigned near = c->ranges[0] ? ol_range_form(c->ranges[0]).limbs : 3;
    return (OlForm){one_in(c, 3) ? 1 : OL_MIN(near + below(c, 2), OL_MAX_LIMBS), one_in(c, 2)};
}

static const OlRange *choose_result(Case *c)
{
    c->limit = (OlForm){0};
    c->wraps = false;
    if (ol_cells[c->cell].result == OL_TYPE_FLOAT)
        return NULL;
    const OlRange *range = answer_range(c, c->cell, c->limit);
    bool may_wrap = (c->cell >= OL_CELL_ADD && c->cell <= OL_CELL_MUL) ||
                    (c->cell == OL_CELL_SHL && range) ||
                    (c->cell >= OL_CELL_AND && c->cell <= OL_CELL_XOR);
    c->wraps = may_wrap && one_in(c, 4);
    if (c->wraps)
        return ol_range_of_form(&c->arena, (OlForm){random_limit(c).limbs, false});
    if (range && !one_in(c, 3))
        return range;
    c->limit = random_limit(c);
    return answer_range(c, c->cell, c->limit);
}

static const char *type_text(Case *c, const OlRange *range)
{
    char *text = OL_NEW(&c->arena, char, 1500);
    if (range)
        gmp_snprintf(text, 1500, "[%Zd, %Zd]", range->low, range->high);
    return range ? text : "float";
}

static void write_limit(FILE *out, OlForm limit)
{
    if (limit.limbs)
        fprintf(out, " limit %c%u", limit.is_signed ? 'i' : 'u', 64 * limit.limbs);
}

/* In some cases the cell is followed by one that its routine works together with. These write it,
 * and give its range, or write nothing and give NULL. */

static const OlRange *write_other_part(Case *c, FILE *out, const char *operands)
{
    OlCell other = OL_CELL_FLOORDIV + ((c->cell - OL_CELL_FLOORDIV) ^ 1);
    OlForm limit = one_in(c, 3) ? random_limit(c) : (OlForm){0};
    const OlRange *range = answer_range(c, other, limit);
    if (range) {
        fprintf(out, "output 3 v4\nv6: %s = %s %s", type_text(c, range), ol_cells[other].name,
                operands);
        write_limit(out, limit);
    }
    return range;
}

static const OlRange *write_mask(Case *c, FILE *out)
{
    const OlRange *range =
        ol_bounds_of_bits(&c->arena, one_in(c, 2) ? 1 : random_width(c, 200), false);
    gmp_fprintf(out, "v5: [%Zd, %Zd] = const\n", range->high, range->high);
    fprintf(out, "v6: %s = and v4, v5", type_text(c, range));
    return range;
}

static const OlRange *write_sum(Case *c, FILE *out, const OlRange *product)
{
    unsigned term = one_in(c, 2) ? 5 : below(c, 2), bits = ol_range_bits(product);
    const OlRange *ranges[] = {product, term == 5 ? random_range(c, bits - below(c, bits), 1)
                                                  : c->ranges[term]};
    if (term == 5)
        fprintf(out, "v5: %s = const\n", type_text(c, ranges[1]));
    bool subtracts = one_in(c, 2), swaps = !one_in(c, 3);
    const OlRange *range = (subtracts ? ol_bounds_difference
                                      : ol_bounds_sum)(&c->arena, ranges[swaps], ranges[!swaps]);
    OlForm form = random_limit(c);
    bool exact = ol_range_form(range).limbs <= OL_MAX_LIMBS && one_in(c, 2);
    bool wraps = !exact && !form.is_signed && one_in(c, 2);
    range = exact ? range : ol_range_of_form(&c->arena, form);
    fprintf(out, "v6: %s = %s v%u, v%u%s", type_text(c, range), subtracts ? "sub" : "add",
            swaps ? term : 4, swaps ? 4 : term, wraps ? " wraps" : "");
    write_limit(out, exact || wraps ? (OlForm){0} : form);
    return range;
}

static const OlRange *write_sequel(Case *c, FILE *out, const OlRange *result, const char *operands)
{
    if (divides(c->cell) && one_in(c, 3))
        return write_other_part(c, out, operands);
    if (c->cell == OL_CELL_SHR && result && one_in(c, 2))
        return write_mask(c, out);
    return c->cell == OL_CELL_MUL && result && one_in(c, 2) ? write_sum(c, out, result) : NULL;
}

static char *region_text(Case *c)
{
    const OlRange *result = choose_result(c), *ports[RESULT_PORT + 2] = {[RESULT_PORT] = result};
    char *body, *text, operands[32];
    size_t length;
    FILE *out = open_memstream(&body, &length);
    for (unsigned i = 0; i < c->arity; i++) {
        ports[i] = c->ranges[i];
        if (i == 1 && c->constant_real != 0)
            fprintf(out, "v1: float = const %.17e\n", c->constant_real);
        else
            fprintf(out, "v%u: %s = input %u\n", i, type_text(c, ports[i]), i);
    }
    snprintf(operands, sizeof operands, "%.*s", 4 * c->arity - 2,
             c->same_operands ? "v0, v0" : "v0, v1, v2");
    if ((c->cell == OL_CELL_FLOORDIV || c->cell == OL_CELL_MOD) && one_in(c, 2)) {
        fprintf(out, "v3: divisor = reciprocal v%u\n", !c->same_operands);
        memcpy(operands + strlen(operands), ", v3", sizeof ", v3");
    }
    fprintf(out, "v4: %s = %s %s%s", type_text(c, result), ol_cells[c->cell].name, operands,
            c->wraps ? " wraps" : "");
    write_limit(out, c->limit);
    fprintf(out, " site 0\n");
    ports[RESULT_PORT + 1] = write_sequel(c, out, result, operands);
    fputs(ports[RESULT_PORT + 1] ? " site 1\noutput 4 v6\nreturn\n" : "output 3 v4\nreturn\n", out);
    fclose(out);

    out = open_memstream(&text, &length);
    for (unsigned i = 0; i < OL_COUNT(ports); i++)
        fprintf(out, "port %u: %s\n", i, type_text(c, ports[i]));
    fprintf(out,
            "site 0: function 0 line 1\nsite 1: function 0 line 2\nfunction f0 \"case\"\nb0:\n%s",
            body);
    fclose(out);
    free(body);
    ol_arena_defer(&c->arena, free, text);
    return text;
}

/* Running it */

typedef struct {
    OlStop stop;
    uint64_t limbs[2 * OL_MAX_LIMBS];
} Outcome;

static void put_inputs(Case *c, const OlRegion *region, const OlScalar *in)
{
    uint64_t *ports = ol_memory_ports(&c->memory);
    for (unsigned i = 0; i < c->arity; i++) {
        uint64_t *port = ports + region->ports.items[i].offset;
        if (c->ranges[i])
            ol_form_store(ol_range_form(c->ranges[i]), in[i].integer, port);
        else
            memcpy(port, &in[i].real, sizeof *port);
    }
    memset(ports + region->ports.items[RESULT_PORT].offset, 0x5A, sizeof((Outcome *)0)->limbs);
}

static Outcome outcome(Case *c, const OlRegion *region, OlStop stop)
{
    const OlPort *port = &region->ports.items[RESULT_PORT];
    Outcome seen = {.stop = stop};
    if (stop.kind == OL_STOP_RETURNED) {
        seen.stop.code = 0;
        memcpy(seen.limbs, ol_memory_ports(&c->memory) + port->offset, sizeof seen.limbs);
    }
    /* One NaN is as good as another. */
    if (!port->slot.range && seen.limbs[0] << 1 > UINT64_C(0x7FF) << 53)
        seen.limbs[0] = UINT64_MAX;
    return seen;
}

static void report(Case *c, const char *text, DeviceKind kind, const OlScalar *in, const char *why)
{
    fputs(text, stderr);
    for (unsigned i = 0; in && i < c->arity; i++)
        gmp_fprintf(stderr, "operand %u: %#Zx or %a\n", i, in[i].integer, in[i].real);
    fail_msg("%s, case %u, device %u: %s", ol_cells[c->cell].name, c->number, kind, why);
}

static void check_case(OlArena *arena, void *context)
{
    Case *c = context;
    choose_inputs(c);
    const char *text = region_text(c);
    OlError error;
    const OlRegion *region = try_region_from(arena, text, &error);
    if (!region)
        return report(c, text, 0, NULL, error.message);
    Outcome expected[INPUTS];
    for (unsigned n = 0; n < INPUTS; n++) {
        put_inputs(c, region, c->inputs[n]);
        expected[n] =
            outcome(c, region, ol_region_evaluate(region, &(OlRun){.memory = &c->memory}, NULL));
        if (expected[n].stop.kind > OL_STOP_DECLINED)
            report(c, text, 0, c->inputs[n], "the case breaks its own ranges");
    }
    for (DeviceKind kind = 0; kind < (c->number % CASES_PER_NATIVE ? NATIVE : DEVICE_COUNT);
         kind++) {
        Device *device = device_for(arena, region, kind, &error);
        if (!device)
            return report(c, text, kind, NULL, error.message);
        for (unsigned n = 0; n < INPUTS; n++) {
            put_inputs(c, region, c->inputs[n]);
            Outcome seen = outcome(c, region, device_run(device, &c->memory));
            if (memcmp(&seen, &expected[n], sizeof seen) != 0)
                report(c, text, kind, c->inputs[n],
                       seen.stop.code == expected[n].stop.code ? "wrong result" : "wrong stop");
        }
    }
}

static void each_scalar(Case *c, void (*apply)(mpz_ptr))
{
    for (unsigned i = 0; i < INPUTS * OL_MAX_CELL_OPERANDS; i++)
        apply(c->inputs[i / OL_MAX_CELL_OPERANDS][i % OL_MAX_CELL_OPERANDS].integer);
    apply(c->answer.integer);
}

static void test_cell(void **state)
{
    const OlCellInfo *info = *state;
    Case c = {.cell = info - ol_cells, .arity = strlen(info->operands)};
    const char *asked = getenv("OL_ROUTINE_CASES");
    unsigned cases = asked ? strtoul(asked, NULL, 10) : CASES;
    cases = divides(c.cell) || c.cell == OL_CELL_MUL ? 6 * cases
            : strchr(info->operands, 'i')            ? cases
                                                     : cases / 3;
    OlError error;
    assert_true(ol_memory_map(&c.memory, &error));
    gmp_randinit_default(c.random);
    gmp_randseed_ui(c.random, c.cell);
    each_scalar(&c, mpz_init);
    for (; c.number < cases; c.number++) {
        assert_true(ol_arena_run(&c.arena, check_case, &c, &error));
        ol_arena_free(&c.arena);
    }
    each_scalar(&c, mpz_clear);
    gmp_randclear(c.random);
    ol_memory_unmap(&c.memory);
}

/* An argument names the cells to test, with wildcards. */
int main(int argc, char **argv)
{
    struct CMUnitTest tests[OL_CELL_COUNT] = {0}, *test = tests;
    for (OlCell cell = 0; cell < OL_CELL_COUNT; cell++) {
        if (!ol_cell_is_auxiliary(cell)) /* which the divisions cover */
            *test++ = (struct CMUnitTest){ol_cells[cell].name, test_cell,
                                          .initial_state = (void *)&ol_cells[cell]};
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Big products, divisions and modular chains against GMP, on every device.
 *
 * A trial is a small region. The checked evaluator runs it as written, which is GMP's answer, and
 * the devices run it optimised, with thresholds so low that short operands reach every method.
 * OL_ROUTINE_CASES sets how many sets of operands each trial gets. */
#include "region/optimise.h"
#include "region/text.h"
#include "support/devices.h"
#include "support/heaps.h"
#include "support/texts.h"

#include <string.h>

enum { X, Y, M, K, J, COUNT, FIRST, SECOND, PORT_COUNT, INPUT_COUNT = FIRST };
enum { CASES = 120, NEVER = 1000, MOST_TEXT = 4000 };

static const OlBigThresholds low_thresholds = {.karatsuba = {2, 3},
                                               .toom = {6, 5},
                                               .product_service = {NEVER, NEVER},
                                               .division_service = NEVER,
                                               .word_folding = 1,
                                               .no_montgomery = 6};

typedef struct Trial Trial;

struct Trial {
    OlArena arena;
    OlMemory memory;
    gmp_randstate_t random;
    mpz_ptr in[INPUT_COUNT];
    OlRegion *written, *optimised;
    /* The test sets these before each trial. */
    const char *types[INPUT_COUNT]; /* NULL for big */
    OlBigThresholds thresholds;
    uint32_t hint; /* for each step's observed limbs */
    DeviceKind first_device;
    void (*choose)(Trial *t);
    bool (*is_served)(const Trial *t); /* NULL if the device does it all */
};

/* Operands */

static unsigned below(Trial *t, unsigned bound)
{
    return gmp_urandomm_ui(t->random, bound);
}

static bool one_in(Trial *t, unsigned chances)
{
    return below(t, chances) == 0;
}

/* Mostly with long runs of ones and zeros. */
static void of_limbs(Trial *t, mpz_ptr integer, unsigned limbs)
{
    unsigned bits = limbs ? 64 * limbs - (one_in(t, 2) ? 0 : below(t, 64)) : 0;
    (one_in(t, 4) ? mpz_urandomb : mpz_rrandomb)(integer, t->random, bits);
    if (bits && one_in(t, 6)) {
        mpz_ui_pow_ui(integer, 2, bits);
        mpz_sub_ui(integer, integer, 1);
    }
    if (bits)
        mpz_setbit(integer, bits - 1);
}

static void up_to(Trial *t, mpz_ptr integer, unsigned limbs)
{
    of_limbs(t, integer, below(t, limbs + 1));
}

static void maybe_negate(Trial *t, mpz_ptr integer, unsigned chances)
{
    if (one_in(t, chances))
        mpz_neg(integer, integer);
}

static void nudge(Trial *t, mpz_ptr integer)
{
    mpz_add_ui(integer, integer, below(t, 5));
    mpz_sub_ui(integer, integer, 2);
}

static void fit_port(Trial *t, unsigned port)
{
    const OlRange *range = t->written->ports.items[port].slot.range;
    if (ol_range_holds(range, t->in[port]))
        return;
    mpz_fdiv_r_2exp(t->in[port], t->in[port], ol_range_bits(range));
    if (!ol_range_holds(range, t->in[port]))
        mpz_set(t->in[port], range->low);
}

static void choose_any(Trial *t)
{
    for (unsigned i = X; i <= J; i++) {
        up_to(t, t->in[i], i >= K ? 1 : one_in(t, 3) ? 3 : 24);
        maybe_negate(t, t->in[i], 3);
        fit_port(t, i);
    }
    mpz_set_ui(t->in[COUNT], below(t, 5));
}

/* Running */

static const char *type_of(const Trial *t, unsigned port)
{
    return port == COUNT ? "[0, 9]" : port < INPUT_COUNT && t->types[port] ? t->types[port] : "big";
}

/* The body finds the inputs in v0 to v5, and the constants 0, 1 and 2 in v6 to v8. */
static void read_region(Trial *t, const char *body)
{
    char text[MOST_TEXT];
    FILE *out = fmemopen(text, sizeof text, "w");
    for (unsigned port = 0; port < PORT_COUNT; port++)
        fprintf(out, "port %u: %s\n", port, type_of(t, port));
    fprintf(out, "function f0 \"trial\"\nb0:\n");
    for (unsigned port = 0; port < INPUT_COUNT; port++)
        fprintf(out, "v%u: %s = input %u\n", port, type_of(t, port), port);
    /* The ports let go, so that an input's block can be reused. */
    fprintf(out, "v6: [0, 0] = const\nv7: [1, 1] = const\nv8: [2, 2] = const\n");
    for (unsigned port = 0; port < M; port++)
        fprintf(out, "output %u v6\n", port);
    fprintf(out, "%s\n", body);
    fclose(out);
    t->written = region_from(&t->arena, text);
    OL_EACH(block, t->written->functions.items[0]->blocks) {
        OL_EACH(step, block->steps)
            step->observed_limbs = t->hint;
    }
}

static void optimise(OlArena *arena, void *context)
{
    Trial *t = context;
    t->optimised = ol_region_optimise(arena, t->written);
    ol_region_verify(arena, t->optimised);
}

typedef struct {
    OlStop stop;
    mpz_t results[2];
} Outcome;

/* Without a device, the evaluator runs the region. */
static Outcome run_once(Trial *t, const OlRegion *region, Device *device)
{
    memset(ol_memory_ports(&t->memory), 0, sizeof(uint64_t) * PORT_COUNT * OL_MAX_LIMBS);
    ol_heap_start(&t->memory);
    for (unsigned port = 0; port < INPUT_COUNT; port++)
        put_port(&t->memory, &region->ports.items[port], t->in[port]);
    OlRun run = {&t->memory, .fuel = INT32_MAX};
    Outcome outcome = {.stop = device ? device_run(device, &t->memory)
                                      : ol_region_evaluate(region, &run, NULL)};
    mpz_inits(outcome.results[0], outcome.results[1], NULL);
    if (outcome.stop.kind == OL_STOP_RETURNED) {
        for (unsigned i = 0; i < 2; i++)
            get_port(&t->memory, &region->ports.items[FIRST + i], outcome.results[i]);
        assert_heap_balanced(&t->memory, region);
    }
    return outcome;
}

static void expect_same(Trial *t, const Outcome *expected, Device *device)
{
    if (device)
        device->services = 0;
    Outcome actual = run_once(t, t->optimised, device);
    bool served = t->is_served && t->is_served(t);
    bool same = actual.stop.kind == expected->stop.kind &&
                actual.stop.code == expected->stop.code &&
                mpz_cmp(actual.results[0], expected->results[0]) == 0 &&
                mpz_cmp(actual.results[1], expected->results[1]) == 0;
    if (!same || (device && (device->services > 0) != served)) {
        ol_region_print(stderr, t->optimised);
        for (unsigned i = 0; i < INPUT_COUNT; i++)
            gmp_fprintf(stderr, "input %u: %#Zx\n", i, t->in[i]);
        gmp_fprintf(stderr, "expected stop %d: %#Zx, %#Zx\ngot stop %d: %#Zx, %#Zx\n",
                    expected->stop.kind, expected->results[0], expected->results[1],
                    actual.stop.kind, actual.results[0], actual.results[1]);
        fail_msg("%s on device %d", same ? "services differ" : "wrong",
                 device ? (int)device->kind : -1);
    }
    mpz_clears(actual.results[0], actual.results[1], NULL);
}

/* Gives the program of the last device. */
static const OlLaneProgram *run_trial(Trial *t, const char *body)
{
    OlError error;
    Device *devices[DEVICE_COUNT] = {0};
    read_region(t, body);
    if (!ol_arena_run(&t->arena, optimise, t, &error))
        fail_msg("%s", error.message);
    for (DeviceKind kind = t->first_device; kind < DEVICE_COUNT; kind++) {
        devices[kind] = device_with(&t->arena, t->optimised, kind, &t->thresholds, &error);
        if (!devices[kind])
            fail_msg("%s", error.message);
    }
    const char *asked = getenv("OL_ROUTINE_CASES");
    for (long cases = asked ? strtol(asked, NULL, 10) : CASES; cases > 0; cases--) {
        t->choose(t);
        Outcome expected = run_once(t, t->written, NULL);
        assert_in_range(expected.stop.kind, OL_STOP_RETURNED, OL_STOP_DECLINED);
        expect_same(t, &expected, NULL);
        for (DeviceKind kind = t->first_device; kind < DEVICE_COUNT; kind++)
            expect_same(t, &expected, devices[kind]);
        mpz_clears(expected.results[0], expected.results[1], NULL);
    }
    return devices[NATIVE] ? devices[NATIVE]->program : NULL;
}

static bool has_function(const OlLaneProgram *program, const char *name)
{
    OL_EACH(function, program->functions) {
        if (strcmp((*function)->name, name) == 0)
            return true;
    }
    return false;
}

static unsigned count_cells(const Trial *t, OlCell cell)
{
    unsigned count = 0;
    OL_EACH(block, t->optimised->functions.items[0]->blocks) {
        OL_EACH(step, block->steps)
            count += step->kind == OL_STEP_CELL && step->cell == cell;
    }
    return count;
}

#define GIVE(first, second) "output 6 " first "\noutput 7 " second "\nreturn"

/* Products */

#define PRODUCTS "v10: big = mul v0, v1\nv11: big = mul v0, v0\n" GIVE("v10", "v11")

static void products_reach_every_method(void **state)
{
    Trial *t = *state;
    t->hint = 20;
    for (unsigned toom = 5; toom <= 9; toom += 4) {
        t->thresholds.toom = (OlProductLimbs){toom, toom};
        assert_true(has_function(run_trial(t, PRODUCTS), "toom_product"));
    }
}

static bool product_is_served(const Trial *t, OlProductLimbs least)
{
    size_t x = mpz_size(t->in[X]), y = mpz_size(t->in[Y]);
    return OL_MIN(x, y) >= least.product || x >= least.square;
}

static bool is_past_schoolbook(const Trial *t)
{
    return product_is_served(t, (OlProductLimbs){6, 9});
}

static bool is_past_karatsuba(const Trial *t)
{
    return product_is_served(t, (OlProductLimbs){15, 18});
}

static void a_service_stands_in_for_methods_out_of_reach(void **state)
{
    Trial *t = *state;
    t->thresholds.karatsuba = (OlProductLimbs){4, 6};
    t->thresholds.toom = (OlProductLimbs){10, 12};
    t->hint = 6;
    t->is_served = is_past_schoolbook;
    assert_false(has_function(run_trial(t, PRODUCTS), "split_product"));
    t->hint = 12;
    t->is_served = is_past_karatsuba;
    const OlLaneProgram *program = run_trial(t, PRODUCTS);
    assert_true(has_function(program, "split_product") && !has_function(program, "toom_product"));
}

static unsigned near_a_threshold(Trial *t)
{
    const OlBigThresholds *at = &t->thresholds;
    const uint32_t limbs[] = {at->karatsuba.product,
                              at->karatsuba.square,
                              at->toom.product,
                              at->toom.square,
                              at->product_service.product,
                              at->product_service.square,
                              at->division_service,
                              at->no_montgomery};
    return limbs[below(t, OL_COUNT(limbs))] + below(t, 4) - 2;
}

static void choose_long_factors(Trial *t)
{
    choose_any(t);
    unsigned limbs = near_a_threshold(t);
    of_limbs(t, t->in[X], limbs);
    of_limbs(t, t->in[Y], one_in(t, 2) ? limbs : limbs + below(t, 2 * limbs));
    maybe_negate(t, t->in[X], 2);
}

static bool is_past_toom(const Trial *t)
{
    return product_is_served(t, t->thresholds.product_service);
}

static void products_at_the_real_thresholds(void **state)
{
    Trial *t = *state;
    t->thresholds = ol_big_thresholds;
    t->hint = 2 * t->thresholds.toom.product;
    t->first_device = NATIVE;
    t->choose = choose_long_factors;
    t->is_served = is_past_toom;
    assert_true(has_function(run_trial(t, PRODUCTS), "toom_product"));
}

/* Fused sums */

static void choose_cancelling(Trial *t)
{
    choose_any(t);
    if (one_in(t, 3)) {
        mpz_mul(t->in[X], t->in[Y], t->in[K]);
        nudge(t, t->in[X]);
        maybe_negate(t, t->in[X], 2);
    }
}

static void sums_fuse_with_products_by_words(void **state)
{
    static const char *const sums[] = {"add v0, v10", "add v10, v0", "sub v0, v10", "sub v10, v0",
                                       "sub v1, v10"};
    static const char *const words[] = {"i8", "u8", "i64", "u64"};
    Trial *t = *state;
    t->choose = choose_cancelling;
    for (unsigned i = 0; i < 2 * OL_COUNT(sums); i++) {
        bool scaled = i >= OL_COUNT(sums);
        t->types[K] = words[i % OL_COUNT(words)];
        t->types[J] = words[(i ^ 1) % OL_COUNT(words)];
        char body[MOST_TEXT];
        snprintf(body, sizeof body,
                 "v10: big = mul v3, v1\nv11: big = %s\nv12: big = mul v11, v4\n" GIVE("%s", "%s"),
                 sums[i % OL_COUNT(sums)], scaled ? "v12" : "v11", i % 3 ? "v6" : "v0");
        const OlLaneProgram *program = run_trial(t, body);
        assert_true(has_function(program, scaled ? "add_multiple_and_multiply" : "add_multiple"));
        assert_false(has_function(program, "multiply_by_word"));
    }
}

/* Division */

/* Often a multiple of the divisor or next to one, where a digit's estimate is hardest. */
static void choose_division(Trial *t)
{
    choose_any(t);
    up_to(t, t->in[M], one_in(t, 3) ? 2 : 9);
    maybe_negate(t, t->in[M], 3);
    fit_port(t, M);
    if (one_in(t, 3))
        return;
    up_to(t, t->in[X], 9);
    mpz_mul(t->in[X], t->in[X], t->in[M]);
    nudge(t, t->in[X]);
    maybe_negate(t, t->in[X], 3);
}

#define BOTH_PARTS "v10: big = floordiv v0, v2\nv11: big = mod v0, v2\n" GIVE("v10", "v11")

static void divisions_keep_their_meanings(void **state)
{
    static const char *const bodies[] = {
        BOTH_PARTS,
        "v10: big = truncmod v0, v2\nv11: big = truncdiv v0, v2\n" GIVE("v10", "v11"),
        "v10: big = truncmod v0, v2\nv11: big = floordiv v0, v2\n" GIVE("v10", "v11"),
        "v10: big = mod v0, v2\nv11: big = truncdiv v0, v2\n" GIVE("v10", "v11"),
    };
    static const char *const divisors[] = {NULL, "i8", "i64", "u64"};
    Trial *t = *state;
    t->choose = choose_division;
    for (unsigned i = 0; i < OL_COUNT(divisors); i++) {
        t->types[M] = divisors[i];
        for (unsigned j = 0; j < OL_COUNT(bodies); j++)
            run_trial(t, bodies[j]);
    }
}

static bool division_is_served(const Trial *t)
{
    size_t x = mpz_size(t->in[X]), m = mpz_size(t->in[M]), least = t->thresholds.division_service;
    return m >= least && x >= m + least;
}

static void choose_long_division(Trial *t)
{
    choose_any(t);
    unsigned least = t->thresholds.division_service, limbs = least - 2 + below(t, 4);
    of_limbs(t, t->in[M], limbs);
    of_limbs(t, t->in[X], limbs + least - 2 + below(t, 4));
    maybe_negate(t, t->in[X], 2);
    maybe_negate(t, t->in[M], 2);
}

static void one_service_gives_both_parts_of_a_long_division(void **state)
{
    Trial *t = *state;
    t->choose = choose_long_division;
    t->is_served = division_is_served;
    t->thresholds.division_service = 4;
    run_trial(t, BOTH_PARTS);
    t->thresholds = ol_big_thresholds;
    t->first_device = NATIVE;
    run_trial(t, BOTH_PARTS);
}

/* The sum is near a multiple of the divisor, by a margin of any size. */
static void choose_short_quotient(Trial *t)
{
    choose_any(t);
    up_to(t, t->in[M], 5);
    maybe_negate(t, t->in[M], 10);
    mpz_rrandomb(t->in[X], t->random, below(t, one_in(t, 4) ? 66 : 12));
    mpz_mul(t->in[X], t->in[X], t->in[M]);
    unsigned bits = mpz_sizeinbase(t->in[M], 2);
    mpz_rrandomb(t->in[Y], t->random, bits - below(t, OL_MIN(bits, 80)));
    (one_in(t, 2) ? mpz_add : mpz_sub)(t->in[X], t->in[X], t->in[Y]);
    mpz_rrandomb(t->in[Y], t->random, bits - below(t, OL_MIN(bits, 12)));
    maybe_negate(t, t->in[Y], 3);
    if (one_in(t, 2))
        mpz_submul(t->in[X], t->in[Y], t->in[K]);
}

#define SHORT_QUOTIENTS                                                                      \
    "v10: big = mul v1, v3\nv11: big = add v10, v0\nv12: i64 = floordiv v11, v2 limit i64\n" \
    "v13: i64 = truncdiv v0, v2 limit i64\n" GIVE("v12", "v13")

static void short_quotients_come_from_the_leading_bits(void **state)
{
    Trial *t = *state;
    t->choose = choose_short_quotient;
    for (int wide = 0; wide < 2; wide++) {
        t->types[K] = wide ? "i64" : "i4";
        assert_true(has_function(run_trial(t, SHORT_QUOTIENTS), "guess_quotient"));
    }
}

/* Moduli */

static void choose_modulus(Trial *t, unsigned limbs)
{
    mpz_ptr m = t->in[M];
    of_limbs(t, m, limbs);
    if (one_in(t, 2)) {
        mpz_setbit(m, 0);
    } else if (!one_in(t, 3)) {
        mpz_ui_pow_ui(m, 2, mpz_sizeinbase(m, 2) - below(t, 2));
        mpz_rrandomb(t->in[X], t->random, below(t, one_in(t, 2) ? 3 : 67));
        (one_in(t, 2) ? mpz_add : mpz_sub)(m, m, t->in[X]);
    }
    maybe_negate(t, m, 12);
    fit_port(t, M);
}

/* Mostly residues, and those next to 0 and to the modulus; else anything. */
static void choose_residues(Trial *t, unsigned limbs)
{
    choose_any(t);
    choose_modulus(t, limbs);
    for (unsigned i = X; i <= Y; i++) {
        up_to(t, t->in[i], one_in(t, 4) ? 3 * limbs : limbs + 1);
        maybe_negate(t, t->in[i], 4);
        if (one_in(t, 5)) {
            mpz_mul_ui(t->in[i], t->in[M], below(t, 3));
            nudge(t, t->in[i]);
        }
        if (mpz_sgn(t->in[M]) && !one_in(t, 3))
            mpz_mod(t->in[i], t->in[i], t->in[M]);
        fit_port(t, i);
    }
}

static void choose_short_residues(Trial *t)
{
    choose_residues(t, below(t, 8));
}

/* Runs a step count times on v20 and v21, which gives v30 and v31. */
#define LOOP(step)                                                                     \
    "jump b1 v0, v1, v5\nb1(v20: big, v21: big, v22: [0, 9]):\nv23: u1 = ne v22, v6\n" \
    "branch b2 b3 v23\nb2:\nv24: [0, 8] = sub v22:[1, 9], v7\n" step                   \
    "\njump b1 v30, v31, v24\nb3:\n" GIVE("v20", "v21")

#define SQUARE_V21 "v42: big = mul v21, v21\nv31: big = mod v42, v2"

static void special_moduli_fold(void **state)
{
    Trial *t = *state;
    t->choose = choose_short_residues;
    t->thresholds.karatsuba = (OlProductLimbs){NEVER, NEVER};
    const char *body =
        LOOP("v40: big = mul v20, v20\nv41: big = sub v40, v8\n"
             "v30: big = mod v41, v2\nv42: big = sub v21, v30\nv31: big = mod v42, v2");
    assert_true(has_function(run_trial(t, body), "examine_modulus"));
    run_trial(t, LOOP("v30: big = floordiv v20, v2\nv31: big = mod v20, v2"));
}

static void chains_stay_in_montgomery_form(void **state)
{
    static const struct {
        const char *body;
        unsigned reduces, scales, unscales;
    } chains[] = {
        /* Square and multiply: the result needs no form. */
        {LOOP("v40: big = mul v20, v21\nv30: big = mod v40, v2\n" SQUARE_V21), 2, 1, 1},
        /* Only the invariant factor is scaled. */
        {LOOP("v40: big = mul v20, v1\nv30: big = mod v40, v2\nv31: big = add v21, v30"), 1, 1, 0},
        /* Each is the product of the last two. */
        {LOOP("v40: big = mul v20, v21\nv31: big = mod v40, v2\nv30: big = narrow v21"), 1, 2, 2},
        /* A product by a word keeps the form. */
        {LOOP("v40: big = mul v20, v20\nv41: big = mod v40, v2\nv43: big = mul v41, v3\n"
              "v30: big = mod v43, v2\nv31: big = narrow v21"),
         1, 1, 1},
        /* A value that is published on each trip is converted on each, if that still pays. */
        {LOOP("output 6 v21\nv40: big = mul v20, v21\nv30: big = mod v40, v2\n"
              "v44: big = mul v21, v21\nv45: big = mod v44, v2\n"
              "v42: big = mul v45, v45\nv31: big = mod v42, v2"),
         3, 1, 2},
        {LOOP("v30: big = add v20, v21\n" SQUARE_V21), 0, 0, 0},
    };
    Trial *t = *state;
    t->choose = choose_short_residues;
    t->types[K] = "i8";
    t->thresholds.karatsuba = (OlProductLimbs){NEVER, NEVER};
    for (unsigned i = 0; i < OL_COUNT(chains); i++) {
        run_trial(t, chains[i].body);
        assert_int_equal(count_cells(t, OL_CELL_REDUCE), chains[i].reduces);
        assert_int_equal(count_cells(t, OL_CELL_SCALE), chains[i].scales);
        assert_int_equal(count_cells(t, OL_CELL_UNSCALE), chains[i].unscales);
    }
}

static int start(void **state)
{
    Trial *t = *state = calloc(1, sizeof *t);
    OlError error;
    if (!t || !ol_memory_map(&t->memory, &error))
        return -1;
    gmp_randinit_default(t->random);
    for (unsigned i = 0; i < INPUT_COUNT; i++)
        t->in[i] = ol_arena_integer(&t->arena);
    t->thresholds = low_thresholds;
    t->choose = choose_any;
    return 0;
}

static int finish(void **state)
{
    Trial *t = *state;
    ol_arena_free(&t->arena);
    ol_memory_unmap(&t->memory);
    gmp_randclear(t->random);
    free(t);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(products_reach_every_method),
        TEST(a_service_stands_in_for_methods_out_of_reach),
        TEST(products_at_the_real_thresholds),
        TEST(sums_fuse_with_products_by_words),
        TEST(divisions_keep_their_meanings),
        TEST(one_service_gives_both_parts_of_a_long_division),
        TEST(short_quotients_come_from_the_leading_bits),
        TEST(special_moduli_fold),
        TEST(chains_stay_in_montgomery_form),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Lowering of whole regions: control flow, what stays on the device, and how long the code is. */
#include "lanes/service.h"
#include "support/devices.h"
#include "support/texts.h"

#include <string.h>

typedef struct {
    OlArena arena;
    OlMemory memory;
    gmp_randstate_t random;
    const OlRegion *region;
} Fixture;

static int set_up(void **state)
{
    Fixture *f = *state = calloc(1, sizeof *f);
    if (!f)
        return -1;
    gmp_randinit_default(f->random);
    return ol_memory_map(&f->memory, &(OlError){0}) ? 0 : -1;
}

static int tear_down(void **state)
{
    Fixture *f = *state;
    gmp_randclear(f->random);
    ol_memory_unmap(&f->memory);
    ol_arena_free(&f->arena);
    free(f);
    return 0;
}

static void put(Fixture *f, uint32_t index, mpz_srcptr integer)
{
    const OlPort *port = &f->region->ports.items[index];
    ol_form_store(ol_slot_form(port->slot), integer, ol_memory_ports(&f->memory) + port->offset);
}

static void put_word(Fixture *f, uint32_t index, int64_t word)
{
    put(f, index, ol_range_of_words(&f->arena, word, word)->low);
}

/* Exactly this many bits long. */
static void put_random(Fixture *f, uint32_t index, unsigned bits)
{
    mpz_ptr integer = ol_arena_integer(&f->arena);
    mpz_urandomb(integer, f->random, bits);
    mpz_setbit(integer, bits - 1);
    put(f, index, integer);
}

/* Runs the region on its ports, whose last is its output, and compares with the evaluator. */
static Device *agree(Fixture *f, DeviceKind kind)
{
    const OlPort *last = &f->region->ports.items[f->region->ports.count - 1];
    uint64_t *output = ol_memory_ports(&f->memory) + last->offset, expected[OL_MAX_LIMBS];
    size_t size = ol_slot_form(last->slot).limbs * sizeof *output;
    memset(output, 0x5A, size);
    OlStop stop = ol_region_evaluate(f->region, &(OlRun){&f->memory, .fuel = INT32_MAX}, NULL);
    assert_in_range(stop.kind, OL_STOP_RETURNED, OL_STOP_DECLINED);
    memcpy(expected, output, size);
    memset(output, 0x5A, size);
    OlError error;
    Device *device = device_for(&f->arena, f->region, kind, &error);
    assert_string_equal(device ? "" : error.message, "");
    OlStop seen = device_run(device, &f->memory);
    assert_memory_equal(&seen, &stop, sizeof stop);
    assert_memory_equal(output, expected, size);
    return device;
}

static void agree_everywhere(Fixture *f)
{
    for (DeviceKind kind = 0; kind < DEVICE_COUNT; kind++)
        agree(f, kind);
}

static void test_calls_selects_and_declines(void **state)
{
    Fixture *f = *state;
    f->region = region_from(&f->arena, "port 0: i64\n port 1: i192\n"
                                       "function f0 \"entry\"\n b0:\n"
                                       "v0: i64 = input 0\n v1: [-9, -9] = const\n"
                                       "v7: u1 = eq v0, v1\n v8: [1, 1] = const\n"
                                       "v2: u1 = xor v7, v8\n require index v2\n"
                                       "v3: i128, v4: u8 = call f1 v0\n"
                                       "v5: u1 = lt v3, v4\n v6: i128 = select v5, v4, v3\n"
                                       "output 1 v6\n return\n"
                                       "function f1 \"factorial\" -> i128, u8\n b0(v0: i128):\n"
                                       "fuel 40000\n v1: [1, 1] = const\n v2: u1 = le v0, v1\n"
                                       "branch b1 b2 v2\n"
                                       "b1:\n v3: u1 = lt v0, v1\n branch b3 b4 v3\n"
                                       "b2:\n v4: i128 = sub v0, v1 limit i128\n"
                                       "v5: i128, v6: u8 = call f1 v4\n"
                                       "v7: i128 = mul v5, v0 limit i128\n return v7, v6\n"
                                       "b3:\n decline raise\n"
                                       "b4:\n v8: [200, 200] = const\n return v1, v8\n");
    static const int64_t inputs[] = {-9, -1, 3, 33, 34};
    for (size_t i = 0; i < OL_COUNT(inputs); i++) {
        put_word(f, 0, inputs[i]);
        agree_everywhere(f);
    }
}

static void test_picks(void **state)
{
    Fixture *f = *state;
    f->region = region_from(
        &f->arena,
        "port 0: [0, 4]\n port 1: i128\n port 2: float\n"
        "function f0 \"entry\"\n b0:\n v0: [0, 4] = input 0\n v1: i128 = input 1\n"
        "v2: [-5, -5] = const\n v3: [99999999999999999999, 99999999999999999999] = const\n"
        "v4: i70 = pick v0, v2, v3, v3, v2, v3\n"
        "v5: i128 = pick v0, v1, v2, v4, v0, v3\n"
        "v6: [2, 2] = const\n v7: [0, 2] = floordiv v0, v6\n"
        "v8: i128 = pick v7, v4, v5, v1\n"
        "v9: float = const 1.5\n v10: float = const -0.25\n"
        "v11: float = pick v7, v9, v10, v9\n"
        "v12: i130 = add v5, v8\n v13: float = to_float v12\n"
        "v14: float = fmul v13, v11\n output 2 v14\n return\n");
    for (int64_t index = 0; index <= 4; index++) {
        put_word(f, 0, index);
        put_random(f, 1, 70);
        agree_everywhere(f);
    }
}

static void test_euclid_stays_on_the_device(void **state)
{
    Fixture *f = *state;
    f->region = region_from(&f->arena, "port 0: u512\n port 1: u512\n port 2: u512\n"
                                       "function f0 \"entry\"\n b0:\n"
                                       "v0: u512 = input 0\n v1: u512 = input 1\n"
                                       "v2: [0, 0] = const\n jump b1 v0, v1\n"
                                       "b1(v3: u512, v4: u512):\n v5: u1 = ne v4, v2\n"
                                       "branch b2 b3 v5\n"
                                       "b2:\n v6: i64 = floordiv v3, v4 limit i64\n"
                                       "v7: i576 = mul v6, v4\n v8: u512 = sub v3, v7 limit u512\n"
                                       "jump b1 v4, v8\n"
                                       "b3:\n output 2 v3\n return\n");
    put_random(f, 0, 512);
    put_random(f, 1, 512);
    const Device *device = agree(f, MODEL_64);
    assert_int_equal(device->services, 0);
    assert_in_range(device->counts.by_op[OL_LANE_DIV].operations, 250, 350);
    assert_int_equal(device->counts.by_op[OL_LANE_DIV_ROW].operations, 0);
}

static void test_a_divisor_outside_its_range_is_prepared_safely(void **state)
{
    Fixture *f = *state;
    f->region = region_from(
        &f->arena, "port 0: u128\n port 1: u256\n port 2: u128\n"
                   "function f0 \"entry\"\n b0:\n v0: u128 = input 0\n v1: u256 = input 1\n"
                   "v2: divisor = reciprocal v0:[18446744073709551616, 99999999999999999999]\n"
                   "v3: [0, 0] = const\n v4: u1 = ne v0, v3\n branch b1 b2 v4\n"
                   "b1:\n v5: u128 = mod v1, v0:[18446744073709551616, 99999999999999999999], v2\n"
                   "output 2 v5\n return\n"
                   "b2:\n return\n");
    put_word(f, 0, 0);
    for (DeviceKind kind = 0; kind < DEVICE_COUNT; kind++) {
        Device *device = device_for(&f->arena, f->region, kind, &(OlError){0});
        assert_non_null(device);
        assert_int_equal(device_run(device, &f->memory).kind, OL_STOP_RETURNED);
    }
}

/* Simulator counts. Moving a port in or out takes an instruction, and is not counted; nor is the
 * return. The bounds are those of Libre-SOC's hand-written routines. */

static uint64_t executed(Fixture *f)
{
    const Device *device = agree(f, SIMULATOR);
    assert_int_equal(device->services, 0);
    uint64_t count = device->watch.instructions - f->region->ports.count - 1;
    print_message("%lu instructions\n", (unsigned long)count);
    return count;
}

static void test_product_length(void **state)
{
    Fixture *f = *state;
    f->region = region_from(&f->arena, "port 0: u256\n port 1: u256\n port 2: u512\n"
                                       "function f0 \"entry\"\n b0:\n"
                                       "v0: u256 = input 0\n v1: u256 = input 1\n"
                                       "v2: u512 = mul v0, v1\n output 2 v2\n return\n");
    put_random(f, 0, 256);
    put_random(f, 1, 256);
    assert_in_range(executed(f), 1, 18);
}

static void test_divmod_length(void **state)
{
    Fixture *f = *state;
    f->region = region_from(&f->arena, "port 0: u512\n port 1: u256\n port 2: u512\n port 3: u256\n"
                                       "function f0 \"entry\"\n b0:\n"
                                       "v0: u512 = input 0\n v1: u256 = input 1\n"
                                       "v2: u512 = floordiv v0, v1\n v3: u256 = mod v0, v1\n"
                                       "output 2 v2\n output 3 v3\n return\n");
    for (unsigned bits = 256; bits > 192; bits -= 9) {
        put_random(f, 0, 512);
        put_random(f, 1, bits);
        assert_in_range(executed(f), 1, 202);
    }
}

static void test_square_and_multiply_length(void **state)
{
    Fixture *f = *state;
    f->region =
        region_from(&f->arena, "port 0: u256\n port 1: u256\n port 2: u256\n port 3: u256\n"
                               "function f0 \"entry\"\n b0:\n"
                               "v0: u256 = input 0\n v1: u256 = input 1\n v2: u256 = input 2\n"
                               "v3: [0, 0] = const\n v4: [1, 1] = const\n"
                               "v5: divisor = reciprocal v2\n jump b1 v4, v0, v1\n"
                               "b1(v6: u256, v7: u256, v8: u256):\n v9: u1 = lt v3, v8\n"
                               "branch b2 b6 v9\n"
                               "b2:\n v10: u1 = and v8, v4\n branch b3 b4 v10\n"
                               "b3:\n v11: u512 = mul v6, v7\n v12: u256 = mod v11, v2, v5\n"
                               "jump b5 v12\n"
                               "b4:\n jump b5 v6\n"
                               "b5(v13: u256):\n v14: u512 = mul v7, v7\n"
                               "v15: u256 = mod v14, v2, v5\n v16: u255 = shr v8, v4\n"
                               "fuel 1\n jump b1 v13, v15, v16\n"
                               "b6:\n output 3 v6\n return\n");
    for (uint32_t i = 0; i < 3; i++)
        put_random(f, i, 256);
    assert_in_range(executed(f), 1, 45999);
}

/* Services */

static uint64_t status_of(OlService service, size_t room)
{
    uint64_t *request = test_calloc(1, room);
    request[OL_SERVICE_HEADER] = ol_service_header(&service);
    ol_service_answer(NULL, (uint8_t *)request, room);
    uint64_t status = request[OL_SERVICE_STATUS];
    test_free(request);
    return status;
}

static void test_a_malformed_request_is_refused(void **)
{
    OlForm word = {1, true}, too_long = {OL_MAX_LIMBS + 1, false};
    assert_int_equal(status_of((OlService){OL_CELL_MOD, {word, word}, word}, 40),
                     OL_REASON_ZERO_DIVISION);
    const OlService malformed[] = {
        {OL_CELL_COUNT, {word, word}, word},   {OL_CELL_MOD, {word}, word},
        {OL_CELL_MOD, {word, too_long}, word}, {OL_CELL_MOD, {word, word}, too_long},
        {OL_CELL_FNEG, {word}, {2, false}},
    };
    for (size_t i = 0; i < OL_COUNT(malformed); i++)
        assert_int_equal(status_of(malformed[i], 4096), OL_REASON_COMPILER);
    assert_int_equal(status_of((OlService){OL_CELL_MOD, {word, word}, word}, 39),
                     OL_REASON_COMPILER);
    uint64_t cramped[2] = {0};
    ol_service_answer(NULL, (uint8_t *)cramped, sizeof cramped - 1);
    assert_int_equal(cramped[OL_SERVICE_STATUS], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_calls_selects_and_declines),
        cmocka_unit_test(test_picks),
        cmocka_unit_test(test_euclid_stays_on_the_device),
        cmocka_unit_test(test_a_divisor_outside_its_range_is_prepared_safely),
        cmocka_unit_test(test_product_length),
        cmocka_unit_test(test_divmod_length),
        cmocka_unit_test(test_square_and_multiply_length),
        cmocka_unit_test(test_a_malformed_request_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

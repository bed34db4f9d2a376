/* Streams: the model against GMP at every word width, and the simulator and each form of native
 * code against the model, at edge lengths, with every allowed overlap, and with stray rows. */
#include "backend_svp64/compile.h"
#include "backend_svp64/sim.h"
#include "backend_svp64/strips.h"
#include "lanes/builder.h"
#include "lanes/model.h"
#include "native/native.h"
#include "support/lane_texts.h"

#include <gmp.h>
#include <stdlib.h>
#include <string.h>

/* Each row has a part of the heap to itself, with room to be moved by a few words. */
enum { LONGEST = 300, PART_BYTES = 16 * (LONGEST + 20), HEAP_BYTES = 3 * PART_BYTES };
enum { RESULT_PORT = OL_STREAM_FIELD_COUNT };

static const char *const host_levels[] = {"", "adx", "1"}; /* values of OFFLANE_PORTABLE */

typedef struct {
    OlStreamKind kind;
    unsigned bits;
    OlMemory *memory;
    gmp_randstate_t random;
    const OlLaneProgram *program;
    const OlSimProgram *simulated;
    OlNativeCode *native[OL_COUNT(host_levels)];
    uint64_t fields[OL_STREAM_FIELD_COUNT];
    uint8_t before[HEAP_BYTES];
} Trial;

/* Runs one stream, whose fields are in the ports. */
static OlLaneProgram *build(OlArena *arena, OlStreamKind kind, unsigned bits)
{
    OlLaneProgram *program = ol_lane_program(arena, bits);
    OlLaneBuilder *b = ol_lane_begin(arena, program, "main");
    OlLane in[OL_STREAM_FIELD_COUNT];
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++)
        in[field] = ol_lane_load(b, ol_lane_place(OL_AREA_PORTS, 8 * field),
                                 field < OL_STREAM_WORD ? OL_INDEX_TYPE : OL_WORDS_TYPE(1));
    OlLane result =
        ol_lane_stream(b, kind, (OlLaneStream){in[0], in[1], in[2], in[3], in[4], in[5], in[6]});
    if (result != OL_NONE)
        ol_lane_store(b, ol_lane_place(OL_AREA_PORTS, 8 * RESULT_PORT), result);
    ol_lane_return(b, NULL, 0);
    ol_lane_finish(b);
    return program;
}

static Trial *begin(OlArena *arena, OlMemory *memory, OlStreamKind kind, unsigned bits)
{
    Trial *trial = OL_NEW(arena, Trial, 1);
    *trial = (Trial){kind, bits, memory, .program = build(arena, kind, bits)};
    gmp_randinit_lc_2exp_size(trial->random, 64);
    if (bits < 64)
        return trial;
    OlImage *image = ol_svp64_compile(arena, trial->program, (OlSvp64Options){.check = true});
    trial->simulated = ol_sim_load(arena, image);
    for (size_t i = 0; i < OL_COUNT(host_levels); i++) {
        OlError error;
        setenv("OFFLANE_PORTABLE", host_levels[i], true);
        trial->native[i] = ol_native_compile(image, &error);
        if (!trial->native[i])
            fail_msg("%s", error.message);
    }
    unsetenv("OFFLANE_PORTABLE");
    return trial;
}

static void end(Trial *trial)
{
    gmp_randclear(trial->random);
    for (size_t i = 0; i < OL_COUNT(host_levels); i++)
        ol_native_free(trial->native[i]);
}

enum { MODEL, SIMULATOR, FIRST_NATIVE, DEVICE_COUNT = FIRST_NATIVE + OL_COUNT(host_levels) };

static OlStopKind run_on(Trial *trial, int device)
{
    uint64_t *ports = ol_memory_ports(trial->memory);
    memcpy(ports, trial->fields, sizeof trial->fields);
    ports[RESULT_PORT] = 0;
    memcpy(trial->memory->bytes + OL_HEAP_BASE, trial->before, HEAP_BYTES);
    OlRun run = {.memory = trial->memory, .fuel = 77};
    OlStop stop = device == MODEL       ? ol_lane_model_run(trial->program, &run, NULL)
                  : device == SIMULATOR ? ol_sim_run(trial->simulated, &run, NULL)
                                        : ol_native_run(trial->native[device - FIRST_NATIVE], &run);
    assert_int_equal(run.fuel, 77);
    return stop.kind;
}

static uint64_t below(Trial *trial, uint64_t limit)
{
    return gmp_urandomm_ui(trial->random, limit);
}

/* Long runs of ones and zeros, or all ones, or no pattern. */
static void fill_bytes(Trial *trial, void *bytes, size_t count)
{
    mpz_t number;
    mpz_init(number);
    uint64_t style = below(trial, 8);
    (style < 3 ? mpz_urandomb : mpz_rrandomb)(number, trial->random, 8 * count + 2);
    mpz_tdiv_r_2exp(number, number, 8 * count);
    memset(bytes, style == 7 ? 0xFF : 0, count);
    if (style < 7)
        mpz_export(bytes, NULL, -1, 1, 0, 0, number);
    mpz_clear(number);
}

static void choose_scalars(Trial *trial)
{
    uint64_t *word = &trial->fields[OL_STREAM_WORD], *carry = &trial->fields[OL_STREAM_CARRY];
    *word = *carry = 0;
    fill_bytes(trial, word, trial->bits / 8);
    if (trial->bits == 64 && below(trial, 3) == 0)
        *word >>= 22 + below(trial, 5); /* about the most that the shorter multiplication takes */
    if (ol_stream_uses(trial->kind, OL_STREAM_CARRY) && below(trial, 3))
        fill_bytes(trial, carry, trial->bits / 8);
    if (trial->kind >= OL_STREAM_ADD && trial->kind <= OL_STREAM_NEGATE)
        *carry &= 1;
    if (trial->kind == OL_STREAM_DIV)
        *carry %= *word += !*word;
    if (trial->kind != OL_STREAM_REDUCE)
        return;
    uint8_t *modulus = trial->before + (trial->fields[OL_STREAM_A] - OL_HEAP_BASE);
    uint64_t low;
    *modulus |= 1;
    memcpy(&low, modulus, sizeof low);
    for (*word = 1; low * *word != UINT64_MAX;)
        *word *= 2 + low * *word;
    *word &= ol_lane_mask(trial->bits);
}

static void choose_case(Trial *trial, uint64_t count)
{
    uint64_t *fields = trial->fields, size = trial->bits / 8;
    OlStreamOverlap overlap = ol_streams[trial->kind].overlap;
    for (OlStreamField row = OL_STREAM_TO; row <= OL_STREAM_B; row++) {
        size_t part = (size_t)row * PART_BYTES;
        fill_bytes(trial, trial->before + part, PART_BYTES);
        fields[row] = OL_HEAP_BASE + part + size * (20 + below(trial, 8));
        if (row == OL_STREAM_TO || overlap == OL_OVERLAP_NONE || below(trial, 2))
            continue;
        uint64_t distance =
            overlap == OL_OVERLAP_SAME ? 0 : size * (below(trial, 20) >> below(trial, 4));
        fields[row] = fields[OL_STREAM_TO] + (overlap == OL_OVERLAP_BELOW ? distance : -distance);
    }
    fields[OL_STREAM_COUNT] = count;
    fields[OL_STREAM_B_COUNT] = trial->kind != OL_STREAM_PRODUCT || below(trial, 3) == 0
                                    ? count
                                    : below(trial, LONGEST) >> below(trial, 6);
    choose_scalars(trial);
}

static void read_row(const Trial *trial, mpz_t number, OlStreamField row, uint64_t count)
{
    mpz_import(number, count * trial->bits / 8, -1, 1, 0, 0,
               trial->before + (trial->fields[row] - OL_HEAP_BASE));
}

static void reduce(const Trial *trial, mpz_t x, mpz_t a, mpz_t spare)
{
    uint64_t count = trial->fields[OL_STREAM_COUNT];
    read_row(trial, x, OL_STREAM_TO, 2 * count);
    mpz_ui_pow_ui(spare, 2, count * trial->bits);
    mpz_invert(spare, a, spare);
    mpz_mul(spare, spare, x);
    mpz_cdiv_r_2exp(spare, spare, count * trial->bits);
    mpz_submul(x, a, spare);
}

/* Sets x to the row, with the result, or minus it, above. */
static void work_out(const Trial *trial, mpz_t x, mpz_t a, mpz_t b, uint64_t size)
{
    uint64_t word = trial->fields[OL_STREAM_WORD], carry = trial->fields[OL_STREAM_CARRY];
    unsigned shift = word % trial->bits;
    switch (trial->kind) {
    case OL_STREAM_FILL:
        for (uint64_t at = 0; at < size; at += trial->bits) {
            mpz_mul_2exp(x, x, trial->bits);
            mpz_add_ui(x, x, word);
        }
        return;
    case OL_STREAM_NOT:
        return mpz_com(x, a);
    case OL_STREAM_AND_NOT:
        return mpz_com(b, b), mpz_and(x, a, b);
    case OL_STREAM_AND:
        return mpz_and(x, a, b);
    case OL_STREAM_OR:
        return mpz_ior(x, a, b);
    case OL_STREAM_XOR:
        return mpz_xor(x, a, b);
    case OL_STREAM_SUB:
    case OL_STREAM_SUB_WORD:
        return mpz_sub(x, a, b), mpz_sub_ui(x, x, carry);
    case OL_STREAM_NEGATE:
        return mpz_neg(x, a), mpz_sub_ui(x, x, carry);
    case OL_STREAM_MUL:
    case OL_STREAM_MUL_ADD:
        return mpz_add_ui(x, b, carry), mpz_addmul_ui(x, a, word);
    case OL_STREAM_MUL_SUB:
        return mpz_sub_ui(x, b, carry), mpz_submul_ui(x, a, word);
    case OL_STREAM_DIV:
        mpz_set_ui(x, carry), mpz_mul_2exp(x, x, size), mpz_add(x, x, a);
        mpz_tdiv_qr_ui(x, b, x, word);
        return mpz_mul_2exp(b, b, size), mpz_add(x, x, b);
    case OL_STREAM_SHL:
        return mpz_mul_2exp(x, a, shift);
    case OL_STREAM_SHR:
        mpz_tdiv_q_2exp(x, a, shift), mpz_tdiv_r_2exp(b, a, shift);
        return mpz_mul_2exp(b, b, size + trial->bits - shift), mpz_add(x, x, b);
    case OL_STREAM_PRODUCT:
        return mpz_mul(x, a, b);
    case OL_STREAM_SQUARE:
        return mpz_mul(x, a, a);
    case OL_STREAM_REDUCE:
        return reduce(trial, x, a, b);
    default: /* the additions and the copies */
        return mpz_add(x, a, b), mpz_add_ui(x, x, carry);
    }
}

/* Fills in the heap as the stream should leave it, and gives its result. */
static uint64_t expect(const Trial *trial, uint8_t *heap)
{
    uint64_t count = trial->fields[OL_STREAM_COUNT], b_count = trial->fields[OL_STREAM_B_COUNT];
    memcpy(heap, trial->before, HEAP_BYTES);
    if (count == 0 || b_count == 0)
        return trial->fields[OL_STREAM_CARRY];
    mpz_t x, a, b;
    mpz_inits(x, a, b, NULL);
    read_row(trial, a, OL_STREAM_A, count);
    read_row(trial, b, OL_STREAM_B, ol_stream_uses(trial->kind, OL_STREAM_B) ? b_count : 0);
    uint64_t size = trial->bits * (ol_stream_is_nest(trial->kind) ? count + b_count : count);
    work_out(trial, x, a, b, size);
    mpz_fdiv_r_2exp(a, x, size);
    mpz_fdiv_q_2exp(x, x, size);
    uint8_t *to = heap + (trial->fields[OL_STREAM_TO] - OL_HEAP_BASE);
    mpz_export(memset(to, 0, size / 8), NULL, -1, 1, 0, 0, a);
    uint64_t result = ol_streams[trial->kind].gives ? mpz_get_ui(x) : 0;
    mpz_clears(x, a, b, NULL);
    return result;
}

static void check_case(Trial *trial)
{
    uint8_t heap[HEAP_BYTES];
    uint64_t result = expect(trial, heap);
    /* A kernel may change its ways once it has met a modulus a few times. */
    int runs = trial->bits < 64 ? 1 : DEVICE_COUNT + (trial->kind == OL_STREAM_REDUCE ? 4 : 0);
    for (int run = 0; run < runs; run++) {
        int device = run < DEVICE_COUNT ? run : FIRST_NATIVE;
        if (run_on(trial, device) != OL_STOP_RETURNED ||
            ol_memory_ports(trial->memory)[RESULT_PORT] != result ||
            memcmp(trial->memory->bytes + OL_HEAP_BASE, heap, HEAP_BYTES) != 0)
            fail_msg("%s of %lu and %lu %u-bit words is wrong on device %d",
                     ol_streams[trial->kind].name, trial->fields[OL_STREAM_COUNT],
                     trial->fields[OL_STREAM_B_COUNT], trial->bits, device);
    }
}

LANE_TEST(every_device_agrees_with_gmp)
{
    for (OlStreamKind kind = 0; kind < OL_STREAM_KIND_COUNT; kind++) {
        for (unsigned bits = 8; bits <= 64; bits *= 2) {
            Trial *trial = begin(arena, memory, kind, bits);
            uint64_t longest = bits < 64 ? 20 : LONGEST;
            for (uint64_t count = 0; count <= longest; count += 1 + count / 80 * below(trial, 8)) {
                for (int repeat = count < 4 ? 8 : 2; repeat; repeat--) {
                    choose_case(trial, count);
                    check_case(trial);
                }
            }
            end(trial);
        }
    }
}

static void expect_trap(Trial *trial, OlStreamField field, uint64_t value, bool simulator_too)
{
    choose_case(trial, 20);
    trial->fields[OL_STREAM_B_COUNT] = 20;
    trial->fields[field] = value;
    for (int device = 0; device < DEVICE_COUNT; device++) {
        if ((simulator_too || device != SIMULATOR) && run_on(trial, device) != OL_STOP_ADDRESS)
            fail_msg("%s with field %d at %#lx does not trap on device %d",
                     ol_streams[trial->kind].name, field, value, device);
    }
}

LANE_TEST(stray_rows_trap)
{
    for (OlStreamKind kind = 0; kind < OL_STREAM_KIND_COUNT; kind++) {
        Trial *trial = begin(arena, memory, kind, 64);
        expect_trap(trial, OL_STREAM_TO, OL_PORTS_BASE - 16, true);
        for (OlStreamField row = OL_STREAM_TO; row <= OL_STREAM_B; row++) {
            if (!ol_stream_uses(kind, row))
                continue;
            expect_trap(trial, row, OL_CONSTANTS_BASE - 8, true);
            expect_trap(trial, row, memory->size - 19 * sizeof(uint64_t), true);
            expect_trap(trial, row, -(uint64_t)8, true);
            expect_trap(trial, row, OL_HEAP_BASE + HEAP_BYTES + 4, false);
        }
        if (ol_stream_is_nest(kind))
            expect_trap(trial, OL_STREAM_A, OL_HEAP_BASE + 30 * sizeof(uint64_t), false);
        /* The simulator would work its way through the whole heap first. */
        expect_trap(trial, OL_STREAM_COUNT, UINT64_C(1) << 61, false);
        expect_trap(trial, OL_STREAM_COUNT, UINT64_MAX, false);
        end(trial);
    }
}

LANE_TEST(the_model_traps_on_a_forbidden_overlap)
{
    for (OlStreamKind kind = 0; kind < OL_STREAM_KIND_COUNT; kind++) {
        if (kind == OL_STREAM_FILL)
            continue;
        Trial *trial = begin(arena, memory, kind, 32);
        choose_case(trial, 9);
        trial->fields[OL_STREAM_B_COUNT] = 9;
        trial->fields[OL_STREAM_A] =
            trial->fields[OL_STREAM_TO] + (ol_streams[kind].overlap == OL_OVERLAP_ABOVE ? 4 : -4);
        assert_int_equal(run_on(trial, MODEL), OL_STOP_ADDRESS);
        end(trial);
    }
}

/* A kernel leaves nothing in the loop's working registers, so it may not stand in for this one. */
LANE_TEST(a_loop_whose_working_registers_are_read_is_refused)
{
    enum { STD_3_0_13 = 0xF86D0000, BLR = 0x4E800020 };
    OlStripCode code;
    ol_strip_code(OL_STREAM_COPY_UP, &code);
    OlImage *image = ol_image_new(arena);
    for (uint32_t i = 0; i < code.count; i++)
        OL_PUSH(arena, image->code, code.words[i]);
    OL_PUSH(arena, image->code, STD_3_0_13);
    OL_PUSH(arena, image->code, BLR);
    OL_PUSH(arena, image->symbols, (OlSymbol){"main", 0, image->code.count});
    OlError error;
    assert_null(ol_native_compile(image, &error));
    assert_non_null(strstr(error.message, "working registers"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_device_agrees_with_gmp),
        cmocka_unit_test(stray_rows_trap),
        cmocka_unit_test(the_model_traps_on_a_forbidden_overlap),
        cmocka_unit_test(a_loop_whose_working_registers_are_read_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

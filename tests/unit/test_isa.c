/* Properties of the SVP64 table, tools and simulator, over seeded random instructions and images.
 * tests/e2e has the fixed vectors. */
#include "backend_svp64/compile.h"
#include "backend_svp64/export.h"
#include "backend_svp64/sim.h"
#include "support/random_lanes.h"

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    OlArena arena;
    unsigned short seed[3];
} Fixture;

typedef struct {
    char *bytes;
    size_t size;
} Buffer;

static uint32_t random_word(Fixture *fixture)
{
    return jrand48(fixture->seed);
}

/* Each bit is set a quarter of the time, which makes legal encodings common. */
static uint32_t sparse_word(Fixture *fixture)
{
    uint32_t word = random_word(fixture);
    return word & random_word(fixture);
}

/* Any legal encoding of the row. */
static OlSvInsn random_instruction(Fixture *fixture, OlSvOp op, uint32_t words[2])
{
    const OlSvInfo *info = &ol_sv_table[op];
    bool prefixed = info->flags & OL_SV_CAN_PREFIX && random_word(fixture) % 4;
    OlSvInsn insn;
    do {
        words[0] =
            0x05400000 | (sparse_word(fixture) & 0x02BF001F) | (random_word(fixture) & 0x3FE0);
        words[prefixed] = info->opcode | (sparse_word(fixture) & 0x03FFFFFF);
    } while (!ol_sv_decode(words, 1 + prefixed, &insn) || insn.op != op);
    return insn;
}

static void print_text(FILE *out, const OlImage *image)
{
    assert_true(ol_image_print(out, image));
}

static Buffer written(OlArena *arena, void (*writer)(FILE *, const OlImage *), const OlImage *image)
{
    Buffer buffer;
    FILE *out = open_memstream(&buffer.bytes, &buffer.size);
    writer(out, image);
    fclose(out);
    ol_arena_defer(arena, free, buffer.bytes);
    return buffer;
}

static OlImage *assembled(OlArena *arena, const char *text)
{
    OlErrorVec errors = {0};
    OlImage *image = ol_assemble(arena, text, strlen(text), &errors);
    OL_EACH(error, errors)
        fail_msg("%u:%u: %s", error->line, error->column, error->message);
    return image;
}

static void assert_same_image(const OlImage *a, const OlImage *b)
{
    assert_int_equal(a->code.count, b->code.count);
    assert_int_equal(a->constants.count, b->constants.count);
    assert_int_equal(a->symbols.count, b->symbols.count);
    assert_memory_equal(a->code.items, b->code.items, a->code.count * sizeof(uint32_t));
    assert_memory_equal(a->constants.items, b->constants.items,
                        a->constants.count * sizeof(uint64_t));
    for (uint32_t k = 0; k < a->symbols.count; k++) {
        assert_string_equal(a->symbols.items[k].name, b->symbols.items[k].name);
        assert_int_equal(a->symbols.items[k].start, b->symbols.items[k].start);
        assert_int_equal(a->symbols.items[k].end, b->symbols.items[k].end);
    }
}

static void assert_survives_export(OlArena *arena, const OlImage *image)
{
    assert_same_image(assembled(arena, written(arena, print_text, image).bytes), image);
    Buffer object = written(arena, ol_image_write_elf, image);
    assert_same_image(ol_image_read_elf(arena, object.bytes, object.size), image);
}

static void any_words_survive_export(void **state)
{
    Fixture *fixture = *state;
    OlArena *arena = &fixture->arena;
    OlImage *image = ol_image_new(arena);
    for (int round = 0; round < 200 * OL_SV_OP_COUNT; round++) {
        uint32_t words[2] = {}, again[2];
        OlSvInsn insn = random_instruction(fixture, round % OL_SV_OP_COUNT, words);
        assert_true(ol_sv_encode(&insn, again, NULL));
        assert_memory_equal(words, again, sizeof *words * ol_sv_length(&insn));
        for (uint32_t k = 0; k < ol_sv_length(&insn); k++)
            OL_PUSH(arena, image->code, words[k]);
        if (round % 7 == 0)
            OL_PUSH(arena, image->code, random_word(fixture));
    }
    /* Functions with gaps between them, whose edges may part a prefix from its suffix. */
    OL_PUSH(arena, image->symbols,
            (OlSymbol){"\"\n.end # é", image->code.count - 9, image->code.count});
    for (uint32_t start = 1; start < 1000; start += 5)
        OL_PUSH(arena, image->symbols, (OlSymbol){"twin", start, start + 4 + start % 2});
    OL_PUSH(arena, image->constants, UINT64_MAX);
    assert_survives_export(arena, image);
}

static void compiled_images_survive_export(void **state)
{
    OlArena *arena = &((Fixture *)*state)->arena;
    for (uint64_t seed = 0; seed < 20; seed++)
        assert_survives_export(
            arena, ol_svp64_compile(arena, ol_random_lanes(arena, seed, 64), (OlSvp64Options){0}));
}

static void read_and_reexport(OlArena *arena, void *context)
{
    const Buffer *object = context;
    const OlImage *image = ol_image_read_elf(arena, object->bytes, object->size);
    assert_int_equal(assembled(arena, written(arena, print_text, image).bytes)->code.count,
                     image->code.count);
}

static void a_damaged_object_is_refused_or_still_an_image(void **state)
{
    OlArena *arena = &((Fixture *)*state)->arena;
    const OlImage *image =
        assembled(arena, ".function f\nbl g\nblr\n.function g\nblr\n.rodata\n.quad 1");
    Buffer whole = written(arena, ol_image_write_elf, image);
    OlError error;
    for (size_t at = 0; at < whole.size; at++) {
        assert_false(ol_arena_run(arena, read_and_reexport, &(Buffer){whole.bytes, at}, &error));
        for (int bit = 0; bit < 8; bit++) {
            whole.bytes[at] ^= 1 << bit;
            if (!ol_arena_run(arena, read_and_reexport, &whole, &error))
                assert_int_equal(error.status, OL_ERROR_INPUT);
            whole.bytes[at] ^= 1 << bit;
        }
    }
}

static uint64_t value_of(const OlSvState *state, OlSvFile file, int number)
{
    if (file == OL_SV_FILE_CR)
        return state->cr[number];
    if (file != OL_SV_FILE_SPECIAL)
        return (file == OL_SV_FILE_GPR ? state->gpr : state->fpr)[number];
    const uint64_t specials[OL_SV_SPECIAL_COUNT] = {state->ca | state->ca32 << 1,
                                                    state->ov | state->ov32 << 1,
                                                    state->so,
                                                    state->lr,
                                                    state->ctr,
                                                    state->vl,
                                                    state->maxvl};
    return number < OL_SV_SPECIAL_COUNT ? specials[number] : 0;
}

typedef uint8_t Roles[OL_SV_FILE_SPECIAL + 1][OL_SV_REGISTERS];

static void list_roles(const OlSvInsn *insn, const OlSvState *state, Roles roles)
{
    OlSvAccess list[OL_SV_MAX_ACCESSES];
    int count = ol_sv_accesses(insn, state->vl, state->maxvl, list);
    for (const OlSvAccess *access = list; access < list + count; access++)
        for (int k = access->first; k < access->first + access->count && k < OL_SV_REGISTERS; k++)
            roles[access->file][k] |= access->role;
}

/* Gives new values to all but the lengths and the registers that are read. */
static void scramble(Fixture *fixture, OlSvState *state, Roles roles)
{
    for (int k = 0; k < OL_SV_REGISTERS; k++) {
        uint64_t noise = random_word(fixture) * UINT64_C(0x9E3779B97F4A7C15);
        if (!(roles[OL_SV_FILE_GPR][k] & OL_SV_ROLE_READ))
            state->gpr[k] = noise;
        if (!(roles[OL_SV_FILE_FPR][k] & OL_SV_ROLE_READ))
            state->fpr[k] = noise;
        if (!(roles[OL_SV_FILE_CR][k] & OL_SV_ROLE_READ))
            state->cr[k] = noise >> 60;
    }
    const uint8_t *special = roles[OL_SV_FILE_SPECIAL];
    uint32_t noise = random_word(fixture);
    if (!(special[OL_SV_REG_CA] & OL_SV_ROLE_READ))
        state->ca = state->ca32 = noise & 1;
    if (!(special[OL_SV_REG_OV] & OL_SV_ROLE_READ))
        state->ov = state->ov32 = noise >> 1 & 1;
    if (!(special[OL_SV_REG_SO] & OL_SV_ROLE_READ))
        state->so = noise >> 2 & 1;
    if (!(special[OL_SV_REG_LR] & OL_SV_ROLE_READ))
        state->lr = noise;
    if (!(special[OL_SV_REG_CTR] & OL_SV_ROLE_READ))
        state->ctr = noise >> 30;
}

static uint8_t *wrap_address(void *bytes, uint64_t address)
{
    return (uint8_t *)bytes + address % 251;
}

/* Two states that agree on what is read must agree on what is written, and change nothing else. */
static void check_accesses(Fixture *fixture, const OlSvInsn *insn)
{
    Roles roles = {{0}};
    OlSvState before[2] = {{.vl = random_word(fixture) % 10, .maxvl = 9}}, after[2];
    scramble(fixture, &before[0], roles);
    list_roles(insn, &before[0], roles);
    before[1] = before[0];
    scramble(fixture, &before[1], roles);
    uint8_t memory[2][251] = {{1, 2, 3}, {1, 2, 3}};
    for (int side = 0; side < 2; side++) {
        OlSvSpace space = {.find_byte = wrap_address, .context = memory[side]};
        after[side] = before[side];
        if (ol_sim_step(insn, &after[side], &space) != OL_STOP_RETURNED)
            return;
    }
    assert_int_equal(after[0].pc, after[1].pc);
    assert_memory_equal(memory[0], memory[1], sizeof memory[0]);
    for (OlSvFile file = 0; file <= OL_SV_FILE_SPECIAL; file++) {
        for (int k = 0; k < OL_SV_REGISTERS; k++) {
            const OlSvState *twin = roles[file][k] & OL_SV_ROLE_WRITE ? &after[1] : &before[0];
            if (value_of(&after[0], file, k) != value_of(twin, file, k)) {
                ol_sv_print(stderr, insn, NULL);
                fail_msg(" at VL=%d: register %d of file %d", before[0].vl, k, file);
            }
        }
    }
}

static void the_visitor_lists_all_that_the_simulator_touches(void **state)
{
    for (int round = 0; round < 300 * OL_SV_OP_COUNT; round++) {
        uint32_t words[2];
        OlSvInsn insn = random_instruction(*state, round % OL_SV_OP_COUNT, words);
        check_accesses(*state, &insn);
    }
}

static int64_t refuel_once(void *context)
{
    int *polls = context;
    return (*polls)++ ? 0 : 40;
}

static void double_in_place(void *, uint8_t *request, size_t room)
{
    assert_true(room > 16 + OL_LEAST_HEAP); /* the heap follows the stack */
    *request *= 2;
}

static void a_run_serves_system_calls(void **state)
{
    OlArena *arena = &((Fixture *)*state)->arena;
    const OlImage *image = assembled(arena, "ld 3,0(2)\n stdu 3,-16(1)\n"
                                            "mr 12,1\n li 0,2\n sc\n"
                                            "ld 3,0(1)\n std 3,0(13)\n"
                                            "li 0,1\n sc\n subi 14,14,41\n sc\n"
                                            ".rodata\n .quad 21");
    OlMemory memory;
    OlError error;
    assert_true(ol_memory_map(&memory, &error));
    int polls = 0;
    OlRun run = {&memory, 5, refuel_once, double_in_place, &polls};
    OlSimWatch watch = {0};
    assert_int_equal(ol_sim_run(ol_sim_load(arena, image), &run, &watch).kind, OL_STOP_OUT_OF_FUEL);
    assert_int_equal(ol_memory_ports(&memory)[0], 42);
    assert_int_equal(run.fuel, -1);
    assert_int_equal(watch.instructions, 11);
    ol_memory_unmap(&memory);
}

static int set_up(void **state)
{
    *state = calloc(1, sizeof(Fixture));
    return *state ? 0 : -1;
}

static int tear_down(void **state)
{
    ol_arena_free(&((Fixture *)*state)->arena);
    free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_words_survive_export),
        cmocka_unit_test(compiled_images_survive_export),
        cmocka_unit_test(a_damaged_object_is_refused_or_still_an_image),
        cmocka_unit_test(the_visitor_lists_all_that_the_simulator_touches),
        cmocka_unit_test(a_run_serves_system_calls),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

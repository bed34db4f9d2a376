/* Code run natively a block at a time leaves the whole state as the simulator does. */
#include "native/native.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { BLOCKS = 400, BLOCK_INSTRUCTIONS = 6, STATES = 12, MEMORY_BYTES = 256, BUDGET = 40 };

typedef struct {
    OlSvState state;
    uint8_t memory[MEMORY_BYTES];
    uint64_t stop, instructions;
} Machine;

static uint64_t random_word(void)
{
    return (uint64_t)mrand48() << 32 | (uint32_t)mrand48();
}

static uint64_t awkward_word(void)
{
    static const uint64_t edges[] = {0, 64, UINT64_C(1) << 31, UINT64_C(1) << 32, UINT64_C(1) << 63,
                                     /* infinities, 1.0 and 2.0^63 */
                                     0x7FF0000000000000, 0xFFF0000000000000, 0x3FF0000000000000,
                                     0x43E0000000000000};
    switch (lrand48() % 4) {
    case 0:
        return random_word();
    case 1:
        return lrand48() % MEMORY_BYTES;
    default:
        return edges[lrand48() % 2 ? 0 : lrand48() % OL_COUNT(edges)] + lrand48() % 3 - 1;
    }
}

/* Registers are few, so that operands often overlap. */
static int32_t random_operand(const OlSvOperand *operand)
{
    switch (operand->kind) {
    case OL_SV_KIND_NUMBER:
        return lrand48() % 3 ? lrand48() % (2 << lrand48() % 6) : (int16_t)mrand48();
    case OL_SV_KIND_OFFSET:
    case OL_SV_KIND_TARGET:
        return 4 * (lrand48() % 8 - 2);
    default:
        return lrand48() % 12 + (lrand48() % 16 ? 0 : 116);
    }
}

static void add_instruction(OlArena *arena, OlImage *image, OlSvOp op)
{
    const OlSvInfo *info = &ol_sv_table[op];
    uint32_t words[2];
    OlSvInsn insn;
    do {
        insn = (OlSvInsn){op, .prefixed = lrand48() % 2, .rc = lrand48() % 4 == 0,
                          .oe = lrand48() % 3 == 0};
        for (int index = 0; index < info->operand_count; index++) {
            insn.operands[index] = random_operand(&info->operands[index]);
            if (insn.prefixed && info->operands[index].slot >= 0 && lrand48() % 3)
                insn.vectors |= 1 << index;
        }
        insn.mode.reduce = insn.prefixed && lrand48() % 4 == 0;
        insn.mode.reverse = insn.mode.reduce && lrand48() % 2;
    } while (!ol_sv_encode(&insn, words, NULL));
    for (uint32_t index = 0; index < ol_sv_length(&insn); index++)
        OL_PUSH(arena, image->code, words[index]);
}

static void randomise(Machine *machine, int vl)
{
    OlSvState *state = &machine->state;
    memset(machine, 0, sizeof *machine);
    for (int index = 0; index < OL_SV_REGISTERS; index++) {
        state->gpr[index] = awkward_word();
        state->fpr[index] = awkward_word();
        state->cr[index] = lrand48() % 16;
    }
    for (int index = 0; index < MEMORY_BYTES; index++)
        machine->memory[index] = lrand48();
    uint8_t *flags[] = {&state->ca, &state->ca32, &state->ov, &state->ov32, &state->so};
    for (size_t index = 0; index < OL_COUNT(flags); index++)
        *flags[index] = lrand48() % 2;
    state->ctr = lrand48() % 3;
    state->vl = vl;
    state->maxvl = vl + 1;
}

/* Gives the number of elements that the simulator executed. */
static uint64_t run(const OlSimProgram *program, Machine *machine, OlSimWatch watch)
{
    OlSvSpace space = {machine->memory, .readable = 8, .writable = 16, .size = MEMORY_BYTES};
    machine->stop = ol_sim_run_raw(program, &machine->state, &space, BUDGET, &watch).kind;
    machine->instructions = watch.instructions;
    return watch.elements;
}

static void random_blocks_agree(void **)
{
    const char *asked = getenv("OFFLANE_TEST_CASES");
    long blocks = asked ? strtol(asked, NULL, 10) : BLOCKS;
    uint64_t elements = 0, left_to_simulator = 0;
    for (long seed = 0; seed < blocks; seed++) {
        srand48(seed);
        OlArena arena = {0};
        OlImage *image = ol_image_new(&arena);
        add_instruction(&arena, image, seed % OL_SV_OP_COUNT);
        for (int index = 1; index < BLOCK_INSTRUCTIONS; index++)
            add_instruction(&arena, image, lrand48() % OL_SV_OP_COUNT);
        const OlSimProgram *program = ol_sim_load(&arena, image);
        OlSimWatch native = ol_native_watch(&arena, image);
        Machine expected, actual;
        int vl = (int)(lrand48() % 8);
        for (int index = 0; index < STATES; index++) {
            randomise(&expected, vl);
            memcpy(&actual, &expected, sizeof actual);
            elements += run(program, &expected, (OlSimWatch){0});
            left_to_simulator += run(program, &actual, native);
            if (memcmp((char *)&expected, (char *)&actual, sizeof actual) != 0)
                fail_msg("seed %ld differs", seed);
        }
        ol_arena_free(&arena);
    }
    assert_true(left_to_simulator < elements / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_blocks_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

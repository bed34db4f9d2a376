/* The allocation checker refuses allocations that have been spoilt on purpose. */
#include "backend_svp64/machine.h"
#include "backend_svp64/sim.h"
#include "support/random_lanes.h"
#include "support/texts.h"

#include <string.h>

enum { SEEDS = 150 };

typedef enum {
    WRONG_INPUT,
    WRONG_OUTPUT,
    LOST_CARRY,
    LOST_SETVL,
    WRONG_SLOT,
    WRONG_DESTINATION,
    WRONG_DIRECTION,
} Fault;

/* These two tell whether the fault applied. */
static bool spoil_step(OlMachineStep *step, Fault fault)
{
    bool has_operands = ol_step_has_op(step) && step->operand_count > 1;
    if (fault == WRONG_INPUT && has_operands && step->operands[1].reads)
        step->operands[1].value ^= 2;
    else if (fault == WRONG_OUTPUT && has_operands && step->operands[0].writes != OL_NONE)
        step->operands[0].value ^= 2;
    else if (fault == LOST_CARRY && has_operands && step->op == OL_SV_ADDIC)
        step->op = OL_SV_ADDI;
    else if (fault == LOST_SETVL && step->set_length)
        step->set_length = 0;
    else
        return false;
    return true;
}

static bool spoil_transfer(OlTransfer *transfer, Fault fault)
{
    bool copies = transfer->kind == OL_TRANSFER_COPY;
    bool overlaps = abs((int)transfer->to - (int)transfer->from) < transfer->count;
    if (fault == WRONG_SLOT && copies && transfer->from > OL_FIRST_SLOT)
        transfer->from--;
    else if (fault == WRONG_DESTINATION && transfer->to < OL_FIRST_FPR)
        transfer->to ^= 1;
    else if (fault == WRONG_DIRECTION && copies && overlaps)
        transfer->reverse = !transfer->reverse;
    else
        return false;
    return true;
}

typedef struct {
    Fault fault;
    OlMemory memory;
    uint64_t seed;
    const OlLaneProgram *program;
    OlMachine **machines;
    unsigned caught;
} Trial;

/* Spoils the first fit after as many steps as the seed says. */
static bool spoil(const Trial *trial, OlMachine *machine)
{
    OL_EACH(at, machine->order) {
        OlMachineBlock *block = &machine->blocks[*at];
        uint32_t next = 0, position = block->start;
        OL_EACH(step, block->steps) {
            bool due = position++ > trial->seed % 32;
            for (; next < step->transfers_end; next++)
                if (due && spoil_transfer(&block->transfers.items[next], trial->fault))
                    return true;
            if (due && spoil_step(step, trial->fault))
                return true;
        }
    }
    return false;
}

static void check_all(OlArena *, void *context)
{
    const Trial *trial = context;
    for (uint32_t i = 0; i < trial->program->functions.count; i++)
        ol_machine_check(trial->machines[i]);
}

/* Some faults do no harm, such as a move of a dead word. The checker may pass only those. */
static void run_trial(OlArena *arena, void *context)
{
    Trial *trial = context;
    const OlLaneProgram *program = trial->program = ol_random_lanes(arena, trial->seed, 64);
    trial->machines = OL_NEW(arena, OlMachine *, program->functions.count);
    bool spoilt = false;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        OlMachine *machine = ol_machine_select(arena, program, program->functions.items[i]);
        ol_machine_analyse(machine);
        ol_machine_allocate(machine, trial->seed % 2 * 24);
        ol_machine_set_lengths(machine);
        ol_machine_check(machine);
        spoilt = spoilt || spoil(trial, machine);
        trial->machines[i] = machine;
    }
    OlError error;
    if (!ol_arena_run(arena, check_all, trial, &error)) {
        assert_int_equal(error.status, OL_ERROR_INTERNAL);
        assert_non_null(strstr(error.message, "bad allocation in "));
        trial->caught++;
        return;
    }
    OlLaneOutcome expected = ol_random_lanes_expect(program, &trial->memory, trial->seed);
    OlSimProgram *loaded = ol_sim_load(arena, ol_machine_emit(arena, program, trial->machines));
    OlRun run = ol_random_lanes_start(&trial->memory, trial->seed);
    OlStop stop = ol_sim_run(loaded, &run, NULL);
    OlLaneOutcome actual = ol_random_lanes_outcome(&run, stop);
    assert_memory_equal(&expected, &actual, sizeof actual);
}

static void is_caught(void **state)
{
    Trial trial = {.fault = *(Fault *)*state};
    OlError error;
    assert_true(ol_memory_map(&trial.memory, &error));
    for (trial.seed = 0; trial.seed < SEEDS; trial.seed++) {
        OlArena arena = {0};
        if (!ol_arena_run(&arena, run_trial, &trial, &error))
            fail_msg("seed %llu: %s", (unsigned long long)trial.seed, error.message);
        ol_arena_free(&arena);
    }
    ol_memory_unmap(&trial.memory);
    assert_in_range(trial.caught, SEEDS / 10, SEEDS);
}

#define FAULT(fault)                                                      \
    {                                                                     \
        .name = #fault, .test_func = is_caught, .initial_state = &(Fault) \
        {                                                                 \
            fault                                                         \
        }                                                                 \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAULT(WRONG_INPUT), FAULT(WRONG_OUTPUT),      FAULT(LOST_CARRY),      FAULT(LOST_SETVL),
        FAULT(WRONG_SLOT),  FAULT(WRONG_DESTINATION), FAULT(WRONG_DIRECTION),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

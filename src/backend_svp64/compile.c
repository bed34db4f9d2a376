/* The back end's stages, in order. */
#include "backend_svp64/machine.h"

OlImage *ol_svp64_compile(OlArena *arena, const OlLaneProgram *program, OlSvp64Options options)
{
#ifdef OL_DEBUG
    options.check = true;
#endif
    if (program->word_bits != 64)
        ol_arena_fail(arena, OL_ERROR_INPUT, "SVP64 needs 64-bit words, not %u-bit ones",
                      program->word_bits);
    OlMachine **machines = OL_NEW(arena, OlMachine *, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        OlMachine *machine = ol_machine_select(arena, program, program->functions.items[i]);
        ol_machine_analyse(machine);
        ol_machine_allocate(machine, options.register_limit);
        ol_machine_set_lengths(machine);
        if (options.check)
            ol_machine_check(machine);
        machines[i] = machine;
    }
    return ol_machine_emit(arena, program, machines);
}

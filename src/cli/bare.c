/* Bare code on either device, and its registers by name. */
#include "cli/sim.h"

#include "cli/commands.h"

#include "native/native.h"

#include <stdlib.h>
#include <string.h>

OlBareCode ol_bare_load(OlArena *arena, const OlImage *image, const OlSimOptions *options)
{
    OlSimWatch simulated = {.trace = options->trace ? stderr : NULL};
    return (OlBareCode){ol_sim_load(arena, image), options->fuel,
                        options->native ? ol_native_watch(arena, image) : simulated};
}

OlStop ol_bare_run(OlBareCode *code, OlSvState *state, const OlSvSpace *space)
{
    uint64_t before = code->watch.instructions;
    OlStop stop = ol_sim_run_raw(code->program, state, space, code->fuel, &code->watch);
    code->fuel -= code->watch.instructions - before;
    return stop;
}

const char *ol_stop_text(OlStopKind kind)
{
    static const char *const texts[] = {
        [OL_STOP_RETURNED] = "returned",       [OL_STOP_DECLINED] = "declined",
        [OL_STOP_OUT_OF_FUEL] = "out of fuel", [OL_STOP_STACK] = "stack overflow",
        [OL_STOP_ADDRESS] = "stray address",   [OL_STOP_ILLEGAL] = "illegal instruction",
    };
    return texts[kind];
}

const char *ol_set_register(OlSvState *state, const char *name, const char *number, uint64_t value)
{
    const struct {
        const char *name;
        void *first;
        uint64_t count, greatest; /* a register that takes less than any value is a byte */
    } files[] = {
        {"r", state->gpr, OL_SV_REGISTERS, UINT64_MAX},
        {"f", state->fpr, OL_SV_REGISTERS, UINT64_MAX},
        {"cr", state->cr, OL_SV_REGISTERS, 15},
        {"ctr", &state->ctr, 0, UINT64_MAX},
        {"ca", &state->ca, 0, 1},
        {"ov", &state->ov, 0, 1},
        {"so", &state->so, 0, 1},
        {"vl", &state->vl, 0, 127},
        {"maxvl", &state->maxvl, 0, 127},
    };
    for (size_t k = 0; k < OL_COUNT(files); k++) {
        uint64_t index = 0;
        if (strcmp(name, files[k].name) != 0 ||
            (files[k].count ? !ol_parse_value(number, &index) || index >= files[k].count : *number))
            continue;
        if (value > files[k].greatest)
            return "the value is too large for the register";
        if (files[k].greatest == UINT64_MAX)
            ((uint64_t *)files[k].first)[index] = value;
        else
            ((uint8_t *)files[k].first)[index] = value;
        return NULL;
    }
    return "there is no such register";
}

/* Running programs: the fetch loop, the calling convention, system calls and tracing. */
#include "backend_svp64/execute.h"
#include "backend_svp64/export.h"

#include <inttypes.h>

struct OlSimProgram {
    const OlImage *image;
    OlSvStep *steps; /* one for every word, since a branch may land on a suffix */
};

OlSimProgram *ol_sim_load(OlArena *arena, const OlImage *image)
{
    OlSimProgram *program = OL_NEW(arena, OlSimProgram, 1);
    *program = (OlSimProgram){image, OL_NEW(arena, OlSvStep, image->code.count)};
    for (uint32_t at = 0; at < image->code.count; at++) {
        OlSvInsn insn;
        bool legal = ol_sv_decode(image->code.items + at, image->code.count - at, &insn);
        ol_sv_prepare(&program->steps[at], legal ? &insn : NULL);
    }
    return program;
}

typedef struct {
    FILE *out;
    const char *separator;
} Changes;

static void print_change(Changes changes, const char *name, int number, uint64_t before,
                         uint64_t after)
{
    if (before == after)
        return;
    fprintf(changes.out, "%s%s", changes.separator, name);
    if (number >= 0)
        fprintf(changes.out, "%d", number);
    fprintf(changes.out, after < 10 ? "=%" PRIu64 : "=0x%" PRIx64, after);
}

void ol_sv_print_changes(FILE *out, const char *separator, const OlSvState *before,
                         const OlSvState *after)
{
    Changes changes = {out, separator};
    for (int k = 0; k < OL_SV_REGISTERS; k++)
        print_change(changes, "r", k, before->gpr[k], after->gpr[k]);
    for (int k = 0; k < OL_SV_REGISTERS; k++)
        print_change(changes, "f", k, before->fpr[k], after->fpr[k]);
    for (int k = 0; k < OL_SV_REGISTERS; k++)
        print_change(changes, "cr", k, before->cr[k], after->cr[k]);
    print_change(changes, "ca", -1, before->ca, after->ca);
    print_change(changes, "ov", -1, before->ov, after->ov);
    print_change(changes, "so", -1, before->so, after->so);
    print_change(changes, "lr", -1, before->lr, after->lr);
    print_change(changes, "ctr", -1, before->ctr, after->ctr);
    print_change(changes, "vl", -1, before->vl, after->vl);
    print_change(changes, "maxvl", -1, before->maxvl, after->maxvl);
}

static OlStopKind execute_traced(OlSvMachine *machine, const OlSimProgram *program, FILE *out)
{
    OlSvState before = *machine->element.state;
    const OlSvStep *step = &program->steps[before.pc / 4];
    fprintf(out, "%6" PRIx64 ": ", before.pc);
    ol_image_print_instruction(out, program->image, before.pc / 4);
    OlStopKind trap = step->execute(machine, step);
    ol_sv_print_changes(out, "  ", &before, machine->element.state);
    fputc('\n', out);
    return trap;
}

OlStop ol_sim_run_raw(const OlSimProgram *program, OlSvState *state, const OlSvSpace *space,
                      uint64_t budget, OlSimWatch *watch)
{
    OlSvMachine machine = {{.state = state, .bits = 64}, space, 0};
    FILE *trace = watch ? watch->trace : NULL;
    uint64_t end = 4 * (uint64_t)program->image->code.count, last = state->pc, executed = 0;
    OlStopKind stop = OL_STOP_RETURNED;
    bool has_shortcut = watch && watch->shortcut;
    while (state->pc < end && executed < budget && !stop) {
        last = state->pc;
        uint64_t ran =
            has_shortcut ? watch->shortcut(watch->context, state, space, budget - executed) : 0;
        executed += ran ? ran : 1;
        if (ran)
            continue;
        const OlSvStep *step = &program->steps[last / 4];
        stop = trace ? execute_traced(&machine, program, trace) : step->execute(&machine, step);
    }
    if (watch) {
        watch->instructions += executed;
        watch->elements += machine.elements;
    }
    if (stop || state->pc == end)
        return (OlStop){.kind = stop};
    if (state->pc < end)
        return (OlStop){.kind = OL_STOP_OUT_OF_FUEL};
    state->pc = last;
    return (OlStop){.kind = OL_STOP_ADDRESS};
}

OlStopKind ol_sim_step(const OlSvInsn *insn, OlSvState *state, const OlSvSpace *space)
{
    OlSvMachine machine = {{.state = state, .bits = 64}, space, 0};
    OlSvStep step;
    ol_sv_prepare(&step, insn);
    return step.execute(&machine, &step);
}

OlStop ol_sim_serve(OlRun *run, uint64_t number, uint64_t argument, uint64_t *fuel)
{
    OlMemory *memory = run->memory;
    switch (number) {
    case OL_SC_DECLINE:
        return (OlStop){OL_STOP_DECLINED, argument};
    case OL_SC_POLL: {
        run->fuel = (int64_t)*fuel;
        int64_t more = run->poll ? run->poll(run->context) : 0;
        if (more <= 0)
            return (OlStop){.kind = OL_STOP_OUT_OF_FUEL};
        *fuel = more;
        return (OlStop){.kind = OL_STOP_RETURNED};
    }
    case OL_SC_SERVICE:
        if (!run->service)
            return (OlStop){.kind = OL_STOP_ILLEGAL};
        if (argument < OL_PORTS_BASE || argument >= memory->size)
            return (OlStop){.kind = OL_STOP_ADDRESS};
        run->service(run->context, memory->bytes + argument, memory->size - argument);
        return (OlStop){.kind = OL_STOP_RETURNED};
    default:
        return (OlStop){.kind = OL_STOP_ILLEGAL};
    }
}

bool ol_sim_resume(const OlImage *image, OlRun *run, OlSvState *state, OlStop *stop)
{
    if (stop->kind != OL_STOP_ILLEGAL ||
        image->code.items[state->pc / 4] != ol_sv_table[OL_SV_SC].opcode)
        return false;
    *stop = ol_sim_serve(run, state->gpr[OL_REG_SCRATCH], state->gpr[OL_REG_SERVICE],
                         &state->gpr[OL_REG_FUEL]);
    if (stop->kind != OL_STOP_RETURNED)
        return false;
    state->pc += 4;
    return true;
}

void ol_sim_enter(const OlImage *image, OlRun *run, OlSvState *state)
{
    ol_image_load(image, run->memory);
    state->gpr[OL_REG_STACK] = OL_HEAP_BASE;
    state->gpr[OL_REG_CONSTANTS] = OL_CONSTANTS_BASE;
    state->gpr[OL_REG_PORTS] = OL_PORTS_BASE;
    state->gpr[OL_REG_FUEL] = run->fuel;
    state->lr = 4 * (uint64_t)image->code.count;
    state->pc = image->symbols.count ? 4 * (uint64_t)image->symbols.items[0].start : 0;
}

OlSvSpace ol_sim_space(const OlMemory *memory)
{
    return (OlSvSpace){.bytes = memory->bytes,
                       .readable = OL_CONSTANTS_BASE,
                       .writable = OL_PORTS_BASE,
                       .size = memory->size,
                       .stack_limit = OL_STACK_LIMIT};
}

OlStop ol_sim_run(const OlSimProgram *program, OlRun *run, OlSimWatch *watch)
{
    OlSvState state = {0};
    OlStop stop;
    ol_sim_enter(program->image, run, &state);
    do {
        OlSvSpace space = ol_sim_space(run->memory);
        stop = ol_sim_run_raw(program, &state, &space, UINT64_MAX, watch);
    } while (ol_sim_resume(program->image, run, &state, &stop));
    run->fuel = state.gpr[OL_REG_FUEL];
    return stop;
}

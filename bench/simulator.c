/* Prints the simulator's speed on several kinds of code, in element operations a second. */
#include "backend_svp64/export.h"
#include "backend_svp64/sim.h"

#include <string.h>
#include <time.h>

enum { INSTRUCTIONS = 2000000, RUNS = 5 };

/* Each is an endless loop, which the budget of instructions stops. */
static const struct {
    const char *name, *text;
} kernels[] = {
    {"scalar (Collatz step)", "li 3,27\n"
                              "top: andi. 4,3,1\n srdi 5,3,1\n mulli 6,3,3\n addi 6,6,1\n"
                              "iseleq 3,5,6\n std 3,0(13)\n cmpdi 3,0\n bne top"},
    {"bigint row, VL=4", "setvl 0,0,4,0,1,1\n li 3,-3\n sv.addi *32,0,-5\n"
                         "top: addic 4,0,0\n sv.maddedu *40,*32,3,4\n sv.adde *48,*40,*48\n"
                         "addze 4,4\n b top"},
    {"load, add, store, VL=16", "setvl 0,0,16,0,1,1\n"
                                "top: sv.ld *32,0(13)\n sv.adde *32,*32,*48\n"
                                "sv.std *32,0(13)\n b top"},
    {"masked, VL=32", "setvl 0,0,32,0,1,1\n li 3,0x5a5a\n"
                      "top: sv.add/m=r3 *32,*32,*64\n sv.xor/m=~r3 *64,*32,*64\n b top"},
    {"16-bit elements, VL=64", "setvl 0,0,64,0,1,1\n"
                               "top: sv.mulld/w=16 *32,*32,*64\n b top"},
};

static double best_rate(const OlSimProgram *program, const OlImage *image, OlMemory *memory)
{
    double best = 0;
    for (int round = 0; round < RUNS; round++) {
        OlSvState state = {0};
        OlSvSpace space = ol_sim_space(memory);
        OlSimWatch watch = {0};
        ol_sim_enter(image, &(OlRun){.memory = memory}, &state);
        clock_t start = clock();
        if (ol_sim_run_raw(program, &state, &space, INSTRUCTIONS, &watch).kind !=
            OL_STOP_OUT_OF_FUEL)
            return 0;
        double rate = watch.elements / ((double)(clock() - start) / CLOCKS_PER_SEC);
        best = OL_MAX(best, rate);
    }
    return best;
}

static void measure(OlArena *arena, void *memory)
{
    for (size_t k = 0; k < OL_COUNT(kernels); k++) {
        OlErrorVec errors = {0};
        const OlImage *image =
            ol_assemble(arena, kernels[k].text, strlen(kernels[k].text), &errors);
        if (!image)
            ol_arena_raise(arena, errors.items);
        double rate = best_rate(ol_sim_load(arena, image), image, memory);
        if (rate == 0)
            ol_arena_fail(arena, OL_ERROR_INTERNAL, "%s stopped early", kernels[k].name);
        printf("%-26s %5.0f million element operations a second\n", kernels[k].name, rate / 1e6);
    }
}

int main(void)
{
    OlArena arena = {0};
    OlMemory memory = {0};
    OlError error;
    bool measured =
        ol_memory_map(&memory, &error) && ol_arena_run(&arena, measure, &memory, &error);
    if (!measured)
        fprintf(stderr, "%s\n", error.message);
    ol_arena_free(&arena);
    ol_memory_unmap(&memory);
    return !measured;
}

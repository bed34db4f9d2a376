/* The native device on whole images, against the simulator. */
#include "backend_svp64/compile.h"
#include "backend_svp64/export.h"
#include "native/native.h"
#include "support/random_lanes.h"
#include "support/texts.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct {
    OlArena arena;
    OlMemory memory;
} Fixture;

static int set_up(void **state)
{
    static Fixture fixture;
    OlError error;
    *state = &fixture;
    return !ol_memory_map(&fixture.memory, &error);
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    ol_arena_free(&fixture->arena);
    ol_memory_unmap(&fixture->memory);
    return unsetenv("OFFLANE_PORTABLE");
}

/* The lines of a function called main, with semicolons between them; more functions may follow. */
static OlImage *assemble(Fixture *fixture, const char *lines)
{
    char text[2048];
    int length = snprintf(text, sizeof text, ".function main;%s\n", lines);
    for (char *at = text; (at = strchr(at, ';'));)
        *at = '\n';
    OlErrorVec errors = {0};
    OlImage *image = ol_assemble(&fixture->arena, text, length, &errors);
    if (!image)
        fail_msg("%s: %s", lines, errors.items[0].message);
    return image;
}

static OlStop run_native(const OlImage *image, OlRun *run)
{
    OlError error;
    OlNativeCode *code = ol_native_compile(image, &error);
    if (!code)
        fail_msg("%s", error.message);
    OlStop stop = ol_native_run(code, run);
    ol_native_free(code);
    return stop;
}

static void compare_random_programs(Fixture *fixture, uint64_t first_seed)
{
    const char *asked = getenv("OFFLANE_TEST_CASES");
    uint64_t count = asked ? strtoull(asked, NULL, 10) : 25;
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        OlLaneProgram *program = ol_random_lanes(&fixture->arena, seed, 64);
        OlSvp64Options options = {.register_limit = seed % 4 == 0 ? 8 : 0};
        OlImage *image = ol_svp64_compile(&fixture->arena, program, options);
        OlRun run = ol_random_lanes_start(&fixture->memory, seed);
        OlStop stop = ol_sim_run(ol_sim_load(&fixture->arena, image), &run, NULL);
        OlLaneOutcome expected = ol_random_lanes_outcome(&run, stop);
        run = ol_random_lanes_start(&fixture->memory, seed);
        stop = run_native(image, &run);
        OlLaneOutcome actual = ol_random_lanes_outcome(&run, stop);
        if (memcmp(&expected, &actual, sizeof actual) != 0)
            fail_msg("seed %lu differs", seed);
        ol_arena_free(&fixture->arena);
    }
}

static void random_programs_agree(void **state)
{
    compare_random_programs(*state, 100);
}

static void random_programs_agree_in_the_portable_form(void **state)
{
    setenv("OFFLANE_PORTABLE", "1", true);
    compare_random_programs(*state, 1000000);
}

static bool file_has(const char *path, const char *text)
{
    char line[4096];
    bool found = false;
    FILE *file = opened(fopen(path, "r"));
    while (fgets(line, sizeof line, file))
        found |= strstr(line, text) != NULL;
    fclose(file);
    return found;
}

static bool listing_has(const OlImage *image, const char *text)
{
    char *listing;
    size_t size;
    OlError error;
    FILE *out = open_memstream(&listing, &size);
    assert_true(ol_native_print(out, image, &error));
    fclose(out);
    bool found = strstr(listing, text);
    free(listing);
    return found;
}

/* Twice d +- (a * b + c) from the ports. If stray, t is stored too, though the idiom has it dead.
 */
static OlImage *assemble_rows(Fixture *fixture, int length, bool subtracts, bool stray)
{
    const char *row = subtracts ? "subfc 0,2,2; sv.maddedu *96,*32,3,4; sv.subfe *64,*96,*64;"
                                  "subfze 4,4; neg 4,4"
                                : "addic 0,2,0; sv.maddedu *96,*32,3,4; sv.adde *64,*96,*64;"
                                  "addze 4,4";
    char lines[1024];
    snprintf(lines, sizeof lines,
             "setvl 0,0,%d,0,1,1; ld 3,0(13); ld 4,8(13); sv.ld *32,16(13); sv.ld *64,272(13);"
             "%s; %s; sv.std *64,272(13); std 4,8(13); addze 5,2; std 5,0(13); %s blr",
             length, row, row, stray ? "sv.std *96,16(13);" : "");
    return assemble(fixture, lines);
}

static void fused_rows_carry_at_every_length(void **state)
{
    enum { WORDS = 66 };
    static const uint64_t fills[] = {UINT64_MAX, 0, 0x9E3779B97F4A7C15};
    Fixture *fixture = *state;
    uint64_t *ports = ol_memory_ports(&fixture->memory), expected[WORDS];
    for (int shape = 0; shape < 2 * 20; shape++) {
        OlImage *image = assemble_rows(fixture, 1 + shape / 2, shape % 2, shape % 3 == 0);
        for (int pass = 0; pass < 2 * (int)OL_COUNT(fills); pass++) {
            OlRun run = {.memory = &fixture->memory};
            for (int index = 0; index < WORDS; index++)
                ports[index] = fills[pass / 2] * (pass < 4 ? 1 : index + 1);
            if (pass % 2 == 0) {
                ol_sim_run(ol_sim_load(&fixture->arena, image), &run, NULL);
                memcpy(expected, ports, sizeof expected);
            } else {
                assert_int_equal(run_native(image, &run).kind, OL_STOP_RETURNED);
                assert_memory_equal(ports, expected, sizeof expected);
            }
        }
    }
}

static void rows_are_assembly_unless_portable(void **state)
{
    OlImage *image = assemble_rows(*state, 4, false, false);
    assert_int_equal(listing_has(image, "adox"), file_has("/proc/cpuinfo", " adx"));
    setenv("OFFLANE_PORTABLE", "1", true);
    assert_false(listing_has(image, "mulx"));
    assert_true(listing_has(image, "i128"));
}

static void stops_are_the_simulators(void **state)
{
    static const struct {
        const char *lines;
        OlStop stop;
    } cases[] = {
        {"ld 3,0(0); std 3,0(13); blr", {OL_STOP_ADDRESS, 0}},
        {"std 3,0(2); blr", {OL_STOP_ADDRESS, 0}},
        {"std 3,-8(13); blr", {OL_STOP_ADDRESS, 0}},
        {"ld 3,-8(1); blr", {OL_STOP_RETURNED, 0}},
        {"ld 3,-8(0); blr", {OL_STOP_ADDRESS, 0}},
        {"ld 3,0(1); blr", {OL_STOP_RETURNED, 0}},
        {"li 3,1; sldi 3,3,40; lbz 3,0(3); blr", {OL_STOP_ADDRESS, 0}},
        {"stb 3,-1(13); blr", {OL_STOP_ADDRESS, 0}},
        {"addi 1,1,-32; setvl 0,0,4,0,1,1; sv.std *32,0(1); addi 1,1,32; blr", {0, 0}},
        {"addi 3,13,-4; setvl 0,0,4,0,1,1; sv.std *32,0(3); blr", {OL_STOP_ADDRESS, 0}},
        {"li 3,-1; ldx 4,3,0; blr", {OL_STOP_ADDRESS, 0}},
        {"addi 14,14,-3; .long 0; blr", {OL_STOP_ILLEGAL, 0}},
        {"li 0,9; sc; blr", {OL_STOP_ILLEGAL, 0}},
        {"li 0,2; mr 12,13; sc; blr", {OL_STOP_ILLEGAL, 0}},
        {"lis 12,-1; ori 12,12,7; li 0,0; sc; b .", {OL_STOP_DECLINED, 0xFFFF0007}},
        {"top: addi 14,14,-7; cmpdi 14,0; bge top; li 0,1; sc; b top", {OL_STOP_OUT_OF_FUEL, 0}},
        {"addi 1,1,-4096; std 0,0(1); bl main; addi 1,1,4096; blr", {OL_STOP_STACK, 0}},
    };
    Fixture *fixture = *state;
    for (size_t index = 0; index < OL_COUNT(cases); index++) {
        OlImage *image = assemble(fixture, cases[index].lines);
        OlRun run = {.memory = &fixture->memory, .fuel = 100}, simulated = run;
        OlStop stops[] = {run_native(image, &run),
                          ol_sim_run(ol_sim_load(&fixture->arena, image), &simulated, NULL)};
        for (size_t device = 0; device < OL_COUNT(stops); device++)
            if (memcmp(&stops[device], &cases[index].stop, sizeof(OlStop)) != 0)
                fail_msg("%s: device %zu gave %d", cases[index].lines, device, stops[device].kind);
        assert_int_equal(run.fuel, simulated.fuel);
    }
}

static void recursion_is_deep_and_bounded(void **state)
{
    Fixture *fixture = *state;
    OlRun run = {.memory = &fixture->memory};
    OlImage *image = assemble(
        fixture, "ld 16,0(13); bl sum; std 16,0(13); blr; .function sum; cmpdi 16,0; beq done;"
                 "addi 1,1,-16; std 16,0(1); addi 16,16,-1; bl sum; ld 3,0(1); add 16,16,3;"
                 "addi 1,1,16; done: blr");
    *ol_memory_ports(&fixture->memory) = 200000;
    assert_int_equal(run_native(image, &run).kind, OL_STOP_RETURNED);
    assert_int_equal(*ol_memory_ports(&fixture->memory), 20000100000);
    /* With no frame on the device, only the host's stack can run out. */
    assert_int_equal(run_native(assemble(fixture, "bl main; blr"), &run).kind, OL_STOP_STACK);
}

typedef struct {
    const OlMemory *memory;
    int polls;
} Poller;

static int64_t clobbering_poll(void *context)
{
    Poller *poller = context;
    char text[64];
    assert_true((uintptr_t)__builtin_frame_address(0) - (uintptr_t)poller->memory->host_stack >=
                OL_HOST_STACK_BYTES);
    snprintf(text, sizeof text, "%g %g", poller->polls / 3.0, 1e300);
    return ++poller->polls < 5 ? 10 : 0;
}

static void polls_keep_registers_and_use_the_hosts_stack(void **state)
{
    Fixture *fixture = *state;
    OlImage *image = assemble(
        fixture, "setvl 0,0,15,0,1,1; sv.ld *32,0(13); sv.lfd *16,120(13); li 3,1; mtvsrd 1,3;"
                 "fcfid 1,1; top: sv.addi *32,*32,1; sv.fadd *16,*16,1; sv.std *32,0(13);"
                 "sv.stfd *16,120(13); addi 14,14,-1; cmpdi 14,0; bge top; li 0,1; sc; b top");
    Poller poller = {&fixture->memory, 0};
    OlRun run = {&fixture->memory, .fuel = 10, .poll = clobbering_poll, .context = &poller};
    assert_int_equal(run_native(image, &run).kind, OL_STOP_OUT_OF_FUEL);
    assert_int_equal(poller.polls, 5);
    const uint64_t *ports = ol_memory_ports(&fixture->memory);
    const double turns = 55;
    for (int index = 0; index < 15; index++) {
        assert_int_equal(ports[index], 55);
        assert_memory_equal(&ports[15 + index], &turns, sizeof turns);
    }
}

static void images_off_the_convention_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"li 3,1", "byte 0: it runs off the end"},
        {"nop; b other; .function other; blr", "byte 4: it jumps out of its function"},
        {"bl inside; inside: blr", "calls no function's start"},
        {"b 8; sv.add 40,3,4; blr", "jumps into an instruction"},
        {"beq two; one: nop; two: beq one; blr", "a loop with two entries"},
        {"sv.add *32,*32,*40; blr", "no such instruction or mode"},
        {"setvl 0,0,4,0,1,1; sv.add/m=r3 *32,*32,*40; blr", "no such instruction or mode"},
        {"setvl 0,0,9,0,1,1; sv.add *120,*32,*40; blr", "no such instruction or mode"},
        {"li 13,0; blr", "writes a fixed register"},
        {"addi 1,1,16; blr", "no frame of constant size"},
        {"ld 3,0(13); add 1,1,3; blr", "no frame of constant size"},
        {"addi 1,1,-16; blr", "without restoring r1"},
        {"beqlr; blr", "returns on a condition"},
        {"bso done; done: blr", "summary overflow"},
    };
    for (size_t index = 0; index < OL_COUNT(cases); index++) {
        OlError error;
        assert_null(ol_native_compile(assemble(*state, cases[index][0]), &error));
        assert_int_equal(error.status, OL_ERROR_INPUT);
        if (!strstr(error.message, cases[index][1]))
            fail_msg("%s: %s", cases[index][0], error.message);
    }
}

static void a_missing_plugin_says_what_to_do(void **state)
{
    OlError error;
    setenv("OFFLANE_LLVM", "/nonexistent/offlane-llvm.so", true);
    OlNativeCode *code = ol_native_compile(assemble(*state, "blr"), &error);
    unsetenv("OFFLANE_LLVM");
    assert_null(code);
    assert_int_equal(error.status, OL_ERROR_SYSTEM);
    assert_non_null(strstr(error.message, "install llvm-dev"));
    assert_non_null(strstr(error.message, "/nonexistent"));
}

static void the_process_is_left_as_it_was(void **state)
{
    Fixture *fixture = *state;
    OlImage *image = assemble(fixture, "li 12,42; li 0,0; sc; b .");
    OlRun run = {.memory = &fixture->memory};
    OlError error;
    OlNativeCode *code = ol_native_compile(image, &error);
    assert_false(file_has("/proc/self/maps", " rwx"));
    assert_true(file_has("/proc/self/status", "Threads:\t1\n"));
    /* LLVM's handlers come all together, and cmocka leaves this signal alone. */
    struct sigaction action;
    assert_int_equal(sigaction(SIGXCPU, NULL, &action), 0);
    assert_true(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    pid_t child = fork();
    if (child == 0)
        _exit(ol_native_run(code, &run).code + run_native(image, &run).code);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 84);
    ol_native_free(code);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(random_programs_agree),
        TEST(random_programs_agree_in_the_portable_form),
        TEST(fused_rows_carry_at_every_length),
        TEST(rows_are_assembly_unless_portable),
        TEST(stops_are_the_simulators),
        TEST(recursion_is_deep_and_bounded),
        TEST(polls_keep_registers_and_use_the_hosts_stack),
        TEST(images_off_the_convention_are_refused),
        TEST(a_missing_plugin_says_what_to_do),
        TEST(the_process_is_left_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

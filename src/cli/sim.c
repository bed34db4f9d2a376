/* `offlane sim`: its options, and running an image. */
#include "cli/sim.h"

#include "backend_svp64/export.h"
#include "cli/commands.h"
#include "cli/images.h"
#include "lanes/service.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_FUEL = 100000000, PORT_COUNT = (OL_STACK_LIMIT - OL_PORTS_BASE) / 8 };

static const char help[] =
    "usage: offlane sim [OPTIONS] (IMAGE | --cases FILE)\n\n"
    "Calls an image's entry, then prints the registers and ports that changed, and the counts of\n"
    "instructions and element operations. IMAGE may also be assembly text, or words in hex.\n"
    "A trap gives exit status 1.\n\n"
    "  --device sim|native  the simulator (default), or translation to this CPU\n"
    "  --set NAME=VALUE     start with rN, fN, crN, portN, ca, ov, so, ctr, vl or maxvl so;\n"
    "                       VALUE,VALUE,... fills consecutive registers or ports\n"
    "  --fuel N             trap after N instructions (default 100000000)\n"
    "  --trace              write each instruction and its effects to standard error\n"
    "  --cases FILE         run each line's JSON object, with its `words` and `in`, and print\n"
    "                       the final state in the form of `out`\n\n"
    "example:\n"
    "  printf 'setvl 0,0,2,0,1,1\\nsv.adde *4,*4,*8\\n' | offlane sim --set r4=-1,0 --set r8=1 -\n";

typedef struct {
    OlSimOptions device;
    const char *cases;
    const char **settings; /* the values of --set */
    int setting_count;
} Options;

static const char *set_one(OlSvState *state, uint64_t *ports, const char *name, const char *number,
                           const char *text)
{
    uint64_t value, index;
    if (!ol_parse_value(text, &value))
        return "a value is a decimal or 0x number of up to 64 bits";
    if (strcmp(name, "port") != 0)
        return ol_set_register(state, name, number, value);
    if (!ol_parse_value(number, &index) || index >= PORT_COUNT)
        return "there is no such port";
    ports[index] = value;
    return NULL;
}

/* Gives NULL, or what is wrong with the setting. */
static const char *apply(OlArena *arena, const char *setting, OlSvState *state, uint64_t *ports)
{
    char *values = ol_arena_string(arena, setting, strlen(setting));
    const char *target = strsep(&values, "=");
    size_t letters = strcspn(target, "0123456789");
    const char *name = ol_arena_string(arena, target, letters), *number = target + letters;
    const char *fault = values ? NULL : "expected NAME=VALUE";
    char next[24];
    while (values && !fault) {
        fault = set_one(state, ports, name, number, strsep(&values, ","));
        snprintf(next, sizeof next, "%llu", strtoull(number, NULL, 10) + 1);
        number = next;
    }
    return fault;
}

static void unmap(void *memory)
{
    ol_memory_unmap(memory);
}

static void answer_service(void *context, uint8_t *request, size_t room)
{
    ol_service_answer(context, request, room);
}

static int report_trap(const OlImageFile *file, OlStop stop, uint64_t pc)
{
    char instruction[128] = "";
    FILE *text = fmemopen(instruction, sizeof instruction - 1, "w");
    if (text && pc / 4 < file->image->code.count)
        ol_image_print_instruction(text, file->image, pc / 4);
    if (text)
        fclose(text);
    fflush(stdout);
    if (stop.kind == OL_STOP_DECLINED)
        return ol_complain("%s: declined with code %" PRIu32 " at 0x%" PRIx64, file->path,
                           stop.code, pc);
    return ol_complain("%s: trap: %s at 0x%" PRIx64 ": %s", file->path, ol_stop_text(stop.kind), pc,
                       instruction);
}

static int run_image(OlArena *arena, const OlImageFile *file)
{
    const Options *options = file->options;
    if (file->image->code.count == 0)
        return ol_complain("%s has no instructions", file->path);
    OlRun run = {
        .memory = OL_NEW(arena, OlMemory, 1), .fuel = INT64_MAX, .service = answer_service};
    run.context = run.memory;
    OlError error;
    ol_arena_defer(arena, unmap, run.memory);
    if (!ol_memory_map(run.memory, &error))
        ol_arena_raise(arena, &error);
    uint64_t *ports = ol_memory_ports(run.memory);
    OlSvState state = {0};
    ol_sim_enter(file->image, &run, &state);
    for (int k = 0; k < options->setting_count; k++) {
        const char *fault = apply(arena, options->settings[k], &state, ports);
        if (fault)
            return ol_usage_error("sim", "--set %s: %s", options->settings[k], fault);
    }
    const OlSvState first_state = state;
    const uint64_t *first_ports = OL_COPY(arena, ports, PORT_COUNT);

    OlBareCode code = ol_bare_load(arena, file->image, &options->device);
    OlSvSpace space = ol_sim_space(run.memory);
    OlStop stop;
    do
        stop = ol_bare_run(&code, &state, &space);
    while (ol_sim_resume(file->image, &run, &state, &stop));

    fputs(ol_stop_text(stop.kind), stdout);
    ol_sv_print_changes(stdout, "\n", &first_state, &state);
    for (int k = 0; k < PORT_COUNT; k++)
        if (ports[k] != first_ports[k])
            printf("\nport%d=0x%" PRIx64, k, ports[k]);
    putchar('\n');
    if (!options->device.native)
        printf("instructions: %" PRIu64 "\nelements: %" PRIu64 "\n", code.watch.instructions,
               code.watch.elements);
    return stop.kind == OL_STOP_RETURNED ? 0 : report_trap(file, stop, state.pc);
}

/* Gives the exit status, or -1 to go on. */
static int parse_options(int argc, char **argv, Options *options)
{
    static const char *const devices[] = {"sim", "native"};
    static const struct option known[] = {{"device", required_argument, NULL, 'd'},
                                          {"set", required_argument, NULL, 's'},
                                          {"fuel", required_argument, NULL, 'f'},
                                          {"trace", no_argument, NULL, 't'},
                                          {"cases", required_argument, NULL, 'c'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        switch (option) {
        case 'd': {
            int device = ol_choose(argv[0], "device", optarg, devices, OL_COUNT(devices));
            if (device < 0)
                return OL_EXIT_USAGE;
            options->device.native = device;
            break;
        }
        case 's':
            options->settings[options->setting_count++] = optarg;
            break;
        case 'f':
            if (!ol_parse_value(optarg, &options->device.fuel) || options->device.fuel > INT64_MAX)
                return ol_usage_error(argv[0], "--fuel takes a count of instructions, not '%s'",
                                      optarg);
            break;
        case 't':
            options->device.trace = true;
            break;
        case 'c':
            options->cases = optarg;
            break;
        case 'h':
            return fputs(help, stdout) == EOF;
        default:
            return ol_option_error(argv, option);
        }
    }
    return -1;
}

static int simulate(int argc, char **argv, Options *options)
{
    if (options->device.trace && options->device.native)
        return ol_usage_error(argv[0], "--trace needs --device sim");
    if (options->device.trace)
        setvbuf(stderr, NULL, _IOLBF, 0);
    if (options->cases && (optind < argc || options->setting_count))
        return ol_usage_error(argv[0], "--cases takes neither an IMAGE nor --set");
    if (options->cases)
        return ol_run_cases(options->cases, &options->device);
    const char *path = ol_only_argument(argc, argv, "an IMAGE or --cases FILE");
    return path ? ol_with_image(path, run_image, options) : OL_EXIT_USAGE;
}

int ol_command_sim(int argc, char **argv)
{
    Options options = {.device.fuel = DEFAULT_FUEL, .settings = calloc(argc, sizeof(char *))};
    if (!options.settings)
        return ol_complain("out of memory");
    int status = parse_options(argc, argv, &options);
    if (status < 0)
        status = simulate(argc, argv, &options);
    free(options.settings);
    return status;
}

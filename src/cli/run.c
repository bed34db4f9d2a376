/* `offlane run`: a Python program goes to the user's Python, a bytecode one to the embedded VM. */
#include "cli/bytecode.h"
#include "cli/commands.h"
#include "cli/launch.h"
#include "offload/embedded.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: offlane run [OPTIONS] (PROGRAM.py | -m MODULE | PROGRAM.olb) [ARGUMENTS...]\n\n"
    "Runs a program as python3 would, with its hot integer code on the device.\n\n"
    "options:\n"
    "  --device NAME  native (the default), sim, lanes, checked or host\n"
    "  --lane-bits N  the word width of --device lanes: 8, 16, 32 or 64 (the default)\n"
    "  --check HOW    compare with the reference: sample (the default), all or off\n"
    "  --eager        offload all that can be at first use, hot or not: for testing\n"
    "  --report       at exit, print what ran where, and why, on stderr\n"
    "  --stats FILE   at exit, write statistics to FILE as JSON\n\n"
    "example:\n"
    "  offlane run --report bench/workloads/word_collatz.py 100000\n";

typedef struct {
    OlOptions options;
    bool report;
    const char *stats;  /* a path, or NULL */
    const char *module; /* or NULL */
} Request;

static int run_python(const Request *request, char **arguments)
{
    const char device[] = {'0' + request->options.device, '\0'};
    const char check[] = {'0' + request->options.check, '\0'};
    char lane_bits[12];
    snprintf(lane_bits, sizeof lane_bits, "%u", request->options.lane_bits);
    const char *settings[] = {"run",
                              device,
                              lane_bits,
                              check,
                              request->options.eager ? "eager" : "",
                              request->report ? "report" : "",
                              request->stats ?: "",
                              request->module ? "-m" : "",
                              request->module,
                              NULL};
    return ol_launch(settings, arguments);
}

static int call_main(OlRuntime *runtime, const OlBytecodeCall *call, const char *path)
{
    OlValue result;
    OlError error;
    if (!ol_embedded_run(runtime, call->module, call->function, call->values, stdout, &result,
                         &error)) {
        fflush(stdout);
        return ol_complain_of(path, &error);
    }
    if (result.type != OL_VALUE_NONE) {
        ol_value_print(stdout, result);
        putchar('\n');
    }
    ol_value_release(result);
    fflush(stdout);
    return 0;
}

static int run_call(const Request *request, const OlBytecodeCall *call, char **arguments)
{
    OlRuntime *runtime = ol_runtime_new(request->options);
    if (!runtime)
        return ol_complain("out of memory");
    int status = call_main(runtime, call, arguments[0]);
    ol_runtime_write_mismatches(runtime, stderr, (const char *const *)arguments);
    if (ol_runtime_fault(runtime))
        ol_complain("running on the host alone: %s", ol_runtime_fault(runtime));
    if (request->report)
        ol_runtime_write_report(runtime, stderr);
    if (request->stats) {
        FILE *file = fopen(request->stats, "w");
        bool written = file && ol_runtime_write_stats(runtime, file);
        if (!file || fclose(file) != 0 || !written)
            status = ol_complain("cannot write %s: %s", request->stats, strerror(errno));
    }
    ol_runtime_free(runtime);
    return status;
}

static int run_bytecode(const Request *request, char **arguments)
{
    OlBytecodeCall call;
    int status = ol_bytecode_call_open(&call, arguments[0], "main", arguments + 1, NULL)
                     ? run_call(request, &call, arguments)
                     : OL_EXIT_FAILURE;
    ol_bytecode_call_close(&call);
    return status;
}

/* Better to hear of a bad path now than after a long run. */
static bool can_write(const char *path)
{
    FILE *file = fopen(path, "a");
    return file && fclose(file) == 0;
}

static int start(Request *request, char **arguments)
{
    if (!request->module && !arguments[0])
        return ol_usage_error("run", "name a program, or a module with -m");
    if (request->options.lane_bits && request->options.device != OL_DEVICE_LANES)
        return ol_usage_error("run", "--lane-bits needs --device lanes");
    if (request->stats && !can_write(request->stats))
        return ol_complain("cannot write %s: %s", request->stats, strerror(errno));
    request->options.timed = request->report || request->stats;
    if (!request->module && ol_is_bytecode_path(arguments[0]))
        return run_bytecode(request, arguments);
    return run_python(request, arguments);
}

/* For the options that have a list of values. False after a usage error. */
static bool choose(OlOptions *options, int option)
{
    static const char *const widths[] = {"8", "16", "32", "64"};
    int choice;
    if (option == 'd') {
        choice = ol_choose("run", "device", optarg, ol_device_names, OL_DEVICE_COUNT);
        options->device = choice;
    } else if (option == 'c') {
        choice = ol_choose("run", "check", optarg, ol_check_names, OL_CHECK_COUNT);
        options->check = choice;
    } else {
        choice = ol_choose("run", "word width", optarg, widths, OL_COUNT(widths));
        options->lane_bits = 4U << (choice + 1);
    }
    return choice >= 0;
}

int ol_command_run(int argc, char **argv)
{
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"eager", no_argument, NULL, 'e'},
                                            {"report", no_argument, NULL, 'r'},
                                            {"stats", required_argument, NULL, 's'},
                                            {"lane-bits", required_argument, NULL, 'l'},
                                            {"check", required_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    Request request = {0};
    int option;
    /* As in python3, all that follows the program or the module is its own. */
    while (!request.module && (option = getopt_long(argc, argv, "+:hm:", options, NULL)) != -1) {
        switch (option) {
        case 'c':
        case 'd':
        case 'l':
            if (!choose(&request.options, option))
                return OL_EXIT_USAGE;
            break;
        case 'e':
            request.options.eager = true;
            break;
        case 'r':
            request.report = true;
            break;
        case 's':
            request.stats = optarg;
            break;
        case 'm':
            request.module = optarg;
            break;
        case 'h':
            fputs(help, stdout);
            return 0;
        default:
            return ol_option_error(argv, option);
        }
    }
    return start(&request, argv + optind);
}

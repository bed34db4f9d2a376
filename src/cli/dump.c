/* `offlane dump`: one function, of Python or bytecode, at one stage of compilation. */
#include "cli/bytecode.h"
#include "cli/commands.h"
#include "cli/launch.h"
#include "offload/runtime.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: offlane dump --stage STAGE [OPTIONS] FILE FUNCTION [ARGUMENTS...]\n\n"
    "Compiles a function of a Python or .olb file for these arguments, as far as one stage.\n"
    "The arguments are literals; with none, small integers are assumed. A Python file is run\n"
    "first, as an import would run it.\n\n"
    "options:\n"
    "  --stage STAGE     bytecode, kinds, region, lanes, asm, llvm, or elf for an object file\n"
    "  --dot             with region or lanes: the control flow, for Graphviz\n"
    "  --after PASS      with lanes: stop after this pass\n"
    "  --disable PASSES  switch off these passes, with commas between\n"
    "  -o FILE           write there, and not to stdout\n\n"
    "example:\n"
    "  offlane dump --stage asm bench/workloads/word_collatz.py chain_length 27\n";

static const char assumed_argument[] = "100";

static int write_dump(const OlBytecodeCall *call, OlDump dump, const char *output, char **words)
{
    FILE *out = output ? fopen(output, "wb") : stdout;
    if (!out)
        return ol_complain("cannot write %s: %s", output, strerror(errno));
    OlError error;
    int status = 0;
    if (!ol_dump(out, call->module, call->function, call->values, dump, &error))
        status = ol_complain("%s: %s: %s", words[0], words[1], error.message);
    if (output && fclose(out) != 0)
        status = ol_complain("cannot write %s: %s", output, strerror(errno));
    return status;
}

/* The words are the file, the function and its arguments. */
static int start(OlDump dump, const char *output, char **words)
{
    if (dump.stage == OL_STAGE_COUNT)
        return ol_usage_error("dump", "choose a stage with --stage");
    if (!words[0] || !words[1])
        return ol_usage_error("dump", "name a file and a function in it");
    if (dump.stage == OL_STAGE_ELF && !output && isatty(STDOUT_FILENO))
        return ol_usage_error("dump", "an object file is not for a terminal: name a file with -o");
    if (!ol_is_bytecode_path(words[0])) {
        const char stage[] = {'0' + dump.stage, '\0'};
        const char *settings[] = {"dump",
                                  stage,
                                  dump.dot ? "dot" : "",
                                  dump.after ?: "",
                                  dump.disabled ?: "",
                                  output ?: "",
                                  assumed_argument,
                                  NULL};
        return ol_launch(settings, words);
    }
    OlBytecodeCall call;
    int status = ol_bytecode_call_open(&call, words[0], words[1], words + 2, assumed_argument)
                     ? write_dump(&call, dump, output, words)
                     : OL_EXIT_FAILURE;
    ol_bytecode_call_close(&call);
    return status;
}

int ol_command_dump(int argc, char **argv)
{
    static const struct option options[] = {
        {"stage", required_argument, NULL, 's'}, {"dot", no_argument, NULL, 'g'},
        {"after", required_argument, NULL, 'a'}, {"disable", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},        {0}};
    OlDump dump = {.stage = OL_STAGE_COUNT};
    const char *output = NULL;
    /* Options come first, so that an argument may be a negative number. */
    for (int option; (option = getopt_long(argc, argv, "+:ho:", options, NULL)) != -1;) {
        switch (option) {
        case 's': {
            int stage = ol_choose("dump", "stage", optarg, ol_stage_names, OL_STAGE_COUNT);
            if (stage < 0)
                return OL_EXIT_USAGE;
            dump.stage = stage;
            break;
        }
        case 'g':
            dump.dot = true;
            break;
        case 'a':
            dump.after = optarg;
            break;
        case 'd':
            dump.disabled = optarg;
            break;
        case 'o':
            output = optarg;
            break;
        case 'h':
            fputs(help, stdout);
            return 0;
        default:
            return ol_option_error(argv, option);
        }
    }
    return start(dump, output, argv + optind);
}

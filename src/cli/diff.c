/* `offlane diff`: the differential tester. Python's functions and programs go to the user's Python.
 */
#include "difftest/diff.h"
#include "cli/bytecode.h"
#include "cli/commands.h"
#include "cli/launch.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 1024 };

static const char help[] =
    "usage: offlane diff [OPTIONS] (FILE [FUNCTION] | --random)\n\n"
    "Runs the functions of a Python or .olb file, or random programs, through every stage and\n"
    "compares the answers. A Python file is run first, as an import would run it.\n\n"
    "options:\n"
    "  --seed N         which inputs and programs are made up; the default is 0\n"
    "  --cases N        how many: 1000 for each function, or 10000 for --random\n"
    "  --input VALUES   literals for one call, with commas between; may be repeated. Other inputs\n"
    "                   are then made up only with --cases, and are of the same types\n"
    "  --fuel N         the steps after which an input counts as unfinished\n"
    "  --threads N      the default is OMP_NUM_THREADS, or one for each core\n"
    "  --language NAME  with --random: both (the default), bytecode or python\n"
    "  --first N        with --random: the number of the first program\n\n"
    "example:\n"
    "  offlane diff bench/workloads/word_totient.py gcd\n";

/* In the order in which Python is given them. */
typedef enum { SEED, CASES, FUEL, THREADS, FIRST, LANGUAGE, NUMBER_COUNT } Number;

typedef struct {
    uint64_t numbers[NUMBER_COUNT];
    bool is_random;
    const char **inputs; /* ends with NULL */
} Request;

static int diff_bytecode(const Request *request, const char *source, char **words)
{
    const uint64_t *numbers = request->numbers;
    OlDiffOptions options = {.seed = numbers[SEED],
                             .cases = numbers[CASES],
                             .fuel = (int64_t)numbers[FUEL],
                             .threads = numbers[THREADS],
                             .first = numbers[FIRST],
                             .source = source,
                             .path = words[0],
                             .names = words[0] && words[1] ? (const char **)words + 1 : NULL,
                             .inputs = request->inputs,
                             .progress = isatty(STDERR_FILENO) ? ol_diff_show_progress : NULL,
                             .context = stderr};
    OlDiffResult result;
    OlError error;
    if (!ol_diff(stdout, &options, &result, &error))
        return ol_complain_of(words[0] ?: "diff", &error);
    return result.failed ? OL_EXIT_FAILURE : 0;
}

static int diff_python(const Request *request, char **words)
{
    char texts[NUMBER_COUNT][24];
    const char *settings[NUMBER_COUNT + 4] = {"diff"};
    for (Number i = 0; i < NUMBER_COUNT; i++) {
        snprintf(texts[i], sizeof texts[i], "%llu", (unsigned long long)request->numbers[i]);
        settings[1 + i] = texts[i];
    }
    settings[1 + NUMBER_COUNT] = words[0] ?: "";
    settings[2 + NUMBER_COUNT] = words[0] && words[1] ? words[1] : "";
    return ol_launch(settings, (char **)request->inputs);
}

static int start(const Request *request, char **words)
{
    if (request->is_random ? words[0] || request->inputs[0] : !words[0])
        return ol_usage_error("diff", "name a file, or ask for --random with no file or input");
    if (words[0] && words[1] && words[2])
        return ol_usage_error("diff", "name one function at most, after the file");
    if (request->inputs[0] && !words[1])
        return ol_usage_error("diff", "--input needs a function's name after the file");
    if (request->numbers[THREADS] > MOST_THREADS)
        return ol_usage_error("diff", "--threads is at most %d", MOST_THREADS);
    if (words[0] ? !ol_is_bytecode_path(words[0]) : request->numbers[LANGUAGE] != OL_DIFF_BYTECODE)
        return diff_python(request, words);
    if (!words[0])
        return diff_bytecode(request, NULL, words);
    size_t length;
    char *source = ol_read_input(words[0], &length);
    int status = !source                    ? OL_EXIT_FAILURE
                 : strlen(source) != length ? ol_complain("%s holds a NUL byte", words[0])
                                            : diff_bytecode(request, source, words);
    free(source);
    return status;
}

static int parse(Request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"seed", required_argument, NULL, SEED},   {"cases", required_argument, NULL, CASES},
        {"fuel", required_argument, NULL, FUEL},   {"threads", required_argument, NULL, THREADS},
        {"first", required_argument, NULL, FIRST}, {"language", required_argument, NULL, LANGUAGE},
        {"input", required_argument, NULL, 'i'},   {"random", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},          {0}};
    const char **input = request->inputs;
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return 0;
        }
        if (option == 'i') {
            *input++ = optarg;
        } else if (option == 'r') {
            request->is_random = true;
        } else if (option == LANGUAGE) {
            int language =
                ol_choose("diff", "language", optarg, ol_diff_language_names, OL_DIFF_LANGUAGES);
            if (language < 0)
                return OL_EXIT_USAGE;
            request->numbers[LANGUAGE] = language;
        } else if (option >= NUMBER_COUNT) {
            return ol_option_error(argv, option);
        } else if (!ol_parse_value(optarg, &request->numbers[option]) ||
                   request->numbers[option] > INT64_MAX) {
            return ol_usage_error("diff", "--%s takes a count, not '%s'", options[option].name,
                                  optarg);
        }
    }
    return start(request, argv + optind);
}

int ol_command_diff(int argc, char **argv)
{
    Request request = {.inputs = calloc(argc + 1, sizeof *request.inputs)};
    int status = request.inputs ? parse(&request, argc, argv) : ol_complain("out of memory");
    free(request.inputs);
    return status;
}

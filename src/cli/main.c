/* The `offlane` command: finds the subcommand and runs it. */
#include "cli/commands.h"
#include "support/vec.h"
#include "support/version.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
#define X(name, summary) {#name, summary, ol_command_##name},
    OL_COMMANDS(X)
#undef X
};

static void print_help(FILE *out)
{
    fputs("usage: offlane COMMAND [OPTIONS] ...\n\n"
          "Runs the integer hot paths of unmodified Python programs as SVP64 code.\n\n"
          "commands:\n",
          out);
    for (size_t i = 0; i < OL_COUNT(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\noptions:\n"
          "  --help     this text; after a command, that command's\n"
          "  --version  the version\n\n"
          "example:\n"
          "  offlane run --report program.py 1000\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return OL_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("offlane " OL_VERSION);
        return 0;
    }
    for (size_t i = 0; i < OL_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return ol_usage_error("", "unknown command '%s'", argv[1]);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return ol_complain("cannot write the output: %s", strerror(errno));
    return status;
}

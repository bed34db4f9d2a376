/* The subcommands of `offlane`, and what they share. */
#ifndef OL_CLI_COMMANDS_H
#define OL_CLI_COMMANDS_H

#include "support/error.h"

#include <stddef.h>

enum { OL_EXIT_FAILURE = 1, OL_EXIT_USAGE = 2 };

/* Rows: name, summary. Each is a function ol_command_NAME that takes its own name as argv[0] and
 * gives the exit status. */
#define OL_COMMANDS(X)                                              \
    X(run, "run a Python or bytecode program, offloading hot code") \
    X(dump, "print a function at one stage of compilation")         \
    X(diff, "compare every stage, on functions or random programs") \
    X(asm, "assemble SVP64 to an image")                            \
    X(disasm, "print an image as assembly")                         \
    X(sim, "run an image, or cases, on a device")

#define X(name, summary) int ol_command_##name(int argc, char **argv);
OL_COMMANDS(X)
#undef X

/* These print one line on stderr, and give OL_EXIT_FAILURE or, the first, OL_EXIT_USAGE. */
int ol_usage_error(const char *command, const char *format, ...) OL_PRINTF(2);
int ol_complain(const char *format, ...) OL_PRINTF(1);
int ol_complain_of(const char *path, const OlError *error);

/* For getopt_long's '?' and ':', where the short options begin with ":" or "+:". */
int ol_option_error(char **argv, int option);
/* The index of an option's value among its choices; or -1, after a usage error that lists them. */
int ol_choose(const char *command, const char *what, const char *value, const char *const *choices,
              int count);

/* A decimal or 0x number of up to 64 bits, perhaps negative. */
bool ol_parse_value(const char *text, uint64_t *value);

/* A whole file, or standard input for "-", with a NUL after it: the caller's to free.
 * NULL, after a complaint, if it cannot be read or is longer than 64 MiB. */
char *ol_read_input(const char *path, size_t *length);

#endif

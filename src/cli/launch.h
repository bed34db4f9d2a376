/* Hands a subcommand over to the user's Python. */
#ifndef OL_CLI_LAUNCH_H
#define OL_CLI_LAUNCH_H

#include <stdbool.h>

/* Whether a path names a bytecode file, which needs no Python. */
bool ol_is_bytecode_path(const char *path);

/* Becomes Python running one of the package's scripts, on two lists of arguments that end with
 * NULL. It returns, with an exit status, only if it cannot. */
int ol_launch(const char *script, const char *const *settings, char *const *arguments);

#endif

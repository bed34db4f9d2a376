/* Hands a subcommand over to the user's Python. */
#ifndef OL_CLI_LAUNCH_H
#define OL_CLI_LAUNCH_H

/* Becomes Python running the package's _launch.py, on two lists of arguments that end with
 * NULL. It returns, with an exit status, only if it cannot. */
int ol_launch(const char *const *settings, char *const *arguments);

#endif

/* Finds the Python package beside this program, and executes the user's Python on it. */
#include "cli/launch.h"

#include "cli/commands.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How `python3 -m offlane` names its interpreter and that one's options, a word to a line. */
static const char interpreter_variable[] = "OFFLANE_INTERPRETER";

static bool find_script(char path[PATH_MAX])
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        strcpy(program, ".");
    snprintf(path, PATH_MAX, "%s/python/offlane/_launch.py", dirname(program));
    return access(path, R_OK) == 0;
}

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

static int execute(char *interpreter, const char *path, const char *const *settings,
                   const char *const *arguments)
{
    size_t most = strlen(interpreter) + 1 + count_words(settings) + count_words(arguments) + 2;
    const char **words = calloc(most, sizeof *words);
    if (!words)
        return ol_complain("out of memory");
    size_t count = 0;
    while (interpreter)
        words[count++] = strsep(&interpreter, "\n");
    words[count++] = path;
    while (*settings)
        words[count++] = *settings++;
    while (*arguments)
        words[count++] = *arguments++;
    execvp(words[0], (char *const *)words);
    int status = ol_complain("cannot run %s: %s", words[0], strerror(errno));
    free(words);
    return status;
}

int ol_launch(const char *const *settings, char *const *arguments)
{
    char path[PATH_MAX];
    if (!find_script(path))
        return ol_complain("cannot find %s: run `make` to build the Python package", path);
    const char *chosen = getenv(interpreter_variable);
    char *interpreter = strdup(chosen && *chosen ? chosen : "python3");
    if (!interpreter)
        return ol_complain("out of memory");
    unsetenv(interpreter_variable);
    int status = execute(interpreter, path, settings, (const char *const *)arguments);
    free(interpreter);
    return status;
}

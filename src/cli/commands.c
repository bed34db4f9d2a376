/* Messages, option values and input files, for all subcommands. */
#include "cli/commands.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_INPUT_MIB = 64, FIRST_CAPACITY = 1 << 16 };

static void say(const char *format, va_list arguments)
{
    fputs("offlane: ", stderr);
    vfprintf(stderr, format, arguments);
}

int ol_usage_error(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fprintf(stderr, " (see `offlane %s%s--help`)\n", command, *command ? " " : "");
    return OL_EXIT_USAGE;
}

int ol_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return OL_EXIT_FAILURE;
}

int ol_complain_of(const char *path, const OlError *error)
{
    if (!error->line)
        return ol_complain("%s: %s", path, error->message);
    return ol_complain("%s:%u:%u: %s", path, error->line, error->column, error->message);
}

int ol_option_error(char **argv, int option)
{
    const char *given = argv[optind - 1];
    if (option == ':')
        return ol_usage_error(argv[0], "%s needs a value", given);
    if (optopt && strncmp(given, "--", 2) != 0)
        return ol_usage_error(argv[0], "unknown option -%c", optopt);
    return ol_usage_error(argv[0], "unknown option %s", given);
}

int ol_choose(const char *command, const char *what, const char *value, const char *const *choices,
              int count)
{
    char list[256] = "";
    for (int i = 0; i < count; i++) {
        if (strcmp(value, choices[i]) == 0)
            return i;
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
    }
    ol_usage_error(command, "unknown %s '%s': choose from %s", what, value, list);
    return -1;
}

bool ol_parse_value(const char *text, uint64_t *value)
{
    bool negative = *text == '-';
    char *after;
    errno = 0;
    uint64_t magnitude = strtoull(text + negative, &after, strpbrk(text, "xX") ? 16 : 10);
    *value = negative ? -magnitude : magnitude;
    return isdigit((unsigned char)text[negative]) && !*after && !errno &&
           (!negative || magnitude <= UINT64_C(1) << 63);
}

/* When it gives NULL, the cause is an errno. */
static char *read_all(FILE *file, size_t *length, int *cause)
{
    const size_t limit = (size_t)MAX_INPUT_MIB << 20;
    char *text = NULL;
    *length = 0;
    for (size_t capacity = FIRST_CAPACITY; capacity <= limit; capacity *= 2) {
        char *larger = realloc(text, capacity + 1);
        *cause = ENOMEM;
        if (!larger)
            break;
        text = larger;
        *length += fread(text + *length, 1, capacity + 1 - *length, file);
        if (ferror(file)) {
            *cause = errno;
            break;
        }
        if (*length <= capacity) {
            text[*length] = '\0';
            return text;
        }
        *cause = EFBIG;
    }
    free(text);
    return NULL;
}

char *ol_read_input(const char *path, size_t *length)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    int cause = file ? 0 : errno;
    char *text = file ? read_all(file, length, &cause) : NULL;
    if (!text && cause == EFBIG)
        ol_complain("%s is longer than the limit of %d MiB", path, MAX_INPUT_MIB);
    else if (!text)
        ol_complain("cannot read %s: %s", path, strerror(cause));
    if (file && file != stdin)
        fclose(file);
    return text;
}

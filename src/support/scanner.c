#include "support/scanner.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool in_word(char c)
{
    return (c & 0x80) || isalnum((unsigned char)c) || c == '_' || c == '.';
}

OlScanner ol_scan_open(OlArena *arena, const char *text, size_t length)
{
    const char *end = text + length;
    if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    return (OlScanner){arena, text, end, text, 1};
}

/* A line ends with the text, at an LF, or at a CR that no LF follows. */
static bool at_break(const OlScanner *scanner)
{
    const char *at = scanner->at;
    return at == scanner->end || *at == '\n' ||
           (*at == '\r' && at + 1 < scanner->end && at[1] != '\n');
}

void ol_scan_skip_line(OlScanner *scanner)
{
    while (!at_break(scanner))
        scanner->at++;
}

bool ol_scan_at_line_end(OlScanner *scanner)
{
    while (!at_break(scanner) && isspace((unsigned char)*scanner->at))
        scanner->at++;
    if (scanner->at < scanner->end && *scanner->at == '#')
        ol_scan_skip_line(scanner);
    return at_break(scanner);
}

bool ol_scan_next_line(OlScanner *scanner)
{
    while (ol_scan_at_line_end(scanner)) {
        if (scanner->at == scanner->end)
            return false;
        scanner->line_start = ++scanner->at;
        scanner->line++;
    }
    return true;
}

void ol_scan_expect_line_end(OlScanner *scanner)
{
    if (!ol_scan_at_line_end(scanner))
        ol_scan_fail(scanner, "expected the end of the line");
}

char ol_scan_peek(OlScanner *scanner)
{
    return ol_scan_at_line_end(scanner) ? '\0' : *scanner->at;
}

bool ol_scan_accept(OlScanner *scanner, const char *text)
{
    size_t length = strlen(text);
    if (ol_scan_at_line_end(scanner) || (size_t)(scanner->end - scanner->at) < length ||
        memcmp(scanner->at, text, length) != 0)
        return false;
    const char *after = scanner->at + length;
    if (in_word(text[length - 1]) && after < scanner->end && in_word(*after))
        return false;
    scanner->at = after;
    return true;
}

void ol_scan_expect(OlScanner *scanner, const char *text)
{
    if (!ol_scan_accept(scanner, text))
        ol_scan_fail(scanner, "expected '%s'", text);
}

OlToken ol_scan_word(OlScanner *scanner)
{
    ol_scan_at_line_end(scanner);
    const char *start = scanner->at;
    while (scanner->at < scanner->end && in_word(*scanner->at))
        scanner->at++;
    return (OlToken){start, scanner->at - start};
}

bool ol_token_is(OlToken token, const char *text)
{
    return strlen(text) == token.length && memcmp(token.text, text, token.length) == 0;
}

int64_t ol_scan_integer(OlScanner *scanner, int64_t low, int64_t high)
{
    ol_scan_at_line_end(scanner);
    OlToken token = {scanner->at, 0};
    bool negative = !ol_scan_accept(scanner, "+") && ol_scan_accept(scanner, "-");
    OlToken word = ol_scan_word(scanner);
    char digits[32], *after;
    snprintf(digits, sizeof digits, "%s%.*s", negative ? "-" : "", (int)word.length, word.text);
    errno = 0;
    int64_t number = strtoll(digits, &after, strpbrk(digits, "xX") ? 16 : 10);
    if (word.length == 0 || *after)
        ol_scan_fail_at(scanner, token, "expected a number");
    if (errno || word.length + 2 > sizeof digits || number < low || number > high)
        ol_scan_fail_at(scanner, token, "%s is not in %" PRId64 "..%" PRId64, digits, low, high);
    return number;
}

static char scan_escape(OlScanner *scanner)
{
    const char *at = scanner->at;
    if (scanner->end - at < 2 || !isxdigit((unsigned char)at[0]) || !isxdigit((unsigned char)at[1]))
        ol_scan_fail(scanner, "expected two hex digits after '\\'");
    scanner->at += 2;
    return (char)strtol((char[]){at[0], at[1], '\0'}, NULL, 16);
}

char *ol_scan_quoted(OlScanner *scanner)
{
    ol_scan_expect(scanner, "\"");
    const char *close = memchr(scanner->at, '"', scanner->end - scanner->at);
    if (!close || memchr(scanner->at, '\n', close - scanner->at))
        ol_scan_fail(scanner, "the closing '\"' is missing");
    char *text = OL_NEW(scanner->arena, char, close - scanner->at + 1);
    for (char *out = text; scanner->at < close; out++) {
        *out = *scanner->at++;
        if (*out == '\\')
            *out = scan_escape(scanner);
    }
    scanner->at++;
    return text;
}

void ol_print_quoted(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\' || *c == 0x7F)
            fprintf(out, "\\%02x", *c);
        else
            fputc(*c, out);
    }
    fputc('"', out);
}

void ol_print_dot_text(FILE *out, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '"' || *c == '\\')
            fputc('\\', out);
        if (*c == '&')
            fputs("&amp;", out);
        else
            fputc(*c < ' ' ? ' ' : *c, out);
    }
}

[[noreturn]] static void raise_at(OlScanner *scanner, const char *place, OlError *error)
{
    error->line = scanner->line;
    error->column = 1;
    for (const char *c = scanner->line_start; c < place; c++)
        error->column += (*c & 0xC0) != 0x80; /* characters, not bytes */
    ol_arena_raise(scanner->arena, error);
}

void ol_scan_fail(OlScanner *scanner, const char *format, ...)
{
    OlError error;
    va_list arguments;
    va_start(arguments, format);
    ol_vfail(&error, OL_ERROR_INPUT, format, arguments);
    va_end(arguments);
    raise_at(scanner, scanner->at, &error);
}

void ol_scan_fail_at(OlScanner *scanner, OlToken token, const char *format, ...)
{
    OlError error;
    va_list arguments;
    va_start(arguments, format);
    ol_vfail(&error, OL_ERROR_INPUT, format, arguments);
    va_end(arguments);
    raise_at(scanner, token.text, &error);
}

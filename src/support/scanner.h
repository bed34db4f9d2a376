/* Tokens for the line-based text forms: bytecode, regions, lane IR and assembly.
 * It skips a BOM, blanks, tabs, CRs and `#` comments. Errors unwind the arena with their place. */
#ifndef OL_SUPPORT_SCANNER_H
#define OL_SUPPORT_SCANNER_H

#include "support/arena.h"

#include <stdio.h>

typedef struct {
    OlArena *arena;
    const char *at, *end, *line_start;
    uint32_t line;
} OlScanner;

typedef struct {
    const char *text;
    size_t length;
} OlToken;

OlScanner ol_scan_open(OlArena *arena, const char *text, size_t length);
/* Moves to the next token, across empty lines; false at the end of the text. */
bool ol_scan_next_line(OlScanner *scanner);
bool ol_scan_at_line_end(OlScanner *scanner);
void ol_scan_expect_line_end(OlScanner *scanner);
void ol_scan_skip_line(OlScanner *scanner);

/* The next character on the line, or 0 at its end. */
char ol_scan_peek(OlScanner *scanner);
/* Takes punctuation, or a whole word, if it is next. */
bool ol_scan_accept(OlScanner *scanner, const char *text);
void ol_scan_expect(OlScanner *scanner, const char *text);
/* Letters of any script, digits, `_` and `.`; empty if there is none. */
OlToken ol_scan_word(OlScanner *scanner);
bool ol_token_is(OlToken token, const char *text);
/* A decimal or 0x number with an optional sign, refused outside low..high. */
int64_t ol_scan_integer(OlScanner *scanner, int64_t low, int64_t high);
/* Text in double quotes, as ol_print_quoted writes it. */
char *ol_scan_quoted(OlScanner *scanner);
void ol_print_quoted(FILE *out, const char *text);
/* Text for the inside of a quoted Graphviz label. */
void ol_print_dot_text(FILE *out, const char *text);

[[noreturn]] void ol_scan_fail(OlScanner *scanner, const char *format, ...) OL_PRINTF(2);
/* The same, pointing at a token that was just read. */
[[noreturn]] void ol_scan_fail_at(OlScanner *scanner, OlToken token, const char *format, ...)
    OL_PRINTF(3);

#endif

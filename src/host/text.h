/* The text form of bytecode (.olb), which docs/bytecode.md describes, and its literals. */
#ifndef OL_HOST_TEXT_H
#define OL_HOST_TEXT_H

#include "host/bytecode.h"
#include "support/scanner.h"

enum { OL_BYTECODE_VERSION = 1 };

/* Prints a verified module so that it parses back. False when memory runs out. */
bool ol_module_print(FILE *out, const OlModule *module);
/* The verified module, or NULL and an error with its line and column. */
OlModule *ol_module_parse(const char *text, size_t length, OlError *error);

/* A literal as ol_value_print writes it, or an integer in hex. The value is the caller's. */
bool ol_value_parse(const char *text, OlValue *value, OlError *error);
/* The same within a longer text. The value belongs to the scanner's arena. */
OlValue ol_scan_value(OlScanner *scanner);
/* Whether a literal comes next, rather than a name. */
bool ol_scan_at_value(OlScanner *scanner);
OlReason ol_scan_reason(OlScanner *scanner);

#endif

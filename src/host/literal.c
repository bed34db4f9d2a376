/* Reads values as Python writes them, and the names of reasons. */
#include "host/text.h"

#include "host/list.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    OlValue value;
} named_values[] = {
    {"None", {.type = OL_VALUE_NONE}},
    {"False", {.type = OL_VALUE_BOOL, .word = 0}},
    {"True", {.type = OL_VALUE_BOOL, .word = 1}},
    {"inf", {.type = OL_VALUE_FLOAT, .real = INFINITY}},
    {"-inf", {.type = OL_VALUE_FLOAT, .real = -INFINITY}},
    {"nan", {.type = OL_VALUE_FLOAT, .real = NAN}},
};

static void release(void *value)
{
    ol_value_release(*(OlValue *)value);
}

/* A place for a value that the arena will release. */
static OlValue *new_holder(OlArena *arena)
{
    OlValue *holder = OL_NEW(arena, OlValue, 1);
    ol_arena_defer(arena, release, holder);
    return holder;
}

static bool read_float(OlArena *arena, const char *text, double *real)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    char *end;
    *real = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && *end == '\0';
}

static OlValue read_integer(OlArena *arena, const char *digits, int base, bool negative)
{
    OlValue *holder = new_holder(arena);
    mpz_t integer;
    mpz_init_set_str(integer, digits, base);
    if (negative)
        mpz_neg(integer, integer);
    bool made = ol_value_integer(holder, integer);
    mpz_clear(integer);
    if (!made)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    return *holder;
}

static bool made_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

static OlValue scan_number(OlScanner *scanner)
{
    bool negative = !ol_scan_accept(scanner, "+") && ol_scan_accept(scanner, "-");
    OlToken token = ol_scan_word(scanner);
    if (token.length && tolower((unsigned char)scanner->at[-1]) == 'e' &&
        (ol_scan_accept(scanner, "+") || ol_scan_accept(scanner, "-"))) {
        ol_scan_word(scanner);
        token.length = scanner->at - token.text;
    }
    if (token.length > OL_MAX_INTEGER_BITS / 4)
        ol_scan_fail_at(scanner, token, "more than %d digits", OL_MAX_INTEGER_BITS / 4);
    const char *text = ol_arena_string(scanner->arena, token.text, token.length);
    if (made_of(text, "0123456789"))
        return read_integer(scanner->arena, text, 10, negative);
    if (strncasecmp(text, "0x", 2) == 0 && made_of(text + 2, "0123456789abcdefABCDEF"))
        return read_integer(scanner->arena, text + 2, 16, negative);
    double real;
    if (!made_of(text, "0123456789.eE+-") || !read_float(scanner->arena, text, &real))
        ol_scan_fail_at(scanner, token, "expected a number, True, False, None, a tuple or a list");
    return ol_value_float(negative ? -real : real);
}

static OlValue make_tuple(OlArena *arena, const OlValue *items, uint32_t count)
{
    OlValue *holder = new_holder(arena);
    if (!ol_value_tuple(holder, count))
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    for (uint32_t i = 0; i < count; i++)
        holder->tuple->items[i] = ol_value_retain(items[i]);
    return *holder;
}

static OlValue make_list(OlArena *arena, const OlValue *items, uint32_t count)
{
    OlValue *holder = new_holder(arena);
    bool made = ol_value_list(holder, count);
    for (uint32_t i = 0; made && i < count; i++)
        made = ol_list_append(holder->list, ol_value_retain(items[i]));
    if (!made)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    return *holder;
}

static OlValue scan_nested(OlScanner *scanner, int depth)
{
    for (size_t i = 0; i < OL_COUNT(named_values); i++)
        if (ol_scan_accept(scanner, named_values[i].name))
            return named_values[i].value;
    bool is_list = ol_scan_peek(scanner) == '[';
    if (!is_list && ol_scan_peek(scanner) != '(')
        return scan_number(scanner);
    if (depth == OL_MAX_TUPLE_DEPTH)
        ol_scan_fail(scanner, "%s nest more than %d deep", is_list ? "lists" : "tuples",
                     OL_MAX_TUPLE_DEPTH);
    const char *closing = is_list ? "]" : ")";
    ol_scan_expect(scanner, is_list ? "[" : "(");
    OL_VEC(OlValue) items = {0};
    bool comma = true;
    while (comma && ol_scan_peek(scanner) != *closing) {
        OL_PUSH(scanner->arena, items, scan_nested(scanner, depth + 1));
        comma = ol_scan_accept(scanner, ",");
    }
    ol_scan_expect(scanner, closing);
    if (!is_list && items.count == 1 && !comma)
        return items.items[0];
    return (is_list ? make_list : make_tuple)(scanner->arena, items.items, items.count);
}

OlValue ol_scan_value(OlScanner *scanner)
{
    return scan_nested(scanner, 0);
}

bool ol_scan_at_value(OlScanner *scanner)
{
    char next = ol_scan_peek(scanner);
    OlScanner ahead = *scanner;
    for (size_t i = 0; i < OL_COUNT(named_values); i++)
        if (ol_scan_accept(&ahead, named_values[i].name))
            return true;
    return next && strchr("0123456789.+-([", next);
}

OlReason ol_scan_reason(OlScanner *scanner)
{
    for (OlReason reason = OL_REASON_NONE + 1; reason < OL_REASON_COUNT; reason++)
        if (ol_scan_accept(scanner, ol_reason_name(reason)))
            return reason;
    ol_scan_fail(scanner, "expected a reason, such as 'raise'");
}

typedef struct {
    const char *text;
    OlValue *value;
} Literal;

static void parse_literal(OlArena *arena, void *context)
{
    Literal *literal = context;
    OlScanner scanner = ol_scan_open(arena, literal->text, strlen(literal->text));
    OlValue value = ol_scan_value(&scanner);
    if (ol_scan_next_line(&scanner))
        ol_scan_fail(&scanner, "expected the end of the value");
    *literal->value = ol_value_retain(value);
}

bool ol_value_parse(const char *text, OlValue *value, OlError *error)
{
    OlArena arena = {0};
    bool parsed = ol_arena_run(&arena, parse_literal, &(Literal){text, value}, error);
    ol_arena_free(&arena);
    return parsed;
}

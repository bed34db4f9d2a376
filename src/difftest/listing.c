/* Prints a program's tree by filling in its rules' texts, which grammar.c describes. */
#include "difftest/program.h"

#include "difftest/values.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

const char ol_program_entry[] = "f";
static const char imports[] = "import math\nfrom math import gcd, isqrt\n";

typedef struct {
    OlArena *arena;
    FILE *out;
    uint32_t variables, functions; /* a bit for each that has been named */
    bool reads_global;
    unsigned nodes; /* numbered so far */
} Printer;

/* As an operand that Python can evaluate without any names. */
static void write_python_number(FILE *out, OlValue value)
{
    if (value.type == OL_VALUE_FLOAT && !isfinite(value.real)) {
        fputs(isnan(value.real) ? "(1e999 - 1e999)" : value.real < 0 ? "(-1e999)" : "1e999", out);
        return;
    }
    bool negative = value.type == OL_VALUE_BIG ? value.big->size < 0 : value.word < 0;
    fputs(negative ? "(" : "", out);
    ol_value_print(out, value);
    fputs(negative ? ")" : "", out);
}

static uint32_t variable_bit(char name)
{
    unsigned index = 0;
    while (index + 1 < OL_VARIABLE_COUNT && ol_variables[index].name != name)
        index++;
    return 1u << index;
}

static void write_variables(FILE *out, uint32_t variables)
{
    for (unsigned i = 0; i < OL_VARIABLE_COUNT; i++) {
        if (variables >> i & 1)
            fprintf(out, "%c%s", ol_variables[i].name, variables >> i > 1 ? ", " : "");
    }
}

/* Writes what the text starts with, unless that is a `$`, and gives how much it took. */
static size_t write_plain(Printer *printer, FILE *out, const char *text)
{
    if (text[0] == '#' && text[1] == '*') {
        printer->variables |= printer->variables & ~variable_bit('u') ? 0 : variable_bit('a');
        write_variables(out, printer->variables & ~variable_bit('u'));
        return 2;
    }
    if (text[0] == '#')
        printer->variables |= variable_bit(text[1]);
    if (text[0] == '@')
        printer->functions |= 1u << (text[1] - ol_grammar_functions[0].name);
    printer->reads_global |= text[0] == 'G';
    size_t marked = text[0] == '#' || text[0] == '@';
    fputc(text[marked], out);
    return marked + 1;
}

static void write_python(Printer *printer, const OlTree *tree, int depth)
{
    if (!tree->rule)
        return write_python_number(printer->out, tree->literal);
    int deeper = 0;
    for (const char *at = tree->rule->python; *at;) {
        if (*at == '$') {
            write_python(printer, tree->operands[at[1] - '0'], depth + deeper);
            at += 2;
        } else if (*at == '\n') {
            deeper = at[1] == '\t';
            fprintf(printer->out, "\n%*s", 4 * (depth + deeper), "");
            at += 1 + deeper;
        } else {
            at += write_plain(printer, printer->out, at);
        }
    }
}

/* A node on its way into bytecode. */
typedef struct {
    const OlTree *tree;
    unsigned number, loop;
    const char *operands[OL_RULE_OPERANDS]; /* what to call each, once its code is written */
} Visit;

static const char *write_bytecode(Printer *printer, const OlTree *tree, unsigned loop);

static const char *expand_line(Printer *printer, Visit *visit, const char *at, const char *end)
{
    OlText *line = ol_text_open(printer->arena);
    while (at < end) {
        if (*at != '$') {
            at += write_plain(printer, line->file, at);
            continue;
        }
        char name = at[1];
        at += 2;
        if (!isdigit(name)) {
            fprintf(line->file, "%%%c%u", tolower(name),
                    isupper(name) ? visit->loop : visit->number);
            continue;
        }
        const char **operand = &visit->operands[name - '0'];
        bool is_body = visit->tree->rule->operands[name - '0'] == 'O';
        *operand = *operand
                       ?: write_bytecode(printer, visit->tree->operands[name - '0'],
                                         is_body ? visit->number : visit->loop);
        fputs(*operand, line->file);
    }
    return ol_text_close(printer->arena, line);
}

/* Gives the operand that holds the result; a statement's is empty. */
static const char *write_bytecode(Printer *printer, const OlTree *tree, unsigned loop)
{
    if (!tree->rule) {
        OlText *literal = ol_text_open(printer->arena);
        ol_value_print(literal->file, tree->literal);
        return ol_text_close(printer->arena, literal);
    }
    Visit visit = {.tree = tree, .loop = loop};
    const char *at = tree->rule->bytecode, *result = "$r";
    if (!strpbrk(at, " ;"))
        return expand_line(printer, &visit, at, at + strlen(at));
    visit.number = ++printer->nodes;
    for (const char *end; *at; at = end + (*end == ';')) {
        end = strchrnul(at, ';');
        const char *line = expand_line(printer, &visit, at, end);
        if (*line)
            fprintf(printer->out, "%s%s\n", end[-1] == ':' ? "" : "    ", line);
    }
    return tree->role == OL_EXPRESSION ? expand_line(printer, &visit, result, result + 2) : "";
}

/* Gives its parameters. */
static uint32_t write_function(Printer *printer, FILE *out, const OlProgram *program,
                               unsigned index)
{
    const OlGrammarFunction *function = &ol_grammar_functions[index];
    bool is_python = program->language == OL_DIFF_PYTHON;
    OlText *body = ol_text_open(printer->arena);
    printer->out = body->file;
    printer->variables = 0;
    if (is_python)
        write_python(printer, program->bodies[index], 1);
    else
        write_bytecode(printer, program->bodies[index], 0);

    uint32_t parameters = function->parameters ? 0 : program->parameters & printer->variables;
    for (const char *name = function->parameters; name && *name; name++)
        parameters |= variable_bit(*name);
    fprintf(out, "\n%s %c(", is_python ? "def" : "function", function->name);
    write_variables(out, parameters);
    fputs(!is_python ? ")\n" : function->place & OL_IN_RECURSIVE ? "=2):\n" : "):\n", out);
    for (unsigned i = 0; i < OL_VARIABLE_COUNT; i++) {
        const char *first = is_python ? ol_variables[i].python : ol_variables[i].bytecode;
        if ((printer->variables & ~parameters) >> i & 1 && first)
            fprintf(out, "    %c = %s\n", ol_variables[i].name, first);
    }
    fprintf(out, is_python ? "    %s\n" : "%s", ol_text_close(printer->arena, body));
    return parameters;
}

OlListing ol_program_print(OlArena *arena, const OlProgram *program)
{
    bool is_python = program->language == OL_DIFF_PYTHON;
    Printer printer = {.arena = arena};
    OlText *text = ol_text_open(arena);
    fputs(is_python ? imports : "olb 1\n", text->file);
    OlListing listing = {.parameters = write_function(&printer, text->file, program, 0)};
    for (unsigned i = 1; i < OL_FUNCTION_COUNT; i++) {
        if (printer.functions >> i & 1)
            write_function(&printer, text->file, program, i);
    }
    listing.takes_global = printer.reads_global && !is_python;
    if (printer.reads_global) {
        fputs(is_python ? "\nG = " : "\nglobal G", text->file);
        if (is_python)
            ol_value_print(text->file, program->global);
        fputc('\n', text->file);
    }
    listing.text = ol_text_close(arena, text);
    return listing;
}

/* Prints a module as .olb text. */
#include "host/text.h"

#include "support/names.h"

#include <string.h>

typedef struct {
    FILE *out;
    OlArena *arena;
    const OlModule *module;
    /* How each is written, by index. */
    const char **functions, **globals, **registers;
} Printer;

/* The name itself, or %index where that is missing, taken already or would not parse back. */
static const char *spell(OlArena *arena, OlNames *taken, const char *name, uint32_t index)
{
    size_t length = name ? strlen(name) : 0;
    if (length) {
        OlScanner scanner = ol_scan_open(arena, name, length);
        uint32_t *owner = ol_names_find(arena, taken, (OlToken){name, length});
        if (*owner == OL_NONE && !ol_scan_at_value(&scanner) &&
            ol_scan_word(&scanner).length == length) {
            *owner = index;
            return name;
        }
    }
    char numbered[16];
    return ol_arena_string(arena, numbered, snprintf(numbered, sizeof numbered, "%%%u", index));
}

static const char **spell_all(OlArena *arena, const char *const *names, uint32_t count)
{
    OlNames taken = {0};
    const char **spellings = OL_NEW(arena, const char *, count);
    for (uint32_t i = 0; i < count; i++)
        spellings[i] = spell(arena, &taken, names[i], i);
    return spellings;
}

static void print_declaration(FILE *out, const char *keyword, const char *spelling,
                              const char *name)
{
    fprintf(out, "%s %s", keyword, spelling);
    if (spelling != name) {
        fputc(' ', out);
        ol_print_quoted(out, name);
    }
}

static void print_operands(const Printer *printer, const OlInstruction *instruction,
                           const char *before)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        fprintf(printer->out, "%s%s", i ? ", " : before,
                printer->registers[instruction->operands[i]]);
}

static void print_instruction(const Printer *printer, const OlInstruction *instruction)
{
    FILE *out = printer->out;
    const OlOpInfo *info = &ol_ops[instruction->op];
    uint32_t immediate = instruction->immediates[0];
    fputs("    ", out);
    if (info->writes)
        fprintf(out, "%s = ", printer->registers[instruction->result]);
    fputs(info->name, out);
    if (info->immediates != OL_IMM_FUNCTION)
        print_operands(printer, instruction, " ");
    if (info->immediates != OL_IMM_NONE)
        fputs(info->operands > 0 ? ", " : " ", out);
    switch (info->immediates) {
    case OL_IMM_NONE:
        break;
    case OL_IMM_CONSTANT:
        ol_value_print(out, printer->module->constants.items[immediate]);
        break;
    case OL_IMM_GLOBAL:
        fputs(printer->globals[immediate], out);
        break;
    case OL_IMM_FUNCTION:
        fprintf(out, "%s(", printer->functions[immediate]);
        print_operands(printer, instruction, "");
        fputc(')', out);
        break;
    case OL_IMM_COUNT:
        fprintf(out, "%u", immediate);
        break;
    case OL_IMM_REASON:
        fputs(ol_reason_name(immediate), out);
        break;
    case OL_IMM_TARGET:
        fprintf(out, "L%u", immediate);
        break;
    case OL_IMM_TARGETS:
        fprintf(out, "L%u, L%u", immediate, instruction->immediates[1]);
        break;
    }
    fputc('\n', out);
}

/* The parser takes a register that nothing assigns for a slip, so give each such one a line. */
static void print_unassigned(const Printer *printer, const OlFunction *function)
{
    uint32_t count = function->register_names.count;
    uint64_t *read = ol_bits_new(printer->arena, count);
    uint64_t *assigned = ol_bits_new(printer->arena, count);
    OL_EACH(instruction, function->code) {
        if (instruction->result != OL_NONE)
            ol_bits_add(assigned, instruction->result);
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            ol_bits_add(read, instruction->operands[i]);
    }
    for (uint32_t i = function->parameter_count; i < count; i++)
        if (ol_bits_has(read, i) && !ol_bits_has(assigned, i))
            fprintf(printer->out, "    %s = unbind\n", printer->registers[i]);
}

static void print_code(const Printer *printer, const OlFunction *function)
{
    uint64_t *targets = ol_bits_new(printer->arena, function->code.count);
    OL_EACH(instruction, function->code)
        for (uint32_t i = 0; i < ol_op_target_count(instruction->op); i++)
            ol_bits_add(targets, instruction->immediates[i]);
    uint32_t line = 0;
    for (uint32_t at = 0; at < function->code.count; at++) {
        const OlInstruction *instruction = &function->code.items[at];
        if (ol_bits_has(targets, at))
            fprintf(printer->out, "L%u:\n", at);
        if (*function->file && instruction->line != line)
            fprintf(printer->out, "  line %u\n", instruction->line);
        line = instruction->line;
        print_instruction(printer, instruction);
    }
}

static void print_function(Printer *printer, uint32_t index)
{
    FILE *out = printer->out;
    const OlFunction *function = printer->module->functions.items[index];
    printer->registers =
        spell_all(printer->arena, function->register_names.items, function->register_names.count);
    print_declaration(out, "\nfunction", printer->functions[index], function->name);
    fputc('(', out);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        fprintf(out, "%s%s", i ? ", " : "", printer->registers[i]);
    fputc(')', out);
    if (*function->file) {
        fputs(" from ", out);
        ol_print_quoted(out, function->file);
        fprintf(out, " %u", function->line);
    }
    fputc('\n', out);
    print_unassigned(printer, function);
    print_code(printer, function);
}

static void print_module(OlArena *arena, void *context)
{
    Printer *printer = context;
    const OlModule *module = printer->module;
    const char **names = OL_NEW(arena, const char *, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        names[i] = module->functions.items[i]->name;
    printer->arena = arena;
    printer->functions = spell_all(arena, names, module->functions.count);
    printer->globals = spell_all(arena, module->globals.items, module->globals.count);
    fprintf(printer->out, "olb %d\n", OL_BYTECODE_VERSION);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        print_declaration(printer->out, "global", printer->globals[i], module->globals.items[i]);
        fputc('\n', printer->out);
    }
    for (uint32_t i = 0; i < module->functions.count; i++)
        print_function(printer, i);
}

bool ol_module_print(FILE *out, const OlModule *module)
{
    OlArena arena = {0};
    OlError error;
    bool printed = ol_arena_run(&arena, print_module, &(Printer){out, .module = module}, &error);
    ol_arena_free(&arena);
    return printed;
}

/* Parses .olb text into builder calls. A first pass declares the functions and globals, so that
 * their order does not matter; the second reads the code. It finds every fault that the verifier
 * would, and a few likely slips besides, because here a fault still has its line and column. */
#include "host/text.h"

#include "host/builder.h"
#include "support/names.h"

#define TOKEN(token) (int)OL_MIN((token).length, 60), (token).text

/* A register or a label. */
typedef struct {
    OlToken name;
    OlScanner first_use;
    uint32_t index;
    bool defined;
} Local;

typedef struct {
    OlNames names;
    OL_VEC(Local) locals;
} Scope;

typedef struct {
    OlScanner start; /* just after the header */
    OlToken name;
    Scope registers, labels;
    uint32_t parameter_count;
} Function;

typedef struct {
    const char *text;
    size_t length;
    OlScanner scanner;
    OlBuilder *builder;
    OlNames function_names, global_names;
    OL_VEC(Function) functions;
    Function *function;
    uint32_t fixed_line; /* from a `line` directive, or 0 */
    bool open;           /* control can reach this point from above, or by a label */
} Parser;

/* A word that does not look like a literal, or % and a word. */
static OlToken scan_name(OlScanner *scanner, const char *what)
{
    if (ol_scan_at_value(scanner))
        ol_scan_fail(scanner, "expected %s", what);
    const char *start = scanner->at;
    ol_scan_accept(scanner, "%");
    if (ol_scan_word(scanner).length == 0)
        ol_scan_fail(scanner, "expected %s", what);
    return (OlToken){start, scanner->at - start};
}

/* NULL for a name that starts with %, which exists only in the text. */
static const char *kept_name(OlScanner *scanner, OlToken name)
{
    return name.text[0] == '%' ? NULL : ol_arena_string(scanner->arena, name.text, name.length);
}

static Local *find_local(Parser *parser, Scope *scope, OlToken name)
{
    OlScanner *scanner = &parser->scanner;
    uint32_t *known = ol_names_find(scanner->arena, &scope->names, name);
    if (*known == OL_NONE)
        *known = OL_PUSH(scanner->arena, scope->locals, (Local){name, *scanner, OL_NONE, false});
    return &scope->locals.items[*known];
}

static Local *find_register(Parser *parser, OlToken name)
{
    Local *local = find_local(parser, &parser->function->registers, name);
    if (local->index == OL_NONE)
        local->index = ol_build_register(parser->builder, kept_name(&parser->scanner, name));
    return local;
}

static Local *find_label(Parser *parser, OlToken name)
{
    Local *local = find_local(parser, &parser->function->labels, name);
    if (local->index == OL_NONE)
        local->index = ol_build_label(parser->builder);
    return local;
}

/* Enters a function's or a global's name, and gives the name that the module is to keep. */
static const char *declare(OlScanner *scanner, OlNames *names, OlToken name)
{
    uint32_t *known = ol_names_find(scanner->arena, names, name);
    if (*known != OL_NONE)
        ol_scan_fail_at(scanner, name, "'%.*s' is declared twice", TOKEN(name));
    *known = names->count - 1;
    return ol_scan_peek(scanner) == '"' ? ol_scan_quoted(scanner) : kept_name(scanner, name);
}

static uint32_t scan_declared(OlScanner *scanner, OlNames *names, const char *what)
{
    OlToken name = scan_name(scanner, "a name");
    uint32_t index = *ol_names_find(scanner->arena, names, name);
    if (index == OL_NONE)
        ol_scan_fail_at(scanner, name, "there is no %s '%.*s'", what, TOKEN(name));
    return index;
}

static void declare_function(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    Function function = {.name = scan_name(scanner, "a function's name")};
    const char *name = declare(scanner, &parser->function_names, function.name), *file = "";
    ol_scan_expect(scanner, "(");
    while (!ol_scan_accept(scanner, ")")) {
        if (function.parameter_count++)
            ol_scan_expect(scanner, ",");
        OlToken parameter = scan_name(scanner, "a parameter");
        Local *local = find_local(parser, &function.registers, parameter);
        if (local->defined)
            ol_scan_fail_at(scanner, parameter, "'%.*s' is declared twice", TOKEN(parameter));
        local->defined = true;
    }
    uint32_t line = scanner->line;
    if (ol_scan_accept(scanner, "from")) {
        file = ol_scan_quoted(scanner);
        line = ol_scan_integer(scanner, 0, UINT32_MAX);
    }
    ol_scan_expect_line_end(scanner);
    ol_build_in(parser->builder, ol_build_function(parser->builder, name, file, line));
    OL_EACH(local, function.registers.locals)
        local->index = ol_build_parameter(parser->builder, kept_name(scanner, local->name));
    function.start = *scanner;
    OL_PUSH(scanner->arena, parser->functions, function);
}

/* Takes a word that opens a line, unless it is only a register's or a label's name. */
static bool accept_keyword(OlScanner *scanner, const char *keyword)
{
    OlScanner ahead = *scanner;
    if (!ol_scan_accept(&ahead, keyword) || ol_scan_accept(&ahead, "=") ||
        ol_scan_accept(&ahead, ":"))
        return false;
    *scanner = ahead;
    return true;
}

static void declare_all(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    bool in_function = false;
    while (ol_scan_next_line(scanner)) {
        if (accept_keyword(scanner, "function")) {
            declare_function(parser);
            in_function = true;
        } else if (accept_keyword(scanner, "global")) {
            OlToken name = scan_name(scanner, "a global's name");
            ol_build_global(parser->builder, declare(scanner, &parser->global_names, name));
            ol_scan_expect_line_end(scanner);
            in_function = false;
        } else if (in_function) {
            ol_scan_skip_line(scanner);
        } else {
            ol_scan_fail(scanner, "expected 'function' or 'global'");
        }
    }
}

static OlValue scan_constant(OlScanner *scanner)
{
    ol_scan_peek(scanner);
    OlToken start = {scanner->at, 1};
    OlValue value = ol_scan_value(scanner);
    if (ol_value_holds_list(value))
        ol_scan_fail_at(scanner, start, "a constant cannot hold a list: make one with 'list'");
    return value;
}

/* A literal stands for a fresh temporary that holds it. */
static uint32_t scan_operand(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    if (!ol_scan_at_value(scanner))
        return find_register(parser, scan_name(scanner, "a register or a literal"))->index;
    uint32_t temporary = ol_build_register(parser->builder, NULL);
    ol_build_constant(parser->builder, temporary, scan_constant(scanner));
    return temporary;
}

static void scan_operands(Parser *parser, OlInstruction *instruction)
{
    OlScanner *scanner = &parser->scanner;
    int count = ol_ops[instruction->op].operands;
    OlIndexVec operands = {0};
    while (count == OL_ANY_COUNT ? !ol_scan_at_line_end(scanner) && ol_scan_peek(scanner) != ')'
                                 : operands.count < (uint32_t)count) {
        if (count != OL_ANY_COUNT && ol_scan_at_line_end(scanner))
            ol_scan_fail(scanner, "'%s' takes %d operand%s", ol_ops[instruction->op].name, count,
                         count == 1 ? "" : "s");
        if (operands.count)
            ol_scan_expect(scanner, ",");
        OL_PUSH(scanner->arena, operands, scan_operand(parser));
    }
    instruction->operands = operands.items;
    instruction->operand_count = operands.count;
}

static void scan_call(Parser *parser, OlInstruction *instruction)
{
    OlScanner *scanner = &parser->scanner;
    instruction->immediates[0] = scan_declared(scanner, &parser->function_names, "function");
    const Function *callee = &parser->functions.items[instruction->immediates[0]];
    ol_scan_expect(scanner, "(");
    scan_operands(parser, instruction);
    if (instruction->operand_count != callee->parameter_count)
        ol_scan_fail(scanner, "'%.*s' takes %u argument%s, not %u", TOKEN(callee->name),
                     callee->parameter_count, callee->parameter_count == 1 ? "" : "s",
                     instruction->operand_count);
    ol_scan_expect(scanner, ")");
}

static void scan_immediates(Parser *parser, OlInstruction *instruction)
{
    OlScanner *scanner = &parser->scanner;
    OlImmediateKind kind = ol_ops[instruction->op].immediates;
    if (kind != OL_IMM_NONE && instruction->operand_count)
        ol_scan_expect(scanner, ",");
    if (kind == OL_IMM_GLOBAL)
        instruction->immediates[0] = scan_declared(scanner, &parser->global_names, "global");
    else if (kind == OL_IMM_COUNT)
        instruction->immediates[0] = ol_scan_integer(scanner, 0, OL_MAX_TUPLE_ITEMS);
    else if (kind == OL_IMM_REASON)
        instruction->immediates[0] = ol_scan_reason(scanner);
    for (uint32_t i = 0; i < ol_op_target_count(instruction->op); i++) {
        if (i)
            ol_scan_expect(scanner, ",");
        instruction->immediates[i] = find_label(parser, scan_name(scanner, "a label"))->index;
    }
}

static void parse_instruction(Parser *parser, OlOp op, uint32_t result)
{
    OlInstruction instruction = {op, .result = result};
    parser->open = !ol_ops[op].ends_block;
    if (op == OL_OP_CONST) {
        ol_build_constant(parser->builder, result, scan_constant(&parser->scanner));
        return;
    }
    if (op == OL_OP_CALL) {
        scan_call(parser, &instruction);
    } else {
        scan_operands(parser, &instruction);
        scan_immediates(parser, &instruction);
    }
    ol_build(parser->builder, instruction);
}

static OlOp find_op(OlScanner *scanner, OlToken name, bool writes)
{
    for (OlOp op = 0; op < OL_OP_COUNT; op++) {
        if (!ol_token_is(name, ol_ops[op].name))
            continue;
        if (ol_ops[op].writes != writes)
            ol_scan_fail_at(scanner, name, "'%s' %s", ol_ops[op].name,
                            writes ? "has no result" : "needs a register for its result");
        return op;
    }
    ol_scan_fail_at(scanner, name, "there is no operation '%.*s'", TOKEN(name));
}

static void parse_line(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    ol_build_line(parser->builder, parser->fixed_line ? parser->fixed_line : scanner->line);
    OlToken first = scan_name(scanner, "an instruction or a label");
    if (ol_scan_accept(scanner, ":")) {
        Local *label = find_label(parser, first);
        if (label->defined)
            ol_scan_fail_at(scanner, first, "the label '%.*s' is placed twice", TOKEN(first));
        label->defined = parser->open = true;
        ol_build_place(parser->builder, label->index);
    } else if (ol_scan_accept(scanner, "=")) {
        Local *result = find_register(parser, first);
        result->defined = true;
        OlOp op = ol_scan_at_value(scanner)
                      ? OL_OP_CONST
                      : find_op(scanner, scan_name(scanner, "an operation"), true);
        parse_instruction(parser, op, result->index);
    } else if (ol_token_is(first, "line")) {
        parser->fixed_line = ol_scan_integer(scanner, 0, UINT32_MAX);
    } else {
        parse_instruction(parser, find_op(scanner, first, false), OL_NONE);
    }
    ol_scan_expect_line_end(scanner);
}

static void check_defined(Scope *scope, const char *what, const char *never)
{
    OL_EACH(local, scope->locals)
        if (!local->defined)
            ol_scan_fail_at(&local->first_use, local->name, "the %s '%.*s' is never %s", what,
                            TOKEN(local->name), never);
}

static void parse_body(Parser *parser, uint32_t index)
{
    OlScanner *scanner = &parser->scanner;
    Function *function = parser->function = &parser->functions.items[index];
    *scanner = function->start;
    parser->fixed_line = 0;
    parser->open = true;
    ol_build_in(parser->builder, index);
    while (ol_scan_next_line(scanner) && !accept_keyword(scanner, "function") &&
           !accept_keyword(scanner, "global"))
        parse_line(parser);
    check_defined(&function->registers, "register", "assigned");
    check_defined(&function->labels, "label", "placed");
    if (parser->open)
        ol_scan_fail_at(&function->start, function->name, "'%.*s' runs off its end",
                        TOKEN(function->name));
}

static void parse_module(OlArena *arena, void *context)
{
    Parser *parser = context;
    OlScanner *scanner = &parser->scanner;
    *scanner = ol_scan_open(arena, parser->text, parser->length);
    if (!ol_scan_next_line(scanner) || !ol_scan_accept(scanner, "olb"))
        ol_scan_fail(scanner, "not bytecode text, which starts with 'olb %d'", OL_BYTECODE_VERSION);
    ol_scan_peek(scanner);
    OlToken place = {scanner->at, 0};
    int version = (int)ol_scan_integer(scanner, 0, INT32_MAX);
    if (version != OL_BYTECODE_VERSION)
        ol_scan_fail_at(scanner, place, "this is version %d, and only version %d can be read",
                        version, OL_BYTECODE_VERSION);
    ol_scan_expect_line_end(scanner);
    declare_all(parser);
    for (uint32_t index = 0; index < parser->functions.count; index++)
        parse_body(parser, index);
}

OlModule *ol_module_parse(const char *text, size_t length, OlError *error)
{
    Parser parser = {.text = text, .length = length, .builder = ol_builder_new()};
    if (!parser.builder) {
        ol_fail(error, OL_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    OlArena arena = {0};
    bool parsed = ol_arena_run(&arena, parse_module, &parser, error);
    ol_arena_free(&arena);
    if (parsed)
        return ol_builder_finish(parser.builder, error);
    ol_builder_discard(parser.builder);
    return NULL;
}

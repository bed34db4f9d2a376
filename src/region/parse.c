/* Parses a region's text. Values keep their numbers, so a message about the region fits the text.
 */
#include "region/text.h"

#include "host/text.h"

/* Numbering may have gaps, so the text's length does not bound the values that it asks for. */
enum { MAX_VALUES = 1 << 22, MAX_BITS = 64 * OL_MAX_LIMBS };

typedef struct {
    OlScanner scanner;
    OlArena *arena;
    OlRegion *region;
    OlRegionFunction *function;
    uint32_t value_count; /* in all functions */
    mpz_ptr low, high;
    const OlRange *everything;
} Parser;

static bool at_numbered(Parser *parser, char prefix)
{
    OlScanner *scanner = &parser->scanner;
    return ol_scan_peek(scanner) == prefix && scanner->end - scanner->at > 1 &&
           scanner->at[1] >= '0' && scanner->at[1] <= '9';
}

/* A letter and a number, as in v12 or u64. */
static uint32_t scan_numbered(Parser *parser, char prefix, uint32_t low, uint32_t high)
{
    if (!at_numbered(parser, prefix))
        ol_scan_fail(&parser->scanner, "expected '%c' and a number", prefix);
    parser->scanner.at++;
    return ol_scan_integer(&parser->scanner, low, high);
}

static void scan_integer(Parser *parser, mpz_ptr integer)
{
    OlIntegerView view;
    OlValue value = ol_scan_value(&parser->scanner);
    if (!ol_value_is_integer(value))
        ol_scan_fail(&parser->scanner, "expected an integer");
    mpz_set(integer, ol_value_view(value, &view));
}

static void scan_bound(Parser *parser, mpz_ptr bound, const char *infinity, mpz_srcptr infinite)
{
    if (ol_scan_accept(&parser->scanner, infinity))
        mpz_set(bound, infinite);
    else
        scan_integer(parser, bound);
}

static const OlRange *scan_range(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    if (ol_scan_accept(scanner, "big"))
        return parser->everything;
    if (ol_scan_accept(scanner, "[")) {
        scan_bound(parser, parser->low, "-inf", parser->everything->low);
        ol_scan_expect(scanner, ",");
        scan_bound(parser, parser->high, "inf", parser->everything->high);
        if (mpz_cmp(parser->low, parser->high) > 0)
            ol_scan_fail(scanner, "the range is empty");
        ol_scan_expect(scanner, "]");
        return ol_range_new(parser->arena, parser->low, parser->high);
    }
    bool is_signed = at_numbered(parser, 'i');
    if (!is_signed && !at_numbered(parser, 'u'))
        ol_scan_fail(scanner, "expected a type, such as u64, i8, [0, 9] or float");
    uint32_t bits = scan_numbered(parser, is_signed ? 'i' : 'u', 1, MAX_BITS);
    mpz_ui_pow_ui(parser->high, 2, bits - is_signed);
    mpz_mul_si(parser->low, parser->high, -(long)is_signed);
    mpz_sub_ui(parser->high, parser->high, 1);
    return ol_range_new(parser->arena, parser->low, parser->high);
}

static OlSlot scan_slot(Parser *parser)
{
    if (ol_scan_accept(&parser->scanner, "float"))
        return (OlSlot){.type = OL_TYPE_FLOAT};
    if (ol_scan_accept(&parser->scanner, "divisor"))
        return (OlSlot){.type = OL_TYPE_DIVISOR};
    if (ol_scan_accept(&parser->scanner, "list"))
        return (OlSlot){.type = OL_TYPE_LIST,
                        .list = ol_scan_integer(&parser->scanner, 0, UINT32_MAX)};
    return (OlSlot){.type = OL_TYPE_INT, .range = scan_range(parser)};
}

static uint32_t scan_value(Parser *parser)
{
    uint32_t room = parser->function->values.count + (MAX_VALUES - parser->value_count);
    uint32_t value = scan_numbered(parser, 'v', 0, room - 1);
    for (; parser->function->values.count <= value; parser->value_count++)
        OL_PUSH(parser->arena, parser->function->values, (OlSlot){.type = OL_TYPE_FLOAT});
    return value;
}

static uint32_t scan_definition(Parser *parser)
{
    uint32_t value = scan_value(parser);
    ol_scan_expect(&parser->scanner, ":");
    parser->function->values.items[value] = scan_slot(parser);
    return value;
}

static void scan_results(Parser *parser, OlStep *step)
{
    step->result = scan_definition(parser);
    for (uint32_t next = step->result + 1; ol_scan_accept(&parser->scanner, ","); next++)
        if (scan_definition(parser) != next)
            ol_scan_fail(&parser->scanner, "a call's results are numbered in a row");
    ol_scan_expect(&parser->scanner, "=");
}

static void scan_kind(OlScanner *scanner, OlStep *step)
{
    OlToken name = ol_scan_word(scanner);
    for (step->kind = 0; step->kind < OL_STEP_COUNT; step->kind++)
        if (step->kind != OL_STEP_CELL && ol_token_is(name, ol_step_names[step->kind]))
            return;
    step->kind = OL_STEP_CELL;
    for (step->cell = 0; step->cell < OL_CELL_COUNT; step->cell++)
        if (ol_token_is(name, ol_cells[step->cell].name))
            return;
    ol_scan_fail_at(scanner, name, "expected the name of a step or a cell");
}

static void scan_constant(Parser *parser, OlStep *step, OlSlot slot)
{
    if (slot.type == OL_TYPE_FLOAT) {
        OlValue value = ol_scan_value(&parser->scanner);
        if (value.type != OL_VALUE_FLOAT)
            ol_scan_fail(&parser->scanner, "expected a float, such as 1.0");
        step->real = value.real;
    } else if (ol_range_is_big(slot.range)) {
        mpz_ptr integer = ol_arena_integer(parser->arena);
        scan_integer(parser, integer);
        step->integer = integer;
    }
}

static void scan_immediates(Parser *parser, OlStep *step)
{
    OlScanner *scanner = &parser->scanner;
    switch (step->kind) {
    case OL_STEP_CONST:
        if (step->result != OL_NONE)
            scan_constant(parser, step, parser->function->values.items[step->result]);
        break;
    case OL_STEP_GET:
    case OL_STEP_SET:
    case OL_STEP_INPUT:
    case OL_STEP_OUTPUT:
    case OL_STEP_FUEL:
        step->index = ol_scan_integer(scanner, 0, UINT32_MAX);
        break;
    case OL_STEP_CALL:
        step->index = scan_numbered(parser, 'f', 0, UINT32_MAX);
        break;
    case OL_STEP_REQUIRE:
    case OL_STEP_DECLINE:
        step->reason = ol_scan_reason(scanner);
        break;
    default:
        for (uint32_t i = 0; i < ol_step_target_count(step); i++)
            step->targets[i] = scan_numbered(parser, 'b', 0, UINT32_MAX);
    }
}

static void scan_operands(Parser *parser, OlStep *step)
{
    OL_VEC(OlOperand) operands = {0};
    for (bool more = at_numbered(parser, 'v'); more; more = ol_scan_accept(&parser->scanner, ",")) {
        OlOperand operand = {scan_value(parser), NULL};
        if (ol_scan_accept(&parser->scanner, ":"))
            operand.range = scan_range(parser);
        OL_PUSH(parser->arena, operands, operand);
    }
    step->operands = operands.items;
    step->operand_count = operands.count;
}

static void parse_step(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    if (parser->function->blocks.count == 0)
        ol_scan_fail(scanner, "expected 'b0:'");
    OlStep step = {.result = OL_NONE};
    if (at_numbered(parser, 'v'))
        scan_results(parser, &step);
    scan_kind(scanner, &step);
    scan_immediates(parser, &step);
    scan_operands(parser, &step);
    if (ol_scan_accept(scanner, "limit")) {
        const OlRange *range = scan_range(parser);
        step.limit = ol_range_form(range);
        if (ol_range_is_big(range) ||
            !ol_range_within(ol_range_of_form(parser->arena, step.limit), range))
            ol_scan_fail(scanner, "a limit is a whole number of limbs, such as i64 or u128");
    }
    step.wraps = ol_scan_accept(scanner, "wraps");
    if (ol_scan_accept(scanner, "site"))
        step.site = ol_scan_integer(scanner, 0, UINT32_MAX);
    OlBlock *block = &parser->function->blocks.items[parser->function->blocks.count - 1];
    OL_PUSH(parser->arena, block->steps, step);
}

static void parse_block(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    uint32_t index = parser->function->blocks.count;
    scan_numbered(parser, 'b', index, index);
    OlBlock block = {0};
    if (ol_scan_accept(scanner, "(")) {
        do
            OL_PUSH(parser->arena, block.parameters, scan_definition(parser));
        while (ol_scan_accept(scanner, ","));
        ol_scan_expect(scanner, ")");
    }
    ol_scan_expect(scanner, ":");
    OL_PUSH(parser->arena, parser->function->blocks, block);
}

static void parse_function(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    OlRegionFunction *function = parser->function = OL_NEW(parser->arena, OlRegionFunction, 1);
    uint32_t index = OL_PUSH(parser->arena, parser->region->functions, function);
    scan_numbered(parser, 'f', index, index);
    function->name = ol_scan_peek(scanner) == '"' ? ol_scan_quoted(scanner) : "";
    for (bool more = ol_scan_accept(scanner, "->"); more; more = ol_scan_accept(scanner, ","))
        OL_PUSH(parser->arena, function->results, scan_slot(parser));
}

static void parse_port(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    uint32_t index = parser->region->ports.count;
    ol_scan_integer(scanner, index, index);
    ol_scan_expect(scanner, ":");
    OlPort port = {scan_slot(parser), 0};
    if (ol_scan_accept(scanner, "at")) {
        port.offset = ol_scan_integer(scanner, 0, UINT32_MAX);
    } else if (index) {
        OlPort before = parser->region->ports.items[index - 1];
        port.offset = before.offset + ol_slot_form(before.slot).limbs;
    }
    OL_PUSH(parser->arena, parser->region->ports, port);
}

static void parse_list_class(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    ol_scan_integer(scanner, parser->region->lists.count, parser->region->lists.count);
    ol_scan_expect(scanner, ":");
    OlListClass class = {0};
    for (bool more = !ol_scan_at_line_end(scanner); more; more = ol_scan_accept(scanner, ","))
        OL_PUSH(parser->arena, class.fields, scan_slot(parser));
    OL_PUSH(parser->arena, parser->region->lists, class);
}

static uint32_t scan_field(OlScanner *scanner, const char *name)
{
    ol_scan_expect(scanner, name);
    return ol_scan_integer(scanner, 0, UINT32_MAX);
}

static void parse_site(Parser *parser)
{
    OlScanner *scanner = &parser->scanner;
    ol_scan_integer(scanner, parser->region->sites.count, parser->region->sites.count);
    ol_scan_expect(scanner, ":");
    OlSite site;
    site.function = scan_field(scanner, "function");
    site.line = scan_field(scanner, "line");
    site.subject = ol_scan_at_line_end(scanner) ? OL_NONE : scan_field(scanner, "subject");
    OL_PUSH(parser->arena, parser->region->sites, site);
}

/* Left to the end, because a use may come before its value's definition in the text. */
static void default_ranges(OlRegionFunction *function)
{
    OL_EACH(block, function->blocks)
        OL_EACH(step, block->steps)
            for (OlOperand *use = step->operands; use != step->operands + step->operand_count;
                 use++)
                if (!use->range)
                    use->range = function->values.items[use->value].range;
}

OlRegion *ol_region_parse(OlArena *arena, const char *text, size_t length)
{
    OlRegion *region = OL_NEW(arena, OlRegion, 1);
    Parser parser = {ol_scan_open(arena, text, length),
                     arena,
                     region,
                     .low = ol_arena_integer(arena),
                     .high = ol_arena_integer(arena),
                     .everything =
                         ol_range_saturate(arena, ol_range_of_form(arena, OL_WIDEST_FORM), 1)};
    OlScanner *scanner = &parser.scanner;
    while (ol_scan_next_line(scanner)) {
        if (ol_scan_accept(scanner, "port"))
            parse_port(&parser);
        else if (ol_scan_accept(scanner, "list"))
            parse_list_class(&parser);
        else if (ol_scan_accept(scanner, "site"))
            parse_site(&parser);
        else if (ol_scan_accept(scanner, "function"))
            parse_function(&parser);
        else if (!parser.function)
            ol_scan_fail(scanner, "expected 'list', 'port', 'site' or 'function'");
        else if (at_numbered(&parser, 'b'))
            parse_block(&parser);
        else
            parse_step(&parser);
        ol_scan_expect_line_end(scanner);
    }
    if (region->sites.count == 0)
        OL_PUSH(arena, region->sites, (OlSite){0, 0, OL_NONE});
    OL_EACH(function, region->functions)
        default_ranges(*function);
    return region;
}

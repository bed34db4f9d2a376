/* Prints a region as text, and as a graph for Graphviz. */
#include "region/text.h"

#include "host/value.h"
#include "support/scanner.h"

const char *const ol_step_names[OL_STEP_COUNT] = {
#define X(id, name, ends) name,
    OL_STEPS(X)
#undef X
};

const char *ol_step_name(const OlStep *step)
{
    return step->kind == OL_STEP_CELL ? ol_cells[step->cell].name : ol_step_names[step->kind];
}

static void print_integer(FILE *out, mpz_srcptr integer)
{
    gmp_fprintf(out, mpz_sizeinbase(integer, 2) > 32 ? "%#Zx" : "%Zd", integer);
}

static bool is_infinite(mpz_srcptr end)
{
    return ol_range_is_big(&(OlRange){{*end}, {*end}});
}

static void print_end(FILE *out, mpz_srcptr end)
{
    if (is_infinite(end))
        fputs(mpz_sgn(end) < 0 ? "-inf" : "inf", out);
    else
        print_integer(out, end);
}

static bool fills_its_bits(const OlRange *range)
{
    uint32_t bits = ol_range_bits(range) - ol_range_is_signed(range);
    return mpz_popcount(range->high) == bits &&
           (mpz_sgn(range->low) == 0 ||
            (mpz_sgn(range->low) < 0 && mpz_scan1(range->low, 0) == bits));
}

static void print_range(FILE *out, const OlRange *range)
{
    if (!range) {
        fputs("[]", out);
    } else if (is_infinite(range->low) && is_infinite(range->high)) {
        fputs("big", out);
    } else if (!ol_range_is_big(range) && fills_its_bits(range)) {
        fprintf(out, "%c%u", ol_range_is_signed(range) ? 'i' : 'u', ol_range_bits(range));
    } else {
        fputc('[', out);
        print_end(out, range->low);
        fputs(", ", out);
        print_end(out, range->high);
        fputc(']', out);
    }
}

static void print_slot(FILE *out, OlSlot slot)
{
    if (slot.type == OL_TYPE_INT)
        print_range(out, slot.range);
    else if (slot.type == OL_TYPE_LIST)
        fprintf(out, "list %u", slot.list);
    else
        fputs(slot.type == OL_TYPE_FLOAT ? "float" : "divisor", out);
}

static void print_definition(FILE *out, const OlRegionFunction *function, uint32_t value,
                             bool first)
{
    fprintf(out, "%sv%u: ", first ? "" : ", ", value);
    print_slot(out, function->values.items[value]);
}

static void print_immediates(FILE *out, const OlRegionFunction *function, const OlStep *step)
{
    switch (step->kind) {
    case OL_STEP_CONST:
        if (function->values.items[step->result].type == OL_TYPE_FLOAT) {
            fputc(' ', out);
            ol_value_print(out, ol_value_float(step->real));
        } else if (step->integer && ol_range_is_big(function->values.items[step->result].range)) {
            fputc(' ', out);
            print_integer(out, step->integer);
        }
        break;
    case OL_STEP_GET:
    case OL_STEP_SET:
    case OL_STEP_INPUT:
    case OL_STEP_OUTPUT:
    case OL_STEP_FUEL:
        fprintf(out, " %u", step->index);
        break;
    case OL_STEP_CALL:
        fprintf(out, " f%u", step->index);
        break;
    case OL_STEP_REQUIRE:
    case OL_STEP_DECLINE:
        fprintf(out, " %s", ol_reason_name(step->reason));
        break;
    default:
        for (uint32_t i = 0; i < ol_step_target_count(step); i++)
            fprintf(out, " b%u", step->targets[i]);
    }
}

static void print_step(FILE *out, const OlRegion *region, const OlRegionFunction *function,
                       const OlStep *step)
{
    uint32_t results = ol_step_result_count(region, step);
    for (uint32_t i = 0; i < results; i++)
        print_definition(out, function, step->result + i, i == 0);
    fprintf(out, "%s%s", results ? " = " : "", ol_step_name(step));
    print_immediates(out, function, step);
    for (uint32_t i = 0; i < step->operand_count; i++) {
        OlOperand operand = step->operands[i];
        fprintf(out, "%s v%u", i ? "," : "", operand.value);
        if (!ol_range_within(function->values.items[operand.value].range, operand.range)) {
            fputc(':', out);
            print_range(out, operand.range);
        }
    }
    if (step->limit.limbs)
        fprintf(out, " limit %c%d", step->limit.is_signed ? 'i' : 'u', 64 * step->limit.limbs);
    if (step->wraps)
        fputs(" wraps", out);
    if (step->site)
        fprintf(out, " site %u", step->site);
}

void ol_region_print_block(FILE *out, const OlRegion *region, const OlRegionFunction *function,
                           uint32_t index, const char *line_end)
{
    const OlBlock *block = &function->blocks.items[index];
    fprintf(out, "b%u%s", index, block->parameters.count ? "(" : "");
    for (uint32_t i = 0; i < block->parameters.count; i++)
        print_definition(out, function, block->parameters.items[i], i == 0);
    fprintf(out, "%s:%s", block->parameters.count ? ")" : "", line_end);
    OL_EACH(step, block->steps) {
        fputs("    ", out);
        print_step(out, region, function, step);
        fputs(line_end, out);
    }
}

static void print_function(FILE *out, const OlRegion *region, uint32_t index)
{
    const OlRegionFunction *function = region->functions.items[index];
    fprintf(out, "\nfunction f%u ", index);
    ol_print_quoted(out, function->name ? function->name : "");
    for (uint32_t i = 0; i < function->results.count; i++) {
        fputs(i ? ", " : " -> ", out);
        print_slot(out, function->results.items[i]);
    }
    fputc('\n', out);
    for (uint32_t block = 0; block < function->blocks.count; block++)
        ol_region_print_block(out, region, function, block, "\n");
}

void ol_region_print(FILE *out, const OlRegion *region)
{
    for (uint32_t i = 0; i < region->lists.count; i++) {
        fprintf(out, "list %u:", i);
        OL_EACH(field, region->lists.items[i].fields) {
            fputs(field == region->lists.items[i].fields.items ? " " : ", ", out);
            print_slot(out, *field);
        }
        fputc('\n', out);
    }
    for (uint32_t i = 0; i < region->ports.count; i++) {
        fprintf(out, "port %u: ", i);
        print_slot(out, region->ports.items[i].slot);
        fprintf(out, " at %u\n", region->ports.items[i].offset);
    }
    for (uint32_t i = 0; i < region->sites.count; i++) {
        const OlSite *site = &region->sites.items[i];
        fprintf(out, "site %u: function %u line %u", i, site->function, site->line);
        if (site->subject != OL_NONE)
            fprintf(out, " subject %u", site->subject);
        fputc('\n', out);
    }
    for (uint32_t i = 0; i < region->functions.count; i++)
        print_function(out, region, i);
}

static void print_dot_function(FILE *out, const OlRegion *region, uint32_t index)
{
    const OlRegionFunction *function = region->functions.items[index];
    fprintf(out, "  subgraph cluster_f%u {\n    label=\"f%u ", index, index);
    ol_print_dot_text(out, function->name ? function->name : "");
    fputs("\";\n", out);
    for (uint32_t block = 0; block < function->blocks.count; block++) {
        fprintf(out, "    f%u_b%u [label=\"", index, block);
        ol_region_print_block(out, region, function, block, "\\l");
        fputs("\"];\n", out);
        const OlStep *end = ol_block_end(&function->blocks.items[block]);
        for (uint32_t i = 0; i < ol_step_target_count(end); i++)
            fprintf(out, "    f%u_b%u -> f%u_b%u%s;\n", index, block, index, end->targets[i],
                    i ? " [style=dashed]" : "");
    }
    fputs("  }\n", out);
}

void ol_region_print_dot(FILE *out, const OlRegion *region)
{
    fputs("digraph region {\n  node [shape=box, fontname=monospace];\n", out);
    for (uint32_t i = 0; i < region->functions.count; i++)
        print_dot_function(out, region, i);
    fputs("}\n", out);
}

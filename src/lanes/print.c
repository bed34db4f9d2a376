/* Writes lane IR as text and as a DOT graph. */
#include "lanes/text.h"

#include "lanes/stream.h"
#include "support/scanner.h"

#include <inttypes.h>

const char *const ol_lane_kind_names[] = {"w", "index", "float", "carry"};
const char *const ol_lane_area_names[] = {"ports", "constants", "frame", "heap"};
const char *const ol_lane_condition_names[] = {
    "eq",  "ne",  "lt",  "ge",  "gt",  "le",      "ult", "uge",
    "ugt", "ule", "feq", "fne", "flt", "fnot_lt", "fle", "fnot_le",
};

static void print_type(FILE *out, OlLaneType type)
{
    fputs(ol_lane_kind_names[type.kind], out);
    if (type.kind == OL_LANE_WORDS)
        fprintf(out, "%u", type.length);
}

static void print_definition(FILE *out, const OlLaneFunction *function, OlLane value, bool first)
{
    fprintf(out, "%s%%%u: ", first ? "" : ", ", value);
    print_type(out, function->values.items[value]);
}

static void print_numbers(FILE *out, const uint64_t *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        fprintf(out, numbers[i] < 256 ? "%s %" PRIu64 : "%s 0x%" PRIx64, i ? "," : "", numbers[i]);
}

void ol_lane_print_instruction(FILE *out, const OlLaneFunction *function,
                               const OlLaneInstruction *instruction)
{
    OlLaneOp op = instruction->op;
    for (uint32_t i = 0; i < instruction->result_count; i++)
        print_definition(out, function, instruction->result + i, i == 0);
    fprintf(out, "%s%s", instruction->result_count ? " = " : "", ol_lane_ops[op].name);
    if (op == OL_LANE_CONST)
        print_numbers(out, instruction->data, function->values.items[instruction->result].length);
    if (ol_lane_has_test(op))
        fprintf(out, " %s", ol_lane_condition_names[instruction->condition]);
    if (op == OL_LANE_STREAM)
        fprintf(out, " %s", ol_streams[instruction->immediate].name);
    if (ol_lane_has_area(op))
        fprintf(out, " %s+%u", ol_lane_area_names[instruction->area], instruction->immediate);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        fprintf(out, "%s %%%u", i ? "," : "", instruction->operands[i]);
    if (ol_lane_has_number(op))
        fprintf(out, "%s %u", instruction->operand_count ? "," : "", instruction->immediate);
    if (op == OL_LANE_CALL)
        fprintf(out, " -> %u", instruction->immediate);
    for (uint32_t i = 0; i < ol_lane_target_count(instruction); i++)
        fprintf(out, "%s b%u", i ? "," : " ->", instruction->targets[i]);
    if (instruction->origin)
        fprintf(out, " @%u", instruction->origin);
}

static void print_block(FILE *out, const OlLaneFunction *function, uint32_t number,
                        const char *line_end)
{
    const OlLaneBlock *block = &function->blocks.items[number];
    fprintf(out, "b%u%s", number, block->parameters.count ? "(" : "");
    for (uint32_t i = 0; i < block->parameters.count; i++)
        print_definition(out, function, block->parameters.items[i], i == 0);
    fprintf(out, "%s:%s%s", block->parameters.count ? ")" : "", block->cold ? " cold" : "",
            line_end);
    OL_EACH(instruction, block->code) {
        fputs("    ", out);
        ol_lane_print_instruction(out, function, instruction);
        fputs(line_end, out);
    }
}

void ol_lanes_print(FILE *out, const OlLaneProgram *program)
{
    fprintf(out, "lanes %u\n", program->word_bits);
    for (uint32_t at = 0; at < program->constants.count; at += 4) {
        fputs("constants", out);
        print_numbers(out, program->constants.items + at, OL_MIN(4, program->constants.count - at));
        fputc('\n', out);
    }
    for (uint32_t number = 0; number < program->functions.count; number++) {
        const OlLaneFunction *function = program->functions.items[number];
        fprintf(out, "\nfunction %u ", number);
        ol_print_quoted(out, function->name);
        if (function->frame_bytes)
            fprintf(out, " frame %u", function->frame_bytes);
        for (uint32_t i = 0; i < function->results.count; i++) {
            fputs(i ? ", " : " -> ", out);
            print_type(out, function->results.items[i]);
        }
        fputc('\n', out);
        for (uint32_t block = 0; block < function->blocks.count; block++)
            print_block(out, function, block, "\n");
    }
}

void ol_lanes_print_dot(FILE *out, const OlLaneProgram *program)
{
    fputs("digraph lanes {\n  node [shape=box, fontname=monospace];\n", out);
    for (uint32_t number = 0; number < program->functions.count; number++) {
        const OlLaneFunction *function = program->functions.items[number];
        fprintf(out, "  subgraph cluster_%u {\n    label=\"", number);
        ol_print_dot_text(out, function->name);
        fputs("\";\n", out);
        for (uint32_t block = 0; block < function->blocks.count; block++) {
            fprintf(out, "    f%ub%u [label=\"", number, block);
            print_block(out, function, block, "\\l");
            fputs("\"];\n", out);
            const OlLaneInstruction *last = ol_lane_terminator(&function->blocks.items[block]);
            for (uint32_t i = 0; i < ol_lane_target_count(last); i++)
                fprintf(out, "    f%ub%u -> f%ub%u%s;\n", number, block, number, last->targets[i],
                        i ? " [style=dashed]" : "");
        }
        fputs("  }\n", out);
    }
    fputs("}\n", out);
}

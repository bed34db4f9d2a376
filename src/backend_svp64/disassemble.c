/* An image as assembly text, with a label wherever a branch lands. */
#include "backend_svp64/export.h"
#include "backend_svp64/isa.h"
#include "support/scanner.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const OlSymbol *opens; /* the function that starts at this word */
    bool closes, starts_instruction, is_target;
} Mark;

static bool decode_at(const OlImage *image, uint32_t at, OlSvInsn *insn)
{
    return ol_sv_decode(image->code.items + at, image->code.count - at, insn);
}

uint32_t ol_image_print_instruction(FILE *out, const OlImage *image, uint32_t at)
{
    OlSvInsn insn;
    if (!decode_at(image, at, &insn)) {
        fprintf(out, ".long 0x%08" PRIx32, image->code.items[at]);
        return 1;
    }
    ol_sv_print(out, &insn, NULL);
    return ol_sv_length(&insn);
}

/* The word that a relative branch lands on, or OL_NONE. */
static uint32_t target_of(const OlImage *image, uint32_t at, const OlSvInsn *insn)
{
    const OlSvInfo *info = ol_sv_info(insn);
    int last = info->operand_count - 1;
    if (last < 0 || info->operands[last].kind != OL_SV_KIND_TARGET)
        return OL_NONE;
    int64_t target = (int64_t)at + insn->operands[last] / 4;
    return target >= 0 && target <= image->code.count ? target : OL_NONE;
}

/* A prefix is not joined to a suffix across the edge of a function. */
static bool instruction_at(const OlImage *image, const Mark *marks, uint32_t at, OlSvInsn *insn)
{
    return decode_at(image, at, insn) &&
           !(insn->prefixed && (marks[at + 1].opens || marks[at + 1].closes));
}

static void mark_words(const OlImage *image, Mark *marks)
{
    OL_EACH(symbol, image->symbols) {
        marks[symbol->start].opens = symbol;
        marks[symbol->end].closes = true;
    }
    marks[image->code.count].starts_instruction = true;
    for (uint32_t at = 0; at < image->code.count; at++) {
        OlSvInsn insn;
        marks[at].starts_instruction = true;
        if (!instruction_at(image, marks, at, &insn))
            continue;
        uint32_t target = target_of(image, at, &insn);
        if (target != OL_NONE && target != at)
            marks[target].is_target = true;
        at += insn.prefixed;
    }
}

static void print_line(FILE *out, const OlImage *image, const Mark *marks, uint32_t at)
{
    OlSvInsn insn;
    fputs("    ", out);
    if (!instruction_at(image, marks, at, &insn)) {
        fprintf(out, ".long 0x%08" PRIx32 "\n", image->code.items[at]);
        return;
    }
    uint32_t target = target_of(image, at, &insn);
    bool labelled = target != OL_NONE && marks[target].starts_instruction;
    char label[16] = ".";
    if (target != at)
        snprintf(label, sizeof label, ".L%" PRIx32, 4 * target);
    ol_sv_print(out, &insn, labelled ? label : NULL);
    if (labelled && insn.op == OL_SV_BL && marks[target].opens) {
        fputs("  # ", out);
        ol_print_quoted(out, marks[target].opens->name);
    }
    fputc('\n', out);
}

static void print_code(FILE *out, const OlImage *image, const Mark *marks)
{
    for (uint32_t at = 0; at <= image->code.count; at++) {
        const Mark *mark = &marks[at];
        if (mark->closes && !mark->opens)
            fputs(".end\n", out);
        if (mark->opens) {
            bool out_of_order = mark->opens == image->symbols.items && at > 0;
            fprintf(out, "%s%s ", at ? "\n" : "", out_of_order ? ".entry" : ".function");
            ol_print_quoted(out, mark->opens->name);
            fputc('\n', out);
        }
        if (mark->is_target && mark->starts_instruction)
            fprintf(out, ".L%" PRIx32 ":\n", 4 * at);
        if (mark->starts_instruction && at < image->code.count)
            print_line(out, image, marks, at);
    }
}

bool ol_image_print(FILE *out, const OlImage *image)
{
    Mark *marks = calloc((size_t)image->code.count + 1, sizeof *marks);
    if (!marks)
        return false;
    mark_words(image, marks);
    print_code(out, image, marks);
    free(marks);
    if (image->constants.count)
        fputs("\n.section .rodata\n", out);
    for (uint32_t k = 0; k < image->constants.count; k++)
        fprintf(out, "    .quad 0x%016" PRIx64 "  # %" PRIu32 "(r2)\n", image->constants.items[k],
                8 * k);
    return true;
}

/* One instruction as text, in Libre-SOC's syntax. */
#include "backend_svp64/isa.h"

const char *const ol_sv_mask_names[OL_SV_MASK_NS + 1] = {
    "",   "1<<r3", "r3", "~r3", "r10", "~r10", "r30", "~r30",
    "lt", "ge",    "gt", "le",  "eq",  "ne",   "so",  "ns",
};

static void print_mask(FILE *out, const char *name, OlSvMask mask)
{
    if (mask)
        fprintf(out, "/%s=%s", name, ol_sv_mask_names[mask]);
}

static void print_width(FILE *out, const char *name, int width)
{
    if (width)
        fprintf(out, "/%s=%d", name, 64 >> width);
}

static void print_mode(FILE *out, const OlSvMode *mode, bool twin)
{
    if (mode->all || mode->els)
        fputs(mode->all ? "/all" : "/els", out);
    if (twin && mode->source_mask != mode->mask) {
        print_mask(out, "sm", mode->source_mask);
        print_mask(out, "dm", mode->mask);
    } else {
        print_mask(out, "m", mode->mask);
    }
    if (mode->dz || mode->sz)
        fputs(!mode->sz ? "/dz" : !mode->dz ? "/sz" : "/zz", out);
    if (mode->reduce)
        fputs(mode->reverse ? "/mrr" : "/mr", out);
    if (mode->rc1)
        fputs(mode->fail_first == OL_SV_MASK_EQ ? "/ff=RC1" : "/ff=~RC1", out);
    else
        print_mask(out, "ff", mode->fail_first);
    if (mode->vli)
        fputs("/vli", out);
    if (mode->dest_width == mode->source_width) {
        print_width(out, "w", mode->dest_width);
    } else {
        print_width(out, "dw", mode->dest_width);
        print_width(out, "sw", mode->source_width);
    }
}

void ol_sv_print(FILE *out, const OlSvInsn *insn, const char *label)
{
    const OlSvInfo *info = ol_sv_info(insn);
    fprintf(out, "%s%s%s%s", insn->prefixed ? "sv." : "", info->name, insn->oe ? "o" : "",
            insn->rc ? "." : "");
    print_mode(out, &insn->mode, info->twin);
    for (int index = 0; index < info->operand_count; index++) {
        bool is_base = index > 0 && info->operands[index - 1].kind == OL_SV_KIND_OFFSET;
        fputc(index == 0 ? ' ' : is_base ? '(' : ',', out);
        if (label && info->operands[index].kind == OL_SV_KIND_TARGET)
            fputs(label, out);
        else
            fprintf(out, "%s%d%s", ol_sv_is_vector(insn, index) ? "*" : "", insn->operands[index],
                    is_base ? ")" : "");
    }
}

/* The instruction table as data, and the registers that an instruction touches. */
#include "backend_svp64/isa.h"

#include "support/vec.h"

#define OPERAND(name, kind, role, field, slot) \
    {#name, OL_SV_KIND_##kind, OL_SV_ROLE_##role, OL_SV_FIELD_##field, slot}
#define FORM(name, extra, twin, ...)                            \
    static const OlSvOperand operands_##name[] = {__VA_ARGS__}; \
    enum { EXTRA_##name = extra, TWIN_##name = twin };
OL_SV_FORMS(FORM, OPERAND)

/* The table's short names. A size rides above the flags. */
enum {
    SV = OL_SV_CAN_PREFIX,
    RC = OL_SV_CAN_RC,
    OE = OL_SV_CAN_OE,
    RECORDS = OL_SV_RECORDS,
    COMPARES = OL_SV_COMPARES,
    LOADS = OL_SV_LOADS,
    STORES = OL_SV_STORES,
    BRANCHES = OL_SV_BRANCHES,
    CA_IN = OL_SV_CA_IN,
    CA_OUT = OL_SV_CA_OUT,
    OV_IN = OL_SV_OV_IN,
    SO_IN = OL_SV_SO_IN,
    OV_SO_OUT = OL_SV_OV_SO_OUT,
    LR_IN = OL_SV_LR_IN,
    LR_OUT = OL_SV_LR_OUT,
    CTR_IN = OL_SV_CTR_IN,
    CTR_OUT = OL_SV_CTR_OUT,
    SIZE_UNIT = 1 << 24,
};
#define BYTES(count) ((count) * SIZE_UNIT)
#define SPR(number, extended) ((number) << 15 | (extended))

#define ROW(op, mnemonic, shape, primary, extended, shift, traits)                             \
    {.name = mnemonic,                                                                         \
     .form = OL_SV_FORM_##shape,                                                               \
     .opcode = (uint32_t)(primary) << 26 | (extended) << (shift),                              \
     .flags = (traits) % SIZE_UNIT,                                                            \
     .bytes = (traits) / SIZE_UNIT,                                                            \
     .extra = EXTRA_##shape,                                                                   \
     .twin = TWIN_##shape,                                                                     \
     .operand_count = OL_SV_FORM_##shape == OL_SV_FORM_EMPTY ? 0 : OL_COUNT(operands_##shape), \
     .operands = operands_##shape},
const OlSvInfo ol_sv_table[OL_SV_OP_COUNT] = {OL_SV_OPS(ROW)};

static bool is_narrow(const OlSvMode *mode)
{
    return mode->dest_width || mode->source_width;
}

bool ol_sv_can_run(const OlSvInsn *insn)
{
    const OlSvInfo *info = ol_sv_info(insn);
    if (insn->op == OL_SV_SETVL)
        return !(insn->operands[3] && insn->operands[5]);
    if (!insn->prefixed)
        return true;
    if (insn->op == OL_SV_BC)
        return insn->operands[0] & OL_BO_KEEPS_CTR;
    if (info->bytes || info->operands[0].kind == OL_SV_KIND_FPR)
        return !is_narrow(&insn->mode) && !insn->mode.fail_first;
    return true;
}

typedef struct {
    const OlSvInsn *insn;
    int elements;   /* at most this many run */
    OlSvRole write; /* BOTH if an element may be left out */
    OlSvAccess *list;
    int count;
} Visit;

static void add(Visit *visit, OlSvFile file, OlSvRole role, int first, int count)
{
    visit->list[visit->count++] = (OlSvAccess){file, role, first, count};
}

static void add_special(Visit *visit, OlSvSpecial which, bool read, bool written)
{
    OlSvRole role = (read ? OL_SV_ROLE_READ : 0) | (written ? visit->write : 0);
    if (role)
        add(visit, OL_SV_FILE_SPECIAL, role, which, 1);
}

static void add_register(Visit *visit, int index, int maxvl)
{
    const OlSvInsn *insn = visit->insn;
    const OlSvOperand *operand = &ol_sv_info(insn)->operands[index];
    int first = insn->operands[index];
    bool vector = ol_sv_is_vector(insn, index);
    OlSvRole role = operand->role & OL_SV_ROLE_BOTH;
    if (!role || (operand->role & OL_SV_ROLE_NOT_R0 && first == 0 && !vector))
        return;
    int count = vector ? visit->elements : 1;
    if (operand->kind == OL_SV_KIND_CR_BIT) {
        add(visit, OL_SV_FILE_CR, role | OL_SV_ROLE_READ, first / 4, count);
        return;
    }
    if (operand->kind == OL_SV_KIND_CR) {
        add(visit, OL_SV_FILE_CR, role == OL_SV_ROLE_WRITE ? visit->write : role, first, count);
        return;
    }
    OlSvFile file = operand->kind == OL_SV_KIND_FPR ? OL_SV_FILE_FPR : OL_SV_FILE_GPR;
    int read = ((count - 1) >> insn->mode.source_width) + 1;
    int written = ((count - 1) >> insn->mode.dest_width) + 1;
    if (role == OL_SV_ROLE_BOTH && vector) {
        add(visit, file, OL_SV_ROLE_READ, first, read);
        add(visit, file, visit->write, first + maxvl, written);
    } else if (role == OL_SV_ROLE_WRITE) {
        add(visit, file, visit->write, first, written);
    } else {
        add(visit, file, role, first, read);
    }
}

static void add_mask(Visit *visit, OlSvMask mask, int vl)
{
    if (mask >= OL_SV_MASK_LT)
        add(visit, OL_SV_FILE_CR, OL_SV_ROLE_READ, OL_SV_MASK_CR, vl);
    else if (mask != OL_SV_MASK_ALWAYS)
        add(visit, OL_SV_FILE_GPR, OL_SV_ROLE_READ, ol_sv_mask_register(mask), 1);
}

static void add_setvl(Visit *visit)
{
    const int32_t *operands = visit->insn->operands;
    bool sets_vl = operands[4], sets_maxvl = operands[5];
    add_special(visit, OL_SV_REG_VL, !sets_vl, true);
    add_special(visit, OL_SV_REG_MAXVL, !sets_maxvl, sets_maxvl);
    add_special(visit, OL_SV_REG_CTR, sets_vl && operands[0] && !operands[1], false);
}

static void add_implicit(Visit *visit)
{
    const OlSvInsn *insn = visit->insn;
    const OlSvInfo *info = ol_sv_info(insn);
    uint32_t flags = info->flags;
    bool overflows = insn->oe && !insn->prefixed, records = ol_sv_records(insn);
    bool copies_so = (records && insn->op != OL_SV_SETVL) || flags & OL_SV_COMPARES;
    bool counts = (info->form == OL_SV_FORM_BRANCH || info->form == OL_SV_FORM_BO_BI) &&
                  !(insn->operands[0] & OL_BO_KEEPS_CTR);
    add_special(visit, OL_SV_REG_CA, flags & OL_SV_CA_IN, flags & OL_SV_CA_OUT);
    add_special(visit, OL_SV_REG_OV, flags & OL_SV_OV_IN, overflows || flags & OL_SV_OV_SO_OUT);
    add_special(visit, OL_SV_REG_SO, overflows || copies_so || flags & OL_SV_SO_IN,
                overflows || flags & OL_SV_OV_SO_OUT);
    add_special(visit, OL_SV_REG_LR, flags & OL_SV_LR_IN, flags & OL_SV_LR_OUT);
    add_special(visit, OL_SV_REG_CTR, counts || flags & OL_SV_CTR_IN,
                counts || flags & OL_SV_CTR_OUT);
    if (records)
        add(visit, OL_SV_FILE_CR, visit->write, ol_sv_record_field(insn),
            ol_sv_is_vector(insn, 0) ? visit->elements : 1);
    if (insn->op == OL_SV_SETVL)
        add_setvl(visit);
    if (insn->op == OL_SV_MFCR)
        add(visit, OL_SV_FILE_CR, OL_SV_ROLE_READ, 0, 8);
    for (int field = 0; insn->op == OL_SV_MTCRF && field < 8; field++)
        if (insn->operands[0] & 0x80 >> field)
            add(visit, OL_SV_FILE_CR, OL_SV_ROLE_WRITE, field, 1);
}

int ol_sv_accesses(const OlSvInsn *insn, int vl, int maxvl, OlSvAccess list[OL_SV_MAX_ACCESSES])
{
    const OlSvInfo *info = ol_sv_info(insn);
    const OlSvMode *mode = &insn->mode;
    Visit visit = {insn, 1, OL_SV_ROLE_WRITE, list, 0};
    if (insn->prefixed) {
        OlSvMask source_mask = info->twin ? mode->source_mask : OL_SV_MASK_ALWAYS;
        bool masked = mode->mask || source_mask;
        vl = OL_MIN(vl, OL_SV_MAX_VL);
        add_special(&visit, OL_SV_REG_VL, true, mode->fail_first);
        if (vl == 0)
            return visit.count;
        add_special(&visit, OL_SV_REG_MAXVL,
                    info->form == OL_SV_FORM_BIGINT && ol_sv_is_vector(insn, 3), false);
        add_mask(&visit, mode->mask, vl);
        add_mask(&visit, source_mask, vl);
        if (masked || !ol_sv_stops_at_first(insn))
            visit.elements = vl;
        if (masked || mode->dest_width || mode->fail_first)
            visit.write = OL_SV_ROLE_BOTH;
    }
    for (int index = 0; index < info->operand_count; index++)
        add_register(&visit, index, maxvl);
    add_implicit(&visit);
    return visit.count;
}

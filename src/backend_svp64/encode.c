/* Instructions to words and back. The encoder alone knows what is legal: the decoder reads the
 * fields, encodes them again, and accepts the words only if they come out the same. */
#include "backend_svp64/isa.h"

#include <string.h>

#define REFUSE(error, ...) ((error) && ol_fail(error, OL_ERROR_INPUT, __VA_ARGS__))

enum {
    PREFIX = 0x05400000,
    PREFIX_FREE_BITS = 0x02BFFFFF,
    RC_BIT = 1,
    OE_BIT = 1 << 10,
    ALL_BIT = 1 << 19,
    /* The MODE field. */
    MODE_SZ = 1,
    MODE_DZ = 2,
    MODE_REVERSE = 1,
    MODE_REDUCE = 4,
    MODE_RC1 = 1,
    MODE_INVERT = 4,
    MODE_FAIL_FIRST = 8,
    MODE_VLI = 16,
    MODE_ELS = 16,
};

typedef struct {
    int shift, width, sixth_bit;
    int32_t least, greatest, step;
} Field;

#define FIELD(name, ...) {__VA_ARGS__},
static const Field fields[] = {OL_SV_FIELDS(FIELD)};

static uint32_t low_bits(uint32_t value, int count)
{
    return value & ((1U << count) - 1);
}

/* A field that cannot hold zero stores its value less the least. */
static int32_t bias(const Field *field)
{
    return field->least > 0 ? field->least : 0;
}

static uint32_t place(const Field *field, uint32_t stored)
{
    uint32_t sixth = field->sixth_bit ? (stored >> 5 & 1) << field->sixth_bit : 0;
    return low_bits(stored, field->width) << field->shift | sixth;
}

static int32_t extract(const Field *field, uint32_t word)
{
    int32_t stored = low_bits(word >> field->shift, field->width);
    if (field->sixth_bit)
        stored |= (word >> field->sixth_bit & 1) << 5;
    if (field->least < 0 && stored >> (field->width - 1))
        stored -= 1 << field->width;
    return stored * field->step + bias(field);
}

/* How an EXTRA slot widens a register field. */
typedef struct {
    int shift;        /* of the slot in the prefix */
    int choices;      /* slot values below this are scalars, and as many more are vectors */
    int bank;         /* registers that the suffix's field reaches by itself */
    int spacing;      /* between vectors whose fields differ by one */
    int per_register; /* operand values to a register: a CR bit's low two bits pass through */
} Slot;

static Slot slot_of(const OlSvInfo *info, const OlSvOperand *operand)
{
    int bank = operand->kind == OL_SV_KIND_GPR || operand->kind == OL_SV_KIND_FPR ? 32 : 8;
    return (Slot){14 - info->extra * (operand->slot + 1), info->extra == 3 ? 4 : 2, bank,
                  OL_SV_REGISTERS / bank, operand->kind == OL_SV_KIND_CR_BIT ? 4 : 1};
}

static bool extended_register_fits(const OlSvInsn *insn, int index, OlError *error)
{
    const OlSvInfo *info = ol_sv_info(insn);
    const OlSvOperand *operand = &info->operands[index];
    Slot slot = slot_of(info, operand);
    int value = insn->operands[index], number = value / slot.per_register;
    const char *file = operand->kind == OL_SV_KIND_GPR ? "r" : slot.bank == 32 ? "f" : "CR";
    int alignment = slot.spacing / slot.choices, scalars = slot.bank * slot.choices;
    if (value < 0 || number >= OL_SV_REGISTERS)
        return REFUSE(error, "%s is %d, outside 0..%d", operand->name, value,
                      OL_SV_REGISTERS * slot.per_register - 1);
    if (!ol_sv_is_vector(insn, index))
        return number < scalars ||
               REFUSE(error, "%s is an EXTRA%d operand, so a scalar must be in %s0..%s%d, not %s%d",
                      operand->name, info->extra, file, file, scalars - 1, file, number);
    if (number % alignment == 0)
        return true;
    if (alignment == 2)
        return REFUSE(error, "%s is an EXTRA2 operand, so a vector must start at an even register",
                      operand->name);
    return REFUSE(
        error, "%s is an EXTRA%d operand, so a CR vector must start at a multiple of %d, not CR%d",
        operand->name, info->extra, alignment, number);
}

bool ol_sv_operand_fits(const OlSvInsn *insn, int index, OlError *error)
{
    const OlSvOperand *operand = &ol_sv_info(insn)->operands[index];
    const Field *field = &fields[operand->field];
    int32_t value = insn->operands[index];
    if (insn->prefixed && operand->slot >= 0)
        return extended_register_fits(insn, index, error);
    if (ol_sv_is_vector(insn, index))
        return operand->role ? REFUSE(error, "a vector operand needs the sv. prefix")
                             : REFUSE(error, "%s cannot be a vector", operand->name);
    if (value == 0 && bias(field))
        return REFUSE(error, "the length %s is stored minus one, so it cannot be 0", operand->name);
    if (value < field->least || value > field->greatest)
        return REFUSE(error, "%s is %d, outside %d..%d%s", operand->name, value, field->least,
                      field->greatest, operand->role && value > 0 ? " without the sv. prefix" : "");
    return value % field->step == 0 ||
           REFUSE(error, "%s is %d, not a multiple of %d", operand->name, value, field->step);
}

static void encode_operand(const OlSvInsn *insn, int index, uint32_t *prefix, uint32_t *suffix)
{
    const OlSvInfo *info = ol_sv_info(insn);
    const OlSvOperand *operand = &info->operands[index];
    const Field *field = &fields[operand->field];
    int32_t value = insn->operands[index];
    if (insn->prefixed && operand->slot >= 0) {
        Slot slot = slot_of(info, operand);
        int number = value / slot.per_register;
        int in_field = number % slot.bank, extra = number / slot.bank;
        if (ol_sv_is_vector(insn, index)) {
            in_field = number / slot.spacing;
            extra = slot.choices + number % slot.spacing * slot.choices / slot.spacing;
        }
        *prefix |= extra << slot.shift;
        value = in_field * slot.per_register + value % slot.per_register;
    }
    *suffix |= place(field, (value - bias(field)) / field->step);
}

static void decode_operand(OlSvInsn *insn, int index, uint32_t prefix, uint32_t suffix)
{
    const OlSvInfo *info = ol_sv_info(insn);
    const OlSvOperand *operand = &info->operands[index];
    int32_t value = extract(&fields[operand->field], suffix);
    if (insn->prefixed && operand->slot >= 0) {
        Slot slot = slot_of(info, operand);
        int in_field = value / slot.per_register;
        int extra = low_bits(prefix >> slot.shift, info->extra);
        int number = in_field + extra * slot.bank;
        if (extra >= slot.choices) {
            number = in_field * slot.spacing + (extra - slot.choices) * slot.spacing / slot.choices;
            insn->vectors |= 1 << index;
        }
        value = number * slot.per_register + value % slot.per_register;
    }
    insn->operands[index] = value;
}

static const char *mask_fault(const OlSvInfo *info, const OlSvMode *mode)
{
    if (!info->twin || (mode->mask >= OL_SV_MASK_LT) == (mode->source_mask >= OL_SV_MASK_LT))
        return NULL;
    if (!mode->mask || !mode->source_mask)
        return "a CR mask has no code for \"always\", so twin predication needs both /sm= and /dm=";
    return "integer and CR masks cannot be mixed, as one MMODE bit serves both";
}

static const char *fail_first_fault(const OlSvInsn *insn)
{
    const OlSvMode *mode = &insn->mode;
    bool tests_own_field = insn->rc || ol_sv_info(insn)->flags & OL_SV_COMPARES;
    if (mode->fail_first < OL_SV_MASK_LT)
        return "fail-first tests a CR bit, not a register";
    if (mode->dz || mode->sz)
        return "zeroing cannot be combined with fail-first";
    if (mode->reduce)
        return "reduce mode cannot be combined with fail-first";
    if (mode->rc1 && tests_own_field)
        return "/ff=RC1 is for arithmetic with Rc=0; name a condition, such as /ff=eq";
    if (!mode->rc1 && !tests_own_field)
        return "fail-first on a condition needs Rc=1; without it, use /ff=RC1";
    if (mode->rc1 && mode->fail_first != OL_SV_MASK_EQ && mode->fail_first != OL_SV_MASK_NE)
        return "/ff=RC1 tests only EQ";
    return NULL;
}

static const char *mode_fault(const OlSvInsn *insn)
{
    const OlSvInfo *info = ol_sv_info(insn);
    const OlSvMode *mode = &insn->mode;
    bool branch = info->flags & OL_SV_BRANCHES, zeroing = mode->dz || mode->sz;
    if (mode->all && !branch)
        return "/all is for branches only";
    if (mode->els && !info->bytes)
        return "/els is for loads and stores only";
    if (mode->vli && !mode->fail_first)
        return "/vli exists only with /ff=";
    if (branch &&
        (zeroing || mode->reduce || mode->fail_first || mode->dest_width || mode->source_width))
        return "a branch takes only /m= and /all";
    if (info->bytes && mode->reduce)
        return "loads and stores have no reduce mode";
    if (info->bytes && mode->fail_first)
        return "fail-first on loads and stores is not supported";
    if (info->bytes && mode->dz != mode->sz)
        return "loads and stores have one zeroing bit: use /zz";
    if (info->flags & OL_SV_COMPARES && mode->source_width)
        return "compares have no source-width field";
    if (info->flags & OL_SV_COMPARES && mode->reduce)
        return "compares have no reduce mode";
    if (mode->reduce && zeroing)
        return "reduce mode has no zeroing bits";
    if (mode->reverse && !mode->reduce)
        return "only reduce mode runs in reverse";
    const char *fault = mode->fail_first ? fail_first_fault(insn) : NULL;
    return fault ? fault : mask_fault(info, mode);
}

static uint32_t encode_mode_field(const OlSvInfo *info, const OlSvMode *mode)
{
    if (info->bytes)
        return mode->els * MODE_ELS | mode->dz * MODE_DZ;
    if (mode->fail_first)
        return MODE_FAIL_FIRST | mode->vli * MODE_VLI | (mode->fail_first & 1) * MODE_INVERT |
               (mode->rc1 ? MODE_RC1 : mode->fail_first >> 1 & 3);
    if (mode->reduce)
        return MODE_REDUCE | mode->reverse * MODE_REVERSE;
    return mode->dz * MODE_DZ | mode->sz * MODE_SZ;
}

static uint32_t encode_mode(const OlSvInfo *info, const OlSvMode *mode)
{
    uint32_t mask =
        (mode->mask >> 3 & 1) << 25 | (mode->mask >> 2 & 1) << 23 | (mode->mask & 3) << 20;
    uint32_t source_mask = info->twin ? (mode->source_mask & 7) << 5 : 0;
    return PREFIX | mask | source_mask | mode->dest_width << 18 | mode->source_width << 16 |
           mode->all * ALL_BIT | encode_mode_field(info, mode);
}

static void decode_mode(OlSvInsn *insn, uint32_t prefix)
{
    const OlSvInfo *info = ol_sv_info(insn);
    OlSvMode *mode = &insn->mode;
    int kind = (prefix >> 25 & 1) << 3;
    mode->mask = kind | (prefix >> 23 & 1) << 2 | (prefix >> 20 & 3);
    mode->source_mask = info->twin ? kind | (prefix >> 5 & 7) : mode->mask;
    if (info->flags & OL_SV_BRANCHES) {
        mode->all = prefix & ALL_BIT;
        return;
    }
    mode->dest_width = prefix >> 18 & 3;
    mode->source_width = prefix >> 16 & 3;
    if (info->bytes) {
        mode->els = prefix & MODE_ELS;
        mode->dz = mode->sz = prefix & MODE_DZ;
    } else if (prefix & MODE_FAIL_FIRST) {
        mode->vli = prefix & MODE_VLI;
        mode->rc1 = !insn->rc && !(info->flags & OL_SV_COMPARES);
        mode->fail_first = (mode->rc1 ? OL_SV_MASK_EQ : OL_SV_MASK_LT + 2 * (prefix & 3)) +
                           !!(prefix & MODE_INVERT);
    } else if (prefix & MODE_REDUCE) {
        mode->reduce = true;
        mode->reverse = prefix & MODE_REVERSE;
    } else {
        mode->dz = prefix & MODE_DZ;
        mode->sz = prefix & MODE_SZ;
    }
}

/* The operand combinations that Power ISA calls invalid forms. */
static const char *form_fault(const OlSvInsn *insn)
{
    const int32_t *operands = insn->operands;
    if ((insn->op == OL_SV_LDU || insn->op == OL_SV_STDU) && operands[2] == 0)
        return "an update form cannot have r0 as RA";
    if (insn->op == OL_SV_LDU && operands[0] == operands[2])
        return "ldu needs different registers as RT and RA";
    if (insn->op == OL_SV_BCCTR && !(operands[0] & OL_BO_KEEPS_CTR))
        return "bcctr cannot count CTR down";
    return NULL;
}

bool ol_sv_mnemonic_fits(const OlSvInsn *insn, OlError *error)
{
    const OlSvInfo *info = ol_sv_info(insn);
    if (insn->rc && !(info->flags & OL_SV_CAN_RC))
        return REFUSE(error, "%s has no Rc=1 form", info->name);
    if (insn->oe && !(info->flags & OL_SV_CAN_OE))
        return REFUSE(error, "%s has no OE=1 form", info->name);
    if (!insn->prefixed)
        return memcmp(&insn->mode, &(OlSvMode){0}, sizeof insn->mode) == 0 ||
               REFUSE(error, "a mode needs the sv. prefix");
    if (!(info->flags & OL_SV_CAN_PREFIX))
        return REFUSE(error, "%s is not supported with the sv. prefix", info->name);
    const char *fault = mode_fault(insn);
    return !fault || REFUSE(error, "%s", fault);
}

bool ol_sv_encode(const OlSvInsn *insn, uint32_t words[2], OlError *error)
{
    const OlSvInfo *info = ol_sv_info(insn);
    if (!ol_sv_mnemonic_fits(insn, error))
        return false;
    uint32_t prefix = encode_mode(info, &insn->mode);
    uint32_t suffix = info->opcode | insn->rc * RC_BIT | insn->oe * OE_BIT;
    for (int index = 0; index < info->operand_count; index++) {
        if (!ol_sv_operand_fits(insn, index, error))
            return false;
        encode_operand(insn, index, &prefix, &suffix);
    }
    const char *fault = form_fault(insn);
    if (fault)
        return REFUSE(error, "%s", fault);
    words[0] = prefix;
    words[insn->prefixed] = suffix;
    return true;
}

static bool matches(const OlSvInfo *info, uint32_t suffix)
{
    if ((suffix ^ info->opcode) >> 26 || (suffix & info->opcode) != info->opcode)
        return false;
    uint32_t free_bits =
        (info->flags & OL_SV_CAN_RC ? RC_BIT : 0) | (info->flags & OL_SV_CAN_OE ? OE_BIT : 0);
    for (int index = 0; index < info->operand_count; index++)
        free_bits |= place(&fields[info->operands[index].field], UINT32_MAX);
    return (suffix & ~free_bits) == info->opcode;
}

bool ol_sv_decode(const uint32_t *words, size_t count, OlSvInsn *insn)
{
    *insn = (OlSvInsn){.prefixed = count > 1 && (words[0] & ~PREFIX_FREE_BITS) == PREFIX};
    if (count == 0)
        return false;
    uint32_t prefix = words[0], suffix = words[insn->prefixed];
    OlSvOp op = 0;
    while (op < OL_SV_OP_COUNT && !matches(&ol_sv_table[op], suffix))
        op++;
    if (op == OL_SV_OP_COUNT || (insn->prefixed && !(ol_sv_table[op].flags & OL_SV_CAN_PREFIX)))
        return false;
    const OlSvInfo *info = &ol_sv_table[op];
    insn->op = op;
    insn->rc = info->flags & OL_SV_CAN_RC && suffix & RC_BIT;
    insn->oe = info->flags & OL_SV_CAN_OE && suffix & OE_BIT;
    for (int index = 0; index < info->operand_count; index++)
        decode_operand(insn, index, prefix, suffix);
    if (!insn->prefixed)
        return !form_fault(insn);
    decode_mode(insn, prefix);
    uint32_t again[2];
    return ol_sv_encode(insn, again, NULL) && again[0] == prefix;
}

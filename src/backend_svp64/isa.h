/* SVP64 instructions: what the table says of each, and how to encode, decode, print and inspect
 * one. The rows are in table.h; docs/svp64.md has the rules. */
#ifndef OL_BACKEND_SVP64_ISA_H
#define OL_BACKEND_SVP64_ISA_H

#include "backend_svp64/table.h"
#include "support/error.h"

#include <stdio.h>

enum {
    OL_SV_REGISTERS = 128, /* of each file: GPRs, FPRs and CR fields */
    OL_SV_MAX_VL = 64,     /* masks have 64 bits, so later elements are skipped */
    OL_SV_MAX_OPERANDS = 6,
    OL_SV_MASK_CR = 4, /* a CR mask tests field OL_SV_MASK_CR + i */
};

/* The bits of a CR field. Bit operand 4 * field + k names the bit OL_CR_LT >> k. */
enum { OL_CR_LT = 8, OL_CR_GT = 4, OL_CR_EQ = 2, OL_CR_SO = 1 };

/* The bits of a branch's BO operand, and its usual values. */
enum {
    OL_BO_IGNORES_CR = 16,
    OL_BO_WANTS_SET = 8,
    OL_BO_KEEPS_CTR = 4,
    OL_BO_WANTS_ZERO = 2,
    OL_BO_FALSE = 4,
    OL_BO_TRUE = 12,
    OL_BO_COUNT_DOWN = 16,
    OL_BO_ALWAYS = 20,
};

/* clang-format off */
#define OL_SV_OP(name, ...) OL_SV_##name,
#define OL_SV_FORM(name, ...) OL_SV_FORM_##name,
#define OL_SV_FIELD(name, ...) OL_SV_FIELD_##name,
typedef enum { OL_SV_OPS(OL_SV_OP) OL_SV_OP_COUNT } OlSvOp;
typedef enum { OL_SV_FORMS(OL_SV_FORM, ) } OlSvForm;
typedef enum { OL_SV_FIELDS(OL_SV_FIELD) } OlSvField;
#undef OL_SV_OP
#undef OL_SV_FORM
#undef OL_SV_FIELD
/* clang-format on */

typedef enum {
    OL_SV_CAN_PREFIX = 1 << 0, /* SV in the table: only what Libre-SOC's vectors define */
    OL_SV_CAN_RC = 1 << 1,
    OL_SV_CAN_OE = 1 << 2,
    OL_SV_RECORDS = 1 << 3, /* always sets CR0; the dot is part of the mnemonic */
    OL_SV_COMPARES = 1 << 4,
    OL_SV_LOADS = 1 << 5,
    OL_SV_STORES = 1 << 6,
    OL_SV_BRANCHES = 1 << 7,
    OL_SV_CA_IN = 1 << 8,
    OL_SV_CA_OUT = 1 << 9,
    OL_SV_OV_IN = 1 << 10,
    OL_SV_SO_IN = 1 << 11,
    OL_SV_OV_SO_OUT = 1 << 12,
    OL_SV_LR_IN = 1 << 13,
    OL_SV_LR_OUT = 1 << 14,
    OL_SV_CTR_IN = 1 << 15,
    OL_SV_CTR_OUT = 1 << 16,
} OlSvFlag;

typedef enum {
    OL_SV_KIND_GPR,
    OL_SV_KIND_FPR,
    OL_SV_KIND_CR,     /* a field */
    OL_SV_KIND_CR_BIT, /* 4 * field + 0..3 for LT, GT, EQ, SO */
    OL_SV_KIND_NUMBER,
    OL_SV_KIND_OFFSET, /* the d of d(RA); RA is the next operand */
    OL_SV_KIND_TARGET, /* bytes from the instruction's first word */
} OlSvKind;

typedef enum {
    OL_SV_ROLE_NONE = 0,
    OL_SV_ROLE_READ = 1,
    OL_SV_ROLE_WRITE = 2,
    OL_SV_ROLE_BOTH = 3,
    OL_SV_ROLE_NOT_R0 = 4, /* register number 0 does not mean r0 */
    OL_SV_ROLE_READ_OR_ZERO = OL_SV_ROLE_READ | OL_SV_ROLE_NOT_R0,
    OL_SV_ROLE_WRITE_UNLESS_ZERO = OL_SV_ROLE_WRITE | OL_SV_ROLE_NOT_R0,
} OlSvRole;

typedef struct {
    const char *name;
    OlSvKind kind;
    OlSvRole role;
    OlSvField field;
    int slot; /* in the prefix's EXTRA bits, or -1 */
} OlSvOperand;

typedef struct {
    const char *name;
    OlSvForm form;
    uint32_t opcode; /* the suffix with every operand zero */
    uint32_t flags;  /* OlSvFlag */
    uint8_t bytes;   /* of a load or store */
    uint8_t extra;   /* bits in a slot: 3 reaches any register; 2, r0..r63 and even vectors */
    bool twin;       /* has a source mask too */
    uint8_t operand_count;
    const OlSvOperand *operands; /* in assembly order */
} OlSvInfo;

extern const OlSvInfo ol_sv_table[OL_SV_OP_COUNT];

/* A predicate mask; those from LT on are also fail-first's conditions. */
typedef enum {
    OL_SV_MASK_ALWAYS,
    OL_SV_MASK_ONE_R3,
    OL_SV_MASK_R3,
    OL_SV_MASK_NOT_R3,
    OL_SV_MASK_R10,
    OL_SV_MASK_NOT_R10,
    OL_SV_MASK_R30,
    OL_SV_MASK_NOT_R30,
    OL_SV_MASK_LT,
    OL_SV_MASK_GE,
    OL_SV_MASK_GT,
    OL_SV_MASK_LE,
    OL_SV_MASK_EQ,
    OL_SV_MASK_NE,
    OL_SV_MASK_SO,
    OL_SV_MASK_NS,
} OlSvMask;

extern const char *const ol_sv_mask_names[OL_SV_MASK_NS + 1];

/* What a prefix says beside registers. All zero is a plain `sv.`. */
typedef struct {
    uint8_t mask;        /* OlSvMask: the only mask, or the destination's */
    uint8_t source_mask; /* `/m=` sets both; the encoder ignores it where there is one mask */
    uint8_t dest_width, source_width; /* elements have 64 >> width bits */
    bool dz, sz;                      /* `/zz` is both */
    bool reduce, reverse;             /* `/mr` is the first, `/mrr` both */
    uint8_t fail_first;               /* OlSvMask from LT on, or 0 */
    bool rc1;                         /* `/ff=RC1` is this with EQ, `/ff=~RC1` with NE */
    bool vli, els, all;
} OlSvMode;

/* `sv.adde *4,*8,12` is {OL_SV_ADDE, {4, 8, 12}, .prefixed = true, .vectors = 1 | 2}. */
typedef struct {
    OlSvOp op;
    int32_t operands[OL_SV_MAX_OPERANDS]; /* as assembly has them, in its order */
    uint8_t vectors;                      /* bit k: operand k is a vector */
    bool prefixed, rc, oe;
    OlSvMode mode;
} OlSvInsn;

static inline const OlSvInfo *ol_sv_info(const OlSvInsn *insn)
{
    return &ol_sv_table[insn->op];
}

static inline bool ol_sv_is_vector(const OlSvInsn *insn, int operand)
{
    return insn->vectors >> operand & 1;
}

/* In words. */
static inline uint32_t ol_sv_length(const OlSvInsn *insn)
{
    return insn->prefixed ? 2 : 1;
}

/* Whether the instruction sets a CR field from its result. */
static inline bool ol_sv_records(const OlSvInsn *insn)
{
    return insn->rc || insn->mode.rc1 || (ol_sv_info(insn)->flags & OL_SV_RECORDS);
}

/* The field that it sets: with a vector destination, element i sets this one plus i. */
static inline int ol_sv_record_field(const OlSvInsn *insn)
{
    return insn->prefixed && !ol_sv_is_vector(insn, 0) ? insn->operands[0] / 32 * 8 : 0;
}

/* Whether the element loop ends after its first enabled element: the destination is a scalar. */
static inline bool ol_sv_stops_at_first(const OlSvInsn *insn)
{
    if (ol_sv_info(insn)->flags & (OL_SV_STORES | OL_SV_BRANCHES))
        return !insn->vectors;
    return !ol_sv_is_vector(insn, 0) && !insn->mode.reduce;
}

/* The register that an integer mask reads. */
static inline int ol_sv_mask_register(OlSvMask mask)
{
    return mask >= OL_SV_MASK_R30 ? 30 : mask >= OL_SV_MASK_R10 ? 10 : 3;
}

/* False for what has an encoding but no meaning here, and so traps as illegal: vertical-first
 * mode, sv.bc with CTR, and narrow or fail-first floats, loads and stores. */
bool ol_sv_can_run(const OlSvInsn *insn);

/* Whether the part before the operands, or one operand, can be encoded. If not, these and
 * ol_sv_encode say why, unless error is NULL. */
bool ol_sv_mnemonic_fits(const OlSvInsn *insn, OlError *error);
bool ol_sv_operand_fits(const OlSvInsn *insn, int index, OlError *error);
/* Writes ol_sv_length words, or says why the instruction does not exist. */
bool ol_sv_encode(const OlSvInsn *insn, uint32_t words[2], OlError *error);
/* Reads one instruction from count words; false if it is illegal or cut short. */
bool ol_sv_decode(const uint32_t *words, size_t count, OlSvInsn *insn);
/* Writes Libre-SOC's syntax, with no newline. A label, if not NULL, stands for a branch's target.
 */
void ol_sv_print(FILE *out, const OlSvInsn *insn, const char *label);

typedef enum { OL_SV_FILE_GPR, OL_SV_FILE_FPR, OL_SV_FILE_CR, OL_SV_FILE_SPECIAL } OlSvFile;

/* The special registers. CA includes CA32, and OV includes OV32. */
typedef enum {
    OL_SV_REG_CA,
    OL_SV_REG_OV,
    OL_SV_REG_SO,
    OL_SV_REG_LR,
    OL_SV_REG_CTR,
    OL_SV_REG_VL,
    OL_SV_REG_MAXVL,
    OL_SV_SPECIAL_COUNT,
} OlSvSpecial;

/* A run of registers. A write that may leave some old bits (masked, narrow, fail-first, or of one
 * CR bit) has the role BOTH. A run can pass the end of its file, and the instruction then traps. */
typedef struct {
    OlSvFile file;
    OlSvRole role; /* READ, WRITE or BOTH */
    int first, count;
} OlSvAccess;

enum { OL_SV_MAX_ACCESSES = 16 };

/* Lists every register that the instruction reads or writes at these lengths, the implicit ones
 * too, and returns how many entries that took. Treat all reads as coming before all writes. */
int ol_sv_accesses(const OlSvInsn *insn, int vl, int maxvl, OlSvAccess list[OL_SV_MAX_ACCESSES]);

#endif

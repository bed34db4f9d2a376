/* The instruction table: every instruction's encoding, operands and effects, written once. It
 * drives the encoder, decoder, printer, assembler, operand visitor and allocator constraints. */
#ifndef OL_BACKEND_SVP64_TABLE_H
#define OL_BACKEND_SVP64_TABLE_H

/* clang-format off */

/* Where an operand sits in the suffix: name, shift, width, the place of a sixth bit stored apart
 * (or 0), and the values that it takes: least, greatest and step. */
#define OL_SV_FIELDS(X)                                \
    X(A,    21,  5, 0,          0,        31, 1)       \
    X(B,    16,  5, 0,          0,        31, 1)       \
    X(C,    11,  5, 0,          0,        31, 1)       \
    X(D,     6,  5, 0,          0,        31, 1)       \
    X(E,     1,  5, 0,          0,        31, 1)       \
    X(BF,   23,  3, 0,          0,         7, 1)       \
    X(BFA,  18,  3, 0,          0,         7, 1)       \
    X(L,    21,  1, 0,          0,         1, 1)       \
    X(SH,   11,  5, 1,          0,        63, 1)       \
    X(M,     6,  5, 5,          0,        63, 1)       \
    X(SI,    0, 16, 0,     -32768,     32767, 1)       \
    X(UI,    0, 16, 0,          0,     65535, 1)       \
    X(DS,    2, 14, 0,     -32768,     32764, 4)       \
    X(LI,    2, 24, 0, -0x2000000, 0x1FFFFFC, 4)       \
    X(FXM,  12,  8, 0,          0,       255, 1)       \
    X(N,     9,  7, 0,          1,       128, 1)       \
    X(VF,    6,  1, 0,          0,         1, 1)       \
    X(VS,    7,  1, 0,          0,         1, 1)       \
    X(MS,    8,  1, 0,          0,         1, 1)

/* Operand lists: name, bits in an EXTRA slot, whether there are two masks, then the operands in
 * assembly order as O(name, kind, role, field, slot). */
#define OL_SV_FORMS(X, O)                                                                          \
    X(RT_RA_RB,    3, 0, O(RT, GPR, WRITE, A, 0), O(RA, GPR, READ, B, 1), O(RB, GPR, READ, C, 2))  \
    X(RT_RA,       3, 1, O(RT, GPR, WRITE, A, 0), O(RA, GPR, READ, B, 1))                          \
    X(RA_RS_RB,    3, 0, O(RA, GPR, WRITE, B, 0), O(RS, GPR, READ, A, 2), O(RB, GPR, READ, C, 1))  \
    X(RA_RS,       3, 1, O(RA, GPR, WRITE, B, 0), O(RS, GPR, READ, A, 1))                          \
    X(SHIFT,       3, 1, O(RA, GPR, WRITE, B, 0), O(RS, GPR, READ, A, 1),                          \
                         O(SH, NUMBER, NONE, SH, -1))                                              \
    X(ROTATE,      3, 1, O(RA, GPR, WRITE, B, 0), O(RS, GPR, READ, A, 1),                          \
                         O(SH, NUMBER, NONE, SH, -1), O(M, NUMBER, NONE, M, -1))                   \
    X(INSERT,      0, 0, O(RA, GPR, BOTH, B, -1), O(RS, GPR, READ, A, -1),                         \
                         O(SH, NUMBER, NONE, SH, -1), O(M, NUMBER, NONE, M, -1))                   \
    X(ROTATE_RB,   0, 0, O(RA, GPR, WRITE, B, -1), O(RS, GPR, READ, A, -1),                        \
                         O(RB, GPR, READ, C, -1), O(M, NUMBER, NONE, M, -1))                       \
    X(ROTATE_WORD, 0, 0, O(RA, GPR, WRITE, B, -1), O(RS, GPR, READ, A, -1),                        \
                         O(SH, NUMBER, NONE, C, -1), O(MB, NUMBER, NONE, D, -1),                   \
                         O(ME, NUMBER, NONE, E, -1))                                               \
    X(RT_RA0_SI,   3, 1, O(RT, GPR, WRITE, A, 0), O(RA, GPR, READ_OR_ZERO, B, 1),                  \
                         O(SI, NUMBER, NONE, SI, -1))                                              \
    X(RT_RA_SI,    3, 1, O(RT, GPR, WRITE, A, 0), O(RA, GPR, READ, B, 1),                          \
                         O(SI, NUMBER, NONE, SI, -1))                                              \
    X(RA_RS_UI,    3, 1, O(RA, GPR, WRITE, B, 0), O(RS, GPR, READ, A, 1),                          \
                         O(UI, NUMBER, NONE, UI, -1))                                              \
    X(MADD,        2, 0, O(RT, GPR, WRITE, A, 0), O(RA, GPR, READ, B, 1), O(RB, GPR, READ, C, 2),  \
                         O(RC, GPR, READ, D, 3))                                                   \
    X(BIGINT,      2, 0, O(RT, GPR, WRITE, A, 0), O(RA, GPR, READ, B, 1), O(RB, GPR, READ, C, 2),  \
                         O(RC, GPR, BOTH, D, 3))                                                   \
    X(SELECT,      2, 0, O(RT, GPR, WRITE, A, 0), O(RA, GPR, READ_OR_ZERO, B, 1),                  \
                         O(RB, GPR, READ, C, 2), O(BC, CR_BIT, READ, D, 3))                        \
    X(COMPARE,     3, 0, O(BF, CR, WRITE, BF, 0), O(L, NUMBER, NONE, L, -1),                       \
                         O(RA, GPR, READ, B, 1), O(RB, GPR, READ, C, 2))                           \
    X(COMPARE_SI,  3, 1, O(BF, CR, WRITE, BF, 0), O(L, NUMBER, NONE, L, -1),                       \
                         O(RA, GPR, READ, B, 1), O(SI, NUMBER, NONE, SI, -1))                      \
    X(COMPARE_UI,  3, 1, O(BF, CR, WRITE, BF, 0), O(L, NUMBER, NONE, L, -1),                       \
                         O(RA, GPR, READ, B, 1), O(UI, NUMBER, NONE, UI, -1))                      \
    X(LOAD_DS,     3, 1, O(RT, GPR, WRITE, A, 0), O(d, OFFSET, NONE, DS, -1),                      \
                         O(RA, GPR, READ_OR_ZERO, B, 1))                                           \
    X(STORE_DS,    3, 1, O(RS, GPR, READ, A, 0), O(d, OFFSET, NONE, DS, -1),                       \
                         O(RA, GPR, READ_OR_ZERO, B, 1))                                           \
    X(LOAD_D,      0, 0, O(RT, GPR, WRITE, A, -1), O(d, OFFSET, NONE, SI, -1),                     \
                         O(RA, GPR, READ_OR_ZERO, B, -1))                                          \
    X(STORE_D,     0, 0, O(RS, GPR, READ, A, -1), O(d, OFFSET, NONE, SI, -1),                      \
                         O(RA, GPR, READ_OR_ZERO, B, -1))                                          \
    X(LOAD_U,      0, 0, O(RT, GPR, WRITE, A, -1), O(d, OFFSET, NONE, DS, -1),                     \
                         O(RA, GPR, BOTH, B, -1))                                                  \
    X(STORE_U,     0, 0, O(RS, GPR, READ, A, -1), O(d, OFFSET, NONE, DS, -1),                      \
                         O(RA, GPR, BOTH, B, -1))                                                  \
    X(LOAD_X,      2, 1, O(RT, GPR, WRITE, A, 0), O(RA, GPR, READ_OR_ZERO, B, 1),                  \
                         O(RB, GPR, READ, C, 2))                                                   \
    X(STORE_X,     2, 1, O(RS, GPR, READ, A, 0), O(RA, GPR, READ_OR_ZERO, B, 1),                   \
                         O(RB, GPR, READ, C, 2))                                                   \
    X(FLOAD_D,     3, 1, O(FRT, FPR, WRITE, A, 0), O(d, OFFSET, NONE, SI, -1),                     \
                         O(RA, GPR, READ_OR_ZERO, B, 1))                                           \
    X(FSTORE_D,    3, 1, O(FRS, FPR, READ, A, 0), O(d, OFFSET, NONE, SI, -1),                      \
                         O(RA, GPR, READ_OR_ZERO, B, 1))                                           \
    X(FLOAD_X,     0, 0, O(FRT, FPR, WRITE, A, -1), O(RA, GPR, READ_OR_ZERO, B, -1),               \
                         O(RB, GPR, READ, C, -1))                                                  \
    X(FSTORE_X,    0, 0, O(FRS, FPR, READ, A, -1), O(RA, GPR, READ_OR_ZERO, B, -1),                \
                         O(RB, GPR, READ, C, -1))                                                  \
    X(FRT_FRA_FRB, 3, 0, O(FRT, FPR, WRITE, A, 0), O(FRA, FPR, READ, B, 1),                        \
                         O(FRB, FPR, READ, C, 2))                                                  \
    X(FRT_FRA_FRC, 3, 0, O(FRT, FPR, WRITE, A, 0), O(FRA, FPR, READ, B, 1),                        \
                         O(FRC, FPR, READ, D, 2))                                                  \
    X(FRT_FRB,     3, 1, O(FRT, FPR, WRITE, A, 0), O(FRB, FPR, READ, C, 1))                        \
    X(FCOMPARE,    0, 0, O(BF, CR, WRITE, BF, -1), O(FRA, FPR, READ, B, -1),                       \
                         O(FRB, FPR, READ, C, -1))                                                 \
    X(FRT_RA,      0, 0, O(FRT, FPR, WRITE, A, -1), O(RA, GPR, READ, B, -1))                       \
    X(RA_FRS,      0, 0, O(RA, GPR, WRITE, B, -1), O(FRS, FPR, READ, A, -1))                       \
    X(RT,          0, 0, O(RT, GPR, WRITE, A, -1))                                                 \
    X(RS,          0, 0, O(RS, GPR, READ, A, -1))                                                  \
    X(BF,          0, 0, O(BF, CR, WRITE, BF, -1))                                                 \
    X(BF_BFA,      0, 0, O(BF, CR, WRITE, BF, -1), O(BFA, CR, READ, BFA, -1))                      \
    X(RT_BFA,      0, 0, O(RT, GPR, WRITE, A, -1), O(BFA, CR, READ, BFA, -1))                      \
    X(FXM_RS,      0, 0, O(FXM, NUMBER, NONE, FXM, -1), O(RS, GPR, READ, A, -1))                   \
    X(CR_LOGIC,    0, 0, O(BT, CR_BIT, WRITE, A, -1), O(BA, CR_BIT, READ, B, -1),                  \
                         O(BB, CR_BIT, READ, C, -1))                                               \
    X(JUMP,        0, 0, O(target, TARGET, NONE, LI, -1))                                          \
    X(BRANCH,      3, 0, O(BO, NUMBER, NONE, A, -1), O(BI, CR_BIT, READ, B, 0),                    \
                         O(target, TARGET, NONE, DS, -1))                                          \
    X(BO_BI,       0, 0, O(BO, NUMBER, NONE, A, -1), O(BI, CR_BIT, READ, B, -1))                   \
    X(SETVL,       0, 0, O(RT, GPR, WRITE_UNLESS_ZERO, A, -1), O(RA, GPR, READ_OR_ZERO, B, -1),    \
                         O(N, NUMBER, NONE, N, -1), O(vf, NUMBER, NONE, VF, -1),                   \
                         O(vs, NUMBER, NONE, VS, -1), O(ms, NUMBER, NONE, MS, -1))                 \
    X(EMPTY,       0, 0, {0})

/* Name, mnemonic, form, primary opcode, extended opcode and its shift, flags (OlSvFlag, short). */
#define OL_SV_OPS(X)                                                                  \
    X(ADD,       "add",       RT_RA_RB,    31, 266, 1, SV | RC | OE)                  \
    X(ADDC,      "addc",      RT_RA_RB,    31,  10, 1, SV | RC | OE | CA_OUT)         \
    X(ADDE,      "adde",      RT_RA_RB,    31, 138, 1, SV | RC | OE | CA_IN | CA_OUT) \
    X(SUBF,      "subf",      RT_RA_RB,    31,  40, 1, SV | RC | OE)                  \
    X(SUBFC,     "subfc",     RT_RA_RB,    31,   8, 1, SV | RC | OE | CA_OUT)         \
    X(SUBFE,     "subfe",     RT_RA_RB,    31, 136, 1, SV | RC | OE | CA_IN | CA_OUT) \
    X(ADDZE,     "addze",     RT_RA,       31, 202, 1, SV | RC | OE | CA_IN | CA_OUT) \
    X(ADDME,     "addme",     RT_RA,       31, 234, 1, SV | RC | OE | CA_IN | CA_OUT) \
    X(SUBFZE,    "subfze",    RT_RA,       31, 200, 1, SV | RC | OE | CA_IN | CA_OUT) \
    X(SUBFME,    "subfme",    RT_RA,       31, 232, 1, SV | RC | OE | CA_IN | CA_OUT) \
    X(NEG,       "neg",       RT_RA,       31, 104, 1, SV | RC | OE)                  \
    X(ADDI,      "addi",      RT_RA0_SI,   14,   0, 0, SV)                            \
    X(ADDIS,     "addis",     RT_RA0_SI,   15,   0, 0, 0)                             \
    X(ADDIC,     "addic",     RT_RA_SI,    12,   0, 0, SV | CA_OUT)                   \
    X(ADDIC_RC,  "addic.",    RT_RA_SI,    13,   0, 0, RECORDS | CA_OUT)              \
    X(SUBFIC,    "subfic",    RT_RA_SI,     8,   0, 0, CA_OUT)                        \
    X(MULLI,     "mulli",     RT_RA_SI,     7,   0, 0, 0)                             \
    X(MULLD,     "mulld",     RT_RA_RB,    31, 233, 1, SV | RC | OE)                  \
    X(MULHD,     "mulhd",     RT_RA_RB,    31,  73, 1, SV | RC)                       \
    X(MULHDU,    "mulhdu",    RT_RA_RB,    31,   9, 1, SV | RC)                       \
    X(DIVD,      "divd",      RT_RA_RB,    31, 489, 1, SV | RC | OE)                  \
    X(DIVDU,     "divdu",     RT_RA_RB,    31, 457, 1, SV | RC | OE)                  \
    X(MODSD,     "modsd",     RT_RA_RB,    31, 777, 1, SV)                            \
    X(MODUD,     "modud",     RT_RA_RB,    31, 265, 1, SV)                            \
    X(MADDHD,    "maddhd",    MADD,         4,  48, 0, SV)                            \
    X(MADDHDU,   "maddhdu",   MADD,         4,  49, 0, SV)                            \
    X(MADDLD,    "maddld",    MADD,         4,  51, 0, SV)                            \
    X(MADDEDU,   "maddedu",   BIGINT,       4,  50, 0, SV)                            \
    X(MADDEDUS,  "maddedus",  BIGINT,       4,  57, 0, SV)                            \
    X(DIVMOD2DU, "divmod2du", BIGINT,       4,  58, 0, SV)                            \
    X(DSLD,      "dsld",      BIGINT,       4,  52, 0, SV | RC)                       \
    X(DSRD,      "dsrd",      BIGINT,       4,  54, 0, SV | RC)                       \
    X(AND,       "and",       RA_RS_RB,    31,  28, 1, SV | RC)                       \
    X(ANDC,      "andc",      RA_RS_RB,    31,  60, 1, SV | RC)                       \
    X(OR,        "or",        RA_RS_RB,    31, 444, 1, SV | RC)                       \
    X(NOR,       "nor",       RA_RS_RB,    31, 124, 1, SV | RC)                       \
    X(XOR,       "xor",       RA_RS_RB,    31, 316, 1, SV | RC)                       \
    X(NAND,      "nand",      RA_RS_RB,    31, 476, 1, RC)                            \
    X(EQV,       "eqv",       RA_RS_RB,    31, 284, 1, RC)                            \
    X(ORC,       "orc",       RA_RS_RB,    31, 412, 1, RC)                            \
    X(ORI,       "ori",       RA_RS_UI,    24,   0, 0, SV)                            \
    X(ORIS,      "oris",      RA_RS_UI,    25,   0, 0, 0)                             \
    X(XORI,      "xori",      RA_RS_UI,    26,   0, 0, 0)                             \
    X(XORIS,     "xoris",     RA_RS_UI,    27,   0, 0, 0)                             \
    X(ANDI_RC,   "andi.",     RA_RS_UI,    28,   0, 0, RECORDS)                       \
    X(ANDIS_RC,  "andis.",    RA_RS_UI,    29,   0, 0, RECORDS)                       \
    X(SLD,       "sld",       RA_RS_RB,    31,  27, 1, SV | RC)                       \
    X(SRD,       "srd",       RA_RS_RB,    31, 539, 1, SV | RC)                       \
    X(SRAD,      "srad",      RA_RS_RB,    31, 794, 1, SV | RC | CA_OUT)              \
    X(SRADI,     "sradi",     SHIFT,       31, 413, 2, SV | RC | CA_OUT)              \
    X(RLDICL,    "rldicl",    ROTATE,      30,   0, 2, SV | RC)                       \
    X(RLDICR,    "rldicr",    ROTATE,      30,   1, 2, SV | RC)                       \
    X(RLDIC,     "rldic",     ROTATE,      30,   2, 2, RC)                            \
    X(RLDIMI,    "rldimi",    INSERT,      30,   3, 2, RC)                            \
    X(RLDCL,     "rldcl",     ROTATE_RB,   30,   8, 1, RC)                            \
    X(RLDCR,     "rldcr",     ROTATE_RB,   30,   9, 1, RC)                            \
    X(RLWINM,    "rlwinm",    ROTATE_WORD, 21,   0, 0, RC)                            \
    X(CNTLZD,    "cntlzd",    RA_RS,       31,  58, 1, SV | RC)                       \
    X(CNTTZD,    "cnttzd",    RA_RS,       31, 570, 1, SV | RC)                       \
    X(POPCNTD,   "popcntd",   RA_RS,       31, 506, 1, SV)                            \
    X(EXTSW,     "extsw",     RA_RS,       31, 986, 1, SV | RC)                       \
    X(EXTSH,     "extsh",     RA_RS,       31, 922, 1, RC)                            \
    X(EXTSB,     "extsb",     RA_RS,       31, 954, 1, RC)                            \
    X(ISEL,      "isel",      SELECT,      31,  15, 1, SV)                            \
    X(SETB,      "setb",      RT_BFA,      31, 128, 1, 0)                             \
    X(CMP,       "cmp",       COMPARE,     31,   0, 1, SV | COMPARES)                 \
    X(CMPL,      "cmpl",      COMPARE,     31,  32, 1, SV | COMPARES)                 \
    X(CMPI,      "cmpi",      COMPARE_SI,  11,   0, 0, SV | COMPARES)                 \
    X(CMPLI,     "cmpli",     COMPARE_UI,  10,   0, 0, SV | COMPARES)                 \
    X(LD,        "ld",        LOAD_DS,     58,   0, 0, SV | LOADS | BYTES(8))         \
    X(LDU,       "ldu",       LOAD_U,      58,   1, 0, LOADS | BYTES(8))              \
    X(LDX,       "ldx",       LOAD_X,      31,  21, 1, SV | LOADS | BYTES(8))         \
    X(LWZ,       "lwz",       LOAD_D,      32,   0, 0, LOADS | BYTES(4))              \
    X(LWZX,      "lwzx",      LOAD_X,      31,  23, 1, LOADS | BYTES(4))              \
    X(LHZ,       "lhz",       LOAD_D,      40,   0, 0, LOADS | BYTES(2))              \
    X(LHZX,      "lhzx",      LOAD_X,      31, 279, 1, LOADS | BYTES(2))              \
    X(LBZ,       "lbz",       LOAD_D,      34,   0, 0, LOADS | BYTES(1))              \
    X(LBZX,      "lbzx",      LOAD_X,      31,  87, 1, LOADS | BYTES(1))              \
    X(LFD,       "lfd",       FLOAD_D,     50,   0, 0, SV | LOADS | BYTES(8))         \
    X(LFDX,      "lfdx",      FLOAD_X,     31, 599, 1, LOADS | BYTES(8))              \
    X(STD,       "std",       STORE_DS,    62,   0, 0, SV | STORES | BYTES(8))        \
    X(STDU,      "stdu",      STORE_U,     62,   1, 0, STORES | BYTES(8))             \
    X(STDX,      "stdx",      STORE_X,     31, 149, 1, SV | STORES | BYTES(8))        \
    X(STW,       "stw",       STORE_D,     36,   0, 0, STORES | BYTES(4))             \
    X(STWX,      "stwx",      STORE_X,     31, 151, 1, STORES | BYTES(4))             \
    X(STH,       "sth",       STORE_D,     44,   0, 0, STORES | BYTES(2))             \
    X(STHX,      "sthx",      STORE_X,     31, 407, 1, STORES | BYTES(2))             \
    X(STB,       "stb",       STORE_D,     38,   0, 0, STORES | BYTES(1))             \
    X(STBX,      "stbx",      STORE_X,     31, 215, 1, STORES | BYTES(1))             \
    X(STFD,      "stfd",      FSTORE_D,    54,   0, 0, SV | STORES | BYTES(8))        \
    X(STFDX,     "stfdx",     FSTORE_X,    31, 727, 1, STORES | BYTES(8))             \
    X(FADD,      "fadd",      FRT_FRA_FRB, 63,  21, 1, SV)                            \
    X(FSUB,      "fsub",      FRT_FRA_FRB, 63,  20, 1, SV)                            \
    X(FMUL,      "fmul",      FRT_FRA_FRC, 63,  25, 1, SV)                            \
    X(FDIV,      "fdiv",      FRT_FRA_FRB, 63,  18, 1, SV)                            \
    X(FMR,       "fmr",       FRT_FRB,     63,  72, 1, SV)                            \
    X(FNEG,      "fneg",      FRT_FRB,     63,  40, 1, SV)                            \
    X(FABS,      "fabs",      FRT_FRB,     63, 264, 1, SV)                            \
    X(FSQRT,     "fsqrt",     FRT_FRB,     63,  22, 1, 0)                             \
    X(FRIM,      "frim",      FRT_FRB,     63, 488, 1, 0)                             \
    X(FRIP,      "frip",      FRT_FRB,     63, 456, 1, 0)                             \
    X(FRIZ,      "friz",      FRT_FRB,     63, 424, 1, 0)                             \
    X(FCFID,     "fcfid",     FRT_FRB,     63, 846, 1, 0)                             \
    X(FCTIDZ,    "fctidz",    FRT_FRB,     63, 815, 1, 0)                             \
    X(FCMPU,     "fcmpu",     FCOMPARE,    63,   0, 1, 0)                             \
    X(MTVSRD,    "mtvsrd",    FRT_RA,      31, 179, 1, 0)                             \
    X(MFVSRD,    "mfvsrd",    RA_FRS,      31,  51, 1, 0)                             \
    X(CRAND,     "crand",     CR_LOGIC,    19, 257, 1, 0)                             \
    X(CRANDC,    "crandc",    CR_LOGIC,    19, 129, 1, 0)                             \
    X(CRNAND,    "crnand",    CR_LOGIC,    19, 225, 1, 0)                             \
    X(CROR,      "cror",      CR_LOGIC,    19, 449, 1, 0)                             \
    X(CRORC,     "crorc",     CR_LOGIC,    19, 417, 1, 0)                             \
    X(CRNOR,     "crnor",     CR_LOGIC,    19,  33, 1, 0)                             \
    X(CRXOR,     "crxor",     CR_LOGIC,    19, 193, 1, 0)                             \
    X(CREQV,     "creqv",     CR_LOGIC,    19, 289, 1, 0)                             \
    X(MCRF,      "mcrf",      BF_BFA,      19,   0, 1, 0)                             \
    X(MCRXRX,    "mcrxrx",    BF,          31, 576, 1, CA_IN | OV_IN)                 \
    X(MFCR,      "mfcr",      RT,          31,  19, 1, 0)                             \
    X(MTCRF,     "mtcrf",     FXM_RS,      31, 144, 1, 0)                             \
    X(MFXER,     "mfxer",     RT,          31, SPR(1, 339), 1, CA_IN | OV_IN | SO_IN) \
    X(MTXER,     "mtxer",     RS,          31, SPR(1, 467), 1, CA_OUT | OV_SO_OUT)    \
    X(MFLR,      "mflr",      RT,          31, SPR(8, 339), 1, LR_IN)                 \
    X(MTLR,      "mtlr",      RS,          31, SPR(8, 467), 1, LR_OUT)                \
    X(MFCTR,     "mfctr",     RT,          31, SPR(9, 339), 1, CTR_IN)                \
    X(MTCTR,     "mtctr",     RS,          31, SPR(9, 467), 1, CTR_OUT)               \
    X(B,         "b",         JUMP,        18,   0, 0, BRANCHES)                      \
    X(BL,        "bl",        JUMP,        18,   1, 0, BRANCHES | LR_OUT)             \
    X(BC,        "bc",        BRANCH,      16,   0, 0, SV | BRANCHES)                 \
    X(BCLR,      "bclr",      BO_BI,       19,  16, 1, BRANCHES | LR_IN)              \
    X(BCCTR,     "bcctr",     BO_BI,       19, 528, 1, BRANCHES | CTR_IN)             \
    X(SC,        "sc",        EMPTY,       17,   1, 1, 0)                             \
    X(SETVL,     "setvl",     SETVL,       22,  27, 1, RC)

/* clang-format on */

#endif

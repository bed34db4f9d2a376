/* The meaning of each instruction, after Power ISA 3.0 and Libre-SOC's five bigint instructions.
 * Where Power leaves a quotient undefined, it is zero here, as in Libre-SOC's simulator. */
#include "backend_svp64/semantics.h"

#include <math.h>
#include <stdckdint.h>
#include <string.h>

typedef unsigned __int128 Wide;
typedef __int128 SignedWide;

#define SIGN (UINT64_C(1) << 63)
#define QUIET (UINT64_C(1) << 51)
#define DEFAULT_NAN UINT64_C(0x7FF8000000000000)

enum { XER_SO = 31, XER_OV = 30, XER_CA = 29, XER_OV32 = 19, XER_CA32 = 18 };

static int64_t as_signed(const OlSvElement *e, uint64_t value)
{
    return ol_sv_extend(value, e->bits);
}

/* OE=1 is ignored under the prefix. */
static void note_overflow(const OlSvElement *e, bool overflow, bool overflow32)
{
    if (!e->insn->oe || e->insn->prefixed)
        return;
    e->state->ov = overflow;
    e->state->ov32 = overflow32;
    e->state->so |= overflow;
}

static uint64_t add(const OlSvElement *e, uint64_t a, uint64_t b, bool carry)
{
    uint64_t sum = a + b + carry, overflows = (sum ^ a) & (sum ^ b);
    note_overflow(e, overflows >> 63, overflows >> 31 & 1);
    return sum;
}

static uint64_t add_carrying(const OlSvElement *e, uint64_t a, uint64_t b, bool carry)
{
    uint64_t sum = add(e, a, b, carry), carries = (a & b) | ((a | b) & ~sum);
    e->state->ca = carries >> (e->bits - 1) & 1;
    e->state->ca32 = carries >> 31 & 1;
    return sum;
}

static uint64_t multiply(const OlSvElement *e, uint64_t a, uint64_t b)
{
    int64_t product;
    bool overflow = ckd_mul(&product, (int64_t)a, (int64_t)b);
    note_overflow(e, overflow, overflow);
    return product;
}

static Wide signed_product(const OlSvElement *e, uint64_t a, uint64_t b, uint64_t c)
{
    return (SignedWide)as_signed(e, a) * as_signed(e, b) + as_signed(e, c);
}

static uint64_t high_half(const OlSvElement *e, Wide value)
{
    return e->bits == 64 ? value >> 64 : (uint64_t)value >> e->bits;
}

static uint64_t both_halves(OlSvElement *e, Wide value)
{
    e->second = high_half(e, value);
    return value;
}

static bool can_divide(const OlSvElement *e, uint64_t a, uint64_t b, bool is_signed)
{
    bool overflow = b == 0 || (is_signed && a == SIGN >> (64 - e->bits) && as_signed(e, b) == -1);
    note_overflow(e, overflow, overflow);
    return !overflow;
}

static uint64_t divide_double(OlSvElement *e, uint64_t low, uint64_t divisor, uint64_t high)
{
    uint64_t quotient = high < divisor ? ((Wide)high << e->bits | low) / divisor : UINT64_MAX;
    e->second = high < divisor ? low - quotient * divisor : 0;
    return quotient;
}

static uint64_t shift_double_left(OlSvElement *e, uint64_t a, uint64_t b, uint64_t c)
{
    int count = b & (e->bits - 1);
    e->second = count ? a >> (e->bits - count) : 0;
    return count ? a << count | ol_sv_truncate(c, count) : a;
}

static uint64_t shift_double_right(OlSvElement *e, uint64_t a, uint64_t b, uint64_t c)
{
    int count = b & (e->bits - 1), kept = e->bits - count;
    e->second = count ? ol_sv_truncate(a << kept, e->bits) : 0;
    return count ? a >> count | c >> kept << kept : a;
}

/* CA tells whether a negative number lost a one. */
static uint64_t shift_arithmetic(const OlSvElement *e, uint64_t a, int count)
{
    int64_t value = as_signed(e, a);
    bool lost = count > 63 || (count && ol_sv_truncate(value, count));
    e->state->ca = e->state->ca32 = value < 0 && lost;
    return value >> OL_MIN(count, 63);
}

static uint64_t rotate(uint64_t value, uint64_t count, int bits)
{
    count &= bits - 1;
    return count ? value << count | value >> (bits - count) : value;
}

/* Ones from first to last, counted from the top as Power does, and wrapping round. */
static uint64_t ones(uint64_t first, uint64_t last, int bits)
{
    uint64_t all = ol_sv_truncate(UINT64_MAX, bits);
    first &= bits - 1;
    last &= bits - 1;
    uint64_t from = all >> first, to = ~(all >> last >> 1);
    return first <= last ? from & to : from | to;
}

static uint64_t rotate_and_mask(const OlSvElement *e, uint64_t a, uint64_t count, uint64_t first,
                                uint64_t last)
{
    return rotate(a, count, e->bits) & ones(first, last, e->bits);
}

static uint64_t rotate_word(const OlSvElement *e, uint32_t a, uint64_t count, uint64_t first)
{
    return rotate_and_mask(e, (uint64_t)a << 32 | a, count, first + 32, e->insn->operands[4] + 32);
}

static uint64_t first_operand(const OlSvElement *e)
{
    return e->state->gpr[e->insn->operands[0]];
}

static uint64_t rotate_and_insert(const OlSvElement *e, uint64_t a, uint64_t count, uint64_t first)
{
    uint64_t mask = ones(first, 63 - count, 64);
    return (rotate(a, count, 64) & mask) | (first_operand(e) & ~mask);
}

static uint64_t compare(const OlSvElement *e, bool whole, uint64_t a, uint64_t b)
{
    if (!whole) {
        a = (uint32_t)a;
        b = (uint32_t)b;
    }
    return (a < b ? OL_CR_LT : a > b ? OL_CR_GT : OL_CR_EQ) | e->state->so;
}

static uint64_t compare_signed(const OlSvElement *e, bool whole, uint64_t a, uint64_t b)
{
    uint64_t sign = whole ? SIGN : SIGN >> 32;
    return compare(e, whole, a ^ sign, b ^ sign);
}

static double real(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Power passes the first NaN operand on, made quiet, and its own NaNs are positive. */
static uint64_t float_result(double value, uint64_t a, uint64_t b)
{
    if (isnan(value))
        return isnan(real(a)) ? a | QUIET : isnan(real(b)) ? b | QUIET : DEFAULT_NAN;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t float_to_integer(double value)
{
    if (isnan(value) || value < -0x1p63)
        return SIGN;
    return value >= 0x1p63 ? INT64_MAX : (int64_t)value;
}

static uint64_t compare_floats(double a, double b)
{
    return a < b ? OL_CR_LT : a > b ? OL_CR_GT : a == b ? OL_CR_EQ : OL_CR_SO;
}

static uint64_t pack_cr(const OlSvState *state)
{
    uint64_t packed = 0;
    for (int field = 0; field < 8; field++)
        packed = packed << 4 | state->cr[field];
    return packed;
}

static uint64_t unpack_cr(OlSvState *state, int chosen, uint64_t packed)
{
    for (int field = 0; field < 8; field++)
        if (chosen & 0x80 >> field)
            state->cr[field] = packed >> (28 - 4 * field) & 15;
    return 0;
}

static uint64_t pack_xer(const OlSvState *state)
{
    return (uint64_t)state->so << XER_SO | state->ov << XER_OV | state->ca << XER_CA |
           state->ov32 << XER_OV32 | state->ca32 << XER_CA32;
}

static uint64_t unpack_xer(OlSvState *state, uint64_t xer)
{
    state->so = xer >> XER_SO & 1;
    state->ov = xer >> XER_OV & 1;
    state->ca = xer >> XER_CA & 1;
    state->ov32 = xer >> XER_OV32 & 1;
    state->ca32 = xer >> XER_CA32 & 1;
    return 0;
}

static uint64_t set_length(const OlSvElement *e, uint64_t in_register, uint64_t length)
{
    OlSvState *state = e->state;
    const int32_t *operands = e->insn->operands;
    if (operands[5])
        state->maxvl = length & 127;
    uint64_t wanted = !operands[4]  ? state->vl
                      : operands[1] ? in_register
                      : operands[0] ? state->ctr
                                    : length;
    state->vl = OL_MIN(wanted, state->maxvl);
    if (operands[0])
        state->gpr[operands[0]] = state->vl;
    if (e->insn->rc)
        state->cr[0] = (state->vl ? OL_CR_GT : OL_CR_EQ) | (wanted > state->vl ? OL_CR_SO : 0);
    return 0;
}

#define CA (e->state->ca)
#define BIT(number) ol_sv_cr_bit(e->state, number)
#define FIELD(number) (e->state->cr[number])

/* clang-format off */
#define MEANINGS(X)                                                                           \
    X(ADD,       add(e, a, b, 0))                                                             \
    X(ADDC,      add_carrying(e, a, b, 0))                                                    \
    X(ADDE,      add_carrying(e, a, b, CA))                                                   \
    X(SUBF,      add(e, ~a, b, 1))                                                            \
    X(SUBFC,     add_carrying(e, ~a, b, 1))                                                   \
    X(SUBFE,     add_carrying(e, ~a, b, CA))                                                  \
    X(ADDZE,     add_carrying(e, a, 0, CA))                                                   \
    X(ADDME,     add_carrying(e, a, UINT64_MAX, CA))                                          \
    X(SUBFZE,    add_carrying(e, ~a, 0, CA))                                                  \
    X(SUBFME,    add_carrying(e, ~a, UINT64_MAX, CA))                                         \
    X(NEG,       add(e, ~a, 0, 1))                                                            \
    X(ADDI,      a + b)                                                                       \
    X(ADDIS,     a + (b << 16))                                                               \
    X(ADDIC,     add_carrying(e, a, b, 0))                                                    \
    X(ADDIC_RC,  add_carrying(e, a, b, 0))                                                    \
    X(SUBFIC,    add_carrying(e, ~a, b, 1))                                                   \
    X(MULLI,     a * b)                                                                       \
    X(MULLD,     multiply(e, a, b))                                                           \
    X(MULHD,     high_half(e, signed_product(e, a, b, 0)))                                    \
    X(MULHDU,    high_half(e, (Wide)a * b))                                                   \
    X(DIVD,      can_divide(e, a, b, true) ? as_signed(e, a) / as_signed(e, b) : 0)           \
    X(DIVDU,     can_divide(e, a, b, false) ? a / b : 0)                                      \
    X(MODSD,     can_divide(e, a, b, true) ? as_signed(e, a) % as_signed(e, b) : 0)           \
    X(MODUD,     can_divide(e, a, b, false) ? a % b : 0)                                      \
    X(MADDHD,    high_half(e, signed_product(e, a, b, c)))                                    \
    X(MADDHDU,   high_half(e, (Wide)a * b + c))                                               \
    X(MADDLD,    a * b + c)                                                                   \
    X(MADDEDU,   both_halves(e, (Wide)a * b + c))                                             \
    X(MADDEDUS,  both_halves(e, (Wide)a * as_signed(e, b) + as_signed(e, c)))                 \
    X(DIVMOD2DU, divide_double(e, a, b, c))                                                   \
    X(DSLD,      shift_double_left(e, a, b, c))                                               \
    X(DSRD,      shift_double_right(e, a, b, c))                                              \
    X(AND,       a & b)                                                                       \
    X(ANDC,      a & ~b)                                                                      \
    X(OR,        a | b)                                                                       \
    X(NOR,       ~(a | b))                                                                    \
    X(XOR,       a ^ b)                                                                       \
    X(NAND,      ~(a & b))                                                                    \
    X(EQV,       ~(a ^ b))                                                                    \
    X(ORC,       a | ~b)                                                                      \
    X(ORI,       a | b)                                                                       \
    X(ORIS,      a | b << 16)                                                                 \
    X(XORI,      a ^ b)                                                                       \
    X(XORIS,     a ^ b << 16)                                                                 \
    X(ANDI_RC,   a & b)                                                                       \
    X(ANDIS_RC,  a & b << 16)                                                                 \
    X(SLD,       b & 64 ? 0 : a << (b & 63))                                                  \
    X(SRD,       b & 64 ? 0 : a >> (b & 63))                                                  \
    X(SRAD,      shift_arithmetic(e, a, b & 127))                                             \
    X(SRADI,     shift_arithmetic(e, a, b))                                                   \
    X(RLDICL,    rotate_and_mask(e, a, b, c, 63))                                             \
    X(RLDICR,    rotate_and_mask(e, a, b, 0, c))                                              \
    X(RLDIC,     rotate_and_mask(e, a, b, c, 63 - b))                                         \
    X(RLDIMI,    rotate_and_insert(e, a, b, c))                                               \
    X(RLDCL,     rotate_and_mask(e, a, b, c, 63))                                             \
    X(RLDCR,     rotate_and_mask(e, a, b, 0, c))                                              \
    X(RLWINM,    rotate_word(e, a, b, c))                                                     \
    X(CNTLZD,    a ? __builtin_clzll(a) - (64 - e->bits) : e->bits)                           \
    X(CNTTZD,    a ? __builtin_ctzll(a) : e->bits)                                            \
    X(POPCNTD,   __builtin_popcountll(a))                                                     \
    X(EXTSW,     ol_sv_extend(a, e->bits / 2))                                                \
    X(EXTSH,     ol_sv_extend(a, 16))                                                         \
    X(EXTSB,     ol_sv_extend(a, 8))                                                          \
    X(ISEL,      BIT(c) ? a : b)                                                              \
    X(SETB,      FIELD(a) & OL_CR_LT ? UINT64_MAX : !!(FIELD(a) & OL_CR_GT))                  \
    X(CMP,       compare_signed(e, a, b, c))                                                  \
    X(CMPL,      compare(e, a, b, c))                                                         \
    X(CMPI,      compare_signed(e, a, b, c))                                                  \
    X(CMPLI,     compare(e, a, b, c))                                                         \
    X(FADD,      float_result(real(a) + real(b), a, b))                                       \
    X(FSUB,      float_result(real(a) - real(b), a, b))                                       \
    X(FMUL,      float_result(real(a) * real(b), a, b))                                       \
    X(FDIV,      float_result(real(a) / real(b), a, b))                                       \
    X(FMR,       a)                                                                           \
    X(FNEG,      a ^ SIGN)                                                                    \
    X(FABS,      a & ~SIGN)                                                                   \
    X(FSQRT,     float_result(sqrt(real(a)), a, 0))                                           \
    X(FRIM,      float_result(floor(real(a)), a, 0))                                          \
    X(FRIP,      float_result(ceil(real(a)), a, 0))                                           \
    X(FRIZ,      float_result(trunc(real(a)), a, 0))                                          \
    X(FCFID,     float_result((int64_t)a, 0, 0))                                              \
    X(FCTIDZ,    float_to_integer(real(a)))                                                   \
    X(FCMPU,     compare_floats(real(a), real(b)))                                            \
    X(MTVSRD,    a)                                                                           \
    X(MFVSRD,    a)                                                                           \
    X(CRAND,     BIT(a) && BIT(b))                                                            \
    X(CRANDC,    BIT(a) && !BIT(b))                                                           \
    X(CRNAND,    !(BIT(a) && BIT(b)))                                                         \
    X(CROR,      BIT(a) || BIT(b))                                                            \
    X(CRORC,     BIT(a) || !BIT(b))                                                           \
    X(CRNOR,     !(BIT(a) || BIT(b)))                                                         \
    X(CRXOR,     BIT(a) != BIT(b))                                                            \
    X(CREQV,     BIT(a) == BIT(b))                                                            \
    X(MCRF,      FIELD(a))                                                                    \
    X(MCRXRX,    e->state->ov << 3 | e->state->ov32 << 2 | CA << 1 | e->state->ca32)          \
    X(MFCR,      pack_cr(e->state))                                                           \
    X(MTCRF,     unpack_cr(e->state, e->insn->operands[0], a))                                \
    X(MFXER,     pack_xer(e->state))                                                          \
    X(MTXER,     unpack_xer(e->state, first_operand(e)))                                      \
    X(MFLR,      e->state->lr)                                                                \
    X(MTLR,      e->state->lr = first_operand(e))                                             \
    X(MFCTR,     e->state->ctr)                                                               \
    X(MTCTR,     e->state->ctr = first_operand(e))                                            \
    X(SETVL,     set_length(e, a, b))
/* clang-format on */

#define DEFINE(name, value)                                                         \
    static uint64_t mean_##name(OlSvElement *e, uint64_t a, uint64_t b, uint64_t c) \
    {                                                                               \
        (void)e, (void)a, (void)b, (void)c;                                         \
        return value;                                                               \
    }
MEANINGS(DEFINE)

#define ENTRY(name, value) [OL_SV_##name] = mean_##name,
OlSvMeaning *const ol_sv_meanings[OL_SV_OP_COUNT] = {MEANINGS(ENTRY)};

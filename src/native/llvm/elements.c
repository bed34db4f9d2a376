/* What one element of each instruction computes. Those without a row in the table at the end are
 * never compiled, and are left to the simulator. */
#include "native/llvm/lifter.h"

#include <stdckdint.h>

static const OlSvInsn *insn_of(const OlLifter *lifter)
{
    return &lifter->placed->insn;
}

/* OE means nothing under a prefix. */
static bool detects_overflow(const OlLifter *lifter)
{
    return insn_of(lifter)->oe && !insn_of(lifter)->prefixed;
}

static OlIr bit_of(OlLifter *lifter, OlIr value, unsigned bit)
{
    return ol_ir_resize(lifter, ol_ir_immediate(lifter, LLVMLShr, value, bit), lifter->bit);
}

static OlIr is_zero(OlLifter *lifter, OlIr value)
{
    return ol_ir_compare(lifter, LLVMIntEQ, value, LLVMConstNull(LLVMTypeOf(value)));
}

static void set_overflow(OlLifter *lifter, OlIr overflow, OlIr overflow32)
{
    ol_variable_set(lifter, OL_VAR_OV, overflow);
    ol_variable_set(lifter, OL_VAR_OV32, overflow32);
    if (lifter->state)
        ol_variable_set(lifter, OL_VAR_SO,
                        ol_ir_binary(lifter, LLVMOr, ol_variable_get(lifter, OL_VAR_SO), overflow));
}

/* Each bit says whether a signed sum that ended there would have overflowed. */
static OlIr overflow_bits(OlLifter *lifter, OlIr a, OlIr b, OlIr sum)
{
    return ol_ir_binary(lifter, LLVMAnd, ol_ir_binary(lifter, LLVMXor, a, sum),
                        ol_ir_binary(lifter, LLVMXor, b, sum));
}

/* add, subf, neg and mulld, which the host checks for overflow itself. */
static OlIr checked(OlLifter *lifter, LLVMOpcode opcode, OlIr a, OlIr b)
{
    if (!detects_overflow(lifter))
        return ol_ir_binary(lifter, opcode, a, b);
    const char *name = opcode == LLVMAdd   ? "llvm.sadd.with.overflow.i64"
                       : opcode == LLVMSub ? "llvm.ssub.with.overflow.i64"
                                           : "llvm.smul.with.overflow.i64";
    OlIr both = ol_ir_intrinsic(lifter, name, ol_ir_pair(lifter, lifter->word, lifter->bit),
                                OL_IR_LIST(a, b));
    OlIr result = ol_ir_part(lifter, both, 0), overflow = ol_ir_part(lifter, both, 1);
    OlIr overflow32 = overflow;
    if (opcode != LLVMMul) {
        OlIr addend = opcode == LLVMSub ? ol_ir_not(lifter, b) : b;
        overflow32 = bit_of(lifter, overflow_bits(lifter, a, addend, result), 31);
    }
    set_overflow(lifter, overflow, overflow32);
    return result;
}

/* Gives a + b + carry, or a + ~b + carry. The host's intrinsics keep a chain in its carry flag if
 * each is given the byte that the last one gave, so conversions to a bit and back are undone. */
static OlIr add_with_carry(OlLifter *lifter, OlIr a, OlIr b, bool subtracts, OlIr *carry)
{
    uint64_t x, y, sum;
    if (ol_ir_is_constant(a, &x) && ol_ir_is_constant(b, &y)) {
        OlIr in = ol_ir_resize(lifter, *carry, lifter->word);
        bool out = ckd_add(&sum, x, subtracts ? ~y : y);
        if (sum != UINT64_MAX)
            *carry = ol_ir_bit(lifter, out);
        return ol_ir_immediate(lifter, LLVMAdd, in, sum);
    }
    OlIr flag = subtracts ? ol_ir_not(lifter, *carry) : *carry;
    flag = ol_ir_is(flag, LLVMTrunc) && LLVMTypeOf(LLVMGetOperand(flag, 0)) == lifter->byte &&
                   ol_ir_is(LLVMGetOperand(flag, 0), LLVMExtractValue)
               ? LLVMGetOperand(flag, 0)
               : ol_ir_resize(lifter, flag, lifter->byte);
    OlIr both =
        ol_ir_intrinsic(lifter, subtracts ? "llvm.x86.subborrow.64" : "llvm.x86.addcarry.64",
                        ol_ir_pair(lifter, lifter->byte, lifter->word), OL_IR_LIST(flag, a, b));
    flag = ol_ir_resize(lifter, ol_ir_part(lifter, both, 0), lifter->bit);
    *carry = subtracts ? ol_ir_not(lifter, flag) : flag;
    return ol_ir_part(lifter, both, 1);
}

/* Adds RA to other, or takes it from other, setting CA. */
static OlIr carrying(OlLifter *lifter, OlIr other, bool subtracts)
{
    OlIr a = ol_operand(lifter, 1);
    OlIr carry = ol_sv_info(insn_of(lifter))->flags & OL_SV_CA_IN
                     ? ol_variable_get(lifter, OL_VAR_CA)
                     : ol_ir_bit(lifter, subtracts);
    OlIr sum = add_with_carry(lifter, other, a, subtracts, &carry);
    ol_variable_set(lifter, OL_VAR_CA, carry);
    if (!lifter->state && !detects_overflow(lifter))
        return sum;
    a = subtracts ? ol_ir_not(lifter, a) : a;
    OlIr carries = ol_ir_binary(lifter, LLVMXor, ol_ir_binary(lifter, LLVMXor, a, other), sum);
    ol_variable_set(lifter, OL_VAR_CA32, bit_of(lifter, carries, 32));
    if (detects_overflow(lifter)) {
        OlIr bits = overflow_bits(lifter, a, other, sum);
        set_overflow(lifter, bit_of(lifter, bits, 63), bit_of(lifter, bits, 31));
    }
    return sum;
}

static OlIr widen(OlLifter *lifter, OlIr value, bool is_signed)
{
    return LLVMBuildIntCast2(lifter->builder, value, lifter->wide, is_signed, "");
}

/* Gives the high word of RA * RB, plus RC if there is one, and the low word if it is wanted. */
static OlIr multiply_wide(OlLifter *lifter, bool signed_a, bool signed_b, OlIr *low)
{
    OlIr product = ol_ir_binary(lifter, LLVMMul, widen(lifter, ol_operand(lifter, 1), signed_a),
                                widen(lifter, ol_operand(lifter, 2), signed_b));
    if (ol_sv_info(insn_of(lifter))->operand_count == 4)
        product =
            ol_ir_binary(lifter, LLVMAdd, product, widen(lifter, ol_operand(lifter, 3), signed_b));
    if (low)
        *low = ol_ir_resize(lifter, product, lifter->word);
    return ol_ir_resize(lifter, ol_ir_immediate(lifter, LLVMLShr, product, 64), lifter->word);
}

static OlIr multiply_carrying(OlLifter *lifter, bool is_signed)
{
    OlIr low;
    lifter->second = multiply_wide(lifter, false, is_signed, &low);
    return low;
}

/* Divisions take the dividend in rax and leave the quotient there and the remainder in rdx. They
 * test for what would fault, so LLVM may move them, and then give what the simulator gives. */
#define DIVISION(test, division, exception) \
    test " 1f\n" division "\n2:\n.subsection 1\n1: " exception "\njmp 2b\n.subsection 0"
#define FLAGS ",~{flags}"

static OlIr divide(OlLifter *lifter, bool is_signed, bool wants_remainder)
{
    static const char *const texts[] = {
        DIVISION("xor %edx, %edx; test $3, $3; jz", "div $3", "xor %eax, %eax"),
        /* With a divisor of 0 or -1, multiplying gives the quotient. */
        DIVISION("lea 1($3), %rdx; cmp $$1, %rdx; jbe", "cqo; idiv $3",
                 "xor %edx, %edx; imul $3, %rax; cmovo %rdx, %rax"),
    };
    OlIr a = ol_operand(lifter, 1), b = ol_operand(lifter, 2);
    uint64_t divisor;
    if (ol_ir_is_constant(b, &divisor) && divisor != 0 && divisor != UINT64_MAX) {
        static const LLVMOpcode opcodes[2][2] = {{LLVMUDiv, LLVMURem}, {LLVMSDiv, LLVMSRem}};
        return ol_ir_binary(lifter, opcodes[is_signed][wants_remainder], a, b);
    }
    OlIr both = ol_ir_assembly(lifter, texts[is_signed], "=&{ax},=&{dx},0,r" FLAGS,
                               ol_ir_words(lifter, 2), OL_IR_LIST(a, b));
    return ol_ir_part(lifter, both, wants_remainder);
}

static OlIr divide_wide(OlLifter *lifter)
{
    OlIr both = ol_ir_assembly(
        lifter, DIVISION("cmp $4, %rdx; jae", "div $4", "or $$-1, %rax; xor %edx, %edx"),
        "={ax},={dx},0,1,r" FLAGS, ol_ir_words(lifter, 2),
        OL_IR_LIST(ol_operand(lifter, 1), ol_operand(lifter, 3), ol_operand(lifter, 2)));
    lifter->second = ol_ir_part(lifter, both, 1);
    return ol_ir_part(lifter, both, 0);
}

/* Shifts a by count mod 64, and fills it from the neighbouring word. */
static OlIr funnel(OlLifter *lifter, bool left, OlIr a, OlIr neighbour, OlIr count)
{
    if (left)
        return ol_ir_intrinsic(lifter, "llvm.fshl.i64", lifter->word,
                               OL_IR_LIST(a, neighbour, count));
    return ol_ir_intrinsic(lifter, "llvm.fshr.i64", lifter->word, OL_IR_LIST(neighbour, a, count));
}

/* dsld and dsrd. Within a row, RC holds what the last element shifted out: then one double shift
 * of the two source words does it all. */
static OlIr shift_double(OlLifter *lifter, bool left)
{
    OlIr a = ol_operand(lifter, 1), count = ol_operand(lifter, 2), fill = ol_operand(lifter, 3);
    OlIr zero = ol_ir_word(lifter, 0);
    OlIr out = lifter->second = funnel(lifter, left, zero, a, count);
    if (ol_ir_is(fill, LLVMCall) && LLVMGetCalledValue(fill) == LLVMGetCalledValue(out) &&
        LLVMGetOperand(fill, !left) == zero && LLVMGetOperand(fill, 2) == count)
        return funnel(lifter, left, a, LLVMGetOperand(fill, left), count);
    LLVMOpcode opcode = left ? LLVMShl : LLVMLShr;
    count = ol_ir_immediate(lifter, LLVMAnd, count, 63);
    OlIr shifted = ol_ir_binary(lifter, opcode, a, count);
    if (fill == zero)
        return shifted;
    OlIr kept = ol_ir_binary(lifter, opcode, ol_ir_word(lifter, UINT64_MAX), count);
    return ol_ir_binary(lifter, LLVMOr, shifted,
                        ol_ir_binary(lifter, LLVMAnd, fill, ol_ir_not(lifter, kept)));
}

/* The count has seven bits, and from 64 on the result is beyond. */
static OlIr shift(OlLifter *lifter, LLVMOpcode opcode, OlIr a, OlIr beyond)
{
    OlIr count = ol_operand(lifter, 2);
    OlIr shifted = ol_ir_binary(lifter, opcode, a, ol_ir_immediate(lifter, LLVMAnd, count, 63));
    OlIr within = is_zero(lifter, ol_ir_immediate(lifter, LLVMAnd, count, 64));
    return ol_ir_select(lifter, within, shifted, beyond);
}

/* CA tells whether a negative number lost any ones. */
static OlIr shift_signed(OlLifter *lifter)
{
    OlIr a = ol_operand(lifter, 1), zero = ol_ir_word(lifter, 0);
    OlIr result = shift(lifter, LLVMAShr, a, ol_ir_immediate(lifter, LLVMAShr, a, 63));
    OlIr lost = ol_ir_compare(lifter, LLVMIntNE, shift(lifter, LLVMShl, result, zero), a);
    OlIr carry = ol_ir_binary(lifter, LLVMAnd, lost, ol_ir_compare(lifter, LLVMIntSLT, a, zero));
    ol_variable_set(lifter, OL_VAR_CA, carry);
    ol_variable_set(lifter, OL_VAR_CA32, carry);
    return result;
}

/* rldicl and rldicr, as plain shifts where the mask hides the bits that come round. */
static OlIr rotate(OlLifter *lifter, uint64_t mask)
{
    OlIr a = ol_operand(lifter, 1);
    int count = insn_of(lifter)->operands[2];
    uint64_t moved_up = UINT64_MAX << count;
    if ((mask & ~moved_up) == 0)
        a = ol_ir_immediate(lifter, LLVMShl, a, count);
    else if ((mask & moved_up) == 0)
        a = ol_ir_immediate(lifter, LLVMLShr, a, 64 - count);
    else
        a = funnel(lifter, true, a, a, ol_ir_word(lifter, count));
    return mask == moved_up || mask == ~moved_up ? a : ol_ir_immediate(lifter, LLVMAnd, a, mask);
}

static OlIr count_zeros(OlLifter *lifter, const char *name)
{
    return ol_ir_intrinsic(lifter, name, lifter->word,
                           OL_IR_LIST(ol_operand(lifter, 1), ol_ir_bit(lifter, false)));
}

static OlIr extend(OlLifter *lifter, OlIr value, unsigned bits, bool is_signed)
{
    value = ol_ir_resize(lifter, value, LLVMIntTypeInContext(lifter->llvm, bits));
    return LLVMBuildIntCast2(lifter->builder, value, lifter->word, is_signed, "");
}

static OlIr set_variables(OlLifter *lifter, uint32_t first, const OlIr *values, unsigned count)
{
    for (unsigned index = 0; index < count; index++)
        ol_variable_set(lifter, first + index, values[index]);
    return NULL;
}

void ol_set_field(OlLifter *lifter, uint32_t first_bit, bool is_signed, OlIr a, OlIr b)
{
    set_variables(lifter, first_bit,
                  OL_IR_LIST(ol_ir_compare(lifter, is_signed ? LLVMIntSLT : LLVMIntULT, a, b),
                             ol_ir_compare(lifter, is_signed ? LLVMIntSGT : LLVMIntUGT, a, b),
                             ol_ir_compare(lifter, LLVMIntEQ, a, b),
                             ol_variable_get(lifter, OL_VAR_SO)));
}

static OlIr compare(OlLifter *lifter, bool is_signed)
{
    unsigned bits = insn_of(lifter)->operands[1] ? 64 : 32;
    ol_set_field(lifter, ol_operand_variable(lifter, 0), is_signed,
                 extend(lifter, ol_operand(lifter, 2), bits, is_signed),
                 extend(lifter, ol_operand(lifter, 3), bits, is_signed));
    return NULL;
}

static OlIr compare_floats(OlLifter *lifter)
{
    static const LLVMRealPredicate tests[] = {LLVMRealOLT, LLVMRealOGT, LLVMRealOEQ, LLVMRealUNO};
    OlIr bits[OL_COUNT(tests)], a = ol_operand(lifter, 1), b = ol_operand(lifter, 2);
    for (size_t index = 0; index < OL_COUNT(tests); index++)
        bits[index] = LLVMBuildFCmp(lifter->builder, tests[index], a, b, "");
    return set_variables(lifter, ol_operand_variable(lifter, 0), bits, OL_COUNT(bits));
}

static OlIr reinterpret(OlLifter *lifter, OlIr value, LLVMTypeRef type)
{
    if (ol_ir_is(value, LLVMBitCast))
        return LLVMGetOperand(value, 0);
    return LLVMBuildBitCast(lifter->builder, value, type, "");
}

static OlIr is_nan(OlLifter *lifter, OlIr value)
{
    return LLVMBuildFCmp(lifter->builder, LLVMRealUNO, value, value, "");
}

/* Power passes on its first NaN operand, made quiet, and its own NaNs are positive. Compiled code
 * never looks at a NaN's bits, so there the host's will do. */
static OlIr float_result(OlLifter *lifter, OlIr result)
{
    const uint64_t quiet_nan = 0x7FF8000000000000;
    if (!lifter->state)
        return result;
    OlIr bits = ol_ir_word(lifter, 0);
    for (int operand = ol_sv_info(insn_of(lifter))->operand_count - 1; operand > 0; operand--) {
        OlIr source = ol_operand(lifter, operand);
        bits = ol_ir_select(lifter, is_nan(lifter, source),
                            reinterpret(lifter, source, lifter->word), bits);
    }
    OlIr nan = reinterpret(lifter, ol_ir_immediate(lifter, LLVMOr, bits, quiet_nan), lifter->real);
    return ol_ir_select(lifter, is_nan(lifter, result), nan, result);
}

/* The host gives the least integer for all that do not fit; Power, for NaN and low ones only. */
static OlIr truncate_float(OlLifter *lifter)
{
    OlIr a = ol_operand(lifter, 1);
    OlIr pair =
        LLVMBuildInsertElement(lifter->builder, LLVMGetUndef(LLVMVectorType(lifter->real, 2)), a,
                               ol_ir_word(lifter, 0), "");
    OlIr whole = ol_ir_intrinsic(lifter, "llvm.x86.sse2.cvttsd2si64", lifter->word, &pair, 1);
    OlIr high =
        LLVMBuildFCmp(lifter->builder, LLVMRealOGE, a, LLVMConstReal(lifter->real, 0x1p63), "");
    return reinterpret(lifter, ol_ir_select(lifter, high, ol_ir_word(lifter, INT64_MAX), whole),
                       lifter->real);
}

/* Rows: the instruction, and its result in terms of its sources A, B and C. */
#define A ol_operand(lifter, 1)
#define B ol_operand(lifter, 2)
#define C ol_operand(lifter, 3)
#define ZERO ol_ir_word(lifter, 0)
#define ONES ol_ir_word(lifter, UINT64_MAX)
#define OP(opcode, a, b) ol_ir_binary(lifter, LLVM##opcode, a, b)
#define NOT(a) ol_ir_not(lifter, a)
#define HIGH(a) ol_ir_immediate(lifter, LLVMShl, a, 16)
#define UNARY(name, type) ol_ir_intrinsic(lifter, name, lifter->type, OL_IR_LIST(A))
#define VARIABLE(name) ol_variable_get(lifter, OL_VAR_##name)
#define MASK_END (insn_of(lifter)->operands[3])

#define ELEMENTS(X)                                                                             \
    X(ADD, checked(lifter, LLVMAdd, A, B))                                                      \
    X(SUBF, checked(lifter, LLVMSub, B, A))                                                     \
    X(NEG, checked(lifter, LLVMSub, ZERO, A))                                                   \
    X(MULLD, checked(lifter, LLVMMul, A, B))                                                    \
    X(ADDI, OP(Add, A, B))                                                                      \
    X(ADDIS, OP(Add, A, HIGH(B)))                                                               \
    X(MULLI, OP(Mul, A, B))                                                                     \
    X(ADDC, carrying(lifter, B, false))                                                         \
    X(ADDE, carrying(lifter, B, false))                                                         \
    X(ADDIC, carrying(lifter, B, false))                                                        \
    X(ADDIC_RC, carrying(lifter, B, false))                                                     \
    X(ADDZE, carrying(lifter, ZERO, false))                                                     \
    X(ADDME, carrying(lifter, ONES, false))                                                     \
    X(SUBFC, carrying(lifter, B, true))                                                         \
    X(SUBFE, carrying(lifter, B, true))                                                         \
    X(SUBFIC, carrying(lifter, B, true))                                                        \
    X(SUBFZE, carrying(lifter, ZERO, true))                                                     \
    X(SUBFME, carrying(lifter, ONES, true))                                                     \
    X(MULHD, multiply_wide(lifter, true, true, NULL))                                           \
    X(MULHDU, multiply_wide(lifter, false, false, NULL))                                        \
    X(MADDHD, multiply_wide(lifter, true, true, NULL))                                          \
    X(MADDHDU, multiply_wide(lifter, false, false, NULL))                                       \
    X(MADDLD, OP(Add, OP(Mul, A, B), C))                                                        \
    X(MADDEDU, multiply_carrying(lifter, false))                                                \
    X(MADDEDUS, multiply_carrying(lifter, true))                                                \
    X(DIVD, divide(lifter, true, false))                                                        \
    X(DIVDU, divide(lifter, false, false))                                                      \
    X(MODSD, divide(lifter, true, true))                                                        \
    X(MODUD, divide(lifter, false, true))                                                       \
    X(DIVMOD2DU, divide_wide(lifter))                                                           \
    X(DSLD, shift_double(lifter, true))                                                         \
    X(DSRD, shift_double(lifter, false))                                                        \
    X(AND, OP(And, A, B))                                                                       \
    X(ANDC, OP(And, A, NOT(B)))                                                                 \
    X(ANDI_RC, OP(And, A, B))                                                                   \
    X(ANDIS_RC, OP(And, A, HIGH(B)))                                                            \
    X(OR, OP(Or, A, B))                                                                         \
    X(NOR, NOT(OP(Or, A, B)))                                                                   \
    X(ORI, OP(Or, A, B))                                                                        \
    X(ORIS, OP(Or, A, HIGH(B)))                                                                 \
    X(XOR, OP(Xor, A, B))                                                                       \
    X(XORI, OP(Xor, A, B))                                                                      \
    X(XORIS, OP(Xor, A, HIGH(B)))                                                               \
    X(SLD, shift(lifter, LLVMShl, A, ZERO))                                                     \
    X(SRD, shift(lifter, LLVMLShr, A, ZERO))                                                    \
    X(SRAD, shift_signed(lifter))                                                               \
    X(SRADI, shift_signed(lifter))                                                              \
    X(RLDICL, rotate(lifter, UINT64_MAX >> MASK_END))                                           \
    X(RLDICR, rotate(lifter, UINT64_MAX << (63 - MASK_END)))                                    \
    X(CNTLZD, count_zeros(lifter, "llvm.ctlz.i64"))                                             \
    X(CNTTZD, count_zeros(lifter, "llvm.cttz.i64"))                                             \
    X(POPCNTD, UNARY("llvm.ctpop.i64", word))                                                   \
    X(EXTSW, extend(lifter, A, 32, true))                                                       \
    X(ISEL, ol_ir_select(lifter, C, A, B))                                                      \
    X(CMP, compare(lifter, true))                                                               \
    X(CMPI, compare(lifter, true))                                                              \
    X(CMPL, compare(lifter, false))                                                             \
    X(CMPLI, compare(lifter, false))                                                            \
    X(CRAND, OP(And, A, B))                                                                     \
    X(CROR, OP(Or, A, B))                                                                       \
    X(CRXOR, OP(Xor, A, B))                                                                     \
    X(MCRXRX,                                                                                   \
      set_variables(lifter, ol_operand_variable(lifter, 0),                                     \
                    OL_IR_LIST(VARIABLE(OV), VARIABLE(OV32), VARIABLE(CA), VARIABLE(CA32))))    \
    X(FADD, float_result(lifter, OP(FAdd, A, B)))                                               \
    X(FSUB, float_result(lifter, OP(FSub, A, B)))                                               \
    X(FMUL, float_result(lifter, OP(FMul, A, B)))                                               \
    X(FDIV, float_result(lifter, OP(FDiv, A, B)))                                               \
    X(FMR, A)                                                                                   \
    X(FNEG, LLVMBuildFNeg(lifter->builder, A, ""))                                              \
    X(FABS, UNARY("llvm.fabs.f64", real))                                                       \
    X(FSQRT, float_result(lifter, UNARY("llvm.sqrt.f64", real)))                                \
    X(FRIM, float_result(lifter, UNARY("llvm.floor.f64", real)))                                \
    X(FCFID,                                                                                    \
      LLVMBuildSIToFP(lifter->builder, reinterpret(lifter, A, lifter->word), lifter->real, "")) \
    X(FCTIDZ, truncate_float(lifter))                                                           \
    X(FCMPU, compare_floats(lifter))                                                            \
    X(MTVSRD, reinterpret(lifter, A, lifter->real))                                             \
    X(MFVSRD, reinterpret(lifter, A, lifter->word))                                             \
    X(MFCTR, VARIABLE(CTR))                                                                     \
    X(MTCTR, set_variables(lifter, OL_VAR_CTR, OL_IR_LIST(ol_operand(lifter, 0))))

#define X(name, result)                       \
    static OlIr lift_##name(OlLifter *lifter) \
    {                                         \
        return result;                        \
    }
ELEMENTS(X)
#undef X

OlLiftElement *const ol_element_lifts[OL_SV_OP_COUNT] = {
#define X(name, result) [OL_SV_##name] = lift_##name,
    ELEMENTS(X)
#undef X
};

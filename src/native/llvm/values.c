/* Shorthands for building LLVM IR, and the machine's registers and flags as SSA values. */
#include "native/llvm/lifter.h"

#include <string.h>

enum { MAX_ARGUMENTS = 32, USUAL_WEIGHT = 1 << 20 };

OlIr ol_ir_word(const OlLifter *lifter, uint64_t value)
{
    return LLVMConstInt(lifter->word, value, false);
}

OlIr ol_ir_bit(const OlLifter *lifter, bool value)
{
    return LLVMConstInt(lifter->bit, value, false);
}

bool ol_ir_is_constant(OlIr value, uint64_t *constant)
{
    if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return false;
    *constant = LLVMConstIntGetZExtValue(value);
    return true;
}

bool ol_ir_equals(OlIr value, uint64_t constant)
{
    uint64_t found;
    return ol_ir_is_constant(value, &found) && found == constant;
}

bool ol_ir_is(OlIr value, LLVMOpcode opcode)
{
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

OlIr ol_ir_binary(OlLifter *lifter, LLVMOpcode opcode, OlIr a, OlIr b)
{
    bool commutes = opcode == LLVMAdd || opcode == LLVMOr || opcode == LLVMXor;
    bool shifts = opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
    if ((commutes || shifts || opcode == LLVMSub) && LLVMIsNull(b))
        return a;
    if ((commutes && LLVMIsNull(a)) || (opcode == LLVMOr && a == b))
        return b;
    if (opcode == LLVMAnd && ol_ir_equals(b, UINT64_MAX))
        return a;
    return LLVMBuildBinOp(lifter->builder, opcode, a, b, "");
}

OlIr ol_ir_immediate(OlLifter *lifter, LLVMOpcode opcode, OlIr a, uint64_t b)
{
    return ol_ir_binary(lifter, opcode, a, LLVMConstInt(LLVMTypeOf(a), b, false));
}

OlIr ol_ir_not(OlLifter *lifter, OlIr value)
{
    OlIr ones = LLVMConstAllOnes(LLVMTypeOf(value));
    if (ol_ir_is(value, LLVMXor) && LLVMGetOperand(value, 1) == ones)
        return LLVMGetOperand(value, 0);
    return LLVMBuildXor(lifter->builder, value, ones, "");
}

OlIr ol_ir_compare(OlLifter *lifter, LLVMIntPredicate predicate, OlIr a, OlIr b)
{
    return LLVMBuildICmp(lifter->builder, predicate, a, b, "");
}

OlIr ol_ir_select(OlLifter *lifter, OlIr condition, OlIr a, OlIr b)
{
    if (LLVMIsAConstantInt(condition))
        return LLVMIsNull(condition) ? b : a;
    return LLVMBuildSelect(lifter->builder, condition, a, b, "");
}

OlIr ol_ir_resize(OlLifter *lifter, OlIr value, LLVMTypeRef type)
{
    return LLVMBuildIntCast2(lifter->builder, value, type, false, "");
}

OlIr ol_ir_part(OlLifter *lifter, OlIr aggregate, unsigned index)
{
    return LLVMBuildExtractValue(lifter->builder, aggregate, index, "");
}

LLVMTypeRef ol_ir_pair(const OlLifter *lifter, LLVMTypeRef first, LLVMTypeRef second)
{
    return LLVMStructTypeInContext(lifter->llvm, (LLVMTypeRef[]){first, second}, 2, false);
}

LLVMTypeRef ol_ir_words(const OlLifter *lifter, unsigned count)
{
    LLVMTypeRef types[MAX_ARGUMENTS];
    for (unsigned index = 0; index < count; index++)
        types[index] = lifter->word;
    return LLVMStructTypeInContext(lifter->llvm, types, count, false);
}

LLVMTypeRef ol_ir_signature(LLVMTypeRef result, const OlIr *arguments, unsigned count)
{
    LLVMTypeRef types[MAX_ARGUMENTS];
    for (unsigned index = 0; index < count; index++)
        types[index] = LLVMTypeOf(arguments[index]);
    return LLVMFunctionType(result, types, count, false);
}

OlIr ol_ir_intrinsic(OlLifter *lifter, const char *name, LLVMTypeRef result, OlIr *arguments,
                     unsigned count)
{
    LLVMTypeRef type = ol_ir_signature(result, arguments, count);
    OlIr function = LLVMGetNamedFunction(lifter->module, name);
    if (!function)
        function = LLVMAddFunction(lifter->module, name, type);
    return LLVMBuildCall2(lifter->builder, type, function, arguments, count, "");
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static LLVMAttributeRef attribute(const OlLifter *lifter, const char *name, uint64_t value)
{
    return LLVMCreateEnumAttribute(lifter->llvm, attribute_kind(name), value);
}

bool ol_ir_is_pointer(OlIr value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static void mark_pure(const OlLifter *lifter, OlIr call)
{
    bool reads = false;
    for (unsigned index = 0; index < LLVMGetNumArgOperands(call); index++) {
        if (ol_ir_is_pointer(LLVMGetOperand(call, index))) {
            reads = true;
            LLVMAddCallSiteAttribute(
                call, index + 1,
                LLVMCreateTypeAttribute(lifter->llvm, attribute_kind("elementtype"), lifter->word));
        }
    }
    /* The value 1 is memory(argmem: read). */
    LLVMAttributeRef attributes[] = {
        LLVM_VERSION_MAJOR >= 16 ? attribute(lifter, "memory", reads)
                                 : attribute(lifter, reads ? "readonly" : "readnone", 0),
        attribute(lifter, "nounwind", 0), attribute(lifter, "willreturn", 0)};
    for (size_t index = 0; index < OL_COUNT(attributes); index++)
        LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, attributes[index]);
}

OlIr ol_ir_assembly(OlLifter *lifter, const char *text, const char *constraints, LLVMTypeRef result,
                    OlIr *arguments, unsigned count)
{
    bool has_effect = result == lifter->nothing;
    LLVMTypeRef type = ol_ir_signature(result, arguments, count);
    OlIr assembly =
        LLVMGetInlineAsm(type, (char *)text, strlen(text), (char *)constraints, strlen(constraints),
                         has_effect, false, LLVMInlineAsmDialectATT, false);
    OlIr call = LLVMBuildCall2(lifter->builder, type, assembly, arguments, count, "");
    if (!has_effect)
        mark_pure(lifter, call);
    return call;
}

static OlIr locate(OlLifter *lifter, LLVMTypeRef type, OlIr base, OlIr offset)
{
    OlIr place = LLVMBuildGEP2(lifter->builder, lifter->byte, base, &offset, 1, "");
    return LLVMBuildBitCast(lifter->builder, place, LLVMPointerType(type, 0), "");
}

OlIr ol_ir_load(OlLifter *lifter, LLVMTypeRef type, OlIr base, OlIr offset)
{
    OlIr load = LLVMBuildLoad2(lifter->builder, type, locate(lifter, type, base, offset), "");
    LLVMSetAlignment(load, 1);
    return load;
}

void ol_ir_store(OlLifter *lifter, OlIr value, OlIr base, OlIr offset)
{
    OlIr place = locate(lifter, LLVMTypeOf(value), base, offset);
    LLVMSetAlignment(LLVMBuildStore(lifter->builder, value, place), 1);
}

LLVMBasicBlockRef ol_ir_block(OlLifter *lifter)
{
    return LLVMAppendBasicBlockInContext(lifter->llvm, lifter->function, "");
}

/* Says that the branch's first way is seldom taken. */
void ol_ir_mark_rare(OlLifter *lifter, OlIr branch)
{
    static const char name[] = "branch_weights", kind[] = "prof";
    LLVMTypeRef weight = LLVMInt32TypeInContext(lifter->llvm);
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(lifter->llvm, name, sizeof name - 1),
                               LLVMValueAsMetadata(LLVMConstInt(weight, 1, false)),
                               LLVMValueAsMetadata(LLVMConstInt(weight, USUAL_WEIGHT, false))};
    LLVMMetadataRef node = LLVMMDNodeInContext2(lifter->llvm, parts, OL_COUNT(parts));
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(lifter->llvm, kind, sizeof kind - 1),
                    LLVMMetadataAsValue(lifter->llvm, node));
}

void ol_ir_trap_if(OlLifter *lifter, OlIr condition, OlStopKind kind)
{
    if (ol_ir_equals(condition, 0))
        return;
    LLVMBasicBlockRef trap = ol_ir_block(lifter), onward = ol_ir_block(lifter);
    ol_ir_mark_rare(lifter, LLVMBuildCondBr(lifter->builder, condition, trap, onward));
    LLVMPositionBuilderAtEnd(lifter->builder, trap);
    lifter->trap(lifter, kind);
    LLVMPositionBuilderAtEnd(lifter->builder, onward);
}

OlIr ol_ir_function(const OlLifter *lifter, const char *name, LLVMTypeRef type)
{
    /* An `sc` pushes below the stack pointer unknown to LLVM. */
    static const char *const attributes[] = {"nounwind", "noredzone"};
    OlIr function = LLVMAddFunction(lifter->module, name, type);
    for (size_t index = 0; index < OL_COUNT(attributes); index++)
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                attribute(lifter, attributes[index], 0));
    return function;
}

LLVMTypeRef ol_variable_type(const OlLifter *lifter, uint32_t variable)
{
    if (variable >= OL_VAR_CA)
        return lifter->bit;
    return variable >= OL_VAR_FPR && variable < OL_VAR_CTR ? lifter->real : lifter->word;
}

/* Where an OlSvState keeps a variable: a word, or for a flag one bit of a byte. */
static OlIr home_of(const OlLifter *lifter, uint32_t variable, unsigned *shift)
{
    static const size_t specials[] = {offsetof(OlSvState, ctr),  offsetof(OlSvState, ca),
                                      offsetof(OlSvState, ca32), offsetof(OlSvState, ov),
                                      offsetof(OlSvState, ov32), offsetof(OlSvState, so)};
    static_assert(OL_COUNT(specials) == OL_VAR_CR - OL_VAR_CTR, "in the variables' order");
    *shift = variable >= OL_VAR_CR ? 3 - (variable - OL_VAR_CR) % 4 : 0;
    if (variable >= OL_VAR_CR)
        return ol_ir_word(lifter, offsetof(OlSvState, cr) + (variable - OL_VAR_CR) / 4);
    if (variable >= OL_VAR_CTR)
        return ol_ir_word(lifter, specials[variable - OL_VAR_CTR]);
    size_t file = variable >= OL_VAR_FPR ? offsetof(OlSvState, fpr) : offsetof(OlSvState, gpr);
    return ol_ir_word(lifter, file + variable % OL_SV_REGISTERS * sizeof(uint64_t));
}

static OlIr load_from_state(OlLifter *lifter, uint32_t variable)
{
    unsigned shift;
    OlIr home = home_of(lifter, variable, &shift);
    LLVMTypeRef type = ol_variable_type(lifter, variable);
    if (type != lifter->bit)
        return ol_ir_load(lifter, type, lifter->state, home);
    OlIr flags = ol_ir_load(lifter, lifter->byte, lifter->state, home);
    return ol_ir_resize(lifter, ol_ir_immediate(lifter, LLVMLShr, flags, shift), type);
}

static void store_to_state(OlLifter *lifter, uint32_t variable, OlIr value)
{
    unsigned shift;
    OlIr home = home_of(lifter, variable, &shift);
    if (variable >= OL_VAR_CA)
        value = ol_ir_immediate(lifter, LLVMShl, ol_ir_resize(lifter, value, lifter->byte), shift);
    if (variable >= OL_VAR_CR) {
        OlIr field = ol_ir_load(lifter, lifter->byte, lifter->state, home);
        field = ol_ir_immediate(lifter, LLVMAnd, field, 0xF & ~(1U << shift));
        value = ol_ir_binary(lifter, LLVMOr, field, value);
    }
    ol_ir_store(lifter, value, lifter->state, home);
}

OlIr ol_variable_get(OlLifter *lifter, uint32_t variable)
{
    OlIr *value = &lifter->values[variable];
    if (!*value)
        *value = lifter->state ? load_from_state(lifter, variable)
                               : LLVMConstNull(ol_variable_type(lifter, variable));
    return *value;
}

void ol_variable_set(OlLifter *lifter, uint32_t variable, OlIr value)
{
    if (lifter->state)
        store_to_state(lifter, variable, value);
    else if (variable == OL_REG_STACK)
        value = ol_move_stack(lifter, value);
    else if (variable == OL_REG_CONSTANTS || variable == OL_REG_PORTS)
        ol_flow_refuse(lifter->arena, lifter->placed->word, "it writes a fixed register");
    lifter->values[variable] = value;
}

uint32_t ol_operand_variable(const OlLifter *lifter, int operand)
{
    const OlSvInsn *insn = &lifter->placed->insn;
    uint32_t number = insn->operands[operand];
    uint32_t step = ol_sv_is_vector(insn, operand) ? lifter->element : 0;
    switch (ol_sv_info(insn)->operands[operand].kind) {
    case OL_SV_KIND_FPR:
        return OL_VAR_FPR + number + step;
    case OL_SV_KIND_CR:
        return OL_VAR_CR + 4 * (number + step);
    case OL_SV_KIND_CR_BIT:
        return OL_VAR_CR + number + 4 * step;
    default:
        return number + step;
    }
}

OlIr ol_operand(OlLifter *lifter, int operand)
{
    const OlSvInsn *insn = &lifter->placed->insn;
    const OlSvOperand *info = &ol_sv_info(insn)->operands[operand];
    int64_t number = insn->operands[operand];
    if (info->role == OL_SV_ROLE_NONE || (info->role & OL_SV_ROLE_NOT_R0 && number == 0))
        return ol_ir_word(lifter, number);
    if (info->kind == OL_SV_KIND_CR_BIT && number % 4 == 3 && !lifter->state)
        ol_flow_refuse(lifter->arena, lifter->placed->word, "it reads a summary overflow bit");
    return ol_variable_get(lifter, ol_operand_variable(lifter, operand));
}

/* Lifts SVP64 instructions to LLVM IR. Vectors are unrolled, and each register or flag is an SSA
 * value. Whatever an instruction defines is computed; what nothing reads is swept away later. */
#ifndef OL_NATIVE_LLVM_LIFTER_H
#define OL_NATIVE_LLVM_LIFTER_H

#include "native/llvm/flow.h"
#include "native/plugin.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>

typedef LLVMValueRef OlIr;

typedef struct OlLifter {
    OlArena *arena;
    const OlImage *image;
    bool has_adx; /* and BMI2 */

    LLVMContextRef llvm;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef bit, byte, word, wide, real, pointer, nothing;

    OlIr function;
    OlIr bytes;                /* the device's memory */
    OlIr values[OL_VAR_COUNT]; /* NULL for a value that is not at hand */
    const OlPlaced *placed;    /* being lifted */
    int element;
    OlIr second; /* a bigint element's second result */

    /* In a lone block: the OlSvState, which every write goes through to, and the space. */
    OlIr state;
    const OlSvSpace *space;
    /* In an image's function: the OlNativeContext, and r1 as it was on entry. */
    OlIr context, entry_stack;
    /* Also words on the host's stack for rows' factors, and what this block has put there. Each is
     * allocated apart, so that its address never needs a register. */
    OlIr factors[OL_SV_MAX_VL], stored[OL_SV_MAX_VL];
    /* Ends the current LLVM block with a trap. */
    void (*trap)(struct OlLifter *lifter, OlStopKind kind);
} OlLifter;

/* values.c: shorthands for building IR, and the machine's variables. */

OlIr ol_ir_word(const OlLifter *lifter, uint64_t value);
OlIr ol_ir_bit(const OlLifter *lifter, bool value);
bool ol_ir_is_constant(OlIr value, uint64_t *constant);
bool ol_ir_equals(OlIr value, uint64_t constant);
bool ol_ir_is(OlIr value, LLVMOpcode opcode);
/* Leaves out operations that do nothing, so that a move is no instruction at all. */
OlIr ol_ir_binary(OlLifter *lifter, LLVMOpcode opcode, OlIr a, OlIr b);
OlIr ol_ir_immediate(OlLifter *lifter, LLVMOpcode opcode, OlIr a, uint64_t b);
OlIr ol_ir_not(OlLifter *lifter, OlIr value);
OlIr ol_ir_compare(OlLifter *lifter, LLVMIntPredicate predicate, OlIr a, OlIr b);
OlIr ol_ir_select(OlLifter *lifter, OlIr condition, OlIr a, OlIr b);
/* Truncates or zero-extends. */
OlIr ol_ir_resize(OlLifter *lifter, OlIr value, LLVMTypeRef type);
OlIr ol_ir_part(OlLifter *lifter, OlIr aggregate, unsigned index);
LLVMTypeRef ol_ir_pair(const OlLifter *lifter, LLVMTypeRef first, LLVMTypeRef second);
/* A structure of count words. */
LLVMTypeRef ol_ir_words(const OlLifter *lifter, unsigned count);
LLVMTypeRef ol_ir_signature(LLVMTypeRef result, const OlIr *arguments, unsigned count);
OlIr ol_ir_intrinsic(OlLifter *lifter, const char *name, LLVMTypeRef result, OlIr *arguments,
                     unsigned count);
/* Assembly with no result is taken to have an effect; any other, only to read the words that its
 * arguments point to. */
OlIr ol_ir_assembly(OlLifter *lifter, const char *text, const char *constraints, LLVMTypeRef result,
                    OlIr *arguments, unsigned count);
bool ol_ir_is_pointer(OlIr value);
OlIr ol_ir_load(OlLifter *lifter, LLVMTypeRef type, OlIr base, OlIr offset);
void ol_ir_store(OlLifter *lifter, OlIr value, OlIr base, OlIr offset);
LLVMBasicBlockRef ol_ir_block(OlLifter *lifter);
void ol_ir_mark_rare(OlLifter *lifter, OlIr branch);
void ol_ir_trap_if(OlLifter *lifter, OlIr condition, OlStopKind kind);
/* Adds a function with the attributes that all of ours have. */
OlIr ol_ir_function(const OlLifter *lifter, const char *name, LLVMTypeRef type);

#define OL_IR_LIST(...) (OlIr[]){__VA_ARGS__}, sizeof((OlIr[]){__VA_ARGS__}) / sizeof(OlIr)
#define OL_IR_FIELD(lifter, Type, field) ol_ir_word(lifter, offsetof(Type, field))
#define OL_CONTEXT_LOAD(lifter, type, field)              \
    ol_ir_load(lifter, (lifter)->type, (lifter)->context, \
               OL_IR_FIELD(lifter, OlNativeContext, field))
#define OL_CONTEXT_STORE(lifter, field, value) \
    ol_ir_store(lifter, value, (lifter)->context, OL_IR_FIELD(lifter, OlNativeContext, field))

LLVMTypeRef ol_variable_type(const OlLifter *lifter, uint32_t variable);
OlIr ol_variable_get(OlLifter *lifter, uint32_t variable);
void ol_variable_set(OlLifter *lifter, uint32_t variable, OlIr value);
/* The variable that an operand names for the current element; of a CR field, the first bit. */
uint32_t ol_operand_variable(const OlLifter *lifter, int operand);
OlIr ol_operand(OlLifter *lifter, int operand);

/* lift.c: whole instructions. */

/* Whether the instruction does the same to the same registers every time it runs at its VL, in a
 * way that is translated. Only `b`, `bc` and `setvl` are left to the caller. */
bool ol_has_static_shape(const OlPlaced *placed);
int ol_element_count(const OlPlaced *placed);
/* Lifts the first of the instructions that are left in a block, perhaps with some that follow, and
 * returns how many that was. */
uint32_t ol_lift(OlLifter *lifter, const OlPlaced *code, uint32_t left);
/* Whether a `bc` is taken. */
OlIr ol_lift_condition(OlLifter *lifter, const OlPlaced *placed);

/* elements.c: one element of an instruction. */

/* Gives the value for operand 0, or NULL if it has done all the writing. */
typedef OlIr OlLiftElement(OlLifter *lifter);
extern OlLiftElement *const ol_element_lifts[OL_SV_OP_COUNT];
void ol_set_field(OlLifter *lifter, uint32_t first_bit, bool is_signed, OlIr a, OlIr b);

/* rows.c: multiplication by a word. */

/* Like ol_lift, for a `maddedu`; gives 0 if that is no plain row. */
uint32_t ol_lift_row(OlLifter *lifter, const OlPlaced *code, uint32_t left);

/* memory.c: loads, stores and frames. */

void ol_lift_access(OlLifter *lifter);
/* Checks a new value for r1, and gives it as a constant distance from the old. */
OlIr ol_move_stack(OlLifter *lifter, OlIr value);

/* function.c and block.c: what a translation is of. Each adds the module's one public
 * function, working on a copy of the lifter. */

void ol_lift_image(const OlLifter *lifter);
/* Returns the number of instructions in the block; with none, it adds nothing. */
uint32_t ol_lift_block(const OlLifter *original, const OlSvState *state, const OlSvSpace *space);

#endif

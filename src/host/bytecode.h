/* Register bytecode: what every host translates into. Operations mean what they mean in Python. */
#ifndef OL_HOST_BYTECODE_H
#define OL_HOST_BYTECODE_H

#include "host/reasons.h"
#include "host/value.h"
#include "support/vec.h"

enum { OL_MAX_REGISTERS = 1 << 16, OL_MAX_CODE = 1 << 20, OL_ANY_COUNT = -1 };

/* What an instruction's immediates are. */
typedef enum {
    OL_IMM_NONE,
    OL_IMM_CONSTANT, /* index into the module's constants */
    OL_IMM_GLOBAL,   /* index into the module's globals */
    OL_IMM_FUNCTION,
    OL_IMM_COUNT,
    OL_IMM_REASON,
    OL_IMM_TARGET,  /* an instruction's index */
    OL_IMM_TARGETS, /* two: if true, if false */
} OlImmediateKind;

/* Rows: identifier, name, writes a register, operands, immediates, ends its block.
 * Reading an unbound or foreign register is an error for every operation. */
#define OL_OPS(X)                                                                              \
    X(CONST, "const", true, 0, CONSTANT, false)                                                \
    X(GLOBAL, "global", true, 0, GLOBAL, false) /* a value that is fixed for one run */        \
    X(MOVE, "move", true, 1, NONE, false)                                                      \
    X(UNBIND, "unbind", true, 0, NONE, false)                                                  \
    X(ADD, "add", true, 2, NONE, false)                                                        \
    X(SUB, "sub", true, 2, NONE, false)                                                        \
    X(MUL, "mul", true, 2, NONE, false)                                                        \
    X(TRUEDIV, "truediv", true, 2, NONE, false)                                                \
    X(FLOORDIV, "floordiv", true, 2, NONE, false)                                              \
    X(MOD, "mod", true, 2, NONE, false)                                                        \
    X(TRUNCDIV, "truncdiv", true, 2, NONE, false) /* integers only, as in C */                 \
    X(TRUNCMOD, "truncmod", true, 2, NONE, false)                                              \
    X(POW, "pow", true, 2, NONE, false)                                                        \
    X(POWMOD, "powmod", true, 3, NONE, false)                                                  \
    X(SHL, "shl", true, 2, NONE, false)                                                        \
    X(SHR, "shr", true, 2, NONE, false)                                                        \
    X(AND, "and", true, 2, NONE, false)                                                        \
    X(OR, "or", true, 2, NONE, false)                                                          \
    X(XOR, "xor", true, 2, NONE, false)                                                        \
    X(NEG, "neg", true, 1, NONE, false)                                                        \
    X(POS, "pos", true, 1, NONE, false)                                                        \
    X(INVERT, "invert", true, 1, NONE, false)                                                  \
    X(ABS, "abs", true, 1, NONE, false)                                                        \
    X(NOT, "not", true, 1, NONE, false)                                                        \
    X(LT, "lt", true, 2, NONE, false)                                                          \
    X(LE, "le", true, 2, NONE, false)                                                          \
    X(GT, "gt", true, 2, NONE, false)                                                          \
    X(GE, "ge", true, 2, NONE, false)                                                          \
    X(EQ, "eq", true, 2, NONE, false)                                                          \
    X(NE, "ne", true, 2, NONE, false)                                                          \
    X(IS, "is", true, 2, NONE,                                                                 \
      false) /* two equal numbers, or two tuples of a run's making: IDENTITY */                \
    X(IN, "in", true, 2, NONE, false) /* a in the tuple b */                                   \
    X(MIN, "min", true, 2, NONE, false)                                                        \
    X(MAX, "max", true, 2, NONE, false)                                                        \
    X(BOOL, "bool", true, 1, NONE, false)                                                      \
    X(INT, "int", true, 1, NONE, false)                                                        \
    X(FLOAT, "float", true, 1, NONE, false)                                                    \
    X(INDEX, "index", true, 1, NONE, false) /* operator.index, always to an int */             \
    X(BIT_LENGTH, "bit_length", true, 1, NONE, false)                                          \
    X(BIT_COUNT, "bit_count", true, 1, NONE, false)                                            \
    X(GCD, "gcd", true, 2, NONE, false)                                                        \
    X(ISQRT, "isqrt", true, 1, NONE, false)                                                    \
    X(SQRT, "sqrt", true, 1, NONE, false)                                                      \
    X(FLOOR, "floor", true, 1, NONE, false)                                                    \
    X(CEIL, "ceil", true, 1, NONE, false)                                                      \
    X(TUPLE, "tuple", true, OL_ANY_COUNT, NONE, false)                                         \
    X(LEN, "len", true, 1, NONE, false)                                                        \
    X(ITEM, "item", true, 2, NONE, false)                                                      \
    X(SLICE, "slice", true, 4, NONE, false) /* a[b:c:d], with None for an absent bound */      \
    X(EXPECT, "expect", false, 1, COUNT,                                                       \
      false) /* a is a tuple of this length, as for unpacking */                               \
    /* LEN, ITEM, EXPECT and truth take lists too. */                                          \
    X(LIST, "list", true, OL_ANY_COUNT, NONE, false)                                           \
    X(REPEAT, "repeat", true, 2, NONE, false)      /* a new list: list a, b times over */      \
    X(SET_ITEM, "set_item", false, 3, NONE, false) /* a[b] = c */                              \
    X(APPEND, "append", false, 2, NONE, false)                                                 \
    X(POP, "pop", true, 1, NONE, false) /* the last item */                                    \
    X(CALL, "call", true, OL_ANY_COUNT, FUNCTION, false)                                       \
    X(PRINT, "print", false, OL_ANY_COUNT, NONE, false) /* only the host does this */          \
    /* Calling this function afresh on its parameters' present values is the same as going on, \
     * so a hand-back may resume here. It has no effect in a callee. */                        \
    X(CHECKPOINT, "checkpoint", false, 0, NONE, false)                                         \
    X(JUMP, "jump", false, 0, TARGET, true)                                                    \
    X(BRANCH, "branch", false, 1, TARGETS, true) /* on the truth of a */                       \
    X(RETURN, "return", false, 1, NONE, true)                                                  \
    X(LEAVE, "leave", false, 1, NONE, true) /* return, and give the host the parameters too */ \
    X(FAIL, "fail", false, 0, REASON, true) /* a raise, or code that only the host can run */

typedef enum {
#define X(id, name, writes, operands, immediates, ends) OL_OP_##id,
    OL_OPS(X)
#undef X
        OL_OP_COUNT
} OlOp;

typedef struct {
    const char *name;
    bool writes;
    int operands;
    OlImmediateKind immediates;
    bool ends_block;
} OlOpInfo;

extern const OlOpInfo ol_ops[OL_OP_COUNT];

static inline uint32_t ol_op_target_count(OlOp op)
{
    return ol_ops[op].immediates == OL_IMM_TARGETS ? 2 : ol_ops[op].immediates == OL_IMM_TARGET;
}

typedef struct {
    OlOp op;
    uint32_t line;
    uint32_t result; /* a register, or OL_NONE */
    uint32_t operand_count;
    const uint32_t *operands; /* registers */
    uint32_t immediates[2];
} OlInstruction;

typedef struct {
    const char *name, *file;
    uint32_t line;
    uint32_t parameter_count;            /* the first registers */
    OL_VEC(const char *) register_names; /* one for each register; NULL for a temporary */
    OL_VEC(OlInstruction) code;
} OlFunction;

typedef struct {
    OlArena arena;
    OL_VEC(OlFunction *) functions;
    OL_VEC(OlValue) constants;
    OL_VEC(const char *) globals; /* names; each run is given their values after its arguments */
} OlModule;

void ol_module_free(OlModule *module);
/* Checks every index, count and target, and that no function runs off its end. */
bool ol_module_verify(const OlModule *module, OlError *error);
/* OL_NONE if there is no such function. */
uint32_t ol_module_find(const OlModule *module, const char *name);

#endif

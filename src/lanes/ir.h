/* Lane IR: SSA over vectors of device words of any width, with explicit carries and lengths.
 * A vector used as a number has its least significant word first. Nothing here names a target. */
#ifndef OL_LANES_IR_H
#define OL_LANES_IR_H

#include "support/graph.h"

/* At 64-bit words no vector is longer, and no operation's operands and results total more than
 * OL_LANE_MAX_DEMAND words, so that any one of them fits a register file. Calls, jumps and returns
 * are exempt from the total. At narrower words the limits hold for the same number of bits. */
enum { OL_LANE_MAX_LENGTH = 40, OL_LANE_MAX_DEMAND = 106 };
enum { OL_LANE_PROBE_BYTES = 512 };                  /* for all the operands of a PROBE */
enum { OL_LANE_MAX_WORDS = OL_LANE_MAX_LENGTH * 8 }; /* in a vector at any width */

typedef enum {
    OL_LANE_WORDS, /* length words; a scalar is a vector of one */
    OL_LANE_INDEX, /* 64 bits at every word width, for counts and positions; works as a scalar */
    OL_LANE_FLOAT, /* an IEEE double */
    OL_LANE_CARRY, /* one bit; never a parameter or a result of a function or block */
} OlLaneKind;

typedef struct {
    OlLaneKind kind;
    uint32_t length; /* 1 for all but words */
} OlLaneType;

#define OL_WORDS_TYPE(length) ((OlLaneType){OL_LANE_WORDS, length})
#define OL_INDEX_TYPE ((OlLaneType){OL_LANE_INDEX, 1})
#define OL_FLOAT_TYPE ((OlLaneType){OL_LANE_FLOAT, 1})
#define OL_CARRY_TYPE ((OlLaneType){OL_LANE_CARRY, 1})

static inline bool ol_lane_same_type(OlLaneType a, OlLaneType b)
{
    return a.kind == b.kind && a.length == b.length;
}

/* The width of each entry of a value. */
static inline unsigned ol_lane_bits(OlLaneType type, unsigned word_bits)
{
    return type.kind == OL_LANE_WORDS ? word_bits : type.kind == OL_LANE_CARRY ? 1 : 64;
}

static inline uint32_t ol_lane_bytes(OlLaneType type, unsigned word_bits)
{
    return type.length * ol_lane_bits(type, word_bits) / 8;
}

static inline uint64_t ol_lane_mask(unsigned bits)
{
    return UINT64_MAX >> (64 - bits);
}

/* Tests compare two scalars of one kind, or two floats. Only FNE and the FNOT_ tests hold for NaN.
 * Flipping the lowest bit negates a test. */
typedef enum {
    OL_TEST_EQ,
    OL_TEST_NE,
    OL_TEST_LT,
    OL_TEST_GE,
    OL_TEST_GT,
    OL_TEST_LE,
    OL_TEST_ULT,
    OL_TEST_UGE,
    OL_TEST_UGT,
    OL_TEST_ULE,
    OL_TEST_FEQ,
    OL_TEST_FNE,
    OL_TEST_FLT,
    OL_TEST_FNOT_LT,
    OL_TEST_FLE,
    OL_TEST_FNOT_LE,
    OL_TEST_COUNT
} OlLaneCondition;

typedef enum {
    OL_AREA_PORTS,     /* shared with the host */
    OL_AREA_CONSTANTS, /* the program's table; read-only */
    OL_AREA_FRAME,     /* scratch that belongs to this call */
    OL_AREA_HEAP,      /* from device address 0, so it also reaches whatever ADDRESS gives */
} OlLaneArea;

typedef enum {
    OL_LANE_PURE,   /* never faults, so it may be moved, merged or dropped */
    OL_LANE_READS,  /* memory */
    OL_LANE_HALTS,  /* may decline with the code in immediate, and has no other effect */
    OL_LANE_WRITES, /* any other effect */
    OL_LANE_ENDS,   /* its block */
} OlLaneEffect;

/* Rows: identifier, name, effect. Operands are a, b, c, d in order; n is the result's length and W
 * the word width. "Any" means some value, which may differ between devices, and no fault. */
#define OL_LANE_OPS(X)                                                                             \
    X(CONST, "const", PURE)   /* data, one entry a word; a float's bits; a carry's 0 or 1 */       \
    X(SLICE, "slice", PURE)   /* n words of a from word immediate */                               \
    X(CONCAT, "concat", PURE) /* all operands, lowest first */                                     \
    X(SPLAT, "splat", PURE)                                                                        \
    X(TO_INDEX, "to_index", PURE)     /* up to 64 bits of words, zero-extended */                  \
    X(FROM_INDEX, "from_index", PURE) /* the low n words of an index; n * W <= 64 */               \
    /* Word by word, modulo 2^W. b may be a scalar beside a vector a. */                           \
    X(ADD, "add", PURE)                                                                            \
    X(SUB, "sub", PURE)                                                                            \
    X(MUL, "mul", PURE)                                                                            \
    X(MUL_HIGH, "mul_high", PURE)                                                                  \
    X(MUL_HIGH_SIGNED, "mul_high_signed", PURE)                                                    \
    X(DIV, "div", PURE) /* these four truncate; any for a zero divisor or a signed overflow */     \
    X(REM, "rem", PURE)                                                                            \
    X(DIV_SIGNED, "div_signed", PURE)                                                              \
    X(REM_SIGNED, "rem_signed", PURE)                                                              \
    X(AND, "and", PURE)                                                                            \
    X(AND_NOT, "and_not", PURE) /* a & ~b */                                                       \
    X(OR, "or", PURE)                                                                              \
    X(XOR, "xor", PURE)                                                                            \
    X(SHL, "shl", PURE) /* these three: any unless b < W */                                        \
    X(SHR, "shr", PURE)                                                                            \
    X(SHR_SIGNED, "shr_signed", PURE)                                                              \
    X(LEADING_ZEROS, "leading_zeros", PURE) /* W for zero, as the next */                          \
    X(TRAILING_ZEROS, "trailing_zeros", PURE)                                                      \
    X(POPCOUNT, "popcount", PURE)                                                                  \
    X(REDUCE_OR, "reduce_or", PURE) /* of a's words, to a scalar */                                \
    /* Signed scalars; they decline on overflow. */                                                \
    X(ADD_CHECKED, "add_checked", HALTS)                                                           \
    X(SUB_CHECKED, "sub_checked", HALTS)                                                           \
    X(MUL_CHECKED, "mul_checked", HALTS)                                                           \
    /* Rows treat a vector as one number and have two results. In the first two, b is as long as   \
     * a, or a scalar that stands for n copies; c and the second result are carries. */            \
    X(ADD_ROW, "add_row", PURE)       /* a + b + c */                                              \
    X(SUB_ROW, "sub_row", PURE)       /* a + ~b + c, so a carry of 1 means no borrow */            \
    X(CARRY_WORD, "carry_word", PURE) /* a carry as the scalar 0 or 1 */                           \
    /* In the rest, b, c and the second result are scalars, and d is as long as a. */              \
    X(MUL_ROW, "mul_row", PURE)         /* a * b + c: the low n words, the top word */             \
    X(MUL_ADD_ROW, "mul_add_row", PURE) /* d + a * b + c, likewise */                              \
    X(MUL_SUB_ROW, "mul_sub_row", PURE) /* d - (a * b + c): the low n words, the word borrowed */  \
    X(MUL_SIGNED_ROW, "mul_signed_row", PURE) /* MUL_ROW with b, c and the top word signed */      \
    X(DIV_ROW, "div_row", PURE) /* (c : a) / b and the remainder; any unless c < b */              \
    X(SHL_ROW, "shl_row", PURE) /* by b mod W, filled from c's low bits; the bits out, low */      \
    X(SHR_ROW, "shr_row", PURE) /* by b mod W, filled from c's high bits; the bits out, high */    \
    X(FADD, "fadd", PURE)                                                                          \
    X(FSUB, "fsub", PURE)                                                                          \
    X(FMUL, "fmul", PURE)                                                                          \
    X(FDIV, "fdiv", PURE)                                                                          \
    X(FNEG, "fneg", PURE)                                                                          \
    X(FABS, "fabs", PURE)                                                                          \
    X(FSQRT, "fsqrt", PURE)                                                                        \
    X(FFLOOR, "ffloor", PURE)                                                                      \
    X(TO_FLOAT, "to_float", PURE)     /* of a signed index, to nearest even */                     \
    X(FROM_FLOAT, "from_float", PURE) /* truncates to a signed index; any if it does not fit */    \
    /* These three and BRANCH test a against b by condition. */                                    \
    X(TEST, "test", PURE)        /* the scalar word 0 or 1 */                                      \
    X(SELECT, "select", PURE)    /* c if it holds, else d; any type but a carry */                 \
    X(REQUIRE, "require", HALTS) /* declines unless it holds */                                    \
    /* At byte immediate of area, plus as many words as an optional last operand, an index, says.  \
     * The type is words, an index or a float. Code keeps the address inside the area.             \
     * In the heap the index counts bytes, and need not be aligned. */                             \
    X(LOAD, "load", READS)                                                                         \
    X(STORE, "store", WRITES)           /* of a */                                                 \
    X(LOAD_BYTE, "load_byte", READS)    /* to an index; these two are for the heap alone */        \
    X(STORE_BYTE, "store_byte", WRITES) /* the low 8 bits of index a */                            \
    X(ADDRESS, "address", PURE)         /* of byte immediate of area, as an index */               \
    X(SERVICE, "service", WRITES)       /* the host answers the request at frame byte immediate */ \
    /* Spends immediate (below 2^15) units and an optional index's, and polls if they run out. */  \
    X(FUEL, "fuel", WRITES)                                                                        \
    /* FUEL of immediate alone. Just before a poll, it packs its operands at OL_PROBE_BASE. */     \
    X(PROBE, "probe", WRITES)                                                                      \
    X(STREAM, "stream", WRITES) /* of the kind in immediate: see stream.h */                       \
    X(CALL, "call", WRITES)     /* of function immediate; arguments may be any number of words */  \
    X(JUMP, "jump", ENDS)       /* operands go to the parameters of targets[0] */                  \
    X(BRANCH, "branch", ENDS)   /* targets[0] if it holds, else [1]; each has no other way in */   \
    X(RETURN, "return", ENDS)                                                                      \
    X(DECLINE, "decline", ENDS) /* with the code in immediate */

typedef enum {
#define X(id, name, effect) OL_LANE_##id,
    OL_LANE_OPS(X)
#undef X
        OL_LANE_OP_COUNT
} OlLaneOp;

typedef struct {
    const char *name;
    OlLaneEffect effect;
} OlLaneOpInfo;

extern const OlLaneOpInfo ol_lane_ops[OL_LANE_OP_COUNT];

/* An index into a function's values. */
typedef uint32_t OlLane;

typedef struct {
    OlLaneOp op;
    OlLaneCondition condition;
    OlLaneArea area;
    uint32_t immediate;
    uint32_t origin; /* what the builder was told it was working on, for counting */
    uint32_t targets[2];
    OlLane result; /* the first of result_count consecutive values */
    uint32_t result_count, operand_count;
    OlLane *operands;
    const uint64_t *data;
} OlLaneInstruction;

typedef struct {
    OlIndexVec parameters; /* those of block 0 are the function's */
    OL_VEC(OlLaneInstruction) code;
    bool cold; /* rarely runs: a hint for layout and spills */
} OlLaneBlock;

typedef struct {
    const char *name;
    OL_VEC(OlLaneType) values;
    OL_VEC(OlLaneBlock) blocks; /* nothing jumps to block 0; the graph is reducible */
    OL_VEC(OlLaneType) results;
    uint32_t frame_bytes; /* a multiple of 8 */
} OlLaneFunction;

typedef struct {
    unsigned word_bits; /* 8, 16, 32 or 64 */
    OL_VEC(OlLaneFunction *)
    functions;                  /* a run starts at the first, which takes and gives nothing */
    OL_VEC(uint64_t) constants; /* OL_AREA_CONSTANTS, in 64-bit limbs */
} OlLaneProgram;

static inline OlLaneInstruction *ol_lane_terminator(const OlLaneBlock *block)
{
    return &block->code.items[block->code.count - 1];
}

static inline uint32_t ol_lane_target_count(const OlLaneInstruction *instruction)
{
    return instruction->op == OL_LANE_BRANCH ? 2 : instruction->op == OL_LANE_JUMP;
}

static inline bool ol_lane_has_test(OlLaneOp op)
{
    return (op >= OL_LANE_TEST && op <= OL_LANE_REQUIRE) || op == OL_LANE_BRANCH;
}

static inline bool ol_lane_has_area(OlLaneOp op)
{
    return op >= OL_LANE_LOAD && op <= OL_LANE_SERVICE;
}

static inline bool ol_lane_stores(OlLaneOp op)
{
    return op == OL_LANE_STORE || op == OL_LANE_STORE_BYTE;
}

/* Whether immediate is a plain number: not unused, an offset or a function. */
static inline bool ol_lane_has_number(OlLaneOp op)
{
    return op == OL_LANE_SLICE || op == OL_LANE_FUEL || op == OL_LANE_PROBE ||
           op == OL_LANE_DECLINE || ol_lane_ops[op].effect == OL_LANE_HALTS;
}

static inline bool ol_lane_is_row(OlLaneOp op)
{
    return op >= OL_LANE_ADD_ROW && op <= OL_LANE_SHR_ROW && op != OL_LANE_CARRY_WORD;
}

static inline bool ol_lane_is_carry_row(OlLaneOp op)
{
    return op == OL_LANE_ADD_ROW || op == OL_LANE_SUB_ROW;
}

/* As its last operand. */
static inline bool ol_lane_takes_carry(OlLaneOp op)
{
    return ol_lane_is_carry_row(op) || op == OL_LANE_CARRY_WORD;
}

/* Whether a and b may change places when they are equally long. */
bool ol_lane_commutes(OlLaneOp op);
uint64_t ol_lane_area_bytes(const OlLaneProgram *program, const OlLaneFunction *function,
                            OlLaneArea area);

/* The analysed graph of a function's blocks. */
OlGraph *ol_lane_graph(OlArena *arena, const OlLaneFunction *function);
/* Removes the blocks that cannot be reached, and puts the rest in reverse postorder. */
void ol_lane_order_blocks(OlArena *arena, OlLaneFunction *function);

#endif

/* The arithmetic of lane operations, at any word width. */
#include "lanes/meaning.h"

#include <math.h>
#include <string.h>

typedef unsigned __int128 Double;

static int64_t as_signed(uint64_t word, unsigned bits)
{
    return (int64_t)(word << (64 - bits)) >> (64 - bits);
}

static double as_float(uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static uint64_t float_bits(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static bool holds_unnegated(OlLaneCondition condition, unsigned bits, uint64_t a, uint64_t b)
{
    switch (condition) {
    case OL_TEST_EQ:
        return a == b;
    case OL_TEST_LT:
        return as_signed(a, bits) < as_signed(b, bits);
    case OL_TEST_GT:
        return as_signed(a, bits) > as_signed(b, bits);
    case OL_TEST_ULT:
        return a < b;
    case OL_TEST_UGT:
        return a > b;
    case OL_TEST_FEQ:
        return as_float(a) == as_float(b);
    case OL_TEST_FLT:
        return as_float(a) < as_float(b);
    default:
        return as_float(a) <= as_float(b);
    }
}

bool ol_lane_holds(OlLaneCondition condition, unsigned bits, uint64_t a, uint64_t b)
{
    return holds_unnegated(condition & ~1U, bits, a, b) ^ (condition & 1);
}

static uint64_t divide(OlLaneOp op, unsigned bits, uint64_t a, uint64_t b)
{
    if (b == 0)
        return ol_lane_junk(a);
    if (op == OL_LANE_DIV || op == OL_LANE_REM)
        return op == OL_LANE_DIV ? a / b : a % b;
    int64_t dividend = as_signed(a, bits), divisor = as_signed(b, bits);
    if (divisor == -1 && a == UINT64_C(1) << (bits - 1))
        return ol_lane_junk(a);
    return op == OL_LANE_DIV_SIGNED ? dividend / divisor : dividend % divisor;
}

/* One word of a result, before it is cut to size. */
static uint64_t compute_word(OlLaneOp op, unsigned bits, uint64_t a, uint64_t b)
{
    switch (op) {
    case OL_LANE_ADD:
        return a + b;
    case OL_LANE_SUB:
        return a - b;
    case OL_LANE_MUL:
        return a * b;
    case OL_LANE_MUL_HIGH:
        return (Double)a * b >> bits;
    case OL_LANE_MUL_HIGH_SIGNED:
        return (__int128)as_signed(a, bits) * as_signed(b, bits) >> bits;
    case OL_LANE_AND:
        return a & b;
    case OL_LANE_AND_NOT:
        return a & ~b;
    case OL_LANE_OR:
        return a | b;
    case OL_LANE_XOR:
        return a ^ b;
    case OL_LANE_SHL:
        return b < bits ? a << b : ol_lane_junk(a + b);
    case OL_LANE_SHR:
        return b < bits ? a >> b : ol_lane_junk(a + b);
    case OL_LANE_SHR_SIGNED:
        return b < bits ? (uint64_t)(as_signed(a, bits) >> b) : ol_lane_junk(a + b);
    case OL_LANE_LEADING_ZEROS:
        return a ? __builtin_clzll(a) - (64 - bits) : bits;
    case OL_LANE_TRAILING_ZEROS:
        return a ? (unsigned)__builtin_ctzll(a) : bits;
    case OL_LANE_POPCOUNT:
        return __builtin_popcountll(a);
    default:
        return divide(op, bits, a, b);
    }
}

static uint64_t compute_float(OlLaneOp op, uint64_t a, uint64_t b)
{
    double x = as_float(a), y = as_float(b);
    switch (op) {
    case OL_LANE_FADD:
        return float_bits(x + y);
    case OL_LANE_FSUB:
        return float_bits(x - y);
    case OL_LANE_FMUL:
        return float_bits(x * y);
    case OL_LANE_FDIV:
        return float_bits(x / y);
    case OL_LANE_FNEG:
        return float_bits(-x);
    case OL_LANE_FABS:
        return float_bits(fabs(x));
    case OL_LANE_FSQRT:
        return float_bits(sqrt(x));
    case OL_LANE_FFLOOR:
        return float_bits(floor(x));
    case OL_LANE_TO_FLOAT:
        return float_bits((double)(int64_t)a);
    default:
        return x >= -0x1p63 && x < 0x1p63 ? (uint64_t)(int64_t)x : ol_lane_junk(a);
    }
}

static bool compute_checked(OlLaneOp op, unsigned bits, uint64_t a, uint64_t b, uint64_t *result)
{
    __int128 x = as_signed(a, bits), y = as_signed(b, bits);
    __int128 exact = op == OL_LANE_ADD_CHECKED ? x + y : op == OL_LANE_SUB_CHECKED ? x - y : x * y;
    *result = (uint64_t)exact & ol_lane_mask(bits);
    return as_signed(*result, bits) == exact;
}

/* Word i of an operand that may be a scalar beside a vector. */
static uint64_t word_of(OlLaneDatum datum, uint32_t i)
{
    return datum.words[datum.type.length == 1 ? 0 : i];
}

/* One word of a row: the result's word below, and above it what passes to the next word. */
static Double row_step(OlLaneOp op, unsigned bits, const OlLaneDatum *in, uint32_t i, uint64_t c)
{
    uint64_t mask = ol_lane_mask(bits), a = in[0].words[i], b = word_of(in[1], i);
    unsigned shift = b & (bits - 1);
    switch (op) {
    case OL_LANE_ADD_ROW:
        return (Double)a + b + c;
    case OL_LANE_SUB_ROW:
        return (Double)a + (~b & mask) + c;
    case OL_LANE_MUL_ROW:
        return (Double)a * b + c;
    case OL_LANE_MUL_ADD_ROW:
        return (Double)a * b + c + in[3].words[i];
    case OL_LANE_MUL_SUB_ROW: /* ~(~d + x) is d - x, and it borrows what the sum carries */
        return ((Double)a * b + c + (~in[3].words[i] & mask)) ^ mask;
    case OL_LANE_MUL_SIGNED_ROW:
        return (__int128)a * as_signed(b, bits) + as_signed(c, bits);
    case OL_LANE_DIV_ROW: {
        if (c >= b)
            return (Double)mask << bits | (ol_lane_junk(a + c) & mask);
        Double dividend = (Double)c << bits | a;
        return (dividend % b) << bits | dividend / b;
    }
    case OL_LANE_SHL_ROW:
        return (Double)a << shift | (c & ((UINT64_C(1) << shift) - 1));
    default:
        return (((Double)a << (bits - shift)) & mask) << bits | a >> shift | (c & ~(mask >> shift));
    }
}

static void compute_row(OlLaneOp op, unsigned bits, const OlLaneDatum *in, const OlLaneDatum *out)
{
    bool downwards = op == OL_LANE_DIV_ROW || op == OL_LANE_SHR_ROW;
    uint32_t length = out[0].type.length;
    uint64_t passed = in[2].words[0];
    for (uint32_t step = 0; step < length; step++) {
        uint32_t i = downwards ? length - 1 - step : step;
        Double both = row_step(op, bits, in, i, passed);
        out[0].words[i] = (uint64_t)both & ol_lane_mask(bits);
        passed = (uint64_t)(both >> bits) & ol_lane_mask(bits);
    }
    out[1].words[0] = passed;
}

/* The operations that only move bits about. */
static void rearrange(const OlLaneInstruction *instruction, unsigned bits, const OlLaneDatum *in,
                      OlLaneDatum out)
{
    size_t bytes = out.type.length * sizeof *out.words;
    switch (instruction->op) {
    case OL_LANE_CONST:
        memcpy(out.words, instruction->data, bytes);
        break;
    case OL_LANE_SLICE:
        memcpy(out.words, in[0].words + instruction->immediate, bytes);
        break;
    case OL_LANE_CONCAT:
        for (uint32_t i = 0; i < instruction->operand_count; out.words += in[i++].type.length)
            memcpy(out.words, in[i].words, in[i].type.length * sizeof *out.words);
        break;
    case OL_LANE_TO_INDEX:
    case OL_LANE_REDUCE_OR:
        out.words[0] = 0;
        for (uint32_t i = 0; i < in[0].type.length; i++)
            out.words[0] |= in[0].words[i] << (instruction->op == OL_LANE_TO_INDEX ? i * bits : 0);
        break;
    case OL_LANE_FROM_INDEX:
        for (uint32_t i = 0; i < out.type.length; i++)
            out.words[i] = in[0].words[0] >> (i * bits) & ol_lane_mask(bits);
        break;
    default: /* SPLAT and CARRY_WORD */
        for (uint32_t i = 0; i < out.type.length; i++)
            out.words[i] = in[0].words[0];
    }
}

static bool compute_test(const OlLaneInstruction *instruction, unsigned bits, const OlLaneDatum *in,
                         const OlLaneDatum *out)
{
    bool holds = ol_lane_holds(instruction->condition, bits, in[0].words[0], in[1].words[0]);
    if (instruction->op == OL_LANE_REQUIRE)
        return holds;
    if (instruction->op == OL_LANE_TEST)
        out->words[0] = holds;
    else
        memcpy(out->words, in[holds ? 2 : 3].words, out->type.length * sizeof *out->words);
    return true;
}

bool ol_lane_compute(const OlLaneInstruction *instruction, unsigned word_bits,
                     const OlLaneDatum *operands, const OlLaneDatum *results)
{
    OlLaneOp op = instruction->op;
    if (op < OL_LANE_ADD || op == OL_LANE_REDUCE_OR || op == OL_LANE_CARRY_WORD) {
        rearrange(instruction, word_bits, operands, results[0]);
        return true;
    }
    OlLaneDatum a = operands[0], b = operands[instruction->operand_count > 1];
    unsigned bits = ol_lane_bits(a.type, word_bits);
    if (ol_lane_has_test(op))
        return compute_test(instruction, bits, operands, results);
    if (ol_lane_ops[op].effect == OL_LANE_HALTS)
        return compute_checked(op, bits, a.words[0], b.words[0], results->words);
    if (ol_lane_is_row(op)) {
        compute_row(op, bits, operands, results);
    } else if (op >= OL_LANE_FADD) {
        results->words[0] = compute_float(op, a.words[0], b.words[0]);
    } else {
        for (uint32_t i = 0; i < a.type.length; i++)
            results->words[i] =
                compute_word(op, bits, a.words[i], word_of(b, i)) & ol_lane_mask(bits);
    }
    return true;
}

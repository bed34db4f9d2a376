/* Rows of multiplications by one word, alone or fused with the addition after them.
 *
 * LLVM cannot keep two carry chains going at once, and is slow to compile 128-bit arithmetic. So
 * with ADX a row becomes inline assembly: mulx leaves the flags alone, adcx adds the low halves on
 * the carry flag and adox the high halves on the overflow flag. Flags cannot pass between two such
 * blocks, but a carry word can, so a long row is cut into pieces that fit the host's registers.
 * adox cannot subtract, so a row that is subtracted is a plain one and then a chain of sbb. */
#include "native/llvm/lifter.h"

#include <stdarg.h>

enum {
    SHORTEST_ROW = 3, /* LLVM does better with less, as it can drop the halves that nothing reads */
    SHORTEST_STORED = 4,
    LONGEST_PIECE = 9,
    LONGEST_IN_REGISTERS = 5,
    IDIOM_LENGTH = 3,  /* instructions */
    ROW_DISTANCE = 12, /* instructions from one row of a product to the next, at most */
};

/* d + a * b + c, where d may be absent. The low words replace d, and the top word c. */
typedef struct {
    int length;
    OlIr a[OL_SV_MAX_VL], b, c, d[OL_SV_MAX_VL];
    bool accumulates;
    bool in_memory; /* a holds constants or pointers */
} Row;

typedef struct {
    char text[128 * LONGEST_PIECE];
    size_t length;
} Text;

/* A block of assembly. Its results are the piece's words, the carry word and a temporary. */
typedef struct {
    Text code, constraints;
    OlIr inputs[2 * LONGEST_PIECE + 2];
    int results, input_count;
} Piece;

static OL_PRINTF(2) void append(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text->length +=
        vsnprintf(text->text + text->length, sizeof text->text - text->length, format, arguments);
    va_end(arguments);
}

/* Gives the operand's number. */
static int add_input(Piece *piece, OlIr value, const char *constraint)
{
    append(&piece->constraints, "%s,", constraint);
    piece->inputs[piece->input_count] = value;
    return piece->results + piece->input_count++;
}

static void tie_input(Piece *piece, OlIr value, int result)
{
    append(&piece->constraints, "%d,", result);
    piece->inputs[piece->input_count++] = value;
}

/* A constant is read from LLVM's pool, which saves a register. */
static int add_factor(Piece *piece, OlIr value)
{
    if (ol_ir_is_pointer(value))
        return add_input(piece, value, "*m");
    return add_input(piece, value, LLVMIsAConstantInt(value) ? "m" : "r");
}

static void write_fused(Piece *piece, const OlIr *a, const OlIr *d, int length, bool has_carry)
{
    int carry = length, low = length + 1;
    append(&piece->code, "xor ${%d:k}, ${%d:k}\n", low, low);
    for (int index = 0; index < length; index++) {
        tie_input(piece, d[index], index);
        if (index > 0 || has_carry)
            append(&piece->code, "adox $%d, $%d\n", carry, index);
        append(&piece->code, "mulxq $%d, $%d, $%d\nadcx $%d, $%d\n", add_factor(piece, a[index]),
               low, carry, low, index);
    }
    append(&piece->code, "mov $$0, ${%d:k}\nadox $%d, $%d\nadc $$0, $%d", low, low, carry, carry);
}

/* High halves take turns in the last two results, so as to end in the first of them. */
static void write_plain(Piece *piece, const OlIr *a, int length, bool has_carry)
{
    for (int index = 0; index < length; index++) {
        int high = length + (length - 1 - index) % 2, previous = 2 * length + 1 - high;
        append(&piece->code, "mulxq $%d, $%d, $%d\n", add_factor(piece, a[index]), index, high);
        if (index >= !has_carry)
            append(&piece->code, "%s $%d, $%d\n", index == !has_carry ? "add" : "adc", previous,
                   index);
    }
    append(&piece->code, "adc $$0, $%d", length);
}

static void multiply_piece(OlLifter *lifter, Row *row, int first, int length)
{
    Piece piece = {.results = length + 2};
    for (int index = 0; index < piece.results; index++)
        append(&piece.constraints, "=&r,");
    add_input(&piece, row->b, "{dx}");
    bool has_carry = !LLVMIsNull(row->c);
    if (has_carry)
        tie_input(&piece, row->c, row->accumulates ? length : length + length % 2);
    if (row->accumulates)
        write_fused(&piece, row->a + first, row->d + first, length, has_carry);
    else
        write_plain(&piece, row->a + first, length, has_carry);
    append(&piece.constraints, "~{flags}");
    OlIr results =
        ol_ir_assembly(lifter, piece.code.text, piece.constraints.text,
                       ol_ir_words(lifter, piece.results), piece.inputs, piece.input_count);
    for (int index = 0; index < length; index++)
        row->d[first + index] = ol_ir_part(lifter, results, index);
    row->c = ol_ir_part(lifter, results, length);
}

/* (2^64 - 1)^2 + 2 * (2^64 - 1) still fits 128 bits. */
static void multiply_portably(OlLifter *lifter, Row *row)
{
    OlIr b = ol_ir_resize(lifter, row->b, lifter->wide);
    for (int index = 0; index < row->length; index++) {
        OlIr sum =
            ol_ir_binary(lifter, LLVMMul, ol_ir_resize(lifter, row->a[index], lifter->wide), b);
        if (row->accumulates)
            sum = ol_ir_binary(lifter, LLVMAdd, sum,
                               ol_ir_resize(lifter, row->d[index], lifter->wide));
        sum = ol_ir_binary(lifter, LLVMAdd, sum, ol_ir_resize(lifter, row->c, lifter->wide));
        row->d[index] = ol_ir_resize(lifter, sum, lifter->word);
        row->c = ol_ir_resize(lifter, ol_ir_immediate(lifter, LLVMLShr, sum, 64), lifter->word);
    }
}

static void multiply_in_pieces(OlLifter *lifter, Row *row)
{
    int first = 0, longest = row->in_memory ? LONGEST_PIECE : LONGEST_IN_REGISTERS;
    for (int pieces = (row->length - 1) / longest + 1; pieces > 0; pieces--) {
        int length = (row->length - first) / pieces;
        multiply_piece(lifter, row, first, length);
        first += length;
    }
}

static bool overlap(int first, int count, int other, int other_count)
{
    return first < other + other_count && other < first + count;
}

/* Whether the instruction is op, unadorned, on length elements of its first vectors operands. */
static bool is_plain(const OlPlaced *placed, OlSvOp op, int length, int vectors)
{
    const OlSvInsn *insn = &placed->insn;
    return insn->op == op && !insn->rc && !insn->oe && !insn->mode.reduce &&
           ol_has_static_shape(placed) && ol_element_count(placed) == length &&
           (length == 1 ? insn->vectors >> vectors == 0 : insn->vectors == (1 << vectors) - 1);
}

/* Whether the mul_add_row idiom (docs/svp64-abi.md) starts here. */
static bool starts_idiom(OlLifter *lifter, const OlPlaced *code, uint32_t left, int length)
{
    if (left < IDIOM_LENGTH || !is_plain(&code[1], OL_SV_ADDE, length, 3) ||
        !is_plain(&code[2], OL_SV_ADDZE, 1, 0))
        return false;
    const int32_t *sum = code[1].insn.operands, *top = code[2].insn.operands;
    int t = code->insn.operands[0], c = code->insn.operands[3], d = sum[0];
    return sum[1] == t && sum[2] == d && top[0] == c && top[1] == c &&
           !overlap(d, length, t, length) && !overlap(d, length, c, 1) &&
           ol_ir_equals(ol_variable_get(lifter, OL_VAR_CA), 0);
}

static bool next_row_shares_factors(const OlPlaced *code, uint32_t left)
{
    for (uint32_t index = 1; index < OL_MIN(left, ROW_DISTANCE); index++)
        if (code[index].insn.op == OL_SV_MADDEDU)
            return code[index].insn.operands[1] == code->insn.operands[1];
    return false;
}

/* The rows of one product share a. Read from memory, it leaves the registers to the sums. */
static void place_factors(OlLifter *lifter, Row *row, bool needed_again)
{
    bool constant = true, stored = true;
    for (int index = 0; index < row->length; index++) {
        constant &= LLVMIsAConstantInt(row->a[index]) != NULL;
        stored &= lifter->stored[index] == row->a[index];
    }
    row->in_memory = constant;
    if (constant || lifter->state || !lifter->has_adx || row->length < SHORTEST_STORED ||
        !(stored || needed_again))
        return;
    row->in_memory = true;
    for (int index = 0; index < row->length; index++) {
        if (!stored)
            LLVMBuildStore(lifter->builder, row->a[index], lifter->factors[index]);
        lifter->stored[index] = row->a[index];
        row->a[index] = lifter->factors[index];
    }
}

static void multiply_into(OlLifter *lifter, Row row, int first, int c)
{
    for (int index = 0; index < row.length && row.accumulates; index++)
        row.d[index] = ol_variable_get(lifter, first + index);
    if (lifter->has_adx && row.length >= SHORTEST_ROW)
        multiply_in_pieces(lifter, &row);
    else
        multiply_portably(lifter, &row);
    for (int index = 0; index < row.length; index++)
        ol_variable_set(lifter, first + index, row.d[index]);
    ol_variable_set(lifter, c, row.c);
}

uint32_t ol_lift_row(OlLifter *lifter, const OlPlaced *code, uint32_t left)
{
    const int32_t *operands = code->insn.operands;
    int t = operands[0], a = operands[1], b = operands[2], c = operands[3];
    int length = ol_element_count(code);
    /* No element may read what an earlier one wrote, but for the carry. */
    if (length == 0 || !is_plain(code, OL_SV_MADDEDU, length, 2) || overlap(t, length, c, 1) ||
        overlap(t, length - 1, b, 1) || (a < t && t < a + length) ||
        overlap(a + 1, length - 1, c, 1) || (length > 1 && b == c))
        return 0;
    Row row = {.length = length, .b = ol_operand(lifter, 2), .c = ol_operand(lifter, 3)};
    for (int index = 0; index < length; index++)
        row.a[index] = ol_variable_get(lifter, a + index);
    place_factors(lifter, &row, next_row_shares_factors(code, left));
    /* Should anything read t after the idiom, it is there; otherwise it is swept away. */
    multiply_into(lifter, row, t, c);
    if (!starts_idiom(lifter, code, left, length))
        return 1;
    row.accumulates = true;
    multiply_into(lifter, row, code[1].insn.operands[0], c);
    return IDIOM_LENGTH;
}

/* Instruction selection: lane IR to machine IR.
 *
 * Each lane value becomes a list of words. Operations that only rearrange words make new lists and
 * no steps, and equal constants are one word. CA is allocated here, because nothing that is added
 * later touches it: a carry stays in CA until another step needs that, and is saved to a register
 * only if it still has readers then. A comparison that CR0 already holds is not repeated. */
#include "backend_svp64/machine.h"

#include <string.h>

typedef struct {
    const OlWord *words;
    uint32_t readers; /* of a carry: those that are still to be selected */
} Value;

typedef struct {
    OlSvOp op;
    OlWord a, b;
    bool or_equal; /* EQ has LT merged into it */
} Comparison;

typedef struct {
    OlArena *arena;
    const OlLaneProgram *program;
    const OlLaneFunction *function;
    OlMachine *machine;
    uint32_t block;
    Value *values;
    const OlWord **constants; /* an open hash table */
    uint32_t constant_mask;
    OlWord carry;         /* what CA holds, or OL_NONE */
    const Value *unsaved; /* the carry that is in CA alone, or NULL */
    Comparison compared;  /* what CR0 holds; a is OL_NONE if nothing of use */
} Selector;

/* Words and operands */

static OlWord new_words(Selector *s, uint32_t count, bool floating)
{
    OlWord first = s->machine->words.count;
    OlWordInfo info = {.block = s->block, .first = first, .count = count, .floating = floating};
    for (uint32_t i = 0; i < count; i++)
        OL_PUSH(s->arena, s->machine->words, info);
    return first;
}

static const OlWord *list_words(Selector *s, OlWord first, uint32_t count)
{
    OlWord *words = OL_NEW(s->arena, OlWord, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = first + i;
    return words;
}

static const OlWord *constant(Selector *s, uint64_t bits, bool floating)
{
    uint32_t at = (bits ^ bits >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32 & s->constant_mask;
    for (; s->constants[at]; at = (at + 1) & s->constant_mask) {
        const OlWordInfo *info = &s->machine->words.items[*s->constants[at]];
        if (info->bits == bits && info->floating == floating)
            return s->constants[at];
    }
    OlWord word = new_words(s, 1, floating);
    s->machine->words.items[word].constant = true;
    s->machine->words.items[word].bits = bits;
    return s->constants[at] = list_words(s, word, 1);
}

static OlMachineOperand number(int32_t value)
{
    return (OlMachineOperand){.writes = OL_NONE, .value = value};
}

static OlMachineOperand reading(const OlWord *words, uint32_t count)
{
    return (OlMachineOperand){.reads = words, .writes = OL_NONE, .count = count};
}

static OlMachineOperand in_register(Selector *s, uint64_t bits)
{
    return reading(constant(s, bits, false), 1);
}

static OlMachineOperand temporary(Selector *s, uint32_t count, bool floating)
{
    return (OlMachineOperand){.writes = new_words(s, count, floating), .count = count};
}

static OlMachineOperand read_back(Selector *s, OlMachineOperand written)
{
    return reading(list_words(s, written.writes, written.count), written.count);
}

static OlMachineOperand output(Selector *s, OlLane value)
{
    OlLaneType type = s->function->values.items[value];
    OlMachineOperand operand = temporary(s, type.length, type.kind == OL_LANE_FLOAT);
    s->values[value].words = list_words(s, operand.writes, type.length);
    return operand;
}

static OlMachineOperand input(const Selector *s, OlLane value)
{
    return reading(s->values[value].words, s->function->values.items[value].length);
}

static OlMachineOperand tied(OlMachineOperand read, OlMachineOperand written)
{
    read.writes = written.writes;
    return read;
}

/* For an operand that may be a scalar beside vectors: copies of one word need only one. */
static OlMachineOperand broadcast(const Selector *s, OlLane value)
{
    OlMachineOperand operand = input(s, value);
    for (uint32_t i = 1; i < operand.count; i++)
        if (operand.reads[i] != operand.reads[0])
            return operand;
    return reading(operand.reads, 1);
}

static bool is_known(const Selector *s, OlMachineOperand operand, uint64_t *bits)
{
    const OlWordInfo *info = &s->machine->words.items[operand.reads[0]];
    *bits = info->bits;
    return operand.count == 1 && info->constant;
}

static bool fits_signed(uint64_t bits)
{
    return (int64_t)bits == (int16_t)bits;
}

/* The words of all an instruction's operands. */
static OlMachineOperand all_inputs(Selector *s, const OlLaneInstruction *in)
{
    uint32_t count = 0;
    for (uint32_t k = 0; k < in->operand_count; k++)
        count += input(s, in->operands[k]).count;
    OlWord *words = OL_NEW(s->arena, OlWord, count), *next = words;
    for (uint32_t k = 0; k < in->operand_count; k++) {
        OlMachineOperand part = input(s, in->operands[k]);
        next = mempcpy(next, part.reads, part.count * sizeof *words);
    }
    return reading(words, count);
}

/* Steps. A pointer to one is good until the next is added. */

static OlMachineStep *add_step(Selector *s, OlMachineStepKind kind,
                               const OlMachineOperand *operands, size_t count)
{
    OlMachineBlock *block = &s->machine->blocks[s->block];
    OL_PUSH(s->arena, block->steps,
            (OlMachineStep){.operands = OL_COPY(s->arena, operands, count),
                            .operand_count = count,
                            .kind = kind,
                            .length = 1,
                            .carry_in = OL_NONE,
                            .carry_out = OL_NONE});
    return ol_last_step(block);
}

static void release_carry(Selector *s);

static OlMachineStep *add_op(Selector *s, OlSvOp op, const OlMachineOperand *operands, size_t count)
{
    uint32_t flags = ol_sv_table[op].flags;
    OlWord carry_in = op != OL_SV_MCRXRX && (flags & OL_SV_CA_IN) ? s->carry : OL_NONE;
    if (flags & OL_SV_CA_OUT)
        release_carry(s);
    OlMachineStep *step = add_step(s, OL_MACHINE_PLAIN, operands, count);
    step->op = op;
    step->carry_in = carry_in;
    for (size_t k = 0; k < count; k++)
        step->length = OL_MAX(step->length, operands[k].count);
    return step;
}

#define EMIT(s, op, ...)                             \
    add_op(s, op, (OlMachineOperand[]){__VA_ARGS__}, \
           sizeof((OlMachineOperand[]){__VA_ARGS__}) / sizeof(OlMachineOperand))

/* Carries */

/* Puts the carry that only CA holds in a register, which clears CA. */
static void save_carry(Selector *s)
{
    s->unsaved = NULL;
    OlMachineOperand saved = {.writes = s->carry, .count = 1};
    EMIT(s, OL_SV_ADDZE, saved, in_register(s, 0));
}

static void release_carry(Selector *s)
{
    if (s->unsaved && s->unsaved->readers)
        save_carry(s);
    s->unsaved = NULL;
    s->carry = OL_NONE;
}

/* Gets a carry into CA, for a step that will overwrite it there. */
static void load_carry(Selector *s, const OlWord *carry)
{
    if (s->unsaved && s->unsaved->readers)
        save_carry(s);
    if (s->carry == *carry)
        return;
    OlMachineOperand scratch = number(OL_REG_SCRATCH), any = number(OL_REG_CONSTANTS);
    uint64_t set;
    OlMachineStep *step = !is_known(s, reading(carry, 1), &set)
                              ? EMIT(s, OL_SV_ADDIC, scratch, reading(carry, 1), number(-1))
                          : set ? EMIT(s, OL_SV_SUBFC, scratch, any, any)
                                : EMIT(s, OL_SV_ADDIC, scratch, any, number(0));
    step->carry_out = s->carry = *carry;
}

static void select_carry_word(Selector *s, const OlLaneInstruction *in)
{
    Value *carry = &s->values[in->operands[0]];
    carry->readers--;
    if (s->unsaved == carry)
        save_carry(s);
    s->values[in->result].words = carry->words;
}

/* Rows */

static void select_add_row(Selector *s, const OlLaneInstruction *in)
{
    bool adds = in->op == OL_LANE_ADD_ROW;
    OlMachineOperand sum = output(s, in->result);
    OlMachineOperand a = input(s, in->operands[0]), b = broadcast(s, in->operands[1]);
    Value *carry = &s->values[in->operands[2]];
    carry->readers--;
    OlSvOp op = adds ? OL_SV_ADDC : OL_SV_SUBFC;
    if (sum.count > 1 || *carry->words != *constant(s, !adds, false)) {
        load_carry(s, carry->words);
        op = adds ? OL_SV_ADDE : OL_SV_SUBFE;
    }
    OlMachineStep *step = adds ? EMIT(s, op, sum, a, b) : EMIT(s, op, sum, b, a);
    step->carry_out = s->carry = output(s, in->result + 1).writes;
    s->unsaved = &s->values[in->result + 1];
}

static void select_chained_row(Selector *s, const OlLaneInstruction *in, OlSvOp op)
{
    OlMachineOperand row = output(s, in->result);
    OlMachineOperand chain = tied(input(s, in->operands[2]), output(s, in->result + 1));
    OlMachineStep *step =
        EMIT(s, op, row, input(s, in->operands[0]), input(s, in->operands[1]), chain);
    step->reverse = row.count > 1 && (op == OL_SV_DIVMOD2DU || op == OL_SV_DSRD);
}

static void select_product_row(Selector *s, const OlLaneInstruction *in)
{
    bool adds = in->op == OL_LANE_MUL_ADD_ROW;
    const OlWord *carry = constant(s, !adds, false);
    load_carry(s, carry);
    OlMachineOperand row = tied(input(s, in->operands[3]), output(s, in->result));
    OlMachineOperand chain = tied(input(s, in->operands[2]), output(s, in->result + 1));
    OlMachineOperand product = temporary(s, row.count, false);
    OlMachineStep *step = EMIT(s, OL_SV_MADDEDU, product, input(s, in->operands[0]),
                               input(s, in->operands[1]), chain, row);
    step->kind = adds ? OL_MACHINE_MUL_ADD : OL_MACHINE_MUL_SUB;
    step->carry_in = *carry;
    /* d + a * b + c fits its n + 1 words, so nothing is carried out of the top one. */
    step->carry_out = s->carry = adds ? *carry : OL_NONE;
    s->unsaved = NULL;
}

/* Arithmetic */

static const OlSvOp direct_ops[OL_LANE_OP_COUNT] = {
    [OL_LANE_ADD] = OL_SV_ADD,
    [OL_LANE_SUB] = OL_SV_SUBF,
    [OL_LANE_MUL] = OL_SV_MULLD,
    [OL_LANE_MUL_HIGH] = OL_SV_MULHDU,
    [OL_LANE_MUL_HIGH_SIGNED] = OL_SV_MULHD,
    [OL_LANE_DIV] = OL_SV_DIVDU,
    [OL_LANE_REM] = OL_SV_MODUD,
    [OL_LANE_DIV_SIGNED] = OL_SV_DIVD,
    [OL_LANE_REM_SIGNED] = OL_SV_MODSD,
    [OL_LANE_AND] = OL_SV_AND,
    [OL_LANE_AND_NOT] = OL_SV_ANDC,
    [OL_LANE_OR] = OL_SV_OR,
    [OL_LANE_XOR] = OL_SV_XOR,
    [OL_LANE_SHL] = OL_SV_SLD,
    [OL_LANE_SHR] = OL_SV_SRD,
    [OL_LANE_SHR_SIGNED] = OL_SV_SRAD,
    [OL_LANE_LEADING_ZEROS] = OL_SV_CNTLZD,
    [OL_LANE_TRAILING_ZEROS] = OL_SV_CNTTZD,
    [OL_LANE_POPCOUNT] = OL_SV_POPCNTD,
    [OL_LANE_ADD_CHECKED] = OL_SV_ADD,
    [OL_LANE_SUB_CHECKED] = OL_SV_SUBF,
    [OL_LANE_MUL_CHECKED] = OL_SV_MULLD,
    [OL_LANE_MUL_ROW] = OL_SV_MADDEDU,
    [OL_LANE_DIV_ROW] = OL_SV_DIVMOD2DU,
    [OL_LANE_SHL_ROW] = OL_SV_DSLD,
    [OL_LANE_SHR_ROW] = OL_SV_DSRD,
    [OL_LANE_FADD] = OL_SV_FADD,
    [OL_LANE_FSUB] = OL_SV_FSUB,
    [OL_LANE_FMUL] = OL_SV_FMUL,
    [OL_LANE_FDIV] = OL_SV_FDIV,
    [OL_LANE_FNEG] = OL_SV_FNEG,
    [OL_LANE_FABS] = OL_SV_FABS,
    [OL_LANE_FSQRT] = OL_SV_FSQRT,
    [OL_LANE_FFLOOR] = OL_SV_FRIM,
};

/* Gives NULL if no instruction takes this constant as an immediate. */
static OlMachineStep *with_immediate(Selector *s, OlSvOp op, OlMachineOperand result,
                                     OlMachineOperand a, uint64_t b)
{
    int shift = b & 63;
    if (op == OL_SV_ADD && fits_signed(b))
        return EMIT(s, OL_SV_ADDI, result, a, number((int16_t)b));
    if (op == OL_SV_SUBF && fits_signed(-b))
        return EMIT(s, OL_SV_ADDI, result, a, number((int16_t)-b));
    if (op == OL_SV_OR && b <= UINT16_MAX)
        return EMIT(s, OL_SV_ORI, result, a, number((uint16_t)b));
    if (op == OL_SV_XOR && b == UINT64_MAX)
        return EMIT(s, OL_SV_NOR, result, a, a);
    if (op == OL_SV_AND && b && !(b & (b + 1)))
        return EMIT(s, OL_SV_RLDICL, result, a, number(0), number(__builtin_clzll(b)));
    if (op == OL_SV_AND && b && !(~b & -b))
        return EMIT(s, OL_SV_RLDICR, result, a, number(0), number(63 - __builtin_ctzll(b)));
    if (op == OL_SV_SLD)
        return EMIT(s, OL_SV_RLDICR, result, a, number(shift), number(63 - shift));
    if (op == OL_SV_SRD)
        return EMIT(s, OL_SV_RLDICL, result, a, number(-shift & 63), number(shift));
    if (op == OL_SV_SRAD)
        return EMIT(s, OL_SV_SRADI, result, a, number(shift));
    return NULL;
}

static OlMachineStep *with_registers(Selector *s, OlSvOp op, OlMachineOperand result,
                                     OlMachineOperand a, OlMachineOperand b)
{
    return op == OL_SV_SUBF ? EMIT(s, op, result, b, a) : EMIT(s, op, result, a, b);
}

static void select_arithmetic(Selector *s, const OlLaneInstruction *in, OlSvOp op)
{
    OlMachineOperand result = output(s, in->result), a = broadcast(s, in->operands[0]);
    if (in->operand_count == 1) {
        EMIT(s, op, result, a);
        return;
    }
    OlMachineOperand b = broadcast(s, in->operands[1]);
    uint64_t bits;
    if (op == OL_SV_SUBF && is_known(s, a, &bits) && bits == 0)
        EMIT(s, OL_SV_NEG, result, b);
    else if (!is_known(s, b, &bits) || !with_immediate(s, op, result, a, bits))
        with_registers(s, op, result, a, b);
}

static void add_guard(Selector *s, OlBitTest test, uint32_t code)
{
    OlMachineStep *step = add_step(s, OL_MACHINE_GUARD, NULL, 0);
    step->test = test;
    step->immediate = code;
}

static void select_checked(Selector *s, const OlLaneInstruction *in, OlSvOp op)
{
    OlMachineOperand a = input(s, in->operands[0]), b = input(s, in->operands[1]);
    with_registers(s, op, output(s, in->result), a, b)->oe = true;
    EMIT(s, OL_SV_MCRXRX, number(0));
    s->compared.a = OL_NONE;
    add_guard(s, (OlBitTest){OL_BIT_OV, true}, in->immediate);
}

static void select_reduction(Selector *s, const OlLaneInstruction *in)
{
    OlMachineOperand a = input(s, in->operands[0]), result = output(s, in->result);
    if (a.count <= 2)
        EMIT(s, OL_SV_OR, result, reading(a.reads, 1), reading(a.reads + a.count - 1, 1));
    else
        EMIT(s, OL_SV_OR, tied(in_register(s, 0), result), number(0), a)->reduce = true;
}

/* Floats */

static OlMachineOperand pass_through(Selector *s, OlSvOp op, OlMachineOperand from, bool floating)
{
    OlMachineOperand to = temporary(s, 1, floating);
    EMIT(s, op, to, from);
    return read_back(s, to);
}

static void select_conversion(Selector *s, const OlLaneInstruction *in, OlSvOp first, OlSvOp second)
{
    OlMachineOperand between = pass_through(s, first, input(s, in->operands[0]), true);
    EMIT(s, second, output(s, in->result), between);
}

/* Tests */

static void add_comparison(Selector *s, Comparison wanted, OlMachineOperand a, OlMachineOperand b)
{
    OlMachineOperand field = number(0), doubleword = number(1);
    uint64_t bits;
    bool known = is_known(s, b, &bits);
    if (wanted.op == OL_SV_FCMPU)
        EMIT(s, OL_SV_FCMPU, field, a, b);
    else if (wanted.op == OL_SV_CMP && known && fits_signed(bits))
        EMIT(s, OL_SV_CMPI, field, doubleword, a, number((int16_t)bits));
    else if (wanted.op == OL_SV_CMPL && known && bits <= UINT16_MAX)
        EMIT(s, OL_SV_CMPLI, field, doubleword, a, number((uint16_t)bits));
    else
        EMIT(s, wanted.op, field, doubleword, a, b);
    if (wanted.or_equal)
        EMIT(s, OL_SV_CROR, number(OL_BIT_EQ), number(OL_BIT_LT), number(OL_BIT_EQ));
}

static OlBitTest select_test(Selector *s, const OlLaneInstruction *in)
{
    /* A row for each pair of opposite tests. */
    static const struct {
        OlSvOp op;
        uint8_t bit;
    } tests[OL_TEST_COUNT / 2] = {
        [OL_TEST_EQ / 2] = {OL_SV_CMP, OL_BIT_EQ},    [OL_TEST_LT / 2] = {OL_SV_CMP, OL_BIT_LT},
        [OL_TEST_GT / 2] = {OL_SV_CMP, OL_BIT_GT},    [OL_TEST_ULT / 2] = {OL_SV_CMPL, OL_BIT_LT},
        [OL_TEST_UGT / 2] = {OL_SV_CMPL, OL_BIT_GT},  [OL_TEST_FEQ / 2] = {OL_SV_FCMPU, OL_BIT_EQ},
        [OL_TEST_FLT / 2] = {OL_SV_FCMPU, OL_BIT_LT}, [OL_TEST_FLE / 2] = {OL_SV_FCMPU, OL_BIT_EQ},
    };
    OlMachineOperand a = input(s, in->operands[0]), b = input(s, in->operands[1]);
    unsigned pair = in->condition / 2;
    Comparison wanted = {tests[pair].op, *a.reads, *b.reads, pair == OL_TEST_FLE / 2};
    Comparison held = s->compared;
    if (held.op != wanted.op || held.a != wanted.a || held.b != wanted.b ||
        held.or_equal != wanted.or_equal)
        add_comparison(s, wanted, a, b);
    s->compared = wanted;
    return (OlBitTest){tests[pair].bit, in->condition % 2 == 0};
}

static void add_choice(Selector *s, OlBitTest test, OlMachineOperand result, OlMachineOperand yes,
                       OlMachineOperand no)
{
    OlMachineOperand if_set = test.set ? yes : no, if_clear = test.set ? no : yes;
    uint64_t bits;
    if (is_known(s, if_set, &bits) && bits == 0)
        if_set = number(0); /* which isel reads as zero */
    EMIT(s, OL_SV_ISEL, result, if_set, if_clear, number(test.bit));
}

static void select_choice(Selector *s, const OlLaneInstruction *in)
{
    OlMachineOperand yes = broadcast(s, in->operands[2]), no = broadcast(s, in->operands[3]);
    OlBitTest test = select_test(s, in);
    if (s->function->values.items[in->result].kind != OL_LANE_FLOAT) {
        add_choice(s, test, output(s, in->result), yes, no);
        return;
    }
    yes = pass_through(s, OL_SV_MFVSRD, yes, false);
    no = pass_through(s, OL_SV_MFVSRD, no, false);
    OlMachineOperand chosen = temporary(s, 1, false);
    add_choice(s, test, chosen, yes, no);
    EMIT(s, OL_SV_MTVSRD, output(s, in->result), read_back(s, chosen));
}

/* Memory and calls */

static uint32_t frame_area_offset(const Selector *s)
{
    return s->machine->outgoing_slots * sizeof(uint64_t);
}

static OlMachineOperand add_to_base(Selector *s, OlMachineOperand base, OlMachineOperand bytes)
{
    OlMachineOperand sum = temporary(s, 1, false);
    EMIT(s, OL_SV_ADD, sum, bytes, base);
    return read_back(s, sum);
}

static void select_access(Selector *s, const OlLaneInstruction *in)
{
    static const int bases[] = {[OL_AREA_PORTS] = OL_REG_PORTS,
                                [OL_AREA_CONSTANTS] = OL_REG_CONSTANTS,
                                [OL_AREA_FRAME] = OL_REG_STACK};
    bool stores = in->op == OL_LANE_STORE;
    OlMachineOperand base = number(bases[in->area]);
    uint64_t offset = in->immediate, words;
    if (in->area == OL_AREA_FRAME)
        offset += frame_area_offset(s);
    if (in->operand_count > stores) {
        OlMachineOperand index = input(s, in->operands[stores]);
        if (is_known(s, index, &words)) {
            offset += words * sizeof(uint64_t);
        } else {
            OlMachineOperand bytes = temporary(s, 1, false);
            with_immediate(s, OL_SV_SLD, bytes, index, 3);
            base = add_to_base(s, base, read_back(s, bytes));
        }
    }
    if (offset > INT16_MAX || offset % 4) {
        base = add_to_base(s, base, in_register(s, offset));
        offset = 0;
    }
    OlLane value = stores ? in->operands[0] : in->result;
    bool floating = s->function->values.items[value].kind == OL_LANE_FLOAT;
    if (stores)
        EMIT(s, floating ? OL_SV_STFD : OL_SV_STD, input(s, value), number(offset), base);
    else
        EMIT(s, floating ? OL_SV_LFD : OL_SV_LD, output(s, value), number(offset), base);
}

/* Gives the values consecutive words, and an operand that writes them all. */
static OlMachineOperand all_outputs(Selector *s, const OlLane *values, uint32_t count)
{
    OlMachineOperand all = {.writes = s->machine->words.count};
    for (uint32_t i = 0; i < count; i++)
        all.count += output(s, values[i]).count;
    return all;
}

static void select_call(Selector *s, const OlLaneInstruction *in)
{
    release_carry(s);
    s->compared.a = OL_NONE;
    const OlLane *results = list_words(s, in->result, in->result_count);
    OlMachineOperand operands[] = {all_inputs(s, in), all_outputs(s, results, in->result_count)};
    add_step(s, OL_MACHINE_CALL, operands, OL_COUNT(operands))->immediate = in->immediate;
}

static void select_terminator(Selector *s, const OlLaneInstruction *in)
{
    release_carry(s);
    if (in->op == OL_LANE_BRANCH) {
        OlBitTest test = select_test(s, in);
        add_step(s, OL_MACHINE_BRANCH, NULL, 0)->test = test;
    } else if (in->op == OL_LANE_DECLINE) {
        add_step(s, OL_MACHINE_DECLINE, NULL, 0)->immediate = in->immediate;
    } else {
        OlMachineOperand words = all_inputs(s, in);
        add_step(s, in->op == OL_LANE_JUMP ? OL_MACHINE_JUMP : OL_MACHINE_RETURN, &words, 1);
    }
}

/* The words of a constant or a splat. */
static const OlWord *fill_words(Selector *s, const OlLaneInstruction *in)
{
    OlLaneType type = s->function->values.items[in->result];
    OlWord *words = OL_NEW(s->arena, OlWord, type.length);
    for (uint32_t i = 0; i < type.length; i++)
        words[i] = in->op == OL_LANE_CONST ? *constant(s, in->data[i], type.kind == OL_LANE_FLOAT)
                                           : *s->values[in->operands[0]].words;
    return words;
}

static void select_instruction(Selector *s, const OlLaneInstruction *in)
{
    switch (in->op) {
    case OL_LANE_CONST:
    case OL_LANE_SPLAT:
        s->values[in->result].words = fill_words(s, in);
        break;
    case OL_LANE_SLICE:
        s->values[in->result].words = s->values[in->operands[0]].words + in->immediate;
        break;
    case OL_LANE_CONCAT:
    case OL_LANE_TO_INDEX:
    case OL_LANE_FROM_INDEX:
        s->values[in->result].words = all_inputs(s, in).reads;
        break;
    case OL_LANE_REDUCE_OR:
        select_reduction(s, in);
        break;
    case OL_LANE_ADD_CHECKED:
    case OL_LANE_SUB_CHECKED:
    case OL_LANE_MUL_CHECKED:
        select_checked(s, in, direct_ops[in->op]);
        break;
    case OL_LANE_ADD_ROW:
    case OL_LANE_SUB_ROW:
        select_add_row(s, in);
        break;
    case OL_LANE_CARRY_WORD:
        select_carry_word(s, in);
        break;
    case OL_LANE_MUL_ADD_ROW:
    case OL_LANE_MUL_SUB_ROW:
        select_product_row(s, in);
        break;
    case OL_LANE_MUL_ROW:
    case OL_LANE_DIV_ROW:
    case OL_LANE_SHL_ROW:
    case OL_LANE_SHR_ROW:
        select_chained_row(s, in, direct_ops[in->op]);
        break;
    case OL_LANE_TO_FLOAT:
        select_conversion(s, in, OL_SV_MTVSRD, OL_SV_FCFID);
        break;
    case OL_LANE_FROM_FLOAT:
        select_conversion(s, in, OL_SV_FCTIDZ, OL_SV_MFVSRD);
        break;
    case OL_LANE_TEST: {
        OlBitTest test = select_test(s, in);
        OlMachineOperand one = in_register(s, 1), zero = in_register(s, 0);
        add_choice(s, test, output(s, in->result), one, zero);
        break;
    }
    case OL_LANE_SELECT:
        select_choice(s, in);
        break;
    case OL_LANE_REQUIRE: {
        OlBitTest test = select_test(s, in);
        add_guard(s, (OlBitTest){test.bit, !test.set}, in->immediate);
        break;
    }
    case OL_LANE_LOAD:
    case OL_LANE_STORE:
        select_access(s, in);
        break;
    case OL_LANE_SERVICE:
        add_step(s, OL_MACHINE_SERVICE, NULL, 0)->immediate = frame_area_offset(s) + in->immediate;
        break;
    case OL_LANE_FUEL:
        add_step(s, OL_MACHINE_FUEL, NULL, 0)->immediate = in->immediate;
        s->compared.a = OL_NONE;
        break;
    case OL_LANE_CALL:
        select_call(s, in);
        break;
    default:
        if (ol_lane_ops[in->op].effect == OL_LANE_ENDS)
            select_terminator(s, in);
        else
            select_arithmetic(s, in, direct_ops[in->op]);
    }
}

/* Functions */

static void pass_type(OlConvention *convention, OlLaneType type)
{
    for (uint32_t i = 0; i < type.length; i++)
        ol_convention_next(convention, type.kind == OL_LANE_FLOAT);
}

/* How many stack slots the function's arguments and results share. */
static uint32_t stack_slots(const OlLaneFunction *function)
{
    OlConvention arguments = {0}, results = {0};
    OL_EACH(parameter, function->blocks.items[0].parameters)
        pass_type(&arguments, function->values.items[*parameter]);
    OL_EACH(type, function->results)
        pass_type(&results, *type);
    return OL_MAX(arguments.slot, results.slot);
}

/* Counts what selection must know beforehand: readers, stack slots and constants. */
static void survey(Selector *s)
{
    OlMachine *machine = s->machine;
    size_t constants = 2; /* 0 and 1, and at most one more for each instruction but a constant */
    OL_EACH(block, machine->order) {
        OL_EACH(in, s->function->blocks.items[*block].code) {
            for (uint32_t k = 0; k < in->operand_count; k++)
                s->values[in->operands[k]].readers++;
            if (in->op == OL_LANE_CONST)
                constants += s->function->values.items[in->result].length;
            constants += in->op == OL_LANE_LOAD || in->op == OL_LANE_STORE;
            if (in->op != OL_LANE_CALL)
                continue;
            uint32_t slots = stack_slots(s->program->functions.items[in->immediate]);
            machine->outgoing_slots = OL_MAX(machine->outgoing_slots, slots);
            machine->calls = true;
        }
    }
    machine->incoming_slots = stack_slots(s->function);
    while (s->constant_mask < 2 * constants)
        s->constant_mask = 2 * s->constant_mask + 1;
    s->constants = OL_NEW(s->arena, const OlWord *, s->constant_mask + 1);
}

OlMachine *ol_machine_select(OlArena *arena, const OlLaneProgram *program,
                             const OlLaneFunction *function)
{
    Selector s = {.arena = arena,
                  .program = program,
                  .function = function,
                  .machine = ol_machine_new(arena, function),
                  .values = OL_NEW(arena, Value, function->values.count),
                  .carry = OL_NONE};
    survey(&s);
    OL_EACH(at, s.machine->order) {
        const OlLaneBlock *block = &function->blocks.items[*at];
        s.block = *at;
        s.compared.a = OL_NONE;
        OlMachineOperand parameters =
            all_outputs(&s, block->parameters.items, block->parameters.count);
        s.machine->blocks[*at].parameters = parameters.writes;
        s.machine->blocks[*at].parameter_count = parameters.count;
        OL_EACH(in, block->code)
            select_instruction(&s, in);
    }
    return s.machine;
}

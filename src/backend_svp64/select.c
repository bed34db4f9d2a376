/* Instruction selection: lane IR to machine IR.
 *
 * Each lane value becomes a list of words, so operations that only rearrange words make new lists
 * and no steps. A comparison that CR0 already holds is not repeated. */
#include "backend_svp64/selector.h"
#include "backend_svp64/strips.h"

/* Rows */

static void select_carry_word(OlSelector *s, const OlLaneInstruction *in)
{
    OlSelected *carry = &s->values[in->operands[0]];
    carry->readers--;
    if (s->unsaved == carry)
        ol_save_carry(s);
    s->values[in->result].words = carry->words;
}

static void select_add_row(OlSelector *s, const OlLaneInstruction *in)
{
    bool adds = in->op == OL_LANE_ADD_ROW;
    OlMachineOperand sum = ol_output(s, in->result);
    OlMachineOperand a = ol_input(s, in->operands[0]), b = ol_broadcast(s, in->operands[1]);
    OlSelected *carry = &s->values[in->operands[2]];
    carry->readers--;
    OlSvOp op = adds ? OL_SV_ADDC : OL_SV_SUBFC;
    if (sum.count > 1 || *carry->words != *ol_constant_word(s, !adds, false)) {
        ol_load_carry(s, carry->words);
        op = adds ? OL_SV_ADDE : OL_SV_SUBFE;
    }
    OlMachineStep *step = adds ? OL_EMIT(s, op, sum, a, b) : OL_EMIT(s, op, sum, b, a);
    step->carry_out = s->carry = ol_output(s, in->result + 1).writes;
    s->unsaved = &s->values[in->result + 1];
}

static void select_chained_row(OlSelector *s, const OlLaneInstruction *in, OlSvOp op)
{
    OlMachineOperand row = ol_output(s, in->result);
    OlMachineOperand chain = ol_tied(ol_input(s, in->operands[2]), ol_output(s, in->result + 1));
    OlMachineStep *step =
        OL_EMIT(s, op, row, ol_input(s, in->operands[0]), ol_input(s, in->operands[1]), chain);
    step->reverse = row.count > 1 && (op == OL_SV_DIVMOD2DU || op == OL_SV_DSRD);
}

static void select_product_row(OlSelector *s, const OlLaneInstruction *in)
{
    bool adds = in->op == OL_LANE_MUL_ADD_ROW;
    const OlWord *carry = ol_constant_word(s, !adds, false);
    ol_load_carry(s, carry);
    OlMachineOperand row = ol_tied(ol_input(s, in->operands[3]), ol_output(s, in->result));
    OlMachineOperand chain = ol_tied(ol_input(s, in->operands[2]), ol_output(s, in->result + 1));
    OlMachineOperand product = ol_temporary(s, row.count, false);
    OlMachineStep *step = OL_EMIT(s, OL_SV_MADDEDU, product, ol_input(s, in->operands[0]),
                                  ol_input(s, in->operands[1]), chain, row);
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
    [OL_LANE_MUL_SIGNED_ROW] = OL_SV_MADDEDUS,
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
static OlMachineStep *with_immediate(OlSelector *s, OlSvOp op, OlMachineOperand result,
                                     OlMachineOperand a, uint64_t b)
{
    int shift = b & 63;
    if (op == OL_SV_ADD && ol_fits_immediate(b))
        return OL_EMIT(s, OL_SV_ADDI, result, a, ol_number((int16_t)b));
    if (op == OL_SV_SUBF && ol_fits_immediate(-b))
        return OL_EMIT(s, OL_SV_ADDI, result, a, ol_number((int16_t)-b));
    if (op == OL_SV_OR && b <= UINT16_MAX)
        return OL_EMIT(s, OL_SV_ORI, result, a, ol_number((uint16_t)b));
    if (op == OL_SV_XOR && b == UINT64_MAX)
        return OL_EMIT(s, OL_SV_NOR, result, a, a);
    if (op == OL_SV_AND && b && !(b & (b + 1)))
        return OL_EMIT(s, OL_SV_RLDICL, result, a, ol_number(0), ol_number(__builtin_clzll(b)));
    if (op == OL_SV_AND && b && !(~b & -b))
        return OL_EMIT(s, OL_SV_RLDICR, result, a, ol_number(0),
                       ol_number(63 - __builtin_ctzll(b)));
    if (op == OL_SV_SLD)
        return OL_EMIT(s, OL_SV_RLDICR, result, a, ol_number(shift), ol_number(63 - shift));
    if (op == OL_SV_SRD)
        return OL_EMIT(s, OL_SV_RLDICL, result, a, ol_number(-shift & 63), ol_number(shift));
    if (op == OL_SV_SRAD)
        return OL_EMIT(s, OL_SV_SRADI, result, a, ol_number(shift));
    return NULL;
}

static OlMachineStep *with_registers(OlSelector *s, OlSvOp op, OlMachineOperand result,
                                     OlMachineOperand a, OlMachineOperand b)
{
    return op == OL_SV_SUBF ? OL_EMIT(s, op, result, b, a) : OL_EMIT(s, op, result, a, b);
}

static void select_arithmetic(OlSelector *s, const OlLaneInstruction *in, OlSvOp op)
{
    OlMachineOperand result = ol_output(s, in->result), a = ol_broadcast(s, in->operands[0]);
    if (in->operand_count == 1) {
        OL_EMIT(s, op, result, a);
        return;
    }
    OlMachineOperand b = ol_broadcast(s, in->operands[1]);
    uint64_t bits;
    if (op == OL_SV_SUBF && ol_is_known(s, a, &bits) && bits == 0)
        OL_EMIT(s, OL_SV_NEG, result, b);
    else if (!ol_is_known(s, b, &bits) || !with_immediate(s, op, result, a, bits))
        with_registers(s, op, result, a, b);
}

static void add_guard(OlSelector *s, OlBitTest test, uint32_t code)
{
    OlMachineStep *step = ol_add_step(s, OL_MACHINE_GUARD, NULL, 0);
    step->test = test;
    step->immediate = code;
}

static void select_checked(OlSelector *s, const OlLaneInstruction *in, OlSvOp op)
{
    OlMachineOperand a = ol_input(s, in->operands[0]), b = ol_input(s, in->operands[1]);
    with_registers(s, op, ol_output(s, in->result), a, b)->oe = true;
    OL_EMIT(s, OL_SV_MCRXRX, ol_number(0));
    s->compared.a = OL_NONE;
    add_guard(s, (OlBitTest){OL_BIT_OV, true}, in->immediate);
}

static void select_reduction(OlSelector *s, const OlLaneInstruction *in)
{
    OlMachineOperand a = ol_input(s, in->operands[0]), result = ol_output(s, in->result);
    if (a.count <= 2)
        OL_EMIT(s, OL_SV_OR, result, ol_reading(a.reads, 1), ol_reading(a.reads + a.count - 1, 1));
    else
        OL_EMIT(s, OL_SV_OR, ol_tied(ol_constant_operand(s, 0), result), ol_number(0), a)->reduce =
            true;
}

/* Floats */

static OlMachineOperand pass_through(OlSelector *s, OlSvOp op, OlMachineOperand from, bool floating)
{
    OlMachineOperand to = ol_temporary(s, 1, floating);
    OL_EMIT(s, op, to, from);
    return ol_read_back(s, to);
}

static void select_conversion(OlSelector *s, const OlLaneInstruction *in, OlSvOp first,
                              OlSvOp second)
{
    OlMachineOperand between = pass_through(s, first, ol_input(s, in->operands[0]), true);
    OL_EMIT(s, second, ol_output(s, in->result), between);
}

/* Tests */

static void add_comparison(OlSelector *s, OlComparison wanted, OlMachineOperand a,
                           OlMachineOperand b)
{
    OlMachineOperand field = ol_number(0), doubleword = ol_number(1);
    uint64_t bits;
    bool known = ol_is_known(s, b, &bits);
    if (wanted.op == OL_SV_FCMPU)
        OL_EMIT(s, OL_SV_FCMPU, field, a, b);
    else if (wanted.op == OL_SV_CMP && known && ol_fits_immediate(bits))
        OL_EMIT(s, OL_SV_CMPI, field, doubleword, a, ol_number((int16_t)bits));
    else if (wanted.op == OL_SV_CMPL && known && bits <= UINT16_MAX)
        OL_EMIT(s, OL_SV_CMPLI, field, doubleword, a, ol_number((uint16_t)bits));
    else
        OL_EMIT(s, wanted.op, field, doubleword, a, b);
    if (wanted.or_equal)
        OL_EMIT(s, OL_SV_CROR, ol_number(OL_BIT_EQ), ol_number(OL_BIT_LT), ol_number(OL_BIT_EQ));
}

static OlBitTest select_test(OlSelector *s, const OlLaneInstruction *in)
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
    OlMachineOperand a = ol_input(s, in->operands[0]), b = ol_input(s, in->operands[1]);
    unsigned pair = in->condition / 2;
    OlComparison wanted = {tests[pair].op, *a.reads, *b.reads, pair == OL_TEST_FLE / 2};
    OlComparison held = s->compared;
    if (held.op != wanted.op || held.a != wanted.a || held.b != wanted.b ||
        held.or_equal != wanted.or_equal)
        add_comparison(s, wanted, a, b);
    s->compared = wanted;
    return (OlBitTest){tests[pair].bit, in->condition % 2 == 0};
}

static void add_choice(OlSelector *s, OlBitTest test, OlMachineOperand result, OlMachineOperand yes,
                       OlMachineOperand no)
{
    OlMachineOperand if_set = test.set ? yes : no, if_clear = test.set ? no : yes;
    uint64_t bits;
    if (ol_is_known(s, if_set, &bits) && bits == 0)
        if_set = ol_number(0); /* which isel reads as zero */
    OL_EMIT(s, OL_SV_ISEL, result, if_set, if_clear, ol_number(test.bit));
}

static void select_choice(OlSelector *s, const OlLaneInstruction *in)
{
    OlMachineOperand yes = ol_broadcast(s, in->operands[2]), no = ol_broadcast(s, in->operands[3]);
    OlBitTest test = select_test(s, in);
    if (s->function->values.items[in->result].kind != OL_LANE_FLOAT) {
        add_choice(s, test, ol_output(s, in->result), yes, no);
        return;
    }
    yes = pass_through(s, OL_SV_MFVSRD, yes, false);
    no = pass_through(s, OL_SV_MFVSRD, no, false);
    OlMachineOperand chosen = ol_temporary(s, 1, false);
    add_choice(s, test, chosen, yes, no);
    OL_EMIT(s, OL_SV_MTVSRD, ol_output(s, in->result), ol_read_back(s, chosen));
}

/* Memory and calls */

static uint32_t frame_area_offset(const OlSelector *s)
{
    return s->machine->outgoing_slots * sizeof(uint64_t);
}

static OlMachineOperand add_to_base(OlSelector *s, OlMachineOperand base, OlMachineOperand bytes)
{
    OlMachineOperand sum = ol_temporary(s, 1, false);
    OL_EMIT(s, OL_SV_ADD, sum, bytes, base);
    return ol_read_back(s, sum);
}

/* The base register and the offset of an access or an address. */
static OlMachineOperand select_place(OlSelector *s, const OlLaneInstruction *in,
                                     OlMachineOperand *displacement)
{
    static const int bases[] = {[OL_AREA_PORTS] = OL_REG_PORTS,
                                [OL_AREA_CONSTANTS] = OL_REG_CONSTANTS,
                                [OL_AREA_FRAME] = OL_REG_STACK,
                                [OL_AREA_HEAP] = 0 /* which reads as zero */};
    bool stores = ol_lane_stores(in->op);
    OlMachineOperand base = ol_number(bases[in->area]);
    uint64_t offset = in->immediate, words;
    if (in->area == OL_AREA_FRAME)
        offset += frame_area_offset(s);
    if (in->operand_count > stores) {
        OlMachineOperand index = ol_input(s, in->operands[stores]);
        if (in->area == OL_AREA_HEAP) {
            base = index;
        } else if (ol_is_known(s, index, &words)) {
            offset += words * sizeof(uint64_t);
        } else {
            OlMachineOperand bytes = ol_temporary(s, 1, false);
            with_immediate(s, OL_SV_SLD, bytes, index, 3);
            base = add_to_base(s, base, ol_read_back(s, bytes));
        }
    }
    if (offset > INT16_MAX || offset % 4) {
        OlMachineOperand bytes = ol_constant_operand(s, offset);
        base = base.count || base.value ? add_to_base(s, base, bytes) : bytes;
        offset = 0;
    }
    *displacement = ol_number(offset);
    return base;
}

static void select_address(OlSelector *s, const OlLaneInstruction *in)
{
    OlMachineOperand offset, base = select_place(s, in, &offset);
    OL_EMIT(s, OL_SV_ADDI, ol_output(s, in->result), base, offset);
}

static void select_access(OlSelector *s, const OlLaneInstruction *in)
{
    OlMachineOperand offset, base = select_place(s, in, &offset);
    bool stores = ol_lane_stores(in->op);
    OlLane value = stores ? in->operands[0] : in->result;
    bool floating = s->function->values.items[value].kind == OL_LANE_FLOAT;
    OlSvOp op = stores ? OL_SV_STD : OL_SV_LD;
    if (floating)
        op = stores ? OL_SV_STFD : OL_SV_LFD;
    else if (in->op == OL_LANE_LOAD_BYTE || in->op == OL_LANE_STORE_BYTE)
        op = stores ? OL_SV_STB : OL_SV_LBZ;
    OL_EMIT(s, op, stores ? ol_input(s, value) : ol_output(s, value), offset, base);
}

static void select_stream(OlSelector *s, const OlLaneInstruction *in)
{
    ol_release_carry(s);
    s->compared.a = OL_NONE;
    OlMachineOperand operands[OL_STREAM_FIELD_COUNT + 1];
    uint32_t count = 0;
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++) {
        if (ol_stream_uses(in->immediate, field)) {
            operands[count] = ol_input(s, in->operands[count]);
            operands[count++].value = ol_strip_register(field);
        }
    }
    if (in->result_count) {
        operands[count] = ol_output(s, in->result);
        operands[count++].value = ol_strip_register(OL_STREAM_CARRY);
    }
    ol_add_step(s, OL_MACHINE_STREAM, operands, count)->immediate = in->immediate;
}

static void select_fuel(OlSelector *s, const OlLaneInstruction *in)
{
    OlMachineOperand fuel = ol_number(OL_REG_FUEL);
    if (in->operand_count)
        OL_EMIT(s, OL_SV_SUBF, fuel, ol_input(s, in->operands[0]), fuel);
    ol_add_step(s, OL_MACHINE_FUEL, NULL, 0)->immediate = in->immediate;
    s->compared.a = OL_NONE;
}

static void select_probe(OlSelector *s, const OlLaneInstruction *in)
{
    OlMachineOperand all = ol_all_inputs(s, in), words[OL_LANE_PROBE_BYTES / sizeof(uint64_t)];
    for (uint32_t i = 0; i < all.count; i++)
        words[i] = ol_reading(all.reads + i, 1);
    ol_add_step(s, OL_MACHINE_FUEL, words, all.count)->immediate = in->immediate;
    s->compared.a = OL_NONE;
}

static void select_call(OlSelector *s, const OlLaneInstruction *in)
{
    ol_release_carry(s);
    s->compared.a = OL_NONE;
    const OlLane *results = ol_list_words(s, in->result, in->result_count);
    OlMachineOperand operands[] = {ol_all_inputs(s, in),
                                   ol_all_outputs(s, results, in->result_count)};
    ol_add_step(s, OL_MACHINE_CALL, operands, OL_COUNT(operands))->immediate = in->immediate;
}

static void select_terminator(OlSelector *s, const OlLaneInstruction *in)
{
    ol_release_carry(s);
    if (in->op == OL_LANE_BRANCH) {
        OlBitTest test = select_test(s, in);
        ol_add_step(s, OL_MACHINE_BRANCH, NULL, 0)->test = test;
    } else if (in->op == OL_LANE_DECLINE) {
        ol_add_step(s, OL_MACHINE_DECLINE, NULL, 0)->immediate = in->immediate;
    } else {
        OlMachineOperand words = ol_all_inputs(s, in);
        ol_add_step(s, in->op == OL_LANE_JUMP ? OL_MACHINE_JUMP : OL_MACHINE_RETURN, &words, 1);
    }
}

/* The words of a constant or a splat. */
static const OlWord *fill_words(OlSelector *s, const OlLaneInstruction *in)
{
    OlLaneType type = s->function->values.items[in->result];
    OlWord *words = OL_NEW(s->arena, OlWord, type.length);
    for (uint32_t i = 0; i < type.length; i++)
        words[i] = in->op == OL_LANE_CONST
                       ? *ol_constant_word(s, in->data[i], type.kind == OL_LANE_FLOAT)
                       : *s->values[in->operands[0]].words;
    return words;
}

static void select_instruction(OlSelector *s, const OlLaneInstruction *in)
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
        s->values[in->result].words = ol_all_inputs(s, in).reads;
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
    case OL_LANE_MUL_SIGNED_ROW:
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
        OlMachineOperand one = ol_constant_operand(s, 1), zero = ol_constant_operand(s, 0);
        add_choice(s, test, ol_output(s, in->result), one, zero);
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
    case OL_LANE_LOAD_BYTE:
    case OL_LANE_STORE_BYTE:
        select_access(s, in);
        break;
    case OL_LANE_ADDRESS:
        select_address(s, in);
        break;
    case OL_LANE_STREAM:
        select_stream(s, in);
        break;
    case OL_LANE_SERVICE:
        ol_add_step(s, OL_MACHINE_SERVICE, NULL, 0)->immediate =
            frame_area_offset(s) + in->immediate;
        break;
    case OL_LANE_PROBE:
        select_probe(s, in);
        break;
    case OL_LANE_FUEL:
        select_fuel(s, in);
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
static void survey(OlSelector *s)
{
    OlMachine *machine = s->machine;
    size_t constants = 2; /* 0 and 1, and at most one more for each instruction but a constant */
    OL_EACH(block, machine->order) {
        OL_EACH(in, s->function->blocks.items[*block].code) {
            for (uint32_t k = 0; k < in->operand_count; k++)
                s->values[in->operands[k]].readers++;
            if (in->op == OL_LANE_CONST)
                constants += s->function->values.items[in->result].length;
            constants += ol_lane_has_area(in->op);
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
    OlSelector s = {.arena = arena,
                    .program = program,
                    .function = function,
                    .machine = ol_machine_new(arena, function),
                    .values = OL_NEW(arena, OlSelected, function->values.count),
                    .carry = OL_NONE};
    survey(&s);
    OL_EACH(at, s.machine->order) {
        const OlLaneBlock *block = &function->blocks.items[*at];
        s.block = *at;
        s.compared.a = OL_NONE;
        OlMachineOperand parameters =
            ol_all_outputs(&s, block->parameters.items, block->parameters.count);
        s.machine->blocks[*at].parameters = parameters.writes;
        s.machine->blocks[*at].parameter_count = parameters.count;
        OL_EACH(in, block->code)
            select_instruction(&s, in);
    }
    return s.machine;
}

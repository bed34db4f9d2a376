/* Constant folding and algebraic identities, applied by the builder to each new instruction.
 * The folding pass rebuilds a function through the builder, so these are its rules too.
 *
 * A rule sees operands that are already simplified. It may add instructions, provided that they are
 * smaller than the one in hand, so that rewriting ends. */
#include "lanes/simplify.h"

#include "lanes/meaning.h"

static unsigned bits_of(const OlLaneBuilder *b, OlLane value)
{
    return ol_lane_bits(ol_lane_type(b, value), b->program->word_bits);
}

static const OlLaneInstruction *defined_by(const OlLaneBuilder *b, OlLane value, OlLaneOp op)
{
    const OlLaneInstruction *definition = ol_lane_definition(b, value);
    return definition && definition->op == op ? definition : NULL;
}

/* Whether a value is a constant with this in each of its words. */
static bool is_all(const OlLaneBuilder *b, OlLane value, uint64_t each)
{
    const uint64_t *data = ol_lane_known(b, value);
    for (uint32_t i = 0; data && i < ol_lane_length(b, value); i++) {
        if (data[i] != (each & ol_lane_mask(bits_of(b, value))))
            return false;
    }
    return data != NULL;
}

static bool give(OlLane *result, OlLane value)
{
    *result = value;
    return true;
}

static bool fold_constants(OlLaneBuilder *b, const OlLaneInstruction *instruction,
                           const OlLaneType *types, OlLane *results)
{
    OlLaneDatum in[OL_LANE_MAX_WORDS], out[2];
    uint64_t words[2][OL_LANE_MAX_WORDS];
    if (instruction->result_count && types[0].length > OL_LANE_MAX_WORDS)
        return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        OlLane operand = instruction->operands[i];
        in[i] = (OlLaneDatum){ol_lane_type(b, operand), (uint64_t *)ol_lane_known(b, operand)};
        if (!in[i].words)
            return false;
    }
    uint32_t count = instruction->result_count;
    for (uint32_t i = 0; i < count; i++)
        out[i] = (OlLaneDatum){types[i], words[i]};
    if (!ol_lane_compute(instruction, b->program->word_bits, in, out))
        return false;
    for (uint32_t i = 0; i < count; i++)
        results[i] = ol_lane_const(b, types[i], words[i]);
    return true;
}

/* Vectors */

static OlLane slice_parts(OlLaneBuilder *b, OlLaneInstruction concat, uint32_t from, uint32_t to)
{
    OlLane *parts = OL_NEW(b->arena, OlLane, concat.operand_count);
    uint32_t start = 0;
    for (uint32_t i = 0; i < concat.operand_count; i++) {
        uint32_t end = start + ol_lane_length(b, concat.operands[i]);
        uint32_t low = OL_MAX(start, from), high = OL_MIN(end, to);
        parts[i] = ol_lane_slice(b, concat.operands[i], low - start, high > low ? high - low : 0);
        start = end;
    }
    return ol_lane_concat(b, parts, concat.operand_count);
}

static bool simplify_slice(OlLaneBuilder *b, OlLane vector, uint32_t from, uint32_t length,
                           OlLane *result)
{
    if (from == 0 && length == ol_lane_length(b, vector))
        return give(result, vector);
    const OlLaneInstruction *source = ol_lane_definition(b, vector);
    switch (source ? source->op : OL_LANE_OP_COUNT) {
    case OL_LANE_SLICE:
        return give(result,
                    ol_lane_slice(b, source->operands[0], source->immediate + from, length));
    case OL_LANE_SPLAT:
        return give(result, ol_lane_splat(b, source->operands[0], length));
    case OL_LANE_CONCAT:
        return give(result, slice_parts(b, *source, from, from + length));
    default:
        return false;
    }
}

/* Two neighbours as one constant or one slice, or OL_NONE. */
static OlLane fuse_parts(OlLaneBuilder *b, OlLane low, OlLane high)
{
    if (ol_lane_known(b, low) && ol_lane_known(b, high) &&
        ol_lane_length(b, low) + ol_lane_length(b, high) <= OL_LANE_MAX_WORDS)
        return ol_lane_concat(b, OL_LANES(low, high));
    const OlLaneInstruction *first = defined_by(b, low, OL_LANE_SLICE);
    const OlLaneInstruction *second = defined_by(b, high, OL_LANE_SLICE);
    if (!first || !second || first->operands[0] != second->operands[0] ||
        first->immediate + ol_lane_length(b, low) != second->immediate)
        return OL_NONE;
    return ol_lane_slice(b, first->operands[0], first->immediate,
                         ol_lane_length(b, low) + ol_lane_length(b, high));
}

static void append_part(OlLaneBuilder *b, OlIndexVec *parts, OlLane part)
{
    const OlLaneInstruction *inner = defined_by(b, part, OL_LANE_CONCAT);
    if (inner) {
        OlLaneInstruction concat = *inner;
        for (uint32_t i = 0; i < concat.operand_count; i++)
            append_part(b, parts, concat.operands[i]);
        return;
    }
    OlLane fused = parts->count ? fuse_parts(b, parts->items[parts->count - 1], part) : OL_NONE;
    if (fused == OL_NONE)
        OL_PUSH(b->arena, *parts, part);
    else
        parts->items[parts->count - 1] = fused;
}

static bool simplify_concat(OlLaneBuilder *b, OlLaneInstruction *concat, OlLane *result)
{
    OlIndexVec parts = {0};
    for (uint32_t i = 0; i < concat->operand_count; i++)
        append_part(b, &parts, concat->operands[i]);
    concat->operands = parts.items;
    concat->operand_count = parts.count;
    return parts.count == 1 && give(result, parts.items[0]);
}

/* A conversion to or from an index that undoes the one before it. */
static bool simplify_conversion(OlLaneBuilder *b, OlLaneOp op, OlLane a, uint32_t length,
                                OlLane *result)
{
    const OlLaneInstruction *source =
        defined_by(b, a, op == OL_LANE_TO_INDEX ? OL_LANE_FROM_INDEX : OL_LANE_TO_INDEX);
    if (!source)
        return false;
    OlLane original = source->operands[0];
    if (op == OL_LANE_TO_INDEX)
        return ol_lane_length(b, a) * b->program->word_bits == 64 && give(result, original);
    return length <= ol_lane_length(b, original) &&
           give(result, ol_lane_slice(b, original, 0, length));
}

/* Arithmetic */

static void swap_operands(OlLaneInstruction *instruction)
{
    OlLane first = instruction->operands[0];
    instruction->operands[0] = instruction->operands[1];
    instruction->operands[1] = first;
}

static void put_constant_right(const OlLaneBuilder *b, OlLaneInstruction *instruction)
{
    const OlLane *in = instruction->operands;
    if (ol_lane_commutes(instruction->op) && ol_lane_known(b, in[0]) &&
        ol_lane_length(b, in[0]) == ol_lane_length(b, in[1]))
        swap_operands(instruction);
}

static bool gives_left(const OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right)
{
    switch (op) {
    case OL_LANE_MUL:
    case OL_LANE_MUL_CHECKED:
    case OL_LANE_DIV:
    case OL_LANE_DIV_SIGNED:
        return is_all(b, right, 1);
    case OL_LANE_AND:
        return left == right || is_all(b, right, UINT64_MAX);
    case OL_LANE_OR:
        return left == right || is_all(b, right, 0);
    case OL_LANE_SHL:
    case OL_LANE_SHR:
    case OL_LANE_SHR_SIGNED:
    case OL_LANE_AND_NOT:
        return is_all(b, right, 0) || is_all(b, left, 0);
    case OL_LANE_ADD:
    case OL_LANE_ADD_CHECKED:
    case OL_LANE_SUB:
    case OL_LANE_SUB_CHECKED:
    case OL_LANE_XOR:
        return is_all(b, right, 0);
    default:
        return false;
    }
}

static bool gives_zero(const OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right)
{
    switch (op) {
    case OL_LANE_MUL:
    case OL_LANE_MUL_CHECKED:
    case OL_LANE_MUL_HIGH_SIGNED:
    case OL_LANE_AND:
        return is_all(b, right, 0) || is_all(b, left, 0);
    case OL_LANE_MUL_HIGH:
        return is_all(b, right, 0) || is_all(b, right, 1);
    case OL_LANE_REM:
    case OL_LANE_REM_SIGNED:
        return is_all(b, right, 1);
    case OL_LANE_AND_NOT:
        return left == right || is_all(b, right, UINT64_MAX);
    case OL_LANE_SUB:
    case OL_LANE_SUB_CHECKED:
    case OL_LANE_XOR:
        return left == right;
    default:
        return false;
    }
}

static bool simplify_binary(OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right,
                            OlLane *result)
{
    if (gives_left(b, op, left, right))
        return give(result, left);
    if (gives_zero(b, op, left, right))
        return give(result, ol_lane_filled(b, ol_lane_type(b, left), 0));
    const uint64_t *known = ol_lane_known(b, right);
    if (!known || __builtin_popcountll(*known) != 1 || !is_all(b, right, *known))
        return false;
    if (op == OL_LANE_REM)
        return give(result, ol_lane_binary_with(b, OL_LANE_AND, left, (int64_t)(*known - 1)));
    if (op != OL_LANE_MUL && op != OL_LANE_DIV)
        return false;
    OlLaneOp shift = op == OL_LANE_MUL ? OL_LANE_SHL : OL_LANE_SHR;
    return give(result, ol_lane_binary_with(b, shift, left, __builtin_ctzll(*known)));
}

static bool give_row(OlLane *results, OlLane words, OlLane out)
{
    results[0] = words;
    results[1] = out;
    return true;
}

static bool simplify_row(OlLaneBuilder *b, OlLaneInstruction *row, OlLane *results)
{
    const OlLane *in = row->operands;
    if (row->op == OL_LANE_MUL_ADD_ROW && is_all(b, in[3], 0)) {
        row->op = OL_LANE_MUL_ROW;
        row->operand_count = 3;
    }
    bool by_zero = is_all(b, in[1], 0), nothing_in = is_all(b, in[2], 0);
    switch (row->op) {
    case OL_LANE_ADD_ROW:
        return by_zero && nothing_in && give_row(results, in[0], ol_lane_carry(b, false));
    case OL_LANE_SUB_ROW:
        return by_zero && is_all(b, in[2], 1) && give_row(results, in[0], ol_lane_carry(b, true));
    case OL_LANE_MUL_ROW:
        if (by_zero || is_all(b, in[0], 0)) {
            OlLane zeros = ol_lane_filled(b, ol_lane_type(b, in[0]), 0);
            OlLane above = ol_lane_slice(b, zeros, 1, ol_lane_length(b, zeros) - 1);
            OlLane words = ol_lane_concat(b, OL_LANES(in[2], above));
            return give_row(results, words, ol_lane_word(b, 0));
        }
        return nothing_in && is_all(b, in[1], 1) && give_row(results, in[0], in[2]);
    case OL_LANE_MUL_ADD_ROW:
    case OL_LANE_MUL_SUB_ROW:
        return nothing_in && (by_zero || is_all(b, in[0], 0)) && give_row(results, in[3], in[2]);
    case OL_LANE_MUL_SIGNED_ROW:
        return false;
    case OL_LANE_DIV_ROW:
        return is_all(b, in[1], 1) && give_row(results, in[0], ol_lane_word(b, 0));
    default:
        return by_zero && give_row(results, in[0], in[1]);
    }
}

/* Tests */

/* The same test with its constant on the right, looking through a test of a test's result. */
static OlLaneTest normal_test(const OlLaneBuilder *b, OlLaneTest test)
{
    static const OlLaneCondition mirrored[] = {
        OL_TEST_EQ, OL_TEST_NE,  OL_TEST_GT,  OL_TEST_LE,  OL_TEST_LT,
        OL_TEST_GE, OL_TEST_UGT, OL_TEST_ULE, OL_TEST_ULT, OL_TEST_UGE,
    };
    if (test.condition >= OL_TEST_FEQ)
        return test;
    if (ol_lane_known(b, test.a))
        test = (OlLaneTest){mirrored[test.condition], test.b, test.a};
    const OlLaneInstruction *inner = defined_by(b, test.a, OL_LANE_TEST);
    const uint64_t *known = ol_lane_known(b, test.b);
    if (!inner || !known)
        return test;
    bool if_true = ol_lane_holds(test.condition, bits_of(b, test.a), 1, *known);
    if (if_true == ol_lane_holds(test.condition, bits_of(b, test.a), 0, *known))
        return (OlLaneTest){if_true ? OL_TEST_EQ : OL_TEST_NE, test.b, test.b};
    return (OlLaneTest){inner->condition ^ !if_true, inner->operands[0], inner->operands[1]};
}

bool ol_lane_always(const OlLaneBuilder *b, OlLaneTest test, bool answer)
{
    test = normal_test(b, test);
    const uint64_t *left = ol_lane_known(b, test.a), *right = ol_lane_known(b, test.b);
    unsigned bits = bits_of(b, test.a);
    if (left && right)
        return ol_lane_holds(test.condition, bits, *left, *right) == answer;
    if (test.condition >= OL_TEST_FEQ)
        return false;
    if (test.a == test.b)
        return ol_lane_holds(test.condition, bits, 0, 0) == answer;
    if (!right || test.condition <= OL_TEST_NE)
        return false;
    /* An ordering that gives one answer for the least and the greatest value always gives it. */
    uint64_t least = test.condition < OL_TEST_ULT ? UINT64_C(1) << (bits - 1) : 0;
    uint64_t greatest = (least - 1) & ol_lane_mask(bits);
    return ol_lane_holds(test.condition, bits, least, *right) == answer &&
           ol_lane_holds(test.condition, bits, greatest, *right) == answer;
}

static bool simplify_test(OlLaneBuilder *b, OlLaneInstruction *instruction, OlLane *result)
{
    OlLane *in = instruction->operands;
    OlLaneTest test = normal_test(b, (OlLaneTest){instruction->condition, in[0], in[1]});
    instruction->condition = test.condition;
    in[0] = test.a;
    in[1] = test.b;
    bool holds = ol_lane_always(b, test, true), known = holds || ol_lane_always(b, test, false);
    switch (instruction->op) {
    case OL_LANE_TEST:
        return known && give(result, ol_lane_word(b, holds));
    case OL_LANE_SELECT:
        return (known || in[2] == in[3]) && give(result, in[holds ? 2 : 3]);
    case OL_LANE_REQUIRE:
        return holds;
    default:
        if (known)
            ol_lane_jump(b, instruction->targets[!holds], NULL, 0);
        return known;
    }
}

/* Memory */

static void fold_address(const OlLaneBuilder *b, OlLaneInstruction *access, OlLaneType type)
{
    uint32_t position = access->op == OL_LANE_STORE;
    if (access->operand_count == position)
        return;
    const uint64_t *words = ol_lane_known(b, access->operands[position]);
    if (!words || *words != (uint64_t)(int32_t)*words)
        return;
    int64_t offset = access->immediate + (int64_t)*words * (b->program->word_bits / 8);
    uint64_t end = offset + ol_lane_bytes(type, b->program->word_bits);
    if (offset >= 0 && end <= ol_lane_area_bytes(b->program, b->function, access->area)) {
        access->immediate = offset;
        access->operand_count--;
    }
}

/* Moves a constant address, or a small one that is added, into the offset. */
static void fold_heap_address(const OlLaneBuilder *b, OlLaneInstruction *access)
{
    uint32_t position = ol_lane_stores(access->op);
    if (access->operand_count == position)
        return;
    OlLane *address = &access->operands[position];
    const OlLaneInstruction *sum = defined_by(b, *address, OL_LANE_ADD);
    const uint64_t *bytes = ol_lane_known(b, sum ? sum->operands[1] : *address);
    uint32_t limit = sum ? INT16_MAX : INT32_MAX;
    if (!bytes || *bytes % 8 || *bytes > limit || access->immediate > limit - *bytes)
        return;
    access->immediate += *bytes;
    if (sum)
        *address = sum->operands[0];
    else
        access->operand_count--;
}

bool ol_lane_simplify(OlLaneBuilder *b, OlLaneInstruction *instruction, const OlLaneType *types,
                      OlLane *results)
{
    OlLaneOp op = instruction->op;
    const OlLane *in = instruction->operands;
    if (ol_lane_has_test(op))
        return simplify_test(b, instruction, results);
    if (instruction->area == OL_AREA_HEAP)
        fold_heap_address(b, instruction);
    else if (op == OL_LANE_LOAD || op == OL_LANE_STORE)
        fold_address(b, instruction, op == OL_LANE_LOAD ? types[0] : ol_lane_type(b, in[0]));
    if (op == OL_LANE_CONST || op >= OL_LANE_LOAD)
        return false;
    if (fold_constants(b, instruction, types, results))
        return true;
    put_constant_right(b, instruction);
    switch (op) {
    case OL_LANE_SLICE:
        return simplify_slice(b, in[0], instruction->immediate, types->length, results);
    case OL_LANE_CONCAT:
        return simplify_concat(b, instruction, results);
    case OL_LANE_SPLAT:
    case OL_LANE_REDUCE_OR:
        return types->length == ol_lane_length(b, in[0]) && give(results, in[0]);
    case OL_LANE_TO_INDEX:
    case OL_LANE_FROM_INDEX:
        return simplify_conversion(b, op, in[0], types->length, results);
    default:
        if (ol_lane_is_row(op))
            return simplify_row(b, instruction, results);
        return op < OL_LANE_FADD && instruction->operand_count == 2 &&
               simplify_binary(b, op, in[0], in[1], results);
    }
}

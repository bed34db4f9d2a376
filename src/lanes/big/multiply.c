/* The routines of big products, and of the sums that are fused with products by a word. */
#include "lanes/big/products.h"

/* Words that a fused pass holds at once. */
enum { STRIP_WORDS = 8 };

static OlLane signs_of(OlLaneBuilder *b, OlLane x, OlLane y)
{
    return ol_lane_binary(b, OL_LANE_XOR, x, y);
}

OlFactor ol_factor_of(OlLaneBuilder *b, OlNumber x)
{
    OlLane word = ol_number_magnitude(b, x).words;
    return (OlFactor){word, ol_number_sign_index(b, x)};
}

/* Any two blocks */

static void build_multiply(OlLaneBuilder *b, const OlLane *in)
{
    OlRow x = ol_block_row(b, in[0]), y = ol_block_row(b, in[1]);
    ol_rows_order(b, &x, &y);
    ol_spend_fuel_on(
        b, ol_lane_binary(
               b, OL_LANE_MUL, x.count,
               ol_index_least(
                   b, y.count,
                   ol_lane_index(b, ol_big_methods(b)->thresholds.product_service.product))));
    OlLaneTest huge = ol_rows_reach(b, x, y, ol_big_methods(b)->thresholds.product_service);
    OlLaneIf served = ol_lane_if_rarely(b, huge, NULL, 0);
    ol_lane_return(b, OL_LANES(ol_big_serve(b, OL_CELL_MUL, 0, in)));
    ol_lane_end_if(b, &served);

    OlLane words = ol_lane_select(b, ol_is_zero(b, y.count), y.count, ol_sum(b, x.count, y.count));
    OlLane length = ol_words_in_limbs(b, words), product = ol_block_new(b, length);
    ol_rows_multiply(b, ol_block_limbs(b, product), x, y);
    OlLane x_size = ol_block_size(b, in[0]);
    ol_block_normalise(b, product, length, signs_of(b, x_size, ol_block_size(b, in[1])));
    ol_lane_return(b, OL_LANES(product));
}

static const OlLibraryFunction multiply = {"multiply", "ii", "i", build_multiply};

/* A block and a word */

/* Puts words above a row that fills whole limbs of a block, and sets the block's size. */
static void finish_with(OlLaneBuilder *b, OlLane block, OlRow row, OlLane top, OlLane sign)
{
    uint32_t given = ol_lane_length(b, top), limbs = ol_bits_words(given * ol_word_bits(b));
    top = ol_lane_concat(b, OL_LANES(top, ol_zero_words(b, ol_words_for(b, 64 * limbs) - given)));
    ol_lane_store(b, ol_row_place(b, row.at, row.count), top);
    ol_block_normalise(b, block, ol_plus(b, ol_words_in_limbs(b, row.count), limbs), sign);
    ol_spend_fuel_on(b, row.count);
    ol_lane_return(b, OL_LANES(block));
}

/* Takes x, a factor's word and sign, and a spare. */
static void build_scale(OlLaneBuilder *b, const OlLane *in)
{
    OlLane sign = signs_of(b, ol_block_size(b, in[0]), in[2]);
    OlRow x = ol_block_row(b, in[0]);
    OlLane block = ol_block_reuse(b, in[3], ol_plus(b, ol_words_in_limbs(b, x.count), 1));
    OlRow to = {ol_block_limbs(b, block), x.count};
    finish_with(b, block, to, ol_row_by_word(b, OL_STREAM_MUL, to.at, x, in[1]), sign);
}

static const OlLibraryFunction scale = {"multiply_by_word", "iwii", "i", build_scale};

/* Works out |x| + |y| * k or |x| - |y| * k, perhaps times j, from the low words up. The first part
 * is done in strips, where there is a j, and the rest by a stream for each step. */
typedef struct {
    OlRow x, y, to;
    OlLane k, j; /* j may be OL_NONE */
    OlLane done; /* words */
    OlLane carry, j_carry;
} Pass;

static void run_strips(OlLaneBuilder *b, Pass *pass, OlLaneOp op, OlLane common)
{
    OlLane zero = ol_lane_index(b, 0), step = ol_lane_index(b, STRIP_WORDS);
    pass->done = ol_lane_binary_with(b, OL_LANE_AND, common, -STRIP_WORDS);
    OlLaneLoop strips =
        ol_lane_count_up(b, zero, pass->done, step, OL_CARRIED(&pass->carry, &pass->j_carry));
    OlLaneType type = OL_WORDS_TYPE(STRIP_WORDS);
    OlLane x = ol_lane_load(b, ol_row_place(b, pass->x.at, strips.counter), type);
    OlLane y = ol_lane_load(b, ol_row_place(b, pass->y.at, strips.counter), type);
    OlLaneRow sum = ol_lane_row_onto(b, op, y, pass->k, pass->carry, x);
    OlLaneRow product = ol_lane_row(b, OL_LANE_MUL_ROW, sum.words, pass->j, pass->j_carry);
    ol_lane_store(b, ol_row_place(b, pass->to.at, strips.counter), product.words);
    pass->carry = sum.out;
    pass->j_carry = product.out;
    ol_lane_end_loop(b, &strips);
}

/* The rows from one word up to another. */
static OlLaneStream stretch(OlLaneBuilder *b, const Pass *pass, OlLane from, OlLane end)
{
    OlLaneStream stream = {.word = pass->k, .carry = pass->carry};
    stream.to = ol_lane_advance(b, pass->to.at, from);
    stream.a = ol_lane_advance(b, pass->y.at, from);
    stream.b = ol_lane_advance(b, pass->x.at, from);
    stream.count = ol_difference(b, end, from);
    return stream;
}

static void run_sum(OlLaneBuilder *b, Pass *pass, bool subtracts)
{
    OlLane common = ol_index_least(b, pass->x.count, pass->y.count);
    if (pass->j != OL_NONE)
        run_strips(b, pass, subtracts ? OL_LANE_MUL_SUB_ROW : OL_LANE_MUL_ADD_ROW, common);
    pass->carry = ol_lane_stream(b, subtracts ? OL_STREAM_MUL_SUB : OL_STREAM_MUL_ADD,
                                 stretch(b, pass, pass->done, common));
    OlLaneStream rest = stretch(b, pass, common, pass->to.count);
    OlLaneTest y_is_longer = ol_lane_compare(OL_TEST_GT, pass->y.count, common);
    OlLaneIf longer = ol_lane_if(b, y_is_longer, OL_CARRIED(&pass->carry));
    pass->carry = ol_lane_stream(b, OL_STREAM_MUL, rest);
    if (subtracts)
        pass->carry = ol_sum(
            b, pass->carry,
            ol_row_carry(b, OL_STREAM_NEGATE, (OlRow){rest.to, rest.count}, ol_lane_word(b, 0)));
    ol_lane_else(b, &longer);
    rest.a = rest.b;
    pass->carry = ol_lane_stream(b, subtracts ? OL_STREAM_SUB_WORD : OL_STREAM_ADD_WORD, rest);
    ol_lane_end_if(b, &longer);
}

/* The words above the row: what the sum carried out or, where it borrowed, their two's complement.
 */
static OlLane top_words(OlLaneBuilder *b, const Pass *pass, bool borrowed)
{
    if (pass->j == OL_NONE)
        return pass->carry;
    OlLane zero = ol_lane_word(b, 0);
    OlLaneRow row =
        ol_lane_row(b, OL_LANE_MUL_ROW, pass->carry, pass->j, borrowed ? zero : pass->j_carry);
    OlLane top = ol_lane_concat(b, OL_LANES(row.words, row.out));
    if (!borrowed)
        return top;
    return ol_words_add(b, OL_LANE_SUB_ROW, top, ol_lane_concat(b, OL_LANES(pass->j_carry, zero)))
        .words;
}

enum { SUM_X, SUM_X_SIGN, SUM_Y, SUM_K, SUM_K_SIGN, SUM_SPARE, SUM_J };

static void build_sum(OlLaneBuilder *b, const OlLane *in, OlLane j)
{
    OlLane sign = signs_of(b, ol_block_size(b, in[SUM_X]), in[SUM_X_SIGN]);
    OlLane y_sign = signs_of(b, ol_block_size(b, in[SUM_Y]), in[SUM_K_SIGN]);
    OlLane zero = ol_lane_word(b, 0), differ = signs_of(b, sign, y_sign);
    Pass pass = {.k = in[SUM_K], j, ol_lane_index(b, 0), zero, zero};
    pass.x = ol_block_row(b, in[SUM_X]);
    pass.y = ol_block_row(b, in[SUM_Y]);
    pass.to.count = ol_greatest(b, pass.x.count, pass.y.count);
    OlLane capacity = ol_plus(b, ol_words_in_limbs(b, pass.to.count), j == OL_NONE ? 1 : 2);
    OlLane block = ol_block_reuse(b, in[SUM_SPARE], capacity), borrow = zero;
    pass.to.at = ol_block_limbs(b, block);

    OlLaneIf choice = ol_lane_if(b, ol_is_negative(b, differ),
                                 OL_CARRIED(&pass.done, &pass.carry, &pass.j_carry, &borrow));
    run_sum(b, &pass, true);
    borrow = pass.carry;
    ol_lane_else(b, &choice);
    run_sum(b, &pass, false);
    ol_lane_end_if(b, &choice);
    if (j != OL_NONE) {
        OlLaneStream rest = stretch(b, &pass, pass.done, pass.to.count);
        pass.j_carry = ol_lane_stream(
            b, OL_STREAM_MUL,
            (OlLaneStream){rest.to, rest.to, .count = rest.count, .word = j, pass.j_carry});
    }

    OlLane top = top_words(b, &pass, false);
    choice = ol_lane_if(b, ol_is_set(b, borrow), OL_CARRIED(&top, &sign));
    borrow = ol_row_carry(b, OL_STREAM_NEGATE, pass.to, zero);
    top = top_words(b, &pass, true);
    borrow = ol_lane_concat(b, OL_LANES(borrow, ol_zero_words(b, ol_lane_length(b, top) - 1)));
    top = ol_words_add(b, OL_LANE_SUB_ROW, top, borrow).words;
    sign = y_sign;
    ol_lane_end_if(b, &choice);
    finish_with(b, block, pass.to, top, sign);
}

static void build_row_sum(OlLaneBuilder *b, const OlLane *in)
{
    build_sum(b, in, OL_NONE);
}

static void build_scaled_row_sum(OlLaneBuilder *b, const OlLane *in)
{
    build_sum(b, in, in[SUM_J]);
}

static const OlLibraryFunction row_sum = {"add_multiple", "iiiwii", "i", build_row_sum};
static const OlLibraryFunction scaled_row_sum = {"add_multiple_and_multiply", "iiiwiiw", "i",
                                                 build_scaled_row_sum};

OlLane ol_block_row_sum(OlLaneBuilder *b, OlRowSum sum, OlLane spare)
{
    return ol_library_call(b, &row_sum,
                           OL_LANES(sum.x, sum.x_sign, sum.y, sum.k.word, sum.k.sign, spare));
}

/* Routines */

OlRowSum ol_big_row_sum(const OlLowering *l, const OlStep *sum, OlLane *spare)
{
    OlLaneBuilder *b = l->b;
    bool product_is_second = ol_big_absorbed(l, &sum->operands[1]);
    const OlStep *product = ol_big_absorbed(l, &sum->operands[product_is_second]);
    uint32_t word = ol_big_word_operand(l, product);
    OlInteger x = ol_big_operand(l, &sum->operands[!product_is_second]);
    OlInteger y = ol_big_operand(l, &product->operands[!word]);
    OlFactor k = ol_factor_of(b, ol_big_operand(l, &product->operands[word]).number);
    bool subtracts = sum->cell == OL_CELL_SUB;
    k.sign = ol_lane_binary_with(b, OL_LANE_XOR, k.sign, -(subtracts && product_is_second));
    if (spare)
        *spare = ol_big_spare(l, ol_big_dies(l, x) ? x : y);
    return (OlRowSum){x.block, y.block, k, ol_lane_index(b, -(subtracts && !product_is_second))};
}

void ol_big_sum(const OlLowering *l, const OlStep *step)
{
    if (!ol_big_absorbed(l, &step->operands[0]) && !ol_big_absorbed(l, &step->operands[1]))
        return ol_big_add(l, step);
    OlLane spare;
    OlRowSum sum = ol_big_row_sum(l, step, &spare);
    ol_big_give_block(l, step, ol_block_row_sum(l->b, sum, spare));
}

static OlLane multiply_by_word(const OlLowering *l, const OlOperand *operand, OlFactor j)
{
    OlLaneBuilder *b = l->b;
    if (!ol_big_absorbed(l, operand)) {
        OlInteger x = ol_big_operand(l, operand);
        return ol_library_call(b, &scale, OL_LANES(x.block, j.word, j.sign, ol_big_spare(l, x)));
    }
    OlLane spare;
    OlRowSum sum = ol_big_row_sum(l, ol_big_absorbed(l, operand), &spare);
    OlLane x_sign = signs_of(b, sum.x_sign, j.sign), k_sign = signs_of(b, sum.k.sign, j.sign);
    return ol_library_call(b, &scaled_row_sum,
                           OL_LANES(sum.x, x_sign, sum.y, sum.k.word, k_sign, spare, j.word));
}

void ol_big_multiply(const OlLowering *l, const OlStep *step)
{
    uint32_t word = ol_big_word_operand(l, step);
    if (word != OL_NONE) {
        OlFactor j = ol_factor_of(l->b, ol_big_operand(l, &step->operands[word]).number);
        return ol_big_give_block(l, step, multiply_by_word(l, &step->operands[!word], j));
    }
    OlLane x = ol_big_block(l, ol_big_operand(l, &step->operands[0]), 0), y = x;
    if (step->operands[0].value != step->operands[1].value)
        y = ol_big_block(l, ol_big_operand(l, &step->operands[1]), 1);
    ol_big_give_block(l, step, ol_library_call(l->b, &multiply, OL_LANES(x, y)));
}

/* Shifts and bitwise operations on big integers. A block holds a magnitude, but a negative integer
 * behaves as its two's complement, as in Python. */
#include "lanes/lowering.h"

#include "host/value.h"

static const int64_t most_count = INT64_C(1) << 48; /* more bits than any heap holds */

static OlLane words_in(OlLaneBuilder *b, OlLane bits)
{
    return ol_lane_binary_with(b, OL_LANE_SHR, bits, __builtin_ctz(ol_word_bits(b)));
}

static void fill_with_zeros(OlLaneBuilder *b, OlLane to, OlLane words)
{
    ol_lane_stream(b, OL_STREAM_FILL,
                   (OlLaneStream){.to = to, .count = words, .word = ol_lane_word(b, 0)});
}

static void copy_limbs(OlLaneBuilder *b, OlLane to, OlLane from, OlLane limbs)
{
    ol_lane_stream(b, OL_STREAM_COPY_UP,
                   (OlLaneStream){.to = to, .a = from, .count = ol_limbs_in_words(b, limbs)});
}

static OlLaneTest is_negative(OlLaneBuilder *b, OlLane size)
{
    return ol_lane_compare_with(b, OL_TEST_LT, size, 0);
}

/* Shifts */

static void build_shift_left(OlLaneBuilder *b, const OlLane *in)
{
    OlLane x = in[0], spare = in[2], size = ol_block_size(b, x), length = ol_size_length(b, size);
    OlLane count = ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_EQ, size, 0), size, in[1]);
    OlLane last =
        ol_lane_binary(b, OL_LANE_ADD, length, ol_lane_binary_with(b, OL_LANE_SHR, count, 6));
    ol_require_memory(b, ol_lane_compare_with(b, OL_TEST_ULE, last, OL_MAX_INTEGER_BITS / 64));
    OlLane room = ol_lane_binary_with(b, OL_LANE_ADD, last, 1),
           block = ol_block_reuse(b, spare, room);
    OlLane limbs = ol_block_limbs(b, block), skipped = words_in(b, count);
    ol_spend_fuel_on(b, room);
    ol_block_write(b, ol_limbs_after(b, limbs, last), 0, ol_lane_index(b, 0));
    OlLaneStream shift = {.to = ol_lane_advance(b, limbs, skipped),
                          .a = ol_block_limbs(b, x),
                          .count = ol_limbs_in_words(b, length),
                          .word = ol_lane_from_index(b, count, 1)};
    OlLane out = ol_lane_stream(b, OL_STREAM_SHL, shift);
    ol_lane_store(b, ol_lane_heap(ol_limbs_after(b, shift.to, length), 0), out);
    OlLaneIf gap = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, skipped, 0), NULL, 0);
    fill_with_zeros(b, limbs, skipped);
    ol_lane_end_if(b, &gap);
    ol_block_normalise(b, block, room, size);
    ol_lane_return(b, &block, 1);
}

/* The first of so many words that is not zero, or else zero. */
static OlLane any_word(OlLaneBuilder *b, OlLane address, OlLane words)
{
    OlLane word = ol_lane_word(b, 0);
    OlLaneLoop loop =
        ol_lane_count_up(b, ol_lane_index(b, 0), words, ol_lane_index(b, 1), OL_CARRIED(&word));
    word = ol_lane_load(b, ol_lane_heap(ol_lane_advance(b, address, loop.counter), 0),
                        OL_WORDS_TYPE(1));
    ol_lane_while(b, &loop, ol_lane_compare_with(b, OL_TEST_EQ, word, 0));
    ol_lane_end_loop(b, &loop);
    return word;
}

/* Only the low words of the result are right, as many as are wanted less one. A negative integer
 * rounds down, so its magnitude grows by one if any bit is lost. */
static void build_shift_right(OlLaneBuilder *b, const OlLane *in)
{
    OlLane x = in[0], count = in[1], wanted = in[2], spare = in[3], zero = ol_lane_index(b, 0);
    OlLane size = ol_block_size(b, x), words = ol_limbs_in_words(b, ol_size_length(b, size));
    OlLane skipped = ol_index_least(b, words_in(b, count), words);
    OlLane kept = ol_index_least(b, ol_lane_binary(b, OL_LANE_SUB, words, skipped), wanted);
    OlLane lost =
        any_word(b, ol_block_limbs(b, x), ol_lane_select(b, is_negative(b, size), skipped, zero));
    uint32_t each = ol_words_for(b, 64);
    OlLane length = ol_lane_binary_with(
        b, OL_LANE_SHR, ol_lane_binary_with(b, OL_LANE_ADD, kept, each - 1), __builtin_ctz(each));
    OlLane room = ol_lane_binary_with(b, OL_LANE_ADD, length, 1),
           block = ol_block_reuse(b, spare, room);
    OlLane limbs = ol_block_limbs(b, block);
    ol_spend_fuel_on(b, room);
    OlLaneStream shift = {.to = limbs,
                          .a = ol_lane_advance(b, ol_block_limbs(b, x), skipped),
                          .count = kept,
                          .word = ol_lane_from_index(b, count, 1)};
    lost = ol_lane_binary(b, OL_LANE_OR, lost, ol_lane_stream(b, OL_STREAM_SHR, shift));
    if (each > 1)
        ol_block_write(b, ol_lane_advance(b, limbs, kept), 0, zero);
    ol_block_write(b, ol_limbs_after(b, limbs, length), 0, zero);
    OlLaneIf negative = ol_lane_if(b, is_negative(b, size), OL_CARRIED(&length));
    ol_lane_stream(
        b, OL_STREAM_ADD_WORD,
        (OlLaneStream){.to = limbs,
                       .a = limbs,
                       .count = ol_limbs_in_words(b, room),
                       .carry = ol_lane_test(b, ol_lane_compare_with(b, OL_TEST_NE, lost, 0))});
    length = room;
    ol_lane_end_if(b, &negative);
    ol_block_normalise(b, block, length, size);
    ol_lane_return(b, &block, 1);
}

static OlLane shift_count(const OlLowering *l, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    OlInteger count = ol_big_operand(l, &step->operands[1]);
    if (ol_number_is_signed(count.number)) {
        OlLaneTest negative = ol_big_is_number(count)
                                  ? ol_number_is_negative(b, count.number)
                                  : is_negative(b, ol_block_size(b, count.block));
        ol_lane_require(b, ol_lane_negated(negative),
                        ol_decline_code(step->site, OL_REASON_NEGATIVE_SHIFT));
    }
    /* A longer shift overflows a limit no more than this one. */
    bool limited = step->cell == OL_CELL_SHL && step->limit.limbs;
    return ol_big_to_count(l, count, limited ? INT64_C(64) * step->limit.limbs : most_count);
}

void ol_big_shift(const OlLowering *l, const OlStep *step)
{
    static const OlLibraryFunction left = {"shift left", "iii", "i", build_shift_left};
    static const OlLibraryFunction right = {"shift right", "iiii", "i", build_shift_right};
    OlLaneBuilder *b = l->b;
    OlInteger x = ol_big_operand(l, &step->operands[0]);
    OlLane count = shift_count(l, step), block = ol_big_block(l, x, 0), spare = ol_big_spare(l, x);
    if (step->cell == OL_CELL_SHL)
        return ol_big_give_block(l, step, ol_library_call(b, &left, OL_LANES(block, count, spare)));
    uint32_t bits_used = l->values[step->result].bits_used;
    bool in_part = bits_used != OL_NONE && !step->limit.limbs;
    OlLane wanted = ol_lane_index(b, in_part ? ol_words_for(b, bits_used) + 1 : most_count);
    ol_big_give_block(l, step, ol_library_call(b, &right, OL_LANES(block, count, wanted, spare)));
}

/* And, or and xor */

static void apply_logic(OlLaneBuilder *b, OlLane cell, OlLaneStream stream)
{
    OlLaneIf first = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_EQ, cell, OL_CELL_AND), NULL, 0);
    ol_lane_stream(b, OL_STREAM_AND, stream);
    ol_lane_else(b, &first);
    OlLaneIf second = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_EQ, cell, OL_CELL_OR), NULL, 0);
    ol_lane_stream(b, OL_STREAM_OR, stream);
    ol_lane_else(b, &second);
    ol_lane_stream(b, OL_STREAM_XOR, stream);
    ol_lane_end_if(b, &second);
    ol_lane_end_if(b, &first);
}

/* Of two integers that are not negative. */
static void build_logic(OlLaneBuilder *b, const OlLane *in)
{
    OlLane x = in[0], y = in[1], cell = in[2], spare = in[3];
    OlLane x_length = ol_block_size(b, x), y_length = ol_block_size(b, y);
    OlLane longer = ol_lane_select(b, ol_lane_compare(OL_TEST_ULT, x_length, y_length), y, x);
    OlLane common = ol_index_least(b, x_length, y_length);
    OlLane length = ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_EQ, cell, OL_CELL_AND),
                                   common, ol_block_size(b, longer));
    OlLane block = ol_block_reuse(b, spare, length), limbs = ol_block_limbs(b, block);
    ol_spend_fuel_on(b, length);
    apply_logic(b, cell,
                (OlLaneStream){.to = limbs,
                               .a = ol_block_limbs(b, x),
                               .b = ol_block_limbs(b, y),
                               .count = ol_limbs_in_words(b, common)});
    OlLaneIf elsewhere = ol_lane_if(b, ol_lane_compare(OL_TEST_NE, block, longer), NULL, 0);
    copy_limbs(b, ol_limbs_after(b, limbs, common),
               ol_limbs_after(b, ol_block_limbs(b, longer), common),
               ol_lane_binary(b, OL_LANE_SUB, length, common));
    ol_lane_end_if(b, &elsewhere);
    ol_block_normalise(b, block, length, ol_lane_index(b, 0));
    ol_lane_return(b, &block, 1);
}

static const OlLibraryFunction logic = {"logic", "iiii", "i", build_logic};

static void negate_limbs_if(OlLaneBuilder *b, OlLane sign, OlLane limbs, OlLane length)
{
    OlLaneIf negative = ol_lane_if(b, is_negative(b, sign), NULL, 0);
    ol_lane_stream(b, OL_STREAM_NEGATE,
                   (OlLaneStream){.to = limbs,
                                  .a = limbs,
                                  .count = ol_limbs_in_words(b, length),
                                  .carry = ol_lane_word(b, 0)});
    ol_lane_end_if(b, &negative);
}

/* A new block with x in two's complement, in more limbs than x has. */
static OlLane complement(OlLaneBuilder *b, OlLane x, OlLane length)
{
    OlLane block = ol_block_new(b, length), limbs = ol_block_limbs(b, block);
    fill_with_zeros(b, limbs, ol_limbs_in_words(b, length));
    copy_limbs(b, limbs, ol_block_limbs(b, x), ol_block_length(b, x));
    negate_limbs_if(b, ol_block_size(b, x), limbs, length);
    return block;
}

static void build_signed_logic(OlLaneBuilder *b, const OlLane *in)
{
    OlLane x = in[0], y = in[1], cell = in[2];
    OlLane signs = ol_lane_binary(b, OL_LANE_OR, ol_block_size(b, x), ol_block_size(b, y));
    OlLaneIf plain = ol_lane_if(b, ol_lane_negated(is_negative(b, signs)), NULL, 0);
    ol_lane_return(b, OL_LANES(ol_library_call(b, &logic, in, 4)));
    ol_lane_end_if(b, &plain);
    OlLane x_length = ol_block_length(b, x), y_length = ol_block_length(b, y);
    OlLane last =
        ol_lane_select(b, ol_lane_compare(OL_TEST_ULT, x_length, y_length), y_length, x_length);
    OlLane length = ol_lane_binary_with(b, OL_LANE_ADD, last, 1);
    OlLane block = complement(b, x, length), other = complement(b, y, length),
           limbs = ol_block_limbs(b, block);
    ol_spend_fuel_on(b, length);
    apply_logic(b, cell,
                (OlLaneStream){.to = limbs,
                               .a = limbs,
                               .b = ol_block_limbs(b, other),
                               .count = ol_limbs_in_words(b, length)});
    ol_block_release(b, other);
    OlLane sign = ol_block_read(b, ol_limbs_after(b, limbs, last), 0);
    negate_limbs_if(b, sign, limbs, length);
    ol_block_normalise(b, block, length, sign);
    ol_lane_return(b, &block, 1);
}

static OlNumber under_mask(const OlLowering *l, OlInteger x, OlNumber mask)
{
    OlLaneBuilder *b = l->b;
    const OlRange *words =
        ol_bounds_of_bits(b->arena, ol_number_length(b, mask) * ol_word_bits(b), false);
    return ol_number_from(b,
                          ol_lane_binary(b, OL_LANE_AND, ol_big_as(l, x, words).words, mask.words),
                          ol_bounds_of_bits(b->arena, ol_range_bits(mask.range), false));
}

void ol_big_bitwise(const OlLowering *l, const OlStep *step)
{
    static const OlLibraryFunction signed_logic = {"signed logic", "iiii", "i", build_signed_logic};
    OlInteger x = ol_big_operand(l, &step->operands[0]), y = ol_big_operand(l, &step->operands[1]);
    if (step->cell == OL_CELL_AND &&
        (ol_range_is_mask(x.number.range) || ol_range_is_mask(y.number.range)))
        return ol_big_give_number(l, step,
                                  ol_range_is_mask(y.number.range) ? under_mask(l, x, y.number)
                                                                   : under_mask(l, y, x.number));
    bool is_signed = ol_number_is_signed(x.number) || ol_number_is_signed(y.number);
    OlLane left = ol_big_block(l, x, 0), right = ol_big_block(l, y, 1);
    OlLane cell = ol_lane_index(l->b, step->cell),
           spare = ol_big_spare(l, ol_big_dies(l, x) ? x : y);
    ol_big_give_block(l, step,
                      ol_library_call(l->b, is_signed ? &signed_logic : &logic,
                                      OL_LANES(left, right, cell, spare)));
}

/* Counts */

static void give_count(const OlLowering *l, const OlStep *step, OlLane count)
{
    ol_big_give_number(
        l, step, ol_number_from_index(l->b, count, ol_range_of_words(l->b->arena, 0, most_count)));
}

/* The top limb of zero is its size. */
void ol_big_bit_length(const OlLowering *l, const OlStep *step)
{
    OlLane x = ol_big_block(l, ol_big_operand(l, &step->operands[0]), 0);
    give_count(l, step, ol_block_bit_length(l->b, x));
}

void ol_big_bit_count(const OlLowering *l, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    OlLane x = ol_big_block(l, ol_big_operand(l, &step->operands[0]), 0),
           length = ol_block_length(b, x);
    OlLane count = ol_lane_index(b, 0);
    ol_spend_fuel_on(b, length);
    OlLaneLoop loop = ol_lane_count_up(b, count, length, ol_lane_index(b, 1), OL_CARRIED(&count));
    OlLane limb = ol_block_read(b, ol_limbs_after(b, x, loop.counter), OL_BLOCK_LIMBS);
    count = ol_lane_binary(b, OL_LANE_ADD, count, ol_lane_unary(b, OL_LANE_POPCOUNT, limb));
    ol_lane_end_loop(b, &loop);
    give_count(l, step, count);
}

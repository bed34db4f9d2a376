/* Sums, differences and comparisons of big integers. */
#include "lanes/big/ownership.h"
#include "lanes/big/rows.h"

/* A block with the size that it counts as having. */
typedef struct {
    OlLane block, size, length;
} Term;

static Term term_of(OlLaneBuilder *b, OlLane block)
{
    OlLane size = ol_block_size(b, block);
    return (Term){block, size, ol_size_length(b, size)};
}

static Term select_term(OlLaneBuilder *b, OlLaneTest test, Term yes, Term no)
{
    return (Term){ol_lane_select(b, test, yes.block, no.block),
                  ol_lane_select(b, test, yes.size, no.size),
                  ol_lane_select(b, test, yes.length, no.length)};
}

/* For magnitudes of one length: the first limbs from the top that differ, or else equal ones. */
static void find_difference(OlLaneBuilder *b, Term x, Term y, OlLane *left, OlLane *right)
{
    OlLaneLoop loop = ol_lane_count_down(b, x.length, ol_lane_index(b, 0), ol_lane_index(b, 1),
                                         OL_CARRIED(left, right));
    *left = ol_block_read(b, ol_limbs_after(b, x.block, loop.counter), OL_BLOCK_LIMBS - 8);
    *right = ol_block_read(b, ol_limbs_after(b, y.block, loop.counter), OL_BLOCK_LIMBS - 8);
    ol_lane_while(b, &loop, ol_lane_compare(OL_TEST_EQ, *left, *right));
    ol_lane_end_loop(b, &loop);
}

/* Sums */

static OlLaneTest same_signs(OlLaneBuilder *b, Term x, Term y)
{
    return ol_lane_compare_with(b, OL_TEST_GE, ol_lane_binary(b, OL_LANE_XOR, x.size, y.size), 0);
}

/* Where x is at least as long as y. Gives the carry or the borrow, as an index. */
static OlLane add_magnitudes(OlLaneBuilder *b, bool subtracts, OlLane block, Term x, Term y)
{
    OlLaneStream low = {.to = ol_block_limbs(b, block),
                        .a = ol_block_limbs(b, x.block),
                        .b = ol_block_limbs(b, y.block),
                        .count = ol_limbs_in_words(b, y.length),
                        .carry = ol_lane_word(b, 0)};
    OlLaneStream high = {
        .to = ol_limbs_after(b, low.to, y.length),
        .a = ol_limbs_after(b, low.a, y.length),
        .count = ol_limbs_in_words(b, ol_lane_binary(b, OL_LANE_SUB, x.length, y.length))};
    high.carry = ol_lane_stream(b, subtracts ? OL_STREAM_SUB : OL_STREAM_ADD, low);
    OlLaneIf uneven =
        ol_lane_if(b, ol_lane_compare(OL_TEST_NE, x.length, y.length), OL_CARRIED(&high.carry));
    high.carry = ol_lane_stream(b, subtracts ? OL_STREAM_SUB_WORD : OL_STREAM_ADD_WORD, high);
    ol_lane_end_if(b, &uneven);
    return ol_lane_unary(b, OL_LANE_TO_INDEX, high.carry);
}

/* The commonest sum: onto a spare x that has a limb to spare, of a y that is no longer, where
 * neither is negative. The carry out of y's limbs seldom goes further than the next. */
static void add_in_place(OlLaneBuilder *b, OlLane x, OlLane y, OlLane subtracts, OlLane spare)
{
    OlLane length = ol_block_size(b, x), at = ol_block_size(b, y), zero = ol_lane_index(b, 0);
    OlLane room = ol_plus(b, ol_block_read(b, x, OL_BLOCK_CAPACITY), -1);
    OlLane others = ol_plus(b, ol_block_read(b, x, OL_BLOCK_REFERENCES), -1);
    OlLane signs = ol_lane_binary(b, OL_LANE_OR, ol_difference(b, room, length),
                                  ol_lane_binary(b, OL_LANE_OR, at, ol_difference(b, length, at)));
    OlLane faults = ol_lane_binary(
        b, OL_LANE_OR, ol_lane_binary(b, OL_LANE_OR, others, ol_difference(b, spare, x)),
        ol_lane_binary(b, OL_LANE_OR, subtracts, ol_lane_binary_with(b, OL_LANE_SHR, signs, 63)));
    OlLaneIf suits = ol_lane_if(b, ol_is_zero(b, faults), NULL, 0);
    OlLane limbs = ol_block_limbs(b, x), carry = ol_block_read(b, y, OL_BLOCK_LIMBS);
    ol_block_write(b, ol_limbs_after(b, limbs, length), 0, zero);
    ol_spend_fuel_on(b, at);
    OlLaneIf single =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_EQ, at, 1), OL_CARRIED(&at, &carry));
    OlLane y_length = at;
    at = zero;
    ol_lane_else(b, &single);
    OlRow low = {limbs, ol_limbs_in_words(b, y_length)};
    carry = ol_lane_unary(b, OL_LANE_TO_INDEX,
                          ol_rows_even(b, OL_STREAM_ADD, limbs, low, ol_block_limbs(b, y)));
    ol_lane_end_if(b, &single);
    OlLane address = ol_limbs_after(b, limbs, at);
    OlLaneLoop ripple = ol_lane_loop(b, OL_CARRIED(&address, &carry));
    OlLane sum = ol_sum(b, ol_block_read(b, address, 0), carry);
    ol_block_write(b, address, 0, sum);
    ol_lane_while(b, &ripple, ol_lane_compare(OL_TEST_ULT, sum, carry));
    address = ol_plus(b, address, sizeof(uint64_t));
    carry = ol_lane_index(b, 1);
    ol_lane_end_loop(b, &ripple);
    ol_block_write(b, x, OL_BLOCK_SIZE,
                   ol_sum(b, length, ol_block_read(b, ol_limbs_after(b, limbs, length), 0)));
    ol_lane_return(b, &x, 1);
    ol_lane_end_if(b, &suits);
}

static void build_add(OlLaneBuilder *b, const OlLane *in)
{
    add_in_place(b, in[0], in[1], in[2], in[3]);
    Term x = term_of(b, in[0]), y = term_of(b, in[1]);
    OlLane subtracts = in[2], spare = in[3];
    y.size =
        ol_size_signed(b, y.size, ol_lane_binary(b, OL_LANE_SUB, ol_lane_index(b, 0), subtracts));
    OlLane left = x.length, right = y.length,
           total = ol_lane_binary(b, OL_LANE_ADD, x.size, y.size);
    OlLaneIf close =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_EQ, total, 0), OL_CARRIED(&left, &right));
    find_difference(b, x, y, &left, &right);
    ol_lane_end_if(b, &close);
    OlLaneTest swaps = ol_lane_compare(OL_TEST_ULT, left, right);
    Term larger = select_term(b, swaps, y, x), smaller = select_term(b, swaps, x, y);

    OlLane room = ol_lane_binary_with(b, OL_LANE_ADD, larger.length, 1),
           block = ol_block_reuse(b, spare, room);
    ol_spend_fuel_on(b, ol_lane_select(b, ol_lane_compare(OL_TEST_EQ, block, larger.block),
                                       smaller.length, larger.length));
    OlLaneIf adds = ol_lane_if(b, same_signs(b, x, y), NULL, 0);
    OlLane carry = add_magnitudes(b, false, block, larger, smaller);
    ol_block_write(b, ol_limbs_after(b, block, larger.length), OL_BLOCK_LIMBS, carry);
    ol_block_write(
        b, block, OL_BLOCK_SIZE,
        ol_size_signed(b, ol_lane_binary(b, OL_LANE_ADD, larger.length, carry), larger.size));
    ol_lane_else(b, &adds);
    add_magnitudes(b, true, block, larger, smaller);
    ol_block_normalise(b, block, larger.length, larger.size);
    ol_lane_end_if(b, &adds);
    ol_lane_return(b, &block, 1);
}

OlLane ol_block_add(OlLaneBuilder *b, OlLane x, OlLane y, OlLane subtracts, OlLane spare)
{
    static const OlLibraryFunction add = {"add", "iiii", "i", build_add};
    return ol_library_call(b, &add, OL_LANES(x, y, subtracts, spare));
}

void ol_big_add(const OlLowering *l, const OlStep *step)
{
    OlInteger x = ol_big_operand(l, &step->operands[0]), y = ol_big_operand(l, &step->operands[1]);
    OlLane left = ol_big_block(l, x, 0), right = ol_big_block(l, y, 1);
    OlLane subtracts = ol_lane_index(l->b, step->cell == OL_CELL_SUB);
    ol_big_give_block(
        l, step,
        ol_block_add(l->b, left, right, subtracts, ol_big_spare(l, ol_big_dies(l, x) ? x : y)));
}

/* Copies */

void ol_big_narrow(const OlLowering *l, const OlStep *step)
{
    OlInteger x = ol_big_operand(l, &step->operands[0]);
    const OlRange *range = ol_lowering_slot(l, step->result).range;
    if (ol_big_is_number(x))
        return ol_big_give_number(l, step, x.number);
    if (step->limit.limbs)
        ol_block_require_form(l->b, x.block, step->limit,
                              ol_decline_code(step->site, OL_REASON_OVERFLOW));
    ol_lowering_define(l, step->result,
                       ol_range_is_big(range) ? ol_take_reference(l, x.value)
                                              : ol_big_as(l, x, range).words);
}

void ol_big_abs(const OlLowering *l, const OlStep *step)
{
    OlLaneBuilder *b = l->b;
    OlInteger x = ol_big_operand(l, &step->operands[0]);
    if (ol_big_is_number(x))
        return ol_big_give_number(l, step, ol_number_magnitude(b, x.number));
    OlLane negative = ol_lane_binary_with(b, OL_LANE_SHR, ol_block_size(b, x.block), 63);
    ol_big_give_block(
        l, step,
        ol_block_add(b, ol_lane_index(b, OL_HEAP_NOTHING), x.block, negative, ol_big_spare(l, x)));
}

/* Comparisons */

/* Gives an index with the sign of x - y. */
static void build_compare(OlLaneBuilder *b, const OlLane *in)
{
    Term x = term_of(b, in[0]), y = term_of(b, in[1]);
    OlLane order = ol_lane_binary(b, OL_LANE_SUB, x.size, y.size), left = order, right = order;
    OlLaneIf close =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_EQ, order, 0), OL_CARRIED(&order));
    find_difference(b, x, y, &left, &right);
    order = ol_lane_select(
        b, ol_lane_compare(OL_TEST_ULT, left, right), ol_lane_binary(b, OL_LANE_SUB, order, x.size),
        ol_lane_select(b, ol_lane_compare(OL_TEST_EQ, left, right), order, x.size));
    ol_spend_fuel_on(b, ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_EQ, order, 0), x.length,
                                       ol_lane_index(b, 0)));
    ol_lane_end_if(b, &close);
    ol_lane_return(b, &order, 1);
}

static OlNumber order_number(OlLaneBuilder *b, OlLane order)
{
    return ol_number_from_index(b, order, ol_range_of_form(b->arena, OL_SIGNED_WORD));
}

static bool has_one_limb(OlInteger x)
{
    return ol_big_is_number(x) && mpz_size(x.number.range->low) <= 1 &&
           mpz_size(x.number.range->high) <= 1;
}

/* A number that compares with the other operand, of one limb, as x does. */
static OlNumber stand_in(OlLaneBuilder *b, OlInteger x, OlInteger other)
{
    if (ol_big_is_number(x))
        return x.number;
    if (mpz_sgn(other.number.range->low) == 0 && mpz_sgn(other.number.range->high) == 0)
        return order_number(b, ol_block_size(b, x.block));
    return ol_block_to_stand_in(b, x.block, ol_number_is_signed(x.number));
}

void ol_big_compare(const OlLowering *l, const OlStep *step)
{
    static const OlLibraryFunction compare = {"compare", "ii", "i", build_compare};
    OlLaneBuilder *b = l->b;
    OlInteger x = ol_big_operand(l, &step->operands[0]), y = ol_big_operand(l, &step->operands[1]);
    OlCellUse use = {.cell = step->cell, .range = ol_bounds_of_bits(b->arena, 1, false)};
    if (has_one_limb(x) || has_one_limb(y)) {
        use.in[0] = stand_in(b, x, y);
        use.in[1] = stand_in(b, y, x);
    } else {
        OlLane left = ol_big_block(l, x, 0), right = ol_big_block(l, y, 1);
        use.in[0] = order_number(b, ol_library_call(b, &compare, OL_LANES(left, right)));
        use.in[1] = ol_number_small(b, 0);
    }
    ol_big_give_number(l, step, ol_routine_compare(b, &use));
}

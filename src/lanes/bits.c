/* The routines of bitwise operations, shifts and bit counts.
 * A shift by a variable number of words goes through the frame, as a load at that offset. */
#include "lanes/routines.h"

/* k if x is the constant 2^k - 1, else OL_NONE. */
static uint32_t mask_width(OlNumber x)
{
    mpz_srcptr mask = x.range->low;
    bool is_mask = ol_range_is_constant(x.range) && mpz_scan0(mask, 0) == mpz_popcount(mask) &&
                   !ol_number_is_signed(x);
    return is_mask ? mpz_popcount(mask) : OL_NONE;
}

static bool is_one(OlNumber x)
{
    return mask_width(x) == 1;
}

OlNumber ol_routine_bitwise(OlLaneBuilder *b, const OlCellUse *use)
{
    bool swaps = ol_range_is_constant(use->in[0].range), is_and = use->cell == OL_CELL_AND;
    OlNumber x = use->in[swaps], y = use->in[!swaps];
    if (is_and && mask_width(y) != OL_NONE)
        return ol_use_result(b, use, ol_number_low_bits(b, x, mask_width(y)));
    /* As a test, a negated bool can still be fused with the comparison behind it. */
    if (use->cell == OL_CELL_XOR && is_one(y) && !ol_number_is_signed(x) &&
        ol_range_bits(x.range) == 1)
        return ol_number_from(b, ol_lane_test(b, ol_number_is_zero(b, x)), use->range);
    const OlRange *range = use->range;
    if (use->limit.limbs)
        range = (is_and ? ol_bounds_and : ol_bounds_or)(b->arena, x.range, y.range);
    OlLaneOp op = is_and ? OL_LANE_AND : use->cell == OL_CELL_OR ? OL_LANE_OR : OL_LANE_XOR;
    uint32_t length = ol_range_length(b, range);
    OlLane left = ol_number_words(b, x, 0, length), right = ol_number_words(b, y, 0, length);
    return ol_use_result(b, use, (OlNumber){ol_lane_binary(b, op, left, right), range});
}

/* Bit counts */

static OlLane word_as_index(OlLaneBuilder *b, OlLane words, uint32_t place)
{
    return ol_lane_unary(b, OL_LANE_TO_INDEX, ol_lane_slice(b, words, place, 1));
}

/* Of a number that is not negative, as an index. */
static OlLane bit_length(OlLaneBuilder *b, OlNumber x)
{
    OlLane top = ol_lane_slice(b, x.words, 0, 1), end = ol_lane_index(b, ol_word_bits(b));
    for (uint32_t i = 1; i < ol_number_length(b, x); i++) {
        OlLane word = ol_lane_slice(b, x.words, i, 1);
        OlLaneTest used = ol_lane_compare_with(b, OL_TEST_NE, word, 0);
        top = ol_lane_select(b, used, word, top);
        end = ol_lane_select(b, used, ol_lane_index(b, (i + 1) * ol_word_bits(b)), end);
    }
    OlLane zeros = word_as_index(b, ol_lane_unary(b, OL_LANE_LEADING_ZEROS, top), 0);
    return ol_lane_binary(b, OL_LANE_SUB, end, zeros);
}

static OlNumber count_result(OlLaneBuilder *b, const OlCellUse *use, OlLane count)
{
    const OlRange *range = ol_range_of_words(b->arena, 0, ol_range_bits(use->in[0].range));
    return ol_use_result(b, use, ol_number_from_index(b, count, range));
}

OlNumber ol_routine_bit_length(OlLaneBuilder *b, const OlCellUse *use)
{
    return count_result(b, use, bit_length(b, ol_number_magnitude(b, use->in[0])));
}

OlNumber ol_routine_bit_count(OlLaneBuilder *b, const OlCellUse *use)
{
    OlLane counts = ol_lane_unary(b, OL_LANE_POPCOUNT, ol_number_magnitude(b, use->in[0]).words);
    OlLane total = ol_lane_index(b, 0);
    for (uint32_t i = 0; i < ol_lane_length(b, counts); i++)
        total = ol_lane_binary(b, OL_LANE_ADD, total, word_as_index(b, counts, i));
    return count_result(b, use, total);
}

/* Shifts */

/* A shift count as an index, cut down to most, which is no higher than it can be. */
typedef struct {
    OlLane index;
    uint32_t most;
} Count;

static OlNumber checked_count(OlLaneBuilder *b, const OlCellUse *use)
{
    ol_lane_require(b, ol_lane_negated(ol_number_is_negative(b, use->in[1])),
                    ol_use_code(use, OL_REASON_NEGATIVE_SHIFT));
    return ol_number_at_least(b, use->in[1], 0);
}

static uint32_t clamped(mpz_srcptr count, uint32_t most)
{
    return mpz_cmp_ui(count, most) < 0 ? mpz_get_ui(count) : most;
}

static Count clamp_count(OlLaneBuilder *b, OlNumber count, uint32_t most)
{
    OlLaneTest above = ol_number_less(b, ol_number_small(b, most), count);
    OlLane index = ol_lane_select(b, above, ol_lane_index(b, most), ol_number_to_index(b, count));
    return (Count){index, clamped(count.range->high, most)};
}

static OlLane whole_words(OlLaneBuilder *b, Count count)
{
    return ol_lane_binary_with(b, OL_LANE_DIV, count.index, ol_word_bits(b));
}

/* A word shifted by a count that may be as high as its width, which empties it. */
static OlLane shift_word(OlLaneBuilder *b, OlLaneOp op, OlLane word, OlNumber count)
{
    OlLaneTest inside = ol_number_less(b, count, ol_number_small(b, ol_word_bits(b)));
    OlLane shifted = ol_lane_binary(b, op, word, ol_number_words(b, count, 0, 1));
    return ol_lane_select(b, inside, shifted, ol_lane_word(b, 0));
}

static OlNumber shift_left(OlLaneBuilder *b, OlNumber x, OlNumber by, const OlRange *range)
{
    uint32_t length = ol_range_length(b, range), bits = length * ol_word_bits(b);
    if (ol_range_is_constant(by.range))
        return ol_number_shift_left(b, x, clamped(by.range->low, bits), range);
    OlLane words = ol_number_words(b, x, 0, length);
    if (length == 1)
        return (OlNumber){shift_word(b, OL_LANE_SHL, words, by), range};
    Count count = clamp_count(b, by, bits);
    uint32_t room = count.most / ol_word_bits(b);
    if (room) {
        OlLanePlace zeros = ol_lane_scratch(b, room + length);
        ol_lane_store(b, zeros, ol_zero_words(b, room));
        ol_lane_store(b, ol_lane_offset(b, zeros, room), words);
        OlLane start =
            ol_lane_binary(b, OL_LANE_SUB, ol_lane_index(b, room), whole_words(b, count));
        words = ol_lane_load(b, ol_lane_indexed(b, zeros, start), OL_WORDS_TYPE(length));
    }
    OlLane rest = ol_lane_from_index(b, count.index, 1);
    return (OlNumber){ol_lane_row(b, OL_LANE_SHL_ROW, words, rest, ol_lane_word(b, 0)).words,
                      range};
}

/* Checks the limit before the shift, which may be far too long to carry out. */
static void require_room(OlLaneBuilder *b, const OlCellUse *use, OlNumber x, OlNumber by)
{
    uint32_t bits = 64 * use->limit.limbs - use->limit.is_signed;
    uint32_t code = ol_use_code(use, OL_REASON_OVERFLOW);
    if (!use->limit.is_signed)
        ol_lane_require(b, ol_lane_negated(ol_number_is_negative(b, x)), code);
    OlLane length = bit_length(b, ol_number_without_sign(b, x));
    length = ol_lane_binary(b, OL_LANE_ADD, length, clamp_count(b, by, bits + 1).index);
    length = ol_lane_select(b, ol_number_is_zero(b, x), ol_lane_index(b, 0), length);
    ol_lane_require(b, ol_lane_compare_with(b, OL_TEST_LE, length, bits), code);
}

OlNumber ol_routine_shift_left(OlLaneBuilder *b, const OlCellUse *use)
{
    OlNumber x = use->in[0], by = checked_count(b, use);
    if (!use->limit.limbs)
        return shift_left(b, x, by, use->range);
    uint32_t beyond = 64 * use->limit.limbs + 1, most = clamped(by.range->high, beyond);
    const OlRange *exact =
        ol_bounds_shifted_left(b->arena, x.range, clamped(by.range->low, beyond), most);
    if (ol_range_is_constant(by.range) && ol_range_form(exact).limbs <= use->limit.limbs + 1)
        return ol_use_result(b, use, ol_number_shift_left(b, x, most, exact));
    if (!ol_range_fits(exact, use->limit))
        require_room(b, use, x, by);
    return shift_left(b, x, by, use->range);
}

/* The low length words of x >> count, or just their lowest bit. */
static OlLane shift_words_right(OlLaneBuilder *b, OlNumber x, Count count, uint32_t length,
                                bool one_bit)
{
    uint32_t own = ol_number_length(b, x), loaded = length + !one_bit;
    uint32_t room = count.most / ol_word_bits(b) + loaded;
    OlLane words = ol_number_words(b, x, 0, loaded), rest = ol_lane_from_index(b, count.index, 1);
    if (room > loaded) {
        OlLanePlace place = ol_lane_scratch(b, OL_MAX(room, own));
        ol_lane_store(b, place, x.words);
        if (room > own)
            ol_lane_store(b, ol_lane_offset(b, place, own), ol_number_words(b, x, own, room - own));
        place = ol_lane_indexed(b, place, whole_words(b, count));
        words = ol_lane_load(b, place, OL_WORDS_TYPE(loaded));
    }
    if (one_bit)
        return ol_lane_binary(b, OL_LANE_SHR, words,
                              ol_lane_binary_with(b, OL_LANE_REM, rest, ol_word_bits(b)));
    words = ol_lane_row(b, OL_LANE_SHR_ROW, words, rest, ol_lane_word(b, 0)).words;
    return ol_lane_slice(b, words, 0, length);
}

OlNumber ol_routine_shift_right(OlLaneBuilder *b, const OlCellUse *use)
{
    OlNumber x = use->in[0], by = checked_count(b, use);
    /* From this count on, only the sign is left. */
    uint32_t bits = ol_range_bits(x.range) - ol_number_is_signed(x);
    uint32_t least = clamped(by.range->low, bits), most = clamped(by.range->high, bits);
    if (least == most)
        return ol_use_result(b, use, ol_number_shift_right(b, x, most));
    const OlRange *exact = ol_bounds_shifted_right(b->arena, x.range, least, most);
    OlLane words;
    if (ol_number_length(b, x) > 1) {
        uint32_t used = use->limit.limbs ? OL_NONE : use->bits_used;
        uint32_t length = ol_words_for(b, OL_MIN(used, ol_range_bits(exact)));
        words = shift_words_right(b, x, clamp_count(b, by, bits), length, used == 1);
    } else if (ol_number_is_signed(x)) {
        OlLane count = ol_lane_from_index(b, clamp_count(b, by, ol_word_bits(b) - 1).index, 1);
        words = ol_lane_binary(b, OL_LANE_SHR_SIGNED, x.words, count);
    } else {
        words = shift_word(b, OL_LANE_SHR, x.words, by);
    }
    return ol_use_result(b, use, ol_number_from(b, words, exact));
}

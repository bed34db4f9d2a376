/* Small steps on rows in the heap, from which products and divisions are built. */
#include "lanes/big/rows.h"

OlLane ol_words_in_limbs(OlLaneBuilder *b, OlLane words)
{
    unsigned each = ol_words_for(b, 64);
    return ol_lane_binary_with(b, OL_LANE_SHR, ol_plus(b, words, each - 1), __builtin_ctz(each));
}

OlRow ol_block_row(OlLaneBuilder *b, OlLane block)
{
    OlLane count = ol_limbs_in_words(b, ol_block_length(b, block));
    return (OlRow){ol_block_limbs(b, block), count};
}

OlLane ol_block_for_words(OlLaneBuilder *b, OlLane words)
{
    return ol_block_new(b, ol_plus(b, ol_words_in_limbs(b, words), ol_word_bits(b) < 64));
}

void ol_block_finish(OlLaneBuilder *b, OlLane block, OlLane words, OlLane sign)
{
    if (ol_word_bits(b) < 64)
        ol_block_write(b, ol_lane_advance(b, block, words), OL_BLOCK_LIMBS, ol_lane_index(b, 0));
    ol_block_normalise(b, block, ol_words_in_limbs(b, words), sign);
}

OlRow ol_row_above(OlLaneBuilder *b, OlRow row, OlLane words)
{
    OlLane at = ol_lane_advance(b, row.at, words);
    return (OlRow){at, ol_difference(b, row.count, words)};
}

OlRow ol_row_trimmed(OlLaneBuilder *b, OlRow row)
{
    OlLaneLoop search = ol_lane_loop(b, OL_CARRIED(&row.count));
    ol_lane_while(b, &search, ol_lane_compare_with(b, OL_TEST_GT, row.count, 0));
    OlLane below = ol_plus(b, row.count, -1);
    ol_lane_while(b, &search, ol_is_zero(b, ol_row_word(b, row.at, below)));
    row.count = below;
    ol_lane_end_loop(b, &search);
    return row;
}

OlLanePlace ol_row_place(OlLaneBuilder *b, OlLane at, OlLane index)
{
    return ol_lane_heap(ol_lane_advance(b, at, index), 0);
}

OlLane ol_row_word(OlLaneBuilder *b, OlLane at, OlLane index)
{
    return ol_lane_load(b, ol_row_place(b, at, index), OL_WORDS_TYPE(1));
}

void ol_row_clear(OlLaneBuilder *b, OlRow row)
{
    ol_row_by_word(b, OL_STREAM_FILL, row.at, row, ol_lane_word(b, 0));
}

void ol_row_copy(OlLaneBuilder *b, OlLane to, OlRow row)
{
    ol_lane_stream(b, OL_STREAM_COPY_UP, (OlLaneStream){to, row.at, .count = row.count});
}

OlLane ol_row_by_word(OlLaneBuilder *b, OlStreamKind kind, OlLane to, OlRow row, OlLane word)
{
    OlLaneStream stream = {to, row.at, .count = row.count, .word = word, ol_lane_word(b, 0)};
    return ol_lane_stream(b, kind, stream);
}

OlLane ol_row_carry(OlLaneBuilder *b, OlStreamKind kind, OlRow row, OlLane carry)
{
    OlLaneStream stream = {row.at, row.at, .count = row.count, .carry = carry};
    return ol_lane_stream(b, kind, stream);
}

OlLane ol_rows_even(OlLaneBuilder *b, OlStreamKind kind, OlLane to, OlRow x, OlLane y)
{
    OlLaneStream stream = {to, x.at, y, x.count, .carry = ol_lane_word(b, 0)};
    return ol_lane_stream(b, kind, stream);
}

OlLane ol_rows_uneven(OlLaneBuilder *b, OlStreamKind kind, OlLane to, OlRow x, OlRow y)
{
    OlLane carry = ol_rows_even(b, kind, to, (OlRow){x.at, y.count}, y.at);
    OlRow rest = ol_row_above(b, x, y.count);
    OlLaneStream stream = {ol_lane_advance(b, to, y.count), rest.at, .count = rest.count,
                           .carry = carry};
    return ol_lane_stream(b, kind == OL_STREAM_ADD ? OL_STREAM_ADD_WORD : OL_STREAM_SUB_WORD,
                          stream);
}

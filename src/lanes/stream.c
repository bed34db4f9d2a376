/* The table of streams, and what each computes, word by word. */
#include "lanes/stream.h"

#include "lanes/meaning.h"

#include <string.h>

typedef unsigned __int128 Double;

const OlStreamInfo ol_streams[OL_STREAM_KIND_COUNT] = {
#define X(id, name, fields, gives, overlap) {name, gives, OL_OVERLAP_##overlap},
    OL_STREAMS(X)
#undef X
};

uint64_t ol_stream_work(OlStreamKind kind, const uint64_t *fields)
{
    uint64_t count = fields[OL_STREAM_COUNT];
    if (kind == OL_STREAM_SQUARE)
        return count * (count + 1) / 2;
    if (kind == OL_STREAM_PRODUCT)
        return count * fields[OL_STREAM_B_COUNT];
    return kind == OL_STREAM_REDUCE ? count * count : count;
}

typedef struct {
    unsigned bits;
    uint8_t *to;
    const uint8_t *a, *b; /* NULL reads as zeros */
    uint64_t count, word;
} Rows;

static uint64_t get(const Rows *rows, const uint8_t *row, uint64_t i)
{
    uint64_t word = 0;
    if (row)
        memcpy(&word, row + i * (rows->bits / 8), rows->bits / 8);
    return word;
}

static void put(const Rows *rows, uint64_t i, uint64_t word)
{
    memcpy(rows->to + i * (rows->bits / 8), &word, rows->bits / 8);
}

/* Word i of the result below, and above it what passes to the next word. */
static Double step(OlStreamKind kind, const Rows *rows, uint64_t i, uint64_t carry)
{
    unsigned bits = rows->bits, shift = rows->word % bits;
    uint64_t mask = ol_lane_mask(bits), a = get(rows, rows->a, i), b = get(rows, rows->b, i);
    switch (kind) {
    case OL_STREAM_FILL:
        return rows->word;
    case OL_STREAM_NOT:
        return ~a;
    case OL_STREAM_AND:
        return a & b;
    case OL_STREAM_AND_NOT:
        return a & ~b;
    case OL_STREAM_OR:
        return a | b;
    case OL_STREAM_XOR:
        return a ^ b;
    case OL_STREAM_ADD:
    case OL_STREAM_ADD_WORD:
        return (Double)a + b + carry;
    case OL_STREAM_SUB:
    case OL_STREAM_SUB_WORD: /* ~(~a + x) is a - x, and it borrows what the sum carries */
        return ((Double)(~a & mask) + b + carry) ^ mask;
    case OL_STREAM_NEGATE:
        return ((Double)mask + a + carry) ^ mask;
    case OL_STREAM_MUL:
    case OL_STREAM_MUL_ADD:
        return (Double)a * rows->word + b + carry;
    case OL_STREAM_MUL_SUB:
        return ((Double)a * rows->word + (~b & mask) + carry) ^ mask;
    case OL_STREAM_DIV: {
        if (carry >= rows->word)
            return (Double)mask << bits | (ol_lane_junk(a + carry) & mask);
        Double dividend = (Double)carry << bits | a;
        return (dividend % rows->word) << bits | dividend / rows->word;
    }
    case OL_STREAM_SHL:
        return ((Double)a << bits | (i ? get(rows, rows->a, i - 1) : 0)) >> (bits - shift);
    case OL_STREAM_SHR:
        return ((Double)(i + 1 < rows->count ? get(rows, rows->a, i + 1) : 0) << bits | a) >> shift;
    default:
        return a;
    }
}

static uint64_t run_row(OlStreamKind kind, const Rows *rows, uint64_t carry)
{
    bool downwards = kind == OL_STREAM_DIV || ol_streams[kind].overlap == OL_OVERLAP_ABOVE;
    for (uint64_t done = 0; done < rows->count; done++) {
        uint64_t i = downwards ? rows->count - 1 - done : done;
        Double both = step(kind, rows, i, carry);
        put(rows, i, (uint64_t)both);
        carry = both >> rows->bits;
    }
    return carry;
}

static uint64_t run_shift(OlStreamKind kind, const Rows *rows)
{
    unsigned bits = rows->bits, shift = rows->word % bits;
    Double out = kind == OL_STREAM_SHL
                     ? (Double)get(rows, rows->a, rows->count - 1) << shift >> bits
                     : (Double)get(rows, rows->a, 0) << (bits - shift);
    run_row(kind, rows, 0);
    return (uint64_t)out & ol_lane_mask(bits);
}

/* Adds a multiple of a at word i of to, and gives the top word. */
static uint64_t add_multiple(Rows rows, uint64_t i, uint64_t factor)
{
    rows.b = rows.to += i * (rows.bits / 8);
    rows.word = factor & ol_lane_mask(rows.bits);
    return run_row(OL_STREAM_MUL_ADD, &rows, 0);
}

static void run_product(const Rows *rows, const uint8_t *b, uint64_t b_count)
{
    memset(rows->to, 0, rows->count * (rows->bits / 8));
    for (uint64_t i = 0; i < b_count; i++)
        put(rows, rows->count + i, add_multiple(*rows, i, get(rows, b, i)));
}

static uint64_t run_reduction(const Rows *rows)
{
    Double sum = 0;
    for (uint64_t i = 0; i < rows->count; i++, sum >>= rows->bits) {
        sum += add_multiple(*rows, i, get(rows, rows->to, i) * rows->word);
        sum += get(rows, rows->to, rows->count + i);
        put(rows, rows->count + i, (uint64_t)sum);
    }
    return sum;
}

static bool may_overlap(OlStreamOverlap overlap, uint64_t to, uint64_t from)
{
    if (to == from)
        return overlap != OL_OVERLAP_NONE;
    return overlap == (to < from ? OL_OVERLAP_BELOW : OL_OVERLAP_ABOVE);
}

bool ol_stream_run(OlStreamKind kind, unsigned word_bits, const OlMemory *memory, uint64_t *fields)
{
    bool nest = ol_stream_is_nest(kind);
    uint64_t count = fields[OL_STREAM_COUNT], to = fields[OL_STREAM_TO], size = word_bits / 8;
    uint64_t b_count = kind == OL_STREAM_PRODUCT ? fields[OL_STREAM_B_COUNT] : count;
    if (count == 0 || b_count == 0)
        return true;
    if (count > memory->size || b_count > memory->size)
        return false;
    uint64_t bytes[] = {(nest ? count + b_count : count) * size, count * size, b_count * size};
    uint8_t *found[OL_COUNT(bytes)] = {ol_memory_find(memory, to, bytes[OL_STREAM_TO], true)};
    if (!found[OL_STREAM_TO] || to % size)
        return false;
    for (OlStreamField field = OL_STREAM_A; field <= OL_STREAM_B; field++) {
        if (!ol_stream_uses(kind, field))
            continue;
        uint64_t from = fields[field];
        found[field] = ol_memory_find(memory, from, bytes[field], false);
        bool clear = from + bytes[field] <= to || to + bytes[OL_STREAM_TO] <= from;
        if (!found[field] || from % size ||
            !(clear || may_overlap(ol_streams[kind].overlap, to, from)))
            return false;
    }
    Rows rows = {word_bits, found[OL_STREAM_TO],   found[OL_STREAM_A], found[OL_STREAM_B],
                 count,     fields[OL_STREAM_WORD]};
    if (kind == OL_STREAM_REDUCE)
        fields[OL_STREAM_CARRY] = run_reduction(&rows);
    else if (nest)
        run_product(&rows, kind == OL_STREAM_SQUARE ? rows.a : rows.b, b_count);
    else if (kind == OL_STREAM_SHL || kind == OL_STREAM_SHR)
        fields[OL_STREAM_CARRY] = run_shift(kind, &rows);
    else
        fields[OL_STREAM_CARRY] = run_row(kind, &rows, fields[OL_STREAM_CARRY]);
    return true;
}

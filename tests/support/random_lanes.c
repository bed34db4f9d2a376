/* Generates lane programs through the builder.
 *
 * A pool holds the values that dominate the current point. Each statement picks operands from it,
 * reshapes them to the types it needs and adds its results. When a scope closes, its values are
 * mixed into a checksum in the ports, so they stay live until then and any wrong word shows. Each
 * seed has a style of its own: how long its vectors are, and how many values it keeps. */
#include "support/random_lanes.h"

#include "lanes/builder.h"
#include "lanes/model.h"

#include <string.h>

enum {
    INPUT_BYTES = 2048, /* of the ports; checksums and stores follow */
    SLOT_BYTES = 8 * OL_LANE_MAX_LENGTH,
    MEMORY_LIMBS = 2 * OL_LANE_MAX_LENGTH, /* in the table, and in the frame's scratch */
    MAX_FUNCTIONS = 4,
    MAX_CARRIED = 6,
    MAX_PASSED = 24,
    REFUEL = 50,
    HEAP_BYTES = 1024,
    ROW_BYTES = 512, /* the most in a stream's source */
};

typedef struct {
    OlArena *arena;
    uint64_t state;
    OlLaneBuilder *b, *builders[MAX_FUNCTIONS];
    uint32_t function_count, word_bits;
    uint32_t longest, kept; /* the style */
    OlIndexVec pool;
    uint32_t scope; /* where the innermost scope's values start in the pool */
    uint32_t depth, loops, calls;
    bool has_scratch;
    OlLanePlace scratch;
} Generator;

static uint64_t next_random(uint64_t *state)
{
    unsigned __int128 product =
        (unsigned __int128)(*state += 0xA0761D6478BD642F) * 0xE7037ED1A0B428DB;
    uint64_t mixed = (uint64_t)(product >> 64) ^ (uint64_t)product;
    return (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 ^ mixed >> 32;
}

/* Biased to the words that make carries, and to the edges of immediate fields. */
static uint64_t awkward_number(uint64_t *state)
{
    uint64_t choice = next_random(state), power = UINT64_C(1) << (choice >> 8) % 64;
    uint64_t field = UINT64_C(1) << (15 + (choice >> 8) % 2);
    const uint64_t edges[] = {0,
                              1,
                              UINT64_MAX,
                              power,
                              power - 1,
                              -power,
                              (choice >> 8) % 70,
                              field - (choice >> 20) % 2,
                              -field - (choice >> 20) % 2};
    return choice % 16 < OL_COUNT(edges) ? edges[choice % 16] : next_random(state);
}

static uint32_t below(Generator *g, uint32_t limit)
{
    return next_random(&g->state) % limit;
}

static bool one_in(Generator *g, uint32_t count)
{
    return below(g, count) == 0;
}

static uint32_t between(Generator *g, uint32_t first, uint32_t last)
{
    return first + below(g, last - first + 1);
}

/* Values */

static uint32_t words_in(const Generator *g, uint32_t limbs)
{
    return limbs * 64 / g->word_bits;
}

/* A length for an operation that holds so many vectors at once, beside a few scalars. */
static uint32_t some_length(Generator *g, uint32_t vectors)
{
    uint32_t most = OL_MIN(g->longest, (words_in(g, OL_LANE_MAX_DEMAND) - 3) / vectors);
    return one_in(g, 4) ? most : one_in(g, 3) ? 1 : between(g, 1, most);
}

static OlLaneType some_type(Generator *g, uint32_t vectors)
{
    if (one_in(g, 3))
        return one_in(g, 2) ? OL_INDEX_TYPE : OL_FLOAT_TYPE;
    return OL_WORDS_TYPE(some_length(g, vectors));
}

static OlLaneType some_scalar(Generator *g)
{
    return one_in(g, 3) ? OL_INDEX_TYPE : OL_WORDS_TYPE(1);
}

static OlLane constant(Generator *g, OlLaneType type)
{
    static const double floats[] = {
        0.0, -0.0, 1.0, -2.5, 0.1, 1e300, 0x1p53, __builtin_inf(), __builtin_nan("")};
    if (type.kind == OL_LANE_FLOAT)
        return ol_lane_float(g->b, floats[below(g, OL_COUNT(floats))]);
    if (one_in(g, 3))
        return ol_lane_filled(g->b, type, awkward_number(&g->state));
    uint64_t data[OL_LANE_MAX_WORDS];
    for (uint32_t i = 0; i < type.length; i++)
        data[i] = awkward_number(&g->state);
    return ol_lane_const(g->b, type, data);
}

static OlLane input(Generator *g, OlLaneType type)
{
    OlLanePlace place = ol_lane_place(OL_AREA_PORTS, 8 * below(g, (INPUT_BYTES - SLOT_BYTES) / 8));
    if (type.kind == OL_LANE_CARRY)
        return constant(g, type);
    if (type.kind == OL_LANE_FLOAT && !one_in(g, 4))
        return ol_lane_unary(g->b, OL_LANE_TO_FLOAT, ol_lane_load(g->b, place, OL_INDEX_TYPE));
    return ol_lane_load(g->b, place, type);
}

static OlLane pick(Generator *g, OlLaneType type)
{
    OlLane found = OL_NONE;
    for (uint32_t tries = 0; g->pool.count && found == OL_NONE && tries < 8; tries++) {
        uint32_t reach = one_in(g, 2) ? OL_MIN(g->pool.count, 4) : g->pool.count;
        OlLane value = g->pool.items[g->pool.count - 1 - below(g, reach)];
        OlLaneType has = ol_lane_type(g->b, value);
        if (has.kind == type.kind && (tries > 2 || has.length == type.length))
            found = value;
    }
    if (found == OL_NONE)
        return input(g, type);
    uint32_t length = ol_lane_length(g->b, found);
    if (length == type.length)
        return found;
    if (length > type.length)
        return ol_lane_slice(g->b, found, below(g, length - type.length + 1), type.length);
    OlLane rest = pick(g, OL_WORDS_TYPE(type.length - length));
    return one_in(g, 2) ? ol_lane_concat(g->b, OL_LANES(found, rest))
                        : ol_lane_concat(g->b, OL_LANES(rest, found));
}

static OlLane operand(Generator *g, OlLaneType type)
{
    return one_in(g, 6) ? constant(g, type) : pick(g, type);
}

static OlLane word(Generator *g)
{
    return operand(g, OL_WORDS_TYPE(1));
}

/* An index from 0 to mask. */
static OlLane small_index(Generator *g, uint32_t mask)
{
    return ol_lane_binary_with(g->b, OL_LANE_AND, operand(g, OL_INDEX_TYPE), mask);
}

static OlLaneTest some_test(Generator *g)
{
    OlLaneCondition condition = below(g, OL_TEST_COUNT);
    OlLaneType type = condition >= OL_TEST_FEQ ? OL_FLOAT_TYPE : some_scalar(g);
    OlLane left = operand(g, type);
    return ol_lane_compare(condition, left, operand(g, type));
}

/* Fails in one run of some hundreds. */
static OlLaneTest likely_test(Generator *g)
{
    OlLane mixed = ol_lane_binary_with(g->b, OL_LANE_MUL, pick(g, OL_WORDS_TYPE(1)),
                                       0x9E3779B97F4A7C15 >> 1 | 1);
    OlLane top = ol_lane_binary_with(g->b, OL_LANE_SHR, mixed, g->word_bits - 8);
    return ol_lane_compare_with(g->b, OL_TEST_NE, top, between(g, 1, 127));
}

/* Devices may differ in the bits of a NaN. */
static OlLane storable(Generator *g, OlLane value)
{
    OlLaneKind kind = ol_lane_type(g->b, value).kind;
    if (kind == OL_LANE_CARRY)
        return ol_lane_unary(g->b, OL_LANE_CARRY_WORD, value);
    if (kind != OL_LANE_FLOAT)
        return value;
    OlLane other = ol_lane_float(g->b, 42.5);
    return ol_lane_select(g->b, ol_lane_compare(OL_TEST_FEQ, value, value), value, other);
}

static void observe(Generator *g, OlLane value)
{
    OlLaneBuilder *b = g->b;
    value = storable(g, value);
    OlLaneType type = ol_lane_type(b, value);
    uint32_t offset =
        INPUT_BYTES + 8 * below(g, (OL_RANDOM_PORT_BYTES - INPUT_BYTES - SLOT_BYTES) / 8);
    OlLanePlace place = ol_lane_place(OL_AREA_PORTS, offset);
    if (type.kind != OL_LANE_FLOAT && type.length * 3 <= words_in(g, OL_LANE_MAX_DEMAND))
        value = ol_lane_binary(b, OL_LANE_SUB, value, ol_lane_load(b, place, type));
    ol_lane_store(b, place, value);
}

/* Some values are dropped unseen, or seen in part, to leave dead code and dead words. */
static void retire(Generator *g, OlLane value)
{
    uint32_t length = ol_lane_length(g->b, value);
    if (length > 1 && one_in(g, 8))
        observe(g, ol_lane_slice(g->b, value, 0, between(g, 1, length - 1)));
    else if (!one_in(g, 8))
        observe(g, value);
}

static void keep(Generator *g, OlLane value)
{
    OL_PUSH(g->arena, g->pool, value);
    if (g->pool.count <= g->kept)
        return;
    OlLane *evicted = &g->pool.items[between(g, g->scope, g->pool.count - 1)];
    retire(g, *evicted);
    *evicted = g->pool.items[--g->pool.count];
}

/* Straight-line statements */

static void move_words(Generator *g)
{
    OlLaneBuilder *b = g->b;
    uint32_t length = some_length(g, 2), limb = between(g, 1, words_in(g, 1));
    OlLane vector = operand(g, OL_WORDS_TYPE(length));
    uint32_t cut = below(g, length), kept = between(g, 1, length);
    switch (below(g, 7)) {
    case 0:
        return keep(g, ol_lane_splat(b, word(g), length));
    case 1:
        return keep(g, ol_lane_unary(b, OL_LANE_TO_INDEX, pick(g, OL_WORDS_TYPE(limb))));
    case 2:
        return keep(g, ol_lane_from_index(b, pick(g, OL_INDEX_TYPE), limb));
    case 3:
        return keep(g, ol_lane_unary(b, OL_LANE_REDUCE_OR, vector));
    case 4:
        return keep(g, ol_lane_slice(b, vector, length - kept, kept));
    default: {
        OlLane high = ol_lane_slice(b, vector, cut, length - cut);
        OlLane low = ol_lane_slice(b, vector, one_in(g, 2) ? 0 : length - cut, cut);
        keep(g, ol_lane_concat(b, OL_LANES(high, low)));
    }
    }
}

static void work_on_words(Generator *g)
{
    OlLaneBuilder *b = g->b;
    OlLaneOp op = between(g, OL_LANE_ADD, OL_LANE_POPCOUNT);
    OlLaneType type = one_in(g, 2) ? some_scalar(g) : OL_WORDS_TYPE(some_length(g, 3));
    OlLane left = operand(g, type);
    if (op >= OL_LANE_LEADING_ZEROS)
        return keep(g, ol_lane_unary(b, op, left));
    OlLane right = operand(g, one_in(g, 2) ? type : (OlLaneType){type.kind, 1});
    if (op >= OL_LANE_SHL)
        right = ol_lane_binary_with(b, OL_LANE_AND, right, ol_lane_bits(type, g->word_bits) - 1);
    if (op >= OL_LANE_DIV && op <= OL_LANE_REM_SIGNED)
        right = ol_lane_binary_with(b, OL_LANE_OR, right, 1 << below(g, 3));
    if (op == OL_LANE_DIV_SIGNED || op == OL_LANE_REM_SIGNED)
        left = ol_lane_binary_with(b, OL_LANE_OR, left, 1);
    keep(g, ol_lane_binary(b, op, left, right));
}

static void work_checked(Generator *g)
{
    OlLaneOp op = between(g, OL_LANE_ADD_CHECKED, OL_LANE_MUL_CHECKED);
    OlLaneType type = some_scalar(g);
    uint32_t shift = op == OL_LANE_MUL_CHECKED ? ol_lane_bits(type, g->word_bits) / 2 : 1;
    if (one_in(g, 16))
        shift = 0;
    OlLane left = ol_lane_binary_with(g->b, OL_LANE_SHR_SIGNED, operand(g, type), shift);
    OlLane right = ol_lane_binary_with(g->b, OL_LANE_SHR_SIGNED, operand(g, type), shift);
    keep(g, ol_lane_checked(g->b, op, left, right, between(g, 1, 100000)));
}

static void work_on_row(Generator *g)
{
    OlLaneBuilder *b = g->b;
    OlLaneOp op = one_in(g, 3) ? between(g, OL_LANE_ADD_ROW, OL_LANE_SUB_ROW)
                               : between(g, OL_LANE_MUL_ROW, OL_LANE_SHR_ROW);
    bool carries = ol_lane_is_carry_row(op);
    bool onto = op == OL_LANE_MUL_ADD_ROW || op == OL_LANE_MUL_SUB_ROW;
    OlLaneType type = OL_WORDS_TYPE(some_length(g, carries || onto ? 3 : 2));
    OlLane in = operand(g, carries ? OL_CARRY_TYPE : OL_WORDS_TYPE(1));
    for (uint32_t chain = one_in(g, 3) ? between(g, 2, 3) : 1; chain; chain--) {
        OlLane a = operand(g, type), by = carries && !one_in(g, 4) ? operand(g, type) : word(g);
        if (op == OL_LANE_DIV_ROW) {
            by = ol_lane_binary_with(b, OL_LANE_OR, by, 1 << below(g, 3));
            in = ol_lane_binary(b, OL_LANE_REM, in, by);
        }
        OlLaneRow row = ol_lane_row_onto(b, op, a, by, in, onto ? operand(g, type) : OL_NONE);
        keep(g, row.words);
        in = row.out;
    }
    if (!one_in(g, 4))
        keep(g, in);
}

static void work_on_floats(Generator *g)
{
    OlLaneBuilder *b = g->b;
    OlLaneOp op = between(g, OL_LANE_FADD, OL_LANE_FROM_FLOAT);
    OlLane a = operand(g, op == OL_LANE_TO_FLOAT ? OL_INDEX_TYPE : OL_FLOAT_TYPE);
    if (op == OL_LANE_FROM_FLOAT) {
        OlLane size = ol_lane_unary(b, OL_LANE_FABS, a), limit = ol_lane_float(b, 0x1p63);
        a = ol_lane_select(b, ol_lane_compare(OL_TEST_FLT, size, limit), a, ol_lane_float(b, -7.5));
    }
    keep(g, op <= OL_LANE_FDIV ? ol_lane_binary(b, op, a, operand(g, OL_FLOAT_TYPE))
                               : ol_lane_unary(b, op, a));
}

static void choose(Generator *g)
{
    OlLaneTest test = some_test(g);
    if (one_in(g, 3)) {
        OlLane truth = ol_lane_test(g->b, test);
        keep(g, truth);
        OlLaneCondition condition = below(g, OL_TEST_FEQ);
        test = ol_lane_compare_with(g->b, condition, truth, below(g, 2));
    }
    OlLaneType type = some_type(g, 3);
    OlLane yes = operand(g, type);
    keep(g, ol_lane_select(g->b, test, yes, operand(g, type)));
}

static void use_memory(Generator *g)
{
    OlLaneBuilder *b = g->b;
    OlLaneArea area = below(g, g->has_scratch ? 3 : 2);
    OlLanePlace place = ol_lane_place(area, area == OL_AREA_FRAME ? g->scratch.offset : 0);
    place = ol_lane_offset(b, place, words_in(g, below(g, MEMORY_LIMBS - OL_LANE_MAX_LENGTH - 15)));
    if (one_in(g, 2))
        place = ol_lane_indexed(b, place, small_index(g, 15));
    if (area == OL_AREA_CONSTANTS || one_in(g, 2))
        keep(g, ol_lane_load(b, place, some_type(g, 1)));
    else
        ol_lane_store(b, place, storable(g, operand(g, some_type(g, 1))));
    if (area == OL_AREA_FRAME && one_in(g, 3)) {
        ol_lane_service(b, g->scratch);
        keep(g, ol_lane_load(b, g->scratch, OL_INDEX_TYPE));
    }
}

static void use_heap(Generator *g)
{
    OlLaneBuilder *b = g->b;
    uint32_t offset = 8 * below(g, (HEAP_BYTES - SLOT_BYTES) / 16);
    OlLanePlace place = ol_lane_heap(OL_NONE, OL_HEAP_BASE + offset);
    if (!one_in(g, 3)) {
        OlLane address = ol_lane_binary_with(b, OL_LANE_OR, small_index(g, 63), OL_HEAP_BASE);
        place = ol_lane_heap(ol_lane_binary_with(b, OL_LANE_ADD, address, below(g, 17)), offset);
    }
    switch (below(g, 4)) {
    case 0:
        return keep(g, ol_lane_load(b, place, some_type(g, 1)));
    case 1:
        return ol_lane_store(b, place, storable(g, operand(g, some_type(g, 1))));
    case 2:
        place.offset += below(g, 8);
        return keep(g, ol_lane_load_byte(b, place));
    default:
        place.offset += below(g, 8);
        ol_lane_store_byte(b, place, operand(g, OL_INDEX_TYPE));
    }
}

static OlLane source_row(Generator *g)
{
    OlLaneArea area = below(g, g->has_scratch ? 3 : 2);
    OlLanePlace place = ol_lane_place(area, area == OL_AREA_FRAME ? g->scratch.offset : 0);
    if (one_in(g, 4))
        place = ol_lane_heap(OL_NONE, OL_HEAP_BASE);
    return ol_lane_address(g->b, ol_lane_indexed(g->b, place, small_index(g, 15)));
}

/* Makes the low word of a reduction's modulus odd, and gives its negated inverse. */
static OlLane prepare_modulus(Generator *g, OlLane address)
{
    OlLaneBuilder *b = g->b;
    uint64_t low = awkward_number(&g->state) | 1, inverse = low;
    while (low * inverse != 1)
        inverse *= 2 - low * inverse;
    ol_lane_store(b, ol_lane_heap(address, 0), ol_lane_word(b, low));
    return ol_lane_word(b, -inverse);
}

/* The result goes among the checksums. */
static void add_stream(Generator *g)
{
    OlLaneBuilder *b = g->b;
    OlStreamKind kind = below(g, OL_STREAM_KIND_COUNT);
    uint32_t room = OL_RANDOM_PORT_BYTES - INPUT_BYTES - 2 * ROW_BYTES;
    OlLanePlace to = ol_lane_place(OL_AREA_PORTS, INPUT_BYTES + 8 * below(g, room / 8));
    OlLaneStream stream = {.to = ol_lane_address(b, to)};
    bool in_place = ol_streams[kind].overlap != OL_OVERLAP_NONE;
    stream.a = in_place && one_in(g, 3) ? stream.to : source_row(g);
    stream.b = in_place && one_in(g, 3) ? stream.to : source_row(g);
    stream.count = small_index(g, one_in(g, 2) ? 3 : ROW_BYTES / 8 - 1);
    stream.b_count = small_index(g, 7);
    stream.word = word(g);
    stream.carry = word(g);
    if (kind >= OL_STREAM_ADD && kind <= OL_STREAM_NEGATE) {
        stream.carry = ol_lane_binary_with(b, OL_LANE_AND, stream.carry, 1);
    } else if (kind == OL_STREAM_DIV) {
        stream.word = ol_lane_binary_with(b, OL_LANE_OR, stream.word, 1 << below(g, 3));
        stream.carry = ol_lane_binary(b, OL_LANE_REM, stream.carry, stream.word);
    } else if (kind == OL_STREAM_REDUCE) {
        stream.a = ol_lane_index(b, OL_HEAP_BASE);
        stream.word = prepare_modulus(g, stream.a);
    }
    OlLane result = ol_lane_stream(b, kind, stream);
    if (result != OL_NONE)
        keep(g, result);
}

static void probe(Generator *g)
{
    OlLane shown[] = {pick(g, OL_INDEX_TYPE), pick(g, OL_FLOAT_TYPE), word(g),
                      pick(g, OL_WORDS_TYPE(between(g, 2, 12)))};
    ol_lane_probe(g->b, between(g, 1, 2 * REFUEL), shown, OL_COUNT(shown));
}

static void maybe_stop(Generator *g)
{
    if (one_in(g, 6))
        return probe(g);
    if (one_in(g, 6))
        return ol_lane_fuel_by(g->b, small_index(g, 63));
    if (one_in(g, 2))
        return ol_lane_fuel(g->b, between(g, 1, 2 * REFUEL));
    OlLaneTest test = likely_test(g);
    uint32_t code = between(g, 1, 100000);
    if (one_in(g, 2))
        return ol_lane_require(g->b, test, code);
    OlLaneIf choice = ol_lane_if_rarely(g->b, ol_lane_negated(test), NULL, 0);
    ol_lane_decline(g->b, code);
    ol_lane_end_if(g->b, &choice);
}

/* Control flow */

static void add_statements(Generator *g, uint32_t count);

typedef struct {
    OlLane values[MAX_CARRIED], *variables[MAX_CARRIED];
    uint32_t count;
} Carried;

static void start_carrying(Generator *g, Carried *carried)
{
    carried->count = below(g, MAX_CARRIED + 1);
    OlLaneType type = some_type(g, 2);
    for (uint32_t i = 0; i < carried->count; i++) {
        type = one_in(g, 2) ? type : some_type(g, 2);
        carried->values[i] = operand(g, type);
        carried->variables[i] = &carried->values[i];
    }
}

static void keep_carried(Generator *g, const Carried *carried)
{
    for (uint32_t i = 0; i < carried->count; i++)
        keep(g, carried->values[i]);
}

static void close_scope(Generator *g)
{
    while (g->pool.count > g->scope)
        retire(g, g->pool.items[--g->pool.count]);
}

/* A nested scope, after which each carried value is new, the same, or swapped with the last. */
static void add_body(Generator *g, Carried *carried)
{
    uint32_t outer = g->scope;
    g->scope = g->pool.count;
    g->kept += 3;
    g->depth++;
    keep_carried(g, carried);
    add_statements(g, below(g, 6));
    for (uint32_t i = 0; i < carried->count; i++) {
        OlLane *value = &carried->values[i], old = *value;
        OlLaneType type = ol_lane_type(g->b, old);
        if (i && ol_lane_same_type(type, ol_lane_type(g->b, value[-1])) && one_in(g, 2)) {
            *value = value[-1];
            value[-1] = old;
        } else if (!one_in(g, 5)) {
            *value = operand(g, type);
        }
    }
    close_scope(g);
    g->depth--;
    g->kept -= 3;
    g->scope = outer;
}

static void add_return(Generator *g)
{
    OlLane results[MAX_PASSED];
    const OlLaneFunction *function = g->b->function;
    for (uint32_t i = 0; i < function->results.count; i++)
        results[i] = operand(g, function->results.items[i]);
    ol_lane_return(g->b, results, function->results.count);
}

static void add_if(Generator *g)
{
    Carried carried;
    start_carrying(g, &carried);
    OlLaneTest test = some_test(g);
    OlLaneIf choice = (one_in(g, 4) ? ol_lane_if_rarely : ol_lane_if)(g->b, test, carried.variables,
                                                                      carried.count);
    add_body(g, &carried);
    if (g->b->number && one_in(g, 6))
        add_return(g);
    if (one_in(g, 2)) {
        ol_lane_else(g->b, &choice);
        add_body(g, &carried);
    }
    ol_lane_end_if(g->b, &choice);
    keep_carried(g, &carried);
}

static OlLaneLoop begin_loop(Generator *g, Carried *carried, OlLane *left)
{
    OlLaneBuilder *b = g->b;
    OlLane low = ol_lane_index(b, (int64_t)below(g, 3) - 1);
    OlLane high = one_in(g, 2) ? small_index(g, 3) : ol_lane_index(b, below(g, 5));
    OlLane step = one_in(g, 3) ? ol_lane_binary_with(b, OL_LANE_ADD, small_index(g, 1), 1)
                               : ol_lane_index(b, between(g, 1, 2));
    if (one_in(g, 3))
        return ol_lane_count_up(b, low, high, step, carried->variables, carried->count);
    if (one_in(g, 2))
        return ol_lane_count_down(b, high, low, step, carried->variables, carried->count);
    OlLane *variables[MAX_CARRIED + 1] = {left};
    memcpy(variables + 1, carried->variables, carried->count * sizeof *variables);
    *left = ol_lane_from_index(b, high, 1);
    OlLaneLoop loop = ol_lane_loop(b, variables, carried->count + 1);
    ol_lane_while(b, &loop, ol_lane_compare_with(b, OL_TEST_NE, *left, 0));
    *left = ol_lane_binary_with(b, OL_LANE_SUB, *left, 1);
    return loop;
}

static void add_loop(Generator *g)
{
    Carried carried;
    OlLane left;
    start_carrying(g, &carried);
    OlLaneLoop loop = begin_loop(g, &carried, &left);
    uint32_t outer = g->pool.count;
    if (loop.counter != OL_NONE)
        OL_PUSH(g->arena, g->pool, loop.counter);
    g->loops++;
    add_body(g, &carried);
    if (one_in(g, 3)) {
        ol_lane_while(g->b, &loop, some_test(g));
        add_body(g, &carried);
    }
    g->loops--;
    g->pool.count = outer;
    ol_lane_end_loop(g->b, &loop);
    keep_carried(g, &carried);
}

/* Every function but the first takes an index, which says how deep its own calls may go. */
static void add_call(Generator *g)
{
    OlLaneBuilder *b = g->b;
    if (g->function_count == 1 || g->loops > 1 || g->calls++ >= 2)
        return work_on_row(g);
    uint32_t number = between(g, 1, g->function_count - 1);
    const OlLaneFunction *callee = g->builders[number]->function;
    const OlIndexVec parameters = callee->blocks.items[0].parameters;
    OlLane arguments[MAX_PASSED + 1], results[MAX_PASSED], *variables[MAX_PASSED];
    OlLane depth =
        b->number ? b->function->blocks.items[0].parameters.items[0] : ol_lane_index(b, 3);
    arguments[0] = ol_lane_binary_with(b, OL_LANE_SUB, depth, 1);
    for (uint32_t i = 1; i < parameters.count; i++)
        arguments[i] = operand(g, callee->values.items[parameters.items[i]]);
    for (uint32_t i = 0; i < callee->results.count; i++) {
        results[i] = operand(g, callee->results.items[i]);
        variables[i] = &results[i];
    }
    OlLaneTest deeper = ol_lane_compare_with(b, OL_TEST_GT, depth, 0);
    OlLaneIf choice = ol_lane_if(b, deeper, variables, callee->results.count);
    ol_lane_call(b, number, arguments, parameters.count, results);
    ol_lane_end_if(b, &choice);
    for (uint32_t i = 0; i < callee->results.count; i++)
        keep(g, results[i]);
}

static void add_statements(Generator *g, uint32_t count)
{
    static void (*const statements[])(Generator *) = {
        move_words,  move_words,     work_on_words, work_on_words, work_on_words,
        work_on_row, work_on_row,    work_on_row,   work_on_row,   work_checked,
        choose,      work_on_floats, use_memory,    use_memory,    use_heap,
        add_stream,  maybe_stop,     add_call,      add_if,        add_loop,
    };
    enum { NESTING = 2 }; /* the last ones */
    for (; count; count--) {
        g->b->origin = below(g, 4);
        statements[below(g, OL_COUNT(statements) - (g->depth < 3 ? 0 : NESTING))](g);
    }
}

static void declare_function(Generator *g, uint32_t number)
{
    char name[] = {'f', (char)('0' + number), '\0'};
    OlLaneBuilder *b = g->builders[number] = ol_lane_begin(g->arena, g->builders[0]->program, name);
    ol_lane_parameter(b, 0, OL_INDEX_TYPE);
    uint32_t most = one_in(g, 5) ? MAX_PASSED : 3;
    bool floats = one_in(g, 5);
    for (uint32_t count = between(g, most - 3, most); count; count--)
        ol_lane_parameter(b, 0, floats ? OL_FLOAT_TYPE : some_type(g, 2));
    for (uint32_t count = below(g, most + 1); count; count--)
        ol_lane_declare_result(b, floats ? OL_FLOAT_TYPE : some_type(g, 2));
}

static void define_function(Generator *g, OlLaneBuilder *b)
{
    g->b = b;
    g->calls = 0;
    g->has_scratch = one_in(g, 2);
    if (g->has_scratch) {
        if (one_in(g, 8))
            ol_lane_scratch(b, words_in(g, 5000));
        g->scratch = ol_lane_scratch(b, words_in(g, MEMORY_LIMBS));
        uint32_t length = words_in(g, OL_LANE_MAX_LENGTH);
        for (uint32_t at = 0; at < words_in(g, MEMORY_LIMBS); at += length)
            ol_lane_store(b, ol_lane_offset(b, g->scratch, at), input(g, OL_WORDS_TYPE(length)));
    }
    const OlIndexVec parameters = b->function->blocks.items[0].parameters;
    OL_EACH(parameter, parameters)
        keep(g, *parameter);
    add_statements(g, between(g, 1, b->number ? 10 : 30));
    for (uint32_t i = 0; i < g->pool.count; i++)
        retire(g, g->pool.items[i]);
    add_return(g);
    g->pool.count = 0;
    ol_lane_finish(b);
}

OlLaneProgram *ol_random_lanes(OlArena *arena, uint64_t seed, unsigned word_bits)
{
    static const uint32_t lengths[] = {1, 2, 4, 4, 8, 17, OL_LANE_MAX_LENGTH};
    OlLaneProgram *program = ol_lane_program(arena, word_bits);
    Generator g = {.arena = arena, .state = seed, .word_bits = word_bits};
    g.longest = words_in(&g, lengths[below(&g, OL_COUNT(lengths))]);
    g.kept = one_in(&g, 2) ? between(&g, 2, 8) : between(&g, 8, 60);
    g.function_count = one_in(&g, 2) ? 1 : between(&g, 2, MAX_FUNCTIONS);
    for (uint32_t i = 0; i < MEMORY_LIMBS; i++)
        OL_PUSH(arena, program->constants, awkward_number(&g.state));
    g.builders[0] = ol_lane_begin(arena, program, "main");
    for (uint32_t number = 1; number < g.function_count; number++)
        declare_function(&g, number);
    for (uint32_t number = 0; number < g.function_count; number++)
        define_function(&g, g.builders[number]);
    return program;
}

/* Runs */

static int64_t refuel(void *)
{
    return REFUEL;
}

static void scramble(void *, uint8_t *request, size_t room)
{
    for (size_t i = 0; i < OL_MIN(room, 16); i++)
        request[i] = request[i] * 5 + i + 1;
}

OlRun ol_random_lanes_start(OlMemory *memory, uint64_t seed)
{
    uint64_t state = ~seed;
    for (uint32_t i = 0; i < OL_RANDOM_PORT_BYTES / 8; i++)
        ol_memory_ports(memory)[i] = 8 * i < INPUT_BYTES ? awkward_number(&state) : 0;
    for (uint32_t i = 0; i < HEAP_BYTES / 8; i++)
        ((uint64_t *)(memory->bytes + OL_HEAP_BASE))[i] = awkward_number(&state);
    return (OlRun){.memory = memory, .fuel = REFUEL, .poll = refuel, .service = scramble};
}

OlLaneOutcome ol_random_lanes_outcome(const OlRun *run, OlStop stop)
{
    OlLaneOutcome outcome = {.stop = stop, .fuel = run->fuel};
    memcpy(outcome.ports, ol_memory_ports(run->memory), sizeof outcome.ports);
    return outcome;
}

OlLaneOutcome ol_random_lanes_expect(const OlLaneProgram *program, OlMemory *memory, uint64_t seed)
{
    OlRun run = ol_random_lanes_start(memory, seed);
    OlStop stop = ol_lane_model_run(program, &run, NULL);
    return ol_random_lanes_outcome(&run, stop);
}

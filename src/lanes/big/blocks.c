/* The library of lane functions, and the allocator: a free list for each power of two, and behind
 * them a top that only rises. region/heap.c is the same allocator for the host. */
#include "lanes/big/blocks.h"

#include "region/region.h"

enum {
    /* A spare is too large beyond this: a small value would keep a large block from being freed. */
    SPARE_FACTOR = 4,
    SPARE_MARGIN = 64,
    CAPACITY_BITS = 48, /* no heap is that large, and sums of such sizes cannot wrap */
};

/* The library */

static OlLaneType type_named(char letter)
{
    return letter == 'i' ? OL_INDEX_TYPE : letter == 'f' ? OL_FLOAT_TYPE : OL_WORDS_TYPE(1);
}

OlLaneBuilder *ol_library_begin(const OlLaneBuilder *caller, const OlLibraryFunction *function)
{
    OlLaneBuilder *b = ol_lane_begin(caller->arena, caller->program, function->name);
    b->function->name = function->name;
    b->origin = caller->origin;
    b->methods = caller->methods;
    for (const char *letter = function->parameters; *letter; letter++)
        ol_lane_parameter(b, 0, type_named(*letter));
    for (const char *letter = function->results; *letter; letter++)
        ol_lane_declare_result(b, type_named(*letter));
    return b;
}

static uint32_t number_of(const OlLaneBuilder *caller, const OlLibraryFunction *function)
{
    for (uint32_t i = caller->program->functions.count; i-- > 0;)
        if (caller->program->functions.items[i]->name == function->name)
            return i;
    OlLaneBuilder *b = ol_library_begin(caller, function);
    function->build(b, b->function->blocks.items[0].parameters.items);
    ol_lane_finish(b);
    return b->number;
}

void ol_library_call_for_all(OlLaneBuilder *b, const OlLibraryFunction *function,
                             const OlLane *arguments, uint32_t count, OlLane *results)
{
    ol_lane_call(b, number_of(b, function), arguments, count, results);
}

OlLane ol_library_call(OlLaneBuilder *b, const OlLibraryFunction *function, const OlLane *arguments,
                       uint32_t count)
{
    OlLane results[OL_LIBRARY_MOST_VALUES] = {OL_NONE};
    ol_library_call_for_all(b, function, arguments, count, results);
    return results[0];
}

/* Limbs and sizes */

OlLane ol_block_read(OlLaneBuilder *b, OlLane address, uint32_t offset)
{
    return ol_lane_load(b, ol_lane_heap(address, offset), OL_INDEX_TYPE);
}

void ol_block_write(OlLaneBuilder *b, OlLane address, uint32_t offset, OlLane limb)
{
    ol_lane_store(b, ol_lane_heap(address, offset), limb);
}

OlLane ol_limbs_after(OlLaneBuilder *b, OlLane address, OlLane limbs)
{
    return ol_lane_binary(b, OL_LANE_ADD, address, ol_lane_binary_with(b, OL_LANE_SHL, limbs, 3));
}

OlLane ol_limbs_in_words(OlLaneBuilder *b, OlLane limbs)
{
    return ol_lane_binary_with(b, OL_LANE_SHL, limbs, __builtin_ctz(ol_words_for(b, 64)));
}

OlLane ol_size_signed(OlLaneBuilder *b, OlLane length, OlLane sign)
{
    OlLane mask = ol_lane_binary_with(b, OL_LANE_SHR_SIGNED, sign, 63);
    return ol_lane_binary(b, OL_LANE_SUB, ol_lane_binary(b, OL_LANE_XOR, length, mask), mask);
}

OlLane ol_size_length(OlLaneBuilder *b, OlLane size)
{
    return ol_size_signed(b, size, size);
}

OlLane ol_block_low_limb(OlLaneBuilder *b, OlLane block, OlLane length, uint32_t limb)
{
    return ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_UGT, length, limb),
                          ol_block_read(b, block, OL_BLOCK_LIMBS + 8 * limb), ol_lane_index(b, 0));
}

OlLane ol_block_bit_length(OlLaneBuilder *b, OlLane block)
{
    OlLane length = ol_block_length(b, block);
    OlLane top = ol_block_read(b, ol_limbs_after(b, block, length), OL_BLOCK_SIZE);
    OlLane bits = ol_lane_binary(b, OL_LANE_SUB, ol_lane_binary_with(b, OL_LANE_SHL, length, 6),
                                 ol_lane_unary(b, OL_LANE_LEADING_ZEROS, top));
    return ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_EQ, length, 0), length, bits);
}

OlLane ol_index_least(OlLaneBuilder *b, OlLane x, OlLane y)
{
    return ol_lane_select(b, ol_lane_compare(OL_TEST_ULT, x, y), x, y);
}

void ol_require_memory(OlLaneBuilder *b, OlLaneTest test)
{
    ol_lane_require(b, test, ol_decline_code(0, OL_REASON_MEMORY));
}

void ol_spend_fuel_on(OlLaneBuilder *b, OlLane limbs)
{
    ol_lane_fuel_by(b, limbs);
}

/* Allocation */

static OlLane free_list(OlLaneBuilder *b, OlLane class)
{
    return ol_limbs_after(b, ol_lane_index(b, OL_HEAP_FREE), class);
}

static OlLane from_the_top(OlLaneBuilder *b, OlLane class)
{
    ol_require_memory(b, ol_lane_compare_with(b, OL_TEST_ULT, class, CAPACITY_BITS));
    OlLane capacity = ol_lane_binary(b, OL_LANE_SHL, ol_lane_index(b, 1), class);
    OlLane block = ol_block_read(b, OL_NONE, OL_HEAP_TOP);
    OlLane top = ol_limbs_after(b, ol_block_limbs(b, block), capacity);
    ol_require_memory(b, ol_lane_compare(OL_TEST_ULE, top, ol_block_read(b, OL_NONE, OL_HEAP_END)));
    ol_block_write(b, OL_NONE, OL_HEAP_TOP, top);
    ol_block_write(b, block, OL_BLOCK_CAPACITY, capacity);
    return block;
}

static void build_allocate(OlLaneBuilder *b, const OlLane *in)
{
    OlLane wanted = in[0];
    OlLane last = ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_UGT, wanted, OL_LEAST_CAPACITY),
                                 ol_lane_binary_with(b, OL_LANE_SUB, wanted, 1),
                                 ol_lane_index(b, OL_LEAST_CAPACITY - 1));
    OlLane class = ol_lane_binary(b, OL_LANE_SUB, ol_lane_index(b, 64),
                                  ol_lane_unary(b, OL_LANE_LEADING_ZEROS, last));
    OlLane list = free_list(b, class), block = ol_block_read(b, list, 0);
    OlLaneIf none =
        ol_lane_if_rarely(b, ol_lane_compare_with(b, OL_TEST_EQ, block, 0), OL_CARRIED(&block));
    block = from_the_top(b, class);
    ol_lane_else(b, &none);
    ol_block_write(b, list, 0, ol_block_read(b, block, OL_BLOCK_REFERENCES));
    ol_lane_end_if(b, &none);
    ol_block_write(b, block, OL_BLOCK_REFERENCES, ol_lane_index(b, 1));
    ol_lane_return(b, &block, 1);
}

OlLane ol_block_new(OlLaneBuilder *b, OlLane capacity)
{
    static const OlLibraryFunction allocate = {"allocate", "i", "i", build_allocate};
    return ol_library_call(b, &allocate, &capacity, 1);
}

/* A number that is 0 if the block has the room, but not far more. */
static OlLane misfit(OlLaneBuilder *b, OlLane block, OlLane wanted)
{
    OlLane capacity = ol_block_read(b, block, OL_BLOCK_CAPACITY);
    const uint64_t *known = ol_lane_known(b, wanted);
    if (known && *known <= OL_LEAST_CAPACITY)
        return ol_lane_binary_with(b, OL_LANE_AND, capacity, -SPARE_MARGIN);
    OlLane excess = ol_lane_binary(b, OL_LANE_SUB, capacity, wanted);
    OlLane allowed = ol_lane_binary_with(
        b, OL_LANE_ADD, ol_lane_binary_with(b, OL_LANE_MUL, wanted, SPARE_FACTOR), SPARE_MARGIN);
    OlLane signs =
        ol_lane_binary(b, OL_LANE_OR, excess, ol_lane_binary(b, OL_LANE_SUB, allowed, excess));
    return ol_lane_binary_with(b, OL_LANE_SHR, signs, 63);
}

static OlLane reuse_block(OlLaneBuilder *b, OlLane block, OlLane capacity)
{
    OlLane others =
        ol_lane_binary_with(b, OL_LANE_SUB, ol_block_read(b, block, OL_BLOCK_REFERENCES), 1);
    OlLane faults = ol_lane_binary(b, OL_LANE_OR, others, misfit(b, block, capacity));
    OlLaneIf unfit =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, faults, 0), OL_CARRIED(&block));
    block = ol_block_new(b, capacity);
    ol_lane_end_if(b, &unfit);
    return block;
}

OlLane ol_block_or_nothing(OlLaneBuilder *b, OlLane block)
{
    return ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_EQ, block, 0),
                          ol_lane_index(b, OL_HEAP_NOTHING), block);
}

OlLane ol_block_reuse(OlLaneBuilder *b, OlLane spare, OlLane capacity)
{
    return reuse_block(b, ol_block_or_nothing(b, spare), capacity);
}

void ol_block_retain(OlLaneBuilder *b, OlLane block)
{
    OlLane references = ol_block_read(b, block, OL_BLOCK_REFERENCES);
    ol_block_write(b, block, OL_BLOCK_REFERENCES,
                   ol_lane_binary_with(b, OL_LANE_ADD, references, 1));
}

static void build_release(OlLaneBuilder *b, const OlLane *in)
{
    OlLane block = in[0];
    OlLaneIf some = ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_NE, block, 0), NULL, 0);
    OlLane first =
        ol_lane_binary_with(b, OL_LANE_SUB, ol_block_read(b, block, OL_BLOCK_REFERENCES), 1);
    OlLaneIf dead =
        ol_lane_if(b, ol_lane_compare_with(b, OL_TEST_EQ, first, 0), OL_CARRIED(&first));
    OlLane list = free_list(
        b, ol_lane_unary(b, OL_LANE_TRAILING_ZEROS, ol_block_read(b, block, OL_BLOCK_CAPACITY)));
    first = ol_block_read(b, list, 0);
    ol_block_write(b, list, 0, block);
    ol_lane_end_if(b, &dead);
    ol_block_write(b, block, OL_BLOCK_REFERENCES, first);
    ol_lane_end_if(b, &some);
    ol_lane_return(b, NULL, 0);
}

void ol_block_release(OlLaneBuilder *b, OlLane block)
{
    static const OlLibraryFunction release = {"release", "i", "", build_release};
    ol_library_call(b, &release, &block, 1);
}

/* Integers */

/* The limb before the first is the size, so the loop needs no other bound. */
void ol_block_normalise(OlLaneBuilder *b, OlLane block, OlLane length, OlLane sign)
{
    ol_block_write(b, block, OL_BLOCK_SIZE, ol_lane_index(b, 1));
    OlLaneLoop loop = ol_lane_loop(b, OL_CARRIED(&length));
    OlLane top = ol_block_read(b, ol_limbs_after(b, block, length), OL_BLOCK_SIZE);
    ol_lane_while(b, &loop, ol_lane_compare_with(b, OL_TEST_EQ, top, 0));
    length = ol_lane_binary_with(b, OL_LANE_SUB, length, 1);
    ol_lane_end_loop(b, &loop);
    ol_block_write(b, block, OL_BLOCK_SIZE, ol_size_signed(b, length, sign));
}

static uint32_t magnitude_limbs(const OlRange *range)
{
    size_t limbs = OL_MAX(mpz_size(range->low), mpz_size(range->high));
    return OL_MAX(limbs, 1);
}

OlLane ol_number_sign_index(OlLaneBuilder *b, OlNumber x)
{
    return ol_lane_select(b, ol_number_is_negative(b, x), ol_lane_index(b, -1),
                          ol_lane_index(b, 0));
}

static OlLane fill_block(OlLaneBuilder *b, OlLane block, OlNumber x)
{
    uint32_t limbs = magnitude_limbs(x.range), each = ol_words_for(b, 64);
    OlLane words = ol_number_words(b, ol_number_magnitude(b, x), 0, limbs * each);
    ol_lane_store(b, ol_lane_heap(block, OL_BLOCK_LIMBS), words);
    if (limbs > OL_SPARE_LIMBS && !ol_range_is_constant(x.range)) {
        ol_block_normalise(b, block, ol_lane_index(b, limbs), ol_number_sign_index(b, x));
        return block;
    }
    OlLane length = ol_lane_index(b, 0);
    for (uint32_t i = 0; i < limbs; i++) {
        OlLane limb = ol_lane_unary(b, OL_LANE_TO_INDEX, ol_lane_slice(b, words, i * each, each));
        length = ol_lane_select(b, ol_lane_compare_with(b, OL_TEST_NE, limb, 0),
                                ol_lane_index(b, i + 1), length);
    }
    ol_block_write(b, block, OL_BLOCK_SIZE, ol_size_signed(b, length, ol_number_sign_index(b, x)));
    return block;
}

OlLane ol_block_view(OlLaneBuilder *b, OlNumber x, unsigned view)
{
    return fill_block(b, ol_lane_index(b, OL_HEAP_VIEWS + view * OL_VIEW_BYTES), x);
}

OlLane ol_block_from_number(OlLaneBuilder *b, OlNumber x, OlLane spare)
{
    OlLane capacity = ol_lane_index(b, magnitude_limbs(x.range));
    return fill_block(
        b, ol_lane_known(b, spare) ? ol_block_new(b, capacity) : reuse_block(b, spare, capacity),
        x);
}

static OlLane limb_words(OlLaneBuilder *b, OlLane limb)
{
    return ol_lane_from_index(b, limb, ol_words_for(b, 64));
}

static OlLane low_limbs(OlLaneBuilder *b, OlLane block, OlLane length, uint32_t count)
{
    if (count <= OL_SPARE_LIMBS) {
        OlLane parts[OL_SPARE_LIMBS];
        for (uint32_t i = 0; i < count; i++)
            parts[i] = limb_words(b, ol_block_low_limb(b, block, length, i));
        return ol_lane_concat(b, parts, count);
    }
    uint32_t words = ol_words_for(b, 64 * count);
    OlLanePlace scratch = ol_lane_scratch(b, words);
    ol_lane_store(b, scratch, ol_zero_words(b, words));
    OlLane present = ol_index_least(b, length, ol_lane_index(b, count));
    ol_lane_stream(b, OL_STREAM_COPY_UP,
                   (OlLaneStream){.to = ol_lane_address(b, scratch),
                                  .a = ol_block_limbs(b, block),
                                  .count = ol_limbs_in_words(b, present)});
    return ol_lane_load(b, scratch, OL_WORDS_TYPE(words));
}

static OlLane sign_word(OlLaneBuilder *b, OlLane size)
{
    return ol_lane_from_index(b, ol_lane_binary_with(b, OL_LANE_SHR_SIGNED, size, 63), 1);
}

OlNumber ol_block_to_number(OlLaneBuilder *b, OlLane block, const OlRange *range)
{
    OlLane size = ol_block_size(b, block);
    OlLane limbs = low_limbs(b, block, ol_size_length(b, size), ol_range_form(range).limbs);
    OlNumber magnitude = {ol_lane_slice(b, limbs, 0, ol_range_length(b, range)), range};
    return ol_number_from(b, ol_number_negate_if(b, magnitude, sign_word(b, size), range).words,
                          range);
}

OlNumber ol_block_to_stand_in(OlLaneBuilder *b, OlLane block, bool is_signed)
{
    OlLane size = ol_block_size(b, block), length = is_signed ? ol_size_length(b, size) : size;
    OlLane longer = ol_lane_test(b, ol_lane_compare_with(b, OL_TEST_UGT, length, 1));
    OlLane low = limb_words(b, ol_block_low_limb(b, block, length, 0));
    OlNumber magnitude = {ol_lane_concat(b, OL_LANES(low, longer)),
                          ol_bounds_of_bits(b->arena, 65, false)};
    if (!is_signed)
        return magnitude;
    return ol_number_negate_if(b, magnitude, sign_word(b, size),
                               ol_bounds_of_bits(b->arena, 66, true));
}

/* Of the right length, an integer fits a signed form if its low limbs there have its own sign. */
void ol_block_require_form(OlLaneBuilder *b, OlLane block, OlForm form, uint32_t code)
{
    OlLane size = ol_block_size(b, block), length = form.is_signed ? ol_size_length(b, size) : size;
    ol_lane_require(b, ol_lane_compare_with(b, OL_TEST_ULE, length, form.limbs), code);
    if (!form.is_signed)
        return;
    OlNumber low = ol_block_to_number(b, block, ol_range_of_form(b->arena, form));
    ol_lane_require(b, ol_lane_compare(OL_TEST_EQ, ol_number_sign(b, low), sign_word(b, size)),
                    code);
}

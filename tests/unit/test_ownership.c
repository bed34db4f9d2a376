/* Reference counting and lists, on every device: random regions against the checked evaluator, and
 * the limits of memory. After each run every block must be accounted for. */
#include "lanes/service.h"
#include "region/blocks.h"
#include "support/devices.h"
#include "support/heaps.h"
#include "support/texts.h"

#include <string.h>

typedef struct {
    OlArena arena;
    OlMemory memory;
} Fixture;

static int set_up(void **state)
{
    Fixture *f = *state = test_calloc(1, sizeof *f);
    OlError error;
    return !ol_memory_map(&f->memory, &error);
}

static int tear_down(void **state)
{
    Fixture *f = *state;
    ol_arena_free(&f->arena);
    ol_memory_unmap(&f->memory);
    test_free(f);
    return 0;
}

static void print_slot(FILE *out, const Fixture *f, const OlRegion *region, OlSlot slot,
                       const uint8_t *place, size_t bytes)
{
    uint64_t limbs[OL_MAX_LIMBS] = {0}, magnitude[OL_MAX_LIMBS], length;
    memcpy(limbs, place, bytes);
    mpz_t view;
    if (slot.type != OL_TYPE_LIST) {
        gmp_fprintf(out, "%Zd ",
                    ol_range_is_big(slot.range)
                        ? ol_heap_view_big(&f->memory, limbs[0], view)
                        : ol_form_view(ol_slot_form(slot), limbs, magnitude, view));
        return;
    }
    const OlListClass *class = &region->lists.items[slot.list];
    const uint8_t *element = ol_heap_view_list(&f->memory, class, limbs[0], &length);
    assert_non_null(element);
    fputs("[ ", out);
    for (; length--; element += ol_list_stride(class))
        for (uint32_t i = 0; i < class->fields.count; i++)
            print_slot(out, f, region, class->fields.items[i],
                       element + ol_list_field_offset(class, i),
                       ol_list_field_bytes(class->fields.items[i]));
    fputs("] ", out);
}

/* Runs on a device, or the evaluator if it is NULL, with an argument in port 0. Gives the other
 * ports as text, or why the run stopped. */
static char *run_on(Fixture *f, const OlRegion *region, Device *device, int64_t argument)
{
    uint64_t *ports = ol_memory_ports(&f->memory);
    ol_heap_start(&f->memory);
    OL_EACH(port, region->ports)
        ports[port->offset] = port->offset ? 0 : argument;
    OlRun run = {.memory = &f->memory, .fuel = INT64_MAX};
    OlStop stop = device ? device_run(device, &f->memory) : ol_region_evaluate(region, &run, NULL);
    if (stop.kind != OL_STOP_RETURNED)
        return strdup(stop.kind == OL_STOP_DECLINED ? ol_reason_name(ol_decline_reason(stop.code))
                                                    : "trap");
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    for (const OlPort *port = region->ports.items + 1;
         port < region->ports.items + region->ports.count; port++)
        print_slot(out, f, region, port->slot, (const uint8_t *)(ports + port->offset),
                   sizeof *ports * ol_slot_form(port->slot).limbs);
    fclose(out);
    assert_heap_balanced(&f->memory, region);
    return text;
}

static Device *compiled(Fixture *f, const OlRegion *region, DeviceKind kind)
{
    OlError error;
    Device *device = device_for(&f->arena, region, kind, &error);
    if (!device)
        fail_msg("device %u: %s", kind, error.message);
    return device;
}

/* Checks the evaluator and each device, and gives the most heap that one used. */
static uint64_t expect(Fixture *f, const char *text, int64_t argument, const char *answer)
{
    const OlRegion *region = region_from(&f->arena, text);
    assert_text(run_on(f, region, NULL, argument), answer);
    uint64_t extent = heap_extent(&f->memory);
    for (DeviceKind kind = 0; kind < DEVICE_COUNT; kind++) {
        assert_text(run_on(f, region, compiled(f, region, kind), argument), answer);
        extent = OL_MAX(extent, heap_extent(&f->memory));
    }
    return extent;
}

/* Random regions */

/* A program works on two variables of each kind. Every list has at least two elements. */
typedef enum { WORD, BIG, ROW, TABLE, KIND_COUNT } Kind;
enum { VARIABLES = 2 * KIND_COUNT, PROGRAMS = 150, PROGRAMS_PER_NATIVE = 25 };
static const char *const types[KIND_COUNT] = {"i64", "big", "list 0", "list 1"};

typedef struct {
    unsigned of[VARIABLES];
} Values;

typedef struct {
    FILE *out;
    gmp_randstate_t random;
    Values now;
    unsigned value_count, block_count;
    bool may_call;
} Writer;

static unsigned below(Writer *w, unsigned bound)
{
    return gmp_urandomm_ui(w->random, bound);
}

static unsigned *variable(Writer *w, Kind kind)
{
    return &w->now.of[2 * kind + below(w, 2)];
}

static OL_PRINTF(3) unsigned define(Writer *w, const char *type, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(w->out, "v%u: %s = ", w->value_count, type);
    vfprintf(w->out, format, arguments);
    fputc('\n', w->out);
    va_end(arguments);
    return w->value_count++;
}

static unsigned constant(Writer *w, unsigned number)
{
    fprintf(w->out, "v%u: [%u, %u] = const\n", w->value_count, number, number);
    return w->value_count++;
}

static unsigned any_integer(Writer *w)
{
    if (below(w, 8) == 0)
        return below(w, 2) ? constant(w, below(w, 3))
                           : define(w, "big", "const -0x%x0123456789abcdef", below(w, 999));
    return *variable(w, below(w, 4) ? BIG : WORD);
}

static unsigned low_bits(Writer *w, unsigned bits)
{
    unsigned integer = any_integer(w), mask = constant(w, (1u << bits) - 1);
    fprintf(w->out, "v%u: u%u = and v%u, v%u\n", w->value_count, bits, integer, mask);
    return w->value_count++;
}

static unsigned any_of(Writer *w, Kind kind)
{
    return kind == BIG ? any_integer(w) : *variable(w, kind);
}

/* A row's element is a byte, a big integer and a word; a table's is a row. */
static void set_element(Writer *w, Kind kind, unsigned list, unsigned index)
{
    for (unsigned field = 0; field < (kind == ROW ? 3 : 1); field++) {
        unsigned value = kind == TABLE ? any_of(w, ROW)
                         : field       ? any_of(w, field == 1 ? BIG : WORD)
                                       : low_bits(w, 8);
        fprintf(w->out, "set %u v%u, v%u, v%u\n", field, list, index, value);
    }
}

static unsigned resized(Writer *w, Kind kind, unsigned list, unsigned first_set)
{
    unsigned length = 2 + below(w, 4);
    fprintf(w->out, "resize v%u, v%u\n", list, constant(w, length));
    for (unsigned i = first_set; i < length; i++)
        set_element(w, kind, list, constant(w, i));
    return list;
}

static unsigned new_list(Writer *w, Kind kind)
{
    return resized(w, kind, define(w, types[kind], "list"), 0);
}

static void write_arguments(Writer *w)
{
    for (unsigned i = 0; i < VARIABLES; i++)
        fprintf(w->out, "%s v%u", i ? "," : "", w->now.of[i]);
}

static void write_definitions(Writer *w)
{
    for (unsigned i = 0; i < VARIABLES; i++) {
        w->now.of[i] = w->value_count++;
        fprintf(w->out, "%sv%u: %s", i ? ", " : "", w->now.of[i], types[i / 2]);
    }
}

static void write_call(Writer *w)
{
    Values arguments = w->now;
    write_definitions(w);
    Values results = w->now;
    w->now = arguments;
    fputs(" = call f1", w->out);
    write_arguments(w);
    fputc('\n', w->out);
    for (unsigned i = 0; i < VARIABLES; i++)
        w->now.of[i] = below(w, 2) ? results.of[i] : arguments.of[i];
}

static unsigned choice(Writer *w, Kind kind)
{
    unsigned which = low_bits(w, 1), first = any_of(w, kind), second = any_of(w, kind);
    if (below(w, 2))
        return define(w, types[kind], "select v%u, v%u, v%u", which, first, second);
    unsigned third = any_of(w, kind);
    return define(w, types[kind], "pick v%u, v%u, v%u, v%u, v%u, v%u", which, first, second, third,
                  first, second);
}

static unsigned computed(Writer *w, Kind kind)
{
    static const char *const cells[] = {"add", "sub", "xor", "or", "shl", "shr"};
    if (kind >= ROW)
        return new_list(w, kind);
    if (kind == WORD)
        return define(w, "i64", "length v%u", *variable(w, ROW + below(w, 2)));
    unsigned cell = below(w, OL_COUNT(cells)), left = any_integer(w);
    unsigned right = cells[cell][1] == 'h' ? low_bits(w, 6) : any_integer(w);
    return define(w, "big", "%s v%u, v%u", cells[cell], left, right);
}

static unsigned element(Writer *w, Kind kind)
{
    unsigned index = low_bits(w, 1), list = *variable(w, kind == ROW ? TABLE : ROW);
    unsigned field = kind == ROW ? 0 : kind == BIG ? below(w, 3) : 2 * below(w, 2);
    return define(w, types[kind], "get %u v%u, v%u", field, list, index);
}

static void write_statements(Writer *w, unsigned depth);

static void write_jump(Writer *w, unsigned target, unsigned counter)
{
    fprintf(w->out, "jump b%u", target);
    write_arguments(w);
    fprintf(w->out, ", v%u\n", counter);
}

/* Gives the counter. */
static unsigned write_join(Writer *w)
{
    fprintf(w->out, "b%u(", w->block_count++);
    write_definitions(w);
    fprintf(w->out, ", v%u: i64):\n", w->value_count);
    return w->value_count++;
}

/* Blocks are numbered in the order of the text, so a target's number is written in afterwards. */
static long leave_number(Writer *w, const char *before)
{
    fprintf(w->out, "%s b", before);
    long place = ftell(w->out);
    fputs("     ", w->out);
    return place;
}

static void fill_number(Writer *w, long place)
{
    long end = ftell(w->out);
    fseek(w->out, place, SEEK_SET);
    fprintf(w->out, "%u", w->block_count);
    fseek(w->out, end, SEEK_SET);
}

/* Writes a branch and its first arm, and gives the place of the second arm's number. */
static long write_arm(Writer *w, unsigned condition, unsigned depth)
{
    fprintf(w->out, "branch b%u", w->block_count);
    long otherwise = leave_number(w, "");
    fprintf(w->out, "v%u\nb%u:\n", condition, w->block_count++);
    write_statements(w, depth - 1);
    return otherwise;
}

static void write_if(Writer *w, unsigned depth)
{
    unsigned condition = low_bits(w, 1);
    Values before = w->now;
    long otherwise = write_arm(w, condition, depth), join = leave_number(w, "jump");
    write_arguments(w);
    fprintf(w->out, ", v%u\n", condition);
    fill_number(w, otherwise);
    fprintf(w->out, "b%u:\n", w->block_count++);
    w->now = before;
    write_statements(w, depth - 1);
    write_jump(w, w->block_count, condition);
    fill_number(w, join);
    write_join(w);
}

/* Some variables keep their values from before the loop, which then live all through it. */
static void write_loop(Writer *w, unsigned depth)
{
    unsigned head = w->block_count, one = constant(w, 1);
    Values before = w->now;
    write_jump(w, head, low_bits(w, 2));
    unsigned counter = write_join(w);
    for (unsigned i = 0; i < VARIABLES; i++)
        w->now.of[i] = below(w, 3) ? w->now.of[i] : before.of[i];
    Values at_head = w->now;
    long done = write_arm(w, define(w, "u1", "le v%u, v%u", one, counter), depth);
    write_jump(w, head, define(w, "i64", "sub v%u, v%u", counter, one));
    fill_number(w, done);
    fprintf(w->out, "b%u:\n", w->block_count++);
    w->now = at_head;
}

static void write_assignment(Writer *w, Kind kind)
{
    unsigned how = below(w, 5);
    unsigned value = how == 0                    ? any_of(w, kind)
                     : how == 1                  ? choice(w, kind)
                     : how == 2 || kind == TABLE ? computed(w, kind)
                                                 : element(w, kind);
    *variable(w, kind) = value;
}

static void write_statements(Writer *w, unsigned depth)
{
    for (unsigned count = below(w, 3 + 3 * depth); count > 0; count--) {
        unsigned what = below(w, 16);
        Kind kind = ROW + below(w, 2);
        if (what < 2 && depth)
            (what ? write_if : write_loop)(w, depth);
        else if (what == 2 && w->may_call)
            write_call(w);
        else if (what == 3)
            resized(w, kind, *variable(w, kind), 2);
        else if (what == 4 || what == 5)
            set_element(w, kind, *variable(w, kind), low_bits(w, 1));
        else if (what == 6)
            fprintf(w->out, "output 1 v%u\n", any_integer(w));
        else if (what < 10)
            *variable(w, BIG) = computed(w, BIG);
        else
            write_assignment(w, below(w, KIND_COUNT));
    }
}

static void write_program(Writer *w)
{
    fputs("list 0: u8, big, i64\nlist 1: list 0\nport 0: i64\nport 1: big\nport 2: big\n"
          "port 3: list 0\nport 4: list 1\nfunction f0\nb0:\n",
          w->out);
    w->block_count = 1;
    w->may_call = true;
    unsigned argument = define(w, "i64", "input 0");
    for (unsigned i = 0; i < VARIABLES; i++)
        w->now.of[i] = i / 2 < ROW ? argument : new_list(w, i / 2);
    write_statements(w, 3);
    for (Kind kind = BIG; kind < KIND_COUNT; kind++)
        fprintf(w->out, "output %u v%u\n", 1 + kind, *variable(w, kind));
    fputs("return\nfunction f1 -> i64, i64, big, big, list 0, list 0, list 1, list 1\nb0(", w->out);
    w->block_count = 1;
    w->may_call = false;
    write_definitions(w);
    fputs("):\n", w->out);
    write_statements(w, 2);
    fputs("return", w->out);
    write_arguments(w);
    fputc('\n', w->out);
}

static const char *random_text(Fixture *f, unsigned seed)
{
    char *text;
    size_t length;
    Writer w = {.out = open_memstream(&text, &length)};
    gmp_randinit_lc_2exp_size(w.random, 64);
    gmp_randseed_ui(w.random, seed);
    write_program(&w);
    gmp_randclear(w.random);
    fclose(w.out);
    ol_arena_defer(&f->arena, free, text);
    return text;
}

static void random_regions_agree_and_leave_nothing(void **state)
{
    static const int64_t arguments[] = {0, 3, -0x123456789abcdef1, INT64_MAX - 1};
    Fixture *f = *state;
    const char *asked = getenv("OL_ROUTINE_CASES");
    for (unsigned seed = 0; seed < (asked ? strtoul(asked, NULL, 10) : PROGRAMS); seed++) {
        const char *text = random_text(f, seed);
        const OlRegion *region = region_from(&f->arena, text);
        Device *device = compiled(f, region, seed % PROGRAMS_PER_NATIVE ? seed % NATIVE : NATIVE);
        for (size_t i = 0; i < OL_COUNT(arguments); i++) {
            char *expected = run_on(f, region, NULL, arguments[i]);
            assert_non_null(strchr(expected, '['));
            char *seen = run_on(f, region, device, arguments[i]);
            if (strcmp(seen, expected) != 0) {
                fputs(text, stderr);
                fail_msg("seed %u, argument %zu", seed, i);
            }
            free(seen);
            free(expected);
        }
        ol_arena_free(&f->arena);
    }
}

/* Limits */

#define LOOP(carried, first)                                                              \
    "function f0\nb0:\n v0: i64 = input 0\n v1: [1, 1] = const\n jump b1 v0, " first "\n" \
    "b1(v2: i64, " carried "):\n v3: u1 = le v1, v2\n v4: i64 = sub v2, v1 limit i64\n"   \
    "branch b2 b3 v3\nb2:\n"

static void a_growing_value_takes_little_more_than_its_size(void **state)
{
    uint64_t extent = expect(
        *state,
        "port 0: i64\nport 1: u40\n" LOOP(
            "v5: big, v6: big", "v1, v1") "v7: big = add v5, v6\n jump b1 v4, v6, v7\n"
                                          "b3:\n v8: u40 = bit_length v6\n output 1 v8\n return\n",
        5000, "3472 ");
    assert_in_range(extent, 2 * 3472 / 8, 8 * 3472 / 8);
}

static void a_steady_loop_reuses_its_blocks(void **state)
{
    const char *text = "list 0: big\nport 0: i64\nport 1: big\n" LOOP(
        "v5: big",
        "v1") "v6: list 0 = list\n resize v6, v1\n v7: [0, 0] = const\n"
              "v8: big = const 0x100000000000000000000\n v9: big = add v5, v8\n set 0 v6, v7, v9\n"
              "v10: big = get 0 v6, v7\n v11: big = gcd v10, v9\n v12: big = sub v11, v8\n"
              "output 1 v12\n jump b1 v4, v12\nb3:\n return\n";
    assert_int_equal(expect(*state, text, 2000, "1 "), expect(*state, text, 10, "1 "));
}

static void appending_doubles_the_room(void **state)
{
    uint64_t extent = expect(
        *state,
        "list 0: i128, u1\nport 0: i64\nport 1: i128\nfunction f0\nb0:\n v0: i64 = input 0\n"
        "v1: [1, 1] = const\n v2: list 0 = list\n jump b1\n"
        "b1:\n v3: u40 = length v2\n v4: u1 = lt v3, v0\n branch b2 b3 v4\n"
        "b2:\n v5: u41 = add v3, v1\n resize v2, v5\n v6: i64 = sub v1, v0\n set 0 v2, v3, v6\n"
        "set 1 v2, v3, v1\n jump b1\n"
        "b3:\n v7: i128 = get 0 v2, v1\n output 1 v7\n return\n",
        3000, "-2999 ");
    assert_in_range(extent, 3000 * 24, 4 * 3000 * 24);
}

static void too_much_memory_is_a_decline(void **state)
{
    Fixture *f = *state;
    const char *shift = "port 0: i64\nport 1: u40\nfunction f0\nb0:\n v0: i64 = input 0\n"
                        "v1: [1, 1] = const\n v2: big = shl v1, v0\n v3: big = mul v2, v2\n"
                        "v4: big = gcd v3, v3\n v5: u40 = bit_length v4\n output 1 v5\n return\n";
    expect(f, shift, 1000000000000, "memory");
    for (unsigned fields = 0; fields < 2; fields++) {
        char text[200];
        snprintf(text, sizeof text,
                 "list 0:%s\nport 0: i64\nfunction f0\nb0:\n v0: i64 = input 0\n"
                 "v1: list 0 = list\n resize v1, v0\n return\n",
                 fields ? " big" : "");
        expect(f, text, INT64_C(1) << OL_LIST_LENGTH_BITS, "memory");
        expect(f, text, INT64_MAX, "memory");
        expect(f, text, (INT64_C(1) << OL_LIST_LENGTH_BITS) - 1, fields ? "memory" : "");
    }
    size_t size = f->memory.size;
    f->memory.size = OL_HEAP_BLOCKS + 4096;
    const OlRegion *region = region_from(&f->arena, shift);
    Device *device = compiled(f, region, SIMULATOR);
    for (int64_t count = 1000; count < 50000; count += 9000)
        assert_text(run_on(f, region, device, count), count == 1000 ? "2001 " : "memory");
    f->memory.size = size;
}

static uint64_t status_for_address(Fixture *f, uint64_t address)
{
    OlService service = {OL_CELL_ISQRT, {OL_BIG_FORM}, OL_BIG_FORM};
    uint64_t request[] = {ol_service_header(&service), 0, address, 0};
    ol_service_answer(&f->memory, (uint8_t *)request, sizeof request);
    return request[OL_SERVICE_STATUS];
}

static void a_service_checks_its_blocks(void **state)
{
    Fixture *f = *state;
    mp_limb_t nine = 9;
    mpz_t view;
    ol_heap_start(&f->memory);
    uint64_t block = ol_heap_new_big(&f->memory, mpz_roinit_n(view, &nine, 1));
    assert_int_equal(status_for_address(f, block), OL_REASON_NONE);
    const uint64_t strays[] = {block + 1, OL_PORTS_BASE, f->memory.size - 8, UINT64_MAX - 7};
    for (size_t i = 0; i < OL_COUNT(strays); i++)
        assert_int_equal(status_for_address(f, strays[i]), OL_REASON_COMPILER);
    memcpy(f->memory.bytes + block + OL_BLOCK_SIZE, &(int64_t){INT64_MIN}, sizeof(int64_t));
    assert_int_equal(status_for_address(f, block), OL_REASON_COMPILER);
}

static void the_evaluator_asserts_bounds(void **state)
{
    Fixture *f = *state;
    const OlRegion *region = region_from(
        &f->arena,
        "list 0: u8\nport 0: i64\nfunction f0\nb0:\n v0: i64 = input 0\n v1: list 0 = list\n"
        "v2: [2, 2] = const\n resize v1, v2\n set 0 v1, v0, v2\n return\n");
    for (int64_t index = -1; index < 3; index++)
        assert_text(run_on(f, region, NULL, index), index == 0 || index == 1 ? "" : "trap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_regions_agree_and_leave_nothing),
        cmocka_unit_test(a_growing_value_takes_little_more_than_its_size),
        cmocka_unit_test(a_steady_loop_reuses_its_blocks),
        cmocka_unit_test(appending_doubles_the_room),
        cmocka_unit_test(too_much_memory_is_a_decline),
        cmocka_unit_test(a_service_checks_its_blocks),
        cmocka_unit_test(the_evaluator_asserts_bounds),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

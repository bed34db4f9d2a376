/* Writes the loops of streams.
 *
 * A loop takes up to 16 words a turn: setvl gives the strip's length, which is 0 for an empty row,
 * and then the vector instructions do nothing. A carry passes from strip to strip in CA or in its
 * register, neither of which the loop's own instructions touch. */
#include "backend_svp64/strips.h"

#include "backend_svp64/image.h"
#include "backend_svp64/isa.h"

enum { STRIP_WORDS = 16, WORD_BYTES = 8, BIT_EQ = 2 };

/* Registers. Those named for a nest last through its inner loops. */
enum {
    TO = 3,
    A,
    B,
    COUNT,
    ROWS,
    WORD,
    CARRY,
    LENGTH,
    BYTES,
    SPARE = OL_REG_SCRATCH,
    EDGE = OL_REG_SERVICE,
    NEST_TO = 28,
    NEST_ROW,
    NEST_A,
    NEST_COUNT,
    VECTOR = OL_SV_REGISTERS, /* added to a register's number */
    X = VECTOR + 96,
    Y = X + STRIP_WORDS,
};

static void put(OlStripCode *code, OlSvInsn insn)
{
    const OlSvInfo *info = ol_sv_info(&insn);
    for (int k = 0; k < info->operand_count; k++) {
        if (info->operands[k].kind == OL_SV_KIND_GPR && insn.operands[k] >= VECTOR) {
            insn.operands[k] -= VECTOR;
            insn.vectors |= 1 << k;
        }
    }
    insn.prefixed = insn.vectors != 0;
    insn.mode.reduce = insn.mode.reverse =
        insn.prefixed && (insn.op == OL_SV_DSRD || insn.op == OL_SV_DIVMOD2DU);
    ol_sv_encode(&insn, code->words + code->count, NULL);
    code->count += ol_sv_length(&insn);
}

#define PUT_OP(which, ...) put(code, (OlSvInsn){.op = (which), .operands = {__VA_ARGS__}})
#define PUT(name, ...) PUT_OP(OL_SV_##name, __VA_ARGS__)
#define MOVE(to, from) PUT(OR, to, from, from)
#define SET(to, number) PUT(ADDI, to, 0, number)
#define CLEAR_CA() PUT(ADDIC, SPARE, OL_REG_CONSTANTS, 0)

/* Starts a branch forwards, taken if CR0 says equal. */
static uint32_t skip_if_equal(OlStripCode *code)
{
    return code->count++;
}

static uint32_t skip_if_zero(OlStripCode *code, int reg)
{
    PUT(CMPLI, 0, 1, reg, 0);
    return skip_if_equal(code);
}

static void land(OlStripCode *code, uint32_t skip)
{
    uint32_t here = code->count;
    code->count = skip;
    PUT(BC, OL_BO_TRUE, BIT_EQ, 4 * (here - skip));
    code->count = here;
}

static void repeat_unless_equal(OlStripCode *code, uint32_t head)
{
    PUT(BC, OL_BO_FALSE, BIT_EQ, -4 * (int32_t)(code->count - head));
}

/* One row */

static bool runs_downwards(OlStreamKind kind)
{
    return kind == OL_STREAM_COPY_DOWN || kind == OL_STREAM_SHL || kind == OL_STREAM_DIV;
}

/* The bits that enter a shifted strip come from the next word, if there is one. */
static void put_shift(OlStripCode *code, bool left)
{
    OlSvOp op = left ? OL_SV_DSLD : OL_SV_DSRD;
    SET(EDGE, 0);
    uint32_t last = skip_if_equal(code);
    if (left)
        PUT(LD, SPARE, -WORD_BYTES, A);
    else
        PUT(LDX, SPARE, A, BYTES);
    PUT_OP(op, SPARE, SPARE, WORD, EDGE);
    land(code, last);
    PUT_OP(op, X, X, WORD, EDGE);
}

/* Makes the result's strip in X, from a's in X and b's in Y. */
static void put_work(OlStripCode *code, OlStreamKind kind)
{
    static const OlSvInsn single[OL_STREAM_KIND_COUNT] = {
        [OL_STREAM_FILL] = {.op = OL_SV_OR, .operands = {X, WORD, WORD}},
        [OL_STREAM_NOT] = {.op = OL_SV_NOR, .operands = {X, X, X}},
        [OL_STREAM_AND] = {.op = OL_SV_AND, .operands = {X, X, Y}},
        [OL_STREAM_AND_NOT] = {.op = OL_SV_ANDC, .operands = {X, X, Y}},
        [OL_STREAM_OR] = {.op = OL_SV_OR, .operands = {X, X, Y}},
        [OL_STREAM_XOR] = {.op = OL_SV_XOR, .operands = {X, X, Y}},
        [OL_STREAM_ADD] = {.op = OL_SV_ADDE, .operands = {X, X, Y}},
        [OL_STREAM_SUB] = {.op = OL_SV_SUBFE, .operands = {X, Y, X}},
        [OL_STREAM_NEGATE] = {.op = OL_SV_SUBFZE, .operands = {X, X}},
        [OL_STREAM_ADD_WORD] = {.op = OL_SV_ADDZE, .operands = {X, X}},
        [OL_STREAM_SUB_WORD] = {.op = OL_SV_ADDME, .operands = {X, X}},
        [OL_STREAM_MUL] = {.op = OL_SV_MADDEDU, .operands = {X, X, WORD, CARRY}},
        [OL_STREAM_DIV] = {.op = OL_SV_DIVMOD2DU, .operands = {X, X, WORD, CARRY}},
    };
    if (kind == OL_STREAM_SHL || kind == OL_STREAM_SHR) {
        put_shift(code, kind == OL_STREAM_SHL);
    } else if (kind == OL_STREAM_MUL_ADD) {
        CLEAR_CA();
        put(code, single[OL_STREAM_MUL]);
        put(code, single[OL_STREAM_ADD]);
        PUT(ADDZE, CARRY, CARRY);
    } else if (kind == OL_STREAM_MUL_SUB) {
        PUT(SUBFC, SPARE, SPARE, SPARE);
        put(code, single[OL_STREAM_MUL]);
        PUT(SUBFE, X, X, Y);
        PUT(SUBFZE, CARRY, CARRY);
        PUT(NEG, CARRY, CARRY);
    } else if (kind != OL_STREAM_COPY_UP && kind != OL_STREAM_COPY_DOWN) {
        put(code, single[kind]);
    }
}

static void step_addresses(OlStripCode *code, OlSvOp op, int last)
{
    for (int address = TO; address <= last; address++)
        PUT_OP(op, address, BYTES, address);
}

/* The row b is at the address in B, or in TO. */
static void put_loop(OlStripCode *code, OlStreamKind kind, int b)
{
    bool reads_a = ol_stream_uses(kind, OL_STREAM_A), reads_b = ol_stream_uses(kind, OL_STREAM_B);
    int last = reads_b && b == B ? B : reads_a ? A : TO;
    uint32_t head = code->count;
    PUT(SETVL, LENGTH, COUNT, STRIP_WORDS, 0, 1, 1);
    PUT(RLDICR, BYTES, LENGTH, 3, 60);
    put(code, (OlSvInsn){.op = OL_SV_SUBF, .operands = {COUNT, LENGTH, COUNT}, .rc = true});
    if (runs_downwards(kind))
        step_addresses(code, OL_SV_SUBF, last);
    if (reads_a)
        PUT(LD, X, 0, A);
    if (reads_b)
        PUT(LD, Y, 0, b);
    put_work(code, kind);
    PUT(STD, X, 0, TO);
    if (!runs_downwards(kind))
        step_addresses(code, OL_SV_ADD, last);
    repeat_unless_equal(code, head);
}

static void take_ca(OlStripCode *code, int to)
{
    SET(to, 0);
    PUT(ADDZE, to, to);
}

/* A loop whose carry passes in CA. */
static void put_chain(OlStripCode *code, OlStreamKind kind, bool adds)
{
    put_loop(code, kind, B);
    if (adds) {
        take_ca(code, CARRY);
    } else {
        PUT(SUBFE, CARRY, CARRY, CARRY);
        PUT(NEG, CARRY, CARRY);
    }
}

/* The word goes into the row's first, which leaves a carry for the rest. */
static void put_word_chain(OlStripCode *code, OlStreamKind kind)
{
    uint32_t empty = skip_if_zero(code, COUNT);
    PUT(LD, SPARE, 0, A);
    PUT_OP(kind == OL_STREAM_ADD_WORD ? OL_SV_ADDC : OL_SV_SUBFC, SPARE, CARRY, SPARE);
    PUT(STD, SPARE, 0, TO);
    PUT(ADDI, TO, TO, WORD_BYTES);
    PUT(ADDI, A, A, WORD_BYTES);
    PUT(ADDI, COUNT, COUNT, -1);
    put_chain(code, kind, kind == OL_STREAM_ADD_WORD);
    land(code, empty);
}

static void put_shift_row(OlStripCode *code, OlStreamKind kind)
{
    bool left = kind == OL_STREAM_SHL;
    SET(CARRY, 0);
    uint32_t empty = skip_if_zero(code, COUNT);
    PUT(LD, SPARE, left ? -WORD_BYTES : 0, A);
    PUT_OP(left ? OL_SV_DSLD : OL_SV_DSRD, SPARE, SPARE, WORD, CARRY);
    put_loop(code, kind, B);
    land(code, empty);
}

/* Nests */

static void start_nest(OlStripCode *code)
{
    MOVE(NEST_ROW, TO);
    MOVE(NEST_A, A);
    MOVE(NEST_COUNT, COUNT);
}

static void clear_row(OlStripCode *code)
{
    SET(WORD, 0);
    put_loop(code, OL_STREAM_FILL, B);
}

/* Adds a multiple of a row at NEST_ROW. Leaves TO at the word above, and the top word in CARRY. */
static void add_multiple(OlStripCode *code, int a, int count)
{
    MOVE(TO, NEST_ROW);
    MOVE(A, a);
    MOVE(COUNT, count);
    SET(CARRY, 0);
    put_loop(code, OL_STREAM_MUL_ADD, TO);
}

static void count_down(OlStripCode *code, int counter, uint32_t head)
{
    PUT(ADDI, counter, counter, -1);
    PUT(CMPLI, 0, 1, counter, 0);
    repeat_unless_equal(code, head);
}

static void put_product(OlStripCode *code)
{
    uint32_t empty = skip_if_zero(code, ROWS);
    start_nest(code);
    clear_row(code);
    uint32_t head = code->count;
    PUT(LD, WORD, 0, B);
    add_multiple(code, NEST_A, NEST_COUNT);
    PUT(STD, CARRY, 0, TO);
    PUT(ADDI, B, B, WORD_BYTES);
    PUT(ADDI, NEST_ROW, NEST_ROW, WORD_BYTES);
    count_down(code, ROWS, head);
    land(code, empty);
}

/* Doubles the products off the diagonal and adds the squares on it, two words a turn. */
static void put_diagonal(OlStripCode *code)
{
    PUT(SETVL, 0, 0, 2, 0, 1, 1);
    SET(WORD, 1);
    SET(CARRY, 0);
    CLEAR_CA();
    uint32_t head = code->count;
    PUT(LD, SPARE, 0, NEST_A);
    PUT(MULLD, LENGTH, SPARE, SPARE);
    PUT(MULHDU, LENGTH + 1, SPARE, SPARE);
    PUT(LD, X, 0, NEST_TO);
    PUT(DSLD, X, X, WORD, CARRY);
    PUT(ADDE, X, X, VECTOR + LENGTH);
    PUT(STD, X, 0, NEST_TO);
    PUT(ADDI, NEST_A, NEST_A, WORD_BYTES);
    PUT(ADDI, NEST_TO, NEST_TO, 2 * WORD_BYTES);
    count_down(code, NEST_COUNT, head);
}

static void put_square(OlStripCode *code)
{
    start_nest(code);
    MOVE(NEST_TO, TO);
    MOVE(B, A);
    MOVE(ROWS, COUNT);
    clear_row(code);
    PUT(ADDI, NEST_ROW, NEST_ROW, WORD_BYTES);
    uint32_t head = code->count;
    PUT(LD, WORD, 0, B);
    PUT(ADDI, B, B, WORD_BYTES);
    PUT(ADDI, COUNT, ROWS, -1);
    add_multiple(code, B, COUNT);
    PUT(STD, CARRY, 0, TO);
    PUT(ADDI, NEST_ROW, NEST_ROW, 2 * WORD_BYTES);
    count_down(code, ROWS, head);
    put_diagonal(code);
}

static void put_reduction(OlStripCode *code)
{
    enum { INVERSE = B, PENDING = NEST_TO };
    start_nest(code);
    MOVE(INVERSE, WORD);
    MOVE(ROWS, COUNT);
    SET(PENDING, 0);
    uint32_t head = code->count;
    PUT(LD, WORD, 0, NEST_ROW);
    PUT(MULLD, WORD, WORD, INVERSE);
    add_multiple(code, NEST_A, NEST_COUNT);
    PUT(ADDIC, SPARE, PENDING, -1);
    PUT(LD, SPARE, 0, TO);
    PUT(ADDE, SPARE, SPARE, CARRY);
    PUT(STD, SPARE, 0, TO);
    take_ca(code, PENDING);
    PUT(ADDI, NEST_ROW, NEST_ROW, WORD_BYTES);
    count_down(code, ROWS, head);
    MOVE(CARRY, PENDING);
}

static void put_nest(OlStripCode *code, OlStreamKind kind)
{
    if (kind == OL_STREAM_REDUCE)
        SET(CARRY, 0);
    uint32_t empty = skip_if_zero(code, COUNT);
    if (kind == OL_STREAM_PRODUCT)
        put_product(code);
    else if (kind == OL_STREAM_SQUARE)
        put_square(code);
    else
        put_reduction(code);
    land(code, empty);
}

void ol_strip_code(OlStreamKind kind, OlStripCode *code)
{
    code->count = 0;
    if (runs_downwards(kind)) {
        PUT(RLDICR, BYTES, COUNT, 3, 60);
        step_addresses(code, OL_SV_ADD, A);
    }
    switch (kind) {
    case OL_STREAM_ADD:
        PUT(ADDIC, SPARE, CARRY, -1);
        put_chain(code, kind, true);
        break;
    case OL_STREAM_SUB:
    case OL_STREAM_NEGATE:
        PUT(SUBFIC, SPARE, CARRY, 0);
        put_chain(code, kind, false);
        break;
    case OL_STREAM_ADD_WORD:
    case OL_STREAM_SUB_WORD:
        put_word_chain(code, kind);
        break;
    case OL_STREAM_SHL:
    case OL_STREAM_SHR:
        put_shift_row(code, kind);
        break;
    default:
        if (ol_stream_is_nest(kind))
            put_nest(code, kind);
        else
            put_loop(code, kind, B);
    }
}

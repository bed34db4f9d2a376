/* Builds one function of lane IR, at any word width.
 *
 * Result types are inferred, and each instruction is simplified as it is added, so a call may give
 * a constant or an older value. Code after the end of a block is unreachable, and is dropped.
 *
 * Structured control flow carries C variables: name them with OL_CARRIED, assign to them in the
 * body, and the builder makes the block parameters and keeps the variables up to date.
 *
 *     OlLaneLoop loop = ol_lane_count_up(b, zero, count, one, OL_CARRIED(&sum));
 *     sum = ol_lane_binary(b, OL_LANE_ADD, sum, loop.counter);
 *     ol_lane_end_loop(b, &loop);
 */
#ifndef OL_LANES_BUILDER_H
#define OL_LANES_BUILDER_H

#include "lanes/ir.h"
#include "lanes/stream.h"

typedef struct {
    uint32_t block, position; /* block is OL_NONE for a parameter */
} OlLaneSite;

typedef struct {
    OlArena *arena;
    OlLaneProgram *program;
    OlLaneFunction *function;
    uint32_t number; /* of the function in the program */
    uint32_t block;  /* being filled; OL_NONE once it has ended */
    uint32_t origin; /* stamped on new instructions; the caller sets it */
    /* Frame bytes in use. Save it before taking scratch, and put it back to release that. */
    uint32_t frame_top;
    const struct OlBigMethods *methods; /* for the routines of big integers; the caller sets it */
    OL_VEC(OlLaneSite) sites;           /* where each value is defined */
} OlLaneBuilder;

typedef struct {
    OlLaneCondition condition;
    OlLane a, b;
} OlLaneTest;

/* A row's two results: its words, and its carry or scalar. */
typedef struct {
    OlLane words, out;
} OlLaneRow;

typedef struct {
    OlLaneArea area;
    uint32_t offset; /* bytes */
    OlLane index;    /* words to add, or bytes in the heap; or OL_NONE */
} OlLanePlace;

/* Name the fields that the kind of stream uses; the others are not read. */
typedef struct {
    OlLane to, a, b, count, b_count; /* indices */
    OlLane word, carry;              /* scalars */
} OlLaneStream;

/* Expands to the two arguments `items, count`. */
#define OL_LANES(...) (const OlLane[]){__VA_ARGS__}, OL_COUNT(((const OlLane[]){__VA_ARGS__}))
#define OL_CARRIED(...) (OlLane *const[]){__VA_ARGS__}, OL_COUNT(((OlLane *const[]){__VA_ARGS__}))

/* Functions */

OlLaneProgram *ol_lane_program(OlArena *arena, unsigned word_bits);
/* Adds a function and enters its block 0. Several may be open at once. Give it its parameters
 * and results before anything calls it. */
OlLaneBuilder *ol_lane_begin(OlArena *arena, OlLaneProgram *program, const char *name);
/* Starts a function's code afresh, with its results and frame. The builder has no number. */
OlLaneBuilder *ol_lane_begin_again(OlArena *arena, OlLaneProgram *program,
                                   OlLaneFunction *function);
void ol_lane_declare_result(OlLaneBuilder *b, OlLaneType type);
/* Drops unreachable blocks. The builder is of no use afterwards. */
void ol_lane_finish(OlLaneBuilder *b);

/* Values */

static inline OlLaneType ol_lane_type(const OlLaneBuilder *b, OlLane value)
{
    return b->function->values.items[value];
}

static inline uint32_t ol_lane_length(const OlLaneBuilder *b, OlLane value)
{
    return ol_lane_type(b, value).length;
}

/* NULL for a parameter. Good until the next instruction is added. */
const OlLaneInstruction *ol_lane_definition(const OlLaneBuilder *b, OlLane value);
/* A constant's data, one entry a word, or NULL. */
const uint64_t *ol_lane_known(const OlLaneBuilder *b, OlLane value);

/* Constants; numbers are cut to the word width. */
OlLane ol_lane_const(OlLaneBuilder *b, OlLaneType type, const uint64_t *data);
OlLane ol_lane_filled(OlLaneBuilder *b, OlLaneType type, uint64_t each);
OlLane ol_lane_word(OlLaneBuilder *b, uint64_t number);
OlLane ol_lane_index(OlLaneBuilder *b, int64_t number);
OlLane ol_lane_float(OlLaneBuilder *b, double number);
OlLane ol_lane_carry(OlLaneBuilder *b, bool set);
/* The low length words of a number given as count 64-bit limbs, with zeros above them. */
OlLane ol_lane_limbs(OlLaneBuilder *b, const uint64_t *limbs, uint32_t count, uint32_t length);

/* Operations */

OlLane ol_lane_slice(OlLaneBuilder *b, OlLane vector, uint32_t from, uint32_t length);
/* Parts that are OL_NONE are skipped, and a slice of no words is OL_NONE. */
OlLane ol_lane_concat(OlLaneBuilder *b, const OlLane *parts, uint32_t count);
OlLane ol_lane_splat(OlLaneBuilder *b, OlLane scalar, uint32_t length);
OlLane ol_lane_from_index(OlLaneBuilder *b, OlLane index, uint32_t length);
/* Any other pure operation with one result, conversions included. */
OlLane ol_lane_unary(OlLaneBuilder *b, OlLaneOp op, OlLane a);
OlLane ol_lane_binary(OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right);
/* The same with a constant on the right: a word, or an index beside an index. */
OlLane ol_lane_binary_with(OlLaneBuilder *b, OlLaneOp op, OlLane left, int64_t right);
OlLane ol_lane_checked(OlLaneBuilder *b, OlLaneOp op, OlLane left, OlLane right, uint32_t code);
OlLaneRow ol_lane_row(OlLaneBuilder *b, OlLaneOp op, OlLane a, OlLane by, OlLane in);
/* MUL_ADD_ROW and MUL_SUB_ROW, where onto is d. */
OlLaneRow ol_lane_row_onto(OlLaneBuilder *b, OlLaneOp op, OlLane a, OlLane by, OlLane in,
                           OlLane onto);

static inline OlLaneTest ol_lane_compare(OlLaneCondition condition, OlLane a, OlLane b)
{
    return (OlLaneTest){condition, a, b};
}

static inline OlLaneTest ol_lane_negated(OlLaneTest test)
{
    return (OlLaneTest){test.condition ^ 1, test.a, test.b};
}

OlLaneTest ol_lane_compare_with(OlLaneBuilder *b, OlLaneCondition condition, OlLane left,
                                int64_t right);
/* Whether the test is known to give this answer. */
bool ol_lane_always(const OlLaneBuilder *b, OlLaneTest test, bool answer);
OlLane ol_lane_test(OlLaneBuilder *b, OlLaneTest test);
OlLane ol_lane_select(OlLaneBuilder *b, OlLaneTest test, OlLane yes, OlLane no);
void ol_lane_require(OlLaneBuilder *b, OlLaneTest test, uint32_t code);

/* Memory and other effects */

static inline OlLanePlace ol_lane_place(OlLaneArea area, uint32_t offset)
{
    return (OlLanePlace){area, offset, OL_NONE};
}

/* Some bytes past an address in an index, or past address 0 if that is OL_NONE. */
static inline OlLanePlace ol_lane_heap(OlLane address, uint32_t offset)
{
    return (OlLanePlace){OL_AREA_HEAP, offset, address};
}

/* Frame space for this many words, aligned to 8 bytes. */
OlLanePlace ol_lane_scratch(OlLaneBuilder *b, uint32_t words);
/* Puts limbs in the program's constants, unless they are there already. */
OlLanePlace ol_lane_table(OlLaneBuilder *b, const uint64_t *limbs, uint32_t count);
/* A place some words further on, by a constant or by an index. */
OlLanePlace ol_lane_offset(const OlLaneBuilder *b, OlLanePlace place, uint32_t words);
OlLanePlace ol_lane_indexed(OlLaneBuilder *b, OlLanePlace place, OlLane index);
OlLane ol_lane_load(OlLaneBuilder *b, OlLanePlace place, OlLaneType type);
void ol_lane_store(OlLaneBuilder *b, OlLanePlace place, OlLane value);
OlLane ol_lane_load_byte(OlLaneBuilder *b, OlLanePlace place);
void ol_lane_store_byte(OlLaneBuilder *b, OlLanePlace place, OlLane index);
/* The device address of any place. That of scratch is good in callees too. */
OlLane ol_lane_address(OlLaneBuilder *b, OlLanePlace place);
/* An address some words further on, or back if the index is negative. */
OlLane ol_lane_advance(OlLaneBuilder *b, OlLane address, OlLane words);
/* Gives the stream's result, or OL_NONE if it has none. */
OlLane ol_lane_stream(OlLaneBuilder *b, OlStreamKind kind, OlLaneStream stream);
void ol_lane_service(OlLaneBuilder *b, OlLanePlace request);
void ol_lane_fuel(OlLaneBuilder *b, uint32_t units);
/* The index is below 2^62. */
void ol_lane_fuel_by(OlLaneBuilder *b, OlLane units);
void ol_lane_probe(OlLaneBuilder *b, uint32_t units, OlLane *values, uint32_t count);
/* Stores as many results as the callee declares. */
void ol_lane_call(OlLaneBuilder *b, uint32_t callee, const OlLane *arguments, uint32_t count,
                  OlLane *results);

/* Adds any instruction, simplified, given the types of its result_count results. */
void ol_lane_add(OlLaneBuilder *b, OlLaneInstruction instruction, const OlLaneType *types,
                 OlLane *results);

/* Raw control flow */

/* A new block is cold if it is asked to be, or if the current one is. */
uint32_t ol_lane_block(OlLaneBuilder *b, bool cold);
OlLane ol_lane_parameter(OlLaneBuilder *b, uint32_t block, OlLaneType type);
void ol_lane_enter(OlLaneBuilder *b, uint32_t block);
void ol_lane_jump(OlLaneBuilder *b, uint32_t target, const OlLane *arguments, uint32_t count);
/* Neither target may have parameters or another way in. */
void ol_lane_branch(OlLaneBuilder *b, OlLaneTest test, uint32_t yes, uint32_t no);
void ol_lane_return(OlLaneBuilder *b, const OlLane *values, uint32_t count);
void ol_lane_decline(OlLaneBuilder *b, uint32_t code);

/* Structured control flow. Pass `NULL, 0` to carry nothing. A carry cannot be carried. */

/* Paths that wait to be joined, each with its values of the carried variables. */
typedef struct {
    OlLane **variables;
    uint32_t count;
    OlIndexVec blocks, values;
    bool cold;
} OlLaneJoin;

typedef struct {
    OlLaneJoin join;
    const OlLane *before;
    uint32_t otherwise; /* the block of the else arm */
    bool in_else, arm_runs;
} OlLaneIf;

typedef struct {
    OlLane counter; /* of a counted loop */
    OlLaneJoin exit;
    uint32_t head;
    OlLane limit, step;
    bool down;
} OlLaneLoop;

/* Leaves the current block open, to be joined with these values. */
void ol_lane_add_path(OlLaneBuilder *b, OlLaneJoin *join, const OlLane *values);
/* Carries on where the paths meet, and stores what each value is there. False if there is none. */
bool ol_lane_merge_paths(OlLaneBuilder *b, const OlLaneJoin *join, OlLane *values);

/* A variable may start as OL_NONE if both arms set it. An arm may return, decline or jump away. */
OlLaneIf ol_lane_if(OlLaneBuilder *b, OlLaneTest test, OlLane *const *variables, uint32_t count);
/* The same, with a cold first arm. */
OlLaneIf ol_lane_if_rarely(OlLaneBuilder *b, OlLaneTest test, OlLane *const *variables,
                           uint32_t count);
void ol_lane_else(OlLaneBuilder *b, OlLaneIf *choice);
void ol_lane_end_if(OlLaneBuilder *b, OlLaneIf *choice);

/* Repeats until an ol_lane_while fails. */
OlLaneLoop ol_lane_loop(OlLaneBuilder *b, OlLane *const *variables, uint32_t count);
/* As range(start, limit, step) and range(start, limit, -step), on signed indices or scalars. The
 * step is positive, and the count must not wrap. The body may assign to the loop's step. */
OlLaneLoop ol_lane_count_up(OlLaneBuilder *b, OlLane start, OlLane limit, OlLane step,
                            OlLane *const *variables, uint32_t count);
OlLaneLoop ol_lane_count_down(OlLaneBuilder *b, OlLane start, OlLane limit, OlLane step,
                              OlLane *const *variables, uint32_t count);
/* Leaves the loop unless the test holds: anywhere in any loop's body, any number of times. */
void ol_lane_while(OlLaneBuilder *b, OlLaneLoop *loop, OlLaneTest test);
void ol_lane_end_loop(OlLaneBuilder *b, OlLaneLoop *loop);

#endif

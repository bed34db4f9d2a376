/* A region: SSA functions of checked cells over integers with ranges, and floats.
 * Tuples, None and tags have been flattened away. It talks to the host through ports alone. */
#ifndef OL_REGION_REGION_H
#define OL_REGION_REGION_H

#include "region/cells.h"
#include "support/graph.h"

enum { OL_LIST_LENGTH_BITS = 40 };

/* Rows: identifier, name, ends its block. */
#define OL_STEPS(X)                                                                                \
    X(CONST, "const", false) /* the one member of the result's range, or real */                   \
    X(CELL, "cell", false)                                                                         \
    X(SELECT, "select", false) /* a (0 or 1) ? b : c */                                            \
    X(PICK, "pick", false)     /* operand 1 + a; a is always in bounds */                          \
    X(INPUT, "input", false)   /* reads port index */                                              \
    X(OUTPUT, "output", false) /* writes a to port index, in the port's form */                    \
    X(LIST, "list", false)     /* a new empty one; a CONST list is no list, and is never used */   \
    X(LENGTH, "length", false) /* of list a, below 2^OL_LIST_LENGTH_BITS */                        \
    X(RESIZE, "resize",                                                                            \
      false)               /* a to length b; new elements are set before any is read; MEMORY */    \
    X(GET, "get", false)   /* field index of element b of list a; b is always in bounds */         \
    X(SET, "set", false)   /* the same field becomes c */                                          \
    X(CALL, "call", false) /* of function index */                                                 \
    X(REQUIRE, "require", false) /* declines with reason unless a (0 or 1) is 1 */                 \
    X(FUEL, "fuel", false)       /* spends index units, and polls if they run out */               \
    X(JUMP, "jump", true)        /* operands go to the parameters of targets[0] */                 \
    X(BRANCH, "branch", true) /* a (0 or 1) ? targets[0] : targets[1]; each has no other way in */ \
    X(RETURN, "return", true)                                                                      \
    X(DECLINE, "decline", true) /* with reason */

typedef enum {
#define X(id, name, ends) OL_STEP_##id,
    OL_STEPS(X)
#undef X
        OL_STEP_COUNT
} OlStepKind;

/* A value's, a port's or a result's type. Only an integer has a range. */
typedef struct {
    OlType type;
    const OlRange *range;
    uint32_t list; /* a list's class */
} OlSlot;

/* Lists that may meet share a class, which says what each element is made of. No class holds
 * itself, directly or not. */
typedef struct {
    OL_VEC(OlSlot) fields;
} OlListClass;

/* The range at a use lies within the value's own: branches on the way may have narrowed it.
 * It also lies within the range of any parameter, port or result that the operand goes to. */
typedef struct {
    uint32_t value;
    const OlRange *range;
} OlOperand;

typedef struct {
    OlStepKind kind;
    OlCell cell;
    OlReason reason;
    uint32_t site;   /* where it came from, for any step that may decline */
    uint32_t result; /* a value or OL_NONE; a call's results are this and those that follow it */
    uint32_t index;
    uint32_t probe; /* of a FUEL: its number in probes.h, or 0 */
    uint32_t targets[2];
    uint32_t operand_count;
    OlOperand *operands;
    double real;
    mpz_srcptr integer; /* of a big CONST */
    /* If it has limbs, an integer cell declines with OVERFLOW exactly when its result does not fit.
     * Otherwise the exact result is always within the result's range. */
    OlForm limit;
    uint32_t observed_limbs; /* of the longest result seen so far, as a hint; 0 if unknown */
    /* Set by the optimiser on ADD, SUB, MUL, SHL, AND, OR and XOR: the result is reduced to its
     * range, all of an unsigned form, because no higher limb is ever used. */
    bool wraps;
} OlStep;

typedef struct {
    OlIndexVec parameters; /* values; those of block 0 are the function's */
    OL_VEC(OlStep) steps;  /* the last ends the block */
} OlBlock;

typedef struct {
    const char *name;
    OL_VEC(OlSlot) values;
    OL_VEC(OlBlock) blocks; /* all reachable; nothing jumps to block 0; the graph is reducible */
    OL_VEC(OlSlot) results;
} OlRegionFunction;

/* An integer is stored in its range's form and a float in one limb. A big integer or a list is the
 * address of a block in the heap (heap.h), to which the port holds a reference, or 0 at first. */
typedef struct {
    OlSlot slot;
    uint32_t offset; /* in limbs from the start of the ports */
} OlPort;

/* The bytecode behind a step. */
typedef struct {
    uint32_t function, line;
    uint32_t subject; /* the register whose observed width guides this step, or OL_NONE */
} OlSite;

typedef struct {
    OL_VEC(OlRegionFunction *) functions; /* the first is the entry: no parameters, no results */
    OL_VEC(OlPort) ports;
    OL_VEC(OlSite) sites;
    OL_VEC(OlListClass) lists;
} OlRegion;

/* The code of an OL_STOP_DECLINED. */
static inline uint32_t ol_decline_code(uint32_t site, OlReason reason)
{
    return site << 8 | reason;
}

static inline uint32_t ol_decline_site(uint32_t code)
{
    return code >> 8;
}

static inline OlReason ol_decline_reason(uint32_t code)
{
    return (OlReason)(code & 0xFF);
}

/* Ends a block that no run can reach. If one does, it is handed back as our bug. */
static inline OlStep ol_step_unreachable(uint32_t site)
{
    return (OlStep){
        .kind = OL_STEP_DECLINE, .reason = OL_REASON_COMPILER, .site = site, .result = OL_NONE};
}

static inline OlStep *ol_block_end(const OlBlock *block)
{
    return &block->steps.items[block->steps.count - 1];
}

static inline uint32_t ol_step_target_count(const OlStep *step)
{
    return step->kind == OL_STEP_BRANCH ? 2 : step->kind == OL_STEP_JUMP;
}

static inline OlForm ol_slot_form(OlSlot slot)
{
    return slot.range && !ol_range_is_big(slot.range) ? ol_range_form(slot.range)
                                                      : (OlForm){1, false};
}

uint32_t ol_step_result_count(const OlRegion *region, const OlStep *step);
/* The analysed graph of a function's blocks. */
OlGraph *ol_region_graph(OlArena *arena, const OlRegionFunction *function);
/* Drops the blocks that cannot be reached, and numbers the rest in reverse postorder. */
void ol_region_prune(OlArena *arena, OlRegionFunction *function);
/* By value: the step that defines it, or NULL for a parameter. Valid until steps are moved. */
OlStep **ol_region_definitions(OlArena *arena, const OlRegionFunction *function);
/* A copy that can be changed without touching the original. */
OlRegion *ol_region_copy(OlArena *arena, const OlRegion *region);

#endif

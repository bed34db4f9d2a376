/* Appends steps to a region function during lowering. Ranges come later. */
#ifndef OL_REGION_EMIT_H
#define OL_REGION_EMIT_H

#include "host/vm.h"
#include "region/kind.h"
#include "region/region.h"

enum { OL_MAX_REGION_STEPS = 100000, OL_CACHED_WORDS = 16 };

typedef struct {
    OlReason reason;
    uint32_t function, line;
} OlRefusal;

/* What the functions of one region share. */
typedef struct {
    OlArena *arena;
    OlRegion *region;
    OlObserved *const *observed;
    unsigned wide_limbs; /* the most that a constant has before it is big */
    unsigned round;      /* of lowering, from 1 */
    uint32_t steps;
    OlRefusal obstacle; /* the weightiest unconditional decline so far */
    OlScalar scratch[OL_MAX_CELL_OPERANDS + 1];
} OlDraft;

typedef struct {
    OlArena *arena;
    OlDraft *draft;
    OlRegionFunction *function;
    uint32_t block;         /* OL_NONE where control cannot reach */
    OlSite site;            /* of the instruction being lowered */
    OlIndexVec definitions; /* by value: its CONST step in block 0, or OL_NONE */
    uint32_t words[OL_CACHED_WORDS], zero_real;
} OlEmitter;

#define OL_INT_SLOT ((OlSlot){.type = OL_TYPE_INT})

/* Begins the next round, with an empty region. */
void ol_draft_start(OlDraft *draft, OlArena *arena);
/* The type of one of a kind's leaves. It gives the region a class for a list, if need be. */
OlSlot ol_leaf_slot(OlDraft *draft, const OlKind *kind, uint32_t leaf);

/* Adds a function to the region. Block 0 holds its parameters, constants and inputs. */
void ol_emit_open(OlEmitter *emitter, OlDraft *draft, const char *name);
void ol_emit_close(OlEmitter *emitter);

uint32_t ol_emit_value(OlEmitter *emitter, OlSlot slot);
uint32_t ol_emit_block(OlEmitter *emitter);
uint32_t ol_emit_parameter(OlEmitter *emitter, uint32_t block, OlSlot slot);
/* Any step, with its operands and the present site. One that ends the block leaves none open. */
void ol_emit_step(OlEmitter *emitter, OlStep step, const uint32_t *operands, uint32_t count);

uint32_t ol_emit_integer(OlEmitter *emitter, mpz_srcptr integer);
uint32_t ol_emit_word(OlEmitter *emitter, int64_t word);
uint32_t ol_emit_real(OlEmitter *emitter, double real);
/* What fills a leaf that the value does not have. */
uint32_t ol_emit_blank(OlEmitter *emitter, OlSlot slot);
uint32_t ol_emit_input(OlEmitter *emitter, uint32_t port);
/* NULL unless the value is an integer constant. */
mpz_srcptr ol_emit_known(const OlEmitter *emitter, uint32_t value);

/* A cell whose width the observations of register subject (or OL_NONE) guide. Constants fold. */
uint32_t ol_emit_guided(OlEmitter *emitter, OlCell cell, const uint32_t *operands,
                        uint32_t subject);
uint32_t ol_emit_unary(OlEmitter *emitter, OlCell cell, uint32_t a);
uint32_t ol_emit_binary(OlEmitter *emitter, OlCell cell, uint32_t a, uint32_t b);
uint32_t ol_emit_with_word(OlEmitter *emitter, OlCell cell, uint32_t a, int64_t b);
uint32_t ol_emit_select(OlEmitter *emitter, uint32_t condition, uint32_t a, uint32_t b);
void ol_emit_require(OlEmitter *emitter, uint32_t condition, OlReason reason);

void ol_emit_jump(OlEmitter *emitter, uint32_t target, const uint32_t *arguments, uint32_t count);
/* Goes on where the condition holds, and gives the open block for where it does not.
 * Either is OL_NONE if a constant condition rules it out. */
uint32_t ol_emit_if(OlEmitter *emitter, uint32_t condition);
void ol_emit_decline(OlEmitter *emitter, OlReason reason);

static inline bool ol_emit_reachable(const OlEmitter *emitter)
{
    return emitter->block != OL_NONE;
}

#endif

#include "region/emit.h"

#include <math.h>
#include <string.h>

enum { LONGEST_FOLDED_SHIFT = 1 << 14 };

static void clear_scratch(void *object)
{
    OlDraft *draft = object;
    for (size_t i = 0; i < OL_COUNT(draft->scratch); i++)
        mpz_clear(draft->scratch[i].integer);
}

void ol_draft_start(OlDraft *draft, OlArena *arena)
{
    if (!draft->arena) {
        for (size_t i = 0; i < OL_COUNT(draft->scratch); i++)
            mpz_init(draft->scratch[i].integer);
        ol_arena_defer(arena, clear_scratch, draft);
    }
    draft->arena = arena;
    draft->region = OL_NEW(arena, OlRegion, 1);
    draft->round++;
    draft->steps = 0;
    draft->obstacle = (OlRefusal){0};
}

/* What the host may have put in a field; zero too, which is what it leaves in unused ones. */
static const OlRange *given_range(OlArena *arena, const OlListKind *list, OlLeaf leaf)
{
    if (!list->given || leaf == OL_LEAF_FLOAT || leaf == OL_LEAF_LIST)
        return NULL;
    return leaf == OL_LEAF_INT ? list->given : ol_leaf_range(arena, leaf);
}

static OlSlot leaf_slot(OlDraft *draft, const OlKind *kind, uint32_t leaf, unsigned depth)
{
    if (kind->leaves[leaf] != OL_LEAF_LIST)
        return (OlSlot){.type = kind->leaves[leaf] == OL_LEAF_FLOAT ? OL_TYPE_FLOAT : OL_TYPE_INT};
    OlListKind *list = ol_kind_list_at(kind, leaf);
    if (depth == OL_MAX_TUPLE_DEPTH)
        ol_arena_fail(draft->arena, OL_ERROR_LIMIT, "lists may nest more than %u deep", depth);
    if (list->round != draft->round) {
        OlListClass class = {0};
        for (uint32_t i = 0; list->element && i < list->element->leaf_count; i++) {
            OlSlot field = leaf_slot(draft, list->element, i, depth + 1);
            field.range = given_range(draft->arena, list, list->element->leaves[i]);
            OL_PUSH(draft->arena, class.fields, field);
        }
        list->class = OL_PUSH(draft->arena, draft->region->lists, class);
        list->round = draft->round;
    }
    return (OlSlot){.type = OL_TYPE_LIST, .list = list->class};
}

OlSlot ol_leaf_slot(OlDraft *draft, const OlKind *kind, uint32_t leaf)
{
    return leaf_slot(draft, kind, leaf, 0);
}

void ol_emit_open(OlEmitter *emitter, OlDraft *draft, const char *name)
{
    *emitter = (OlEmitter){.arena = draft->arena, .draft = draft, .zero_real = OL_NONE};
    memset(emitter->words, 0xFF, sizeof emitter->words);
    emitter->function = OL_NEW(draft->arena, OlRegionFunction, 1);
    emitter->function->name = name;
    OL_PUSH(draft->arena, draft->region->functions, emitter->function);
    ol_emit_block(emitter);
    emitter->block = ol_emit_block(emitter);
}

void ol_emit_close(OlEmitter *emitter)
{
    emitter->block = 0;
    ol_emit_jump(emitter, 1, NULL, 0);
}

uint32_t ol_emit_value(OlEmitter *emitter, OlSlot slot)
{
    slot.range = NULL;
    OL_PUSH(emitter->arena, emitter->definitions, OL_NONE);
    return OL_PUSH(emitter->arena, emitter->function->values, slot);
}

uint32_t ol_emit_block(OlEmitter *emitter)
{
    return OL_PUSH(emitter->arena, emitter->function->blocks, (OlBlock){0});
}

uint32_t ol_emit_parameter(OlEmitter *emitter, uint32_t block, OlSlot slot)
{
    uint32_t value = ol_emit_value(emitter, slot);
    OL_PUSH(emitter->arena, emitter->function->blocks.items[block].parameters, value);
    return value;
}

static uint32_t append(OlEmitter *emitter, uint32_t block, OlStep step)
{
    emitter->draft->steps += 1 + step.operand_count / 4;
    if (emitter->draft->steps > OL_MAX_REGION_STEPS)
        ol_arena_fail(emitter->arena, OL_ERROR_LIMIT, "the region has more than %d steps",
                      OL_MAX_REGION_STEPS);
    return OL_PUSH(emitter->arena, emitter->function->blocks.items[block].steps, step);
}

static uint32_t site_index(OlEmitter *emitter)
{
    OlRegion *region = emitter->draft->region;
    uint32_t count = region->sites.count;
    if (count && memcmp(&region->sites.items[count - 1], &emitter->site, sizeof(OlSite)) == 0)
        return count - 1;
    return OL_PUSH(emitter->arena, region->sites, emitter->site);
}

void ol_emit_step(OlEmitter *emitter, OlStep step, const uint32_t *operands, uint32_t count)
{
    step.site = site_index(emitter);
    step.operand_count = count;
    step.operands = OL_NEW(emitter->arena, OlOperand, count);
    for (uint32_t i = 0; i < count; i++)
        step.operands[i].value = operands[i];
    append(emitter, emitter->block, step);
    if (step.kind >= OL_STEP_JUMP)
        emitter->block = OL_NONE;
}

static uint32_t add_constant(OlEmitter *emitter, OlSlot slot, OlStep step)
{
    step.kind = OL_STEP_CONST;
    step.result = ol_emit_value(emitter, slot);
    emitter->function->values.items[step.result] = slot;
    emitter->definitions.items[step.result] = append(emitter, 0, step);
    return step.result;
}

uint32_t ol_emit_word(OlEmitter *emitter, int64_t word)
{
    bool cached = word >= 0 && word < OL_CACHED_WORDS;
    if (cached && emitter->words[word] != OL_NONE)
        return emitter->words[word];
    OlSlot slot = {.type = OL_TYPE_INT, .range = ol_range_of_words(emitter->arena, word, word)};
    uint32_t value = add_constant(emitter, slot, (OlStep){0});
    if (cached)
        emitter->words[word] = value;
    return value;
}

uint32_t ol_emit_integer(OlEmitter *emitter, mpz_srcptr integer)
{
    if (mpz_fits_slong_p(integer))
        return ol_emit_word(emitter, mpz_get_si(integer));
    const OlRange *exact = ol_range_new(emitter->arena, integer, integer);
    const OlRange *range = ol_range_saturate(emitter->arena, exact, emitter->draft->wide_limbs);
    return add_constant(emitter, (OlSlot){.type = OL_TYPE_INT, .range = range},
                        (OlStep){.integer = range == exact ? NULL : exact->low});
}

uint32_t ol_emit_real(OlEmitter *emitter, double real)
{
    bool is_zero = real == 0 && !signbit(real);
    if (is_zero && emitter->zero_real != OL_NONE)
        return emitter->zero_real;
    uint32_t value = add_constant(emitter, (OlSlot){.type = OL_TYPE_FLOAT}, (OlStep){.real = real});
    if (is_zero)
        emitter->zero_real = value;
    return value;
}

uint32_t ol_emit_blank(OlEmitter *emitter, OlSlot slot)
{
    if (slot.type == OL_TYPE_LIST)
        return add_constant(emitter, slot, (OlStep){0});
    return slot.type == OL_TYPE_FLOAT ? ol_emit_real(emitter, 0) : ol_emit_word(emitter, 0);
}

uint32_t ol_emit_input(OlEmitter *emitter, uint32_t port)
{
    uint32_t value = ol_emit_value(emitter, emitter->draft->region->ports.items[port].slot);
    append(emitter, 0, (OlStep){.kind = OL_STEP_INPUT, .result = value, .index = port});
    return value;
}

mpz_srcptr ol_emit_known(const OlEmitter *emitter, uint32_t value)
{
    const OlRange *range = emitter->function->values.items[value].range;
    return range && !ol_range_is_big(range) ? range->low : NULL;
}

/* The constant that a cell of constants gives, or OL_NONE. */
static uint32_t fold(OlEmitter *emitter, OlCell cell, const uint32_t *operands, uint32_t count)
{
    OlScalar *result = &emitter->draft->scratch[OL_MAX_CELL_OPERANDS];
    const OlScalar *scalars[OL_MAX_CELL_OPERANDS] = {result, result, result};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t definition = emitter->definitions.items[operands[i]];
        if (definition == OL_NONE ||
            ol_range_is_big(emitter->function->values.items[operands[i]].range))
            return OL_NONE;
        OlScalar *scalar = &emitter->draft->scratch[i];
        scalar->real = emitter->function->blocks.items[0].steps.items[definition].real;
        if (ol_emit_known(emitter, operands[i]))
            mpz_set(scalar->integer, ol_emit_known(emitter, operands[i]));
        scalars[i] = scalar;
    }
    /* A longer shift is left until it is known to run. */
    if ((cell == OL_CELL_SHL && mpz_cmp_ui(scalars[1]->integer, LONGEST_FOLDED_SHIFT) > 0) ||
        ol_cell_apply(cell, scalars, result) != OL_REASON_NONE)
        return OL_NONE;
    return ol_cells[cell].result == OL_TYPE_FLOAT ? ol_emit_real(emitter, result->real)
                                                  : ol_emit_integer(emitter, result->integer);
}

uint32_t ol_emit_guided(OlEmitter *emitter, OlCell cell, const uint32_t *operands, uint32_t subject)
{
    uint32_t count = strlen(ol_cells[cell].operands);
    uint32_t result = fold(emitter, cell, operands, count);
    if (result != OL_NONE)
        return result;
    result = ol_emit_value(emitter, (OlSlot){.type = ol_cells[cell].result});
    OlSite site = emitter->site;
    emitter->site.subject = subject;
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_CELL, .cell = cell, .result = result}, operands,
                 count);
    emitter->site = site;
    return result;
}

uint32_t ol_emit_unary(OlEmitter *emitter, OlCell cell, uint32_t a)
{
    return ol_emit_binary(emitter, cell, a, a);
}

uint32_t ol_emit_binary(OlEmitter *emitter, OlCell cell, uint32_t a, uint32_t b)
{
    return ol_emit_guided(emitter, cell, (uint32_t[OL_MAX_CELL_OPERANDS]){a, b}, OL_NONE);
}

uint32_t ol_emit_with_word(OlEmitter *emitter, OlCell cell, uint32_t a, int64_t b)
{
    return ol_emit_binary(emitter, cell, a, ol_emit_word(emitter, b));
}

uint32_t ol_emit_select(OlEmitter *emitter, uint32_t condition, uint32_t a, uint32_t b)
{
    mpz_srcptr known = ol_emit_known(emitter, condition);
    if (known || a == b)
        return known && mpz_sgn(known) ? a : b;
    uint32_t result = ol_emit_value(emitter, emitter->function->values.items[a]);
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_SELECT, .result = result},
                 (uint32_t[]){condition, a, b}, 3);
    return result;
}

void ol_emit_require(OlEmitter *emitter, uint32_t condition, OlReason reason)
{
    mpz_srcptr known = ol_emit_known(emitter, condition);
    if (!known || mpz_sgn(known) == 0)
        ol_emit_step(emitter,
                     (OlStep){.kind = OL_STEP_REQUIRE, .reason = reason, .result = OL_NONE},
                     &condition, 1);
}

void ol_emit_jump(OlEmitter *emitter, uint32_t target, const uint32_t *arguments, uint32_t count)
{
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_JUMP, .result = OL_NONE, .targets = {target}},
                 arguments, count);
}

uint32_t ol_emit_if(OlEmitter *emitter, uint32_t condition)
{
    mpz_srcptr known = ol_emit_known(emitter, condition);
    if (known && mpz_sgn(known))
        return OL_NONE;
    uint32_t then = OL_NONE, otherwise = emitter->block;
    if (!known) {
        then = ol_emit_block(emitter);
        otherwise = ol_emit_block(emitter);
        ol_emit_step(
            emitter,
            (OlStep){.kind = OL_STEP_BRANCH, .result = OL_NONE, .targets = {then, otherwise}},
            &condition, 1);
    }
    emitter->block = then;
    return otherwise;
}

void ol_emit_decline(OlEmitter *emitter, OlReason reason)
{
    /* Host-only code explains a refusal better than a raise does, which is usually the rare path.
     */
    OlRefusal *obstacle = &emitter->draft->obstacle;
    if (!obstacle->reason ||
        (ol_reason_is_decline(obstacle->reason) && !ol_reason_is_decline(reason)))
        *obstacle = (OlRefusal){reason, emitter->site.function, emitter->site.line};
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_DECLINE, .reason = reason, .result = OL_NONE},
                 NULL, 0);
}

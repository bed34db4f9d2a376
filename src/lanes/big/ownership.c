/* Reference counting, placed by liveness.
 *
 * A parameter or a result owns one reference to its block, from its definition to its last use on
 * each path. There the reference is passed on, or the block is reused, or else it is released. A
 * value that is live at a branch but not in one arm is released as that arm starts. A block that
 * ends in a decline releases nothing, as the heap is abandoned.
 *
 * Two kinds of value own nothing. Constants are never freed. An element is borrowed from its list
 * if nothing can take it out while it is live; a use of it then counts as a use of the list. */
#include "lanes/big/ownership.h"

#include "lanes/big/lists.h"
#include "region/heap.h"

#include <string.h>

typedef enum { PLAIN, CONSTANT, BORROWED, OWNER } Role;
/* What becomes of a value in the step in hand. */
typedef enum { LIVES, DIES, OFFERED } Fate;

struct OlOwnership {
    const OlGraph *graph;
    Role *roles;        /* by value */
    Fate *fates;        /* by value */
    uint32_t *members;  /* by value: its place in a set, if it is borrowed or an owner */
    OlIndexVec tracked; /* the other way round */
    uint64_t **live_in; /* by block, without its parameters */
    /* The block in hand. */
    bool abandons;
    OlIndexVec *dying;  /* by step: owners whose last use it is */
    OlIndexVec *unused; /* by step: its results, if they are owners that nothing uses */
    uint32_t position;
    OlIndexVec temporaries;
    OlLane made;
};

static bool is_tracked(const OlOwnership *o, uint32_t value)
{
    return o->roles[value] >= BORROWED;
}

/* Liveness, which runs backwards over a set */

static void use_value(const OlLowering *l, uint32_t value, uint64_t *live, OlIndexVec *dying)
{
    const OlOwnership *o = l->ownership;
    const OlStep *step = l->values[value].step;
    if (l->values[value].absorbed) {
        for (uint32_t i = 0; i < step->operand_count; i++)
            use_value(l, step->operands[i].value, live, dying);
        return;
    }
    if (!is_tracked(o, value) || ol_bits_has(live, o->members[value]))
        return;
    ol_bits_add(live, o->members[value]);
    if (o->roles[value] == BORROWED)
        use_value(l, step->operands[0].value, live, dying);
    else if (dying)
        OL_PUSH(l->b->arena, *dying, value);
}

static void define_value(const OlLowering *l, uint32_t value, uint64_t *live, OlIndexVec *unused)
{
    const OlOwnership *o = l->ownership;
    if (!is_tracked(o, value))
        return;
    if (unused && o->roles[value] == OWNER && !ol_bits_has(live, o->members[value]))
        OL_PUSH(l->b->arena, *unused, value);
    ol_bits_remove(live, o->members[value]);
}

static void step_back(const OlLowering *l, const OlStep *step, uint64_t *live, OlIndexVec *dying,
                      OlIndexVec *unused)
{
    if (step->kind == OL_STEP_CELL && l->values[step->result].absorbed)
        return;
    for (uint32_t i = 0; i < ol_step_result_count(l->region, step); i++)
        define_value(l, step->result + i, live, unused);
    for (uint32_t i = 0; i < step->operand_count; i++)
        use_value(l, step->operands[i].value, live, dying);
}

static void find_live_out(const OlOwnership *o, uint32_t block, uint64_t *live)
{
    memset(live, 0, ol_bits_words(o->tracked.count) * sizeof *live);
    OL_EACH(successor, o->graph->nodes[block].successors)
        ol_bits_merge(live, o->live_in[*successor], o->tracked.count);
}

static void find_liveness(const OlLowering *l)
{
    const OlOwnership *o = l->ownership;
    uint64_t *live = ol_bits_new(l->b->arena, o->tracked.count);
    for (uint32_t block = 0; block < o->graph->count; block++)
        o->live_in[block] = ol_bits_new(l->b->arena, o->tracked.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = o->graph->order.count; rank-- > 0;) {
            uint32_t index = o->graph->order.items[rank];
            const OlBlock *block = &l->function->blocks.items[index];
            find_live_out(o, index, live);
            for (uint32_t i = block->steps.count; i-- > 0;)
                step_back(l, &block->steps.items[i], live, NULL, NULL);
            OL_EACH(parameter, block->parameters)
                define_value(l, *parameter, live, NULL);
            changed |= ol_bits_merge(o->live_in[index], live, o->tracked.count);
        }
    }
}

/* Borrowing */

static uint32_t class_of(const OlLowering *l, const OlStep *step)
{
    return ol_lowering_slot(l, step->operands[0].value).list;
}

static bool may_remove(const OlLowering *l, const OlStep *step, const OlStep *get)
{
    return step->kind == OL_STEP_CALL ||
           (class_of(l, step) == class_of(l, get) &&
            (step->kind == OL_STEP_RESIZE || step->index == get->index));
}

static void note_removals(const OlLowering *l, const OlStep *step, const uint64_t *live,
                          OlIndexVec *unsafe)
{
    const OlOwnership *o = l->ownership;
    for (size_t word = 0; word < ol_bits_words(o->tracked.count); word++) {
        for (uint64_t bits = live[word]; bits; bits &= bits - 1) {
            uint32_t value = o->tracked.items[64 * word + __builtin_ctzll(bits)];
            if (o->roles[value] == BORROWED && may_remove(l, step, l->values[value].step))
                OL_PUSH(l->b->arena, *unsafe, value);
        }
    }
}

/* Makes an owner of each element that may leave its list while it is live; false if there is none.
 * That only shortens the lives of the others. */
static bool own_unsafe_elements(const OlLowering *l)
{
    const OlOwnership *o = l->ownership;
    uint64_t *live = ol_bits_new(l->b->arena, o->tracked.count);
    OlIndexVec unsafe = {0};
    OL_EACH(index, o->graph->order) {
        const OlBlock *block = &l->function->blocks.items[*index];
        find_live_out(o, *index, live);
        for (uint32_t i = block->steps.count; i-- > 0;) {
            const OlStep *step = &block->steps.items[i];
            if (step->kind == OL_STEP_CALL || step->kind == OL_STEP_RESIZE ||
                step->kind == OL_STEP_SET)
                note_removals(l, step, live, &unsafe);
            step_back(l, step, live, NULL, NULL);
        }
    }
    OL_EACH(value, unsafe)
        o->roles[*value] = OWNER;
    return unsafe.count > 0;
}

static Role first_role(const OlLowering *l, uint32_t value)
{
    const OlStep *step = l->values[value].step;
    if (!l->values[value].counted || l->values[value].absorbed)
        return PLAIN;
    if (step && step->kind == OL_STEP_CONST)
        return CONSTANT;
    if (!step || step->kind != OL_STEP_GET)
        return OWNER;
    OlSlot field = l->region->lists.items[class_of(l, step)].fields.items[step->index];
    return ol_slot_is_counted(field) ? BORROWED : OWNER;
}

OlOwnership *ol_ownership(const OlLowering *lowering, const OlGraph *graph)
{
    OlArena *arena = lowering->b->arena;
    uint32_t count = lowering->function->values.count;
    OlLowering l = *lowering;
    OlOwnership *o = l.ownership = OL_NEW(arena, OlOwnership, 1);
    *o = (OlOwnership){graph, OL_NEW(arena, Role, count), OL_NEW(arena, Fate, count),
                       OL_NEW(arena, uint32_t, count),
                       .live_in = OL_NEW(arena, uint64_t *, graph->count)};
    for (uint32_t value = 0; value < count; value++) {
        o->roles[value] = first_role(&l, value);
        if (is_tracked(o, value))
            o->members[value] = OL_PUSH(arena, o->tracked, value);
    }
    find_liveness(&l);
    if (o->tracked.count && own_unsafe_elements(&l))
        find_liveness(&l);
    return o;
}

/* Releasing */

static void release_value(const OlLowering *l, uint32_t value)
{
    if (!l->ownership->abandons)
        ol_release_slot(l, l->b, ol_lowering_slot(l, value), l->values[value].number.words);
}

static void start_step(OlOwnership *o)
{
    OL_EACH(value, o->dying[o->position])
        o->fates[*value] = DIES;
    o->made = OL_NONE;
}

/* What was live at the branch that leads to a block, if one does, and is not live in it. */
static void find_left_behind(const OlLowering *l, uint32_t block, OlIndexVec *dead)
{
    const OlOwnership *o = l->ownership;
    const OlIndexVec *ways_in = &o->graph->nodes[block].predecessors;
    const OlStep *end =
        ways_in->count ? ol_block_end(&l->function->blocks.items[ways_in->items[0]]) : NULL;
    if (!end || end->kind != OL_STEP_BRANCH)
        return;
    uint64_t *live = ol_bits_new(l->b->arena, o->tracked.count);
    find_live_out(o, ways_in->items[0], live);
    step_back(l, end, live, NULL, NULL);
    for (size_t word = 0; word < ol_bits_words(o->tracked.count); word++) {
        for (uint64_t bits = live[word] & ~o->live_in[block][word]; bits; bits &= bits - 1) {
            uint32_t value = o->tracked.items[64 * word + __builtin_ctzll(bits)];
            if (o->roles[value] == OWNER)
                OL_PUSH(l->b->arena, *dead, value);
        }
    }
}

void ol_ownership_enter(const OlLowering *l, uint32_t index)
{
    OlOwnership *o = l->ownership;
    const OlBlock *block = &l->function->blocks.items[index];
    o->abandons = ol_block_end(block)->kind == OL_STEP_DECLINE;
    o->dying = OL_NEW(l->b->arena, OlIndexVec, block->steps.count);
    o->unused = OL_NEW(l->b->arena, OlIndexVec, block->steps.count);
    uint64_t *live = ol_bits_new(l->b->arena, o->tracked.count);
    find_live_out(o, index, live);
    for (uint32_t i = block->steps.count; i-- > 0;) {
        const OlStep *step = &block->steps.items[i];
        step_back(l, step, live, step->kind == OL_STEP_BRANCH ? NULL : &o->dying[i], &o->unused[i]);
    }
    OlIndexVec dead = {0};
    OL_EACH(parameter, block->parameters)
        define_value(l, *parameter, live, &dead);
    find_left_behind(l, index, &dead);
    OL_EACH(value, dead)
        release_value(l, *value);
    o->position = 0;
    start_step(o);
}

static void release_temporaries(const OlLowering *l)
{
    OL_EACH(block, l->ownership->temporaries)
        ol_block_release(l->b, *block);
    l->ownership->temporaries.count = 0;
}

void ol_release_dying(const OlLowering *l)
{
    OlOwnership *o = l->ownership;
    OL_EACH(value, o->dying[o->position]) {
        if (o->fates[*value] == OFFERED && o->made != OL_NONE) {
            OlLaneTest unused =
                ol_lane_compare(OL_TEST_NE, l->values[*value].number.words, o->made);
            OlLaneIf left = ol_lane_if(l->b, unused, NULL, 0);
            release_value(l, *value);
            ol_lane_end_if(l->b, &left);
        } else if (o->fates[*value] != LIVES) {
            release_value(l, *value);
        }
        o->fates[*value] = LIVES;
    }
    release_temporaries(l);
}

void ol_ownership_finish_step(const OlLowering *l, const OlStep *step)
{
    OlOwnership *o = l->ownership;
    if (step->kind >= OL_STEP_JUMP)
        return;
    ol_release_dying(l);
    OL_EACH(value, o->unused[o->position])
        release_value(l, *value);
    o->position++;
    start_step(o);
}

/* For the step in hand */

bool ol_value_is_owner(const OlLowering *l, uint32_t value)
{
    return l->ownership->roles[value] == OWNER;
}

OlLane ol_take_reference(const OlLowering *l, uint32_t value)
{
    OlLane block = l->values[value].number.words;
    if (l->ownership->fates[value] == DIES)
        l->ownership->fates[value] = LIVES;
    else
        ol_block_retain(l->b, block);
    return block;
}

void ol_release_afterwards(const OlLowering *l, OlLane block)
{
    OL_PUSH(l->b->arena, l->ownership->temporaries, block);
}

void ol_ownership_made(const OlLowering *l, OlLane block)
{
    l->ownership->made = block;
}

bool ol_big_dies(const OlLowering *l, OlInteger x)
{
    return !ol_big_is_number(x) && l->ownership->fates[x.value] != LIVES;
}

OlLane ol_big_spare(const OlLowering *l, OlInteger x)
{
    if (!ol_big_dies(l, x))
        return ol_lane_index(l->b, 0);
    l->ownership->fates[x.value] = OFFERED;
    return x.block;
}

/* A step offers one spare at most, so that no other operand's block is taken for it. */
static uint32_t find_spare(const OlLowering *l, Fate fate)
{
    const OlOwnership *o = l->ownership;
    OL_EACH(value, o->dying[o->position])
        if (o->fates[*value] == fate && ol_lowering_slot(l, *value).range)
            return *value;
    return OL_NONE;
}

OlLane ol_any_spare(const OlLowering *l)
{
    uint32_t value = find_spare(l, OFFERED);
    value = value == OL_NONE ? find_spare(l, DIES) : value;
    if (value == OL_NONE)
        return ol_lane_index(l->b, 0);
    return ol_big_spare(l, (OlInteger){.block = l->values[value].number.words, .value = value});
}

OlLane ol_ownership_end_arm(const OlLowering *l)
{
    OlOwnership *o = l->ownership;
    OlLane made = o->made;
    o->made = OL_NONE;
    release_temporaries(l);
    return made == OL_NONE || find_spare(l, OFFERED) == OL_NONE ? ol_lane_index(l->b, 0) : made;
}

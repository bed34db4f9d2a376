/* Finds the words' wishes in one backward pass.
 *
 * A vector operand puts its words side by side in a group. A range of words that is defined
 * together joins the group that most of them are in, and widens it to fit. The input of a tied
 * operand, and the argument of a jump, take over the wish of the words that replace them. So the
 * rows of a product all land in one group, each where the next one needs it. Wishes are only hints:
 * nothing here checks that two words which want one register are not live together. */
#include "backend_svp64/affinity.h"

enum { WIDEST_GROUP = 48 };

typedef struct {
    const OlMachine *machine;
    OlAffinity found;
    uint8_t *ceilings; /* by word: the highest register that its scalar uses can name, or 0 */
    uint32_t block, position;
} Finder;

static OlWish new_group(Finder *f, int count)
{
    OlGroup group = {.starts = OL_ALL_REGISTERS, .high = count, .until = f->position};
    return (OlWish){OL_PUSH(f->machine->arena, f->found.groups, group), 0};
}

/* Makes room in the wish's group for count words, or else gives them a group of their own. */
static OlWish widen(Finder *f, OlWish wish, int count)
{
    OlGroup *group = &f->found.groups.items[wish.group];
    int low = OL_MIN(group->low, wish.offset), high = OL_MAX(group->high, wish.offset + count);
    if (!wish.group || high - low > WIDEST_GROUP)
        return new_group(f, count);
    group->starts >>= group->low - low;
    group->low = low;
    group->high = high;
    return wish;
}

/* Steers the group so that the wish comes to one of these registers, if it still can. */
static void constrain(Finder *f, OlWish wish, OlRegisterSet registers)
{
    if (registers == OL_ALL_REGISTERS)
        return;
    OlGroup *group = &f->found.groups.items[wish.group];
    OlRegisterSet possible = ol_set_runs(ol_allocatable(false), group->high - group->low);
    ol_set_prefer(&group->starts, registers >> (wish.offset - group->low) & possible);
}

/* A majority vote on where a list's first word goes. */
typedef struct {
    OlWish leader;
    int lead;
} Vote;

static void cast_vote(Vote *vote, OlWish wish, int index)
{
    if (!wish.group)
        return;
    wish.offset -= index;
    if (vote->lead == 0)
        vote->leader = wish;
    vote->lead += wish.group == vote->leader.group && wish.offset == vote->leader.offset ? 1 : -1;
}

static OlWish shifted(OlWish wish, uint32_t by)
{
    return (OlWish){wish.group, wish.offset + (int)by};
}

/* Gives a range one wish. A scalar that has none is left so, unless paths must agree on it. */
static void settle_range(Finder *f, OlWord first, OlRegisterSet starts, bool shared)
{
    OlWish *wishes = &f->found.wishes[first];
    int count = f->machine->words.items[first].count;
    if (count == 1 && !wishes->group && !shared)
        return;
    Vote vote = {0};
    for (int i = 0; i < count; i++)
        cast_vote(&vote, wishes[i], i);
    OlWish wish = widen(f, vote.leader, count);
    constrain(f, wish, starts);
    for (int i = 0; i < count; i++) {
        wishes[i] = shifted(wish, i);
        if (f->ceilings[first + i])
            constrain(f, wishes[i], ol_set_range(0, f->ceilings[first + i] + 1));
    }
}

static void settle_ranges(Finder *f, OlWord first, uint32_t count, bool shared)
{
    for (OlWord word = first; word < first + count; word += f->machine->words.items[word].count)
        settle_range(f, word, OL_ALL_REGISTERS, shared);
}

/* Whether the word is read here for the last time, and not again on the next turn of a loop. */
static bool dies_here(const Finder *f, OlWord word)
{
    const OlMachine *machine = f->machine;
    const OlWordInfo *info = &machine->words.items[word];
    uint32_t loop = machine->graph->nodes[f->block].loop;
    return !info->constant && machine->uses[machine->first_use[word + 1] - 1] == f->position &&
           (loop == OL_NONE || machine->blocks[info->block].start >= machine->blocks[loop].start);
}

static void hand_over(Finder *f, const OlWord *inputs, OlWord first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (f->found.wishes[first + i].group && dies_here(f, inputs[i]))
            f->found.wishes[inputs[i]] = f->found.wishes[first + i];
}

static void visit_vector(Finder *f, const OlMachineOperand *operand, OlRegisterSet starts)
{
    Vote vote = {0};
    for (uint32_t i = 0; i < operand->count; i++)
        cast_vote(&vote, f->found.wishes[operand->reads[i]], i);
    OlWish wish = widen(f, vote.leader, operand->count);
    constrain(f, wish, starts);
    for (uint32_t i = 0; i < operand->count; i++) {
        OlWord word = operand->reads[i];
        if (!f->found.wishes[word].group && !f->machine->words.items[word].constant)
            f->found.wishes[word] = shifted(wish, i);
    }
}

static void visit_op(Finder *f, const OlMachineStep *step)
{
    for (int k = 0; k < step->operand_count; k++) {
        const OlMachineOperand *operand = &step->operands[k];
        if (operand->count == 0)
            continue;
        OlRegisterSet starts = ol_operand_choices(step, k);
        if (operand->writes != OL_NONE)
            settle_range(f, operand->writes, starts, false);
        if (!operand->reads)
            continue;
        if (operand->writes != OL_NONE)
            hand_over(f, operand->reads, operand->writes, operand->count);
        else if (operand->count > 1)
            visit_vector(f, operand, starts);
        if (operand->count == 1 && starts != OL_ALL_REGISTERS) {
            uint8_t *ceiling = &f->ceilings[*operand->reads], highest = ol_set_highest(starts);
            *ceiling = *ceiling ? OL_MIN(*ceiling, highest) : highest;
        }
    }
}

static void visit_back_edge(Finder *f, const OlWord *arguments, uint32_t target)
{
    const OlMachine *machine = f->machine;
    const OlMachineBlock *head = &machine->blocks[target];
    OlWish **next_turn = &f->found.next_turn[target];
    if (!*next_turn)
        *next_turn = OL_NEW(machine->arena, OlWish, head->parameter_count);
    for (uint32_t i = 0; i < head->parameter_count; i++) {
        const OlWordInfo *parameter = &machine->words.items[head->parameters + i];
        OlWish *wish = &(*next_turn)[i];
        if (!wish->group)
            *wish = parameter->first == head->parameters + i ? new_group(f, parameter->count)
                                                             : shifted(wish[-1], 1);
        const OlWordInfo *argument = &machine->words.items[arguments[i]];
        bool computed = machine->blocks[argument->block].start >= head->start &&
                        arguments[i] - head->parameters >= head->parameter_count;
        if (computed && !argument->constant)
            f->found.wishes[arguments[i]] = *wish;
    }
}

/* Arguments and results that die in a call or a return wish for their registers. */
static void visit_convention(Finder *f, const OlMachineOperand *operand)
{
    OlWish fixed = new_group(f, 1);
    f->found.groups.items[fixed.group].placed = true;
    OlConvention convention = {.slot = OL_FIRST_SLOT};
    for (uint32_t i = 0; i < operand->count; i++) {
        OlWord word = operand->reads[i];
        uint32_t location = ol_convention_next(&convention, f->machine->words.items[word].floating);
        if (location < WIDEST_GROUP && dies_here(f, word))
            f->found.wishes[word] = shifted(fixed, location);
    }
}

static void visit_step(Finder *f, const OlMachineStep *step)
{
    if (ol_step_has_op(step)) {
        visit_op(f, step);
    } else if (step->kind == OL_MACHINE_CALL || step->kind == OL_MACHINE_RETURN) {
        visit_convention(f, step->operands);
    } else if (step->kind == OL_MACHINE_JUMP) {
        uint32_t target = ol_successor(f->machine, f->block, 0);
        if (ol_graph_is_back_edge(f->machine->graph, f->block, target))
            visit_back_edge(f, step->operands->reads, target);
        else
            hand_over(f, step->operands->reads, f->machine->blocks[target].parameters,
                      step->operands->count);
    }
}

OlAffinity ol_find_affinity(const OlMachine *machine)
{
    OlArena *arena = machine->arena;
    Finder f = {.machine = machine,
                .found.wishes = OL_NEW(arena, OlWish, machine->words.count),
                .found.next_turn = OL_NEW(arena, OlWish *, machine->graph->count),
                .ceilings = OL_NEW(arena, uint8_t, machine->words.count)};
    new_group(&f, 0); /* number 0, which stands for none */
    for (uint32_t rank = machine->order.count; rank--;) {
        f.block = machine->order.items[rank];
        const OlMachineBlock *block = &machine->blocks[f.block];
        for (uint32_t i = block->steps.count; i--;) {
            f.position = block->start + i;
            visit_step(&f, &block->steps.items[i]);
        }
        settle_ranges(&f, block->parameters, block->parameter_count, true);
    }
    return f.found;
}

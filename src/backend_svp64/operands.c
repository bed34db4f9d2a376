/* Gives registers to one step's operands.
 *
 * Inputs that are already in place stay there. The others, then the outputs, take free ranges or,
 * failing that, the range whose words are needed latest. If earlier choices have cut the file up so
 * that an operand has no range at all, every operand is packed from the bottom instead, which the
 * lane IR's limit on demand always leaves room for. One parallel move then gathers the inputs and
 * takes the displaced words to free registers or to the stack. */
#include "backend_svp64/allocator.h"
#include "backend_svp64/strips.h"

enum { FIRST_PACKED_VECTOR = 16 };

typedef struct {
    OlRegisterSet lasting; /* own registers of words that outlive the step */
    OlRegisterSet read, written;
    OlRegisterSet filled; /* by the move before the step */
} Claims;

typedef struct {
    OlAllocator *a;
    OlMachineStep *step;
    Claims claims[2]; /* for each file */
} Plan;

static bool is_floating(const Plan *plan, const OlMachineOperand *operand)
{
    OlWord word = operand->reads ? *operand->reads : operand->writes;
    return plan->a->machine->words.items[word].floating;
}

static bool is_written(const OlMachineOperand *operand)
{
    return operand->writes != OL_NONE;
}

static void claim(Plan *plan, OlMachineOperand *operand, int start)
{
    Claims *claims = &plan->claims[is_floating(plan, operand)];
    OlRegisterSet range = ol_set_range(start, operand->count);
    operand->value = start;
    if (operand->reads)
        claims->read |= range;
    if (!is_written(operand))
        return;
    claims->written |= range;
    /* The rest of a group follows a vector that missed its wish, but not a scalar. */
    OlAllocator *a = plan->a;
    OlWish wish = a->affinity.wishes[operand->writes];
    if (operand->count > 1 || !a->affinity.groups.items[wish.group].placed)
        ol_anchor_group(a, ol_file_of(a, operand->writes), wish, start);
}

/* Leaves an input where it is, if it can be used there. */
static void try_in_place(Plan *plan, int k)
{
    OlMachineOperand *operand = &plan->step->operands[k];
    const Claims *claims = &plan->claims[is_floating(plan, operand)];
    const OlWordState *states = plan->a->states;
    OlRegisterSet starts = ol_operand_choices(plan->step, k);
    for (uint32_t i = 0; i < operand->count; i++)
        starts &= states[operand->reads[i]].copies >> i;
    if (is_written(operand)) {
        /* A constant is better made again where the result wants to be. */
        if (plan->a->machine->words.items[*operand->reads].constant && operand->count == 1)
            return;
        starts &= ol_set_runs(~(claims->lasting | claims->read), operand->count);
    }
    if (starts)
        claim(plan, operand, ol_set_lowest(starts));
}

/* The start at which most of an input is in place and the rest has room, or 0. */
static int complete_in_place(const Plan *plan, const OlMachineOperand *operand,
                             const OlRequest *request)
{
    const Claims *claims = &plan->claims[is_floating(plan, operand)];
    const OlWordState *states = plan->a->states;
    OlRegisterSet shareable = is_written(operand) ? 0 : ~claims->written;
    OlRegisterSet candidates = 0, starts = request->starts;
    for (int i = 0; i < request->count; i++) {
        const OlWordState *state = &states[operand->reads[i]];
        if (state->reg > i)
            candidates |= ol_set_of(state->reg - i);
        starts &= (request->free | (state->copies & shareable & ~claims->filled)) >> i;
    }
    int best = 0, most = 0;
    OL_EACH_REGISTER(start, candidates & starts) {
        int placed = 0;
        for (int i = 0; i < request->count; i++)
            placed += ol_set_has(states[operand->reads[i]].copies, start + i);
        if (placed > most) {
            most = placed;
            best = start;
        }
    }
    return best;
}

/* The range that costs least to clear, among those that start at one of starts; or 0. */
static int choose_victims(Plan *plan, bool floating, OlRegisterSet starts, int count)
{
    enum { NEAR = 1024 };
    OlAllocator *a = plan->a;
    const OlFile *file = &a->files[floating];
    uint32_t sums[OL_SV_REGISTERS + 1] = {0};
    OL_EACH_REGISTER(reg, plan->claims[floating].lasting) {
        OlWord word = file->holders[reg];
        uint32_t distance = OL_MIN(ol_next_use(a, word) - a->position, NEAR);
        sums[reg + 1] = (a->states[word].saved ? 2 : 3) * (8 + NEAR / distance);
    }
    for (int reg = 0; reg < OL_SV_REGISTERS; reg++)
        sums[reg + 1] += sums[reg];
    int best = 0;
    OL_EACH_REGISTER(start, starts)
        if (!best || sums[start + count] - sums[start] < sums[best + count] - sums[best])
            best = start;
    return best;
}

/* The starts at which an output overwrites no input before its last element is read. */
static OlRegisterSet safe_starts(const Plan *plan, const OlMachineOperand *output)
{
    const OlMachineStep *step = plan->step;
    OlRegisterSet starts = OL_ALL_REGISTERS;
    int count = output->count;
    for (const OlMachineOperand *o = step->operands; o < step->operands + step->operand_count;
         o++) {
        if (!o->reads || !o->value || count == 1)
            continue;
        OlRegisterSet overlapping = ~ol_set_runs(~ol_set_range(o->value, o->count), count);
        OlRegisterSet trailing = step->reverse ? ~ol_set_range(0, o->value)
                                               : ol_set_range(0, o->value) | ol_set_of(o->value);
        starts &= o->count == 1 ? ~overlapping : ~overlapping | trailing;
    }
    return starts;
}

static bool place_operand(Plan *plan, int k)
{
    OlAllocator *a = plan->a;
    OlMachineOperand *operand = &plan->step->operands[k];
    bool floating = is_floating(plan, operand);
    Claims *claims = &plan->claims[floating];
    OlRequest request = {&a->files[floating], operand->count, ol_operand_choices(plan->step, k),
                         .wish = {0}};
    OlRegisterSet open = request.file->usable & ~claims->written;
    if (operand->reads || plan->step->kind != OL_MACHINE_PLAIN)
        open &= ~claims->read;
    else
        request.starts &= safe_starts(plan, operand);
    request.free = open & ~claims->lasting;
    if (is_written(operand))
        request.wish = a->affinity.wishes[operand->writes];
    int start = 0;
    if (operand->reads && operand->count > 1)
        start = complete_in_place(plan, operand, &request);
    if (!start)
        start = ol_choose_range(a, &request);
    if (!start)
        start = choose_victims(plan, floating, request.starts & ol_set_runs(open, request.count),
                               request.count);
    if (!start)
        return false;
    claim(plan, operand, start);
    for (uint32_t i = 0; operand->reads && i < operand->count; i++)
        if (!ol_set_has(a->states[operand->reads[i]].copies, start + i))
            claims->filled |= ol_set_of(start + i);
    return true;
}

/* When an operand that is not in place gets its registers. Vectors are the harder to fit, and a
 * row's words must find their group a place before the carry word that goes above them does. */
typedef enum { VECTOR_INPUT, VECTOR_OUTPUT, SCALAR_INPUT, OTHER_OUTPUT, TURN_COUNT } Turn;

static Turn turn_of(const OlMachineStep *step, const OlMachineOperand *operand)
{
    if (operand->reads)
        return operand->count > 1 ? VECTOR_INPUT : SCALAR_INPUT;
    return operand->count > 1 && step->kind == OL_MACHINE_PLAIN ? VECTOR_OUTPUT : OTHER_OUTPUT;
}

static bool place_operands(Plan *plan)
{
    const OlMachineOperand *operands = plan->step->operands;
    int count = plan->step->operand_count;
    /* Tied inputs come second, because they can share their registers with no other. */
    for (int tied = 0; tied < 2; tied++)
        for (int k = 0; k < count; k++)
            if (operands[k].reads && is_written(&operands[k]) == tied)
                try_in_place(plan, k);
    for (Turn turn = 0; turn < TURN_COUNT; turn++)
        for (int k = count; k--;)
            if (operands[k].count && !operands[k].value &&
                turn_of(plan->step, &operands[k]) == turn && !place_operand(plan, k))
                return false;
    return true;
}

static void pack_operands(Plan *plan)
{
    OlMachineStep *step = plan->step;
    int scalar = ol_set_lowest(ol_allocatable(false)), vector = FIRST_PACKED_VECTOR;
    for (Claims *claims = plan->claims; claims < plan->claims + OL_COUNT(plan->claims); claims++)
        claims->read = claims->written = 0;
    for (OlMachineOperand *o = step->operands; o < step->operands + step->operand_count; o++) {
        if (o->count == 1) {
            claim(plan, o, scalar++);
        } else if (o->count) {
            claim(plan, o, vector);
            vector += o->count + o->count % 2;
        }
    }
}

static void claim_for_stream(Plan *plan)
{
    for (int k = 0; k < plan->step->operand_count; k++)
        claim(plan, &plan->step->operands[k], plan->step->operands[k].value);
    plan->claims[0].written |= ol_strip_clobbers();
}

/* Adds the moves that bring the inputs together, and works out what they fill. */
static void gather_inputs(Plan *plan)
{
    OlAllocator *a = plan->a;
    const OlMachineStep *step = plan->step;
    plan->claims[0].filled = plan->claims[1].filled = 0;
    for (const OlMachineOperand *o = step->operands; o < step->operands + step->operand_count;
         o++) {
        for (uint32_t i = 0; o->reads && i < o->count; i++) {
            OlWord word = o->reads[i];
            int reg = o->value + i;
            if (ol_set_has(a->states[word].copies, reg))
                continue;
            ol_moves_add(&a->moves, ol_register_location(a->machine, word, reg),
                         ol_word_location(a, word), word);
            plan->claims[is_floating(plan, o)].filled |= ol_set_of(reg);
        }
    }
}

/* Takes the lasting words out of the registers that the step or its move will overwrite. */
static void displace(Plan *plan, bool floating)
{
    OlAllocator *a = plan->a;
    OlFile *file = &a->files[floating];
    Claims *claims = &plan->claims[floating];
    OlRegisterSet victims = claims->lasting & (claims->written | claims->filled);
    while (victims) {
        int from = ol_set_lowest(victims), count = 1;
        while (ol_set_has(victims >> from, count) &&
               file->holders[from + count] == file->holders[from] + count)
            count++;
        victims &= ~ol_set_range(from, count);
        OlRegisterSet taken = file->owned | claims->read | claims->written;
        OlRequest request = {file, count, OL_ALL_REGISTERS, file->keeps & ~taken, .wish = {0}};
        int to = ol_choose_range(a, &request);
        for (int i = 0; i < count; i++) {
            OlWord word = file->holders[from + i];
            if (!to) {
                ol_save(a, word, from + i);
                continue;
            }
            ol_moves_add(&a->moves, ol_register_location(a->machine, word, to + i),
                         ol_word_location(a, word), word);
            ol_vacate(a, file, ol_set_of(from + i) | ol_set_of(to + i));
            ol_hold_own(a, word, to + i);
        }
    }
    ol_vacate(a, file, claims->written | claims->filled);
}

/* Brings the books up to the end of the step. */
static void record_step(Plan *plan)
{
    OlAllocator *a = plan->a;
    const OlMachineStep *step = plan->step;
    for (const OlMachineOperand *o = step->operands; o < step->operands + step->operand_count;
         o++) {
        if (!o->count)
            continue;
        OlFile *file = &a->files[is_floating(plan, o)];
        OlRegisterSet written = plan->claims[is_floating(plan, o)].written;
        for (uint32_t i = 0; o->reads && i < o->count; i++) {
            OlWord word = o->reads[i];
            int reg = o->value + i;
            bool constant = a->machine->words.items[word].constant;
            if (!constant && !ol_outlives_step(a, word))
                ol_vacate(a, file, a->states[word].copies);
            else if (ol_set_has(written, reg))
                continue;
            else if (constant || a->states[word].reg)
                ol_hold_copy(a, word, reg);
            else
                ol_hold_own(a, word, reg);
        }
        for (uint32_t i = 0; is_written(o) && i < o->count; i++)
            if (ol_word_is_used(a->machine, o->writes + i))
                ol_hold_own(a, o->writes + i, o->value + i);
    }
}

void ol_allocate_operands(OlAllocator *a, OlMachineStep *step)
{
    Plan plan = {a, step, {{.lasting = a->files[0].owned}, {.lasting = a->files[1].owned}}};
    for (const OlMachineOperand *o = step->operands; o < step->operands + step->operand_count; o++)
        for (uint32_t i = 0; o->reads && i < o->count; i++)
            if (a->states[o->reads[i]].reg && !ol_outlives_step(a, o->reads[i]))
                plan.claims[is_floating(&plan, o)].lasting &=
                    ~ol_set_of(a->states[o->reads[i]].reg);
    if (step->kind == OL_MACHINE_STREAM)
        claim_for_stream(&plan);
    else if (!place_operands(&plan))
        pack_operands(&plan);
    gather_inputs(&plan);
    displace(&plan, false);
    displace(&plan, true);
    ol_moves_flush(&a->moves, a->block, step->length);
    record_step(&plan);
}

/* Register allocation: one walk over the blocks, in an order that puts definitions before uses.
 *
 * At each step the allocator knows which words every register holds (registers.c), and moves words
 * only when an operand needs them elsewhere (operands.c), guided by their wishes (affinity.c). A
 * block with one way in starts as its predecessor ended. A block with several copies the state of
 * one of them, and each jump to it then gets the parallel move (moves.c) that makes up the
 * difference; so a value that a loop carries has one place. Each word has its own slot, which stays
 * good once it is written, because the word never changes. */
#include "backend_svp64/allocator.h"

/* A loop that needs more words than this is taken to spill. */
enum { CROWDED = 100 };

static uint32_t place_count(const OlMachineBlock *block)
{
    return block->live_in.count + block->parameter_count;
}

static OlPlace place_of(const OlAllocator *a, OlWord word)
{
    return (OlPlace){word, a->states[word].reg, a->states[word].saved};
}

/* Calls */

/* Enters in the books a word that has arrived at a location of the calling convention. */
static void receive(OlAllocator *a, OlWord word, uint32_t location)
{
    if (!ol_word_is_used(a->machine, word))
        return;
    if (location < OL_FIRST_SLOT) {
        ol_hold_own(a, word, location % OL_FIRST_FPR);
        return;
    }
    ol_moves_add(&a->moves, ol_word_slot(a->machine, word), location, word);
    a->states[word].saved = true;
}

static void send(OlAllocator *a, const OlMachineOperand *words, uint32_t first_slot)
{
    OlConvention convention = {.slot = first_slot};
    for (const OlWord *word = words->reads; word < words->reads + words->count; word++) {
        uint32_t to = ol_convention_next(&convention, a->machine->words.items[*word].floating);
        ol_moves_add(&a->moves, to, ol_word_location(a, *word), *word);
    }
    ol_moves_flush(&a->moves, a->block, 0);
}

static void allocate_call(OlAllocator *a, OlMachineStep *step)
{
    for (OlFile *file = a->files; file < a->files + OL_COUNT(a->files); file++)
        OL_EACH_REGISTER(reg, file->owned)
            if (ol_outlives_step(a, file->holders[reg]))
                ol_save(a, file->holders[reg], reg);
    send(a, &step->operands[0], OL_FIRST_SLOT);
    step->transfers_end = a->block->transfers.count;
    ol_vacate_all(a);
    const OlMachineOperand *results = &step->operands[1];
    OlConvention convention = {.slot = OL_FIRST_SLOT};
    for (OlWord word = results->writes; word < results->writes + results->count; word++)
        receive(a, word, ol_convention_next(&convention, a->machine->words.items[word].floating));
    ol_moves_flush(&a->moves, a->block, 0);
}

static void enter_function(OlAllocator *a)
{
    OlMachine *machine = a->machine;
    OlConvention convention = {.slot = ol_first_incoming_slot(machine)};
    for (uint32_t i = 0; i < a->block->parameter_count; i++) {
        OlWord word = a->block->parameters + i;
        uint32_t location = ol_convention_next(&convention, machine->words.items[word].floating);
        if (location >= OL_FIRST_SLOT)
            machine->words.items[word].slot = location;
        receive(a, word, location);
    }
}

/* The start of a block */

/* Where a block's live words and then its jump's arguments were as it ended; kept for each block.
 */
typedef OlPlace *Exit;

static Exit record_exit(OlAllocator *a, const OlMachineBlock *target)
{
    OlPlace *places = OL_NEW(a->machine->arena, OlPlace, place_count(target)), *next = places;
    OL_EACH(word, target->live_in)
        *next++ = place_of(a, *word);
    for (uint32_t i = 0; i < target->parameter_count; i++)
        *next++ = place_of(a, ol_last_step(a->block)->operands->reads[i]);
    return places;
}

static void take_place(OlAllocator *a, OlPlace place)
{
    a->states[place.word].saved = place.saved || !place.reg;
    if (place.reg)
        ol_hold_own(a, place.word, place.reg);
    if (a->states[place.word].saved)
        ol_word_slot(a->machine, place.word);
}

/* The way into a block that it had best agree with: one that is hot, and has least spilled. */
static Exit choose_model(const OlAllocator *a, uint32_t at, const Exit *exits)
{
    Exit best = NULL;
    uint32_t best_score = 0, count = place_count(a->block);
    OL_EACH(from, a->machine->graph->nodes[at].predecessors) {
        uint32_t score = a->machine->blocks[*from].cold ? 1 : count + 2;
        for (uint32_t i = 0; exits[*from] && i < count; i++)
            score += exits[*from][i].reg != 0;
        if (exits[*from] && score > best_score) {
            best = exits[*from];
            best_score = score;
        }
    }
    return best;
}

static bool is_used_in_loop(OlAllocator *a, OlWord word)
{
    return ol_next_use(a, word) <= a->block->loop.end;
}

static bool is_crowded(const OlAllocator *a)
{
    uint32_t demand = a->block->loop.demand;
    return a->block->loop.calls || demand > CROWDED;
}

static void inherit_live_words(OlAllocator *a, uint32_t at, const Exit *exits, Exit model)
{
    for (uint32_t i = 0; i < a->block->live_in.count; i++) {
        OlPlace place = model[i];
        OL_EACH(from, a->machine->graph->nodes[at].predecessors)
            place.saved &= !exits[*from] || exits[*from][i].saved;
        /* What a loop would spill on every turn is better spilled once, before it. */
        if (is_crowded(a)) {
            place.saved = true;
            if (a->block->loop.calls || !is_used_in_loop(a, place.word))
                place.reg = 0;
        }
        take_place(a, place);
    }
}

static OlRequest request_for(OlAllocator *a, OlWord first, int count)
{
    OlFile *file = ol_file_of(a, first);
    return (OlRequest){file, count, OL_ALL_REGISTERS, file->keeps & ~file->owned,
                       .wish = a->affinity.wishes[first]};
}

/* A parameter stays where the model has it, unless a loop would go better with it elsewhere. */
static void place_parameter(OlAllocator *a, OlWord first, Exit arguments, const OlWish *next_turn)
{
    OlRequest request = request_for(a, first, a->machine->words.items[first].count);
    int arrival = arguments->reg;
    bool used = false;
    for (int i = 0; i < request.count; i++) {
        used |= ol_word_is_used(a->machine, first + i);
        if (arguments[i].reg != arrival + i)
            arrival = 0;
    }
    if (!used)
        return;
    request.if_as_good = arrival;
    if (next_turn)
        request.other = *next_turn;
    bool stays = !next_turn && ol_set_has(ol_set_runs(request.free, request.count), arrival);
    int start = stays ? arrival : ol_choose_range(a, &request);
    for (int i = 0; i < request.count; i++)
        if (ol_word_is_used(a->machine, first + i))
            take_place(a, (OlPlace){first + i, start ? start + i : 0, false});
    if (start) {
        ol_anchor_group(a, request.file, request.other, start);
        ol_anchor_group(a, request.file, request.wish, start);
    }
}

/* Loads before a loop the spilled words that it reads. */
static void load_for_loop(OlAllocator *a)
{
    const OlWordInfo *infos = a->machine->words.items;
    const OlWord *words = a->block->live_in.items;
    for (uint32_t i = 0, count; i < a->block->live_in.count; i += OL_MAX(count, 1)) {
        OlWord first = words[i];
        count = 0;
        while (i + count < a->block->live_in.count && words[i + count] == first + count &&
               infos[first + count].first == infos[first].first && !a->states[first + count].reg &&
               is_used_in_loop(a, first + count))
            count++;
        if (!count)
            continue;
        OlRequest request = request_for(a, first, count);
        int start = ol_choose_range(a, &request);
        for (uint32_t k = 0; start && k < count; k++)
            ol_hold_own(a, first + k, start + k);
    }
}

static void enter_join(OlAllocator *a, uint32_t at, const Exit *exits)
{
    const OlMachineBlock *block = a->block;
    Exit model = choose_model(a, at, exits);
    inherit_live_words(a, at, exits, model);
    const OlWish *next_turn = a->affinity.next_turn[at];
    for (uint32_t i = 0; i < block->parameter_count;) {
        OlWord first = block->parameters + i;
        place_parameter(a, first, model + block->live_in.count + i,
                        next_turn ? next_turn + i : NULL);
        i += a->machine->words.items[first].count;
    }
    if (ol_is_loop_head(a->machine, at) && !is_crowded(a))
        load_for_loop(a);
}

static void enter_block(OlAllocator *a, uint32_t at, const Exit *exits)
{
    OlMachine *machine = a->machine;
    OlMachineBlock *block = a->block = &machine->blocks[at];
    a->position = block->start - 1;
    ol_vacate_all(a);
    OL_EACH(next, machine->graph->nodes[at].successors)
        OL_EACH(word, machine->blocks[*next].live_in)
            a->states[*word].live_out_of = block->end;
    if (block->entry) {
        for (uint32_t i = 0; i < block->live_in.count; i++)
            take_place(a, block->entry[i]);
        return;
    }
    if (at == 0)
        enter_function(a);
    else
        enter_join(a, at, exits);
    OlPlace *next = block->entry = OL_NEW(machine->arena, OlPlace, place_count(block));
    OL_EACH(word, block->live_in)
        *next++ = place_of(a, *word);
    for (uint32_t i = 0; i < block->parameter_count; i++)
        *next++ = place_of(a, block->parameters + i);
}

/* Steps and edges */

/* Spills whatever is outside the part of a file that has been cut down. */
static void keep_to_limit(OlAllocator *a)
{
    for (OlFile *file = a->files; file < a->files + OL_COUNT(a->files); file++) {
        OL_EACH_REGISTER(reg, file->owned & ~file->keeps)
            ol_save(a, file->holders[reg], reg);
        ol_vacate(a, file, ~file->keeps);
    }
    ol_moves_flush(&a->moves, a->block, 0);
}

/* A probe takes its words from where they are, so that it adds nothing to the hot path. */
static void locate_probed(OlAllocator *a, OlMachineStep *step)
{
    for (OlMachineOperand *o = step->operands; o < step->operands + step->operand_count; o++)
        if (!a->machine->words.items[*o->reads].constant)
            o->value = (int32_t)ol_word_location(a, *o->reads);
}

static void allocate_block(OlAllocator *a, uint32_t at, Exit *exits, bool limited)
{
    OlMachine *machine = a->machine;
    enter_block(a, at, exits);
    OL_EACH(step, a->block->steps) {
        a->position++;
        ol_expire_promises(a);
        if (limited)
            keep_to_limit(a);
        if (step->kind == OL_MACHINE_CALL) {
            allocate_call(a, step);
            continue;
        }
        if (ol_step_has_op(step) || step->kind == OL_MACHINE_STREAM)
            ol_allocate_operands(a, step);
        else if (step->kind == OL_MACHINE_RETURN)
            send(a, step->operands, ol_first_incoming_slot(machine));
        else if (step->kind == OL_MACHINE_FUEL)
            locate_probed(a, step);
        step->transfers_end = a->block->transfers.count;
    }
    OL_EACH(next, machine->graph->nodes[at].successors) {
        Exit places = record_exit(a, &machine->blocks[*next]);
        if (ol_last_step(a->block)->kind == OL_MACHINE_JUMP)
            exits[at] = places;
        else
            machine->blocks[*next].entry = places;
    }
}

static void connect(OlAllocator *a, uint32_t at, Exit exit)
{
    OlMachine *machine = a->machine;
    OlMachineBlock *block = &machine->blocks[at];
    const OlMachineBlock *target = &machine->blocks[ol_successor(machine, at, 0)];
    /* Slots first and registers second, so that each kind of move forms runs. */
    for (int to_registers = 0; to_registers < 2; to_registers++) {
        for (uint32_t i = 0; i < place_count(target); i++) {
            OlPlace had = exit[i], wanted = target->entry[i];
            uint32_t from = had.reg ? ol_register_location(machine, had.word, had.reg)
                                    : machine->words.items[had.word].slot;
            if (to_registers && wanted.reg)
                ol_moves_add(&a->moves, ol_register_location(machine, wanted.word, wanted.reg),
                             from, had.word);
            else if (!to_registers && wanted.saved && !(had.saved && had.word == wanted.word))
                ol_moves_add(&a->moves, ol_word_slot(machine, wanted.word), from, had.word);
        }
    }
    ol_moves_flush(&a->moves, block, 0);
    ol_last_step(block)->transfers_end = block->transfers.count;
}

static OlRegisterSet lowest_members(OlRegisterSet set, unsigned count)
{
    OlRegisterSet rest = set;
    for (unsigned i = 0; i < count && rest; i++)
        rest &= rest - 1;
    return set & ~rest;
}

void ol_machine_allocate(OlMachine *machine, unsigned register_limit)
{
    OlAllocator a = {.machine = machine,
                     .affinity = ol_find_affinity(machine),
                     .moves = ol_moves_new(machine),
                     .states = OL_NEW(machine->arena, OlWordState, machine->words.count)};
    for (int floating = 0; floating < 2; floating++) {
        OlFile *file = &a.files[floating];
        file->usable = ol_allocatable(floating);
        file->keeps = register_limit ? lowest_members(file->usable, register_limit) : file->usable;
    }
    Exit *exits = OL_NEW(machine->arena, Exit, machine->graph->count);
    OL_EACH(at, machine->order)
        allocate_block(&a, *at, exits, register_limit != 0);
    OL_EACH(at, machine->order)
        if (exits[*at])
            connect(&a, *at, exits[*at]);
}

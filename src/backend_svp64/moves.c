/* Orders parallel moves.
 *
 * Neighbouring moves are merged into runs, each one vector instruction. A run is made once nothing
 * else still reads its destination; one that overlaps itself goes in the direction that reads each
 * word first. When no run is ready they are split into words, and what is then still stuck is
 * cycles, which are broken through a scratch register. Constants read nothing, so they come last.
 */
#include "backend_svp64/moves.h"

OlMoves ol_moves_new(OlMachine *machine)
{
    size_t locations = ol_first_spill_slot(machine) + machine->words.count + 1;
    return (OlMoves){.machine = machine,
                     .locations = OL_NEW(machine->arena, OlMoveLocation, locations)};
}

uint32_t ol_word_slot(OlMachine *machine, OlWord word)
{
    OlWordInfo *words = machine->words.items;
    if (words[word].slot)
        return words[word].slot;
    for (OlWord each = words[word].first; each < words[word].first + words[word].count; each++)
        if (!words[each].slot)
            words[each].slot = ol_first_spill_slot(machine) + machine->spill_slots++;
    return words[word].slot;
}

static bool is_slot(uint32_t location)
{
    return location >= OL_FIRST_SLOT;
}

static bool is_between_slots(const OlMove *move)
{
    return move->kind == OL_TRANSFER_COPY && is_slot(move->to) && is_slot(move->from);
}

static uint32_t scratch(const OlMove *move)
{
    return move->floating ? OL_FIRST_FPR : OL_REG_SCRATCH;
}

static uint32_t source(const OlMove *move, uint32_t index)
{
    return move->kind == OL_TRANSFER_SPLAT ? move->from : move->from + index;
}

static bool extend_run(OlMove *run, OlMove next)
{
    bool constants = next.kind == OL_TRANSFER_CONSTANT;
    if (next.to != run->to + run->count || run->count == OL_SV_MAX_VL || run->floating ||
        next.floating || constants != (run->kind == OL_TRANSFER_CONSTANT) ||
        is_between_slots(&next) || (constants && is_slot(next.to)))
        return false;
    if (run->count == 1 && next.from == run->from && next.from < OL_FIRST_FPR && !is_slot(next.to))
        run->kind = OL_TRANSFER_SPLAT;
    if (next.from != source(run, run->count))
        return false;
    run->count++;
    return true;
}

void ol_moves_add(OlMoves *moves, uint32_t to, uint32_t from, OlWord word)
{
    OlMachine *machine = moves->machine;
    const OlWordInfo *info = &machine->words.items[word];
    OlMove move = {to, from, 1, OL_TRANSFER_COPY, info->floating};
    if (info->constant) {
        move.kind = OL_TRANSFER_CONSTANT;
        move.from = OL_PUSH(machine->arena, machine->constant_runs, word);
    } else if (to == from) {
        return;
    } else {
        moves->locations[from].readers++;
    }
    if (!moves->pending.count || !extend_run(&moves->pending.items[moves->pending.count - 1], move))
        OL_PUSH(machine->arena, moves->pending, move);
}

static void add_transfer(OlMoves *moves, OlMachineBlock *block, OlMove move)
{
    OlArena *arena = moves->machine->arena;
    if (is_between_slots(&move) || (move.kind == OL_TRANSFER_CONSTANT && is_slot(move.to))) {
        OL_PUSH(
            arena, block->transfers,
            (OlTransfer){.to = scratch(&move), .from = move.from, .kind = move.kind, .count = 1});
        move.from = scratch(&move);
        move.kind = OL_TRANSFER_COPY;
    }
    bool reverse =
        move.kind == OL_TRANSFER_COPY && move.from < move.to && move.to < move.from + move.count;
    OL_PUSH(arena, block->transfers,
            (OlTransfer){move.to, move.from, move.kind, move.count, .reverse = reverse});
}

/* A move that has been made has a count of 0. */
static bool is_waiting(const OlMove *move)
{
    return move->count && move->kind != OL_TRANSFER_CONSTANT;
}

static bool is_ready(const OlMoves *moves, const OlMove *move)
{
    for (uint32_t to = move->to; to < move->to + move->count; to++) {
        uint32_t own_reads = move->kind == OL_TRANSFER_COPY && to - move->from < move->count;
        if (moves->locations[to].readers > own_reads)
            return false;
    }
    return true;
}

static void stop_reading(OlMoves *moves, uint32_t from)
{
    OlMoveLocation *location = &moves->locations[from];
    location->readers--;
    if (location->blocked)
        OL_PUSH(moves->machine->arena, moves->worth_trying, location->blocked - 1);
}

static void set_blocked(OlMoves *moves, const OlMove *move, uint32_t blocked)
{
    for (uint32_t i = 0; i < move->count; i++)
        moves->locations[move->to + i].blocked = blocked;
}

/* Makes a copy if it is ready, and then all that were waiting for it. */
static void try_copy(OlMoves *moves, OlMachineBlock *block, uint32_t first)
{
    OL_PUSH(moves->machine->arena, moves->worth_trying, first);
    while (moves->worth_trying.count) {
        uint32_t index = moves->worth_trying.items[--moves->worth_trying.count];
        OlMove *move = &moves->pending.items[index];
        if (!is_waiting(move))
            continue;
        bool ready = is_ready(moves, move);
        set_blocked(moves, move, ready ? 0 : index + 1);
        if (!ready)
            continue;
        add_transfer(moves, block, *move);
        for (uint32_t i = 0; i < move->count; i++)
            stop_reading(moves, source(move, i));
        move->count = 0;
    }
}

/* Leaves the run's first word in its place, and puts the others at the end. */
static void split_run(OlMoves *moves, uint32_t index)
{
    OlMove run = moves->pending.items[index];
    OlMove word = run;
    word.count = 1;
    if (run.kind == OL_TRANSFER_SPLAT)
        word.kind = OL_TRANSFER_COPY;
    moves->pending.items[index] = word;
    for (uint32_t i = 1; i < run.count; i++) {
        word.to = run.to + i;
        word.from = source(&run, i);
        OL_PUSH(moves->machine->arena, moves->pending, word);
    }
}

static bool any_between_slots(const OlMoves *moves)
{
    OL_EACH(move, moves->pending)
        if (is_waiting(move) && is_between_slots(move))
            return true;
    return false;
}

/* Every copy that still waits is one word, and is on a cycle. */
static void break_cycles(OlMoves *moves, OlMachineBlock *block)
{
    /* A move between slots needs the scratch register itself. */
    bool through_slot = any_between_slots(moves);
    if (through_slot && !moves->spare)
        moves->spare = ol_first_spill_slot(moves->machine) + moves->machine->spill_slots++;
    OL_EACH(move, moves->pending) {
        if (!is_waiting(move))
            continue;
        OlMove aside = *move;
        move->from = aside.to = through_slot ? moves->spare : scratch(move);
        add_transfer(moves, block, aside);
        moves->locations[aside.to].readers++;
        stop_reading(moves, aside.from);
        try_copy(moves, block, move - moves->pending.items);
    }
}

void ol_moves_flush(OlMoves *moves, OlMachineBlock *block, unsigned length)
{
    for (uint32_t i = 0; i < moves->pending.count; i++) {
        /* Two scalar moves are no dearer than a setvl and a vector one. */
        if (moves->pending.items[i].count == 2 && length != 2)
            split_run(moves, i);
        try_copy(moves, block, i);
    }
    for (uint32_t i = 0, runs = moves->pending.count; i < runs; i++) {
        if (!is_waiting(&moves->pending.items[i]))
            continue;
        uint32_t piece = moves->pending.count;
        set_blocked(moves, &moves->pending.items[i], 0);
        split_run(moves, i);
        try_copy(moves, block, i);
        while (piece < moves->pending.count)
            try_copy(moves, block, piece++);
    }
    break_cycles(moves, block);
    OL_EACH(move, moves->pending)
        if (move->kind == OL_TRANSFER_CONSTANT)
            add_transfer(moves, block, *move);
    moves->pending.count = 0;
}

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
    return (OlMoves){.machine = machine, .readers = OL_NEW(machine->arena, uint32_t, locations)};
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
        moves->readers[from]++;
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

static bool is_ready(const OlMoves *moves, const OlMove *move)
{
    for (uint32_t to = move->to; to < move->to + move->count; to++) {
        uint32_t own_reads = move->kind == OL_TRANSFER_COPY && to - move->from < move->count;
        if (moves->readers[to] > own_reads)
            return false;
    }
    return true;
}

/* Makes the copies that are ready, and gives the number that still wait. */
static uint32_t make_ready_copies(OlMoves *moves, OlMachineBlock *block, bool *progress)
{
    uint32_t kept = 0, waiting = 0;
    *progress = false;
    OL_EACH(move, moves->pending) {
        if (move->kind == OL_TRANSFER_CONSTANT || !is_ready(moves, move)) {
            waiting += move->kind != OL_TRANSFER_CONSTANT;
            moves->pending.items[kept++] = *move;
            continue;
        }
        add_transfer(moves, block, *move);
        for (uint32_t i = 0; i < move->count; i++)
            moves->readers[source(move, i)]--;
        *progress = true;
    }
    moves->pending.count = kept;
    return waiting;
}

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

/* Splits the shortest run of copies, and tells whether there was one. */
static bool split_shortest(OlMoves *moves)
{
    const OlMove *shortest = NULL;
    OL_EACH(move, moves->pending)
        if (move->kind != OL_TRANSFER_CONSTANT && move->count > 1 &&
            (!shortest || move->count < shortest->count))
            shortest = move;
    if (shortest)
        split_run(moves, shortest - moves->pending.items);
    return shortest != NULL;
}

static void break_cycle(OlMoves *moves, OlMachineBlock *block)
{
    OlMove *chosen = moves->pending.items;
    while (chosen->kind == OL_TRANSFER_CONSTANT)
        chosen++;
    OlMove aside = *chosen;
    aside.to = scratch(chosen);
    OL_EACH(move, moves->pending) {
        if (!is_between_slots(move))
            continue;
        /* That move will need the scratch register itself. */
        if (!moves->spare)
            moves->spare = ol_first_spill_slot(moves->machine) + moves->machine->spill_slots++;
        aside.to = moves->spare;
    }
    add_transfer(moves, block, aside);
    moves->readers[chosen->from]--;
    moves->readers[aside.to]++;
    chosen->from = aside.to;
}

void ol_moves_flush(OlMoves *moves, OlMachineBlock *block, unsigned length)
{
    if (!moves->pending.count)
        return;
    /* Two scalar moves are no dearer than a setvl and a vector one. */
    for (uint32_t i = 0; i < moves->pending.count; i++)
        if (moves->pending.items[i].count == 2 && length != 2)
            split_run(moves, i);
    for (bool progress; make_ready_copies(moves, block, &progress);)
        if (!progress && !split_shortest(moves))
            break_cycle(moves, block);
    OL_EACH(move, moves->pending)
        add_transfer(moves, block, *move);
    moves->pending.count = 0;
}

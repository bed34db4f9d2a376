/* The allocator's books on the register files, and its choice among free registers. */
#include "backend_svp64/allocator.h"

uint32_t ol_next_use(OlAllocator *a, OlWord word)
{
    const OlMachine *machine = a->machine;
    uint32_t first = machine->first_use[word], count = machine->first_use[word + 1] - first;
    uint32_t *passed = &a->states[word].uses_passed;
    while (*passed < count && machine->uses[first + *passed] <= a->position)
        ++*passed;
    return *passed < count ? machine->uses[first + *passed] : OL_NONE;
}

bool ol_outlives_step(OlAllocator *a, OlWord word)
{
    return a->states[word].live_out_of == a->block->end || ol_next_use(a, word) <= a->block->end;
}

uint32_t ol_word_location(OlAllocator *a, OlWord word)
{
    int reg = a->states[word].reg;
    return reg ? ol_register_location(a->machine, word, reg) : a->machine->words.items[word].slot;
}

void ol_hold_copy(OlAllocator *a, OlWord word, int reg)
{
    OlFile *file = ol_file_of(a, word);
    file->holders[reg] = word;
    file->held |= ol_set_of(reg);
    a->states[word].copies |= ol_set_of(reg);
}

void ol_hold_own(OlAllocator *a, OlWord word, int reg)
{
    ol_hold_copy(a, word, reg);
    ol_file_of(a, word)->owned |= ol_set_of(reg);
    a->states[word].reg = reg;
}

void ol_vacate(OlAllocator *a, OlFile *file, OlRegisterSet registers)
{
    OL_EACH_REGISTER(reg, registers & file->held) {
        OlWordState *state = &a->states[file->holders[reg]];
        state->copies &= ~registers;
        if (state->reg == reg)
            state->reg = 0;
    }
    file->held &= ~registers;
    file->owned &= ~registers;
}

void ol_vacate_all(OlAllocator *a)
{
    for (OlFile *file = a->files; file < a->files + OL_COUNT(a->files); file++)
        ol_vacate(a, file, file->held);
}

void ol_save(OlAllocator *a, OlWord word, int reg)
{
    if (a->states[word].saved)
        return;
    ol_moves_add(&a->moves, ol_word_slot(a->machine, word),
                 ol_register_location(a->machine, word, reg), word);
    a->states[word].saved = true;
}

/* The registers of the wish's group, if it has been placed. */
static OlRegisterSet group_registers(const OlAllocator *a, OlWish wish)
{
    const OlGroup *group = &a->affinity.groups.items[wish.group];
    int first = OL_MAX(group->origin + group->low, 0), end = group->origin + group->high;
    return group->placed && first < OL_MIN(end, OL_SV_REGISTERS) ? ol_set_range(first, end - first)
                                                                 : 0;
}

/* Prefers the starts that leave room for the rest of the wish's group, where that suits it. */
static void prefer_for_group(const OlAllocator *a, const OlRequest *request, OlWish wish,
                             OlRegisterSet *starts)
{
    if (!wish.group)
        return;
    const OlGroup *group = &a->affinity.groups.items[wish.group];
    int width = group->high - group->low, below = wish.offset - group->low;
    /* The registers of arguments are one group, which has no extent. */
    if (below < 0 || below >= width)
        return;
    OlRegisterSet ours = group_registers(a, request->wish) | group_registers(a, request->other);
    OlRegisterSet calm = request->free & (ours | ~request->file->promised);
    if (ol_set_prefer(starts, (ol_set_runs(calm, width) & group->starts) << below) ||
        ol_set_prefer(starts, (ol_set_runs(request->free, width) & group->starts) << below))
        return;
    ol_set_prefer(starts, ol_set_runs(calm, width) << below);
    ol_set_prefer(starts, group->starts << below);
}

int ol_choose_range(OlAllocator *a, const OlRequest *request)
{
    const OlFile *file = request->file;
    int count = request->count;
    OlRegisterSet starts = request->starts & ol_set_runs(request->free, count);
    if (!starts)
        return 0;
    ol_set_prefer(&starts, ol_set_runs(file->keeps, count));
    const OlGroup *group = &a->affinity.groups.items[request->wish.group];
    unsigned wished = group->origin + request->wish.offset;
    if (group->placed && !request->other.group && wished < OL_SV_REGISTERS &&
        ol_set_has(starts, wished))
        return wished;
    prefer_for_group(a, request, request->other, &starts);
    prefer_for_group(a, request, request->wish, &starts);
    if (ol_set_has(starts, request->if_as_good))
        return request->if_as_good;
    ol_set_prefer(&starts, ol_set_runs(~file->promised, count));
    /* Scalars gather at the bottom, where they need no prefix, and vectors at the top. */
    bool scalar = count == 1 && group->high - group->low <= 1;
    if (scalar)
        ol_set_prefer(&starts, UINT32_MAX);
    ol_set_prefer(&starts, ol_set_runs(~file->held, count));
    return scalar ? ol_set_lowest(starts) : ol_set_highest(starts);
}

void ol_anchor_group(OlAllocator *a, OlFile *file, OlWish wish, int reg)
{
    OlGroup *group = &a->affinity.groups.items[wish.group];
    if (!wish.group || (group->placed && group->origin == reg - wish.offset))
        return;
    group->placed = true;
    group->origin = reg - wish.offset;
    OlRegisterSet registers = group_registers(a, wish);
    file->promised |= registers;
    OL_EACH_REGISTER(each, registers)
        file->promised_until[each] = OL_MAX(file->promised_until[each], group->until);
    file->next_expiry = OL_MIN(file->next_expiry, group->until);
}

void ol_expire_promises(OlAllocator *a)
{
    for (OlFile *file = a->files; file < a->files + OL_COUNT(a->files); file++) {
        if (a->position < file->next_expiry)
            continue;
        file->next_expiry = OL_NONE;
        OL_EACH_REGISTER(reg, file->promised) {
            if (file->promised_until[reg] <= a->position)
                file->promised &= ~ol_set_of(reg);
            else
                file->next_expiry = OL_MIN(file->next_expiry, file->promised_until[reg]);
        }
    }
}

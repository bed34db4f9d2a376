/* The allocation checker: runs a function on the names of words instead of on numbers.
 *
 * Each block starts from the places that the allocator claims for it. Transfers and steps then run
 * element by element, as the hardware runs them, and every read must find the word that the step
 * names. At the end of the block the claims of its successors must hold. The entry starts from
 * the calling convention instead, so by induction the claims all hold, for every input. CA
 * and VL are followed in the same way. Nothing is shared with the allocator but the machine IR. */
#include "backend_svp64/machine.h"
#include "backend_svp64/strips.h"

typedef struct {
    OlWord word;
    uint32_t block_end; /* it is stale unless this is the present block's */
} Content;

typedef struct {
    const OlMachine *machine;
    Content *contents; /* by location */
    uint32_t location_count;
    uint32_t block, step;
    OlWord carry;
    unsigned length;
} Checker;

[[noreturn]] static void fail(const Checker *c, const char *what, uint32_t number)
{
    ol_arena_fail(c->machine->arena, OL_ERROR_INTERNAL,
                  "bad allocation in %s, block %u, step %u: %s %u", c->machine->name, c->block,
                  c->step, what, number);
}

static Content *content_at(const Checker *c, uint32_t location)
{
    if (location >= c->location_count)
        fail(c, "there is no location", location);
    return &c->contents[location];
}

static OlWord get(const Checker *c, uint32_t location)
{
    const Content *content = content_at(c, location);
    return content->block_end == c->machine->blocks[c->block].end ? content->word : OL_NONE;
}

static void put(Checker *c, uint32_t location, OlWord word)
{
    if (location < OL_FIRST_FPR && location != OL_REG_SCRATCH &&
        !ol_set_has(ol_allocatable(false), location))
        fail(c, "a word is written to the reserved register", location);
    *content_at(c, location) = (Content){word, c->machine->blocks[c->block].end};
}

static void expect(const Checker *c, uint32_t location, OlWord word)
{
    if (get(c, location) != word)
        fail(c, "the wrong word is in location", location);
}

static void check_length(Checker *c, unsigned set, unsigned needed)
{
    if (set)
        c->length = set;
    if (needed && (needed == OL_ANY_LENGTH ? c->length == 0 : c->length != needed))
        fail(c, "VL is not known to be", needed);
}

static void run_transfer(Checker *c, const OlTransfer *transfer)
{
    check_length(c, transfer->set_length, ol_transfer_length(transfer));
    for (uint32_t n = 0; n < transfer->count; n++) {
        uint32_t i = transfer->reverse ? transfer->count - 1 - n : n;
        uint32_t from = transfer->kind == OL_TRANSFER_SPLAT ? transfer->from : transfer->from + i;
        bool constant = transfer->kind == OL_TRANSFER_CONSTANT;
        put(c, transfer->to + i, constant ? c->machine->constant_runs.items[from] : get(c, from));
    }
}

static uint32_t element_location(const Checker *c, const OlMachineOperand *operand, uint32_t i)
{
    OlWord word = operand->reads ? operand->reads[i] : operand->writes + i;
    int limit =
        c->machine->words.items[word].floating ? OL_FIRST_SLOT - OL_FIRST_FPR : OL_FIRST_FPR;
    if (operand->value <= 0 || operand->value + (int)i >= limit)
        fail(c, "an operand is outside its file, at", operand->value + i);
    return ol_register_location(c->machine, word, operand->value + i);
}

/* Runs one instruction's loop over its elements. */
static void run_elements(Checker *c, const OlMachineStep *step, const OlMachineOperand *operands,
                         int count)
{
    for (uint32_t n = 0; n < step->length; n++) {
        uint32_t element = step->reverse ? step->length - 1 - n : n;
        for (const OlMachineOperand *o = operands; o < operands + count; o++) {
            uint32_t i = o->count > 1 ? element : 0;
            bool chained = n > 0 && o->count == 1 && o->writes != OL_NONE;
            if (o->reads)
                expect(c, element_location(c, o, i), chained ? o->writes : o->reads[i]);
        }
        for (const OlMachineOperand *o = operands; o < operands + count; o++) {
            uint32_t i = o->count > 1 ? element : 0;
            if (o->writes != OL_NONE)
                put(c, element_location(c, o, i), o->writes + i);
        }
    }
}

static void run_op(Checker *c, const OlMachineStep *step)
{
    for (int k = 0; k < step->operand_count; k++) {
        unsigned start = step->operands[k].value;
        if (step->operands[k].count &&
            (start >= OL_SV_REGISTERS || !ol_set_has(ol_operand_choices(step, k), start)))
            fail(c, "the encoding cannot reach operand", k);
    }
    if (step->carry_in != OL_NONE && step->carry_in != c->carry)
        fail(c, "CA does not hold word", step->carry_in);
    int own = ol_sv_table[step->op].operand_count;
    run_elements(c, step, step->operands, own);
    if (step->kind != OL_MACHINE_PLAIN) {
        OlWord products[OL_LANE_MAX_LENGTH];
        for (uint32_t i = 0; i < step->length; i++)
            products[i] = step->operands[0].writes + i;
        OlMachineOperand second[] = {step->operands[own], step->operands[0]};
        second[1].reads = products;
        second[1].writes = OL_NONE;
        run_elements(c, step, second, OL_COUNT(second));
    }
    /* Nothing may have overwritten a result, a chained one above all. */
    for (const OlMachineOperand *o = step->operands; o < step->operands + step->operand_count; o++)
        for (uint32_t i = 0; o->writes != OL_NONE && i < o->count; i++)
            expect(c, element_location(c, o, i), o->writes + i);
    if (step->kind != OL_MACHINE_PLAIN || (ol_sv_table[step->op].flags & OL_SV_CA_OUT))
        c->carry = step->carry_out;
}

static void run_stream(Checker *c, const OlMachineStep *step)
{
    const OlMachineOperand *operand = step->operands;
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++)
        if (ol_stream_uses(step->immediate, field))
            expect(c, ol_strip_register(field), *operand++->reads);
    OL_EACH_REGISTER(reg, ol_strip_clobbers())
        put(c, reg, OL_NONE);
    if (ol_streams[step->immediate].gives)
        put(c, ol_strip_register(OL_STREAM_CARRY), operand->writes);
    c->carry = OL_NONE;
    c->length = 0;
}

static void expect_probed(const Checker *c, const OlMachineStep *step)
{
    for (const OlMachineOperand *o = step->operands; o < step->operands + step->operand_count; o++)
        if (!c->machine->words.items[*o->reads].constant)
            expect(c, o->value, *o->reads);
}

static uint32_t next_location(const Checker *c, OlConvention *convention, OlWord word)
{
    return ol_convention_next(convention, c->machine->words.items[word].floating);
}

static void expect_sent(const Checker *c, const OlMachineOperand *words, uint32_t first_slot)
{
    OlConvention convention = {.slot = first_slot};
    for (uint32_t i = 0; i < words->count; i++)
        expect(c, next_location(c, &convention, words->reads[i]), words->reads[i]);
}

static void put_received(Checker *c, OlWord first, uint32_t count, uint32_t first_slot)
{
    OlConvention convention = {.slot = first_slot};
    for (OlWord word = first; word < first + count; word++)
        put(c, next_location(c, &convention, word), word);
}

static void run_call(Checker *c, const OlMachineStep *step)
{
    expect_sent(c, &step->operands[0], OL_FIRST_SLOT);
    for (uint32_t location = 0; location < ol_first_incoming_slot(c->machine); location++)
        c->contents[location].word = OL_NONE;
    put_received(c, step->operands[1].writes, step->operands[1].count, OL_FIRST_SLOT);
    c->carry = OL_NONE;
    c->length = 0;
}

/* Either assumes a block's claims or, on the way into it, checks them. */
static void visit_claims(Checker *c, const OlMachineBlock *block, const OlWord *arguments,
                         bool assumed)
{
    for (uint32_t i = 0; i < block->live_in.count + block->parameter_count; i++) {
        OlPlace place = block->entry[i];
        uint32_t parameter = place.word - block->parameters;
        OlWord word =
            arguments && parameter < block->parameter_count ? arguments[parameter] : place.word;
        uint32_t locations[] = {place.reg ? ol_register_location(c->machine, word, place.reg) : 0,
                                place.saved ? c->machine->words.items[place.word].slot : 0};
        for (size_t k = 0; k < OL_COUNT(locations); k++) {
            if (locations[k] && assumed)
                put(c, locations[k], word);
            else if (locations[k])
                expect(c, locations[k], word);
        }
    }
    if (assumed)
        c->length = block->length;
    else if (block->length && block->length != c->length)
        fail(c, "the next block expects a VL of", block->length);
}

static void check_block(Checker *c)
{
    const OlMachine *machine = c->machine;
    const OlMachineBlock *block = &machine->blocks[c->block];
    c->carry = OL_NONE;
    c->step = 0;
    if (c->block == 0)
        put_received(c, block->parameters, block->parameter_count, ol_first_incoming_slot(machine));
    else
        visit_claims(c, block, NULL, true);
    uint32_t next = 0;
    OL_EACH(step, block->steps) {
        c->step = step - block->steps.items;
        while (next < step->transfers_end)
            run_transfer(c, &block->transfers.items[next++]);
        c->contents[OL_REG_SCRATCH].word = c->contents[OL_FIRST_FPR].word = OL_NONE;
        check_length(c, step->set_length, ol_step_length(step));
        if (ol_step_has_op(step))
            run_op(c, step);
        else if (step->kind == OL_MACHINE_STREAM)
            run_stream(c, step);
        else if (step->kind == OL_MACHINE_FUEL)
            expect_probed(c, step);
        else if (step->kind == OL_MACHINE_CALL)
            run_call(c, step);
        else if (step->kind == OL_MACHINE_RETURN)
            expect_sent(c, step->operands, ol_first_incoming_slot(machine));
    }
    const OlMachineStep *last = ol_last_step(block);
    OL_EACH(target, machine->graph->nodes[c->block].successors)
        visit_claims(c, &machine->blocks[*target],
                     last->kind == OL_MACHINE_JUMP ? last->operands->reads : NULL, false);
}

void ol_machine_check(const OlMachine *machine)
{
    Checker c = {.machine = machine,
                 .location_count = ol_first_spill_slot(machine) + machine->spill_slots};
    c.contents = OL_NEW(machine->arena, Content, c.location_count);
    OL_EACH(at, machine->order) {
        c.block = *at;
        check_block(&c);
    }
}

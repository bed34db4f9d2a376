/* Scheduling for pressure, in the blocks whose demand is uncomfortable.
 *
 * Going backwards, an instruction sinks to its first user if its results take at least as many
 * words as the operands that this keeps alive. Nothing lands between a carry and its user, those
 * two never move, and a load stops at the next write. */
#include "lanes/liveness.h"
#include "lanes/transforms.h"

#include <stdlib.h>

/* Where in the block a value is used, by the instructions that are placed so far. */
typedef struct {
    uint32_t stamp; /* unless it is the scheduler's, there is no use yet */
    uint32_t first, last;
} Span;

typedef struct {
    uint32_t before; /* the position of the instruction that it sinks to, or its own */
    uint32_t position;
} Move;

typedef struct {
    OlArena *arena;
    OlLaneLiveness liveness;
    Span *spans;
    uint32_t stamp;
} Scheduler;

static bool is_used(const Scheduler *scheduler, OlLane value)
{
    return scheduler->spans[value].stamp == scheduler->stamp;
}

static void note_use(Scheduler *scheduler, OlLane value, uint32_t position)
{
    Span *span = &scheduler->spans[value];
    if (!is_used(scheduler, value))
        *span = (Span){scheduler->stamp, position, position};
    span->first = OL_MIN(span->first, position);
    span->last = OL_MAX(span->last, position);
}

/* For each position, the nearest one at or before it that no carry of this block lives across. */
static uint32_t *find_landings(const Scheduler *scheduler, const OlLaneBlock *block)
{
    uint32_t *landings = OL_NEW(scheduler->arena, uint32_t, block->code.count);
    uint32_t carried_to = 0;
    for (uint32_t position = 0; position < block->code.count; position++) {
        const OlLaneInstruction *instruction = &block->code.items[position];
        landings[position] = position && position <= carried_to ? landings[position - 1] : position;
        if (ol_lane_is_carry_row(instruction->op) && is_used(scheduler, instruction->result + 1))
            carried_to = OL_MAX(carried_to, scheduler->spans[instruction->result + 1].last);
    }
    return landings;
}

static bool pays_to_sink(const Scheduler *scheduler, const OlLaneInstruction *instruction,
                         uint32_t to)
{
    const uint32_t *weights = scheduler->liveness.weights;
    uint32_t freed = 0, kept = 0;
    for (uint32_t i = 0; i < instruction->result_count; i++)
        freed += is_used(scheduler, instruction->result + i) ? weights[instruction->result + i] : 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        OlLane value = instruction->operands[i];
        kept +=
            is_used(scheduler, value) && scheduler->spans[value].last >= to ? 0 : weights[value];
    }
    return freed && freed >= kept;
}

static void start_spans(Scheduler *scheduler, const OlLaneBlock *block, const OlLaneLive *live)
{
    scheduler->stamp++;
    OL_EACH(value, live->out)
        note_use(scheduler, *value, block->code.count - 1);
}

static void note_operands(Scheduler *scheduler, const OlLaneInstruction *instruction, uint32_t at)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        note_use(scheduler, instruction->operands[i], at);
}

static Move *plan_moves(Scheduler *scheduler, const OlLaneBlock *block, const OlLaneLive *live)
{
    start_spans(scheduler, block, live);
    for (uint32_t position = 0; position < block->code.count; position++)
        note_operands(scheduler, &block->code.items[position], position);
    const uint32_t *landings = find_landings(scheduler, block);
    Move *moves = OL_NEW(scheduler->arena, Move, block->code.count);
    uint32_t end = block->code.count - 1, next_write = end;
    start_spans(scheduler, block, live);
    for (uint32_t position = block->code.count; position--;) {
        const OlLaneInstruction *instruction = &block->code.items[position];
        OlLaneEffect effect = ol_lane_ops[instruction->op].effect;
        uint32_t to = ol_lane_is_movable(instruction) ? end : next_write;
        for (OlLane value = instruction->result;
             value < instruction->result + instruction->result_count; value++)
            to = is_used(scheduler, value) ? OL_MIN(to, scheduler->spans[value].first) : to;
        to = landings[to];
        if (effect > OL_LANE_READS || ol_lane_takes_carry(instruction->op) || to < position ||
            !pays_to_sink(scheduler, instruction, to))
            to = position;
        moves[position] = (Move){to, position};
        note_operands(scheduler, instruction, to);
        if (effect == OL_LANE_WRITES)
            next_write = position;
    }
    return moves;
}

static int compare_moves(const void *left, const void *right)
{
    const Move *a = left, *b = right;
    if (a->before != b->before)
        return a->before < b->before ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

void ol_lane_schedule(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function)
{
    Scheduler scheduler = {.arena = arena,
                           .liveness =
                               ol_lane_liveness(arena, function, ol_lane_graph(arena, function)),
                           .spans = OL_NEW(arena, Span, function->values.count)};
    for (uint32_t number = 0; number < function->blocks.count; number++) {
        OlLaneBlock *block = &function->blocks.items[number];
        const OlLaneLive *live = &scheduler.liveness.blocks[number];
        if (live->demand <= ol_lane_comfortable_demand(program))
            continue;
        Move *moves = plan_moves(&scheduler, block, live);
        qsort(moves, block->code.count, sizeof *moves, compare_moves);
        const OlLaneInstruction *code = OL_COPY(arena, block->code.items, block->code.count);
        for (uint32_t position = 0; position < block->code.count; position++)
            block->code.items[position] = code[moves[position].position];
    }
}

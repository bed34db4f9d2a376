/* The builder's ifs and loops.
 *
 * A path that waits for a join keeps its last block open. Only when all paths are known is the join
 * made, with a parameter for each value that differs between them; a lone path just carries on.
 * Counted loops test once before they start, which constant bounds remove, and then at the end. */
#include "lanes/builder.h"

void ol_lane_add_path(OlLaneBuilder *b, OlLaneJoin *join, const OlLane *values)
{
    if (b->block == OL_NONE)
        return;
    OL_PUSH(b->arena, join->blocks, b->block);
    for (uint32_t i = 0; i < join->count; i++)
        OL_PUSH(b->arena, join->values, values[i]);
    b->block = OL_NONE;
}

/* Takes a parameter for value i if the paths disagree; one path without it leaves it unset. */
static bool merge_value(OlLaneBuilder *b, const OlLaneJoin *join, uint32_t block, uint32_t i,
                        OlLane *merged)
{
    bool differs = false;
    *merged = join->values.items[i];
    for (uint32_t at = i; at < join->values.count; at += join->count) {
        differs |= join->values.items[at] != *merged;
        if (join->values.items[at] == OL_NONE) {
            *merged = OL_NONE;
            return false;
        }
    }
    if (differs)
        *merged = ol_lane_parameter(b, block, ol_lane_type(b, *merged));
    return differs;
}

bool ol_lane_merge_paths(OlLaneBuilder *b, const OlLaneJoin *join, OlLane *values)
{
    b->block = OL_NONE;
    if (join->blocks.count == 0)
        return false;
    bool alone = join->blocks.count == 1;
    uint32_t block = alone ? join->blocks.items[0] : ol_lane_block(b, join->cold);
    OlIndexVec passed = {0};
    for (uint32_t i = 0; i < join->count; i++) {
        if (merge_value(b, join, block, i, &values[i]))
            OL_PUSH(b->arena, passed, i);
    }
    for (uint32_t path = 0; !alone && path < join->blocks.count; path++) {
        OlIndexVec arguments = {0};
        OL_EACH(i, passed)
            OL_PUSH(b->arena, arguments, join->values.items[path * join->count + *i]);
        ol_lane_enter(b, join->blocks.items[path]);
        ol_lane_jump(b, block, arguments.items, arguments.count);
    }
    ol_lane_enter(b, block);
    return true;
}

static OlLaneJoin new_join(OlLaneBuilder *b, OlLane *const *variables, uint32_t count)
{
    return (OlLaneJoin){.variables = OL_COPY(b->arena, variables, count),
                        .count = count,
                        .cold = b->block != OL_NONE && b->function->blocks.items[b->block].cold};
}

/* Leaves room for a loop's counter after them. */
static OlLane *read_variables(OlLaneBuilder *b, const OlLaneJoin *join)
{
    OlLane *values = OL_NEW(b->arena, OlLane, join->count + 1);
    for (uint32_t i = 0; i < join->count; i++)
        values[i] = *join->variables[i];
    return values;
}

static void write_variables(const OlLaneJoin *join, const OlLane *values)
{
    for (uint32_t i = 0; i < join->count; i++)
        *join->variables[i] = values[i];
}

static void close_join(OlLaneBuilder *b, const OlLaneJoin *join)
{
    OlLane *values = read_variables(b, join);
    ol_lane_merge_paths(b, join, values);
    write_variables(join, values);
}

/* Carries on where the test holds, and gives the block where it fails. Either may be OL_NONE. */
static uint32_t split(OlLaneBuilder *b, OlLaneTest test, bool rarely)
{
    uint32_t yes = OL_NONE, no = OL_NONE;
    if (ol_lane_always(b, test, true)) {
        yes = b->block;
    } else if (ol_lane_always(b, test, false)) {
        no = b->block;
    } else {
        yes = ol_lane_block(b, rarely);
        no = ol_lane_block(b, false);
        ol_lane_branch(b, test, yes, no);
    }
    ol_lane_enter(b, yes);
    return no;
}

static OlLaneIf begin_if(OlLaneBuilder *b, OlLaneTest test, bool rarely, OlLane *const *variables,
                         uint32_t count)
{
    OlLaneIf choice = {.join = new_join(b, variables, count)};
    choice.before = read_variables(b, &choice.join);
    choice.otherwise = split(b, test, rarely);
    choice.arm_runs = b->block != OL_NONE;
    return choice;
}

OlLaneIf ol_lane_if(OlLaneBuilder *b, OlLaneTest test, OlLane *const *variables, uint32_t count)
{
    return begin_if(b, test, false, variables, count);
}

OlLaneIf ol_lane_if_rarely(OlLaneBuilder *b, OlLaneTest test, OlLane *const *variables,
                           uint32_t count)
{
    return begin_if(b, test, true, variables, count);
}

static void end_arm(OlLaneBuilder *b, OlLaneIf *choice)
{
    if (choice->arm_runs)
        ol_lane_add_path(b, &choice->join, read_variables(b, &choice->join));
}

void ol_lane_else(OlLaneBuilder *b, OlLaneIf *choice)
{
    end_arm(b, choice);
    write_variables(&choice->join, choice->before);
    ol_lane_enter(b, choice->otherwise);
    choice->arm_runs = b->block != OL_NONE;
    choice->in_else = true;
}

void ol_lane_end_if(OlLaneBuilder *b, OlLaneIf *choice)
{
    if (!choice->in_else)
        ol_lane_else(b, choice);
    end_arm(b, choice);
    close_join(b, &choice->join);
}

static void jump_to_head(OlLaneBuilder *b, const OlLaneLoop *loop)
{
    OlLane *arguments = read_variables(b, &loop->exit);
    arguments[loop->exit.count] = loop->counter;
    ol_lane_jump(b, loop->head, arguments, loop->exit.count + (loop->counter != OL_NONE));
}

static void enter_head(OlLaneBuilder *b, OlLaneLoop *loop)
{
    loop->head = ol_lane_block(b, loop->exit.cold);
    jump_to_head(b, loop);
    ol_lane_enter(b, loop->head);
    for (uint32_t i = 0; i < loop->exit.count; i++) {
        OlLane *variable = loop->exit.variables[i];
        *variable = ol_lane_parameter(b, loop->head, ol_lane_type(b, *variable));
    }
    if (loop->counter != OL_NONE)
        loop->counter = ol_lane_parameter(b, loop->head, ol_lane_type(b, loop->counter));
}

OlLaneLoop ol_lane_loop(OlLaneBuilder *b, OlLane *const *variables, uint32_t count)
{
    OlLaneLoop loop = {.counter = OL_NONE, .exit = new_join(b, variables, count)};
    enter_head(b, &loop);
    return loop;
}

void ol_lane_while(OlLaneBuilder *b, OlLaneLoop *loop, OlLaneTest test)
{
    uint32_t leaving = split(b, test, false), staying = b->block;
    ol_lane_enter(b, leaving);
    ol_lane_add_path(b, &loop->exit, read_variables(b, &loop->exit));
    ol_lane_enter(b, staying);
}

static void test_counter(OlLaneBuilder *b, OlLaneLoop *loop)
{
    OlLaneCondition condition = loop->down ? OL_TEST_GT : OL_TEST_LT;
    ol_lane_while(b, loop, ol_lane_compare(condition, loop->counter, loop->limit));
}

static OlLaneLoop begin_count(OlLaneBuilder *b, OlLaneLoop loop, OlLane *const *variables,
                              uint32_t count)
{
    loop.exit = new_join(b, variables, count);
    test_counter(b, &loop);
    enter_head(b, &loop);
    return loop;
}

OlLaneLoop ol_lane_count_up(OlLaneBuilder *b, OlLane start, OlLane limit, OlLane step,
                            OlLane *const *variables, uint32_t count)
{
    OlLaneLoop loop = {.counter = start, .limit = limit, .step = step};
    return begin_count(b, loop, variables, count);
}

OlLaneLoop ol_lane_count_down(OlLaneBuilder *b, OlLane start, OlLane limit, OlLane step,
                              OlLane *const *variables, uint32_t count)
{
    OlLaneLoop loop = {.counter = start, .limit = limit, .step = step, .down = true};
    return begin_count(b, loop, variables, count);
}

void ol_lane_end_loop(OlLaneBuilder *b, OlLaneLoop *loop)
{
    if (b->block != OL_NONE && loop->counter != OL_NONE) {
        OlLaneOp op = loop->down ? OL_LANE_SUB : OL_LANE_ADD;
        loop->counter = ol_lane_binary(b, op, loop->counter, loop->step);
        test_counter(b, loop);
    }
    if (b->block != OL_NONE)
        jump_to_head(b, loop);
    close_join(b, &loop->exit);
}

/* The order of the passes over lane IR, and their switches. */
#include "lanes/passes.h"

#include "lanes/liveness.h"
#include "lanes/text.h"
#include "lanes/transforms.h"

#include <string.h>

static const struct {
    const char *name;
    void (*run)(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function);
} passes[] = {
    {"fold", ol_lane_fold},   {"number", ol_lane_number_values}, {"dead", ol_lane_remove_dead},
    {"hoist", ol_lane_hoist}, {"schedule", ol_lane_schedule},
};

static bool is_name(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && memcmp(text, name, length) == 0;
}

/* The passes that a list names, one bit each. */
static unsigned select_passes(OlArena *arena, const char *list)
{
    unsigned selected = 0;
    while (list && *list) {
        size_t length = strcspn(list, ",");
        unsigned named = is_name(list, length, "all") ? ~0U : 0;
        for (size_t i = 0; i < OL_COUNT(passes); i++)
            named |= (unsigned)is_name(list, length, passes[i].name) << i;
        if (!named)
            ol_arena_fail(arena, OL_ERROR_INPUT, "no lane pass is named '%.*s'", (int)length, list);
        selected |= named;
        list += length + (list[length] == ',');
    }
    return selected;
}

static void dump(OlArena *arena, FILE *out, const OlLaneProgram *program, const char *pass)
{
    fprintf(out, "# after %s\n", pass);
    ol_lanes_print(out, program);
    for (uint32_t number = 0; number < program->functions.count; number++) {
        const OlLaneFunction *function = program->functions.items[number];
        fprintf(out, "\n# liveness in function %u\n", number);
        ol_lane_print_liveness(out, function,
                               ol_lane_liveness(arena, function, ol_lane_graph(arena, function)));
    }
}

static void verify_when_debugging(OlArena *arena, const OlLaneProgram *program)
{
#ifdef OL_DEBUG
    ol_lanes_verify(arena, program);
#else
    (void)arena, (void)program;
#endif
}

void ol_lanes_optimise(OlArena *arena, OlLaneProgram *program, const OlLaneOptions *options)
{
    OlLaneOptions chosen = options ? *options : (OlLaneOptions){0};
    unsigned disabled = select_passes(arena, chosen.disabled);
    unsigned dumped = select_passes(arena, chosen.dumped);
    verify_when_debugging(arena, program);
    for (size_t i = 0; i < OL_COUNT(passes); i++) {
        if (disabled >> i & 1)
            continue;
        OL_EACH(function, program->functions)
            passes[i].run(arena, program, *function);
        if (dumped >> i & 1)
            dump(arena, chosen.dump, program, passes[i].name);
        verify_when_debugging(arena, program);
    }
}

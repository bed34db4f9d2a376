#include "support/lane_texts.h"

#include "lanes/text.h"

#include <string.h>

typedef struct {
    LaneTestBody *body;
    OlMemory memory;
} Test;

static void run_body(OlArena *arena, void *context)
{
    Test *test = context;
    test->body(arena, &test->memory);
}

void run_lane_test(LaneTestBody *body)
{
    Test test = {.body = body};
    OlArena arena = {0};
    OlError error;
    bool passed =
        ol_memory_map(&test.memory, &error) && ol_arena_run(&arena, run_body, &test, &error);
    ol_arena_free(&arena);
    ol_memory_unmap(&test.memory);
    if (!passed)
        fail_msg("line %u: %s", error.line, error.message);
}

OlLaneProgram *lanes_from(OlArena *arena, const char *text)
{
    return ol_lanes_parse(arena, text, strlen(text));
}

const char *lanes_text(OlArena *arena, const OlLaneProgram *program)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    ol_lanes_print(out, program);
    fclose(out);
    ol_arena_defer(arena, free, text);
    return text;
}

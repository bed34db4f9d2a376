/* Tests that work on lane programs in an arena, with device memory at hand. */
#ifndef OL_TESTS_LANE_TEXTS_H
#define OL_TESTS_LANE_TEXTS_H

#include "lanes/ir.h"
#include "support/device.h"
#include "support/texts.h"

typedef void LaneTestBody(OlArena *arena, OlMemory *memory);

/* Fails the test if the body unwinds the arena. */
void run_lane_test(LaneTestBody *body);

/* Defines a cmocka test, whose body follows and may use arena and memory. */
#define LANE_TEST(name)              \
    static LaneTestBody name##_body; \
    static void name(void **state)   \
    {                                \
        (void)state;                 \
        run_lane_test(name##_body);  \
    }                                \
    static void name##_body(OlArena *arena, [[maybe_unused]] OlMemory *memory)

OlLaneProgram *lanes_from(OlArena *arena, const char *text);
const char *lanes_text(OlArena *arena, const OlLaneProgram *program);

#endif

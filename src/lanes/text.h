/* Lane IR as text, and its verifier. docs/lanes.md describes the form. */
#ifndef OL_LANES_TEXT_H
#define OL_LANES_TEXT_H

#include "lanes/ir.h"

#include <stdio.h>

void ol_lanes_print(FILE *out, const OlLaneProgram *program);
void ol_lanes_print_dot(FILE *out, const OlLaneProgram *program);
void ol_lane_print_instruction(FILE *out, const OlLaneFunction *function,
                               const OlLaneInstruction *instruction);

/* The words of the text form. */
extern const char *const ol_lane_kind_names[OL_LANE_CARRY + 1];
extern const char *const ol_lane_condition_names[OL_TEST_COUNT];
extern const char *const ol_lane_area_names[OL_AREA_HEAP + 1];

/* Gives a verified program, or unwinds with OL_ERROR_INPUT and the place. */
OlLaneProgram *ol_lanes_parse(OlArena *arena, const char *text, size_t length);

/* Unwinds with OL_ERROR_INTERNAL, naming the function, the block and the instruction. */
void ol_lanes_verify(OlArena *arena, const OlLaneProgram *program);

typedef struct {
    uint32_t function, block, position; /* position is OL_NONE for the block as a whole */
} OlLaneCursor;

/* The same check, giving false with the bare cause in error and the place in cursor. */
bool ol_lanes_check(OlArena *arena, const OlLaneProgram *program, OlLaneCursor *cursor,
                    OlError *error);

#endif

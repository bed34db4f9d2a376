/* Lane IR as text, and its verifier. docs/lanes.md describes the form. */
#ifndef OL_LANES_TEXT_H
#define OL_LANES_TEXT_H

#include "lanes/ir.h"

#include <stdio.h>

void ol_lanes_print(FILE *out, const OlLaneProgram *program);
void ol_lanes_print_dot(FILE *out, const OlLaneProgram *program);
void ol_lane_print_instruction(FILE *out, const OlLaneFunction *function,
                               const OlLaneInstruction *instruction);

/* Gives a verified program, or unwinds with OL_ERROR_INPUT and the place. */
OlLaneProgram *ol_lanes_parse(OlArena *arena, const char *text, size_t length);

/* Unwinds with OL_ERROR_INTERNAL, naming the function, the block and the instruction. */
void ol_lanes_verify(OlArena *arena, const OlLaneProgram *program);

#endif

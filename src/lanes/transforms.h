/* The single passes, each over one function, and the analysis that two of them share. */
#ifndef OL_LANES_TRANSFORMS_H
#define OL_LANES_TRANSFORMS_H

#include "lanes/ir.h"

void ol_lane_fold(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function);
void ol_lane_number_values(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function);
void ol_lane_remove_dead(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function);
void ol_lane_hoist(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function);
void ol_lane_schedule(OlArena *arena, OlLaneProgram *program, OlLaneFunction *function);

typedef struct {
    const OlLaneFunction *function;
    uint32_t *words; /* for each value, how many of its low words matter: 0 if it is dead */
    bool trims;      /* otherwise a value is needed whole or not at all */
} OlLaneNeeds;

OlLaneNeeds ol_lane_needs(OlArena *arena, const OlLaneFunction *function, const OlGraph *graph,
                          bool trims);
bool ol_lane_is_needed(const OlLaneNeeds *needs, const OlLaneInstruction *instruction);
/* Stores how many low words of each operand a needed instruction reads. */
void ol_lane_words_read(const OlLaneNeeds *needs, const OlLaneInstruction *instruction,
                        uint32_t *words);

/* Whether an instruction gives the same results wherever its operands are available. */
static inline bool ol_lane_is_movable(const OlLaneInstruction *instruction)
{
    return ol_lane_ops[instruction->op].effect == OL_LANE_PURE ||
           (instruction->op == OL_LANE_LOAD && instruction->area == OL_AREA_CONSTANTS &&
            !instruction->operand_count);
}

/* The demand that passes try to stay under, which leaves some room for moves. */
static inline uint32_t ol_lane_comfortable_demand(const OlLaneProgram *program)
{
    return OL_LANE_MAX_DEMAND * 3 / 4 * 64 / program->word_bits;
}

#endif

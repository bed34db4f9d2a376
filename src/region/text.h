/* The text form of a region, which prints and parses back, and its verifier.
 *
 *     port 0: i64                     a type is float, divisor, uN or iN (N bits), or [low, high]
 *                                     whose ends may be -inf and inf; big is [-inf, inf]
 *     list 0: u8, big                 a class and its fields; its lists have the type `list 0`
 *     port 1: float at 1              the offset, if left out, follows the port before
 *     site 0: function 0 line 7       may end in `subject N`; a text without sites gets one
 *
 *     function f0 "name"              then `-> type, type` if it has results
 *     b0:                             or b0(v7: u8, v8: float):
 *         v0: i64 = input 0
 *         v1: [3, 3] = const          a float's or a big value follows: const 1.5
 *         v2: i64 = mul v0, v1 limit i64 site 0
 *         v3: u64 = add v2:[0, 9], v1 wraps        an operand may have a narrower range
 *         v4: u8, v5: float = call f1 v3
 *         output 1 v5
 *         v6: u8 = get 0 v9, v0       a field, a list and an index; set 0 v9, v0, v6
 *         require zero-division v4:u1
 *         fuel 5
 *         branch b1 b2 v4:u1          or: jump b3 v0, v1    return v0    decline raise
 */
#ifndef OL_REGION_TEXT_H
#define OL_REGION_TEXT_H

#include "region/region.h"

extern const char *const ol_step_names[OL_STEP_COUNT];
/* A cell's own name, or else that of the step's kind. */
const char *ol_step_name(const OlStep *step);

void ol_region_print(FILE *out, const OlRegion *region);
void ol_region_print_block(FILE *out, const OlRegion *region, const OlRegionFunction *function,
                           uint32_t index, const char *line_end);
void ol_region_print_dot(FILE *out, const OlRegion *region);
/* These two are stages: they unwind the arena with the first fault. Parsing does not verify. */
OlRegion *ol_region_parse(OlArena *arena, const char *text, size_t length);
void ol_region_verify(OlArena *arena, const OlRegion *region);

#endif

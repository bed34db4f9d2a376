/* The text form of a region, which prints and parses back, and its verifier. */
#ifndef OL_REGION_TEXT_H
#define OL_REGION_TEXT_H

#include "region/region.h"

void ol_region_print(FILE *out, const OlRegion *region);
void ol_region_print_dot(FILE *out, const OlRegion *region);
/* These two are stages: they unwind the arena with the first fault. */
OlRegion *ol_region_parse(OlArena *arena, const char *text, size_t length);
void ol_region_verify(OlArena *arena, const OlRegion *region);

#endif

/* Finds the first cell at which a device leaves the evaluator's way. */
#ifndef OL_DIFFTEST_LOCATE_H
#define OL_DIFFTEST_LOCATE_H

#include "difftest/stages.h"

/* A phrase with the cell and its line. Watching each cell changes the code, so a fault may hide:
 * the phrase then lists the region's cells. */
const char *ol_locate(const OlStages *stages, OlDiffStage stage, OlMemory *memory,
                      const OlValue *arguments, int64_t fuel);

#endif

/* What the differential tester tells people. */
#ifndef OL_DIFFTEST_REPORT_H
#define OL_DIFFTEST_REPORT_H

#include "difftest/examine.h"

void ol_tally_add(OlDiffTally *sum, const OlDiffTally *more);
void ol_report_cases(FILE *out, const char *name, const OlDiffTally *tally);
/* The cells and declines that were reached and, for random programs, those that were not. */
void ol_report_reach(FILE *out, const OlDiffTally *tally, bool lists_missed);
/* The program's number is for a random one. */
void ol_report_finding(OlArena *arena, FILE *out, const OlRound *round, const OlFinding *finding,
                       const uint64_t *program);

#endif

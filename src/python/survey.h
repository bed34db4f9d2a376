/* Judges from syntax alone which functions and loops are worth a guard. */
#ifndef OL_PYTHON_SURVEY_H
#define OL_PYTHON_SURVEY_H

#include "python/syntax.h"

/* Whether a function or loop has arithmetic, or a call that may have. */
bool ol_survey_computes(const OlNode *node);
/* Whether a function has no call, no loop and hardly any arithmetic. */
bool ol_survey_is_trivial(const OlNode *function);
/* What stops every call of a function, or every trip round a loop, if anything is sure to.
 * function is the one that holds the code, or NULL at module level. */
OlObstacle ol_survey_obstacle(const OlNode *node, const OlNode *function, const OlNode *module);

#endif

/* A short cut for cells on big integers that happen to be small. */
#ifndef OL_LANES_BIG_SMALL_H
#define OL_LANES_BIG_SMALL_H

#include "lanes/lowering.h"

/* Lowers a big cell by one routine, and adds the other for small operands where that pays. The
 * bounded routine may be NULL. */
void ol_big_or_small(const OlLowering *l, const OlStep *step, OlBigRoutine *big,
                     OlRoutine *bounded);

#endif

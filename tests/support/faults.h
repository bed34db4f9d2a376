/* Seeded bugs for the compiler, to show that the checkers find them. */
#ifndef OL_TESTS_FAULTS_H
#define OL_TESTS_FAULTS_H

#include "offload/tamper.h"

typedef enum {
    CHANGED_INSTRUCTION,
    SWAPPED_REGISTER,
    DROPPED_CARRY,
    DROPPED_OVERFLOW_CHECK,
    WRONG_INTERVAL,
    FAULT_KINDS
} FaultKind;

extern const char *const fault_names[FAULT_KINDS];

/* It strikes once in each version, at a place that the seed picks. */
typedef struct {
    FaultKind kind;
    uint64_t seed;
    unsigned strikes;
} Fault;

OlTamper tamper_with(Fault *fault);

#endif

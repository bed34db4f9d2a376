/* Seeded random lane programs, for testing whatever transforms or runs lane IR. */
#ifndef OL_TESTS_RANDOM_LANES_H
#define OL_TESTS_RANDOM_LANES_H

#include "lanes/ir.h"
#include "support/device.h"

/* Programs touch only this many bytes of the ports, and fewer of the heap. */
enum { OL_RANDOM_PORT_BYTES = 8192 };

/* A valid program that ends soon, never traps and depends on nothing that the IR leaves open. It
 * reads its inputs from the ports and leaves its results there; a few runs decline. */
OlLaneProgram *ol_random_lanes(OlArena *arena, uint64_t seed, unsigned word_bits);

/* Fills the ports with inputs, and gives a run with a service and a poll that always refuels. */
OlRun ol_random_lanes_start(OlMemory *memory, uint64_t seed);

typedef struct {
    OlStop stop;
    int64_t fuel;
    uint8_t ports[OL_RANDOM_PORT_BYTES];
} OlLaneOutcome;

/* Every right way to run a program from one start gives the same bytes here. */
OlLaneOutcome ol_random_lanes_outcome(const OlRun *run, OlStop stop);
/* The outcome on the lane model. */
OlLaneOutcome ol_random_lanes_expect(const OlLaneProgram *program, OlMemory *memory, uint64_t seed);

#endif

/* Big integers in the ports of a run, and a count of what is left in the heap. */
#ifndef OL_TESTS_HEAPS_H
#define OL_TESTS_HEAPS_H

#include "region/heap.h"

/* A port of any integer range. */
void put_port(OlMemory *memory, const OlPort *port, mpz_srcptr integer);
void get_port(const OlMemory *memory, const OlPort *port, mpz_ptr integer);

/* The bytes that blocks have ever taken in this run. */
uint64_t heap_extent(const OlMemory *memory);
/* Releases the ports, and fails unless every block but the constants' is then free exactly once. */
void assert_heap_balanced(OlMemory *memory, const OlRegion *region);

#endif

#ifndef OL_SUPPORT_CLOCK_H
#define OL_SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t ol_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

#endif

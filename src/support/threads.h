/* Jobs spread over the cores by OpenMP, which is in a plugin: merely loading it can print, or pin
 * the program to one core, if the environment says so. */
#ifndef OL_SUPPORT_THREADS_H
#define OL_SUPPORT_THREADS_H

#include "support/error.h"

typedef struct {
    uint64_t count;
    unsigned threads; /* 0 for OpenMP's own choice */
    /* Jobs start in order. Once one gives false, no more do. */
    bool (*run)(void *context, uint64_t job, bool on_callers_thread);
    void *context;
} OlJobs;

/* False if OpenMP cannot be loaded. */
bool ol_jobs_run(const OlJobs *jobs, OlError *error);

/* The plugin's entry. */
void ol_jobs_spread(const OlJobs *jobs);

#endif

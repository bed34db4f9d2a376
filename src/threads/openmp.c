/* The plugin behind support/threads.h. */
#include "support/threads.h"

#include <pthread.h>
#include <stdatomic.h>

static void take_jobs(const OlJobs *jobs, atomic_uint_fast64_t *next, pthread_t caller)
{
    for (uint64_t job; (job = (*next)++) < jobs->count;) {
        if (!jobs->run(jobs->context, job, pthread_equal(pthread_self(), caller)))
            *next = jobs->count;
    }
}

[[gnu::visibility("default")]] void ol_jobs_spread(const OlJobs *jobs)
{
    atomic_uint_fast64_t next = 0;
    pthread_t caller = pthread_self();
    if (!jobs->threads) {
#pragma omp parallel
        take_jobs(jobs, &next, caller);
        return;
    }
#pragma omp parallel num_threads(jobs->threads)
    take_jobs(jobs, &next, caller);
}

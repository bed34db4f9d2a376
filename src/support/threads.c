#include "support/threads.h"

#include "support/plugin.h"

#include <dlfcn.h>

bool ol_jobs_run(const OlJobs *jobs, OlError *error)
{
    if (jobs->threads == 1 || jobs->count <= 1) {
        for (uint64_t job = 0; job < jobs->count && jobs->run(jobs->context, job, true);)
            job++;
        return true;
    }
    typeof(ol_jobs_spread) *spread = ol_plugin_symbol("offlane-threads.so", "ol_jobs_spread");
    if (!spread)
        return ol_fail(error, OL_ERROR_SYSTEM, "cannot load OpenMP: %s", dlerror());
    spread(jobs);
    return true;
}

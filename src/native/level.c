#include "native/level.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>

static OlHostLevel level_of_cpu(void)
{
    unsigned a, b, c, d;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_ADX) || !(b & bit_BMI2) ||
        !__builtin_cpu_supports("avx2"))
        return OL_HOST_PORTABLE;
    /* These also ask whether the system saves the registers. */
    return __builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512vbmi") &&
                   __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw") &&
                   __builtin_cpu_supports("avx512dq")
               ? OL_HOST_VECTORS
               : OL_HOST_ADX;
}
#else
static OlHostLevel level_of_cpu(void)
{
    return OL_HOST_PORTABLE;
}
#endif

OlHostLevel ol_host_level(void)
{
    const char *limit = getenv("OFFLANE_PORTABLE");
    OlHostLevel level = level_of_cpu();
    if (!limit || !*limit)
        return level;
    return strcmp(limit, "adx") == 0 && level >= OL_HOST_ADX ? OL_HOST_ADX : OL_HOST_PORTABLE;
}

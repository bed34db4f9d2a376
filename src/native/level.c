#include "native/level.h"

#include <stdlib.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

OlHostLevel ol_host_level(void)
{
#if defined(__x86_64__)
    const char *portable = getenv("OFFLANE_PORTABLE");
    unsigned a, b, c, d;
    if (!(portable && *portable) && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_ADX &&
        b & bit_BMI2)
        return OL_HOST_ADX;
#endif
    return OL_HOST_PORTABLE;
}

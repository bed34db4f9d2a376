#include "support/device.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* The host stack lies below the device's bytes, above an inaccessible gap. */
enum { GAP_BYTES = 0x100000, MAPPED_BYTES = GAP_BYTES + OL_HOST_STACK_BYTES + OL_HEAP_BASE };

bool ol_memory_map(OlMemory *memory, OlError *error)
{
    uint8_t *start = mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return ol_fail(error, OL_ERROR_MEMORY, "cannot map device memory: %s", strerror(errno));
    mprotect(start, GAP_BYTES, PROT_NONE);
    /* Few pages are touched, far apart: huge ones would only be slow to clear. */
    madvise(start, MAPPED_BYTES, MADV_NOHUGEPAGE);
    *memory = (OlMemory){.bytes = start + GAP_BYTES + OL_HOST_STACK_BYTES,
                         .size = OL_HEAP_BASE,
                         .host_stack = start + GAP_BYTES};
    return true;
}

void ol_memory_unmap(OlMemory *memory)
{
    if (memory->bytes)
        munmap(memory->host_stack - GAP_BYTES, MAPPED_BYTES);
    *memory = (OlMemory){0};
}

#include "support/device.h"

#include "support/vec.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The host stack lies below the device's bytes, above an inaccessible gap of one huge page. */
enum { GAP_BYTES = 0x200000, BELOW_DEVICE = GAP_BYTES + OL_HOST_STACK_BYTES };
static const size_t most_heap = (size_t)16 << 30;

/* Under a limit, most of it is left to the host, which needs it if the device declines. */
static size_t wanted_heap(void)
{
    size_t bytes = most_heap;
    static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
    for (size_t i = 0; i < OL_COUNT(resources); i++) {
        struct rlimit limit;
        while (getrlimit(resources[i], &limit) == 0 && bytes > OL_LEAST_HEAP &&
               bytes > limit.rlim_cur / 8)
            bytes /= 2;
    }
    return bytes;
}

static uint8_t *map(size_t heap)
{
    return mmap(NULL, BELOW_DEVICE + OL_HEAP_BASE + heap, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

bool ol_memory_map(OlMemory *memory, OlError *error)
{
    size_t heap = wanted_heap();
    uint8_t *start = map(heap);
    while (start == MAP_FAILED && heap > OL_LEAST_HEAP) {
        heap = OL_MAX(heap / 16, OL_LEAST_HEAP);
        start = map(heap);
    }
    if (start == MAP_FAILED)
        return ol_fail(error, OL_ERROR_MEMORY, "cannot map device memory: %s", strerror(errno));
    mprotect(start, GAP_BYTES, PROT_NONE);
    /* Below the heap few pages are touched, far apart, and huge ones would only be slow to clear.
     * The heap fills from the bottom, and a huge page costs no more than 40 small ones. */
    madvise(start, BELOW_DEVICE + OL_HEAP_BASE, MADV_NOHUGEPAGE);
    madvise(start + BELOW_DEVICE + OL_HEAP_BASE, heap, MADV_HUGEPAGE);
    *memory = (OlMemory){.bytes = start + BELOW_DEVICE,
                         .size = OL_HEAP_BASE + heap,
                         .host_stack = start + GAP_BYTES};
    return true;
}

void ol_memory_unmap(OlMemory *memory)
{
    if (memory->bytes)
        munmap(memory->bytes - BELOW_DEVICE, BELOW_DEVICE + memory->size);
    *memory = (OlMemory){0};
}

/* What every device shares with the host: its address space, and how a run starts and stops.
 * docs/memory.md describes the memory model. */
#ifndef OL_SUPPORT_DEVICE_H
#define OL_SUPPORT_DEVICE_H

#include "support/error.h"

#include <stddef.h>

/* A device address is an offset into one little-endian mapping. Below the constants nothing can be
 * read, below the ports nothing written. The stack grows down from the heap to the ports' end. */
enum {
    OL_CONSTANTS_BASE = 0x100,
    OL_PORTS_BASE = 0x100000,
    OL_PROBE_BASE = 0x1F0000, /* the last of the ports: see region/probes.h */
    OL_STACK_LIMIT = 0x200000,
    OL_HEAP_BASE = 0x4000000,
};

typedef struct {
    uint8_t *bytes;
    size_t size;           /* the end of the heap; an access from here on traps */
    uint8_t *host_stack;   /* OL_HOST_STACK_BYTES for translated code, out of the device's reach */
    uint64_t constants_of; /* serial number of the image whose constants are in place, or 0 */
} OlMemory;

enum { OL_HOST_STACK_BYTES = 0x4000000, OL_LEAST_HEAP = 0x100000 };

/* Reserves the space; pages cost nothing until they are touched. The heap starts as zeros. It has
 * 16 GiB, or less where address space is short, and at least OL_LEAST_HEAP. */
bool ol_memory_map(OlMemory *memory, OlError *error);
void ol_memory_unmap(OlMemory *memory);

static inline uint64_t *ol_memory_ports(const OlMemory *memory)
{
    return (uint64_t *)(memory->bytes + OL_PORTS_BASE);
}

/* The bytes at a device address, or NULL if the device may not touch them all. */
static inline uint8_t *ol_memory_find(const OlMemory *memory, uint64_t address, uint64_t bytes,
                                      bool writes)
{
    bool inside = address >= (writes ? OL_PORTS_BASE : OL_CONSTANTS_BASE) &&
                  address <= memory->size && bytes <= memory->size - address;
    return inside ? memory->bytes + address : NULL;
}

typedef enum {
    OL_STOP_RETURNED,
    OL_STOP_DECLINED,    /* the code halted itself; the stop's code says where and why */
    OL_STOP_OUT_OF_FUEL, /* a poll gave no more */
    OL_STOP_STACK,       /* traps from here on: calls nested too deeply */
    OL_STOP_ADDRESS,     /* an access or a jump outside the address space */
    OL_STOP_ILLEGAL,     /* an instruction or service that does not exist */
} OlStopKind;

typedef struct {
    OlStopKind kind;
    uint32_t code;
} OlStop;

typedef struct {
    OlMemory *memory;
    int64_t fuel; /* what is left, in a poll and once the run has stopped */
    /* Called on the host's own stack when fuel falls below zero: gives more, or 0 to stop. */
    int64_t (*poll)(void *context);
    /* Answers a request in place. Only room bytes from its start belong to the device. */
    void (*service)(void *context, uint8_t *request, size_t room);
    void *context;
} OlRun;

#endif

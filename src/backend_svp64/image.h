/* An SVP64 image: all that a device is given. docs/svp64-abi.md has the calling convention. */
#ifndef OL_BACKEND_SVP64_IMAGE_H
#define OL_BACKEND_SVP64_IMAGE_H

#include "support/device.h"
#include "support/vec.h"

/* Registers with one job throughout a run. The device sets them before it calls the entry. */
enum {
    OL_REG_SCRATCH = 0,   /* the service number at an `sc`; never allocated */
    OL_REG_STACK = 1,     /* starts at OL_HEAP_BASE and grows down */
    OL_REG_CONSTANTS = 2, /* holds OL_CONSTANTS_BASE; never written */
    OL_REG_SERVICE = 12,  /* the argument of an `sc`; never allocated */
    OL_REG_PORTS = 13,    /* holds OL_PORTS_BASE; never written */
    OL_REG_FUEL = 14,
};

/* What `sc` asks for. Every register and flag survives it, but for the fuel after a poll. */
typedef enum {
    OL_SC_DECLINE, /* stop, with the argument as the code */
    OL_SC_POLL,    /* fuel has fallen below zero */
    OL_SC_SERVICE, /* answer the request at the argument's address */
} OlSystemCall;

/* A function: entered by `bl` alone and left by `blr`. No other branch leaves it. */
typedef struct {
    const char *name;
    uint32_t start, end; /* in words */
} OlSymbol;

typedef struct {
    uint64_t serial; /* unique in the process, from ol_image_new */
    OL_VEC(uint32_t) code;
    OL_VEC(uint64_t) constants;
    OL_VEC(OlSymbol) symbols; /* a run calls the first */
} OlImage;

OlImage *ol_image_new(OlArena *arena);
/* Puts the image's constants in place, unless they are there already. */
void ol_image_load(const OlImage *image, OlMemory *memory);

#endif

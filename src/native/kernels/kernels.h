/* The host's code for streams, which translated code calls in place of their loops. */
#ifndef OL_NATIVE_KERNELS_KERNELS_H
#define OL_NATIVE_KERNELS_KERNELS_H

#include "native/plugin.h"

/* By OlStreamKind. */
extern OlKernel *const ol_native_kernels[];

#endif

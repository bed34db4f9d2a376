/* The exact VM as a host: runs a bytecode program, and offloads its hot functions. */
#ifndef OL_OFFLOAD_EMBEDDED_H
#define OL_OFFLOAD_EMBEDDED_H

#include "offload/runtime.h"

enum { OL_EMBEDDED_DEPTH = 100000 };
#define OL_EMBEDDED_BITS (UINT64_C(1) << 32)

/* Calls a function on its parameters' values, then the globals'. `print` writes to output.
 * If the program stops early, the error names the reason and the line. */
bool ol_embedded_run(OlRuntime *runtime, const OlModule *module, uint32_t function,
                     const OlValue *arguments, FILE *output, OlValue *result, OlError *error);

#endif

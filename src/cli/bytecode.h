/* A call of a function in a bytecode file, as a command line gives it. */
#ifndef OL_CLI_BYTECODE_H
#define OL_CLI_BYTECODE_H

#include "host/bytecode.h"

typedef struct {
    OlModule *module;
    uint32_t function;
    OlValue *values; /* the parameters', then the globals' */
    uint32_t count;
} OlBytecodeCall;

bool ol_is_bytecode_path(const char *path);

/* Reads the file and the literals, which end with NULL. If there are none, each value is the
 * assumed one, unless that is NULL. False after a complaint. Close it either way. */
bool ol_bytecode_call_open(OlBytecodeCall *call, const char *path, const char *name,
                           char *const *literals, const char *assumed);
void ol_bytecode_call_close(OlBytecodeCall *call);

#endif

#include "cli/bytecode.h"

#include "cli/commands.h"
#include "host/text.h"

#include <stdlib.h>
#include <string.h>

bool ol_is_bytecode_path(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcasecmp(suffix, ".olb") == 0;
}

static OlModule *load(const char *path)
{
    size_t length;
    char *text = ol_read_input(path, &length);
    if (!text)
        return NULL;
    OlError error;
    OlModule *module = ol_module_parse(text, length, &error);
    free(text);
    if (!module)
        ol_complain_of(path, &error);
    return module;
}

static int read_values(OlBytecodeCall *call, char *const *literals, const char *assumed)
{
    const OlFunction *function = call->module->functions.items[call->function];
    uint32_t wanted = function->parameter_count + call->module->globals.count, given = 0;
    while (literals[given])
        given++;
    if (given != wanted && (given || !assumed))
        return ol_complain("%s needs %u values for its parameters and the globals, not %u",
                           function->name, wanted, given);
    call->values = calloc(wanted + 1, sizeof *call->values);
    if (!call->values)
        return ol_complain("out of memory");
    for (; call->count < wanted; call->count++) {
        const char *literal = given ? literals[call->count] : assumed;
        OlError error;
        if (!ol_value_parse(literal, &call->values[call->count], &error))
            return ol_complain("'%s' is not a literal: %s", literal, error.message);
    }
    return 0;
}

bool ol_bytecode_call_open(OlBytecodeCall *call, const char *path, const char *name,
                           char *const *literals, const char *assumed)
{
    *call = (OlBytecodeCall){.module = load(path)};
    if (!call->module)
        return false;
    call->function = ol_module_find(call->module, name);
    if (call->function == OL_NONE) {
        ol_complain("%s defines no function %s", path, name);
        return false;
    }
    return read_values(call, literals, assumed) == 0;
}

void ol_bytecode_call_close(OlBytecodeCall *call)
{
    for (uint32_t i = 0; i < call->count; i++)
        ol_value_release(call->values[i]);
    free(call->values);
    if (call->module)
        ol_module_free(call->module);
}

/* Compiling and running whole images. */
#include "native/native.h"

#include "native/kernels/kernels.h"
#include "native/kernels/nests.h"
#include "native/stack.h"

#include <stdlib.h>

struct OlNativeCode {
    OlTranslation translation;
    OlHostLevel level;
    OlImage image; /* only its serial number and constants */
    uint64_t constants[];
};

OlNativeCode *ol_native_compile(const OlImage *image, OlError *error)
{
    uint32_t count = image->constants.count;
    OlNativeCode *code = malloc(sizeof *code + count * sizeof(uint64_t));
    if (!code) {
        ol_fail(error, OL_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    code->level = ol_host_level();
    code->image = (OlImage){.serial = image->serial, .constants = {code->constants, count, count}};
    for (uint32_t index = 0; index < count; index++)
        code->constants[index] = image->constants.items[index];
    if (ol_plugin_translate(&(OlTranslationRequest){.image = image}, &code->translation, error))
        return code;
    ol_native_free(code);
    return NULL;
}

void ol_native_free(OlNativeCode *code)
{
    if (code)
        ol_translation_free(&code->translation);
    free(code);
}

bool ol_native_print(FILE *out, const OlImage *image, OlError *error)
{
    OlTranslation nothing;
    return ol_plugin_translate(&(OlTranslationRequest){.image = image, .listing = out}, &nothing,
                               error);
}

OlStop ol_native_answer(OlNativeContext *context)
{
    OlStop stop = ol_sim_serve(context->run, context->number, context->argument, &context->fuel);
    context->size = context->run->memory->size;
    return stop;
}

OlStop ol_native_run(const OlNativeCode *code, OlRun *run)
{
#if defined(__x86_64__)
    OlMemory *memory = run->memory;
    ol_image_load(&code->image, memory);
    /* This lasts from run to run, above the stack. */
    OlReductions *reductions = (OlReductions *)(memory->host_stack + OL_HOST_STACK_BYTES) - 1;
    OlNativeContext context = {.fuel = run->fuel,
                               .stop = ol_native_stop,
                               .system_call = ol_native_system_call,
                               .bytes = memory->bytes,
                               .size = memory->size,
                               .stack_limit = memory->host_stack + OL_NATIVE_STACK_SLACK,
                               .run = run,
                               .kernels = ol_native_kernels,
                               .level = code->level,
                               .reductions = reductions};
    OlStop stop = ol_native_enter(&context, OL_HEAP_BASE, (OlImageEntry *)code->translation.entry,
                                  (uint8_t *)reductions);
    run->fuel = context.fuel;
    return stop;
#else
    /* The translator is not built here, so there is no code to be given. */
    (void)code, (void)run;
    return (OlStop){.kind = OL_STOP_ILLEGAL};
#endif
}

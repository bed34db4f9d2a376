/* The way into the translator. */
#include "native/plugin.h"

#include "support/plugin.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

bool ol_plugin_translate(const OlTranslationRequest *request, OlTranslation *translation,
                         OlError *error)
{
    *translation = (OlTranslation){0};
    const char *chosen = secure_getenv("OFFLANE_LLVM");
    OlTranslate *translate =
        ol_plugin_symbol(chosen && *chosen ? chosen : OL_PLUGIN_FILE, OL_PLUGIN_ENTRY);
    if (!translate)
        return ol_fail(error, OL_ERROR_SYSTEM,
                       "cannot load LLVM; on x86-64, install llvm-dev (14 or later) and run make, "
                       "or set OFFLANE_LLVM to the path of " OL_PLUGIN_FILE " (%s)",
                       dlerror());
    return translate(request, translation, error);
}

void ol_translation_free(OlTranslation *translation)
{
    if (translation->mapping)
        munmap(translation->mapping, translation->size);
    *translation = (OlTranslation){0};
}

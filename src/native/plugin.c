/* Finds and loads the translator. It is never unloaded, so only the first call pays. */
#include "native/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The directory of the program or shared object that holds this code. */
static bool find_own_directory(char directory[PATH_MAX])
{
    Dl_info info;
    struct link_map *map;
    if (!dladdr1((void *)find_own_directory, &info, (void **)&map, RTLD_DL_LINKMAP) ||
        !realpath(*map->l_name ? map->l_name : "/proc/self/exe", directory))
        return false;
    *strrchr(directory, '/') = '\0';
    return true;
}

static void *open_plugin(void)
{
    const int flags = RTLD_LAZY | RTLD_LOCAL;
    const char *chosen = secure_getenv("OFFLANE_LLVM");
    if (chosen && *chosen)
        return dlopen(chosen, flags);
    char directory[PATH_MAX];
    if (!find_own_directory(directory))
        return dlopen(OL_PLUGIN_FILE, flags);
    char beside[PATH_MAX + sizeof "/../" OL_PLUGIN_FILE], above[sizeof beside];
    snprintf(beside, sizeof beside, "%s/" OL_PLUGIN_FILE, directory);
    snprintf(above, sizeof above, "%s/../" OL_PLUGIN_FILE, directory);
    return dlopen(access(beside, F_OK) && !access(above, F_OK) ? above : beside, flags);
}

bool ol_plugin_translate(const OlTranslationRequest *request, OlTranslation *translation,
                         OlError *error)
{
    *translation = (OlTranslation){0};
    void *plugin = open_plugin();
    OlTranslate *translate = plugin ? (OlTranslate *)dlsym(plugin, OL_PLUGIN_ENTRY) : NULL;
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

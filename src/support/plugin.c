#include "support/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static void *open_plugin(const char *file)
{
    const int flags = RTLD_LAZY | RTLD_LOCAL;
    char directory[PATH_MAX];
    if (strchr(file, '/') || !find_own_directory(directory))
        return dlopen(file, flags);
    char beside[PATH_MAX + NAME_MAX + sizeof "/../"], above[sizeof beside];
    snprintf(beside, sizeof beside, "%s/%s", directory, file);
    snprintf(above, sizeof above, "%s/../%s", directory, file);
    return dlopen(access(beside, F_OK) && !access(above, F_OK) ? above : beside, flags);
}

void *ol_plugin_symbol(const char *file, const char *symbol)
{
    void *plugin = open_plugin(file);
    return plugin ? dlsym(plugin, symbol) : NULL;
}

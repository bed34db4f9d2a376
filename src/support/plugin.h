/* Plugins hold the libraries that are too slow, or too intrusive, to load into every program. */
#ifndef OL_SUPPORT_PLUGIN_H
#define OL_SUPPORT_PLUGIN_H

/* Looks for the file beside this code or one folder up, unless it is a path. It is never unloaded,
 * so only the first call pays. NULL if that fails, and dlerror says why. */
void *ol_plugin_symbol(const char *file, const char *symbol);

#endif

/* Maps the object file that LLVM makes of a module. */
#ifndef OL_NATIVE_LLVM_OBJECT_H
#define OL_NATIVE_LLVM_OBJECT_H

#include "native/plugin.h"

/* Fills in the mapping and the entry, which is the object's one global symbol. The mapping is the
 * caller's to release even if the arena is unwound. */
void ol_object_map(OlArena *arena, const char *object, OlTranslation *translation);

#endif

#include "backend_svp64/image.h"

#include <stdatomic.h>
#include <string.h>

OlImage *ol_image_new(OlArena *arena)
{
    static _Atomic uint64_t images_made;
    OlImage *image = OL_NEW(arena, OlImage, 1);
    image->serial = ++images_made;
    return image;
}

void ol_image_load(const OlImage *image, OlMemory *memory)
{
    if (memory->constants_of == image->serial || image->constants.count == 0)
        return;
    memcpy(memory->bytes + OL_CONSTANTS_BASE, image->constants.items,
           image->constants.count * sizeof(uint64_t));
    memory->constants_of = image->serial;
}

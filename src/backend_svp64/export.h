/* Images outside the process: as assembly text, and as ELF objects. docs/svp64.md has both forms.
 */
#ifndef OL_BACKEND_SVP64_EXPORT_H
#define OL_BACKEND_SVP64_EXPORT_H

#include "backend_svp64/image.h"

#include <stdio.h>

/* The most that is read from text or from an object. */
enum {
    OL_IMAGE_MAX_WORDS = 1 << 22,
    OL_IMAGE_MAX_CONSTANTS = (OL_PORTS_BASE - OL_CONSTANTS_BASE) / 8,
};

/* Writes text that assembles back to the same image. False only if memory ran out. */
bool ol_image_print(FILE *out, const OlImage *image);
/* Writes the instruction at that word, or a `.long` if there is none; gives its length in words. */
uint32_t ol_image_print_instruction(FILE *out, const OlImage *image, uint32_t at);

/* Writes a ppc64le relocatable object. The caller checks the stream for errors. */
void ol_image_write_elf(FILE *out, const OlImage *image);
/* Reads what ol_image_write_elf wrote; anything else unwinds the arena. */
OlImage *ol_image_read_elf(OlArena *arena, const void *bytes, size_t size);
bool ol_is_elf(const void *bytes, size_t size);

typedef OL_VEC(OlError) OlErrorVec;

/* Gives NULL if the text has errors, and adds them all to the list, in order of line. */
OlImage *ol_assemble(OlArena *arena, const char *text, size_t length, OlErrorVec *errors);

#endif

/* What `asm`, `disasm` and `sim` share: reading a program in any of its three forms. */
#ifndef OL_CLI_IMAGES_H
#define OL_CLI_IMAGES_H

#include "backend_svp64/image.h"

typedef enum { OL_FORM_OF_OBJECT, OL_FORM_OF_WORDS, OL_FORM_OF_ASSEMBLY } OlImageForm;

typedef struct {
    const char *path;
    OlImageForm form;
    OlImage *image;
    void *options; /* the command's own */
} OlImageFile;

/* Reads an ELF image, words in hex or assembly text, and calls use on it inside ol_arena_run.
 * Gives the exit status: use's own, or failure after a complaint of each error. */
int ol_with_image(const char *path, int (*use)(OlArena *, const OlImageFile *), void *options);

/* The value of a token of 1 to 8 hex digits, with or without 0x. */
bool ol_parse_word(const char *text, size_t length, uint32_t *word);

/* The one argument left after the options; or NULL, after a usage error. */
const char *ol_only_argument(int argc, char **argv, const char *what);

#endif

/* Commands for people to paste. */
#ifndef OL_SUPPORT_SHELL_H
#define OL_SUPPORT_SHELL_H

#include <stdio.h>

/* A space and the word, quoted if a POSIX shell needs that. */
void ol_write_shell_word(FILE *out, const char *word);

#endif

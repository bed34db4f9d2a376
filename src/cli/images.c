/* Reading a program for `asm`, `disasm` and `sim`. */
#include "cli/images.h"

#include "backend_svp64/export.h"
#include "cli/commands.h"
#include "support/scanner.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_DIGITS = 8 };

typedef struct {
    OlImageFile file;
    const char *text;
    size_t length;
    int (*use)(OlArena *, const OlImageFile *);
    int status;
} Job;

bool ol_parse_word(const char *text, size_t length, uint32_t *word)
{
    size_t start = length > 2 && text[0] == '0' && tolower(text[1]) == 'x' ? 2 : 0;
    char digits[WORD_DIGITS + 1] = "";
    if (length == 0 || length - start > WORD_DIGITS)
        return false;
    memcpy(digits, text + start, length - start);
    *word = strtoul(digits, NULL, 16);
    return strspn(digits, "0123456789abcdefABCDEF") == length - start;
}

/* No mnemonic looks like a whole word in hex, and a label has its colon. */
static bool starts_with_word(OlScanner scanner)
{
    ol_scan_next_line(&scanner);
    OlToken token = ol_scan_word(&scanner);
    uint32_t word;
    return token.length >= WORD_DIGITS && ol_parse_word(token.text, token.length, &word) &&
           ol_scan_peek(&scanner) != ':';
}

static OlImage *read_words(OlArena *arena, OlScanner *scanner)
{
    OlImage *image = ol_image_new(arena);
    while (ol_scan_next_line(scanner)) {
        OlToken token = ol_scan_word(scanner);
        uint32_t word;
        if (token.length < WORD_DIGITS || !ol_parse_word(token.text, token.length, &word))
            ol_scan_fail_at(scanner, token, "expected a word of 8 hex digits");
        OL_PUSH(arena, image->code, word);
        if (image->code.count > OL_IMAGE_MAX_WORDS)
            ol_scan_fail_at(scanner, token, "the code is longer than %d words", OL_IMAGE_MAX_WORDS);
    }
    OL_PUSH(arena, image->symbols, (OlSymbol){"main", 0, image->code.count});
    return image;
}

static void load_and_use(OlArena *arena, void *context)
{
    Job *job = context;
    OlImageFile *file = &job->file;
    OlScanner scanner = ol_scan_open(arena, job->text, job->length);
    OlErrorVec errors = {0};
    if (ol_is_elf(job->text, job->length)) {
        file->form = OL_FORM_OF_OBJECT;
        file->image = ol_image_read_elf(arena, job->text, job->length);
    } else if (memchr(job->text, '\0', job->length)) {
        ol_arena_fail(arena, OL_ERROR_INPUT, "this is neither an ELF image nor UTF-8 text");
    } else if (starts_with_word(scanner)) {
        file->form = OL_FORM_OF_WORDS;
        file->image = read_words(arena, &scanner);
    } else {
        file->form = OL_FORM_OF_ASSEMBLY;
        file->image = ol_assemble(arena, job->text, job->length, &errors);
    }
    OL_EACH(error, errors)
        ol_complain_of(file->path, error);
    if (file->image)
        job->status = job->use(arena, file);
}

int ol_with_image(const char *path, int (*use)(OlArena *, const OlImageFile *), void *options)
{
    Job job = {.file = {.path = path, .options = options}, .use = use, .status = OL_EXIT_FAILURE};
    char *text = ol_read_input(path, &job.length);
    if (!text)
        return OL_EXIT_FAILURE;
    job.text = text;
    OlArena arena = {0};
    OlError error;
    if (!ol_arena_run(&arena, load_and_use, &job, &error))
        ol_complain_of(path, &error);
    ol_arena_free(&arena);
    free(text);
    return job.status;
}

const char *ol_only_argument(int argc, char **argv, const char *what)
{
    if (optind == argc)
        ol_usage_error(argv[0], "%s needs %s", argv[0], what);
    else if (optind + 1 < argc)
        ol_usage_error(argv[0], "unexpected argument '%s'", argv[optind + 1]);
    return optind + 1 == argc ? argv[optind] : NULL;
}

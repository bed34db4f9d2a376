/* `offlane asm` and `offlane disasm`. */
#include "backend_svp64/export.h"
#include "backend_svp64/isa.h"
#include "cli/commands.h"
#include "cli/images.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char asm_help[] =
    "usage: offlane asm [--hex] [-o OUTPUT] FILE\n\n"
    "Assembles SVP64 in Libre-SOC's syntax to an image, which is a ppc64le ELF object.\n"
    "FILE may be - for standard input.\n\n"
    "  -o, --output OUTPUT  write there, not to standard output\n"
    "  --hex                write each instruction's words on a line, not an image\n\n"
    "example:\n"
    "  echo 'sv.adde *4,*8,*12' | offlane asm --hex -\n";

static const char disasm_help[] =
    "usage: offlane disasm [--list] FILE\n\n"
    "Prints an image, or words in hex as `offlane asm --hex` writes them, as assembly that\n"
    "assembles to the same again. FILE may be - for standard input.\n\n"
    "  --list  print a listing instead: each instruction with its address and words\n\n"
    "example:\n"
    "  echo '05402480 7c221914' | offlane disasm -\n";

typedef struct {
    bool hex;
    const char *output;
} AsmOptions;

/* Gives how many words the instruction has. */
static uint32_t print_words(FILE *out, const OlImage *image, uint32_t at)
{
    const uint32_t *words = image->code.items + at;
    OlSvInsn insn;
    bool prefixed = ol_sv_decode(words, image->code.count - at, &insn) && insn.prefixed;
    fprintf(out, "%08" PRIx32, words[0]);
    if (prefixed)
        fprintf(out, " %08" PRIx32, words[1]);
    return 1 + prefixed;
}

static int write_image(OlArena *, const OlImageFile *file)
{
    const AsmOptions *options = file->options;
    FILE *out = options->output ? fopen(options->output, "wb") : stdout;
    if (!out)
        return ol_complain("cannot write %s: %s", options->output, strerror(errno));
    if (!options->hex)
        ol_image_write_elf(out, file->image);
    for (uint32_t at = 0; options->hex && at < file->image->code.count; fputc('\n', out))
        at += print_words(out, file->image, at);
    if (out == stdout)
        return 0;
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        return ol_complain("cannot write %s: %s", options->output, strerror(errno));
    return 0;
}

int ol_command_asm(int argc, char **argv)
{
    static const struct option known[] = {{"hex", no_argument, NULL, 'x'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    AsmOptions options = {0};
    for (int option; (option = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;) {
        if (option == 'h')
            return fputs(asm_help, stdout) == EOF;
        if (option == 'x')
            options.hex = true;
        else if (option == 'o')
            options.output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        else
            return ol_option_error(argv, option);
    }
    const char *path = ol_only_argument(argc, argv, "a FILE");
    if (!path)
        return OL_EXIT_USAGE;
    if (!options.hex && !options.output && isatty(STDOUT_FILENO))
        return ol_usage_error(argv[0], "an image is binary: name a file with -o, or use --hex");
    return ol_with_image(path, write_image, &options);
}

static int print_image(OlArena *, const OlImageFile *file)
{
    bool listing = *(const bool *)file->options;
    const OlImage *image = file->image;
    if (!listing && file->form != OL_FORM_OF_WORDS)
        return ol_image_print(stdout, image) ? 0 : ol_complain("out of memory");
    for (uint32_t at = 0; at < image->code.count; putchar('\n')) {
        if (listing) {
            printf("%6" PRIx32 ": ", 4 * at);
            printf("%*s", print_words(stdout, image, at) == 1 ? 11 : 2, "");
        }
        at += ol_image_print_instruction(stdout, image, at);
    }
    return 0;
}

int ol_command_disasm(int argc, char **argv)
{
    static const struct option known[] = {
        {"list", no_argument, NULL, 'l'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool listing = false;
    for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (option == 'h')
            return fputs(disasm_help, stdout) == EOF;
        if (option != 'l')
            return ol_option_error(argv, option);
        listing = true;
    }
    const char *path = ol_only_argument(argc, argv, "a FILE");
    return path ? ol_with_image(path, print_image, &listing) : OL_EXIT_USAGE;
}

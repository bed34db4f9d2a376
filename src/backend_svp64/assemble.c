/* The assembler.
 *
 * It reads the text twice with the same code. The first pass only places labels; the second
 * resolves them and reports errors. An instruction takes its room before anything about it can
 * fail, so both passes agree on every address, and an error spoils only its own line. */
#include "backend_svp64/export.h"
#include "backend_svp64/mnemonics.h"
#include "support/names.h"

#include <ctype.h>
#include <errno.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    OlToken name;
    int64_t value; /* an offset into its section, or what `.set` gave */
    uint32_t line;
    bool in_code;
} Label;

typedef struct {
    OlArena *arena;
    OlScanner scanner;
    OlErrorVec *errors; /* NULL in the first pass */
    OL_VEC(Label) labels;
    OlNames label_indexes;
    OlImage *image;
    uint32_t here;  /* the word at which this line's instruction starts */
    uint32_t entry; /* the symbol that `.entry` opened, or OL_NONE */
    bool in_constants, in_function;
    OlError complaint;
    OlToken complaint_at;
} Assembler;

/* An operand as it was written. */
typedef struct {
    OlToken at;
    int64_t value;
    bool vector, in_code, in_parentheses;
    char file; /* 'r', 'f' or 'c' if it names a register by letter */
} Written;

#define SHOWN(token) (int)OL_MIN((token).length, 80), (token).text

/* Runs a stage, and notes the error that ends it. */
static void attempt(Assembler *as, void (*stage)(OlArena *, void *))
{
    OlError error;
    if (ol_arena_run(as->arena, stage, as, &error))
        return;
    if (error.status != OL_ERROR_INPUT)
        ol_arena_raise(as->arena, &error);
    if (as->errors)
        OL_PUSH(as->arena, *as->errors, error);
}

static void raise_complaint(OlArena *, void *context)
{
    Assembler *as = context;
    ol_scan_fail_at(&as->scanner, as->complaint_at, "%s", as->complaint.message);
}

/* Reports as->complaint and carries on with the line. */
static void complain(Assembler *as, OlToken at)
{
    as->complaint_at = at;
    attempt(as, raise_complaint);
}

static OlToken next_place(OlScanner *scanner)
{
    ol_scan_at_line_end(scanner);
    return (OlToken){scanner->at, 0};
}

static const Label *find_label(Assembler *as, OlToken name)
{
    uint32_t index = *ol_names_find(as->arena, &as->label_indexes, name);
    return index < as->labels.count ? &as->labels.items[index] : NULL;
}

static void define(Assembler *as, OlToken name, int64_t value, bool in_code)
{
    uint32_t *first = ol_names_find(as->arena, &as->label_indexes, name);
    if (name.length == 0 || isdigit((unsigned char)name.text[0]) || ol_token_is(name, ".")) {
        ol_fail(&as->complaint, OL_ERROR_INPUT, "expected a name, which cannot start with a digit");
        complain(as, name);
    } else if (*first == OL_NONE) {
        *first = OL_PUSH(as->arena, as->labels, (Label){name, value, as->scanner.line, in_code});
    } else if (as->labels.items[*first].name.text != name.text) {
        ol_fail(&as->complaint, OL_ERROR_INPUT, "'%.*s' is already defined on line %u", SHOWN(name),
                as->labels.items[*first].line);
        complain(as, name);
    }
}

static void define_here(Assembler *as, OlToken name)
{
    if (as->in_constants)
        define(as, name, 8 * (int64_t)as->image->constants.count, false);
    else
        define(as, name, 4 * (int64_t)as->image->code.count, true);
}

/* Any 64-bit pattern, with the prefixes that GNU as knows: 0x, 0b, and 0 for octal. */
static uint64_t number_in(OlScanner *scanner, OlToken word)
{
    char digits[80], *after;
    snprintf(digits, sizeof digits, "%.*s", SHOWN(word));
    bool binary = digits[0] == '0' && tolower(digits[1]) == 'b' && digits[2];
    errno = 0;
    uint64_t number = strtoull(digits + 2 * binary, &after, 2 * binary);
    if (word.length == 0 || *after)
        ol_scan_fail_at(scanner, word, "expected a number");
    if (errno || word.length >= sizeof digits)
        ol_scan_fail_at(scanner, word, "the number does not fit in 64 bits");
    return number;
}

/* Reads names such as r3, f3, cr3 and eq. */
static bool register_in(OlToken word, char *file, int64_t *number)
{
    static const char *const bits[] = {"lt", "gt", "eq", "so", "un"};
    for (size_t k = 0; k < OL_COUNT(bits); k++) {
        if (ol_token_is(word, bits[k])) {
            *file = 'c';
            *number = OL_MIN(k, 3);
            return true;
        }
    }
    size_t letters = word.length > 2 && memcmp(word.text, "cr", 2) == 0 ? 2 : 1;
    if (word.length <= letters || word.length > letters + 4 ||
        (letters == 1 && !strchr("rf", word.text[0])))
        return false;
    *number = 0;
    for (size_t k = letters; k < word.length; k++) {
        if (!isdigit((unsigned char)word.text[k]))
            return false;
        *number = *number * 10 + word.text[k] - '0';
    }
    *file = word.text[0];
    return true;
}

static int64_t scan_factor(Assembler *as, Written *written)
{
    ol_scan_accept(&as->scanner, "%");
    OlToken word = ol_scan_word(&as->scanner);
    if (word.length == 0)
        ol_scan_fail(&as->scanner, "an operand is missing");
    if (isdigit((unsigned char)word.text[0]))
        return OL_MIN(number_in(&as->scanner, word), INT64_MAX);
    const Label *label = find_label(as, word);
    int64_t number;
    if (label || ol_token_is(word, ".")) {
        written->in_code ^= !label || label->in_code; /* a difference of two is a plain number */
        return label ? label->value : 4 * (int64_t)as->here;
    }
    if (register_in(word, &written->file, &number))
        return number;
    ol_scan_fail_at(&as->scanner, word, "'%.*s' is not defined", SHOWN(word));
}

/* A sum of products, as in `4*cr1+eq` or `table+8`. */
static Written scan_operand(Assembler *as)
{
    OlScanner *scanner = &as->scanner;
    Written written = {.at = next_place(scanner)};
    written.vector = ol_scan_accept(scanner, "*");
    bool overflow = false;
    do {
        int64_t product = !ol_scan_accept(scanner, "+") && ol_scan_accept(scanner, "-") ? -1 : 1;
        do
            overflow |= ckd_mul(&product, product, scan_factor(as, &written));
        while (ol_scan_accept(scanner, "*"));
        overflow |= ckd_add(&written.value, written.value, product);
    } while (ol_scan_peek(scanner) == '+' || ol_scan_peek(scanner) == '-');
    if (overflow || written.value < -(INT32_MAX / 8) || written.value > INT32_MAX / 8)
        ol_scan_fail_at(scanner, written.at, "the value is too large for any operand");
    return written;
}

/* Reads at most limit operands, and says how many there were. */
static int scan_operands(Assembler *as, Written *list, int limit)
{
    OlScanner *scanner = &as->scanner;
    int count = 0;
    for (bool more = !ol_scan_at_line_end(scanner), base = false; more; count++) {
        if (count == limit)
            ol_scan_fail_at(scanner, next_place(scanner), "too many operands: expected %d", limit);
        list[count] = scan_operand(as);
        list[count].in_parentheses = base;
        if (base)
            ol_scan_expect(scanner, ")");
        base = !base && ol_scan_accept(scanner, "(");
        more = base || ol_scan_accept(scanner, ",");
    }
    if (!ol_scan_at_line_end(scanner))
        ol_scan_fail(scanner, "expected ',' or the end of the line");
    return count;
}

static int32_t evaluate(const Assembler *as, const OlSvInsn *insn, int index, OlSvTerm term,
                        const Written *written)
{
    int32_t value = term.scale * written->value + term.offset;
    OlSvKind kind = ol_sv_info(insn)->operands[index].kind;
    if (kind == OL_SV_KIND_TARGET && written->in_code)
        return value - 4 * (int32_t)as->here;
    /* Rotating left by the whole width, for a right shift of nothing, is not rotating. */
    if (term.scale < 0 && term.offset % 32 == 0 && written->value == 0)
        return 0;
    /* The upper half of a word may be written unsigned. */
    if (insn->op == OL_SV_ADDIS && kind == OL_SV_KIND_NUMBER && value == (uint16_t)value)
        return (int16_t)value;
    return value;
}

static bool is_written_rightly(const OlSvInsn *insn, int index, const Written *written,
                               OlError *error)
{
    static const char files[OL_SV_KIND_TARGET + 1] = "rfcc";
    static const char *const kinds[] = {
        "a general register", "a float register", "a CR field",          "a CR bit",
        "a number",           "a number",         "a label or an offset"};
    const OlSvOperand *operand = &ol_sv_info(insn)->operands[index];
    bool is_base = index > 0 && operand[-1].kind == OL_SV_KIND_OFFSET;
    if (is_base != written->in_parentheses)
        return ol_fail(error, OL_ERROR_INPUT,
                       is_base ? "an address is written d(%s)" : "%s takes no parentheses",
                       operand->name);
    if ((written->file && written->file != files[operand->kind]) ||
        (written->in_code && operand->role))
        return ol_fail(error, OL_ERROR_INPUT, "%s must be %s", operand->name, kinds[operand->kind]);
    return ol_sv_operand_fits(insn, index, error);
}

/* Fills in the instruction's operands, and complains once of each written one that is wrong. */
static bool bind_operands(Assembler *as, const OlSvSpelling *spelling, const Written *list,
                          OlSvInsn *insn)
{
    unsigned wrong = 0;
    for (int index = 0; index < ol_sv_info(insn)->operand_count; index++) {
        OlSvTerm term = spelling->terms[index];
        const Written *written = &list[term.from];
        if (term.scale == 0) {
            insn->operands[index] = term.offset;
            continue;
        }
        insn->operands[index] = evaluate(as, insn, index, term, written);
        insn->vectors |= written->vector << index;
        if (!(wrong >> term.from & 1) &&
            !is_written_rightly(insn, index, written, &as->complaint)) {
            complain(as, written->at);
            wrong |= 1U << term.from;
        }
    }
    return !wrong;
}

static void reserve_words(Assembler *as, OlToken at, int count)
{
    if (as->in_constants)
        ol_scan_fail_at(&as->scanner, at, "code belongs in the .text section");
    if (as->image->code.count + count > OL_IMAGE_MAX_WORDS)
        ol_arena_fail(as->arena, OL_ERROR_LIMIT, "the code is longer than %d words",
                      OL_IMAGE_MAX_WORDS);
    as->here = as->image->code.count;
    while (count--)
        OL_PUSH(as->arena, as->image->code, 0);
}

static void emit(Assembler *as, OlToken word, const OlSvSpelling *spelling, const Written *list,
                 OlSvInsn *insn)
{
    bool mnemonic_fits = ol_sv_mnemonic_fits(insn, &as->complaint);
    if (!mnemonic_fits)
        complain(as, word);
    if (bind_operands(as, spelling, list, insn) && mnemonic_fits &&
        !ol_sv_encode(insn, as->image->code.items + as->here, &as->complaint))
        complain(as, word);
}

/* The table has a row for each special register, so mtspr and mfspr choose among rows. */
static void assemble_special_move(Assembler *as, OlToken word, bool reads)
{
    Written list[2] = {0};
    if (scan_operands(as, list, 2) < 2)
        ol_scan_fail(&as->scanner, "an operand is missing: expected 2");
    int64_t number = list[reads].value;
    if ((number != 1 && number != 8 && number != 9) || list[reads].vector || list[reads].file)
        ol_scan_fail_at(&as->scanner, list[reads].at,
                        "the special registers are 1 (XER), 8 (LR) and 9 (CTR)");
    static const OlSvOp rows[][2] = {
        {OL_SV_MTXER, OL_SV_MFXER}, {OL_SV_MTLR, OL_SV_MFLR}, {OL_SV_MTCTR, OL_SV_MFCTR}};
    OlSvInsn insn = {.op = rows[number == 1 ? 0 : number - 7][reads]};
    emit(as, word, &(OlSvSpelling){.terms = {{.from = !reads, .scale = 1}}}, list, &insn);
}

static void assemble_instruction(Assembler *as, OlToken word)
{
    reserve_words(as, word, ol_sv_is_prefixed(word) ? 2 : 1);
    if (!as->errors)
        return;
    if (ol_token_is(word, "mtspr") || ol_token_is(word, "mfspr")) {
        assemble_special_move(as, word, word.text[1] == 'f');
        return;
    }
    OlSvInsn insn;
    OlSvSpelling spelling = ol_sv_scan_mnemonic(&as->scanner, word, &insn);
    /* Written after a CR0 that stands in for a field left out. */
    Written list[1 + OL_SV_MAX_OPERANDS] = {{.at = word}};
    int missing = spelling.count - scan_operands(as, list + 1, spelling.count);
    if (missing > spelling.optional_field)
        ol_scan_fail(&as->scanner, "an operand is missing: %s takes %d", spelling.name,
                     spelling.count);
    emit(as, word, &spelling, list + 1 - missing, &insn);
}

static void close_function(Assembler *as, OlToken at)
{
    OlImage *image = as->image;
    if (!as->in_function)
        return;
    as->in_function = false;
    OlSymbol *last = &image->symbols.items[image->symbols.count - 1];
    last->end = image->code.count;
    if (last->start == last->end) {
        ol_fail(&as->complaint, OL_ERROR_INPUT, "the function that ends here has no instructions");
        complain(as, at);
    }
}

static void open_function(Assembler *as, OlToken word)
{
    OlScanner *scanner = &as->scanner;
    const char *name;
    reserve_words(as, word, 0);
    close_function(as, word);
    if (ol_scan_peek(scanner) == '"') {
        name = ol_scan_quoted(scanner);
    } else {
        OlToken label = ol_scan_word(scanner);
        define_here(as, label);
        name = ol_arena_string(as->arena, label.text, label.length);
    }
    as->in_function = true;
    uint32_t index = OL_PUSH(as->arena, as->image->symbols, (OlSymbol){name, as->here, as->here});
    if (!ol_token_is(word, ".entry"))
        return;
    if (as->entry != OL_NONE)
        ol_scan_fail_at(scanner, word, "there is already an .entry");
    as->entry = index;
}

static uint64_t scan_datum(OlScanner *scanner, int bits)
{
    OlToken at = next_place(scanner);
    bool negative = ol_scan_accept(scanner, "-");
    uint64_t number = number_in(scanner, ol_scan_word(scanner));
    if (number > (negative ? UINT64_C(1) << (bits - 1) : UINT64_MAX >> (64 - bits)))
        ol_scan_fail_at(scanner, at, "the number does not fit in %d bits", bits);
    return negative ? -number : number;
}

static void assemble_words(Assembler *as, OlToken word)
{
    do {
        reserve_words(as, word, 1);
        as->image->code.items[as->here] = scan_datum(&as->scanner, 32);
    } while (ol_scan_accept(&as->scanner, ","));
}

static void assemble_constants(Assembler *as, OlToken word)
{
    if (!as->in_constants)
        ol_scan_fail_at(&as->scanner, word, "constants belong after '.section .rodata'");
    do {
        if (as->image->constants.count == OL_IMAGE_MAX_CONSTANTS)
            ol_arena_fail(as->arena, OL_ERROR_LIMIT, "there are more than %d constants",
                          OL_IMAGE_MAX_CONSTANTS);
        OL_PUSH(as->arena, as->image->constants, scan_datum(&as->scanner, 64));
    } while (ol_scan_accept(&as->scanner, ","));
}

static void assemble_directive(Assembler *as, OlToken word)
{
    OlScanner *scanner = &as->scanner;
    bool is_section = ol_token_is(word, ".section");
    if (is_section)
        word = ol_scan_word(scanner);
    if (ol_token_is(word, ".text") || ol_token_is(word, ".rodata")) {
        as->in_constants = word.text[1] == 'r';
    } else if (is_section) {
        ol_scan_fail_at(scanner, word, "the sections are .text and .rodata");
    } else if (ol_token_is(word, ".function") || ol_token_is(word, ".entry")) {
        open_function(as, word);
    } else if (ol_token_is(word, ".end")) {
        close_function(as, word);
    } else if (ol_token_is(word, ".long")) {
        assemble_words(as, word);
    } else if (ol_token_is(word, ".quad")) {
        assemble_constants(as, word);
    } else if (ol_token_is(word, ".set") || ol_token_is(word, ".equ")) {
        OlToken name = ol_scan_word(scanner);
        ol_scan_expect(scanner, ",");
        define(as, name, ol_scan_integer(scanner, INT32_MIN, INT32_MAX), false);
    } else {
        ol_scan_fail_at(scanner, word, "unknown directive '%.*s'", SHOWN(word));
    }
    ol_scan_expect_line_end(scanner);
}

static void assemble_line(OlArena *, void *context)
{
    Assembler *as = context;
    OlScanner *scanner = &as->scanner;
    while (!ol_scan_at_line_end(scanner)) {
        OlToken word = ol_scan_word(scanner);
        if (word.length == 0)
            ol_scan_fail(scanner, "expected an instruction, a label or a directive");
        if (ol_scan_accept(scanner, ":")) {
            define_here(as, word);
            continue;
        }
        (word.text[0] == '.' ? assemble_directive : assemble_instruction)(as, word);
        return;
    }
}

static void run_pass(Assembler *as, const char *text, size_t length)
{
    as->scanner = ol_scan_open(as->arena, text, length);
    as->image = ol_image_new(as->arena);
    as->in_constants = false;
    as->entry = OL_NONE;
    while (ol_scan_next_line(&as->scanner)) {
        attempt(as, assemble_line);
        ol_scan_skip_line(&as->scanner);
    }
    close_function(as, next_place(&as->scanner));
}

OlImage *ol_assemble(OlArena *arena, const char *text, size_t length, OlErrorVec *errors)
{
    Assembler as = {.arena = arena};
    uint32_t errors_before = errors->count;
    run_pass(&as, text, length);
    as.errors = errors;
    run_pass(&as, text, length);
    if (errors->count > errors_before)
        return NULL;
    OlImage *image = as.image;
    if (image->symbols.count == 0 && image->code.count)
        OL_PUSH(arena, image->symbols, (OlSymbol){"main", 0, image->code.count});
    if (as.entry != OL_NONE) {
        OlSymbol entry = image->symbols.items[as.entry];
        memmove(image->symbols.items + 1, image->symbols.items, as.entry * sizeof entry);
        image->symbols.items[0] = entry;
    }
    return image;
}

/* Mnemonics, extended ones included, and the `/mode` specifiers that follow them. */
#include "backend_svp64/mnemonics.h"

#include "support/vec.h"

#include <ctype.h>
#include <string.h>

/* clang-format off */
#define ARG(k) {k, 1, 0}
#define FIXED(value) {0, 0, value}
#define LESS(value, k) {k, -1, value}
#define BIT(bit) {0, 4, bit}
#define CONDITION(name, options, bit)                                            \
    {"b" name,       OL_SV_BC,    2, true, {FIXED(options), BIT(bit), ARG(1)}},  \
    {"b" name "lr",  OL_SV_BCLR,  1, true, {FIXED(options), BIT(bit)}},          \
    {"b" name "ctr", OL_SV_BCCTR, 1, true, {FIXED(options), BIT(bit)}}
#define COMPARISON(name, op, whole) {name, op, 3, true, {ARG(0), FIXED(whole), ARG(1), ARG(2)}}

static const OlSvSpelling extended[] = {
    {"nop",    OL_SV_ORI,      0, false, {FIXED(0)}},
    {"li",     OL_SV_ADDI,     2, false, {ARG(0), FIXED(0), ARG(1)}},
    {"lis",    OL_SV_ADDIS,    2, false, {ARG(0), FIXED(0), ARG(1)}},
    {"mr",     OL_SV_OR,       2, false, {ARG(0), ARG(1), ARG(1)}},
    {"not",    OL_SV_NOR,      2, false, {ARG(0), ARG(1), ARG(1)}},
    {"sub",    OL_SV_SUBF,     3, false, {ARG(0), ARG(2), ARG(1)}},
    {"subc",   OL_SV_SUBFC,    3, false, {ARG(0), ARG(2), ARG(1)}},
    {"subi",   OL_SV_ADDI,     3, false, {ARG(0), ARG(1), LESS(0, 2)}},
    {"subis",  OL_SV_ADDIS,    3, false, {ARG(0), ARG(1), LESS(0, 2)}},
    {"subic",  OL_SV_ADDIC,    3, false, {ARG(0), ARG(1), LESS(0, 2)}},
    {"subic.", OL_SV_ADDIC_RC, 3, false, {ARG(0), ARG(1), LESS(0, 2)}},
    {"sldi",   OL_SV_RLDICR,   3, false, {ARG(0), ARG(1), ARG(2), LESS(63, 2)}},
    {"srdi",   OL_SV_RLDICL,   3, false, {ARG(0), ARG(1), LESS(64, 2), ARG(2)}},
    {"clrldi", OL_SV_RLDICL,   3, false, {ARG(0), ARG(1), FIXED(0), ARG(2)}},
    {"clrrdi", OL_SV_RLDICR,   3, false, {ARG(0), ARG(1), FIXED(0), LESS(63, 2)}},
    {"rotldi", OL_SV_RLDICL,   3, false, {ARG(0), ARG(1), ARG(2), FIXED(0)}},
    {"rotrdi", OL_SV_RLDICL,   3, false, {ARG(0), ARG(1), LESS(64, 2), FIXED(0)}},
    {"rotld",  OL_SV_RLDCL,    3, false, {ARG(0), ARG(1), ARG(2), FIXED(0)}},
    {"slwi",   OL_SV_RLWINM,   3, false, {ARG(0), ARG(1), ARG(2), FIXED(0), LESS(31, 2)}},
    {"srwi",   OL_SV_RLWINM,   3, false, {ARG(0), ARG(1), LESS(32, 2), ARG(2), FIXED(31)}},
    {"clrlwi", OL_SV_RLWINM,   3, false, {ARG(0), ARG(1), FIXED(0), ARG(2), FIXED(31)}},
    {"isellt", OL_SV_ISEL,     3, false, {ARG(0), ARG(1), ARG(2), FIXED(0)}},
    {"iselgt", OL_SV_ISEL,     3, false, {ARG(0), ARG(1), ARG(2), FIXED(1)}},
    {"iseleq", OL_SV_ISEL,     3, false, {ARG(0), ARG(1), ARG(2), FIXED(2)}},
    {"crset",  OL_SV_CREQV,    1, false, {ARG(0), ARG(0), ARG(0)}},
    {"crclr",  OL_SV_CRXOR,    1, false, {ARG(0), ARG(0), ARG(0)}},
    {"crmove", OL_SV_CROR,     2, false, {ARG(0), ARG(1), ARG(1)}},
    {"crnot",  OL_SV_CRNOR,    2, false, {ARG(0), ARG(1), ARG(1)}},
    {"mtcr",   OL_SV_MTCRF,    1, false, {FIXED(255), ARG(0)}},
    {"mtfprd", OL_SV_MTVSRD,   2, false, {ARG(0), ARG(1)}},
    {"mffprd", OL_SV_MFVSRD,   2, false, {ARG(0), ARG(1)}},
    {"blr",    OL_SV_BCLR,     0, false, {FIXED(OL_BO_ALWAYS)}},
    {"bctr",   OL_SV_BCCTR,    0, false, {FIXED(OL_BO_ALWAYS)}},
    {"bt",     OL_SV_BC,       2, false, {FIXED(OL_BO_TRUE), ARG(0), ARG(1)}},
    {"bf",     OL_SV_BC,       2, false, {FIXED(OL_BO_FALSE), ARG(0), ARG(1)}},
    {"bdnz",   OL_SV_BC,       1, false, {FIXED(OL_BO_COUNT_DOWN), FIXED(0), ARG(0)}},
    {"bdz",    OL_SV_BC,       1, false, {FIXED(OL_BO_COUNT_DOWN | OL_BO_WANTS_ZERO), FIXED(0), ARG(0)}},
    CONDITION("lt", OL_BO_TRUE, 0), CONDITION("ge", OL_BO_FALSE, 0), CONDITION("nl", OL_BO_FALSE, 0),
    CONDITION("gt", OL_BO_TRUE, 1), CONDITION("le", OL_BO_FALSE, 1), CONDITION("ng", OL_BO_FALSE, 1),
    CONDITION("eq", OL_BO_TRUE, 2), CONDITION("ne", OL_BO_FALSE, 2),
    CONDITION("so", OL_BO_TRUE, 3), CONDITION("ns", OL_BO_FALSE, 3),
    CONDITION("un", OL_BO_TRUE, 3), CONDITION("nu", OL_BO_FALSE, 3),
    COMPARISON("cmpd",   OL_SV_CMP,   1), COMPARISON("cmpw",   OL_SV_CMP,   0),
    COMPARISON("cmpld",  OL_SV_CMPL,  1), COMPARISON("cmplw",  OL_SV_CMPL,  0),
    COMPARISON("cmpdi",  OL_SV_CMPI,  1), COMPARISON("cmpwi",  OL_SV_CMPI,  0),
    COMPARISON("cmpldi", OL_SV_CMPLI, 1), COMPARISON("cmplwi", OL_SV_CMPLI, 0),
};

static const OlSvTerm unchanged[] = {ARG(0), ARG(1), ARG(2), ARG(3), ARG(4), ARG(5)};
/* clang-format on */

static bool is_named(OlToken word, const char *name)
{
    return word.length && word.text[0] == name[0] && ol_token_is(word, name);
}

static bool find_spelling(OlToken word, OlSvSpelling *found)
{
    for (OlSvOp op = 0; op < OL_SV_OP_COUNT; op++) {
        if (is_named(word, ol_sv_table[op].name)) {
            *found =
                (OlSvSpelling){ol_sv_table[op].name, op, .count = ol_sv_table[op].operand_count};
            memcpy(found->terms, unchanged, sizeof unchanged);
            return true;
        }
    }
    for (size_t k = 0; k < OL_COUNT(extended); k++) {
        if (is_named(word, extended[k].name)) {
            *found = extended[k];
            return true;
        }
    }
    return false;
}

static bool strip_suffix(OlToken *word, char suffix)
{
    bool present = word->length && word->text[word->length - 1] == suffix;
    word->length -= present;
    return present;
}

/* Those up to FF take a value. */
// clang-format off
#define SPECIFIERS(X)                                                                \
    X(M, "m") X(SM, "sm") X(DM, "dm") X(W, "w") X(SW, "sw") X(DW, "dw") X(FF, "ff")  \
    X(ZZ, "zz") X(SZ, "sz") X(DZ, "dz") X(MR, "mr") X(MRR, "mrr") X(VLI, "vli")      \
    X(ELS, "els") X(ALL, "all")
// clang-format on
#define NAME(name, text) name,
#define TEXT(name, text) text,
typedef enum { SPECIFIERS(NAME) SPECIFIER_COUNT } Specifier;
static const char *const specifier_names[] = {SPECIFIERS(TEXT)};

/* Pairs in which the first covers the second. */
static const Specifier overlaps[][2] = {{M, SM},  {M, DM},  {W, SW},  {W, DW},
                                        {ZZ, SZ}, {ZZ, DZ}, {MRR, MR}};

static Specifier scan_specifier(OlScanner *scanner, unsigned *seen)
{
    OlToken word = ol_scan_word(scanner);
    Specifier found = 0;
    while (found < SPECIFIER_COUNT && !ol_token_is(word, specifier_names[found]))
        found++;
    if (ol_token_is(word, "ew"))
        ol_scan_fail_at(
            scanner, word,
            "/ew= is the old spelling: use /dw= for the destination, or /w= for both widths");
    if (found == SPECIFIER_COUNT)
        ol_scan_fail_at(scanner, word, "unknown or unsupported mode '/%.*s'", (int)word.length,
                        word.text);
    if (*seen >> found & 1)
        ol_scan_fail_at(scanner, word, "/%s is given twice", specifier_names[found]);
    *seen |= 1U << found;
    for (size_t k = 0; k < OL_COUNT(overlaps); k++) {
        Specifier whole = overlaps[k][0], part = overlaps[k][1];
        const char *equals = whole <= FF ? "=" : "";
        if (*seen >> whole & *seen >> part & 1)
            ol_scan_fail_at(scanner, word,
                            "/%s%s already includes /%s%s, so they cannot be combined",
                            specifier_names[whole], equals, specifier_names[part], equals);
    }
    return found;
}

static OlToken scan_value(OlScanner *scanner)
{
    ol_scan_expect(scanner, "=");
    const char *start = scanner->at;
    while (scanner->at < scanner->end && *scanner->at != '/' &&
           !isspace((unsigned char)*scanner->at))
        scanner->at++;
    return (OlToken){start, scanner->at - start};
}

/* Gives OL_SV_MASK_ALWAYS for what is no mask. */
static OlSvMask find_mask(OlToken value)
{
    static const char *const synonyms[OL_SV_MASK_NS + 1] = {[OL_SV_MASK_GE] = "nl",
                                                            [OL_SV_MASK_LE] = "ng",
                                                            [OL_SV_MASK_SO] = "un",
                                                            [OL_SV_MASK_NS] = "nu"};
    OlSvMask mask = OL_SV_MASK_NS;
    while (mask && !ol_token_is(value, ol_sv_mask_names[mask]) &&
           !(synonyms[mask] && ol_token_is(value, synonyms[mask])))
        mask--;
    return mask;
}

static void scan_mask(OlScanner *scanner, Specifier which, OlSvInsn *insn)
{
    OlToken value = scan_value(scanner);
    OlSvMask mask = find_mask(value);
    if (which != M && !ol_sv_info(insn)->twin)
        ol_scan_fail_at(scanner, value, "%s is single-predicated: it has only one mask, so use /m=",
                        ol_sv_info(insn)->name);
    if (!mask)
        ol_scan_fail_at(scanner, value,
                        "integer masks are only r3, r10, r30, their complements (~r3) and 1<<r3; "
                        "CR masks are lt, ge, gt, le, eq, ne, so and ns");
    if (which != SM)
        insn->mode.mask = mask;
    if (which != DM)
        insn->mode.source_mask = mask;
}

static void scan_width(OlScanner *scanner, Specifier which, OlSvMode *mode)
{
    static const char *const names[] = {"64", "32", "16", "8"};
    OlToken value = scan_value(scanner);
    size_t width = 0;
    while (width < OL_COUNT(names) && !ol_token_is(value, names[width]))
        width++;
    if (width == OL_COUNT(names))
        ol_scan_fail_at(scanner, value, "element widths are 8, 16, 32 or the default 64");
    if (which != SW)
        mode->dest_width = width;
    if (which != DW)
        mode->source_width = width;
}

static void scan_condition(OlScanner *scanner, OlSvMode *mode)
{
    OlToken value = scan_value(scanner);
    bool inverted = ol_token_is(value, "~RC1");
    mode->rc1 = inverted || ol_token_is(value, "RC1");
    mode->fail_first = inverted ? OL_SV_MASK_NE : mode->rc1 ? OL_SV_MASK_EQ : find_mask(value);
    if (!mode->fail_first)
        ol_scan_fail_at(scanner, value,
                        "fail-first tests a CR bit: lt, ge, gt, le, eq, ne, so, ns, RC1 or ~RC1");
}

static void scan_modes(OlScanner *scanner, OlSvInsn *insn)
{
    OlSvMode *mode = &insn->mode;
    unsigned seen = 0;
    while (ol_scan_accept(scanner, "/")) {
        Specifier which = scan_specifier(scanner, &seen);
        if (which <= DM)
            scan_mask(scanner, which, insn);
        else if (which <= DW)
            scan_width(scanner, which, mode);
        else if (which == FF)
            scan_condition(scanner, mode);
        mode->sz |= which == SZ || which == ZZ;
        mode->dz |= which == DZ || which == ZZ;
        mode->reduce |= which == MR || which == MRR;
        mode->reverse |= which == MRR;
        mode->vli |= which == VLI;
        mode->els |= which == ELS;
        mode->all |= which == ALL;
    }
}

OlSvSpelling ol_sv_scan_mnemonic(OlScanner *scanner, OlToken word, OlSvInsn *insn)
{
    *insn = (OlSvInsn){.prefixed = ol_sv_is_prefixed(word)};
    OlToken name = insn->prefixed ? (OlToken){word.text + 3, word.length - 3} : word;
    OlSvSpelling spelling;
    bool found = find_spelling(name, &spelling);
    if (!found) {
        insn->rc = strip_suffix(&name, '.');
        found = find_spelling(name, &spelling);
    }
    if (!found) {
        insn->oe = strip_suffix(&name, 'o');
        found = find_spelling(name, &spelling);
    }
    if (!found)
        ol_scan_fail_at(scanner, word, "unknown instruction '%.*s'", (int)word.length, word.text);
    insn->op = spelling.op;
    scan_modes(scanner, insn);
    return spelling;
}

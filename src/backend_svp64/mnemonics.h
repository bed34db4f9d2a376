/* Reading the part of an instruction before its operands: `sv.`, the name and the modes. */
#ifndef OL_BACKEND_SVP64_MNEMONICS_H
#define OL_BACKEND_SVP64_MNEMONICS_H

#include "backend_svp64/isa.h"
#include "support/scanner.h"

/* A real operand in terms of a written one: scale * written[from] + offset. */
typedef struct {
    int8_t from, scale;
    int16_t offset;
} OlSvTerm;

/* How a mnemonic's written operands give its instruction's. */
typedef struct {
    const char *name;
    OlSvOp op;
    int count;
    bool optional_field; /* the first operand is a CR field, and CR0 if left out */
    OlSvTerm terms[OL_SV_MAX_OPERANDS];
} OlSvSpelling;

static inline bool ol_sv_is_prefixed(OlToken word)
{
    return word.length > 3 && ol_token_is((OlToken){word.text, 3}, "sv.");
}

/* Takes the mnemonic's word and reads the modes after it; fills in all of insn but its operands. */
OlSvSpelling ol_sv_scan_mnemonic(OlScanner *scanner, OlToken word, OlSvInsn *insn);

#endif

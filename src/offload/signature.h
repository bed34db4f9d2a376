/* What a new version assumes of its arguments. */
#ifndef OL_OFFLOAD_SIGNATURE_H
#define OL_OFFLOAD_SIGNATURE_H

#include "region/lower.h"

/* Fills in a signature, whose first two members are set, for arguments of these kinds, as wide as
 * these or as observed in their registers. If an earlier signature has the same kinds, the new one
 * accepts all the integers outside lists that it does. */
void ol_signature_of(OlArena *arena, OlSignature *signature, const OlValue *arguments,
                     uint32_t parameter_count, const OlObserved *observed,
                     const OlSignature *earlier);
/* It does not look inside lists. */
bool ol_signature_has_kinds(const OlSignature *signature, const OlValue *arguments);

#endif

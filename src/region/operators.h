/* What each bytecode operation means for each kind of operand, as cells.
 * The kind of the result comes from here too, so the kind pass has no rules of its own. */
#ifndef OL_REGION_OPERATORS_H
#define OL_REGION_OPERATORS_H

#include "host/vm.h"
#include "region/datum.h"

/* An operation that computes a result from its operands alone. */
OlDatum ol_lower_operator(OlEmitter *emitter, OlOp op, const OlDatum *operands, uint32_t count);

/* Rules for ol_datum_dispatch: on two operands of which one is a tuple, and for EXPECT, whose op is
 * the length. */
OlDatum ol_lower_tuple_operator(OlEmitter *emitter, unsigned op, const OlDatum *operands);
OlDatum ol_lower_expect(OlEmitter *emitter, unsigned length, const OlDatum *operands);

/* A new list of a kind. The subjects are the registers that hold the items. */
OlDatum ol_lower_list(OlEmitter *emitter, const OlKind *kind, const OlDatum *items,
                      const uint32_t *subjects, uint32_t count);
/* The rule for an operation on a list. One with no result gives the list, and takes the register
 * of the item to store as its site's subject. */
OlDatum ol_lower_list_operator(OlEmitter *emitter, unsigned op, const OlDatum *operands);

/* Powers of integers, as products. */
uint32_t ol_lower_power(OlEmitter *emitter, uint32_t base, uint32_t exponent);
/* The rule for POWMOD, whose op is the register that holds the modulus. */
OlDatum ol_lower_modular_power(OlEmitter *emitter, unsigned modulus_register,
                               const OlDatum *operands);

static inline bool ol_datum_is(OlDatum datum, OlTag tag)
{
    return datum.kind->tags == 1u << tag;
}

static inline bool ol_datum_is_integer(OlDatum datum)
{
    return ol_datum_is(datum, OL_TAG_INT) || ol_datum_is(datum, OL_TAG_BOOL);
}

#endif

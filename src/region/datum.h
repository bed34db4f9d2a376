/* A bytecode value during lowering: a kind, and a region value for each of the kind's leaves. */
#ifndef OL_REGION_DATUM_H
#define OL_REGION_DATUM_H

#include "region/emit.h"
#include "region/kind.h"

/* A datum with no kind is what an operation gives after it has declined for certain. */
typedef struct {
    const OlKind *kind;
    const uint32_t *leaves;
} OlDatum;

OlDatum ol_datum_scalar(OlEmitter *emitter, OlTag tag, uint32_t leaf);
OlDatum ol_datum_bool(OlEmitter *emitter, bool truth);
OlDatum ol_datum_constant(OlEmitter *emitter, OlValue value);
OlDatum ol_datum_tuple(OlEmitter *emitter, const OlDatum *items, uint32_t count);
/* New parameters of a block. */
OlDatum ol_datum_parameters(OlEmitter *emitter, uint32_t block, const OlKind *kind);
OlDatum ol_datum_decline(OlEmitter *emitter, OlReason reason);

OlDatum *ol_datum_items(OlEmitter *emitter, OlDatum tuple);
/* The same value as a member of another kind, which holds every alternative that it may be now. */
OlDatum ol_datum_as(OlEmitter *emitter, OlDatum datum, const OlKind *kind);
/* Declines unless the datum is a value that operations may read. */
OlDatum ol_datum_readable(OlEmitter *emitter, OlDatum datum);
OlDatum ol_datum_select(OlEmitter *emitter, uint32_t condition, OlDatum a, OlDatum b);

/* Adds the leaves of a value that may be in a cycle, with a NARROW on each integer that differs
 * from unchanged's. The subject is the register whose observed width guides them. */
void ol_datum_carry(OlEmitter *emitter, OlDatum datum, const uint32_t *unchanged, uint32_t subject,
                    OlIndexVec *leaves);

/* Open blocks that are to meet, each bringing the same number of datums. */
typedef struct {
    uint32_t block;
    const OlDatum *datums;
} OlEdge;
typedef OL_VEC(OlEdge) OlJoin;

/* Leaves the present block, if there is one, for the join. */
void ol_join_add(OlEmitter *emitter, OlJoin *join, const OlDatum *datums, uint32_t count);
/* Goes on where the blocks meet and gives their datums there, or NULL if there were none. */
OlDatum *ol_join_finish(OlEmitter *emitter, const OlJoin *join, uint32_t count);
OlDatum ol_join_result(OlEmitter *emitter, const OlJoin *join);

/* Calls a rule once for each combination of the operands' alternatives, behind tests of their tags,
 * and joins the results. So a rule sees only one alternative in each of the first split operands.
 */
typedef OlDatum (*OlRule)(OlEmitter *emitter, unsigned op, const OlDatum *operands);
OlDatum ol_datum_dispatch(OlEmitter *emitter, OlRule rule, unsigned op, const OlDatum *operands,
                          uint32_t split, uint32_t count);

#endif

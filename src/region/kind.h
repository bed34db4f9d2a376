/* Kinds: what a register may hold, and how such a value is flattened into scalars. */
#ifndef OL_REGION_KIND_H
#define OL_REGION_KIND_H

#include "host/value.h"
#include "region/range.h"

enum { OL_MAX_LEAVES = 4096 };

typedef enum {
    OL_TAG_UNBOUND,
    OL_TAG_FOREIGN,
    OL_TAG_CONFLICT, /* a tuple, where tuples of different lengths have met */
    OL_TAG_NONE,
    OL_TAG_BOOL,
    OL_TAG_INT,
    OL_TAG_FLOAT,
    OL_TAG_LIST,
    OL_TAG_TUPLE,
    OL_TAG_COUNT
} OlTag;

typedef enum {
    OL_LEAF_TAG = 't',
    OL_LEAF_BOOL = 'b',
    OL_LEAF_INT = 'i',
    OL_LEAF_FLOAT = 'f',
    OL_LEAF_LIST = 'l',
    OL_LEAF_IDENTITY = 'n',
} OlLeaf;

/* What is known of a set of lists. A write through one name shows through the others, so lists that
 * ever meet are merged into one set for good, and their elements' kind only grows. */
typedef struct OlListKind {
    struct OlListKind *merged_into;
    const struct OlKind *element; /* NULL while nothing is put in them */
    const OlRange *given;         /* the integers in those that the host passes in, if it does */
    bool written;
    unsigned *changes;     /* counts merges and growth, over all of a region's lists */
    unsigned round, class; /* its class in the region of that round of lowering */
} OlListKind;

/* A set of alternatives. Its leaves are a tag, if there is a choice, then those of each alternative
 * in the order of the tags. A tuple's are its identity and then its items'. NULL is the empty set.
 */
typedef struct OlKind {
    unsigned tags;
    uint32_t item_count;
    const struct OlKind *const *items;
    OlListKind *list;
    uint32_t depth; /* of nested tuples */
    uint32_t leaf_count;
    const char *leaves; /* an OlLeaf each */
} OlKind;

static inline bool ol_kind_has(const OlKind *kind, OlTag tag)
{
    return kind->tags >> tag & 1;
}

static inline bool ol_kind_is_union(const OlKind *kind)
{
    return kind->tags & (kind->tags - 1);
}

/* The first alternative, which is the only one unless the kind is a union. */
static inline OlTag ol_kind_tag(const OlKind *kind)
{
    return (OlTag)__builtin_ctz(kind->tags);
}

OlTag ol_value_tag(OlValue value);

/* These unwind with OL_ERROR_LIMIT past OL_MAX_LEAVES or OL_MAX_TUPLE_DEPTH. */
const OlKind *ol_kind_scalar(OlTag tag);
const OlKind *ol_kind_tuple(OlArena *arena, const OlKind *const *items, uint32_t count);
/* Of a new set of lists. */
const OlKind *ol_kind_list(OlArena *arena, unsigned *changes);
/* The least kind that holds both; a itself if that is enough. */
const OlKind *ol_kind_join(OlArena *arena, const OlKind *a, const OlKind *b);
/* The kind with only these of its alternatives. */
const OlKind *ol_kind_keep(OlArena *arena, const OlKind *kind, unsigned tags);

OlListKind *ol_list_kind_root(OlListKind *list);
void ol_list_kind_admit(OlArena *arena, OlListKind *list, const OlKind *element);
/* The lists at one of a kind's list leaves. */
OlListKind *ol_kind_list_at(const OlKind *kind, uint32_t leaf);

bool ol_kind_equal(const OlKind *a, const OlKind *b);
bool ol_kind_has_conflict(const OlKind *kind);
/* The values of a tag, a bool or an identity. */
const OlRange *ol_leaf_range(OlArena *arena, OlLeaf leaf);
/* Where an alternative's leaves start. */
uint32_t ol_kind_offset(const OlKind *kind, OlTag tag);
void ol_kind_print(FILE *out, const OlKind *kind);

#endif

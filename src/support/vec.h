/* Growable arrays and bit sets in an arena, and a few small macros. */
#ifndef OL_SUPPORT_VEC_H
#define OL_SUPPORT_VEC_H

#include "support/arena.h"

#define OL_COUNT(array) (sizeof(array) / sizeof *(array))
#define OL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define OL_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The index of nothing. */
#define OL_NONE UINT32_MAX

/* A zeroed vector is empty. A push may move the items. */
#define OL_VEC(Type)              \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

typedef OL_VEC(uint32_t) OlIndexVec;

/* Evaluates the item before the vector grows, and gives the item's index. */
#define OL_PUSH(arena, vec, ...)                                                            \
    ({                                                                                      \
        typeof(*(vec).items) pushed_ = (__VA_ARGS__);                                       \
        if ((vec).count == (vec).capacity)                                                  \
            (vec).items = ol_vec_grow(arena, (vec).items, &(vec).capacity, sizeof pushed_); \
        (vec).items[(vec).count] = pushed_;                                                 \
        (vec).count++;                                                                      \
    })

/* Loops with a pointer to each item. The body must not push to the vector. */
#define OL_EACH(item, vec)                         \
    for (typeof(*(vec).items) *item = (vec).items; \
         (vec).count && item < (vec).items + (vec).count; item++)

void *ol_vec_grow(OlArena *arena, const void *items, uint32_t *capacity, size_t size)
    __attribute__((returns_nonnull));

static inline size_t ol_bits_words(size_t count)
{
    return (count + 63) / 64;
}

static inline uint64_t *ol_bits_new(OlArena *arena, size_t count)
{
    return OL_NEW(arena, uint64_t, ol_bits_words(count));
}

static inline bool ol_bits_has(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

static inline void ol_bits_add(uint64_t *bits, size_t index)
{
    bits[index / 64] |= UINT64_C(1) << index % 64;
}

static inline void ol_bits_remove(uint64_t *bits, size_t index)
{
    bits[index / 64] &= ~(UINT64_C(1) << index % 64);
}

/* Adds the members of other to bits, and tells whether any was new. */
bool ol_bits_merge(uint64_t *bits, const uint64_t *other, size_t count);

#endif

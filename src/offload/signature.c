#include "offload/signature.h"

#include "host/arith.h"
#include "host/list.h"
#include "region/speculate.h"
#include "support/map.h"

#include <string.h>

typedef struct {
    OlArena *arena;
    OlSignature *signature;
    OL_VEC(const OlKind *) kinds;
    OlMap lists; /* from each list met to its place in kinds, plus one */
} Survey;

/* Entering as non-negative saves sign handling all through, and costs only a test here. */
static const OlRange *expected_range(OlArena *arena, const OlSignature *signature, OlObserved seen)
{
    if (!seen.negative && seen.bits < 64)
        return ol_range_of_words(arena, 0, INT64_MAX);
    OlForm form = ol_observed_form(seen);
    return ol_form_is_wide(form, signature->wide_limbs) ? ol_range_of_form(arena, form)
                                                        : ol_range_big(arena, seen.negative);
}

/* Takes in the integers of a value, but not those of the lists in it. */
static void observe(OlObserved *seen, OlValue value)
{
    OlIntegerView view;
    uint32_t bits = 0;
    if (value.type == OL_VALUE_WORD) {
        seen->negative |= value.word < 0;
    } else if (value.type == OL_VALUE_BIG) {
        seen->negative |= value.big->size < 0;
        bits = ol_integer_value_bits(ol_value_view(value, &view));
    }
    seen->bits = OL_MAX(seen->bits, bits);
    for (uint32_t i = 0; value.type == OL_VALUE_TUPLE && i < value.tuple->count; i++)
        observe(seen, value.tuple->items[i]);
}

static bool has_kind(OlValue value, const OlKind *kind)
{
    if (!kind || !ol_kind_has(kind, ol_value_tag(value)))
        return false;
    if (value.type != OL_VALUE_TUPLE)
        return true;
    bool same = value.tuple->count == kind->item_count;
    for (uint32_t i = 0; same && i < kind->item_count; i++)
        same = has_kind(value.tuple->items[i], kind->items[i]);
    return same;
}

static const OlKind *kind_of(Survey *survey, OlValue value, unsigned depth);

static const OlKind *kind_of_list(Survey *survey, const OlList *list, unsigned depth)
{
    OlArena *arena = survey->arena;
    uint64_t known = ol_map_get(&survey->lists, (uintptr_t)list);
    if (known)
        return survey->kinds.items[known - 1];
    const OlKind *kind = ol_kind_list(arena, &survey->signature->list_changes);
    if (!ol_map_put(&survey->lists, (uintptr_t)list, OL_PUSH(arena, survey->kinds, kind) + 1))
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    int64_t least, most;
    ol_list_word_span(list, &least, &most);
    OlObserved seen = {.negative = least < 0};
    /* Packed items are all of one kind. */
    size_t count = list->packing == OL_VALUE_TUPLE ? list->count : OL_MIN(list->count, 1);
    for (size_t i = 0; i < count; i++) {
        OlValue item = ol_list_get(list, i);
        const OlKind *element = ol_list_kind_root(kind->list)->element;
        observe(&seen, item);
        /* Most items bring nothing new, but each list inside has to be merged with the others. */
        if (!has_kind(item, element) || strchr(element->leaves, OL_LEAF_LIST))
            ol_list_kind_admit(arena, kind->list, kind_of(survey, item, depth + 1));
    }
    OlListKind *root = ol_list_kind_root(kind->list);
    root->given = ol_range_hull(arena, root->given, expected_range(arena, survey->signature, seen));
    return kind;
}

static const OlKind *kind_of(Survey *survey, OlValue value, unsigned depth)
{
    if (depth > OL_MAX_TUPLE_DEPTH)
        ol_arena_fail(survey->arena, OL_ERROR_LIMIT, "an argument is too deeply nested");
    if (value.type == OL_VALUE_LIST)
        return kind_of_list(survey, value.list, depth);
    if (value.type != OL_VALUE_TUPLE)
        return ol_kind_scalar(ol_value_tag(value));
    const OlKind **items = OL_NEW(survey->arena, const OlKind *, value.tuple->count);
    for (uint32_t i = 0; i < value.tuple->count; i++)
        items[i] = kind_of(survey, value.tuple->items[i], depth + 1);
    return ol_kind_tuple(survey->arena, items, value.tuple->count);
}

static void add_ranges(OlArena *arena, OlSignature *signature, OlValue value, OlObserved seen,
                       const OlSignature *earlier)
{
    const OlRange *range = NULL;
    OlTag tag = ol_value_tag(value);
    if (tag < OL_TAG_BOOL)
        return;
    if (tag == OL_TAG_INT) {
        observe(&seen, value);
        range = expected_range(arena, signature, seen);
        const OlRange *before = earlier ? earlier->ranges.items[signature->ranges.count] : NULL;
        range =
            ol_range_saturate(arena, ol_range_hull(arena, range, before), signature->wide_limbs);
    } else if (tag == OL_TAG_BOOL || tag == OL_TAG_TUPLE) {
        range = ol_leaf_range(arena, tag == OL_TAG_BOOL ? OL_LEAF_BOOL : OL_LEAF_IDENTITY);
    }
    OL_PUSH(arena, signature->ranges, range);
    for (uint32_t i = 0; tag == OL_TAG_TUPLE && i < value.tuple->count; i++)
        add_ranges(arena, signature, value.tuple->items[i], (OlObserved){0}, earlier);
}

static void end_survey(void *survey)
{
    ol_map_clear(&((Survey *)survey)->lists);
}

void ol_signature_of(OlArena *arena, OlSignature *signature, const OlValue *arguments,
                     uint32_t parameter_count, const OlObserved *observed,
                     const OlSignature *earlier)
{
    Survey *survey = OL_NEW(arena, Survey, 1);
    *survey = (Survey){.arena = arena, .signature = signature};
    ol_arena_defer(arena, end_survey, survey);
    signature->kinds = OL_NEW(arena, const OlKind *, signature->count);
    for (uint32_t i = 0; i < signature->count; i++) {
        signature->kinds[i] = kind_of(survey, arguments[i], 0);
        add_ranges(arena, signature, arguments[i],
                   i < parameter_count ? observed[i] : (OlObserved){0}, earlier);
    }
    end_survey(survey);
}

bool ol_signature_has_kinds(const OlSignature *signature, const OlValue *arguments)
{
    for (uint32_t i = 0; i < signature->count; i++) {
        if (!has_kind(arguments[i], signature->kinds[i]))
            return false;
    }
    return true;
}

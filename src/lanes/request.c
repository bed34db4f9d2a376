/* The device's side of a service: it writes the request, and declines as the answer says. */
#include "lanes/routines.h"
#include "lanes/service.h"
#include "lanes/simplify.h"

#include <string.h>

static bool is_big(const OlCellUse *use)
{
    bool big = ol_range_is_big(use->range);
    for (size_t i = 0; ol_cells[use->cell].operands[i]; i++)
        big |= ol_range_is_big(use->in[i].range);
    return big;
}

static bool may_give(const OlCellUse *use, OlReason reason)
{
    if (reason == OL_REASON_OVERFLOW)
        return use->limit.limbs;
    if (reason == OL_REASON_MEMORY)
        return is_big(use);
    switch (use->cell) {
    case OL_CELL_FLOORDIV:
    case OL_CELL_MOD:
    case OL_CELL_TRUNCDIV:
    case OL_CELL_TRUNCMOD:
    case OL_CELL_FFLOORDIV:
    case OL_CELL_FMOD:
        return reason == OL_REASON_ZERO_DIVISION;
    case OL_CELL_ISQRT:
    case OL_CELL_POWMOD:
        return reason == OL_REASON_DOMAIN;
    case OL_CELL_TO_FLOAT:
    case OL_CELL_TRUNCATE:
        return reason == OL_REASON_FLOAT_RANGE;
    case OL_CELL_TRUEDIV:
        return reason != OL_REASON_DOMAIN;
    default:
        return use->cell == OL_CELL_FPOW;
    }
}

static void decline_as_told(OlLaneBuilder *b, const OlCellUse *use, OlLane status)
{
    static const OlReason reasons[] = {OL_REASON_ZERO_DIVISION, OL_REASON_DOMAIN,
                                       OL_REASON_FLOAT_RANGE, OL_REASON_OVERFLOW, OL_REASON_MEMORY};
    OlReason last = OL_REASON_COMPILER;
    for (size_t i = 0; i < OL_COUNT(reasons); i++) {
        if (!may_give(use, reasons[i]))
            continue;
        if (last != OL_REASON_COMPILER)
            ol_lane_require(b, ol_lane_compare_with(b, OL_TEST_NE, status, last),
                            ol_use_code(use, last));
        last = reasons[i];
    }
    ol_lane_require(b, ol_lane_compare_with(b, OL_TEST_EQ, status, OL_REASON_NONE),
                    ol_use_code(use, last));
}

static OlForm form_of(const OlRange *range)
{
    return ol_range_is_big(range) ? OL_BIG_FORM : ol_slot_form((OlSlot){.range = range});
}

static OlLanePlace take_limbs(OlLaneBuilder *b, uint32_t limbs)
{
    return ol_lane_scratch(b, ol_words_for(b, 64 * limbs));
}

OlNumber ol_routine_service(OlLaneBuilder *b, const OlCellUse *use)
{
    OlService service = {.cell = use->cell,
                         .result = use->limit.limbs ? use->limit : form_of(use->range)};
    OlLanePlace header = take_limbs(b, 1), status = take_limbs(b, 1);
    for (size_t i = 0; i < strlen(ol_cells[use->cell].operands); i++) {
        OlNumber x = use->in[i];
        service.operands[i] = form_of(x.range);
        uint32_t limbs = ol_service_limbs(service.operands[i]);
        bool in_words = x.range && !ol_range_is_big(x.range);
        OlLane value = in_words ? ol_number_words(b, x, 0, ol_words_for(b, 64 * limbs)) : x.words;
        ol_lane_store(b, take_limbs(b, limbs), value);
    }
    OlLanePlace result = take_limbs(b, ol_service_limbs(service.result));
    ol_lane_store(b, header, ol_lane_index(b, (int64_t)ol_service_header(&service)));
    ol_lane_service(b, header);
    decline_as_told(b, use, ol_lane_load(b, status, OL_INDEX_TYPE));
    if (!use->range)
        return (OlNumber){ol_lane_load(b, result, OL_FLOAT_TYPE), NULL};
    if (ol_range_is_big(use->range))
        return (OlNumber){ol_lane_load(b, result, OL_INDEX_TYPE), use->range};
    OlLane words = ol_lane_load(b, result, OL_WORDS_TYPE(ol_range_length(b, use->range)));
    return ol_number_from(b, words, use->range);
}

OlNumber ol_routine_or_service(OlLaneBuilder *b, const OlCellUse *use, OlLaneTest test,
                               OlRoutine *routine)
{
    OlNumber result = {OL_NONE, use->range};
    if (ol_lane_always(b, test, true))
        return routine(b, use);
    if (ol_lane_always(b, test, false))
        return ol_routine_service(b, use);
    OlLaneIf hard = ol_lane_if_rarely(b, ol_lane_negated(test), OL_CARRIED(&result.words));
    result.words = ol_routine_service(b, use).words;
    ol_lane_else(b, &hard);
    result.words = routine(b, use).words;
    ol_lane_end_if(b, &hard);
    return result;
}

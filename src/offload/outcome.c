#include "offload/outcome.h"

static bool read_state(OlValue *state, OlTransfer *transfer, const OlPortGroup *groups,
                       uint32_t count)
{
    bool whole = ol_value_tuple(state, count);
    for (uint32_t i = 0; whole && i < count; i++) {
        state->tuple->items[i].type = OL_VALUE_FOREIGN;
        whole = !groups[i].kind || ol_transfer_out(transfer, groups[i], &state->tuple->items[i]);
    }
    return whole;
}

static bool read_lists(OlValue *lists, OlTransfer *transfer)
{
    uint32_t count = 0;
    for (size_t i = 0; i < transfer->given_count; i++)
        count += transfer->mirrors[i].kind->written;
    if (count == 0)
        return true;
    if (!ol_transfer_read_lists(transfer) || !ol_value_tuple(lists, count))
        return false;
    OlValue *next = lists->tuple->items;
    for (size_t i = 0; i < transfer->given_count; i++) {
        if (transfer->mirrors[i].kind->written)
            *next++ = ol_value_retain(transfer->mirrors[i].fresh);
    }
    return true;
}

bool ol_outcome_read(OlRunOutcome *outcome, OlTransfer *transfer, const OlLowered *lowered,
                     uint32_t parameter_count, OlStop stop)
{
    *outcome = (OlRunOutcome){stop, ol_value_none(), ol_value_none(), ol_value_none()};
    bool returned = stop.kind == OL_STOP_RETURNED;
    if (returned &&
        (!lowered->result.kind || !ol_transfer_out(transfer, lowered->result, &outcome->result)))
        return false;
    /* Between checkpoints, lists hold writes that the host never sees. */
    bool settled = returned || ol_stop_is_decline(stop, OL_REASON_PAUSE) ||
                   (stop.kind == OL_STOP_DECLINED && !lowered->region->lists.count &&
                    !ol_stop_is_for_room(stop) && !ol_stop_is_fault(stop));
    if (!settled)
        return true;
    return read_lists(&outcome->lists, transfer) &&
           (!lowered->state || !parameter_count ||
            read_state(&outcome->state, transfer, lowered->state, parameter_count));
}

void ol_outcome_release(OlRunOutcome *outcome)
{
    ol_value_release(outcome->result);
    ol_value_release(outcome->state);
    ol_value_release(outcome->lists);
    *outcome = (OlRunOutcome){0};
}

bool ol_outcome_same(const OlRunOutcome *a, const OlRunOutcome *b)
{
    return a->stop.kind == b->stop.kind &&
           (a->stop.kind != OL_STOP_DECLINED || a->stop.code == b->stop.code) &&
           ol_value_same(a->result, b->result) && ol_value_same(a->state, b->state) &&
           ol_value_same(a->lists, b->lists);
}

static void print_decline(FILE *out, uint32_t code, const OlRegion *region)
{
    uint32_t site = ol_decline_site(code);
    if (ol_decline_reason(code) >= OL_REASON_COUNT || site >= region->sites.count)
        fprintf(out, "a decline with the unknown code %u", code);
    else
        fprintf(out, "%s at line %u (site %u)", ol_reason_name(ol_decline_reason(code)),
                region->sites.items[site].line, site);
}

void ol_outcome_print(FILE *out, const OlRunOutcome *outcome, const OlRegion *region)
{
    static const char *const stops[] = {[OL_STOP_OUT_OF_FUEL] = "out of fuel",
                                        [OL_STOP_STACK] = "out of stack",
                                        [OL_STOP_ADDRESS] = "a trap on a stray address",
                                        [OL_STOP_ILLEGAL] = "a trap on an illegal step"};
    if (outcome->stop.kind == OL_STOP_RETURNED)
        ol_value_print(out, outcome->result);
    else if (outcome->stop.kind == OL_STOP_DECLINED)
        print_decline(out, outcome->stop.code, region);
    else
        fputs(stops[outcome->stop.kind], out);
    if (outcome->state.type == OL_VALUE_TUPLE) {
        fputs(", state ", out);
        ol_value_print(out, outcome->state);
    }
    if (outcome->lists.type == OL_VALUE_TUPLE) {
        fputs(", lists ", out);
        ol_value_print(out, outcome->lists);
    }
}

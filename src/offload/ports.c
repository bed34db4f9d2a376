#include "offload/ports.h"

#include "region/speculate.h"

/* Entering as non-negative saves sign handling all through, and costs only a test here. */
static const OlRange *expected_range(OlArena *arena, const OlRange *seen)
{
    if (!ol_range_is_signed(seen) && ol_range_fits(seen, OL_SIGNED_WORD))
        return ol_range_of_words(arena, 0, INT64_MAX);
    return ol_range_of_form(arena, ol_form_capped(ol_range_form(seen)));
}

static OlReason add_ranges(OlArena *arena, OlSignature *signature, OlValue value,
                           OlObserved observed, const OlSignature *earlier)
{
    const OlRange *range = NULL;
    OlTag tag = ol_value_tag(value);
    if (tag < OL_TAG_BOOL)
        return OL_REASON_NONE;
    if (tag == OL_TAG_INT) {
        OlIntegerView view;
        mpz_srcptr integer = ol_value_view(value, &view);
        if (!ol_form_holds(OL_WIDEST_FORM, integer))
            return OL_REASON_TOO_WIDE;
        range = ol_range_new(arena, integer, integer);
        if (observed.negative || observed.bits >= 64)
            range =
                ol_range_hull(arena, range, ol_range_of_form(arena, ol_observed_form(observed)));
        if (earlier)
            range = ol_range_hull(arena, range, earlier->ranges.items[signature->ranges.count]);
        range = expected_range(arena, range);
    } else if (tag != OL_TAG_FLOAT) {
        range = ol_range_of_words(arena, 0, tag == OL_TAG_BOOL ? 1 : INT64_MAX);
    }
    OL_PUSH(arena, signature->ranges, range);
    OlReason reason = OL_REASON_NONE;
    for (uint32_t i = 0; !reason && tag == OL_TAG_TUPLE && i < value.tuple->count; i++)
        reason = add_ranges(arena, signature, value.tuple->items[i], (OlObserved){0}, earlier);
    return reason;
}

OlReason ol_signature_of(OlArena *arena, OlSignature *signature, const OlValue *arguments,
                         uint32_t parameter_count, const OlObserved *observed,
                         const OlSignature *earlier)
{
    signature->kinds = OL_NEW(arena, const OlKind *, signature->count);
    OlReason reason = OL_REASON_NONE;
    for (uint32_t i = 0; !reason && i < signature->count; i++) {
        signature->kinds[i] = ol_kind_of(arena, arguments[i]);
        reason = add_ranges(arena, signature, arguments[i],
                            i < parameter_count ? observed[i] : (OlObserved){0}, earlier);
    }
    return reason;
}

static bool has_kind(OlValue value, const OlKind *kind)
{
    if (!ol_kind_has(kind, ol_value_tag(value)))
        return false;
    if (value.type != OL_VALUE_TUPLE)
        return true;
    bool same = value.tuple->count == kind->item_count;
    for (uint32_t i = 0; same && i < kind->item_count; i++)
        same = has_kind(value.tuple->items[i], kind->items[i]);
    return same;
}

bool ol_signature_has_kinds(const OlSignature *signature, const OlValue *arguments)
{
    for (uint32_t i = 0; i < signature->count; i++) {
        if (!has_kind(arguments[i], signature->kinds[i]))
            return false;
    }
    return true;
}

const OlPortPlan *ol_ports_plan(OlArena *arena, const OlRegion *region)
{
    OlPortPlan *plans = OL_NEW(arena, OlPortPlan, region->ports.count), *plan = plans;
    OL_EACH(port, region->ports) {
        OlForm form = ol_slot_form(port->slot);
        *plan++ = (OlPortPlan){port->offset, form, form.is_signed ? INT64_MIN : 0};
        /* A non-negative word's port is unsigned, but takes no more than a signed one. */
        if (port->slot.range && ol_range_fits(port->slot.range, OL_SIGNED_WORD))
            plan[-1].form = OL_SIGNED_WORD;
    }
    return plans;
}

/* Gives the plan after the value's, or NULL if the value does not fit. */
static const OlPortPlan *write_value(OlValue value, const OlPortPlan *plan, uint64_t *ports)
{
    if (value.type < OL_VALUE_BOOL)
        return plan;
    uint64_t *limbs = ports + plan->offset;
    if (value.type == OL_VALUE_BIG) {
        OlIntegerView view;
        mpz_srcptr integer = ol_value_view(value, &view);
        if (!ol_form_holds(plan->form, integer))
            return NULL;
        ol_form_store(plan->form, integer, limbs);
    } else if (value.type == OL_VALUE_TUPLE) {
        *limbs = value.tuple->identity;
        plan++;
        for (uint32_t i = 0; plan && i < value.tuple->count; i++)
            plan = write_value(value.tuple->items[i], plan, ports);
        return plan;
    } else {
        if (value.type == OL_VALUE_WORD && value.word < plan->least)
            return NULL;
        *limbs = (uint64_t)value.word; /* a float's bits too */
        for (unsigned i = 1; i < plan->form.limbs; i++)
            limbs[i] = value.word < 0 ? UINT64_MAX : 0;
    }
    return plan + 1;
}

bool ol_ports_write(const OlSignature *signature, const OlPortPlan *plan, const OlValue *arguments,
                    uint64_t *ports)
{
    for (uint32_t i = 0; plan && i < signature->count; i++)
        plan = has_kind(arguments[i], signature->kinds[i]) ? write_value(arguments[i], plan, ports)
                                                           : NULL;
    return plan != NULL;
}

static bool read_integer(OlForm form, const uint64_t *limbs, OlValue *value)
{
    if (form.limbs == 1 && (form.is_signed || limbs[0] <= INT64_MAX)) {
        *value = ol_value_word((int64_t)limbs[0]);
        return true;
    }
    mp_limb_t magnitude[OL_MAX_LIMBS];
    mpz_t integer;
    return ol_value_integer(value, ol_form_view(form, limbs, magnitude, integer));
}

static bool read_tuple(const OlKind *kind, uint32_t port, const OlPortPlan *plan,
                       const uint64_t *ports, OlValue *value)
{
    if (!ol_value_tuple(value, kind->item_count))
        return false;
    value->tuple->identity = ports[plan[port++].offset];
    for (uint32_t i = 0; i < kind->item_count; i++) {
        if (!ol_ports_read((OlPortGroup){kind->items[i], port}, plan, ports,
                           &value->tuple->items[i]))
            return false;
        port += kind->items[i]->leaf_count;
    }
    return true;
}

bool ol_ports_read(OlPortGroup group, const OlPortPlan *plan, const uint64_t *ports, OlValue *value)
{
    static const OlValueType types[OL_TAG_COUNT] = {[OL_TAG_FOREIGN] = OL_VALUE_FOREIGN,
                                                    [OL_TAG_NONE] = OL_VALUE_NONE,
                                                    [OL_TAG_BOOL] = OL_VALUE_BOOL,
                                                    [OL_TAG_FLOAT] = OL_VALUE_FLOAT};
    OlTag tag = ol_kind_tag(group.kind);
    uint32_t port = group.port;
    if (ol_kind_is_union(group.kind)) {
        tag = ports[plan[port].offset] % OL_TAG_COUNT;
        port += ol_kind_offset(group.kind, tag);
    }
    *value = (OlValue){.type = types[tag]};
    if (tag == OL_TAG_INT)
        return read_integer(plan[port].form, ports + plan[port].offset, value);
    if (tag == OL_TAG_TUPLE)
        return read_tuple(group.kind, port, plan, ports, value);
    if (tag >= OL_TAG_BOOL)
        value->word = (int64_t)ports[plan[port].offset]; /* a float's bits too */
    return true;
}

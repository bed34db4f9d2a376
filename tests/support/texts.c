#include "support/texts.h"

#include "region/text.h"

#include <string.h>

OlValue value_from(const char *text)
{
    OlValue value = {0};
    OlError error;
    if (!ol_value_parse(text, &value, &error))
        fail_msg("%s: %s", text, error.message);
    return value;
}

OlModule *module_from(const char *text)
{
    OlError error;
    OlModule *module = ol_module_parse(text, strlen(text), &error);
    if (!module)
        fail_msg("%u:%u: %s\n%s", error.line, error.column, error.message, text);
    return module;
}

typedef struct {
    const char *text;
    OlRegion *region;
} RegionText;

static void read_region(OlArena *arena, void *context)
{
    RegionText *source = context;
    source->region = ol_region_parse(arena, source->text, strlen(source->text));
    ol_region_verify(arena, source->region);
}

OlRegion *try_region_from(OlArena *arena, const char *text, OlError *error)
{
    RegionText source = {text, NULL};
    return ol_arena_run(arena, read_region, &source, error) ? source.region : NULL;
}

OlRegion *region_from(OlArena *arena, const char *text)
{
    OlError error;
    OlRegion *region = try_region_from(arena, text, &error);
    if (!region)
        fail_msg("%u:%u: %s\n%s", error.line, error.column, error.message, text);
    return region;
}

char *answer_text(OlReason reason, OlValue value)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (reason)
        fprintf(out, "!%s", ol_reason_name(reason));
    else
        ol_value_print(out, value);
    fclose(out);
    return text;
}

static OlValue read_port(const OlPort *port, const uint64_t *ports)
{
    OlValue value = {.type = OL_VALUE_FLOAT, .word = (int64_t)ports[port->offset]};
    if (port->slot.type == OL_TYPE_INT) {
        mpz_t integer;
        mpz_init(integer);
        ol_form_load(ol_slot_form(port->slot), ports + port->offset, integer);
        assert_true(ol_value_integer(&value, integer));
        mpz_clear(integer);
    }
    return value;
}

char *evaluate_text(const OlRegion *region, OlRun *run, OlValue inputs, OlEvidence *evidence)
{
    static const OlReason reasons[] = {
        [OL_STOP_OUT_OF_FUEL] = OL_REASON_OUT_OF_FUEL,
        [OL_STOP_STACK] = OL_REASON_RECURSION,
        [OL_STOP_ADDRESS] = OL_REASON_COMPILER,
        [OL_STOP_ILLEGAL] = OL_REASON_COMPILER,
    };
    uint64_t *ports = ol_memory_ports(run->memory);
    for (uint32_t i = 0; i < inputs.tuple->count; i++) {
        const OlPort *port = &region->ports.items[i];
        OlValue input = inputs.tuple->items[i];
        OlIntegerView view;
        if (input.type == OL_VALUE_FLOAT)
            ports[port->offset] = input.word;
        else
            ol_form_store(ol_slot_form(port->slot), ol_value_view(input, &view),
                          ports + port->offset);
    }
    OlStop stop = ol_region_evaluate(region, run, evidence);
    OlValue output = read_port(&region->ports.items[region->ports.count - 1], ports);
    char *text = answer_text(
        stop.kind == OL_STOP_DECLINED ? ol_decline_reason(stop.code) : reasons[stop.kind], output);
    ol_value_release(output);
    return text;
}

/* The lane model's interpreter.
 *
 * Each call has an activation: a slot for every word of every value, in the memory's host
 * stack, and a frame in the device's stack. Neither uses the C stack, so depth is only limited by
 * their sizes. The host must be little-endian, as the device is. */
#include "lanes/model.h"

#include "lanes/meaning.h"
#include "lanes/stream.h"

#include <string.h>

enum { LINKAGE_BYTES = 32 };

typedef struct {
    uint32_t *slots; /* where each value starts */
    uint32_t size;
} Layout;

typedef struct Activation {
    struct Activation *caller;
    const OlLaneFunction *function;
    const Layout *layout;
    const OlLaneInstruction *next;
    uint64_t frame; /* a device address */
    uint64_t words[];
} Activation;

typedef struct {
    const OlLaneProgram *program;
    OlRun *run;
    OlLaneCounts *counts;
    Layout *layouts;
    uint64_t *passed; /* values on their way along a jump, a call or a return */
    char *stack;
    Activation *top;
    OlStop stop;
} Model;

static bool stop(Model *model, OlStopKind kind, uint32_t code)
{
    model->stop = (OlStop){kind, code};
    return false;
}

static OlLaneDatum datum(Activation *activation, OlLane value)
{
    return (OlLaneDatum){activation->function->values.items[value],
                         activation->words + activation->layout->slots[value]};
}

static uint64_t scalar(Activation *activation, OlLane value)
{
    return *datum(activation, value).words;
}

static void send(Model *model, const OlLaneInstruction *instruction)
{
    uint64_t *to = model->passed;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        OlLaneDatum operand = datum(model->top, instruction->operands[i]);
        to = mempcpy(to, operand.words, operand.type.length * sizeof *to);
    }
}

static const uint64_t *receive(Model *model, OlLane value, const uint64_t *from)
{
    OlLaneDatum target = datum(model->top, value);
    memcpy(target.words, from, target.type.length * sizeof *from);
    return from + target.type.length;
}

static bool enter_block(Model *model, uint32_t number)
{
    const OlLaneBlock *block = &model->top->function->blocks.items[number];
    const uint64_t *from = model->passed;
    OL_EACH(parameter, block->parameters)
        from = receive(model, *parameter, from);
    model->top->next = block->code.items;
    return true;
}

static bool enter_function(Model *model, uint32_t number)
{
    const OlLaneFunction *function = model->program->functions.items[number];
    const Layout *layout = &model->layouts[number];
    Activation *caller = model->top;
    char *start = caller ? (char *)(caller->words + caller->layout->size) : model->stack;
    uint64_t above = caller ? caller->frame : OL_HEAP_BASE;
    uint64_t frame_bytes = (uint64_t)function->frame_bytes + LINKAGE_BYTES;
    size_t bytes = sizeof(Activation) + layout->size * sizeof(uint64_t);
    if (above - OL_STACK_LIMIT < frame_bytes || start - model->stack + bytes > OL_HOST_STACK_BYTES)
        return stop(model, OL_STOP_STACK, 0);
    model->top = (Activation *)start;
    *model->top = (Activation){caller, function, layout, NULL, above - frame_bytes};
    memset(model->run->memory->bytes + model->top->frame, (uint8_t)ol_lane_junk(number),
           function->frame_bytes);
    return enter_block(model, 0);
}

static bool leave_function(Model *model)
{
    model->top = model->top->caller;
    if (!model->top)
        return stop(model, OL_STOP_RETURNED, 0);
    const OlLaneInstruction *call = model->top->next - 1;
    const uint64_t *from = model->passed;
    for (uint32_t i = 0; i < call->result_count; i++)
        from = receive(model, call->result + i, from);
    return true;
}

static uint64_t area_address(const Model *model, OlLaneArea area)
{
    if (area == OL_AREA_FRAME)
        return model->top->frame;
    return area == OL_AREA_PORTS ? OL_PORTS_BASE : area == OL_AREA_HEAP ? 0 : OL_CONSTANTS_BASE;
}

/* NULL if the access strays. */
static uint8_t *find_bytes(const Model *model, const OlLaneInstruction *access, size_t bytes)
{
    const OlMemory *memory = model->run->memory;
    bool stores = ol_lane_stores(access->op);
    uint64_t index =
        access->operand_count > stores ? scalar(model->top, access->operands[stores]) : 0;
    if (access->area == OL_AREA_HEAP)
        return ol_memory_find(memory, index + access->immediate, bytes, stores);
    __int128 offset =
        access->immediate + (__int128)(int64_t)index * (model->program->word_bits / 8);
    if (offset < 0 ||
        offset + bytes > ol_lane_area_bytes(model->program, model->top->function, access->area))
        return NULL;
    return memory->bytes + area_address(model, access->area) + (size_t)offset;
}

static bool access_memory(Model *model, const OlLaneInstruction *access)
{
    bool stores = ol_lane_stores(access->op);
    OlLaneDatum value = datum(model->top, stores ? access->operands[0] : access->result);
    size_t size = access->op == OL_LANE_LOAD_BYTE || access->op == OL_LANE_STORE_BYTE
                      ? 1
                      : ol_lane_bits(value.type, model->program->word_bits) / 8;
    uint8_t *at = find_bytes(model, access, size * value.type.length);
    if (!at)
        return stop(model, OL_STOP_ADDRESS, 0);
    for (uint32_t i = 0; i < value.type.length; i++, at += size) {
        if (stores) {
            memcpy(at, &value.words[i], size);
        } else {
            value.words[i] = 0;
            memcpy(&value.words[i], at, size);
        }
    }
    return true;
}

static void read_fields(const Model *model, const OlLaneInstruction *stream, uint64_t *fields)
{
    const OlLane *operand = stream->operands;
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++)
        fields[field] =
            ol_stream_uses(stream->immediate, field) ? scalar(model->top, *operand++) : 0;
}

static bool run_stream(Model *model, const OlLaneInstruction *stream)
{
    uint64_t fields[OL_STREAM_FIELD_COUNT];
    read_fields(model, stream, fields);
    if (!ol_stream_run(stream->immediate, model->program->word_bits, model->run->memory, fields))
        return stop(model, OL_STOP_ADDRESS, 0);
    if (stream->result_count)
        *datum(model->top, stream->result).words = fields[OL_STREAM_CARRY];
    return true;
}

static bool request_service(Model *model, uint32_t offset)
{
    OlRun *run = model->run;
    if (!run->service)
        return stop(model, OL_STOP_ILLEGAL, 0);
    run->service(run->context, run->memory->bytes + model->top->frame + offset,
                 model->top->function->frame_bytes - offset);
    return true;
}

static void show_probe(Model *model, const OlLaneInstruction *probe)
{
    uint8_t *at = model->run->memory->bytes + OL_PROBE_BASE;
    for (uint32_t k = 0; k < probe->operand_count; k++) {
        OlLaneDatum value = datum(model->top, probe->operands[k]);
        for (uint32_t i = 0; i < value.type.length; i++)
            at = mempcpy(at, &value.words[i],
                         ol_lane_bits(value.type, model->program->word_bits) / 8);
    }
}

static bool spend_fuel(Model *model, const OlLaneInstruction *fuel)
{
    OlRun *run = model->run;
    bool probes = fuel->op == OL_LANE_PROBE;
    uint64_t more_units =
        fuel->operand_count && !probes ? scalar(model->top, fuel->operands[0]) : 0;
    run->fuel = (int64_t)(run->fuel - more_units - fuel->immediate);
    if (run->fuel >= 0)
        return true;
    if (probes)
        show_probe(model, fuel);
    int64_t more = run->poll ? run->poll(run->context) : 0;
    if (more <= 0)
        return stop(model, OL_STOP_OUT_OF_FUEL, 0);
    run->fuel = more;
    return true;
}

static bool compute(Model *model, const OlLaneInstruction *instruction)
{
    OlLaneDatum operands[OL_LANE_MAX_WORDS], results[2];
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = datum(model->top, instruction->operands[i]);
    for (uint32_t i = 0; i < instruction->result_count; i++)
        results[i] = datum(model->top, instruction->result + i);
    return ol_lane_compute(instruction, model->program->word_bits, operands, results) ||
           stop(model, OL_STOP_DECLINED, instruction->immediate);
}

static bool branch(Model *model, const OlLaneInstruction *instruction)
{
    OlLaneDatum a = datum(model->top, instruction->operands[0]);
    bool holds =
        ol_lane_holds(instruction->condition, ol_lane_bits(a.type, model->program->word_bits),
                      *a.words, scalar(model->top, instruction->operands[1]));
    return enter_block(model, instruction->targets[!holds]);
}

/* Gives false once the run has stopped. */
static bool execute(Model *model, const OlLaneInstruction *instruction)
{
    switch (instruction->op) {
    case OL_LANE_LOAD:
    case OL_LANE_STORE:
    case OL_LANE_LOAD_BYTE:
    case OL_LANE_STORE_BYTE:
        return access_memory(model, instruction);
    case OL_LANE_ADDRESS:
        *datum(model->top, instruction->result).words =
            area_address(model, instruction->area) + instruction->immediate;
        return true;
    case OL_LANE_STREAM:
        return run_stream(model, instruction);
    case OL_LANE_SERVICE:
        return request_service(model, instruction->immediate);
    case OL_LANE_FUEL:
    case OL_LANE_PROBE:
        return spend_fuel(model, instruction);
    case OL_LANE_CALL:
        send(model, instruction);
        return enter_function(model, instruction->immediate);
    case OL_LANE_JUMP:
        send(model, instruction);
        return enter_block(model, instruction->targets[0]);
    case OL_LANE_BRANCH:
        return branch(model, instruction);
    case OL_LANE_RETURN:
        send(model, instruction);
        return leave_function(model);
    case OL_LANE_DECLINE:
        return stop(model, OL_STOP_DECLINED, instruction->immediate);
    default:
        return compute(model, instruction);
    }
}

static uint64_t words_of(const Model *model, const OlLaneInstruction *instruction)
{
    if (instruction->op == OL_LANE_STREAM) {
        uint64_t fields[OL_STREAM_FIELD_COUNT];
        read_fields(model, instruction, fields);
        return ol_stream_work(instruction->immediate, fields);
    }
    const OlLaneFunction *function = model->top->function;
    uint32_t words =
        instruction->result_count ? function->values.items[instruction->result].length : 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        words = OL_MAX(words, function->values.items[instruction->operands[i]].length);
    return words;
}

static void count(OlLaneCounts *counts, const OlLaneInstruction *instruction, uint64_t words)
{
    counts->by_op[instruction->op].operations++;
    counts->by_op[instruction->op].words += words;
    if (instruction->origin < counts->origin_count) {
        counts->by_origin[instruction->origin].operations++;
        counts->by_origin[instruction->origin].words += words;
    }
}

/* What is passed lands in distinct values of one function, so the largest layout bounds it. */
static void lay_out(OlArena *arena, void *context)
{
    Model *model = context;
    uint32_t largest = 0;
    Layout *layout = model->layouts = OL_NEW(arena, Layout, model->program->functions.count);
    OL_EACH(function, model->program->functions) {
        uint32_t *slot = layout->slots = OL_NEW(arena, uint32_t, (*function)->values.count);
        OL_EACH(type, (*function)->values) {
            *slot++ = layout->size;
            layout->size += type->length;
        }
        largest = OL_MAX(largest, layout->size);
        layout++;
    }
    model->passed = OL_NEW(arena, uint64_t, largest);
}

static void place_constants(const OlLaneProgram *program, OlMemory *memory)
{
    if (!program->constants.count)
        return;
    memory->constants_of = 0;
    memcpy(memory->bytes + OL_CONSTANTS_BASE, program->constants.items,
           OL_MIN(program->constants.count * sizeof(uint64_t), OL_PORTS_BASE - OL_CONSTANTS_BASE));
}

static void interpret(Model *model)
{
    place_constants(model->program, model->run->memory);
    for (bool running = enter_function(model, 0); running;) {
        const OlLaneInstruction *instruction = model->top->next++;
        if (model->counts)
            count(model->counts, instruction, words_of(model, instruction));
        running = execute(model, instruction);
    }
}

OlStop ol_lane_model_run(const OlLaneProgram *program, OlRun *run, OlLaneCounts *counts)
{
    /* Without memory of its own, the model has no room even for the first call. */
    Model model = {.program = program, .run = run, .counts = counts, .stop = {OL_STOP_STACK, 0}};
    model.stack = (char *)run->memory->host_stack;
    OlArena arena = {0};
    OlError error;
    if (ol_arena_run(&arena, lay_out, &model, &error))
        interpret(&model);
    ol_arena_free(&arena);
    return model.stop;
}

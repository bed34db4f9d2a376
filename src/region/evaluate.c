/* Runs a verified region step by step on exact values. A divisor is held as its integer.
 * A list lives in the heap, and is held as a word: its address, with a reference. */
#include "region/evaluate.h"

#include "host/words.h"
#include "region/heap.h"
#include "region/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct Frame {
    struct Frame *caller;
    const OlRegionFunction *function;
    const OlStep *step; /* a caller stays at its call */
    size_t depth_bytes; /* of this frame and its callers */
    OlValue values[];
} Frame;

typedef struct {
    const OlRegion *region;
    OlRun *run;
    OlWatcher *watcher; /* or NULL */
    void *context;
    Frame *frame;
    OlScalar scratch;
    OlValue *passing; /* a jump's operands, on their way */
    uint32_t passing_capacity;
    OlStop stop;
    const char *cause; /* of the stop, in words */
} Evaluator;

/* Functions that give a bool give false once the run has stopped. */
static bool stop(Evaluator *evaluator, OlStopKind kind, const char *cause)
{
    evaluator->stop.kind = kind;
    evaluator->cause = cause;
    return false;
}

static bool decline(Evaluator *evaluator, OlReason reason)
{
    uint32_t site = evaluator->frame ? evaluator->frame->step->site : 0;
    evaluator->stop.code = ol_decline_code(site, reason);
    return stop(evaluator, OL_STOP_DECLINED, ol_reason_name(reason));
}

static bool in_range(const OlRange *range, OlValue value)
{
    OlIntegerView view;
    return !range ||
           (value.type == OL_VALUE_BIG ? ol_range_holds(range, ol_value_view(value, &view))
                                       : ol_range_holds_word(range, value.word));
}

static OlValue operand(const Frame *frame, uint32_t index)
{
    return frame->values[frame->step->operands[index].value];
}

static OlSlot operand_slot(const Frame *frame, uint32_t index)
{
    return frame->function->values.items[frame->step->operands[index].value];
}

/* A new reference to an operand. */
static OlValue share(const Evaluator *evaluator, const Frame *frame, uint32_t index)
{
    if (operand_slot(frame, index).type == OL_TYPE_LIST)
        ol_heap_retain(evaluator->run->memory, operand(frame, index).word);
    return ol_value_retain(operand(frame, index));
}

static void drop(const Evaluator *evaluator, const Frame *frame, uint32_t value)
{
    OlSlot slot = frame->function->values.items[value];
    if (slot.type == OL_TYPE_LIST)
        ol_heap_release(evaluator->run->memory, evaluator->region, slot, frame->values[value].word);
    ol_value_release(frame->values[value]);
}

/* Takes over the caller's reference to the value. */
static bool assign(Evaluator *evaluator, Frame *frame, uint32_t target, OlValue value)
{
    drop(evaluator, frame, target);
    frame->values[target] = value;
    return in_range(frame->function->values.items[target].range, value) ||
           stop(evaluator, OL_STOP_ILLEGAL, "a value outside its range");
}

static bool give(Evaluator *evaluator, OlValue value)
{
    return assign(evaluator, evaluator->frame, evaluator->frame->step->result, value);
}

static bool give_integer(Evaluator *evaluator, mpz_srcptr integer)
{
    OlValue value;
    return ol_value_integer(&value, integer) ? give(evaluator, value)
                                             : decline(evaluator, OL_REASON_MEMORY);
}

/* True if the operands are words, and so is a result that needs neither reducing nor declining. */
static bool apply_to_words(const Frame *frame, OlValue *result)
{
    static const OlOp same_op[OL_CELL_COUNT] = {
        [OL_CELL_ADD] = OL_OP_ADD, [OL_CELL_SUB] = OL_OP_SUB,
        [OL_CELL_MUL] = OL_OP_MUL, [OL_CELL_FLOORDIV] = OL_OP_FLOORDIV,
        [OL_CELL_MOD] = OL_OP_MOD, [OL_CELL_SHL] = OL_OP_SHL,
        [OL_CELL_SHR] = OL_OP_SHR, [OL_CELL_AND] = OL_OP_AND,
        [OL_CELL_OR] = OL_OP_OR,   [OL_CELL_XOR] = OL_OP_XOR,
        [OL_CELL_LT] = OL_OP_LT,   [OL_CELL_LE] = OL_OP_LE,
        [OL_CELL_EQ] = OL_OP_EQ,   [OL_CELL_NE] = OL_OP_NE,
    };
    const OlStep *step = frame->step;
    if (!same_op[step->cell])
        return false;
    OlValue a = operand(frame, 0), b = operand(frame, 1);
    if (a.type != OL_VALUE_WORD || b.type != OL_VALUE_WORD ||
        !ol_word_operate(same_op[step->cell], a.word, b.word, result))
        return false;
    result->type = OL_VALUE_WORD;
    bool is_unsigned = step->wraps || (step->limit.limbs && !step->limit.is_signed);
    return result->word >= 0 || !is_unsigned;
}

/* The cell's result in the scratch scalar, reduced if it wraps. */
static OlReason apply(Evaluator *evaluator, const Frame *frame)
{
    const OlStep *step = frame->step;
    OlIntegerView views[OL_MAX_CELL_OPERANDS];
    OlScalar scalars[OL_MAX_CELL_OPERANDS] = {0};
    const OlScalar *const operands[] = {&scalars[0], &scalars[1], &scalars[2]};
    for (uint32_t i = 0; i < step->operand_count; i++) {
        OlValue value = operand(frame, i);
        if (value.type == OL_VALUE_FLOAT)
            scalars[i].real = value.real;
        else
            *scalars[i].integer = *ol_value_view(value, &views[i]);
    }
    const OlRange *range = frame->function->values.items[step->result].range;
    if (!step->wraps)
        return ol_cell_apply_big(step->cell, operands, ol_range_is_big(range) && !step->limit.limbs,
                                 &evaluator->scratch);
    mpz_ptr result = evaluator->scratch.integer;
    uint32_t bits = ol_range_bits(range);
    OlReason reason = OL_REASON_NONE;
    if (step->cell != OL_CELL_SHL || mpz_sgn(scalars[1].integer) < 0)
        reason = ol_cell_apply_big(step->cell, operands, false, &evaluator->scratch);
    else if (mpz_cmp_ui(scalars[1].integer, bits) < 0) /* the exact result may be past any limit */
        mpz_mul_2exp(result, scalars[0].integer, mpz_get_ui(scalars[1].integer));
    else
        mpz_set_ui(result, 0);
    mpz_fdiv_r_2exp(result, result, bits);
    return reason;
}

static bool run_cell(Evaluator *evaluator, const Frame *frame)
{
    const OlStep *step = frame->step;
    if (step->operand_count == 3 && step->cell != OL_CELL_POWMOD &&
        !ol_value_same(operand(frame, 1), operand(frame, 2)))
        return stop(evaluator, OL_STOP_ILLEGAL, "the reciprocal of another divisor");
    OlValue word;
    if (apply_to_words(frame, &word))
        return give(evaluator, word);
    OlReason reason = apply(evaluator, frame);
    if (reason == OL_REASON_OVERFLOW && !step->limit.limbs)
        return stop(evaluator, OL_STOP_ILLEGAL, "a value outside its range");
    if (reason)
        return decline(evaluator, reason);
    if (ol_cells[step->cell].result == OL_TYPE_FLOAT)
        return give(evaluator, ol_value_float(evaluator->scratch.real));
    if (step->limit.limbs && !ol_form_holds(step->limit, evaluator->scratch.integer))
        return decline(evaluator, OL_REASON_OVERFLOW);
    return give_integer(evaluator, evaluator->scratch.integer);
}

static bool run_const(Evaluator *evaluator, const Frame *frame)
{
    OlSlot slot = frame->function->values.items[frame->step->result];
    if (slot.range)
        return give_integer(evaluator,
                            ol_range_is_big(slot.range) ? frame->step->integer : slot.range->low);
    return give(evaluator,
                slot.type == OL_TYPE_LIST ? ol_value_word(0) : ol_value_float(frame->step->real));
}

static bool run_pick(Evaluator *evaluator, const Frame *frame)
{
    OlValue index = operand(frame, 0);
    if (index.type != OL_VALUE_WORD || (uint64_t)index.word >= frame->step->operand_count - 1)
        return stop(evaluator, OL_STOP_ILLEGAL, "an index out of bounds");
    return give(evaluator, share(evaluator, frame, 1 + index.word));
}

/* Gives what a port or a field holds. */
static bool load(Evaluator *evaluator, OlSlot slot, const void *place, size_t bytes)
{
    OlMemory *memory = evaluator->run->memory;
    uint64_t limbs[OL_MAX_LIMBS];
    limbs[0] = 0;
    memcpy(limbs, place, bytes);
    if (slot.type == OL_TYPE_FLOAT)
        return give(evaluator, (OlValue){.type = OL_VALUE_FLOAT, .word = (int64_t)limbs[0]});
    if (slot.type == OL_TYPE_LIST) {
        ol_heap_retain(memory, limbs[0]);
        return give(evaluator, ol_value_word((int64_t)limbs[0]));
    }
    mp_limb_t magnitude[OL_MAX_LIMBS];
    mpz_t view;
    mpz_srcptr integer = ol_range_is_big(slot.range)
                             ? ol_heap_view_big(memory, limbs[0], view)
                             : ol_form_view(ol_slot_form(slot), limbs, magnitude, view);
    return integer ? give_integer(evaluator, integer)
                   : stop(evaluator, OL_STOP_ILLEGAL, "no integer at that address");
}

/* Puts the step's last operand in a port or a field. */
static bool store(Evaluator *evaluator, OlSlot slot, void *place, size_t bytes)
{
    const Frame *frame = evaluator->frame;
    OlMemory *memory = evaluator->run->memory;
    OlValue value = operand(frame, frame->step->operand_count - 1);
    OlIntegerView view;
    uint64_t limbs[OL_MAX_LIMBS], old;
    limbs[0] = value.word;
    if (slot.type == OL_TYPE_LIST) {
        ol_heap_retain(memory, limbs[0]);
    } else if (ol_range_is_big(slot.range)) {
        limbs[0] = ol_heap_new_big(memory, ol_value_view(value, &view));
        if (!limbs[0])
            return decline(evaluator, OL_REASON_MEMORY);
    } else if (slot.range) {
        ol_form_store(ol_slot_form(slot), ol_value_view(value, &view), limbs);
    }
    if (ol_slot_is_counted(slot)) {
        memcpy(&old, place, sizeof old);
        ol_heap_release(memory, evaluator->region, slot, old);
    }
    memcpy(place, limbs, bytes);
    return true;
}

static bool run_port(Evaluator *evaluator, const OlStep *step)
{
    const OlPort *port = &evaluator->region->ports.items[step->index];
    uint64_t *place = ol_memory_ports(evaluator->run->memory) + port->offset;
    size_t bytes = ol_slot_form(port->slot).limbs * sizeof *place;
    return step->kind == OL_STEP_INPUT ? load(evaluator, port->slot, place, bytes)
                                       : store(evaluator, port->slot, place, bytes);
}

static bool run_new_list(Evaluator *evaluator, const Frame *frame)
{
    uint32_t class = frame->function->values.items[frame->step->result].list;
    uint64_t list =
        ol_heap_new_list(evaluator->run->memory, &evaluator->region->lists.items[class], 0);
    return list ? give(evaluator, ol_value_word((int64_t)list))
                : decline(evaluator, OL_REASON_MEMORY);
}

static bool run_resize(Evaluator *evaluator, const OlListClass *class, uint64_t list,
                       OlValue length)
{
    OlIntegerView view;
    if (mpz_sgn(ol_value_view(length, &view)) < 0)
        return stop(evaluator, OL_STOP_ILLEGAL, "a negative length");
    return (length.type == OL_VALUE_WORD &&
            ol_heap_resize_list(evaluator->run->memory, evaluator->region, class, list,
                                length.word)) ||
           decline(evaluator, OL_REASON_MEMORY);
}

/* A step whose first operand is a list. */
static bool run_on_list(Evaluator *evaluator, const Frame *frame)
{
    const OlStep *step = frame->step;
    const OlListClass *class = &evaluator->region->lists.items[operand_slot(frame, 0).list];
    uint64_t list = operand(frame, 0).word, length;
    uint8_t *elements = ol_heap_view_list(evaluator->run->memory, class, list, &length);
    if (!elements)
        return stop(evaluator, OL_STOP_ILLEGAL, "no list at that address");
    if (step->kind == OL_STEP_LENGTH)
        return give(evaluator, ol_value_word((int64_t)length));
    OlValue index = operand(frame, 1);
    if (step->kind == OL_STEP_RESIZE)
        return run_resize(evaluator, class, list, index);
    if (index.type != OL_VALUE_WORD || (uint64_t)index.word >= length)
        return stop(evaluator, OL_STOP_ILLEGAL, "an index out of bounds");
    OlSlot field = class->fields.items[step->index];
    uint8_t *place =
        elements + index.word * ol_list_stride(class) + ol_list_field_offset(class, step->index);
    return step->kind == OL_STEP_GET ? load(evaluator, field, place, ol_list_field_bytes(field))
                                     : store(evaluator, field, place, ol_list_field_bytes(field));
}

static bool run_fuel(Evaluator *evaluator, const Frame *frame)
{
    OlRun *run = evaluator->run;
    if (evaluator->watcher &&
        !evaluator->watcher(evaluator->context, frame->step->probe, frame->values))
        return stop(evaluator, OL_STOP_OUT_OF_FUEL, NULL);
    run->fuel -= frame->step->index;
    if (run->fuel >= 0)
        return true;
    int64_t more = run->poll ? run->poll(run->context) : 0;
    if (more <= 0)
        return stop(evaluator, OL_STOP_OUT_OF_FUEL, ol_reason_name(OL_REASON_OUT_OF_FUEL));
    run->fuel = more;
    return true;
}

/* Enters a block of the innermost frame with the operands of a step, which may be its caller's.
 * They are all read before any is written, as a parameter may be among them. */
static bool enter_block(Evaluator *evaluator, Frame *from, uint32_t index)
{
    Frame *frame = evaluator->frame;
    const OlBlock *block = &frame->function->blocks.items[index];
    uint32_t count = block->parameters.count;
    if (count > evaluator->passing_capacity) {
        OlValue *larger = reallocarray(evaluator->passing, count, sizeof *larger);
        if (!larger)
            return decline(evaluator, OL_REASON_MEMORY);
        evaluator->passing = larger;
        evaluator->passing_capacity = count;
    }
    for (uint32_t i = 0; i < count; i++)
        evaluator->passing[i] = share(evaluator, from, i);
    bool going = true;
    for (uint32_t i = 0; i < count; i++)
        going &= assign(evaluator, frame, block->parameters.items[i], evaluator->passing[i]);
    if (going)
        frame->step = block->steps.items;
    return going;
}

static bool push_frame(Evaluator *evaluator, uint32_t index)
{
    const OlRegionFunction *function = evaluator->region->functions.items[index];
    size_t bytes = sizeof(Frame) + function->values.count * sizeof(OlValue);
    size_t depth_bytes = bytes + (evaluator->frame ? evaluator->frame->depth_bytes : 0);
    if (depth_bytes > OL_HEAP_BASE - OL_STACK_LIMIT)
        return stop(evaluator, OL_STOP_STACK, ol_reason_name(OL_REASON_RECURSION));
    Frame *frame = calloc(1, bytes);
    if (!frame)
        return decline(evaluator, OL_REASON_MEMORY);
    *frame =
        (Frame){evaluator->frame, function, function->blocks.items[0].steps.items, depth_bytes};
    evaluator->frame = frame;
    return true;
}

static void pop_frame(Evaluator *evaluator)
{
    Frame *frame = evaluator->frame;
    for (uint32_t i = 0; i < frame->function->values.count; i++)
        drop(evaluator, frame, i);
    evaluator->frame = frame->caller;
    free(frame);
}

static bool run_return(Evaluator *evaluator)
{
    const Frame *frame = evaluator->frame;
    Frame *caller = frame->caller;
    if (!caller)
        return stop(evaluator, OL_STOP_RETURNED, NULL);
    for (uint32_t i = 0; i < frame->step->operand_count; i++)
        if (!assign(evaluator, caller, caller->step->result + i, share(evaluator, frame, i)))
            return false;
    pop_frame(evaluator);
    caller->step++;
    return true;
}

/* A step after which control goes on to the next. */
static bool run_plain(Evaluator *evaluator)
{
    const Frame *frame = evaluator->frame;
    const OlStep *step = frame->step;
    switch (step->kind) {
    case OL_STEP_CONST:
        return run_const(evaluator, frame);
    case OL_STEP_CELL:
        return run_cell(evaluator, frame);
    case OL_STEP_SELECT:
        return give(evaluator, share(evaluator, frame, operand(frame, 0).word ? 1 : 2));
    case OL_STEP_PICK:
        return run_pick(evaluator, frame);
    case OL_STEP_INPUT:
    case OL_STEP_OUTPUT:
        return run_port(evaluator, step);
    case OL_STEP_LIST:
        return run_new_list(evaluator, frame);
    case OL_STEP_LENGTH:
    case OL_STEP_RESIZE:
    case OL_STEP_GET:
    case OL_STEP_SET:
        return run_on_list(evaluator, frame);
    case OL_STEP_REQUIRE:
        return operand(frame, 0).word || decline(evaluator, step->reason);
    case OL_STEP_FUEL:
        return run_fuel(evaluator, frame);
    default:
        return stop(evaluator, OL_STOP_ILLEGAL, "no such step");
    }
}

static bool run_step(Evaluator *evaluator)
{
    Frame *frame = evaluator->frame;
    const OlStep *step = frame->step;
    bool is_hoisted = step->kind == OL_STEP_CELL && step->cell == OL_CELL_RECIPROCAL;
    for (uint32_t i = 0; i < step->operand_count && !is_hoisted; i++)
        if (!in_range(step->operands[i].range, operand(frame, i)))
            return stop(evaluator, OL_STOP_ILLEGAL, "an operand outside its range");
    switch (step->kind) {
    case OL_STEP_CALL:
        return push_frame(evaluator, step->index) && enter_block(evaluator, frame, 0);
    case OL_STEP_JUMP:
        return enter_block(evaluator, frame, step->targets[0]);
    case OL_STEP_BRANCH:
        return enter_block(evaluator, frame, step->targets[!operand(frame, 0).word]);
    case OL_STEP_RETURN:
        return run_return(evaluator);
    case OL_STEP_DECLINE:
        return decline(evaluator, step->reason);
    default:
        if (!run_plain(evaluator))
            return false;
        frame->step++;
        return true;
    }
}

/* For example "zero-division in gcd, line 3: v4 = mod 12 (v0), 0 (v1)". */
static void give_evidence(const Evaluator *evaluator, OlEvidence *evidence)
{
    const Frame *frame = evaluator->frame;
    evidence->text[0] = evidence->text[sizeof evidence->text - 1] = '\0';
    FILE *out =
        frame && evaluator->cause ? fmemopen(evidence->text, sizeof evidence->text - 1, "w") : NULL;
    if (!out)
        return;
    const OlStep *step = frame->step;
    fprintf(out, "%s in %s", evaluator->cause, frame->function->name ? frame->function->name : "");
    if (evaluator->stop.kind == OL_STOP_DECLINED && step->site < evaluator->region->sites.count)
        fprintf(out, ", line %u", evaluator->region->sites.items[step->site].line);
    fputs(": ", out);
    if (ol_step_result_count(evaluator->region, step))
        fprintf(out, "v%u = ", step->result);
    fputs(ol_step_name(step), out);
    for (uint32_t i = 0; i < step->operand_count; i++) {
        fputs(i ? ", " : " ", out);
        ol_value_print(out, operand(frame, i));
        fprintf(out, " (v%u)", step->operands[i].value);
    }
    fclose(out);
}

OlStop ol_region_watch(const OlRegion *region, OlRun *run, OlEvidence *evidence, OlWatcher *watcher,
                       void *context)
{
    Evaluator evaluator = {.region = region, .run = run, .watcher = watcher, .context = context};
    mpz_init(evaluator.scratch.integer);
    for (bool going = push_frame(&evaluator, 0); going;)
        going = run_step(&evaluator);
    if (evidence)
        give_evidence(&evaluator, evidence);
    while (evaluator.frame)
        pop_frame(&evaluator);
    free(evaluator.passing);
    mpz_clear(evaluator.scratch.integer);
    return evaluator.stop;
}

OlStop ol_region_evaluate(const OlRegion *region, OlRun *run, OlEvidence *evidence)
{
    return ol_region_watch(region, run, evidence, NULL, NULL);
}

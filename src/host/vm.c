/* The VM's loop: frames, control flow and observation. */
#include "host/vm.h"

#include "host/arith.h"
#include "host/operations.h"
#include "host/words.h"

#include <stdlib.h>
#include <string.h>

enum { OBSERVED_ITEMS = 16 }; /* of each tuple or list */

/* One allocation holds a call's place and its registers. */
typedef struct Frame {
    struct Frame *caller;
    uint32_t function, depth, register_count;
    const OlInstruction *code, *at; /* a caller stays at its call */
    OlObserved *observed;
    OlValue registers[];
} Frame;

typedef struct {
    OlVm *vm;
    OlCalculator calculator;
    Frame *frame; /* NULL once the outermost call has returned */
    OlValue result;
} Run;

static inline void observe_integer(OlObserved *observed, bool negative, uint32_t bits)
{
    observed->seen = true;
    observed->negative |= negative;
    observed->bits = OL_MAX(observed->bits, bits);
}

static void observe(OlObserved *observed, OlValue value, int *budget);

/* Tuples can share their items, so a small one may have very many. The budget bounds the visits.
 * A list's items often grow or shrink along it, so it is sampled evenly, with both its ends. */
static void observe_items(OlObserved *observed, OlValue sequence, int *budget)
{
    size_t count = ol_sequence_count(sequence);
    bool spread = sequence.type == OL_VALUE_LIST && count > OBSERVED_ITEMS;
    for (size_t i = 0; i < OL_MIN(count, OBSERVED_ITEMS) && --*budget >= 0; i++) {
        size_t at = spread ? i * (count - 1) / (OBSERVED_ITEMS - 1) : i;
        observe(observed, ol_sequence_get(sequence, at), budget);
    }
}

static void observe(OlObserved *observed, OlValue value, int *budget)
{
    OlIntegerView view;
    if (value.type == OL_VALUE_WORD || value.type == OL_VALUE_BOOL)
        observe_integer(observed, value.word < 0, 63 - __builtin_clrsbll(value.word));
    else if (value.type == OL_VALUE_BIG)
        observe_integer(observed, value.big->size < 0,
                        ol_integer_value_bits(ol_value_view(value, &view)));
    else if (ol_value_is_sequence(value))
        observe_items(observed, value, budget);
}

/* Takes over the caller's reference to the value. */
static inline void assign(Frame *frame, uint32_t target, OlValue value)
{
    ol_value_release(frame->registers[target]);
    frame->registers[target] = value;
    if (frame->observed)
        observe(&frame->observed[target], value, &(int){OBSERVED_ITEMS * OBSERVED_ITEMS});
}

static inline OlReason finish(Frame *frame, OlValue value)
{
    assign(frame, frame->at++->result, value);
    return OL_REASON_NONE;
}

static bool push_frame(Run *run, uint32_t index)
{
    const OlFunction *function = run->vm->module->functions.items[index];
    uint32_t count = function->register_names.count;
    Frame *frame = malloc(sizeof *frame + count * sizeof *frame->registers);
    if (!frame)
        return false;
    *frame = (Frame){
        .caller = run->frame,
        .function = index,
        .depth = run->frame ? run->frame->depth + 1 : 0,
        .register_count = count,
        .code = function->code.items,
        .at = function->code.items,
        .observed = run->vm->observed ? run->vm->observed[index] : NULL,
    };
    memset(frame->registers, 0, count * sizeof *frame->registers);
    run->frame = frame;
    return true;
}

static void pop_frame(Run *run)
{
    Frame *frame = run->frame;
    for (uint32_t i = 0; i < frame->register_count; i++)
        ol_value_release(frame->registers[i]);
    run->frame = frame->caller;
    free(frame);
}

static OlReason give_back(Run *run, OlValue value)
{
    pop_frame(run);
    if (run->frame)
        return finish(run->frame, value);
    run->result = value;
    return OL_REASON_NONE;
}

static OlValue operand(const Frame *frame, uint32_t index)
{
    return frame->registers[frame->at->operands[index]];
}

static OlReason call(Run *run)
{
    OlVm *vm = run->vm;
    const Frame *caller = run->frame;
    uint32_t function = caller->at->immediates[0];
    if (caller->depth >= vm->depth_limit)
        return OL_REASON_RECURSION;
    if (!push_frame(run, function))
        return OL_REASON_MEMORY;
    Frame *frame = run->frame;
    for (uint32_t i = 0; i < caller->at->operand_count; i++)
        assign(frame, i, ol_value_retain(operand(caller, i)));
    OlValue result;
    if (vm->intercept &&
        vm->intercept(vm, function, frame->registers, vm->depth_limit - frame->depth, &result))
        return give_back(run, result);
    return OL_REASON_NONE;
}

static OlReason make_tuple(Frame *frame)
{
    uint32_t count = frame->at->operand_count;
    for (uint32_t i = 0; i < count; i++)
        if (ol_value_depth(operand(frame, i)) >= OL_MAX_TUPLE_DEPTH)
            return OL_REASON_TOO_LARGE;
    OlValue tuple;
    if (!ol_value_tuple(&tuple, count))
        return OL_REASON_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        tuple.tuple->items[i] = ol_value_retain(operand(frame, i));
    return finish(frame, tuple);
}

static OlReason make_list(Frame *frame)
{
    OlValue list;
    if (!ol_value_list(&list, frame->at->operand_count))
        return OL_REASON_MEMORY;
    for (uint32_t i = 0; i < frame->at->operand_count; i++) {
        bool nests = ol_list_may_hold(list.list, operand(frame, i));
        if (!nests || !ol_list_append(list.list, ol_value_retain(operand(frame, i)))) {
            ol_value_release(list);
            return nests ? OL_REASON_MEMORY : OL_REASON_TOO_LARGE;
        }
    }
    return finish(frame, list);
}

static OlReason expect(Frame *frame)
{
    OlValue value = operand(frame, 0);
    if (!ol_value_is_sequence(value))
        return OL_REASON_TYPE;
    if (ol_sequence_count(value) != frame->at->immediates[0])
        return OL_REASON_INDEX;
    frame->at++;
    return OL_REASON_NONE;
}

static OlReason print(FILE *output, Frame *frame)
{
    if (!output)
        return OL_REASON_STATEMENT;
    for (uint32_t i = 0; i < frame->at->operand_count; i++) {
        fputs(i ? " " : "", output);
        ol_value_print(output, operand(frame, i));
    }
    fputc('\n', output);
    frame->at++;
    return OL_REASON_NONE;
}

static OlReason operate(OlCalculator *calculator, Frame *frame)
{
    OlValue operands[OL_MAX_OPERATION_OPERANDS], result;
    for (uint32_t i = 0; i < frame->at->operand_count; i++)
        operands[i] = operand(frame, i);
    OlReason reason = ol_operate(calculator, frame->at->op, operands, &result);
    if (!reason && frame->at->result != OL_NONE)
        return finish(frame, result);
    frame->at += !reason;
    return reason;
}

static inline OlReason step(Run *run, Frame *frame)
{
    const OlInstruction *instruction = frame->at;
    OlValue result;
    if (instruction->operand_count == 2) {
        OlValue a = operand(frame, 0), b = operand(frame, 1);
        if (a.type == OL_VALUE_WORD && b.type == OL_VALUE_WORD &&
            ol_word_operate(instruction->op, a.word, b.word, &result))
            return finish(frame, result);
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operand(frame, i).type < OL_VALUE_NONE)
            return operand(frame, i).type == OL_VALUE_UNBOUND ? OL_REASON_UNBOUND : OL_REASON_VALUE;
    uint32_t immediate = instruction->immediates[0];
    switch (instruction->op) {
    case OL_OP_CONST:
        return finish(frame, ol_value_retain(run->vm->module->constants.items[immediate]));
    case OL_OP_GLOBAL:
        return finish(frame, ol_value_retain(run->vm->globals[immediate]));
    case OL_OP_MOVE:
        return finish(frame, ol_value_retain(operand(frame, 0)));
    case OL_OP_UNBIND:
        return finish(frame, (OlValue){.type = OL_VALUE_UNBOUND});
    case OL_OP_TUPLE:
        return make_tuple(frame);
    case OL_OP_LIST:
        return make_list(frame);
    case OL_OP_EXPECT:
        return expect(frame);
    case OL_OP_CALL:
        return call(run);
    case OL_OP_PRINT:
        return print(run->vm->output, frame);
    case OL_OP_CHECKPOINT:
        run->vm->checkpoints += frame->depth == 0;
        frame->at++;
        return OL_REASON_NONE;
    case OL_OP_JUMP:
        frame->at = frame->code + immediate;
        return OL_REASON_NONE;
    case OL_OP_BRANCH:
        frame->at = frame->code + instruction->immediates[!ol_value_truth(operand(frame, 0))];
        return OL_REASON_NONE;
    case OL_OP_RETURN:
    case OL_OP_LEAVE:
        return give_back(run, ol_value_retain(operand(frame, 0)));
    case OL_OP_FAIL:
        return immediate;
    default:
        return operate(&run->calculator, frame);
    }
}

static OlReason execute(Run *run)
{
    OlReason reason = OL_REASON_NONE;
    while (!reason && run->frame) {
        if (run->vm->fuel <= 0)
            return OL_REASON_OUT_OF_FUEL;
        run->vm->fuel--;
        reason = step(run, run->frame);
    }
    return reason;
}

OlVmOutcome ol_vm_call(OlVm *vm, uint32_t function, const OlValue *arguments)
{
    OlListLog log = {0};
    Run run = {.vm = vm, .calculator = {.fuel = &vm->fuel, .log = vm->undo ? &log : NULL}};
    OlVmOutcome outcome = {.reason = OL_REASON_MEMORY, .function = function};
    if (!push_frame(&run, function))
        return outcome;
    for (uint32_t i = 0; i < vm->module->functions.items[function]->parameter_count; i++)
        assign(run.frame, i, ol_value_retain(arguments[i]));
    run.calculator.bit_limit = vm->bit_limit
                                   ? OL_MAX(64, OL_MIN(vm->bit_limit, OL_MAX_INTEGER_BITS))
                                   : OL_MAX_INTEGER_BITS;
    mpz_init(run.calculator.scratch);
    outcome.reason = execute(&run);
    mpz_clear(run.calculator.scratch);
    ol_list_log_close(&log, outcome.reason || vm->undo == OL_UNDO_ALWAYS);
    outcome.result = run.result;
    if (run.frame) {
        outcome.function = run.frame->function;
        outcome.at = run.frame->at - run.frame->code;
    }
    while (run.frame)
        pop_frame(&run);
    return outcome;
}

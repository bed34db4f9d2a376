/* The VM cannot stop in mid-call, but a function that prints nothing can be started again. So each
 * call first gets a short budget on the VM, and one that uses it up starts over on the device. */
#include "offload/embedded.h"

#include "host/vm.h"
#include "offload/record.h"

#include <stdlib.h>

/* The VM's fuel that makes a function hot. */
enum { HOT_FUEL = 20 * OL_HOT_VISITS };

typedef struct {
    OlUnit *unit;
    int64_t cold_fuel; /* what is left to spend on the VM before it is hot */
    uint32_t rest;
} Function;

typedef struct {
    OlRuntime *runtime;
    Function *functions;
    OlValue *passed; /* room for any function's parameters and the globals */
} Program;

static bool offer(OlVm *vm, uint32_t index, const OlValue *arguments, uint32_t depth_left,
                  OlValue *result)
{
    Program *program = vm->context;
    Function *function = &program->functions[index];
    const OlFunction *code = vm->module->functions.items[index];
    if (!function->unit) {
        OlRecord *record =
            ol_record_new(program->runtime, code->name, code->file, code->line, false);
        function->unit = record ? ol_unit_new(record, vm->module, index) : NULL;
    }
    if (!function->unit)
        return false;
    for (uint32_t i = 0; i < code->parameter_count; i++)
        program->passed[i] = arguments[i];
    for (uint32_t i = 0; i < vm->module->globals.count; i++)
        program->passed[code->parameter_count + i] = vm->globals[i];
    /* The VM starts a declined call again, so it has no use for checkpoints' state. */
    OlCall call = {.arguments = program->passed, .depth_left = depth_left};
    OlReason reason = ol_unit_call(function->unit, &call);
    function->rest = call.rest;
    *result = call.result;
    return reason == OL_REASON_NONE;
}

static bool intercept(OlVm *vm, uint32_t index, const OlValue *arguments, uint32_t depth_left,
                      OlValue *result)
{
    Function *function = &((Program *)vm->context)->functions[index];
    if (function->rest) {
        function->rest -= function->rest != OL_REST_FOREVER;
        return false;
    }
    if (function->cold_fuel > 0) {
        OlVm trial = {.module = vm->module,
                      .globals = vm->globals,
                      .fuel = function->cold_fuel,
                      .depth_limit = depth_left,
                      .bit_limit = vm->bit_limit,
                      .undo = OL_UNDO_IF_STOPPED};
        OlVmOutcome outcome = ol_vm_call(&trial, index, arguments);
        function->cold_fuel = trial.fuel - 1;
        *result = outcome.result;
        if (outcome.reason != OL_REASON_OUT_OF_FUEL)
            return outcome.reason == OL_REASON_NONE;
    }
    return offer(vm, index, arguments, depth_left, result);
}

static bool run_program(Program *program, const OlModule *module, uint32_t function,
                        const OlValue *arguments, FILE *output, OlValue *result, OlError *error)
{
    for (uint32_t i = 0; i < module->functions.count; i++)
        program->functions[i].cold_fuel = program->runtime->options.eager ? 0 : HOT_FUEL;
    OlVm vm = {.module = module,
               .globals = arguments + module->functions.items[function]->parameter_count,
               .fuel = INT64_MAX,
               .depth_limit = OL_EMBEDDED_DEPTH,
               .bit_limit = OL_EMBEDDED_BITS,
               .output = output,
               .intercept = intercept,
               .context = program};
    if (intercept(&vm, function, arguments, OL_EMBEDDED_DEPTH - 1, result))
        return true;
    OlVmOutcome outcome = ol_vm_call(&vm, function, arguments);
    *result = outcome.result;
    if (!outcome.reason)
        return true;
    const OlFunction *stopped = module->functions.items[outcome.function];
    return ol_fail_at(error, stopped->code.items[outcome.at].line, 0, "in %s: %s (%s)",
                      stopped->name, ol_reason_meaning(outcome.reason),
                      ol_reason_name(outcome.reason));
}

bool ol_embedded_run(OlRuntime *runtime, const OlModule *module, uint32_t function,
                     const OlValue *arguments, FILE *output, OlValue *result, OlError *error)
{
    size_t most_parameters = 1;
    OL_EACH(each, module->functions)
        most_parameters = OL_MAX(most_parameters, (*each)->parameter_count);
    Program program = {runtime, calloc(module->functions.count + 1, sizeof(Function)),
                       calloc(most_parameters + module->globals.count, sizeof(OlValue))};
    bool finished = program.functions && program.passed
                        ? run_program(&program, module, function, arguments, output, result, error)
                        : ol_fail(error, OL_ERROR_MEMORY, "out of memory");
    for (uint32_t i = 0; program.functions && i < module->functions.count; i++)
        ol_unit_free(program.functions[i].unit);
    free(program.functions);
    free(program.passed);
    return finished;
}

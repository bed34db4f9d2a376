/* The bytecode builder. Each allocation is a stage of its own, so nothing unwinds to the caller. */
#include "host/builder.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t function, at; /* OL_NONE until it is placed */
} Label;

struct OlBuilder {
    OlModule *module;
    OlError error;    /* the first failure */
    uint32_t current; /* the chosen function */
    OlIndexVec lines; /* the present line of each function */
    OL_VEC(Label) labels;
};

typedef struct {
    const void *items;
    size_t size;
    uint32_t *capacity; /* of the vector to grow, or NULL for a plain copy */
    void *result;
} Request;

static bool failed(const OlBuilder *builder)
{
    return builder->error.status != OL_OK;
}

static void misuse(OlBuilder *builder, const char *message)
{
    if (!failed(builder))
        ol_fail(&builder->error, OL_ERROR_INPUT, "%s", message);
}

static void answer(OlArena *arena, void *context)
{
    Request *request = context;
    request->result = request->capacity
                          ? ol_vec_grow(arena, request->items, request->capacity, request->size)
                          : ol_arena_copy(arena, request->items, request->size, 1);
}

/* NULL once the builder has failed. */
static void *allocate(OlBuilder *builder, Request request)
{
    if (!failed(builder))
        ol_arena_run(&builder->module->arena, answer, &request, &builder->error);
    return request.result;
}

static const char *copy_string(OlBuilder *builder, const char *text)
{
    return text ? allocate(builder, (Request){.items = text, .size = strlen(text) + 1}) : NULL;
}

/* As OL_PUSH, but gives OL_NONE once the builder has failed. */
#define PUSH(builder, vec, ...)                                                                \
    ({                                                                                         \
        typeof(*(vec).items) item_ = (__VA_ARGS__);                                            \
        if ((vec).count == (vec).capacity)                                                     \
            (vec).items =                                                                      \
                allocate(builder, (Request){(vec).items, sizeof item_, &(vec).capacity, NULL}) \
                    ?: (vec).items;                                                            \
        failed(builder) ? OL_NONE : ((vec).items[(vec).count] = item_, (vec).count++);         \
    })

/* NULL once the builder has failed. */
static OlFunction *chosen(OlBuilder *builder)
{
    if (builder->current >= builder->module->functions.count)
        misuse(builder, "no function is chosen");
    return failed(builder) ? NULL : builder->module->functions.items[builder->current];
}

OlBuilder *ol_builder_new(void)
{
    OlBuilder *builder = calloc(1, sizeof *builder);
    OlModule *module = calloc(1, sizeof *module);
    if (!builder || !module) {
        free(builder);
        free(module);
        return NULL;
    }
    builder->module = module;
    builder->current = OL_NONE;
    return builder;
}

void ol_builder_discard(OlBuilder *builder)
{
    if (builder)
        ol_module_free(builder->module);
    free(builder);
}

static void resolve_labels(OlBuilder *builder, uint32_t function)
{
    OL_EACH(instruction, builder->module->functions.items[function]->code) {
        for (uint32_t i = 0; i < ol_op_target_count(instruction->op); i++) {
            uint32_t label = instruction->immediates[i];
            if (label < builder->labels.count && builder->labels.items[label].function == function)
                instruction->immediates[i] = builder->labels.items[label].at;
            else
                misuse(builder, "a jump to a label that is not placed in its function");
        }
    }
}

OlModule *ol_builder_finish(OlBuilder *builder, OlError *error)
{
    OlModule *module = builder->module;
    for (uint32_t function = 0; function < module->functions.count; function++)
        resolve_labels(builder, function);
    if (failed(builder) || !ol_module_verify(module, &builder->error)) {
        *error = builder->error;
        ol_builder_discard(builder);
        return NULL;
    }
    free(builder);
    return module;
}

uint32_t ol_build_function(OlBuilder *builder, const char *name, const char *file, uint32_t line)
{
    OlFunction function = {
        .name = copy_string(builder, name ? name : ""),
        .file = copy_string(builder, file ? file : ""),
        .line = line,
    };
    PUSH(builder, builder->lines, line);
    return PUSH(builder, builder->module->functions,
                allocate(builder, (Request){.items = &function, .size = sizeof function}));
}

uint32_t ol_build_global(OlBuilder *builder, const char *name)
{
    return PUSH(builder, builder->module->globals, copy_string(builder, name ? name : ""));
}

void ol_build_in(OlBuilder *builder, uint32_t function)
{
    builder->current = function;
}

void ol_build_line(OlBuilder *builder, uint32_t line)
{
    if (chosen(builder))
        builder->lines.items[builder->current] = line;
}

uint32_t ol_build_register(OlBuilder *builder, const char *name)
{
    OlFunction *function = chosen(builder);
    return function ? PUSH(builder, function->register_names, copy_string(builder, name)) : OL_NONE;
}

uint32_t ol_build_parameter(OlBuilder *builder, const char *name)
{
    OlFunction *function = chosen(builder);
    if (function && function->parameter_count++ != function->register_names.count)
        misuse(builder, "a parameter comes after another register");
    return ol_build_register(builder, name);
}

uint32_t ol_build_label(OlBuilder *builder)
{
    return PUSH(builder, builder->labels, (Label){OL_NONE, OL_NONE});
}

void ol_build_place(OlBuilder *builder, uint32_t label)
{
    OlFunction *function = chosen(builder);
    if (label >= builder->labels.count || builder->labels.items[label].at != OL_NONE)
        misuse(builder, "a label is placed twice, or was never made");
    else if (function)
        builder->labels.items[label] = (Label){builder->current, function->code.count};
}

void ol_build(OlBuilder *builder, OlInstruction instruction)
{
    if ((unsigned)instruction.op >= OL_OP_COUNT)
        return misuse(builder, "no such operation");
    OlFunction *function = chosen(builder);
    if (!function)
        return;
    if (!ol_ops[instruction.op].writes)
        instruction.result = OL_NONE;
    if (instruction.line == 0)
        instruction.line = builder->lines.items[builder->current];
    instruction.operands =
        allocate(builder, (Request){.items = instruction.operands,
                                    .size = instruction.operand_count * sizeof(uint32_t)});
    PUSH(builder, function->code, instruction);
}

void ol_build_constant(OlBuilder *builder, uint32_t result, OlValue value)
{
    uint32_t constant = PUSH(builder, builder->module->constants, value);
    if (constant != OL_NONE)
        ol_value_retain(value);
    ol_build(builder, (OlInstruction){OL_OP_CONST, .result = result, .immediates = {constant}});
}

void ol_build_unary(OlBuilder *builder, OlOp op, uint32_t result, uint32_t a)
{
    ol_build(builder, (OlInstruction){op, .result = result, .operand_count = 1, .operands = &a});
}

void ol_build_binary(OlBuilder *builder, OlOp op, uint32_t result, uint32_t a, uint32_t b)
{
    const uint32_t both[] = {a, b};
    ol_build(builder, (OlInstruction){op, .result = result, .operand_count = 2, .operands = both});
}

void ol_build_jump(OlBuilder *builder, uint32_t label)
{
    ol_build(builder, (OlInstruction){OL_OP_JUMP, .immediates = {label}});
}

void ol_build_branch(OlBuilder *builder, uint32_t condition, uint32_t if_true, uint32_t if_false)
{
    ol_build(builder, (OlInstruction){OL_OP_BRANCH, .operand_count = 1, .operands = &condition,
                                      .immediates = {if_true, if_false}});
}

void ol_build_fail(OlBuilder *builder, OlReason reason)
{
    ol_build(builder, (OlInstruction){OL_OP_FAIL, .immediates = {reason}});
}

/* Builds a bytecode module. It never unwinds, so a host may call it from its own frames:
 * the first failure is kept, later calls do nothing, and ol_builder_finish reports it. */
#ifndef OL_HOST_BUILDER_H
#define OL_HOST_BUILDER_H

#include "host/bytecode.h"

typedef struct OlBuilder OlBuilder;

/* NULL when memory runs out. */
OlBuilder *ol_builder_new(void);
/* Frees the builder and gives the verified module, or NULL and the error. */
OlModule *ol_builder_finish(OlBuilder *builder, OlError *error);
void ol_builder_discard(OlBuilder *builder);

/* Declares a function, so that calls can name it. Strings are copied. */
uint32_t ol_build_function(OlBuilder *builder, const char *name, const char *file, uint32_t line);
uint32_t ol_build_global(OlBuilder *builder, const char *name);
/* Chooses the function that the calls below add to. It may be left and chosen again. */
void ol_build_in(OlBuilder *builder, uint32_t function);
void ol_build_line(OlBuilder *builder, uint32_t line);

/* Parameters come before other registers. Widths are speculated register by register, so a fresh
 * temporary (name NULL) for each intermediate result gives the best code. */
uint32_t ol_build_parameter(OlBuilder *builder, const char *name);
uint32_t ol_build_register(OlBuilder *builder, const char *name);
uint32_t ol_build_label(OlBuilder *builder);
void ol_build_place(OlBuilder *builder, uint32_t label);

/* Adds any instruction, copying its operands. Targets are labels. */
void ol_build(OlBuilder *builder, OlInstruction instruction);
/* Short forms. ol_build_constant retains the value. */
void ol_build_constant(OlBuilder *builder, uint32_t result, OlValue value);
void ol_build_unary(OlBuilder *builder, OlOp op, uint32_t result, uint32_t a);
void ol_build_binary(OlBuilder *builder, OlOp op, uint32_t result, uint32_t a, uint32_t b);
void ol_build_jump(OlBuilder *builder, uint32_t label);
void ol_build_branch(OlBuilder *builder, uint32_t condition, uint32_t if_true, uint32_t if_false);
void ol_build_fail(OlBuilder *builder, OlReason reason);

#endif

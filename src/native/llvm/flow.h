/* The functions of an image: their blocks, vector lengths and live registers. */
#ifndef OL_NATIVE_LLVM_FLOW_H
#define OL_NATIVE_LLVM_FLOW_H

#include "backend_svp64/image.h"
#include "backend_svp64/isa.h"
#include "lanes/stream.h"
#include "support/graph.h"

/* The machine's state as variables: registers, and flags one bit each. */
enum {
    OL_VAR_FPR = OL_SV_REGISTERS, /* the GPRs come first */
    OL_VAR_CTR = 2 * OL_SV_REGISTERS,
    OL_VAR_CA,
    OL_VAR_CA32,
    OL_VAR_OV,
    OL_VAR_OV32,
    OL_VAR_SO,
    OL_VAR_CR, /* numbered as CR bit operands are */
    OL_VAR_COUNT = OL_VAR_CR + 4 * OL_SV_REGISTERS,
};

typedef struct {
    uint64_t bits[(OL_VAR_COUNT + 63) / 64];
} OlVariables;

/* An instruction in its place. */
typedef struct {
    OlSvInsn insn;
    uint32_t word;
    int vl, maxvl;   /* negative if unknown */
    uint32_t callee; /* of a `bl` */
    /* If not 0, this stands for the whole loop of a stream, which has so many words. */
    uint32_t stream_words;
    OlStreamKind stream;
} OlPlaced;

typedef struct {
    uint32_t first, end;  /* instructions */
    bool illegal;         /* it ends at a word that is no instruction */
    uint32_t taken, next; /* blocks, or OL_NONE */
    OlVariables reads;    /* before it writes them; a call ends its block and is left out */
    OlVariables writes;
    OlVariables live;        /* on entry */
    OlVariables loop_writes; /* for a loop's head, by all of the loop */
} OlFlowBlock;

typedef struct {
    const OlSymbol *symbol;
    OL_VEC(OlPlaced) code;
    OL_VEC(OlFlowBlock) blocks; /* block 0 is empty, so that nothing jumps to it */
    OlGraph *graph;
    bool called, calls;
    OlVariables results;
} OlFlow;

/* Gives one for each symbol. Unwinds if the image breaks the calling convention. */
OlFlow *ol_flow_analyse(OlArena *arena, const OlImage *image);

/* The word that a `b`, `bc` or `bl` goes to. */
int64_t ol_flow_target(const OlPlaced *placed);

/* The variables of the set that the calling convention lets pass between functions. */
OlVariables ol_flow_passed(OlVariables set);
OlIndexVec ol_flow_list(OlArena *arena, const OlVariables *set);

[[noreturn]] void ol_flow_refuse(OlArena *arena, uint32_t word, const char *cause);

#endif

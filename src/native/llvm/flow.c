/* Recovers functions from an image's bytes.
 *
 * Each symbol is decoded and cut into blocks. A forward pass finds VL at each instruction, which
 * says what registers it touches. Liveness then runs over all functions at once: a call reads what
 * is live at its callee's entry, and a return reads what is live after any call of its function.
 * The loop of a stream counts as one instruction, and ends its block. */
#include "native/llvm/flow.h"

#include "backend_svp64/strips.h"
#include "native/plugin.h"

#include <string.h>

enum { VL_UNKNOWN = -1, VL_UNREACHED = -2 };

typedef struct {
    OlArena *arena;
    const OlImage *image;
    OlFlow *flows;
    uint32_t *block_at;  /* by word; 0 where none starts */
    uint32_t *symbol_at; /* by word: its index plus 1 */
    uint64_t elements;
    OlStripCode strips[OL_STREAM_KIND_COUNT];
} Analysis;

void ol_flow_refuse(OlArena *arena, uint32_t word, const char *cause)
{
    ol_arena_fail(arena, OL_ERROR_INPUT, "cannot translate the instruction at byte %u: %s",
                  4 * word, cause);
}

int64_t ol_flow_target(const OlPlaced *placed)
{
    return (int64_t)placed->word + placed->insn.operands[placed->insn.op == OL_SV_BC ? 2 : 0] / 4;
}

static bool jumps(const OlSvInsn *insn)
{
    return insn->op == OL_SV_B || insn->op == OL_SV_BC;
}

static uint32_t length_of(const OlPlaced *placed)
{
    return placed->stream_words ? placed->stream_words : ol_sv_length(&placed->insn);
}

/* Its first instruction, which stands for it, is never a branch. */
static void recognise_stream(const Analysis *analysis, OlPlaced *placed, uint32_t room)
{
    const uint32_t *words = analysis->image->code.items + placed->word;
    for (OlStreamKind kind = 0; kind < OL_STREAM_KIND_COUNT; kind++) {
        const OlStripCode *code = &analysis->strips[kind];
        if (*words == *code->words && code->count <= room &&
            memcmp(words, code->words, code->count * sizeof *words) == 0) {
            placed->stream = kind;
            placed->stream_words = code->count;
        }
    }
}

/* Decodes a function, and marks the words that are jumped to. Illegal words are left out. */
static void decode(Analysis *analysis, OlFlow *flow)
{
    const OlImage *image = analysis->image;
    const OlSymbol *symbol = flow->symbol;
    for (uint32_t word = symbol->start; word < symbol->end;) {
        OlPlaced placed = {.word = word};
        if (!ol_sv_decode(image->code.items + word, symbol->end - word, &placed.insn) ||
            !ol_sv_can_run(&placed.insn)) {
            word++;
            continue;
        }
        recognise_stream(analysis, &placed, symbol->end - word);
        int64_t target = ol_flow_target(&placed);
        if (jumps(&placed.insn)) {
            if (target < symbol->start || target >= symbol->end)
                ol_flow_refuse(analysis->arena, word, "it jumps out of its function");
            analysis->block_at[target] = OL_NONE;
        } else if (placed.insn.op == OL_SV_BL) {
            if (target < 0 || target >= image->code.count || !analysis->symbol_at[target])
                ol_flow_refuse(analysis->arena, word, "it calls no function's start");
            placed.callee = analysis->symbol_at[target] - 1;
            analysis->flows[placed.callee].called = flow->calls = true;
        }
        OL_PUSH(analysis->arena, flow->code, placed);
        word += length_of(&placed);
    }
}

static void cut_blocks(Analysis *analysis, OlFlow *flow)
{
    OL_PUSH(analysis->arena, flow->blocks, (OlFlowBlock){.taken = OL_NONE, .next = 1});
    uint32_t index = 0;
    for (uint32_t word = flow->symbol->start; word < flow->symbol->end;) {
        OlFlowBlock block = {.first = index, .taken = OL_NONE, .next = flow->blocks.count + 1};
        analysis->block_at[word] = flow->blocks.count;
        for (bool ended = false; !ended;) {
            block.illegal = index == flow->code.count || flow->code.items[index].word != word;
            if (block.illegal) {
                block.next = OL_NONE;
                word++;
                break;
            }
            const OlPlaced *placed = &flow->code.items[index++];
            const OlSvInsn *insn = &placed->insn;
            word += length_of(placed);
            if (insn->op == OL_SV_B || insn->op == OL_SV_BCLR)
                block.next = OL_NONE;
            ended = placed->stream_words || ol_sv_info(insn)->flags & OL_SV_BRANCHES ||
                    word == flow->symbol->end || analysis->block_at[word];
        }
        block.end = index;
        OL_PUSH(analysis->arena, flow->blocks, block);
    }
}

/* The instruction that ends a block, or NULL. */
static const OlPlaced *last_of(const OlFlow *flow, const OlFlowBlock *block)
{
    return block->illegal || block->first == block->end ? NULL : &flow->code.items[block->end - 1];
}

static void link_blocks(Analysis *analysis, OlFlow *flow)
{
    OlArena *arena = analysis->arena;
    flow->graph = ol_graph_new(arena, flow->blocks.count);
    for (uint32_t index = 0; index < flow->blocks.count; index++) {
        OlFlowBlock *block = &flow->blocks.items[index];
        const OlPlaced *last = last_of(flow, block);
        if (block->next == flow->blocks.count)
            ol_flow_refuse(arena, flow->symbol->end - 1, "it runs off the end of its function");
        if (block->next != OL_NONE)
            ol_graph_add_edge(arena, flow->graph, index, block->next);
        if (last && jumps(&last->insn)) {
            block->taken = analysis->block_at[ol_flow_target(last)];
            if (block->taken == OL_NONE)
                ol_flow_refuse(arena, last->word, "it jumps into an instruction");
            ol_graph_add_edge(arena, flow->graph, index, block->taken);
        }
    }
    ol_graph_analyse(arena, flow->graph);
    if (flow->graph->irreducible)
        ol_flow_refuse(arena, flow->symbol->start, "its function has a loop with two entries");
}

static int mark_lengths(OlFlow *flow, const OlFlowBlock *block, int vl)
{
    for (uint32_t index = block->first; index < block->end; index++) {
        OlPlaced *placed = &flow->code.items[index];
        placed->vl = placed->maxvl = vl;
        if (placed->stream_words || placed->insn.op == OL_SV_BL)
            vl = VL_UNKNOWN;
        else if (placed->insn.op == OL_SV_SETVL)
            vl = placed->insn.operands[2]; /* any other form is refused later */
    }
    return vl;
}

static void find_lengths(OlArena *arena, OlFlow *flow)
{
    int *entry = OL_NEW(arena, int, flow->blocks.count);
    for (uint32_t index = 0; index < flow->blocks.count; index++)
        entry[index] = index ? VL_UNREACHED : VL_UNKNOWN;
    for (bool changed = true; changed;) {
        changed = false;
        OL_EACH(index, flow->graph->order) {
            int vl = mark_lengths(flow, &flow->blocks.items[*index], entry[*index]);
            OL_EACH(next, flow->graph->nodes[*index].successors) {
                int joined = entry[*next] == VL_UNREACHED || entry[*next] == vl ? vl : VL_UNKNOWN;
                changed |= joined != entry[*next];
                entry[*next] = joined;
            }
        }
    }
}

static bool merge(OlVariables *set, const OlVariables *other)
{
    return ol_bits_merge(set->bits, other->bits, OL_VAR_COUNT);
}

/* Turns a run of registers into a run of variables. Functions keep no LR, VL, SO or CA32. */
static void find_variables(const OlSvAccess *access, int *first, int *end)
{
    static const int specials[OL_SV_SPECIAL_COUNT][2] = {
        [OL_SV_REG_CA] = {OL_VAR_CA, OL_VAR_CA + 1},
        [OL_SV_REG_OV] = {OL_VAR_OV, OL_VAR_OV32 + 1},
        [OL_SV_REG_CTR] = {OL_VAR_CTR, OL_VAR_CTR + 1},
    };
    if (access->file == OL_SV_FILE_SPECIAL) {
        *first = specials[access->first][0];
        *end = specials[access->first][1];
        return;
    }
    int base = access->file == OL_SV_FILE_GPR   ? 0
               : access->file == OL_SV_FILE_FPR ? OL_VAR_FPR
                                                : OL_VAR_CR;
    int scale = access->file == OL_SV_FILE_CR ? 4 : 1;
    *first = base + scale * access->first;
    *end = base + scale * OL_MIN(access->first + access->count, OL_SV_REGISTERS);
}

static void note_accesses(OlFlowBlock *block, const OlPlaced *placed)
{
    OlSvAccess list[OL_SV_MAX_ACCESSES];
    int count = ol_sv_accesses(&placed->insn, OL_MAX(placed->vl, 0), OL_MAX(placed->vl, 0), list);
    OlVariables written = {0};
    for (int index = 0; index < count; index++) {
        int first, end;
        find_variables(&list[index], &first, &end);
        for (int variable = first; variable < end; variable++) {
            if (list[index].role & OL_SV_ROLE_READ && !ol_bits_has(block->writes.bits, variable))
                ol_bits_add(block->reads.bits, variable);
            if (list[index].role & OL_SV_ROLE_WRITE)
                ol_bits_add(written.bits, variable);
        }
    }
    merge(&block->writes, &written);
}

static void note_stream(OlFlowBlock *block, OlStreamKind kind)
{
    for (OlStreamField field = 0; field < OL_STREAM_FIELD_COUNT; field++) {
        int reg = ol_strip_register(field);
        if (ol_stream_uses(kind, field) && !ol_bits_has(block->writes.bits, reg))
            ol_bits_add(block->reads.bits, reg);
    }
    if (ol_streams[kind].gives)
        ol_bits_add(block->writes.bits, ol_strip_register(OL_STREAM_CARRY));
}

static void find_accesses(Analysis *analysis, OlFlow *flow)
{
    OL_EACH(index, flow->graph->order) {
        OlFlowBlock *block = &flow->blocks.items[*index];
        /* Any block may trap, which reports the fuel. */
        ol_bits_add(block->reads.bits, OL_REG_FUEL);
        for (uint32_t at = block->first; at < block->end; at++) {
            const OlPlaced *placed = &flow->code.items[at];
            if (placed->stream_words)
                note_stream(block, placed->stream);
            else
                note_accesses(block, placed);
            analysis->elements += placed->insn.vectors ? OL_MAX(placed->vl, 1) : 1;
        }
    }
    if (analysis->elements > OL_NATIVE_MAX_ELEMENTS)
        ol_arena_fail(analysis->arena, OL_ERROR_LIMIT,
                      "the image has more than %d element operations", OL_NATIVE_MAX_ELEMENTS);
}

OlVariables ol_flow_passed(OlVariables set)
{
    static const int others[] = {OL_REG_SCRATCH, OL_REG_STACK, OL_REG_CONSTANTS, OL_REG_SERVICE,
                                 OL_REG_PORTS};
    for (size_t index = 0; index < OL_COUNT(others); index++)
        ol_bits_remove(set.bits, others[index]);
    static_assert(OL_VAR_CTR % 64 == 0, "the registers fill whole words");
    for (size_t index = OL_VAR_CTR / 64; index < OL_COUNT(set.bits); index++)
        set.bits[index] = 0;
    return set;
}

OlIndexVec ol_flow_list(OlArena *arena, const OlVariables *set)
{
    OlIndexVec list = {0};
    for (uint32_t index = 0; index < OL_COUNT(set->bits); index++)
        for (uint64_t bits = set->bits[index]; bits; bits &= bits - 1)
            OL_PUSH(arena, list, 64 * index + __builtin_ctzll(bits));
    return list;
}

static bool update_liveness(OlFlow *flows, OlFlow *flow, uint32_t index)
{
    OlFlowBlock *block = &flow->blocks.items[index];
    const OlPlaced *last = last_of(flow, block);
    bool changed = false;
    OlVariables live = {0};
    OL_EACH(next, flow->graph->nodes[index].successors)
        merge(&live, &flow->blocks.items[*next].live);
    if (last && last->insn.op == OL_SV_BCLR) {
        live = flow->results;
    } else if (last && last->insn.op == OL_SV_BL) {
        OlFlow *callee = &flows[last->callee];
        OlVariables results = ol_flow_passed(live);
        changed = merge(&callee->results, &results);
        live = ol_flow_passed(callee->blocks.items[0].live);
    }
    for (size_t word = 0; word < OL_COUNT(live.bits); word++)
        live.bits[word] = (live.bits[word] & ~block->writes.bits[word]) | block->reads.bits[word];
    /* r1 is always at hand, so that a return can be seen to restore it. */
    ol_bits_add(live.bits, OL_REG_STACK);
    return merge(&block->live, &live) || changed;
}

static void find_loop_writes(const OlFlow *flows, OlFlow *flow)
{
    const OlNode *nodes = flow->graph->nodes;
    OL_EACH(index, flow->graph->order) {
        const OlFlowBlock *block = &flow->blocks.items[*index];
        const OlPlaced *last = last_of(flow, block);
        OlVariables writes = block->writes;
        if (last && last->insn.op == OL_SV_BL)
            merge(&writes, &flows[last->callee].results);
        for (uint32_t head = nodes[*index].loop; head != OL_NONE; head = nodes[head].outer)
            merge(&flow->blocks.items[head].loop_writes, &writes);
    }
}

/* A kernel gives a stream's result, but not what its loop would leave in other registers. */
static void check_streams(OlArena *arena, const OlFlow *flow)
{
    OL_EACH(index, flow->graph->order) {
        const OlFlowBlock *block = &flow->blocks.items[*index];
        const OlPlaced *last = last_of(flow, block);
        if (!last || !last->stream_words)
            continue;
        OlRegisterSet spoilt = ol_strip_clobbers();
        if (ol_streams[last->stream].gives)
            spoilt &= ~ol_set_of(ol_strip_register(OL_STREAM_CARRY));
        OL_EACH_REGISTER(reg, spoilt)
            if (ol_bits_has(flow->blocks.items[block->next].live.bits, reg))
                ol_flow_refuse(arena, last->word, "its loop's working registers are read after it");
    }
}

OlFlow *ol_flow_analyse(OlArena *arena, const OlImage *image)
{
    uint32_t count = image->symbols.count;
    if (count == 0)
        ol_arena_fail(arena, OL_ERROR_INPUT, "the image has no function");
    OlFlow *flows = OL_NEW(arena, OlFlow, count);
    Analysis analysis = {.arena = arena,
                         .image = image,
                         .flows = flows,
                         .block_at = OL_NEW(arena, uint32_t, image->code.count),
                         .symbol_at = OL_NEW(arena, uint32_t, image->code.count)};
    for (OlStreamKind kind = 0; kind < OL_STREAM_KIND_COUNT; kind++)
        ol_strip_code(kind, &analysis.strips[kind]);
    for (uint32_t index = 0; index < count; index++) {
        const OlSymbol *symbol = flows[index].symbol = &image->symbols.items[index];
        if (symbol->start >= symbol->end || symbol->end > image->code.count)
            ol_arena_fail(arena, OL_ERROR_INPUT, "the function %s has no code", symbol->name);
        analysis.symbol_at[symbol->start] = index + 1;
    }
    for (OlFlow *flow = flows; flow < flows + count; flow++) {
        const OlSymbol *symbol = flow->symbol;
        memset(analysis.block_at + symbol->start, 0,
               (symbol->end - symbol->start) * sizeof *analysis.block_at);
        decode(&analysis, flow);
        cut_blocks(&analysis, flow);
        link_blocks(&analysis, flow);
        find_lengths(arena, flow);
        find_accesses(&analysis, flow);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (OlFlow *flow = flows; flow < flows + count; flow++)
            for (uint32_t rank = flow->graph->order.count; rank-- > 0;)
                changed |= update_liveness(flows, flow, flow->graph->order.items[rank]);
    }
    for (OlFlow *flow = flows; flow < flows + count; flow++) {
        check_streams(arena, flow);
        find_loop_writes(flows, flow);
    }
    return flows;
}

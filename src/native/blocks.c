/* Runs code that follows no convention, translating each block when it is first reached. A block is
 * translated anew for each VL and MAXVL that it meets, so a run-time VL is static within it. */
#include "native/native.h"
#include "native/plugin.h"

typedef struct Version {
    struct Version *next;
    uint8_t vl, maxvl;
    OlTranslation translation;
} Version;

typedef struct {
    OlArena *arena;
    const OlImage *image;
    Version **versions; /* by word */
} Blocks;

static void release(void *translation)
{
    ol_translation_free(translation);
}

static const OlTranslation *find_block(Blocks *blocks, const OlSvState *state,
                                       const OlSvSpace *space)
{
    Version **first = &blocks->versions[state->pc / sizeof(uint32_t)];
    for (const Version *version = *first; version; version = version->next)
        if (version->vl == state->vl && version->maxvl == state->maxvl)
            return &version->translation;
    Version *version = OL_NEW(blocks->arena, Version, 1);
    *version = (Version){.next = *first, .vl = state->vl, .maxvl = state->maxvl};
    ol_arena_defer(blocks->arena, release, &version->translation);
    OlTranslationRequest request = {.image = blocks->image, .state = state, .space = space};
    OlError error;
    if (!ol_plugin_translate(&request, &version->translation, &error))
        ol_arena_raise(blocks->arena, &error);
    *first = version;
    return &version->translation;
}

static uint64_t run_block(void *blocks, OlSvState *state, const OlSvSpace *space, uint64_t budget)
{
    const OlTranslation *block = find_block(blocks, state, space);
    if (!block->entry || block->instructions > budget)
        return 0;
    return ((OlBlockEntry *)block->entry)(state);
}

OlSimWatch ol_native_watch(OlArena *arena, const OlImage *image)
{
    Blocks *blocks = OL_NEW(arena, Blocks, 1);
    *blocks = (Blocks){arena, image, OL_NEW(arena, Version *, image->code.count)};
    return (OlSimWatch){.shortcut = run_block, .context = blocks};
}

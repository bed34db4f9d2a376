/* Shows one function at any stage. */
#include "backend_svp64/export.h"
#include "host/text.h"
#include "lanes/text.h"
#include "offload/version.h"
#include "region/text.h"

enum { TRIAL_DEPTH = 1000 };

const char *const ol_stage_names[OL_STAGE_COUNT] = {"bytecode", "kinds", "region", "lanes",
                                                    "asm",      "llvm",  "elf"};

static void start_profile(OlArena *arena, void *context)
{
    OlProfile *profile = context;
    ol_profile_start(arena, profile, profile->module, profile->function);
}

static bool write_stage(FILE *out, const OlVersion *version, OlDump dump, OlError *error)
{
    switch (dump.stage) {
    case OL_STAGE_REGION:
        (dump.dot ? ol_region_print_dot : ol_region_print)(out, version->optimised);
        return true;
    case OL_STAGE_LANES:
        if (!dump.after)
            (dump.dot ? ol_lanes_print_dot : ol_lanes_print)(out, version->lanes);
        return true;
    case OL_STAGE_ASM:
        return ol_image_print(out, version->image) ||
               ol_fail(error, OL_ERROR_MEMORY, "out of memory");
    case OL_STAGE_LLVM:
        return ol_native_print(out, version->image, error);
    case OL_STAGE_ELF:
        ol_image_write_elf(out, version->image);
        return true;
    default:
        return true;
    }
}

static bool compile_and_write(FILE *out, OlProfile *profile, const OlValue *arguments, OlDump dump,
                              OlError *error)
{
    ol_profile_observe(profile, arguments, TRIAL_DEPTH);
    OlVersionRequest request = {
        .profile = profile,
        .arguments = arguments,
        .device = dump.stage <= OL_STAGE_REGION  ? OL_DEVICE_CHECKED
                  : dump.stage == OL_STAGE_LANES ? OL_DEVICE_LANES
                                                 : OL_DEVICE_SIM,
        .kinds_out = dump.stage == OL_STAGE_KINDS ? out : NULL,
        .lane_options = {.disabled = dump.disabled, .dumped = dump.after, .dump = out}};
    OlVersion *version = ol_version_compile(&request, error);
    if (!version)
        return false;
    OlRefusal refusal = version->lowered.refusal;
    bool written =
        refusal.reason
            ? ol_fail_at(error, refusal.line, 0, "%s stays on the host: %s (%s)",
                         profile->module->functions.items[refusal.function]->name,
                         ol_reason_meaning(refusal.reason), ol_reason_name(refusal.reason))
            : write_stage(out, version, dump, error);
    ol_version_free(version);
    return written;
}

bool ol_dump(FILE *out, const OlModule *module, uint32_t function, const OlValue *arguments,
             OlDump dump, OlError *error)
{
    if (dump.dot && dump.stage != OL_STAGE_REGION && dump.stage != OL_STAGE_LANES)
        return ol_fail(error, OL_ERROR_INPUT, "only the region and lanes stages have a graph");
    if (dump.after && (dump.stage != OL_STAGE_LANES || dump.dot))
        return ol_fail(error, OL_ERROR_INPUT,
                       "only the text of the lanes stage has passes to show");
    if (dump.stage == OL_STAGE_BYTECODE)
        return ol_module_print(out, module) || ol_fail(error, OL_ERROR_MEMORY, "out of memory");
    OlArena arena = {0};
    OlProfile profile = {.module = module, .function = function};
    bool written = ol_arena_run(&arena, start_profile, &profile, error) &&
                   compile_and_write(out, &profile, arguments, dump, error);
    ol_arena_free(&arena);
    return written;
}

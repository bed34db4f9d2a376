/* The plugin's entry: lifts, verifies, optimises and emits one module. */
#include "native/llvm/lifter.h"
#include "native/llvm/object.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>

static const char triple[] = "x86_64-unknown-linux-gnu";

/* The code was optimised before it became an image, so little is left but sweeping up. */
static const char passes[] = "adce,early-cse,simplifycfg";

static const char *const options[] = {
    "offlane",
    "-x86-cmov-converter=false", /* a select in wide arithmetic is as good as random */
    "-disable-lsr",              /* these two take time and find nothing */
    "-enable-misched=false",
};

typedef struct {
    const OlTranslationRequest *request;
    OlTranslation *translation;
    OlLifter lifter;
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef object;
    char *message; /* from LLVM */
} Job;

/* Not a constructor, which might run before those that declare LLVM's options. */
static void start_llvm(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMParseCommandLineOptions(OL_COUNT(options), options, NULL);
}

static void create_machine(OlArena *arena, Job *job)
{
    LLVMTargetRef target;
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt"))
        ol_arena_fail(arena, OL_ERROR_SYSTEM, "the native device needs SSE4.2 and POPCNT");
    if (LLVMGetTargetFromTriple(triple, &target, &job->message))
        ol_arena_fail(arena, OL_ERROR_SYSTEM, "LLVM: %s", job->message);
    /* Never AVX: an `sc` saves 128 bits of each vector register. */
    const char *features = job->lifter.has_adx ? "+adx,+bmi,+bmi2,+lzcnt" : "";
    job->machine = LLVMCreateTargetMachine(target, triple, "x86-64-v2", features,
                                           LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall);
}

/* Without a handler, LLVM prints an error in code generation and exits. */
static void note_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    Job *job = context;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError && !job->message)
        job->message = LLVMGetDiagInfoDescription(diagnostic);
}

static void create_module(Job *job)
{
    OlLifter *lifter = &job->lifter;
    LLVMContextRef llvm = lifter->llvm = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(llvm, note_diagnostic, job);
    lifter->module = LLVMModuleCreateWithNameInContext("svp64", llvm);
    lifter->builder = LLVMCreateBuilderInContext(llvm);
    lifter->bit = LLVMInt1TypeInContext(llvm);
    lifter->byte = LLVMInt8TypeInContext(llvm);
    lifter->word = LLVMInt64TypeInContext(llvm);
    lifter->wide = LLVMInt128TypeInContext(llvm);
    lifter->real = LLVMDoubleTypeInContext(llvm);
    lifter->pointer = LLVMPointerType(lifter->byte, 0);
    lifter->nothing = LLVMVoidTypeInContext(llvm);
    LLVMSetTarget(lifter->module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(job->machine);
    LLVMSetModuleDataLayout(lifter->module, layout);
    LLVMDisposeTargetData(layout);
}

static void replace_message(Job *job, char *message)
{
    LLVMDisposeMessage(job->message);
    job->message = message;
}

/* LLVM would end the process over a malformed module. */
static void verify(OlArena *arena, Job *job)
{
    if (LLVMVerifyModule(job->lifter.module, LLVMReturnStatusAction, &job->message))
        ol_arena_fail(arena, OL_ERROR_INTERNAL, "invalid LLVM IR: %s", job->message);
    replace_message(job, NULL);
}

static void optimise(OlArena *arena, Job *job)
{
    LLVMPassBuilderOptionsRef settings = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(job->lifter.module, passes, job->machine, settings);
    LLVMDisposePassBuilderOptions(settings);
    if (error) {
        LLVMConsumeError(error);
        ol_arena_fail(arena, OL_ERROR_SYSTEM, "this LLVM cannot run the passes %s", passes);
    }
}

static void translate(OlArena *arena, void *context)
{
    Job *job = context;
    const OlTranslationRequest *request = job->request;
    job->lifter = (OlLifter){
        .arena = arena, .image = request->image, .has_adx = ol_host_level() >= OL_HOST_ADX};
    create_machine(arena, job);
    create_module(job);
    if (request->state) {
        job->translation->instructions =
            ol_lift_block(&job->lifter, request->state, request->space);
        if (job->translation->instructions == 0)
            return;
    } else {
        ol_lift_image(&job->lifter);
    }
    verify(arena, job);
    optimise(arena, job);
    if (request->listing) {
        replace_message(job, LLVMPrintModuleToString(job->lifter.module));
        fputs(job->message, request->listing);
        return;
    }
    if (LLVMTargetMachineEmitToMemoryBuffer(job->machine, job->lifter.module, LLVMObjectFile,
                                            &job->message, &job->object) ||
        job->message)
        ol_arena_fail(arena, OL_ERROR_INTERNAL, "LLVM: %s", job->message);
    ol_object_map(arena, LLVMGetBufferStart(job->object), job->translation);
}

[[gnu::visibility("default")]] bool ol_translate(const OlTranslationRequest *request,
                                                 OlTranslation *translation, OlError *error)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_llvm);
    Job job = {.request = request, .translation = translation};
    OlArena arena = {0};
    bool done = ol_arena_run(&arena, translate, &job, error);
    ol_arena_free(&arena);
    LLVMDisposeMessage(job.message);
    LLVMDisposeMemoryBuffer(job.object);
    LLVMDisposeBuilder(job.lifter.builder);
    LLVMContextDispose(job.lifter.llvm);
    LLVMDisposeTargetMachine(job.machine);
    return done;
}

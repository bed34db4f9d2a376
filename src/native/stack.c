/* The stack switch, for the System V x86-64 convention. An OlStop travels as one register. */
#include "native/stack.h"

#if defined(__x86_64__)

static_assert(offsetof(OlNativeContext, host_pointer) == 0 && offsetof(OlNativeContext, fuel) == 8,
              "the assembly below uses these offsets");
static_assert(sizeof(OlStop) == 8 && offsetof(OlStop, code) == 4 && OL_STOP_RETURNED == 0,
              "an OlStop is its kind plus its code times 2^32");

#define FUNCTION(name) ".globl " #name "; .hidden " #name "; .type " #name ", @function\n" #name ":"
#define EACH_XMM(line) ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" line "\n.endr\n"

/* clang-format off */
__asm__(
    ".pushsection .text\n"
    FUNCTION(ol_native_enter)
    "   push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
    "   push %rdi\n"
    "   mov %rsp, (%rdi)\n"
    "   mov %rsp, %rbx\n"
    "   mov %rcx, %rsp\n"
    "   call *%rdx\n"
    "   mov %rbx, %rsp\n"
    "   xor %eax, %eax\n"
    ".Lleave:\n"
    "   pop %rdi\n"
    "   pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
    "   ret\n"

    FUNCTION(ol_native_stop)
    "   mov %rdx, 8(%rdi)\n"
    "   mov %rsi, %rax\n"
    "   mov (%rdi), %rsp\n"
    "   jmp .Lleave\n"

    /* Translated code uses no register wider than 128 bits. */
    FUNCTION(ol_native_system_call)
    "   push %rax; push %rcx; push %rdx; push %rsi; push %rdi\n"
    "   push %r8; push %r9; push %r10; push %r11; push %rbx\n"
    "   mov 88(%rsp), %rdi\n"
    "   mov %rsp, %rbx\n"
    "   mov (%rdi), %rsp\n"
    "   sub $256, %rsp\n"
    EACH_XMM("movaps %xmm\\n, 16 * \\n(%rsp)")
    "   call ol_native_answer\n"
    EACH_XMM("movaps 16 * \\n(%rsp), %xmm\\n")
    "   add $256, %rsp\n"
    "   test %eax, %eax\n"
    "   jnz .Lleave\n"
    "   mov %rbx, %rsp\n"
    "   pop %rbx; pop %r11; pop %r10; pop %r9; pop %r8\n"
    "   pop %rdi; pop %rsi; pop %rdx; pop %rcx; pop %rax\n"
    "   ret\n"
    ".popsection\n");
/* clang-format on */

#endif

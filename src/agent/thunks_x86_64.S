#include "agent/thunks.h"

    .text
    .globl agent_thunks
    .hidden agent_thunks
    .type agent_thunks, @function
    .balign THUNK_BYTES
agent_thunks:
    .cfi_startproc
    .set index, 0
    .rept THUNK_COUNT
    endbr64
    mov $index, %r11d
    jmp 1f
    .balign THUNK_BYTES
    .set index, index + 1
    .endr
1:
    // One word more than the six registers aligns the stack for the call.
    sub $56, %rsp
    .cfi_adjust_cfa_offset 56
    mov %rbp, (%rsp)
    mov %rdi, 8(%rsp)
    mov %rsi, 16(%rsp)
    mov %rdx, 24(%rsp)
    mov %rcx, 32(%rsp)
    mov %r8, 40(%rsp)
    mov %r9, 48(%rsp)
    mov %r11, %rdi
    lea 8(%rsp), %rsi
    call hook_run
    add $56, %rsp
    .cfi_adjust_cfa_offset -56
    ret
    .cfi_endproc
    .size agent_thunks, . - agent_thunks

    .section .note.GNU-stack, "", @progbits

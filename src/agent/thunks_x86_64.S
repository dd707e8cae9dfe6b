#include "agent/opengl/thunks.h"

// A row of thunks that call `hook`. An even `real_count` keeps the stack aligned.
.macro define_thunks name, count, hook, real_count
    .text
    .globl \name
    .hidden \name
    .type \name, @function
    .balign THUNK_BYTES
\name:
    .cfi_startproc
    .set index, 0
    .rept \count
    endbr64
    mov $index, %r11d
    jmp 1f
    .balign THUNK_BYTES
    .set index, index + 1
    .endr
1:
    // One word more than the six registers aligns the stack for the call.
    .set real_bytes, 8 * \real_count
    sub $(real_bytes + 56), %rsp
    .cfi_adjust_cfa_offset real_bytes + 56
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    .if \number < \real_count
    movsd %xmm\number, 8 * \number(%rsp)
    .endif
    .endr
    mov %rbp, real_bytes(%rsp)
    mov %rdi, real_bytes + 8(%rsp)
    mov %rsi, real_bytes + 16(%rsp)
    mov %rdx, real_bytes + 24(%rsp)
    mov %rcx, real_bytes + 32(%rsp)
    mov %r8, real_bytes + 40(%rsp)
    mov %r9, real_bytes + 48(%rsp)
    mov %r11, %rdi
    lea real_bytes + 8(%rsp), %rsi
    call \hook
    add $(real_bytes + 56), %rsp
    .cfi_adjust_cfa_offset -(real_bytes + 56)
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

    define_thunks agent_thunks, THUNK_COUNT, hook_run, 0
    define_thunks opengl_thunks, OPENGL_THUNK_COUNT, opengl_hook_run, REAL_REGISTER_COUNT

    .section .note.GNU-stack, "", @progbits

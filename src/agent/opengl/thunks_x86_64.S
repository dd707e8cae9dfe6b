#include "agent/opengl/thunks.h"

    .text
    .globl opengl_thunks
    .hidden opengl_thunks
    .type opengl_thunks, @function
    .balign THUNK_BYTES
opengl_thunks:
    .cfi_startproc
    .set index, 0
    .rept OPENGL_THUNK_COUNT
    endbr64
    mov $index, %r11d
    jmp 1f
    .balign THUNK_BYTES
    .set index, index + 1
    .endr
1:
    sub $120, %rsp
    .cfi_adjust_cfa_offset 120
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movsd %xmm\number, 8 * \number(%rsp)
    .endr
    mov %rbp, 64(%rsp)
    mov %rdi, 72(%rsp)
    mov %rsi, 80(%rsp)
    mov %rdx, 88(%rsp)
    mov %rcx, 96(%rsp)
    mov %r8, 104(%rsp)
    mov %r9, 112(%rsp)
    mov %r11, %rdi
    lea 72(%rsp), %rsi
    call opengl_hook_run
    add $120, %rsp
    .cfi_adjust_cfa_offset -120
    ret
    .cfi_endproc
    .size opengl_thunks, . - opengl_thunks

    .section .note.GNU-stack, "", @progbits

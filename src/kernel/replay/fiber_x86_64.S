    .text
    .globl fiber_prepare, fiber_switch

// Room for a null return address, `start`, and the six registers that fiber_switch takes off.
fiber_prepare:
    and $-16, %rdi
    movq $0, -8(%rdi)
    mov %rsi, -16(%rdi)
    lea -64(%rdi), %rax
    ret

fiber_switch:
    push %rbp
    push %rbx
    push %r12
    push %r13
    push %r14
    push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15
    pop %r14
    pop %r13
    pop %r12
    pop %rbx
    pop %rbp
    ret

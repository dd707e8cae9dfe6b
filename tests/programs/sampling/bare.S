// Functions without call frame information, as hand-written assembly often is.
    .text
    .globl bare_pushes, bare_aligned, bare_caller

bare_pushes:
    push %rbx
    push %rbp
    sub $200, %rsp
    mov %rdi, %rbp
1:  dec %rbp
    jnz 1b
    add $200, %rsp
    pop %rbp
    pop %rbx
    ret

bare_aligned:
    mov %rsp, %rax
    and $-64, %rsp
    sub $256, %rsp
    mov %rax, 8(%rsp)
    xor %eax, %eax
1:  dec %rdi
    jz 2f
    jmp 1b
2:  mov 8(%rsp), %rsp
    ret

bare_caller:
    sub $104, %rsp
    call *%rdi
    add $104, %rsp
    ret

    .section .note.GNU-stack, "", @progbits

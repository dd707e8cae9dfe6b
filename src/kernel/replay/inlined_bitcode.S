    .section .rodata
    .globl inlined_bitcode, inlined_bitcode_end
    .balign 4
inlined_bitcode:
    .incbin INLINED_PATH
inlined_bitcode_end:

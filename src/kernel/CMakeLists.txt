# The only part that links LLVM. It is no entry of HETSCOPE_PARTS, so that nothing else does.
find_path(LLVM_INCLUDE_FOLDER llvm-c/Core.h HINTS /usr/lib/llvm-19/include REQUIRED)
find_library(LLVM_LIBRARY LLVM-19 HINTS /usr/lib/llvm-19/lib REQUIRED)

add_subdirectory(language/builtins)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
list(FILTER sources EXCLUDE REGEX "language/library\\.c$")
# The engine links replay/inlined.c into each kernel, as bitcode.
set(inlined ${CMAKE_CURRENT_BINARY_DIR}/inlined.bc)
add_custom_command(OUTPUT ${inlined}
    COMMAND ${CLANG_19} -O2 -fPIC -D_GNU_SOURCE -emit-llvm -I ${CMAKE_SOURCE_DIR}/src
            -isystem ${LLVM_INCLUDE_FOLDER} -MD -MF ${inlined}.d -o ${inlined}
            -c ${CMAKE_CURRENT_SOURCE_DIR}/replay/inlined.c
    DEPENDS replay/inlined.c DEPFILE ${inlined}.d COMMENT "Building what kernels inline")
set_source_files_properties(replay/inlined_bitcode.S PROPERTIES OBJECT_DEPENDS ${inlined}
    COMPILE_DEFINITIONS INLINED_PATH="${inlined}")

add_executable(hetscope-kernel ${sources})
target_include_directories(hetscope-kernel SYSTEM PRIVATE ${LLVM_INCLUDE_FOLDER})
target_link_libraries(hetscope-kernel kernel_builtins part_replay part_expression ${LLVM_LIBRARY} seccomp
                      Threads::Threads)

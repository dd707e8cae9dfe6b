# The only part that links LLVM. It is no entry of HETSCOPE_PARTS, so that nothing else does.
find_path(LLVM_INCLUDE_FOLDER llvm-c/Core.h HINTS /usr/lib/llvm-19/include REQUIRED)
find_library(LLVM_LIBRARY LLVM-19 HINTS /usr/lib/llvm-19/lib REQUIRED)

add_subdirectory(language/builtins)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "language/library\\.c$")
add_executable(hetscope-kernel ${sources})
target_include_directories(hetscope-kernel SYSTEM PRIVATE ${LLVM_INCLUDE_FOLDER})
target_link_libraries(hetscope-kernel kernel_builtins part_analysis ${LLVM_LIBRARY})

# Each file is a family of built-in functions, compiled to bitcode that library.c embeds.
find_program(CLANG_19 NAMES clang-19 clang HINTS /usr/lib/llvm-19/bin REQUIRED)
find_program(LLVM_NM_19 NAMES llvm-nm-19 llvm-nm HINTS /usr/lib/llvm-19/bin REQUIRED)

set(folder ${CMAKE_BINARY_DIR}/generated/builtins)
file(GLOB families CONFIGURE_DEPENDS *.cl)
set(rows "")
foreach(source ${families})
    get_filename_component(name ${source} NAME_WE)
    add_custom_command(OUTPUT ${folder}/${name}.bc ${folder}/${name}.names
        COMMAND ${CLANG_19} -cc1 -triple nvptx64-- -cl-std=CL3.0 -cl-ext=+all -O1 -Wall -Werror -ferror-limit 3
                -fpreserve-vec3-type -fno-jump-tables -relaxed-aliasing -ffp-contract=off -discard-value-names -emit-llvm-bc
                -I ${CMAKE_SOURCE_DIR}/src -dependency-file ${folder}/${name}.d
                -MT ${folder}/${name}.bc -o ${folder}/${name}.bc ${source}
        COMMAND ${LLVM_NM_19} --extern-only --defined-only --just-symbol-name ${folder}/${name}.bc
                > ${folder}/${name}.names
        DEPENDS ${source} DEPFILE ${folder}/${name}.d COMMENT "Building built-in functions: ${name}")
    list(APPEND bitcode ${folder}/${name}.bc)
    string(APPEND rows "FAMILY(${name})\n")
endforeach()
file(CONFIGURE OUTPUT ${folder}/families.inc CONTENT "${rows}")

add_library(kernel_builtins OBJECT ../library.c ${bitcode})
set_source_files_properties(../library.c PROPERTIES OBJECT_DEPENDS "${bitcode}")
target_compile_definitions(kernel_builtins PRIVATE BUILTINS_FOLDER="${folder}")
target_include_directories(kernel_builtins SYSTEM PRIVATE ${LLVM_INCLUDE_FOLDER})
target_link_libraries(kernel_builtins checked)

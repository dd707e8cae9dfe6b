find_package(Threads REQUIRED)

# What links this is checked by the sanitizers, where the build asks for them.
add_library(checked INTERFACE)
if(HETSCOPE_SANITIZE OR HETSCOPE_FUZZ)
    target_compile_options(checked INTERFACE -O1 -fsanitize=address,undefined
        -fno-sanitize-recover=all -fno-omit-frame-pointer
        $<$<BOOL:${HETSCOPE_FUZZ}>:-fsanitize=fuzzer-no-link>)
    target_link_options(checked INTERFACE -fsanitize=address,undefined)
endif()

# ThreadSanitizer must be in a program from its start, and so in all that the agent is loaded into.
if(HETSCOPE_RACES)
    add_compile_options(-O1 -fsanitize=thread -Wno-tsan)
    add_link_options(-fsanitize=thread)
endif()

# Sets NAME_LIBRARY, to the archive where there is one: the recorder must run where nothing is
# installed, and an archive costs no time at start-up.
function(find_archive name)
    find_library(${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
endfunction()

# The library part_NAME, from the C files in this folder and below. The other arguments are linked.
function(add_part name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
    list(FILTER sources EXCLUDE REGEX "[/_]main\\.c$")
    add_library(part_${name} STATIC ${sources})
    target_link_libraries(part_${name} PUBLIC checked ${ARGN})
    set_property(GLOBAL APPEND PROPERTY HETSCOPE_PARTS part_${name})
endfunction()

# An executable for each C file in a folder, in the same folder of the build.
function(add_programs folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    string(REPLACE "/" "_" prefix "${folder}")
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        add_executable(${prefix}_${name} ${source})
        target_link_libraries(${prefix}_${name} ${ARGN})
        target_include_directories(${prefix}_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
        set_target_properties(${prefix}_${name} PROPERTIES OUTPUT_NAME ${name}
            RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    endforeach()
endfunction()

# The agent lives in other people's programs: it links libc alone and exports only exports.map.
# So it is not `checked`: AddressSanitizer's runtime cannot be preloaded into a plain program.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
add_library(hetscope-agent SHARED ${sources} ../api/opencl_calls.c ../api/signature.c
            ../protocol/channel.c ../base/error.c ../snapshot/includes.c ../snapshot/layout.c
            ../snapshot/holes.c ../snapshot/macros.c ../snapshot/option_words.c ../snapshot/pool.c
            ../api/opengl_calls.c)
add_dependencies(hetscope-agent opengl_tables)
target_compile_options(hetscope-agent PRIVATE -ftls-model=initial-exec -fno-plt)
target_link_options(hetscope-agent PRIVATE -Wl,-z,nodelete -Wl,-z,defs
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hetscope-agent PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(HETSCOPE_SANITIZE)
    target_compile_options(hetscope-agent PRIVATE -fsanitize=undefined
                           -fsanitize-undefined-trap-on-error)
elseif(NOT HETSCOPE_RACES)
    # A call passes through several files in a few nanoseconds.
    set_target_properties(hetscope-agent PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()

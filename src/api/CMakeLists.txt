# The names of OpenCL's constants, taken from the headers that we build against.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
set(constants "")
foreach(header cl.h cl_gl.h cl_egl.h cl_ext.h)
    file(STRINGS ${OPENCL_INCLUDE_DIR}/CL/${header} lines
         REGEX "^#define +CL_[A-Za-z0-9_]+ +(-[0-9]+|0x[0-9A-Fa-f]+) *(/[*/].*)?$")
    foreach(line ${lines})
        if(line MATCHES "^#define +(CL_[A-Za-z0-9_]+) +(-[0-9]+|0x[0-9A-Fa-f]+)")
            string(APPEND constants "{${CMAKE_MATCH_2}, \"${CMAKE_MATCH_1}\"},\n")
        endif()
    endforeach()
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/generated/opencl_constants.inc CONTENT "${constants}")

find_path(OPENGL_REGISTRY_DIR gl.xml PATHS /usr/share/khronos-api REQUIRED)
find_path(EGL_HEADER_DIR egl.h PATH_SUFFIXES EGL REQUIRED)
find_program(PYTHON python3 REQUIRED)
set(generated ${CMAKE_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/opengl_calls.inc ${generated}/opengl_constants.inc
    COMMAND ${PYTHON} -B ${CMAKE_SOURCE_DIR}/cmake/opengl_tables.py ${OPENGL_REGISTRY_DIR}
            ${EGL_HEADER_DIR} ${generated}
    DEPENDS ${CMAKE_SOURCE_DIR}/cmake/opengl_tables.py ${CMAKE_SOURCE_DIR}/cmake/opengl_rules.py
            ${OPENGL_REGISTRY_DIR}/gl.xml)
add_custom_target(opengl_tables DEPENDS ${generated}/opengl_calls.inc)

add_part(api part_base ${CMAKE_DL_LIBS})
add_dependencies(part_api opengl_tables)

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

add_part(api part_base ${CMAKE_DL_LIBS})

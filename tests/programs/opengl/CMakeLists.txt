file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(opengl_${name} ${source})
    target_link_libraries(opengl_${name} EGL OpenGL OpenCL Threads::Threads)
    set_target_properties(opengl_${name} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_link_libraries(opengl_pauses library)

# One drawing, through each way that programs have of finding OpenGL's functions.
function(add_loader_program name)
    add_executable(opengl_${name} loaders/clears.c)
    string(TOUPPER ${name} upper)
    target_compile_definitions(opengl_${name} PRIVATE THROUGH_${upper})
    target_link_libraries(opengl_${name} ${ARGN})
    set_target_properties(opengl_${name} PROPERTIES OUTPUT_NAME through_${name}
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
add_loader_program(glfw glfw)
add_loader_program(sdl SDL2)
add_loader_program(epoxy glfw epoxy)
add_loader_program(dlopen glfw ${CMAKE_DL_LIBS})

add_library(opengl_steady_frames MODULE preloaded/steady_frames.c)
target_link_libraries(opengl_steady_frames X11 ${CMAKE_DL_LIBS})
set_target_properties(opengl_steady_frames PROPERTIES OUTPUT_NAME steady_frames PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

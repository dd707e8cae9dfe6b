file(GLOB embedded CONFIGURE_DEPENDS *.cl shaders/*)
add_executable(teapot device.c display.c fluid.c main.c options.c picture.c scene.c shape.c)
target_link_libraries(teapot OpenCL GL EGL glfw png m)
target_compile_definitions(teapot PRIVATE SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
                           GL_GLEXT_PROTOTYPES)
set_source_files_properties(fluid.c scene.c PROPERTIES OBJECT_DEPENDS "${embedded}")

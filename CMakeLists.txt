cmake_minimum_required(VERSION 3.20)
project(hetscope VERSION 0.1.0 LANGUAGES C ASM)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g -fvect-cost-model=cheap")
if(CMAKE_C_COMPILER_ID MATCHES Clang)
    set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
endif()

option(HETSCOPE_WERROR "Treat warnings as errors" OFF)
option(HETSCOPE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HETSCOPE_RACES "Build with ThreadSanitizer, the agent and the programs that load it too" OFF)
option(HETSCOPE_FUZZ "Build the libFuzzer targets; needs clang" OFF)
option(HETSCOPE_TESTS "Build the tests and benchmarks" ON)

add_compile_definitions(_GNU_SOURCE HETSCOPE_VERSION="${PROJECT_VERSION}"
                        CL_TARGET_OPENCL_VERSION=300)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wundef -Wvla
                    -Wno-missing-field-initializers -Wno-format-nonliteral
                    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
                    $<$<BOOL:${HETSCOPE_WERROR}>:-Werror> -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections -Wl,--as-needed -Wl,-z,now -Wl,-z,noexecstack)
include_directories(src include ${CMAKE_BINARY_DIR}/generated)

# Every executable and companion file lands in the build folder itself, as in a copied recorder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

include(cmake/parts.cmake)

# A part's own CMakeLists.txt names what it links. Each may use only those before it.
foreach(part base project table expression api protocol capture snapshot symbols cpu sensors record remote model analysis
             replay inspection tuning advice views query probes exchange debug server cli agent library kernel)
    if(EXISTS ${CMAKE_SOURCE_DIR}/src/${part}/CMakeLists.txt)
        add_subdirectory(src/${part})
    endif()
endforeach()
add_subdirectory(samples)
include(cmake/install.cmake)
if(HETSCOPE_TESTS)
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()

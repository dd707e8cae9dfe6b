# The page's packages live in the source tree, so that every build folder shares one install.
set(web ${CMAKE_SOURCE_DIR}/web)
set(locks ${web}/package-lock.json ${web}/node_modules/.package-lock.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${locks})
if(${web}/package-lock.json IS_NEWER_THAN ${web}/node_modules/.package-lock.json)
    execute_process(COMMAND npm ci WORKING_DIRECTORY ${web} COMMAND_ERROR_IS_FATAL ANY)
endif()

set(page ${CMAKE_CURRENT_BINARY_DIR}/page)
set(bundle ${page}/main.js ${page}/main.css ${page}/index.html ${page}/icon.svg)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(OUTPUT ${bundle} WORKING_DIRECTORY ${web}
    COMMAND node_modules/.bin/esbuild src/main.tsx src/index.html src/icon.svg --outdir=${page}
            --bundle --minify --format=esm --target=es2022 --loader:.html=copy --loader:.svg=copy
            --log-level=warning
    DEPENDS ${page_sources} ${web}/package-lock.json COMMENT "Bundling the page")

get_property(parts GLOBAL PROPERTY HETSCOPE_PARTS)
find_archive(jansson)
add_part(server ${parts} microhttpd ${jansson_LIBRARY})
set_source_files_properties(assets.c PROPERTIES OBJECT_DEPENDS "${bundle}"
                            COMPILE_DEFINITIONS PAGE_FOLDER="${page}")

cmake_minimum_required(VERSION 3.20)
project(interlace VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(INTERLACE_TESTS "Build the C tests" OFF)
option(INTERLACE_WERROR "Treat warnings as errors" ON)
option(INTERLACE_DAEMON "Build the daemon, if libevent, llhttp and jansson are installed" ON)
option(INTERLACE_PORTABLE "Build for a wheel that will carry its libraries" OFF)
option(INTERLACE_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(INTERLACE_SANITIZE_THREADS "Build with the thread sanitizer" OFF)
option(INTERLACE_FUZZ "Instrument for libFuzzer; needs clang" OFF)

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers -UNDEBUG $<$<BOOL:${INTERLACE_WERROR}>:-Werror>
                    -ffile-prefix-map=${CMAKE_SOURCE_DIR}=.)
add_compile_definitions(_GNU_SOURCE IL_VERSION="${PROJECT_VERSION}")
if(INTERLACE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -Wno-error)
  # The sanitizer can follow DuckDB's exceptions only if the C++ runtime is there from the start.
  add_link_options(-fsanitize=address,undefined LINKER:--no-as-needed -l:libstdc++.so.6)
endif()
if(INTERLACE_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread -Wno-error)
  add_link_options(-fsanitize=thread LINKER:--no-as-needed -l:libstdc++.so.6)
endif()
if(INTERLACE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(__SANITIZE_ADDRESS__) # as gcc defines it
endif()

# It triples the time of a build, so it is for the wheel that others download.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ${INTERLACE_PORTABLE})

find_program(CCACHE ccache)
if(CCACHE AND NOT SKBUILD)
  set(CMAKE_C_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} ${CCACHE})
endif()

# Only SHA-256 is wanted of OpenSSL, which takes a millisecond to load as a shared library.
find_library(OPENSSL_CRYPTO_LIBRARY NAMES libcrypto.a crypto NAMES_PER_DIR)
find_package(Threads REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_library(YAML_LIBRARY yaml REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "import importlib.util as u; print(u.find_spec('adbc_driver_manager').submodule_search_locations[0])"
  OUTPUT_VARIABLE ADBC_PACKAGE OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_path(ADBC_INCLUDE arrow-adbc/adbc.h HINTS ${ADBC_PACKAGE} ${ADBC_PACKAGE}/include REQUIRED)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER SOURCES EXCLUDE REGEX "src/native/")

# Each src/<folder>/<prefix>_<name>.c defines il_<prefix>_<name>; this lists them as ROW(name).
function(list_rows folder prefix)
  file(GLOB files CONFIGURE_DEPENDS src/${folder}/${prefix}_*.c)
  set(rows "")
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    string(APPEND rows "ROW(il_${name})\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${prefix}_rows.inc CONTENT "${rows}")
endfunction()
list_rows(ops op)
list_rows(cli/commands command)

include(cmake/embed.cmake)
embed_folder(templates)
embed_folder(web)
embed_folder(conformance)

add_library(dependencies INTERFACE)
target_include_directories(dependencies INTERFACE include src ${CMAKE_BINARY_DIR}/generated)
target_include_directories(dependencies SYSTEM INTERFACE ${ADBC_INCLUDE})
target_link_libraries(dependencies INTERFACE SQLite::SQLite3 OpenSSL::Crypto ${YAML_LIBRARY}
                                             Threads::Threads ${CMAKE_DL_LIBS} m)
if(NOT APPLE) # keep the rest of OpenSSL out, and ours from standing in for Python's
  target_link_options(dependencies INTERFACE LINKER:--exclude-libs,libcrypto.a,--gc-sections)
endif()

# The daemon's server needs libevent, llhttp and jansson. Without them, `serve` says what to install.
add_library(server_dependencies INTERFACE)
find_path(EVENT_INCLUDE event2/http.h)
find_library(EVENT_LIBRARY event)
find_library(EVENT_THREADS_LIBRARY event_pthreads)
find_path(JANSSON_INCLUDE jansson.h)
find_library(JANSSON_LIBRARY jansson)
find_path(LLHTTP_INCLUDE llhttp.h PATHS /usr/share/include/llhttp)
find_path(LLHTTP_SOURCE llhttp.c PATHS /usr/share/llhttp)
if(NOT LLHTTP_SOURCE OR NOT INTERLACE_PORTABLE)
  find_library(LLHTTP_LIBRARY llhttp)
endif()
if(INTERLACE_DAEMON AND EVENT_INCLUDE AND LLHTTP_INCLUDE AND JANSSON_INCLUDE)
  if(NOT LLHTTP_LIBRARY) # Debian 12 has it as source only
    file(GLOB LLHTTP_SOURCES ${LLHTTP_SOURCE}/*.c)
    add_library(llhttp STATIC ${LLHTTP_SOURCES})
    target_include_directories(llhttp PRIVATE ${LLHTTP_INCLUDE})
    target_compile_options(llhttp PRIVATE -w)
    set(LLHTTP_LIBRARY llhttp)
  endif()
  list(FILTER SOURCES EXCLUDE REGEX "src/http/absent\\.c$")
  target_include_directories(server_dependencies SYSTEM INTERFACE ${EVENT_INCLUDE} ${LLHTTP_INCLUDE}
                                                                  ${JANSSON_INCLUDE})
  target_link_libraries(server_dependencies INTERFACE ${EVENT_LIBRARY} ${EVENT_THREADS_LIBRARY}
                                                      ${LLHTTP_LIBRARY} ${JANSSON_LIBRARY})
elseif(INTERLACE_PORTABLE)
  message(FATAL_ERROR "A wheel for other machines needs libevent, llhttp and jansson for its daemon")
else()
  list(FILTER SOURCES EXCLUDE REGEX "src/http/")
  list(APPEND SOURCES src/http/absent.c)
endif()

# The library is all up to the workspace. What owns a process is in the command alone.
set(COMMAND_SOURCES ${SOURCES})
list(FILTER COMMAND_SOURCES INCLUDE REGEX "src/(daemon|http|rpc|editor|lsp|mcp|cli)/")
list(REMOVE_ITEM SOURCES ${COMMAND_SOURCES})
add_library(core OBJECT ${SOURCES})
target_link_libraries(core PUBLIC dependencies)
add_library(command OBJECT ${COMMAND_SOURCES})
target_link_libraries(command PUBLIC dependencies server_dependencies)

add_library(interlace SHARED)
target_link_libraries(interlace PRIVATE core)
if(NOT INTERLACE_SANITIZE AND NOT APPLE)
  target_link_options(interlace PRIVATE LINKER:--no-undefined)
endif()

# The command, for Python to load.
add_library(interlace-command MODULE)
target_link_libraries(interlace-command PRIVATE core command)

add_executable(interlace-native src/native/main.c)
if(INTERLACE_PORTABLE)
  target_sources(interlace-native PRIVATE src/native/loader.c src/base/system.c)
  target_include_directories(interlace-native PRIVATE include src)
  target_link_libraries(interlace-native PRIVATE ${CMAKE_DL_LIBS})
  # The tool that copies the libraries into the wheel finds them by this path, and replaces it.
  get_filename_component(libraries ${YAML_LIBRARY} DIRECTORY)
  set_target_properties(interlace interlace-command PROPERTIES INSTALL_RPATH ${libraries})
  find_path(LICENCES jansson PATH_SUFFIXES licences)
  if(LICENCES)
    install(DIRECTORY ${LICENCES}/ DESTINATION interlace/licences)
  endif()
else()
  target_link_libraries(interlace-native PRIVATE core command)
endif()
set_target_properties(interlace-native PROPERTIES OUTPUT_NAME interlace RUNTIME_OUTPUT_DIRECTORY bin)

# A wheel keeps the header and the pkg-config file inside the package, beside the library.
if(SKBUILD)
  set_target_properties(interlace PROPERTIES SUFFIX .so) # the name that Python loads, on macOS too
  set(LIBRARY_FOLDER interlace)
  set(HEADER_FOLDER interlace/include)
  set(PROGRAM_FOLDER ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS interlace-command LIBRARY DESTINATION interlace)
else()
  set(LIBRARY_FOLDER lib)
  set(HEADER_FOLDER include)
  set(PROGRAM_FOLDER bin)
endif()
configure_file(cmake/interlace.pc.in interlace.pc @ONLY)
install(TARGETS interlace LIBRARY DESTINATION ${LIBRARY_FOLDER})
install(TARGETS interlace-native RUNTIME DESTINATION ${PROGRAM_FOLDER})
install(FILES include/interlace.h DESTINATION ${HEADER_FOLDER})
install(FILES ${CMAKE_BINARY_DIR}/interlace.pc DESTINATION ${LIBRARY_FOLDER}/pkgconfig)

if(INTERLACE_TESTS)
  enable_testing()
  find_library(CMOCKA_LIBRARY cmocka REQUIRED)
  # An archive, so that a test links only what it uses.
  add_library(core_archive STATIC)
  target_link_libraries(core_archive PRIVATE core command PUBLIC dependencies server_dependencies)
  file(GLOB programs CONFIGURE_DEPENDS tests/c/*.c)
  foreach(file ${programs})
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE core_archive ${CMOCKA_LIBRARY})
    if(name MATCHES "^test_")
      add_test(NAME ${name} COMMAND ${name})
    endif()
  endforeach()
endif()

# Outside a fuzzing build they and a few other files are only compiled, to keep them under the linters.
file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
if(INTERLACE_FUZZ)
  list(FILTER SOURCES INCLUDE REGEX "src/(base|sql|project)/|src/engine/.*/rows\\.c$")
  add_library(parsers STATIC ${SOURCES} src/rpc/frames.c)
  target_link_libraries(parsers PUBLIC dependencies)
  foreach(file ${fuzzers})
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE parsers -fsanitize=fuzzer)
  endforeach()
elseif(INTERLACE_TESTS)
  # All headers compile together, so no name has two meanings.
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h src/*.h)
  list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN headers "" includes)
  file(CONFIGURE OUTPUT generated/all_headers.c CONTENT "${includes}")
  add_library(unlinked OBJECT ${fuzzers} src/http/absent.c src/native/loader.c examples/embed/apply.c
                              ${CMAKE_BINARY_DIR}/generated/all_headers.c)
  target_link_libraries(unlinked PRIVATE dependencies server_dependencies)
endif()

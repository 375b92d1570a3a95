cmake_minimum_required(VERSION 3.20)
project(interlace VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(INTERLACE_TESTS "Build the C tests" OFF)
option(INTERLACE_WERROR "Treat warnings as errors" ON)
option(INTERLACE_DAEMON "Build the daemon, if libevent and jansson are installed" ON)
set(INTERLACE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers -UNDEBUG $<$<BOOL:${INTERLACE_WERROR}>:-Werror>
                    -ffile-prefix-map=${CMAKE_SOURCE_DIR}=.)
add_compile_definitions(_GNU_SOURCE IL_VERSION="${PROJECT_VERSION}")
if(INTERLACE_SANITIZE)
  add_compile_options(-fsanitize=${INTERLACE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${INTERLACE_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT SKBUILD)
  set(CMAKE_C_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} ${CCACHE})
endif()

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
list(FILTER SOURCES EXCLUDE REGEX "src/(native|http)/")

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

add_library(core OBJECT ${SOURCES})
target_include_directories(core PUBLIC src ${CMAKE_BINARY_DIR}/generated)
target_include_directories(core SYSTEM PUBLIC ${ADBC_INCLUDE})
target_link_libraries(core PUBLIC SQLite::SQLite3 OpenSSL::Crypto ${YAML_LIBRARY} Threads::Threads
                                  ${CMAKE_DL_LIBS} m)

# Without these libraries src/http is left out, and IL_HAVE_DAEMON is not defined.
find_path(EVENT_INCLUDE event2/http.h)
find_library(EVENT_LIBRARY event)
find_library(EVENT_THREADS_LIBRARY event_pthreads)
find_path(JANSSON_INCLUDE jansson.h)
find_library(JANSSON_LIBRARY jansson)
if(INTERLACE_DAEMON AND EVENT_INCLUDE AND JANSSON_INCLUDE)
  file(GLOB_RECURSE HTTP_SOURCES CONFIGURE_DEPENDS src/http/*.c)
  target_sources(core PRIVATE ${HTTP_SOURCES})
  target_compile_definitions(core PUBLIC IL_HAVE_DAEMON)
  target_include_directories(core SYSTEM PUBLIC ${EVENT_INCLUDE} ${JANSSON_INCLUDE})
  target_link_libraries(core PUBLIC ${EVENT_LIBRARY} ${EVENT_THREADS_LIBRARY} ${JANSSON_LIBRARY})
endif()

add_library(interlace SHARED)
target_link_libraries(interlace PRIVATE core)
install(TARGETS interlace LIBRARY DESTINATION interlace)

if(EXISTS ${CMAKE_SOURCE_DIR}/src/native/main.c)
  add_executable(interlace-native src/native/main.c)
  target_link_libraries(interlace-native PRIVATE core)
  set_target_properties(interlace-native PROPERTIES OUTPUT_NAME interlace
                                                    RUNTIME_OUTPUT_DIRECTORY bin)
endif()

if(INTERLACE_TESTS)
  enable_testing()
  find_library(CMOCKA_LIBRARY cmocka REQUIRED)
  # An archive, so that a test links only what it uses.
  add_library(core_archive STATIC)
  target_link_libraries(core_archive PUBLIC core)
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

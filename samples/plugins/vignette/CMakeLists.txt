cmake_minimum_required(VERSION 3.16)
project(vignette C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(IMGFILTER REQUIRED IMPORTED_TARGET imgfilter)
pkg_get_variable(EMBED imgfilter embed)
pkg_get_variable(PLUGIN_DIR imgfilter plugindir)

add_custom_command(OUTPUT modules.c DEPENDS vignette.cu VERBATIM
  COMMAND ${EMBED} -o modules.c ${CMAKE_CURRENT_SOURCE_DIR}/vignette.cu)

add_library(vignette MODULE filter.c modules.c)
set_target_properties(vignette PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_link_libraries(vignette PRIVATE PkgConfig::IMGFILTER)
install(TARGETS vignette DESTINATION ${PLUGIN_DIR})

# find_package(GepSink): defines GepSink::Plugin from the builds that are installed in this prefix.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(GepSink_FOUND FALSE)
  set(GepSink_NOT_FOUND_MESSAGE "gepsink needs CMake 3.21 or later.")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/GepSinkTarget.cmake")

get_filename_component(_gepsink_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
gepsink_languages(_gepsink_languages GepSink_NOT_FOUND_MESSAGE)
foreach(_gepsink_language IN LISTS _gepsink_languages)
  gepsink_major(${_gepsink_language} _gepsink_major)
  if(NOT EXISTS "${_gepsink_prefix}/lib/libgepsink-llvm${_gepsink_major}.so")
    set(_gepsink_compiler "${CMAKE_${_gepsink_language}_COMPILER}")
    string(CONCAT GepSink_NOT_FOUND_MESSAGE
      "${_gepsink_prefix} has no gepsink for LLVM ${_gepsink_major}. In gepsink's source, run:\n"
      "  ./install --prefix \"${_gepsink_prefix}\" \"${_gepsink_compiler}\"")
  endif()
endforeach()

if(GepSink_NOT_FOUND_MESSAGE)
  set(GepSink_FOUND FALSE)
elseif(NOT TARGET GepSink::Plugin)
  gepsink_define_target("${_gepsink_prefix}/lib" "${_gepsink_languages}")
endif()

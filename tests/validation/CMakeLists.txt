find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()

set(validation ${PROJECT_SOURCE_DIR}/validation)
add_test(NAME validation.commands COMMAND Python3::Interpreter -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(validation.commands PROPERTIES ENVIRONMENT "PYTHONPATH=${validation};WARPSIM=$<TARGET_FILE:warpsim>")

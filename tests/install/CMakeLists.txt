foreach(check installed packaged fetched)
  add_test(NAME install.${check}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
                   -G ${CMAKE_GENERATOR} -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE} -DCMAKE_UNITY_BUILD=${CMAKE_UNITY_BUILD}
                   -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
  set_tests_properties(install.${check} PROPERTIES TIMEOUT 1800)
endforeach()
# Both write install_manifest.txt.
set_tests_properties(install.installed install.packaged PROPERTIES RESOURCE_LOCK install_manifest)

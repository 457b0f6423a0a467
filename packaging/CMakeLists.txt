add_custom_command(OUTPUT ulpscope.1 COMMAND ulpscope --man > ulpscope.1 DEPENDS ulpscope program)
add_custom_target(manual ALL DEPENDS ulpscope.1)

# Otherwise CMake pads the path with an empty entry, which makes the loader search the current folder.
set_target_properties(program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ulpscope ulpscope-opencl)
install(TARGETS program DESTINATION libexec/ulpscope)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ulpscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ulpscope.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ulpscope)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs ../examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ulpscope project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are found at run time, so the scan of shared libraries cannot see them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmlir-22-dev, mlir-22-tools, llvm-22-tools, chromium-common, mesa-vulkan-drivers")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "qemu-user, lld-22, libc6-dev-arm64-cross, libgcc-12-dev-arm64-cross, libc6-dev-riscv64-cross, libgcc-12-dev-riscv64-cross")
include(CPack)

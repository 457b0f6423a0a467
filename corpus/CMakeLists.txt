file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(corpus STATIC ${sources})
target_link_libraries(corpus PUBLIC oracles)
target_compile_options(corpus PRIVATE ${ULPSCOPE_HOT})

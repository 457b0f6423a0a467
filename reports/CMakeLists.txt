find_package(nlohmann_json 3.11 REQUIRED GLOBAL)
find_package(SQLiteCpp 3.2 REQUIRED)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.38)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(reports STATIC ${sources})
target_link_libraries(reports PUBLIC oracles nlohmann_json::nlohmann_json PRIVATE Boost::headers SQLiteCpp PkgConfig::sqlite)
ulpscope_embed(reports schema=store/schema.sql schema2=store/schema_2.sql schema3=store/schema_3.sql
  page=web/page.html style=web/style.css chart=${CHART_JS}
  scripts=web/dom.js,web/numbers.js,web/profile.js,web/charts.js,web/matrix.js,web/plane.js,web/rows.js,web/cell.js,web/gate.js,web/changes.js,web/advice.js,web/listings.js,web/live.js,web/explore.js,web/main.js)

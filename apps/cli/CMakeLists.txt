find_package(CLI11 2.1 REQUIRED)

otfmill_add_layer(cli USES otfmill_jobs otfmill_analysis PRIVATE CLI11::CLI11)
# Parsing runs once, and CLI11 is slow to optimise.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O1)

otfmill_add_layer(jobs USES otfmill_convert otfmill_output PRIVATE otfmill_analysis)
target_compile_definitions(otfmill_jobs PUBLIC OTFMILL_VERSION="${PROJECT_VERSION}")

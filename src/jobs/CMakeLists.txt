otfmill_add_layer(jobs USES otfmill_convert otfmill_output)
target_compile_definitions(otfmill_jobs PUBLIC OTFMILL_VERSION="${PROJECT_VERSION}")

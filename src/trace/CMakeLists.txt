otfmill_add_layer(trace USES otfmill_base otfmill_format)

otfmill_add_layer(tables USES otfmill_trace)

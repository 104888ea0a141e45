otfmill_add_layer(scan USES otfmill_trace)

otfmill_add_layer(match USES otfmill_scan)

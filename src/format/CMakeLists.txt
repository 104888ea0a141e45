otfmill_add_layer(format)

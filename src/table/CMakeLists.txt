otfmill_add_layer(table USES otfmill_base otfmill_format)

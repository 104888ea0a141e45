otfmill_add_layer(analysis USES otfmill_tables)

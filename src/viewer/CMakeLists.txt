otfmill_add_layer(viewer USES otfmill_view PRIVATE otfmill_http)

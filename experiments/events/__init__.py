"""Tools that measure `sdp extract`, and that derive its list of verbs from MegaVeridicality."""

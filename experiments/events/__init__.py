"""What `sdp extract` is measured on, and the list that it derives from MegaVeridicality."""

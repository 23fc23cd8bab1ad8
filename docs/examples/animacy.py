"""A word head of your own. A corpus with the layer `animacy` trains it."""

import sdp_gnn


@sdp_gnn.register_head("animacy")
class AnimacyHead(sdp_gnn.WordHead):
    """Whether a noun names a person or a thing."""

"""Who did what to whom, and whether it happened: the predicates of a parsed sentence."""

"""Learning where a treebank's words and sentences end."""

"""Getting corpora: downloads, the standard SemEval splits, and the Redwoods conversion."""

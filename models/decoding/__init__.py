"""From edge scores to well-formed graphs, for every parser."""

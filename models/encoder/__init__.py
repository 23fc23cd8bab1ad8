"""From a batch to a state for each word, for every parser."""

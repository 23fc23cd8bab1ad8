"""A study's tables and figures, and the files that they go into."""

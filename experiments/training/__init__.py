"""One training loop for every parser, and the run folder that it keeps."""

"""Arc diagrams: words in lines, with labelled edges above them."""

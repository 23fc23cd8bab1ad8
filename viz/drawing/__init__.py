"""What all pictures share: fonts, a canvas and file output."""

"""How pictures are drawn: layouts, fonts, a canvas and file output."""

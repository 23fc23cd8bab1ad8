"""One module per format, each with `parse` (lines to sentences) and `render` (one to text)."""

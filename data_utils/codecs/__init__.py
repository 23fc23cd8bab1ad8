"""The annotated formats. Each has a module that reads and renders it, and is in `registry`."""

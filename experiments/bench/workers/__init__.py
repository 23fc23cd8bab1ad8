"""Scripts that run in a process of their own and import nothing of ours, so that they can run under
the Python that has SuPar or spaCy."""

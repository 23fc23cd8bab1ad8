"""Benchmarks of speed and accuracy, with SuPar measured beside our parsers."""

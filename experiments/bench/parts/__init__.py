"""The parts of the benchmark. Each one's `run` measures, and returns its tables."""

"""The parts of the benchmark. Each one's `run` measures what it lacks, and returns its tables."""

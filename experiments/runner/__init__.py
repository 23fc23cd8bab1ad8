"""What all studies share: planning runs, training each once, and writing up the results."""

from experiments.runner.study import Study

__all__ = ["Study"]

"""The record of a run: metrics.jsonl, and its mirror in W&B."""

from experiments.tracking.tracker import Tracker

__all__ = ["Tracker"]

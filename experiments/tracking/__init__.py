"""The record of a run: metrics.jsonl, and its mirror in W&B."""

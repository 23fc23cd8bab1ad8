"""Training, studies, benchmarks and the `sdp` command."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.training.run import train

__all__ = ["train"]


def __getattr__(name: str) -> Any:
    """Import torch only once training is wanted: most commands run without it."""
    if name != "train":
        raise AttributeError(f"module 'experiments' has no attribute '{name}'")
    from experiments.training.run import train

    return train

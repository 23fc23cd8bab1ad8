"""The encoder, the parsers, decoding and the saved model."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from models.model import Model, load

__all__ = ["Model", "load"]


def __getattr__(name: str) -> Any:
    """Import torch only once a model is wanted: configs are read without it."""
    if name not in __all__:
        raise AttributeError(f"module 'models' has no attribute '{name}'")
    from models import model

    return getattr(model, name)

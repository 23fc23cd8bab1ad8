"""The heads by kind, and registering users' heads."""

import inspect
import re
from collections.abc import Callable
from typing import TypeVar

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.plugins import MissingCodeError, Registry
from sdp_gnn.models.heads.base import Head
from sdp_gnn.models.heads.columns import FrameHead, TagHead, UposHead
from sdp_gnn.models.heads.graph import GraphHead
from sdp_gnn.models.heads.lemmas import LemmaHead
from sdp_gnn.models.heads.ratings import FactualityHead
from sdp_gnn.models.heads.senses import SenseHead
from sdp_gnn.models.heads.status import StatusHead
from sdp_gnn.models.heads.tree import TreeHead

# Heads annotate a sentence in this order, and plug-in heads come after them.
HEADS: dict[str, type[Head]] = {
    head.kind: head
    for head in (
        GraphHead,
        FrameHead,
        TagHead,
        LemmaHead,
        UposHead,
        TreeHead,
        SenseHead,
        FactualityHead,
        StatusHead,
    )
}
PLUGIN_HEADS = Registry[type[Head]]("head", built_in=HEADS)

HeadClass = TypeVar("HeadClass", bound=type[Head])


def register_head(name: str) -> Callable[[HeadClass], HeadClass]:
    """Decorate a `WordHead` or `RatingHead`. A corpus with the layer `name` then trains it."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][\w-]*", name) or name in HEADS:
        raise SdpError(f"{name!r} cannot name a head. Give a new name of letters, digits and -.")

    def register(head: HeadClass) -> HeadClass:
        if not issubclass(head, Head) or inspect.isabstract(head):
            raise SdpError(
                f"The head '{name}' must be a subclass of sdp_gnn.WordHead or sdp_gnn.RatingHead."
            )
        head.kind = name
        PLUGIN_HEADS.add(name, head)
        return head

    return register


def head_classes() -> dict[str, type[Head]]:
    """The built-in, registered and installed head classes, by kind."""
    return HEADS | PLUGIN_HEADS.load()


def head_class(kind: str) -> type[Head]:
    if not (found := HEADS.get(kind) or head_classes().get(kind)):
        raise MissingCodeError(
            f"the head '{kind}' is a plug-in. Install it, or give --code FILE.py; in Python, "
            "import its file first."
        )
    return found

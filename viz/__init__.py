"""Graphs and charts as pictures. Importing this package does not import matplotlib."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sdp_gnn.data_utils.files.atomic import write_bytes, write_text
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.viz.panels import WIDTH, Crop, Panel, sentence_panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["draw", "save"]


def draw(
    sentence: Sentence, path: str | Path, gold: Sentence | None = None, *, words: Crop | None = None
) -> None:
    """Draw a sentence's graph as .png, .svg, .pdf or .tex.

    With `gold`, the mistakes are marked. `words` gives the positions of the first and the last word
    to show, counted from 1.
    """
    draw_panels([sentence_panel(sentence, gold, words)], path)


def draw_panels(panels: Sequence[Panel], path: str | Path, width: float = WIDTH) -> None:
    """Write the graphs one above another, as LaTeX or as a picture."""
    from sdp_gnn.viz.tikz import is_tex, latex

    if is_tex(path):
        write_text(path, latex(panels))
        return
    from sdp_gnn.viz.drawing.diagram import diagram

    save(diagram(panels, width), path)


def save(figure: "Figure", path: str | Path) -> None:
    """Write any picture atomically, in the format that the extension names."""
    from sdp_gnn.viz.drawing.output import picture_bytes

    write_bytes(path, picture_bytes(figure, Path(path)))

"""Figures as Markdown."""

from collections.abc import Iterable, Sequence

RATIO_COLUMNS = ("ratio", "target", "met")
NO_FIGURE = "-"


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    body = "\n".join("| " + " | ".join(map(_cell, line)) + " |" for line in lines)
    return f"{caption}\n\n{body}"


def at_least(ratio: float, target: float) -> list[str]:
    return [f"{ratio:.2f}x", f"at least {target:g}x", "yes" if ratio >= target else "no"]


def at_most(ratio: float, target: float) -> list[str]:
    return [f"{ratio:.2f}x", f"at most {target:g}x", "yes" if ratio <= target else "no"]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)

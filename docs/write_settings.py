"""Writes the tables of settings.md from the dataclasses. Run it after changing a setting."""

import ast
import inspect
import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from sdp_gnn.experiments.settings.config import RunConfig

PAGE = Path(__file__).with_name("settings.md")
START, END = "<!-- From here on, write_settings.py writes this page. -->\n", "## HOSDP's first pass"


def page() -> str:
    text, config = PAGE.read_text(encoding="utf-8"), RunConfig()
    sections = {name: own for name, own in vars(config).items() if is_dataclass(own)}
    tables = (line + "\n" for name, own in sections.items() for line in table(name, own))
    return text[: text.index(START)] + START + "".join(tables) + "\n" + text[text.index(END) :]


def table(section: str, config: Any) -> Iterator[str]:
    """A field's description is the string that stands under it."""
    [definition] = ast.parse(inspect.getsource(type(config))).body
    descriptions = {
        field.target.id: " ".join(text.value.value.split())
        for field, text in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
    yield from ("", f"### `{section}`", "", " ".join(config.__doc__.split()), "")
    yield from ("| key | default | meaning |", "|---|---|---|")
    for field in (each for each in fields(config) if not each.metadata.get("retired")):
        default = json.dumps(getattr(config, field.name), separators=(",", ":")).replace('"', "")
        meaning = descriptions[field.name]
        choices = [f"`{choice}`" for choice in field.metadata.get("choices", ())]
        if any(choice not in meaning for choice in choices) and not default.startswith("["):
            meaning += f" The values are {', '.join(choices)}."
        yield f"| `{section}.{field.name}` | `{default}` | {meaning} |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

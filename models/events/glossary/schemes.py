"""What the labels of PAS, PSD and PropBank mean. A label is cut into parts, which are explained
here and in schemes.toml."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_PSD_ENDINGS = {
    "": "",
    "-arg": " The ending -arg marks an argument that the word's frame asks for.",
    ".member": " The edge leads from the joining word to one member.",
}
_SPAN_MARKS = {
    "B-": " B- marks the first word of the phrase.",
    "E-": " E- marks the last word of the phrase.",
    "S-": " S- marks a phrase of a single word.",
    "R-": " R- marks a relative pronoun that stands for the phrase.",
    "C-": " C- marks a second piece of the phrase.",
}


@cache
def schemes() -> dict[str, dict[str, str]]:
    """By scheme, each label's meaning."""
    file = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    pas = {
        f"{name}_{slot}": f"from {slots['class']} to {meaning}"
        for name, slots in file["PAS"].items()
        for slot, meaning in slots.items()
        if slot != "class"
    }
    return file | {"PAS": pas}


def describe_label(label: str) -> Iterator[str]:
    """A line for each scheme that has the label, in any letter case."""
    psd = re.fullmatch(r"(.*?)(-arg|\.member|)", label, re.I | re.S)
    spans = re.fullmatch(r"([BES]-)?([RC]-)?(.*?)(?:(?<=\d)-DSP)?", label.upper(), re.S)
    assert psd and spans  # they match any text
    notes = "".join(_SPAN_MARKS[mark] for mark in spans.groups()[:2] if mark)
    parts = {"PAS": (label, ""), "PSD": (psd[1], _PSD_ENDINGS[psd[2].lower()])}
    for scheme, (core, note) in (parts | {"PropBank": (spans[3], notes)}).items():
        for name, meaning in schemes()[scheme].items():
            if name.lower() == core.lower():
                yield f"{label}: in {scheme}, {meaning}.{note}"

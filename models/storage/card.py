"""A model's card, written from its run: data, settings, scores, and how to load it."""

import json
from collections.abc import Iterator
from pathlib import Path

from sdp_gnn.data_utils.files.atomic import write_text
from sdp_gnn.models.config import PARSER_NAMES, ModelConfig
from sdp_gnn.models.description import Description
from sdp_gnn.models.heads.registry import HEADS
from sdp_gnn.models.settings import flatten

CARD = "README.md"
_MARK = "<!-- Written by sdp-gnn. Delete this line, and saving here again will keep your edits. -->"


def write_card(folder: Path, description: Description) -> None:
    """Write README.md, unless the folder has one that the user wrote."""
    path = folder / CARD
    if not path.exists() or (path.is_file() and _MARK.encode() in path.read_bytes()):
        write_text(path, "\n".join(_lines(description)) + "\n")


def _lines(description: Description) -> Iterator[str]:
    config, origin = description.config, description.origin or {}
    inputs = config.inputs
    yield from ("---", "library_name: sdp-gnn", "tags: [semantic-dependency-parsing]", "---", _MARK)
    yield from ("", f"# A semantic dependency parser: {_code(config.parser)}", "")
    reads = ["words", *["tags"] * inputs.tags, *["lemmas"] * inputs.lemmas]
    refines = config.parser.startswith("hosdp") and config.hosdp.first_pass == "file"
    reads += ["another parser's graphs"] * refines
    encoder = f" Its pretrained encoder is {_code(inputs.transformer)}." * bool(inputs.transformer)
    yield f"Its input must have {' and '.join(reads)}.{encoder}"
    yield from ("", "```python", "import sdp_gnn", "")
    yield 'model = sdp_gnn.load("FOLDER")  # or "hf://OWNER/NAME"'
    source = 'sdp_gnn.read("FILE")' if reads[1:] else '"Some text."'
    source += ', first_pass=sdp_gnn.read("GRAPHS")' * refines
    yield from (f"sentences = model.parse({source})", "```", "")
    if plugins := _plugins(description):
        yield f"It needs the code of {' and '.join(map(_code, plugins))}, which is not here."
        yield from ("Install or import that first, or give its file with `--code FILE.py`.", "")
    yield "| corpus | predicts | trained on | sentences | dev scores |"
    yield "|---|---|---|--:|---|"
    for task in description.tasks:
        data, dev = origin.get("data", {}).get(task, {}), origin.get("dev", {}).get(task, {})
        shown = {key: dev[key] for key in dev if key in ("LP", "LR", "LF") or "_" in key}
        cells = [_code(task), ", ".join(head.kind for head in description.heads_of(task).values())]
        cells += [", ".join(map(_code, data.get("files", ()))), str(data.get("sentences", ""))]
        cells += [", ".join(f"{_code(key)} {value:.4f}" for key, value in shown.items())]
        yield f"| {' | '.join(cells)} |"
    if description.licences:
        yield from ("", "The terms in `licences/` apply to this model, and must stay with it.")
    for key, verb in (("init", "was fine-tuned from"), ("teacher", "also learned from")):
        if origin.get(key):
            yield from ("", f"It {verb} {_code(origin[key])}.")
    defaults = flatten(ModelConfig())
    own = {k: v for k, v in flatten(config).items() if k not in defaults or v != defaults[k]}
    yield from ("", "The weights are those of the epoch with the best dev scores.", "")
    yield from ("These settings differ from the defaults:", "")
    for key, value in (own | origin.get("settings", {})).items():
        yield f"    {key}={json.dumps(value)}"


def _plugins(description: Description) -> list[str]:
    config = description.config
    kinds = {head.kind for head in description.heads.values()} - HEADS.keys()
    return [*{config.parser} - set(PARSER_NAMES), *config.plugin_relations, *sorted(kinds)]


def _code(text: object) -> str:
    """The text as inline Markdown code, so that a user's file name cannot act as markup."""
    return "`" + " ".join(str(text).replace("`", "'").replace("|", "\\|").split()) + "`"

"""Writing a study up: its tables in Markdown, LaTeX and JSON, its figures, and an HTML page."""

import base64
import json
from functools import partial
from itertools import product

from sdp_gnn.experiments.runner.output import folder
from sdp_gnn.experiments.runner.output.exhibits import Picture, Table
from sdp_gnn.experiments.runner.output.markup import html, latex, markdown, markdown_text, slug
from sdp_gnn.experiments.runner.output.wandb_group import mirror_study
from sdp_gnn.experiments.runner.record import LINES
from sdp_gnn.experiments.runner.results import NoParsesError, StudyResults
from sdp_gnn.experiments.runner.views import STANDARD
from sdp_gnn.viz.drawing.output import picture_bytes


def write_up(results: StudyResults, *, pdf: bool, to_wandb: bool, force: bool) -> str:
    """Write all the study's files, and return the Markdown to print, which lacks the details."""
    study, out = results.study, results.choices.out
    exhibits: list[Table | Picture] = []
    for view in dict.fromkeys([*study.views, *(STANDARD if results.runs else ())]):
        try:
            exhibits += view(results)
        except NoParsesError as error:
            results.notes.append(f"A view of this study is left out, as {error}.")
    exhibits.sort(key=lambda exhibit: isinstance(exhibit, Table) and exhibit.detail)
    conditions = results.conditions()
    tables = [exhibit for exhibit in exhibits if isinstance(exhibit, Table)]
    pictures = [exhibit for exhibit in exhibits if isinstance(exhibit, Picture)]

    files = {}
    for picture, format in product(pictures, ["png", "pdf"] if pdf else ["png"]):
        name = f"{slug(picture.name)}.{format}"
        files[name] = picture_bytes(picture.figure, out / name)
    images = {x.name: base64.b64encode(files[f"{slug(x.name)}.png"]).decode() for x in pictures}
    page = partial(html, study=study, conditions=conditions, images=images, results=results)
    opening = [f"# {study.name}", markdown_text(study.question)]
    opening.append("\n".join(f"- {markdown_text(line)}" for line in conditions))
    floats = (latex(table, study=study.name, conditions=conditions) for table in tables)
    data = {
        "study": study.name,
        "conditions": conditions,
        "missing": [str(run) for run in results.missing],
        "tables": {
            table.name: {"title": table.title, "header": table.header, "rows": table.values()}
            for table in tables
        },
    }
    texts = {
        "tables.md": "\n\n".join([*opening, *map(markdown, tables)]),
        "tables.tex": "\n\n".join(floats),
        folder.DATA: json.dumps(data, indent=1),
        folder.REPORT: page(exhibits),
    }
    files |= {name: f"{text}\n".encode() for name, text in texts.items()}
    if results.runs:
        pairs = product(results.corpora, results.variants)
        runs = (run for corpus, variant in pairs for run in results.records(variant, corpus))
        files[LINES] = "".join(json.dumps(run) + "\n" for run in runs).encode()
    if not force:
        folder.refuse_foreign(out, files)
        folder.refuse_loss(out, data)
    folder.replace_files(out, files)
    if to_wandb:
        mirror_study(results, exhibits, page)
    return "\n\n".join([*opening, *(markdown(table) for table in tables if not table.detail)])

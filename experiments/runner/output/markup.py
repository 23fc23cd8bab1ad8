"""A study's tables as HTML, Markdown and LaTeX.

Names that come from users are escaped, so that they never act as markup.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from sdp_gnn.experiments.runner.output.exhibits import Cell, Picture, Table
from sdp_gnn.viz.text import latex_text

# LaTeX that prints the table in box 0. With graphicx, a table wider than the line shrinks to fit.
_FITTED = (
    r"\providecommand{\resizebox}[3]{#3}"
    r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi"
)


def html(exhibits: Sequence[Table | Picture], **values: Any) -> str:
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    return page.render(exhibits=exhibits, **values)


def markdown_text(text: str) -> str:
    # An underscore inside a word is not markup, so it is left alone: settings are full of them.
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def markdown(table: Table) -> str:
    rule = "|" + "|".join("--:" if numeric else "---" for numeric in table.numeric()) + "|"
    header, *rows = (
        "| " + " | ".join(map(markdown_text, row)) + " |" for row in [table.header, *table.texts()]
    )
    parts = [f"## {markdown_text(table.title)}", "\n".join([header, rule, *rows])]
    return "\n\n".join(filter(None, [*parts, markdown_text(table.note)]))


def latex(table: Table, *, study: str, conditions: Sequence[str]) -> str:
    """A float that needs the package booktabs. Each figure of a cell gets a column of its own."""
    best, headings, subheadings, columns = table.best(), [], list[str](), ""
    rows: list[list[str]] = [[] for _ in table.rows]
    for index, (heading, numeric) in enumerate(zip(table.header, table.numeric(), strict=True)):
        cells = [Cell(x, x) if isinstance(x := row[index], str) else x for row in table.rows]
        names = list(next((cell.parts for cell in cells if cell.parts), [""]))
        for number, cell in enumerate(cells):
            texts = [*cell.parts.values()] or [cell.text, *[""] * (len(names) - 1)]
            first, *rest = map(latex_text if isinstance(cell.value, str) else _figure, texts)
            rows[number] += [rf"\textbf{{{first}}}" if (number, index) in best else first, *rest]
        span = rf"\multicolumn{{{len(names)}}}{{c}}{{{latex_text(heading)}}}"
        headings.append(span if len(names) > 1 else latex_text(heading))
        subheadings += map(latex_text, names)
        columns += ("r" if numeric else "l") * len(names)
    top = [headings, subheadings] if any(subheadings) else [headings]
    header, body = ([" & ".join(row) + r" \\" for row in part] for part in (top, rows))
    caption = " ".join(filter(None, [f"{table.title}.", table.note, *conditions]))
    return "\n".join(
        [
            r"\begin{table*}",
            r"\centering\small\setlength{\tabcolsep}{4pt}\sbox0{%",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", *header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}}",
            _FITTED,
            rf"\caption{{{latex_text(caption)}}}",
            rf"\label{{tab:{study}:{slug(table.name)}}}",
            r"\end{table*}",
        ]
    )


def _figure(text: str) -> str:
    """Escape a number for LaTeX, with a true minus sign."""
    return re.sub(r"(?<!\w)-(?=\d)", "$-$", latex_text(text))


def slug(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")

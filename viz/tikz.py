"""Graphs as LaTeX: arcs for the package tikz-dependency, and spans as a table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sdp_gnn.data_utils.sentence import ROOT, Sentence
from sdp_gnn.viz.panels import Arc, Crop, Kind, Panel, Verdict, case_panels, check_size, covered
from sdp_gnn.viz.text import latex_text, visible

MAX_WORDS = 150  # all words stand on one line, and TeX allows no length above 5.75 metres

_HEADER = r"""% Needs \usepackage{tikz-dependency}, and LuaLaTeX or XeLaTeX for non-Latin scripts.
% To fit the page: \resizebox{\linewidth}{!}{\input{this file}}"""
_SIGNS = {"−": "$-$", "+": "$+$", "≠": r"$\neq$"}  # these mark mistakes
# Each kind's colour, the style of its arcs, and what a span's rule is made of.
_STYLES: dict[Kind, tuple[str, str, str]] = {
    "correct": ("black", "", r"\hrule height .4pt"),
    "missing": ("blue", "thick, dotted", r"\hbox{\rule{.8pt}{.8pt}\kern1.2pt}"),
    "extra": ("red", "thick, dashed", r"\hbox{\rule{3pt}{.8pt}\kern1.5pt}"),
    "mislabelled": ("green!50!black", "very thick", r"\hrule height 1.4pt"),
}


def is_tex(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".tex"


def case_study(
    gold: Sentence, systems: Mapping[str, Sentence], *, words: Crop | None = None
) -> str:
    """Gold above each named parser's graph, in which the mistakes are marked."""
    return latex(case_panels(gold, systems, "Gold", words))


def latex(panels: Sequence[Panel]) -> str:
    sentence, words = panels[0].sentence, panels[0].words
    check_size(sentence, "words", len(words), MAX_WORDS)
    before, after = ["…"] * (words.start > 1), ["…"] * (words.stop <= len(sentence))
    cells = [*before, *(_form(sentence, word) for word in words), *after] or [""]
    body = _span_table if panels[0].is_spans else _dependencies
    return "\n".join([_HEADER, *body(panels, cells, len(before))]) + "%\n"


def _dependencies(panels: Sequence[Panel], cells: list[str], shift: int) -> Iterator[str]:
    """`shift` is 1 if an ellipsis comes before the first word, and otherwise 0."""
    arcs = [panel.arcs(panel.words, _form) for panel in panels]
    text = _spaced(cells, [arc for own in arcs for arc in own], shift)
    if len(panels) == 1:
        yield from _dependency(text, arcs[0], shift)
        return
    yield r"\vbox{"
    for panel, own in zip(panels, arcs, strict=True):
        yield from (rf"\hbox{{\strut\small {_escaped(panel.title)}}}", r"\hbox{%")
        yield from (*_dependency(text, own, shift), r"\unskip}\smallskip")
    yield "}"


def _form(sentence: Sentence, word: int) -> str:
    return visible(sentence.tokens[word - 1].form)


def _spaced(cells: list[str], arcs: list[Arc], shift: int) -> str:
    """The words, spread until each label has room. Widths are estimates, in em."""
    extra = dict.fromkeys(range(1, len(cells)), 0.0)
    for arc in sorted(arcs, key=lambda arc: len(arc.gaps)):
        if gaps := [gap + shift for gap in arc.gaps if gap + shift in extra]:
            room = sum(1 + 0.22 * len(cells[gap - 1] + cells[gap]) + extra[gap] for gap in gaps)
            for gap in gaps:
                extra[gap] += max(1.3 + 0.47 * len(arc.text) - room, 0) / len(gaps)
    joiners = [rf" \&[{em:.1f}em] " if em >= 0.5 else r" \& " for em in extra.values()]
    words = [_escaped(cell) or "{}" for cell in cells]
    return "".join(map(str.__add__, words, [*joiners, ""]))


def _dependency(text: str, arcs: list[Arc], shift: int) -> Iterator[str]:
    yield from (r"\begin{dependency}", r"  \begin{deptext}[column sep=0.8em]")
    yield from (rf"    {text} \\", r"  \end{deptext}")
    # The higher of two tops comes first, so that the lower one's label covers its arrow.
    for arc in sorted(arcs, key=lambda arc: -arc.level if arc.head is None else 0):
        colour, style, _ = _STYLES[arc.verdict.kind]
        look = f", edge style={{{colour}, {style}}}" * bool(style)
        if arc.head is None:
            start = rf"\deproot[edge height={3 * arc.level + 3}ex{look}]"
        else:
            start = rf"\depedge[edge height={3 * arc.level}ex{look}]{{{arc.head + shift}}}"
        yield f"  {start}{{{arc.dependent + shift}}}{{{_escaped(arc.text)}}}"
    yield r"\end{dependency}"


def _span_table(panels: Sequence[Panel], cells: list[str], shift: int) -> Iterator[str]:
    yield rf"{{\setlength{{\tabcolsep}}{{2pt}}\begin{{tabular}}{{*{{{len(cells)}}}{{c}}}}"
    for panel in panels:
        if panel.title and len(panels) > 1:
            title = rf"\rule{{0pt}}{{4ex}}\small {_escaped(panel.title)}"
            yield rf"  \multicolumn{{{len(cells)}}}{{l}}{{{title}}} \\"
        yield rf"  {' & '.join(map(_escaped, cells))} \\"
        for rows in panel.span_rows(panel.words):
            yield r"  \hline"
            for row in rows:
                parts, word = [], panel.words.start - shift
                for span in sorted(row, key=lambda span: span.dependent):
                    own = covered(span, panel.words)
                    parts += [""] * (own.start - word)
                    parts.append(rf"\multicolumn{{{len(own)}}}{{c}}{{{_bracket(panel, span)}}}")
                    word = own.stop
                yield rf"  {' & '.join(parts)} \\"
    yield r"\end{tabular}}"


def _bracket(panel: Panel, span: Verdict) -> str:
    colour, _, rule = _STYLES[span.kind]
    label = _escaped(panel.span_text(span, panel.words))
    if span.head == ROOT:
        return rf"\textcolor{{{colour}}}{{\scriptsize\bfseries {label}}}"
    end, fill = r"\rule{.4pt}{1.6ex}", rf"\leaders{rule}\hskip 5pt plus 1fill"
    return rf"\textcolor{{{colour}}}{{\scriptsize{end}{fill}\,{label}\,{fill}{end}}}"


def _escaped(text: str) -> str:
    # `deptext` takes \& for the end of a word, and TeX would join -- into a dash.
    escaped = latex_text(text).replace(r"\&", r"\symbol{38}").replace("…", r"\dots{}")
    escaped = re.sub(r"(?<!\S)[−+≠](?= )", lambda sign: _SIGNS[sign[0]], escaped)
    return re.sub(r"-(?=-)|[!?](?=`)|,(?=,)", r"\g<0>{}", escaped)

"""`sdp score`: the official figures for a system's output."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sdp_gnn.data_utils import formalisms
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.streams import is_folder
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.formats.folders import list_files
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.commands.options import AsJson, ScoreInvalid, WithoutOrphans

Breakdowns = Annotated[
    list[str] | None,
    Option(
        metavar="label|edge-length|sentence-length|construction",
        help="Add a breakdown; repeatable.",
    ),
]
Confusions = Annotated[
    int | None,
    Option(min=0, metavar="N", help="List the N commonest label errors; 10 with --by label."),
]
Collapse = Annotated[
    bool | None,
    Option(
        "--collapse/--no-collapse",
        help="Score each path through UD's empty nodes as one edge, as IWPT 2021 did. By default "
        "this is done only when words are aligned by their characters.",
    ),
]


logger = logging.getLogger(__name__)


def score(
    gold: Annotated[Path, Argument(help="The gold graphs: a file or a folder.")],
    system: Annotated[Path, Argument(help="The same text parsed; - is standard input.")],
    representation: Annotated[
        str | None,
        Option(metavar="dm|pas|psd|ud|propbank", help="By default, inferred from the gold labels."),
    ] = None,
    by: Breakdowns = None,
    confusions: Confusions = None,
    by_span: Annotated[
        bool,
        Option(
            "--by-span", help="Align words by their characters even if both files have the same."
        ),
    ] = False,
    collapse: Collapse = None,
    without_orphans: WithoutOrphans = False,
    skip_invalid: ScoreInvalid = False,
    as_json: AsJson = False,
) -> None:
    """Score graphs as the official SemEval, UD, IWPT and CoNLL 2005 scorers do."""
    from sdp_gnn.data_utils import metrics

    expected, found = read_for_scoring(
        [gold, system], without_orphans=without_orphans, skip_invalid=skip_invalid
    )
    scores = metrics.score(
        expected,
        found,
        representation=representation and representation.lower(),
        by=by or (),
        confusions=confusions,
        by_span=by_span,
        collapse=collapse,
    )
    print(scores.report(as_json=as_json))


def read_for_scoring(
    paths: Sequence[Path], *, without_orphans: bool, skip_invalid: bool
) -> list[list[Sentence]]:
    """The sentences of each file or folder, in the order of `paths`.

    With `skip_invalid`, a faulty sentence is kept without its edges, because dropping it would
    raise the score. `without_orphans` removes the `orphan` edges that a converter invented, and the
    tops. If any file has such edges, it applies to all the files, so that none keeps tops that
    another has lost.
    """
    from sdp_gnn.data_utils.metrics.pairing.matching import lean

    if list(map(str, paths)).count("-") > 1:
        raise SdpError("Only one of the files can be standard input. Give the others by name.")
    corpora = [lean(read(x, skip_invalid=skip_invalid, salvage=True)) for x in paired_files(paths)]
    for path, sentences in zip(paths, corpora, strict=True):
        if not any(sentence.edges for sentence in sentences):
            logger.warning("%s has no edges. Is it the right file?", path)
    if not without_orphans:
        return corpora
    if not any(formalisms.has_converter_orphans(s) for sentences in corpora for s in sentences):
        logger.warning("No file has converter-made `orphan` edges, so every edge is scored.")
        return corpora
    logger.info("Scoring without `orphan` edges and without edges from the root.")
    return [[formalisms.without_orphans(s) for s in sentences] for sentences in corpora]


def paired_files(paths: Sequence[str | Path]) -> list[list[str]]:
    """The files that each path stands for. Those of two folders are paired by their names.

    Their order alone would not do: a props file has no words that would show a wrong pairing, and
    several files may have the same words.
    """
    files = [list_files(path, graphs=True) for path in paths]
    folders = [n for n, path in enumerate(paths) if is_folder(path)]
    if len(folders) < 2:
        return files
    named = {n: _by_name(files[n], paths[n]) for n in folders}
    for n, own in named.items():
        for one, other in ((folders[0], n), (n, folders[0])):
            if lone := sorted(named[one].keys() - named[other].keys()):
                raise SdpError(
                    f"{named[one][lone[0]]} has no counterpart in {paths[other]}. The files of two "
                    "folders are paired by their names, extensions aside. Add the missing file, "
                    "rename it, or give two files."
                )
        files[n] = [own[name] for name in named[folders[0]]]
    return files


def _by_name(files: list[str], folder: str | Path) -> dict[Path, str]:
    named: dict[Path, str] = {}
    for file in files:
        name = Path(file).relative_to(folder)
        name = (name.with_suffix("") if name.suffix.lower() == ".gz" else name).with_suffix("")
        if named.setdefault(name, file) != file:
            raise SdpError(
                f"{named[name]} and {file} differ only in their extensions, so it is not clear "
                "which file of the other folder each belongs to. Rename one, or move it away."
            )
    return named

"""`sdp data`: download corpora and cut their standard splits."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from sdp_gnn.data_utils.corpora.files import Output, Written
from sdp_gnn.data_utils.demo import DEV, TRAIN
from sdp_gnn.data_utils.errors import check_name
from sdp_gnn.data_utils.formats import read
from sdp_gnn.experiments.commands.options import Force

Out = Annotated[
    Path | None,
    Option("--out", "-o", metavar="DIR", help="Where to write; by default under data/."),
]
Url = Annotated[str | None, Option(help="Another address; for UD, the part before /UD_NAME/.")]
AnyCounts = Annotated[
    bool, Option("--any-counts", help="Write the splits even if their sizes are not as published.")
]

_CONVERTED = {
    "deepbank": "DM-style graphs for SemEval's WSJ and Brown sections, converted from DeepBank.",
    "redwoods": "DM-style graphs converted from the open Redwoods treebank.",
    "redwoods-extra": "More DM-style training graphs from Redwoods: blogs, questions, test suites.",
}


def demo(out: Out = None, force: Force = False) -> None:
    """A small, model-labelled corpus to try the commands on. It needs no download."""
    output = Output(out or Path("data/demo"), force)
    output.check(TRAIN.name, DEV.name)
    _show(output.write({path.name: list(read(path)) for path in (TRAIN, DEV)}, {}))


def dm(
    out: Out = None,
    archive: Annotated[
        Path | None, Option(help="Your own osdp-12.tgz, or its folder, to save the download.")
    ] = None,
    url: Url = None,
    any_counts: AnyCounts = False,
    force: Force = False,
) -> None:
    """English DM from Open SDP 1.2: a download of 400 MB."""
    from sdp_gnn.data_utils.corpora.semeval import fetch_open_dm

    _show(fetch_open_dm(archive, url, Output(out or Path("data/dm"), force), any_counts))


def ldc(
    copy: Annotated[Path, Argument(help="LDC2016T10, as a folder or an archive.")],
    representation: Annotated[str, Option(metavar="dm|pas|psd", help="Which graphs to cut.")],
    out: Out = None,
    any_counts: AnyCounts = False,
    force: Force = False,
) -> None:
    """English DM, PAS or PSD from your copy of LDC2016T10."""
    from sdp_gnn.data_utils.corpora.semeval import cut_ldc_copy

    output = Output(out or Path("data", representation), force)
    _show(cut_ldc_copy(copy, representation, output, any_counts))


def ud(
    treebank: Annotated[str, Argument(help="english-ewt, finnish-tdt or tamil-ttb.")],
    out: Out = None,
    url: Url = None,
    force: Force = False,
) -> None:
    """An enhanced Universal Dependencies treebank, release 2.16."""
    from sdp_gnn.data_utils.corpora.universal import TREEBANKS, fetch_treebank

    check_name("treebank", treebank, TREEBANKS)
    output = Output(out or Path(f"data/ud-{treebank}"), force)
    _show(fetch_treebank(TREEBANKS[treebank], url, output))


def iwpt21(out: Out = None, url: Url = None, force: Force = False) -> None:
    """English EWT as the IWPT 2021 shared task had it: release 2.7, with its raw text."""
    from sdp_gnn.data_utils.corpora.universal import IWPT21_EWT, fetch_treebank

    output = Output(out or Path("data/iwpt21-english-ewt"), force)
    _show(fetch_treebank(IWPT21_EWT, url, output))


def propbank(
    out: Out = None,
    release: Annotated[
        Path | None, Option(help="Your copy of propbank-release: a folder or an archive.")
    ] = None,
    frames: Annotated[Path | None, Option(help="Your copy of propbank-frames 3.1.")] = None,
    treebank: Annotated[Path | None, Option(help="Your copy of UD English EWT 2.16.")] = None,
    url: Annotated[str | None, Option(help="The address before /propbank-release/.")] = None,
    force: Force = False,
) -> None:
    """PropBank's semantic roles on the English Web Treebank. What you do not give is downloaded."""
    from sdp_gnn.data_utils.corpora.propbank import build_propbank

    output = Output(out or Path("data/propbank-ewt"), force)
    _show(build_propbank(release, frames, treebank, url, output))


def factuality(
    source: Annotated[
        Path, Argument(help="A clone of njjiang/factuality_bert, or a folder of ratings.")
    ],
    out: Out = None,
    force: Force = False,
) -> None:
    """People's ratings of whether events happened: It Happened, and MegaVeridicality."""
    from sdp_gnn.data_utils.corpora.factuality import build_factuality

    _show(build_factuality(source, Output(out or Path("data/factuality"), force)))


def status(
    sources: Annotated[
        list[Path] | None,
        Argument(help="Clones of the texts' repositories, or text and CoNLL-U files."),
    ] = None,
    out: Out = None,
    force: Force = False,
) -> None:
    """Model-labelled statuses of events, joined to their sentences in the text that you give."""
    from sdp_gnn.data_utils.corpora.status.building import build_status

    _show(build_status(sources or (), Output(out or Path("data/status"), force)))


def converted(
    context: Context,
    clone: Annotated[Path, Argument(help="A git clone of delph-in/erg, with its tags.")],
    out: Out = None,
    revision: Annotated[str, Option(help="The commit to read profiles from.")] = "HEAD",
    skip: Annotated[
        list[str] | None, Option(metavar="PROFILE", help="Leave a profile out; repeatable.")
    ] = None,
    force: Force = False,
) -> None:
    from sdp_gnn.data_utils.corpora.redwoods.splits import build_redwoods

    name = str(context.info_name)  # which of _CONVERTED the user named
    output = Output(out or Path(f"data/{name}-dm"), force)
    _show(build_redwoods(name, clone, revision, skip or (), output))


def merge(
    corpora: Annotated[list[Path], Argument(help="Folders that each hold a train.sdp.")],
    out: Out = None,
    force: Force = False,
) -> None:
    """Join corpora, leaving out of train whatever is in a dev or test split of any of them."""
    from sdp_gnn.data_utils.corpora.merging import merge_corpora

    _show(merge_corpora(corpora, Output(out or Path("data/merged"), force)))


def _show(written: Written) -> None:
    for path, n_sentences in written.items():
        print(f"{path}: {n_sentences:,} sentence{'' if n_sentences == 1 else 's'}")


data = Typer(no_args_is_help=True, help="Download corpora and cut their standard splits.")
for _command in (demo, dm, ldc, ud, iwpt21, propbank, factuality, status):
    data.command()(_command)
for _name, _summary in _CONVERTED.items():
    data.command(_name, help=_summary)(converted)
data.command()(merge)

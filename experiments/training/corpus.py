"""Reading and checking what a run trains on."""

import logging
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, product
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from sdp_gnn.data_utils.batching.batch import Split
from sdp_gnn.data_utils.batching.vocabulary import pair_labels
from sdp_gnn.data_utils.corpora.files import bare_text
from sdp_gnn.data_utils.enhanced import without_empty_nodes
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formalisms import known_representation
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.sentence import ROOT, Sentence, has_column, is_graph
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.models.description import DEFAULT_TASK
from sdp_gnn.models.heads.base import MIN_KNOWN_SHARE
from sdp_gnn.models.heads.graph import GraphHead
from sdp_gnn.models.heads.registry import head_classes
from sdp_gnn.models.pipeline.inputs import aligned, require_columns
from sdp_gnn.models.storage.files import checksum

logger = logging.getLogger(__name__)

TASK_NAME = re.compile(r"[A-Za-z][\w-]*")
# Warn if more than this share of dev's words is in sentences that the training data has too. Some
# overlap is normal, since short sentences recur in any corpus.
MAX_REPEATED = 0.2

Source = str | Path | Iterable[str | Path] | Iterable[Sentence]  # one corpus
Sources = Source | Mapping[str, Source]
Named = dict[str, list[Any]]  # each task's paths or sentences
Splits = dict[str, Split]  # by task


def listed(source: Source) -> list[Any]:
    return [source] if isinstance(source, str | Path) else list(source)


def by_task(train: Sources, dev: Sources) -> tuple[Named, Named]:
    """Name the training and dev corpora by their tasks, and check that the names pair up.

    A task is a corpus's name, as in `--train dm=FILE`. A corpus without one gets DEFAULT_TASK.
    """
    named: Mapping[str, Source] = train if isinstance(train, Mapping) else {DEFAULT_TASK: train}
    for name in named:
        if not isinstance(name, str) or not TASK_NAME.fullmatch(name):
            raise SdpError(
                f"{name!r} cannot name a head. Start with a letter, and use only letters, digits, "
                "hyphens and underscores."
            )
    if not isinstance(dev, Mapping) and len(named) == 1:
        dev = dict.fromkeys(named, dev)
    if not named or not isinstance(dev, Mapping) or set(dev) != set(named):
        wanted = " ".join(f"--dev {name}=FILE" for name in named)
        raise SdpError(f"Each training corpus needs dev data under its own name. Give {wanted}.")
    return {x: listed(named[x]) for x in named}, {x: listed(dev[x]) for x in named}


def check_folders(train: Named, dev: Named, others: Iterable[Source], *, out: Path) -> None:
    """A folder stands for all its files, so it must hold neither the run nor the other split."""

    def paths(items: Iterable[Any]) -> list[Path]:
        return [Path(item) for item in items if isinstance(item, str | Path)]

    learned, held = (paths(chain(*named.values())) for named in (train, dev))
    for folder in filter(Path.is_dir, [*learned, *held, *paths(others)]):
        if out.resolve().is_relative_to(folder.resolve()):
            raise SdpError(f"{out} is inside the input folder {folder}. Choose another --out.")
    for folder, path in (*product(learned, held), *product(held, learned)):
        if folder.is_dir() and path.resolve().is_relative_to(folder.resolve()):
            raise SdpError(
                f"The folder {folder} stands for all its files, so {path} would be both training "
                "and dev data. Name the files, or give each split a folder of its own."
            )


def read_split(
    source: Source, first_pass: Source | None, *, role: str, skip_invalid: bool = False
) -> Split:
    def sentences(source: Source) -> Iterator[Sentence]:
        for item in listed(source):
            if isinstance(item, Sentence):
                yield item
            else:  # a faulty dev sentence is kept without its edges, so that it is still scored
                yield from read(item, skip_invalid=skip_invalid, salvage=role != "training")

    if not any(gold := list(sentences(items := listed(source)))):
        name = ", ".join(str(x) for x in items if isinstance(x, str | Path)) or f"the {role} data"
        raise SdpError(f"{name}: there are no sentences. Give a file that has some.")
    for each in (each for each in gold if each.format == "props"):
        raise SdpError(f"{each.path}: a props file has no words. Give the columns with the words.")
    [(_, graphs)] = aligned([gold], None if first_pass is None else sentences(first_pass))
    return Split(gold, graphs)


def check_corpus(task: str, train: Split, dev: Split) -> None:
    """Check that a task's files all have graphs of one formalism, unless it trains no graph.

    It also warns if dev repeats much of the training data.
    """
    files: dict[tuple[str, str], list[Sentence]] = {}
    for role, split in (("training", train), ("dev", dev)):
        for sentence in split.sentences:
            files.setdefault((role, sentence.path or f"the {role} data"), []).append(sentence)
    # A corpus with no name and no other layers must have graphs. To train a tagger, one names it.
    is_plain = task == DEFAULT_TASK and not any(sentence.layers for sentence in train.sentences)
    needs_edges = is_plain or any(map(pair_labels, train.sentences))
    ((_, first_name), first), *_ = files.items()
    for (role, name), own in files.items() if needs_edges else ():
        if not any(map(pair_labels, own)):
            raise SdpError(
                f"{name}: there are no edges to {'learn from' if role == 'training' else 'score'}. "
                "Give a file with graphs; in CoNLL-U they stand in the DEPS column. To learn only "
                "its words' labels, give it a name of its own, as in --train words=FILE."
            )
        if own is not first and not _is_one_formalism(first, own):
            remedy = "Name each, as in --train dm=FILE --train pas=FILE, for a head of its own."
            remedy = remedy if role == "training" else "Give dev data of the same kind."
            raise SdpError(
                f"{name} has other labels than {first_name}, and so seems to be in another "
                f"formalism. {remedy}"
            )
    seen = set(map(bare_text, train.sentences))
    repeats = [sentence for sentence in dev.sentences if bare_text(sentence) in seen]
    if sum(map(len, repeats)) > MAX_REPEATED * sum(map(len, dev.sentences)):
        logger.warning(
            "%s: %d of the %d dev sentences are in the training data too, so the dev scores will "
            "be too high, and may choose a poor epoch. Give --dev sentences of its own.",
            *(repeats[0].place, len(repeats), len(dev.sentences)),
        )


def _is_one_formalism(first: Sequence[Sentence], second: Sequence[Sentence]) -> bool:
    """Whether both have the same known representation, or else largely the same edge labels."""
    if (kind := known_representation(first)) and kind == known_representation(second):
        return True
    a, b = ([e.label for s in own for e in s.edges if e.head != ROOT] for own in (first, second))
    shared = set(a) & set(b)
    return max(fmean([x in shared for x in own] or [1]) for own in (a, b)) >= MIN_KNOWN_SHARE


def select_training(split: Split, config: RunConfig, held_out: Container[str] = ()) -> Split:
    """Drop the sentences that are too long or `held_out`, and keep at most train.max_sentences.

    `held_out` has sentences as `bare_text` gives them. The subset is the same for every seed.
    """
    sentences, limit = split.sentences, config.train.max_length
    kept = [index for index, sentence in enumerate(sentences) if 0 < len(sentence) <= limit]
    has_graphs = any(map(pair_labels, sentences))
    if not any(pair_labels(sentences[index]) or not has_graphs for index in kept):
        raise SdpError(f"No training graph has {limit} words or fewer. Raise train.max_length.")
    if held_out:
        n_all, kept = len(kept), [i for i in kept if bare_text(sentences[i]) not in held_out]
        if not kept:
            raise SdpError("Every training sentence is in an --exclude file. Give other files.")
        logger.info("Leaving out %d training sentence(s) that --exclude has.", n_all - len(kept))
    if n_long := sum(len(sentence) > limit for sentence in sentences):
        logger.info("Leaving out %d training sentence(s) over train.max_length=%d.", n_long, limit)
    if config.train.max_sentences and config.train.max_sentences < len(kept):
        kept = sorted(Random(0).sample(kept, config.train.max_sentences))
    if config.outputs.universal:
        split = split._replace(sentences=list(map(without_empty_nodes, sentences)))
    return split.take(kept)


def fit_to_columns(config: RunConfig, train: Splits, dev: Splits, *, fixed: bool) -> RunConfig:
    """Turn off the inputs and outputs whose columns the training data lacks.

    `fixed` means that a starting model has decided them. Then none is turned off, and a missing
    input column is an error.
    """
    inputs, outputs = replace(config.inputs), replace(config.outputs)
    for column in ("tags", "lemmas", "frames"):
        present = [has_column(split.sentences, column[:-1]) for split in train.values()]
        if getattr(inputs, column, False) and not all(present) and not fixed:
            logger.warning("The training data lacks %s, so the model reads none.", column)
            setattr(inputs, column, False)
        if not any(present) and not fixed:
            setattr(outputs, column, False)
    for split in (*train.values(), *dev.values()):
        require_columns(split.sentences, inputs)
    return replace(config, inputs=inputs, outputs=outputs)


def tags_repeat_upos(train: Splits) -> bool:
    """Whether every tag is just the UPOS, as in a treebank without XPOS.

    A tag head would then only be a second UPOS head.
    """
    tokens = (token for split in train.values() for s in split.sentences for token in s.tokens)
    return all(token.tag == token.upos for token in tokens)


def digest(split: Split) -> str:
    """A hash of all that a run can learn from: the words, the text and every layer.

    It does not depend on the file's name or compression. Stored runs are found by it, so a change
    to it needs a migration.
    """
    sentences = split.sentences
    words = [
        (s.forms, s.text, s.extras.extra_rows, s.extras.empty_node_edges, _joined(s))
        for s in sentences
    ]
    layers = {kind: own for kind, head in head_classes().items() if (own := head.digest(sentences))}
    graphs = [sorted(x for x in s.layers.items() if is_graph(x[1])) for s in sentences]
    first_pass = GraphHead.digest(split.first_pass or ())
    return checksum(ascii((words, sorted(layers.items()), graphs, first_pass)).encode())


def _joined(sentence: Sentence) -> list[bool]:
    return ["SpaceAfter=No" in (token.misc or "") for token in sentence.tokens]

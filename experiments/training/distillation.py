"""Learning from a teacher, which labels plain text, and gives each corpus the layers it lacks."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path

from sdp_gnn.data_utils.corpora.files import bare_text
from sdp_gnn.data_utils.documents.sentences import split
from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.errors import SdpError, check_name
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.sentence import COLUMNS, GRAPH, Sentence, Token
from sdp_gnn.data_utils.spans import SENSES
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.training.materials import Corpora
from sdp_gnn.experiments.training.progress import progress_bar
from sdp_gnn.models.heads.base import MIN_KNOWN_SHARE
from sdp_gnn.models.heads.graph import GraphHead
from sdp_gnn.models.heads.ratings import FactualityHead
from sdp_gnn.models.pipeline.loading import load

logger = logging.getLogger(__name__)
Files = Iterable[str | Path]


class Teacher:
    def __init__(
        self, name: str | Path, config: RunConfig, gold: Corpora, *, device: str, backend: str
    ) -> None:
        self.name, self.gold = str(name), gold
        self.model = load(name, device=device, backend=backend, precision=config.train.precision)
        self.sentences: list[Sentence] = []  # the unlabelled ones
        self.graphs: dict[str, str] = {}  # the teacher's name for each of our tasks' graphs
        for task in (task for task in gold if GraphHead.is_wanted(config, gold[task])):
            own, share = self.model.description.closest_task(gold[task], task)
            if share >= MIN_KNOWN_SHARE:
                self.graphs[task] = own
            elif task == next(iter(gold)):
                raise SdpError(
                    f"{name} has other labels than the training data. Give a teacher that was "
                    "trained on the same formalism."
                )
        for column in ("tags", "lemmas"):
            if getattr(self.model.config.inputs, column):
                raise SdpError(
                    f"{self.name} reads {column}, which plain text lacks. Give a teacher that was "
                    f"trained with inputs.{column}=false."
                )
            if getattr(config.inputs, column) and column not in self.model.layers:
                raise SdpError(
                    f"The new model would read {column}, and {self.name} gives none. Set "
                    f"inputs.{column}=false."
                )
        self._untaught = config.train.untaught
        labels = {head.kind for head in self.model.description.heads.values()} - {GRAPH}
        for layer in sorted(self._untaught):
            check_name("layer in train.untaught", layer, sorted(labels))
        self.labels_corpora = config.train.teach_corpora and len(gold) > 1

    def read(self, paths: Files, *, known: Iterable[Sentence], exclude: Files, limit: int) -> None:
        """Take the files' words alone, less repeats, `known` sentences and those over `limit`."""
        seen, n_read = set(map(bare_text, known)), 0
        for path in exclude:  # as the file has its sentences, and as the teacher would split them
            seen.update(map(bare_text, [*read(path), *self._sentences(path)]))
        for path in paths:
            for sentence in self._sentences(path):
                n_read += 1
                if len(sentence) <= limit and (text := bare_text(sentence)) not in seen:
                    seen.add(text)
                    self.sentences.append(Sentence(tuple(map(Token, sentence.forms))))
        if not self.sentences:
            raise SdpError("--unlabelled holds no new sentence. Give other text than the corpus's.")
        logger.info(
            "The teacher labels %s of %s sentences.", f"{len(self.sentences):,}", f"{n_read:,}"
        )

    def label(self, folder: Path) -> None:
        """Into files, so that a resumed run has the labels already."""
        files = [(_labels(folder, x), x, self.gold[x]) for x in self.gold if self.labels_corpora]
        files.append((_labels(folder), next(iter(self.gold)), self.sentences))
        for path, task, sentences in files:
            if sentences and not path.exists():
                with progress_bar(visible=True) as bar:
                    parsed = self._annotate(task, sentences)
                    write(bar.track(parsed, len(sentences), description="teacher"), path)

    def lessons(self, folder: Path) -> tuple[Corpora, list[Sentence]]:
        """The corpora with those labels, of which people's own stay, and the labelled text."""
        corpora = dict(self.gold)
        for task in corpora if self.labels_corpora else ():
            corpora[task] = list(map(_filled, corpora[task], self._taught(_labels(folder, task))))
        return corpora, list(self._taught(_labels(folder))) if self.sentences else []

    def _taught(self, path: Path) -> Iterator[Sentence]:
        for sentence in read(path):
            for layer in self._untaught:
                sentence = sentence.with_layer(layer, None)
            yield sentence

    def _annotate(self, task: str, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        """With each graph under our name for it, and the task's own as the edges."""
        model = self.model.using(self.graphs.get(task))
        if not self.labels_corpora:
            model = model.using(layers=model.own_layers)
        for parsed in model.stream([sentence.forms for sentence in sentences]):
            graphs = {own: parsed.layer(own) for own in model.heads} | {model.task: parsed.edges}
            for own in model.heads:
                parsed = parsed.with_layer(own, None)
            for ours, own in self.graphs.items():
                if ours != task:
                    parsed = parsed.with_layer(ours, graphs[own])
            yield _rated_on_predicates(parsed)

    def _sentences(self, path: str | Path) -> Iterator[Sentence]:
        """A treebank's text is split anew, as the teacher's own data would have it."""
        segmenter = self.model.segmenter
        for sentence in read(path, segmenter=segmenter):
            if sentence.text and sentence.format not in ("text", "lines", "tokens"):
                yield from split(Document([sentence.text], "lines", str(path)), segmenter)
            else:
                yield sentence


def _labels(folder: Path, task: str | None = None) -> Path:
    return folder / (f"teacher-{task}.jsonl.gz" if task else "teacher.jsonl.gz")


def _rated_on_predicates(parsed: Sentence) -> Sentence:
    """Keep the factuality of verbs and of words with a sense. The teacher rates every word, but the
    other ratings mean nothing, and would outnumber these in the student's loss."""
    if not (ratings := parsed.layer(FactualityHead.kind)):
        return parsed
    words = zip(ratings, parsed.tokens, parsed.layer(SENSES) or repeat(None), strict=False)
    kept = (x if sense or (token.tag or "").startswith("V") else None for x, token, sense in words)
    return parsed.with_layer(FactualityHead.kind, kept)


def _filled(gold: Sentence, parsed: Sentence) -> Sentence:
    """Frames belong to a graph, which a corpus either has or does not learn as its own."""
    for name in (name for name in (*COLUMNS, *parsed.layers) if name not in (GRAPH, "frames")):
        if gold.layer(name) is None:
            gold = gold.with_layer(name, parsed.layer(name))
    return gold

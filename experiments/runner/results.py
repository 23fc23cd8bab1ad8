"""A study's finished runs, as its views read them."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from statistics import fmean
from typing import Any

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.metrics.comparison import Tally
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.runner.archive import Archive
from sdp_gnn.experiments.runner.corpora import Corpus, Place, SplitFile
from sdp_gnn.experiments.runner.record import RunRecord
from sdp_gnn.experiments.runner.run import Choices, Run
from sdp_gnn.experiments.runner.study import STUDY_DEFAULTS, Study
from sdp_gnn.experiments.tracking.tracker import CLIMBING, last_gain
from sdp_gnn.models.settings import flatten

HOSDP = ("hosdp-gcn", "hosdp-gat")
UPPER_BOUND = " (upper bound)"
DOUBTS = {
    "too short": "Too short to conclude from, as dev still climbs",
    "scored only once": "Perhaps too short to conclude from, as dev was scored only once",
    "learned nothing": f"Nothing to conclude from, as a run's dev LF never passed {100 * CLIMBING}",
}
_SHARED = " The pairs share members, so their deviation and intervals are too narrow."


class NoParsesError(SdpError):
    """A view asked for parses that are not in this store."""


@dataclass
class StudyResults:
    study: Study
    corpora: Sequence[Corpus]
    choices: Choices
    runs: Sequence[Run]
    archive: Archive
    n_samples: int  # the number of bootstrap samples
    notes: list[str] = field(default_factory=list)  # more sentences for `conditions`

    def __post_init__(self) -> None:
        self.variants = list(dict.fromkeys(run.variant for run in self.runs))
        self.ensembles = [variant for variant in self.variants if self.run_of(variant).members]
        self.trained = [variant for variant in self.variants if variant not in self.ensembles]
        found = [(run, self.archive.record(run)) for run in self.runs]
        self.done = [(run, record) for run, record in found if record]
        self.missing = [run for run, record in found if not record]

    def part(self, variants: Container[str]) -> "StudyResults":
        return replace(self, runs=[run for run in self.runs if run.variant in variants])

    @property
    def baseline(self) -> str:
        return self.variants[0]

    def run_of(self, variant: str) -> Run:
        """The variant's first run, whether or not it has finished."""
        return next(run for run in self.runs if run.variant == variant)

    def is_joint(self, variant: str) -> bool:
        """Whether the variant is a HOSDP that learns its own first pass, unlike the paper's."""
        settings = self.run_of(variant).settings
        return settings["parser"] in HOSDP and settings["hosdp.first_pass"] == "joint"

    def label(self, variant: str) -> str:
        if self.run_of(variant).reads_gold:
            return variant + UPPER_BOUND
        return variant + " (joint)" * (self.is_joint(variant) and "joint" not in variant)

    def splits(self, *, final: bool = False) -> Iterator[Place]:
        """Each corpus's dev and test splits. With `final`, dev is left out if there is a test."""
        for corpus in self.corpora:
            scored = corpus.scored
            yield from (Place(corpus, x) for x in (scored[1:] or scored if final else scored))

    def finished(self, variant: str, corpus: Corpus) -> list[tuple[Run, RunRecord]]:
        return [(run, x) for run, x in self.done if run.variant == variant and run.corpus is corpus]

    def records(self, variant: str, corpus: Corpus) -> list[dict[str, Any]]:
        """Each finished seed's line of runs.jsonl, with the splits under names such as "dev"."""
        return [
            {"variant": variant, "corpus": corpus.name, "seed": run.seed, "run": run.name}
            | record.fields
            | {"settings": {k: v for k, v in run.settings.items() if not k.startswith("wandb.")}}
            | {"splits": {each.name: record.fields["splits"][each.key] for each in corpus.scored}}
            for run, record in self.finished(variant, corpus)
        ]

    def figures(self, variant: str, place: Place, name: str) -> list[Any]:
        """One of the split's figures, for each finished seed."""
        return [x["splits"][place.split.name][name] for x in self.records(variant, place.corpus)]

    def tallies(self, variant: str, place: Place, by: str) -> list[Tally]:
        """Each finished seed's counts of edges. `RunRecord.tally` lists the values of `by`."""
        return [record.tally(place.split, by) for _, record in self.finished(variant, place.corpus)]

    def has_graphs(self, variant: str, corpus: Corpus) -> bool:
        """Whether the variant has finished seeds, and all their records hold their mistakes."""
        seeds = self.finished(variant, corpus)
        return bool(seeds) and all(record.has_graphs(corpus.scored[0]) for _, record in seeds)

    def graphs(self, variant: str, corpus: Corpus, split: SplitFile) -> Iterator[list[Sentence]]:
        """For each finished seed, the gold sentences with its edges. They come from the records."""
        for _, record in self.finished(variant, corpus):
            if not record.has_graphs(split):
                raise NoParsesError(f"the records of {variant} on {corpus.name} hold no graphs")
            yield record.graphs(split)

    def predictions(self, variant: str, corpus: Corpus, split: SplitFile) -> list[list[Sentence]]:
        """The whole parses of each finished seed, from the store."""
        paths = [self.archive.parses(run) for run, _ in self.finished(variant, corpus)]
        if not all(paths):
            raise NoParsesError(f"the store lacks the parses of {variant} on {corpus.name}")
        return [list(read(own[split.name])) for own in paths]

    def curves(self, variant: str, corpus: Corpus) -> list[dict[float, float]]:
        """Each finished seed's dev LF by epoch."""
        records = self.records(variant, corpus)
        return [dict(zip(r["dev_epochs"], r["dev_curve"], strict=True)) for r in records]

    def last_gains(self, variant: str, corpus: Corpus) -> list[float]:
        """The `last_gain` of dev LF, in points, for each seed that was scored more than once."""
        return [100 * last_gain(curve) for curve in self.curves(variant, corpus) if len(curve) > 1]

    def doubt(self, variant: str, corpus: Corpus) -> str:
        """Why the variant's dev LF cannot be said to have flattened, as a key of DOUBTS, or ""."""
        curves = self.curves(variant, corpus)
        if any(max(curve.values()) <= CLIMBING for curve in curves):
            return "learned nothing"
        if any(len(curve) == 1 for curve in curves):
            return "scored only once"
        return "too short" * (fmean(self.last_gains(variant, corpus) or [0]) > 100 * CLIMBING)

    def conditions(self) -> list[str]:
        """What a reader of any of the tables must know, as sentences."""
        lines = [f"Data: {'; '.join(map(self._sizes, self.corpora))}."]
        if not self.runs:
            return lines
        lines += filter(None, (corpus.overlap for corpus in self.corpora))
        numbers = ", ".join(str(seed) for seed in sorted({run.seed for run in self.runs}))
        lines.append(f"Settings: {', '.join(self._stated())}.")
        lines.append(f"Seeds: {self.choices.n_seeds} ({numbers}).")
        if records := [record.fields for run, record in self.done if not run.members]:
            sizes = _range([record["parameters"] for record in records])
            epochs = _range([record["dev_epochs"][-1] for record in records])
            lines.append(f"The parsers have {sizes} parameters, and trained for {epochs} epoch(s).")
        for variant in self.ensembles:
            pairs = [run.members for run in self.runs if run.variant == variant]
            seeds = dict.fromkeys(f"{first.seed}+{second.seed}" for first, second in pairs)
            lines.append(
                f"{variant} is an ensemble of {pairs[0][0].variant}, by seeds "
                f"{', '.join(seeds)}." + _SHARED * (len(seeds) > 1)
            )
        if any(run.reads_gold for run in self.runs):
            lines.append("An upper bound is not a real parser: it reads gold graphs at test time.")
        doubts = {v: [self.doubt(v, corpus) for corpus in self.corpora] for v in self.trained}
        for doubt, words in DOUBTS.items():
            if own := [variant for variant in doubts if doubt in doubts[variant]]:
                lines.append(f"{words}: {', '.join(own)}.")
        if self.missing:
            lines.append(
                f"Incomplete: {len(self.missing)} of {len(self.runs)} runs are missing. "
                "(k/n) marks a figure from only k of n seeds."
            )
        return lines + self.notes

    def _sizes(self, corpus: Corpus) -> str:
        """The sizes of the splits, and how many training sentences the runs may learn from."""
        sizes = {name: f"{len(split.sentences):,}" for name, split in corpus.splits.items()}
        lengths = list(map(len, corpus.splits["train"].sentences))
        keys = ("train.max_length", "train.max_sentences")
        used = [
            min(sum(0 < length <= longest for length in lengths), most or len(lengths))
            for longest, most in {tuple(run.settings[key] for key in keys) for run in self.runs}
        ]
        if used and set(used) != {len(lengths)}:
            sizes["train"] = f"{_range(used)} of {sizes['train']}"
        return f"{corpus.name} ({', '.join(map(' '.join, sizes.items()))} sentences)"

    def _stated(self) -> list[str]:
        """The four STUDY_DEFAULTS, and the other settings that the study or the user states.

        One of the others is left out if no variant takes it unchanged.
        """
        choices, used = self.choices, defaultdict[str, dict[str, None]](dict)
        layers = {variant: self.study.layers(variant) for variant in self.variants}
        given = [x for defaults, _ in layers.values() for x in (*defaults, choices.settings)]
        for key in dict.fromkeys(chain(STUDY_DEFAULTS, *map(flatten, given))):
            for run in map(self.run_of, self.variants):
                is_own = key in flatten(layers[run.variant][1]) and key not in STUDY_DEFAULTS
                if key in run.decisive and not is_own:
                    used[key][str(run.decisive[key])] = None
        stated = [f"preset {choices.preset}"] + [f"inputs {choices.inputs}"] * bool(choices.inputs)
        return stated + [f"{key}={' or '.join(values)}" for key, values in used.items()]


def _range(numbers: Sequence[float]) -> str:
    return " to ".join(f"{number:,}" for number in sorted({min(numbers), max(numbers)}))

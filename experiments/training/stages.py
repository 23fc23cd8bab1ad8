"""What one run makes in turn: a segmenter, a teacher's parses, HOSDP's vanilla parser and folds,
and then the parser. Each leaves its result under stages/, where a resumed run finds it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any, cast

from sdp_gnn.data_utils.batching.batch import Split
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.atomic import write_bytes
from sdp_gnn.data_utils.sentence import GRAPH, Sentence
from sdp_gnn.experiments.tracking.mirror import Mirror
from sdp_gnn.experiments.tracking.tracker import MAIN_STAGE, Metrics, log_metrics, read_metrics
from sdp_gnn.experiments.training.augmentation import augment
from sdp_gnn.experiments.training.checkpoint import CHECKPOINT
from sdp_gnn.experiments.training.corpus import Splits
from sdp_gnn.experiments.training.loop import Loop
from sdp_gnn.experiments.training.materials import Corpora
from sdp_gnn.experiments.training.processes import Team
from sdp_gnn.experiments.training.recipe import Recipe
from sdp_gnn.experiments.training.run_folder import RESULT, STAGES, read_json, write_json
from sdp_gnn.models.decoding.rules import Rules
from sdp_gnn.models.description import Description
from sdp_gnn.models.devices import choose_device
from sdp_gnn.models.encoder.outline import Outline
from sdp_gnn.models.network import Network, vanilla_config
from sdp_gnn.models.pipeline.loading import load
from sdp_gnn.models.pipeline.model import Model
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.segmenter import LearnedSegmenter, english_segmenter
from sdp_gnn.models.segmenter.training.ends import add_transformer
from sdp_gnn.models.segmenter.training.gold import can_train
from sdp_gnn.models.segmenter.training.loop import train_segmenter
from sdp_gnn.models.storage.files import SEGMENTER

logger = logging.getLogger(__name__)

SECOND_STAGE_SEEDS = 2**20  # added to a run's seed, so that no other run of a study has the result


class Stages:
    def __init__(self, recipe: Recipe, folder: Path, team: Team, mirror: Mirror | None) -> None:
        self.recipe, self.folder, self.team, self.mirror = recipe, folder, team, mirror
        self.request, self.materials = recipe.request, recipe.materials
        self.settings = recipe.config.train

    def run(self) -> dict[str, Any]:
        recipe, teacher = self.recipe, self.recipe.teacher
        task, (sentences, _) = next(iter(recipe.train.items()))
        segmenter = self.team.from_leader(lambda: self.segmenter(task, sentences))
        train, fitted = self.enlarged(recipe.train)
        sources = filter(None, [teacher.model if teacher else None, self.materials.start])
        licences = {k: v for each in sources for k, v in each.description.licences.items()}
        main = replace(fitted, segmenter=segmenter, origin=recipe.origin(), licences=licences)
        if main.graphs and (first := vanilla_config(main.config)):
            return self.refine(main, replace(main, config=first), train)
        return self.fit(MAIN_STAGE, main, train)

    def refine(self, main: Description, first: Description, train: Splits) -> dict[str, Any]:
        """Train HOSDP's vanilla parser, which `first` describes, and then HOSDP on its graphs."""
        self.team.from_leader(self.adopt_vanilla)
        parser = self.first_pass_parser("vanilla", first, train)
        is_jackknifed = main.config.hosdp.first_pass == "jackknife"
        graphs = self.jackknife(first, train) if is_jackknifed else self.graphs(parser, train)
        train = {name: Split(train[name].sentences, graphs.get(name)) for name in train}
        for task, head in parser.description.graphs.items():
            main = _with_graph(main, task, first_pass_threshold=head.threshold)
        return self.fit(MAIN_STAGE, main, train, vanilla=parser)

    def segmenter(self, task: str, sentences: Sequence[Sentence]) -> bytes | None:
        """`auto` keeps a starting model's with its graph head, and else learns one if it can."""
        choice, start = self.settings.segmenter, self.materials.start
        if choice in ("english", "none"):
            return english_segmenter().to_bytes() if choice == "english" else None
        old = start.description.segmenter if start else None
        keeps = choice == "auto" and old and start and f"{task}/{GRAPH}" in start.heads
        if keeps or not can_train(sentences):
            return old
        if not (path := self.folder / STAGES / SEGMENTER).exists():
            small = train_segmenter(sentences, seed=self.settings.seed)
            segmenter = self.advised(small, sentences) if choice == "transformer" else small
            write_bytes(path, segmenter.to_bytes())
        return path.read_bytes()

    def advised(self, small: LearnedSegmenter, sentences: Sequence[Sentence]) -> LearnedSegmenter:
        logger.info("segmenter: fine-tuning a copy of the transformer on where sentences end.")
        materials, device = self.materials, choose_device(self.request.device)
        encoder = materials.transformer, cast(Outline, materials.description.outline)
        return add_transformer(
            small,
            *encoder,
            sentences,
            seed=self.settings.seed,
            learning_rate=self.settings.transformer_learning_rate,
            precision=self.settings.precision,
            device=device,
        )

    def enlarged(self, gold: Splits) -> tuple[Splits, Description]:
        """The corpora as the model learns them, with vocabularies and heads that fit those."""
        teacher = self.recipe.teacher
        if not (teacher or self.settings.augment or self.settings.repeats):
            return gold, self.materials.description
        own = {task: split.sentences for task, split in gold.items()}
        if teacher:
            self.team.from_leader(lambda: teacher.label(self.folder / STAGES))
            corpora = self.varied(*teacher.lessons(self.folder / STAGES))
        else:
            corpora = self.varied(own)
        # A teacher that labels the corpora gives each the layers of all, so only people's labels
        # tell which heads are whose. Its guesses then stay out of the heads' lexicons too.
        labelled = self.varied(own) if teacher and teacher.labels_corpora else None
        description = self.materials.describe(corpora, labelled=labelled)
        return {task: Split(sentences) for task, sentences in corpora.items()}, description

    def varied(self, corpora: Corpora, text: Sequence[Sentence] = ()) -> Corpora:
        """Repeated, with `text` added to the first, then augmented, so that the copies differ."""
        settings = self.settings
        copies = zip(corpora.items(), settings.repeats or repeat(1), strict=False)
        repeated = {task: [*sentences] * n_copies for (task, sentences), n_copies in copies}
        repeated[next(iter(corpora))] += text
        vary = partial(augment, share=settings.augment, kinds=settings.augment_kinds)
        return {task: vary(sentences, seed=settings.seed) for task, sentences in repeated.items()}

    def adopt_vanilla(self) -> None:
        """Take any run that `vanilla` names as that stage. Its time still counts as this run's."""
        run, folder = self.request.vanilla, self.folder / STAGES / "vanilla"
        if run and not (folder / RESULT).exists():
            logger.info("Taking the vanilla parser from %s.", Path(run).name)
            load(Path(run), device="cpu", backend="torch").save(folder, force=True)
            _finish(folder, read_json(Path(run, RESULT)))

    def jackknife(self, first: Description, train: Splits) -> dict[str, list[Sentence]]:
        """Each sentence's graph comes from a parser that did not train on it."""
        n_folds = first.config.hosdp.n_folds
        if any(len(split.sentences) < n_folds for split in train.values()):
            raise SdpError(f"There are fewer training sentences than hosdp.n_folds={n_folds}.")
        graphs = {task: list(train[task].sentences) for task in first.graphs}
        for fold in range(n_folds):
            others, own = {}, {}
            for task, (sentences, _) in train.items():
                others[task] = Split([s for i, s in enumerate(sentences) if i % n_folds != fold])
                own[task] = Split(sentences[fold::n_folds])
            parser = self.first_pass_parser(f"fold-{fold + 1}", first, others)
            for task, parsed in self.graphs(parser, own).items():
                graphs[task][fold::n_folds] = parsed
        return graphs

    def first_pass_parser(self, stage: str, first: Description, train: Splits) -> Model:
        """It gives the raw adjacency, with no rule, as the saved model will see it."""
        folder = self.folder / STAGES / stage
        if not self.team.from_leader((folder / RESULT).exists):
            self.fit(stage, first, train)
        parser = load(folder, device=self.request.device, backend=self.request.backend)
        is_kept = read_json(folder / RESULT)["best_epoch"] == 0  # the one that --init gave
        raw = parser.description
        for task, head in parser.description.graphs.items():
            own = first.graphs[task].first_pass_threshold if is_kept else head.threshold
            cut = first.config.hosdp.threshold or own
            raw = _with_graph(raw, task, rules=Rules(), threshold=cut, spans=False)
        return Model(raw, parser.runtime)

    def graphs(self, parser: Model, splits: Splits) -> dict[str, list[Sentence]]:
        tasks = parser.description.graphs
        return self.team.from_leader(
            lambda: {x: parser.on(x, [GRAPH]).parse_chunk(splits[x].sentences) for x in tasks}
        )

    def fit(
        self, stage: str, description: Description, train: Splits, vanilla: Model | None = None
    ) -> dict[str, Any]:
        """Build a model and train it. `vanilla` is the first-pass parser that it is to hold."""
        settings, start, imitated = self.settings, self.materials.start, None
        if vanilla and description.config.hosdp.own_seed:
            settings = replace(settings, seed=settings.seed + SECOND_STAGE_SEEDS)
        placement = Placement(self.request.device, self.request.backend)
        model = self.materials.build(description, seed=settings.seed, placement=placement)
        if vanilla:
            cast(Network, model.network.vanilla).load_state_dict(vanilla.network.state_dict())
        if start and settings.imitate:
            imitated = start.encoder(description, is_vanilla=stage != MAIN_STAGE)
            imitated.to(model.network.device)
        folder = self.folder if stage == MAIN_STAGE else self.folder / STAGES / stage
        dev = self.recipe.dev
        loop = Loop(stage, folder, model, settings, train, dev, self.log, self.team, imitated)
        is_whole = start is not None and set(description.heads) <= set(start.heads)
        result = loop.run(from_epoch_0=is_whole)  # a fresh head must be trained, whatever the LF
        earlier = sorted((folder / STAGES).glob(f"*/{RESULT}"))
        result["seconds"] += sum(read_json(path)["seconds"] for path in earlier)
        if self.team.leads:
            loop.advise(read_metrics(self.folder))
        self.team.from_leader(lambda: _finish(folder, result))
        return result

    def log(self, record: Metrics) -> None:
        log_metrics(self.folder, record)
        if self.mirror:
            self.mirror.log(record)


def _with_graph(description: Description, task: str, **changes: Any) -> Description:
    head = replace(description.graphs[task], **changes)
    return replace(description, heads={**description.heads, f"{task}/{GRAPH}": head})


def _finish(folder: Path, result: dict[str, Any]) -> None:
    """Mark a stage as done; its checkpoint is then of no use."""
    write_json(folder / RESULT, result)
    (folder / CHECKPOINT).unlink(missing_ok=True)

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
from sdp_gnn.models.config import ModelConfig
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
    """The stages add in turn to `description`, which is that of the models that they build."""

    def __init__(self, recipe: Recipe, folder: Path, team: Team, mirror: Mirror | None) -> None:
        self.recipe, self.folder, self.team, self.mirror = recipe, folder, team, mirror
        self.config, self.materials, self.request = recipe.config, recipe.materials, recipe.request
        self.description = recipe.materials.description

    def run(self) -> dict[str, Any]:
        recipe, teacher, config = self.recipe, self.recipe.teacher, self.config.model()
        task, (sentences, _) = next(iter(recipe.train.items()))
        segmenter = self.team.from_leader(lambda: self.segmenter(task, sentences))
        train, description = self.enlarged(recipe.train)
        sources = filter(None, [teacher.model if teacher else None, self.materials.start])
        licences = {k: v for each in sources for k, v in each.description.licences.items()}
        self.description = replace(
            description, segmenter=segmenter, origin=recipe.origin(), licences=licences
        )
        if description.graphs and (first := vanilla_config(config)):
            return self.refine(config, first, train)
        return self.fit(MAIN_STAGE, self.folder, self.build(config), train)

    def refine(self, config: ModelConfig, first: ModelConfig, train: Splits) -> dict[str, Any]:
        """Train HOSDP's vanilla parser, whose config is `first`, and then HOSDP on its graphs."""
        self.team.from_leader(self.adopt_vanilla)
        parser = self.first_pass_parser("vanilla", first, train)
        is_jackknifed = config.hosdp.first_pass == "jackknife"
        graphs = self.jackknife(first, train) if is_jackknifed else self.graphs(parser, train)
        train = {name: Split(train[name].sentences, graphs.get(name)) for name in train}
        heads = dict(self.description.heads)
        for task, head in self.description.graphs.items():
            cut = parser.description.graphs[task].threshold
            heads[f"{task}/{GRAPH}"] = replace(head, first_pass_threshold=cut)
        self.description = replace(self.description, heads=heads)
        seed = self.config.train.seed + SECOND_STAGE_SEEDS * config.hosdp.own_seed
        self.config = replace(self.config, train=replace(self.config.train, seed=seed))
        model = self.build(config)
        cast(Network, model.network.vanilla).load_state_dict(parser.network.state_dict())
        return self.fit(MAIN_STAGE, self.folder, model, train)

    def segmenter(self, task: str, sentences: Sequence[Sentence]) -> bytes | None:
        """`auto` keeps a starting model's with its graph head, and else learns one if it can."""
        choice, start = self.config.train.segmenter, self.materials.start
        if choice in ("english", "none"):
            return english_segmenter().to_bytes() if choice == "english" else None
        old = start.description.segmenter if start else None
        keeps = choice == "auto" and old and start and f"{task}/{GRAPH}" in start.heads
        if keeps or not can_train(sentences):
            return old
        if not (path := self.folder / STAGES / SEGMENTER).exists():
            small = train_segmenter(sentences, seed=self.config.train.seed)
            segmenter = self.advised(small, sentences) if choice == "transformer" else small
            write_bytes(path, segmenter.to_bytes())
        return path.read_bytes()

    def advised(self, small: LearnedSegmenter, sentences: Sequence[Sentence]) -> LearnedSegmenter:
        logger.info("segmenter: fine-tuning a copy of the transformer on where sentences end.")
        materials, device = self.materials, choose_device(self.request.device)
        encoder = materials.transformer, cast(Outline, materials.description.outline)
        settings = self.config.train
        return add_transformer(
            small,
            *encoder,
            sentences,
            seed=settings.seed,
            learning_rate=settings.transformer_learning_rate,
            precision=settings.precision,
            device=device,
        )

    def enlarged(self, gold: Splits) -> tuple[Splits, Description]:
        """The corpora as the model learns them, with vocabularies and heads that fit those."""
        teacher = self.recipe.teacher
        if not (teacher or self.config.train.augment or self.config.train.repeats):
            return gold, self.description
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
        settings = self.config.train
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
            finish(folder, read_json(Path(run, RESULT)))

    def jackknife(self, config: ModelConfig, train: Splits) -> dict[str, list[Sentence]]:
        """Each sentence's graph comes from a parser that did not train on it."""
        n_folds = config.hosdp.n_folds
        if any(len(split.sentences) < n_folds for split in train.values()):
            raise SdpError(f"There are fewer training sentences than hosdp.n_folds={n_folds}.")
        graphs = {task: list(train[task].sentences) for task in self.description.graphs}
        for fold in range(n_folds):
            others, own = {}, {}
            for task, (sentences, _) in train.items():
                others[task] = Split([s for i, s in enumerate(sentences) if i % n_folds != fold])
                own[task] = Split(sentences[fold::n_folds])
            parser = self.first_pass_parser(f"fold-{fold + 1}", config, others)
            for task, parsed in self.graphs(parser, own).items():
                graphs[task][fold::n_folds] = parsed
        return graphs

    def first_pass_parser(self, stage: str, config: ModelConfig, train: Splits) -> Model:
        """It gives the raw adjacency, with no rule, as the saved model will see it."""
        folder = self.folder / STAGES / stage
        if not self.team.from_leader((folder / RESULT).exists):
            result = self.fit(stage, folder, self.build(config), train)
            self.team.from_leader(lambda: finish(folder, result))
        parser = load(folder, device=self.request.device, backend=self.request.backend)
        is_kept = read_json(folder / RESULT)["best_epoch"] == 0  # the one that --init gave
        heads = dict(parser.description.heads)
        for task, head in parser.description.graphs.items():
            own = self.description.graphs[task].first_pass_threshold if is_kept else head.threshold
            cut = config.hosdp.threshold or own
            heads[f"{task}/{GRAPH}"] = replace(head, rules=Rules(), threshold=cut, spans=False)
        return Model(replace(parser.description, heads=heads), parser.runtime)

    def graphs(self, parser: Model, splits: Splits) -> dict[str, list[Sentence]]:
        tasks = parser.description.graphs
        return self.team.from_leader(
            lambda: {x: parser.on(x, [GRAPH]).parse_chunk(splits[x].sentences) for x in tasks}
        )

    def build(self, config: ModelConfig) -> Model:
        seed = self.config.train.seed
        placement = Placement(self.request.device, self.request.backend)
        return self.materials.build(config, self.description, seed=seed, placement=placement)

    def fit(self, stage: str, folder: Path, model: Model, train: Splits) -> dict[str, Any]:
        settings, start, imitated = self.config.train, self.materials.start, None
        if start and settings.imitate:
            is_vanilla = model.config.parser != self.config.parser
            imitated = start.encoder(model.description, is_vanilla=is_vanilla)
            imitated.to(model.network.device)
        dev = self.recipe.dev
        loop = Loop(stage, folder, model, settings, train, dev, self.log, self.team, imitated)
        n_parameters = sum(parameter.numel() for parameter in loop.updater.parameters.values())
        parsers = list(model.network.parsers.values())
        messages = parsers[0].messages(model.network.device) if parsers else "none"
        if self.team.leads:
            logger.info(
                "%s: %s with %s parameters%s, on %s sentences%s.",
                *(stage, model.config.parser if parsers else "word heads", f"{n_parameters:,}"),
                f" and {' + '.join(str(own.n_labels) for own in parsers)} labels" * bool(parsers),
                " + ".join(f"{len(own):,}" for own in loop.examples),
                "" if messages == "none" else f". Messages pass by {messages}",
            )
        is_whole = start is not None and set(model.description.heads) <= set(start.heads)
        progress = loop.run(from_epoch_0=is_whole)  # a fresh head must be trained, whatever the LF
        if self.team.leads:
            loop.advise(read_metrics(self.folder))
        earlier = sorted((folder / STAGES).glob(f"*/{RESULT}"))
        return {
            "parser": model.config.parser,
            "parameters": n_parameters,
            "messages": messages,
            "epochs": loop.n_epochs,
            "best_epoch": progress.best_epoch,
            "dev": progress.best,
            "seconds": progress.seconds + sum(read_json(path)["seconds"] for path in earlier),
        }

    def log(self, record: Metrics) -> None:
        log_metrics(self.folder, record)
        if self.mirror:
            self.mirror.log(record)


def finish(folder: Path, result: dict[str, Any]) -> None:
    """Mark a stage as done; its checkpoint is then of no use."""
    write_json(folder / RESULT, result)
    (folder / CHECKPOINT).unlink(missing_ok=True)

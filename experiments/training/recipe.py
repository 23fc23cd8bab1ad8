"""From a request to all that a run is made of: its data, and the config that suits them."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.batching.batch import Split
from sdp_gnn.data_utils.corpora.files import bare_text
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formalisms import infer_representation
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.formats.folders import list_files
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.settings.config import RunConfig, TrainConfig
from sdp_gnn.experiments.training import corpus
from sdp_gnn.experiments.training.corpus import Sources, Splits
from sdp_gnn.experiments.training.distillation import Teacher
from sdp_gnn.experiments.training.fine_tuning import Start
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.experiments.training.migrations import old_digest
from sdp_gnn.experiments.training.request import Request
from sdp_gnn.experiments.training.run_folder import protect_inputs
from sdp_gnn.experiments.training.updates import fit_schedule
from sdp_gnn.models.description import DEFAULT_TASK, Description
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.segmenter.training.gold import can_train
from sdp_gnn.models.storage.files import checksum, encode_tensors
from sdp_gnn.models.storage.folder import read_model
from sdp_gnn.models.storage.places import locate

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    request: Request
    config: RunConfig
    train: Splits  # only the sentences that the run learns from
    dev: Splits
    materials: Materials
    teacher: Teacher | None

    def digests(self, *, old_format: bool) -> dict[str, str]:
        """Of all that the run learns from, under the names that run.json has, such as "dm dev"."""
        sources: dict[str, Split | str] = {
            role if task == DEFAULT_TASK else f"{task} {role}": split
            for role, splits in (("training", self.train), ("dev", self.dev))
            for task, split in splits.items()
        }
        if self.materials.start:
            sources["starting model's"] = self.materials.start.name
        if self.teacher:
            sources |= {"teacher's": self.teacher.name, "unlabelled": Split(self.teacher.sentences)}
        digest = old_digest if old_format else _digest
        return {name: digest(source) for name, source in sources.items()} | self.materials.digests

    def origin(self) -> dict[str, Any]:
        """What the model's card says of its training. It may be shared, so it names no folders."""
        data = {}
        for task, (sentences, _) in self.train.items():
            files = dict.fromkeys(Path(each.path).name for each in sentences if each.path)
            data[task] = {"files": list(files), "sentences": len(sentences)}
        defaults, own = asdict(TrainConfig()), asdict(self.config.train)
        del own["checkpoint_seconds"]
        settings = {f"train.{key}": own[key] for key in own if own[key] != defaults[key]}
        models = {"init": self.request.init, "teacher": self.request.teacher}
        names = {role: Path(name).name for role, name in models.items() if name}
        return {"data": data, "settings": settings, **names}


def read_data(request: Request, train: Sources, dev: Sources) -> tuple[Splits, Splits]:
    """Check the request, which is quick, and then read and check the corpora."""
    train_sources, dev_sources = corpus.by_task(train, dev)
    request.check(n_corpora=len(train_sources))
    train_graphs, dev_graphs = request.first_pass or (None, None)
    others = [*request.unlabelled, *request.exclude, *(request.first_pass or ())]
    corpus.check_folders(train_sources, dev_sources, others, out=request.out)
    read_split = partial(corpus.read_split, skip_invalid=request.skip_invalid)
    gold = {k: read_split(v, train_graphs, role="training") for k, v in train_sources.items()}
    held = {k: read_split(v, dev_graphs, role="dev") for k, v in dev_sources.items()}
    parts = (part or () for split in (*gold.values(), *held.values()) for part in split)
    protect_inputs(request.out, {sentence.path for part in parts for sentence in part})
    for name in gold:
        corpus.check_corpus(name, gold[name], held[name])
    return gold, held


def make_recipe(request: Request, gold: Splits, dev: Splits) -> Recipe:
    """Fit the settings to the data, and try them out before the run's folder is touched."""
    start = Start(request.init, device=request.device) if request.init else None
    config = _for_formalism(request, gold)
    excluded = list_files(request.exclude, graphs=True) if request.exclude else []
    held_out = {bare_text(s) for path in excluded if config.train.exclude_gold for s in read(path)}
    train = {k: corpus.select_training(split, config, held_out) for k, split in gold.items()}
    config = corpus.fit_to_columns(config, train, dev, fixed=bool(start))
    corpora = {name: split.sentences for name, split in train.items()}

    copies = config.train.repeats or [1] * len(corpora)
    learned = [s for own, n in zip(corpora.values(), copies, strict=True) for s in [*own] * n]
    teacher, device, backend = None, request.device, request.backend
    if request.teacher:
        teacher = Teacher(request.teacher, config, corpora, device=device, backend=backend)
        if request.unlabelled:
            known = [*learned, *(s for split in dev.values() for s in split.sentences)]
            texts = list_files(request.unlabelled)
            teacher.read(texts, known=known, exclude=excluded, limit=config.train.max_length)
        learned += teacher.sentences
    schedule = fit_schedule(config.train, sum(map(len, learned)), fine_tuning=bool(start))
    config = replace(config, train=schedule)

    if config.train.segmenter == "transformer":
        _check_segmenter(config, next(iter(corpora.values())))
    if start:
        start.match(config.model(), corpora)
        if config.train.transformer_units:
            start.prune(train, config.train.transformer_units)
    materials = Materials(config.model(), corpora, start)
    _check_dev(materials.description, dev)
    materials.check(Placement(device, backend, config.train.precision))
    return Recipe(request, config, train, dev, materials, teacher)


def _digest(source: Split | str) -> str:
    """Of a model only the weights count, so that exporting it does not change its digest."""
    if isinstance(source, Split):
        return corpus.digest(source)
    return checksum(encode_tensors(read_model(locate(source)).weights))


def _for_formalism(request: Request, gold: Splits) -> RunConfig:
    kinds = [infer_representation(split.sentences) for split in gold.values()]
    is_ud = "ud" in kinds
    lacks_tags = is_ud and not request.begun and corpus.tags_repeat_upos(gold)
    no_tags = {"outputs.tags": False} if lacks_tags else {}
    config = request.configure(no_tags, request.asked, representation="ud" if is_ud else kinds[0])
    as_in_paper = request.inputs or request.preset == "paper"
    if as_in_paper and config.inputs.words and not config.inputs.vectors:
        logger.warning(
            "HOSDP's paper adds GloVe vectors to these inputs, and this run has none. To match "
            "the paper, download them and add inputs.vectors=FILE."
        )
    return config


def _check_segmenter(config: RunConfig, sentences: Sequence[Sentence]) -> None:
    if not config.inputs.transformer:
        raise SdpError(
            "train.segmenter=transformer copies the parser's transformer, and it has none. Set "
            "inputs.transformer, or train.segmenter=auto."
        )
    if not can_train(sentences):
        raise SdpError(
            "train.segmenter=transformer learns from CoNLL-U with `# text` lines or SpaceAfter. "
            "Give such a file, or set train.segmenter=english."
        )


def _check_dev(description: Description, dev: Splits) -> None:
    for task, (sentences, _) in dev.items():
        heads = description.heads_of(task).values()
        if not any(head.is_in(sentences) for head in heads):
            raise SdpError(
                f"{sentences[0].place}: the dev data has none of the training data's layers "
                f"({', '.join(head.layer for head in heads)}). Give dev data of the same kind."
            )

"""Training one model: epochs, early stopping on the dev scores, and checkpoints."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, cast

from torch import nn

from sdp_gnn.data_utils.batching.batch import Split
from sdp_gnn.data_utils.batching.budget import shuffled_batches
from sdp_gnn.data_utils.batching.featurizer import Example
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.experiments.settings.config import TrainConfig
from sdp_gnn.experiments.tracking.tracker import CLIMBING, Metrics, last_gain
from sdp_gnn.experiments.training.checkpoint import read_checkpoint, write_checkpoint
from sdp_gnn.experiments.training.evaluation import SCORE, evaluate, graph_f1, sample, summarise
from sdp_gnn.experiments.training.processes import Team
from sdp_gnn.experiments.training.progress import progress_bar
from sdp_gnn.experiments.training.updates import NotFiniteError, Updater
from sdp_gnn.models.pipeline.model import Model

logger = logging.getLogger(__name__)

SAMPLE_SIZE = 200  # sentences
MIN_CANDIDATE_RECALL = 0.98
RECALL_CLIMBING = 0.002  # candidate recall is still climbing if the last epoch added this much


@dataclass
class Loop:
    """`run` trains the model from any checkpoint, and saves its best epoch in `folder`."""

    stage: str
    folder: Path
    model: Model
    config: TrainConfig
    train: Mapping[str, Split]
    dev: Mapping[str, Split]
    log: Callable[[Metrics], None]
    team: Team
    imitated: nn.Module | None = None  # the encoder for train.imitate

    def __post_init__(self) -> None:
        config, model = self.config, self.model
        self.examples = [
            model.on(task).examples(*split, with_gold=True) for task, split in self.train.items()
        ]
        self.steps_per_epoch = len(self.plan(epoch=1))
        self.n_steps = cast(int, config.epochs) * self.steps_per_epoch
        self.n_steps = min(self.n_steps, config.max_steps or self.n_steps)
        self.n_epochs = math.ceil(self.n_steps / self.steps_per_epoch)
        self.updater = Updater(
            model, config, n_steps=self.n_steps, team=self.team, imitated=self.imitated
        )
        self.progress = read_checkpoint(self.folder, self.updater)
        self._started = time.perf_counter() - self.progress.seconds
        self._checkpointed = time.perf_counter()

    def run(self, *, from_epoch_0: bool) -> dict[str, Any]:
        """Return what result.json says of the training.

        With `from_epoch_0`, the starting model is scored first, and kept unless an epoch beats it.
        """
        progress, network, parser = self.progress, self.model.network, self.model.config.parser
        n_parameters = sum(parameter.numel() for parameter in self.updater.parameters.values())
        parsers = list(network.parsers.values())
        messages = parsers[0].messages(network.device) if parsers else "none"
        if self.team.leads:
            logger.info(
                "%s: %s with %s parameters%s, on %s sentences%s.",
                *(self.stage, parser if parsers else "word heads", f"{n_parameters:,}"),
                f" and {' + '.join(str(own.n_labels) for own in parsers)} labels" * bool(parsers),
                " + ".join(f"{len(own):,}" for own in self.examples),
                "" if messages == "none" else f". Messages pass by {messages}",
            )
        try:
            if from_epoch_0 and not progress.best:
                self.end_epoch(0)
            self.train_epochs()
        except NotFiniteError as error:
            kept = f"The model of epoch {progress.best_epoch} is kept there. " * bool(progress.best)
            raise SdpError(
                f"{self.folder}: {error} at step {progress.step + 1}. {kept}Train into another "
                "--out with a lower train.learning_rate, or with train.precision=fp32."
            ) from None
        return {
            "parser": parser,
            "parameters": n_parameters,
            "messages": messages,
            "epochs": self.n_epochs,
            "best_epoch": progress.best_epoch,
            "dev": progress.best,
            "seconds": progress.seconds,
        }

    def train_epochs(self) -> None:
        per_epoch, every = self.steps_per_epoch, self.config.evaluate_every or 1
        while self.progress.step < self.n_steps:
            epoch, best = self.progress.step // per_epoch + 1, self.progress.best_epoch
            if epoch - 1 - best >= self.config.patience * every:
                logger.info("%s: stopping, with no gain since epoch %d.", self.stage, best)
                break
            is_scored = epoch % every == 0 or epoch == self.n_epochs
            self.train_epoch(epoch, is_scored=is_scored)
            if is_scored:  # An epoch that train.max_steps cuts short counts as its fraction.
                self.end_epoch(min(epoch, math.ceil(100 * self.n_steps / per_epoch) / 100))

    def plan(self, epoch: int) -> list[list[list[Example]]]:
        """The epoch's examples as [update, batch, example]. No batch mixes tasks."""
        config, size = self.config, self.config.accumulate
        seed = f"{config.seed}/{epoch}"
        batches = [
            [examples[index] for index in batch]
            for examples in self.examples
            for batch in shuffled_batches(examples, n_tokens=config.batch_tokens, seed=seed)
        ]
        if len(self.examples) > 1:
            Random(seed).shuffle(batches)
        return [batches[start : start + size] for start in range(0, len(batches), size)]

    def train_epoch(self, epoch: int, *, is_scored: bool) -> None:
        progress, first = self.progress, (epoch - 1) * self.steps_per_epoch
        updates = self.plan(epoch)[progress.step - first : self.n_steps - first]
        title = f"{self.stage}, epoch {epoch}/{self.n_epochs}"
        with progress_bar(visible=self.team.leads) as bar:
            task = bar.add_task(title, total=self.n_steps, completed=progress.step)
            for update in updates:
                self.step(update)
                bar.advance(task)
                due = time.perf_counter() - self._checkpointed >= self.config.checkpoint_seconds
                if due and not (is_scored and update is updates[-1]):
                    self.checkpoint()

    def step(self, batches: list[list[Example]]) -> None:
        progress, started = self.progress, time.perf_counter()
        losses = self.updater(batches, step=progress.step)
        n_words = sum(len(example) for batch in batches for example in batch)
        for name, loss in losses.items():
            progress.losses[name] = progress.losses.get(name, 0) + loss * n_words
        progress.step += 1
        progress.n_words += n_words
        progress.update_seconds += time.perf_counter() - started

    def end_epoch(self, epoch: float) -> None:
        progress = self.progress
        if not all(weight.isfinite().all() for weight in self.updater.parameters.values()):
            raise NotFiniteError("a weight is not finite")
        progress.best, progress.best_epoch = self.team.from_leader(lambda: self.score(epoch))
        progress.losses, progress.n_words, progress.update_seconds = {}, 0, 0.0
        self.checkpoint()

    def score(self, epoch: float) -> tuple[dict[str, float], float]:
        """Log the epoch, and save the model if it gains. Return the best scores and their epoch."""
        progress = self.progress
        model, by_task = evaluate(self.model, self.dev)
        scores, best = summarise(by_task), progress.best
        key = "LF" if self.config.choose_by == "graphs" and "LF" in scores else SCORE
        # While the best LF is 0, each epoch counts as a gain, so patience is not used up before the
        # model finds its first edge.
        if is_gain := not best or best.get("LF") == 0 or scores[key] > best[key]:
            model.save(self.folder, force=True)
        record = {"stage": self.stage, "epoch": epoch, "step": progress.step}
        overfitting = self.overfitting(model, by_task)
        record["seconds"] = time.perf_counter() - self._started
        if epoch:
            losses = {name: total / progress.n_words for name, total in progress.losses.items()}
            rate = self.config.learning_rate * self.updater.rate_factor(progress.step - 1)
            record |= {
                **_named_losses("train", losses),
                "train/learning_rate": rate,
                "train/tokens_per_second": progress.n_words / progress.update_seconds,
            }
        record |= {f"dev/{name}": value for name, value in scores.items()}
        self.log(record | overfitting)
        return (scores, epoch) if is_gain else (best, progress.best_epoch)

    def overfitting(self, model: Model, by_task: Mapping[str, Metrics]) -> dict[str, float]:
        """The loss on a sample of dev, and LF on as many training sentences. Neither has a say in
        the training."""
        held, scores = [], []
        for task, dev in self.dev.items():
            examples = model.on(task).examples(*sample(dev, SAMPLE_SIZE), with_gold=True)
            held.append([each for each in examples if 0 < len(each) <= self.config.max_length])
            if "LF" in by_task[task]:
                scores.append(graph_f1(model, task, sample(self.train[task], len(examples))))
        losses = _named_losses("dev", self.updater.measure(held))
        return losses | ({"train/LF": fmean(scores)} if scores else {})

    def advise(self, records: Sequence[Metrics]) -> None:
        own = {record["epoch"]: record for record in records if record["stage"] == self.stage}
        if self.progress.best_epoch == 0:
            logger.warning(
                "%s: no epoch beat the starting model on dev, so its weights are kept. Try more "
                "data, or a lower train.learning_rate.",
                self.stage,
            )
        if last_gain({epoch: own[epoch].get(f"dev/{SCORE}", 0) for epoch in own}) > CLIMBING:
            message = "%s: the dev score was still climbing when the run ended. Try a larger %s."
            is_cut = self.n_steps == self.config.max_steps
            limit = "train.max_steps" if is_cut else f"--epochs (train.epochs) than {self.n_epochs}"
            logger.warning(message, self.stage, limit)
        recalls = [x for key, x in self.progress.best.items() if key.endswith("candidate_recall")]
        gain = last_gain({epoch: own[epoch].get("dev/candidate_recall", 0) for epoch in own})
        if min(recalls, default=1) < MIN_CANDIDATE_RECALL and gain < RECALL_CLIMBING:
            logger.warning(
                "%s: pruning drops %.1f%% of dev's gold edges, which the parser then cannot find. "
                "Raise egnn.candidates_per_word from %g.",
                *(self.stage, 100 * (1 - min(recalls)), self.model.config.egnn.candidates_per_word),
            )

    def checkpoint(self) -> None:
        self.progress.seconds = time.perf_counter() - self._started
        if self.team.leads:
            write_checkpoint(self.folder, self.updater, self.progress)
        self._checkpointed = time.perf_counter()


def _named_losses(split: str, losses: Mapping[str, float]) -> dict[str, float]:
    parts = {f"{split}/loss_{name}": loss for name, loss in losses.items()}
    return {f"{split}/loss": sum(losses.values()), **parts} if losses else {}

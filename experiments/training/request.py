"""What the user asks of a run, and the checks of that which need no data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.settings.presets import Settings, build_config, keys_read
from sdp_gnn.experiments.training.corpus import Source
from sdp_gnn.experiments.training.fine_tuning import starting_settings
from sdp_gnn.experiments.training.run_folder import Begun, find_begun, protect_inputs
from sdp_gnn.models.parsers.registry import parser_class
from sdp_gnn.models.settings import flatten
from sdp_gnn.models.storage.places import locate


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `train`, apart from its corpora."""

    out: Path
    settings: Settings = field(default_factory=dict)
    preset: str = "cpu"
    inputs: str | None = None
    first_pass: tuple[Source, Source] | None = None
    vanilla: str | Path | None = None
    init: str | Path | None = None
    teacher: str | Path | None = None
    unlabelled: Sequence[str | Path] = ()
    exclude: Sequence[str | Path] = ()
    resume: bool = False
    force: bool = False
    skip_invalid: bool = False
    device: str = "auto"
    backend: str = "auto"

    @cached_property
    def begun(self) -> Begun | None:
        return find_begun(self.out) if self.resume else None

    @cached_property
    def asked(self) -> Settings:
        """`settings` under dotted keys, with the meaning that they had when the run began."""
        settings = flatten(self.settings)
        return self.begun.as_migrated(settings) if self.begun else settings

    @cached_property
    def inherited(self) -> Settings:
        return starting_settings(self.init) if self.init and not self.begun else {}

    def configure(self, *own: Settings, representation: str | None = None) -> RunConfig:
        """A resumed run starts from its recorded settings, and not from the preset."""
        return build_config(
            self.inherited,
            *own,
            {"hosdp.first_pass": "file"} if self.first_pass else {},
            preset=self.preset,
            inputs=self.inputs,
            representation=representation,
            base=self.begun and self.begun.settings,
        )

    def check(self, *, n_corpora: int) -> None:
        teacher, unlabelled = self.teacher, self.unlabelled
        if self.resume and self.force:
            raise SdpError(
                "--resume goes on with a run, and --force replaces it. Give one of them."
            )
        if (unlabelled and not teacher) or (teacher and not unlabelled and n_corpora == 1):
            raise SdpError("A teacher labels plain text. Give both --teacher and --unlabelled.")
        if self.init and self.inputs:
            raise SdpError("--init keeps the model's inputs. Leave out --inputs.")
        config = self.configure(self.asked)
        for key in ("imitate", "transformer_units"):
            if getattr(config.train, key) and not self.init:
                raise SdpError(f"train.{key} needs a model to start from. Name it with --init.")
        models = [locate(name) for name in (self.init, teacher, self.vanilla) if name]
        protect_inputs(self.out, [*models, *unlabelled, *self.exclude])
        _check(config, n_corpora=n_corpora, first_pass=bool(self.first_pass), teacher=bool(teacher))
        self._refuse_unread(config)

    def _refuse_unread(self, config: RunConfig) -> None:
        """Refuse a setting that was changed although the model never reads it."""
        unread = self.asked.keys() & flatten(config).keys() - set(keys_read(config))
        others = {key: value for key, value in self.asked.items() if key not in unread}
        plain = flatten(self.configure(others) if unread else config)
        for key in (key for key, value in flatten(config).items() if value != plain[key]):
            reader = f"The parser {config.parser}"
            if key.startswith(("inputs.", "train.")):
                needed = "train.augment" if "augment" in key else "inputs.transformer"
                reader = f"A model without {needed}"
            raise SdpError(f"{reader} never reads {key} with these settings. Leave it out.")


def _check(config: RunConfig, *, n_corpora: int, first_pass: bool, teacher: bool) -> None:
    reads, repeats = parser_class(config.parser).reads_first_pass(config), config.train.repeats
    if repeats and (len(repeats) != n_corpora or not 1 <= min(repeats) <= max(repeats) <= 100):
        raise SdpError(
            f"train.repeats needs a number from 1 to 100 for each of the {n_corpora} corpora."
        )
    if config.train.untaught and not teacher:
        raise SdpError("train.untaught leaves out a teacher's labels. Give --teacher, or drop it.")
    if first_pass and not reads:
        raise SdpError(f"{config.parser} reads no first-pass graphs. Leave out --first-pass.")
    if first_pass and (config.train.augment or repeats or teacher or n_corpora > 1):
        raise SdpError(
            "--first-pass takes one corpus, whose sentences must stay as they are. Leave out any "
            "other corpus, --teacher, train.repeats and train.augment."
        )
    if reads and config.hosdp.first_pass == "file" and not first_pass:
        raise SdpError("hosdp.first_pass=file needs the graphs. Give --first-pass TRAIN DEV.")
    if not config.train.epsilon:
        raise SdpError("Adam cannot run with train.epsilon=0. Give a small number, such as 1e-8.")
    if max(config.train.beta1, config.train.beta2) == 1:
        raise SdpError("Adam cannot run with a beta of 1. Lower train.beta1 or train.beta2.")

"""`sdp bench`"""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from sdp_gnn.data_utils import demo
from sdp_gnn.data_utils.errors import SdpError, check_name

logger = logging.getLogger(__name__)

PART_HELP = (
    "What to measure. The default is lengths, peer, pruning, scaling and limit, and with --spacy "
    "also spacy. The other parts are race and race-supar."
)
LENGTHS = [10, 25, 50, 100, 300, 1000]
PEERS = {"spacy": "spacy", "race": "supar", "race-supar": "supar"}  # the parts that need a peer


def bench(
    parts: Annotated[list[str] | None, Argument(metavar="[PART]...", help=PART_HELP)] = None,
    train: Annotated[Path | None, Option(help="Training graphs. Default: the demo's.")] = None,
    dev: Annotated[Path | None, Option(help="Dev graphs. Default: the demo's.")] = None,
    test: Annotated[list[Path] | None, Option(help="Test graphs for SuPar; repeatable.")] = None,
    text: Annotated[Path | None, Option(help="Raw text, for `spacy`. Default: dev's.")] = None,
    model: Annotated[Path | None, Option(help="A trained model to measure parsing with.")] = None,
    supar: Annotated[str | None, Option(metavar="PYTHON", help="A Python that has SuPar.")] = None,
    spacy: Annotated[str | None, Option(metavar="PYTHON", help="A Python that has spaCy.")] = None,
    threads: Annotated[int, Option(min=1, help="The threads that each parser may use.")] = 2,
    results: Annotated[Path | None, Option(help="Keep measurements here, and reuse them.")] = None,
    redo: Annotated[
        list[str] | None, Option(help="Repeat the measurements whose names start with this.")
    ] = None,
    preset: Annotated[str, Option(help="Our parser's preset: tiny, cpu or paper.")] = "cpu",
    setting: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A change to that preset.")
    ] = None,
    supar_setting: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A change to SuPar in the race.")
    ] = None,
    minutes: Annotated[float, Option(min=0.001, help="How long SuPar trains.")] = 30,
    length: Annotated[
        list[int] | None, Option(min=2, max=1024, help="Words in a sentence, for `lengths`.")
    ] = None,
    megabytes: Annotated[
        float, Option(min=0, help="In `lengths`, skip what would need more memory than this.")
    ] = 2000,
    scale: Annotated[
        float, Option(min=0.001, help="Multiply the amount of text that is measured on by this.")
    ] = 1,
) -> None:
    """Measure speed and memory on the CPU, beside SuPar and spaCy, and print Markdown tables."""
    from sdp_gnn.experiments.bench.bench import Bench
    from sdp_gnn.experiments.bench.measuring import NEEDS, find_python
    from sdp_gnn.experiments.bench.parts import lengths, limit, peer, pruning, race, scaling
    from sdp_gnn.experiments.bench.parts.race_supar import run as train_supar
    from sdp_gnn.experiments.bench.parts.spacy import paragraphs
    from sdp_gnn.experiments.bench.parts.spacy import run as beside_spacy
    from sdp_gnn.experiments.bench.report import describe_machine
    from sdp_gnn.experiments.bench.results import Results
    from sdp_gnn.experiments.settings.files import parse_overrides
    from sdp_gnn.experiments.settings.presets import build_config
    from sdp_gnn.models.storage.places import locate

    changes = parse_overrides(supar_setting or [])
    runs: dict[str, Callable[[Bench], list[str]]] = {
        "lengths": partial(lengths.run, lengths=length or LENGTHS, megabytes=megabytes),
        "peer": peer.run,
        "pruning": pruning.run,
        "scaling": scaling.run,
        "limit": limit.run,
        "spacy": partial(beside_spacy, source=paragraphs(text) if text else None),
        "race": partial(race.run, changes=changes, minutes=minutes),
        "race-supar": partial(train_supar, changes=changes, minutes=minutes),
    }
    pythons = {"supar": find_python("supar", supar), "spacy": find_python("spacy", spacy)}
    chosen = parts or [name for name in runs if name not in PEERS or (name == "spacy" and spacy)]
    for name in chosen:
        check_name("part", name, runs)
        if (other := PEERS.get(name)) and not pythons[other]:
            raise SdpError(f"`{name}` needs {NEEDS[other]}. Give --{other} a Python that has them.")
    if (train is None) != (dev is None):
        raise SdpError("--train and --dev go together. Give both, or neither for the demo corpus.")
    if not pythons["supar"] and "peer" in chosen:
        logger.info("SuPar is left out: install supar==1.1.4, or give --supar PYTHON.")
    with TemporaryDirectory() as scratch:
        bench = Bench(
            config=build_config(parse_overrides(setting or []), preset=preset),
            train_file=train or demo.TRAIN,
            dev_file=dev or demo.DEV,
            scratch=Path(scratch),
            threads=threads,
            test_files=test or (),
            model=locate(model) if model else None,
            supar=pythons["supar"],
            spacy=pythons["spacy"],
            scale=scale,
            results=Results(results, redo or ()),
        )
        facts = describe_machine() | {"threads": threads, "corpus": train or "demo"}
        print(*(f"{name} {value}" for name, value in facts.items()), sep="; ", flush=True)
        for name in chosen:
            print(f"\n### {name}", *runs[name](bench), sep="\n\n", flush=True)

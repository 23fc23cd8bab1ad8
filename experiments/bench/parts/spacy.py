"""`sdp parse` and `sdp extract` against spaCy's small English pipeline, from raw text to a file."""

import re
import sys
from collections.abc import Iterable
from functools import partial
from itertools import cycle, product
from pathlib import Path
from statistics import median

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import TextFile
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import NEEDS, WORKERS, Figures, run_worker
from sdp_gnn.experiments.bench.report import ratio, table
from sdp_gnn.models.storage.places import BUNDLED

# With their punctuation, this many words fill one of the chunks that we parse at a time, and so
# reach our peak memory.
N_WORDS = 18_000
N_ROUNDS = 3
FIRST_SENTENCE = "The committee wants to publish its report."
SIDES = ("parse", "extract", "spaCy")
THREAD_VARIABLES = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "BLIS", "RAYON")]


def run(bench: Bench, *, source: Iterable[str] | None) -> list[str]:
    text = take(source or (" ".join(s.forms) for s in bench.dev), bench.scaled(N_WORDS))
    n_words, rows = len(text.split()), []
    for n_threads in sorted({1, bench.threads}):
        work = partial(measure, bench, text, n_threads)
        runs = bench.remember(f"spacy/{n_threads}", work, bench.spacy, text)
        *ours, theirs = (summarise(runs[side], n_words) for side in SIDES)
        for key, peer in theirs.items():
            figures = [own[key] for own in ours]
            rows.append([n_threads, key, *figures, peer, *(ratio(x, peer) for x in figures)])
    caption = f"Medians of {N_ROUNDS} runs on {n_words:,} words:"
    return [table(caption, ["threads", "what", *SIDES, "parse / spaCy", "extract / spaCy"], rows)]


def paragraphs(path: Path) -> list[str]:
    text = TextFile(path).text()
    if not text.split():
        raise SdpError(f"{path}: there are no words. Give --text a file of running text.")
    return re.split(r"\n\s*\n", text.strip())


def take(source: Iterable[str], n_words: int) -> str:
    """The first `n_words` words as paragraphs. A source that is too short is repeated."""
    taken, stream = [], cycle(source)
    while n_words > 0:
        words = next(stream).split()[:n_words]
        taken.append(" ".join(words))
        n_words -= len(words)
    return "\n\n".join(taken)


def measure(bench: Bench, text: str, n_threads: int) -> Figures:
    """Each side's time and memory in each round, on one sentence and on the whole text after it."""
    files = {name: bench.scratch / f"{name}.txt" for name in ("short", "long")}
    files["short"].write_text(FIRST_SENTENCE, encoding="utf-8")
    files["long"].write_text(f"{FIRST_SENTENCE}\n\n{text}", encoding="utf-8")
    for side in SIDES:  # brings the libraries into the file cache
        parse(bench, side, files["short"], n_threads)
    runs: Figures = {side: {name: [] for name in files} for side in SIDES}
    for _, name, side in product(range(N_ROUNDS), files, SIDES):
        runs[side][name].append(parse(bench, side, files[name], n_threads))
    return runs


def parse(bench: Bench, side: str, source: Path, n_threads: int) -> Figures:
    output = bench.scratch / f"{side}.{'csv' if side == 'extract' else 'conllu'}"
    output.unlink(missing_ok=True)
    if side != "spaCy":
        options = ["--format", "text", "--device", "cpu", "--model", bench.model or BUNDLED]
        command = [sys.executable, "-m", "sdp_gnn", side, source, "-o", output, *options]
        env = dict.fromkeys(THREAD_VARIABLES, str(n_threads))
        fault = f"`sdp {side}` failed ({{}}). Give a --model that reads raw text."
    else:
        # spaCy uses several cores through processes, each with one thread. PYTHONPATH is cleared
        # because spaCy would otherwise find our own spaCy component there and import it.
        command = [bench.spacy, WORKERS / "spacy_worker.py", source, output, n_threads]
        env = dict.fromkeys(THREAD_VARIABLES, "1") | {"PYTHONPATH": ""}
        fault = f"spaCy failed ({{}}). Give --spacy a Python that has {NEEDS['spacy']}."
    launcher = [sys.executable, "-S", WORKERS / "usage.py", n_threads]
    return run_worker([*launcher, *command], env, fault=fault)


def summarise(runs: Figures, n_words: int) -> dict[str, float]:
    def typical(text: str, key: str) -> float:
        return median(run[key] for run in runs[text])

    if (seconds := typical("long", "wall") - typical("short", "wall")) <= 0:
        raise SdpError("The text took no longer than one sentence. Raise --scale.")
    return {
        "words a second": n_words / seconds,
        "start to first parse, CPU seconds": typical("short", "cpu"),
        "start to first parse, wall seconds": typical("short", "wall"),
        "peak MB": typical("long", "megabytes"),
    }

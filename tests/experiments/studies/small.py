"""Very small corpora, and the command that runs studies on them."""

import json
from html.parser import HTMLParser
from itertools import islice

from sdp_gnn.data_utils import demo
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.experiments.runner.corpora import open_corpora
from sdp_gnn.experiments.runner.plan import plan_runs
from sdp_gnn.experiments.runner.run import Choices
from sdp_gnn.experiments.studies import find_study

SMALL = (
    "--preset",
    "tiny",
    "train.epochs=2",
    "train.batch_tokens=40",
    "train.learning_rate=0.02",
)


def make_corpus(folder, *, start=0):
    sentences = list(islice(read(demo.TRAIN), start, start + 64))
    write(sentences[:40], folder / "train.sdp")
    write(sentences[40:52], folder / "dev.sdp.gz")
    write(sentences[52:], folder / "test.id.sdp")
    return folder


def arguments(name, root, *more, corpus="first"):
    usual = {"--store": root / "store", "--out": root / "out", "--samples": 200}
    options = [word for pair in usual.items() if pair[0] not in more for word in pair]
    return list(map(str, ("experiment", name, "--corpus", root / corpus, *options, *SMALL, *more)))


def states(sdp, root, *more, study="main"):
    result = sdp(*arguments(study, root, "--dry-run", *more))
    assert result.status == 0, result.err
    return [line[:11].strip() for line in result.out.splitlines()[:-1]]


def tables(root, out="out"):
    found = json.loads((root / out / "tables.json").read_text())["tables"]
    return {
        name: [dict(zip(table["header"], row, strict=True)) for row in table["rows"]]
        for name, table in found.items()
    }


def records(root):
    return [json.loads(line) for line in (root / "out" / "runs.jsonl").read_text().splitlines()]


def planned(name, root, **choices):
    """A bundled study's runs on root/first, with one seed, by variant."""
    corpora = open_corpora([root / "first"], dev_only=False)
    runs = plan_runs(find_study(name), corpora, Choices(root, root, n_seeds=1, **choices))
    return {run.variant: run for run in runs}


class Page(HTMLParser):
    def __init__(self, root):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed((root / "out/report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

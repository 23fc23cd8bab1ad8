"""How the runs learned, and what they cost."""

from collections.abc import Iterator
from itertools import product

from sdp_gnn.experiments.runner.output.exhibits import Cell, Picture, Table, named, over_seeds
from sdp_gnn.experiments.runner.results import StudyResults
from sdp_gnn.experiments.runner.views.scores import labelled_f1
from sdp_gnn.experiments.tracking.tracker import CLIMBING
from sdp_gnn.viz import charts


def costs(results: StudyResults) -> Iterator[Table]:
    header = ["variant", "corpus", "parameters", "training minutes", "training tokens/s"]
    header += ["parsing tokens/s", "threads"]
    rows: list[list[str | Cell]] = []
    n_seeds = results.choices.n_seeds
    for corpus, variant in product(results.corpora, results.variants):
        records = results.records(variant, corpus)
        size = over_seeds([record["parameters"] for record in records[:1]], 1, digits=0)
        minutes = over_seeds([record["seconds"] / 60 for record in records], n_seeds, digits=1)
        training = over_seeds([r["tokens_per_second"] for r in records], n_seeds, digits=0)
        speeds = results.figures(variant, corpus.dev, "tokens_per_second")
        counts = sorted({record["threads"] for record in records})
        threads = Cell(", ".join(map(str, counts)), counts)
        cells = size, minutes, training, over_seeds(speeds, n_seeds, digits=0), threads
        rows.append([named(results, variant), corpus.name, *cells])
    note = (
        "Times are by the wall clock, so other work on the machine lengthens them. Parsing is "
        "timed on dev. If HOSDP has a separately trained first-pass parser, that is included in "
        "the minutes and the parsing speed, but not in the parameters or the training speed."
    )
    yield Table("costs", "Size and speed", header, rows, note, header[4:6], header[3:4], "corpus")


def convergence(results: StudyResults) -> Iterator[Table]:
    rows: list[list[str | Cell]] = []
    n_seeds = results.choices.n_seeds
    for corpus, variant in product(results.corpora, results.trained):
        if records := results.records(variant, corpus):
            epochs = over_seeds([r["dev_epochs"][-1] for r in records], n_seeds, digits=1)
            best = over_seeds([r["best_epoch"] for r in records], n_seeds, digits=1)
            gains = results.last_gains(variant, corpus)
            gain = over_seeds(gains, n_seeds) if gains else Cell("", None)
            verdict = results.doubt(variant, corpus) or "long enough"
            rows.append([named(results, variant), corpus.name, epochs, best, gain, verdict])
    if rows:
        header = ["variant", "corpus", "epochs", "best epoch", "last gain", "verdict"]
        note = (
            "The last gain is how far the best dev LF rose at the end, over a whole epoch or more. "
            f"If its mean is over {100 * CLIMBING} points, the runs were too short, and a variant "
            "that leads may only learn faster. In that case, train for longer."
        )
        yield Table("convergence", "Whether dev has flattened", header, rows, note)


def curves(results: StudyResults) -> Iterator[Picture]:
    for corpus in results.corpora:
        lines: dict[str, dict[float, charts.Score]] = {}
        for variant in results.trained:
            if runs := results.curves(variant, corpus):
                seeds = {e: [100 * run[e] for run in runs if e in run] for e in max(runs, key=len)}
                lines[results.label(variant)] = {
                    epoch: over_seeds(own, len(runs)).score() for epoch, own in seeds.items()
                }
        if lines:
            title = f"Dev LF by epoch on {corpus.name}"
            yield Picture(f"curves {corpus.name}", title, charts.curves(lines))


def speed(results: StudyResults) -> Iterator[Table | Picture]:
    """Dev LF against parsing speed, and the recall of a pruned parser's candidates."""
    rows: list[list[str | Cell]] = []
    pictures = []
    n_seeds = results.choices.n_seeds
    for corpus in results.corpora:
        points = {}
        for variant in results.variants:
            records = results.records(variant, corpus)
            # A parser that prunes nothing keeps every gold edge.
            recalls = [100 * record["dev"].get("candidate_recall", 1) for record in records]
            speeds = results.figures(variant, corpus.dev, "tokens_per_second")
            recall, rate = over_seeds(recalls, n_seeds), over_seeds(speeds, n_seeds, digits=0)
            f1 = labelled_f1(results, variant, corpus.dev)
            rows.append([named(results, variant), corpus.name, recall, f1, rate])
            if records:
                points[results.label(variant)] = rate.score().mean, f1.score()
        if points:
            figure = charts.against_speed(points, x_label="Tokens parsed a second")
            title = f"Dev LF against speed on {corpus.name}"
            pictures.append(Picture(f"speed {corpus.name}", title, figure))
    header = ["variant", "corpus", "candidate recall", "LF", "parsing tokens/s"]
    title = "Candidates, score and speed on dev"
    yield Table("speed", title, header, rows, highest=header[2:], within="corpus")
    yield from pictures

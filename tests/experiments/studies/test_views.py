from itertools import islice
from unittest.mock import MagicMock

import numpy as np
import pytest
from matplotlib.figure import Figure

from sdp_gnn import load
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.metrics import paired_bootstrap, score
from sdp_gnn.data_utils.metrics.official import labelled_totals
from sdp_gnn.experiments.runner.views.lengths import by_length
from tests.experiments.studies.small import Page, arguments, make_corpus, records, tables

pytestmark = pytest.mark.usefixtures("no_pictures")

FINISHED = ("--only", "biaffine,hosdp-gcn", "--seeds", 2, "--report-only")


def parse_afresh(root, variant):
    gold = list(read(root / "first/test.id.sdp"))
    runs = [record["run"] for record in records(root) if record["variant"] == variant]
    return gold, [load(root / "store" / run).parse(gold) for run in runs]


def f1(gold, system, edges=lambda sentence: {edge[:3] for edge in sentence.edges}):
    wanted, found = ({(i, e) for i, s in enumerate(x) for e in edges(s)} for x in (gold, system))
    return 200 * len(wanted & found) / (len(wanted) + len(found))


def mean_f1(root, variant, *edges):
    gold, runs = parse_afresh(root, variant)
    return np.mean([f1(gold, run, *edges) for run in runs])


def test_tables_hold_the_saved_models_scores(root):
    gold, baseline = parse_afresh(root, "biaffine")
    _, system = parse_afresh(root, "hosdp-gcn")
    scores = [f1(gold, run) for run in system]
    assert scores[0] != scores[1]
    cell = tables(root)["scores"][1]["first test.id"]
    assert [cell["mean"], cell["deviation"]] == pytest.approx(
        [np.mean(scores), np.std(scores, ddof=1)]
    )
    for name, sign in (("tables.md", "±"), ("tables.tex", r"$\pm$"), ("report.html", "±")):
        text = (root / "out" / name).read_text(encoding="utf-8")
        assert f"{cell['mean']:.2f} {sign} {cell['deviation']:.2f}" in text
        assert "train.epochs=2" in text and "Seeds: 2" in text
    [row] = tables(root)["significance"]
    gain = np.mean(scores) - np.mean([f1(gold, run) for run in baseline])
    assert row["difference"] == pytest.approx(gain)
    assert row["p"] == paired_bootstrap(gold, baseline, system, n_samples=200).p_value


def test_the_macro_average_needs_a_seed_on_every_corpus(sdp, root):
    more = ("--corpus", make_corpus(root / "second", start=100), "--only", "biaffine")
    sdp(*arguments("main", root, *more, "--seeds", 1))
    sdp(*arguments("main", root, *more, "--seeds", 2, "--report-only"))
    [row] = tables(root)["scores"]
    first, second = (row[f"{name} test.id"]["values"] for name in ("first", "second"))
    assert (len(first), len(second)) == (2, 1)
    assert row["average test.id"]["values"] == pytest.approx([(first[0] + second[0]) / 2])


def test_edge_lengths(sdp, root):
    def adjacent(sentence):
        return {e[:3] for e in sentence.edges if e.head and abs(e.head - e.dependent) == 1}

    assert sdp(*arguments("edge-length", root, *FINISHED)).status == 0
    gold, runs = parse_afresh(root, "biaffine")
    counts, biaffine, _ = tables(root)["edge-length first test.id"]
    assert counts["1"] == sum(len(adjacent(sentence)) for sentence in gold)
    assert biaffine["1"]["values"] == pytest.approx([f1(gold, run, adjacent) for run in runs])


def test_sentence_lengths(sdp, root, monkeypatch):
    def if_long(sentence):
        return {edge[:3] for edge in sentence.edges if len(sentence) > 10}

    def if_short(sentence):
        return {edge[:3] for edge in sentence.edges if len(sentence) <= 10}

    monkeypatch.setattr("sdp_gnn.experiments.runner.views.lengths.LONG_SENTENCE", 10)
    assert sdp(*arguments("sentence-length", root, *FINISHED)).status == 0
    for name, edges in (("long-sentences", if_long), ("short-sentences", if_short)):
        gain = mean_f1(root, "hosdp-gcn", edges) - mean_f1(root, "biaffine", edges)
        assert tables(root)[name][0]["difference"] == pytest.approx(gain)
    gold = read(root / "first/test.id.sdp")
    counts = tables(root)["sentence-length first test.id"][0]
    assert counts["1-10"] == sum(len(s.edges) for s in gold if len(s) <= 10)


def test_egnn_is_tested_against_lbp_on_short_edges(sdp, root):
    def short(sentence):
        return {e[:3] for e in sentence.edges if e.head and abs(e.head - e.dependent) <= 5}

    more = ("--only", "lbp,egnn", "--seeds", 1, "train.epochs=4")
    assert sdp(*arguments("edge-length", root, *more)).status == 0
    egnn, lbp = (mean_f1(root, variant, short) for variant in ("egnn", "lbp"))
    [row] = tables(root)["short-edges-lbp"]
    assert row["difference"] == pytest.approx(egnn - lbp) != 0


def has_sibling(sentence, edge):
    others = {e.dependent for e in sentence.edges if e.head == edge.head} - {edge.dependent}
    return edge.head and others


def narrowed(gold, parses, keeps):
    pairs = zip(gold, parses, strict=True)
    return [s.with_graph(e for e in s.edges if keeps(right, e)) for right, s in pairs]


@pytest.mark.parametrize(
    ("by", "group", "keeps"),
    [
        ("label", "ARG1", lambda s, e: e.label == "ARG1"),
        ("sentence length", "1-10", lambda s, e: len(s) <= 10),
        ("edge length", "2", lambda s, e: e.head and abs(e.head - e.dependent) == 2),
        ("construction", "sibling", has_sibling),
    ],
)
def test_a_row_of_errors_is_the_test_on_its_edges_alone(root, by, group, keeps):
    gold, baseline = parse_afresh(root, "biaffine")
    _, system = parse_afresh(root, "hosdp-gcn")
    sides = [[narrowed(gold, run, keeps) for run in side] for side in (baseline, system)]
    gold = narrowed(gold, gold, keeps)
    test = paired_bootstrap(gold, *sides, n_samples=200)
    rows = tables(root)["errors hosdp-gcn first test.id"]
    [row] = [row for row in rows if (row["by"], row["group"]) == (by, group)]
    totals = [labelled_totals(gold, run) for run in sides[1]]
    assert row["gold"] == totals[0].gold
    assert row["hosdp-gcn"] == pytest.approx(
        {
            "mean": 100 * test.system,
            "precision": 100 * np.mean([each.precision for each in totals]),
            "recall": 100 * np.mean([each.recall for each in totals]),
        }
    )
    assert row["95% interval"] == pytest.approx(100 * np.array(test.interval))


def test_a_relation_is_judged_on_its_own_edges(sdp, root):
    more = (
        "--only",
        "all,no-sib,no-messages",
        "--seeds",
        1,
        "parser=egnn-pruned",
        "train.epochs=4",
    )
    assert sdp(*arguments("egnn-relations", root, *more)).status == 0
    rows = tables(root)["relations"]
    assert [(row["relation"], row["against"]) for row in rows] == [
        ("sib", "no-sib"),
        *((name, "no-messages") for name in ("sib", "cop", "grdp, grds")),
    ]
    (gold, [full]), (_, [less]) = (parse_afresh(root, name) for name in ("all", "no-sib"))
    for column, keeps in {"them": has_sibling, "the rest": lambda *x: not has_sibling(*x)}.items():
        right, *parses = (narrowed(gold, each, keeps) for each in (gold, full, less))
        gain = f1(right, parses[0]) - f1(right, parses[1])
        assert rows[0][f"gain on {column}"] == pytest.approx(gain) != 0


def test_propbank_is_scored_by_its_spans(sdp, shared, tmp_path):
    short = (s for s in read(shared / "corpora/propbank-ewt/dev.jsonl.gz") if 3 < len(s) < 9)
    gold = list(islice(short, 30))
    for split in ("train", "dev"):
        write(gold, tmp_path / "first" / f"{split}.jsonl.gz")
    more = ("--only", "biaffine", "--seeds", 1, "train.epochs=6")
    assert sdp(*arguments("core-claims", tmp_path, *more)).status == 0
    [record] = records(tmp_path)
    spans = score(gold, load(tmp_path / "store" / record["run"]).parse(gold))["spans"]
    assert (
        tables(tmp_path)["scores"][0]["first dev"]["mean"] == pytest.approx(100 * spans["LF"]) != 0
    )
    assert tables(tmp_path)["errors biaffine first dev"][0]["group"] == "ARG1"


@pytest.mark.parametrize(
    ("study", "only", "table"),
    [
        ("main", "biaffine,mfvi,hosdp-gcn", "second-order"),
        ("hosdp-depth", "biaffine,depth-2,depth-3", "each-layer"),
        ("hosdp-inputs", "biaffine/basic,biaffine/char-lemma,hosdp-gcn/char-lemma", "same-inputs"),
    ],
)
def test_a_variant_is_tested_against_its_rival_if_that_was_run(sdp, root, study, only, table):
    assert sdp(*arguments(study, root, "--only", only, "--seeds", 1)).status == 0
    _, rival, variant = only.split(",")
    [row] = tables(root)[table]
    assert (row["variant"], row["against"]) == (variant, rival)
    assert row["difference"] == pytest.approx(mean_f1(root, variant) - mean_f1(root, rival))


def test_orphans(sdp, root):
    def converted(sentence):
        real = {edge[:3] for edge in sentence.edges if edge.head}
        first, *rest = sorted(set(range(1, len(sentence) + 1)) - {edge[1] for edge in real})
        return real | {(0, first, "root")} | {(first, word, "orphan") for word in rest}

    assert sdp(*arguments("orphans", root, *FINISHED)).status == 0
    gold, runs = parse_afresh(root, "biaffine")
    found = tables(root)["orphans"][0]["with orphans"]["values"]
    assert found == pytest.approx([f1(gold, run, converted) for run in runs])


def test_the_budget_study_reports_recall(sdp, root):
    result = sdp(*arguments("egnn-budget", root, "--only", "budget-1", "--seeds", 1))
    assert result.status == 0, result.err
    [row], [record] = tables(root)["speed"], records(root)
    assert row["candidate recall"]["mean"] == 100 * record["dev"]["candidate_recall"] < 100


def test_the_corpus_statistics(sdp, tmp_path):
    make_corpus(tmp_path / "first")
    assert sdp(*arguments("corpus-statistics", tmp_path)).status == 0
    rows = [line.split("\t") for line in (tmp_path / "first/train.sdp").read_text().splitlines()]
    frames = [row[6] for row in rows if len(row) > 6]
    train = tables(tmp_path)["statistics"][0]
    assert (train["words"], train["frames"]) == (len(frames), len(set(frames) - {"_"}))


def test_precision_and_recall_stand_beside_f1(root):
    def means(variant):
        figures = [
            r["splits"]["test.id"]["scores"] for r in records(root) if r["variant"] == variant
        ]
        return 100 * np.mean([[f["with_tops"][key] for key in ("LP", "LR")] for f in figures], 0)

    cell, [row] = tables(root)["scores"][1]["first test.id"], tables(root)["significance"]
    assert [cell["precision"], cell["recall"]] == pytest.approx(means("hosdp-gcn"))
    assert [row["in P"], row["in R"]] == pytest.approx(means("hosdp-gcn") - means("biaffine"))
    assert "(P {:.1f}, R {:.1f})".format(*means("hosdp-gcn")) in "".join(Page(root).texts)


def test_figure_3_has_each_blocks_gain_over_its_own_biaffine(sdp, root, monkeypatch):
    drawn = []
    monkeypatch.setattr(
        "sdp_gnn.viz.charts.by_bucket", lambda _, x, **__: drawn.append(x) or Figure()
    )
    only = "biaffine,biaffine/basic,hosdp-gcn/basic,biaffine/char-lemma,hosdp-gcn/char-lemma"
    assert sdp(*arguments("sentence-length", root, "--only", only, "--seeds", 1)).status == 0
    alone, curves, gains = drawn
    assert [*alone, *curves] == only.split(",")
    assert list(gains) == ["hosdp-gcn/basic", "hosdp-gcn/char-lemma"]

    def short(sentence):
        return {edge[:3] for edge in sentence.edges if len(sentence) <= 10}

    own, other = (mean_f1(root, f"{x}/char-lemma", short) for x in ("hosdp-gcn", "biaffine"))
    assert gains["hosdp-gcn/char-lemma"]["1-10"].mean == pytest.approx(own - other)
    rows = tables(root)["inputs short-sentences"]
    assert [row["against"] for row in rows] == ["biaffine/basic", "biaffine/char-lemma"]


def test_a_split_without_edges_gets_no_table_by_length():
    results = MagicMock(runs=[], variants=["biaffine"], baseline="biaffine")
    results.splits.return_value = [(MagicMock(), MagicMock())]
    results.figures.return_value = [{"1": [0, 3, 0]}]  # the parser's own edges are all wrong
    assert list(by_length(results, "edge-length", "Distance")) == []

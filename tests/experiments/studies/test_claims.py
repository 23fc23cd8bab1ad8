import json
import re
from pathlib import Path

import numpy as np
import pytest

from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.metrics import paired_bootstrap
from sdp_gnn.experiments.runner.corpora import SplitFile
from sdp_gnn.experiments.runner.views.verdicts import verdict
from tests.experiments.studies.small import arguments, make_corpus, planned, records, tables

pytestmark = pytest.mark.usefixtures("no_pictures")

PAIR = ("--only", "biaffine,hosdp-gcn", "--seeds", 2, "--report-only")


@pytest.mark.parametrize(
    ("low", "high", "gain", "level", "expected"),
    [
        (0.01, 0.1, 0.5, False, "holds"),
        (-0.2, 0.4, 0.5, False, "does not hold"),
        (-0.2, 0.6, 0.5, False, "cannot tell"),
        (-0.2, 0.1, None, False, "cannot tell"),
        (-0.2, -0.1, None, False, "does not hold"),
        (-0.2, 0.2, None, True, "holds"),
        (-0.2, 0.4, None, True, "cannot tell"),
        (-0.9, -0.4, None, True, "does not hold"),
    ],
)
def test_the_rule(low, high, gain, level, expected):
    assert verdict(low, high, gain=gain, level=level) == expected


def stored_parses(root, variant):
    runs = [record["run"] for record in records(root) if record["variant"] == variant]
    return [list(read(*(root / "store" / run).glob("predictions/test.id-*"))) for run in runs]


def test_claims_come_from_the_main_studys_runs(sdp, root, monkeypatch):
    def judged():
        assert sdp(*arguments("claims", root, *PAIR)).status == 0
        return tables(root)["claims first"]

    monkeypatch.setattr("sdp_gnn.experiments.runner.views.lengths.LONG_SENTENCE", 10)
    first, second, *_ = rows = judged()
    gold = list(read(root / "first/test.id.sdp"))
    sides = [stored_parses(root, variant) for variant in ("biaffine", "hosdp-gcn")]

    def compare(wanted):
        def kept(parses):
            return [s if wanted(s) else s.with_graph(()) for s in parses]

        return paired_bootstrap(kept(gold), *([*map(kept, s)] for s in sides), n_samples=200)

    interval = 100 * np.array(compare(len).interval)
    assert first["test.id ours"]["interval"] == pytest.approx(interval)
    assert (first["test.id claimed"], first["test.id verdict"]) == (0.5, "cannot tell (few seeds)")
    assert (second["test.id claimed"], second["test.id verdict"]) == (0.7, "not run")
    [longer] = [row["test.id ours"] for row in rows if "30 words" in row["claim"]]
    long, short = compare(lambda s: len(s) > 10), compare(lambda s: len(s) <= 10)
    assert longer["difference"] == pytest.approx(100 * (long.difference - short.difference))
    assert np.ptp(longer["interval"]) > 100 * max(np.ptp(long.interval), np.ptp(short.interval))

    monkeypatch.setattr("sdp_gnn.experiments.runner.views.verdicts.MIN_SEEDS", 2)
    assert judged()[0]["test.id verdict"] == "cannot tell (too short)"
    monkeypatch.setattr("sdp_gnn.experiments.runner.results.last_gain", lambda curve: 0)
    assert judged()[0]["test.id verdict"] == verdict(*interval, gain=0.5, level=False)


def test_short_runs_are_marked(root):
    curves = [record["dev_curve"] for record in records(root)[:2]]
    row = tables(root)["convergence"][0]
    assert row["last gain"]["values"] == pytest.approx([100 * max(b - a, 0) for a, b in curves])
    assert row["verdict"] == "too short"
    assert "as dev still climbs: biaffine" in (root / "out/tables.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("first_pass", "control", "label"),
    [("joint", "hosdp-no-layers", "hosdp-gcn (joint)"), ("vanilla", "biaffine", "hosdp-gcn")],
)
def test_each_gnn_meets_its_own_control(sdp, root, first_pass, control, label):
    result = sdp(
        *arguments("main", root, "--report-only", "--force", f"hosdp.first_pass={first_pass}")
    )
    assert {row["variant"]: row["against"] for row in tables(root)["controls"]} == {
        **dict.fromkeys(["hosdp-gcn", "hosdp-gat"], control),
        **dict.fromkeys(["hosdp-gcn-vanilla", "hosdp-gat-vanilla"], "biaffine"),
        "egnn": "egnn-no-messages",
        "egnn-pruned": "egnn-pruned-no-messages",
    }
    assert f"| {label} |" in result.out
    command = arguments("claims", root, "--report-only", "--force")
    claims = sdp(*command, f"hosdp.first_pass={first_pass}")
    assert f"| HOSDP with GCN beats its vanilla parser | {label} |" in claims.out


def test_the_ablations_share_runs_with_main_and_claims(tmp_path):
    make_corpus(tmp_path / "first")
    main, claims = planned("main", tmp_path), planned("claims", tmp_path)
    names = {run.name: variant for variant, run in main.items()}
    for study, shared in {
        "egnn-relations": ["egnn", "egnn-no-messages"],
        "egnn-depth": ["egnn"],
        "hosdp-layer": ["hosdp-gcn", "hosdp-gat"],
        "hosdp-depth": ["biaffine", "hosdp-gcn"],
        "first-pass": ["biaffine", "biaffine-ensemble", "hosdp-gcn-vanilla", "hosdp-gcn"],
    }.items():
        own = planned(study, tmp_path)
        assert [names[run.name] for run in own.values() if run.name in names] == shared
        if study.startswith("egnn"):
            assert all(own[name].name == claims[name].name for name in own.keys() & claims)
    assert main["hosdp-gat-vanilla"].vanilla.name == main["biaffine"].name


def test_important_variants_get_all_their_seeds_first(sdp, tmp_path):
    make_corpus(tmp_path / "first")
    result = sdp(*arguments("main", tmp_path, "--dry-run", "--only", "mfvi,lbp", "--seeds", 2))
    assert re.findall(r"(\w+) on first", result.out) == ["lbp", "lbp", "mfvi", "mfvi"]


SHRUNK = (
    *("inputs.transformer=null", "encoder.hidden_width=8", "encoder.n_layers=1"),
    *("scorer.edge_width=8", "scorer.label_width=8", "second_order.width=4", "train.epochs=1"),
    *("hosdp.hidden_width=8", "egnn.hidden_width=8", "egnn.attention_width=4"),
)


def test_the_published_table_on_semevals_samples(sdp, shared, tmp_path):
    for name in ("dm", "psd"):
        sentences = sorted(read(shared / f"scoring/{name}.gold.sdp"), key=len)
        for start, split in enumerate(("train", "dev", "test.id", "test.ood")):
            write(sentences[start:8:4], tmp_path / name / f"{split}.sdp")

    def table(corpus, *more):
        places = ("--corpus", tmp_path / corpus, "--store", tmp_path, "--out", tmp_path / "out")
        result = sdp("experiment", "published", *places, "--seeds", 1, *SHRUNK, *more)
        assert result.status == 0, result.err
        return {(row["variant"], row["data"]): row for row in tables(tmp_path)["published"]}

    rows = table("psd", "--only", "mfvi", "--report-only")
    assert rows["mfvi", "psd test.id"]["published"] == 81.4
    rows = table("dm", "--samples", 10)
    assert len(rows) == 7 * 2 and all(row["LF"] for row in rows.values())
    assert rows["egnn", "dm test.ood"]["published"] == 92.0
    rates = {r["variant"]: r["settings"]["train.learning_rate"] for r in records(tmp_path)}
    assert (rates["hosdp-gcn-vanilla"], rates["egnn"]) == (1e-3, 1.5e-3)


@pytest.mark.parametrize(
    ("study", "more", "n_runs"),
    [("claims", ("train.epochs=4", "parser=egnn-pruned"), 54), ("pretrained", ("--seeds", 1), 1)],
)
def test_the_documented_commands_find_the_committed_runs(
    sdp, tmp_path, monkeypatch, study, more, n_runs
):
    """The corpus stands in for deepbank-dm by its digests, which another test holds steady."""
    results = Path(__file__).parents[3] / "results"
    record = json.loads(next(results.glob("pretrained/runs/*.json")).read_text())
    digests = dict(key.split("-") for key in record["splits"]) | record["data"]
    monkeypatch.setattr(SplitFile, "digest", property(lambda split: digests[split.name]))
    places = (
        "--corpus",
        make_corpus(tmp_path / "first"),
        "--store",
        tmp_path,
        "--out",
        results / study,
    )
    result = sdp("experiment", study, *places, *more, "--dry-run")
    lines = [line for line in result.out.splitlines()[:-1] if "biaffine-ensemble" not in line]
    assert [line.split()[0] for line in lines] == ["finished"] * n_runs


@pytest.mark.parametrize(
    ("curve", "gain", "verdict"),
    [
        ({1: 0.0, 2: 0.0}, 0, "learned nothing"),
        ({2: 0.8}, None, "scored only once"),
        ({1: 0.8, 2: 0.805}, 0.5, "long enough"),
        ({1: 0.7, 2: 0.8, 2.05: 0.801}, 10.1, "too short"),
        ({1: 0.7, 2: 0.8, 3: 0.802, 3.05: 0.803}, 0.3, "long enough"),
    ],
)
def test_only_a_curve_that_rose_and_then_stayed_has_flattened(sdp, root, curve, gain, verdict):
    for path in root.glob("out/runs/*.json"):
        own = {"dev_curve": list(curve.values()), "dev_epochs": list(curve)}
        path.write_text(json.dumps(json.loads(path.read_text()) | own))
    result = sdp(*arguments("main", root, "--only", "biaffine", "--seeds", 1, "--report-only"))
    [row] = tables(root)["convergence"]
    found = row["last gain"] and row["last gain"]["mean"]
    assert (found, row["verdict"]) == (pytest.approx(gain), verdict)
    assert ("to conclude from" in result.out) == (verdict != "long enough")

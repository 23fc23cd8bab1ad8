import re
import sys
from unittest.mock import MagicMock

import pytest

from sdp_gnn import load
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.metrics.counts import Matches
from sdp_gnn.experiments.runner.output.exhibits import Table, f1_over_seeds, over_seeds, percent
from sdp_gnn.experiments.runner.output.markup import latex, markdown
from sdp_gnn.viz.drawing import output
from sdp_gnn.viz.panels import distance
from tests.experiments.studies.small import Page, arguments, make_corpus, records

pytestmark = pytest.mark.usefixtures("no_pictures")

FINISHED = ("--only", "biaffine,hosdp-gcn", "--seeds", 2, "--report-only")


def test_the_report_holds_its_pictures(root):
    sources = [
        value for _, tag in Page(root).tags for key, value in tag.items() if key in ("src", "href")
    ]
    assert len(sources) == len(list((root / "out").glob("*.png"))) == 3
    assert all(source.startswith("data:image/png;base64,iVBOR") for source in sources)


def test_a_warning_about_a_figure_names_its_file_in_the_studys_folder(sdp, root, monkeypatch):
    monkeypatch.setattr("sdp_gnn.experiments.runner.write_up.picture_bytes", output.picture_bytes)
    monkeypatch.setattr(output, "render", lambda *_: b"")
    monkeypatch.setattr(output.fonts, "undrawable", lambda _: ["中"])
    warnings = sdp(*arguments("main", root, *FINISHED)).err
    assert f"{root / 'out' / 'curves-first.png'}: no installed font" in warnings


def test_the_report_names_its_case_study(root):
    [named] = re.findall(r"Sentence (\S+) of first dev", "".join(Page(root).texts))
    runs = [root / "store" / record["run"] for record in records(root) if record["seed"] == 1]
    gold = list(read(root / "first/dev.sdp.gz"))
    first, second = (load(run).parse(gold) for run in runs)
    errors = {
        sentence.id: sorted(distance(sentence, parse) for parse in parses)
        for sentence, *parses in zip(gold, first, second, strict=True)
    }
    assert errors[named][0] < errors[named][1]


def test_missing_runs_are_marked_and_not_started(sdp, root):
    result = sdp(*arguments("main", root, "--seeds", 3, "--report-only"))
    assert "34 of 39 runs are missing" in result.out
    assert re.search(r"\| biaffine \|[^|]* \(2/3\) \|", result.out)
    assert "| egnn | missing | missing |" in result.out
    assert len(list((root / "store").iterdir())) == 5  # with the ensemble of seeds 1 and 2


def test_captions_give_what_the_runs_really_used(sdp, root):
    more = ("--only", "depth-0", "--seeds", 1, "train.max_sentences=9", "egnn.n_layers=5")
    assert sdp(*arguments("egnn-depth", root, *more)).status == 0
    caption = re.search(r"\\caption{(.*)}", (root / "out/tables.tex").read_text())[1]
    assert "train 9 of 40," in caption
    assert f"{records(root)[0]['parameters']:,} parameters" in caption
    assert "layers" not in caption


def test_no_text_of_the_corpus_goes_to_wandb_unasked(sdp, root, monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", wandb := MagicMock())
    monkeypatch.setattr(
        "sdp_gnn.experiments.runner.output.wandb_group.is_mirrored", lambda *_: True
    )
    for asked in (False, True):
        more = ("wandb.mode=offline", f"wandb.log_text={asked}")
        assert sdp(*arguments("main", root, *FINISHED[:-1], *more)).status == 0
        page = wandb.Html.call_args.args[0]
        assert "Labelled F1" in page
        assert ("of first dev, which" in page, "ARG1" in re.sub(r"base64,\S+", "", page)) == (
            asked,
            asked,
        )


def test_names_stay_text_in_the_page(sdp, root):
    name = "<b>R&D</b>"
    (root / "mine.py").write_text(
        f"from sdp_gnn import Study\nSTUDY = Study('mine', 'Why?', {{{name!r}: {{}}}})"
    )
    assert sdp(*arguments(root / "mine.py", root, "--report-only", "--force")).status == 0
    assert name in Page(root).texts
    assert "b" not in dict(Page(root).tags)


def test_a_latex_cell_holds_one_figure():
    cell = f1_over_seeds([[Matches(4, 2, 2)]], 1)
    table = Table("t", "Title", ["variant", "LF", "gain"], [["a-1", cell, percent(-0.5)]])
    lines = latex(table, study="s", conditions=[]).splitlines()
    assert lines[2].endswith("{lrrrr}")
    assert lines[4:6] == [r"variant & \multicolumn{3}{c}{LF} & gain \\", r" & F1 & P & R &  \\"]
    assert lines[7] == r"a-1 & 66.67 & 100.0 & 50.0 & $-$50.00 \\"


def test_names_stay_text_in_markdown_and_latex():
    table = Table("t", "Title", ["variant"], [["[a|b] 5% _and_c"]])
    assert r"| \[a\|b\] 5% \_and_c |" in markdown(table)
    assert r"{[}a\textbar{}b{]} 5\% \_and\_c \\" in latex(table, study="s", conditions=[])


def test_latex_bolds_the_best_of_each_column():
    figures = [
        ("a", "x", [1], [11], [21]),
        ("b", "x", [2], [12], [22]),
        ("gold (upper bound)", "x", [3], [10], [23]),
        ("a", "y", [5], [], [24]),
        ("b", "y", [4], [13], [25]),
    ]
    rows = [[*row[:2], *(over_seeds(x, 1, digits=0) for x in row[2:])] for row in figures]
    header = ["variant", "data", "LF", "minutes", "size"]
    table = Table("t", "Title", header, rows, highest=["LF"], lowest=["minutes"], within="data")
    bold = re.findall(r"\\textbf{(.*?)}", latex(table, study="s", conditions=[]))
    assert bold == ["11", "2", "5"]


def test_the_report_counts_leaked_sentences_and_states_the_four_settings(sdp, tmp_path):
    demo = {" ".join(s.forms).lower(): s for s in read(make_corpus(tmp_path / "all") / "train.sdp")}
    sentences = list(demo.values())
    parts = {
        "train": sentences[:10],
        "dev": sentences[10:14],
        "test": sentences[7:9] + sentences[14:20],
    }
    for name, own in parts.items():
        write(own, tmp_path / "first" / f"{name}.sdp")
    (tmp_path / "mine.py").write_text(
        "from sdp_gnn import Study\n"
        "STUDY = Study('mine', 'Why?', {'a': {}, 'b': {'outputs.tags': False}})"
    )
    result = sdp(*arguments(tmp_path / "mine.py", tmp_path, "--report-only"))
    share = sum(map(len, sentences[7:9])) / sum(map(len, parts["test"]))
    leak = f"first also has 2 of the 8 sentences of test.id ({share:.1%} of its words)."
    page = "".join(Page(tmp_path).texts)
    assert leak in result.err and leak in page
    four = "inputs.tags=False, outputs.tags=True or False, outputs.lemmas=True, train.choose_by=all"
    assert four in page

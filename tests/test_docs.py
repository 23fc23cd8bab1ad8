"""The README's commands and the manual's Python run as they are written."""

import os
import re
import runpy
import shlex
import shutil
import sys
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path

import pytest
import torch
import typer

from sdp_gnn import write
from sdp_gnn.data_utils.graphs.dgl_import import why_not_dgl
from sdp_gnn.experiments.cli import build_app
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.models.settings import flatten
from tests.training import dev_sentences, run

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "models/english/README.md",
    *sorted(ROOT.glob("[em]*/README.md")),  # of experiments and models
    *sorted(ROOT.glob("results/*/README.md")),
    ROOT / "data_utils/corpora/status/README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """What the commands need of a clone, with this Python as its installed .venv."""
    shutil.copytree(ROOT / "data_utils" / "demo", tmp_path / "data_utils" / "demo")
    for name in ("Makefile", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    programs = tmp_path / ".venv" / "bin"
    programs.mkdir(parents=True)
    (programs / "sdp").symlink_to(Path(sys.executable).with_name("sdp"))
    (programs / "activate").write_text(f'export PATH="{programs}{os.pathsep}$PATH"')
    (tmp_path / ".venv" / "installed").touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_readmes_commands(clone):
    lines = blocks("README.md", "sh")[0].splitlines()
    script = "\n".join(line for line in lines if not line.startswith("make test"))
    [session] = blocks("README.md", "console")
    command, table = session.removeprefix("$ ").split("\n", 1)
    printed = run("bash", "-eo", "pipefail", "-c", script).stdout
    assert f"{command}\n{table}" in printed.replace(".venv/bin/", "")
    assert "mean nothing beyond it" in printed
    assert float(re.search(r'"LF": ([\d.]+)', printed)[1]) > 0.8
    for picture in ("runs/demo/parse.png", "runs/demo/english.png"):
        assert (clone / picture).read_bytes().startswith(b"\x89PNG")


def test_the_readmes_ablation_has_the_committed_scores():
    [only] = re.findall(r"--only (\S+)", blocks("README.md", "sh")[1])
    rows = re.findall(r"^\| `(\S+)` \| (\S+) \| (\S+) \|$", (ROOT / "README.md").read_text(), re.M)
    assert [name for name, *_ in rows] == only.split(",")
    tables = (ROOT / "results/claims/tables.md").read_text("utf-8")
    for name, in_domain, out_of_domain in rows:
        name = name.replace("no-messages", "egnn-pruned-no-messages")
        assert re.search(rf"^\| {name} \|.*\| {in_domain} ±.*\| {out_of_domain} ±", tables, re.M)


def test_the_first_parsers_commands(sdp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"^\$ sdp (.*)", (ROOT / "docs/first-parser.md").read_text(), re.M):
        done = sdp(*line.split(), *["--epochs=3"] * line.startswith("train"))
        assert done.status == 0, (line, done.err)
    assert (tmp_path / "case.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def files(tmp_path, monkeypatch):
    """What the manual's examples read."""
    monkeypatch.chdir(tmp_path)
    for name in re.findall(r"[\w.-]+\.sdp(?:\.gz)?", "".join(page.read_text() for page in PAGES)):
        if name != "parsed.sdp":
            write(dev_sentences()[4 * name.startswith("test") :][:4], name)
    Path("news").mkdir()
    Path("news/a.jsonl").write_text('{"text": "Dogs bark."}\n')
    for name in ("notes.txt", "news.txt"):
        Path(name).write_text("The board approved the report.\n")
    return tmp_path


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", r"^approve\(the board, The report\) \[negated\]\n"),
        ("docs/python.md", r"\n0\.[6-9]\d*\napprove True \(ARG1: The board, ARG2: the report\)"),
        ("docs/scoring.md", r"^1\.0 scored as DM"),
        ("docs/propbank.md", r"^3 \[\('ARG0', 1, 2\)\]\n$"),
        ("docs/pictures.md", "ARG1"),
        ("docs/formats.md", "^$"),
    ],
)
def test_the_python_examples(files, capsys, no_plugins, page, printed):
    for block in blocks(page, "python"):
        if "import spacy" in block:
            pytest.importorskip("spacy")
        if "edge_graph" in block and why_not_dgl(torch.device("cpu")):
            continue
        exec(block, {})
    assert re.search(printed, capsys.readouterr().out)


def test_the_manuals_study_runs_as_a_script(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sdp_gnn.experiments.runner.write_up.picture_bytes", lambda *_: b"")
    [source] = blocks("docs/studies.md", "python")
    Path("update_rule.py").write_text(source)
    for split in ("train", "dev"):
        write(dev_sentences()[:4], f"dm/{split}.sdp")
    command = "update_rule.py --corpus dm --preset tiny --seeds 1 train.epochs=1"
    monkeypatch.setattr(sys, "argv", command.split())
    with pytest.raises(SystemExit) as stop:
        runpy.run_path("update_rule.py", run_name="__main__")
    assert not stop.value.code
    assert "| paper | dm | 1.00 |\n| prenorm | dm | 1.00 |" in capsys.readouterr().out


def commands(text):
    """The words of each `sdp` command that stands on a line of its own, or ends a pipe."""
    pattern = r"^(?:[^`|\n]+\|| *\$)? *(?:(?:\.venv/bin/)?sdp|torchrun .* -m sdp_gnn) (.*)"
    lines = re.findall(pattern, text.replace("\\\n", " "), re.M)
    return [shlex.split(re.split(r" \| |&&", line)[0], comments=True) for line in lines]


def quoted_commands(text):
    return [found.split() for found in re.findall(r"`sdp\s([^`]+)`", text)]


def test_commands_are_found_however_a_page_shows_them():
    text = "sdp a \\\n -b\n$ sdp c | head\necho 1 | .venv/bin/sdp d # e\nSo `sdp\nf -g` runs."
    assert commands(text) + quoted_commands(text) == [["a", "-b"], ["c"], ["d"], ["f", "-g"]]


@pytest.mark.parametrize("page", ["training.md", "parsing.md"])
def test_the_how_to_pages_commands(files, sdp, plain, page):
    shutil.copytree(plain, "runs/dm" if page == "parsing.md" else "runs/large")
    found = [words for words in commands((ROOT / "docs" / page).read_text()) if "-" not in words]
    assert found
    for command in found:
        short = ["train.max_steps=1"] if command[0] == "train" else []
        done = sdp(*["1" if a == "--jobs" else b for a, b in pairwise(["", *command])], *short)
        assert done.status == 0, (command, done.err)


def test_every_option_and_setting_in_a_command_exists():
    app, settings = typer.main.get_command(build_app()), flatten(asdict(RunConfig())).keys()
    # The changelog also quotes the commands of earlier releases.
    texts = {page: page.read_text() for page in PAGES if page.name != "CHANGELOG.md"}
    shown = [(p, x) for p, text in texts.items() for x in commands(text) + quoted_commands(text)]
    assert len(shown) > 100
    for page, words in shown:
        command, rest = app, list(words)
        while hasattr(command, "commands") and rest and not rest[0].startswith("-"):
            assert rest[0] in command.commands, (page, words)
            command = command.commands[rest.pop(0)]
        options = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
        used = {word.strip("[]") for word in rest if re.match(r"\[?--?\w", word)}
        assert used <= {*options, "--help"}, (page, words)
        keys = {word.partition("=")[0] for word in rest if re.match(r"(?!plugin)\w+\.\w+=", word)}
        assert keys <= settings, (page, words)


def test_the_page_on_python_lists_every_name_that_the_manual_imports():
    listed = (ROOT / "docs/python.md").read_text().partition("## The public names")[2]
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"^\| (.*?) \|", listed, re.M))))
    code = [block for page in PAGES for block in blocks(page, "python")]
    code += [example.read_text() for example in ROOT.glob("docs/examples/*.py")]
    taught = re.findall(r"^from sdp_gnn(\S*) import (.*)|\bsdp_gnn\.([\w.]+)", "".join(code), re.M)
    assert set(re.findall(r"\w+", " ".join(map(" ".join, taught)))) - listed == set()


def test_the_settings_page_is_current():
    writer = runpy.run_path(str(ROOT / "docs/write_settings.py"))
    assert writer["PAGE"].read_text("utf-8") == writer["page"](), "Run docs/write_settings.py."


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)

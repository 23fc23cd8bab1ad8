"""The package works when it is installed away from the checkout."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.data_utils.documents.building import docx, paragraph, pdf
from tests.floors import CORE, EXTRAS
from tests.training import run, train_arguments

ROOT = Path(__file__).parents[1]
PACKAGES = ("data_utils", "models", "viz", "experiments")
PIP = (sys.executable, "-m", "pip", "--quiet")


def files(folder):
    paths = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {p.relative_to(folder) for p in paths if p.is_file() and p.suffix != ".pyc"}


def as_wheel(source):
    run(*PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", source / "dist", source)
    return next(source.glob("dist/sdp_gnn-*.whl"))


def as_git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    # Compressing the bundled model's weights is slow, and tests nothing.
    for command in ("init", "config core.compression 0", "add .", "commit --no-gpg-sign -m All"):
        run(*git, *command.split())
    return f"git+{source.as_uri()}"


@pytest.mark.install
@pytest.mark.parametrize("pack", [as_wheel, as_git_url])
def test_an_installed_copy_is_whole_and_trains(pack, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=lambda *_: ["__pycache__"])
    shutil.copytree(ROOT / "sdp_gnn", source / "sdp_gnn", symlinks=True)
    for file in filter(Path.is_file, ROOT.glob("[!.]*")):
        shutil.copy(file, source)
    run(*PIP, "install", "--no-deps", "--no-build-isolation", "--target", site, pack(source))
    assert files(site / "sdp_gnn") == files(ROOT)
    assert {path.name for path in site.iterdir() if not path.suffix} == {"bin", "sdp_gnn"}

    [installed] = metadata.distributions(name="sdp-gnn", path=[str(site)])
    assert installed.metadata["License-Expression"] == "MIT"
    assert "the sdp-gnn authors" in installed.read_text("licenses/LICENSE")
    notice = site / "sdp_gnn" / "models" / "english" / "licences" / "NOTICE.md"
    cited = set(re.findall(r"\]\(([^/)]+)\)", notice.read_text("utf-8")))
    assert cited == {text.name for text in notice.parent.glob("*.txt")}
    for name in cited:
        assert installed.read_text(f"licenses/models/english/licences/{name}")

    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    program = "from sdp_gnn import models; print(models.__file__)"
    assert run(sys.executable, "-c", program, **options).stdout.startswith(str(site))
    done = run(site / "bin" / "sdp", *train_arguments("run"), **options)
    assert json.loads(done.stdout)["dev"]["LF"] > 0


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_the_dependencies_are_what_the_source_imports():
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    modules = {name.partition(".")[0] for path in paths for name in imports(path)}
    modules -= {*sys.stdlib_module_names, "sdp_gnn", "supar"}  # a rival that `sdp bench` can time
    renamed = {
        "yaml": "pyyaml",
        "delphin": "pydelphin",
        "markdown_it": "markdown-it-py",
        "spellchecker": "pyspellchecker",
    }
    imported = {canonicalize_name(renamed.get(module, module)) for module in modules}
    # DGL needs pandas, and an example Ray.
    declared = {canonicalize_name(Requirement(line).name) for line in CORE + EXTRAS}
    assert imported == declared - {"pandas", "ray"}


def test_parsing_needs_only_the_packages_of_its_own_list(tmp_path):
    lines = re.findall(r"^\w.*", (ROOT / "requirements-parse.txt").read_text(), re.M)
    assert set(lines) < set(CORE)
    absent = [Requirement(line).name.replace("-", "_") for line in {*CORE, *EXTRAS} - set(lines)]
    program = f"import sys; sys.modules.update(dict.fromkeys({absent})); "
    program += "from sdp_gnn.experiments.cli import main; main()"
    sdp = (sys.executable, "-c", program)
    (tmp_path / "a.txt").write_text("Dogs bark. Hän ei tullut kotiin eilen illalla.", "utf-8")
    (tmp_path / "b.pdf").write_bytes(pdf(["Ben sold the car."]))
    (tmp_path / "c.docx").write_bytes(docx(paragraph("Ana paid the rent.")))

    rows = run(*sdp, "extract", tmp_path, "--to", "jsonl").stdout.splitlines()
    assert [json.loads(row)["lemma"] for row in rows] == ["bark", "sell", "pay"]
    assert "\tsold\tsell\t" in run(*sdp, "parse", tmp_path / "b.pdf").stdout
    assert "train" in run(*sdp, "--help").stdout
    assert "exported models onnx" in run(*sdp, "doctor").stdout
    command = [*sdp, *map(str, train_arguments(tmp_path / "run"))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "run").exists()) == (2, False)
    assert "torch" in done.stderr and "run `pip install .`" in done.stderr

"""`sdp case-study --study`"""

import shutil

import pytest

from tests.experiments.studies.small import records
from tests.viz.inspection import svg_texts

VARIANTS = ("biaffine", "hosdp-gcn", "--study", "out", "--store", "store")


@pytest.fixture
def folders(root, monkeypatch):
    """The models of the two variants' second seed."""
    monkeypatch.chdir(root)
    return [f"store/{record['run']}" for record in records(root) if record["seed"] == 2]


@pytest.mark.parametrize("gold", ["first/test.id.sdp", "hosdp-examples"])
def test_the_variants_names_stand_for_their_models(sdp, folders, gold):
    expected = sdp("case-study", gold, *folders).out
    assert sdp("case-study", gold, *VARIANTS, "--seed", 2).out == expected != ""
    assert sdp("case-study", gold, *VARIANTS).out != expected


def test_a_scored_split_needs_no_store(sdp, folders):
    listed = sdp("case-study", "first/dev.sdp.gz", *folders).out.splitlines()[1].split()
    shutil.rmtree("store")
    more = ("--seed", 2, "--id", listed[0], "-o", "a.svg")
    assert (
        sdp("case-study", "first/dev.sdp.gz", *VARIANTS, *more).out.split()[-len(listed) :]
        == listed
    )
    assert any(text.startswith("hosdp-gcn: ") for text in svg_texts("a.svg"))
    assert "no model of 'biaffine'" in sdp("case-study", "hosdp-examples", *VARIANTS).err


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("biaffine hosdp-gc --study out", "Did you mean 'hosdp-gcn'"),
        ("biaffine hosdp-gcn --study out --seed 9", "no run with seed 9"),
        ("biaffine hosdp-gcn --study first", "--retrain"),
        ("biaffine hosdp-gcn --seed 1", "Give --study too"),
    ],
)
def test_mistakes(sdp, folders, words, remedy):
    result = sdp("case-study", "first/test.id.sdp", *words.split())
    assert (result.status, remedy in result.err) == (2, True)

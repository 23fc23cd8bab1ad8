import subprocess
import sys

import pytest

from tests.data_utils.formats.samples import CONLL_2016, CONLLU, MRP, SDP, SDP_2014, save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.sdp", SDP),
        ("a.sdp", SDP_2014),
        ("a.sdp", ""),
        ("a.conllu", CONLLU),
        ("a.conll", CONLL_2016),
        ("a.mrp", MRP),
    ],
    ids=range(6),
)
def test_own_format_is_a_copy(sdp, tmp_path, name, content):
    output = tmp_path / "out" / name
    assert sdp("convert", save(tmp_path, content, name), output) == (0, "", "")
    assert output.read_text() == content


def test_standard_output_and_losses(sdp, tmp_path):
    result = sdp("convert", save(tmp_path, CONLLU), "-", "--to", "sdp")
    assert result.out.startswith("#SDP 2015\n#a-1\n1\tSue\tSue\tNNP")
    assert "multiword tokens (1 sentence)" in result.err


def test_nothing_is_overwritten_unasked(sdp, tmp_path):
    source, output = save(tmp_path, SDP, "a.sdp"), save(tmp_path, "old", "b.sdp")
    (tmp_path / "link.sdp").symlink_to(source)
    assert "is also the input" in sdp("convert", source, tmp_path / "link.sdp", "--force").err
    assert "--force" in sdp("convert", source, output).err
    assert output.read_text() == "old"
    assert sdp("convert", source, output, "--force").status == 0
    assert output.read_text() == SDP


def test_an_unknown_extension_is_refused(sdp, tmp_path):
    result = sdp("convert", save(tmp_path, SDP), tmp_path / "a.json")
    assert (result.status, ".sdp, .conllu or .mrp" in result.err) == (2, True)


def test_a_fault_leaves_no_output_unless_skipped(sdp, tmp_path):
    source, output = save(tmp_path, SDP.replace("2\tmilk", "3\tmilk")), tmp_path / "a.sdp"
    assert (sdp("convert", source, output).status, output.exists()) == (2, False)
    assert "skipped 1 invalid" in sdp("convert", source, output, "--skip-invalid").err
    assert output.read_text() == SDP[: SDP.index("#20000003")]


def test_a_pipe_in_an_ascii_locale_without_torch():
    program = (
        "import atexit, sys; from sdp_gnn.experiments.cli import main; "
        "atexit.register(lambda: print('torch' in sys.modules)); main(['convert', '-', '-'])"
    )
    result = subprocess.run(
        [sys.executable, "-c", program],
        input=SDP.encode(),
        capture_output=True,
        env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
        check=True,
    )
    assert result.stdout.decode() == SDP + "False\n"


def test_an_input_is_known_by_where_its_path_leads(sdp, tmp_path):
    source = save(tmp_path, SDP, "a.sdp")
    detour = f"{tmp_path}/absent/../a.sdp"
    assert "is also the input" in sdp("convert", source, detour, "--force").err
    assert "is part of the input" in sdp("convert", tmp_path, detour, "--force").err
    assert "exists" in sdp("convert", save(tmp_path, SDP_2014, "b.sdp"), detour).err
    assert source.read_text() == SDP


def test_records_become_sentences_with_their_fields(sdp, tmp_path):
    result = sdp("convert", save(tmp_path, "day,body\nMonday,Go.\n"), "-", "--field", "body")
    assert result.out.startswith("# sent_id = 1-1\n# text = Go.\n# meta::day = Monday\n1\tGo\t")

import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from sdp_gnn.data_utils.corpora import semeval


def corpus(*ids):
    rows = "1\tIt\tit\tPRP\t-\t-\t_\tARG1\n2\trains\train\tVBZ\t+\t+\tv:e\t_\n"
    return ("#SDP 2015\n" + "".join(f"#{id}\n{rows}\n" for id in ids)).encode()


def release(name="dm"):
    return {
        f"sdp/2015/en.{name}.sdp": corpus(20001001, 21999999, 22000001, 22100001),
        f"sdp/2015/test/en.id.{name}.sdp": corpus(22100002),
        f"sdp/2015/test/en.ood.{name}.sdp": corpus(40001001),
    }


def tar_of(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            tar.addfile(member)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def written(folder):
    return {path.stem: path.read_bytes() for path in Path(folder).glob("*.sdp")}


SPLITS = {
    "train": corpus(20001001, 21999999),
    "dev": corpus(22000001),
    "test.id": corpus(22100002),
    "test.ood": corpus(40001001),
}


@pytest.fixture
def small_counts(monkeypatch):
    counts = {"train": 2, "dev": 1, "test.id": 1, "test.ood": 1}
    monkeypatch.setattr(semeval, "PUBLISHED_COUNTS", counts)


def test_dm_is_downloaded_once_and_cut_byte_for_byte(sdp, server, small_counts):
    server.files["/content"] = tar_of(release())
    result = sdp("data", "dm")
    assert written("data/dm") == SPLITS
    assert "CC BY-NC-SA" in result.err
    assert "data/dm/train.sdp: 2 sentences" in result.out

    Path("data/dm/dev.sdp").write_text("mine")
    assert "--force" in sdp("data", "dm").err
    assert Path("data/dm/dev.sdp").read_text() == "mine"
    assert sdp("data", "dm", "--force").status == 0
    assert written("data/dm") == SPLITS
    assert server.requests == ["/content"]


def test_counts_other_than_the_published_ones_are_refused_unless_asked_for(sdp, server):
    server.files["/mirror"] = tar_of(release())
    result = sdp("data", "dm", "--url", f"{server.url}/mirror")
    assert (result.status, written("data/dm")) == (2, {})
    assert all(f"not {count}" in result.err for count in ("33,964", "1,692", "1,410", "1,849"))
    assert sdp("data", "dm", "--url", f"{server.url}/mirror", "--any-counts").status == 0
    assert (written("data/dm"), server.requests) == (SPLITS, ["/mirror"])


@pytest.mark.parametrize("fault", ["absent", "error page", "short archive", "broken connection"])
def test_a_failed_download_is_explained_and_not_cached(sdp, server, small_counts, fault):
    archive = tar_of(release())
    contents = {"absent": None, "error page": b"<html>", "short archive": archive[:150]}
    server.files["/content"] = contents.get(fault, archive)
    server.n_missing_bytes = 9 * (fault == "broken connection")
    result = sdp("data", "dm")
    assert result.status == 2
    assert f"{server.url}/content" in result.err.splitlines()[-1]
    assert list(Path("cache").iterdir()) == []


def test_an_archive_cannot_write_or_read_outside_itself(sdp, tmp_path, small_counts):
    (tmp_path / "private.sdp").write_bytes(corpus(40009009))
    files = {f"{tmp_path}/escaped/en.dm.sdp": release()["sdp/2015/en.dm.sdp"]}
    links = [("en.ood.dm.sdp", str(tmp_path / "private.sdp"))]
    Path("odd.tgz").write_bytes(tar_of(files, links))
    result = sdp("data", "dm", "--archive", "odd.tgz", "-o", "out")
    assert not (tmp_path / "escaped").exists()
    assert set(written("out")) == {"train", "dev"}
    assert "no test.ood split" in result.err


@pytest.mark.parametrize("kind", ["folder", "gzipped", "tar", "zip"])
def test_an_ldc_copy_is_cut_however_it_is_kept(sdp, server, small_counts, kind):
    files = {"sdp/2015/a/deeper/en.psd.sdp": corpus(1), **release("psd"), **release("pas")}
    if kind == "tar":
        Path("copy").write_bytes(tar_of(files))
    elif kind == "zip":
        with zipfile.ZipFile("copy", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    else:
        for name, content in files.items():
            path = Path("copy", name + ".gz" * (kind == "gzipped"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(content) if kind == "gzipped" else content)
    assert sdp("data", "ldc", "copy", "--representation", "psd").status == 0
    assert (written("data/psd"), server.requests) == (SPLITS, [])


def test_a_fault_in_an_archive_names_the_file_inside_it(sdp):
    files = release() | {"sdp/2015/test/en.id.dm.sdp": corpus(22100002).replace(b"\tPRP", b"")}
    Path("copy.tgz").write_bytes(tar_of(files))
    result = sdp("data", "ldc", "copy.tgz", "--representation", "dm")
    assert result.status == 2
    assert "copy.tgz/sdp/2015/test/en.id.dm.sdp:3: " in result.err


@pytest.mark.parametrize(
    ("copy", "representation", "message"),
    [("absent", "dm", "no such file"), (".", "pas", "en.pas.sdp"), (".", "eds", "dm, pas, psd")],
)
def test_a_wrong_copy_or_name_is_explained(sdp, copy, representation, message):
    result = sdp("data", "ldc", copy, "--representation", representation)
    assert result.status == 2
    assert message in result.err

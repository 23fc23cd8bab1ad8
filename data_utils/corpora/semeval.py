"""The standard splits of SemEval 2015 Task 18, from Open SDP or from a copy of LDC2016T10."""

import logging
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from sdp_gnn.data_utils.corpora.download import downloaded
from sdp_gnn.data_utils.corpora.files import Splits, Written, refuse_to_overwrite, write_corpus
from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.data_utils.files.archives import find_files
from sdp_gnn.data_utils.formats import read

logger = logging.getLogger(__name__)

OPEN_SDP_URL = (
    "https://lindat.mff.cuni.cz/repository/server/api/core/bitstreams/"
    "4cc9fc88-da2a-47ee-95a8-d7a1c4c20fa8/content"
)
OPEN_SDP_LICENCE = (
    "Open SDP 1.2 (Oepen et al., hdl.handle.net/11234/1-1956) is licensed CC BY-NC-SA: "
    "credit its authors, share alike, and make no commercial use of it."
)
LDC_LICENCE = "LDC2016T10 is licensed by the Linguistic Data Consortium: do not pass the splits on."

REPRESENTATIONS = ("dm", "pas", "psd")
PUBLISHED_COUNTS = {"train": 33_964, "dev": 1_692, "test.id": 1_410, "test.ood": 1_849}
_OUTPUTS = ("SOURCE.txt", *(f"{split}.sdp" for split in PUBLISHED_COUNTS))

# An id is 2SSDDNNN: the section of the Wall Street Journal, the document and the sentence.
_IDS = {"train": range(20_000_000, 22_000_000), "dev": range(22_000_000, 22_100_000)}


def fetch_open_dm(
    folder: Path,
    *,
    url: str | None = None,
    archive: Path | None = None,
    check_counts: bool = True,
    force: bool = False,
) -> Written:
    """Write the splits of English DM from Open SDP, which is downloaded unless `archive` has it."""
    refuse_to_overwrite(folder, _OUTPUTS, force=force)
    logger.info(OPEN_SDP_LICENCE)
    with nullcontext(archive) if archive else downloaded(url or OPEN_SDP_URL) as source:
        splits = _cut(source, "dm", check_counts)
    return write_corpus(folder, splits, {"SOURCE.txt": f"{OPEN_SDP_LICENCE}\n"})


def cut_ldc_copy(
    copy: Path, representation: str, folder: Path, *, check_counts: bool = True, force: bool = False
) -> Written:
    """Write the splits of one representation from LDC2016T10, unpacked or not."""
    if representation not in REPRESENTATIONS:
        raise unknown_name("representation", representation, REPRESENTATIONS)
    refuse_to_overwrite(folder, _OUTPUTS, force=force)
    logger.info(LDC_LICENCE)
    splits = _cut(copy, representation, check_counts)
    return write_corpus(folder, splits, {"SOURCE.txt": f"{LDC_LICENCE}\n"})


def _cut(source: Path, representation: str, check_counts: bool) -> Splits:
    training = f"en.{representation}.sdp"
    tests = {f"test.{domain}": f"en.{domain}.{representation}.sdp" for domain in ("id", "ood")}
    with TemporaryDirectory() as scratch:
        found = find_files(source, [training, *tests.values()], Path(scratch))
        if training not in found:
            raise SdpError(
                f"{source} holds no file named {training}. Give the folder or archive that has the "
                "2015 data. English PAS and PSD are only in LDC2016T10."
            )
        sentences = list(read(found[training]))
        splits = {
            split: [s for s in sentences if s.id and s.id.isdecimal() and int(s.id) in ids]
            for split, ids in _IDS.items()
        }
        if n_left := len(sentences) - sum(map(len, splits.values())):
            logger.info("%s: left out %d sentences outside sections 00 to 20.", training, n_left)
        for split, name in tests.items():
            if name in found:
                splits[split] = list(read(found[name]))
            else:
                logger.warning("%s holds no %s, so there is no %s split.", source, name, split)
    differences = "; ".join(
        f"{split} has {len(own):,} sentences, not {PUBLISHED_COUNTS[split]:,}"
        for split, own in splits.items()
        if len(own) != PUBLISHED_COUNTS[split]
    )
    if differences:
        message = f"{source}: these are not the standard splits: {differences}."
        if check_counts:
            raise SdpError(f"{message} Check your copy, or add --any-counts to write them anyway.")
        logger.warning("%s Scores on them do not compare with published ones.", message)
    return {f"{split}.sdp": own for split, own in splits.items()}

"""The standard splits of SemEval 2015 Task 18, from Open SDP or from a copy of LDC2016T10."""

import logging
from contextlib import nullcontext
from pathlib import Path

from sdp_gnn.data_utils.corpora.download import downloaded
from sdp_gnn.data_utils.corpora.files import Output, Splits, Written, read_copy
from sdp_gnn.data_utils.errors import SdpError, check_name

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


def fetch_open_dm(copy: Path | None, url: str | None, output: Output, any_counts: bool) -> Written:
    """Write the splits of English DM from Open SDP, which is downloaded unless `copy` has it."""
    output.check(*_OUTPUTS)
    logger.info(OPEN_SDP_LICENCE)
    with nullcontext(copy) if copy else downloaded(url or OPEN_SDP_URL) as source:
        splits = _cut(source, "dm", any_counts)
    return output.write(splits, {"SOURCE.txt": f"{OPEN_SDP_LICENCE}\n"})


def cut_ldc_copy(copy: Path, representation: str, output: Output, any_counts: bool) -> Written:
    """Write the splits of one representation from LDC2016T10, unpacked or not."""
    check_name("representation", representation, REPRESENTATIONS)
    output.check(*_OUTPUTS)
    logger.info(LDC_LICENCE)
    return output.write(_cut(copy, representation, any_counts), {"SOURCE.txt": f"{LDC_LICENCE}\n"})


def _cut(source: Path, representation: str, any_counts: bool) -> Splits:
    training = f"en.{representation}.sdp"
    tests = {f"test.{domain}": f"en.{domain}.{representation}.sdp" for domain in ("id", "ood")}
    found = read_copy(source, {"training": training} | tests, "sdp")
    if (sentences := found.pop("training", None)) is None:
        raise SdpError(
            f"{source} holds no file named {training}. Give the folder or archive that has the "
            "2015 data. English PAS and PSD are only in LDC2016T10."
        )
    splits = {
        split: [s for s in sentences if s.id and s.id.isdecimal() and int(s.id) in ids]
        for split, ids in _IDS.items()
    }
    if n_left := len(sentences) - sum(map(len, splits.values())):
        logger.info("%s: left out %d sentences outside sections 00 to 20.", training, n_left)
    for split in sorted(tests.keys() - found.keys()):
        logger.warning("%s holds no %s, so there is no %s split.", source, tests[split], split)
    splits |= found
    differences = "; ".join(
        f"{split} has {len(own):,} sentences, not {PUBLISHED_COUNTS[split]:,}"
        for split, own in splits.items()
        if len(own) != PUBLISHED_COUNTS[split]
    )
    if differences:
        message = f"{source}: these are not the standard splits: {differences}."
        if not any_counts:
            raise SdpError(f"{message} Check your copy, or add --any-counts to write them anyway.")
        logger.warning("%s Scores on them do not compare with published ones.", message)
    return {f"{split}.sdp": own for split, own in splits.items()}

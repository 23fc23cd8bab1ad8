"""The three corpora in the treebank: which profiles make each split, and writing those splits."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from sdp_gnn.data_utils.corpora.files import Output, Written, bare_text
from sdp_gnn.data_utils.corpora.redwoods.converter import convert
from sdp_gnn.data_utils.corpora.redwoods.predicates import Semi, read_semi
from sdp_gnn.data_utils.corpora.redwoods.repository import ConversionError, Item, Repository
from sdp_gnn.data_utils.errors import SdpError, check_name
from sdp_gnn.data_utils.sentence import Sentence

logger = logging.getLogger(__name__)

_IDS_PER_SPLIT = 1_000_000
_SEMI_TAG = "1214"  # the generation of the grammar that DM was made with
_TERMS = (
    "DeepBank (Flickinger, Kordoni, Zhang) and LinGO Redwoods (Flickinger, Oepen), made with "
    "DELPH-IN colleagues, have the MIT licence of their repository. Their sentences come from the "
    "Wall Street Journal, the Brown Corpus and other third parties, whose own terms may also apply."
)

# The profiles of each split. A sentence that occurs in one split is left out of the later ones.
CORPORA = {
    # Dev and test follow the row colours of etc/redwoods.xls (orange and yellow), plus sh-spec.
    "redwoods": {
        "train": [
            *("ecoc", "ecos", "hike", "jh", "tg", "ps", "rtc000", "rtc001"),
            *("vm6", "vm13", "vm31", *(f"ws{number}" for number in range(201, 212))),
        ],
        "dev": ["ecpa", "ws212"],
        "test.id": ["jhk", "jhu", "tgk", "tgu", "psk", "psu", "vm32", "ws213"],
        "test.ood": ["cb", "sh-spec"],
        "heldout": ["rondane"],
    },
    "redwoods-extra": {
        "train": [
            *("wlb03", "wnb03", "ws214", "ecpr", "trec", "omw"),
            *("fracas", "csli", "control", "handp12", "mrs", "esd"),
        ]
    },
    # SemEval 2015's splits, without section 00, because the public samples of real DM come from it.
    "deepbank": {
        "train": [f"wsj{section:02}" for section in range(1, 20)],
        "dev": ["wsj20"],
        "test.id": ["wsj21"],
        "test.ood": ["bcs"],
    },
}
# These corpora get new ids, above all those of the Wall Street Journal, which DeepBank keeps.
_FIRST_IDS = {"redwoods": 23_000_001, "redwoods-extra": 29_000_001}


def build_redwoods(
    name: str, clone: Path, revision: str, skip: Collection[str], output: Output
) -> Written:
    """Convert every profile but those in `skip`, and write the splits and the licence."""
    corpus = CORPORA[name]
    known = [profile for names in corpus.values() for profile in names]
    for profile in skip:
        check_name("profile", profile, known)
    output.check("LICENSE", *(f"{split}.sdp" for split in corpus))
    repository = Repository(clone, revision)
    licence = repository.text("LICENSE", revision)
    semi = read_semi(repository.text("etc/surface.smi", _SEMI_TAG))
    logger.info(_TERMS)

    splits, missing = {}, []
    earlier: set[str] = set()
    for number, (split, profiles) in enumerate(corpus.items()):
        sentences = []
        for profile in (each for each in profiles if each not in skip):
            if (items := repository.profile(profile)) is None:
                missing.append(profile)
            else:
                sentences += _graphs(items, semi, earlier, f"{split}, {profile}")
        if name in _FIRST_IDS:
            numbered = enumerate(sentences, start=_FIRST_IDS[name] + _IDS_PER_SPLIT * number)
            sentences = [replace(sentence, id=str(n)) for n, sentence in numbered]
        splits[f"{split}.sdp"] = sentences
        earlier.update(map(bare_text, sentences))
    if missing:
        logger.warning("%s lacks these profiles: %s.", clone, ", ".join(missing))
    if not any(splits.values()):
        raise SdpError(
            f"{clone} has no Redwoods profile of the corpus {name} under tsdb/gold. "
            "Give a complete clone."
        )
    return output.write(splits, {"LICENSE": licence})


def _graphs(items: Iterable[Item], semi: Semi, earlier: set[str], name: str) -> list[Sentence]:
    """A profile's graphs. It logs how many items were dropped for each reason."""
    sentences = []
    dropped: Counter[str] = Counter()
    for item in items:
        try:
            sentence = convert(item, semi)
        except ConversionError as error:
            dropped[str(error)] += 1
            continue
        if bare_text(sentence) in earlier:
            dropped["in an earlier split"] += 1
        else:
            sentences.append(replace(sentence, id=item.id))
    reasons = "".join(f", {n} dropped ({reason})" for reason, n in dropped.items())
    logger.info("%s: %d graphs%s", name, len(sentences), reasons)
    return sentences

"""Writing the corpus of statuses, with as many of its sentences as the user's text has."""

import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from sdp_gnn.data_utils.corpora.files import SPLITS, Output, Written
from sdp_gnn.data_utils.corpora.status.labels import WRITTEN, labelled_sentence, read_labels
from sdp_gnn.data_utils.corpora.status.texts import find_texts

logger = logging.getLogger(__name__)

_TERMS = Path(__file__).with_name("SOURCE.txt")


def build_status(sources: Iterable[Path], output: Output) -> Written:
    """Nothing is written until all the text has been read."""
    labels = {f"{split}.jsonl": list(read_labels(split)) for split in SPLITS}
    output.check("SOURCE.txt", *labels)
    everything = [each for own in labels.values() for each in own]
    texts = find_texts(sources, {each.key for each in everything})
    texts |= {each.key: each.key for each in everything if each.genre == WRITTEN}
    splits = {
        name: [labelled_sentence(texts[each.key], each) for each in own if each.key in texts]
        for name, own in labels.items()
    }
    totals = Counter(each.genre for each in everything)
    missing = Counter(each.genre for each in everything if each.key not in texts)
    counts = ", ".join(f"{genre} {n:,} of {totals[genre]:,}" for genre, n in missing.items())
    summary = "Every labelled sentence was found."
    if missing:
        summary = f"These sentences were not found, and are left out: {counts}."
        logger.warning("%s To have them, give their sources too, which SOURCE.txt lists.", summary)
    return output.write(splits, {"SOURCE.txt": f"{_TERMS.read_text('utf-8')}\n{summary}\n"})

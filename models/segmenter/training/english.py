"""Builds the packaged English segmenter: `python -m ...segmenter.training.english OUT TRAIN...`"""

import re
import sys
from collections import Counter
from pathlib import Path
from random import Random

from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.segmenter.learned import LearnedSegmenter
from sdp_gnn.models.segmenter.training import gold
from sdp_gnn.models.segmenter.training.english_edits import edit
from sdp_gnn.models.segmenter.training.english_pages import typeset
from sdp_gnn.models.segmenter.training.gold import Line, Paragraph, Written
from sdp_gnn.models.segmenter.training.loop import fit

_SEED, _EPOCHS, _PARAGRAPHS_PER_FILE, _EDITED_SHARE = 1, 20, 2_500, 0.4
_WIDTH = 64  # narrower than the default, so that splitting stays much faster than parsing
_STOP_INSIDE = re.compile(r"(?<![”’)]) [.?!] [A-Za-z]|\b(?!approx)[a-z]{4,}\. |<\w+/?>")


def build(paths: list[str]) -> LearnedSegmenter:
    """Train on files of DM graphs and UD treebanks. Each epoch samples at most
    `_PARAGRAPHS_PER_FILE` paragraphs from each file, so that a large one does not dominate."""
    corpora = [_paragraphs(list(read(path)), Random(_SEED)) for path in paths]
    tokens = (token for corpus in corpora for lines in corpus for line in lines for token in line)
    names = list(Counter(t.text for t in tokens if t.tag == "NNP" and t.text.isalpha()))

    def draw(random: Random) -> list[tuple[Paragraph, str]]:
        def edited(line: Line) -> Line:
            return edit(line, names, random) if random.random() < _EDITED_SHARE else line

        samples = (random.sample(x, min(len(x), _PARAGRAPHS_PER_FILE)) for x in corpora)
        return typeset([list(map(edited, part)) for sample in samples for part in sample], random)

    return fit(draw, seed=_SEED, epochs=_EPOCHS, is_english=True, width=_WIDTH)


def _paragraphs(sentences: list[Sentence], random: Random) -> list[Paragraph]:
    if gold.can_train(sentences):
        return [list(map(as_dm, paragraph)) for paragraph in gold.paragraphs_of(sentences, random)]
    # Redwoods has items that hold several sentences, and placeholders for markup.
    clean = [item for item in sentences if not _STOP_INSIDE.search(" ".join(item.forms))]
    return gold.paragraphs_of(clean, random)


def as_dm(line: Line) -> Line:
    """Retokenise a sentence of English UD as DM would: hyphenated compounds stay whole, and there
    are no multiword tokens."""
    words: Line = []
    for token in line:
        parts = [token.text]
        if "".join(token.words) == token.text and re.search("['’]|annot", token.text):
            parts = list(token.words)
        elif re.fullmatch("[!?]+", token.text):
            parts = list(token.text)
        elif token is line[-1] and re.fullmatch(r"[A-Za-z.]*[A-Za-z]\.", token.text):
            parts = [token.text[:-1], "."]
        for number, part in enumerate(parts, start=1):
            words.append(Written(part, token.space * (number == len(parts)), tag=token.tag))
            run = words[-3:]
            if len(run) == 3 and run[1].text in ("-", "/") and not run[0].space + run[1].space:
                edges = run[0].text[-1] + part[0]
                if edges.isalnum() and not (edges.isdigit() and run[1].text == "-"):
                    words[-3:] = [run[2]._replace(text="".join(word.text for word in run))]
    return words


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(build(sys.argv[2:]).to_bytes())

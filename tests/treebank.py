"""A small treebank of enhanced UD, with multiword tokens and empty nodes."""

from random import Random

from sdp_gnn.data_utils.codecs.registry import READERS
from tests.data_utils.formats.samples import numbered

NOUNS = ("cat", "dog", "hen", "goat", "pig", "owl")
VERBS = ("like", "chase", "want", "help")
# ID, FORM, LEMMA, UPOS, HEAD, DEPREL, and DEPS where it differs. ^ means no space after.
PATTERNS = (
    """1 The the DET 2 det; 2 {a}s {a} NOUN 3 nsubj; 3 {v} {v} VERB 0 root
    4 {b}s {b} NOUN 3 obj; 5 {p} {p} ADP 6 case; 6 {c}s^ {c} NOUN 3 obl 3:obl:{p}
    7 . . PUNCT 3 punct""",
    """1 We we PRON 4 nsubj; 2-3 won't _ _ _ _ _; 2 will will AUX 4 aux; 3 not not PART 4 advmod
    4 {v} {v} VERB 0 root; 5 {a}s {a} NOUN 4 obj; 6 or or CCONJ 7 cc
    7 {b}s^ {b} NOUN 5 conj 4:obj|5:conj:or; 8 ! ! PUNCT 4 punct""",
    """1 We we PRON 2 nsubj; 2 {v} {v} VERB 0 root; 3 {a}s {a} NOUN 2 obj
    4 and and CCONJ 5 cc 5.1:cc; 5 they they PRON 2 conj 5.1:nsubj; 5.1 _ {v} VERB _ _ 2:conj:and
    6 {b}s^ {b} NOUN 5 orphan 5.1:obj; 7 . . PUNCT 2 punct""",
)


def treebank(n_sentences, seed=0):
    random, rows = Random(seed), []
    for number in range(n_sentences):
        words = dict(zip("abc", random.sample(NOUNS, 3), strict=True))
        words |= {"v": random.choice(VERBS), "p": random.choice(("near", "with"))}
        lines = random.choice(PATTERNS).format(**words).replace(";", "\n").splitlines()
        table = [line.split() for line in lines]
        hidden = {"2", "3"} if table[1][0] == "2-3" else {"5.1"}
        text = " ".join(cells[1] for cells in table if cells[0] not in hidden).replace("^ ", "")
        rows += [f"# sent_id = {number}", f"# text = {text}"]
        for id, form, lemma, upos, head, label, *deps in table:
            cells = [id, form.removesuffix("^"), lemma, upos, "_", "_", head, label]
            cells += [*(deps or [f"{head}:{label}"]), "SpaceAfter=No" if "^" in form else "_"]
            rows.append("\t".join(cells))
        rows.append("")
    return [sentence for sentence, _ in READERS["conllu"](numbered("\n".join(rows)), "treebank")]

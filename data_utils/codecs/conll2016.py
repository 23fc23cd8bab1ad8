"""SemEval-2016 Task 9's CoNLL: HEAD and DEPREL hold the graph, and a row repeats for each head."""

from sdp_gnn.data_utils.codecs.blocks import EMPTY, Block, Parsed, join_rows, probability, value
from sdp_gnn.data_utils.codecs.conllu import WIDTH, named_comments
from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Edge, Extras, Sentence, Token

ROOT_LABEL = "Root"
SHORT_WIDTH = 8  # some releases leave out the two empty columns
HEAD, LABEL = 6, 7
_PROBABILITY = "EdgeProb="


def parse_block(block: Block) -> Parsed:
    table = block.table
    identifier = named_comments(block.comments).get("sent_id") or None
    width = SHORT_WIDTH if all(len(cells) == SHORT_WIDTH for cells in table) else WIDTH
    block.check_width(width, f"SemEval-2016 CoNLL has {WIDTH}")
    heads = {"0", *(cells[0] for cells in table if cells[0].isdecimal() and len(cells[0]) < 9)}
    tokens: dict[str, Token] = {}
    edges, word = [], 0
    for row, cells in enumerate(table):
        if cells[0] != str(word) or not word:
            word += 1
            if cells[0] != str(word) and len(cells) == width:
                word = block.misnumbered(row, cells[0], word)
        if len(cells) != width:
            continue
        head, label = cells[HEAD], cells[LABEL]
        if tokens.setdefault(cells[0], _token(cells)).form != cells[1]:
            block.fault(row, f"word {word} is repeated with another form. Correct the form or id.")
        if head in heads and label != EMPTY:
            label = TOP_LABEL if head == "0" and label == ROOT_LABEL else label
            is_scored = cells[-1].startswith(_PROBABILITY)
            chance = probability(cells[-1].removeprefix(_PROBABILITY)) if is_scored else None
            edges.append(Edge(int(head), word, label, chance))
        elif label != EMPTY or head not in (EMPTY, "0"):
            found = f"HEAD and DEPREL are {head[:20]!r} and {label[:20]!r}"
            block.fault(row, f"{found}. Give a word's id or 0 and a label, or _ in both.")
    if block.faults:
        return block.salvage((4, 3), identifier)
    return block.finish(tokens.values(), edges, id=identifier, extras=Extras(tuple(block.comments)))


def _token(cells: list[str]) -> Token:
    lemma, coarse, fine, features = map(value, cells[2:HEAD])
    has_misc = len(cells) == WIDTH and not cells[-1].startswith(_PROBABILITY)
    misc = value(cells[-1]) if has_misc else None
    return Token(
        cells[1], lemma, fine or coarse, upos=coarse, xpos=fine, features=features, misc=misc
    )


def render(sentence: Sentence, number: int, probabilities: bool) -> str:
    incoming: dict[int, list[Edge]] = {}
    for edge in sentence.edges:
        incoming.setdefault(edge.dependent, []).append(edge)
    rows = []
    for word, token in enumerate(sentence.tokens, start=1):
        fine = None if token.xpos is None and token.tag == token.upos else token.tag
        columns = (cell or EMPTY for cell in (token.lemma, token.upos, fine, token.features))
        start = "\t".join([str(word), token.form, *columns])
        misc = token.misc or EMPTY
        if word not in incoming:
            rows.append(f"{start}\t{EMPTY}\t{EMPTY}\t{EMPTY}\t{misc}")
        for head, _, label, chance in incoming.get(word, ()):
            label = ROOT_LABEL if head == ROOT and label == TOP_LABEL else label
            last = f"{_PROBABILITY}{chance:.4f}" if probabilities and chance is not None else misc
            rows.append(f"{start}\t{head}\t{label}\t{EMPTY}\t{last}")
    return join_rows(sentence, list(sentence.extras.comments), rows, WIDTH)

"""SemEval's SDP: id, form, lemma, POS, top, pred, frame (not in 2014), a column per predicate."""

from sdp_gnn.data_utils.codecs.blocks import EMPTY, Block, Parsed, join_rows, probability, value
from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Edge, Extras, Sentence, Token

HEADER = "#SDP 2015\n"
FIXED_WIDTH = {"sdp": 7, "sdp2014": 6}
UNANNOTATED_WIDTH = 4  # the shared task's test input stops after POS
FLAGS = ("+", "-")
_TAG, _TOP, _PRED, _FRAME = 3, 4, 5, 6
# Probabilities go at the end of the id's line, because other programs that read SDP accept neither
# a second comment nor another column.
_PROBABILITIES = "\tprobabilities="


def count_predicates(table: list[list[str]]) -> int:
    return [cells[_PRED] for cells in table if len(cells) > _PRED].count("+")


def parse_block(block: Block) -> Parsed:
    table, n_fixed = block.table, FIXED_WIDTH[block.format]
    identifier, comments, scores = _split_comments(block.comments)
    if set(map(len, table)) == {UNANNOTATED_WIDTH}:
        block.check_width(UNANNOTATED_WIDTH, "")
        table = [[*cells, "-", "-", EMPTY][:n_fixed] for cells in table]
    else:
        _check_columns(block, n_fixed)
    word = 0
    for row, cells in enumerate(table):
        word += 1
        if cells[0] != str(word) and len(cells) >= UNANNOTATED_WIDTH:
            word = block.misnumbered(row, cells[0], word)
    chances = {pair: probability(text) for pair, _, text in (x.partition(":") for x in scores)}
    if None in chances.values():
        remedy = "Write it like 2>1:0.98 (head>dependent:0 to 1)"
        block.fault(block.line - block.first_row_line, f"a probability is malformed. {remedy}.")
    if block.faults:
        return block.salvage((_TAG,), identifier)
    has_frames = n_fixed > _FRAME
    tokens = [
        Token(row[1], value(row[2]), value(row[_TAG]), value(row[_FRAME]) if has_frames else None)
        for row in table
    ]
    predicates = _marked(table, _PRED)
    edges = [Edge(ROOT, top, TOP_LABEL) for top in _marked(table, _TOP)]
    edges += [
        Edge(predicates[column], dependent, label)
        for dependent, cells in enumerate(table, start=1)
        for column, label in enumerate(cells[n_fixed:])
        if label != EMPTY
    ]
    if chances:
        edges = [e._replace(probability=chances.get(f"{e.head}>{e.dependent}")) for e in edges]
    bare = tuple(sorted(set(predicates) - {edge.head for edge in edges}))
    return block.finish(tokens, edges, id=identifier, extras=Extras(comments, bare_predicates=bare))


def _split_comments(comments: list[str]) -> tuple[str | None, tuple[str, ...], list[str]]:
    """The sentence's id, its other comments, and its probabilities, such as 2>1:0.98.

    The id is the last comment with no space after its #, or else the last comment.
    """
    if not comments:
        return None, (), []
    index = max(range(len(comments)), key=lambda i: (comments[i][1:2] != " ", i))
    identifier, _, scores = comments[index][1:].partition(_PROBABILITIES)
    return identifier.strip() or None, (*comments[:index], *comments[index + 1 :]), scores.split()


def _check_columns(block: Block, n_fixed: int) -> None:
    table = block.table
    width = n_fixed + count_predicates(table)
    reason = f"{n_fixed} fixed ones and one for each + under PRED make {width}"
    widths = list(map(len, table))
    usual = max(set(widths), key=widths.count, default=width)
    unflagged = [
        row
        for row, cells in enumerate(table)
        if len(cells) <= _PRED or cells[_TOP] not in FLAGS or cells[_PRED] not in FLAGS
    ]
    if usual == width or usual < n_fixed:
        block.check_width(width, reason)
    else:  # most rows have the same wrong width, so report that once and not for each row
        block.check_width(usual, f"the sentence's other rows have {usual}")
        if not unflagged and not block.faults:
            block.fault(
                0,
                f"this sentence has {usual} columns, but {reason}. Restore the missing column or "
                "row, correct PRED, or remove a blank line that cuts the sentence. A file cannot "
                "mix SDP 2015 with 2014, which has no frames.",
            )
    reported = {fault.line - block.first_row_line for fault in block.faults}
    for row in set(unflagged) - reported:
        found = " and ".join(repr(cell[:20]) for cell in table[row][_TOP : _PRED + 1])
        block.fault(row, f"TOP and PRED (columns 5 and 6) are {found}. Write + or - in each.")


def _marked(table: list[list[str]], column: int) -> list[int]:
    return [word for word, cells in enumerate(table, start=1) if cells[column] == "+"]


def render(sentence: Sentence, number: int, probabilities: bool, *, format: str) -> str:
    column = {head: index for index, head in enumerate(sorted(sentence.predicate_positions))}
    arguments = [[EMPTY] * len(column) for _ in sentence.tokens]
    for head, dependent, label, _ in reversed(sentence.edges):  # the first parallel edge stays
        if head != ROOT:
            arguments[dependent - 1][column[head]] = label
    tops = sentence.tops
    rows = []
    for word, token in enumerate(sentence.tokens, start=1):
        fixed = (
            f"{word}\t{token.form}\t{token.lemma or EMPTY}\t{token.tag or EMPTY}"
            f"\t{'+' if word in tops else '-'}\t{'+' if word in column else '-'}"
        )
        if format == "sdp":
            fixed = f"{fixed}\t{token.frame or EMPTY}"
        rows.append("\t".join([fixed, *arguments[word - 1]]))
    id_line = f"#{sentence.id or number}"
    if probabilities and (scored := [e for e in sentence.edges if e.probability is not None]):
        items = (f"{edge.head}>{edge.dependent}:{edge.probability:.4f}" for edge in scored)
        id_line += _PROBABILITIES + " ".join(items)
    comments = sentence.extras.comments if sentence.format in FIXED_WIDTH else ()
    return join_rows(sentence, [*comments, id_line], rows, FIXED_WIDTH[format] + len(column))

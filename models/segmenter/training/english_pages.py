"""Typesetting English training text as documents: with blank lines, narrow or double-spaced lines,
lists of clauses, and page breaks with their furniture. Words are chosen by their Penn tags."""

from random import Random

from sdp_gnn.models.segmenter.training import layout
from sdp_gnn.models.segmenter.training.gold import Line, Paragraph, Written, is_finished
from sdp_gnn.models.segmenter.training.layout import headline, marks, recase, text_of

_CLAUSE_MARKS = (*[""] * 5, "( {a} )", "( {a} )", "{a} )", "{n}.", "{n}.{n}", "-", "•")
_HEAD_MARKS = ("|", "-", "–", ",", ":", "·", "/")


def typeset(paragraphs: list[Paragraph], random: Random) -> list[tuple[Paragraph, str]]:
    """Join the paragraphs into documents, each in one random layout. Returns each with its text."""
    documents, queue = [], paragraphs[::-1]
    while queue:
        widths = (0, 0, 0, 80, random.randint(60, 80), random.randint(40, 120))
        width = random.choice((*widths, random.randint(14, 40), random.randint(14, 50)))
        newline = random.choice(("\n",) * 9 + ("\n\n", "\n\n", "\n\n\n")) if width else "\n"
        blank = newline + "\n" * random.choice((0, 1, 2) if len(newline) > 1 else (1, 1, 1, 2))
        slack = random.choice((0, 0, 0, width // 8, width // 5))  # letters differ in width
        is_chat = random.random() < (0.04 if width else 0.15)
        lines: Paragraph = []
        while queue and (not lines or random.random() < 0.7):
            between = blank if random.random() < 0.4 else newline
            for block in _blocks(queue, is_chat, random):
                lines += _wrapped(block, width, slack, newline, random)
                _set_space(lines[-1], -1, between)
            _set_space(lines[-1], -1, "\v" if random.random() < 0.05 else blank)
        _set_space(lines[-1], -1, "")
        for _ in range(random.choice((0, 0, 1, len(lines) // 4, len(lines) // 3 + 1))):
            _interrupt(lines, random.choice(paragraphs)[0], newline, bool(width), random)
        documents.append((lines, text_of(lines)))
    return documents


def _blocks(queue: list[Paragraph], is_chat: bool, random: Random) -> list[Paragraph]:
    """Take a paragraph or a few from the queue, and arrange them as blocks."""
    blocks = layout.take_blocks(queue, random)
    lines = [line for block in blocks for line in block]
    if is_chat:
        return [[_as_chat(line, random)] for line in lines]
    if len(lines) > 2 and random.random() < 0.12:
        return _clauses(lines, random)
    if random.random() < 0.06:
        blocks[-1][-1] = _ended(blocks[-1][-1], "")

    def ends_heading(token: Written) -> bool:
        chance = {"NN": 1, "VB": 0.12, "JJ": 0.1, "RB": 0.1, "CD": 0.5, "RP": 0.5}
        return token.text.isalnum() and random.random() < chance.get((token.tag or "")[:2], 0)

    titles = [[_title(lines[0], random)] for _ in range(random.choice((0,) * 25 + (1, 1, 2, 3)))]
    if random.random() < 0.03:
        return titles + [[headline(x, random, random.randint(3, 8), ends_heading)] for x in lines]
    return titles + layout.arrange(blocks, random, ends_heading)


def _as_chat(line: Line, random: Random) -> Line:
    line = _ended(line, "") if random.random() < 0.75 else line
    return recase(line, str.lower) if random.random() < 0.75 else line


def _clauses(lines: Paragraph, random: Random) -> list[Paragraph]:
    """A lead-in with a colon, and items that start in the middle of a sentence."""
    mark, stop = random.choice(_CLAUSE_MARKS), random.choice((";", ";", ".", ""))
    items = [_ended(lines[0][: random.randint(2, 14)], ":")]
    is_capitalised = random.random() < 0.3
    for number, line in enumerate(lines[1:], start=1):
        verbs = [n for n, token in enumerate(line) if token.tag in ("VB", "VBG")]
        line = line[random.choice(verbs or [0]) :]
        nouns = [n for n, token in enumerate(line, start=1) if (token.tag or "").startswith("NN")]
        line = line[: random.choice([*nouns[:1], *nouns] or [None])]
        line[:1] = recase(line[:1], str.capitalize if is_capitalised else str.lower)
        is_last = number == len(lines) - 1
        line = _ended(line, "." if is_last and stop else stop)
        if stop == ";" and not is_last and random.random() < 0.4:
            line.append(Written(random.choice(("and", "or"))))
        items.append(marks(mark, number, line, random) + line if mark else line)
    return [[item] for item in items]


def _ended(line: Line, stop: str) -> Line:
    while len(line) > 1 and is_finished(line):
        line = line[:-1]
    return [*line[:-1], line[-1]._replace(space=""), Written(stop)] if stop else line


def _wrapped(block: Paragraph, width: int, slack: int, newline: str, random: Random) -> Paragraph:
    text, end = layout.wrap(text_of(block), width, slack, random), 0
    for line in block:
        for index, token in enumerate(line):
            end += len(token.text) + len(token.space)
            if token.space and text[end - 1 : end] == "\n":
                _set_space(line, index, newline)
    return block


def _interrupt(
    lines: Paragraph, source: Line, newline: str, is_wrapped: bool, random: Random
) -> None:
    """Break the text at one place: by a stray line end, a number of its own that stands alone, a
    page number, or a page break whose running heads are made from the words of `source`."""
    draw, gap = random.random(), random.choice(("\n", "\n\n", "\n\n", newline))
    places = [(n, i) for n, line in enumerate(lines) for i, x in enumerate(line) if x.space]
    if draw < 0.25:
        places = [(n, i) for n, i in places if i + 1 < len(lines[n]) and lines[n][i + 1].space]
        places = [(n, i) for n, i in places if lines[n][i + 1].text.isdecimal()]
    elif is_wrapped and random.random() < 0.95:
        places = [(n, i) for n, i in places if lines[n][i].space != " "]
    if not places:
        return
    n, i = random.choice(places)
    line = lines[n]
    if line[i].is_furniture or "\f" in line[i].space:
        return
    furniture: list[Line] = []
    if draw < 0.25:
        _set_space(line, i, gap)
        _set_space(line, i + 1, gap)
    elif draw < 0.36:
        if line[i].space in (" ", "\n"):
            _set_space(line, i, random.choice((gap, gap, "\n\n", "\v")))
    elif draw < 0.52:
        _set_space(line, i, gap)
        number = str(random.randint(1, random.choice((9, 30, 30, 400))))
        furniture = [[Written(number, gap, is_furniture=True)]]
    else:
        n_feet, n_heads = random.choice((0, 0, 0, 1, 1, 2)), random.choice((0, 0, 1, 1, 1, 2))
        spaces = [gap] * n_feet + ["\n\f"] + [gap] * n_heads
        _set_space(line, i, spaces[0])
        for space in spaces[1:]:
            *words, last = _title(source, random)
            furniture.append([*words, last._replace(space=space, is_furniture=True)])
    if i + 1 == len(line):
        lines[n + 1 : n + 1] = furniture
    else:
        line[i + 1 : i + 1] = [token for each in furniture for token in each]


def _title(source: Line, random: Random) -> Line:
    """Some words as a title, perhaps with numbers, dates and marks between them."""
    words = [x.text for x in source if x.text.isalpha() and (x.tag or "")[:2] in ("NN", "JJ")]
    case = random.choice((str.title, str.title, str.upper, str.capitalize))
    head: Line = []
    for part in range(random.choice((1, 1, 1, 2, 2, 3))):
        if part and random.random() < 0.6:
            head.append(Written(mark := random.choice(_HEAD_MARKS)))
            head[-2] = head[-2]._replace(space=" " * (mark not in ",:"))
        if part and random.random() < 0.6:
            day, year = random.randint(1, 28), random.randint(1950, 2030)
            dates = f"{year}", f"{day % 12}/{day}/{year}"
            texts = random.choice((*dates, f"{day}", f"Page {day}", f"{day}.{year % 10}"))
        else:
            title = random.choices(words or ["Report"], k=random.randint(1, 4))
            if len(title) > 1 and random.random() < 0.3:
                title.insert(1, random.choice(("of", "and", "on", "of the", "for")))
            texts = case(" ".join(title)).replace(" Of ", " of ").replace(" And ", " and ")
        head += map(Written, texts.split())
    if random.random() < 0.15:
        head.insert(0, Written(str(random.randint(1, 400))))
    return head


def _set_space(line: Line, index: int, space: str) -> None:
    line[index] = line[index]._replace(space=space)

"""Model-labelled graphs in a short notation, random ones, and what holds for any."""

from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from sdp_gnn.data_utils.spans import Span, span_edges
from sdp_gnn.data_utils.statuses import LABELS, STATUS, STATUSES, Stance, status_edges
from sdp_gnn.models.events.finding import Finder


def predicates(sentence, *, all=False):
    """Read the sentence as it is, without any layer from the bundled model."""
    return Finder(sentence, all=all).predicates()


def graph(words, edges, **fields):
    """Words are `form/tag/lemma/frame`, and edges `head label dependent` or `top word`."""
    columns = [[*word.split("/"), "", "", ""][:4] for word in words.split()]
    tokens = tuple(
        Token(form, lemma or None, tag or None, frame or None)
        for form, tag, lemma, frame in columns
    )
    position = {token.form: number for number, token in enumerate(tokens, start=1)}
    found = []
    for first, *rest in map(str.split, edges.split(",")):
        if first == "top":
            found.append(Edge(0, position[rest[0]], "root"))
        else:
            pairs = zip(rest[::2], rest[1::2], strict=True)
            found += [Edge(position[first], position[word], label) for label, word in pairs]
    return Sentence(tokens, tuple(found), **fields)


def with_statuses(sentence, *events):
    """Each is `word label`, and then perhaps `/cue words` and `/source`."""
    position = {form: number for number, form in enumerate(sentence.forms, start=1)}
    found = {}
    for event in events:
        (word, label), cue, source = map(str.split, [*event.split("/"), "", ""][:3])
        cue, source = (tuple(position[form] for form in forms) for forms in (cue, source))
        found[position[word]] = Stance(label, cue, min(source, default=None), 0.75)
    return sentence.with_layer(STATUS, status_edges(found.items()))


def with_roles(sentence, *propositions):
    """Each is `word sense: LABEL first [last], ...`."""
    position = {form: number for number, form in enumerate(sentence.forms, start=1)}
    senses, spans = {}, []
    for head, _, rest in (one.partition(":") for one in propositions):
        word, sense = head.split()
        senses[position[word]] = sense
        for label, *ends in map(str.split, filter(None, rest.split(","))):
            spans.append(Span(position[word], position[ends[0]], position[ends[-1]], label))
    labels = map(senses.get, range(1, len(sentence) + 1))
    return sentence.with_layer("roles", span_edges(senses, spans)).with_layer("senses", labels)


COMMITTEE = graph(
    "The/DT committee/NN wants/VBZ/want/v:e-i-h to/TO hire/VB//v:e-i-p and/CC train/VB//v:e-i-p "
    "new/JJ//a:e-p staff/NN ./.",
    "top wants, The BV committee, wants ARG1 committee ARG2 hire, new ARG1 staff, "
    "hire ARG1 committee ARG2 staff _and_c train, train ARG1 committee ARG2 staff",
)
REPORT = graph(
    "The/DT report/NN was/VBD not/RB approved/VBN/approve by/IN the/DT board/NN ./.",
    "top approved, The BV report, not neg approved, approved ARG1 board ARG2 report, the BV board",
)
COMMITTEE = with_statuses(COMMITTEE, "wants fact", "hire intended/wants", "train intended/wants")
REPORT = with_statuses(REPORT, "approved untrue/not")

DM = "ARG1 ARG1 ARG2 ARG3 BV neg mwe loc subord conj _and_c _nor_c poss compound"
UD = "nsubj nsubj:outer nsubj:pass obj xcomp cop case mark aux conj cc obl advcl acl advmod amod"


COLUMNS = [
    [
        "",
        " ",
        *["is", "will", "not", "never", "to", "up", "&", ",", "(", '"', "whose", "redo", "x-y"],
    ],
    [None, "", "go", "such+as", "+"],
    [None, *["VB", "VBN", "NN", "JJ", "RB", "IN", "MD", "CC", "RP"]],
    [None, *["v_up:e-i", "v_modal:e-h", "a:e-h", "p:e-u-i", "x:e-h-h", "c:i-i-i", "n:x", "?"]],
]


def nonsense(random, labels):
    """Random words and edges: cycles, loops, parallel edges, and any number of tops."""
    n = random.randint(1, 7)
    tokens = tuple(Token(*map(random.choice, COLUMNS)) for _ in range(n))
    edges = [
        Edge(random.randint(0, n), random.randint(1, n), random.choice(labels))
        for _ in range(random.randint(0, 3 * n))
    ]
    words = range(1, n + 1)
    events = {
        word: Stance(random.choice(LABELS), (random.choice(words),), random.randint(0, n))
        for word in random.sample(words, random.randint(0, n))
    }
    layers = random.choice([{}, {STATUS: tuple(status_edges(events.items()))}])
    return Sentence(tokens, tuple(edges), layers=layers)


def assert_consistent(sentence):
    found = predicates(sentence, all=True)
    positions = [predicate.position for predicate in found]
    assert positions == sorted(set(positions))
    text = sentence.text or " ".join(sentence.forms)
    for predicate in found:
        assert predicate.status in (None, *STATUSES)
        assert predicate.parent in (None, *positions)
        for phrase in predicate.arguments + predicate.modifiers:
            assert phrase.word == sentence.forms[phrase.position - 1]
            assert phrase.word.strip() in phrase.text
            assert phrase.predicate in (None, *positions)
            assert phrase.position != predicate.position
            if phrase.span and predicate.word.strip():
                start, end = phrase.span
                assert text[start:end].split() == phrase.text.split()
                assert not start <= predicate.span[0] < end

"""Model-labelled graphs in a short notation."""

from sdp_gnn.data_utils import Edge, Sentence, Token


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

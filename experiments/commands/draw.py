"""`sdp draw`: a picture of one sentence's graph."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

from sdp_gnn import viz
from sdp_gnn.data_utils.demo import HOSDP_EXAMPLES
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.streams import display_name
from sdp_gnn.data_utils.formats import check_output, read, sentences_from_text
from sdp_gnn.data_utils.formats.detection import TEXT_FORMATS
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.commands import model_options, options
from sdp_gnn.experiments.commands.model_options import ModelChoice
from sdp_gnn.viz import panels, tikz
from sdp_gnn.viz.selection import counterpart, with_id

if TYPE_CHECKING:
    from sdp_gnn.models.pipeline.model import Model

EXAMPLES = "hosdp-examples"
Words = Annotated[
    str | None, Option(metavar="FIRST-LAST", help="Show only these words, such as 5-14.")
]


def draw(
    output: Annotated[
        Path, Option("--output", "-o", metavar="PICTURE", help=".png, .svg, .pdf or .tex.")
    ],
    file: Annotated[
        str | None,
        Argument(
            metavar="[FILE]",
            help=f"Graphs, or text to parse; - is standard input, and {EXAMPLES} has the two "
            "sentences of HOSDP's paper.",
        ),
    ] = None,
    text: Annotated[str | None, Option(help="Parse this text instead of a file.")] = None,
    id: Annotated[
        str | None,
        Option(
            metavar="ID",
            help="The sentence's id, or its number if it has none. Default: the first.",
        ),
    ] = None,
    gold: Annotated[
        str | None, Option(metavar="FILE", help="Mark the mistakes against these graphs.")
    ] = None,
    model: model_options.Models = None,
    head: model_options.HeadName = None,
    threshold: model_options.Threshold = None,
    code: model_options.Code = None,
    word: Annotated[
        int | None, Option(metavar="N", help="Show the word graph around word N.")
    ] = None,
    hops: Annotated[
        int, Option(min=1, metavar="K", help="With --word, show the words up to K edges away.")
    ] = 2,
    edge: Annotated[
        tuple[int, int] | None,
        Option(
            metavar="HEAD DEPENDENT",
            help="Show an E-GNN's attention around this edge; 0 is the root.",
        ),
    ] = None,
    words: Words = None,
    width: Annotated[
        float, Option(min=3, metavar="INCHES", help="Wrap the sentence at this width.")
    ] = 12,
    force: options.Force = False,
) -> None:
    """Draw a sentence's graph. Text is parsed first, and so is any file if a model is named."""
    from sdp_gnn.viz.attention import edge_graph
    from sdp_gnn.viz.drawing.output import picture_format
    from sdp_gnn.viz.graphs import word_graph

    if (file is None) == (text is None):
        raise SdpError('Give either a file or --text "...", as in `sdp draw dev.sdp -o graph.png`.')
    if sum(option is not None for option in (gold, word, edge)) > 1:
        raise SdpError("--gold, --word and --edge make different pictures. Give one of them.")
    if edge is not None and len(model or ()) > 1:
        raise SdpError("--edge shows the attention of one model. Give --model once.")
    crop = read_crop(words)
    is_tex = tikz.is_tex(output) and word is None and edge is None
    if not is_tex:
        picture_format(output)
    choice = ModelChoice(model, code, head, threshold)
    check_output(output, *filter(None, (file, gold)), *choice.files, force=force)

    if file is None:
        sentences = sentences_from_text(text or "", segmenter=choice)
        sentence, is_text = with_id(sentences, id, "--text"), True
    else:
        reader = read(located(file), segmenter=choice)
        sentence, is_text = with_id(reader, id, display_name(file)), reader.format in TEXT_FORMATS
    n_words = len(panels.shown_words(sentence, crop))
    panels.check_size(sentence, "words", n_words, tikz.MAX_WORDS if is_tex else panels.MAX_WORDS)
    if edge is not None and not (0 <= edge[0] <= len(sentence) and 1 <= edge[1] <= len(sentence)):
        raise SdpError(
            f"{sentence.place}: no edge from {edge[0]} to {edge[1]}. "
            f"The words are 1 to {len(sentence)}, and 0 is the root, which can only be a head."
        )
    gold_sentence = None if gold is None else counterpart(sentence, located(gold))
    if is_text or choice.is_explicit or edge is not None:
        [sentence] = parse_like([gold_sentence] if gold_sentence else [], choice, [sentence])

    if edge is not None:
        layers = cast("Model", choice.parser).attention(sentence, *edge)
        viz.save(edge_graph(sentence, *edge, layers, words=crop), output)
    elif word is not None:
        viz.save(word_graph(sentence, word, hops=hops, words=crop, width=width), output)
    else:
        viz.draw_panels([panels.sentence_panel(sentence, gold_sentence, crop)], output, width)


def parse_like(
    gold: list[Sentence], choice: ModelChoice, sentences: list[Sentence]
) -> list[Sentence]:
    """Parse with the graph head that knows the gold's labels best, unless --head names one."""
    parser = choice.parser
    if choice.head is None:
        closest, _ = parser.descriptions[0].closest_task(gold, parser.task)
        parser = parser.using(closest if closest in parser.heads else None)
    return parser.parse(sentences)


def located(name: str) -> str | Path:
    return HOSDP_EXAMPLES if name == EXAMPLES and not Path(name).is_file() else name


def read_crop(words: str | None) -> panels.Crop | None:
    if words is None:
        return None
    if not (ends := re.fullmatch(r"\s*(\d{1,9})\s*[-–:]\s*(\d{1,9})\s*", words)):
        raise SdpError(f"--words {words!r} is no range. Give the first and the last, as in 5-14.")
    return int(ends[1]), int(ends[2])

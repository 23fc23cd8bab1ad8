"""`sdp check`: every fault of a file, and its statistics."""

import logging
from typing import Annotated

from typer import Argument

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.streams import display_name
from sdp_gnn.data_utils.formats import read_all
from sdp_gnn.data_utils.formats.detection import TEXT_FORMATS
from sdp_gnn.data_utils.metrics.statistics import Statistics
from sdp_gnn.experiments.commands.options import Field, InputFormat

logger = logging.getLogger(__name__)

_N_LABELS_SHOWN = 10


def check(
    file: Annotated[str, Argument(metavar="FILE", help="Any format; - is standard input.")],
    format: InputFormat = None,
    field: Field = None,
) -> None:
    """List every fault with its line, and count what the valid sentences hold."""
    reader = read_all(file, format=format, field=field)
    format, statistics = reader.format, Statistics()
    n_faults = n_invalid = 0
    for sentence, faults in reader.with_faults:
        if faults:
            print(*faults, sep="\n")
            n_faults, n_invalid = n_faults + len(faults), n_invalid + 1
        else:
            statistics.add(sentence)
    if n_faults:
        print()
    print(f"{'format':<30}{format:>10}")
    counts = statistics.summary() | {"invalid sentences": n_invalid, "faults": n_faults}
    for name, count in counts.items():
        print(f"{name:<30}{count:>10,}")
    if commonest := statistics.labels.most_common(_N_LABELS_SHOWN):
        print("commonest labels:", ", ".join(f"{label} {count:,}" for label, count in commonest))
    reader.report()
    if n_faults:
        raise SdpError(
            f"{display_name(file)}: {n_faults:,} fault{'s' * (n_faults > 1)}. Mend the lines "
            "listed, or give other commands --skip-invalid."
        )
    if format not in TEXT_FORMATS and not statistics.counts["edges"] and not statistics.layers:
        note = " CoNLL-U's graph is in DEPS, not HEAD and DEPREL." if format == "conllu" else ""
        logger.warning("%s has no edges, so it cannot be trained on.%s", display_name(file), note)

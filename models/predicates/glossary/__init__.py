"""DM's labels and frames in plain words."""

from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.data_utils.sentence import TOP_LABEL
from sdp_gnn.models.predicates.glossary.frames import describe_frame
from sdp_gnn.models.predicates.glossary.labels import LABELS, entry

_SPELLINGS = {label.lower(): label for label in LABELS} | {TOP_LABEL: "top", "tops": "top"}


def explain(label: str | None = None) -> str:
    """What a DM label, "top" or a frame means, with an example. With none, a list of the labels."""
    if label is None:
        return "\n".join(
            f"{name:<15}{found.meaning:<45}{found.sentence} ({found.edge})"
            for name, found in LABELS.items()
        )
    name = label.strip().lower()
    name = _SPELLINGS.get(name, name)
    if found := entry(name):
        return f'{name}: {found.meaning}.\n  In "{found.sentence}": {found.edge}'
    if description := describe_frame(name):
        return description
    error = unknown_name("DM label", label, LABELS)
    raise SdpError(f"{error} Or give a frame, such as v:e-i-p.")

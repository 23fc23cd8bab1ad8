"""The parts of the benchmark by name. Each measures what it lacks, and returns its tables."""

from collections.abc import Callable

from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.parts import lengths, peer, pruning, race, spacy

PARTS: dict[str, Callable[[Bench], list[str]]] = {
    "lengths": lengths.run,
    "peer": peer.run,
    "pruning": pruning.run,
    "spacy": spacy.run,
    "race-supar": race.run,
}
# The parts that cannot run without a peer, and that peer.
PEERS = {"spacy": "spacy", "race-supar": "supar"}

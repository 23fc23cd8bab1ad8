"""Each claim of the two papers, from the runs of the main comparison and of E-GNN's ablations."""

from dataclasses import replace
from functools import partial

from sdp_gnn.experiments.runner import STUDY_DEFAULTS, Study
from sdp_gnn.experiments.runner.views import lengths as parts
from sdp_gnn.experiments.runner.views.verdicts import Claim, judge
from sdp_gnn.experiments.studies import comparison, egnn_depth, egnn_relations
from sdp_gnn.experiments.studies.published import published

GCN, GAT, PLAIN = "hosdp-gcn", "hosdp-gat", "hosdp-gcn-vanilla"


def in_table_1(text: str, variant: str, control: str) -> Claim:
    """A claim whose gain is the difference between two published scores."""

    def gain(representation: str, split: str) -> float | None:
        own, other = (published(name, representation, split) for name in (variant, control))
        return own and other and round(own - other, 1)

    return Claim(text, variant, control, gain)


CLAIMS = (
    in_table_1("HOSDP with GCN beats its vanilla parser", GCN, "biaffine"),
    in_table_1("HOSDP with GAT beats its vanilla parser", GAT, "biaffine"),
    Claim("HOSDP beats an ensemble of two vanilla parsers (ours)", GCN, "biaffine-ensemble"),
    in_table_1("HOSDP beats its vanilla parser with a plain first pass", PLAIN, "biaffine"),
    in_table_1("HOSDP beats second-order parsing", GCN, "mfvi"),
    Claim("HOSDP's GCN and GAT are level", GAT, GCN, level=True),
    Claim(
        "HOSDP gains more in sentences of over 30 words",
        *(GCN, "biaffine"),
        part=parts.LONG_SENTENCES,
        less=parts.SHORT_SENTENCES,
    ),
    in_table_1("E-GNN beats LBP", "egnn", "lbp"),
    Claim("E-GNN's messages help", "egnn", "egnn-no-messages"),
    Claim(
        "E-GNN's messages help on a pruned graph (ours)", "egnn-pruned", "egnn-pruned-no-messages"
    ),
    Claim("E-GNN needs sib", "all", "no-sib", 0.17),
    Claim("E-GNN needs cop", "all", "no-cop", 0.20),
    Claim("E-GNN needs grd", "all", "no-grd", 0.18),
    Claim("Three E-GNN layers beat none", "depth-3", "depth-0", 0.32),
    Claim("Three E-GNN layers beat one", "depth-3", "depth-1", 0.18),
    Claim("Three E-GNN layers beat two", "depth-3", "depth-2", 0.15),
    Claim("E-GNN beats LBP on edges longer than 10", "egnn", "lbp", part=parts.VERY_LONG_EDGES),
    Claim(
        "E-GNN and LBP are level on edges of up to 5",
        *("egnn", "lbp"),
        level=True,
        part=parts.SHORT_EDGES,
    ),
)
NOTE = (
    "The claimed gains are from Table 1 of each paper, for this representation and test set. Those "
    "for E-GNN's relations and layers are from its Table 2, which has only PAS in domain."
)

VARIANTS = {
    **comparison.MAIN.variants,
    **egnn_relations.STUDY.variants,
    **egnn_depth.STUDY.variants,
}
COMPARED = {name for claim in CLAIMS for name in (claim.variant, claim.control)}

# A few parsers test the main claims of both papers. The pruned E-GNN stands in for the complete
# one, and LBP for HOSDP's second-order baseline. The papers report no gains for those pairs.
CORE = (
    *("biaffine", "lbp", GCN, PLAIN),
    *("egnn-pruned", "egnn-pruned-no-messages", "biaffine-ensemble"),
)
CORE_CLAIMS = [
    *(claim for claim in CLAIMS if {claim.variant, claim.control} <= set(CORE)),
    Claim("HOSDP beats second-order parsing", GCN, "lbp"),
    Claim("Second-order parsing beats first-order", "lbp", "biaffine"),
    *(
        replace(claim, variant="egnn-pruned", gain=None)
        for claim in CLAIMS
        if (claim.variant, claim.control) == ("egnn", "lbp")
    ),
]

STUDIES = (
    Study(
        name="claims",
        question="Which of the two papers' claims hold?",
        defaults=STUDY_DEFAULTS | {"parser": "egnn"},  # the parser that the ablations vary
        variants={name: settings for name, settings in VARIANTS.items() if name in COMPARED},
        views=[partial(judge, claims=CLAIMS, note=NOTE)],
        priority=comparison.PRIORITY,
    ),
    comparison.part_of_main(
        *CORE,
        name="core-claims",
        question="Which of the two papers' claims hold, by the variants that tell most?",
        views=[
            partial(judge, claims=CORE_CLAIMS, note="A claimed gain is from a paper's Table 1.")
        ],
        priority=(),
    ),
)

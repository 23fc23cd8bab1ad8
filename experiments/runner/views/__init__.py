"""A view turns a study's results into tables and pictures."""

from sdp_gnn.experiments.runner.views.errors import breakdowns, case, relations
from sdp_gnn.experiments.runner.views.scores import score_charts, scores, significance
from sdp_gnn.experiments.runner.views.training import convergence, costs, curves

STANDARD = (
    scores,
    significance,
    relations,
    convergence,
    costs,
    score_charts,
    curves,
    case,
    breakdowns,
)

"""A view turns a study's results into tables and pictures."""

from collections.abc import Callable, Iterable

from experiments.runner.output.exhibits import Picture, Table
from experiments.runner.results import Results
from experiments.runner.views.cases import case
from experiments.runner.views.scores import score_charts, scores, significance
from experiments.runner.views.training import costs, curves

View = Callable[[Results], Iterable[Table | Picture]]

STANDARD: tuple[View, ...] = (scores, significance, costs, score_charts, curves, case)
